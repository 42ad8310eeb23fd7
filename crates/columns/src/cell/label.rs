//! When two texts name the same thing.

use model::Matching;
use unicode_normalization::UnicodeNormalization;

use super::{Scalar, number};

/// The number that a label unmistakably spells, if it is short enough to be held exactly.
pub fn value(label: &str) -> Option<f64> {
    let value = match Scalar::Number.read(label) {
        [Some(a), Some(b)] if a != b => None,
        [point, comma] => point.or(comma),
    };
    // As labels, `(1)` and the grade `2-` are not negative.
    value.filter(|&it| it.abs() < 1e15 && (it > 0.0 || number::with_leading_minus(label).is_none()))
}

/// What the spellings of one label share.
pub fn key(label: &str, matching: Matching) -> String {
    match matching {
        Matching::Exact => label.to_owned(),
        // Programs add `.0` to a whole number of their own accord.
        Matching::Digits if value(label).is_some() => {
            let digits = fold(label).replace(',', ".");
            digits.strip_suffix(".0").unwrap_or(&digits).into()
        }
        _ => {
            let truth = (matching == Matching::YesNo).then(|| truth(label)).flatten();
            let words = || Vec::from_iter(fold(label).split_whitespace()).join(" ");
            let plain = truth.map(|it| it.to_string()).or_else(|| Some(value(label)?.to_string()));
            plain.unwrap_or_else(|| words().trim_end_matches('.').into())
        }
    }
}

/// Whether two spellings of one number are different codes, as `1.1` and `1.10` or `01` and `1`
/// are. A sign, a mark or a fraction of zeros does not make another code.
pub(crate) fn differ_in_digits(a: &str, b: &str) -> bool {
    let digits = |label: &str| {
        let label = fold(label);
        let whole = label.trim_end_matches('0').strip_suffix(['.', ',']);
        whole.unwrap_or(&label).replace(|c: char| !c.is_ascii_digit(), "")
    };
    value(a).is_some() && value(a) == value(b) && digits(a) != digits(b)
}

/// Whether a label says yes or no.
pub fn truth(label: &str) -> Option<bool> {
    let key = key(label, Matching::Loose);
    Matching::TRUTHS.iter().position(|words| words.contains(&&key[..])).map(|it| it == 1)
}

/// What the spellings of one column name share: `Body Mass` is `body_mass`, and `400.0` is `400`.
pub(crate) fn name_key(name: &str) -> String {
    match Scalar::Number.read(name) {
        [Some(value), _] | [_, Some(value)] if value.abs() < 1e15 => value.to_string(),
        // numpy starts a header with `#`.
        _ => fold(name.trim_start_matches('#'))
            .replace(|c: char| c.is_whitespace() || matches!(c, '_' | '-' | '.'), ""),
    }
}

/// Through upper case, where `ß` and `SS` meet.
fn fold(text: &str) -> String {
    text.nfkc().flat_map(char::to_uppercase).flat_map(char::to_lowercase).collect()
}
