//! What an export takes and gives, and the instructions that it carries.

use super::compact::{Part, Port, Tables, Unit, input_ports};
use crate::{Input, InputType, Matching, Model, Output, Precision, program::Program};

pub(super) struct Interface<'a> {
    pub(super) model: &'a Model,
    pub(super) precision: Precision,
    pub(super) inputs: Vec<Port>,
    /// In `i16`, the unit of each output.
    pub(super) units: &'a [Unit],
    /// The length of the state, if the model steps.
    pub(super) state: Option<usize>,
    threshold: Option<(usize, f64)>,
}

impl<'a> Interface<'a> {
    pub(super) fn new(
        model: &'a Model,
        program: &Program,
        precision: Precision,
        tables: Option<&'a Tables>,
    ) -> Self {
        let units =
            tables.filter(|_| precision == Precision::I16).map_or(&[][..], |it| &it.outputs);
        let state = (program.state > 0).then(|| tables.map_or(program.state, Tables::len));
        let threshold = program.decision.and_then(|it| it.threshold);
        Self { model, precision, inputs: input_ports(model, precision), units, state, threshold }
    }

    pub(super) fn input_names(&self) -> Vec<String> {
        let name = |port: &Port| {
            let name = &self.model.coding().inputs[port.input].name;
            if port.part == Part::Minute { format!("{name} minute") } else { name.clone() }
        };
        self.inputs.iter().map(name).collect()
    }

    /// The order and coding of the inputs and outputs, line by line. The user's text appears only
    /// quoted and escaped, so it can neither end a comment nor continue one.
    pub(super) fn manual(&self) -> Vec<String> {
        let (model, is_fixed) = (self.model, self.precision == Precision::I16);
        let (coding, used) = (model.coding(), model.used_inputs());
        let mut lines = vec![title(model), String::new()];
        lines.extend(match is_fixed {
            false => vec![
                "Inputs, unscaled. Give NaN for a missing value, and -1 for an unlisted category."
                    .into(),
            ],
            true => vec![
                "Inputs, each as value * 10^decimals - offset, rounded and limited to +-32767."
                    .into(),
                "Give -32768 for a missing value, and -1 for an unlisted category.".to_owned(),
            ],
        });
        let missing = &coding.notation.missing;
        lines.extend(
            (!missing.is_empty())
                .then(|| format!("The table wrote {missing:?} for a missing value.")),
        );
        for (index, (port, name)) in self.inputs.iter().zip(self.input_names()).enumerate() {
            let input = &coding.inputs[port.input];
            let meaning = match (&input.kind, port.part) {
                (InputType::Categories(_), _) => match coding.notation.styles.get(&input.name) {
                    Some(it) if it.matching == Matching::YesNo => "yes or no, in any words".into(),
                    _ => "one of".into(),
                },
                (_, Part::Minute) => "the minutes since midnight".into(),
                (_, Part::Day) => {
                    format!("a date, in whole days since 1970-01-01{}", scale(port.unit))
                }
                _ => {
                    unit(model, input).unwrap_or("a number").to_owned()
                        + &if is_fixed { scale(port.unit) } else { String::new() }
                }
            };
            let unread = if used.contains(&port.input) { "" } else { " (not read)" };
            lines.push(format!("  [{index}] {name:?}: {meaning}{unread}"));
            let sentinels = model.sentinels(port.input);
            if !sentinels.is_empty() && port.part != Part::Minute {
                let advice = if is_fixed { "; give -32768 for them" } else { "" };
                lines.push(format!("        {sentinels:?} count as missing{advice}"));
            }
            if let Some([low, high]) = port.cut {
                lines.push(format!("        Its range, {low} to {high}, is cut to fit"));
            }
            if let InputType::Categories(categories) = &input.kind {
                let categories = categories.iter().enumerate();
                lines.extend(
                    categories.map(|(code, it)| format!("        {code} for {:?}", it.label)),
                );
            }
        }
        lines.push(String::new());
        lines.push(match &coding.output {
            Output::Numbers(_) if is_fixed => "Outputs, written as the inputs are.".into(),
            Output::Numbers(_) => "Outputs, in their own units.".into(),
            Output::Classes(classes) => {
                let value = if classes.softmax { "probability" } else { "score" };
                format!("Outputs: the {value} of each class of {:?}.", classes.name)
            }
            Output::Actions(_) => match coding.output.first_class() {
                Some(first) => format!("Outputs: the score of each action, counting from {first}."),
                None => "Outputs: the actions, as the environment takes them.".into(),
            },
        });
        for (index, name) in coding.output.value_names().into_iter().enumerate() {
            lines.push(format!(
                "  [{index}] {name:?}{}",
                self.units.get(index).copied().map(scale).unwrap_or_default()
            ));
        }
        if let Some((positive, threshold)) = self.threshold {
            lines.push(format!(
                "Class {positive} is predicted from a probability of {threshold} on."
            ));
        }
        if self.state.is_some() {
            lines.push(String::new());
            lines.push(
                "The network remembers. Its state starts as zeros and goes from step to step."
                    .into(),
            );
        }
        lines
    }

    /// The manual as a comment of C and Rust.
    pub(super) fn comment(&self) -> String {
        self.manual().iter().map(|line| format!("// {line}").trim_end().to_owned() + "\n").collect()
    }
}

/// The first line of every export that has comments.
pub(super) fn title(model: &Model) -> String {
    let size = model.network().size();
    let plural = if size.edges == 1 { "" } else { "s" };
    format!("A network of {} nodes and {} edge{plural}, exported by ne0.", size.nodes, size.edges)
}

fn scale(unit: Unit) -> String {
    let ends = unit.limits().map(|end| format!("{:.*}", unit.decimals.max(0) as usize, end));
    format!(
        ", with decimals {} and offset {}, so from {} to {}",
        unit.decimals, unit.offset, ends[0], ends[1]
    )
}

/// What an input is given as, unless it is a plain number or a category.
pub(super) fn unit(model: &Model, input: &Input) -> Option<&'static str> {
    let style = model.coding().notation.styles.get(&input.name);
    match input.kind {
        InputType::Number(_) if style?.unit.as_deref() == Some("%") => {
            Some("a fraction, so 0.07 for 7%")
        }
        InputType::Date(_) => Some("a date, in days since 1970-01-01"),
        InputType::Time(_) => Some("a time of day or a duration, in seconds"),
        _ => None,
    }
}
