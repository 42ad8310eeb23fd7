//! A file as named columns and rows of text.

mod delimited;
mod header;
mod logger;
mod record;
mod sums;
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
use self::{
    logger::Log,
    totals::{Body, Foot},
};
use super::cell::{Scalar, is_gap, label::name_key};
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
    /// Whether its rows are to be predicted, and not learned or scored.
    pub(crate) is_to_predict: bool,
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

    /// Whether a release that kept every line has read this very file.
    pub(crate) fn is_older_run(&self) -> bool {
        self.is_stored && self.layout().is_none_or(|layout| layout.skipped.is_none())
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
    /// The columns of a workbook that have numbers with a percent format.
    percentages: Vec<usize>,
    notes: Vec<Note>,
}

impl Source {
    fn open(path: &Path, spelling: &Spelling, expected: &Expected) -> Result<Self, Error> {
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
        if start.starts_with(b"PK\x03\x04") {
            workbook::open(Cursor::new(start).chain(file), spelling, expected)
        } else {
            delimited::open(start, file, spelling, expected)
        }
    }
}

/// What the first rows of data have in common.
struct Shape {
    /// How many cells a row of text may have. Empty ones at its end do no harm.
    widths: RangeInclusive<usize>,
    /// The columns that hold mostly numbers, dates or times.
    scalars: Vec<usize>,
}

impl Shape {
    fn new(widths: RangeInclusive<usize>, rows: &[Record]) -> Self {
        let holds_scalars = |&column: &usize| {
            let cells = rows.iter().map(|row| row.cells.get(column)).filter(|it| !is_gap(it, &[]));
            cells.take(20).map(|it| if header::is_scalar(it) { 1 } else { -1 }).sum::<i32>() > 0
        };
        Self { scalars: (0..*widths.end()).filter(holds_scalars).collect(), widths }
    }

    fn width(&self) -> usize {
        *self.widths.end()
    }

    fn is_ragged(&self, cells: &Cells) -> bool {
        (cells.len() < *self.widths.start() && cells.bytes() > 0) || cells.extent() > self.width()
    }
}

/// The data rows of a file.
pub(crate) struct Reader {
    pub(crate) layout: Layout,
    /// What was assumed or passed over.
    pub(crate) notes: Vec<Note>,
    body: Body,
    more_sheets: bool,
    first_line: u64,
}

impl Reader {
    /// Opens a file. `-` is standard input.
    pub(crate) fn open(
        path: &Path,
        spelling: &Spelling,
        expected: &Expected,
    ) -> Result<Self, Error> {
        let Source { mut records, mut layout, more_sheets, percentages, mut notes } =
            Source::open(path, spelling, expected)?;
        let mut head = records.by_ref().take(HEAD_ROWS).collect::<Result<Vec<_>, _>>()?;
        if head.is_empty() {
            return Err(Problem::Empty.into());
        }
        if layout.separator.is_some() && logger::are_stamped(&head) && !expected.is_older_run() {
            notes.push(String::from("The time before each line was skipped.").into());
            head = head.into_iter().map(logger::without_stamp).collect();
            records = Box::new(records.map(|record| record.map(logger::without_stamp)));
        }
        let sample = header::without_repeats(&head);
        let given = expected.exactly.map(|layout| layout.header).or(spelling.header);
        let (start, has_header) =
            header::find(&sample, expected, given, layout.separator, &mut notes);
        let Record { line: first_line, cells: mut top, .. } = sample[start].clone();
        let below = &sample[start + usize::from(has_header)..];
        if let (true, Some(separator)) = (has_header, layout.separator) {
            top = header::aligned(top, below, separator, &mut notes);
        }
        let widest = sample[start..].iter().map(|record| record.cells.len()).max();
        let width = widest.filter(|_| layout.separator.is_none()).unwrap_or(top.len());
        let name = |index| match top.get(index) {
            name if has_header && !name.is_empty() => name.to_owned(),
            _ => format!("column{}", index + 1),
        };
        (layout.columns, layout.header) = ((0..width).map(name).collect(), has_header);

        let count = if has_header { header::units(&top, below, expected, spelling) } else { 0 };
        let (units, below) = below.split_at(count);
        let note = |row: &Record| format!("Line {} was skipped as units.", row.line).into();
        notes.extend(units.iter().map(note));
        let mut texts = units.iter().map(|row| row.cells.iter().map(String::from).collect());
        (layout.units, layout.more_units) = (texts.next().unwrap_or_default(), texts.collect());
        layout.skipped = Some(Vec::new());

        let shape = Shape::new(layout.separator.map_or(0, |_| top.extent())..=width, below);
        if let Some(first) = head.iter_mut().find(|row| row.line == first_line) {
            (first.empty_rows_before, first.blank_lines_before) = (0, 0);
        }
        let first = units.last().map_or(first_line + u64::from(has_header), |it| it.line + 1);
        let (mut lines, mut skipped) = (first..=u64::MAX, Vec::new());
        // The stored lines hold, whatever the rules for titles and totals have become.
        if let Some(stored) = expected.exactly.cloned() {
            (lines, layout.columns) = (stored.lines[0]..=stored.lines[1], stored.columns);
            skipped = stored.skipped.unwrap_or_default();
        }
        let is_data =
            move |it: &Record| lines.contains(&it.line) && skipped.binary_search(&it.line).is_err();
        let all = head.into_iter().map(Ok).chain(records);
        let mut rows: Records =
            Box::new(all.filter(move |row| row.as_ref().map_or(true, &is_data)));
        if layout.separator.is_none() && !expected.is_format_1() {
            rows = workbook::on_one_scale(rows, &percentages, &layout.columns, expected)?;
        }
        let mut log = Log::new(rows, shape);
        if expected.exactly.is_none() && !expected.is_older_run() {
            let header = has_header.then(|| sample[start].cells.clone());
            log.expect_restarts(&sample[..start], header, units, expected.is_to_predict);
        }
        let body = Body::new(log, Foot::of(expected));
        Ok(Self { layout, notes, body, more_sheets, first_line })
    }

    /// The header of a table in memory. As in a workbook, its numbers are written with points.
    pub(crate) fn of_names(columns: Vec<String>) -> Self {
        let log = Log::new(Box::new(std::iter::empty()), Shape::new(0..=columns.len(), &[]));
        Self {
            layout: Layout { columns, header: true, ..Layout::default() },
            notes: Vec::new(),
            body: Body::new(log, Foot::Absent),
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
            let log = &mut self.body.log;
            self.layout.skipped.get_or_insert_default().append(&mut log.skipped);
            self.notes.extend(log.notes().chain(self.body.note.take().map(Note::from)));
            return Ok(None);
        };
        let shape = &self.body.log.shape;
        let (found, expected) = (record.cells.len(), shape.width());
        if shape.is_ragged(&record.cells) {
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
