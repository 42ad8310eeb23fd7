//! The arithmetic that a model's coding is written in.
//!
//! Each part of the coding is one function that is generic over [`Real`]. On `f64` it predicts, and
//! on the symbols of a program it records itself for the exports.

use std::ops::{Add, Div, Mul, Sub};

use ann_graph::maths;

/// An operation on scalars. [`Real::apply`] of `f64` defines each, bit for bit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Primitive {
    Add,
    Sub,
    Mul,
    Div,
    Min,
    Max,
    /// Between a low and a high end.
    Clamp,
    /// Within plus or minus this. It only prevents overflow, so an export with no such risk skips it.
    Saturate(f64),
    /// 1 or 0.
    Equal,
    /// 1 or 0.
    Greater,
    Floor,
    /// Of an integer, and never negative.
    Modulo(u16),
    /// Of a double, a low and a high end and a width: `ln(1 + d / width)` at a distance `d` above the
    /// high end, its negative below the low one, and 0 between them.
    Tail,
    /// Of a double that counts turns. The result is a single.
    Sine,
    /// Of a single, as are the next two.
    Exp,
    Sigmoid,
    Tanh,
    /// The cast to single precision.
    Single,
    /// The cast to double precision.
    Double,
}

/// A number that is not NaN. Operands have one type, which a constant takes on.
///
/// An `f64` does not know that it stands for a single. So at most one inexact operation may come
/// between two casts to [`Primitive::Single`].
pub(crate) trait Real: Copy + Arithmetic<Self> + Arithmetic<f64> {
    /// A constant of this number's type.
    fn constant(self, value: f64) -> Self;

    fn apply<const N: usize>(self, primitive: Primitive, others: [Self; N]) -> Self;

    /// A function of this number and some constants, which an export may define once and call.
    fn call<const N: usize>(
        self,
        name: &'static str,
        constants: [(&'static str, f64); N],
        body: impl FnOnce(Self, [Self; N]) -> Self,
    ) -> Self;

    /// Gives it a line of its own in a formula. The name follows that of its column or target.
    #[inline(always)]
    fn named<S: AsRef<str>>(self, _name: impl FnOnce() -> S) -> Self {
        self
    }

    #[inline(always)]
    fn map(self, primitive: Primitive) -> Self {
        self.apply(primitive, [])
    }

    #[inline(always)]
    fn with(self, primitive: Primitive, constant: f64) -> Self {
        self.apply(primitive, [self.constant(constant)])
    }

    #[inline(always)]
    fn within(self, [low, high]: [f64; 2]) -> Self {
        self.apply(Primitive::Clamp, [self.constant(low), self.constant(high)])
    }
}

/// The four operators.
pub(crate) trait Arithmetic<T, R = Self>:
    Add<T, Output = R> + Sub<T, Output = R> + Mul<T, Output = R> + Div<T, Output = R>
{
}

/// One value of a row, which may be missing.
pub(crate) trait Column: Copy {
    type Real: Real;

    /// 1 or 0, as a single.
    fn is_missing(self) -> Self::Real;

    /// Whether it is from the first number up to, and not including, the second, as a single.
    fn is_among(self, codes: [usize; 2]) -> Self::Real;

    /// The `entry` whose index it is, or 0 if it is not from 0 to below `count`, as a single.
    fn look_up(self, count: usize, entry: impl Fn(usize) -> f32) -> Self::Real;

    /// A function of the value, which is a double, or 0 if there is none.
    fn or_zero(self, function: impl FnOnce(Self::Real) -> Self::Real) -> Self::Real;
}

/// [`Primitive::Tail`] levels off here, so that its argument fits a single.
pub(crate) const MAX_LOG_ARGUMENT: f64 = 1e30;

impl Arithmetic<Self> for f64 {}

impl Real for f64 {
    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn apply<const N: usize>(self, primitive: Primitive, others: [Self; N]) -> Self {
        let (x, y) = (self, others.first().copied().unwrap_or(0.0));
        let min = |x: f64, high| if x > high { high } else { x };
        let max = |x: f64, low| if x < low { low } else { x };
        match primitive {
            Primitive::Add => x + y,
            Primitive::Sub => x - y,
            Primitive::Mul => x * y,
            Primitive::Div => x / y,
            Primitive::Min => min(x, y),
            Primitive::Max => max(x, y),
            Primitive::Clamp => min(max(x, y), others[1]),
            Primitive::Saturate(bound) => min(max(x, -bound), bound),
            Primitive::Equal => (x == y).into(),
            Primitive::Greater => (x > y).into(),
            Primitive::Floor => x.floor(),
            Primitive::Modulo(by) => x - f64::from(by) * (x / f64::from(by)).floor(),
            Primitive::Tail => {
                let past = x - min(max(x, y), others[1]);
                let widths = min(past.abs() / others[2], MAX_LOG_ARGUMENT);
                f64::from(maths::ln((1.0 + widths) as f32)).copysign(past)
            }
            Primitive::Sine => sine((x - x.floor()) as f32).into(),
            Primitive::Exp => maths::exp(x as f32).into(),
            Primitive::Sigmoid => maths::sigmoid(x as f32).into(),
            Primitive::Tanh => maths::tanh(x as f32).into(),
            Primitive::Single => (x as f32).into(),
            Primitive::Double => x,
        }
    }

    #[inline(always)]
    fn call<const N: usize>(
        self,
        _: &'static str,
        constants: [(&'static str, f64); N],
        body: impl FnOnce(Self, [Self; N]) -> Self,
    ) -> Self {
        body(self, std::array::from_fn(|at| constants[at].1))
    }
}

impl Column for f64 {
    type Real = Self;

    #[inline(always)]
    fn is_missing(self) -> Self {
        self.is_nan().into()
    }

    #[inline(always)]
    fn is_among(self, [start, end]: [usize; 2]) -> Self {
        (self >= start as f64 && self < end as f64).into()
    }

    #[inline(always)]
    fn look_up(self, count: usize, entry: impl Fn(usize) -> f32) -> Self {
        if self.is_among([0, count]) > 0.0 { entry(self as usize).into() } else { 0.0 }
    }

    #[inline(always)]
    fn or_zero(self, function: impl FnOnce(Self) -> Self) -> Self {
        if self.is_nan() { 0.0 } else { function(self) }
    }
}

/// Of a share of a turn, by Taylor's series on a quarter turn, within 4e-7.
#[inline(always)]
fn sine(turn: f32) -> f32 {
    let folded = match turn {
        ..=0.25 => turn,
        ..=0.75 => 0.5 - turn,
        _ => turn - 1.0,
    };
    let x = folded * std::f32::consts::TAU;
    let terms = [110.0, 72.0, 42.0, 20.0, 6.0].into_iter();
    x * terms.fold(1.0, |rest, divisor| 1.0 - x * x / divisor * rest)
}
