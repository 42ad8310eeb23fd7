//! From a user's table to a data set and its coding, and from a model to predictions.
//!
//! 1. [`Table::read`] reads a CSV or xlsx file and decides what each column is. [`Table::new`]
//!    takes columns that are already in memory, and [`Table::read_as`] reads a file by the coding
//!    that it got before.
//! 2. [`Prepared::new`] splits the rows and learns a [`model::Coding`] from the training rows.
//! 3. [`Prepared::assess`] scores a model on the test rows, and [`Prepared::linear`] and
//!    [`Prepared::constant`] give the baselines to set beside it.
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
//! let linear = prepared.assess(&prepared.linear()?)?.error;
//! let constant = prepared.assess(&prepared.constant()?)?.error;
//! assert!(linear < constant / 50.0);
//! # Ok::<(), tabular::Error>(())
//! ```

mod baseline;
mod coding;
mod error;
mod format_1;
mod infer;
pub mod limits;
mod minimise;
mod note;
mod options;
mod predict;
mod prepared;
mod read;
mod reread;
mod split;
mod table;

pub use error::{Error, Fault, Problem};
pub use infer::{Role, Verdict};
pub use model::{DateOrder, Decimal, TimeOrder};
pub use note::{Note, Remedy};
pub use options::{Roles, Spelling};
pub use predict::predict;
pub use prepared::{Assessment, Prepared};
pub use split::Shares;
pub use table::{Column, Table};
