//! The export to ONNX.
//!
//! Every node is a column with one value a row. Its edges are added one by one, because a matrix
//! product would sum them in another order, and the sweeps of a cycle are unrolled.

mod coding;
mod graph;
mod proto;

use std::collections::BTreeMap;

use ann_graph::{Activation, MAX_VALUE, Node, NodeId, SETTLE_SWEEPS};
use prost::Message;

use self::{
    coding::{decode, encode, unmask},
    graph::{Graph, Value},
    proto::{DOUBLE, Entry, FLOAT, INT64, OperatorSet},
};
use super::Interface;
use crate::{
    Action, Mode, Model, Output, Precision,
    action::{placed, scale_and_shift},
};

/// The column of each input that is read, and of the first.
type Columns = BTreeMap<usize, Value>;

/// The newest value of each node.
type Values = BTreeMap<NodeId, Value>;

pub(super) fn export(interface: &Interface, name: &str) -> Vec<u8> {
    let (model, real) =
        (interface.model, if interface.precision == Precision::F64 { DOUBLE } else { FLOAT });
    let mut graph = Graph { proto: proto::Graph { name: name.into(), ..Default::default() }, real };
    let inputs = graph.add_input("inputs", real, interface.inputs.len());
    let used = model.used_inputs();
    let ports =
        interface.inputs.iter().enumerate().filter(|(at, it)| *at == 0 || used.contains(&it.input));
    let columns = Columns::from_iter(ports.map(|(at, port)| {
        let column = graph.column(&inputs, at);
        (port.input, unmask(&mut graph, column, &model.sentinels(port.input)))
    }));
    let mut values = start(&mut graph, model, &columns);
    for component in model.network().components() {
        let settles = component.cyclic && model.mode() == Mode::Settle;
        for _ in 0..if settles { SETTLE_SWEEPS } else { 1 } {
            for &node in &component.nodes {
                let value = fire(&mut graph, model, node, &values);
                values.insert(node.id, value);
            }
        }
    }
    finish(&mut graph, model, &values, &columns);

    let coding = serde_json::to_string(model.coding()).expect("a coding has no map to fail on");
    let onnx = proto::Model {
        // The pair that ONNX 1.8 introduced, which runtimes have long supported.
        ir_version: 7,
        opset_import: OperatorSet { version: 13 },
        producer_name: "ne0".into(),
        domain: "ne0".into(),
        doc_string: interface.manual().join("\n"),
        graph: graph.proto,
        metadata_props: vec![Entry { key: "coding".into(), value: coding }],
    };
    onnx.encode_to_vec()
}

/// The inputs and the bias, and what the other nodes hold before they first fire.
fn start(graph: &mut Graph, model: &Model, columns: &Columns) -> Values {
    let (network, mut values) = (model.network(), Values::new());
    for (id, (input, feature)) in model.used_features() {
        values.insert(network.input(id), encode(graph, feature, &columns[&input]));
    }

    // Made from an input, so as to have its number of rows.
    let any = columns.values().next().cloned().unwrap_or_default();
    let never = graph.apply("Less", &[&any, &any]);
    let zeros = graph.cast(&never, FLOAT);
    values.insert(network.bias(), graph.floats("Add", &zeros, &[1.0]));

    let steps = model.mode() == Mode::Step;
    let state = steps.then(|| graph.add_input("state", FLOAT, network.nodes().len()));
    for (index, node) in network.nodes().iter().enumerate() {
        let value = state.as_ref().map_or(zeros.clone(), |state| graph.column(state, index));
        values.insert(node.id, value);
    }
    values
}

fn fire(graph: &mut Graph, model: &Model, node: Node, values: &Values) -> Value {
    let activation = model.activation(node);
    let mut sum = None;
    for edge in model.network().incoming(node.id) {
        let term = if activation == Activation::Gaussian {
            let offset = graph.floats("Sub", &values[&edge.from], &[edge.weight]);
            graph.apply("Mul", &[&offset, &offset])
        } else {
            graph.floats("Mul", &values[&edge.from], &[edge.weight])
        };
        sum = Some(sum.map_or(term.clone(), |sum| graph.apply("Add", &[&sum, &term])));
    }
    let Some(sum) = sum else {
        return graph.floats("Mul", &values[&model.network().bias()], &[0.0]);
    };
    match activation {
        Activation::Identity | Activation::Linear => {
            graph.floats("Clip", &sum, &[-MAX_VALUE, MAX_VALUE])
        }
        Activation::Relu => graph.floats("Clip", &sum, &[0.0, MAX_VALUE]),
        Activation::Sigmoid => graph.apply("Sigmoid", &[&sum]),
        Activation::Tanh => graph.apply("Tanh", &[&sum]),
        Activation::Silu => {
            let gate = graph.apply("Sigmoid", &[&sum]);
            let gated = graph.apply("Mul", &[&sum, &gate]);
            graph.floats("Clip", &gated, &[-MAX_VALUE, MAX_VALUE])
        }
        Activation::Gaussian => {
            let exponent = graph.floats("Mul", &sum, &[-0.5]);
            graph.apply("Exp", &[&exponent])
        }
    }
}

fn finish(graph: &mut Graph, model: &Model, values: &Values, columns: &Columns) {
    let network = model.network();
    let width = Some(network.outputs());
    let outputs = (0..network.outputs()).map(|index| &values[&network.output(index)]);
    match &model.coding().output {
        Output::Numbers(quantities) => {
            let unscale = |(output, quantity)| decode(graph, quantity, output, columns);
            let columns: Vec<Value> = outputs.zip(quantities).map(unscale).collect();
            let numbers = graph.concat(columns.iter());
            graph.add_output("outputs", numbers, graph.real, width);
        }
        output @ Output::Actions(actions) if output.first_class().is_none() => {
            let outputs: Vec<&Value> = outputs.collect();
            let columns: Vec<Value> =
                placed(actions).map(|(start, it)| act(graph, it, &outputs[start..])).collect();
            let actions = graph.concat(columns.iter());
            graph.add_output("outputs", actions, graph.real, Some(columns.len()));
        }
        output => {
            let mut scores = graph.concat(outputs);
            let mut class = graph.apply_with("ArgMax", &[&scores], &[("axis", 1), ("keepdims", 0)]);
            if let Some(first) = output.first_class().filter(|&first| first != 0) {
                class = graph.integer("Add", &class, first.into());
            }
            if model.has_softmax() {
                scores = graph.apply_with("Softmax", &[&scores], &[("axis", 1)]);
            }
            let scores = graph.widen(&scores);
            if let Some((positive, threshold)) = model.decision_threshold() {
                class = class_by_threshold(graph, &scores, positive, threshold);
            }
            graph.add_output("outputs", scores, graph.real, width);
            graph.add_output("class", class, INT64, None);
        }
    }
    if model.mode() == Mode::Step {
        let state = graph.concat(network.nodes().iter().map(|node| &values[&node.id]));
        graph.add_output("next_state", state, FLOAT, Some(network.nodes().len()));
    }
}

/// The class of each row, of two, by a threshold on the probability of the positive one.
fn class_by_threshold(
    graph: &mut Graph,
    probabilities: &Value,
    positive: usize,
    threshold: f64,
) -> Value {
    let probability = graph.column(probabilities, positive);
    let no = graph.reals("Less", &probability, &[threshold]);
    let yes = graph.apply("Not", &[&no]);
    let flags = if positive == 1 { [no, yes] } else { [yes, no] }.map(|it| graph.cast(&it, FLOAT));
    let flags = graph.concat(flags.iter());
    graph.apply_with("ArgMax", &[&flags], &[("axis", 1), ("keepdims", 0)])
}

/// An action, whose own outputs are the first of these.
fn act(graph: &mut Graph, action: &Action, outputs: &[&Value]) -> Value {
    match *action {
        Action::Range { bounds, .. } => {
            let (scale, shift) = scale_and_shift(bounds);
            let x = graph.widen(outputs[0]);
            let x = graph.reals("Mul", &x, &[scale]);
            let x = graph.reals("Add", &x, &[shift]);
            graph.reals("Clip", &x, &bounds)
        }
        Action::Choice { first, ref labels, .. } => {
            let scores = graph.concat(outputs[..labels.len()].iter().copied());
            let index = graph.apply_with("ArgMax", &[&scores], &[("axis", 1)]);
            let index = graph.widen(&index);
            graph.reals("Add", &index, &[first.into()])
        }
        Action::Switch { .. } => {
            let is_on = graph.floats("Greater", outputs[0], &[0.0]);
            graph.widen(&is_on)
        }
    }
}
