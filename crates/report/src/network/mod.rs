//! A picture of a network: a graph while lines can be followed, and otherwise a matrix.

mod graph;
mod matrix;

use std::collections::BTreeMap;

use ann_graph::{Activation, Aggregation, Edge, Network, NodeId, Role};

use crate::{
    Svg,
    colour::{BLUE, INK, RED},
    svg::{Anchor, Point, path},
    text::{self, escape},
};

/// The most edges of a graph, and the most nodes that they start from.
const GRAPH_EDGES: usize = 48;
const GRAPH_SOURCES: usize = 24;
/// Only this many of the strongest edges are drawn.
const MAX_EDGES: usize = 600;
const RADIUS: f64 = 10.0;
const TOP: f64 = 66.0;

/// What both kinds of picture show.
struct Drawing<'a> {
    title: &'a str,
    network: Network,
    /// From the weakest to the strongest.
    edges: Vec<Edge>,
    inputs: &'a [String],
    outputs: &'a [String],
    /// Each hidden node's number, in the order of evaluation.
    hidden: BTreeMap<NodeId, usize>,
}

/// Draws the part of a network that reaches an output. Inputs and outputs past the end of the
/// given names are numbered. Pointing at an edge shows its weight.
pub fn network(title: &str, network: &Network, inputs: &[String], outputs: &[String]) -> Svg {
    let network = network.pruned();
    let mut edges = network.edges().to_vec();
    edges.sort_by(|a, b| a.weight.abs().total_cmp(&b.weight.abs()));
    edges.drain(..edges.len().saturating_sub(MAX_EDGES));
    let nodes = network.components().into_iter().flat_map(|it| it.nodes).map(|node| node.id);
    let hidden = nodes.filter(|&id| network.role(id) == Role::Hidden).zip(1..).collect();
    let drawing = Drawing { title, network, edges, inputs, outputs, hidden };
    let is_small =
        drawing.edges.len() <= GRAPH_EDGES && drawing.ends(|it| it.from).len() <= GRAPH_SOURCES;
    if is_small { graph::draw(&drawing) } else { matrix::draw(&drawing) }
}

impl Drawing<'_> {
    fn name(&self, id: NodeId) -> String {
        let named = |names: &[String], index: usize, kind: &str| {
            names.get(index).map_or(format!("{kind} {}", index + 1), |name| text::shorten(name))
        };
        match self.network.role(id) {
            Role::Input(index) => named(self.inputs, index, "input"),
            Role::Output(index) => named(self.outputs, index, "output"),
            Role::Bias => "bias".to_owned(),
            // The states come last, and are numbered apart, as in a formula.
            Role::Hidden if self.network.is_state(id) => {
                let others = self.network.hidden().iter().filter(|it| !it.activation.is_state());
                format!("x{}", self.hidden[&id] - others.count())
            }
            Role::Hidden => format!("h{}", self.hidden[&id]),
        }
    }

    /// The nodes at one end of the edges: inputs, the bias, hidden nodes and outputs.
    fn ends(&self, end: fn(&Edge) -> NodeId) -> Vec<NodeId> {
        let mut ids = Vec::from_iter(self.edges.iter().map(end));
        let is_output = |id| matches!(self.network.role(id), Role::Output(_));
        ids.sort_by_key(|&id| (is_output(id), self.hidden.get(&id), id));
        ids.dedup();
        ids
    }

    /// From 0 to 1.
    fn strength(&self, edge: &Edge) -> f32 {
        let strongest = self.edges.last().map_or(1.0, |it| it.weight.abs());
        (edge.weight.abs() / strongest.max(f32::MIN_POSITIVE)).sqrt()
    }

    /// Escaped.
    fn tip(&self, edge: &Edge) -> String {
        escape(&format!("{} → {}: {}", self.name(edge.from), self.name(edge.to), edge.weight))
    }

    fn canvas(&self, width: f64, height: f64) -> Svg {
        let mut svg = Svg::new(self.title, width.max(480.0), height);
        draw_key(&mut svg, &self.network, self.network.edges().len() - self.edges.len());
        svg
    }
}

fn colour(edge: &Edge) -> &'static str {
    if edge.weight < 0.0 { RED } else { BLUE }
}

/// A circle with the graph of its function inside, or the sign of a state.
fn draw_node(svg: &mut Svg, (x, y): Point, activation: Activation, scale: f64) {
    let value = |x: f32| match activation.aggregation() {
        Aggregation::WeightedSum => activation.apply(x),
        Aggregation::SquaredDistance => activation.apply(x * x),
    };
    let curve = Vec::from_iter((-6..=6).map(|x| (f64::from(x), f64::from(value(x as f32 / 2.0)))));
    let (low, high) = curve.iter().fold((0.0, 0.0), |(a, b), &(_, y)| (y.min(a), y.max(b)));
    let place = |&(x, y): &Point| (x, 4.0 - 8.0 * (y - low) / (high - low));
    // An axis tells a function that is centred on 0 from one of the same shape.
    let axis = if low < -0.9 * high { "M-6,0H6" } else { "" };
    let graph = match activation {
        // An integral sign, and a step that comes late.
        Activation::Integrator => "M3,-5Q0,-7 0,0T-3,5".into(),
        Activation::Delay(_) => "M-6,3H2V-3H6".into(),
        _ => path(&Vec::from_iter(curve.iter().map(place))) + axis,
    };
    svg.add(format!(
        r##"<g transform="translate({x:.0} {y:.0}) scale({scale})" stroke="{INK}" stroke-width="1.3"><circle r="{RADIUS}" fill="#fff"/><path d="{graph}" fill="none"/><title>{activation}</title></g>"##
    ));
}

fn draw_key(svg: &mut Svg, network: &Network, hidden_edges: usize) {
    let mut x = 12.0;
    for (colour, label) in [(BLUE, "weight > 0"), (RED, "weight < 0")] {
        svg.stroke(&[(x, 37.0), (x + 12.0, 37.0)], colour, 2.5, "");
        svg.text((x + 16.0, 37.0), Anchor::Start, label);
        x += 80.0;
    }
    let used: BTreeMap<&str, Activation> =
        network.nodes().iter().map(|node| (node.activation.name(), node.activation)).collect();
    for (name, activation) in used {
        draw_node(svg, (x + 7.0, 37.0), activation, 0.7);
        svg.text((x + 18.0, 37.0), Anchor::Start, name);
        x += 24.0 + text::width([name]);
    }
    if hidden_edges > 0 {
        let note = format!("The {hidden_edges} weakest edges are not drawn.");
        svg.text((12.0, 54.0), Anchor::Start, &note);
    }
}
