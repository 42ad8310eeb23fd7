//! Tasks to evolve networks for: [`Xor`], the Santa Fe [`Ant`], the [`DoublePole`], any [`Recordings`]
//! or [`Signals`], and any [`Dataset`], with a reader for the [Proben1](proben1) format.
//!
//! ```
//! use ann_graph::{Activation, Evaluator, Network, Task};
//!
//! // A network without edges gives three zeros. The first wins the tie, so the ant walks straight
//! // on, and eats the three pellets in its row.
//! let network = Network::new(4, 3, Activation::Linear)?;
//! let score = tasks::Ant::default().score(&mut Evaluator::new(&network), 0)?;
//! assert_eq!(score.fitness, 3.0);
//! # Ok::<(), ann_graph::TaskError>(())
//! ```

mod ant;
mod controller;
mod dataset;
mod error;
mod pole;
pub mod proben1;
mod recordings;
mod signals;
mod xor;

pub use ant::Ant;
pub use controller::Controller;
pub use dataset::{Dataset, Examples, Loss, Splits, Targets};
pub use error::Error;
pub use pole::{CartState, DoublePole, ForceRule};
pub use recordings::{Log, Recordings};
pub use signals::{Signals, Stretch};
pub use xor::Xor;
