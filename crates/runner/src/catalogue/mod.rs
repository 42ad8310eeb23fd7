//! The tasks that can be named, and how each is loaded.

mod proben1;
mod problem;
mod source;

pub use problem::{Description, Problem};
pub use source::Source;
