//! Pictures of a winner at work on its task.

use crate::{
    Chart, Svg,
    colour::{BLUE, GRID, INK, RED},
    svg::{Anchor, Point},
};

/// The side of the ant's world in pixels.
const BOARD: f64 = 384.0;
/// The start of a longer episode gets a chart of its own.
const FIRST_SECONDS: f64 = 10.0;

/// What a network did on its task.
#[derive(Clone, Debug, PartialEq)]
pub enum Panel {
    /// An ant's walk on a torus. Cells are a row and a column.
    Trail {
        /// The cells on each side of the world.
        size: usize,
        /// Where food lay at the start.
        pellets: Vec<(usize, usize)>,
        /// The ant's cell at the start and after each step.
        path: Vec<(usize, usize)>,
    },
    /// Two poles on a cart.
    Poles {
        /// The time from one pair of angles to the next.
        step_seconds: f64,
        /// The long and the short pole's angle, in radians.
        angles: Vec<[f64; 2]>,
    },
}

impl Panel {
    /// Draws the panel: one picture, or two for a long episode with the poles.
    pub fn pictures(&self) -> Vec<Svg> {
        match self {
            Self::Trail { size, pellets, path } => vec![trail(*size, pellets, path)],
            Self::Poles { step_seconds, angles } => {
                let whole = poles("Pole angles", *step_seconds, angles);
                let start = angles.get(..(FIRST_SECONDS / step_seconds) as usize);
                let start = start.filter(|start| 2 * start.len() < angles.len());
                let start =
                    start.map(|start| poles("Pole angles at the start", *step_seconds, start));
                start.into_iter().chain([whole]).collect()
            }
        }
    }
}

fn trail(size: usize, pellets: &[(usize, usize)], path: &[(usize, usize)]) -> Svg {
    let eaten = pellets.iter().filter(|pellet| path.contains(pellet)).count();
    let title = match path.len() {
        0 | 1 => format!("The trail: {} pellets", pellets.len()),
        cells => {
            format!("The ant's path: {eaten} of {} pellets in {} steps", pellets.len(), cells - 1)
        }
    };
    let mut svg = Svg::new(&title, BOARD + 96.0, BOARD + 64.0);
    let (left, top, pitch) = (48.0, 52.0, BOARD / size.max(1) as f64);
    let centre = |&(row, column): &(usize, usize)| -> Point {
        (left + (column as f64 + 0.5) * pitch, top + (row as f64 + 0.5) * pitch)
    };
    let lines = (0..=size).step_by(1 + size / 64).map(|line| line as f64 * pitch);
    let lines: String = lines
        .map(|at| format!("M{left},{:.1}h{BOARD}M{:.1},{top}v{BOARD}", top + at, left + at))
        .collect();
    svg.add(format!(r#"<path d="{lines}" stroke="{GRID}"/>"#));

    // The line breaks where the ant leaves one side of the torus and enters on the other.
    for stretch in path.chunk_by(|a, b| a.0.abs_diff(b.0) + a.1.abs_diff(b.1) <= 1) {
        let mut points: Vec<Point> = stretch.iter().map(centre).collect();
        points.dedup();
        svg.stroke(&points, BLUE, 5.0, r#" opacity=".3" stroke-linecap="round""#);
    }
    let missed = format!(r#" stroke="{RED}" stroke-width="1.6""#);
    let pellet = |svg: &mut Svg, at: Point, left_behind: bool| match left_behind {
        true => svg.dot(at, 3.0, "#fff", &missed),
        false => svg.dot(at, 3.2, BLUE, ""),
    };
    let cross = |svg: &mut Svg, (x, y): Point| {
        for tilt in [-4.0, 4.0] {
            svg.stroke(&[(x - 4.0, y - tilt), (x + 4.0, y + tilt)], INK, 2.0, "");
        }
    };
    let walked = path.len() > 1;
    for cell in pellets {
        pellet(&mut svg, centre(cell), walked && !path.contains(cell));
    }
    if let Some(start) = path.first() {
        cross(&mut svg, centre(start));
        cross(&mut svg, (17.0, 37.0));
        svg.text((27.0, 37.0), Anchor::Start, "start");
    }
    for (x, label) in [(72.0, "eaten"), (130.0, "missed")].into_iter().filter(|_| walked) {
        pellet(&mut svg, (x, 37.0), label == "missed");
        svg.text((x + 9.0, 37.0), Anchor::Start, label);
    }
    svg
}

fn poles(title: &str, step_seconds: f64, angles: &[[f64; 2]]) -> Svg {
    let curve = |pole: usize| {
        let steps = angles.iter().enumerate();
        steps.map(move |(step, pair)| (step as f64 * step_seconds, pair[pole].to_degrees()))
    };
    let chart = Chart::new(title, "Time (s)", "Angle from upright (°)");
    chart.line("short pole", curve(1)).line("long pole", curve(0)).svg()
}
