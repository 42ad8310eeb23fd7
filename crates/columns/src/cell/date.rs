//! Dates as people write them: `2024-01-31`, `31.1.2024 08:30`, `1/31/24`, `Jan 31, 2024`, `2024 Q1`.

use jiff::{civil, fmt::strtime};

use super::{Readings, number, time};

const EPOCH: civil::Date = civil::date(1970, 1, 1);

/// The first of the hundred years that two digits stand for in POSIX.
pub(crate) const POSIX_FIRST_YEAR: i32 = 1969;

/// Days since 1970-01-01 with the day first, and with the month first. Failing both, with the year.
pub(super) fn read(cell: &str) -> Readings {
    Some(days(cell, false)).filter(|it| *it != [None; 2]).unwrap_or_else(|| days(cell, true))
}

/// As [`read`], given whether `24/01/31` starts with its year.
pub(crate) fn days(cell: &str, year_first: bool) -> Readings {
    Date::parse(cell, year_first).map_or([None; 2], |it| it.days(it.year_from(POSIX_FIRST_YEAR)))
}

/// A number of days since 1970 as a date such as `2024-01-31`.
pub fn text(days: f64) -> String {
    let span = jiff::SignedDuration::from_hours(24 * days.floor().clamp(-1e7, 1e7) as i64);
    EPOCH.saturating_add(span).to_string()
}

/// Whether the time of a date has a zone, if it has a time.
pub(crate) fn is_zoned(cell: &str) -> Option<bool> {
    let time = cell.split_once(':')?.1.to_ascii_uppercase();
    Some(time.contains(['Z', '+', '-']) || time.contains("UTC") || time.contains("GMT"))
}

/// The parts of a date, before its century and its order are known.
pub(crate) struct Date {
    pub(crate) year: i32,
    /// Whether the year has two digits.
    pub(crate) is_short: bool,
    month_and_day: [Option<(i8, i8)>; 2],
    seconds: f64,
}

impl Date {
    pub(crate) fn parse(cell: &str, year_first: bool) -> Option<Self> {
        // Most cells that are asked about are words or plain numbers, and fail here at once.
        let is_number = number::is_decimal(cell) && (cell.len() < 8 || cell.contains('.'));
        if is_number || !cell.bytes().any(|it| it.is_ascii_digit()) {
            return None;
        }
        Self::of_period(cell).or_else(|| Self::of_day(cell, year_first))
    }

    /// The first day of a half year, a quarter, a month or an ISO week: `2024 H1`, `Q1 2024`,
    /// `1Q24`, `2024M01`, `2024-W05`. A week may have its day, as in `2024-W05-3`.
    fn of_period(cell: &str) -> Option<Self> {
        let at =
            cell.bytes().position(|it| matches!(it, b'H' | b'Q' | b'q' | b'M' | b'W' | b'w'))?;
        let (before, after) = (&cell[..at], &cell[at + 1..]);
        let unit = cell.as_bytes()[at].to_ascii_uppercase();
        let (year, number, day) = match (&words(before)[..], &words(after)[..]) {
            (&[year], &[week, day]) if unit == b'W' => (year, week, day),
            (&[number], &[year]) if number.len() == 1 && unit != b'W' => (year, number, "1"),
            (&[year], &[number]) | (&[], &[number, year]) => (year, number, "1"),
            _ => return None,
        };
        // Beside another letter, two digits are more often part of a code.
        let is_short = year.len() == 2 && unit == b'Q';
        let year = time::digits::<i16>(year).filter(|it| is_short || (1800..2200).contains(it))?;
        let number: i8 = time::digits(number).filter(|it| (1..=53).contains(it))?;
        let (year, month, day) = match (unit, number) {
            (b'H', ..=2) => (year, 6 * number - 5, 1),
            (b'Q', ..=4) => (year, 3 * number - 2, 1),
            (b'M', _) => (year, number, 1),
            (b'W', _) => {
                let day = civil::Weekday::from_monday_one_offset(time::digits(day)?).ok()?;
                let date = civil::ISOWeekDate::new(year, number, day).ok()?.date();
                (date.year(), date.month(), date.day())
            }
            _ => return None,
        };
        let month_and_day = [Some((month, day)); 2];
        Some(Self { year: year.into(), is_short, month_and_day, seconds: 0.0 })
    }

    fn of_day(cell: &str, year_first: bool) -> Option<Self> {
        let (text, seconds) = without_time(cell)?;
        let words = words(&text);
        let named = |word: &str| month_by_name(word).is_some();
        let (year, orders) = match words[..] {
            [year, month] if year.len() == 4 && month.len() == 2 && text.contains('-') => {
                (year, [(month, "1"); 2])
            }
            [year, month] if year.len() == 4 && (named(month) || text.contains('年')) => {
                (year, [(month, "1"); 2])
            }
            [all] if all.len() == 8 && ["19", "20"].contains(&all.get(..2)?) => {
                (all.get(..4)?, [(all.get(4..6)?, &all[6..]); 2])
            }
            [month, year]
                if year.len() == 4
                    && (named(month) || (month.len() == 2 && text.contains('/'))) =>
            {
                (year, [(month, "1"); 2])
            }
            // A spreadsheet's way to write a month. It would write a day as `24-Jan`.
            [month, year] if named(month) && text.contains('-') => (year, [(month, "1"); 2]),
            [year, month, day] if year.len() == 4 && !named(year) => (year, [(month, day); 2]),
            [day, month, year] | [month, day, year] if named(month) => (year, [(month, day); 2]),
            // 1.2.10 is a version.
            [a, b, c]
                if c.len() == 4
                    || text.matches('/').count() > 1
                    || (text.len() == 8 && text.contains(['.', '-'])) =>
            {
                if year_first && c.len() < 4 { (a, [(b, c); 2]) } else { (c, [(b, a), (a, b)]) }
            }
            _ => return None,
        };
        let month_and_day = orders.map(|(month, day)| {
            Some((time::digits(month).or_else(|| month_by_name(month))?, time::digits(day)?))
        });
        let is_short = year.len() == 2;
        let year = time::digits(year).filter(|_| is_short || year.len() == 4)?;
        Some(Self { year, is_short, month_and_day, seconds })
    }

    /// Its year, if two digits stand for one of the hundred years from `first`.
    pub(crate) fn year_from(&self, first: i32) -> i32 {
        if self.is_short { first + (self.year - first).rem_euclid(100) } else { self.year }
    }

    pub(crate) fn days(&self, year: i32) -> Readings {
        self.month_and_day.map(|parts| {
            let date = civil::Date::new(year.try_into().ok()?, parts?.0, parts?.1).ok()?;
            Some((date.duration_since(EPOCH).as_hours() / 24) as f64 + self.seconds / 86_400.0)
        })
    }
}

/// The text of the date, and the seconds since its midnight.
fn without_time(cell: &str) -> Option<(String, f64)> {
    let Some(colon) = cell.find(':') else {
        return without_stamp(cell, 8).or_else(|| Some((cell.into(), 0.0)));
    };
    let usual = || {
        let (date, time) = cell.split_at(cell[..colon].rfind([' ', 'T'])?);
        // C's `asctime` puts the year last.
        let is_year = |word: &str| word.len() == 4 && time::digits::<u16>(word).is_some();
        Some(match time[1..].rsplit_once(' ').filter(|(_, last)| is_year(last)) {
            Some((time, year)) => (format!("{date} {year}"), time::of_day(time)?),
            None => (date.into(), time::of_day(&time[1..])?),
        })
    };
    let names_month = cell[..colon].contains(char::is_alphabetic);
    usual().or_else(|| without_stamp(cell, if names_month { 6 } else { 8 }))
}

/// As [`without_time`], where a program wrote the time straight after a date of so many digits:
/// `20240131:0830`, `202401310830`, `2024-01-31_08-30-00`, `31JAN2024:08:30:00`.
fn without_stamp(cell: &str, digits: usize) -> Option<(String, f64)> {
    let (date, rest) = split_after_digits(cell, digits)?;
    let time = rest.strip_prefix([' ', 'T', '_', ':', '-']);
    let time = time.or((date.len() == 8 && matches!(rest.len(), 4 | 6)).then_some(rest))?;
    let (run, tail) = time.split_at(time.bytes().take_while(u8::is_ascii_digit).count());
    let time = match (run.len(), tail.chars().next()) {
        (2, Some(mark @ (':' | '-' | '_' | '.'))) => time.replacen(mark, ":", 2),
        (2, _) if !rest.starts_with('-') => format!("{run}:00{tail}"),
        (4, _) => format!("{}:{}", &run[..2], &time[2..]),
        (6, _) => format!("{}:{}:{}", &run[..2], &run[2..4], &time[4..]),
        _ => return None,
    };
    Some((date.into(), time::of_day(&time)?))
}

fn split_after_digits(cell: &str, digits: usize) -> Option<(&str, &str)> {
    let (last, _) = cell.bytes().enumerate().filter(|it| it.1.is_ascii_digit()).nth(digits - 1)?;
    Some(cell.split_at(last + 1))
}

/// Whether a cell is a date and then a count, as the order number `20240131-0075` is.
pub(crate) fn is_numbered(cell: &str) -> bool {
    split_after_digits(cell, 8).is_some_and(|(date, rest)| {
        time::digits::<u64>(rest.trim_start_matches(['-', '_'])).is_some()
            && read(date) != [None; 2]
    })
}

/// The first runs of digits and of letters, without a weekday or the `th` of `13th`.
fn words(text: &str) -> Vec<&str> {
    let is_mark =
        |c| matches!(c, '-' | '/' | '.' | ',' | ' ' | ':' | '\'' | '’' | '年' | '月' | '日');
    let (mut words, mut rest) = (Vec::new(), text);
    loop {
        rest = rest.trim_start_matches(is_mark);
        let Some(first) = rest.chars().next().filter(|_| words.len() < 4) else { return words };
        let ends = |c: char| c.is_ascii_digit() != first.is_ascii_digit() || is_mark(c);
        let word;
        (word, rest) = rest.split_at(rest.find(ends).unwrap_or(rest.len()));
        let is_weekday = || ["%A", "%a"].iter().any(|format| strtime::parse(format, word).is_ok());
        let is_filler = first.is_alphabetic()
            && if words.is_empty() {
                is_weekday()
            } else {
                ["st", "nd", "rd", "th"].contains(&word)
            };
        words.extend((!is_filler).then_some(word));
    }
}

fn month_by_name(word: &str) -> Option<i8> {
    let word = word.starts_with(char::is_alphabetic).then_some(word)?;
    let word = if word.eq_ignore_ascii_case("sept") { "sep" } else { word };
    strtime::parse("%B", word).or_else(|_| strtime::parse("%b", word)).ok()?.month()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_has_exactly_its_readings() {
        // `date -ud 2024-01-31 +%s`, divided by 86,400.
        const DAY: f64 = 19_753.0;
        let both = |days| [Some(days), Some(days)];
        let cases = [
            ("1970-01-01", both(0.0)),
            ("1900-03-01", both(-25_508.0)),
            ("2024/1/31", both(DAY)),
            ("31 Jan 2024", both(DAY)),
            ("31-JAN-24", both(DAY)),
            ("January 31, 2024", both(DAY)),
            ("June 1, 2024", both(DAY + 122.0)),
            ("1 Sept 2024", both(DAY + 214.0)),
            ("Wednesday, January 31st, 2024", both(DAY)),
            ("Wed, 31 Jan 2024 06:00:00 GMT", both(DAY + 0.25)),
            ("Wed Jan 31 06:00:00 2024", both(DAY + 0.25)),
            ("31JAN2024", both(DAY)),
            ("20240131", both(DAY)),
            ("20240131T060000Z", both(DAY + 0.25)),
            ("20240131:0600", both(DAY + 0.25)),
            ("20240131:06", both(DAY + 0.25)),
            ("20240131 0600", both(DAY + 0.25)),
            ("20240131_060000", both(DAY + 0.25)),
            ("202401310600", both(DAY + 0.25)),
            ("20240131060000", both(DAY + 0.25)),
            ("2024-01-31T06", both(DAY + 0.25)),
            ("2024-01-31_06-00-00", both(DAY + 0.25)),
            ("2024-01-31 06.00.00", both(DAY + 0.25)),
            ("2024-01-31 06:00:00,000", both(DAY + 0.25)),
            ("2024:01:31 06:00:00", both(DAY + 0.25)),
            ("31/Jan/2024:07:00:00 +0100", both(DAY + 0.25)),
            ("01OCT2024:06:00:00", both(DAY + 244.25)),
            ("2024年1月31日", both(DAY)),
            ("2024. 01. 15", both(DAY - 16.0)),
            ("2024 Q2", both(DAY + 61.0)),
            ("2024q2", both(DAY + 61.0)),
            ("2024:Q2", both(DAY + 61.0)),
            ("Q2/2024", both(DAY + 61.0)),
            ("Q2 '24", both(DAY + 61.0)),
            ("2Q24", both(DAY + 61.0)),
            ("2024-H2", both(DAY + 152.0)),
            ("2024M02", both(DAY + 1.0)),
            ("2024 FEB", both(DAY + 1.0)),
            ("2024-W05", both(DAY - 2.0)),
            ("2024-W05-3", both(DAY)),
            ("2025W01", both(DAY + 334.0)),
            ("Feb-24", both(DAY + 1.0)),
            ("02/2024", both(DAY + 1.0)),
            ("31-01-24", [Some(DAY), None]),
            ("70-01-02", both(1.0)),
            ("2024-02", both(DAY + 1.0)),
            ("2024-02-29", both(DAY + 29.0)),
            ("2024-12-31", both(DAY + 335.0)),
            ("2024-01-31T06:00:00.000Z", both(DAY + 0.25)),
            ("2024-01-31 13:30+01:30", both(DAY + 0.5)),
            ("31.01.2024", [Some(DAY), None]),
            ("1/31/24 6:00 pm", [None, Some(DAY + 0.75)]),
            ("01/02/2024", [Some(DAY + 1.0), Some(DAY - 29.0)]),
        ];
        for (cell, readings) in cases {
            assert_eq!(read(cell), readings, "{cell}");
        }
        let broken = ["", "2023-02-29", "13/13/2024", "20241331", "19é0101", "2024 Q5", "2024-W53"];
        let partial = ["12:30", "May", "Q1", "2024:01:31"];
        let codes = ["1.2.10", "é:é", "M8 20", "1H30", "13 2/8", "20240131-0075"];
        for cell in broken.into_iter().chain(partial).chain(codes) {
            assert_eq!(read(cell), [None, None], "{cell}");
        }
    }
}
