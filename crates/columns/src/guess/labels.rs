//! The labels of a column of text.

use std::collections::BTreeMap;

use foldhash::HashMap;
use model::{Matching, Style};

use super::Hint;
use crate::{
    Cells, Content, FEW, Note, Remedy,
    cell::{Scalar, is_among, is_missing, label},
    short,
};

/// The column's labels in their natural order, and how its cells are matched to them.
pub(super) fn find(
    name: &str,
    cells: &Cells,
    missing: &[String],
    Hint { is_target, exact_labels, not_missing, .. }: Hint,
    notes: &mut Vec<Note>,
) -> (Content, Style) {
    let mut counts: HashMap<&str, usize> = HashMap::default();
    for cell in cells.iter().filter(|cell| !is_among(cell, missing)) {
        *counts.entry(cell).or_default() += 1;
    }
    let (mut words, mut texts): (Vec<&str>, Vec<&str>) =
        counts.keys().partition(|it| is_missing(it, &[]));
    words.sort_unstable();
    let mut style = Style::default();
    for word in words {
        if is_among(word, not_missing) {
            style.not_missing.push(word.into());
        } else if is_label(word, &texts, is_target) {
            let text = format!("In {name:?}, {word:?} was taken for a label.");
            notes.push(Note::new(text, [Remedy::Missing(word.into())]));
            style.not_missing.push(word.into());
        } else if !is_target
            && word.starts_with(char::is_alphabetic)
            && counts[word] * 10 > cells.len()
        {
            let text = format!("In {name:?}, {word:?} was taken for a missing value.");
            notes.push(Note::new(text, [Remedy::NotMissing(word.into())]));
        }
    }
    texts.extend(counts.keys().filter(|&&text| style.not_missing.iter().any(|it| it == text)));
    texts.sort_unstable_by(|a, b| counts[b].cmp(&counts[a]).then(a.cmp(b)));

    let group = |matching| {
        let mut by_key: BTreeMap<String, Vec<&str>> = BTreeMap::new();
        for text in &texts {
            by_key.entry(label::key(text, matching)).or_default().push(text);
        }
        Vec::from_iter(by_key.into_values())
    };
    let mut groups = group(Matching::Loose);
    let is_yes_or_no = |spellings: &Vec<&str>| label::truth(spellings[0]).is_some();
    if exact_labels || case_matters(&groups, &counts, cells.len()) {
        style.matching = Matching::Exact;
    } else if groups.iter().any(|all| all.iter().any(|it| label::differ_in_digits(all[0], it))) {
        style.matching = Matching::Digits;
    } else if groups.len() > 2 && groups.iter().all(is_yes_or_no) {
        style.matching = Matching::YesNo;
    }
    if style.matching != Matching::Loose {
        groups = group(style.matching);
    }
    if let Some(spellings) = groups.iter().find(|spellings| spellings.len() > 1) {
        let (usual, other) = (short(spellings[0]), short(spellings[1]));
        let text = format!("In {name:?}, spellings such as {usual:?} and {other:?} count as one.");
        notes.push(Note::new(text, [Remedy::ExactLabels]));
    }
    // The usual spelling names a label, but a decimal comma leaves no trace in it.
    let name_of = |usual: &str| {
        let (plain, key) = (usual.replace(',', "."), |text: &str| label::key(text, style.matching));
        let has_comma = matches!(Scalar::Number.read(usual), [None, Some(_)]);
        if has_comma && key(&plain) == key(usual) { plain } else { usual.into() }
    };
    let with_value = |usual: &str| (label::value(usual).unwrap_or(f64::INFINITY), name_of(usual));
    let mut labels: Vec<_> = groups.iter().map(|spellings| with_value(spellings[0])).collect();
    let others = labels.iter().zip(&groups).map(|((_, label), spellings)| {
        let others = spellings.iter().filter(|it| *it != label).map(|&it| it.to_owned());
        (label.clone(), Vec::from_iter(others))
    });
    style.spellings = others.filter(|(_, others)| !others.is_empty()).collect();
    labels.sort_by(|a, b| a.0.total_cmp(&b.0));
    (Content::Labels(labels.into_iter().map(|(_, label)| label).collect()), style)
}

/// Whether a few numbers are codes, as versions are where `1.1` and `1.10` both recur.
pub(super) fn are_codes(cells: &Cells) -> bool {
    let mut counts: HashMap<&str, usize> = HashMap::default();
    let are_few = cells.filled().all(|cell| {
        *counts.entry(cell).or_default() += 1;
        counts.len() <= 3 * FEW
    });
    counts.retain(|_, count| *count > 2);
    // If every short spelling has a long twin, two programs wrote the same numbers.
    let has_twin = |a: &str| counts.keys().any(|b| label::differ_in_digits(a, b));
    let shortest = counts.keys().filter(|it| has_twin(it)).map(|it| it.len()).min();
    are_few && counts.keys().any(|it| Some(it.len()) == shortest && !has_twin(it))
}

/// Beside any of these, `NA` is North America.
const REGIONS: [&str; 10] = [
    "africa",
    "america",
    "apac",
    "asia",
    "australia",
    "emea",
    "europe",
    "latam",
    "oceania",
    "pacific",
];

/// Whether a word for a missing value is a label among these others: `NA` beside `EU` or `Asia`,
/// `Na` beside `K` and `Ca`, or `null` as one of a target's only two classes.
fn is_label(word: &str, others: &[&str], is_target: bool) -> bool {
    let is_capitals = |text: &str| !text.contains(char::is_lowercase);
    let is_alike = |text: &&str| match is_capitals(word) {
        true => text.len() <= 5 && is_capitals(text) && text.starts_with(char::is_alphabetic),
        false => text.len() <= 2,
    };
    let is_code = word.eq_ignore_ascii_case("na")
        && others.iter().all(is_alike)
        && others.iter().any(|text| {
            text.len() > 1 && label::truth(text).is_none() && label::value(text).is_none()
        });
    let is_second_class = is_target
        && others.len() == 1
        && word.starts_with(char::is_alphabetic)
        && label::truth(others[0]).is_none();
    let names = |region: &str| {
        others.iter().any(|text| text.to_lowercase().split([' ', '-']).any(|it| it == region))
    };
    let is_region = word == "NA"
        && others.len() <= FEW
        && REGIONS.into_iter().any(names)
        && !others.iter().any(|text| label::name_key(text) == "northamerica");
    is_code || is_region || is_second_class
}

/// Whether letter case is what tells common labels apart: `Co` and `CO`, `Aaa` and `AAA`, `AaBb`
/// and `AABB`. Careless typing gives words such as `Male` and `MALE`, with no capitals within.
fn case_matters(groups: &[Vec<&str>], counts: &HashMap<&str, usize>, rows: usize) -> bool {
    let is_symbol = |text: &&str| {
        let inner = text.chars().skip(1).filter(|c| c.is_uppercase()).count();
        let is_grade = text.as_bytes().windows(2).all(|it| it[0].eq_ignore_ascii_case(&it[1]));
        let is_dense =
            is_grade || text.chars().count() <= 2 || (inner > 0 && inner * 4 >= text.len());
        text.contains(char::is_lowercase) && text.contains(char::is_uppercase) && is_dense
    };
    groups.iter().any(|spellings| {
        let common = Vec::from_iter(spellings.iter().copied().filter(|it| counts[it] * 20 >= rows));
        let is_word = label::truth(spellings[0]).is_none() && label::value(spellings[0]).is_none();
        let is_all_there_is = groups.len() == 1 && spellings[0].len() <= 4;
        is_word && common.len() > 1 && (is_all_there_is || common.iter().any(is_symbol))
    })
}
