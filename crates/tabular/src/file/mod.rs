//! A file as named columns and rows of text.

mod delimited;
mod header;
mod record;
mod totals;
mod workbook;

use std::{
    fs::File,
    io::{self, Cursor, Read},
    ops::RangeInclusive,
    path::Path,
};

pub(crate) use self::record::{Cells, Record};
use self::totals::Body;
use crate::{
    Error, Problem, Spelling,
    cell::{Notation, Scalar, Votes, label::name_key},
};

/// How much is looked at to find the encoding, and to find the separator and the header.
const HEAD_BYTES: u64 = 1 << 20;
const HEAD_ROWS: usize = 100;

type Records = Box<dyn Iterator<Item = Result<Record, Error>>>;

/// All the rows of a file, titles and header included.
struct Source {
    records: Records,
    /// A workbook has none.
    separator: Option<u8>,
    more_sheets: bool,
    notes: Vec<String>,
}

/// The data rows of a file.
pub(crate) struct Reader {
    pub(crate) names: Vec<String>,
    pub(crate) has_header: bool,
    /// What was assumed or passed over.
    pub(crate) notes: Vec<String>,
    body: Body,
    separator: Option<u8>,
    more_sheets: bool,
    first_line: u64,
    /// How many cells a row of text may have. Empty ones at its end do no harm.
    widths: RangeInclusive<usize>,
}

impl Reader {
    /// Opens a file that should have these columns. `-` is standard input.
    pub(crate) fn open(path: &Path, spelling: &Spelling, names: &[&str]) -> Result<Self, Error> {
        let mut file: Box<dyn Read> =
            if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
        let mut start = Vec::new();
        file.by_ref().take(HEAD_BYTES).read_to_end(&mut start)?;
        let Source { mut records, separator, more_sheets, mut notes } =
            if start.starts_with(b"PK\x03\x04") {
                workbook::open(Cursor::new(start).chain(file), spelling)?
            } else {
                delimited::open(start, file, spelling)?
            };

        let mut head = records.by_ref().take(HEAD_ROWS).collect::<Result<Vec<_>, _>>()?;
        if head.is_empty() {
            return Err(Problem::Empty.into());
        }
        let (start, has_header) = header::find(&head, names, spelling.header);
        let Record { line: first_line, cells: top, .. } = head[start].clone();
        if start > 0 {
            notes
                .push(format!("The table starts at line {first_line}; what is above was skipped."));
        }
        if !has_header {
            head[start].empty_rows_before = 0;
            notes.push("There is no header, so the columns are column1, column2, ….".into());
        }
        let widest = head[start..].iter().map(|record| record.cells.len()).max();
        let width = widest.filter(|_| separator.is_none()).unwrap_or(top.len());
        let name = |index| match top.get(index) {
            name if has_header && !name.is_empty() => name.to_owned(),
            _ => format!("column{}", index + 1),
        };
        let data = head.split_off(start + usize::from(has_header));
        let records: Records = Box::new(data.into_iter().map(Ok).chain(records));
        Ok(Self {
            names: (0..width).map(name).collect(),
            has_header,
            notes,
            body: Body::new(records, width),
            separator,
            more_sheets,
            first_line,
            widths: separator.map_or(0, |_| top.extent())..=width,
        })
    }

    /// The column with this name, or else with this name in another spelling.
    pub(crate) fn find(&self, name: &str) -> Result<usize, Problem> {
        let matching = |same: &dyn Fn(&String) -> bool| -> Vec<usize> {
            (0..self.names.len()).filter(|&index| same(&self.names[index])).collect()
        };
        let (mut found, key) = (matching(&|other| other == name), name_key(name));
        if found.is_empty() {
            found = matching(&|other| name_key(other) == key);
        }
        match found[..] {
            [index] => Ok(index),
            [] => Err(Problem::NoSuchColumn {
                name: name.into(),
                columns: self.names.clone(),
                more_sheets: self.more_sheets,
            }),
            _ => Err(Problem::SameName(name.into())),
        }
    }

    /// The column that a user means by a name or by a number from 1.
    pub(crate) fn choose(&self, choice: &str) -> Result<usize, Problem> {
        let number = choice.parse().ok().filter(|number| (1..=self.names.len()).contains(number));
        self.find(choice).or_else(|problem| number.map(|number| number - 1).ok_or(problem))
    }

    /// How the file is written, given what its columns of numbers and dates show.
    pub(crate) fn notation<'a>(
        &self,
        spelling: &'a Spelling,
        mut columns: Vec<(Scalar, Votes)>,
    ) -> Notation<'a> {
        if self.separator.is_none() {
            // A workbook's numbers were written out with points, whatever its text cells use.
            let mut votes = Votes::default();
            votes.add([Some(0.0), None]);
            columns.push((Scalar::Number, votes));
        }
        Notation { spelling, commas_likely: self.separator == Some(b';'), columns }
    }

    /// Says that these are a column's labels, so that a row with one is never taken for totals.
    pub(crate) fn expect_labels(&mut self, column: usize, labels: &[String]) {
        labels.iter().for_each(|label| self.body.allow(column, label));
    }

    /// The next data row.
    pub(crate) fn next(&mut self) -> Result<Option<Record>, Error> {
        let Some(record) = self.body.next()? else {
            let note = |line| format!("From line {line} on, the rows were skipped as totals.");
            self.notes.extend(self.body.foot.take().map(note));
            return Ok(None);
        };
        let (found, expected) = (record.cells.len(), *self.widths.end());
        if found < *self.widths.start() || record.cells.extent() > expected {
            return Err(Problem::Ragged { found, expected, first: self.first_line }.at(record.line));
        }
        Ok(Some(record))
    }
}
