//! Random models and awkward rows to try the exports on.

use ann_graph::{Activation, Network, NodeId};
use model::{
    Action, Aspect, Calibration, Category, Classes, Coding, Framing, Input, InputType, Mode, Model,
    Output, Quantity, Scaling, Sequence, Trend, Warp,
};
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_pcg::Pcg64;

/// Ends a string, a comment and a line in every language, and then tries to be code.
pub(crate) const HOSTILE: &str = "\"; */ %s <b> ??/\n#error é\r\u{202e}{0} \\";

/// How many of a case's rows have no extremes.
pub(crate) const USUAL: usize = 20;

/// They stand for a missing value in every third model. `i16` can hold only the first.
pub(crate) const SENTINELS: [f64; 2] = [-9.5, -9999.0];

pub(crate) struct Case {
    pub(crate) model: Model,
    pub(crate) rows: Vec<[f64; 4]>,
}

/// Every kind of output in both modes, with networks from edgeless to dense with cycles.
pub(crate) fn all() -> Vec<Case> {
    let mut all = Vec::from_iter(
        (0..56).map(of_any).chain((56..80).map(of_table)).chain((80..88).map(of_signals)),
    );
    all.iter_mut().skip(1).step_by(3).for_each(add_sentinels);
    all
}

pub(crate) fn of_any(seed: usize) -> Case {
    let mut rng = Pcg64::seed_from_u64(seed as u64);
    let coding = Coding::new(inputs(seed), output(seed / 2 % 7));
    let network = network(&mut rng, coding.width(), coding.output.names().len(), seed / 7 * 7);
    let model = Model::new(&network, coding, [Mode::Settle, Mode::Step][seed % 2]).unwrap();
    Case { model, rows: rows(&mut rng) }
}

fn add_sentinels(Case { model, rows }: &mut Case) {
    let mut coding = model.coding().clone();
    for (at, input) in coding.inputs[..3].iter_mut().enumerate() {
        input.sentinels = SENTINELS.into();
        for sentinel in SENTINELS {
            let mut row = rows[at];
            row[at] = sentinel;
            rows.push(row);
        }
    }
    let masked = Model::new(model.network(), coding, model.mode()).unwrap();
    *model = masked.with_short_weights(model.has_short_weights());
}

/// What a fit may add: warps, a calendar, look-up tables, logarithms, floors, trends, thresholds and
/// weights of one byte.
fn of_table(seed: usize) -> Case {
    let mut rng = Pcg64::seed_from_u64(seed as u64);
    let mut inputs = inputs(0);
    inputs[0].warp = Some(Warp { core: [-1.0, [-1.0, 0.5, 2.0][seed % 3]], width: 0.75 });
    let years = Scaling { shift: 0.0, scale: 300.0, range: Some([-400.0, 500.0]) };
    let aspects = vec![Aspect::Value, Aspect::Season, Aspect::Weekday, Aspect::Hour];
    inputs[2] = Input {
        aspects,
        seen: Some([-900.0, 900.0]),
        ..Input::new("class", InputType::Date(years))
    };

    if let (InputType::Categories(all), 1) = (&mut inputs[3].kind, seed / 2 % 2) {
        all.iter_mut().for_each(|it| it.effects = vec![4.0 * it.share - 1.0, -it.share]);
    }

    let trends = vec![Trend { input: 2, range: [-400.0, 500.0], slope: 1e-3, step: 0.4 }];
    let calibration =
        Calibration { bias: 0.1, ceiling: Some(-5.0), trends, ..Calibration::default() };
    let numbers = Output::Numbers(vec![
        Quantity { log_offset: Some(0.0), ..Quantity::new(HOSTILE, 1.0, 0.3) },
        Quantity { log_offset: Some(2.0), floor: Some(0.0), ..Quantity::new("b", 1.0, 0.3) },
        Quantity { floor: Some(-7.5), calibration, ..Quantity::new("c", -7.0, 2.5) },
    ]);
    let two = Classes::new("y", [HOSTILE, "b"].map(String::from).into(), true);
    let cut = Classes { positive: Some(seed % 2), threshold: Some(0.3), ..two };
    let coding =
        Coding::new(inputs, if seed.is_multiple_of(3) { Output::Classes(cut) } else { numbers });

    let mut network = network(&mut rng, coding.width(), coding.output.names().len(), 49);
    network.retain_edges(|edge| edge.from < edge.to);
    let output = network.output(coding.output.names().len() - 1);
    let _ = network.add_edge(network.input(3), output, 0.5);
    for hidden in network.hidden().to_vec() {
        network.retain_edges(|edge| {
            edge.to != hidden.id
                || edge.from < NodeId(coding.width() as u32 + 1)
                || edge.from > output
        });
        network.add_edge(hidden.id, output, 0.4).unwrap();
    }
    let mut rows = rows(&mut rng);
    rows[..USUAL].iter_mut().for_each(|row| row[2] = rng.random_range(-900.0..900.0));
    let model = Model::new(&network, coding, Mode::Settle).unwrap();
    Case { model: model.with_short_weights(seed % 8 == 3), rows }
}

/// Resonators, rectifiers and running means under a linear head, for streams and for whole recordings.
pub(crate) fn of_signals(seed: usize) -> Case {
    use Activation::{Integrator, Linear, Ramp, Relu, Square};
    let rng = &mut Pcg64::seed_from_u64(seed as u64);
    let inputs =
        Vec::from_iter(inputs(0).into_iter().map(|it| Input { flag_missing: false, ..it }));
    let labels =
        Vec::from_iter([HOSTILE, "b", "c", "d"][..2 + seed % 3].iter().map(|&it| it.into()));
    let (window, whole) = ([20, 1000][seed % 2], seed.is_multiple_of(4));
    let framing = Framing { window, whole, hysteresis: if whole { 0.0 } else { 0.5 }, group: None };
    let sequence = Some(Sequence { framing: Some(framing), ..Sequence::default() });
    let coding = Coding {
        sequence,
        ..Coding::new(inputs, Output::Classes(Classes::new("y", labels, true)))
    };

    let mut network = Network::new(coding.width(), coding.output.names().len(), Linear).unwrap();
    for at in 0..1 + seed % 5 * (seed / 88 % 8 + 1) {
        let kinds = [Integrator, Integrator, [Relu, Ramp, Square][(seed + at) % 3], Integrator];
        let [band, low, size, mean] = kinds.map(|it| network.add_node(it).unwrap());
        let (source, output) = (
            network.input(rng.random_range(0..coding.width())),
            network.output(at % network.outputs()),
        );
        let (coupling, rate) =
            (rng.random_range(0.2..0.6), rng.random_range(2.0..10.0) / window as f32);
        for (from, to, weight) in [
            (source, band, 0.3),
            (band, band, -0.7),
            (low, band, -coupling),
            (band, low, coupling),
            (band, size, 1.0),
            (size, mean, rate),
            (mean, mean, -rate),
            (mean, output, 3.0),
            (band, output, 2.0),
        ] {
            network.add_edge(from, to, weight).unwrap();
        }
    }
    Case { model: Model::new(&network, coding, Mode::Step).unwrap(), rows: rows(rng) }
}

fn inputs(seed: usize) -> Vec<Input> {
    let category =
        |(label, share): (&str, f32)| Category { label: label.into(), share, effects: Vec::new() };
    let categories = [("a", 0.5), (HOSTILE, 0.3), ("-", 0.1)].map(category).to_vec();
    let limited = Scaling { shift: -1.5, scale: 2.0, range: Some([-20.0, 10.0]) };
    // A spread of minutes, which single precision would lose.
    let date = Scaling { shift: 19_000.0, scale: 0.001, range: Some([18_999.99, 19_000.01]) };
    let when = [InputType::Date(date), InputType::Time(date)][seed / 2 % 2].clone();
    vec![
        Input { seen: Some([-3.0, 3.0]), ..Input::number("plain", 0.0, 1.0) },
        Input { flag_missing: true, ..Input::new(HOSTILE, InputType::Number(limited)) },
        Input::new("when", when),
        Input { flag_missing: true, ..Input::new("kind", InputType::Categories(categories)) },
    ]
}

fn output(kind: usize) -> Output {
    let names = [HOSTILE, "b", "c"].map(String::from);
    let choice = |first| Action::Choice { name: HOSTILE.into(), first, labels: names.to_vec() };
    match kind {
        0 => Output::Numbers(names.map(|name| Quantity::new(name, -7.0, 2.5)).into()),
        1 | 2 => Output::Classes(Classes::new(HOSTILE, names.into(), kind == 1)),
        3 => Output::Actions(names.map(|name| Action::Range { name, bounds: [-0.4, 3.0] }).into()),
        4 => Output::Actions(vec![choice(5)]),
        5 => Output::Actions(vec![choice(-1)]),
        _ => Output::Actions(vec![choice(-1), Action::Switch { name: "on".into() }, choice(2)]),
    }
}

fn network(rng: &mut Pcg64, inputs: usize, outputs: usize, edges: usize) -> Network {
    use Activation::{Gaussian, Linear, Relu, Sigmoid, Silu, Tanh};
    let activations = [Gaussian, Linear, Relu, Sigmoid, Tanh, Silu];
    let mut network = Network::new(inputs, outputs, Linear).unwrap();
    network
        .set_activation(network.output(2.min(outputs - 1)), *activations.choose(rng).unwrap())
        .unwrap();
    for _ in 0..edges / 7 {
        network.add_node(*activations.choose(rng).unwrap()).unwrap();
    }
    while network.edges().len() < edges {
        let from = NodeId(rng.random_range(0..=inputs + network.nodes().len()) as u32);
        let to = network.nodes().choose(rng).unwrap().id;
        if network.weight(from, to).is_none() {
            network.add_edge(from, to, rng.random_range(-1.5..1.5)).unwrap();
        }
    }
    // Several choices show no scores, so a near tie could not be told from a fault. Biases part them.
    for index in (0..outputs).filter(|_| outputs > 3) {
        let _ = network.add_edge(network.bias(), network.output(index), 0.1 + index as f32 / 10.0);
    }
    network
}

fn rows(rng: &mut Pcg64) -> Vec<[f64; 4]> {
    let extremes = [0.0, -1.0, 2.5, 3.0, f64::NAN, 1e9, -1e30, 1e300, f64::NEG_INFINITY];
    let row = |index: usize| {
        let usual = [
            rng.random_range(-3.0..3.0),
            rng.random_range(-6.0..3.0),
            rng.random_range(18_999.998..19_000.002),
            f64::from(rng.random_range(0..3)),
        ];
        // The extremes come last, since a network that steps may never forget them.
        let odds = if index < USUAL { 0.0 } else { 0.4 };
        usual
            .map(|value| if rng.random_bool(odds) { *extremes.choose(rng).unwrap() } else { value })
    };
    let mut rows: Vec<[f64; 4]> = (0..50).map(row).collect();
    rows.extend(extremes.map(|value| [value; 4]));
    rows
}
