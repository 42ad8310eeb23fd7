//! A matrix as coloured cells.

use ndarray::Array2;

use crate::{
    Svg,
    colour::{self, GRID, INK},
    svg::Anchor,
    text,
};

/// With more rows or columns than this, cells are too small for labels.
const LABELLED: usize = 30;

/// Draws a square matrix whose rows and columns share the given names, darker for larger values.
/// Each cell shows its value to `digits` decimals, or a dash if it is unknown.
pub fn heat_map<S: AsRef<str>>(
    title: &str,
    (row_label, column_label): (&str, &str),
    names: &[S],
    cells: &Array2<Option<f64>>,
    digits: usize,
) -> Svg {
    let cells = cells.mapv(|cell| cell.filter(|value| value.is_finite()));
    let (low, high) = cells.iter().flatten().fold((0.0, 0.0), |(a, b), &x| (x.min(a), x.max(b)));
    let labelled = names.len() <= LABELLED;
    let labels: Vec<String> =
        names.iter().filter(|_| labelled).map(|name| text::shorten(name.as_ref())).collect();
    let (count, label_width) = (names.len().max(1) as f64, text::width(&labels));

    let left = 36.0 + label_width;
    let (wide, tall) = (((460.0 - left) / count).max(28.0), (220.0 / count).max(19.0));
    let (wide, tall) = if labelled { (wide, tall) } else { (420.0 / count, 420.0 / count) };
    let slanted = label_width > wide - 2.0;
    let bottom = 36.0 + count * tall;
    let height = bottom + 44.0 + if slanted { 0.55 * label_width } else { 0.0 };
    let mut svg = Svg::new(title, left + count * wide + 20.0, height);

    let centre = |row: usize, column: usize| {
        (left + (column as f64 + 0.5) * wide, 36.0 + (row as f64 + 0.5) * tall)
    };
    for ((row, column), &cell) in cells.indexed_iter() {
        if row.max(column) >= names.len() || !labelled && cell.is_none_or(|value| value == 0.0) {
            continue;
        }
        let (x, y) = centre(row, column);
        let level = cell.map(|value| if high > low { (value - low) / (high - low) } else { 0.0 });
        let fill = level.map_or(GRID.to_owned(), colour::ramp);
        svg.rect((x - 0.48 * wide, y - 0.47 * tall), (x + 0.48 * wide, y + 0.47 * tall), &fill);
        if labelled {
            let ink = if level.is_some_and(|level| level > 0.62) { "#fff" } else { INK };
            let value = cell.map_or("–".to_owned(), |value| format!("{value:.digits$}"));
            svg.styled_text((x, y), Anchor::Middle, &value, &format!(r#" fill="{ink}""#));
        }
    }
    for (index, label) in labels.iter().enumerate() {
        let (x, y) = centre(index, index);
        svg.text((left - 6.0, y), Anchor::End, label);
        if slanted {
            svg.turned_text((x + 4.0, bottom + 8.0), Anchor::End, label, 35);
        } else {
            svg.text((x, bottom + 11.0), Anchor::Middle, label);
        }
    }
    svg.text((left + count * wide / 2.0, height - 14.0), Anchor::Middle, column_label);
    svg.turned_text((16.0, (36.0 + bottom) / 2.0), Anchor::Middle, row_label, 90);
    svg
}
