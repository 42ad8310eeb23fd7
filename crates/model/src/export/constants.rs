//! The named constants of C and Rust. None may read as another column's or label's.

use std::collections::{BTreeMap, BTreeSet};

use super::{Interface, Unit};
use crate::{InputType, Output, Precision};

/// An export's own names that a constant, which always has an underscore, could clash with.
const RESERVED: [&str; 2] = ["NE0_H", "OUTPUT_NAMES"];
const OF_UNIT: [&str; 2] = ["_DECIMALS", "_OFFSET"];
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
        let mut claim = |name: String| *claims.entry(name).or_default() += 1;
        for Wanted { names: [plain, _], unit, .. } in &wanted {
            claim(plain.clone());
            unit.iter().flat_map(|_| OF_UNIT).for_each(|end| claim(format!("{plain}{end}")));
        }
        // Those that share a name all spell out their signs, which leaves it to one without any.
        let is_shared = Vec::from_iter(wanted.iter().map(|it| claims[&it.names[0]] > 1));
        for (Wanted { names: [plain, spelt], .. }, _) in
            wanted.iter().zip(&is_shared).filter(|it| *it.1)
        {
            claims.entry(plain.clone()).and_modify(|count| *count -= 1);
            *claims.entry(spelt.clone()).or_default() += 1;
        }
        let (mut taken, mut all) = (BTreeSet::new(), Vec::new());
        for (Wanted { names, kind, value, unit }, is_shared) in wanted.into_iter().zip(is_shared) {
            let mut name = names[usize::from(is_shared)].clone();
            let mut is_ambiguous = claims[&name] > 1;
            let family = |name: &str| {
                let units = unit.iter().flat_map(|_| OF_UNIT);
                Vec::from_iter([""].into_iter().chain(units).map(|end| format!("{name}{end}")))
            };
            while is_ambiguous || family(&name).iter().any(|it| taken.contains(it)) {
                name += &format!("_AT_{value}");
                is_ambiguous = claims.contains_key(&name);
            }
            taken.extend(family(&name));
            let units = unit.iter().flat_map(|unit| {
                [(Constant::Decimals, unit.decimals.into()), (Constant::Offset, unit.offset)]
            });
            let values = [(kind, value as i64)].into_iter().chain(units);
            all.extend(family(&name).into_iter().zip(values).map(|(name, it)| (name, it.0, it.1)));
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
                    let stem = format!(
                        "{}_{}",
                        word(&name, at, spelt),
                        word(&category.label, value, spelt)
                    );
                    // The first would be no identifier in Rust, and the second is the kernel's.
                    let needs_more = stem.starts_with(|c: char| c.is_ascii_digit())
                        || stem.starts_with("KIND_")
                        || spelt
                            && ["INPUT_", "OUTPUT_", "CLASS_"]
                                .iter()
                                .any(|it| stem.starts_with(it));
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
