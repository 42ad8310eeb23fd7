//! The named constants of C and Rust. None may read as another column's or label's.

use std::collections::{BTreeMap, BTreeSet};

use super::{Interface, Unit};
use crate::{InputType, Output, Precision};

/// An export's own names that a constant, which always has an underscore, could clash with.
const RESERVED: [&str; 3] = ["LENT_BITS", "NE0_H", "OUTPUT_NAMES"];
const SIGNS: [(char, &str); 10] = [
    ('+', "PLUS"),
    ('-', "MINUS"),
    ('−', "MINUS"),
    ('.', "DOT"),
    ('<', "LT"),
    ('>', "GT"),
    ('=', "EQ"),
    ('%', "PERCENT"),
    ('#', "HASH"),
    ('*', "STAR"),
];

/// What a constant is, which decides its type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Constant {
    Index,
    /// An input's value.
    Category,
    Decimals,
    Offset,
}

struct Wanted {
    /// From its letters and digits, and with its signs spelt out too.
    names: [String; 2],
    kind: Constant,
    value: usize,
    unit: Option<Unit>,
}

impl Interface<'_> {
    /// The index of each input, output and class, each category's code, and the units in `i16`.
    pub(super) fn constants(&self) -> Vec<(String, Constant, i64)> {
        let wanted = self.wanted();
        let mut claims = BTreeMap::from(RESERVED.map(|name| (name.to_owned(), 1)));
        for name in wanted.iter().flat_map(|it| family(&it.names[0], it.unit)) {
            *claims.entry(name).or_default() += 1;
        }
        // Those that share a name all spell out their signs, which leaves it to one without any.
        let is_shared = Vec::from_iter(wanted.iter().map(|it| claims[&it.names[0]] > 1));
        for (Wanted { names, .. }, _) in wanted.iter().zip(&is_shared).filter(|it| *it.1) {
            claims.entry(names[0].clone()).and_modify(|count| *count -= 1);
            *claims.entry(names[1].clone()).or_default() += 1;
        }
        let (mut taken, mut all) = (BTreeSet::new(), Vec::new());
        for (Wanted { names, kind, value, unit }, is_shared) in wanted.into_iter().zip(is_shared) {
            let mut name = names[usize::from(is_shared)].clone();
            let mut is_ambiguous = claims[&name] > 1;
            while is_ambiguous || family(&name, unit).any(|it| taken.contains(&it)) {
                name += &format!("_AT_{value}");
                is_ambiguous = claims.contains_key(&name);
            }
            taken.extend(family(&name, unit));
            let Unit { decimals, offset } = unit.unwrap_or_default();
            let values = [
                (kind, value as i64),
                (Constant::Decimals, decimals.into()),
                (Constant::Offset, offset),
            ];
            all.extend(family(&name, unit).zip(values).map(|(name, it)| (name, it.0, it.1)));
        }
        all
    }

    fn wanted(&self) -> Vec<Wanted> {
        let (coding, mut all) = (self.model.coding(), Vec::new());
        let index = |group: &str, name: &str, value: usize, unit| Wanted {
            names: [false, true].map(|spelt| format!("{group}_{}", word(name, value, spelt))),
            kind: Constant::Index,
            value,
            unit,
        };
        for (at, (port, name)) in self.inputs.iter().zip(self.input_names()).enumerate() {
            let InputType::Categories(categories) = &coding.inputs[port.input].kind else {
                let unit = (self.precision == Precision::I16).then_some(port.unit);
                all.push(index("INPUT", &name, at, unit));
                continue;
            };
            all.push(index("INPUT", &name, at, None));
            for (value, category) in categories.iter().enumerate() {
                let names = [false, true].map(|spelt| {
                    let stem = word(&name, at, spelt) + "_" + &word(&category.label, value, spelt);
                    let is_group =
                        ["INPUT_", "OUTPUT_", "CLASS_"].iter().any(|it| stem.starts_with(it));
                    // The first would be no identifier in Rust, and the second is the kernel's.
                    let needs_more = stem.starts_with(|c: char| c.is_ascii_digit())
                        || stem.starts_with("KIND_")
                        || spelt && is_group;
                    if needs_more { format!("IS_{stem}") } else { stem }
                });
                all.push(Wanted { names, kind: Constant::Category, value, unit: None });
            }
        }
        let group = if matches!(coding.output, Output::Classes(_)) { "CLASS" } else { "OUTPUT" };
        for (at, name) in coding.output.value_names().into_iter().enumerate() {
            all.push(index(group, name, at, self.units.get(at).copied()));
        }
        all
    }
}

/// A name, and those of its unit's constants if it has a unit.
fn family(name: &str, unit: Option<Unit>) -> impl Iterator<Item = String> {
    let all = ["", "_DECIMALS", "_OFFSET"].into_iter().map(move |end| format!("{name}{end}"));
    all.take(if unit.is_some() { 3 } else { 1 })
}

/// The letters and digits of a name in capitals, or its index if it has none. A negative number
/// always keeps its sign.
fn word(name: &str, index: usize, is_spelt: bool) -> String {
    let is_negative = (name.strip_prefix(['-', '−']))
        .is_some_and(|it| it.trim_start_matches('.').starts_with(|c: char| c.is_ascii_digit()));
    let spell = |(at, c): (usize, char)| match SIGNS.iter().find(|sign| sign.0 == c) {
        _ if c.is_ascii_alphanumeric() => c.to_ascii_uppercase().to_string(),
        Some((_, sign)) if is_spelt || (at == 0 && is_negative) => format!(" {sign} "),
        _ if is_spelt && c != '_' && c != ' ' => format!(" U{:04X} ", u32::from(c)),
        _ => " ".into(),
    };
    let text = String::from_iter(name.char_indices().map(spell));
    let word: String = Vec::from_iter(text.split_whitespace()).join("_").chars().take(40).collect();
    if word.is_empty() { index.to_string() } else { word.trim_end_matches('_').into() }
}
