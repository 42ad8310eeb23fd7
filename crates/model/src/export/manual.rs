//! The instructions that every export carries.

use crate::{Input, Kind, Mode, Model, Output};

/// The order and coding of the inputs and outputs, line by line. The user's text appears only
/// quoted and escaped, so it can neither end a comment nor continue one.
pub(super) fn lines(model: &Model) -> Vec<String> {
    let coding = model.coding();
    let size = model.network().size();
    let mut lines = vec![
        format!("A network of {} nodes and {} edges, exported by ne0.", size.nodes, size.edges),
        String::new(),
        "Inputs, unscaled. Give NaN for a missing value, and -1 for an unlisted category.".into(),
    ];
    let used = model.used_inputs();
    for (index, input) in coding.inputs.iter().enumerate() {
        let plain = if matches!(input.kind, Kind::Categories(_)) { "one of" } else { "a number" };
        let meaning = unit(model, input).unwrap_or(plain);
        let unread = if used.contains(&index) { "" } else { " (not read)" };
        lines.push(format!("  [{index}] {:?}: {meaning}{unread}", input.name));
        if let Kind::Categories(categories) = &input.kind {
            let categories = categories.iter().enumerate();
            lines.extend(categories.map(|(code, it)| format!("        {code} for {:?}", it.label)));
        }
    }
    lines.push(String::new());
    lines.push(match &coding.output {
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
    let names = coding.output.value_names();
    lines.extend(names.iter().enumerate().map(|(index, name)| format!("  [{index}] {name:?}")));
    if let Some((positive, threshold)) = model.cut() {
        lines.push(format!("Class {positive} is predicted from a probability of {threshold} on."));
    }
    if model.mode() == Mode::Step {
        lines.push(String::new());
        lines.push(
            "The network remembers. Its state starts as zeros and goes from step to step.".into(),
        );
    }
    lines
}

/// What an input is given as, unless it is a plain number or a category.
pub(super) fn unit(model: &Model, input: &Input) -> Option<&'static str> {
    let style = model.coding().notation.styles.get(&input.name);
    match input.kind {
        Kind::Number(_) if style?.unit.as_deref() == Some("%") => {
            Some("a fraction, so 0.07 for 7%")
        }
        Kind::Date(_) => Some("a date, in days since 1970-01-01"),
        Kind::Time(_) => Some("a time of day or a duration, in seconds"),
        _ => None,
    }
}
