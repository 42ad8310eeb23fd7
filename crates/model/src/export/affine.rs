//! Weighted sums, into which formulas and the small precisions fold a program's arithmetic.

use std::{
    collections::BTreeMap,
    ops::{Add, Mul, Sub},
};

use crate::real::Primitive;

/// A constant, and terms with their weights.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Affine<T> {
    pub(super) constant: f64,
    pub(super) terms: Vec<(T, f64)>,
}

impl<T: Clone + Ord> Affine<T> {
    pub(super) fn of(term: T) -> Self {
        Self { constant: 0.0, terms: vec![(term, 1.0)] }
    }

    /// Like terms are merged, in the place of the first.
    pub(super) fn sum(parts: impl IntoIterator<Item = Self>) -> Self {
        let (mut sum, mut places) = (Self::from(0.0), BTreeMap::new());
        for Self { constant, terms } in parts {
            sum.constant += constant;
            for (term, weight) in terms {
                let at = *places.entry(term.clone()).or_insert(sum.terms.len());
                match sum.terms.get_mut(at) {
                    Some(like) => like.1 += weight,
                    None => sum.terms.push((term, weight)),
                }
            }
        }
        sum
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

impl<T: Clone + Ord, U: Into<Self>> Add<U> for Affine<T> {
    type Output = Self;

    fn add(self, other: U) -> Self {
        Self::sum([self, other.into()])
    }
}

impl<T: Clone + Ord, U: Into<Self>> Sub<U> for Affine<T> {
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
