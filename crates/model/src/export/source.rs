//! The part of the C and Rust exports that is the same in both: the network as statements.
//!
//! They do what the evaluator does, operation for operation, and so give the same bits.

use ann_graph::{Activation, Node, NodeId, Role, SETTLE_SWEEPS};

use super::manual;
use crate::{
    Action, Mode, Model, Output, Quantity, Trend, Warp,
    action::{placed, scale_and_shift},
    input::Feature,
};

/// What differs between the languages.
pub(super) struct Language {
    /// What declares a variable that is set once, and one that is set again.
    pub(super) constant: &'static str,
    pub(super) variable: &'static str,
    /// What follows a single-precision literal.
    pub(super) suffix: &'static str,
    pub(super) repeat: fn(usize) -> String,
    pub(super) widen: fn(&str) -> String,
    /// The index of the largest of some doubles, as a double.
    pub(super) largest: fn(&[String]) -> String,
    /// The helper functions, parted by empty lines, each after those that it calls.
    pub(super) helpers: &'static str,
}

impl Language {
    /// The instructions as a comment, and the helpers that `code` needs.
    pub(super) fn preamble(&self, model: &Model, code: &str) -> String {
        let mut needed = String::new();
        for helper in self.helpers.trim_end().rsplit("\n\n") {
            let signature = helper.lines().find(|line| !line.starts_with("//")).unwrap_or("");
            let call = signature.split_inclusive('(').next().and_then(|s| s.rsplit(' ').next());
            if call.is_some_and(|call| code.contains(call) || needed.contains(call)) {
                needed = format!("{helper}\n\n{needed}");
            }
        }
        let comment = |line: &String| format!("// {line}").trim_end().to_owned() + "\n";
        manual::lines(model).iter().map(comment).collect::<String>() + "\n" + &needed
    }

    /// Statements that read `inputs`, keep `state` if the model steps, and fill `outputs`.
    pub(super) fn body(&self, model: &Model) -> String {
        let mut lines = self.features(model);
        lines.extend(self.nodes(model));
        lines.extend(self.outputs(model));
        lines.iter().map(|line| format!("    {line}\n")).collect()
    }

    fn outputs(&self, model: &Model) -> Vec<String> {
        let (network, output) = (model.network(), &model.coding().output);
        let node = |index| (self.widen)(&self.value(model, network.output(index)));
        let values: Vec<String> = match output {
            Output::Numbers(quantities) => {
                quantities.iter().enumerate().map(|(index, it)| number(it, &node(index))).collect()
            }
            Output::Actions(actions) if output.first_class().is_none() => {
                let action = |(start, action): (_, &Action)| match *action {
                    Action::Range { bounds: bounds @ [low, high], .. } => {
                        let (scale, shift) = scale_and_shift(bounds);
                        format!(
                            "ne0_within({} * {scale:?} + {shift:?}, {low:?}, {high:?})",
                            node(start)
                        )
                    }
                    Action::Choice { first, ref labels, .. } => {
                        let scores: Vec<String> = (start..start + labels.len()).map(node).collect();
                        format!("{:?} + {}", f64::from(first), (self.largest)(&scores))
                    }
                    Action::Switch { .. } => format!("ne0_switch({})", node(start)),
                };
                placed(actions).map(action).collect()
            }
            _ => (0..network.outputs()).map(node).collect(),
        };
        values
            .iter()
            .enumerate()
            .map(|(index, value)| format!("outputs[{index}] = {value};"))
            .collect()
    }

    fn features(&self, model: &Model) -> Vec<String> {
        let statement = |(id, (input, feature))| {
            let call = match feature {
                Feature::Scaled(scaling, warp) => {
                    let mut value = format!("inputs[{input}]");
                    if let Some(Warp { core: [low, high], width }) = warp {
                        value = format!("ne0_warped({value}, {low:?}, {high:?}, {width:?})");
                    }
                    let ([low, high], shift, scale) =
                        (scaling.limits(), scaling.shift, scaling.scale);
                    format!("ne0_scaled({value}, {low:?}, {high:?}, {shift:?}, {scale:?})")
                }
                Feature::Wave(wave) => {
                    format!("ne0_wave(inputs[{input}], {:?}, {:?})", wave.period(), wave.phase())
                }
                Feature::Weekday(day) => format!("ne0_weekday(inputs[{input}], {day})"),
                Feature::Is { category, index, count } => {
                    let share = self.literal(category.share);
                    format!("ne0_category(inputs[{input}], {index}, {count}, {share})")
                }
                Feature::Missing => format!("ne0_missing(inputs[{input}])"),
            };
            format!("{} x{id} = {call};", self.constant)
        };
        model.used_features().map(statement).collect()
    }

    fn nodes(&self, model: &Model) -> Vec<String> {
        let (mut lines, zero) = (Vec::new(), self.literal(0.0));
        for component in model.network().components() {
            let declared = component.cyclic || model.mode() == Mode::Step;
            let updates = component.nodes.iter().flat_map(|&node| self.node(model, node, declared));
            if component.cyclic && model.mode() == Mode::Settle {
                let declare = |node: &Node| format!("{} n{} = {zero};", self.variable, node.id);
                lines.extend(component.nodes.iter().map(declare));
                lines.push((self.repeat)(SETTLE_SWEEPS) + " {");
                lines.extend(updates.map(|line| format!("    {line}")));
                lines.push("}".into());
            } else {
                lines.extend(updates);
            }
        }
        lines
    }

    /// One statement an edge, since compilers limit the depth of an expression.
    fn node(&self, model: &Model, node: Node, declared: bool) -> Vec<String> {
        let (sum, edges) = (format!("s{}", node.id), model.network().incoming(node.id));
        let activation = model.activation(node);
        let declaration = if edges.is_empty() { self.constant } else { self.variable };
        let mut lines = vec![format!("{declaration} {sum} = {};", self.literal(0.0))];
        lines.extend(edges.iter().map(|edge| {
            let (value, weight) = (self.value(model, edge.from), self.literal(edge.weight));
            match activation {
                Activation::Gaussian => format!("{sum} += ne0_distance({value}, {weight});"),
                _ => format!("{sum} += {value} * {weight};"),
            }
        }));
        let update = format!("{} = ne0_{}({sum});", self.value(model, node.id), activation.name());
        lines.push(if declared { update } else { format!("{} {update}", self.constant) });
        lines
    }

    /// Where a node's value is. The state holds the nodes in the order of their IDs.
    fn value(&self, model: &Model, id: NodeId) -> String {
        let network = model.network();
        match (network.role(id), model.mode()) {
            (Role::Input(_), _) => format!("x{id}"),
            (Role::Bias, _) => self.literal(1.0),
            (_, Mode::Settle) => format!("n{id}"),
            (_, Mode::Step) => format!("state[{}]", network.nodes().partition_point(|n| n.id < id)),
        }
    }

    fn literal(&self, value: f32) -> String {
        format!("{value:?}{}", self.suffix)
    }
}

/// The expression for a predicted number, given that for its output as a double.
fn number(quantity: &Quantity, output: &str) -> String {
    let mut value = format!("{output} * {:?} + {:?}", quantity.scale, quantity.intercept());
    if let Some(ceiling) = quantity.calibration.ceiling {
        value = format!("ne0_at_most({value}, {ceiling:?})");
    }
    for Trend { input, range: [low, high], slope, step } in &quantity.calibration.trends {
        value += &format!(" + ne0_trend(inputs[{input}], {low:?}, {high:?}, {slope:?}, {step:?})");
    }
    if let Some(offset) = quantity.log_offset {
        value = format!("ne0_antilog({value}) - {offset:?}");
    }
    if let Some(floor) = quantity.floor {
        value = format!("ne0_at_least({value}, {floor:?})");
    }
    value
}
