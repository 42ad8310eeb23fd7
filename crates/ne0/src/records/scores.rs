//! Statistics of a sample of scores.

use ann_graph::{Goal, Score};

use crate::individual::merit;

/// A sample of scores, on the scale where higher is better.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Scores {
    /// How many there are, and how many of them solve the task.
    pub(crate) count: u64,
    pub(crate) solved: u64,
    /// How many are finite. The other fields are of those.
    pub(crate) finite: u64,
    pub(crate) mean: f64,
    /// The sum of the squared deviations from the mean.
    pub(crate) squares: f64,
    pub(crate) worst: f64,
    pub(crate) best: f64,
}

impl Scores {
    pub(crate) fn with(mut self, scores: impl IntoIterator<Item = Score>, goal: Goal) -> Self {
        for score in scores {
            self.count += 1;
            self.solved += u64::from(score.solved);
            self = self.with_merit(merit(score.fitness, goal));
        }
        self
    }

    pub(crate) fn with_merit(mut self, merit: f64) -> Self {
        if !merit.is_finite() {
            return self;
        }
        if self.finite == 0 {
            (self.worst, self.best) = (merit, merit);
        }
        self.finite += 1;
        let before = merit - self.mean;
        self.mean += before / self.finite as f64;
        self.squares += before * (merit - self.mean);
        Self { worst: self.worst.min(merit), best: self.best.max(merit), ..self }
    }

    /// The standard error of the mean, or 0 for fewer than two scores.
    pub(crate) fn error(&self) -> f64 {
        let count = self.finite as f64;
        if self.finite < 2 { 0.0 } else { (self.squares / (count - 1.0) / count).sqrt() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_finite_scores_make_the_statistics() {
        let fitnesses = [1.0, f64::NAN, 3.0, 5.0, f64::INFINITY];
        let scores = Scores::default().with(fitnesses.map(Score::from), Goal::Minimise);
        assert_eq!((scores.count, scores.finite), (5, 3));
        assert_eq!([scores.worst, scores.mean, scores.best], [-5.0, -3.0, -1.0]);
        assert!((scores.error() - 2.0 / 3.0_f64.sqrt()).abs() < 1e-12);
    }
}
