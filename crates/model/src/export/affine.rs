//! Weighted sums, into which formulas and the small precisions fold a program's arithmetic.

use std::ops::{Add, Mul, Sub};

use crate::real::Primitive;

/// A constant, and terms with their weights.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Affine<T> {
    pub(super) constant: f64,
    pub(super) terms: Vec<(T, f64)>,
}

impl<T: Clone + PartialEq> Affine<T> {
    pub(super) fn of(term: T) -> Self {
        Self { constant: 0.0, terms: vec![(term, 1.0)] }
    }

    pub(super) fn sum(parts: impl IntoIterator<Item = Self>) -> Self {
        parts.into_iter().fold(0.0.into(), Self::add)
    }

    pub(super) fn as_constant(&self) -> Option<f64> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// The result of a primitive, if that is a weighted sum too. Casts and saturation are dropped.
    pub(super) fn fold(primitive: Primitive, operands: &[Self]) -> Option<Self> {
        let [x, y] = [operands.first()?.clone(), operands.last()?.clone()];
        match (primitive, x.as_constant(), y.as_constant()) {
            (Primitive::Single | Primitive::Double | Primitive::Saturate(_), ..) => Some(x),
            (Primitive::Add, ..) => Some(x + y),
            (Primitive::Sub, ..) => Some(x - y),
            (Primitive::Mul, _, Some(factor)) => Some(x * factor),
            (Primitive::Mul, Some(factor), _) => Some(y * factor),
            (Primitive::Div, _, Some(divisor)) => Some(x * divisor.recip()),
            _ => None,
        }
    }
}

impl<T> From<f64> for Affine<T> {
    fn from(constant: f64) -> Self {
        Self { constant, terms: Vec::new() }
    }
}

impl<T: PartialEq, U: Into<Self>> Add<U> for Affine<T> {
    type Output = Self;

    fn add(mut self, other: U) -> Self {
        let other = other.into();
        self.constant += other.constant;
        for (term, weight) in other.terms {
            match self.terms.iter_mut().find(|own| own.0 == term) {
                Some(own) => own.1 += weight,
                None => self.terms.push((term, weight)),
            }
        }
        self
    }
}

impl<T: PartialEq, U: Into<Self>> Sub<U> for Affine<T> {
    type Output = Self;

    fn sub(self, other: U) -> Self {
        self.add(other.into().mul(-1.0))
    }
}

impl<T> Mul<f64> for Affine<T> {
    type Output = Self;

    fn mul(mut self, factor: f64) -> Self {
        self.constant *= factor;
        self.terms.iter_mut().for_each(|term| term.1 *= factor);
        self
    }
}
