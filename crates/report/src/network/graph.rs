//! A network as nodes and lines, with signals running from left to right.

use std::collections::BTreeMap;

use ann_graph::{Edge, Network, NodeId, Role};

use super::{Drawing, RADIUS, TOP, colour, draw_node};
use crate::{
    Svg,
    colour::INK,
    svg::{Anchor, Point},
    text,
};

/// Deeper networks put several layers in one column.
const MAX_COLUMNS: usize = 16;

pub(super) fn draw(drawing: &Drawing) -> Svg {
    let (Drawing { network, edges, .. }, name) = (drawing, |id| drawing.name(id));
    let columns = columns(network, edges);
    let label_room = |ids: &[NodeId]| 30.0 + text::width(ids.iter().map(|&id| name(id)));
    let (left, right) = (label_room(&columns[0]), label_room(&columns[columns.len() - 1]));
    let span = (64.0 * (columns.len() - 1) as f64).max(edges.len() as f64 * 9.0);
    let span = span.max(480.0 - left - right);
    let rows =
        |(index, ids): (usize, &Vec<_>)| ids.len() as f64 * if index == 0 { 16.0 } else { 34.0 };
    let depth = columns.iter().enumerate().map(rows).fold(220.0 + edges.len() as f64, f64::max);
    let places = places(&columns, edges, (left, span), depth);

    let mut svg = drawing.canvas(left + span + right, TOP + depth + 14.0);
    for edge in edges {
        let strength = drawing.strength(edge);
        let (from, to) = (places[&edge.from], places[&edge.to]);
        svg.add(format!(
            r#"<path d="{}" fill="none" stroke="{}" stroke-width="{:.1}" opacity="{:.2}"{}><title>{}</title></path>"#,
            curve(from, to),
            colour(edge),
            0.5 + 2.5 * strength,
            0.25 + 0.5 * strength,
            if to.0 <= from.0 { r#" stroke-dasharray="5 3""# } else { "" },
            drawing.tip(edge),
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
