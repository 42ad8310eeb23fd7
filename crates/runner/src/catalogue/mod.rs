//! The tasks that can be named, and how each is loaded.

mod command;
mod description;
mod log;
mod proben1;
mod problem;
mod process;
mod source;
mod subject;
mod table;

use model::Coding;

pub use command::Command;
pub use description::Description;
pub use log::LogSource;
pub(crate) use log::{LogTask, Prepared};
pub(crate) use problem::Loaded;
pub use problem::Problem;
pub use source::Source;
pub use subject::Subject;
pub(crate) use table::TableTask;
pub use table::{Reading, TableSource};

/// Where the coding of a task's rows comes from.
#[derive(Clone, Copy)]
pub(crate) enum Basis<'a> {
    /// The training rows.
    Rows,
    /// The run itself, which has begun. Nothing is inferred or learned again.
    Stored(&'a Coding),
    /// The model that the run starts from.
    Start(&'a Coding),
}
