//! A network together with what it takes to use it: how a row of values becomes its inputs, and
//! what its outputs mean.
//!
//! A [`Model`] is stored as one JSON file, run by a [`Predictor`] and exported to ONNX, C, Rust, a
//! formula or DOT. A predictor and the `f64` exports take the same *row*: one `f64` for each
//! [`Input`], in its own units, with NaN where the value is missing. The `f32` and `i16` exports take
//! only the columns that are read.
//!
//! ```
//! use ann_graph::{Activation, Network};
//! use model::{Coding, Input, Mode, Model, Output, Quantity};
//!
//! let mut network = Network::new(1, 1, Activation::Linear)?;
//! network.add_edge(network.input(0), network.output(0), 1.0)?;
//! let coding = Coding::new(
//!     vec![Input::number("celsius", 0.0, 5.0)],
//!     Output::Numbers(vec![Quantity::new("fahrenheit", 32.0, 9.0)]),
//! );
//! let json = Model::new(&network, coding, Mode::Settle)?.to_json();
//!
//! let model = Model::from_json(json.as_bytes())?;
//! assert_eq!(model.predictor().predict(&[100.0])?.values, [212.0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod action;
mod calendar;
mod coding;
mod error;
mod export;
mod input;
mod model;
mod notation;
mod output;
mod predictor;
mod program;
mod quantity;
mod real;
mod sequence;
mod spread;
mod warp;

pub use action::Action;
pub use calendar::{Aspect, WEEKDAYS};
pub use coding::Coding;
pub use error::Error;
pub use export::{Compact, Footprint, Format, Part, Port, Precision, Unit};
pub use input::{Category, Input, InputType, Scaling};
pub use model::{Mode, Model};
pub use notation::{DateOrder, Decimal, Layout, Matching, Notation, Split, Style, TimeOrder};
pub use output::{Classes, Output};
pub use predictor::{Margins, Prediction, Predictor};
pub use quantity::{Calibration, Exposure, Quantity, Trend};
pub use sequence::{Clock, Framing, Sequence};
pub use spread::Spread;
pub use warp::Warp;

/// The version of the file format that is written. All earlier ones are read.
pub const FORMAT: u64 = 5;

/// The longest file that is read: room for the largest network that a search begins with.
pub const MAX_FILE_BYTES: usize = 256 << 20;
