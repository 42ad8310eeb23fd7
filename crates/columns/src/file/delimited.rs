//! CSV and its relatives, a row at a time and in bounded memory.

use std::io::{BufRead, BufReader, Cursor, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use csv_core::{ReadFieldResult, ReaderBuilder};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use model::{Decimal, Layout};

use super::{Cells, Expected, HEAD_ROWS, Record, Source, record::Cut};
use crate::{
    Cause, Error, Note, Remedy, Spelling,
    cell::{Scalar, is_gap, label::name_key},
    limits,
};

/// Where two fit equally well the earlier wins, since commas also occur inside numbers.
const SEPARATORS: [u8; 4] = *b"\t;|,";

/// A top-level domain that tells the detector to expect Western European text. Without a hint it
/// takes `µg` for Japanese and `Tromsø` for Lithuanian.
const WESTERN: &[u8] = b"uk";

/// In a file of fewer lines, a broken last line was more likely mistyped than cut off.
const CUT_AFTER_ROWS: u64 = 10;

/// `head` is the start of the file, and `rest` is what follows.
pub(super) fn open(
    head: Vec<u8>,
    rest: impl Read + 'static,
    spelling: &Spelling,
    expected: &Expected,
) -> Result<Source, Error> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&head, false);
    let guess =
        detector.guess((!expected.quirks.ignores_formats).then_some(WESTERN), Utf8Detection::Allow);
    let trained = expected.layout().and_then(|it| it.encoding.as_ref()).filter(|_| guess != UTF_8);
    let encoding = spelling.encoding.as_ref().or(trained).map_or(Ok(guess), |name| {
        Encoding::for_label(name.as_bytes()).ok_or(Cause::UnknownEncoding(name.clone()))
    })?;
    // A byte-order mark overrules the encoding here, as it does in the stream below.
    let (sample, encoding, _) = encoding.decode(&head);
    // Binary files have NUL bytes all over, where a logger leaves a few long runs.
    let pieces = || sample.split('\0').filter(|piece| !piece.is_empty());
    if sample.contains('\0') && pieces().count().abs_diff(1) * 50 > pieces().map(str::len).sum() {
        return Err(Cause::Unsupported("not text").into());
    }
    let sample = sample.trim_end_matches('\0');
    let stored = expected.exactly.and_then(|layout| u8::try_from(layout.separator?).ok());
    let separator = match stored {
        Some(separator) => separator,
        None if is_one_column(sample, spelling, expected)? => b'\t',
        None => separator(sample, expected),
    };

    // UTF-8 passes unchecked, so that a bad byte is an error with a line and is not replaced.
    let text = DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding).filter(|&encoding| encoding != UTF_8))
        .utf8_passthru(true)
        .strip_bom(true)
        .build(Cursor::new(head).chain(rest));
    let legacy = (encoding.output_encoding() != UTF_8).then(|| encoding.name().to_owned());
    let note = |name| Note::new(format!("The text was read as {name}."), [Remedy::Encoding]);
    Ok(Source {
        records: Box::new(Delimited::records(BufReader::with_capacity(1 << 16, text), separator)),
        notes: legacy.iter().filter(|_| spelling.encoding.is_none()).map(note).collect(),
        layout: Layout { separator: Some(separator.into()), encoding: legacy, ..Layout::default() },
        more_sheets: false,
        percentages: Vec::new(),
    })
}

/// Whether a model's input comes alone, so that the comma of `1,5` separates nothing.
fn is_one_column(sample: &str, spelling: &Spelling, expected: &Expected) -> Result<bool, Cause> {
    let Some(notation) = expected.notation else { return Ok(false) };
    let lines = sample.split(['\r', '\n']).map(|line| line.trim_matches([' ', '"']));
    let lines = Vec::from_iter(lines.filter(|it| !is_gap(it, &notation.missing)).take(HEAD_ROWS));
    let used = Vec::from_iter(expected.names.iter().filter(|it| !expected.unused.contains(it)));
    if let ([top, ..], [name]) = (&lines[..], &used[..])
        && name_key(top) == name_key(name)
        && !top.contains('\t')
    {
        return Ok(true);
    }
    let (Some(layout), [name]) = (&notation.layout, &expected.names[..]) else { return Ok(false) };
    let style = notation.styles.get(*name).filter(|style| style.unit.is_some());
    let is_numbers = lines.iter().all(|line| Scalar::Number.accepts(line));
    let example = lines.iter().find(|line| is_numbers && line.contains(','));
    let (Some(style), Some(example)) = (style, example) else { return Ok(false) };

    let mark = spelling.decimal.or(style.decimal).unwrap_or(Decimal::Point) as usize;
    let fits = |cell: &str, mark: usize| {
        Scalar::Number.read(cell)[mark].is_some_and(|it| Scalar::Number.fits(it, style))
    };
    let place = layout.columns.iter().position(|column| column == name).unwrap_or(0);
    let commas = lines.iter().map(|line| line.matches(',').count());
    let is_ragged = commas.clone().min() != commas.max() || sample.contains('"');
    let fits_cut =
        lines.iter().all(|line| line.split(',').nth(place).is_some_and(|it| fits(it, 0)));
    let fits_whole = |mark| lines.iter().all(|line| fits(line, mark));
    match (fits_whole(mark), fits_cut, layout.separator == Some(',')) {
        _ if is_ragged || spelling.decimal == Some(Decimal::Comma) => Ok(true),
        (true, false, _) | (true, _, false) => Ok(true),
        (false, false, _) if fits_whole(1 - mark) => Ok(true),
        (false, true, had_commas) if had_commas || !fits_whole(1 - mark) => Ok(false),
        _ => Err(Cause::NumberOrCells((*example).into())),
    }
}

fn separator(sample: &str, expected: &Expected) -> u8 {
    let may_be_alone = expected.notation.is_some() && expected.names.len() == 1;
    let fit = |separator: u8| regularity(sample.as_bytes(), separator);
    let fits = SEPARATORS.map(|separator| (separator, fit(separator)));
    let best = fits.into_iter().rev().max_by_key(|it| it.1).filter(|it| it.1 > 0);
    let (best, best_fit) = best.unwrap_or((b',', 0));
    let had_spaces = expected.layout().is_some_and(|layout| layout.separator == Some(' '));
    if (had_spaces || !may_be_alone) && fit(b' ') > 2 * best_fit { b' ' } else { best }
}

/// The thousandths of the first rows that this separator cuts into equally many cells.
fn regularity(sample: &[u8], separator: u8) -> usize {
    let mut widths = Vec::new();
    for record in Delimited::records(sample, separator).take(HEAD_ROWS) {
        match record {
            Ok(record) if separator == b' ' => widths.push(record.cells.extent()),
            Ok(record) => widths.push(record.cells.len()),
            Err(error) if matches!(*error.cause, Cause::TooLarge(limits::COLUMNS)) => {
                return if separator == b' ' { 0 } else { 1000 };
            }
            Err(error) if matches!(*error.cause, Cause::StrayQuote) => {}
            Err(_) => break,
        }
    }
    let rows_with = |width: &usize| widths.iter().filter(|&other| other == width).count();
    let most = widths.iter().filter(|&&width| width > 1).map(rows_with).max().unwrap_or(0);
    1000 * most / widths.len().max(1)
}

/// Drives the parser a cell at a time. That bounds a cell's size, counts lines however they end,
/// notices a quote that never closes, and allows a space before an opening quote.
struct Delimited<R> {
    input: R,
    parser: csv_core::Reader,
    cell: Vec<u8>,
    place: Scanner,
    /// For each cell of this row that has a line break, what it may have swallowed.
    spills: Vec<Spill>,
    /// How many of the bytes ahead are known to hold no NUL.
    clean: usize,
}

/// What ends a cell.
#[derive(PartialEq)]
enum End {
    Separator,
    Line,
    File,
    /// The writer stopped, as in a power cut.
    Break,
}

/// A quoted cell with a line break, which may be rows that lie between two stray quotes.
#[derive(PartialEq)]
enum Spill {
    /// No writer puts text after a closing quote.
    Certain,
    /// Its lines are cut like those of a table with this many columns.
    IfColumns(usize),
}

impl Spill {
    fn of(cell: &str, place: &Scanner) -> Option<Self> {
        let breaks = ['\r', '\n'];
        let (first, rest) = cell.split_once(breaks)?;
        if place.text_after_quote {
            return Some(Self::Certain);
        }
        let separator = char::from(place.separator);
        let count = |line: &str| line.matches(separator).count();
        let (inner, last) = rest.rsplit_once(breaks).unwrap_or(("", rest));
        let per_row = count(first) + count(last);
        let mut inner = inner.split(breaks).filter(|line| !line.trim().is_empty()).peekable();
        // Two lines of an address may have a row's commas by chance, but leave room after them.
        let is_prose = inner.peek().is_none()
            && !first.starts_with(separator)
            && !first.is_empty()
            && (first.ends_with(separator) || cell.contains(&format!("{separator} ")));
        (per_row > 0 && !is_prose && inner.all(|line| count(line) == per_row))
            .then_some(Self::IfColumns(per_row + 1))
    }
}

#[derive(Default)]
struct Scanner {
    line_ends: u64,
    after_return: bool,
    quotes: usize,
    text_after_quote: bool,
    separator: u8,
}

impl Scanner {
    fn pass(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.line_ends += u64::from(byte == b'\r' || (byte == b'\n' && !self.after_return));
            self.after_return = byte == b'\r';
            self.quotes += usize::from(byte == b'"');
            self.text_after_quote |= self.quotes.is_multiple_of(2)
                && !(byte == b'"' || byte == self.separator || byte.is_ascii_whitespace());
        }
    }
}

impl<R: BufRead> Delimited<R> {
    fn records(input: R, separator: u8) -> impl Iterator<Item = Result<Record, Error>> {
        let parser = ReaderBuilder::new().delimiter(separator).build();
        let place = Scanner { separator, ..Scanner::default() };
        let cell = vec![0; limits::CELL.most + 1];
        let mut reader = Self { input, parser, cell, place, spills: Vec::new(), clean: 0 };
        std::iter::from_fn(move || reader.read_record().transpose())
    }

    /// Passes over these bytes, and returns how many there were and the next one.
    fn skip(&mut self, unwanted: &[u8]) -> Result<(usize, Option<u8>), Cause> {
        let mut count = 0;
        loop {
            let next = self.input.fill_buf()?.first().copied();
            let Some(byte) = next.filter(|it| unwanted.contains(it)) else {
                return Ok((count, next));
            };
            self.place.pass(&[byte]);
            self.input.consume(1);
            (count, self.clean) = (count + 1, self.clean.saturating_sub(1));
        }
    }

    /// Adds the next cell.
    fn read_cell(&mut self, cells: &mut Cells) -> Result<End, Cause> {
        let quoted = self.skip(b" ")?.1 == Some(b'"');
        (self.place.quotes, self.place.text_after_quote) = (0, false);
        let (mut length, line_ends) = (0, self.place.line_ends);
        let end = loop {
            limits::CELL.check(length)?;
            let (input, is_open) = (self.input.fill_buf()?, quoted && self.place.quotes % 2 == 1);
            if self.clean == 0 {
                // The search for a byte that is not there is by far the faster.
                let nul = input.contains(&0).then(|| input.iter().position(|&byte| byte == 0));
                self.clean = nul.flatten().unwrap_or(input.len());
            }
            if input.is_empty() && is_open {
                let is_cut = self.place.line_ends == line_ends && line_ends > CUT_AFTER_ROWS;
                break is_cut.then_some(End::Break).ok_or(Cause::OpenQuote)?;
            } else if input.first() == Some(&0) {
                // A few NUL bytes that reach the end of their cell only pad it.
                let ends = [self.place.separator, b'\r', b'\n'];
                let is_end = |it: u8| if is_open { it == b'"' } else { ends.contains(&it) };
                match self.skip(b"\0")? {
                    (count @ 2.., next) if count >= 64 || !next.is_some_and(is_end) => {
                        break End::Break;
                    }
                    _ => (self.cell[length], length) = (0, length + 1),
                }
                continue;
            }
            let input = &input[..self.clean];
            let (result, read, written) = self.parser.read_field(input, &mut self.cell[length..]);
            let last = if input.is_empty() { End::File } else { End::Line };
            self.place.pass(&input[..read]);
            self.input.consume(read);
            (length, self.clean) = (length + written, self.clean - read);
            match result {
                ReadFieldResult::InputEmpty | ReadFieldResult::OutputFull => {}
                ReadFieldResult::Field { record_end: false } => break End::Separator,
                ReadFieldResult::Field { .. } | ReadFieldResult::End => break last,
            }
        };
        limits::CELL.check(length)?;
        let cell = match str::from_utf8(&self.cell[..length]) {
            Err(_) if end == End::Break => "",
            cell => cell.map_err(|_| Cause::NotUtf8)?,
        };
        if quoted {
            self.spills.extend(Spill::of(cell, &self.place));
        }
        cells.push(cell);
        limits::COLUMNS.check(cells.len())?;
        limits::ROW.check(cells.bytes())?;
        Ok(end)
    }

    fn read_record(&mut self) -> Result<Option<Record>, Error> {
        let (mut empty_rows_before, start, mut cut) = (0, self.place.line_ends, Cut::No);
        while let (_, Some(first)) = self.skip(b" \r\n")? {
            if first == 0 {
                cut = if self.skip(b"\0")?.0 > 1 { Cut::Possible } else { cut };
                continue;
            }
            let (line, mut cells) = (self.place.line_ends + 1, Cells::with_capacity(32));
            let mut end = End::Separator;
            while end == End::Separator {
                end = self.read_cell(&mut cells).map_err(|cause| cause.at(line))?;
            }
            let swallows = [Spill::Certain, Spill::IfColumns(cells.len())];
            if self.spills.drain(..).any(|spill| swallows.contains(&spill)) {
                return Err(Cause::StrayQuote.at(line));
            }
            if end == End::Break {
                self.parser.reset();
                if self.skip(b"\r\n")?.1.is_some() {
                    cut = Cut::After;
                    continue;
                }
                cut = Cut::Certain;
            } else if end == End::File && cut == Cut::No && line > CUT_AFTER_ROWS {
                cut = Cut::Possible;
            }
            // A lone `""` is how programs write a missing value in a table of one column.
            if cells.bytes() > 0 || (first == b'"' && cells.len() == 1) {
                let blank_lines_before = (line - 1 - start).saturating_sub(empty_rows_before);
                let record = Record { line, empty_rows_before, blank_lines_before, cut, cells };
                return Ok(Some(record));
            }
            empty_rows_before += 1;
        }
        Ok(None)
    }
}
