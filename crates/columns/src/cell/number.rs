//! Numbers as people write them: `-1.5e3`, `1,234.50`, `1 234,5`, `$12`, `7%`, `(2.0)`.

use super::Readings;

const CURRENCIES: [char; 5] = ['$', '€', '£', '¥', '₹'];

/// The percent or currency sign of a number, or nothing.
pub(crate) fn unit(cell: &str) -> &str {
    // Most cells are plain, and bytes are quicker to look through.
    if cell.bytes().all(|byte| matches!(byte, b','..=b'9')) {
        return "";
    }
    cell.matches(|c| c == '%' || CURRENCIES.contains(&c)).next().unwrap_or("")
}

/// Whether a cell is written as `-12.5` is, which takes less time to see than its value.
pub(super) fn is_decimal(cell: &str) -> bool {
    let bytes = cell.strip_prefix('-').unwrap_or(cell).as_bytes();
    let digits = bytes.iter().filter(|byte| byte.is_ascii_digit()).count();
    digits > 0 && digits + usize::from(bytes.contains(&b'.')) == bytes.len()
}

/// The value with a decimal point, and with a decimal comma.
pub(super) fn read(cell: &str) -> Readings {
    let Some(value) = plain(cell) else {
        if cell.bytes().all(|it| it.is_ascii() && !it.is_ascii_digit()) {
            return [None, None];
        }
        let signed = with_leading_minus(cell);
        let cell = signed.as_deref().unwrap_or(cell);
        return [with_marks(cell, '.', ','), with_marks(cell, ',', '.')];
    };
    // Most cells are plain. A point can group thousands only as in `1.234`.
    let digits = &cell.as_bytes()[usize::from(matches!(cell.as_bytes(), [b'-' | b'+', ..]))..];
    let other = match digits.iter().position(|&byte| byte == b'.') {
        None => Some(value),
        Some(point @ 1..=3) if digits[0] != b'0' && digits.len() == point + 4 => {
            let groups = digits[point + 1..].iter().all(u8::is_ascii_digit);
            groups.then(|| (1000.0 * value).round())
        }
        Some(_) => None,
    };
    [Some(value), other]
}

/// The usual form of a negative number that is written as in accounts: `(2.0)`, `$ (2.0)`, `2.0-`.
pub(super) fn with_leading_minus(cell: &str) -> Option<String> {
    let is_unit = |c: char| c == '%' || c.is_whitespace() || CURRENCIES.contains(&c);
    let number = cell.trim_matches(is_unit);
    let inner = number.strip_suffix(['-', '−']);
    let inner = inner.or_else(|| number.strip_prefix('(')?.strip_suffix(')'))?;
    Some(format!("-{}", cell.replacen(number, inner, 1)))
}

fn plain(text: &str) -> Option<f64> {
    // Adding zero turns -0 into 0, so that equal numbers have equal bits.
    text.parse::<f64>().ok().filter(|value| !value.is_nan()).map(|value| value + 0.0)
}

fn with_marks(cell: &str, decimal: char, thousands: char) -> Option<f64> {
    let narrow = |c: char| match c {
        '，'..='９' => char::from((c as u32 - 0xfee0) as u8),
        _ => c,
    };
    let cell: String = cell.chars().map(narrow).collect();
    let unit = |c: char| CURRENCIES.contains(&c) || c.is_whitespace();
    let (text, percent) = cell.strip_suffix('%').map_or((&cell[..], ""), |rest| (rest, "e-2"));
    let text = text.trim_matches(unit);
    let (sign, text) = match text.strip_prefix(['-', '−', '–']) {
        Some(rest) => ("-", rest.trim_start_matches(unit)),
        None => ("", text.strip_prefix('+').unwrap_or(text)),
    };
    if !text.starts_with(|c: char| c.is_ascii_digit() || c == decimal) {
        return None;
    }
    let (text, exponent) = text.split_at(text.find(['e', 'E']).unwrap_or(text.len()));
    let (whole, fraction) = text.split_once(decimal).unwrap_or((text, ""));

    let parts = |c: char| c == thousands || matches!(c, ' ' | '\u{a0}' | '\u{202f}' | '\'' | '’');
    let mut groups = whole.split(parts);
    let first = groups.next()?;
    if first.len() < whole.len() {
        let leads = (1..=3).contains(&first.len()) && !first.starts_with('0');
        if !leads || !exponent.is_empty() || groups.any(|group| group.len() != 3) {
            return None;
        }
    }
    plain(&format!("{sign}{}.{fraction}{exponent}{percent}", whole.replace(parts, "")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_has_exactly_its_readings() {
        let both = |value| [Some(value), Some(value)];
        let cases = [
            ("12", both(12.0)),
            ("-1e3", both(-1000.0)),
            ("−7", both(-7.0)),
            ("1 234", both(1234.0)),
            ("-$5", both(-5.0)),
            ("(2.0)", [Some(-2.0), None]),
            ("$ (1,234.50)", [Some(-1234.5), None]),
            ("($5)", both(-5.0)),
            ("(7%)", both(-0.07)),
            ("(7)%", both(-0.07)),
            ("1.234,5-", [None, Some(-1234.5)]),
            ("5- €", both(-5.0)),
            ("7 %", both(0.07)),
            ("２．５", [Some(2.5), None]),
            ("2.5", [Some(2.5), None]),
            ("0.125", [Some(0.125), None]),
            ("1234.567", [Some(1234.567), None]),
            ("1.234e2", [Some(123.4), None]),
            ("$1,234.50", [Some(1234.5), None]),
            ("1,234,567", [Some(1_234_567.0), None]),
            ("1'234.5", [Some(1234.5), None]),
            ("3,15", [None, Some(3.15)]),
            ("-1,5E-2", [None, Some(-0.015)]),
            ("1.234,5 €", [None, Some(1234.5)]),
            ("1.234", [Some(1.234), Some(1234.0)]),
            ("-987.654", [Some(-987.654), Some(-987_654.0)]),
            ("1.2e3", [Some(1200.0), None]),
            (".125", [Some(0.125), None]),
            ("1,234", [Some(1234.0), Some(1.234)]),
        ];
        for (cell, readings) in cases {
            assert_eq!(read(cell), readings, "{cell}");
        }
        for cell in ["", ".", ",", "$", "1,2,3", "31.01.2024", "12 34", "5 kg", "--1", "1-2", "nan"]
            .into_iter()
            .chain(["(-2)", "-2-", "(2", "()", "-", "$ -", "2 (3)"])
        {
            assert_eq!(read(cell), [None, None], "{cell}");
        }
    }
}
