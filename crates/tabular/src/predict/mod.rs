//! A file through a model, a row at a time.

mod outside;

use std::{io::Write, path::Path};

use columns::{Cells, Expected, Field, Note, Rows, Scalar, Spelling};
use model::{Margins, Model, Notation, Output, Prediction};

pub use self::outside::Outside;
use crate::{Error, legacy, log};

/// What `predict` writes besides the predictions.
#[derive(Clone, Debug, Default)]
pub struct Extras {
    /// Columns of the file to copy.
    pub keep: Vec<String>,
    /// The share of new rows that an interval around each number should cover.
    pub interval: Option<f64>,
    /// For a model that simulates a log, the first rows of each recording, whose targets it may read.
    pub warm_up: usize,
}

/// Writes CSV with one row for each row of the file, and returns notes for the user.
///
/// A file with a header needs only the [used inputs](Model::used_inputs), and no others are read.
///
/// The kept columns come first. Then comes `prediction`, and for classes a `probability_` or
/// `score_` column each. Several numbers get a `prediction_` column each. Intervals come last, as
/// `low` and `high`.
pub fn predict(
    model: &Model,
    path: &Path,
    spelling: &Spelling,
    extras: &Extras,
    out: impl Write,
) -> Result<Vec<Note>, Error> {
    if path.is_dir() {
        return Err(Error::Folder.in_file(path));
    } else if extras.interval.is_some() && model.coding().sequence.is_some() {
        return Err(Error::NoIntervals);
    }
    let margins = extras.interval.map(|level| model.margins(level)).transpose()?;
    let coding = model.coding();
    if coding.sequence.is_some() || extras.warm_up > 0 {
        return log::predict(model, path, spelling, extras, out).map_err(|error| match error {
            Error::NoWarmUp => error,
            _ => error.in_file(path),
        });
    }
    let opened = open(model, path, spelling, extras);
    opened
        .and_then(|(rows, _, keep)| stream(model, rows, &keep, margins, out))
        .map_err(|error| error.in_file(path))
}

/// A file's rows as a model takes them, how its cells are read, and the places of the columns to keep.
pub(crate) fn open(
    model: &Model,
    path: &Path,
    spelling: &Spelling,
    extras: &Extras,
) -> Result<(Rows, Notation, Vec<usize>), Error> {
    let (coding, mut notation) = (model.coding(), model.coding().notation.clone());
    notation.missing.extend_from_slice(&spelling.missing);
    let fields = coding.inputs.iter().map(|input| Field::of_input(input, &notation)).collect();
    let (inputs, used) = (coding.inputs.iter().enumerate(), model.used_inputs());
    let unused = inputs.filter(|(at, _)| !used.contains(at)).map(|(_, it)| &it.name[..]).collect();
    let expected = Expected { unused, ..legacy::expected(&notation, false) };
    let rows = Rows::open(path, spelling, expected, fields, &coding.output.targets())?;
    let keep =
        extras.keep.iter().map(|name| rows.reader.header.choose(name)).collect::<Result<_, _>>()?;
    Ok((rows, notation, keep))
}

fn stream(
    model: &Model,
    mut rows: Rows,
    keep: &[usize],
    margins: Option<Margins>,
    out: impl Write,
) -> Result<Vec<Note>, Error> {
    let (inputs, output) = (&model.coding().inputs, &model.coding().output);
    let mut writer = csv::Writer::from_writer(out);
    let kept_names =
        keep.iter().map(|&place| escape_formula(&rows.reader.header.layout.columns[place]));
    let ends = output.names().into_iter().filter(|_| margins.is_some()).flat_map(|name| {
        let is_alone = model.network().outputs() == 1;
        ["low", "high"].map(|end| if is_alone { end.into() } else { format!("{end}_{name}") })
    });
    writer.write_record(kept_names.chain(headings(output)).chain(ends)).map_err(unwritten)?;

    let (mut predictor, mut empty_rows, mut outside) = (model.predictor(), 0, Outside::new(model));
    let mut write = |cells: &Cells, row: &[f64]| -> Result<(), Error> {
        empty_rows += u64::from(row.iter().all(|value| value.is_nan()));
        let kept = keep.iter().map(|&place| escape_formula(cells.get(place)));
        outside.count(row);
        let predicted = texts(output, predictor.predict(row)?);
        let ends = margins.iter().flat_map(|margins| predictor.intervals(row, margins)).flatten();
        writer
            .write_record(kept.chain(predicted).chain(ends.map(|it| format!("{it:?}"))))
            .map_err(unwritten)
    };
    let (mut row, nothing) = (Vec::new(), vec![f64::NAN; inputs.len()]);
    while let Some(record) = rows.next(&mut row)? {
        // An empty row keeps its place, so that the output can be pasted beside the input.
        (0..record.empty_rows_before).try_for_each(|_| write(&Cells::default(), &nothing))?;
        write(&record.cells, &row)?;
    }
    writer.flush().map_err(Error::Write)?;
    let notes = rows.into_notes(if model.used_inputs().is_empty() { 0 } else { empty_rows });
    Ok(notes.into_iter().chain(outside.blanks()).chain(outside.note()).collect())
}

pub(crate) fn headings(output: &Output) -> Vec<String> {
    let names = output.value_names();
    let (plain, prefix) = match output {
        Output::Classes(classes) if classes.softmax => (Some("prediction".into()), "probability"),
        _ if output.first_class().is_some() => (Some("prediction".into()), "score"),
        _ if names.len() == 1 => return vec!["prediction".into()],
        _ => (None, "prediction"),
    };
    plain.into_iter().chain(names.iter().map(|name| format!("{prefix}_{name}"))).collect()
}

pub(crate) fn texts(output: &Output, Prediction { class, values }: Prediction) -> Vec<String> {
    let class = match (output, class.zip(output.first_class())) {
        (Output::Classes(classes), Some((class, _))) => escape_formula(&classes.labels[class]),
        (_, Some((class, first))) => (i64::from(first) + class as i64).to_string(),
        (Output::Actions(_), None) => return values.iter().map(f64::to_string).collect(),
        (_, None) => return values.iter().map(|value| format!("{value:?}")).collect(),
    };
    // They were computed in single precision, so further digits would say nothing.
    [class].into_iter().chain(values.iter().map(|&value| format!("{:?}", value as f32))).collect()
}

/// Puts an apostrophe before text that a spreadsheet would run as a formula.
pub(crate) fn escape_formula(text: &str) -> String {
    let is_formula = text.starts_with(['=', '+', '-', '@', '\t', '\r'])
        && text.len() > 1
        && !Scalar::Number.accepts(text);
    if is_formula { format!("'{text}") } else { text.to_owned() }
}

pub(crate) fn unwritten(error: csv::Error) -> Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => Error::Write(error),
        other => Error::Write(std::io::Error::other(format!("{other:?}"))),
    }
}
