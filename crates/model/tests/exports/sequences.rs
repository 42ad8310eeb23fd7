//! Models of logs: states, delays, held inputs and a warm-up, in every export.

use std::{fs, path::Path};

use ann_graph::{Activation::*, Network, NodeId};
use model::{
    Category, Classes, Coding, Format, Framing, Input, InputType, Mode, Model, Output, Precision,
    Quantity, Sequence,
};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::{PRECISIONS, run};

const ROWS: usize = 400;
const UNMEASURED: f64 = -9999.0;

/// A voltage and a valve's position, and then both targets as they were measured.
type Row = [f64; 4];

fn coded(network: &Network, inputs: Vec<Input>, targets: &[(&str, f64, f64)]) -> Model {
    let quantity = |&(name, shift, scale): &(&str, f64, f64)| {
        let mut quantity = Quantity::new(name, shift, scale);
        quantity.seen = Some([shift - 3.0 * scale, shift + 3.0 * scale]);
        quantity
    };
    let output = Output::Numbers(targets.iter().map(quantity).collect());
    let sequence = Some(Sequence { warm_up: 20, ..Sequence::default() });
    Model::new(network, Coding { sequence, ..Coding::new(inputs, output) }, Mode::Step).unwrap()
}

fn volts() -> Input {
    Input { seen: Some([0.0, 24.0]), ..Input::number("volts", 10.0, 6.0) }
}

/// 60 edges, among all kinds of node that a search gives it.
pub(crate) fn plant() -> Model {
    let (rng, mut network) = (&mut Pcg64::seed_from_u64(3), Network::new(5, 2, Linear).unwrap());
    let kinds =
        [Tanh, Integrator, Delay(7), Silu, Integrator, Relu, Integrator, Delay(1), Integrator];
    for kind in kinds {
        let node = network.add_node(kind).unwrap();
        network.add_edge(network.input(rng.random_range(0..3)), node, 0.15).unwrap();
        network.add_edge(node, network.output(rng.random_range(0..2)), 0.6).unwrap();
        if kind == Integrator {
            network.add_edge(node, node, -0.15).unwrap();
            network.add_edge(network.input(rng.random_range(3..5)), node, 0.1).unwrap();
        }
    }
    while network.edges().len() < 60 {
        let (from, to) = (NodeId(rng.random_range(0..17)), NodeId(rng.random_range(6..17)));
        if !network.depends_on(from, to) {
            drop(network.add_edge(from, to, rng.random_range(-0.08..0.08)));
        }
    }
    let valve = ["shut", "open"].map(|label| Category {
        label: label.into(),
        share: 0.5,
        effects: Vec::new(),
    });
    let model = coded(
        &network,
        vec![volts(), Input::new("valve", InputType::Categories(valve.into()))],
        &[("heat", 300.0, 20.0), ("flow", -2.0, 0.5)],
    );
    let mut coding = model.coding().clone();
    coding.notation.styles.entry("heat".into()).or_default().sentinels = vec![UNMEASURED];
    Model::new(&network, coding, Mode::Step).unwrap()
}

/// A model of a log whose channels, targets, kinds of node and feedback are all drawn.
pub(crate) fn of_any(seed: u64) -> Model {
    let rng = &mut Pcg64::seed_from_u64(seed);
    let channel = |at| Input { name: format!("u{at}"), ..volts() };
    let inputs = Vec::from_iter((0..rng.random_range(1..6)).map(channel));
    let names = &["a", "b", "c", "d", "e"][..rng.random_range(1..6)];
    let has_classes = names.len() > 1 && rng.random_bool(0.4);
    let sources = inputs.len() + if has_classes { 0 } else { names.len() };
    let read = if rng.random() { sources } else { inputs.len() };

    let mut network = Network::new(sources, names.len(), Linear).unwrap();
    let kinds = [Integrator, Delay(3), Tanh, Silu, Relu, Ramp, Square];
    let kinds = Vec::from_iter(kinds.into_iter().filter(|_| rng.random_bool(0.3)));
    for at in 0..rng.random_range(1..16) {
        let kind = kinds.get(at % (kinds.len() + 1)).copied().unwrap_or(Integrator);
        let node = network.add_node(kind).unwrap();
        network.add_edge(network.input(rng.random_range(0..read)), node, 0.1).unwrap();
        network.add_edge(node, network.output(at % names.len()), 0.6).unwrap();
        if kind == Integrator {
            let leak = [0.6, 0.1, 0.001][rng.random_range(0..3)];
            network.add_edge(node, node, -leak).unwrap();
        }
    }

    if has_classes {
        let labels = names.iter().map(|&it| it.into()).collect();
        let hysteresis = if rng.random() { 0.5 } else { 0.0 };
        let framing = Framing { window: 100, whole: hysteresis == 0.0, hysteresis, group: None };
        let sequence = Some(Sequence { framing: Some(framing), ..Sequence::default() });
        let coding = Coding::new(inputs, Output::Classes(Classes::new("y", labels, true)));
        return Model::new(&network, Coding { sequence, ..coding }, Mode::Step).unwrap();
    }
    let targets = Vec::from_iter(names.iter().map(|&it| (it, 30.0, rng.random_range(1.0..20.0))));
    coded(&network, inputs, &targets)
}

/// It begins with missing inputs, and its targets are measured only now and then.
fn rows() -> Vec<Row> {
    let rng = &mut Pcg64::seed_from_u64(4);
    let row = |at: usize| {
        let row = [
            (at / 30 * 7 % 24) as f64,
            (at / 45 % 2) as f64,
            if at.is_multiple_of(7) { UNMEASURED } else { rng.random_range(280.0..320.0) },
            rng.random_range(-2.5..-1.5),
        ];
        std::array::from_fn(|column| {
            if at < 2 || rng.random_bool([0.2, 0.7][column / 2]) { f64::NAN } else { row[column] }
        })
    };
    (0..ROWS).map(row).collect()
}

fn predictions(model: &Model, precision: Precision) -> Vec<f64> {
    let (mut full, mut compact, mut found) =
        (model.predictor(), model.compact(precision).ok(), Vec::new());
    for row in rows() {
        if let Some(compact) = &mut compact {
            found.extend(compact.predict(&row[..2]).unwrap().values);
            compact.correct(&row[2..]).unwrap();
        } else {
            found.extend(full.predict(&row[..2]).unwrap().values);
            full.correct(&row[2..]).unwrap();
        }
    }
    found
}

/// The rows as a literal of the export's own numbers.
fn literal(model: &Model, precision: Precision, [open, close, nan]: [&str; 3]) -> String {
    let compact = model.compact(Precision::I16).ok().filter(|_| precision == Precision::I16);
    let cells = |row: Row| match &compact {
        Some(compact) => {
            let measured = compact.outputs().iter().zip(&row[2..]).map(|(unit, &it)| {
                if it.is_nan() || it == UNMEASURED { -32768.0 } else { unit.whole(it) }
            });
            Vec::from_iter(
                compact
                    .encode(&row[..2])
                    .unwrap()
                    .into_iter()
                    .chain(measured)
                    .map(|it| (it as i16).to_string()),
            )
        }
        None if precision == Precision::F32 => {
            row.map(|it| format!("{:?}", f64::from(it as f32)).replace("NaN", nan)).into()
        }
        None => row.map(|it| format!("{it:?}").replace("NaN", nan)).into(),
    };
    format!(
        "{open}{}{close}",
        String::from_iter(
            rows().into_iter().map(|row| format!("{open}{}{close},", cells(row).join(",")))
        )
    )
}

/// The largest difference between printed outputs and the model's own, in the targets' deviations.
fn difference(printed: &str, model: &Model, precision: Precision) -> f64 {
    let units = model
        .compact(precision)
        .map(|it| it.outputs().to_vec())
        .ok()
        .filter(|_| precision == Precision::I16);
    let value = |(at, text): (usize, &str)| {
        units.as_ref().map_or(text.parse().unwrap(), |it| it[at % 2].value(text.parse().unwrap()))
    };
    apart(
        &Vec::from_iter(printed.split_whitespace().enumerate().map(value)),
        &predictions(model, precision),
    )
}

fn apart(found: &[f64], expected: &[f64]) -> f64 {
    assert!(found.len() == 2 * ROWS && found.iter().all(|it| it.is_finite()));
    found
        .iter()
        .zip(expected)
        .zip([20.0, 0.5].iter().cycle())
        .map(|((a, b), scale)| (a - b).abs() / scale)
        .fold(0.0, f64::max)
}

fn export(model: &Model, precision: Precision, format: Format, path: &Path) {
    fs::write(path, model.export(precision, format, "model").unwrap()).unwrap();
}

#[test]
fn a_missing_input_holds_and_a_measurement_corrects_the_next_step() {
    // y = x, and x takes half of the coded input and a quarter of the last error.
    let mut network = Network::new(2, 1, Linear).unwrap();
    let state = network.add_node(Integrator).unwrap();
    for (from, to, weight) in [
        (network.input(0), state, 0.5),
        (network.input(1), state, 0.25),
        (state, network.output(0), 1.0),
    ] {
        network.add_edge(from, to, weight).unwrap();
    }
    let model = coded(&network, vec![volts()], &[("y", 100.0, 2.0)]);
    let (mut predictor, none) = (model.predictor(), f64::NAN);
    let found = [(none, none), (16.0, none), (none, 109.0), (10.0, none), (10.0, none)].map(
        |(volts, measured)| {
            let value = predictor.predict(&[volts]).unwrap().values[0];
            predictor.correct(&[measured]).unwrap();
            value
        },
    );
    assert_eq!(found, [100.0, 100.0, 101.0, 102.0, 104.0]);
}

#[test]
fn a_code_for_no_measurement_corrects_nothing() {
    let model = plant();
    let after = |heat: f64| {
        let mut predictor = model.predictor();
        predictor.predict(&[12.0, 0.0]).unwrap();
        predictor.correct(&[heat, f64::NAN]).unwrap();
        (0..3).map(|_| predictor.predict(&[12.0, 0.0]).unwrap().values.to_vec()).collect::<Vec<_>>()
    };
    assert_eq!(after(UNMEASURED), after(f64::NAN));
    assert_ne!(after(290.0), after(f64::NAN));
}

#[test]
fn the_small_precisions_follow_a_free_run() {
    let model = plant();
    let full = predictions(&model, Precision::F64);
    assert!(apart(&predictions(&model, Precision::F32), &full) < 1e-4);
    assert!(apart(&predictions(&model, Precision::I16), &full) < 0.01);
}

#[test]
fn a_slow_state_does_not_stick_in_fixed_point() {
    // Each step moves it by a quarter of its last bit at most.
    let (mut network, rate) = (Network::new(2, 1, Linear).unwrap(), 1.0 / 16_384.0);
    let state = network.add_node(Integrator).unwrap();
    for (from, to, weight) in [
        (network.input(0), state, rate),
        (state, state, -rate),
        (network.input(1), state, 0.5),
        (state, network.output(0), 1.0),
    ] {
        network.add_edge(from, to, weight).unwrap();
    }
    let model = coded(&network, vec![volts()], &[("y", 0.0, 1.0)]);
    let mut compact = model.compact(Precision::I16).unwrap();
    let last = (0..=16_384).map(|_| compact.predict(&[16.0]).unwrap().values[0]).reduce(|_, it| it);
    assert!((last.unwrap() - (1.0 - libm::exp(-1.0))).abs() < 1e-3, "{last:?}");
}

#[test]
fn a_state_may_cross_its_whole_range_in_one_step_of_fixed_point() {
    // The state is three times the last coded input, and the output a third of that.
    let mut network = Network::new(2, 1, Linear).unwrap();
    let state = network.add_node(Integrator).unwrap();
    for (from, to, weight) in [
        (network.input(0), state, 3.0),
        (state, state, -1.0),
        (state, network.output(0), 1.0 / 3.0),
    ] {
        network.add_edge(from, to, weight).unwrap();
    }
    let model = coded(&network, vec![volts()], &[("y", 0.0, 1.0)]);
    let mut compact = model.compact(Precision::I16).unwrap();
    for (volts, expected) in [(1.0, 0.0), (22.0, -1.5), (1.0, 2.0), (1.0, -1.5)] {
        assert!((compact.predict(&[volts]).unwrap().values[0] - expected).abs() < 1e-3);
    }
}

#[test]
#[ignore = "needs C compilers"]
fn export_to_c_and_rust_steps_and_warms_up_with_the_same_bits() {
    let (model, directory) = (plant(), tempfile::tempdir().unwrap());
    let folder = directory.path();
    for (precision, [c, c_state]) in
        PRECISIONS.into_iter().zip([["double", "float"], ["float"; 2], ["int16_t"; 2]])
    {
        export(&model, precision, Format::C, &folder.join("model.c"));
        let rows = literal(&model, precision, ["{", "}", "NAN"]);
        let main = format!(
            "#include <math.h>\n#include <stdio.h>\n#include \"model.c\"\nstatic const {c} rows[][4] = {rows};\n\
             int main(void) {{ {c_state} state[MODEL_STATE] = {{0}}; {c} out[2];\n\
             for (int i = 0; i < {ROWS}; i++) {{ model_step(state, rows[i], out); model_correct(state, rows[i] + 2);\n\
             printf(\"%.17g %.17g\\n\", (double)out[0], (double)out[1]); }} }}\n"
        );
        fs::write(folder.join("main.c"), main).unwrap();
        run(folder, "cc -std=c99 -Wall -Wextra -Wconversion -pedantic -Werror -c model.c");
        run(
            folder,
            "cc -std=c99 -O2 -fsanitize=undefined,address -fno-sanitize-recover=all main.c -o main",
        );
        assert_eq!(difference(&run(folder, "./main"), &model, precision), 0.0, "C, {precision:?}");

        export(&model, precision, Format::Rust, &folder.join("model.rs"));
        let name = precision.name();
        let rows = literal(&model, precision, ["[", "]", &format!("{name}::NAN")]);
        let main = format!(
            "mod model;\nfn main() {{ let (mut state, rows): (_, [[{name}; 4]; {ROWS}]) = ([Default::default(); model::STATE], {rows});\n\
             for [a, b, c, d] in rows {{ let out = model::step(&mut state, &[a, b]); model::correct(&mut state, &[c, d]);\n\
             println!(\"{{}} {{}}\", f64::from(out[0]), f64::from(out[1])); }} }}\n"
        );
        fs::write(folder.join("main.rs"), main).unwrap();
        run(folder, "rustc --edition 2021 -D warnings main.rs");
        assert_eq!(
            difference(&run(folder, "./main"), &model, precision),
            0.0,
            "Rust, {precision:?}"
        );
    }
    // The last was `i16`. It is linked with all that it calls.
    run(
        folder,
        "arm-none-eabi-gcc -mcpu=cortex-m0 -mthumb -Os -nostdlib -Wl,-e,model_step model.c -lgcc -o model.elf",
    );
    let sizes = run(folder, "arm-none-eabi-size model.elf");
    let flash: usize =
        sizes.lines().nth(1).unwrap().split_whitespace().next().unwrap().parse().unwrap();
    assert!(flash <= 1500, "{flash} bytes");
}

#[test]
#[ignore = "needs Python and onnxruntime"]
fn export_to_python_and_onnx_steps_and_warms_up_alike() {
    let (model, directory) = (plant(), tempfile::tempdir().unwrap());
    let (folder, rows) =
        (directory.path(), literal(&model, Precision::F64, ["[", "]", "float('nan')"]));
    export(&model, Precision::F64, Format::Python, &folder.join("model.py"));
    export(&model, Precision::F64, Format::Onnx, &folder.join("model.onnx"));
    let formula = "import model\nstate = {}\nfor volts, valve, *measured in rows:\n    \
        print(*model.step(state, volts, None if valve != valve else ['shut', 'open'][int(valve)]))\n    model.correct(state, *measured)\n";
    let onnx = "import numpy as np, onnxruntime\nsession = onnxruntime.InferenceSession('model.onnx')\n\
        state = np.zeros((1, session.get_inputs()[-1].shape[1]), np.float32)\nfor row in np.array(rows)[:, None]:\n    \
        out, state = session.run(None, {'inputs': row[:, :2], 'measured': row[:, 2:], 'state': state})\n    print(*out[0])\n";
    for script in [formula, onnx] {
        fs::write(folder.join("main.py"), format!("rows = {rows}\n{script}")).unwrap();
        assert!(
            difference(&run(folder, "python3 main.py"), &model, Precision::F64) < 1e-4,
            "{script}"
        );
    }
}
