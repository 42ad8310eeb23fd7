//! A file whose columns are already known: rows to predict, or to test on.

use std::{collections::VecDeque, path::Path};

use crate::{
    Cause, Error, Expected, Fault, Field, Header, Note, Reader, Record, Remedy, Spelling, UNKNOWN,
    settle, short,
};

/// How far to read ahead for signs of how numbers and dates are written.
const LOOKAHEAD_BYTES: usize = 4 << 20;
const LOOKAHEAD_ROWS: usize = 20_000;

/// The place of a column that the file lacks. Its cells are empty.
const ABSENT: usize = usize::MAX;

/// Turns rows of text into rows of values, one at a time.
pub struct Rows {
    /// The file.
    pub reader: Reader,
    /// Where each field is in the file.
    pub places: Vec<usize>,
    fields: Vec<Field>,
    /// For each field, how many cells had a label that it does not know, and one of them.
    unknown: Vec<(usize, String)>,
    ahead: VecDeque<Record>,
    /// The training table's columns, if this file has them all but no names for them.
    nameless: Vec<String>,
    /// Whether a stored run has taken these rows, infinities and all.
    is_stored: bool,
}

impl Rows {
    /// Opens a file for these fields. `targets` are the columns that the training table predicted.
    pub fn open(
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
        let Expected { is_stored, quirks, .. } = expected;
        let mut reader = Reader::open(path, spelling, &expected)?;
        let mut places = places(&mut reader.header, &expected, targets)?;
        let layout = &reader.header.layout;
        let trained = expected
            .layout()
            .filter(|it| !layout.header && it.columns.len() == layout.columns.len());
        let nameless = trained.map(|it| it.columns.clone()).unwrap_or_default();
        let is_unread = |&index: &usize| {
            reader.header.layout.header && expected.unused.contains(&expected.names[index])
        };
        let unread = Vec::from_iter((0..places.len()).filter(is_unread));
        for (field, &place) in fields.iter_mut().zip(&places) {
            reader.expect_labels(place, field.labels().unwrap_or_default());
            if !quirks.is_literal {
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
        reader.header.notes.extend(settle(&mut fields, spelling, reader.header.layout.separator));
        unread.into_iter().for_each(|index| places[index] = ABSENT);
        let unknown = vec![(0, String::new()); fields.len()];
        Ok(Self { reader, places, unknown, fields, ahead, nameless, is_stored })
    }

    /// Where a further column of the training table is in this file.
    pub fn place(&self, name: &str) -> Result<usize, Cause> {
        self.nameless
            .iter()
            .position(|it| it == name)
            .map_or_else(|| self.reader.header.find(name), Ok)
    }

    /// The same, with a field that the caller reads by, and that has seen only so many first rows.
    pub fn aside(
        &self,
        mut field: Field,
        rows: usize,
        spelling: &Spelling,
    ) -> Result<(usize, Field), Cause> {
        let place = self.place(&field.name)?;
        field.poll(self.ahead.iter().take(rows).map(|record| record.cells.get(place)));
        settle([&mut field], spelling, self.reader.header.layout.separator);
        Ok((place, field))
    }

    /// The next row of the file, whose values are put in `row`.
    pub fn next(&mut self, row: &mut Vec<f64>) -> Result<Option<Record>, Error> {
        let record = self.ahead.pop_front().map_or_else(|| self.reader.next(), |r| Ok(Some(r)))?;
        let Some(record) = record else { return Ok(None) };
        row.clear();
        for (index, field) in self.fields.iter_mut().enumerate() {
            let cell = record.cells.get(self.places[index]);
            row.push(field.read(cell).map_err(|cause| cause.at(record.line))?);
            if row[index].is_infinite() && !self.is_stored {
                return Err(Cause::cell(&field.name, cell, Fault::Not("number")).at(record.line));
            } else if row[index] == UNKNOWN && field.labels().is_some() {
                self.unknown[index] = (self.unknown[index].0 + 1, short(cell));
            }
        }
        Ok(Some(record))
    }

    /// What the user should know about the rows that were read, of which `empty` had no input.
    pub fn into_notes(mut self, empty: u64) -> Vec<Note> {
        for (Field { name, .. }, (rows, example)) in self.fields.iter().zip(self.unknown) {
            self.reader.header.notes.extend((rows > 0).then(|| {
                Note::from(format!(
                    "Rows whose {name:?} was rare or absent in training, such as {example:?}: \
                     {rows}. They get the average category."
                ))
            }));
        }
        let text = format!(
            "Rows with none of the inputs that the model reads, predicted all the same: {empty}."
        );
        self.reader.header.notes.extend((empty > 0).then(|| text.into()));
        self.reader.header.notes
    }
}

/// Columns are found by name. Where this file or the training file has no names, the width tells
/// whether it has the training file's columns, only the expected ones, or all but the target.
fn places(header: &mut Header, expected: &Expected, targets: &[&str]) -> Result<Vec<usize>, Cause> {
    let names = &expected.names;
    let (has_header, width) = (header.layout.header, header.layout.columns.len());
    let trained = expected.layout().map_or(&[][..], |layout| &layout.columns);
    // A row of numbers that only resembles the header must not be lost as one.
    let is_sure = has_header
        && (!header.may_be_data() || header.layout.columns.iter().all(|it| trained.contains(it)));
    let find = |name: &&str| match header.find(name) {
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
        header.notes.push(Note::new(text, [Remedy::NoHeader]));
    }
    by_position.ok_or(Cause::Width { found: width, expected: names.len() })
}
