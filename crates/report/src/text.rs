//! Text and numbers as readers should see them.

use std::ops::Range;

/// The sizes of the numbers that are written without an exponent.
const PLAIN: Range<f64> = 1e-4..1e9;

/// Makes any text safe inside HTML and XML, as content or as a quoted attribute.
pub(crate) fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&quot;"),
            '\t' | '\n' | '\r' => escaped.push(character),
            // XML cannot hold these, not even as references.
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => escaped.push(char::REPLACEMENT_CHARACTER),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// Cuts a label that would crowd out the picture.
pub(crate) fn shorten(text: &str) -> String {
    const LONGEST: usize = 32;
    if text.chars().count() <= LONGEST {
        return text.to_owned();
    }
    text.chars().take(LONGEST - 1).chain(['…']).collect()
}

/// A generous guess at the width in pixels of the widest label, as the reader's font is unknown.
pub(crate) fn width<S: AsRef<str>>(labels: impl IntoIterator<Item = S>) -> f64 {
    let glyph = |character: char| match character {
        'M' | 'W' | 'm' | '%' | '@' | '…' => 11.0,
        'A'..='Z' | 'w' => 8.2,
        '\u{2e80}'.. => 11.5,
        _ => 6.1,
    };
    labels.into_iter().map(|text| text.as_ref().chars().map(glyph).sum()).fold(0.0, f64::max)
}

/// A number for reading: four significant digits or all its whole ones, such as `0.01235`, `89`,
/// `12,346` or `1.2e−7`.
pub fn number(value: f64) -> String {
    let size = value.abs();
    let digits = if size == 0.0 || !size.is_finite() {
        size.to_string()
    } else if PLAIN.contains(&size) {
        decimal(size, (3.0 - libm::log10(size).floor()).max(0.0) as usize)
    } else {
        scientific(size, 2)
    };
    if value < 0.0 { format!("−{digits}") } else { digits }
}

/// A number on an axis, with enough digits to tell it from one that is `step` away.
pub(crate) fn tick(value: f64, step: f64) -> String {
    let size = value.abs();
    let is_plain = PLAIN.contains(&size);
    if size == 0.0 || !size.is_finite() || (is_plain && step >= 1e-3 * size) {
        return number(value);
    }
    let digits = if is_plain {
        decimal(size, (-libm::log10(step)).ceil().max(0.0) as usize)
    } else {
        let places = libm::log10(size).floor() - libm::log10(step).floor();
        scientific(size, places.clamp(2.0, 16.0) as usize)
    };
    if value < 0.0 { format!("−{digits}") } else { digits }
}

fn scientific(size: f64, places: usize) -> String {
    let text = format!("{size:.places$e}");
    let (mantissa, exponent) = text.split_once('e').unwrap_or_default();
    format!("{}e{}", trim_zeros(mantissa), exponent.replace('-', "−"))
}

fn decimal(size: f64, places: usize) -> String {
    let mut text = trim_zeros(&format!("{size:.places$}")).to_owned();
    let whole = text.find('.').unwrap_or(text.len());
    for comma in (1..whole).rev().skip(2).step_by(3) {
        text.insert(comma, ',');
    }
    text
}

fn trim_zeros(text: &str) -> &str {
    if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text }
}

#[cfg(test)]
mod tests {
    #[test]
    fn neighbouring_ticks_differ_at_any_size() {
        assert_eq!(super::tick(1_700_020_000.0, 20_000.0), "1.70002e9");
        assert_eq!(super::tick(1.0002e-6, 2e-10), "1.0002e−6");
    }
}
