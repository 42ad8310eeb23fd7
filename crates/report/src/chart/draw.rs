//! Laying out and drawing a chart.

use std::collections::BTreeSet;

use super::{Chart, Layer, Mark, axis::Scale};
use crate::{
    Svg,
    colour::{self, GRID, MUTED},
    svg::{Anchor, Point, path},
    text,
};

const LEGEND_ROW: f64 = 16.0;

/// The plotting area: each scale with the pixels between which it runs.
struct Frame {
    x: Scale,
    y: Scale,
    across: (f64, f64),
    up: (f64, f64),
}

impl Chart {
    /// Draws the chart.
    pub fn svg(&self) -> Svg {
        let points = || self.layers.iter().flat_map(|layer| &layer.points);
        let is_sideways = self.y.category_count().is_some();
        let reach = |applies: bool| self.reach.iter().copied().filter(move |_| applies);
        let x = self.x.fit(points().map(|p| p.0).chain(reach(is_sideways)));
        let y = self.y.fit(points().map(|p| p.1).chain(reach(!is_sideways)));
        let (width, height) = self.size;
        let legend = self.legend();
        let top = legend.last().map_or(36.0, |(_, (_, y))| y + LEGEND_ROW);
        let rows = self.y.category_count().unwrap_or(0) as f64;
        let height = (height + top - 36.0 - LEGEND_ROW)
            .max(height)
            .max(top + 44.0 + rows * (10.0 + 7.0 * self.names.len() as f64));
        let mut svg = Svg::new(&self.title, width, height);
        if points().next().is_none() {
            svg.text((width / 2.0, height / 2.0), Anchor::Middle, "No data");
            return svg;
        }

        for (series, (x, y)) in legend {
            svg.rect((x, y - 5.0), (x + 10.0, y + 5.0), colour::series(series));
            svg.text((x + 14.0, y), Anchor::Start, &self.names[series]);
        }
        let label_room = if self.y.label.is_empty() { 18.0 } else { 34.0 };
        let left = label_room + text::width(y.ticks.iter().map(|tick| &tick.1));
        let bottom = height - 44.0;
        let up = if rows > 0.0 { (top, bottom) } else { (bottom, top) };
        let frame = Frame { x, y, across: (left, width - 22.0), up };
        self.draw_axes(&mut svg, &frame);
        for layer in self.layers.iter().filter(|layer| !layer.points.is_empty()) {
            self.draw_layer(&mut svg, &frame, layer);
        }
        svg
    }

    /// The position of each named series' key, in rows under the title.
    fn legend(&self) -> Vec<(usize, Point)> {
        let (mut x, mut y) = (12.0, 37.0);
        let named = self.names.iter().enumerate().filter(|(_, name)| !name.is_empty());
        let place = |(series, name)| {
            let width = 24.0 + text::width([name]);
            if x + width > self.size.0 {
                (x, y) = (12.0, y + LEGEND_ROW);
            }
            x += width;
            (series, (x - width, y))
        };
        named.map(place).collect()
    }

    fn draw_axes(&self, svg: &mut Svg, frame: &Frame) {
        let (left, right) = frame.across;
        let (top, bottom) = (frame.up.0.min(frame.up.1), frame.up.0.max(frame.up.1));
        for (value, label) in &frame.y.ticks {
            let y = frame.y.place(*value, frame.up);
            svg.stroke(&[(left, y), (right, y)], GRID, 1.0, "");
            svg.text((left - 6.0, y), Anchor::End, label);
        }
        let mut free_from = 0.0;
        for (value, label) in &frame.x.ticks {
            let (x, half) = (frame.x.place(*value, frame.across), text::width([label]) / 2.0);
            let reach = if self.y.category_count().is_some() { top } else { bottom };
            let colour = if reach == top && *value != 0.0 { GRID } else { MUTED };
            svg.stroke(&[(x, reach), (x, bottom + 4.0)], colour, 1.0, "");
            // It keeps clear of the other axis's lowest label, and within the picture.
            let x = x.max(left + half - 4.0).min(self.size.0 - half);
            if x - half >= free_from {
                svg.text((x, bottom + 13.0), Anchor::Middle, label);
                free_from = x + half + 4.0;
            }
        }
        svg.stroke(&[(left, bottom), (right, bottom)], MUTED, 1.0, "");
        svg.text(((left + right) / 2.0, bottom + 30.0), Anchor::Middle, &self.x.label);
        svg.turned_text((16.0, (top + bottom) / 2.0), Anchor::Middle, &self.y.label, 90);
    }

    fn draw_layer(&self, svg: &mut Svg, frame: &Frame, layer: &Layer) {
        let colour = colour::series(layer.series);
        let place = |&(x, y): &Point| (frame.x.place(x, frame.across), frame.y.place(y, frame.up));
        let points: Vec<Point> = layer.points.iter().map(place).collect();
        match layer.mark {
            Mark::Line if points.iter().all(|&p| p == points[0]) => {
                svg.dot(points[0], 3.0, colour, "");
            }
            Mark::Line => svg.stroke(&thin(&points), colour, 1.8, ""),
            Mark::Dashed => svg.stroke(&thin(&points), colour, 1.0, r#" stroke-dasharray="4 3""#),
            Mark::Dots => {
                // Dots that would overlap are skipped, which keeps the file small.
                let mut taken = BTreeSet::new();
                let free = |p: &&Point| taken.insert((p.0 as i32 / 3, p.1 as i32 / 3));
                let size = if points.len() > 20 { 5 } else { 9 };
                let dots: String = points.iter().filter(free).map(|&p| path(&[p]) + "h0").collect();
                svg.add(format!(
                    r#"<path d="{dots}" stroke="{colour}" stroke-width="{size}" stroke-linecap="round" opacity=".7"/>"#
                ));
            }
            Mark::Band => {
                let edge = |side| thin(&points.chunks(2).map(|p| p[side]).collect::<Vec<Point>>());
                let outline: Vec<Point> = edge(0).into_iter().rev().chain(edge(1)).collect();
                svg.add(format!(r#"<path d="{}" fill="{colour}" opacity=".16"/>"#, path(&outline)));
            }
            Mark::Boxes => {
                for corners in points.chunks(2).filter(|corners| corners[0].1 != corners[1].1) {
                    svg.rect(corners[0], corners[1], colour);
                }
            }
            Mark::Ranges => {
                let shift = 7.0 * (layer.series as f64 - (self.names.len() - 1) as f64 / 2.0);
                for range in points.chunks(3) {
                    let [low, middle, high] = [0, 1, 2].map(|i| (range[i].0, range[i].1 + shift));
                    svg.stroke(&[low, high], colour, 2.5, r#" opacity=".6""#);
                    svg.dot(middle, 3.5, colour, "");
                }
            }
        }
    }
}

/// Drops the points that cannot be seen. Of those in one narrow column it keeps the extremes, so
/// no spike is lost, and of those that lie on one straight stretch it keeps the ends.
fn thin(points: &[Point]) -> Vec<Point> {
    let mut kept: Vec<Point> = Vec::new();
    for column in points.chunk_by(|a, b| a.0 as i32 / 2 == b.0 as i32 / 2) {
        let by_height = |a: &usize, b: &usize| column[*a].1.total_cmp(&column[*b].1);
        let extremes = [(0..column.len()).min_by(by_height), (0..column.len()).max_by(by_height)];
        let chosen: BTreeSet<usize> =
            extremes.into_iter().flatten().chain([0, column.len() - 1]).collect();
        kept.extend(chosen.into_iter().map(|index| column[index]));
    }

    // Ramer, Douglas and Peucker's simplification, measuring height from the chord.
    const TOLERANCE: f64 = 0.3;
    let mut line: Vec<Point> = kept.first().copied().into_iter().collect();
    let mut stretches = vec![&kept[..]];
    while let Some(stretch) = stretches.pop() {
        let &[from, .., to] = stretch else { continue };
        let distance = |index: usize| {
            let (x, y) = stretch[index];
            let along = if to.0 == from.0 { 0.0 } else { (x - from.0) / (to.0 - from.0) };
            (y - from.1 - along * (to.1 - from.1)).abs()
        };
        match (1..stretch.len() - 1).max_by(|&a, &b| distance(a).total_cmp(&distance(b))) {
            Some(far) if distance(far) > TOLERANCE => {
                stretches.extend([&stretch[far..], &stretch[..=far]]);
            }
            _ => line.push(to),
        }
    }
    line
}
