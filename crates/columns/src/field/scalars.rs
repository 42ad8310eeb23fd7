//! A column of numbers, dates or times.
//!
//! A cell such as `1,234`, `01/02/2024` or `12:30` is valid in two ways, numbered as in [`Readings`].
//! The user's word decides first, then the column's own cells, the other columns and the training
//! table. After those the way that fits the training range wins, and otherwise it is an error.

use model::{DateOrder, Decimal, Style, TimeOrder};

use crate::cell::{
    Readings, Scalar,
    date::{self, Date, POSIX_FIRST_YEAR},
    is_gap, label, number,
};
use crate::{Fault, Remedy, Spelling};

pub(super) struct Scalars {
    pub(super) kind: Scalar,
    /// How many cells can be read only in the first way, and only in the second.
    votes: [usize; 2],
    /// Whether each of the [`rivals`](Self::rivals) puts some cell far from the training range.
    misfits: [bool; 2],
    /// Whether the user or the column's own cells gave the way.
    is_certain: bool,
    /// Whether the rivals cannot be told apart, whatever training took.
    is_doubtful: bool,
    /// Whether `1.234` has a decimal point when nothing shows otherwise.
    trusts_points: bool,
    /// Whether there are numbers such as `999`, beside which `1.993` may be the next thousand.
    has_hundreds: bool,
}

/// What all the columns of a file show together.
pub(super) struct Evidence {
    /// For each kind, the ways that some column shows and did not have in training.
    shown: [[bool; 2]; 3],
    commas_likely: bool,
}

impl Evidence {
    pub(super) fn new(separator: Option<char>) -> Self {
        // A workbook's numbers were written out with points, whatever its text cells use.
        let shown = [[separator.is_none(), false], [false; 2], [false; 2]];
        Self { shown, commas_likely: separator == Some(';') }
    }

    pub(super) fn add(&mut self, column: &Scalars, style: &Style) {
        for way in [0, 1] {
            let is_news = column.votes[way] > 0
                && column.way(style) != Some(way)
                && column.kind != Scalar::Time
                && !is_year_first(style);
            self.shown[column.kind as usize][way] |= is_news;
        }
        self.commas_likely |=
            self.shown[Scalar::Number as usize][1] || style.decimal == Some(Decimal::Comma);
    }
}

impl Scalars {
    pub(super) fn new(kind: Scalar) -> Self {
        let (votes, misfits, is_certain, is_doubtful, trusts_points, has_hundreds) =
            Default::default();
        Self { kind, votes, misfits, is_certain, is_doubtful, trusts_points, has_hundreds }
    }

    pub(super) fn poll(&mut self, cell: &str, style: &Style, missing: &[String]) {
        if is_gap(cell, missing) {
            return;
        }
        let (readings, fits) = (self.kind.read(cell), |value| self.kind.fits(value, style));
        if let Some([a, b]) = style.range.and_then(|_| self.rivals(cell, readings)) {
            self.misfits = [self.misfits[0] || !fits(a), self.misfits[1] || !fits(b)];
        }
        match readings {
            [Some(_), None] => self.votes[0] += 1,
            [None, Some(_)] => self.votes[1] += 1,
            [Some(a), Some(b)] if a == b && self.kind == Scalar::Number => {
                self.has_hundreds |= (10.0..1000.0).contains(&a.abs());
                // Training may have taken points for decimal that grouped thousands.
                self.is_doubtful |=
                    style.unit.is_some() && a.abs() >= 100.0 && !fits(a) && fits(a / 1000.0);
            }
            _ => {}
        }
    }

    /// A cell's two values, if a range can choose between them. For a date they have the year last
    /// and first: new dates often lie past the range, so it says nothing of day and month.
    fn rivals(&self, cell: &str, readings: Readings) -> Option<[f64; 2]> {
        let [a, b] = match self.kind {
            Scalar::Date if date::days(cell, true) == readings => return None,
            Scalar::Date => [readings[0].or(readings[1]), date::days(cell, true)[0]],
            _ => readings,
        };
        Some([a?, b?]).filter(|[a, b]| a != b)
    }

    /// Returns the way and its remedy, if it was the training range that chose it.
    pub(super) fn settle(
        &mut self,
        style: &mut Style,
        spelling: &Spelling,
        file: &Evidence,
    ) -> Option<(&'static str, Remedy)> {
        let Spelling { decimal, dates, times, .. } = *spelling;
        let given = self.way(&Style { decimal, dates, times, ..Style::default() });
        let trained = self.way(style);
        // Times keep the order that training took, since it set their scale.
        let may_vote = self.votes != [0, 0] && !(self.kind == Scalar::Time && trained.is_some());
        let own = may_vote.then_some(usize::from(self.votes[1] > self.votes[0]));
        let (shown, fitting) =
            (only_way(file.shown[self.kind as usize]), only_way(self.misfits.map(|it| !it)));
        self.is_certain = given.or(own).is_some();
        // A column without a recorded unit was trained in format 1, which trusted such points.
        let may_be_thousands = self.has_hundreds && style.unit.is_some();
        self.trusts_points =
            self.kind == Scalar::Number && !file.commas_likely && !may_be_thousands;

        let by_range = match self.kind {
            Scalar::Date => {
                let is_open = dates.or(style.dates).is_none() && style.range.is_some();
                self.is_doubtful = is_open && fitting.is_none();
                let by_range = is_open && fitting == Some(1);
                style.dates = by_range.then_some(DateOrder::YearFirst).or(dates).or(style.dates);
                if is_year_first(style) {
                    return by_range.then_some((YEAR_FIRST, Remedy::Dates));
                }
                None
            }
            Scalar::Time if trained.is_some() => None,
            _ => fitting.filter(|_| !self.is_certain && shown.is_none() && fitting != trained),
        };
        self.is_doubtful &= self.kind == Scalar::Date
            || !(self.is_certain || shown.is_some() || by_range.is_some());
        if let Some(way) = given.or(own).or(shown).or(by_range) {
            self.set_way(style, way);
        }
        by_range.map(|way| (self.kind.ways().0[way], self.kind.ways().1))
    }

    fn way(&self, style: &Style) -> Option<usize> {
        let way = match self.kind {
            Scalar::Number => style.decimal? as usize,
            Scalar::Date => style.dates? as usize,
            Scalar::Time => style.times? as usize,
        };
        Some(way).filter(|&way| way < 2)
    }

    fn set_way(&self, style: &mut Style, way: usize) {
        match self.kind {
            Scalar::Number => style.decimal = Some([Decimal::Point, Decimal::Comma][way]),
            Scalar::Date if is_year_first(style) => {}
            Scalar::Date => style.dates = Some([DateOrder::DayFirst, DateOrder::MonthFirst][way]),
            Scalar::Time => {
                style.times = Some([TimeOrder::HoursFirst, TimeOrder::MinutesFirst][way])
            }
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
            Scalar::Date => match Date::parse(cell, is_year_first(style)) {
                Some(date) => date.days(year(&date, style)?),
                None => [None; 2],
            },
            kind => kind.read(cell),
        };
        if readings == [None, None] && self.kind.accepts(cell) {
            let way = if is_year_first(style) { YEAR_FIRST } else { YEAR_LAST };
            return Err(Fault::OtherWay { way, remedy: Remedy::Dates });
        } else if readings == [None, None] {
            let truth = label::truth(cell).filter(|_| style.range == Some([0.0, 1.0]));
            return truth
                .map(f64::from)
                .ok_or(Fault::Not(["number", "date", "time"][self.kind as usize]));
        }
        let value = self.choose(cell, readings, style)?;
        if let Some(zoned) = style.zoned.filter(|&it| date::is_zoned(cell) == Some(!it)) {
            return Err(Fault::Zone(zoned));
        } else if self.kind != Scalar::Number {
            return Ok(value);
        }
        // Only now is it known whether `-999.000` is -999.
        if missing.iter().any(|word| label::value(word) == Some(value)) {
            return Ok(f64::NAN);
        }
        check_unit(cell, value, style).map(|()| value)
    }

    fn choose(&self, cell: &str, readings: Readings, style: &mut Style) -> Result<f64, Fault> {
        if self.is_doubtful && self.rivals(cell, readings).is_some() {
            return Err(if self.kind == Scalar::Date {
                year_in_doubt()
            } else {
                self.two_ways(readings)
            });
        }
        let way = match (self.way(style), readings) {
            (_, [Some(a), Some(b)]) if a == b => return Ok(a),
            (Some(way), _) => way,
            (None, _) => {
                let trusted = (self.trusts_points && cell.contains('.')).then_some(0);
                let way = only_way(readings.map(|reading| reading.is_some())).or(trusted);
                way.ok_or_else(|| self.two_ways(readings))?
            }
        };
        self.set_way(style, way);
        let (ways, remedy) = self.kind.ways();
        let value = readings[way].ok_or(Fault::OtherWay { way: ways[way], remedy })?;
        // The cells disagree on which way fits, or this one came too late to be polled.
        let fits = |value| self.kind.fits(value, style);
        if self.kind == Scalar::Number
            && !self.is_certain
            && !fits(value)
            && readings[1 - way].is_some_and(fits)
        {
            return Err(self.two_ways(readings));
        }
        Ok(value)
    }

    fn two_ways(&self, readings: Readings) -> Fault {
        let (ways, remedy) = self.kind.ways();
        let ways = [0, 1].map(|way| match (self.kind, readings[way]) {
            (Scalar::Number, Some(value)) => format!("{value} {}", ways[way]),
            _ => ways[way].into(),
        });
        Fault::TwoWays { ways: ways.join(", or "), remedy }
    }
}

const YEAR_FIRST: &str = "with the year first";
const YEAR_LAST: &str = "with the year last";

pub(crate) fn year_in_doubt() -> Fault {
    Fault::TwoWays { ways: format!("{YEAR_LAST}, or {YEAR_FIRST}"), remedy: Remedy::Dates }
}

fn is_year_first(style: &Style) -> bool {
    style.dates == Some(DateOrder::YearFirst)
}

fn only_way(possible: [bool; 2]) -> Option<usize> {
    (possible[0] != possible[1]).then_some(usize::from(possible[1]))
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
fn check_unit(cell: &str, value: f64, style: &Style) -> Result<(), Fault> {
    let Some(expected) = style.unit.as_deref() else { return Ok(()) };
    let found = number::unit(cell);
    let fits = match (expected, found) {
        ("", "%") => style.range.is_some_and(|[low, high]| low >= -1.0 && high <= 1.0),
        ("", _) => true,
        (_, "") => expected != "%",
        _ => expected == found,
    };
    let fault = || Fault::Unit { expected: expected.into(), found: found.into() };
    (fits || value == 0.0).then_some(()).ok_or_else(fault)
}
