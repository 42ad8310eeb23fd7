//! The model as a formula to read and to run: a Python function in the user's names and units.
//!
//! The scaling of the inputs and outputs is folded into the weights, which keep seven digits.

mod inputs;
mod names;
mod sum;

use std::collections::BTreeMap;

use ann_graph::{Activation, Node, NodeId};

use self::{
    inputs::Inputs,
    names::{Names, quoted},
    sum::{Sum, decimal},
};
use crate::{Classes, Mode, Model, Output, Quantity, Trend};

/// Each comes after those that it calls. They follow `predict`, which is what a reader wants.
const HELPERS: [(&str, &str); 6] = [
    ("missing(", "def missing(x):\n    return x is None or x != x"),
    ("clip(", "def clip(x, low, high):\n    return min(max(x, low), high)"),
    (
        "warp(",
        "def warp(x, low, high, width):\n    edge = clip(x, low, high)\n    \
         return edge + copysign(width * log1p(abs(x - edge) / width), x - edge)",
    ),
    ("sigmoid(", "def sigmoid(x):\n    return (1 + tanh(x / 2)) / 2"),
    ("silu(", "def silu(x):\n    return x * sigmoid(x)"),
    (
        "softmax(",
        "def softmax(scores):\n    top = max(scores.values())\n    \
         odds = {label: exp(score - top) for label, score in scores.items()}\n    \
         return {label: each / sum(odds.values()) for label, each in odds.items()}",
    ),
];
const IMPORTS: [&str; 7] = ["copysign", "exp", "floor", "log1p", "pi", "sin", "tanh"];

/// The body of the function, as it is written.
struct Writer<'a> {
    model: &'a Model,
    names: Names,
    lines: Vec<String>,
    /// The value of each input of the network, and of each node so far.
    values: BTreeMap<NodeId, Sum>,
}

impl Model {
    /// A Python function `predict` that needs only the standard library. It takes the columns that
    /// the model reads, and agrees with it to about six digits. A controller has none, and nor has
    /// a network with a cycle.
    pub fn formula(&self) -> Option<String> {
        let (network, components) = (self.network(), self.network().components());
        if self.mode() == Mode::Step || components.iter().any(|component| component.cyclic) {
            return None;
        }
        let mut names = Names::default();
        let Inputs { parameters, lines, mut values } = Inputs::of(self, &mut names);
        values.insert(network.bias(), Sum::constant(1.0));
        let mut writer = Writer { model: self, names, lines, values };
        components.iter().for_each(|component| writer.node(component.nodes[0]));
        let summary = match &self.coding().output {
            Output::Numbers(quantities) => writer.numbers(quantities, &parameters),
            Output::Classes(classes) => writer.classes(classes),
            Output::Actions(_) => return None,
        };

        let signature: String = parameters.values().map(|it| it.declaration()).collect();
        let signature = if signature.is_empty() { signature } else { format!("\n{signature}") };
        let body = writer.lines.join("\n").replace('\n', "\n    ");
        let mut code = format!(
            "def predict({signature}):\n    \
             \"\"\"Returns {summary}. A column that is left out is missing.\"\"\"\n    {body}\n"
        );
        for (call, helper) in HELPERS.into_iter().rev() {
            if code.contains(call) {
                code = format!("{code}\n\n{helper}\n");
            }
        }
        let words: Vec<&str> = code.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        let imports = Vec::from_iter(IMPORTS.into_iter().filter(|name| words.contains(name)));
        Some(match imports.join(", ") {
            none if none.is_empty() => code,
            imports => format!("from math import {imports}\n\n\n{code}"),
        })
    }
}

impl Writer<'_> {
    fn node(&mut self, node: Node) {
        let (network, activation) = (self.model.network(), self.model.activation(node));
        let mut sum = Sum::constant(0.0);
        for edge in network.incoming(node.id) {
            let (source, weight) = (self.values[&edge.from].clone(), f64::from(edge.weight));
            sum = match activation {
                Activation::Gaussian => {
                    let distance = source.plus(Sum::constant(-weight));
                    sum.plus(Sum::of(format!("({distance}) ** 2")).times(-0.5))
                }
                _ => sum.plus(source.times(weight)),
            };
        }
        let expression = match activation {
            Activation::Identity | Activation::Linear => {
                // An output that nothing reads takes in its own scaling first.
                if network.edges().iter().all(|edge| edge.from != node.id) {
                    self.values.insert(node.id, sum);
                    return;
                }
                sum.within("", "")
            }
            Activation::Gaussian => sum.within("exp(", ")"),
            Activation::Relu => sum.within("max(0, ", ")"),
            other => sum.within(&format!("{}(", other.name()), ")"),
        };
        let count = network.hidden().iter().filter(|it| self.values.contains_key(&it.id)).count();
        let name = self.assign(&format!("h{}", count + 1), &expression);
        self.values.insert(node.id, Sum::of(name));
    }

    fn numbers(
        &mut self,
        quantities: &[Quantity],
        parameters: &inputs::Parameters,
    ) -> &'static str {
        let mut results = Vec::new();
        for (index, quantity) in quantities.iter().enumerate() {
            let mut link =
                self.output(index).times(quantity.scale).plus(Sum::constant(quantity.intercept()));
            if let Some(ceiling) = quantity.calibration.ceiling {
                let name = self.assign(&format!("log {}", quantity.name), &link.within("", ""));
                link = Sum::of(format!("min({name}, {})", decimal(ceiling)));
            }
            for Trend { input, range: [low, high], slope, step } in &quantity.calibration.trends {
                let Some(x) = parameters.get(input).map(|it| &it.name) else { continue };
                let past = format!("(0 if missing({x}) else {x} - clip({x}, {low:?}, {high:?}))");
                link = link.plus(Sum::of(past).times(*slope));
                link = link
                    .plus(Sum::of(format!("(not missing({x}) and {x} > {high:?})")).times(*step));
            }
            let value = match quantity.log_offset {
                None => link.within("", ""),
                Some(0.0) => link.within("exp(", ")"),
                Some(offset) => link.within("exp(", &format!(") - {offset:?}")),
            };
            let name = self.assign(&quantity.name, &value);
            results.push(match quantity.floor {
                Some(floor) => format!("max({name}, {})", decimal(floor)),
                None => name,
            });
        }
        self.lines.push(format!("return {}", results.join(", ")));
        if results.len() == 1 { "the prediction" } else { "the predictions" }
    }

    fn classes(&mut self, classes: &Classes) -> &'static str {
        let labels = Vec::from_iter(classes.labels.iter().map(|label| quoted(label)));
        self.lines.push("scores = {}".into());
        for (index, label) in labels.iter().enumerate() {
            self.lines.push(format!("scores[{label}] = {}", self.output(index).within("", "")));
        }
        let values = if classes.softmax { "probabilities" } else { "scores" };
        self.lines.extend(classes.softmax.then(|| "probabilities = softmax(scores)".into()));
        self.lines.push(match classes.cut() {
            None => format!("return max(scores, key=scores.get), {values}"),
            Some((positive, threshold)) => {
                let (yes, no) = (&labels[positive], &labels[1 - positive]);
                format!("return {yes} if {values}[{yes}] >= {threshold:?} else {no}, {values}")
            }
        });
        if classes.softmax {
            "the class and each one's probability"
        } else {
            "the class and the scores"
        }
    }

    fn output(&self, index: usize) -> Sum {
        self.values[&self.model.network().output(index)].clone()
    }

    fn assign(&mut self, wanted: &str, expression: &str) -> String {
        let name = self.names.take(wanted);
        self.lines.push(format!("{name} = {expression}"));
        name
    }
}
