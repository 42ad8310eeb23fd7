use std::fs;

use model::{Kind, Output, Precision};
use serde_json::json;

use crate::{cases, run, trial};

#[test]
#[ignore = "needs Python"]
fn export_to_a_formula_agrees_in_python() {
    let (folder, mut trials, mut all) = (tempfile::tempdir().unwrap(), Vec::new(), Vec::new());
    for (index, mut case) in cases::all().into_iter().enumerate() {
        let (model, output) = (&case.model, &case.model.coding().output);
        let Some(formula) = model.formula() else { continue };
        // A formula is in double precision, and does not imitate an overflow.
        case.rows.retain(|row| row.iter().all(|value| value.is_nan() || value.abs() < 1e5));
        let cell = |row: &[f64; 4], index: usize| match &model.coding().inputs[index].kind {
            Kind::Categories(all) if !row[index].is_nan() => {
                let known = all.get(row[index] as usize).filter(|_| row[index] >= 0.0);
                json!(known.map_or("new", |it| &it.label))
            }
            _ => json!(row[index]),
        };
        let used = |row| Vec::from_iter(model.used_inputs().into_iter().map(|at| cell(row, at)));
        all.push(json!([formula, Vec::from_iter(case.rows.iter().map(used))]));
        let gives_no_scores =
            matches!(output, Output::Actions(_)) && output.first_class().is_some();
        let mut trial = trial::Trial::of(index, case, Precision::F64);
        if gives_no_scores {
            trial.keep_only_classes();
        }
        trials.push(trial);
    }
    assert!(trials.len() > 24);
    fs::write(folder.path().join("cases.json"), json!(all).to_string()).unwrap();
    fs::write(folder.path().join("formulas.py"), include_str!("formulas.py")).unwrap();
    trial::check_all(&trials, &run(folder.path(), "python3 formulas.py"), 2e-5);
}
