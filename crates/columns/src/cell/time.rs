//! Times of day and durations: `08:30`, `8:30:15 PM`, `36:00:00`, `2 days 01:30:00`, `1h 30m`.

use std::str::FromStr;

use jiff::SignedDuration;

use super::Readings;

/// Seconds, if a time with one colon starts with hours, and if it starts with minutes.
pub(super) fn read(cell: &str) -> Readings {
    let has_letters = cell.contains(char::is_alphabetic);
    // One number with one unit, as in `5m`, need not be a time.
    let numbers = cell.split(|c: char| !c.is_ascii_digit() && c != '.').filter(|it| !it.is_empty());
    let with_units = || {
        let span: SignedDuration = cell.parse().ok()?;
        (numbers.count() > 1 || cell.starts_with("PT")).then(|| span.as_secs_f64())
    };
    let with_letters = || has_letters.then(|| [of_day(cell).or_else(with_units); 2]);
    elapsed(cell).or_else(with_letters).unwrap_or_default()
}

fn elapsed(cell: &str) -> Option<Readings> {
    let (days, text) = match cell.split_once(" day") {
        Some((days, rest)) => (days.parse::<i32>().ok()?, rest.trim_start_matches(['s', ',', ' '])),
        None => (0, cell),
    };
    let (sign, text) = text.strip_prefix('-').map_or((1.0, text), |rest| (-1.0, rest));
    let (first, rest) = text.split_once(':')?;
    let first = f64::from(digits::<u32>(first)?);
    let readings = match rest.split_once(':') {
        Some((minutes, seconds)) => {
            [Some(first * 3600.0 + sixtieths(minutes)? * 60.0 + sixtieths(seconds)?); 2]
        }
        None => {
            let seconds = first * 60.0 + sixtieths(rest)?;
            [(rest.len() == 2).then_some(seconds * 60.0), Some(seconds)]
        }
    };
    Some(readings.map(|seconds| Some(f64::from(days) * 86_400.0 + sign * seconds?)))
}

/// Minutes or seconds: two digits, and perhaps a fraction.
fn sixtieths(text: &str) -> Option<f64> {
    let whole = text.split(['.', ',']).next().filter(|whole| whole.len() == 2)?;
    digits::<u8>(whole)?;
    text.replace(',', ".").parse().ok().filter(|&value| value < 60.0)
}

/// Seconds since midnight, in UTC if the time has an offset.
pub(super) fn of_day(text: &str) -> Option<f64> {
    let end = text.find(|c: char| !matches!(c, '0'..='9' | ':' | '.' | ','));
    let (time, suffix) = text.split_at(end.unwrap_or(text.len()));
    let mut parts = time.splitn(3, ':');
    let mut hour = i64::from(digits::<u8>(parts.next()?)?);
    let suffix = suffix.trim().to_ascii_uppercase().replace([':', '.'], "");
    let on_the_hour = matches!(suffix.as_str(), "AM" | "PM").then_some("0");
    let mut minute = i64::from(digits::<u8>(parts.next().or(on_the_hour)?)?);
    let second = parts.next().unwrap_or("0");
    let second: f64 = second.parse().or_else(|_| second.replace(',', ".").parse()).ok()?;
    if hour > 24 || minute > 59 || second > 61.0 {
        return None;
    }
    match suffix.as_str() {
        "" | "Z" | "UTC" | "GMT" => {}
        "AM" => hour %= 12,
        "PM" => hour = hour % 12 + 12,
        offset => {
            let amount = offset.strip_prefix(['+', '-'])?;
            let amount =
                i64::from(digits::<u16>(amount)?) * if amount.len() <= 2 { 100 } else { 1 };
            let sign = if offset.starts_with('+') { 1 } else { -1 };
            minute -= sign * (amount / 100 * 60 + amount % 100);
        }
    }
    Some((hour * 3600 + minute * 60) as f64 + second)
}

pub(super) fn digits<T: FromStr>(word: &str) -> Option<T> {
    word.parse().ok().filter(|_| word.bytes().all(|byte| byte.is_ascii_digit()))
}
