//! The exports in `f64`: the network as statements of C or Rust.
//!
//! They do what the evaluator does, operation for operation, and so give the same bits.

use ann_graph::{Activation, Node, NodeId, Role, SETTLE_SWEEPS};

use super::{Code, Language, helpers};
use crate::{
    Action, Mode, Model, Output, Quantity, Scaling, Trend, Warp,
    action::{placed, scale_and_shift},
    input::Feature,
};

/// What differs between the languages.
struct Syntax {
    language: Language,
    /// What declares a variable that is set once, and one that is set again.
    constant: &'static str,
    variable: &'static str,
    /// What follows a single-precision literal.
    suffix: &'static str,
    widen: fn(&str) -> String,
    /// An input as a helper takes it.
    input: fn(usize) -> String,
    /// A statement that declares an array of these doubles, and the index of its largest.
    largest: fn(&str, &[String]) -> [String; 2],
    helpers: &'static str,
}

const C: Syntax = Syntax {
    language: Language::C,
    constant: "const float",
    variable: "float",
    suffix: "f",
    widen: |value| format!("(double){value}"),
    input: |index| format!("inputs + {index}"),
    largest: |name, values| {
        [
            format!("const double {name}[] = {{{}}};", values.join(", ")),
            format!("ne0_largest({name}, {})", values.len()),
        ]
    },
    helpers: include_str!("helpers.c.in"),
};

const RUST: Syntax = Syntax {
    language: Language::Rust,
    constant: "let",
    variable: "let mut",
    suffix: "_f32",
    widen: |value| format!("f64::from({value})"),
    input: |index| format!("inputs[{index}]"),
    largest: |name, values| {
        [format!("let {name} = [{}];", values.join(", ")), format!("ne0_largest(&{name}) as f64")]
    },
    helpers: include_str!("helpers.rs.in"),
};

/// In C, `ne0_` and `NE0_` stand for the model's prefix.
pub(super) fn code(model: &Model, language: Language) -> Code {
    let is_c = language == Language::C;
    let (syntax, count) = (if is_c { C } else { RUST }, model.coding().output.value_names().len());
    let mut lines = Vec::from_iter((!is_c).then(|| format!("let mut outputs = [0.0; {count}];")));
    lines.extend([syntax.features(model), syntax.nodes(model), syntax.outputs(model)].concat());
    if model.used_inputs().is_empty() {
        lines.push(if is_c { "(void)inputs;" } else { "let _ = inputs;" }.into());
    }
    let choose = match (model.has_softmax(), is_c) {
        (true, true) => "ne0_softmax(outputs, NE0_OUTPUTS)",
        (true, false) => "ne0_softmax(&mut outputs)",
        (false, true) => "ne0_largest(outputs, NE0_OUTPUTS)",
        (false, false) => "ne0_largest(&outputs)",
    };
    let cut = model
        .decision_threshold()
        .map(|(positive, least)| language.class_by_threshold(positive, &format!("{least:?}")));
    lines.extend(cut.as_ref().map(|_| format!("{choose};")));
    let first = model.coding().output.first_class();
    lines.extend(language.ending(first.map(|first| (cut.unwrap_or(choose.into()), first))));

    let body: String = lines.iter().map(|line| format!("    {line}\n")).collect();
    let guard = if is_c && needs_all_digits(model) { TOO_SHORT } else { "" };
    Code { definitions: guard.to_owned() + &helpers(syntax.helpers, &body), body }
}

const TOO_SHORT: &str = "#if defined __SIZEOF_DOUBLE__ && __SIZEOF_DOUBLE__ < 8\n\
    #error \"This model's values need a double of 64 bits. Export it with --precision i16.\"\n#endif\n\n";

/// Whether a double of 32 bits, as an AVR has, would lose what tells its inputs apart.
fn needs_all_digits(model: &Model) -> bool {
    let is_huge = |number: f64| !(1e-30..1e30).contains(&number);
    let numbers = if let Output::Numbers(all) = &model.coding().output { &all[..] } else { &[] };
    numbers.iter().any(|it| is_huge(it.scale.abs() + it.shift.abs()))
        || model.used_features().any(|(_, (_, feature))| match feature {
            Feature::Scaled(it, _) => is_huge(it.scale) || it.shift.abs() > 1e4 * it.scale,
            _ => feature.aspect() == crate::Aspect::Hour,
        })
}

impl Syntax {
    fn outputs(&self, model: &Model) -> Vec<String> {
        let (network, output) = (model.network(), &model.coding().output);
        let node = |index| (self.widen)(&self.value(model, network.output(index)));
        let mut lines = Vec::new();
        let values: Vec<String> = match output {
            Output::Numbers(quantities) => quantities
                .iter()
                .enumerate()
                .map(|(index, it)| self.number(model, it, &node(index)))
                .collect(),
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
                        let [declaration, index] =
                            (self.largest)(&format!("scores{start}"), &scores);
                        lines.push(declaration);
                        format!("{:?} + {index}", f64::from(first))
                    }
                    Action::Switch { .. } => format!("ne0_switch({})", node(start)),
                };
                placed(actions).map(action).collect()
            }
            _ => (0..network.outputs()).map(node).collect(),
        };
        lines.extend(
            values.iter().enumerate().map(|(index, value)| format!("outputs[{index}] = {value};")),
        );
        lines
    }

    /// An input as a helper takes it, and missing if it is a sentinel.
    fn unmasked(&self, model: &Model, input: usize) -> String {
        let unmask = |value, sentinel| format!("ne0_unmask({value}, {sentinel:?})");
        model.sentinels(input).into_iter().fold((self.input)(input), unmask)
    }

    fn features(&self, model: &Model) -> Vec<String> {
        let statement = |(id, (input, feature))| {
            let input = self.unmasked(model, input);
            let call = match feature {
                Feature::Scaled(Scaling { shift, scale, range }, warp) => {
                    let mut value = format!("ne0_present({input})");
                    if let Some(Warp { core: [low, high], width }) = warp {
                        value = format!("ne0_warped({value}, {low:?}, {high:?}, {width:?})");
                    }
                    if let Some([low, high]) = range {
                        value = format!("ne0_within({value}, {low:?}, {high:?})");
                    }
                    format!("ne0_scaled({input}, {value}, {shift:?}, {scale:?})")
                }
                Feature::Wave(wave) => {
                    format!("ne0_wave({input}, {:?}, {:?})", wave.period(), wave.phase())
                }
                Feature::Weekday(day) => format!("ne0_weekday({input}, {day})"),
                Feature::Is { category, index, count } => {
                    format!(
                        "ne0_category({input}, {index}, {count}, {})",
                        self.literal(category.share)
                    )
                }
                Feature::Missing => format!("ne0_missing({input})"),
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
                lines.push(self.language.repeat(SETTLE_SWEEPS) + " {");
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

    /// The expression for a predicted number, given that for its output as a double.
    fn number(&self, model: &Model, quantity: &Quantity, output: &str) -> String {
        let mut value = format!("{output} * {:?} + {:?}", quantity.scale, quantity.intercept());
        if let Some(ceiling) = quantity.calibration.ceiling {
            value = format!("ne0_at_most({value}, {ceiling:?})");
        }
        for Trend { input, range: [low, high], slope, step } in &quantity.calibration.trends {
            value += &format!(
                " + ne0_trend({}, {low:?}, {high:?}, {slope:?}, {step:?})",
                self.unmasked(model, *input)
            );
        }
        if let Some(offset) = quantity.log_offset {
            value = format!("ne0_antilog({value}) - {offset:?}");
        }
        if let Some(floor) = quantity.floor {
            value = format!("ne0_at_least({value}, {floor:?})");
        }
        value
    }
}
