//! Charts with two axes: what they can hold.

mod axis;
mod draw;

use analysis::Estimate;

pub use self::axis::Axis;
use crate::svg::Point;

const SIZE: Point = (480.0, 300.0);
const SMALL_SIZE: Point = (330.0, 230.0);
const WIDE_SIZE: Point = (980.0, 240.0);

/// Series drawn over two axes. Each new series takes the next colour, and one with a name gets a
/// place in the legend.
#[derive(Clone, Debug)]
pub struct Chart {
    title: String,
    x: Axis,
    y: Axis,
    /// The name of each series.
    names: Vec<String>,
    layers: Vec<Layer>,
    /// Values that the y axis, or across categories the x axis, reaches besides the series'.
    reach: Vec<f64>,
    size: Point,
}

#[derive(Clone, Debug)]
struct Layer {
    series: usize,
    mark: Mark,
    points: Vec<Point>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mark {
    Line,
    Dashed,
    Dots,
    /// Points come in pairs: the lower and the upper edge.
    Band,
    /// Points come in pairs: opposite corners.
    Boxes,
    /// Points come in threes: low, middle and high.
    Ranges,
}

impl Mark {
    fn points_each(self) -> usize {
        match self {
            Self::Line | Self::Dashed | Self::Dots => 1,
            Self::Band | Self::Boxes => 2,
            Self::Ranges => 3,
        }
    }
}

impl Chart {
    /// An empty chart. A plain label makes a linear axis.
    pub fn new(title: &str, x: impl Into<Axis>, y: impl Into<Axis>) -> Self {
        let (names, layers, reach) = Default::default();
        Self { title: title.into(), x: x.into(), y: y.into(), names, layers, reach, size: SIZE }
    }

    /// Named estimates, one below the other, each with its interval.
    pub fn intervals<S: AsRef<str>>(
        title: &str,
        label: &str,
        rows: impl IntoIterator<Item = (S, Option<Estimate>)>,
    ) -> Self {
        let (names, estimates): (Vec<S>, Vec<_>) = rows.into_iter().unzip();
        let ranges = estimates.into_iter().map(|it| it.map(|it| [it.low, it.value, it.high]));
        Self::new(title, label, Axis::categories(names)).ranges("", ranges)
    }

    /// Makes it one of many, with three to a row of a page.
    pub fn small(self) -> Self {
        Self { size: SMALL_SIZE, title: crate::text::shorten(&self.title), ..self }
    }

    /// Makes it fill a row of a page.
    pub fn wide(self) -> Self {
        Self { size: WIDE_SIZE, ..self }
    }

    /// Makes the axis of the values reach these, so that several charts can share a scale.
    pub fn reaching(self, values: impl IntoIterator<Item = f64>) -> Self {
        Self { reach: values.into_iter().filter(|it| it.is_finite()).collect(), ..self }
    }

    /// A series as a dashed line of its own, such as a goal.
    pub fn guide(self, name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        self.series(name).layer(Mark::Dashed, points)
    }

    /// A series as one horizontal bar for each of the y axis's [categories](Axis::categories).
    pub fn rows(self, name: &str, lengths: impl IntoIterator<Item = f64>) -> Self {
        self.spans(
            name,
            [-0.32, 0.32],
            lengths.into_iter().enumerate().map(|(row, it)| ([0.0, it], row)),
        )
    }

    /// A series as boxes, each from one x to another at a category of the y axis, and within this band around it.
    pub fn spans(
        self,
        name: &str,
        band: [f64; 2],
        spans: impl IntoIterator<Item = ([f64; 2], usize)>,
    ) -> Self {
        let corners =
            |(ends, row): ([f64; 2], usize)| [0, 1].map(|at| (ends[at], row as f64 + band[at]));
        self.series(name).layer(Mark::Boxes, spans.into_iter().flat_map(corners))
    }

    /// A series as a line through points in the order given.
    pub fn line(self, name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        self.series(name).layer(Mark::Line, points)
    }

    /// A dashed line that belongs to the latest series, such as a fit to it.
    pub fn dashed(self, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        self.layer(Mark::Dashed, points)
    }

    /// A shaded band around the latest series, given as x, low and high.
    pub fn band(self, edges: impl IntoIterator<Item = (f64, f64, f64)>) -> Self {
        self.layer(Mark::Band, edges.into_iter().flat_map(|(x, low, high)| [(x, low), (x, high)]))
    }

    /// A series as dots.
    pub fn scatter(self, name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        self.series(name).layer(Mark::Dots, points)
    }

    /// A series as bars of the given width, each a centre and a height. Bars with the same centre
    /// are stacked. On an axis of [categories](Axis::categories) the centres are 0, 1, 2 and so on.
    pub fn bars(self, name: &str, width: f64, bars: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let boxes = |layer: &&Layer| layer.mark == Mark::Boxes;
        let corners = bars.into_iter().flat_map(|(centre, height)| {
            let (left, right) = (centre - 0.45 * width, centre + 0.45 * width);
            let tops = self.layers.iter().filter(boxes).flat_map(|layer| &layer.points);
            let base = tops.rev().find(|top| top.0 == right).map_or(0.0, |top| top.1);
            [(left, base), (right, base + height)]
        });
        let corners: Vec<Point> = corners.collect();
        self.series(name).layer(Mark::Boxes, corners)
    }

    /// A series as the outline of a histogram with equal bins from `low` to `high`. Heights are
    /// percentages of all the values, those outside the range too.
    pub fn histogram(
        self,
        name: &str,
        values: &[f64],
        (low, high): (f64, f64),
        bins: usize,
    ) -> Self {
        let mut shares = vec![0.0; bins.max(1)];
        let (last, width) = (shares.len() - 1, (high - low) / shares.len() as f64);
        for value in values.iter().filter(|value| (low..=high).contains(*value)) {
            shares[last.min(((value - low) / width) as usize)] += 100.0 / values.len() as f64;
        }
        let edge = |bin: usize| low + bin as f64 * width;
        let steps = shares.iter().enumerate().flat_map(|(i, &y)| [(edge(i), y), (edge(i + 1), y)]);
        self.line(name, steps.clone()).band(steps.map(|(x, y)| (x, 0.0, y)))
    }

    /// A series as one horizontal range for each of the y axis's [categories](Axis::categories):
    /// its low end, a dot, and its high end.
    pub fn ranges(self, name: &str, ranges: impl IntoIterator<Item = Option<[f64; 3]>>) -> Self {
        let rows = ranges.into_iter().enumerate();
        let points =
            rows.flat_map(|(row, xs)| xs.into_iter().flatten().map(move |x| (x, row as f64)));
        self.series(name).layer(Mark::Ranges, points)
    }

    fn series(mut self, name: &str) -> Self {
        self.names.push(crate::text::shorten(name));
        self
    }

    fn layer(mut self, mark: Mark, points: impl IntoIterator<Item = Point>) -> Self {
        let points: Vec<Point> = points.into_iter().collect();
        let shown = |shape: &&[Point]| shape.iter().all(|p| self.x.shows(p.0) && self.y.shows(p.1));
        let points = points.chunks(mark.points_each()).filter(shown).flatten().copied().collect();
        self.layers.push(Layer { series: self.names.len().saturating_sub(1), mark, points });
        self
    }
}
