//! Python's columns as a log, and a model stepping through them.

use std::collections::HashMap;

use model::{Clock, Input, Prediction};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray2};
use pyo3::{exceptions::PyValueError, prelude::*};
use tabular::{Log, Moment, Outside, Roles, Spelling, Stream, Timing, read_input};

use crate::{error::raise, network::Network, table::Cells};

/// `options` is JSON of the spelling, the roles and the timing.
pub(crate) fn read(columns: Vec<(String, Cells)>, options: &str) -> PyResult<Log> {
    let (spelling, roles, timing): (Spelling, Roles, Timing) =
        serde_json::from_str(options).map_err(|it| PyValueError::new_err(it.to_string()))?;
    let columns = columns.into_iter().map(|(name, cells)| (name, cells.into())).collect();
    Log::of_frame(columns, &spelling, &roles, &timing).map_err(raise)
}

type Array<'py, T> = Bound<'py, PyArray1<T>>;
type Streamed<'py> =
    (Array<'py, f64>, Array<'py, i64>, Array<'py, i64>, Vec<String>, Vec<Vec<f64>>);

/// For some rows: their values, their classes and their [places](Stream::place), each flat. Then come the notes
/// on them, and each target's codes for no measurement. `measured` has the targets of the first rows.
#[pyfunction]
pub(crate) fn simulate<'py>(
    py: Python<'py>,
    network: &Network,
    mut columns: HashMap<String, Cells<'py>>,
    recordings: Vec<String>,
    groups: Vec<String>,
    measured: PyReadonlyArray2<'py, f64>,
    warm_up: usize,
) -> PyResult<Streamed<'py>> {
    let (coding, measured) = (network.model().coding(), measured.as_array());
    let mut read = |input: &Input| {
        let values = columns
            .remove(&input.name)
            .map(|cells| read_input(input, &coding.notation, cells.into()));
        values.transpose().map_err(|it| PyValueError::new_err(it.to_string()))
    };
    let inputs = coding.inputs.iter().map(&mut read).collect::<PyResult<Vec<_>>>()?;
    let clock = coding.sequence.as_ref().and_then(|it| it.clock.as_ref());
    let times = clock.map(|it| read(&it.column)).transpose()?.flatten();
    let days = clock.and_then(|it| it.day.as_ref()).map(&mut read).transpose()?.flatten();
    let at = |column: &Option<Vec<f64>>, row: usize| {
        column.as_ref().and_then(|it| it.get(row)).copied().unwrap_or(f64::NAN)
    };

    let (mut stream, mut found) =
        (Stream::new(network.model(), warm_up).map_err(raise)?, Vec::new());
    let (mut classes, mut places, mut outside) =
        (Vec::new(), Vec::new(), Outside::new(network.model()));
    for (row, recording) in recordings.iter().enumerate() {
        let inputs = &Vec::from_iter(inputs.iter().map(|column| at(column, row)));
        let moment = Moment {
            inputs,
            time: Clock::time(at(&times, row), days.is_some().then(|| at(&days, row))),
            recording,
            group: groups.get(row).map_or("", String::as_str),
            line: row as u64 + 1,
        };
        let targets = || {
            Ok(Vec::from_iter(
                (0..measured.ncols())
                    .map(|it| measured.get((row, it)).copied().unwrap_or(f64::NAN)),
            ))
        };
        outside.count(inputs);
        let Prediction { class, values } = stream.predict(moment, targets).map_err(raise)?;
        found.extend(values);
        classes.extend(class.map(|it| it as i64));
        places.extend(stream.place().map(|it| it as i64));
    }
    let notes = Vec::from_iter(outside.categories().map(|it| it.text));
    let codes = coding.output.quantities().iter().map(|it| coding.unmeasured(it)).collect();
    Ok((found.into_pyarray(py), classes.into_pyarray(py), places.into_pyarray(py), notes, codes))
}
