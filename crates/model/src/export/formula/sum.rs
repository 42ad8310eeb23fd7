//! A weighted sum of expressions, and how it is written.

use std::fmt;

/// A sum that is longer than this gets a line for each term.
const LINE: usize = 72;

/// A constant, and expressions with their factors. Each expression binds tighter than a product.
#[derive(Clone)]
pub(super) struct Sum {
    constant: f64,
    terms: Vec<(f64, String)>,
}

impl Sum {
    pub(super) fn constant(constant: f64) -> Self {
        Self { constant, terms: Vec::new() }
    }

    pub(super) fn of(expression: String) -> Self {
        Self { constant: 0.0, terms: vec![(1.0, expression)] }
    }

    pub(super) fn plus(mut self, other: Self) -> Self {
        self.constant += other.constant;
        for (factor, text) in other.terms.into_iter().filter(|term| term.0 != 0.0) {
            match self.terms.iter_mut().find(|term| term.1 == text) {
                Some(term) => term.0 += factor,
                None => self.terms.push((factor, text)),
            }
        }
        self
    }

    pub(super) fn times(mut self, factor: f64) -> Self {
        self.constant *= factor;
        self.terms.iter_mut().for_each(|term| term.0 *= factor);
        self
    }

    /// For use within brackets: on one line if it is short, and otherwise with one for each term.
    pub(super) fn lines(&self) -> String {
        let short = self.to_string();
        if short.len() <= LINE { short } else { format!("\n    {}\n", self.parts().join("\n    ")) }
    }

    /// The constant and the terms, each but the first after its sign and a space.
    fn parts(&self) -> Vec<String> {
        // A large offset beside small terms needs more digits than they do.
        let constant = match self.constant.abs() {
            size @ 1e4..1e12 => format!("{size:.3}"),
            size => decimal(size),
        };
        let constant =
            (self.constant != 0.0 || self.terms.is_empty()).then_some((self.constant, constant));
        let terms = self.terms.iter().map(|(factor, text)| match factor.abs() {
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

impl fmt::Display for Sum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.parts().join(" "))
    }
}

/// The nearest number of seven digits, which is all that a weight holds.
pub(super) fn decimal(value: f64) -> String {
    format!("{:?}", format!("{value:.6e}").parse().unwrap_or(value))
}
