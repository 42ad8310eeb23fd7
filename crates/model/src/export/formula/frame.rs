//! What stands around a formula's lines: Python's function, or the words that explain plain text.

use super::{Writer, names::quoted};
use crate::export::interface::{title, unit};

/// Each helper's name, its meaning and its Python. Each comes after those that it calls.
const HELPERS: [[&str; 3]; 8] = [
    [
        "label",
        "",
        "(x):\n    if x is None or x != x:\n        return \"\"\n    \
         if isinstance(x, float) and x.is_integer():\n        x = int(x)\n    \
         return \" \".join(str(x).split())",
    ],
    [
        "missing",
        "missing(x) is 1 if x has no value, and otherwise 0",
        "(x):\n    return x is None or x != x",
    ],
    [
        "clip",
        "clip(x, low, high) = min(max(x, low), high)",
        "(x, low, high):\n    return min(max(x, low), high)",
    ],
    [
        "warp",
        "warp(x, low, high, width) = clip(x, low, high) + sign(d) * width * ln(1 + |d| / width), \
         where d = x - clip(x, low, high)",
        "(x, low, high, width):\n    edge = clip(x, low, high)\n    \
         return edge + copysign(width * log1p(abs(x - edge) / width), x - edge)",
    ],
    [
        "weekday",
        "weekday(x) is from 0 for Monday to 6 for Sunday",
        "(days):\n    return (floor(days) + 3) % 7",
    ],
    ["sigmoid", "sigmoid(x) = 1 / (1 + exp(-x))", "(x):\n    return (1 + tanh(x / 2)) / 2"],
    ["silu", "silu(x) = x * sigmoid(x)", "(x):\n    return x * sigmoid(x)"],
    [
        "softmax",
        "",
        "(scores):\n    top = max(scores.values())\n    \
         odds = {label: exp(score - top) for label, score in scores.items()}\n    \
         return {label: each / sum(odds.values()) for label, each in odds.items()}",
    ],
];
const IMPORTS: [&str; 7] = ["copysign", "exp", "floor", "log1p", "pi", "sin", "tanh"];

impl Writer<'_> {
    /// `returns` says what the last line gives.
    pub(super) fn python(&self, returns: &str) -> String {
        let declaration = |(&index, parameter): (&usize, &super::Parameter)| {
            let start = format!("\n    {}=None,", parameter.name);
            self.remark(index).map_or(start.clone(), |remark| format!("{start}  # {remark}"))
        };
        let mut signature: String = self.parameters.iter().map(declaration).collect();
        signature.extend((!signature.is_empty()).then_some('\n'));
        let body = self.lines.join("\n").replace('\n', "\n    ");
        let mut code = format!(
            "def predict({signature}):\n    \
             \"\"\"Returns {returns}. A column that is left out is missing.\"\"\"\n    {body}\n"
        );
        for [name, _, rest] in HELPERS.into_iter().rev() {
            if code.contains(&format!("{name}(")) {
                code += &format!("\n\ndef {name}{rest}\n");
            }
        }
        let words: Vec<&str> = code.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        let imports =
            Vec::from_iter(IMPORTS.into_iter().filter(|name| words.contains(name))).join(", ");
        let imports =
            if imports.is_empty() { imports } else { format!("from math import {imports}\n") };
        format!("# {}\n{imports}\n\n{code}", title(self.model))
    }

    pub(super) fn text(&self) -> String {
        let (formula, mut remarks) = (self.lines.join("\n"), String::new());
        for [name, meaning, _] in HELPERS.into_iter().rev() {
            if !meaning.is_empty()
                && [&formula, &remarks].iter().any(|it| it.contains(&format!("{name}(")))
            {
                remarks += &format!("# {meaning}\n");
            }
        }
        for (&index, super::Parameter { name, default, .. }) in &self.parameters {
            remarks.extend(self.remark(index).map(|remark| format!("# {name} is {remark}\n")));
            for sentinel in self.model.sentinels(index) {
                remarks += &format!("# {name} is missing if it is {sentinel:?}\n");
            }
            remarks.extend(
                default.as_ref().map(|mean| format!("# A missing {name} counts as {mean}\n")),
            );
        }
        format!("# {}\n\n{formula}\n\n{remarks}", title(self.model))
    }

    /// A column's own name if it had to be changed, and its unit.
    fn remark(&self, index: usize) -> Option<String> {
        let input = &self.model.coding().inputs[index];
        let original = (self.parameters[&index].name != input.name).then(|| quoted(&input.name));
        let parts =
            Vec::from_iter(original.into_iter().chain(unit(self.model, input).map(String::from)));
        (!parts.is_empty()).then(|| parts.join(", "))
    }
}
