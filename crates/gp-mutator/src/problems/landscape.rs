//! The standard test functions of evolutionary computation.

use std::f32::consts::{E, TAU};

use ann_graph::maths::exp;
use fearless_simd::{Level, dispatch};

use crate::{Function, LANES, Lanes, Problem, maths::ln_abs};

#[derive(Clone, Copy)]
pub(crate) enum Shape {
    Sphere,
    Rastrigin,
    Ackley,
    Rosenbrock,
    Griewank,
    /// Schwefel's squares of running sums.
    Ridge,
    /// The powers rise from 2 to 6 along the variables.
    Powers,
    /// The sum of the magnitudes.
    Manhattan,
}

/// A function that is 0 at `optimum` and positive elsewhere.
pub(crate) struct Landscape {
    pub(crate) shape: Shape,
    pub(crate) optimum: Vec<f32>,
    /// What each variable's offset is multiplied by.
    pub(crate) scales: Vec<f32>,
    /// Pairs of variables that are turned first, each with the sine and cosine of the angle.
    pub(crate) turns: Vec<([usize; 2], (f32, f32))>,
}

impl Landscape {
    /// Of ten variables. The optimum's coordinates are evenly spaced from −2.7 to 2.7.
    pub(crate) fn new(shape: Shape) -> Self {
        let optimum = (0..10).map(|i| 0.6 * (i as f32 - 4.5)).collect();
        Self { shape, optimum, scales: vec![1.0; 10], turns: Vec::new() }
    }

    #[inline(always)]
    fn heights(&self, weights: &[Lanes]) -> Lanes {
        let mut z = weights[..self.optimum.len()].to_vec();
        for (z, optimum) in z.iter_mut().zip(&self.optimum) {
            z.update(|_, weight| weight - optimum);
        }
        for &([i, j], (sin, cos)) in &self.turns {
            let (a, b) = (z[i], z[j]);
            z[i].update(|lane, _| cos * a[lane] - sin * b[lane]);
            z[j].update(|lane, _| sin * a[lane] + cos * b[lane]);
        }
        for (z, scale) in z.iter_mut().zip(&self.scales) {
            z.update(|_, offset| scale * offset);
        }

        let (count, mut height) = (z.len() as f32, sum(&z, |_, _, z| z * z));
        match self.shape {
            Shape::Sphere => {}
            Shape::Rastrigin => {
                let waves = sum(&z, |_, _, z| Function::Cos.apply(TAU * z));
                height.update(|lane, squares| squares + 10.0 * (count - waves[lane]));
            }
            Shape::Ackley => {
                let waves = sum(&z, |_, _, z| Function::Cos.apply(TAU * z));
                height.update(|lane, squares| {
                    20.0 * (1.0 - exp(-0.2 * (squares / count).sqrt()))
                        + (E - exp(waves[lane] / count))
                });
            }
            Shape::Rosenbrock => {
                height = sum(&z[..z.len() - 1], |i, lane, own| {
                    let across = (z[i + 1][lane] + 1.0) - (own + 1.0) * (own + 1.0);
                    100.0 * across * across + own * own
                });
            }
            Shape::Griewank => {
                let mut product = Lanes([1.0; LANES]);
                for (i, z) in z.iter().enumerate() {
                    let rate = 20.0 / (i as f32 + 1.0).sqrt();
                    product.update(|lane, it| it * Function::Cos.apply(rate * z[lane]));
                }
                height.update(|lane, squares| 1.0 + squares / 10.0 - product[lane]);
            }
            Shape::Ridge => {
                for i in 1..z.len() {
                    let before = z[i - 1];
                    z[i].update(|lane, own| before[lane] + own);
                }
                height = sum(&z, |_, _, z| z * z);
            }
            Shape::Powers => {
                let power = |i: usize| 2.0 + 4.0 * i as f32 / (count - 1.0);
                height = sum(&z, |i, _, z| exp((power(i) * ln_abs(z)).max(-60.0)));
                height.update(|_, sum| sum.sqrt());
            }
            Shape::Manhattan => height = sum(&z, |_, _, z| z.abs()),
        }
        // Rounding can leave the optimum a hair below 0.
        height.update(|_, height| height.max(0.0));
        height
    }
}

/// In each lane, the sum of a term of each variable's index, the lane and the variable's value.
#[inline(always)]
fn sum(variables: &[Lanes], term: impl Fn(usize, usize, f32) -> f32) -> Lanes {
    let mut sums = Lanes::ZERO;
    for (index, values) in variables.iter().enumerate() {
        sums.update(|lane, sum| sum + term(index, lane, values[lane]));
    }
    sums
}

impl Problem for Landscape {
    fn weights(&self) -> usize {
        self.optimum.len()
    }

    fn errors(&self, weights: &[Lanes]) -> Lanes {
        dispatch!(Level::new(), _ => self.heights(weights))
    }
}
