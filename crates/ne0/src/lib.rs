//! Evolves a network's structure and weights, and records which mutation brought which gain.
//!
//! There are three [searches](Search) and two presets. [`Config::paper`] is NE0 as Yury Tsoy described it in
//! *Neuroevolution: Randomness is the Simplest Thing?* (2012). [`Config::adaptive`] leaves the
//! structure to evolution, and gives the weights to training or to a covariance-adapting search.
//!
//! ```
//! use ann_graph::{Evaluator, Goal, Score, Spec, Task, TaskError};
//! use ne0::{Config, Evolution};
//!
//! /// Find a network that doubles its input.
//! struct Double;
//!
//! impl Task for Double {
//!     fn spec(&self) -> Spec {
//!         Spec::new(1, 1, Goal::Minimise)
//!     }
//!
//!     fn score(&self, network: &mut Evaluator, _seed: u64) -> Result<Score, TaskError> {
//!         let mut error = 0.0;
//!         for x in [-1.0, 0.5, 2.0] {
//!             error += f64::from((network.settle(&[x])?[0] - 2.0 * x).abs());
//!         }
//!         Ok(Score { fitness: error, solved: error < 0.01 })
//!     }
//! }
//!
//! let config = Config::adaptive(&Double.spec());
//! let outcome = Evolution::new(Double.spec(), config, 1)?.run(&Double)?;
//! assert!(outcome.solved);
//! # Ok::<(), ne0::Error>(())
//! ```
//!
//! [`Evolution::run_while`] and [`Evolution::step`] are for callers that show progress or save
//! checkpoints. [`Evolution::ask`] and [`Evolution::tell`] make the same run when the scoring
//! happens elsewhere, and [`Evolution::add_operator`] adds an operator of your own.

mod batch;
mod budget;
mod config;
mod context;
mod error;
mod evolution;
mod individual;
mod judge;
mod learning;
#[cfg(feature = "migrate")]
pub mod migrate;
mod operators;
mod outcome;
mod random;
mod records;
mod scoring;
mod search;
mod state;
mod stop;
mod training;
mod workers;

pub use batch::{Answer, Candidate};
pub use config::{Config, Search};
pub use error::Error;
pub use evolution::Evolution;
pub use learning::{Choice, InitialWeights, Prior, WeightRange};
pub use operators::{Footprint, Operator, OwnOperator, WeightStep};
pub use outcome::{FrontMember, Outcome};
pub use records::{Generation, LogEntry, Tallies, Tally};
pub use search::{
    Restart,
    covariance::{Covariance, InitialNodes, Sampling, Seeds},
    guided::{Filters, Guided, Training},
    tournament::{Founders, Mutations, Noise, Penalty, Tournament},
};
pub use state::State;
pub use stop::{Stop, StopReason};
pub use training::{train_further, train_with_decay};
