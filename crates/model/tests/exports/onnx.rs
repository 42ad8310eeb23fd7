use std::fs;

use model::{Format, Output, Precision};

use crate::{
    c, cases, run,
    trial::{self, Trial},
};

const TOLERANCE: f64 = 1e-4;

/// The C export supplies the state before each step, so that rounding cannot pile up.
fn answers(trials: &[Trial], precision: Precision) -> String {
    let folder = c::prepare(trials, true);
    let (folder, mut names) = (folder.path(), String::new());
    let printed = c::on_host(folder, "cc -std=c99");
    let mut lines = trial::lines(&printed);
    for trial @ Trial { name, model, .. } in trials {
        let path = folder.join(name);
        let states = Vec::from_iter(trial.answers(&mut lines).into_iter().flat_map(|it| it.state));
        fs::write(path.with_extension("states"), states).unwrap();
        let onnx = model.export(precision, Format::Onnx, name).unwrap();
        fs::write(path.with_extension("onnx"), onnx).unwrap();
        let columns = model.compact(precision).map_or(vec![0, 1, 2, 3], |compact| {
            compact.inputs().iter().map(|port| port.input).collect()
        });
        let rows = trial.rows.iter().flat_map(|row| columns.iter().map(|&at| row[at]));
        let rows = Vec::from_iter(rows.flat_map(f64::to_le_bytes));
        fs::write(path.with_extension("rows"), rows).unwrap();
        names += &format!(" {name}");
    }
    fs::write(folder.join("driver.py"), include_str!("driver.py")).unwrap();
    run(folder, &format!("python3 driver.py {}{names}", precision.name()))
}

#[test]
#[ignore = "needs a C compiler, and Python with onnx and onnxruntime"]
fn export_to_onnx_agrees_a_step_at_a_time() {
    let trials = trial::all(Precision::F64);
    trial::check_all(&trials, &answers(&trials, Precision::F64), TOLERANCE);
}

#[test]
#[ignore = "needs a C compiler, and Python with onnx and onnxruntime"]
fn export_to_onnx_in_single_precision_agrees_on_rows_that_it_can_hold() {
    let trial = |(index, mut case): (_, cases::Case)| {
        let round = |it: &mut f64| *it = f64::from(it.clamp(-1e30, 1e30) as f32);
        case.rows.iter_mut().flatten().for_each(round);
        // Neither the ends of the narrow date's range nor a far date's waves fit in it.
        let ends = case.model.coding().inputs[2].kind.scaling().unwrap().range.unwrap();
        let date = &case.model.coding().inputs[2];
        case.rows
            .retain(|row| date.unmask(row[2]).is_nan() || (ends[0]..ends[1]).contains(&row[2]));
        Trial::of(index, case, Precision::F64)
    };
    let trials = Vec::from_iter(cases::all().into_iter().enumerate().map(trial));
    trial::check_all(&trials, &answers(&trials, Precision::F32), 10.0 * TOLERANCE);
}

/// Near 0, a prediction is the difference of two large numbers.
#[test]
#[ignore = "needs a C compiler, and Python with onnx and onnxruntime"]
fn export_to_onnx_agrees_to_a_share_of_a_large_targets_deviation() {
    let trial = |(index, cases::Case { model, rows })| {
        let mut coding = model.coding().clone();
        let Output::Numbers(all) = &mut coding.output else { return None };
        all.iter().all(|it| it.log_offset.is_none()).then_some(())?;
        all.iter_mut().for_each(|it| (it.shift, it.scale) = (1e5, 1e5));
        let model = model::Model::new(model.network(), coding, model.mode()).unwrap();
        Some(Trial::of(index, cases::Case { model, rows }, Precision::F64))
    };
    let mut trials = Vec::from_iter(cases::all().into_iter().enumerate().filter_map(trial));
    let printed = answers(&trials, Precision::F64);
    trials.iter_mut().for_each(|trial| trial.scale = 1e5);
    trial::check_all(&trials, &printed, TOLERANCE);
}
