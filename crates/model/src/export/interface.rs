//! What an export takes and gives, and the instructions that it carries.

use super::compact::{Circuit, Part, Port, Unit, input_ports};
use crate::{
    Framing, Input, InputType, Matching, Model, Output, Precision, Sequence, program::Program,
};

const REAL_INPUTS: &str =
    "Inputs, unscaled. Give NaN for a missing value, and -1 for an unlisted category.";
const FIXED_INPUTS: &str = "Inputs, each as value * 10^decimals - offset, rounded and limited to +-32767.\n\
    Give -32768 for a missing value, and -1 for an unlisted category.";
const STATE: &str =
    "\n\nThe network remembers. Its state starts as zeros and goes from step to step.";

pub(super) struct Interface<'a> {
    pub(super) model: &'a Model,
    pub(super) precision: Precision,
    pub(super) inputs: Vec<Port>,
    /// In `i16`, the unit of each output.
    pub(super) units: &'a [Unit],
    /// The length of the state, if the model steps.
    pub(super) state: Option<usize>,
    threshold: Option<(usize, f64)>,
    gives_scores: bool,
}

impl<'a> Interface<'a> {
    pub(super) fn new(
        model: &'a Model,
        program: &Program,
        precision: Precision,
        circuit: Option<&'a Circuit>,
    ) -> Self {
        let units = circuit.filter(|_| precision == Precision::I16).map_or(&[][..], |it| &it.units);
        let state = (program.state > 0).then(|| circuit.map_or(program.state, Circuit::len));
        let threshold = program.decision.and_then(|it| it.threshold);
        let gives_scores = circuit.is_some_and(|it| it.gives_scores);
        Self {
            model,
            precision,
            inputs: input_ports(model, precision),
            units,
            state,
            threshold,
            gives_scores,
        }
    }

    pub(super) fn input_names(&self) -> Vec<String> {
        let name = |port: &Port| {
            let name = &self.model.coding().inputs[port.input].name;
            if port.part == Part::Minute { format!("{name} minute") } else { name.clone() }
        };
        self.inputs.iter().map(name).collect()
    }

    /// The order and coding of the inputs and outputs. The user's text appears only quoted and
    /// escaped, so it can neither end a comment nor continue one.
    pub(super) fn manual(&self) -> String {
        let (model, is_fixed) = (self.model, self.precision == Precision::I16);
        let (coding, used) = (model.coding(), model.used_inputs());
        let mut text = title(model) + "\n\n" + if is_fixed { FIXED_INPUTS } else { REAL_INPUTS };
        if let missing @ [_, ..] = &coding.notation.missing[..] {
            text += &format!("\nThe table wrote {missing:?} for a missing value.");
        }
        for (index, (port, name)) in self.inputs.iter().zip(self.input_names()).enumerate() {
            let unread = if used.binary_search(&port.input).is_ok() { "" } else { " (not read)" };
            text += &format!("\n  [{index}] {name:?}: {}{unread}", self.meaning(port));
            let sentinels = model.sentinels(port.input);
            if !sentinels.is_empty() && port.part != Part::Minute {
                let advice = if is_fixed { "; give -32768 for them" } else { "" };
                text += &format!("\n        {sentinels:?} count as missing{advice}");
            }
            if let Some([low, high]) = port.cut {
                text += &format!("\n        Its range, {low} to {high}, is cut to fit");
            }
            if let InputType::Categories(categories) = &coding.inputs[port.input].kind {
                for (code, category) in categories.iter().enumerate() {
                    text += &format!("\n        {code} for {:?}", category.label);
                }
            }
        }
        text += "\n\nOutputs";
        text += &match (&coding.output, coding.output.first_class()) {
            (Output::Numbers(_), _) if is_fixed => ", written as the inputs are.".into(),
            (Output::Numbers(_), _) => ", in their own units.".into(),
            (Output::Classes(classes), _) => {
                let value =
                    if classes.softmax && !self.gives_scores { "probability" } else { "score" };
                format!(": the {value} of each class of {:?}.", classes.name)
            }
            (_, Some(first)) => format!(": the score of each action, counting from {first}."),
            (_, None) => ": the actions, as the environment takes them.".into(),
        };
        for (index, name) in coding.output.value_names().into_iter().enumerate() {
            text += &format!("\n  [{index}] {name:?}");
            text.extend(self.units.get(index).copied().map(scale));
            if let Some(codes @ [_, ..]) =
                coding.fed_back().get(index).map(|it| coding.unmeasured(it)).as_deref()
            {
                let advice = if is_fixed { "; give -32768 for them" } else { "" };
                text += &format!("\n        {codes:?} count as not measured{advice}");
            }
        }
        text.extend(self.gives_scores.then_some("\nTheir softmax would give the probabilities."));
        if let Some((positive, least)) = self.threshold {
            text += &format!("\nClass {positive} is predicted from a probability of {least} on.");
        }
        text + self.state.map_or("", |_| STATE)
            + &timing(model).map_or(String::new(), |it| format!("\n{it}"))
    }

    fn meaning(&self, port: &Port) -> String {
        let (coding, is_fixed) = (self.model.coding(), self.precision == Precision::I16);
        let input = &coding.inputs[port.input];
        let scale = if is_fixed { scale(port.unit) } else { String::new() };
        match (&input.kind, port.part) {
            (InputType::Categories(_), _) => match coding.notation.styles.get(&input.name) {
                Some(it) if it.matching == Matching::YesNo => "yes or no, in any words".into(),
                _ => "one of".into(),
            },
            (_, Part::Minute) => "the minutes since midnight".into(),
            (_, Part::Day) => format!("a date, in whole days since 1970-01-01{scale}"),
            (_, Part::Whole) => format!("{}{scale}", unit(self.model, input).unwrap_or("a number")),
        }
    }

    /// The manual as a comment of C and Rust.
    pub(super) fn comment(&self) -> String {
        self.manual()
            .lines()
            .map(|line| format!("// {line}").trim_end().to_owned() + "\n")
            .collect()
    }
}

/// How a model of a log is to be stepped.
pub(super) fn timing(model: &Model) -> Option<String> {
    let Sequence { horizon, warm_up, clock, framing, .. } = model.coding().sequence.as_ref()?;
    let step = clock.as_ref().map_or("one row of the log".into(), |it| it.span(it.period));
    let rest = match (horizon, framing) {
        (_, Some(Framing { whole: true, window, .. })) => format!(
            "Empty the state for each recording, of about {window} steps. Its class is that of the last step."
        ),
        (_, Some(Framing { window, .. })) => {
            let lead = model.coding().hysteresis().filter(|&it| it > 0.0);
            let kept =
                lead.map(|it| format!(" A class is kept until another's score leads by {it}."));
            format!("A decision needs about {window} steps.{}", kept.unwrap_or_default())
        }
        (0, _) => format!(
            "To warm it up, give `correct` the measured outputs after each of the first {warm_up} steps or more."
        ),
        _ => format!("It forecasts {horizon} steps ahead, and needs {warm_up} steps to warm up."),
    };
    Some(format!("A step is {step}. A missing input holds its last value.\n{rest}"))
}

/// The first line of every export that has comments.
pub(super) fn title(model: &Model) -> String {
    format!("A network of {}, exported by ne0.", model.network().size_in_words())
}

fn scale(unit: Unit) -> String {
    let (decimals, offset) = (unit.decimals, unit.offset);
    let [low, high] = unit.limits().map(|end| format!("{end:.0$}", decimals.max(0) as usize));
    format!(", with decimals {decimals} and offset {offset}, so from {low} to {high}")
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
