use std::fs;

use model::{Format, Precision};

use crate::{PRECISIONS, cases::HOSTILE, run, trial};

#[test]
fn rust_gives_the_same_bits_in_each_precision() {
    for precision in PRECISIONS {
        let (trials, folder) = (trial::all(precision), tempfile::tempdir().unwrap());
        let (folder, mut modules, mut calls) = (folder.path(), String::new(), String::new());
        for trial @ trial::Trial { name, .. } in &trials {
            trial.write(folder, Format::Rust, "rs");
            fs::write(folder.join(name), trial.row_bytes()).unwrap();
            modules += &format!("pub mod {name};\n");
            let (state, call) = match trial.steps() {
                false => (String::new(), format!("{name}_predict(row)")),
                true => (
                    format!("let mut state = [0 as _; models::{name}::STATE];"),
                    format!("{name}_step(&mut state, row)"),
                ),
            };
            let call = format!("models::{name}::{call}");
            let call = if trial.has_class() { call } else { format!("(-1, {call})") };
            calls += &format!(
                "{state} drive({name:?}, |row| {{ let (c, o) = {call}; (c as i32, o) }});\n"
            );
        }
        if precision == Precision::F64 {
            calls += &format!("assert_eq!(models::m0::INPUTS[1], {HOSTILE:?});\n");
        }
        fs::write(folder.join("models.rs"), format!("#![no_std]\n{modules}")).unwrap();
        let (drive, number) = (include_str!("driver.rs.in"), precision.name());
        let driver = format!("type Number = {number};\n{drive}\nfn main() {{\n{calls}}}");
        fs::write(folder.join("driver.rs"), driver).unwrap();
        run(folder, "rustc --edition 2021 -D warnings --crate-type lib models.rs");
        run(folder, "rustc --edition 2021 --extern models=libmodels.rlib driver.rs");
        trial::check_all(&trials, &run(folder, "./driver"), 0.0);
    }
}
