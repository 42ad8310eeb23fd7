//! What a node computes: an aggregation of its edges, and an activation function of that.

use std::{
    fmt,
    ops::{Mul, Sub},
    str::FromStr,
};

use serde::{
    Deserialize, Serialize,
    de::{IntoDeserializer, value},
};

use crate::{
    MAX_STATE, MAX_VALUE,
    block::Block,
    maths::{Exp, clamp},
};

/// How a node combines its inputs `x` and weights `w` into one number `S`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aggregation {
    /// `w·x`
    WeightedSum,
    /// `‖x − w‖²`: the weights are a centre, not factors.
    SquaredDistance,
}

impl Aggregation {
    /// What one edge adds to `S`, on numbers or on vectors of them.
    #[inline(always)]
    pub fn term<X, W>(self, x: X, weight: W) -> X
    where
        X: Copy + Mul<X, Output = X> + Mul<W, Output = X> + Sub<W, Output = X>,
    {
        match self {
            Self::WeightedSum => x * weight,
            Self::SquaredDistance => {
                let offset = x - weight;
                offset * offset
            }
        }
    }
}

/// What a node makes of `S`, which is the weighted sum unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Activation {
    /// The paper's name for what an input does. No node may have it.
    Identity,
    /// `S`
    Linear,
    /// `1 / (1 + exp(−S))`
    Sigmoid,
    /// `exp(−S / 2)` of the squared distance: a radial basis function.
    Gaussian,
    /// `tanh(S)`
    Tanh,
    /// `max(S, 0)`
    Relu,
    /// `S / (1 + exp(−S))`, a smooth ReLU.
    Silu,
    /// A state, which starts at 0. Once all other nodes have read it, a step adds `S` to it. It
    /// saturates at [`MAX_STATE`], so no loop through it can blow up.
    Integrator,
    /// A state that is what `S` was this many steps ago, from 1 on. It saturates in the same way.
    Delay(u8),
    /// `S` within ±1, which is also called the hard tanh.
    Ramp,
    /// `S²`
    Square,
}

impl FromStr for Activation {
    type Err = value::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name.strip_prefix("delay-").and_then(|steps| steps.parse().ok()) {
            Some(steps) => Ok(Self::Delay(steps)),
            None => Self::deserialize(name.into_deserializer()),
        }
    }
}

/// Its name, and for a delay its steps too, as in `delay-7`.
impl fmt::Display for Activation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Delay(steps) => write!(f, "delay-{steps}"),
            _ => f.write_str(self.name()),
        }
    }
}

impl Activation {
    /// The name used in files and pictures.
    pub fn name(self) -> &'static str {
        match self {
            Self::Identity => "identity",
            Self::Linear => "linear",
            Self::Sigmoid => "sigmoid",
            Self::Gaussian => "gaussian",
            Self::Tanh => "tanh",
            Self::Relu => "relu",
            Self::Silu => "silu",
            Self::Integrator => "integrator",
            Self::Delay(_) => "delay",
            Self::Ramp => "ramp",
            Self::Square => "square",
        }
    }

    /// How many numbers a node keeps from step to step by its own nature, and not by a cycle.
    #[inline(always)]
    pub fn memory(self) -> usize {
        match self {
            Self::Integrator => 1,
            Self::Delay(steps) => steps.into(),
            _ => 0,
        }
    }

    /// Whether it is an integrator or a delay. Without time, as in a table's rows, those are 0.
    #[inline(always)]
    pub fn is_state(self) -> bool {
        matches!(self, Self::Integrator | Self::Delay(_))
    }

    /// The aggregation that a node with this activation has.
    #[inline(always)]
    pub fn aggregation(self) -> Aggregation {
        match self {
            Self::Gaussian => Aggregation::SquaredDistance,
            Self::Identity
            | Self::Linear
            | Self::Sigmoid
            | Self::Tanh
            | Self::Relu
            | Self::Silu
            | Self::Ramp
            | Self::Square
            | Self::Integrator
            | Self::Delay(_) => Aggregation::WeightedSum,
        }
    }

    /// The node's value, given `S`. That of an integrator includes its last value.
    #[inline(always)]
    pub fn apply(self, sum: f32) -> f32 {
        let mut one = Block([sum]);
        self.apply_to(&mut one);
        one.0[0]
    }

    /// Replaces each `S` with the node's value. Each arm is a loop over a known function, which vectorises.
    #[inline(always)]
    pub(crate) fn apply_to<const N: usize>(self, sums: &mut Block<N>) {
        match self {
            Self::Identity | Self::Linear => sums.map(|sum| clamp(sum, MAX_VALUE)),
            Self::Relu => sums.map(|sum| clamp(if sum > 0.0 { sum } else { 0.0 }, MAX_VALUE)),
            Self::Ramp => sums.map(|sum| clamp(sum, 1.0)),
            Self::Square => sums.map(|sum| clamp(sum * sum, MAX_VALUE)),
            Self::Sigmoid => sums.map_exp(1.0, Exp::logistic),
            Self::Gaussian => sums.map_exp(-0.5, Exp::value),
            Self::Tanh => sums.map_exp(2.0, Exp::tanh_of_half),
            Self::Silu => {
                sums.map(|sum| clamp(sum * Exp::of(sum).logistic(), MAX_VALUE));
            }
            Self::Integrator | Self::Delay(_) => sums.map(|sum| clamp(sum, MAX_STATE)),
        }
    }

    /// The same, and writes the derivative of each value by its `S`.
    #[inline(always)]
    pub(crate) fn apply_with_slopes<const N: usize>(
        self,
        sums: &mut Block<N>,
        slopes: &mut Block<N>,
    ) {
        match self {
            Self::Identity | Self::Linear => slopes.map(|_| 1.0),
            Self::Relu => slopes.zip(sums, |_, sum| f32::from(sum > 0.0)),
            Self::Ramp => slopes.zip(sums, |_, sum| f32::from(sum.abs() < 1.0)),
            Self::Square => slopes.zip(sums, |_, sum| 2.0 * sum),
            Self::Integrator | Self::Delay(_) => {
                slopes.zip(sums, |_, sum| f32::from(sum.abs() < MAX_STATE))
            }
            Self::Sigmoid | Self::Gaussian | Self::Tanh => {}
            // Its value and its slope share the exponential.
            Self::Silu => {
                for row in 0..N {
                    let gate = Exp::of(sums.0[row]).logistic();
                    sums.0[row] = clamp(sums.0[row] * gate, MAX_VALUE);
                    slopes.0[row] = gate + sums.0[row] * (1.0 - gate);
                }
                return;
            }
        }
        self.apply_to(sums);
        match self {
            Self::Sigmoid => slopes.zip(sums, |_, y| y * (1.0 - y)),
            // Without the factor of −½, which cancels against the −2 of the distance's own derivatives.
            Self::Gaussian => *slopes = *sums,
            Self::Tanh => slopes.zip(sums, |_, y| 1.0 - y * y),
            _ => {}
        }
    }
}
