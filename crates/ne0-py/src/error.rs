//! The library's errors as Python's.

use std::io;

use pyo3::{
    exceptions::{PyFileExistsError, PyValueError},
    prelude::*,
};
use runner::Error;
use tabular::Remedy;

/// The matching `OSError` where the system refused, and otherwise a `ValueError`.
pub(crate) fn raise(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    let message = error.to_string();
    match error {
        Error::Engine(ne0::Error::Task(cause)) => {
            cause.downcast::<PyErr>().map_or_else(|_| PyValueError::new_err(message), |own| *own)
        }
        Error::Io { cause, .. } => io::Error::new(cause.kind(), message).into(),
        Error::Model(model::Error::File { problem, .. }) => match *problem {
            model::Error::Io(cause) => io::Error::new(cause.kind(), message).into(),
            _ => PyValueError::new_err(message),
        },
        Error::Model(model::Error::NoRange(_)) => PyValueError::new_err(format!(
            "{message}; give ranges={{name: (low, high)}}, or ranges=(low, high) for all"
        )),
        Error::Occupied(_) => PyFileExistsError::new_err(format!(
            "{message}; resume=True goes on with the earlier run, and force=True replaces it"
        )),
        Error::WouldOverwrite { .. } => {
            PyFileExistsError::new_err(format!("{message}; choose another file, or force=True"))
        }
        Error::Table(cause) => PyValueError::new_err(message + &advice(&cause.remedies())),
        Error::Foreign(_) | Error::Busy(_) => PyFileExistsError::new_err(message),
        _ => PyValueError::new_err(message),
    }
}

/// The estimators' keywords that would change something, after a space.
pub(crate) fn advice(remedies: &[Remedy]) -> String {
    let keyword = |remedy: &Remedy| {
        Some(match remedy {
            Remedy::Decimal => r#"reading={"decimal": ...}"#.into(),
            Remedy::Dates => r#"reading={"dates": ...}"#.into(),
            Remedy::Times => r#"reading={"times": ...}"#.into(),
            Remedy::Missing(text) => format!(r#"reading={{"missing": [{text:?}]}}"#),
            Remedy::NotMissing(text) => format!(r#"reading={{"not_missing": [{text:?}]}}"#),
            Remedy::ExactLabels => r#"reading={"exact_labels": True}"#.into(),
            Remedy::Ignore(column) => format!("ignore=[{column:?}]"),
            Remedy::Numbers(column) => format!("numbers=[{column:?}]"),
            Remedy::Categories(column) => format!("categories=[{column:?}]"),
            Remedy::Include => "numbers= or categories=".into(),
            Remedy::NoGroup => "group=False".into(),
            Remedy::Group(column) => format!("group={column:?}"),
            Remedy::NoTimeOrder => "time=False".into(),
            Remedy::KeepOutliers => "keep_outliers=True".into(),
            Remedy::NoWarp => "warp=False".into(),
            Remedy::NoLog => "log=False".into(),
            Remedy::NoFloor => "floor=False".into(),
            Remedy::NoCalendar => "calendar=False".into(),
            Remedy::Trend => "trend=".into(),
            Remedy::Positive => "positive=".into(),
            Remedy::Sequence => "ne0.SequenceRegressor".into(),
            Remedy::Recording(column) => format!("recording={column:?}"),
            Remedy::Horizon => "horizon=".into(),
            Remedy::WarmUp(rows) => format!("warm_up={rows}"),
            Remedy::Window => "window=".into(),
            Remedy::Header | Remedy::NoHeader | Remedy::Encoding | Remedy::Sheet => return None,
        })
    };
    let keywords: Vec<String> = remedies.iter().filter_map(keyword).collect();
    if keywords.is_empty() { String::new() } else { format!(" (See {}.)", keywords.join(" and ")) }
}

pub(crate) fn warn(py: Python<'_>, text: &str) -> PyResult<()> {
    py.import("warnings")?.call_method1("warn", (text,)).map(drop)
}
