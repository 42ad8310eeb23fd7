//! What a logger writes besides its rows: a time before each line, its titles and header again when
//! it restarts, and half a line when it stops.

use std::collections::{HashSet, VecDeque};

use super::{Cells, HEAD_ROWS, Record, Records, Shape, header::is_scalar, record::Cut};
use crate::{
    Error, Note,
    cell::{Scalar, is_gap},
};

/// What follows the time that a serial monitor puts first: `10:00:00.329 -> `, `[10:00:00] `.
fn after_stamp(cell: &str) -> Option<&str> {
    let (stamp, rest) = match cell.strip_prefix('[') {
        Some(inner) => inner.split_once(']')?,
        None => cell.split_once(" ->").or_else(|| cell.split_once(" >"))?,
    };
    // `08:00:00 -> 09:00:00` is a span.
    (stamp.contains(':') && is_scalar(stamp) && !Scalar::Time.accepts(rest.trim())).then_some(rest)
}

/// Whether most rows have such a time, and more, in their first cell.
pub(super) fn are_stamped(head: &[Record]) -> bool {
    let rests = head.iter().filter_map(|row| after_stamp(row.cells.get(0)));
    rests.filter(|rest| !rest.is_empty()).count() * 2 > head.len()
}

pub(super) fn without_stamp(record: Record) -> Record {
    let Some(rest) = after_stamp(record.cells.get(0)) else { return record };
    Record { cells: [rest].into_iter().chain(record.cells.iter().skip(1)).collect(), ..record }
}

/// A table's rows without those that a restart or a cut left among them.
pub(super) struct Log {
    pub(super) shape: Shape,
    records: Records,
    ahead: VecDeque<Record>,
    /// Unless every row is to be kept.
    top: Option<Top>,
    /// The lines that were skipped, if they are to be listed.
    pub(super) skipped: Vec<u64>,
    /// The fewest and the most decimals that the last column has had.
    decimals: Option<[usize; 2]>,
    repeated: Count,
    cut: Count,
}

/// What stood above the first row of data.
struct Top {
    /// Without their digits, since a title often holds the time of the start.
    titles: HashSet<String>,
    header: Option<Cells>,
    units: Vec<Cells>,
    /// Then there may be no end to the rows, and a last cell may only stand in for the target.
    is_to_predict: bool,
}

/// How many lines there were, and the first of them.
type Count = Option<(u64, u64)>;

impl Log {
    pub(super) fn new(records: Records, shape: Shape) -> Self {
        let (ahead, top, skipped, decimals, repeated, cut) = Default::default();
        Self { shape, records, ahead, top, skipped, decimals, repeated, cut }
    }

    pub(super) fn expect_restarts(
        &mut self,
        titles: &[Record],
        header: Option<Cells>,
        units: &[Record],
        is_to_predict: bool,
    ) {
        let titles = titles.iter().filter_map(|row| wording(&row.cells)).collect();
        // The one name above a column of labels may be a label too.
        let header = header.filter(|it| it.extent() > 1 || !self.shape.scalars.is_empty());
        let units = units.iter().map(|row| row.cells.clone()).collect();
        self.top = Some(Top { titles, header, units, is_to_predict });
    }

    pub(super) fn next(&mut self) -> Result<Option<Record>, Error> {
        let mut is_below_header = false;
        while let Some(record) = self.take()? {
            let Some(top) = &self.top else { return Ok(Some(record)) };
            let (cells, is_to_predict) = (&record.cells, top.is_to_predict);
            is_below_header =
                top.is_header(cells) || (is_below_header && top.units.contains(cells));
            let last = decimals(cells.get(self.shape.width().saturating_sub(1)));
            let usual = self.decimals.filter(|&[low, high]| low == high && low > 0);
            let lacks_digits = last.zip(usual).map(|(last, [usual, _])| last < usual);
            let is_cut = match record.cut {
                Cut::No => false,
                _ if cells.len() < *self.shape.widths.start() => true,
                Cut::Certain => lacks_digits != Some(false),
                _ => lacks_digits == Some(true) && !is_to_predict,
            };
            if is_cut || record.cut == Cut::After {
                count(&mut self.cut, record.line);
            }
            if !is_cut {
                if !(is_below_header || self.is_title(cells)?) {
                    if let Some(last) = last {
                        let [low, high] = self.decimals.unwrap_or([last; 2]);
                        self.decimals = Some([low.min(last), high.max(last)]);
                    }
                    return Ok(Some(record));
                }
                count(&mut self.repeated, record.line);
            }
            self.skipped.extend((!is_to_predict).then_some(record.line));
        }
        Ok(None)
    }

    /// Once all the rows have been read.
    pub(super) fn notes(&mut self) -> impl Iterator<Item = Note> + use<> {
        let note = |count: Count, cause| {
            let (count, first) = count?;
            Some(format!("Lines skipped because they {cause}, such as line {first}: {count}."))
        };
        let repeated = note(self.repeated.take(), "hold a header, a title or a remark");
        repeated.into_iter().chain(note(self.cut.take(), "were cut off")).map(Note::from)
    }

    fn take(&mut self) -> Result<Option<Record>, Error> {
        self.ahead.pop_front().map(Ok).or_else(|| self.records.next()).transpose()
    }

    /// Whether a row is a comment or like one of the first titles, or cannot be data and leads to a header.
    fn is_title(&mut self, cells: &Cells) -> Result<bool, Error> {
        let (Some(top), shape) = (&self.top, &self.shape) else { return Ok(false) };
        let scalars = |cells| shape.scalars.iter().map(move |&column| Cells::get(cells, column));
        // One look settles it for nearly every row.
        let starts_well = scalars(cells).next().is_none_or(|it| {
            it.starts_with(|c: char| c.is_ascii_digit() || c == '-') || is_scalar(it)
        });
        if starts_well && !shape.is_ragged(cells) {
            return Ok(false);
        }
        let is_known = |cells: &Cells| wording(cells).is_some_and(|it| top.titles.contains(&it));
        if is_known(cells) || (shape.is_ragged(cells) && cells.get(0).starts_with("# ")) {
            return Ok(true);
        }
        let is_no_data = |cells: &Cells| {
            let all = shape.scalars.iter().map(|&column| cells.get(column));
            let mut words = all.filter(|cell| !is_gap(cell, &[])).peekable();
            shape.is_ragged(cells) || (words.peek().is_some() && !words.any(is_scalar))
        };
        for index in (0..HEAD_ROWS).take_while(|_| is_no_data(cells)) {
            if index == self.ahead.len() {
                self.ahead.extend(self.records.next().transpose()?);
            }
            match self.ahead.get(index) {
                Some(row) if top.is_header(&row.cells) || is_known(&row.cells) => return Ok(true),
                Some(row) if is_no_data(&row.cells) => {}
                _ => break,
            }
        }
        Ok(false)
    }
}

impl Top {
    /// Whether a row is the header, perhaps straight after a line that was cut off. Numbers alone
    /// show nothing, since a row of data may have the same.
    fn is_header(&self, cells: &Cells) -> bool {
        let Some(header) = &self.header else { return false };
        let Some(offset) = cells.extent().checked_sub(header.extent()) else { return false };
        let is_same = |at: usize| cells.get(offset + at).eq_ignore_ascii_case(header.get(at));
        let is_name =
            |at: usize| is_same(at) && !is_gap(header.get(at), &[]) && !is_scalar(header.get(at));
        (1..header.extent()).rev().all(is_same)
            && (is_same(0) || cells.get(offset).contains(header.get(0)))
            && (0..header.extent()).any(is_name)
    }
}

/// How many digits follow the mark of a plain number.
fn decimals(cell: &str) -> Option<usize> {
    let mark = cell.bytes().rposition(|byte| matches!(byte, b'.' | b','));
    let is_plain = cell.bytes().all(|byte| matches!(byte, b','..=b'.' | b'0'..=b'9'));
    (is_plain && cell.starts_with(|c: char| c.is_ascii_digit() || c == '-') && cell != "-")
        .then(|| mark.map_or(0, |at| cell.len() - at - 1))
}

/// A row's text without its digits, if it has a letter.
fn wording(cells: &Cells) -> Option<String> {
    let text = Vec::from_iter(cells.iter().take(cells.extent())).join("\t");
    text.contains(char::is_alphabetic).then(|| text.replace(|c: char| c.is_ascii_digit(), ""))
}

fn count(count: &mut Count, line: u64) {
    count.get_or_insert((0, line)).0 += 1;
}
