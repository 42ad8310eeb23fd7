//! L-BFGS, for the baselines' convex losses.

use std::collections::VecDeque;

const MEMORY: usize = 10;
const MAX_STEPS: usize = 200;
const TOLERANCE: f64 = 1e-5;

/// One step, in the usual notation.
struct Step {
    /// The change of the point.
    s: Vec<f64>,
    /// The change of the gradient.
    y: Vec<f64>,
}

/// The lowest point of a function that returns its value and gradient. If it returns `None`, the
/// search ends where it is.
pub(crate) fn minimise(
    function: impl Fn(&[f64]) -> Option<(f64, Vec<f64>)>,
    mut point: Vec<f64>,
) -> Vec<f64> {
    let Some((mut value, mut gradient)) = function(&point) else { return point };
    let mut history = VecDeque::new();
    for _ in 0..MAX_STEPS {
        if gradient.iter().all(|slope| slope.abs() < TOLERANCE) {
            break;
        }
        let uphill = newton_estimate(&history, gradient.clone());
        let promised = 1e-4 * dot(&uphill, &gradient);
        let accepted = (0..30).map(|halvings| 1.0 / f64::from(1 << halvings)).find_map(|length| {
            let next = plus(point.clone(), -length, &uphill);
            let (next_value, next_gradient) = function(&next)?;
            (next_value < value - length * promised).then_some((next, next_value, next_gradient))
        });
        let Some((next, next_value, next_gradient)) = accepted else { break };
        let s = plus(next.clone(), -1.0, &point);
        let y = plus(next_gradient.clone(), -1.0, &gradient);
        if dot(&s, &y) > 0.0 {
            history.push_front(Step { s, y });
            history.truncate(MEMORY);
        }
        (point, value, gradient) = (next, next_value, next_gradient);
    }
    point
}

/// The gradient divided by the curvature that the last steps imply. The newest comes first.
fn newton_estimate(history: &VecDeque<Step>, mut direction: Vec<f64>) -> Vec<f64> {
    let mut shares = Vec::new();
    for Step { s, y } in history {
        let share = dot(s, &direction) / dot(s, y);
        direction = plus(direction, -share, y);
        shares.push(share);
    }
    if let Some(Step { s, y }) = history.front() {
        let scale = dot(s, y) / dot(y, y);
        direction.iter_mut().for_each(|x| *x *= scale);
    }
    for (Step { s, y }, share) in history.iter().zip(shares).rev() {
        let correction = share - dot(y, &direction) / dot(s, y);
        direction = plus(direction, correction, s);
    }
    direction
}

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn plus(mut a: Vec<f64>, factor: f64, b: &[f64]) -> Vec<f64> {
    a.iter_mut().zip(b).for_each(|(a, b)| *a += factor * b);
    a
}
