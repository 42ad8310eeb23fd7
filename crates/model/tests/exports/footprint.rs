//! How much room a small export takes on a microcontroller.

use std::fs;

use ann_graph::{Activation, Network};
use model::{Classes, Coding, Format, Input, Mode, Model, Output, Precision, Quantity};

use crate::{
    c::{self, M0, M4F},
    cases, run, sequences, trial,
};

/// 30 edges on 8 columns, through four hidden nodes.
fn model(output: Output, activations: [Activation; 4]) -> Model {
    let input =
        |at| Input { seen: Some([-9.0, 30.0]), ..Input::number(format!("x{at}"), 4.0, 7.0) };
    let outputs = output.names().len();
    let mut network = Network::new(8, outputs, Activation::Linear).unwrap();
    let hidden = activations.map(|it| network.add_node(it).unwrap());
    for (at, &node) in hidden.iter().enumerate() {
        network.add_edge(node, network.output(at % outputs), 0.7).unwrap();
    }
    for at in 0..26 {
        let weight = 0.1 + at as f32 / 17.0;
        network.add_edge(network.input(at % 8), hidden[at / 8], weight).unwrap();
    }
    Model::new(&network, Coding::new((0..8).map(input).collect(), output), Mode::Settle).unwrap()
}

/// The bytes of flash with all that it calls, and those of its state and stack.
fn linked(model: &Model, precision: Precision, compiler: &str) -> [usize; 2] {
    let (folder, source) =
        (tempfile::tempdir().unwrap(), model.export(precision, Format::C, "m").unwrap());
    let folder = folder.path();
    fs::write(folder.join("m.c"), &source).unwrap();
    run(folder, &format!("{compiler} -Os -fstack-usage -c m.c"));
    run(folder, &format!("{compiler} -nostartfiles --specs=nano.specs -Wl,-e,0 m.o -o m"));

    let symbols = run(folder, "arm-none-eabi-nm m");
    assert!(!symbols.contains("__aeabi_d") && !symbols.contains("__aeabi_f"), "{symbols}");
    let numbers = |text: &str| {
        Vec::from_iter(text.split([' ', '\t', ',', '\n']).filter_map(|it| it.parse::<usize>().ok()))
    };
    assert_eq!(
        numbers(&run(folder, "arm-none-eabi-size m.o"))[1..3],
        [0, 0],
        "it has variables of its own"
    );
    // All frames together, which no chain of calls can pass.
    let stack: usize = numbers(&fs::read_to_string(folder.join("m.su")).unwrap()).iter().sum();
    let state =
        String::from_utf8_lossy(&source).split_once("M_STATE = ").map_or(0, |it| numbers(it.1)[0]);
    [numbers(&run(folder, "arm-none-eabi-size m"))[0], stack + 2 * state]
}

#[test]
#[ignore = "needs arm-none-eabi-gcc"]
fn export_to_a_cortex_m_fits_a_kilobyte_without_floating_point_routines() {
    use Activation::{Relu, Sigmoid, Silu, Tanh};
    let number = Output::Numbers(vec![Quantity::new("y", 3.0, 2.0)]);
    let classes =
        Output::Classes(Classes::new("y", ["a", "b", "c"].map(String::from).into(), true));
    for model in [number, classes].map(|it| model(it, [Tanh, Silu, Relu, Sigmoid])) {
        assert_eq!(model.network().edges().len(), 30);
        for (precision, compiler) in [(Precision::F32, M4F), (Precision::I16, M0)] {
            let [flash, stack] = linked(&model, precision, compiler);
            assert!(flash <= 1024 && stack <= 128, "{flash}, {stack}");
        }
    }
}

#[test]
#[ignore = "needs arm-none-eabi-gcc"]
fn export_to_a_cortex_m0_never_passes_its_estimate_and_is_usually_near_it() {
    let larger = (0..40)
        .map(|at| cases::of_signals(88 + 17 * at))
        .chain((56..200).step_by(9).map(cases::of_any));
    let models =
        cases::all().into_iter().chain(larger).map(|it| it.model).chain([sequences::plant()]);
    let models = models.chain((0..80).map(sequences::of_any));
    let ratio = |model: Model| {
        let (estimate, [flash, ram]) =
            (model.footprint().unwrap(), linked(&model, Precision::I16, M0));
        assert!(
            flash <= estimate.flash && ram <= estimate.ram,
            "{flash} and {ram}, for {estimate:?}"
        );
        100 * estimate.flash / flash
    };
    // Only a model of a table is ever given short weights.
    let short = cases::all().into_iter().map(|it| it.model).filter(|it| it.mode() == Mode::Settle);
    let models = models.chain(short.map(|it| it.with_short_weights(true)));
    let mut percents = Vec::from_iter(models.map(ratio));
    percents.sort_unstable();
    assert!(percents[percents.len() / 2] < 115, "{percents:?}");
}

#[test]
#[ignore = "needs arm-none-eabi-gcc and qemu-system-arm"]
fn export_to_a_cortex_m0_takes_about_as_many_instructions_as_it_says() {
    let (mut trials, mut percents) = (trial::all(Precision::I16), Vec::new());
    trials.iter_mut().for_each(|it| it.rows.truncate(4));
    for trials in trials.chunks(40) {
        let folder = c::prepare(trials, false);
        // This logs each instruction with the name of its function, which no two models may share.
        let compiler = format!("{M0} -fno-ipa-icf");
        c::on_cortex_m(folder.path(), &compiler, "microbit -singlestep -d exec,nochain -D log");
        let log = fs::read_to_string(folder.path().join("log")).unwrap();
        for trial in trials {
            let count = log.matches(&format!("] {}_", trial.name)).count() / trial.rows.len();
            percents.push(100 * trial.model.instructions().unwrap() / count);
        }
    }
    percents.sort_unstable();
    assert!(percents.iter().all(|it| (75..=130).contains(it)), "{percents:?}");
    assert!((95..=105).contains(&percents[percents.len() / 2]), "{percents:?}");
}
