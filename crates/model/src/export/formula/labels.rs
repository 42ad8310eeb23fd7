//! Whether a cell holds a label, in any spelling that training saw, and whatever its spare spaces.

use std::collections::{BTreeMap, BTreeSet};

use super::{Dialect, Writer, dialect::Reading};
use crate::{InputType, Matching, Notation, Style};

/// The texts that stand for each label of one input, and for none.
pub(super) struct Labels {
    reading: Reading,
    spellings: Vec<Vec<String>>,
    missing: Vec<String>,
}

impl Writer<'_> {
    pub(super) fn labels(&self, input: usize) -> Option<Labels> {
        let (coding, dialect, default) = (self.model.coding(), self.dialect, Style::default());
        let InputType::Categories(all) = &coding.inputs[input].kind else { return None };
        let style = coding.notation.styles.get(&coding.inputs[input].name).unwrap_or(&default);
        let seen = Vec::from_iter(all.iter().map(|category| {
            let others = style.spellings.get(&category.label).filter(|_| dialect != Dialect::Text);
            [std::slice::from_ref(&category.label), others.map_or(&[][..], Vec::as_slice)].concat()
        }));

        // How many of the lists have a text that reads the same.
        let owners = |lists: &[Vec<String>], reading| {
            let mut counts = BTreeMap::new();
            for list in lists {
                let keys = BTreeSet::from_iter(list.iter().map(|it| dialect.key(reading, it)));
                keys.into_iter().for_each(|key| *counts.entry(key).or_insert(0) += 1);
            }
            move |text: &str| counts.get(&dialect.key(reading, text)).copied().unwrap_or(0)
        };
        // The most forgiving reading that still tells apart what `predict` does.
        let apart = [&seen[..], std::slice::from_ref(&coding.notation.missing)].concat();
        let tells_apart = |&reading: &Reading| {
            let owners = owners(&apart, reading);
            seen.iter().flatten().all(|it| owners(it) == 1)
        };
        let readings = [Reading::Folded, Reading::Tidied];
        let mut readings =
            readings.into_iter().skip(usize::from(style.matching == Matching::Exact));
        let reading = match dialect {
            Dialect::Text => Reading::Trimmed,
            _ => readings.find(tells_apart).unwrap_or(Reading::Trimmed),
        };

        let is_yes_or_no = style.matching == Matching::YesNo
            || all.len() == 2
                && Matching::TRUTHS.iter().all(|words| {
                    all.iter().any(|it| words.contains(&&it.label.to_lowercase()[..]))
                });
        let guessed = Vec::from_iter(seen.iter().map(|texts| {
            let texts = texts.iter().filter(|_| dialect != Dialect::Text);
            Vec::from_iter(texts.flat_map(|it| rewritten(it, is_yes_or_no, style.matching)))
        }));
        let [labels, meanings, guesses] = [&seen, &apart, &guessed].map(|it| owners(it, reading));
        let spellings = seen.iter().zip(&guessed).map(|(own, others)| {
            let others = others.iter().filter(|it| meanings(it) == 0 && guesses(it) == 1);
            own.iter().chain(others).cloned().collect()
        });
        let usual = Notation::MISSING.map(String::from).into_iter();
        let missing = usual.filter(|it| !style.not_missing.contains(it));
        let missing = missing.chain(coding.notation.missing.iter().cloned());
        let missing = missing.filter(|it| labels(it) == 0).collect();
        Some(Labels { reading, spellings: spellings.collect(), missing })
    }

    /// Whether an input has one of the labels in this range.
    pub(super) fn has_label(&self, input: usize, [start, end]: [usize; 2]) -> String {
        let parameter = &self.parameters[&input];
        let Some(Labels { reading, spellings, .. }) = &parameter.labels else { return "0".into() };
        self.dialect.is_among(&parameter.name, *reading, &spellings[start..end].concat())
    }

    pub(super) fn is_missing(&self, input: usize) -> String {
        let parameter = &self.parameters[&input];
        let (dialect, x) = (self.dialect, &parameter.name);
        let Some(Labels { reading, spellings, missing }) =
            parameter.labels.as_ref().filter(|_| dialect != Dialect::Text)
        else {
            return dialect.missing(x);
        };
        // Words such as `NA` count in any letter case, even where labels do not.
        let is_word = dialect.is_among(x, Reading::Folded, missing);
        let folded = |text: &String| dialect.key(Reading::Folded, text);
        let words = Vec::from_iter(missing.iter().map(folded));
        let alike = spellings.iter().flatten().filter(|it| words.contains(&folded(it)));
        match &Vec::from_iter(alike.cloned())[..] {
            [] => is_word,
            labels => dialect.choose(&dialect.is_among(x, *reading, labels), "0", &is_word),
        }
    }
}

/// What may become of a text on its way: a spreadsheet or pandas turns `007` into 7, and may turn
/// `TRUE` into 1.
fn rewritten(text: &str, is_yes_or_no: bool, matching: Matching) -> Vec<String> {
    let lower = text.to_lowercase();
    let truth = Matching::TRUTHS.iter().find(|words| words.contains(&&lower[..]));
    let mut others = match (truth, &lower[..]) {
        (Some(words), _) if is_yes_or_no => words.map(String::from).into(),
        (_, "true" | "false") => vec![u8::from(lower == "true").to_string()],
        _ => Vec::from_iter(
            text.parse().ok().filter(|it: &f64| it.abs() < 1e15).map(|it| it.to_string()),
        ),
    };
    others.extend(text.strip_suffix('.').filter(|_| matching != Matching::Exact).map(String::from));
    others
}
