//! The export to C99.

use super::source::Language;
use crate::{Mode, Model, Output};

const C: Language = Language {
    constant: "const float",
    variable: "float",
    suffix: "f",
    repeat: |times| format!("for (int sweep = 0; sweep < {times}; sweep++)"),
    widen: |value| format!("(double){value}"),
    largest: |values| {
        format!("ne0_largest((const double[]){{{}}}, {})", values.join(", "), values.len())
    },
    helpers: include_str!("helpers.c.in"),
};

pub(super) fn export(model: &Model, name: &str) -> String {
    let (coding, upper) = (model.coding(), name.to_uppercase());
    let outputs = coding.output.value_names();
    let mut sizes = format!("{upper}_INPUTS = {}", coding.inputs.len());
    sizes += &format!(", {upper}_OUTPUTS = {}", outputs.len());
    let mut parameters =
        format!("const double inputs[{upper}_INPUTS], double outputs[{upper}_OUTPUTS]");
    let mut function = "predict";
    if model.mode() == Mode::Step {
        sizes += &format!(", {upper}_STATE = {}", model.network().nodes().len());
        parameters = format!("float state[{upper}_STATE], {parameters}");
        function = "step";
    }

    let mut body = C.body(model);
    if model.used_features().next().is_none() {
        body += "    (void)inputs;\n";
    }
    let mut returns = "void";
    if let Some(first) = coding.output.first_class() {
        let choose = if model.has_softmax() { "ne0_softmax" } else { "ne0_largest" };
        let offset = if first == 0 { String::new() } else { format!("{first} + ") };
        let call = format!("{choose}(outputs, {upper}_OUTPUTS)");
        body += &match model.cut() {
            None => format!("    return {offset}{call};\n"),
            Some((yes, threshold)) => format!(
                "    {call};\n    return outputs[{yes}] >= {threshold:?} ? {yes} : {};\n",
                1 - yes
            ),
        };
        returns = match coding.output {
            Output::Actions(_) => "// Returns the action.\nint",
            _ => "// Returns the index of the predicted class.\nint",
        };
    }

    let preamble = C.preamble(model, &body);
    let inputs = strings(coding.inputs.iter().map(|input| input.name.as_str()));
    let outputs = strings(outputs.into_iter());
    format!(
        "{preamble}enum {{ {sizes} }};\n\n\
         const char *const {name}_input_names[{upper}_INPUTS] = {{\n{inputs}}};\n\n\
         const char *const {name}_output_names[{upper}_OUTPUTS] = {{\n{outputs}}};\n\n\
         {returns} {name}_{function}({parameters}) {{\n{body}}}\n"
    )
}

/// UTF-8 string literals, one a line. `?` is escaped too, because of trigraphs.
fn strings<'a>(texts: impl Iterator<Item = &'a str>) -> String {
    let escape = |byte: u8| match byte {
        b'"' | b'\\' | b'?' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    texts
        .map(|text| format!("    \"{}\",\n", text.bytes().map(escape).collect::<String>()))
        .collect()
}
