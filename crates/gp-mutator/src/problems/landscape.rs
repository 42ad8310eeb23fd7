//! The standard test functions of evolutionary computation.

use std::{
    array,
    f32::consts::{E, TAU},
};

use ann_graph::maths::exp;

use crate::{Function, Lanes, Problem};

const VARIABLES: usize = 10;

#[derive(Clone, Copy)]
pub(super) enum Shape {
    Sphere,
    Rastrigin,
    Ackley,
    Rosenbrock,
}

/// A function that is 0 at `optimum` and positive elsewhere.
pub(super) struct Landscape {
    shape: Shape,
    optimum: [f32; VARIABLES],
}

impl Landscape {
    /// The optimum's coordinates are evenly spaced from −2.7 to 2.7.
    pub(super) fn new(shape: Shape) -> Self {
        Self { shape, optimum: array::from_fn(|i| 0.6 * (i as f32 - 4.5)) }
    }

    fn height(&self, offset: [f32; VARIABLES]) -> f32 {
        let count = VARIABLES as f32;
        let squares: f32 = offset.iter().map(|z| z * z).sum();
        let waves = || offset.iter().map(|z| Function::Cos.apply(TAU * z)).sum::<f32>();
        let height = match self.shape {
            Shape::Sphere => squares,
            Shape::Rastrigin => squares + 10.0 * (count - waves()),
            Shape::Ackley => {
                20.0 * (1.0 - exp(-0.2 * (squares / count).sqrt())) + (E - exp(waves() / count))
            }
            Shape::Rosenbrock => {
                let valley = |pair: &[f32]| {
                    let (z, next) = (pair[0], pair[1]);
                    let across = (next + 1.0) - (z + 1.0) * (z + 1.0);
                    100.0 * across * across + z * z
                };
                offset.windows(2).map(valley).sum()
            }
        };
        // Rounding can leave the optimum a hair below 0.
        height.max(0.0)
    }
}

impl Problem for Landscape {
    fn weights(&self) -> usize {
        VARIABLES
    }

    fn errors(&self, weights: &[Lanes]) -> Lanes {
        let offset = |lane: usize| array::from_fn(|i| weights[i][lane] - self.optimum[i]);
        Lanes(array::from_fn(|lane| self.height(offset(lane))))
    }
}
