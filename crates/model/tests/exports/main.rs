//! Runs each export in its own toolchain against the model's own predictions.
//!
//! The ignored tests need the compilers, emulators and Python packages that `.ci/run` installs.

mod c;
mod cases;
mod compact;
mod constants;
mod footprint;
mod formulas;
mod large;
mod onnx;
mod rust;
mod sequences;
mod sheet;
mod trial;

use std::{path::Path, process::Command};

use model::{Format, Precision, Prediction};
use ndarray::{Array2, ShapeBuilder};

const PRECISIONS: [Precision; 3] = [Precision::F64, Precision::F32, Precision::I16];

#[test]
fn a_name_that_is_no_identifier_is_refused() {
    let model = &cases::all()[0].model;
    for name in ["", "1st", "a b", "a;b"] {
        assert!(model.export(Precision::F64, Format::C, name).is_err(), "{name:?}");
    }
}

#[test]
fn many_rows_at_once_get_the_bits_that_each_gets_alone() {
    let bits = |it: Prediction| (it.class, Vec::from_iter(it.values.iter().map(|x| x.to_bits())));
    for cases::Case { model, rows } in cases::all() {
        for count in [3, 1100] {
            let matrix =
                Array2::from_shape_fn((count, 4).f(), |(row, at)| rows[row % rows.len()][at]);
            let (mut predictor, mut found) = (model.predictor(), Vec::new());
            model.predictor().predict_all(matrix.view(), |it| found.push(bits(it))).unwrap();
            let alone =
                (0..count).map(|row| bits(predictor.predict(&rows[row % rows.len()]).unwrap()));
            assert_eq!(found, Vec::from_iter(alone));
        }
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
