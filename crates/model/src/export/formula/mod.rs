//! The model as a formula in the user's names and units: plain text, Python, or a spreadsheet's.
//!
//! The scaling of the inputs and outputs is folded into the weights, which keep seven digits.

mod dialect;
mod frame;
mod inputs;
mod labels;
mod names;
mod outputs;
mod sheet;
mod sum;

use std::collections::BTreeMap;

use ann_graph::{Activation, Node, NodeId, Role};

pub(super) use self::dialect::Dialect;
use self::{inputs::Parameter, names::Names, sum::Sum};
use crate::{Error, Mode, Model};

struct Writer<'a> {
    model: &'a Model,
    dialect: Dialect,
    names: Names,
    /// By the index of their inputs.
    parameters: BTreeMap<usize, Parameter>,
    lines: Vec<String>,
    /// The value of each input of the network, and of each node so far.
    values: BTreeMap<NodeId, Sum>,
}

impl Model {
    /// A Python function `predict` that needs only the standard library. It takes the columns that
    /// the model reads, and agrees with it to about six digits. A network with memory or a cycle
    /// has none.
    pub fn formula(&self) -> Option<String> {
        export(self, Dialect::Python).ok()
    }
}

pub(super) fn export(model: &Model, dialect: Dialect) -> Result<String, Error> {
    let (network, components) = (model.network(), model.network().components());
    if model.mode() == Mode::Step || components.iter().any(|component| component.cyclic) {
        return Err(Error::NoFormula);
    }
    let (names, parameters, lines, values) = Default::default();
    let mut writer = Writer { model, dialect, names, parameters, lines, values };
    writer.parameters();
    writer.values.insert(network.bias(), Sum::constant(1.0));
    for (id, (input, feature)) in model.used_features() {
        let value = writer.feature(input, feature);
        writer.values.insert(network.input(id), value);
    }
    components.iter().try_for_each(|component| writer.node(component.nodes[0]))?;
    writer.finish()
}

impl Writer<'_> {
    fn node(&mut self, node: Node) -> Result<(), Error> {
        let (network, activation, dialect) =
            (self.model.network(), self.model.activation(node), self.dialect);
        let mut sum = Sum::constant(0.0);
        for edge in network.incoming(node.id) {
            let (source, weight) = (self.values[&edge.from].clone(), f64::from(edge.weight));
            sum = sum.plus(match activation {
                Activation::Gaussian => {
                    Sum::of(dialect.square(&source.plus(Sum::constant(-weight)).to_string()))
                        .times(-0.5)
                }
                _ => source.times(weight),
            });
        }
        let expression = match activation {
            // An output that nothing reads takes in its own scaling first.
            Activation::Identity | Activation::Linear
                if network.edges().iter().all(|it| it.from != node.id) =>
            {
                self.values.insert(node.id, sum);
                return Ok(());
            }
            Activation::Identity | Activation::Linear => format!("({})", sum.lines()),
            Activation::Gaussian => dialect.call("exp", &[&sum.lines()]),
            Activation::Relu => dialect.call("max", &["0", &sum.lines()]),
            Activation::Tanh => dialect.call("tanh", &[&sum.lines()]),
            Activation::Sigmoid => dialect.sigmoid(&sum.lines()),
            Activation::Silu => dialect.silu(&sum.lines()),
        };
        // A spreadsheet repeats a node wherever it is read, which could go on doubling.
        if dialect == Dialect::Spreadsheet && expression.len() > 8 * sheet::MAX_FORMULA_CHARS {
            return Err(Error::TooLong);
        }
        let count = network.hidden().iter().filter(|it| self.values.contains_key(&it.id)).count();
        let name = match network.role(node.id) {
            Role::Output(index) => format!("o{}", index + 1),
            _ => format!("h{}", count + 1),
        };
        let name = self.define(&name, &expression);
        self.values.insert(node.id, Sum::of(name));
        Ok(())
    }

    /// What stands for an expression from here on: a new name, or in a spreadsheet itself.
    fn define(&mut self, wanted: &str, expression: &str) -> String {
        if self.dialect == Dialect::Spreadsheet {
            return expression.into();
        }
        let name = self.names.take(wanted);
        self.lines.push(format!("{name} = {}", bare(expression)));
        name
    }
}

/// Without the brackets around the whole, unless it needs them to go over several lines.
fn bare(expression: &str) -> &str {
    let inner = expression.strip_prefix('(').and_then(|it| it.strip_suffix(')'));
    let is_one = |inner: &&str| {
        !inner.contains(['\n', '"'])
            && inner
                .chars()
                .try_fold(0_usize, |depth, c| match c {
                    '(' => Some(depth + 1),
                    ')' => depth.checked_sub(1),
                    _ => Some(depth),
                })
                .is_some()
    };
    inner.filter(is_one).unwrap_or(expression)
}
