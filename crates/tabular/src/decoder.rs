//! Reading a file whose columns are already known: rows to predict, or to test on.

use std::{collections::VecDeque, path::Path};

use crate::{
    Error, Problem, Spelling, Table,
    cell::{Parser, Scalar, Votes, is_gap, is_missing, label::Lookup},
    error::short,
    file::{Reader, Record},
    limits,
    table::{Content, LARGEST},
};

/// How far to read ahead for signs of how numbers and dates are written.
const LOOKAHEAD_BYTES: usize = 4 << 20;
const LOOKAHEAD_ROWS: usize = 20_000;

/// The code of a label that is not in the list.
const UNKNOWN: f64 = -1.0;

/// Turns rows of text into rows of values, one at a time.
pub(crate) struct Decoder {
    pub(crate) reader: Reader,
    ahead: VecDeque<Record>,
    /// Each wanted column's place in the file, and how to read it.
    fields: Vec<(usize, Field)>,
    missing: Vec<String>,
}

enum Field {
    Scalars(Parser),
    Labels { lookup: Lookup, unknown: usize, example: String },
}

impl Decoder {
    /// Columns are found by name. A file with no header and no column to spare is taken in order.
    pub(crate) fn open(
        path: &Path,
        spelling: &Spelling,
        columns: &[(&str, Content)],
        trained_on_commas: bool,
    ) -> Result<Self, Error> {
        let names: Vec<&str> = columns.iter().map(|(name, _)| *name).collect();
        let mut reader = Reader::open(path, spelling, &names)?;
        let mut places = names.iter().map(|name| reader.find(name)).collect::<Result<Vec<_>, _>>();
        if places.is_err() && !reader.has_header && reader.names.len() == names.len() {
            places = Ok((0..names.len()).collect());
        }
        let places = places?;
        for ((_, content), &place) in columns.iter().zip(&places) {
            if let Content::Labels(labels) = content {
                reader.expect_labels(place, labels);
            }
        }

        let (mut ahead, mut bytes) = (VecDeque::new(), 0);
        while bytes < LOOKAHEAD_BYTES && ahead.len() < LOOKAHEAD_ROWS {
            let Some(record) = reader.next()? else { break };
            bytes += record.cells.bytes() + record.cells.len();
            ahead.push_back(record);
        }
        let poll = |place: usize, scalar: Scalar| {
            let mut votes = Votes::default();
            let cells = ahead.iter().map(|record| record.cells.get(place));
            cells
                .filter(|cell| !is_gap(cell, &spelling.missing))
                .for_each(|cell| votes.add(scalar.read(cell)));
            votes
        };
        let polls =
            columns.iter().zip(&places).filter_map(|((_, content), &place)| match content {
                Content::Scalars(scalar) => Some((*scalar, poll(place, *scalar))),
                Content::Labels(_) => None,
            });
        let mut notation = reader.notation(spelling, polls.collect());
        notation.commas_likely |= trained_on_commas;
        let field = |((name, content), &place): (&(&str, Content), &usize)| match content {
            Content::Scalars(scalar) => {
                (place, Field::Scalars(notation.parser(name, *scalar, poll(place, *scalar))))
            }
            Content::Labels(labels) => {
                let lookup = Lookup::new(labels.iter());
                (place, Field::Labels { lookup, unknown: 0, example: String::new() })
            }
        };
        let fields = columns.iter().zip(&places).map(field).collect();
        Ok(Self { reader, ahead, fields, missing: spelling.missing.clone() })
    }

    /// The next row of the file, whose values are put in `row`.
    pub(crate) fn next(&mut self, row: &mut Vec<f64>) -> Result<Option<Record>, Error> {
        let record = self.ahead.pop_front().map_or_else(|| self.reader.next(), |r| Ok(Some(r)))?;
        let Some(record) = record else { return Ok(None) };
        row.clear();
        for (place, field) in &mut self.fields {
            let cell = record.cells.get(*place);
            row.push(match field {
                Field::Scalars(parser) => parser.parse(cell).map_err(|p| p.at(record.line))?,
                Field::Labels { .. } if is_missing(cell, &self.missing) => f64::NAN,
                Field::Labels { lookup, unknown, example } => lookup.find(cell).map_or_else(
                    || {
                        (*unknown, *example) = (*unknown + 1, short(cell));
                        UNKNOWN
                    },
                    |code| code as f64,
                ),
            });
        }
        Ok(Some(record))
    }

    /// What the user should know about the rows that were read.
    pub(crate) fn into_notes(mut self) -> Vec<String> {
        for (place, field) in &self.fields {
            if let Field::Labels { unknown: rows @ 1.., example, .. } = field {
                self.reader.notes.push(format!(
                    "Rows whose {:?} was rare or absent in training, such as {example:?}: {rows}. \
                     They get the average category.",
                    self.reader.names[*place]
                ));
            }
        }
        self.reader.notes
    }
}

impl Table {
    /// Makes the rows of another file the test rows. Its columns are read as this table's were.
    pub fn with_test_file(mut self, path: &Path, spelling: &Spelling) -> Result<Self, Error> {
        self.append(path, spelling).map_err(|error| error.in_file(path))?;
        Ok(self)
    }

    fn append(&mut self, path: &Path, spelling: &Spelling) -> Result<(), Error> {
        let columns = self.inputs.iter().chain([&self.target]);
        let columns: Vec<_> = columns.map(|c| (c.name.as_str(), c.content.clone())).collect();
        let mut decoder = Decoder::open(path, spelling, &columns, self.origin.decimal_comma)?;
        let (mut row, last) = (Vec::new(), self.inputs.len());
        while let Some(record) = decoder.next(&mut row)? {
            let cell = || record.cells.get(decoder.fields[last].0).to_owned();
            if row[last].is_nan() {
                continue;
            } else if self.target.labels().is_some() && row[last] == UNKNOWN {
                return Err(Problem::UnknownClass(cell()).at(record.line));
            } else if row[last].abs() > LARGEST {
                let column = self.target.name.clone();
                return Err(
                    Problem::Unreadable { column, cell: cell(), kind: "number" }.at(record.line)
                );
            }
            limits::CELLS.check(self.rows() * row.len())?;
            let columns = self.inputs.iter_mut().chain([&mut self.target]);
            columns.zip(&row).for_each(|(column, &value)| column.values.push(value));
            self.test_rows += 1;
        }
        if self.test_rows == 0 {
            return Err(Problem::TooFewRows(0).into());
        }
        let notes = decoder.into_notes().into_iter().map(|note| format!("Test file: {note}"));
        self.origin.notes.extend(notes);
        Ok(())
    }
}
