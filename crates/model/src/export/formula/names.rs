//! The user's text as Python's identifiers and strings.

use std::collections::BTreeMap;

use crate::program::{Op, Program};

/// Python's keywords, and every name that a formula uses for itself.
const RESERVED: &str = "False None True and as assert async await break class continue def del \
    elif else except finally for from global if import in is lambda nonlocal not or pass raise \
    return try while with yield clip exp float floor int isinstance label log1p max min missing pi probabilities scores \
    sigmoid silu sin softmax tanh warp weekday then str";

/// The identifiers that are taken, each with the last number that was put after it.
pub(super) struct Names(BTreeMap<String, usize>, &'static str);

impl Names {
    /// Those of a program's functions.
    pub(super) fn beside(program: &Program, suffix: &'static str) -> Self {
        let name = |op: &Op| if let Op::Call(it) = op { Some((it.name.into(), 1)) } else { None };
        Self(program.instructions.iter().filter_map(|it| name(&it.op)).collect(), suffix)
    }

    pub(super) fn reserve(&mut self, names: &[&str]) {
        self.0.extend(names.iter().map(|&name| (name.into(), 1)));
    }

    /// A free identifier, as close to this text as Python allows.
    pub(super) fn take(&mut self, text: &str) -> String {
        let words = text.split(|c: char| !is_legal(c)).filter(|word| !word.is_empty());
        let mut stem: String = Vec::from_iter(words).join("_").chars().take(60).collect();
        if !stem.starts_with(char::is_alphabetic) {
            stem.insert(0, 'x');
        }
        if RESERVED.split_whitespace().any(|word| word == stem) {
            stem.push('_');
        }
        let (mut name, mut number) = (stem.clone(), self.0.get(&stem).copied().unwrap_or(1));
        while self.0.contains_key(&name) {
            number += 1;
            name = format!("{stem}_{number}");
        }
        self.0.extend([(name.clone(), 1), (stem, number)]);
        name + self.1
    }
}

/// Python normalises identifiers, so only letters that have one form are kept: Latin-1's, and the
/// plain ones of Greek, Cyrillic, kana, Chinese and Korean.
fn is_legal(c: char) -> bool {
    let is_letter = matches!(c,
        'À'..='ÿ' | 'Ά'..='ώ' | 'Ѐ'..='џ' | 'ぁ'..='ゖ' | 'ァ'..='ヺ' | '一'..='龥' | '가'..='힣');
    c.is_ascii_alphanumeric() || (is_letter && c.is_alphabetic())
}

/// A string literal, in which all that is neither a letter nor plain ASCII is escaped.
pub(super) fn quoted(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        ' '..='~' => c.to_string(),
        _ if c.is_alphanumeric() => c.to_string(),
        _ => format!("\\U{:08x}", u32::from(c)),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}
