//! Refusing settings that are out of range.

use std::{fmt::Debug, ops::RangeInclusive};

/// A setting is out of its range.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{name}` is {value}, but must be {allowed}")]
pub struct SettingError {
    name: &'static str,
    value: String,
    allowed: String,
}

pub(crate) fn check<T: PartialOrd + Debug>(
    name: &'static str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), SettingError> {
    if range.contains(&value) {
        return Ok(());
    }
    let allowed = format!("from {:?} to {:?}", range.start(), range.end());
    Err(SettingError { name, value: format!("{value:?}"), allowed })
}
