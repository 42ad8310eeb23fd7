//! The export to Rust.

use super::source::Language;
use crate::{Mode, Model, Output};

const RUST: Language = Language {
    constant: "let",
    variable: "let mut",
    suffix: "_f32",
    repeat: |times| format!("for _ in 0..{times}"),
    widen: |value| format!("f64::from({value})"),
    helpers: include_str!("helpers.rs.in"),
};

pub(super) fn export(model: &Model) -> String {
    let coding = model.coding();
    let inputs: Vec<&str> = coding.inputs.iter().map(|input| input.name.as_str()).collect();
    let outputs = coding.output.names();
    let (width, count) = (inputs.len(), outputs.len());

    let mut body = format!("    let mut outputs = [0.0; {count}];\n") + &RUST.body(model);
    if model.used_features().next().is_none() {
        body += "    let _ = inputs;\n";
    }
    let (summary, returns) = match &coding.output {
        Output::Numbers(_) => {
            body += "    outputs\n";
            ("The outputs", format!("[f64; {count}]"))
        }
        Output::Classes(classes) => {
            let choose = if classes.softmax { "ne0_softmax(&mut " } else { "ne0_largest(&" };
            body += &format!("    let class = {choose}outputs);\n    (class, outputs)\n");
            ("The index of the predicted class and the outputs", format!("(usize, [f64; {count}])"))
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
