//! The small precisions against the full model.

use ann_graph::{Activation, Network};
use model::{
    Classes, Coding, Error, Format, Input, Mode, Model, Output, Precision, Quantity, Warp,
};

use crate::cases::{self, Case, SENTINELS, USUAL};

/// For each case, the largest difference on the usual rows, as a share of an output's spread.
fn differences(precision: Precision) -> Vec<f64> {
    let difference = |Case { model, mut rows }: Case| {
        let (mut full, mut compact) = (model.predictor(), model.compact(precision).unwrap());
        let (mut largest, mut size) = (0.0_f64, 1.0_f64);
        for row in &mut rows[..USUAL] {
            // What `f32` cannot be given is not its arithmetic's fault.
            row.iter_mut()
                .filter(|_| precision == Precision::F32)
                .for_each(|it| *it = f64::from(*it as f32));
            let (full, own) = (full.predict(row).unwrap(), compact.predict(row).unwrap());
            let odds = own.values.iter().map(|&it| libm::exp(it - own.values[0]));
            let shares = Vec::from_iter(odds.clone().map(|it| it / odds.clone().sum::<f64>()));
            let own = if model.coding().framing().is_some() { &shares } else { own.values };
            for (full, own) in full.values.iter().zip(own) {
                (largest, size) = (largest.max((full - own).abs()), size.max(full.abs()));
            }
        }
        // A memory that grows without end saturates in `i16`.
        (size < 100.0).then_some(largest / size)
    };
    let mut all = Vec::from_iter(cases::all().into_iter().filter_map(difference));
    assert!(all.len() > 75);
    all.sort_by(f64::total_cmp);
    all
}

#[test]
fn single_precision_is_close_to_the_full_model() {
    let all = differences(Precision::F32);
    assert!(all[all.len() / 2] < 1e-5 && all[all.len() - 1] < 1e-3, "{all:?}");
}

#[test]
fn fixed_point_is_close_to_the_full_model() {
    let all = differences(Precision::I16);
    assert!(all[all.len() / 2] < 1e-3 && all[all.len() - 1] < 2e-2, "{all:?}");
}

/// `y = 3x + 1`, trained from 0 to 10.
fn line(seen: Option<[f64; 2]>) -> Model {
    let mut network = Network::new(2, 1, Activation::Linear).unwrap();
    network.add_edge(network.input(1), network.output(0), 3.0).unwrap();
    let inputs =
        vec![Input::number("unread", 0.0, 1.0), Input { seen, ..Input::number("x", 0.0, 1.0) }];
    let coding = Coding::new(inputs, Output::Numbers(vec![Quantity::new("y", 1.0, 1.0)]));
    Model::new(&network, coding, Mode::Settle).unwrap()
}

#[test]
fn fixed_point_is_decimal_and_saturates() {
    let model = line(Some([0.0, 10.0]));
    let mut compact = model.compact(Precision::I16).unwrap();
    let rows = [2.5, 1e9, f64::NAN].map(|x| compact.encode(&[0.0, x]).unwrap());
    assert_eq!(rows, [[2500.0], [32_767.0], [-32_768.0]]);
    let mut predict = |x: f64| compact.predict(&[0.0, x]).unwrap().values[0];
    assert!((predict(2.5) - 8.5).abs() < 1e-9 && (predict(f64::NAN) - 1.0).abs() < 1e-9);
    let rising = Vec::from_iter((-400..=400).map(|x| predict(f64::from(x) / 4.0)));
    assert!(rising.is_sorted() && rising[800] > 45.0);
}

#[test]
fn fixed_point_follows_a_warped_column_to_the_end_of_its_range() {
    for (core, width) in [([0.001, 0.001], 0.001), ([0.0, 20.0], 5.0)] {
        let mut coding = line(Some([0.001, 3500.0])).coding().clone();
        coding.inputs[1].warp = Some(Warp { core, width });
        let model = Model::new(line(None).network(), coding, Mode::Settle).unwrap();
        let (mut full, mut whole) = (model.predictor(), model.compact(Precision::I16).unwrap());
        for row in [1.0, 30.0, 300.0, 3000.0].map(|x| [0.0, x]) {
            let [full, whole] =
                [full.predict(&row), whole.predict(&row)].map(|it| it.unwrap().values[0] - 1.0);
            assert!((whole / full - 1.0).abs() < 0.01, "{row:?}: {whole}, not {full}");
        }
    }
}

#[test]
fn a_sentinel_is_a_missing_value_in_each_precision() {
    for Case { model, rows } in cases::all() {
        for (at, _) in
            model.coding().inputs.iter().enumerate().filter(|it| !it.1.sentinels.is_empty())
        {
            let predict = |value: f64| {
                let mut row = rows[0];
                row[at] = value;
                let small = [Precision::F32, Precision::I16].map(|precision| {
                    model.compact(precision).unwrap().predict(&row).unwrap().values.to_vec()
                });
                (model.predictor().predict(&row).unwrap().values.to_vec(), small)
            };
            SENTINELS.into_iter().for_each(|it| assert_eq!(predict(it), predict(f64::NAN)));
        }
    }
}

#[test]
fn the_tables_own_missing_numbers_are_sentinels_and_a_model_without_any_pays_nothing() {
    let plain = line(Some([0.0, 10.0]));
    let mut coding = plain.coding().clone();
    coding.notation.missing = ["-9.9", "none", "-999"].map(String::from).into();
    let model = Model::new(plain.network(), coding, Mode::Settle).unwrap();
    let text = |model: &Model, precision| {
        String::from_utf8(model.export(precision, Format::C, "m").unwrap()).unwrap()
    };
    for precision in [Precision::F32, Precision::I16] {
        let mut compact = model.compact(precision).unwrap();
        for x in [-9.9, -999.0] {
            assert!((compact.predict(&[0.0, x]).unwrap().values[0] - 1.0).abs() < 1e-6);
        }
    }
    let whole = model.compact(Precision::I16).unwrap();
    assert_eq!([-9.9, -999.0].map(|x| whole.encode(&[0.0, x]).unwrap()), [[-9900.0], [-32_768.0]]);
    assert!(text(&model, Precision::I16).contains("[-9.9, -999.0] count as missing; give -32768"));
    for precision in crate::PRECISIONS {
        assert!(
            text(&model, precision).contains("unmask")
                && !text(&plain, precision).contains("unmask")
        );
    }
}

#[test]
fn fixed_point_never_guesses_a_range() {
    let refused = line(None).export(Precision::I16, Format::C, "m");
    assert!(matches!(refused, Err(Error::NoRange(name)) if name == "x"));
    let given = line(None).with_other_ranges([0.0, 10.0]).unwrap();
    assert_eq!(given, line(Some([0.0, 10.0])));
    assert!(line(None).with_range("z", [0.0, 1.0]).is_err());
}

#[test]
fn small_exports_name_no_wider_type() {
    for Case { model, .. } in cases::all() {
        for format in [Format::C, Format::Rust] {
            let has = |precision, words: &[&str]| {
                let text =
                    String::from_utf8(model.export(precision, format, "m").unwrap()).unwrap();
                words.iter().any(|word| text.contains(word))
            };
            assert!(
                has(Precision::F64, &["double", "f64"]) && !has(Precision::F32, &["double", "f64"])
            );
            assert!(!has(Precision::I16, &["double", "f64", "float", "f32"]));
        }
    }
}

#[test]
fn an_output_that_is_a_ramp_is_clipped_before_the_softmax() {
    let mut network = Network::new(1, 3, Activation::Ramp).unwrap();
    network.add_edge(network.input(0), network.output(0), 2.0).unwrap();
    network.add_edge(network.output(0), network.output(1), -0.5).unwrap();
    let classes = Classes::new("y", ["a", "b", "c"].map(String::from).into(), true);
    let input = Input { seen: Some([-3.0, 3.0]), ..Input::number("x", 0.0, 1.0) };
    let coding = Coding::new(vec![input], Output::Classes(classes));
    let model = Model::new(&network, coding, Mode::Settle).unwrap();
    let expected = libm::exp(1.0) / (libm::exp(1.0) + libm::exp(-0.5) + 1.0);
    for precision in [Precision::F32, Precision::I16] {
        let found = model.compact(precision).unwrap().predict(&[2.0]).unwrap().values[0];
        assert!((found - expected).abs() < 2e-3, "{found} {expected}");
    }
}

#[test]
fn a_sketch_catches_a_sentinel_that_sixteen_bits_cannot_hold() {
    let plain = line(Some([0.0, 10.0]));
    let mut coding = plain.coding().clone();
    coding.inputs[1].sentinels = vec![-9999.0];
    let model = Model::new(plain.network(), coding, Mode::Settle).unwrap();
    let sketch = model.export(Precision::I16, Format::Arduino, "m").unwrap();
    let line = "if (at == 0 && (float)value == -9999.0f) value = NAN;";
    assert!(String::from_utf8(sketch).unwrap().contains(line));
}
