//! Opening what earlier releases stored. Elsewhere, only `Generation::odds` and
//! `Operator::Retired` hold what they logged.
//!
//! Formats 1 and 2 had one flat set of settings and one state for all searches, and two operators
//! that are now [retired](crate::Operator::Retired). A migrated run keeps its networks and its whole
//! log, and goes on without those operators.

mod config;
mod format_1;
mod format_2;

use bincode::{config::standard, serde::borrow_decode_from_slice};
use serde::Deserialize;

pub use self::config::{RETIRED_KEYS, complete, config};
use crate::{Config, Error, State};

/// The state in a checkpoint of format 1, which did not say whether its task is
/// [repeatable](ann_graph::Spec::repeatable).
pub fn state_of_format_1(bytes: &[u8], config: &Config, repeatable: bool) -> Result<State, Error> {
    decode::<format_1::Stored>(bytes)?.upgraded(config, repeatable).into_state(config)
}

/// The state in a checkpoint of format 2.
pub fn state_of_format_2(bytes: &[u8], config: &Config) -> Result<State, Error> {
    format_2::Stored::read(bytes)?.into_state(config)
}

/// Bytes are borrowed and serde grows its lists as they fill, so no stated length is allocated.
fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, Error> {
    let (value, _) = borrow_decode_from_slice(bytes, standard())
        .map_err(|_| Error::Damaged("it does not have its format's layout"))?;
    Ok(value)
}
