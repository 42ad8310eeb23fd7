//! What a formula is made of.

use serde::{Deserialize, Serialize};

use crate::maths;

/// One node of a parse tree.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Node {
    Weight,
    Rand,
    View(Terminal),
    /// Always finite.
    Constant(f32),
    Call(Function),
    Binary(Operator),
}

impl Node {
    pub(crate) fn arity(self) -> usize {
        match self {
            Self::Weight | Self::Rand | Self::View(_) | Self::Constant(_) => 0,
            Self::Call(_) => 1,
            Self::Binary(_) => 2,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
}

impl Operator {
    pub(crate) const ALL: [Self; 4] = [Self::Add, Self::Subtract, Self::Multiply, Self::Divide];

    #[inline(always)]
    pub(crate) fn apply(self, left: f32, right: f32) -> f32 {
        match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide => left / right,
        }
    }

    /// As typed and printed, as typeset, and in LaTeX.
    pub(super) fn spellings(self) -> &'static [&'static str] {
        match self {
            Self::Add => &["+"],
            Self::Subtract => &["-", "−", "–"],
            Self::Multiply => &["*", "×", "∗", "·", "\\times"],
            Self::Divide => &["/", "÷", "\\div"],
        }
    }

    /// Higher binds tighter.
    pub(super) fn precedence(self) -> u8 {
        match self {
            Self::Add | Self::Subtract => 1,
            Self::Multiply | Self::Divide => 2,
        }
    }
}

/// What a formula may know of the search. [`SearchView`](ann_graph::SearchView) defines each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Terminal {
    /// This weight in a random member.
    Other,
    /// This weight in the best member.
    Best,
    /// The share of the run that is left.
    Left,
    /// The size of the steps that lately set a record.
    Step,
}

impl Terminal {
    /// Every one.
    pub(crate) const ALL: [Self; 4] = [Self::Other, Self::Best, Self::Left, Self::Step];

    pub(super) fn name(self) -> &'static str {
        ["OTHER", "BEST", "LEFT", "STEP"][self as usize]
    }
}

/// A function of one argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Function {
    /// The sine of an angle in radians. Angles past ±65,536 have no sine, cosine or tangent.
    Sin,
    /// The cosine.
    Cos,
    /// The tangent.
    Tan,
    /// The natural logarithm of the argument's magnitude.
    Ln,
    /// The exponential.
    Exp,
    /// The square root of the argument's magnitude.
    Sqrt,
}

impl Function {
    /// Every function.
    pub(crate) const ALL: [Self; 6] =
        [Self::Sin, Self::Cos, Self::Tan, Self::Ln, Self::Exp, Self::Sqrt];

    #[inline(always)]
    pub(crate) fn apply(self, x: f32) -> f32 {
        match self {
            Self::Sin => maths::sin_cos(x).0,
            Self::Cos => maths::sin_cos(x).1,
            Self::Tan => {
                let (sin, cos) = maths::sin_cos(x);
                sin / cos
            }
            Self::Ln => maths::ln_abs(x),
            Self::Exp => maths::exp(x),
            Self::Sqrt => x.abs().sqrt(),
        }
    }

    pub(super) fn name(self) -> &'static str {
        ["sin", "cos", "tan", "ln", "exp", "sqrt"][self as usize]
    }
}
