//! The export to Rust.

use super::source::Language;
use crate::{Mode, Model, Output};

const RUST: Language = Language {
    constant: "let",
    variable: "let mut",
    suffix: "_f32",
    repeat: |times| format!("for _ in 0..{times}"),
    widen: |value| format!("f64::from({value})"),
    largest: |values| format!("ne0_largest(&[{}]) as f64", values.join(", ")),
    helpers: include_str!("helpers.rs.in"),
};

pub(super) fn export(model: &Model) -> String {
    let coding = model.coding();
    let inputs: Vec<&str> = coding.inputs.iter().map(|input| input.name.as_str()).collect();
    let outputs = coding.output.value_names();
    let (width, count) = (inputs.len(), outputs.len());

    let mut body = format!("    let mut outputs = [0.0; {count}];\n") + &RUST.body(model);
    if model.used_features().next().is_none() {
        body += "    let _ = inputs;\n";
    }
    let (summary, returns) = match coding.output.first_class() {
        None => {
            body += "    outputs\n";
            ("The outputs", format!("[f64; {count}]"))
        }
        Some(first) => {
            let choose = if model.has_softmax() { "ne0_softmax(&mut " } else { "ne0_largest(&" };
            let (class, kind) = match first {
                0 => ("class".to_owned(), "usize"),
                1.. => (format!("{first} + class"), "usize"),
                _ => (format!("{first} + class as i32"), "i32"),
            };
            body += &match model.cut() {
                None => format!("    let class = {choose}outputs);\n    ({class}, outputs)\n"),
                Some((yes, threshold)) => format!(
                    "    {choose}outputs);\n    \
                     (if outputs[{yes}] >= {threshold:?} {{ {yes} }} else {{ {} }}, outputs)\n",
                    1 - yes
                ),
            };
            let summary = match coding.output {
                Output::Actions(_) => "The action and the outputs",
                _ => "The index of the predicted class and the outputs",
            };
            (summary, format!("({kind}, [f64; {count}])"))
        }
    };
    let function = match model.mode() {
        // The first sweep of a cycle overwrites some of its zeros before it reads them.
        Mode::Settle => {
            format!("/// {summary} for one row.\n#[allow(unused_assignments)]\npub fn predict(")
        }
        Mode::Step => format!(
            "/// The length of the state.\npub const STATE: usize = {};\n\n\
             /// {summary} for the next moment.\npub fn step(state: &mut [f32; STATE], ",
            model.network().nodes().len()
        ),
    };

    let preamble = RUST.preamble(model, &body);
    format!(
        "{preamble}/// The name of each input.\n#[allow(dead_code)]\n\
         pub const INPUTS: [&str; {width}] = {inputs:#?};\n\n\
         /// The name of each output.\n#[allow(dead_code)]\n\
         pub const OUTPUTS: [&str; {count}] = {outputs:#?};\n\n\
         {function}inputs: &[f64; {width}]) -> {returns} {{\n{body}}}\n"
    )
}
