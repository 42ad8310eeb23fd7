//! Hand-checked cases: activations, refusals and DOT.

use ann_graph::{Activation::*, Evaluator, Network};

#[test]
fn the_papers_activations_give_hand_computed_values() {
    // x = (1, 2) and w = (0.5, −1), so S = −1.5 and ‖x − w‖² = 9.25.
    for (activation, expected) in
        [(Linear, -1.5), (Sigmoid, 0.182_425_5), (Gaussian, 0.009_803_655)]
    {
        let mut network = Network::new(2, 1, activation).unwrap();
        network.add_edge(network.input(0), network.output(0), 0.5).unwrap();
        network.add_edge(network.input(1), network.output(0), -1.0).unwrap();
        let value = Evaluator::new(&network).settle(&[1.0, 2.0]).unwrap()[0];
        assert!((value / expected - 1.0).abs() < 1e-6, "{activation:?} gave {value}");
    }
}

#[test]
fn a_self_loop_settles_in_three_sweeps_and_steps_one_at_a_time() {
    let mut network = Network::new(1, 1, Linear).unwrap();
    network.add_edge(network.input(0), network.output(0), 1.0).unwrap();
    network.add_edge(network.output(0), network.output(0), 0.5).unwrap();
    let mut evaluator = Evaluator::new(&network);
    assert_eq!(evaluator.settle(&[4.0]).unwrap(), [7.0]);
    evaluator.reset();
    assert_eq!([4.0, 0.0].map(|x| evaluator.step(&[x]).unwrap()[0]), [4.0, 2.0]);
    assert_eq!(evaluator.step(&[]).unwrap_err().to_string(), "expected 1 inputs, found 0");
}

#[test]
fn stored_networks_that_break_an_invariant_are_refused() {
    let output = r#"{"id":2,"activation":"linear"}"#;
    let edge = r#"{"from":0,"to":2,"weight":1}"#;
    for (nodes, edges, complaint) in [
        ("", "", "expected 1 output nodes"),
        (&format!("{output},{output}"), "", "node 2 is there twice"),
        (r#"{"id":2,"activation":"identity"}"#, "", "cannot be identity"),
        (output, &format!("{edge},{edge}"), "is there twice"),
        (output, r#"{"from":7,"to":2,"weight":1}"#, "node 7 is neither"),
        (output, r#"{"from":2,"to":0,"weight":1}"#, "node 0 is neither"),
    ] {
        let text = format!(r#"{{"inputs":1,"outputs":1,"nodes":[{nodes}],"edges":[{edges}]}}"#);
        let error = serde_json::from_str::<Network>(&text).unwrap_err().to_string();
        assert!(error.contains(complaint), "{error}");
    }
}

#[test]
fn names_stay_text_in_dot() {
    let mut network = Network::new(1, 1, Linear).unwrap();
    network.add_edge(network.input(0), network.output(0), 0.25).unwrap();
    let dot = network.to_dot(&["a\"];\n\\N &lt;"], &[]);
    assert!(dot.contains(r#"n0 [shape=box, label="a\"]; \\N &amp;lt;"];"#), "{dot}");
    assert!(dot.contains(r#"n0 -> n2 [label="0.25"];"#));
}
