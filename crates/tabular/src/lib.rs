//! From a user's table to a data set, and from a model to its evaluation and predictions.
//!
//! 1. A [`Table`] has typed [`columns`], each with its role. [`Table::read`] infers the roles in a
//!    file and [`Table::of_frame`] in memory. [`Table::new`] takes columns as they are, and
//!    [`Table::read_as`] reads a file by the coding that it got before.
//! 2. [`Prepared::new`] makes the data set: it splits the rows, and learns a [`model::Coding`]
//!    without the test rows. The search is then the caller's.
//! 3. [`Prepared::evaluate`] scores what that has found beside the baselines
//!    [`Prepared::linear`] and [`Prepared::constant`], calibrates it and explains it.
//!
//! A [`Log`] is a table whose rows are consecutive moments, and a [`PreparedLog`] takes it through the
//! same steps, or a [`PreparedSignals`] if its target holds classes. [`predict`] streams a file through a model.
//!
//! ```
//! use tabular::{Column, Prepared, Shares, Table};
//!
//! let x: Vec<f64> = (0..200).map(f64::from).collect();
//! let y = x.iter().map(|x| 3.0 * x + 7.0).collect();
//! let table = Table::new(vec![Column::numbers("x", x)], Column::numbers("y", y))?;
//!
//! let prepared = Prepared::new(&table, Shares::default(), 1)?;
//! let scores = prepared.test(&prepared.linear()?)?.unwrap_or_default();
//! assert!(scores.r2 > Some(0.999));
//! # Ok::<(), tabular::Error>(())
//! ```

mod calendar;
mod dataset;
mod error;
mod evaluation;
mod legacy;
pub mod limits;
mod log;
mod options;
mod parallel;
mod predict;
mod statistics;
mod table;

pub use calendar::Cycle;
pub use columns::{Column, Note, Remedy, Spelling, Values, date_text, read_input};
pub use dataset::{Portion, Prepared};
pub use error::Error;
pub use evaluation::{
    Baseline, BaselineComparison, Candidate, Diagnosis, Effect, Evaluation, FurtherSearch, Member,
    PartialDependence, Scores,
};
pub use log::{
    Entry, FreeRun, Listening, Log, LogEvaluation, LogMember, Moment, PreparedLog, PreparedSignals,
    SignalEvaluation, SignalScores, Stream, Timing, entries,
};
pub use model::{DateOrder, Decimal, TimeOrder};
pub use options::{Forecast, Modelling, Roles, Shares};
pub use predict::{Extras, Outside, predict};
pub use table::{ColumnRole, Role, Table};
