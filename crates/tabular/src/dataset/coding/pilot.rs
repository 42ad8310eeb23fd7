//! A quick linear model, fitted by backfitting, that shows what each column adds to the others.

use model::Input;
use ndarray::aview1;

use crate::dependence::dot;

const SWEEPS: usize = 6;
/// How much better than the default a rival has to fit, in −2 log likelihood.
const CLEARLY: f64 = 10.0;

#[derive(Clone)]
pub(super) struct Pilot {
    /// For each input, a term for each of its features.
    terms: Vec<Vec<Term>>,
    /// For each response.
    residuals: Vec<Vec<f64>>,
}

#[derive(Clone)]
struct Term {
    /// Centred.
    values: Vec<f64>,
    /// For each response.
    slopes: Vec<f64>,
}

impl Term {
    fn new(feature: Vec<f32>, responses: usize) -> Self {
        Self {
            values: centred(feature.into_iter().map(f64::from).collect()),
            slopes: vec![0.0; responses],
        }
    }

    /// Gives its share of the responses back to the residuals.
    fn withdraw(&self, residuals: &mut [Vec<f64>]) {
        for (residuals, slope) in residuals.iter_mut().zip(&self.slopes) {
            residuals.iter_mut().zip(&self.values).for_each(|(rest, x)| *rest += slope * x);
        }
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
    pub(super) fn fit(inputs: &[Input], columns: &[Vec<f64>], responses: Vec<Vec<f64>>) -> Self {
        let terms = |(input, column): (&Input, &Vec<f64>)| {
            input.encode_all(column).map(|it| Term::new(it, responses.len())).collect()
        };
        let terms = inputs.iter().zip(columns).map(terms).collect();
        let mut pilot = Self { terms, residuals: responses.into_iter().map(centred).collect() };
        pilot.refit();
        pilot
    }

    pub(super) fn refit(&mut self) {
        for _ in 0..SWEEPS {
            self.terms.iter_mut().flatten().for_each(|term| term.improve(&mut self.residuals));
        }
    }

    /// What it leaves unexplained of each response.
    pub(super) fn residuals(&self) -> &[Vec<f64>] {
        &self.residuals
    }

    /// What all else leaves for an input of times to explain, once the series may jump at one time.
    /// A jump would otherwise be spread over the seasons, and what was left would look like a trend.
    pub(super) fn series(&self, input: usize) -> Vec<Vec<f64>> {
        let loose = self.clone().with_jump(input);
        let mut series = loose.partial_residuals(input);
        loose.terms[self.terms.len()][0].withdraw(&mut series);
        series
    }

    /// Whether these features of an input of times explain clearly more than a line and one jump do.
    pub(super) fn needs(&self, input: usize, features: impl Fn(usize) -> bool) -> bool {
        let (mut pilot, mut withheld) = (self.clone(), Vec::new());
        for at in (0..self.terms[input].len()).rev().filter(|&at| features(at)) {
            let mut term = pilot.terms[input].remove(at);
            term.withdraw(&mut pilot.residuals);
            term.slopes.fill(0.0);
            withheld.push(term);
        }
        pilot.refit();
        let mut pilot = pilot.with_jump(input);
        let squares = |it: &Self| it.residuals.iter().map(|it| dot(it, it)).sum::<f64>();
        let without = squares(&pilot);
        pilot.terms.push(withheld);
        pilot.refit();
        self.residuals[0].len() as f64 * libm::log(without / squares(&pilot)) > CLEARLY
    }

    fn with_jump(mut self, input: usize) -> Self {
        let times = &self.terms[input][0].values;
        let cut = likeliest_jump(times, &self.residuals[0]);
        let values = centred(times.iter().map(|&time| f64::from(time > cut)).collect());
        self.terms.push(vec![Term { values, slopes: vec![0.0; self.residuals.len()] }]);
        (0..5).for_each(|_| self.refit());
        self
    }

    /// What the rest of the model leaves for the first feature of an input to explain.
    fn partial_residuals(&self, input: usize) -> Vec<Vec<f64>> {
        let mut residuals = self.residuals.clone();
        self.terms[input][0].withdraw(&mut residuals);
        residuals
    }

    /// The coding of an input's first feature that explains the most, which the pilot then uses.
    pub(super) fn choose<'a>(
        &mut self,
        input: usize,
        column: &[f64],
        default: &'a Input,
        rivals: &'a [Input],
    ) -> &'a Input {
        let partial = self.partial_residuals(input);
        let attempt = |coding: &'a Input, handicap: f64| {
            let mut residuals = partial.clone();
            let mut term =
                Term::new(coding.encode_all(column).next().unwrap_or_default(), partial.len());
            term.improve(&mut residuals);
            let squares: f64 = residuals.iter().map(|it| dot(it, it)).sum();
            (column.len() as f64 * libm::log(squares) + handicap, coding, term, residuals)
        };
        let others = rivals.iter().map(|rival| attempt(rival, CLEARLY));
        let best =
            others.fold(attempt(default, 0.0), |best, it| if it.0 < best.0 { it } else { best });
        (self.terms[input][0], self.residuals) = (best.2, best.3);
        best.1
    }
}

/// The time after which a step explains the most of what a line has left. Both are centred.
fn likeliest_jump(times: &[f64], residuals: &[f64]) -> f64 {
    let mut points = Vec::from_iter(times.iter().zip(residuals));
    points.sort_by(|a, b| a.0.total_cmp(b.0));
    let (all, spread) = (times.len() as f64, dot(times, times) + 1e-9);
    let (mut best, [mut count, mut along, mut sum]) = ((0.0, 0.0), [0.0; 3]);
    for (&time, residual) in points {
        (count, along, sum) = (count + 1.0, along + time, sum + residual);
        // The part of the step that no line can make.
        let gain = sum * sum / (count * (1.0 - count / all) - along * along / spread).max(0.5);
        best = if gain > best.0 { (gain, time) } else { best };
    }
    best.1
}

fn centred(mut values: Vec<f64>) -> Vec<f64> {
    let mean = aview1(&values).sum() / values.len() as f64;
    values.iter_mut().for_each(|value| *value -= mean);
    values
}
