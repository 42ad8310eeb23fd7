//! What the test bed's algorithms solve.

pub(crate) mod landscape;
mod network;
pub(crate) mod perceptron;

use std::{f32::consts::PI, fmt};

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

use crate::{Function, Lanes};
use landscape::{Landscape, Shape};
pub use network::NetworkFit;

/// An error to minimise over a fixed number of weights, each within ±6.
///
/// ```
/// use gp_mutator::{BedSettings, Lanes, Problem, TestBed};
///
/// /// Find two numbers whose product is 12.
/// struct Factors;
///
/// impl Problem for Factors {
///     fn weights(&self) -> usize {
///         2
///     }
///
///     fn errors(&self, weights: &[Lanes]) -> Lanes {
///         Lanes(std::array::from_fn(|lane| (weights[0][lane] * weights[1][lane] - 12.0).abs()))
///     }
/// }
///
/// let bed = TestBed::new(BedSettings::default(), vec![Box::new(Factors)])?;
/// assert!(bed.errors(&"WEIGHT + RAND".parse()?, 1)[0] < 0.05);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Problem: Send + Sync {
    /// How many weights a candidate has.
    fn weights(&self) -> usize;

    /// The errors of many candidates at once: `weights[i][lane]` is one candidate's i-th weight.
    /// A negative error or NaN counts as infinite.
    fn errors(&self, weights: &[Lanes]) -> Lanes;
}

/// The built-in problems.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Benchmark {
    /// A network fits 2x² + 1 at 21 points in ±1.
    Quadratic,
    /// A network fits 2x³ + 1 at the same points.
    Cubic,
    /// A network that is fed its last output predicts the next of 100 uniform values in [0, 1].
    OneDelay,
    /// The same series, with the last two outputs fed back.
    TwoDelays,
    /// A network fits sin πx at 21 points in ±1.
    Sine,
    /// A network that is fed its last output predicts the chaotic map x → 3.9x(1 − x).
    LogisticMap,
    /// The sphere function. Like the three below it has ten variables, and its optimum is moved
    /// off the origin, where the formula `0` would find it at once.
    Sphere,
    /// Rastrigin's function.
    Rastrigin,
    /// Ackley's function.
    Ackley,
    /// Rosenbrock's function.
    Rosenbrock,
}

impl Benchmark {
    /// The paper's four problems.
    pub const PAPER: [Self; 4] = [Self::Quadratic, Self::Cubic, Self::OneDelay, Self::TwoDelays];

    /// The problem itself.
    pub fn problem(self) -> Box<dyn Problem> {
        match self {
            Self::Quadratic => curve(|x| 2.0 * x * x + 1.0),
            Self::Cubic => curve(|x| 2.0 * x * x * x + 1.0),
            Self::OneDelay => Box::new(NetworkFit::<1>::new(random_series())),
            Self::TwoDelays => Box::new(NetworkFit::<2>::new(random_series())),
            Self::Sine => curve(|x| Function::Sin.apply(PI * x)),
            Self::LogisticMap => {
                Box::new(NetworkFit::<1>::new(series(0.3, |x| 3.9 * x * (1.0 - x))))
            }
            Self::Sphere => Box::new(Landscape::new(Shape::Sphere)),
            Self::Rastrigin => Box::new(Landscape::new(Shape::Rastrigin)),
            Self::Ackley => Box::new(Landscape::new(Shape::Ackley)),
            Self::Rosenbrock => Box::new(Landscape::new(Shape::Rosenbrock)),
        }
    }
}

impl fmt::Display for Benchmark {
    /// The name as settings spell it.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

fn curve(f: fn(f32) -> f32) -> Box<dyn Problem> {
    Box::new(NetworkFit::<0>::new((-10..=10).map(|i| i as f32 / 10.0).map(|x| (x, f(x)))))
}

/// Each of 100 values but the last, with the one that follows it.
pub(crate) fn series(
    first: f32,
    mut next: impl FnMut(f32) -> f32,
) -> impl Iterator<Item = (f32, f32)> {
    (1..100).scan(first, move |last, _| {
        let input = *last;
        *last = next(input);
        Some((input, *last))
    })
}

fn random_series() -> impl Iterator<Item = (f32, f32)> {
    let mut rng = Pcg32::seed_from_u64(2005);
    series(rng.random(), move |_| rng.random())
}
