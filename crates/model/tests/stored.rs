//! The model's file: the fixture of each format, and what else may be given in its place.

use ann_graph::{Activation, Network};
use model::{Coding, Decimal, Error, Format, Input, MAX_FILE_BYTES, Mode, Model};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

const FORMAT_1: &str = include_str!("fixtures/format-1.json");
const FORMAT_4: &str = include_str!("fixtures/format-4.json");

#[test]
fn format_1_predicts_what_was_worked_out_by_hand() {
    let model = Model::from_json(FORMAT_1.as_bytes()).unwrap();
    // The row, and by how much the output for "yes" exceeds that for "no".
    let cases = [
        ([14.0, 19_100.0, 0.0], (2.0 - 1.0) + 2.0 * 0.75 - 0.5),
        ([1e300, 19_000.0, 1.0], 5.0 - 2.0 * 0.25 - 0.5),
        ([f64::NAN, f64::NAN, f64::NAN], -3.0 - 0.5),
        ([10.0, 19_000.0, -1.0], -0.5),
    ];
    let mut predictor = model.predictor();
    for (row, lead) in cases {
        let prediction = predictor.predict(&row).unwrap();
        let yes = 1.0 / (1.0 + libm::exp(-lead));
        assert_eq!(prediction.class, Some(usize::from(lead > 0.0)));
        assert!((prediction.values[1] - yes).abs() < 1e-6, "{row:?}: {prediction:?}");
    }
    assert!(matches!(predictor.predict(&[1.0]), Err(Error::Count { expected: 3, found: 1, .. })));
    let names = ["mass", "mass is missing", "laid", "colour = blue", "colour = red"];
    assert_eq!(model.coding().feature_names(), names);
}

#[test]
fn format_1_migrates_and_format_4_keeps_the_notation() {
    let read = |json: &str| Model::from_json(json.as_bytes()).unwrap();
    let old = read(&FORMAT_1.replace(r#""missing""#, r#""decimal_comma": true, "missing""#));
    let new = read(FORMAT_4);
    for model in [&old, &new] {
        let notation = &model.coding().notation;
        assert_eq!(notation.missing, ["-999"]);
        assert_eq!(notation.styles["mass"].decimal, Some(Decimal::Comma));
        assert_eq!(read(&model.to_json()), *model);
    }
    assert_eq!((old.network(), &old.coding().inputs), (new.network(), &new.coding().inputs));

    let value = |json: &str| serde_json::from_str::<serde_json::Value>(json).unwrap();
    assert_eq!(value(&new.to_json())["coding"], value(FORMAT_4)["coding"]);
    assert_eq!(read(&FORMAT_4.replace(r#""unit""#, r#""later": 1, "unit""#)), new);
}

#[test]
fn a_model_uses_the_inputs_that_reach_an_output() {
    let coding = Model::from_json(FORMAT_4.as_bytes()).unwrap().coding().clone();
    assert_eq!(coding.columns(), [0, 0, 1, 2, 2]);

    let mut network = Network::new(5, 2, Activation::Linear).unwrap();
    let dead_end = network.add_node(Activation::Linear).unwrap();
    network.add_edge(network.input(2), dead_end, 1.0).unwrap();
    for from in [network.input(4), network.input(3), network.bias()] {
        network.add_edge(from, network.output(0), 1.0).unwrap();
    }
    network.add_edge(network.input(1), network.output(1), 1.0).unwrap();
    assert_eq!(Model::new(&network, coding, Mode::Settle).unwrap().used_inputs(), [0, 2]);
}

#[test]
fn a_model_that_steps_remembers_and_keeps_every_bit_in_its_file() {
    let mut network = Network::new(1, 1, Activation::Linear).unwrap();
    network.add_edge(network.input(0), network.output(0), 0.1).unwrap();
    network.add_edge(network.output(0), network.output(0), 1.0).unwrap();
    let mut coding = Coding::plain(1, 1);
    coding.inputs[0] = Input::number("x", 0.1 + 0.2, 1.0 / 3.0);
    let model = Model::new(&network, coding, Mode::Step).unwrap();
    assert_eq!(Model::from_json(model.to_json().as_bytes()).unwrap(), model);

    let mut predictor = model.predictor();
    let first = predictor.predict(&[2.0]).unwrap().values[0];
    assert_eq!(predictor.predict(&[2.0]).unwrap().values, [2.0 * first]);
}

#[test]
fn a_file_that_is_no_model_is_named_with_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.json");
    let cases = [
        (String::new(), "not an ne0 model"),
        (FORMAT_1[..500].to_owned(), "damaged"),
        (r#"{"name": "something else"}"#.to_owned(), "not an ne0 model"),
        ("[".repeat(100_000), "not an ne0 model"),
        (r#"{"ne0_model": 6, "new": true}"#.to_owned(), "use a newer ne0"),
        (FORMAT_1.replace(r#""scale": 2.0"#, r#""scale": 0"#), r#"coding of "mass""#),
        (FORMAT_1.replace("true\n", "false\n"), "expected 4 inputs"),
        (" ".repeat(MAX_FILE_BYTES + 1), "256 MiB"),
    ];
    for (content, cause) in cases {
        std::fs::write(&path, content).unwrap();
        let message = Model::load(&path).unwrap_err().to_string();
        assert!(message.contains("mine.json") && message.contains(cause), "{message}");
    }
}

#[test]
fn a_damaged_file_is_refused_or_still_runs() {
    let mut rng = Pcg64::seed_from_u64(1);
    let (mut refused, mut opened) = (0, 0);
    for _ in 0..5_000 {
        let mut bytes = FORMAT_4.as_bytes().to_vec();
        let at = rng.random_range(0..bytes.len());
        let pieces = ["", "9", "-", "e38", "e308", "99999999999", "\"", "]", "null", "\u{0}"];
        let piece = pieces[rng.random_range(0..pieces.len())];
        bytes.splice(at..at + rng.random_range(0..2), piece.bytes());
        let Ok(model) = Model::from_json(&bytes) else {
            refused += 1;
            continue;
        };
        opened += 1;
        let mut predictor = model.predictor();
        let prediction = predictor.predict(&[1e308, -1e308, 1.0]).unwrap();
        assert!(prediction.values.iter().all(|p| (0.0..=1.0).contains(p)), "{prediction:?}");
        for format in [Format::Onnx, Format::C, Format::Rust, Format::Dot] {
            model.export(model::Precision::F64, format, "m").unwrap();
        }
    }
    assert!(refused > 100 && opened > 100, "{refused} refused, {opened} opened");
}

#[test]
fn actions_keep_to_their_bounds_their_numbers_and_a_mask() {
    use model::{Action, Coding, Mode, Output};
    let choice = Action::Choice { name: "gear".into(), first: 5, labels: vec![String::new(); 2] };
    let range = Action::Range { name: "force".into(), bounds: [0.0, 3.0] };
    let actions = vec![range, choice, Action::Switch { name: "horn".into() }];
    let mut network = ann_graph::Network::new(1, 4, ann_graph::Activation::Linear).unwrap();
    for (output, weight) in [1.0, 1.0, -1.0, 1.0].into_iter().enumerate() {
        network.add_edge(network.input(0), network.output(output), weight).unwrap();
    }
    let coding = Coding { output: Output::Actions(actions), ..Coding::plain(1, 4) };
    let json = Model::new(&network, coding, Mode::Settle).unwrap().to_json();
    let model = Model::from_json(json.as_bytes()).unwrap();
    let mut predictor = model.predictor();
    assert_eq!(predictor.predict(&[925.0]).unwrap().values, [3.0, 5.0, 1.0]);
    assert_eq!(predictor.predict(&[-0.5]).unwrap().values, [0.75, 6.0, 0.0]);
    let masked = predictor.predict_among(&[925.0], &[true, false, true, true]).unwrap();
    assert_eq!(masked.values, [3.0, 6.0, 1.0]);
    assert!(predictor.predict_among(&[1.0], &[true]).is_err());
}
