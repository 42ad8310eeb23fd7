//! The rows of totals, averages and footnotes that may end a table.

use std::collections::{HashSet, VecDeque};

use super::{Cells, Expected, Log, Record, Shape, header::is_scalar, sums::Sums};
use crate::{Error, cell::Scalar};

/// The words that can start a table's foot, and those that can only go on with it.
const FIRST_WORDS: [&str; 9] =
    ["total", "totals", "grand total", "subtotal", "sum", "average", "avg", "mean", "median"];
const LATER_WORDS: [&str; 9] =
    ["min", "minimum", "max", "maximum", "count", "n", "sd", "std", "stdev"];

/// The most rows that a foot has after its first.
const FOOT_ROWS: usize = 30;

/// What shows that the last rows are no data.
enum Foot {
    /// Nothing does.
    Absent,
    /// One of the words alone.
    Named,
    /// One of the words in place of a number or a date. Any other row can be predicted, and a
    /// prediction too many does less harm than one too few.
    Misplaced,
    /// That, or the sums or means of the rows above.
    Measured(Sums),
}

/// A table's rows without its foot.
pub(super) struct Body {
    pub(super) log: Log,
    ahead: VecDeque<Record>,
    foot: Foot,
    rows: usize,
    /// Columns in which one of the words is an ordinary label.
    labels: HashSet<(usize, &'static str)>,
    /// What became of the last rows, if they were in doubt.
    pub(super) note: Option<String>,
}

impl Body {
    pub(super) fn new(log: Log, expected: &Expected) -> Self {
        let foot = match expected {
            Expected { exactly: Some(_), .. } => Foot::Absent,
            Expected { is_to_predict: true, .. } => Foot::Misplaced,
            _ if expected.quirks.keeps_every_line => Foot::Named,
            _ => Foot::Measured(Sums::default()),
        };
        let (ahead, labels) = Default::default();
        Self { log, ahead, foot, rows: 0, labels, note: None }
    }

    /// Says that a row with this label in this column is data.
    pub(super) fn allow(&mut self, column: usize, label: &str) {
        self.labels.extend(word(label, &FIRST_WORDS).map(|word| (column, word)));
    }

    pub(super) fn next(&mut self) -> Result<Option<Record>, Error> {
        let record = self.ahead.pop_front().map_or_else(|| self.log.next(), |it| Ok(Some(it)))?;
        let Some(record) = record else { return Ok(None) };
        let (label, line) = (self.summary(&record, &FIRST_WORDS), record.line);
        // Reading ahead would hold up a stream of predictions, so there it takes a reason.
        let is_foot = match self.foot {
            Foot::Absent => false,
            Foot::Measured(_) => self.is_near_the_end()? && self.starts_foot(&record.cells, label),
            _ => self.starts_foot(&record.cells, label),
        };
        if !matches!(self.foot, Foot::Absent) && (is_foot || label.is_some()) {
            if self.rows > 1
                && self.is_near_the_end()?
                && self.only_foot_follows()
                && !self.recurs(label)
            {
                if is_foot {
                    self.ahead.clear();
                    let text = "the rows were skipped as totals or remarks";
                    self.note = Some(format!("From line {line} on, {text}."));
                    return Ok(None);
                }
                self.note = Some(format!("Line {line} was taken for a row, and not for totals."));
            }
            self.labels.extend(label);
        }
        if let Foot::Measured(sums) = &mut self.foot {
            sums.add(&record.cells, &self.log.shape.scalars);
        }
        self.rows += 1;
        Ok(Some(record))
    }

    fn starts_foot(&self, cells: &Cells, label: Option<(usize, &str)>) -> bool {
        let shape = &self.log.shape;
        match (&self.foot, label) {
            (Foot::Named, Some(_)) => true,
            (_, Some((column, _))) if shape.scalars.contains(&column) || shape.is_ragged(cells) => {
                true
            }
            // A median cannot be checked as the rows go by, and nobody is called that.
            (Foot::Measured(sums), Some((_, word))) => {
                word == "median"
                    || cells.filled().count() * 2 <= shape.width()
                    || sums.bear_out(cells, ["average", "avg", "mean"].contains(&word))
            }
            (Foot::Measured(sums), None) if sums.are_in(cells) => true,
            _ => is_footnote(cells, shape),
        }
    }

    /// The column and the word, if the row starts with one of these and it is no label there.
    fn summary(&self, record: &Record, words: &[&'static str]) -> Option<(usize, &'static str)> {
        let (column, cell) = record.cells.iter().enumerate().find(|(_, cell)| !cell.is_empty())?;
        Some((column, word(cell, words)?)).filter(|label| !self.labels.contains(label))
    }

    /// Whether the word also begins several of the rows ahead, as a sorted column's last label does.
    fn recurs(&self, label: Option<(usize, &'static str)>) -> bool {
        let repeats = self.ahead.iter().filter(|it| self.summary(it, &FIRST_WORDS) == label);
        label.is_some() && repeats.count() > 1
    }

    fn is_near_the_end(&mut self) -> Result<bool, Error> {
        while self.ahead.len() <= FOOT_ROWS {
            let Some(record) = self.log.next()? else { return Ok(true) };
            self.ahead.push_back(record);
        }
        Ok(false)
    }

    fn only_foot_follows(&self) -> bool {
        let width = self.log.shape.width();
        let is_foot = |record: &Record| {
            let is_remark = record.cells.filled().count() * 2 <= width
                && !record.cells.filled().any(|cell| Scalar::Number.accepts(cell));
            is_remark
                || matches!(&self.foot, Foot::Measured(sums) if sums.are_in(&record.cells))
                || [FIRST_WORDS, LATER_WORDS].iter().any(|it| self.summary(record, it).is_some())
        };
        self.ahead.iter().all(is_foot)
    }
}

/// Whether a row is one remark, such as `Source: a survey` or `* estimated`, and cannot be data.
fn is_footnote(cells: &Cells, shape: &Shape) -> bool {
    let (text, is_short) = (cells.get(0), cells.len() < shape.width());
    let is_alone = cells.extent() == 1 && shape.width() > 1;
    if !(is_short || is_alone) {
        return false;
    }
    let first = text.split_once(' ').map_or("", |(first, _)| first);
    let is_marked = first.ends_with(':') || first.starts_with(['#', '*', '©']) || text == "```";
    let is_usual = word(first, &["source", "sources", "note", "notes"]).is_some();
    let is_misplaced = shape.is_ragged(cells) && shape.scalars.contains(&0) && !is_scalar(text);
    (is_short && is_alone && (is_marked || is_misplaced)) || (is_marked && is_usual)
}

fn word(cell: &str, words: &[&'static str]) -> Option<&'static str> {
    let cell = cell.trim_end_matches([':', '.']);
    words.iter().copied().find(|word| word.eq_ignore_ascii_case(cell))
}
