//! What stands around a formula's lines: its results, and Python's function or the words that
//! explain plain text.

use super::{
    Dialect, Writer,
    names::quoted,
    sheet,
    stepping::NOW,
    sum::{Sum, bare, mean},
};
use crate::{
    Classes, Error, Output,
    export::interface::{timing, title, unit},
    real::Primitive,
};

/// Each helper's name, its meaning and its Python. Each comes after those that it calls.
const HELPERS: [[&str; 3]; 5] = [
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
    ["sigmoid", "sigmoid(x) = 1 / (1 + exp(-x))", "(x):\n    return (1 + tanh(x / 2)) / 2"],
    [
        "softmax",
        "",
        "(scores):\n    top = max(scores.values())\n    \
         odds = {label: exp(score - top) for label, score in scores.items()}\n    \
         return {label: each / sum(odds.values()) for label, each in odds.items()}",
    ],
];
const IMPORTS: [&str; 6] = ["exp", "floor", "log1p", "pi", "sin", "tanh"];

impl Writer<'_> {
    pub(super) fn finish(mut self, outputs: &[Sum]) -> Result<String, Error> {
        let (model, output) = (self.model, &self.model.coding().output);
        let results: Vec<String> = match (output.first_class(), output) {
            (_, Output::Classes(classes)) => {
                let labels = Vec::from_iter(classes.labels.iter().map(|it| self.dialect.label(it)));
                if self.dialect == Dialect::Python {
                    return Ok(self.probabilities(classes, &labels, outputs));
                }
                let class = match labels.len() {
                    2 if classes.softmax => self.by_chance(classes, &labels, outputs),
                    _ => self.largest(&labels, outputs),
                };
                vec![self.define(&classes.name, &Sum::of(class))]
            }
            (Some(first), Output::Actions(actions)) => {
                let numbers = (first..).take(outputs.len()).map(|it| it.to_string());
                let action = self.largest(&Vec::from_iter(numbers), outputs);
                vec![self.define(actions[0].name(), &Sum::of(action))]
            }
            _ => {
                let named = output.value_names().into_iter().zip(outputs);
                named.map(|(name, it)| self.define(name, it)).collect()
            }
        };
        self.lines.append(&mut self.updates);
        match self.dialect {
            Dialect::Text => Ok(self.text()),
            Dialect::Python => {
                let kept = self.errors.keys().map(|&at| format!("state[{0:?}] = {0}", results[at]));
                self.lines.extend(kept);
                self.lines.push(format!("return {}", results.join(", ")));
                let plural = if results.len() == 1 { "" } else { "s" };
                Ok(self.python(&format!("the prediction{plural}"), &self.correction(&results)))
            }
            Dialect::Spreadsheet => {
                // Pasted, tabs put the formulas in neighbouring cells.
                let cell = |it: &String| sheet::guarded(model, &sheet::squeezed(it));
                let cells = Vec::from_iter(results.iter().map(cell));
                let fit = cells.iter().all(|cell| cell.chars().count() <= sheet::MAX_FORMULA_CHARS);
                fit.then(|| cells.join("\t") + "\n").ok_or(Error::TooLong)
            }
        }
    }

    /// The label of one of two classes, by the positive one's probability.
    fn by_chance(&mut self, classes: &Classes, labels: &[String], scores: &[Sum]) -> String {
        let positive = classes.positive.unwrap_or(1);
        let lead = scores[positive].clone() - scores[1 - positive].clone();
        let name = format!("chance of {}", classes.labels[positive]);
        let chance = self.define(&name, &self.apply(Primitive::Sigmoid, &[lead], None));
        // Without a threshold, a tie goes to the first class.
        let passes = if classes.threshold.is_none() && positive == 1 { ">" } else { ">=" };
        let is_positive = format!("{chance} {passes} {:?}", classes.threshold.unwrap_or(0.5));
        self.dialect.choose(&is_positive, &labels[positive], &labels[1 - positive])
    }

    /// In Python a classifier also gives each class's probability, or its score.
    fn probabilities(mut self, classes: &Classes, labels: &[String], scores: &[Sum]) -> String {
        self.lines.push("scores = {}".into());
        for (label, score) in labels.iter().zip(scores) {
            self.lines.push(format!("scores[{label}] = {}", bare(&score.factor())));
        }
        let values = if classes.softmax { "probabilities" } else { "scores" };
        self.lines.extend(classes.softmax.then(|| "probabilities = softmax(scores)".into()));
        self.lines.append(&mut self.updates);
        self.lines.push(match (classes.decision_threshold(), self.model.coding().hysteresis()) {
            (_, Some(lead)) => format!(
                "best = max(scores, key=scores.get)\nlast = state.get(\"class\", best)\n\
                 state[\"class\"] = last if scores[best] - scores[last] < {lead:?} else best\n\
                 return state[\"class\"], {values}"
            ),
            (None, _) => format!("return max(scores, key=scores.get), {values}"),
            (Some((positive, threshold)), _) => {
                let (yes, no) = (&labels[positive], &labels[1 - positive]);
                format!("return {yes} if {values}[{yes}] >= {threshold:?} else {no}, {values}")
            }
        });
        self.python(&format!("the class, and all the {values}"), "")
    }

    /// `returns` says what the last line gives, and `more` is a further function.
    fn python(&self, returns: &str, more: &str) -> String {
        let declaration = |(&index, parameter): (&usize, &super::Parameter)| {
            let start = format!("\n    {}=None,", parameter.name);
            self.remark(index).map_or(start.clone(), |remark| format!("{start}  # {remark}"))
        };
        let mut signature: String = self.parameters.iter().map(declaration).collect();
        let (mut function, mut manual) = ("predict", String::new());
        if let Some(timing) = timing(self.model) {
            signature.insert_str(0, "\n    state,  # An empty dictionary at first");
            (function, manual) = ("step", comment(&timing));
        }
        signature.extend((!signature.is_empty()).then_some('\n'));
        let body = self.lines.join("\n").replace('\n', "\n    ");
        let mut code = format!(
            "def {function}({signature}):\n    \
             \"\"\"Returns {returns}. A column that is left out is missing.\"\"\"\n    {body}\n{more}"
        );
        for (name, [parameters, body]) in &self.functions {
            let body = if body.starts_with('\n') { format!("({body})") } else { body.clone() };
            code += &format!("\n\ndef {name}({parameters}):\n    return {body}\n");
        }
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
        format!("# {}\n{manual}{imports}\n\n{code}", title(self.model))
    }

    fn text(&self) -> String {
        let (formula, mut remarks) = (self.lines.join("\n"), String::new());
        for (name, [parameters, body]) in &self.functions {
            let body = Vec::from_iter(body.split_whitespace()).join(" ");
            remarks += &format!("# {name}({parameters}) = {body}\n");
        }
        for [name, meaning, _] in HELPERS.into_iter().rev().filter(|it| !it[1].is_empty()) {
            if [&formula, &remarks].iter().any(|it| it.contains(&format!("{name}("))) {
                remarks += &format!("# {meaning}\n");
            }
        }
        let timing = timing(self.model);
        for (&at, name) in &self.errors {
            let target = quoted(&self.model.coding().fed_back()[at].name);
            remarks += &format!(
                "# {name} is {target} as measured at k-1 less its prediction, or 0 if it was not measured\n"
            );
        }
        remarks.extend(timing.iter().map(|it| {
            comment(&format!(
                "The states x start at 0. {}",
                it.replace("give `correct`", "take in")
            ))
        }));
        for (&index, super::Parameter { name, filled, .. }) in &self.parameters {
            remarks.extend(self.remark(index).map(|remark| format!("# {name} is {remark}\n")));
            for sentinel in self.model.sentinels(index) {
                remarks += &format!("# {name} is missing if it is {sentinel:?}\n");
            }
            remarks.extend(
                filled
                    .filter(|_| timing.is_none())
                    .map(|it| format!("# A missing {name} counts as {}\n", mean(it))),
            );
        }
        format!("# {}\n\n{formula}\n\n{remarks}", title(self.model))
    }

    /// A column's own name if it had to be changed, and its unit.
    fn remark(&self, index: usize) -> Option<String> {
        let input = &self.model.coding().inputs[index];
        let original = (self.parameters[&index].name.trim_end_matches(NOW) != input.name)
            .then(|| quoted(&input.name));
        let parts =
            Vec::from_iter(original.into_iter().chain(unit(self.model, input).map(String::from)));
        (!parts.is_empty()).then(|| parts.join(", "))
    }
}

fn comment(text: &str) -> String {
    text.lines().map(|line| format!("# {line}\n")).collect()
}
