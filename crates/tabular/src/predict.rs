//! A file through a model, a row at a time.

use std::{io::Write, path::Path};

use model::{Input, Kind, Model, Notation, Output, Prediction, Scaling};

use crate::{
    Error, Note, Problem, Spelling,
    read::{
        Field, Rows,
        cell::Scalar,
        file::{Cells, Expected},
    },
};

/// Writes CSV with one row for each row of the file, and returns notes for the user.
///
/// A file with a header needs only the [used inputs](Model::used_inputs), and no others are read.
///
/// The columns named in `keep` come first. Then comes `prediction`, and for classes a
/// `probability_` or `score_` column each. Several numbers get a `prediction_` column each.
pub fn predict(
    model: &Model,
    path: &Path,
    spelling: &Spelling,
    keep: &[String],
    out: impl Write,
) -> Result<Vec<Note>, Error> {
    let coding = model.coding();
    let mut notation = coding.notation.clone();
    notation.missing.extend_from_slice(&spelling.missing);
    let fields = coding.inputs.iter().map(|input| field(input, &notation)).collect();
    let target = match &coding.output {
        Output::Classes(classes) => &classes.name[..],
        output => output.names().first().copied().unwrap_or_default(),
    };
    let (inputs, used) = (coding.inputs.iter().enumerate(), model.used_inputs());
    let unused = inputs.filter(|(at, _)| !used.contains(at)).map(|(_, it)| &it.name[..]).collect();
    let expected = Expected { unused, notation: Some(&notation), ..Expected::default() };
    let rows = Rows::open(path, spelling, expected, fields, target);
    rows.and_then(|rows| stream(model, rows, keep, out)).map_err(|error| error.in_file(path))
}

/// Where the model has no style for an input, its scaling still shows the century and a 0/1 flag.
fn field(input: &Input, notation: &Notation) -> Field {
    let mut field = Field::known(&input.name, input.into(), notation);
    match input.kind {
        Kind::Date(Scaling { range: Some([low, high]), .. }) => {
            let middle = 1970.0 + (low + high) / 2.0 / 365.25;
            field.style.years.get_or_insert([middle as i16; 2]);
        }
        Kind::Number(Scaling { shift: 0.0..=1.0, scale: 0.5, .. }) => {
            field.style.range.get_or_insert([0.0, 1.0]);
        }
        _ => {}
    }
    field
}

fn stream(
    model: &Model,
    mut rows: Rows,
    keep: &[String],
    out: impl Write,
) -> Result<Vec<Note>, Error> {
    let (inputs, output) = (&model.coding().inputs, &model.coding().output);
    let keep = keep.iter().map(|name| rows.reader.choose(name)).collect::<Result<Vec<_>, _>>()?;

    let mut writer = csv::Writer::from_writer(out);
    let kept_names = keep.iter().map(|&place| inert(&rows.reader.layout.columns[place]));
    writer.write_record(kept_names.chain(headings(output))).map_err(unwritten)?;

    let (mut predictor, mut empty_rows) = (model.predictor(), 0);
    let mut write = |cells: &Cells, row: &[f64]| -> Result<(), Problem> {
        empty_rows += u64::from(row.iter().all(|value| value.is_nan()));
        let kept = keep.iter().map(|&place| inert(cells.get(place)));
        writer.write_record(kept.chain(texts(output, predictor.predict(row)?))).map_err(unwritten)
    };
    let (mut row, nothing) = (Vec::new(), vec![f64::NAN; inputs.len()]);
    while let Some(record) = rows.next(&mut row)? {
        // An empty row keeps its place, so that the output can be pasted beside the input.
        (0..record.empty_rows_before).try_for_each(|_| write(&Cells::default(), &nothing))?;
        write(&record.cells, &row)?;
    }
    writer.flush().map_err(Problem::Write)?;
    Ok(rows.into_notes(if model.used_inputs().is_empty() { 0 } else { empty_rows }))
}

fn headings(output: &Output) -> Vec<String> {
    let names = output.value_names();
    let (plain, prefix) = match output {
        Output::Classes(classes) if classes.softmax => (Some("prediction".into()), "probability"),
        _ if output.first_class().is_some() => (Some("prediction".into()), "score"),
        _ if names.len() == 1 => return vec!["prediction".into()],
        _ => (None, "prediction"),
    };
    plain.into_iter().chain(names.iter().map(|name| format!("{prefix}_{name}"))).collect()
}

fn texts(output: &Output, Prediction { class, values }: Prediction) -> Vec<String> {
    let class = match (output, class.zip(output.first_class())) {
        (Output::Classes(classes), Some((class, _))) => inert(&classes.labels[class]),
        (_, Some((class, first))) => (i64::from(first) + class as i64).to_string(),
        (Output::Actions(_), None) => return values.iter().map(f64::to_string).collect(),
        (_, None) => return values.iter().map(|value| format!("{value:?}")).collect(),
    };
    // They were computed in single precision, so further digits would say nothing.
    [class].into_iter().chain(values.iter().map(|&value| format!("{:?}", value as f32))).collect()
}

/// Puts an apostrophe before text that a spreadsheet would run as a formula.
fn inert(text: &str) -> String {
    let is_formula = text.starts_with(['=', '+', '-', '@', '\t', '\r'])
        && text.len() > 1
        && !Scalar::Number.accepts(text);
    if is_formula { format!("'{text}") } else { text.to_owned() }
}

fn unwritten(error: csv::Error) -> Problem {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => Problem::Write(error),
        other => Problem::Write(std::io::Error::other(format!("{other:?}"))),
    }
}
