//! A file as named columns and rows of text.

mod archive;
mod delimited;
mod expected;
mod header;
mod logger;
mod names;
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

use model::Layout;

pub use self::{
    archive::{CASE, CLASS},
    expected::{Expected, Quirks},
    names::Header,
    record::{Cells, Record},
};
use self::{logger::Log, totals::Body};
use crate::{Cause, Error, Note, Spelling, cell::is_gap};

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
    /// Also says whether it is a `.ts` file.
    fn open(path: &Path, spelling: &Spelling, expected: &Expected) -> Result<(Self, bool), Error> {
        let mut file: Box<dyn Read> = if path == Path::new("-") {
            Box::new(io::stdin())
        } else {
            Box::new(File::open(path)?)
        };
        let mut start = Vec::new();
        file.by_ref().take(HEAD_BYTES).read_to_end(&mut start)?;
        if let Some((_, format)) = UNSUPPORTED.iter().find(|(magic, _)| start.starts_with(magic)) {
            return Err(Cause::Unsupported(format).into());
        }
        let tags = archive::tags(&start);
        let source = match &tags {
            Some(tags) => archive::open(tags, start, file),
            None if start.starts_with(b"PK\x03\x04") => {
                workbook::open(Cursor::new(start).chain(file), spelling, expected)
            }
            None => delimited::open(start, file, spelling, expected),
        };
        Ok((source?, tags.is_some()))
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
pub struct Reader {
    /// Its columns, and what has been learned of the file so far.
    pub header: Header,
    /// In bytes, if that is known.
    pub(crate) size: u64,
    body: Body,
    first_line: u64,
}

impl Reader {
    /// Opens a file. `-` is standard input.
    pub fn open(path: &Path, spelling: &Spelling, expected: &Expected) -> Result<Self, Error> {
        let (Source { mut records, mut layout, more_sheets, percentages, mut notes }, is_archive) =
            Source::open(path, spelling, expected)?;
        let mut head = records.by_ref().take(HEAD_ROWS).collect::<Result<Vec<_>, _>>()?;
        if head.is_empty() {
            return Err(Cause::Empty.into());
        }
        if layout.separator.is_some()
            && logger::are_stamped(&head)
            && !expected.quirks.keeps_every_line
        {
            notes.push(String::from("The time before each line was skipped.").into());
            head = head.into_iter().map(logger::without_stamp).collect();
            records = Box::new(records.map(|record| record.map(logger::without_stamp)));
        }
        let sample = header::without_repeats(&head);
        let given =
            is_archive.then_some(true).or(expected.exactly.map(|it| it.header)).or(spelling.header);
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
        if layout.separator.is_none() && !expected.quirks.ignores_formats {
            rows = workbook::on_one_scale(rows, &percentages, &layout.columns, expected)?;
        }
        let mut log = Log::new(rows, shape);
        if expected.exactly.is_none() && !expected.quirks.keeps_every_line {
            let header = has_header.then(|| sample[start].cells.clone());
            log.expect_restarts(&sample[..start], header, units, expected.is_to_predict);
        }
        let body = Body::new(log, expected);
        let size = path.metadata().map_or(0, |metadata| metadata.len());
        Ok(Self {
            header: Header { layout, notes, is_archive, more_sheets },
            size,
            body,
            first_line,
        })
    }

    /// Says that these are a column's labels, so that a row with one is never taken for totals.
    pub(crate) fn expect_labels(&mut self, column: usize, labels: &[String]) {
        labels.iter().for_each(|label| self.body.allow(column, label));
    }

    /// The next data row.
    pub(crate) fn next(&mut self) -> Result<Option<Record>, Error> {
        let Some(mut record) = self.body.next()? else {
            let log = &mut self.body.log;
            self.header.layout.skipped.get_or_insert_default().append(&mut log.skipped);
            self.header.notes.extend(log.notes().chain(self.body.note.take().map(Note::from)));
            return Ok(None);
        };
        let shape = &self.body.log.shape;
        let (found, expected) = (record.cells.len(), shape.width());
        if shape.is_ragged(&record.cells) {
            return Err(Cause::Ragged { found, expected, first: self.first_line }.at(record.line));
        }
        if expected == 1 {
            // With one column, a blank line is how a row without a value is written.
            record.empty_rows_before += record.blank_lines_before;
        }
        let [first, _] = self.header.layout.lines;
        self.header.layout.lines = [if first == 0 { record.line } else { first }, record.line];
        Ok(Some(record))
    }
}
