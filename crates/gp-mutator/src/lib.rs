//! Weight-mutation operators as formulas.

mod formula;
mod maths;

pub use formula::{Formula, Function, ParseError};
