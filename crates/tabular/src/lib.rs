//! From a user's table to a data set and its coding, and from a model to predictions.
//!
//! 1. [`Table::read`] reads a CSV or xlsx file and decides what each column is, and
//!    [`Table::of_frame`] does that in memory. [`Table::new`] takes columns as they are, and
//!    [`Table::read_as`] reads a file by the coding that it got before.
//! 2. [`Prepared::new`] splits the rows and learns a [`model::Coding`] without the test rows.
//! 3. [`Prepared::appraise`] scores what a search has found beside the baselines
//!    [`Prepared::linear`] and [`Prepared::constant`], calibrates it and explains it.
//! 4. [`predict`] streams a file through a model.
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

mod appraisal;
mod baseline;
mod coding;
mod dependence;
mod encoding;
mod error;
mod format_1;
mod frame;
mod infer;
pub mod limits;
mod note;
mod options;
mod outside;
mod predict;
mod prepared;
mod read;
mod reread;
mod split;
mod table;

pub use appraisal::{
    Appraisal, Baseline, Contender, Curve, Diagnosis, Effect, Member, Portion, Scores, Standing,
};
pub use error::{Error, Fault, Problem};
pub use frame::{Values, read_input};
pub use infer::{ColumnRole, Role};
pub use model::{DateOrder, Decimal, TimeOrder};
pub use note::{Note, Remedy};
pub use options::{Forecast, Modelling, Roles, Spelling};
pub use outside::Outside;
pub use predict::{Extras, predict};
pub use prepared::Prepared;
pub use read::cell::date::text as date_text;
pub use split::Shares;
pub use table::{Column, Table};
