//! Refusing settings that are out of range.

use std::{fmt::Debug, ops::RangeInclusive};

/// A setting is out of its range.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SettingError(String);

pub(crate) fn check<T: PartialOrd + Debug>(
    name: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), SettingError> {
    if range.contains(&value) {
        return Ok(());
    }
    let (low, high) = range.into_inner();
    Err(SettingError(format!("`{name}` is {value:?}, but must be from {low:?} to {high:?}")))
}
