//! A picture of a network, with signals running from left to right.

use std::collections::BTreeMap;

use ann_graph::{Activation, Edge, Network, NodeId, Role};

use crate::{
    Svg,
    colour::{BLUE, INK, RED},
    svg::{Anchor, Point},
    text::{self, escape},
};

/// More edges than this only make a solid block of ink.
const MAX_EDGES: usize = 400;
/// Deeper networks put several layers in one column.
const MAX_COLUMNS: usize = 16;
const RADIUS: f64 = 10.0;
const TOP: f64 = 66.0;

/// Draws the part of a network that reaches an output. Inputs and outputs past the end of the
/// given names are numbered. Pointing at an edge shows its weight.
pub fn network(title: &str, network: &Network, inputs: &[String], outputs: &[String]) -> Svg {
    let network = network.pruned();
    let name = |id: NodeId| match network.role(id) {
        Role::Input(i) => inputs.get(i).map_or(format!("input {}", i + 1), |s| text::shorten(s)),
        Role::Output(i) => outputs.get(i).map_or(format!("output {}", i + 1), |s| text::shorten(s)),
        Role::Bias => "bias".to_owned(),
        Role::Hidden => format!("node {id}"),
    };
    let mut edges = network.edges().to_vec();
    edges.sort_by(|a, b| a.weight.abs().total_cmp(&b.weight.abs()));
    let hidden_edges = edges.drain(..edges.len().saturating_sub(MAX_EDGES)).count();

    let columns = columns(&network, &edges);
    let label_room = |ids: &[NodeId]| 30.0 + text::width(ids.iter().map(|&id| name(id)));
    let (left, right) = (label_room(&columns[0]), label_room(&columns[columns.len() - 1]));
    let span = (64.0 * (columns.len() - 1) as f64).max((edges.len() as f64 * 9.0).min(780.0));
    let span = span.max(480.0 - left - right);
    let rows =
        |(index, ids): (usize, &Vec<_>)| ids.len() as f64 * if index == 0 { 16.0 } else { 34.0 };
    let depth = columns.iter().enumerate().map(rows).fold(220.0 + edges.len() as f64, f64::max);
    let places = places(&columns, &edges, (left, span), depth);

    let mut svg = Svg::new(title, left + span + right, TOP + depth + 14.0);
    draw_key(&mut svg, &network, hidden_edges);
    let strongest = edges.last().map_or(1.0, |edge| edge.weight.abs()).max(f32::MIN_POSITIVE);
    for edge in &edges {
        let strength = (edge.weight.abs() / strongest).sqrt();
        let (from, to) = (places[&edge.from], places[&edge.to]);
        let tip = format!("{} → {}: {}", name(edge.from), name(edge.to), edge.weight);
        svg.add(format!(
            r#"<path d="{}" fill="none" stroke="{}" stroke-width="{:.1}" opacity="{:.2}"{}><title>{}</title></path>"#,
            curve(from, to),
            if edge.weight < 0.0 { RED } else { BLUE },
            0.5 + 2.5 * strength,
            0.25 + 0.5 * strength,
            if to.0 <= from.0 { r#" stroke-dasharray="5 3""# } else { "" },
            escape(&tip),
        ));
    }
    for &id in &columns[0] {
        let (x, y) = places[&id];
        svg.dot((x, y), 4.0, INK, "");
        svg.text((x - 10.0, y), Anchor::End, &name(id));
    }
    for node in network.nodes() {
        let Some(&(x, y)) = places.get(&node.id) else { continue };
        draw_node(&mut svg, (x, y), node.activation, 1.0);
        if network.role(node.id) != Role::Hidden {
            svg.text((x + RADIUS + 10.0, y), Anchor::Start, &name(node.id));
        }
    }
    svg
}

/// The connected inputs, then the hidden nodes by their distance from those, then the outputs.
fn columns(network: &Network, edges: &[Edge]) -> Vec<Vec<NodeId>> {
    let mut layers: BTreeMap<NodeId, usize> =
        edges.iter().flat_map(|edge| [(edge.from, 0), (edge.to, 0)]).collect();
    let outputs: Vec<NodeId> = (0..network.outputs()).map(|index| network.output(index)).collect();
    layers.retain(|&id, _| !matches!(network.role(id), Role::Output(_)));
    for node in network.components().into_iter().flat_map(|component| component.nodes) {
        if layers.contains_key(&node.id) {
            let sources = edges.iter().filter(|edge| edge.to == node.id);
            let deepest = sources.filter_map(|edge| layers.get(&edge.from)).max();
            layers.insert(node.id, 1 + deepest.unwrap_or(&0));
        }
    }
    let deepest = layers.values().copied().max().unwrap_or(0);
    let hidden_columns = deepest.min(MAX_COLUMNS - 2);
    let mut columns = vec![Vec::new(); 1 + hidden_columns];
    for (id, layer) in layers {
        columns[(layer * hidden_columns).div_ceil(deepest.max(1))].push(id);
    }
    columns.push(outputs);
    columns
}

/// Spreads each column evenly. Hidden nodes are ordered by the mean height of their sources, which
/// avoids most crossings, and their columns are staggered so that long edges pass between them.
fn places(
    columns: &[Vec<NodeId>],
    edges: &[Edge],
    (left, span): (f64, f64),
    depth: f64,
) -> BTreeMap<NodeId, Point> {
    let mut places: BTreeMap<NodeId, Point> = BTreeMap::new();
    let last = columns.len() - 1;
    for (index, column) in columns.iter().enumerate() {
        let hidden = (1..last).contains(&index);
        let mut column = column.clone();
        if hidden {
            column.sort_by_cached_key(|&id| {
                let sources = edges.iter().filter(|edge| edge.to == id);
                let heights = sources.filter_map(|edge| Some(places.get(&edge.from)?.1));
                analysis::mean(heights).map(|height| height as i64)
            });
        }
        let offset = if hidden { [0.8, 0.2, 0.65, 0.35][index % 4] } else { 0.5 };
        let (x, pitch) = (left + span * index as f64 / last as f64, depth / column.len() as f64);
        let place = |(row, id)| (id, (x, TOP + (row as f64 + offset) * pitch));
        places.extend(column.into_iter().enumerate().map(place));
    }
    places
}

/// An edge leaves a node on its right and arrives on the left, so one that runs back makes a loop.
fn curve((x1, y1): Point, (x2, y2): Point) -> String {
    let (reach, lift) = match (x2 > x1, (x1, y1) == (x2, y2)) {
        (true, _) => ((x2 - x1) / 2.0, 0.0),
        (false, true) => (30.0, 34.0),
        (false, false) => (55.0, 24.0),
    };
    let (a, b, c, d) = (x1 + reach, y1 - lift, x2 - reach, y2 - lift);
    format!("M{x1:.0},{y1:.0}C{a:.0},{b:.0} {c:.0},{d:.0} {x2:.0},{y2:.0}")
}

/// A circle with the graph of its function inside.
fn draw_node(svg: &mut Svg, (x, y): Point, activation: Activation, scale: f64) {
    let graph = match activation {
        Activation::Identity | Activation::Linear => "M-5,5 5,-5",
        Activation::Sigmoid => "M-6,4C2,4 -2,-4 6,-4",
        Activation::Tanh => "M-6,4C2,4 -2,-4 6,-4M-6,0H6",
        Activation::Gaussian => "M-7,4C-2,4 -3,-5 0,-5S2,4 7,4",
        Activation::Relu => "M-6,3H0L5,-4",
        Activation::Silu => "M-6,2C-3,2 -2,5 0,3S3,-2 5,-5",
    };
    svg.add(format!(
        r##"<g transform="translate({x:.0} {y:.0}) scale({scale})" stroke="{INK}" stroke-width="1.3"><circle r="{RADIUS}" fill="#fff"/><path d="{graph}" fill="none"/><title>{}</title></g>"##,
        activation.name()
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
        let note = format!("The {hidden_edges} weakest connections are not drawn.");
        svg.text((12.0, 54.0), Anchor::Start, &note);
    }
}
