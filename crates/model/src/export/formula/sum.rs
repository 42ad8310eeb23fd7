//! A weighted sum of expressions, and how it is written.

use crate::{Scaling, export::affine::Affine};

/// A sum that is longer than this gets a line for each term.
const LINE: usize = 72;

/// Each term is an expression that binds tighter than a product.
pub(super) type Sum = Affine<String>;

impl Sum {
    /// As it stands within brackets: on one line if it is short, and otherwise with one for each term.
    pub(super) fn argument(&self) -> String {
        match &self.parts()[..] {
            [only] => bare(only).into(),
            parts if parts.join(" ").len() <= LINE => parts.join(" "),
            parts => format!("\n    {}\n", parts.join("\n    ")),
        }
    }

    /// As it stands beside any operator.
    pub(super) fn factor(&self) -> String {
        match &self.terms[..] {
            [(only, 1.0)] if self.constant == 0.0 => only.clone(),
            _ => format!("({})", self.argument()),
        }
    }

    /// The constant and the terms, each but the first after its sign and a space.
    fn parts(&self) -> Vec<String> {
        // A large offset beside small terms needs more digits than they do.
        let constant = match self.constant.abs() {
            size @ 1e4..1e12 => format!("{size:.3}"),
            0.0 => "0".into(),
            size => decimal(size),
        };
        let terms = self.terms.iter().filter(|term| term.1 != 0.0);
        let is_due = self.constant != 0.0 || terms.clone().next().is_none();
        let constant = is_due.then_some((self.constant, constant));
        let terms = terms.map(|(text, factor)| match factor.abs() {
            1.0 => (*factor, text.clone()),
            size => (*factor, format!("{} * {text}", decimal(size))),
        });
        let signed = |(index, (value, text)): (usize, (f64, String))| match (index, value < 0.0) {
            (0, false) => text,
            (0, true) => format!("-{text}"),
            (_, false) => format!("+ {text}"),
            (_, true) => format!("- {text}"),
        };
        constant.into_iter().chain(terms).enumerate().map(signed).collect()
    }
}

/// The nearest number of seven digits, which is all that a weight holds.
fn decimal(value: f64) -> String {
    rounded(value, 7)
}

/// With enough digits for the spread around it, which may be far smaller.
pub(super) fn mean(Scaling { shift, scale, .. }: Scaling) -> String {
    rounded(shift, 7 + libm::log10(shift.abs() / scale / 3.0).ceil().clamp(0.0, 9.0) as usize)
}

fn rounded(value: f64, digits: usize) -> String {
    format!("{:?}", format!("{value:.0$e}", digits - 1).parse().unwrap_or(value))
}

/// Without the brackets around the whole, unless it needs them to go over several lines.
pub(super) fn bare(expression: &str) -> &str {
    let inner = expression.strip_prefix('(').and_then(|it| it.strip_suffix(')'));
    let step = |depth: usize, c| (depth + usize::from(c == '(')).checked_sub(usize::from(c == ')'));
    let is_one = |it: &&str| !it.contains(['\n', '"']) && it.chars().try_fold(0, step).is_some();
    inner.filter(is_one).unwrap_or(expression)
}
