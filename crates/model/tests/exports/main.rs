//! Runs each export in its own toolchain against the model's own predictions.
//!
//! `cargo test -p model -- --include-ignored` needs `cc`, and `python3` with onnx and onnxruntime.
//!
//! For each case, a driver reads rows from a file of doubles and writes a record a row, also in
//! doubles: the class (-1 if there is none), three outputs, and the state if there is one.

mod cases;

use std::{fs, path::Path, process::Command};

use cases::{Case, HOSTILE};
use model::{Format, Kind, Mode, Model};
use serde_json::json;

#[test]
fn rust_gives_the_same_bits() {
    let (cases, folder) = prepare(Format::Rust, "rs");
    let folder = folder.path();
    let (mut modules, mut calls) = (String::new(), String::new());
    for (i, Case { model, .. }) in cases.iter().enumerate() {
        modules += &format!("pub mod m{i};\n");
        let (state, call) = match model.mode() {
            Mode::Settle => ("0".to_owned(), "predict(row)"),
            Mode::Step => (format!("models::m{i}::STATE"), "step(_state, row)"),
        };
        let call = format!("models::m{i}::{call}");
        let call = if has_classes(model) { call } else { format!("(-1, {call})") };
        calls += &format!(
            "drive::<{{ {state} }}, _>({i}, |_state, row| {{ let (c, o) = {call}; (c as f64, o) }});\n\
             assert_eq!(models::m{i}::INPUTS[1], {HOSTILE:?});\n"
        );
    }
    fs::write(folder.join("models.rs"), format!("#![no_std]\n{modules}")).unwrap();
    let driver = format!("{}\nfn main() {{\n{calls}}}", include_str!("driver.rs.in"));
    fs::write(folder.join("driver.rs"), driver).unwrap();
    run(folder, "rustc --edition 2021 -D warnings --crate-type lib models.rs");
    run(folder, "rustc --edition 2021 --extern models=libmodels.rlib driver.rs");
    succeed(Command::new(folder.join("driver")).current_dir(folder));
    compare(&cases, folder, f64::eq);
}

#[test]
#[ignore = "needs a C compiler"]
fn export_to_c_gives_the_same_bits() {
    let (cases, folder) = prepare(Format::C, "c");
    run_in_c(&cases, folder.path());
    compare(&cases, folder.path(), f64::eq);
}

#[test]
#[ignore = "needs a C compiler, and Python with onnx and onnxruntime"]
fn export_to_onnx_agrees_a_step_at_a_time() {
    // The C export supplies the state before each step, so that rounding cannot pile up.
    let (cases, folder) = prepare(Format::C, "c");
    let folder = folder.path();
    run_in_c(&cases, folder);
    for (i, case) in cases.iter().enumerate() {
        let onnx = case.model.export(Format::Onnx, "m").unwrap();
        fs::write(folder.join(format!("m{i}.onnx")), onnx).unwrap();
        fs::rename(folder.join(format!("m{i}.out")), folder.join(format!("m{i}.from-c"))).unwrap();
    }
    fs::write(folder.join("driver.py"), include_str!("driver.py")).unwrap();
    run(folder, "python3 driver.py");
    compare(&cases, folder, |got, wanted| (got - wanted).abs() <= 1e-5 + 1e-4 * wanted.abs());
}

#[test]
#[ignore = "needs Python"]
fn export_to_a_formula_agrees_in_python() {
    let folder = tempfile::tempdir().unwrap();
    let mut cases = cases::all();
    cases.retain(|case| case.model.formula().is_some());
    assert!(cases.len() > 24);
    for (i, Case { model, rows }) in cases.iter_mut().enumerate() {
        // A formula is in double precision, and does not imitate an overflow.
        rows.retain(|row| row.iter().all(|value| value.is_nan() || value.abs() < 1e5));
        let cell = |row: &[f64; 4], index: usize| match &model.coding().inputs[index].kind {
            Kind::Categories(all) if !row[index].is_nan() => {
                json!(
                    all.get(row[index] as usize)
                        .filter(|_| row[index] >= 0.0)
                        .map_or("new", |it| &it.label)
                )
            }
            _ => json!(row[index]),
        };
        let used = |row| Vec::from_iter(model.used_inputs().into_iter().map(|at| cell(row, at)));
        let case = json!([model.formula(), Vec::from_iter(rows.iter().map(used))]);
        fs::write(folder.path().join(format!("m{i}.json")), case.to_string()).unwrap();
    }
    fs::write(folder.path().join("formulas.py"), include_str!("formulas.py")).unwrap();
    run(folder.path(), "python3 formulas.py");
    compare(&cases, folder.path(), |got, wanted| {
        (got - wanted).abs() <= 2e-5 * (1.0 + wanted.abs())
    });
}

#[test]
fn a_name_that_is_no_identifier_is_refused() {
    let model = &cases::all()[0].model;
    for name in ["", "1st", "a b", "a;b"] {
        assert!(model.export(Format::C, name).is_err(), "{name:?}");
    }
}

fn has_classes(model: &Model) -> bool {
    model.coding().output.first_class().is_some()
}

/// A folder with each case's export and rows.
fn prepare(format: Format, extension: &str) -> (Vec<Case>, tempfile::TempDir) {
    let (cases, folder) = (cases::all(), tempfile::tempdir().unwrap());
    for (i, case) in cases.iter().enumerate() {
        let path = folder.path().join(format!("m{i}"));
        let source = case.model.export(format, &format!("m{i}")).unwrap();
        fs::write(path.with_extension(extension), source).unwrap();
        let rows = case.rows.as_flattened().iter().flat_map(|value| value.to_ne_bytes());
        fs::write(path.with_extension("in"), rows.collect::<Vec<u8>>()).unwrap();
    }
    (cases, folder)
}

fn run_in_c(cases: &[Case], folder: &Path) {
    let (mut driver, mut calls) = (include_str!("driver.c").to_owned(), String::new());
    for (i, Case { model, .. }) in cases.iter().enumerate() {
        let (length, call) = match model.mode() {
            Mode::Settle => (0, "predict("),
            Mode::Step => (model.network().nodes().len(), "step(state, "),
        };
        let call = format!("m{i}_{call}row, outputs)");
        let call = if has_classes(model) { call } else { format!("({call}, -1)") };
        let returns = if has_classes(model) { "int" } else { "void" };
        driver += &format!(
            "{returns} m{i}_predict(const double *, double *), m{i}_step(float *, const double *, double *);\n"
        );
        calls += &format!("DRIVE(\"m{i}\", {length}, {call});\n");
    }
    driver += &format!(
        "extern const char *const m0_input_names[];\n\
         int main(void) {{\n{calls}fputs(m0_input_names[1], stdout);\nreturn 0;\n}}\n"
    );
    fs::write(folder.join("driver.c"), driver).unwrap();
    let sources: String = (0..cases.len()).map(|i| format!(" m{i}.c")).collect();
    let strict = "-std=c99 -pedantic -Wall -Wextra -Wconversion -Wdouble-promotion -Werror";
    run(folder, &format!("cc {strict} -O1 -o driver driver.c{sources}"));
    assert_eq!(succeed(Command::new(folder.join("driver")).current_dir(folder)), HOSTILE);
}

fn run(folder: &Path, line: &str) {
    let words: Vec<&str> = line.split(' ').collect();
    succeed(Command::new(words[0]).args(&words[1..]).current_dir(folder));
}

fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn compare(cases: &[Case], folder: &Path, agree: fn(&f64, &f64) -> bool) {
    for (i, Case { model, rows }) in cases.iter().enumerate() {
        let bytes = fs::read(folder.join(format!("m{i}.out"))).unwrap();
        let doubles: Vec<f64> =
            bytes.as_chunks().0.iter().map(|&b| f64::from_ne_bytes(b)).collect();
        let state = if model.mode() == Mode::Step { model.network().nodes().len() } else { 0 };
        assert_eq!(doubles.len(), rows.len() * (4 + state), "model {i}");
        let mut predictor = model.predictor();
        for (row, record) in rows.iter().zip(doubles.chunks(4 + state)) {
            let wanted = predictor.predict(row).unwrap();
            // Where two classes are level, rounding may pick either.
            let class_agrees = wanted.class.map_or(record[0] == -1.0, |class| {
                let first = f64::from(model.coding().output.first_class().unwrap());
                agree(&wanted.values[(record[0] - first) as usize], &wanted.values[class])
            });
            let values_agree = record[1..].iter().zip(wanted.values).all(|(a, b)| agree(a, b));
            assert!(class_agrees && values_agree, "model {i}, {row:?}: {record:?}, {wanted:?}");
        }
    }
}
