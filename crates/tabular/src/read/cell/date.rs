//! Dates as people write them: `2024-01-31`, `31.1.2024 08:30`, `1/31/24`, `Jan 31, 2024`.

use jiff::{civil, fmt::strtime};

use super::{Readings, time};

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
        let (text, seconds) = without_time(cell)?;
        let words = words(&text);
        let named = |word: &str| month_by_name(word).is_some();
        let (year, orders) = match words[..] {
            [year, month] if year.len() == 4 && month.len() == 2 && text.contains('-') => {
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
                    || text.contains('/')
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
    if let Some(colon) = cell.find(':') {
        let (date, time) = cell.split_at(cell[..colon].rfind([' ', 'T'])?);
        // C's `asctime` puts the year last.
        let is_year = |word: &str| word.len() == 4 && time::digits::<u16>(word).is_some();
        return Some(match time[1..].rsplit_once(' ').filter(|(_, last)| is_year(last)) {
            Some((time, year)) => (format!("{date} {year}"), time::of_day(time)?),
            None => (date.into(), time::of_day(&time[1..])?),
        });
    }
    let Some((date, time)) = cell
        .split_once('T')
        .filter(|(date, _)| date.len() == 8 && time::digits::<u32>(date).is_some())
    else {
        return Some((cell.into(), 0.0));
    };
    let time = format!("{}:{}:{}", time.get(..2)?, time.get(2..4)?, &time[4..]);
    Some((date.into(), time::of_day(&time)?))
}

/// The first runs of digits and of letters, without a weekday or the `th` of `13th`.
fn words(text: &str) -> Vec<&str> {
    let (mut words, mut rest) = (Vec::new(), text);
    loop {
        rest = rest.trim_start_matches(['-', '/', '.', ' ', ',']);
        let Some(first) = rest.chars().next().filter(|_| words.len() < 4) else { return words };
        let ends = |c: char| c.is_ascii_digit() != first.is_ascii_digit() || "-/. ,".contains(c);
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
        for cell in
            ["", "2023-02-29", "13/13/2024", "20241331", "19é0101", "1.2.10", "12:30", "May", "é:é"]
        {
            assert_eq!(read(cell), [None, None], "{cell}");
        }
    }
}
