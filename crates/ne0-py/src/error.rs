//! The library's errors as Python's.

use std::io;

use pyo3::{
    PyErr,
    exceptions::{PyFileExistsError, PyValueError},
};
use runner::Error;

use crate::table::advice;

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
