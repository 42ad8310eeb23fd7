//! A quick linear model, fitted by backfitting, that shows what each column adds to the others.

use model::Input;

use crate::statistics::{dot, partial_out};

const SWEEPS: usize = 6;
/// By how much a bolder choice has to lower the deviance.
pub(super) const CLEARLY: f64 = 10.0;

pub(super) struct Pilot {
    /// For each input, a term for each of its features.
    terms: Vec<Vec<Term>>,
    /// What it leaves unexplained of each response.
    pub(super) residuals: Vec<Vec<f64>>,
}

struct Term {
    /// Centred.
    values: Vec<f64>,
    /// For each response.
    slopes: Vec<f64>,
}

impl Term {
    fn new(feature: Vec<f32>, responses: usize) -> Self {
        let mut values = Vec::from_iter(feature.into_iter().map(f64::from));
        partial_out(&mut values, &[]);
        Self { values, slopes: vec![0.0; responses] }
    }

    /// Takes what more it can explain of the residuals.
    fn improve(&mut self, residuals: &mut [Vec<f64>]) {
        let spread = dot(&self.values, &self.values) + 1e-9;
        for (residuals, slope) in residuals.iter_mut().zip(&mut self.slopes) {
            let step = dot(residuals, &self.values) / spread;
            residuals.iter_mut().zip(&self.values).for_each(|(rest, x)| *rest -= step * x);
            *slope += step;
        }
    }
}

impl Pilot {
    /// `columns` has each input's values, in the rows of the responses.
    pub(super) fn fit(
        inputs: &[Input],
        columns: &[Vec<f64>],
        mut responses: Vec<Vec<f64>>,
    ) -> Self {
        responses.iter_mut().for_each(|it| partial_out(it, &[]));
        let mut pilot = Self { terms: Vec::new(), residuals: responses };
        inputs.iter().zip(columns).for_each(|(input, column)| pilot.add(input.encode_all(column)));
        pilot.refit();
        pilot
    }

    /// Adds an input with these features.
    pub(super) fn add(&mut self, features: impl IntoIterator<Item = Vec<f32>>) {
        self.terms
            .push(features.into_iter().map(|it| Term::new(it, self.residuals.len())).collect());
    }

    pub(super) fn refit(&mut self) {
        for _ in 0..SWEEPS {
            self.terms.iter_mut().flatten().for_each(|term| term.improve(&mut self.residuals));
        }
    }

    /// Takes what it explains from responses in other rows, up to a constant.
    pub(super) fn subtract(
        &self,
        inputs: &[Input],
        columns: &[Vec<f64>],
        responses: &mut [Vec<f64>],
    ) {
        for ((input, column), terms) in inputs.iter().zip(columns).zip(&self.terms) {
            for (feature, term) in input.encode_all(column).zip(terms) {
                for (rest, slope) in responses.iter_mut().zip(&term.slopes) {
                    rest.iter_mut().zip(&feature).for_each(|(it, &x)| *it -= slope * f64::from(x));
                }
            }
        }
    }

    /// The centred values of an input's first feature.
    pub(super) fn feature(&self, input: usize) -> &[f64] {
        &self.terms[input][0].values
    }

    /// What the rest of the model leaves for the first features of these inputs to explain.
    pub(super) fn partial_residuals(&self, inputs: &[usize]) -> Vec<Vec<f64>> {
        let mut all = self.residuals.clone();
        for Term { values, slopes } in inputs.iter().map(|&at| &self.terms[at][0]) {
            for (residuals, slope) in all.iter_mut().zip(slopes) {
                residuals.iter_mut().zip(values).for_each(|(rest, x)| *rest += slope * x);
            }
        }
        all
    }

    /// Gives each input the one of its candidates that explains clearly more than the first does.
    pub(super) fn choose(
        mut self,
        inputs: &mut [Input],
        columns: &[Vec<f64>],
        candidates: &[Vec<Input>],
    ) {
        // A column's choice depends a little on the others', so each gets a second look.
        for _ in 0..2 {
            for (at, all) in candidates.iter().enumerate().filter(|(_, all)| all.len() > 1) {
                let (partial, mut least) = (self.partial_residuals(&[at]), f64::INFINITY);
                for (index, candidate) in all.iter().enumerate() {
                    let feature = candidate.encode_all(&columns[at]).next().unwrap_or_default();
                    let (mut term, mut residuals) =
                        (Term::new(feature, partial.len()), partial.clone());
                    term.improve(&mut residuals);
                    let found = deviance(&residuals) + if index > 0 { CLEARLY } else { 0.0 };
                    if found < least {
                        (self.terms[at][0], self.residuals) = (term, residuals);
                        (inputs[at], least) = (candidate.clone(), found);
                    }
                }
            }
            self.refit();
        }
    }
}

/// −2 log likelihood, up to a constant.
pub(super) fn deviance(residuals: &[Vec<f64>]) -> f64 {
    residuals[0].len() as f64 * libm::log(residuals.iter().map(|it| dot(it, it)).sum())
}
