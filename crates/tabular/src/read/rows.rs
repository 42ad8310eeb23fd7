//! A file whose columns are already known: rows to predict, or to test on.

use std::{collections::VecDeque, path::Path};

use super::{
    Field, UNKNOWN,
    file::{Expected, Reader, Record},
    settle,
};
use crate::{Error, Fault, Note, Problem, Remedy, Spelling, error::short};

/// How far to read ahead for signs of how numbers and dates are written.
const LOOKAHEAD_BYTES: usize = 4 << 20;
const LOOKAHEAD_ROWS: usize = 20_000;

/// The place of a column that the file lacks. Its cells are empty.
const ABSENT: usize = usize::MAX;

/// Turns rows of text into rows of values, one at a time.
pub(crate) struct Rows {
    pub(crate) reader: Reader,
    /// Where each field is in the file.
    pub(crate) places: Vec<usize>,
    fields: Vec<Field>,
    /// For each field, how many cells had a label that it does not know, and one of them.
    unknown: Vec<(usize, String)>,
    ahead: VecDeque<Record>,
    /// Whether a stored run has taken these rows, infinities and all.
    is_stored: bool,
}

impl Rows {
    /// Opens a file for these fields. `targets` are the columns that the training table predicted.
    pub(crate) fn open(
        path: &Path,
        spelling: &Spelling,
        expected: Expected,
        mut fields: Vec<Field>,
        targets: &[&str],
    ) -> Result<Self, Error> {
        let names = Vec::from_iter(fields.iter().map(|field| &field.name[..]));
        let is_to_predict = !targets.iter().any(|target| names.contains(target));
        let labels =
            fields.iter().filter_map(Field::labels).flatten().map(String::as_str).collect();
        let expected = Expected { names, labels, is_to_predict, ..expected };
        let is_stored = expected.is_stored;
        let mut reader = Reader::open(path, spelling, &expected)?;
        let (mut places, is_format_1_run) =
            (places(&mut reader, &expected, targets)?, expected.is_format_1_run());
        let is_unread = |&index: &usize| {
            reader.layout.header && expected.unused.contains(&expected.names[index])
        };
        let unread = Vec::from_iter((0..places.len()).filter(is_unread));
        for (field, &place) in fields.iter_mut().zip(&places) {
            reader.expect_labels(place, field.labels().unwrap_or_default());
            if !is_format_1_run {
                field.accept_any_yes_or_no();
            }
        }
        let (mut ahead, mut bytes) = (VecDeque::new(), 0);
        while bytes < LOOKAHEAD_BYTES && ahead.len() < LOOKAHEAD_ROWS {
            let Some(record) = reader.next()? else { break };
            bytes += record.cells.bytes() + record.cells.len();
            ahead.push_back(record);
        }
        for (field, &place) in fields.iter_mut().zip(&places) {
            field.poll(ahead.iter().map(|record| record.cells.get(place)));
        }
        // An unused column may show how the file is written, but is not read.
        reader.notes.extend(settle(&mut fields, spelling, reader.layout.separator));
        unread.into_iter().for_each(|index| places[index] = ABSENT);
        let unknown = vec![(0, String::new()); fields.len()];
        Ok(Self { reader, places, unknown, fields, ahead, is_stored })
    }

    /// The next row of the file, whose values are put in `row`.
    pub(crate) fn next(&mut self, row: &mut Vec<f64>) -> Result<Option<Record>, Error> {
        let record = self.ahead.pop_front().map_or_else(|| self.reader.next(), |r| Ok(Some(r)))?;
        let Some(record) = record else { return Ok(None) };
        row.clear();
        for (index, field) in self.fields.iter_mut().enumerate() {
            let cell = record.cells.get(self.places[index]);
            row.push(field.read(cell).map_err(|problem| problem.at(record.line))?);
            if row[index].is_infinite() && !self.is_stored {
                return Err(Problem::cell(&field.name, cell, Fault::Not("number")).at(record.line));
            } else if row[index] == UNKNOWN && field.labels().is_some() {
                self.unknown[index] = (self.unknown[index].0 + 1, short(cell));
            }
        }
        Ok(Some(record))
    }

    /// What the user should know about the rows that were read, of which `empty` had no input.
    pub(crate) fn into_notes(mut self, empty: u64) -> Vec<Note> {
        for (Field { name, .. }, (rows, example)) in self.fields.iter().zip(self.unknown) {
            self.reader.notes.extend((rows > 0).then(|| {
                Note::from(format!(
                    "Rows whose {name:?} was rare or absent in training, such as {example:?}: \
                     {rows}. They get the average category."
                ))
            }));
        }
        let text = format!(
            "Rows with none of the inputs that the model reads, predicted all the same: {empty}."
        );
        self.reader.notes.extend((empty > 0).then(|| text.into()));
        self.reader.notes
    }
}

/// Columns are found by name. Where this file or the training file has no names, the width tells
/// whether it has the training file's columns, only the expected ones, or all but the target.
fn places(
    reader: &mut Reader,
    expected: &Expected,
    targets: &[&str],
) -> Result<Vec<usize>, Problem> {
    let names = &expected.names;
    let (has_header, width) = (reader.layout.header, reader.layout.columns.len());
    let trained = expected.layout().map_or(&[][..], |layout| &layout.columns);
    // A row of numbers that only resembles the header must not be lost as one.
    let is_sure = has_header
        && (!reader.may_be_data() || reader.layout.columns.iter().all(|it| trained.contains(it)));
    let find = |name: &&str| match reader.find(name) {
        Err(_) if is_sure && expected.unused.contains(name) => Ok(ABSENT),
        found => found,
    };
    let by_name: Result<Vec<_>, _> = names.iter().map(find).collect();
    if (has_header && !expected.is_nameless())
        || (by_name.is_ok() && (has_header || trained.is_empty()))
    {
        return by_name;
    }
    let all: Vec<&str> = trained.iter().map(String::as_str).collect();
    let all_but_target = all.iter().copied().filter(|name| !targets.contains(name)).collect();
    let by_position = [&all, names, &all_but_target].into_iter().find_map(|columns| {
        let place = |name| columns.iter().position(|column| column == name);
        (columns.len() == width).then(|| names.iter().map(place).collect())?
    });
    if has_header {
        let text = "The training file had no header, so columns are taken by position.";
        reader.notes.push(Note::new(text, [Remedy::NoHeader]));
    }
    by_position.ok_or(Problem::Width { found: width, expected: names.len() })
}
