//! Many networks that are run in one call.

use std::mem;

use numpy::{AllowTypeChange, PyArray1, PyArray2, PyArrayLike1, PyArrayLike2, PyArrayMethods};
use pyo3::{
    exceptions::{PyIndexError, PyValueError},
    prelude::*,
    types::{PyIterator, PyList},
};

use crate::{error::raise, network::Network};

/// A sequence of networks of one shape, each with a memory of its own. Call it on a row for each.
#[pyclass(module = "ne0", frozen, sequence)]
pub(crate) struct Batch(Vec<Py<Network>>);

#[pymethods]
impl Batch {
    /// It holds copies, so one network may be given several times.
    #[new]
    fn new(py: Python<'_>, networks: Vec<PyRef<'_, Network>>) -> PyResult<Self> {
        if networks.is_empty() || networks.iter().any(|it| it.shape() != networks[0].shape()) {
            return Err(PyValueError::new_err("a batch needs one network or more, of one shape"));
        }
        Ok(Self(networks.iter().map(|it| it.__copy__(py)).collect::<PyResult<_>>()?))
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn __getitem__(&self, py: Python<'_>, index: isize) -> PyResult<Py<Network>> {
        let index = if index < 0 { index + self.0.len().cast_signed() } else { index };
        Ok(self.network(index as i64)?.clone_ref(py))
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyIterator>> {
        PyList::new(py, &self.0)?.try_iter()
    }

    /// The outputs for each row. Row `i` goes to the network `which[i]`, or else to network `i`.
    /// `allowed` has a mask for each row, which a network's choices keep to.
    #[pyo3(signature = (rows, which = None, allowed = None))]
    fn __call__<'py>(
        &self,
        rows: PyArrayLike2<'py, f64, AllowTypeChange>,
        which: Option<PyArrayLike1<'py, i64, AllowTypeChange>>,
        allowed: Option<PyArrayLike2<'py, bool, AllowTypeChange>>,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let (py, rows) = (rows.py(), rows.as_array());
        let (which, allowed) =
            (which.as_ref().map(|it| it.as_array()), allowed.as_ref().map(|it| it.as_array()));
        let count = which.map_or(self.0.len(), |which| which.len());
        if rows.nrows() != count || allowed.is_some_and(|allowed| allowed.nrows() != count) {
            let problem =
                format!("{count} networks need a row each, and there are {}", rows.nrows());
            return Err(PyValueError::new_err(problem));
        }
        let mut has_row = vec![false; which.map_or(0, |_| self.0.len())];
        for &index in which.iter().flatten() {
            if self.network(index)?.get().memory()
                && mem::replace(&mut has_row[index as usize], true)
            {
                return Err(PyValueError::new_err(format!(
                    "network {index} has one memory, so `which` may name it only once; \
                     Batch([network] * n) gives each of n rows its own"
                )));
            }
        }
        let (mut outputs, mut row, mut mask) = (Vec::new(), Vec::new(), Vec::new());
        for (index, values) in rows.outer_iter().enumerate() {
            row.clear();
            row.extend(values);
            mask.clear();
            mask.extend(allowed.iter().flat_map(|allowed| allowed.row(index)));
            let network = self.network(which.map_or(index as i64, |which| which[index]))?.get();
            let run = network.with_predictor(|predictor| {
                predictor.predict_among(&row, &mask).map(|it| outputs.extend_from_slice(it.values))
            });
            run.map_err(raise)?;
        }
        let width = outputs.len().checked_div(count).unwrap_or_else(|| self.0[0].get().shape()[1]);
        PyArray1::from_vec(py, outputs).reshape([count, width])
    }

    /// Empties every network's memory.
    fn reset(&self) {
        self.0.iter().for_each(|network| network.get().reset());
    }
}

impl Batch {
    fn network(&self, index: i64) -> PyResult<&Py<Network>> {
        let network = usize::try_from(index).ok().and_then(|index| self.0.get(index));
        network.ok_or_else(|| PyIndexError::new_err(format!("the batch has no network {index}")))
    }
}
