//! A network as a Hinton diagram: a row for each source, and a column for each node that it feeds.

use std::collections::BTreeMap;

use ann_graph::NodeId;

use super::{Drawing, TOP, colour, draw_node};
use crate::{Svg, colour::GRID, svg::Anchor, text};

const CELL: f64 = 17.0;
/// Long lists of sources are cut into blocks side by side, as far as this width allows.
const PAGE: f64 = 980.0;
const LEAST_ROWS: usize = 16;

pub(super) fn draw(drawing: &Drawing) -> Svg {
    let (sources, targets) = (drawing.ends(|it| it.from), drawing.ends(|it| it.to));
    let widest = |ids: &[NodeId]| text::width(ids.iter().map(|&id| drawing.name(id)));
    let (left, top) = (24.0 + widest(&sources), TOP + 30.0 + widest(&targets));
    let across = CELL * targets.len() as f64;
    let pitch = left + across + 12.0;
    let rows = sources.len().div_ceil(((PAGE / pitch) as usize).max(1)).max(LEAST_ROWS);
    let (blocks, height) = (sources.chunks(rows), CELL * rows.min(sources.len()) as f64);
    let mut svg = drawing.canvas(pitch * blocks.len() as f64, (top + height + 14.0).max(220.0));
    svg.text(
        (12.0, TOP + 2.0),
        Anchor::Start,
        "Rows feed columns. A square's area is the weight's size.",
    );

    let activations =
        BTreeMap::from_iter(drawing.network.nodes().iter().map(|it| (it.id, it.activation)));
    let mut starts = BTreeMap::new();
    for (block, own) in blocks.enumerate() {
        let x = pitch * block as f64 + left;
        for (row, &id) in own.iter().enumerate() {
            let y = top + CELL * (row as f64 + 0.5);
            svg.stroke(&[(x, y), (x + across, y)], GRID, 1.0, "");
            svg.text((x - 6.0, y), Anchor::End, &drawing.name(id));
            starts.insert(id, (x, y));
        }
        for (column, id) in targets.iter().enumerate() {
            let x = x + CELL * (column as f64 + 0.5);
            svg.stroke(&[(x, top), (x, top + CELL * own.len() as f64)], GRID, 1.0, "");
            draw_node(&mut svg, (x, top - 9.0), activations[id], 0.7);
            svg.turned_text((x, top - 20.0), Anchor::Start, &drawing.name(*id), 90);
        }
    }
    let columns = BTreeMap::from_iter(targets.iter().zip(0_u32..));
    for edge in &drawing.edges {
        let ((x, y), side) =
            (starts[&edge.from], 2.5 + (CELL - 4.0) * f64::from(drawing.strength(edge)));
        let x = x + CELL * (f64::from(columns[&edge.to]) + 0.5);
        svg.add(format!(
            r#"<rect x="{:.1}" y="{:.1}" width="{side:.1}" height="{side:.1}" fill="{}"><title>{}</title></rect>"#,
            x - side / 2.0,
            y - side / 2.0,
            colour(edge),
            drawing.tip(edge),
        ));
    }
    svg
}
