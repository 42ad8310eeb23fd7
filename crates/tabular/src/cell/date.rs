//! Dates as people write them: `2024-01-31`, `31.1.2024 08:30`, `1/31/24`, `Jan 31, 2024`.

use super::Readings;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// Days since 1970-01-01 with the day first, and with the month first.
pub(super) fn read(cell: &str) -> Readings {
    let read = || {
        let Some(colon) = cell.find(':') else { return calendar(cell) };
        let (date, time) = cell.split_at(cell[..colon].rfind([' ', 'T'])?);
        let time = clock(&time[1..])?;
        Some(calendar(date)?.map(|days| days.map(|days| days + time)))
    };
    read().unwrap_or_default()
}

/// Whether a date leaves out its century.
pub(super) fn has_short_year(cell: &str) -> bool {
    let date = cell.split(':').next().unwrap_or(cell);
    date.split(|c: char| !c.is_ascii_digit()).all(|digits| digits.len() != 4)
}

fn calendar(text: &str) -> Option<Readings> {
    let words = text.split(['-', '/', '.', ' ', ',']).filter(|word| !word.is_empty());
    let words: Vec<&str> = words.take(4).collect();
    let named = |word: &str| month_by_name(word).is_some();
    let (year, month, day) = match words[..] {
        [year, month] if year.len() == 4 && month.len() == 2 && text.contains('-') => {
            (year, month, "1")
        }
        [month, year] if year.len() == 4 && named(month) => (year, month, "1"),
        [year, month, day] if year.len() == 4 && digits(year).is_some() => (year, month, day),
        [day, month, year] if named(month) => (year, month, day),
        [month, day, year] if named(month) => (year, month, day),
        // 24-01-31 may start with its year, and 1.2.10 is a version.
        [a, b, year]
            if year.len() == 4 || text.contains('/') || (text.len() == 8 && text.contains('.')) =>
        {
            return Some([days(year, b, a), days(year, a, b)]);
        }
        _ => return None,
    };
    Some([days(year, month, day); 2])
}

fn digits(word: &str) -> Option<i64> {
    let plain = word.len() <= 4 && word.bytes().all(|byte| byte.is_ascii_digit());
    word.parse().ok().filter(|_| plain)
}

fn month_by_name(word: &str) -> Option<i64> {
    let starts = |name: &str| name.get(..word.len()).is_some_and(|s| s.eq_ignore_ascii_case(word));
    (1..).zip(MONTHS).find(|(_, name)| word.len() >= 3 && starts(name)).map(|(month, _)| month)
}

fn days(year: &str, month: &str, day: &str) -> Option<f64> {
    let year = match (year.len(), digits(year)?) {
        (4, year) => year,
        // As POSIX reads two digits.
        (2, year) => year + if year < 69 { 2000 } else { 1900 },
        _ => return None,
    };
    let (month, day) = (digits(month).or_else(|| month_by_name(month))?, digits(day)?);
    let first_of = |month: i64| {
        // With years that start in March, the leap day comes last.
        let (year, month) = if month < 3 { (year - 1, month + 9) } else { (year, month - 3) };
        365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 - 719_468
    };
    let length = first_of(month + 1) - first_of(month);
    let exists = (1..=12).contains(&month) && (1..=length).contains(&day);
    exists.then(|| (first_of(month) + day - 1) as f64)
}

/// The fraction of a day, in UTC if the time has an offset.
fn clock(text: &str) -> Option<f64> {
    let end = text.find(|c: char| !c.is_ascii_digit() && c != ':' && c != '.');
    let (time, suffix) = text.split_at(end.unwrap_or(text.len()));
    let mut parts = time.splitn(3, ':');
    let (mut hour, mut minute) = (digits(parts.next()?)?, digits(parts.next()?)?);
    let second: f64 = parts.next().map_or(Some(0.0), |second| second.parse().ok())?;
    if hour > 24 || minute > 59 || second > 61.0 {
        return None;
    }
    match suffix.trim().to_ascii_uppercase().replace(':', "").as_str() {
        "" | "Z" | "UTC" => {}
        "AM" => hour %= 12,
        "PM" => hour = hour % 12 + 12,
        offset => {
            let amount = offset.strip_prefix(['+', '-'])?;
            let amount = digits(amount)? * if amount.len() <= 2 { 100 } else { 1 };
            let sign = if offset.starts_with('+') { 1 } else { -1 };
            minute -= sign * (amount / 100 * 60 + amount % 100);
        }
    }
    Some(((hour * 3600 + minute * 60) as f64 + second) / 86_400.0)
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
        for cell in ["", "2023-02-29", "13/13/2024", "24-01-31", "1.2.10", "12:30", "May", "é:é"]
        {
            assert_eq!(read(cell), [None, None], "{cell}");
        }
    }
}
