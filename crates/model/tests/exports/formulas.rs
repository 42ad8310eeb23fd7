use std::fs;

use ann_graph::{Activation, Network};
use model::{Category, Coding, Format, Input, InputType, Layout, Mode, Model, Output, Precision};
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
            InputType::Categories(all) if !row[index].is_nan() => {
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

/// It gives 1 for the last label, and 0 for any other.
fn last_label(labels: &[String], first_line: u64) -> Model {
    let category =
        |label: &String| Category { label: label.clone(), share: 0.0, effects: Vec::new() };
    let input = Input::new("g", InputType::Categories(labels.iter().map(category).collect()));
    let mut coding = Coding::new(vec![input], Coding::plain(1, 1).output);
    let lines = [first_line, 99];
    coding.notation.layout = Some(Layout { columns: vec!["g".into()], lines, ..Layout::default() });
    let mut network = Network::new(labels.len(), 1, Activation::Linear).unwrap();
    network.add_edge(network.input(labels.len() - 1), network.output(0), 1.0).unwrap();
    Model::new(&network, coding, Mode::Settle).unwrap()
}

#[test]
#[ignore = "needs Python"]
fn export_to_python_takes_none_for_no_label() {
    let (folder, model) =
        (tempfile::tempdir().unwrap(), last_label(&["a".into(), "None".into()], 2));
    let script = model.formula().unwrap() + "\nprint(*(float(predict(g)) for g in [None, 'none']))";
    fs::write(folder.path().join("formula.py"), script).unwrap();
    assert_eq!(run(folder.path(), "python3 formula.py").trim(), "0.0 1.0");
}

#[test]
#[ignore = "needs Python"]
fn export_to_python_keeps_apart_labels_of_one_value() {
    let folder = tempfile::tempdir().unwrap();
    for (labels, wanted) in
        [(["1.1", "1.10"], "[0, 1, 0, 0, 0]"), (["01", "001"], "[0, 0, 0, 0, 1]")]
    {
        let call = "print([round(predict(g)) for g in [1.1, '1.10', 1, '01', '001']])";
        let script = last_label(&labels.map(String::from), 2).formula().unwrap() + call;
        fs::write(folder.path().join("formula.py"), script).unwrap();
        assert_eq!(run(folder.path(), "python3 formula.py").trim(), wanted);
    }
}

#[test]
fn a_spreadsheet_formula_reads_the_first_row_of_data_and_has_short_literals() {
    let model = last_label(&["a".into(), "b".repeat(300)], 3);
    assert_eq!(model.cells(), [("A3".to_owned(), "g")]);
    let formula = model.export(Precision::F64, Format::Spreadsheet, "m").unwrap();
    let literals = formula.split(|&byte| byte == b'"').skip(1).step_by(2);
    assert!((100..=255).contains(&literals.map(<[u8]>::len).max().unwrap()));
}
