//! A model as plain nodes, each a weighted sum and a function of it, in real numbers.

use std::ops::{Add, Mul, Sub};

use crate::calendar::Wave;

/// Values are numbered: the inputs, then what is derived from them, then the nodes.
#[derive(Default)]
pub(super) struct Circuit {
    pub(super) derived: Vec<Derived>,
    pub(super) nodes: Vec<(Kind, Affine)>,
    /// How many nodes each pass takes, and how often it is repeated.
    pub(super) passes: Vec<(usize, usize)>,
    /// The nodes in cycles, by their values' indices. Their sums may never settle.
    pub(super) cyclic: Vec<usize>,
    /// The last nodes, which are linear, each with its known range.
    pub(super) finals: Vec<Option<[f64; 2]>>,
    pub(super) results: Vec<Outcome>,
    pub(super) choice: Option<Choice>,
}

/// What a node makes of its sum `s`. Powers are of 2, which whole numbers are good at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Linear,
    /// `s`, within ±1.
    Clamp,
    Relu,
    Square,
    /// `2⁻ˢ`
    Decay,
    /// `log₂(1 + max(s, 0))`
    Log,
    /// `1 / (1 + 2⁻ˢ)`
    Sigmoid,
    /// Twice the sigmoid, less 1.
    Tanh,
    /// `s` times the sigmoid.
    Silu,
}

/// A value that a helper makes of one input. It is 0 for a missing input, except the first.
#[derive(Clone, Copy, Debug)]
pub(super) enum Derived {
    Missing(usize),
    /// Whether the input is from the first number up to, and not including, the second.
    Between(usize, [usize; 2]),
    /// Whether the input plus the number is a multiple of 7.
    Weekday(usize, usize),
    /// The sine of as many turns as the input times the first number, plus the second.
    Wave(usize, [f64; 2]),
}

/// One output, by the indices of the values that it is made from.
#[derive(Clone, Copy, Debug)]
pub(super) enum Outcome {
    /// A value, within any limits.
    Value { at: usize, limits: [Option<f64>; 2] },
    /// `first` plus the index of the largest of some values.
    Largest { at: usize, count: usize, first: i32 },
    /// Whether a value is above 0.
    Switch { at: usize },
}

/// How a class is chosen from the outputs.
#[derive(Clone, Copy, Debug)]
pub(super) enum Choice {
    Largest {
        first: i32,
    },
    /// The outputs are logarithms to base 2 and become probabilities. As whole numbers, they have
    /// this many bits fewer than 15 after the point.
    Softmax {
        shift: u8,
    },
    Threshold {
        positive: usize,
        least: f64,
    },
}

/// A constant, and values by their indices with their weights.
#[derive(Clone, Debug, Default)]
pub(super) struct Affine {
    pub(super) constant: f64,
    pub(super) terms: Vec<(usize, f64)>,
}

impl Derived {
    /// The wave of a port whose 0 is this many days after 1970, and whose unit is this many days.
    pub(super) fn wave(port: usize, wave: Wave, origin: f64, unit: f64) -> Self {
        Self::Wave(
            port,
            [unit / wave.period(), (origin / wave.period() + wave.phase()).rem_euclid(1.0)],
        )
    }
}

impl Affine {
    pub(super) fn of(value: usize) -> Self {
        Self { constant: 0.0, terms: vec![(value, 1.0)] }
    }

    /// The lowest and the highest that it can be, given those of each value.
    pub(super) fn range(&self, ranges: &[[f64; 2]]) -> [f64; 2] {
        self.terms.iter().fold([self.constant; 2], |[low, high], &(value, weight)| {
            let [a, b] = ranges[value].map(|end| end * weight);
            [low + a.min(b), high + a.max(b)]
        })
    }
}

impl From<f64> for Affine {
    fn from(constant: f64) -> Self {
        Self { constant, terms: Vec::new() }
    }
}

impl<T: Into<Affine>> Add<T> for Affine {
    type Output = Self;

    fn add(mut self, other: T) -> Self {
        let other = other.into();
        self.constant += other.constant;
        for (value, weight) in other.terms {
            match self.terms.iter_mut().find(|term| term.0 == value) {
                Some(term) => term.1 += weight,
                None => self.terms.push((value, weight)),
            }
        }
        self
    }
}

impl<T: Into<Affine>> Sub<T> for Affine {
    type Output = Self;

    fn sub(self, other: T) -> Self {
        self.add(other.into().mul(-1.0))
    }
}

impl Mul<f64> for Affine {
    type Output = Self;

    fn mul(mut self, factor: f64) -> Self {
        self.constant *= factor;
        self.terms.iter_mut().for_each(|term| term.1 *= factor);
        self
    }
}
