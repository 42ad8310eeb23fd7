//! The spreadsheet formula, as LibreOffice evaluates it.

use std::fs;

use model::{Error, Format, InputType, Mode, Model, Output, Precision};
use serde_json::{Value, json};

use crate::{cases, run};

/// What a sheet holds for a value of an input.
fn cell(kind: &InputType, value: f64) -> Value {
    match kind {
        _ if value.is_nan() => Value::Null,
        InputType::Number(_) => json!(value),
        InputType::Date(_) => json!({ "days": value }),
        InputType::Time(_) => json!(value / 86_400.0),
        InputType::Categories(all) => {
            json!(all.get(value as usize).filter(|_| value >= 0.0).map_or("new", |it| &it.label))
        }
    }
}

/// The model without cycles or memory, and with as many edges as a cell has room for.
fn fitted(model: &Model) -> Option<(Model, String)> {
    [2, 4, 12].into_iter().rev().find_map(|most| {
        let mut network = model.network().clone();
        let last_output = network.output(network.outputs() - 1);
        network.retain_edges(|edge| {
            let incoming = model.network().incoming(edge.to);
            (edge.from < edge.to || edge.to <= last_output && edge.from > last_output)
                && (edge.from > last_output || edge.from <= model.network().bias())
                && incoming.iter().rev().take(most).any(|it| it.from == edge.from)
        });
        let model = Model::new(&network, model.coding().clone(), Mode::Settle).unwrap();
        match model.export(Precision::F64, Format::Spreadsheet, "m") {
            Err(Error::TooLong) => None,
            bytes => Some((model, String::from_utf8(bytes.unwrap()).unwrap())),
        }
    })
}

#[test]
#[ignore = "needs LibreOffice, and Python with openpyxl"]
fn export_to_a_spreadsheet_agrees_in_libreoffice_under_both_date_systems() {
    let (mut models, mut given) = (Vec::new(), Vec::new());
    for cases::Case { model, mut rows } in
        cases::all().into_iter().step_by(2).filter(|it| it.model.coding().sequence.is_none())
    {
        let Some((model, formula)) = fitted(&model) else { continue };
        rows.drain(..cases::USUAL / 2);
        rows.retain(|row| row.iter().all(|value| value.is_nan() || value.abs() < 1e5));
        let inputs = &model.coding().inputs;
        let cells = |row: &[f64; 4]| [0, 1, 2, 3].map(|at| cell(&inputs[at].kind, row[at]));
        given.push(json!([formula, Vec::from_iter(rows.iter().map(cells))]));
        models.push((model, rows));
    }
    let formulas = json!(given).to_string();
    for function in ["LN(", "EXP(", "SIN(", "MOD(", "DATE(", "86400", "FIND(", "<>", "CHAR("] {
        assert!(formulas.contains(function), "no formula has {function}");
    }
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("cases.json"), formulas).unwrap();
    fs::write(folder.path().join("sheet.py"), include_str!("sheet.py")).unwrap();
    let books: [Vec<Vec<Vec<Value>>>; 2] =
        serde_json::from_str(&run(folder.path(), "python3 sheet.py")).unwrap();

    for (sheet, (model, rows)) in books.iter().flat_map(|book| book.iter().zip(&models)) {
        assert_eq!(sheet.len(), rows.len());
        let (output, mut predictor) = (&model.coding().output, model.predictor());
        for (cells, row) in sheet.iter().zip(rows) {
            let prediction = predictor.predict(row).unwrap();
            let wanted = match (output, prediction.class.zip(output.first_class())) {
                (Output::Classes(all), Some((class, _))) => {
                    // A workbook has one kind of line break.
                    let plain =
                        |label: &str| label.replace("_x000D_", "").replace(['\r', '\n'], "");
                    assert_eq!(plain(cells[0].as_str().unwrap()), plain(&all.labels[class]));
                    continue;
                }
                (_, Some((class, first))) => vec![f64::from(first) + class as f64],
                _ => prediction.values.into(),
            };
            let agree = |(cell, wanted): (&Value, &f64)| {
                cell.as_f64().is_some_and(|it| (it - wanted).abs() <= 2e-5 * (1.0 + wanted.abs()))
            };
            assert!(
                cells.len() == wanted.len() && cells.iter().zip(&wanted).all(agree),
                "{row:?}: {cells:?}, not {wanted:?}"
            );
        }
    }
}
