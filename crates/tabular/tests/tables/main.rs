//! The crate as its users meet it, from a file's bytes to predictions.

mod ambiguity;
mod common;
mod kinds;
mod leaks;
mod learning;
mod loggers;
mod patterns;
mod predicting;
mod reading;
mod remembering;
mod rereading;
mod roles;
mod totals;
mod workbooks;
