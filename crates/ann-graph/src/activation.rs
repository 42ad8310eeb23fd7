//! What a node computes: an aggregation of its edges, and an activation function of that.

use std::{
    ops::{Mul, Sub},
    str::FromStr,
};

use serde::{
    Deserialize, Serialize,
    de::{IntoDeserializer, value},
};

use crate::{MAX_VALUE, maths};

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
}

impl FromStr for Activation {
    type Err = value::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::deserialize(name.into_deserializer())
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
        }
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
            | Self::Silu => Aggregation::WeightedSum,
        }
    }

    /// The node's value, given `S`.
    #[inline(always)]
    pub fn apply(self, sum: f32) -> f32 {
        match self {
            Self::Identity | Self::Linear => maths::clamp(sum, MAX_VALUE),
            Self::Sigmoid => maths::sigmoid(sum),
            Self::Gaussian => maths::exp(-0.5 * sum),
            Self::Tanh => maths::tanh(sum),
            Self::Relu => maths::clamp(if sum > 0.0 { sum } else { 0.0 }, MAX_VALUE),
            Self::Silu => maths::clamp(sum * maths::sigmoid(sum), MAX_VALUE),
        }
    }

    /// The same for many. Each arm is a loop over a known function, which vectorises.
    #[inline(always)]
    pub(crate) fn apply_to_all(self, sums: &mut [f32]) {
        #[inline(always)]
        fn all(activation: Activation, sums: &mut [f32]) {
            for sum in sums {
                *sum = activation.apply(*sum);
            }
        }
        match self {
            Self::Identity | Self::Linear => all(Self::Linear, sums),
            Self::Sigmoid => all(Self::Sigmoid, sums),
            Self::Gaussian => all(Self::Gaussian, sums),
            Self::Tanh => all(Self::Tanh, sums),
            Self::Relu => all(Self::Relu, sums),
            Self::Silu => all(Self::Silu, sums),
        }
    }
}
