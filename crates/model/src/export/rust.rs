//! The export to Rust.

use super::{constants::Constant, interface::Interface, source::Code};
use crate::{Output, Precision};

pub(super) fn source(interface: &Interface, code: &Code, name: &str) -> String {
    let (output, precision) = (&interface.model.coding().output, interface.precision);
    let (inputs, outputs) = (interface.input_names(), output.value_names());
    let (value, width, count) = (precision.name(), inputs.len(), outputs.len());

    let mut constants = String::new();
    let mut declare = |summary: &str, item: String| {
        constants += &format!("/// {summary}.\n#[allow(dead_code)]\npub const {item};\n");
    };
    declare("The name of each input", format!("INPUTS: [&str; {width}] = {inputs:#?}"));
    declare("The name of each output", format!("OUTPUTS: [&str; {count}] = {outputs:#?}"));
    let (mut function, mut when, mut state) = ("predict", "one row", String::new());
    if let Some(length) = interface.state {
        declare("The length of the state", format!("STATE: usize = {length}"));
        state = format!("state: &mut [{}; STATE], ", precision.of_state().name());
        (function, when) = ("step", "the next moment");
    }
    if precision == Precision::I16 {
        declare("A missing input", "MISSING: i16 = i16::MIN".into());
    }
    for (name, kind, number) in interface.constants() {
        let (summary, ty) = match kind {
            Constant::Index => ("An index", "usize"),
            Constant::Category => ("A category", value),
            Constant::Decimals => ("Its decimals", "i32"),
            Constant::Offset => ("Its offset", "i64"),
        };
        let fraction = if ty.starts_with('f') { ".0" } else { "" };
        declare(summary, format!("{name}: {ty} = {number}{fraction}"));
    }

    let summary = match (output, output.first_class()) {
        (_, None) => "The outputs",
        (Output::Actions(_), _) => "The action and the outputs",
        _ => "The index of the predicted class and the outputs",
    };
    let returns = match output.first_class() {
        None => format!("[{value}; {count}]"),
        Some(..0) => format!("(i32, [{value}; {count}])"),
        Some(_) => format!("(usize, [{value}; {count}])"),
    };
    let (comment, Code { definitions, body, correction }) = (interface.comment(), code);
    let correct = (!correction.is_empty()).then(|| format!(
        "\n/// Tells the state what was measured at the moment of the last step.\n#[allow(dead_code)]\n\
         pub fn correct({state}measured: &[{value}; {count}]) {{\n{correction}}}\n"
    ));
    let correct = correct.unwrap_or_default();
    // The first sweep of a cycle overwrites some of its zeros before it reads them.
    format!(
        "{comment}\n{constants}\n{definitions}/// {summary} for {when}.\n#[allow(unused_assignments)]\n\
         pub fn {function}({state}inputs: &[{value}; {width}]) -> {returns} {{\n{body}}}\n\n\
         #[allow(unused_imports)]\npub use self::{function} as {name}_{function};\n{correct}"
    )
}
