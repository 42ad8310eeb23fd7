//! The crate as its users meet it, from a file's bytes to predictions.

mod common;
mod learning;
mod predicting;
mod reading;
mod roles;
