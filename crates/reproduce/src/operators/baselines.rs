//! The operators that people write by hand.

use anyhow::Result;
use gp_mutator::Formula;

use super::arena::{Arena, Entrant, formula};

/// A standard normal number, by Box and Muller. `ln` and `sqrt` take magnitudes.
const NORMAL: &str = "(sqrt(2 * ln(RAND)) * cos(PI * RAND))";
pub(super) const CAUCHY: &str = "tan(PI * RAND)";

/// Each is about √2 times the last.
const SCALES: [f32; 14] =
    [0.018, 0.025, 0.035, 0.05, 0.07, 0.1, 0.14, 0.2, 0.28, 0.4, 0.56, 0.8, 1.1, 1.6];

pub(super) fn creep() -> Formula {
    formula("WEIGHT + RAND")
}

/// Each kind of step at the scale that does best.
pub(super) fn tuned(arena: &Arena) -> Result<Vec<Entrant>> {
    // Mantegna's step, whose tails are those of a Lévy-stable law of index 1.5.
    let levy = format!("({NORMAL} / exp(ln{NORMAL} / 1.5))");
    let tune = |(name, step): (&str, &str)| {
        let scaled = |scale| {
            (format!("{name}, scale {scale}"), formula(&format!("WEIGHT + {scale} * {step}")))
        };
        arena.best(SCALES.map(scaled))
    };
    let steps = [("Uniform", "RAND"), ("Gaussian", NORMAL), ("Cauchy", CAUCHY), ("Lévy", &levy)];
    steps.into_iter().map(tune).collect()
}

/// The plain Cauchy step and then steps that see the search, each with its best constants.
pub(super) fn tuned_adaptive(arena: &Arena) -> Result<Vec<Entrant>> {
    const SHARES: [f32; 4] = [0.25, 0.5, 0.75, 1.0];
    let coarse = Vec::from_iter(SCALES.into_iter().step_by(2));
    let steps: [(&str, &str, &[f32], &[f32]); 6] = [
        ("Cauchy", "A * C", &SCALES, &[0.0]),
        ("Annealed", "A * LEFT * LEFT * C", &SCALES, &[0.0]),
        ("Learned step", "A * STEP * C", &SCALES, &[0.0]),
        ("Difference", "A * (OTHER - OTHER)", &SCALES[8..], &[0.0]),
        ("Toward the best, learned", "A * STEP * C + B * (BEST - WEIGHT)", &coarse, &SHARES),
        ("Difference, annealed", "A * LEFT * LEFT * C + B * (OTHER - OTHER)", &coarse, &SHARES),
    ];
    let tune = |(name, step, first, second): (&str, &str, &[f32], &[f32])| {
        let spelled = |(a, b): (&f32, &f32)| {
            let step = step.replace("A *", &format!("{a} *")).replace("B *", &format!("{b} *"));
            (name.to_owned(), formula(&format!("WEIGHT + {}", step.replace('C', CAUCHY))))
        };
        arena.best(first.iter().flat_map(|a| second.iter().map(move |b| (a, b))).map(spelled))
    };
    steps.into_iter().map(tune).collect()
}

#[cfg(test)]
mod tests {
    use analysis::quantile;

    use super::{super::distributions::steps_at, *};

    #[test]
    fn steps_have_their_textbook_quantiles() {
        for (step, quartile, decile) in [(NORMAL, 0.6745, 1.2816), (CAUCHY, 1.0, 3.0777)] {
            let steps = steps_at(&formula(step), 0.0, 100_000);
            for (q, expected) in [(0.25, -quartile), (0.75, quartile), (0.9, decile)] {
                assert!(
                    (quantile(&steps, q).unwrap() / expected - 1.0).abs() < 0.03,
                    "{step} at {q}"
                );
            }
        }
    }
}
