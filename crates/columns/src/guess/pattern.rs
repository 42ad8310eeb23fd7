//! Labels that are codes, or values in a form that is not read.

use std::collections::{HashMap, HashSet};

use crate::{Cause, Column, FEW, Fault, Scalar};

impl Column {
    /// Refuses labels that are mostly quantities, dates or times, in a form that is not read.
    pub fn check_labels(&self) -> Result<(), Cause> {
        let labels = self.labels().unwrap_or_default();
        let hardly_recur = self.values.len() - self.missing() < 2 * labels.len();
        let found = (measurement(labels).map(|cell| (cell, Fault::Measurement)))
            .or_else(|| Some((quantity(labels)?, Fault::NearlyNumber)))
            .or_else(|| Some((hardly_recur.then(|| unread(labels))??, Fault::Pattern)));
        found.map_or(Ok(()), |(cell, fault)| Err(Cause::cell(&self.name, cell, fault)))
    }

    /// Whether its labels share one pattern of digits, as codes such as `INV-00123` do.
    pub fn has_codes(&self) -> bool {
        self.labels().and_then(alike).is_some()
    }
}

/// Some labels with the usual pattern, if nine in ten have the same one and it has a number.
fn alike(labels: &[String]) -> Option<Vec<&str>> {
    const SAMPLE: usize = 200;
    (labels.len() > FEW).then_some(())?;
    let sample = labels.iter().step_by(labels.len().div_ceil(SAMPLE));
    let mut all = Vec::from_iter(sample.map(|label| (pattern(label), &label[..])));
    all.sort_unstable();
    let usual = &all[all.len() / 2].0;
    let alike = Vec::from_iter(all.iter().filter(|it| it.0 == *usual).map(|it| it.1));
    (usual.contains('9') && alike.len() * 10 >= all.len() * 9).then_some(alike)
}

/// A label such as `3. März 2024`, `1.5 ± 0.2` or `120/80`, if most are like it. Codes such as
/// `INV-00123`, `555-0123` and `10.0.0.7` pass.
fn unread(labels: &[String]) -> Option<&str> {
    let labels = alike(labels)?;
    let letters = |label: &&str| label.replace(|c: char| !c.is_alphabetic(), "");
    // Months and seasons have few names, where the authors of `Smith 2019` have many.
    let has_few_words = labels.iter().map(letters).collect::<HashSet<_>>().len() <= 12;
    let are_dates = has_few_words && labels.iter().all(|label| is_like_a_date(label));
    let are_values = labels.iter().filter(|label| has_values(label)).count() * 2 > labels.len();
    (are_dates || are_values).then_some(labels[0])
}

/// A label with `9` for each number and `a` for each word. A number's sign and fraction, and the
/// stop of an abbreviation, come and go within a column.
fn pattern(label: &str) -> String {
    let class = |c: char| match c {
        '0'..='9' => Some('9'),
        '-' | '+' | '.' => None,
        _ => Some(if c.is_alphabetic() { 'a' } else { c }),
    };
    let mut pattern = Vec::from_iter(label.chars().filter_map(class));
    pattern.dedup();
    pattern.into_iter().collect()
}

/// The runs of digits, with these marks within them.
fn numbers<'a>(label: &'a str, marks: &[char]) -> Vec<&'a str> {
    let runs = label.split(|c: char| !c.is_ascii_digit() && !marks.contains(&c));
    runs.map(|run| run.trim_matches(marks)).filter(|run| !run.is_empty()).collect()
}

/// Whether a label has a year beside a month, a week, a day or the next year, or is a date that
/// lacks its year or its century.
fn is_like_a_date(label: &str) -> bool {
    let all = numbers(label, &[]);
    let (years, others): (Vec<&str>, Vec<&str>) = all.iter().partition(|it| it.len() == 4);
    let is_beside = |year: u16, other: &str| {
        other.len() <= 2 && other.parse().is_ok_and(|it: u16| it <= 53 || it == (year + 1) % 100)
    };
    let year = years.first().filter(|_| years.len() == 1).and_then(|it| it.parse().ok());
    let is_date = |text: String| Scalar::Date.accepts(&text);
    match all[..] {
        [day, time, ..] if matches!(day.len(), 6 | 8) => {
            is_date(format!("20{}_{time}", &day[day.len() - 6..]))
        }
        _ if year.is_none() => {
            label.contains(|c: char| c.is_alphabetic() || c == '/')
                && is_date(format!("{label} 2024"))
        }
        _ => year.is_some_and(|year| {
            (1800..2050).contains(&year) && others.iter().all(|it| is_beside(year, it))
        }),
    }
}

/// Whether a label has a time, a measured number, or small numbers that are set side by side.
fn has_values(label: &str) -> bool {
    let all = numbers(label, &['.', ':']);
    let is_fraction = |it: &&str| it.contains('.') && Scalar::Number.accepts(it);
    // One fraction after a letter is a code such as `E11.9`.
    let is_measured =
        all.iter().any(is_fraction) && (all.len() > 1 || !label.starts_with(char::is_alphabetic));
    let is_tuple = all.len() > 1
        && all.iter().all(|it| it.len() <= 3 && (it.len() == 1 || !it.starts_with('0')))
        && !label.contains(|c: char| c == '-' || c == '_' || (c.is_alphabetic() && c != 'x'));
    // A sketch prints `ax:512`, where a code such as `GO:0008150` is padded.
    let is_named = label.split_once([':', '=']).is_some_and(|(_, value)| {
        value.trim().parse::<i32>().is_ok_and(|it| it.to_string() == value.trim())
    });
    is_measured || is_named || is_tuple || all.iter().any(|it| Scalar::Time.accepts(it))
}

/// A label such as `39.1 mm`, if there are many and nearly all are a number and that unit.
fn measurement(labels: &[String]) -> Option<&str> {
    fn unit(label: &str) -> Option<&str> {
        let end = label.find(|c: char| c.is_alphabetic() || c == '°')?;
        let (number, unit) = label.split_at(end);
        Scalar::Number.accepts(number.trim_end()).then_some(unit)
    }
    let example = labels.get(labels.len() / 2).filter(|label| unit(label).is_some())?;
    let alike = labels.iter().filter(|label| unit(label) == unit(example)).count();
    (alike > FEW && alike * 10 >= labels.len() * 9).then_some(example)
}

/// A label such as `(1.50)`, `R$ 4` or `<0.5`, if most are quantities.
///
/// Whole numbers with no sign of measuring, such as `A17`, may be codes. So may numbers whose
/// letters differ from label to label, such as `E11.9`.
fn quantity(labels: &[String]) -> Option<&str> {
    let mut by_letters: HashMap<String, usize> = HashMap::new();
    for letters in labels.iter().filter_map(|label| letters_of_quantity(label)) {
        *by_letters.entry(letters).or_default() += 1;
    }
    let bare = by_letters.remove("").unwrap_or(0);
    let quantities = bare + by_letters.into_values().max().unwrap_or(0);
    let whole = |label: &&String| label.parse::<i64>().is_ok();
    let others = labels.len() - labels.iter().filter(whole).count();
    let cell = labels.iter().find(|label| !Scalar::Number.accepts(label))?;
    (labels.len() > FEW && quantities > 1 && quantities * 2 > others).then_some(cell)
}

/// The letters around a number that has a fraction or a sign of measuring.
fn letters_of_quantity(label: &str) -> Option<String> {
    let number = label.trim_matches(|c: char| !c.is_ascii_digit());
    let measures = number.contains(['.', ','])
        || label.contains(['<', '>', '≤', '≥', '~', '≈', '$', '€', '£', '¥', '₹', '%'])
        || label.starts_with('(');
    (measures && Scalar::Number.accepts(number))
        .then(|| label.chars().filter(|c| c.is_alphabetic()).collect())
}
