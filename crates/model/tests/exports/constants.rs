//! The names of C's and Rust's constants.

use ann_graph::{Activation, Network};
use model::{Category, Classes, Coding, Format, Input, InputType, Mode, Model, Output, Precision};

/// Each constant of a classifier as `NAME=value`, if its name has this start.
fn constants(inputs: Vec<Input>, classes: &[&str], precision: Precision, start: &str) -> String {
    let labels = classes.iter().map(|&it| it.into()).collect();
    let coding = Coding::new(inputs, Output::Classes(Classes::new("y", labels, true)));
    let mut network = Network::new(coding.width(), classes.len(), Activation::Linear).unwrap();
    for input in 0..coding.width() {
        network.add_edge(network.input(input), network.output(0), 1.0).unwrap();
    }
    let model = Model::new(&network, coding, Mode::Settle).unwrap();
    let header = String::from_utf8(model.export(precision, Format::Header, "m").unwrap()).unwrap();
    let lines = header.lines().filter_map(|line| line.trim().strip_prefix("M_"));
    let found = lines.filter_map(|line| Some(line.strip_prefix(start)?.replace([' ', ','], "")));
    Vec::from_iter(found).join(" ")
}

fn categories(name: &str, labels: &[&str]) -> Input {
    let category =
        |label: &&str| Category { label: (*label).into(), share: 0.1, effects: Vec::new() };
    Input::new(name, InputType::Categories(labels.iter().map(category).collect()))
}

#[test]
fn no_constant_reads_as_another_labels() {
    for (labels, wanted) in [
        (&["-1", "0", "1"][..], "MINUS_1=0 0=1 1=2"),
        (&["-2.5", "3"], "MINUS_2_5=0 3=1"),
        (&["A+", "A-", "A", "B+"], "A_PLUS=0 A_MINUS=1 A=2 B=3"),
        (&["<=50K", ">50K"], "LT_EQ_50K=0 GT_50K=1"),
        (&["C++", "C#", "C", "C 2"], "C_PLUS_PLUS=0 C_HASH=1 C=2 C_2=3"),
        (&["1.5", "1-5", ".5", "5"], "1_DOT_5=0 1_MINUS_5=1 DOT_5=2 5=3"),
        (&["Co", "CO", "co at 1"], "CO_AT_0=0 CO_AT_1_AT_1=1 CO_AT_1=2"),
        (&["高", "0", "µm", "m"], "U9AD8=0 0=1 U00B5_M=2 M=3"),
        (&["a+", "a", "a plus"], "A_PLUS_AT_0=0 A=1 A_PLUS_AT_2=2"),
    ] {
        let inputs = || vec![categories("g", labels)];
        assert_eq!(constants(inputs(), labels, Precision::F64, "CLASS_"), wanted);
        assert_eq!(constants(inputs(), labels, Precision::F64, "G_"), wanted);
    }
}

#[test]
fn no_constant_reads_as_another_columns() {
    let inputs = || vec![categories("class", &["2", "1"])];
    assert_eq!(constants(inputs(), &["1", "2"], Precision::F64, "CLASS_"), "1=0 2=1");
    assert_eq!(constants(inputs(), &["1", "2"], Precision::F64, "IS_CLASS_"), "2=0 1=1");

    let number = |name| Input { seen: Some([0.0, 1.0]), ..Input::number(name, 0.0, 1.0) };
    let found =
        constants(["x decimals", "x"].map(number).into(), &["a", "b"], Precision::I16, "INPUT_");
    assert_eq!(found, "X_DECIMALS_AT_0=0 X_DECIMALS_AT_0_DECIMALS=4 X=1 X_DECIMALS=4");
}
