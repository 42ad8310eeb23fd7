//! A file through a model, a row at a time.

use std::{io::Write, path::Path};

use model::{Input, Kind, Model, Output, Prediction};

use crate::{
    Error, Problem, Spelling, cell::Scalar, decoder::Decoder, file::Cells, table::Content,
};

/// Writes CSV with one row for each row of the file, and returns notes for the user.
///
/// The columns named in `keep` come first. Then comes `prediction`, and for classes a
/// `probability_` or `score_` column each. Several numbers get a `prediction_` column each.
pub fn predict(
    model: &Model,
    path: &Path,
    spelling: &Spelling,
    keep: &[String],
    out: impl Write,
) -> Result<Vec<String>, Error> {
    let mut spelling = spelling.clone();
    spelling.missing.extend_from_slice(&model.coding().missing);
    let inputs = model.coding().inputs.iter();
    let columns: Vec<_> = inputs.map(|input| (&input.name[..], content(input))).collect();
    let decoder = Decoder::open(path, &spelling, &columns, model.coding().decimal_comma);
    decoder.and_then(|rows| stream(model, rows, keep, out)).map_err(|error| error.in_file(path))
}

fn stream(
    model: &Model,
    mut decoder: Decoder,
    keep: &[String],
    out: impl Write,
) -> Result<Vec<String>, Error> {
    let (inputs, output) = (&model.coding().inputs, &model.coding().output);
    let keep =
        keep.iter().map(|name| decoder.reader.choose(name)).collect::<Result<Vec<_>, _>>()?;

    let mut writer = csv::Writer::from_writer(out);
    let kept_names = keep.iter().map(|&place| inert(&decoder.reader.names[place]));
    writer.write_record(kept_names.chain(headings(output))).map_err(unwritten)?;

    let mut predictor = model.predictor();
    let mut write = |cells: &Cells, row: &[f64]| -> Result<(), Problem> {
        let kept = keep.iter().map(|&place| inert(cells.get(place)));
        writer.write_record(kept.chain(texts(output, predictor.predict(row)?))).map_err(unwritten)
    };
    let (mut row, nothing) = (Vec::new(), vec![f64::NAN; inputs.len()]);
    let mut empty_rows = 0;
    while let Some(record) = decoder.next(&mut row)? {
        // An empty row keeps its place, so that the output can be pasted beside the input.
        (0..record.empty_rows_before).try_for_each(|_| write(&Cells::default(), &nothing))?;
        empty_rows += record.empty_rows_before;
        write(&record.cells, &row)?;
    }
    writer.flush().map_err(Problem::Write)?;
    let mut notes = decoder.into_notes();
    if empty_rows > 0 {
        notes.push(format!("Empty rows, predicted with every value missing: {empty_rows}."));
    }
    Ok(notes)
}

fn content(input: &Input) -> Content {
    match &input.kind {
        Kind::Number(_) => Content::Scalars(Scalar::Number),
        Kind::Date(_) => Content::Scalars(Scalar::Date),
        Kind::Categories(list) => Content::Labels(list.iter().map(|it| it.label.clone()).collect()),
    }
}

fn headings(output: &Output) -> Vec<String> {
    let (plain, prefix) = match output {
        Output::Numbers(quantities) if quantities.len() == 1 => return vec!["prediction".into()],
        Output::Numbers(_) => (None, "prediction"),
        Output::Classes(classes) if classes.softmax => (Some("prediction".into()), "probability"),
        Output::Classes(_) => (Some("prediction".into()), "score"),
    };
    plain.into_iter().chain(output.names().iter().map(|name| format!("{prefix}_{name}"))).collect()
}

fn texts(output: &Output, Prediction { class, values }: Prediction) -> Vec<String> {
    match (output, class) {
        (Output::Classes(classes), Some(class)) => {
            // They were computed in single precision, so further digits would say nothing.
            let values = values.iter().map(|&value| format!("{:?}", value as f32));
            [inert(&classes.labels[class])].into_iter().chain(values).collect()
        }
        _ => values.iter().map(|value| format!("{value:?}")).collect(),
    }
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
