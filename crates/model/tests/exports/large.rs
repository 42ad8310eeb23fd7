//! Exports grow no faster than their model.

use std::time::Instant;

use ann_graph::{Activation, Network};
use model::{Coding, Format, Input, Mode, Model, Precision};

/// A chain of linear nodes, each of which adds a column. Each feeds a tanh too, and the output reads
/// those and all the columns. The names make one and the same identifier.
fn chain(length: usize) -> Model {
    let mut network = Network::new(length, 1, Activation::Linear).unwrap();
    let (mut previous, output) = (network.bias(), network.output(0));
    for at in 0..length {
        let [sum, tanh] =
            [Activation::Linear, Activation::Tanh].map(|it| network.add_node(it).unwrap());
        let input = network.input(at);
        for (from, to) in
            [(input, sum), (previous, sum), (sum, tanh), (tanh, output), (input, output)]
        {
            network.add_edge(from, to, if to == output { 0.01 } else { 1.0 }).unwrap();
        }
        previous = sum;
    }
    let inputs = (0..length).map(|_| Input::number("?", 0.0, 1.0)).collect();
    let coding = Coding::new(inputs, Coding::plain(1, 1).output);
    Model::new(&network, coding, Mode::Settle).unwrap().with_other_ranges([-1.0, 1.0]).unwrap()
}

#[test]
fn tables_grow_with_the_model_and_not_with_its_square() {
    let size = |length| chain(length).export(Precision::F32, Format::C, "m").unwrap().len();
    assert!(size(2000) < 5 * size(500));

    let (model, row) = (chain(600), [0.001; 600]);
    let full = model.predictor().predict(&row).unwrap().values[0];
    let small = model.compact(Precision::F32).unwrap().predict(&row).unwrap().values[0];
    assert!((small / full - 1.0).abs() < 1e-4, "{small}, not {full}");
}

#[test]
fn a_formula_takes_time_in_proportion_to_its_columns() {
    let time = |length| {
        let model = chain(length);
        let once = |_| {
            let start = Instant::now();
            model.formula().unwrap();
            start.elapsed()
        };
        (0..3).map(once).min().unwrap()
    };
    // The square would be 1,600.
    assert!(time(8000) < 400 * time(200));
}

#[test]
fn columns_of_one_name_each_get_a_range() {
    assert!(chain(3).coding().inputs.iter().all(|input| input.seen == Some([-1.0, 1.0])));
}
