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

use model::{Layout, Notation};

pub(crate) use self::record::{Cells, Record};
use self::totals::Body;
use super::cell::{Scalar, label::name_key};
use crate::{Error, Note, Problem, Remedy, Spelling};

/// How much is looked at to find the encoding, and to find the separator and the header.
const HEAD_BYTES: u64 = 1 << 20;
const HEAD_ROWS: usize = 100;

/// The first bytes of formats that are not read.
const UNSUPPORTED: [(&[u8], &str); 6] = [
    (b"\xd0\xcf\x11\xe0", "an xls workbook, or one with a password"),
    (b"\x1f\x8b", "compressed with gzip"),
    (b"BZh91AY", "compressed with bzip2"),
    (b"\xfd7zXZ", "compressed with xz"),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd"),
    (b"PAR1\x15", "a Parquet file"),
];

type Records = Box<dyn Iterator<Item = Result<Record, Error>>>;

/// What is known about a file before it is opened.
#[derive(Default)]
pub(crate) struct Expected<'a> {
    /// Columns that it should have.
    pub(crate) names: Vec<&'a str>,
    /// Those of them that may be absent, and are not read, if the file has a header.
    pub(crate) unused: Vec<&'a str>,
    /// Labels that those columns hold.
    pub(crate) labels: Vec<&'a str>,
    /// How the training table was written, unless that table is now read for the first time.
    pub(crate) notation: Option<&'a Notation>,
    /// Whether a stored run has read this very file, and must get the same cells again.
    pub(crate) is_stored: bool,
    /// The training table's layout, if this is that table.
    pub(crate) exactly: Option<&'a Layout>,
}

impl Expected<'_> {
    pub(crate) fn layout(&self) -> Option<&Layout> {
        self.notation?.layout.as_ref()
    }

    /// Whether there is a model without a layout, whose names and values rest on format 1's rules.
    fn is_format_1(&self) -> bool {
        self.notation.is_some() && self.layout().is_none()
    }

    pub(crate) fn is_format_1_run(&self) -> bool {
        self.is_stored && self.is_format_1()
    }

    /// Whether the training table had no header.
    pub(crate) fn is_nameless(&self) -> bool {
        let is_made_up =
            |name: &&str| name.strip_prefix("column").is_some_and(|n| n.parse::<u16>().is_ok());
        self.layout().map_or_else(|| self.names.iter().all(is_made_up), |layout| !layout.header)
    }
}

/// All the rows of a file, titles and header included.
struct Source {
    records: Records,
    /// With the separator and the encoding.
    layout: Layout,
    more_sheets: bool,
    notes: Vec<Note>,
}

/// The data rows of a file.
pub(crate) struct Reader {
    pub(crate) layout: Layout,
    /// What was assumed or passed over.
    pub(crate) notes: Vec<Note>,
    body: Body,
    more_sheets: bool,
    first_line: u64,
    /// How many cells a row of text may have. Empty ones at its end do no harm.
    widths: RangeInclusive<usize>,
}

impl Reader {
    /// Opens a file. `-` is standard input.
    pub(crate) fn open(
        path: &Path,
        spelling: &Spelling,
        expected: &Expected,
    ) -> Result<Self, Error> {
        let mut file: Box<dyn Read> = if path == Path::new("-") {
            Box::new(io::stdin())
        } else {
            Box::new(File::open(path)?)
        };
        let mut start = Vec::new();
        file.by_ref().take(HEAD_BYTES).read_to_end(&mut start)?;
        if let Some((_, format)) = UNSUPPORTED.iter().find(|(magic, _)| start.starts_with(magic)) {
            return Err(Problem::Unsupported(format).into());
        }
        let Source { mut records, mut layout, more_sheets, mut notes } =
            if start.starts_with(b"PK\x03\x04") {
                workbook::open(Cursor::new(start).chain(file), spelling, expected)?
            } else {
                delimited::open(start, file, spelling, expected)?
            };

        let mut head = records.by_ref().take(HEAD_ROWS).collect::<Result<Vec<_>, _>>()?;
        if head.is_empty() {
            return Err(Problem::Empty.into());
        }
        let given = expected.exactly.map(|layout| layout.header).or(spelling.header);
        let (start, has_header) = header::find(&head, expected, given, &mut notes);
        let Record { line: first_line, cells: mut top, .. } = head[start].clone();
        if let (true, Some(separator)) = (has_header, layout.separator) {
            top = header::aligned(top, &head[start + 1..], separator, &mut notes);
        }
        let widest = head[start..].iter().map(|record| record.cells.len()).max();
        let width = widest.filter(|_| layout.separator.is_none()).unwrap_or(top.len());
        let name = |index| match top.get(index) {
            name if has_header && !name.is_empty() => name.to_owned(),
            _ => format!("column{}", index + 1),
        };
        (layout.columns, layout.header) = ((0..width).map(name).collect(), has_header);
        (head[start].empty_rows_before, head[start].blank_lines_before) = (0, 0);

        let mut data = head.split_off(start + usize::from(has_header));
        if has_header && header::has_units(&top, &data, expected, spelling) {
            let Record { line, cells, .. } = data.remove(0);
            layout.units = cells.iter().map(String::from).collect();
            notes.push(format!("Line {line} was skipped as units.").into());
        }
        let body = match expected.exactly {
            // The stored lines hold, whatever the rules for titles and totals have become.
            Some(&Layout { lines: [first, last], ref columns, .. }) => {
                layout.columns.clone_from(columns);
                let within = move |row: &Record| (first..=last).contains(&row.line);
                let all = head.into_iter().chain(data).map(Ok).chain(records);
                Body::whole(Box::new(all.filter(move |row| row.as_ref().map_or(true, within))))
            }
            None => Body::new(Box::new(data.into_iter().map(Ok).chain(records)), width),
        };
        let widths = layout.separator.map_or(0, |_| top.extent())..=width;
        Ok(Self { layout, notes, body, more_sheets, first_line, widths })
    }

    /// The header of a table in memory. As in a workbook, its numbers are written with points.
    pub(crate) fn of_names(columns: Vec<String>) -> Self {
        Self {
            widths: 0..=columns.len(),
            layout: Layout { columns, header: true, ..Layout::default() },
            notes: Vec::new(),
            body: Body::whole(Box::new(std::iter::empty())),
            more_sheets: false,
            first_line: 0,
        }
    }

    /// The column with this name, or else with this name in another spelling.
    pub(crate) fn find(&self, name: &str) -> Result<usize, Problem> {
        let names = &self.layout.columns;
        let matching = |same: &dyn Fn(&String) -> bool| -> Vec<usize> {
            (0..names.len()).filter(|&index| same(&names[index])).collect()
        };
        let (mut found, key) = (matching(&|other| other == name), name_key(name));
        if found.is_empty() {
            found = matching(&|other| name_key(other) == key);
        }
        match found[..] {
            [index] => Ok(index),
            [] => {
                let header = match self.layout.header {
                    true => self.may_be_data().then_some(Remedy::NoHeader),
                    false => Some(Remedy::Header),
                };
                let remedy = self.more_sheets.then_some(Remedy::Sheet).or(header);
                Err(Problem::NoSuchColumn { name: name.into(), columns: names.clone(), remedy })
            }
            _ => Err(Problem::SameName(name.into())),
        }
    }

    /// Whether the names are all numbers or the like.
    pub(crate) fn may_be_data(&self) -> bool {
        self.layout.columns.iter().all(|name| Scalar::of(name).is_some())
    }

    /// The column that a user means by a name, or else by a number from 1.
    pub(crate) fn choose(&self, choice: &str) -> Result<usize, Problem> {
        let number = position(choice, self.layout.columns.len());
        self.find(choice).or_else(|problem| number.ok_or(problem))
    }

    /// Says that these are a column's labels, so that a row with one is never taken for totals.
    pub(crate) fn expect_labels(&mut self, column: usize, labels: &[String]) {
        labels.iter().for_each(|label| self.body.allow(column, label));
    }

    /// The next data row.
    pub(crate) fn next(&mut self) -> Result<Option<Record>, Error> {
        let Some(mut record) = self.body.next()? else {
            let note = |line| {
                format!("From line {line} on, the rows were skipped as totals or remarks.").into()
            };
            self.notes.extend(self.body.foot.take().map(note));
            return Ok(None);
        };
        let (found, expected) = (record.cells.len(), *self.widths.end());
        let is_short = found < *self.widths.start() && record.cells.bytes() > 0;
        if is_short || record.cells.extent() > expected {
            return Err(Problem::Ragged { found, expected, first: self.first_line }.at(record.line));
        }
        if expected == 1 {
            // With one column, a blank line is how a row without a value is written.
            record.empty_rows_before += record.blank_lines_before;
        }
        let [first, _] = self.layout.lines;
        self.layout.lines = [if first == 0 { record.line } else { first }, record.line];
        Ok(Some(record))
    }
}

/// The index of the column with this number from 1.
fn position(choice: &str, columns: usize) -> Option<usize> {
    choice.parse::<usize>().ok()?.checked_sub(1).filter(|&index| index < columns)
}
