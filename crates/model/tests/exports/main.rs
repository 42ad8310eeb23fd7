//! Runs each export in its own toolchain against the model's own predictions.
//!
//! The ignored tests need the compilers, emulators and Python packages that `.ci/run` installs.

mod c;
mod cases;
mod compact;
mod footprint;
mod formulas;
mod onnx;
mod rust;
mod trial;

use std::{path::Path, process::Command};

use model::{Format, Precision};

const PRECISIONS: [Precision; 3] = [Precision::F64, Precision::F32, Precision::I16];

#[test]
fn a_name_that_is_no_identifier_is_refused() {
    let model = &cases::all()[0].model;
    for name in ["", "1st", "a b", "a;b"] {
        assert!(model.export(Format::C, name).is_err(), "{name:?}");
    }
}

/// What a command that succeeds has printed, on both streams.
fn run(folder: &Path, line: &str) -> String {
    let words: Vec<&str> = line.split_whitespace().collect();
    let program = words[0].strip_prefix("./").map_or(words[0].into(), |it| folder.join(it));
    let output = Command::new(program).args(&words[1..]).current_dir(folder).output();
    let output = output.unwrap_or_else(|error| panic!("{line}: {error}"));
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(
        output.status.success(),
        "{line}: {}",
        Vec::from_iter(text.lines().filter(|it| !it.starts_with('<'))).join("\n")
    );
    text
}
