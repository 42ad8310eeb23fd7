//! Problems that are drawn at random, each with an algorithm and a budget of its own.

use std::{f32::consts::PI, fmt, ops::Range};

use ann_graph::maths::{exp, ln};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

use crate::{
    BedSettings, Function, LANES, NetworkFit, Problem, SettingError, TestBed,
    maths::sin_cos,
    problems::{
        landscape::{Landscape, Shape},
        perceptron::Perceptron,
        series,
    },
};

/// A kind of problem. Its members differ in size, scale, optimum, budget and algorithm, so an
/// operator cannot do well on them by knowing any of those.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Family {
    /// A sum of squares whose axes differ up to tenfold.
    Ellipsoid,
    /// Rastrigin's function.
    Rastrigin,
    /// Rosenbrock's function.
    Rosenbrock,
    /// Ackley's function.
    Ackley,
    /// Griewank's function.
    Griewank,
    /// Schwefel's squares of running sums.
    Ridge,
    /// A sum of different powers.
    Powers,
    /// A sum of magnitudes.
    Manhattan,
    /// The paper's network fits a sine on a slope.
    Curve,
    /// Its recurrent network predicts a chaotic map.
    Series,
    /// A weighted sum of correlated inputs fits noisy labels.
    Perceptron,
}

impl Family {
    /// One member, in a test bed of its own.
    ///
    /// A landscape has 4 to 24 variables, and a perceptron 12 to 40. The algorithm has 8, 16 or 32
    /// members and 40 to 250 generations. It starts within ±0.5 to ±6, mutates from one weight of a
    /// child to half of them, and recombines in every other problem.
    pub fn member(self, seed: u64) -> Result<TestBed, SettingError> {
        let rng = &mut Pcg32::seed_from_u64(seed ^ (self as u64) << 56);
        let problem = self.problem(rng);
        let population = 8 << rng.random_range(0..3);
        let settings = BedSettings {
            runs: LANES / population,
            generations: log_uniform(40.0..250.0, rng) as usize,
            population,
            recombination: if rng.random() { 0.5 } else { 0.0 },
            mutation: log_uniform(1.0 / problem.weights() as f32..0.5, rng),
            start: log_uniform(0.5..TestBed::WEIGHT_BOUND, rng).min(TestBed::WEIGHT_BOUND),
        };
        TestBed::new(settings, vec![problem])
    }

    fn problem(self, rng: &mut Pcg32) -> Box<dyn Problem> {
        let shape = match self {
            Self::Ellipsoid => Shape::Sphere,
            Self::Rastrigin => Shape::Rastrigin,
            Self::Rosenbrock => Shape::Rosenbrock,
            Self::Ackley => Shape::Ackley,
            Self::Griewank => Shape::Griewank,
            Self::Ridge => Shape::Ridge,
            Self::Powers => Shape::Powers,
            Self::Manhattan => Shape::Manhattan,
            Self::Curve => {
                let [height, slope] = [(); 2].map(|()| rng.random_range(-2.0..2.0));
                let (rate, phase) = (rng.random_range(1.0..5.0), rng.random_range(0.0..PI));
                let point =
                    |x: f32| (x, height * Function::Sin.apply(rate * x + phase) + slope * x);
                return Box::new(NetworkFit::<0>::new((-7..=7).map(|i| point(i as f32 / 7.0))));
            }
            Self::Series => {
                let (first, rate) = (rng.random_range(0.1..0.9), rng.random_range(3.6..4.0));
                let examples = series(first, move |x| rate * x * (1.0 - x));
                return Box::new(NetworkFit::<1>::new(examples.take(30)));
            }
            Self::Perceptron => return Box::new(perceptron(rng)),
        };
        let (size, scale) = (log_uniform(4.0..25.0, rng) as usize, log_uniform(0.2..3.0, rng));
        let (reach, stretch) =
            (log_uniform(0.3..4.0, rng), if self == Self::Ellipsoid { 10.0 } else { 2.0 });
        // Turned pairs of variables cannot be searched one at a time.
        let turns = if rng.random() { size } else { 0 };
        let mut turn =
            |i| ([i, (i + rng.random_range(1..size)) % size], sin_cos(rng.random_range(-PI..PI)));
        Box::new(Landscape {
            shape,
            turns: (0..turns).map(&mut turn).collect(),
            optimum: (0..size).map(|_| rng.random_range(-reach..reach)).collect(),
            scales: (0..size).map(|_| scale * log_uniform(1.0..stretch, rng)).collect(),
        })
    }
}

impl fmt::Display for Family {
    /// The name as settings spell it.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

fn perceptron(rng: &mut Pcg32) -> Perceptron {
    let size = log_uniform(12.0..41.0, rng) as usize;
    let teacher = Vec::from_iter((0..size).map(|_| rng.random_range(-1.0..1.0)));
    let example = |_| {
        let shared = rng.random_range(0.0..0.5);
        let inputs = Vec::from_iter((0..size).map(|_| shared + rng.random_range(0.0..0.5)));
        let sum: f32 =
            inputs.iter().zip(&teacher).map(|(input, weight)| (input - 0.5) * weight).sum();
        (inputs, f32::from(sum > rng.random_range(-0.2..0.2)))
    };
    Perceptron { examples: (0..2 * size).map(example).collect() }
}

fn log_uniform(range: Range<f32>, rng: &mut Pcg32) -> f32 {
    exp(rng.random_range(ln(range.start)..ln(range.end)))
}
