//! A column of numbers, dates or times.
//!
//! A cell such as `1,234` or `01/02/2024` is valid in two ways, numbered as in [`Readings`]. The
//! user's word decides first, then the column's own cells, the other columns and the training table.

use model::{DateOrder, Decimal, Style};

use super::cell::{
    Readings, Scalar,
    date::{Date, POSIX_FIRST_YEAR},
    is_gap, label, number,
};
use crate::{Fault, Spelling};

pub(super) struct Scalars {
    pub(super) kind: Scalar,
    /// How many cells can be read only in the first way, and only in the second.
    votes: [usize; 2],
    /// Whether the user or the column's own cells gave the way.
    is_certain: bool,
    /// Whether `1.234` has a decimal point when nothing shows otherwise.
    trusts_points: bool,
    /// Whether there are numbers such as `999`, beside which `1.993` may be the next thousand.
    has_hundreds: bool,
}

/// What all the columns of a file show together.
pub(super) struct Evidence {
    /// For numbers and for dates, the ways that some column shows and did not have in training.
    shown: [[bool; 2]; 2],
    commas_likely: bool,
}

impl Evidence {
    pub(super) fn new(separator: Option<char>) -> Self {
        // A workbook's numbers were written out with points, whatever its text cells use.
        let shown = [[separator.is_none(), false], [false; 2]];
        Self { shown, commas_likely: separator == Some(';') }
    }

    pub(super) fn add(&mut self, column: &Scalars, style: &Style) {
        for way in [0, 1] {
            let is_news = column.votes[way] > 0 && column.way(style) != Some(way);
            self.shown[column.kind as usize][way] |= is_news;
        }
        self.commas_likely |=
            self.shown[Scalar::Number as usize][1] || style.decimal == Some(Decimal::Comma);
    }
}

impl Scalars {
    pub(super) fn new(kind: Scalar) -> Self {
        Self { kind, votes: [0; 2], is_certain: false, trusts_points: false, has_hundreds: false }
    }

    pub(super) fn poll(&mut self, cell: &str, missing: &[String]) {
        match self.kind.read(cell) {
            _ if is_gap(cell, missing) => {}
            [Some(_), None] => self.votes[0] += 1,
            [None, Some(_)] => self.votes[1] += 1,
            [Some(a), Some(b)] if a == b => self.has_hundreds |= (10.0..1000.0).contains(&a.abs()),
            _ => {}
        }
    }

    pub(super) fn settle(&mut self, style: &mut Style, spelling: &Spelling, file: &Evidence) {
        let given = Style { decimal: spelling.decimal, dates: spelling.dates, ..Style::default() };
        let own = (self.votes != [0, 0]).then_some(usize::from(self.votes[1] > self.votes[0]));
        let certain = self.way(&given).or(own);
        if let Some(way) = certain.or(only_way(file.shown[self.kind as usize])) {
            self.set_way(style, way);
        }
        self.is_certain = certain.is_some();
        // A column without a recorded unit was trained in format 1, which trusted such points.
        let may_be_thousands = self.has_hundreds && style.unit.is_some();
        self.trusts_points =
            self.kind == Scalar::Number && !file.commas_likely && !may_be_thousands;
    }

    fn way(&self, style: &Style) -> Option<usize> {
        match self.kind {
            Scalar::Number => style.decimal.map(|mark| mark as usize),
            Scalar::Date => style.dates.map(|order| order as usize),
            Scalar::Time => Some(style.times.map_or(0, |order| order as usize)),
        }
    }

    fn set_way(&self, style: &mut Style, way: usize) {
        match self.kind {
            Scalar::Number => style.decimal = Some([Decimal::Point, Decimal::Comma][way]),
            Scalar::Date => style.dates = Some([DateOrder::DayFirst, DateOrder::MonthFirst][way]),
            Scalar::Time => {}
        }
    }

    pub(super) fn read(
        &self,
        cell: &str,
        style: &mut Style,
        missing: &[String],
    ) -> Result<f64, Fault> {
        if is_gap(cell, missing) {
            return Ok(f64::NAN);
        }
        let readings = match self.kind {
            Scalar::Date if let Some(date) = Date::parse(cell) => date.days(year(&date, style)?),
            kind => kind.read(cell),
        };
        if readings == [None, None] {
            let truth = label::truth(cell).filter(|_| style.range == Some([0.0, 1.0]));
            return truth.map(f64::from).ok_or(Fault::Not(self.noun(None)));
        }
        let value = self.choose(cell, readings, style)?;
        if self.kind != Scalar::Number {
            return Ok(value);
        }
        // Only now is it known whether `-999.000` is -999.
        if missing.iter().any(|word| label::value(word) == Some(value)) {
            return Ok(f64::NAN);
        }
        check_unit(number::unit(cell), value, style).map(|()| value)
    }

    fn choose(&self, cell: &str, readings: Readings, style: &mut Style) -> Result<f64, Fault> {
        let ambiguous = || match (self.kind, readings) {
            (Scalar::Number, [Some(point), Some(comma)]) => Fault::DecimalMark { point, comma },
            _ => Fault::DateOrder,
        };
        if self.way(style).is_none() && readings[0] != readings[1] {
            let trusted = (self.trusts_points && cell.contains('.')).then_some(0);
            let way = only_way(readings.map(|reading| reading.is_some())).or(trusted);
            self.set_way(style, way.ok_or_else(ambiguous)?);
        }
        let way = self.way(style).unwrap_or(0);
        let value = readings[way].ok_or(Fault::Not(self.noun(Some(way))))?;
        // The two readings of a number differ a thousandfold, so training tells which is plausible.
        if let (false, Some(other), Some(range)) = (self.is_certain, readings[1 - way], style.range)
            && !is_near(value, range)
            && is_near(other, range)
        {
            return Err(ambiguous());
        }
        Ok(value)
    }

    fn noun(&self, way: Option<usize>) -> &'static str {
        let nouns = match self.kind {
            Scalar::Number => {
                ["number", "number with a decimal point", "number with a decimal comma"]
            }
            Scalar::Date => ["date", "date with the day first", "date with the month first"],
            Scalar::Time => ["time", "time in hours and minutes", "time in minutes and seconds"],
        };
        nouns[way.map_or(0, |way| way + 1)]
    }
}

fn only_way(possible: [bool; 2]) -> Option<usize> {
    (possible[0] != possible[1]).then_some(usize::from(possible[1]))
}

/// Whether a value is within a factor of ten of a range.
fn is_near(value: f64, [low, high]: [f64; 2]) -> bool {
    ((low * 10.0).min(low / 10.0)..=(high * 10.0).max(high / 10.0)).contains(&value)
}

/// The date's year, in the century that fits the training rows.
fn year(date: &Date, style: &Style) -> Result<i32, Fault> {
    let Some([first, last]) = style.years.map(|years| years.map(i32::from)) else {
        return Ok(date.year_from(POSIX_FIRST_YEAR));
    };
    let year = date.year_from((first + last) / 2 - 49);
    let other_century = |margin: i32| {
        [year - 100, year + 100]
            .into_iter()
            .find(|it| (first - margin..=last + margin).contains(it))
    };
    match (date.is_short, other_century(0)) {
        (true, Some(other)) => Err(Fault::Century([year.min(other), year.max(other)])),
        // If training took 55 for 2055, that is where the network expects 1955.
        (false, _) if style.short_years => Ok(other_century(20).unwrap_or(year)),
        _ => Ok(year),
    }
}

/// A currency sign may come or go. A percent sign changes the value, and so does another currency.
fn check_unit(found: &str, value: f64, style: &Style) -> Result<(), Fault> {
    let Some(expected) = style.unit.as_deref() else { return Ok(()) };
    let fits = match (expected, found) {
        ("", "%") => style.range.is_some_and(|[low, high]| low >= -1.0 && high <= 1.0),
        ("", _) => true,
        (_, "") => expected != "%",
        _ => expected == found,
    };
    let fault = || Fault::Unit { expected: expected.into(), found: found.into() };
    (fits || value == 0.0).then_some(()).ok_or_else(fault)
}
