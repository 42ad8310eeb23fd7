//! Statistics of a sample of scores.

use ann_graph::{Goal, Score};
use serde::{Deserialize, Serialize};

use crate::context::Context;

/// Beyond this, squares would overflow.
const LARGEST: f64 = 1e100;

/// A fitness on the scale where higher is better and anything that is not finite is lowest.
pub(crate) fn oriented(fitness: f64, goal: Goal) -> f64 {
    if fitness.is_finite() { goal.orient(fitness) } else { f64::NEG_INFINITY }
}

/// A sample of scores, on the scale where higher is better. One that is not finite is a failure.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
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
            self = self.with_oriented(oriented(score.fitness, goal));
        }
        self
    }

    pub(crate) fn with_oriented(mut self, value: f64) -> Self {
        if !value.is_finite() {
            return self;
        }
        if self.finite == 0 {
            (self.worst, self.best) = (value, value);
        }
        self.finite += 1;
        let before = value - self.mean;
        self.mean += before / self.finite as f64;
        self.squares += before * (value - self.mean);
        Self { worst: self.worst.min(value), best: self.best.max(value), ..self }
    }

    /// The standard error of the mean, or 0 for fewer than two scores.
    pub(crate) fn error(&self) -> f64 {
        let count = self.finite as f64;
        if self.finite < 2 { 0.0 } else { (self.squares / (count - 1.0) / count).sqrt() }
    }

    /// Half the width of the mean's 95% interval, by Student's t. One score says nothing of that.
    pub(crate) fn margin(&self) -> f64 {
        let t = match self.finite {
            0 | 1 => return f64::INFINITY,
            2 => 12.706,
            3 => 4.303,
            // The Cornish-Fisher expansion, within 0.1%.
            count => [1.5895, 2.5558, 2.8225, 2.3723, 1.96]
                .into_iter()
                .fold(0.0, |sum, term| sum / (count - 1) as f64 + term),
        };
        t * self.error()
    }

    pub(crate) fn failures(&self) -> u64 {
        self.count.saturating_sub(self.finite)
    }

    pub(crate) fn failure_rate(&self) -> f64 {
        self.failures() as f64 / self.count.max(1) as f64
    }

    /// Whether there is a limit on failures, and these scores show at 95% confidence that it is kept.
    pub(crate) fn is_within_limit(&self, run: &Context) -> bool {
        // Poisson's upper limit to within 3%, and never under it.
        let failures = self.failures() as f64;
        let most = failures + 1.7 * (failures + 1.0).sqrt() + 1.4;
        run.judging.max_failures.is_some_and(|limit| most <= limit * self.count as f64)
    }

    /// Whether they have failed more often than is allowed, which without a limit is at all.
    pub(crate) fn fail_too_often(&self, run: &Context) -> bool {
        self.failure_rate() > run.judging.max_failures.unwrap_or(0.0)
    }

    /// The mean in the task's own sense, or NaN if all have failed.
    pub(crate) fn fitness(&self, goal: Goal) -> f64 {
        if self.finite > 0 { goal.orient(self.mean) } else { f64::NAN }
    }

    /// With the range of another sample too.
    pub(crate) fn spanning(self, other: Self) -> Self {
        let ends = if other.finite > 0 { &[other.worst, other.best][..] } else { &[] };
        let wider = ends.iter().copied().fold(self, Self::with_oriented);
        Self { count: self.count.max(other.count), ..wider }
    }

    /// The value that stands for a failure among these scores: `weight` times √count ranges below the
    /// worst. A few chance failures then cannot hide a large gain, and on many seeds a rare one decides.
    fn failure_value(&self, weight: f64) -> f64 {
        let [worst, best] = [self.worst, self.best].map(|it| it.clamp(-LARGEST, LARGEST));
        let range = if best > worst { best - worst } else { worst.abs().max(1.0) };
        worst - weight * range * (self.count as f64).sqrt()
    }

    /// The mean with the failures, each as it stands `among` the scores that these are compared with.
    pub(crate) fn penalised(&self, among: Self) -> f64 {
        match self.failures() {
            0 => self.mean,
            _ => self.mean + self.failure_rate() * (among.failure_value(1.0) - self.mean),
        }
    }

    /// The indices of these samples, from the one that is surest to be good. Where any has failed,
    /// each gets one more failure, for those that have not shown yet.
    pub(crate) fn surest_first(samples: &[Self]) -> Vec<usize> {
        let all = samples.iter().copied().fold(Self::default(), Self::spanning);
        let unseen = u64::from(samples.iter().any(|it| it.failures() > 0));
        let at_least =
            |it: Self| Self { count: it.count + unseen, ..it }.penalised(all) - it.margin();
        let mut order = Vec::from_iter(0..samples.len());
        order.sort_by(|&a, &b| at_least(samples[b]).total_cmp(&at_least(samples[a])));
        order
    }

    /// By how much one network did better than another, on each seed that both have met. Failures
    /// weigh more the less chance can explain who had them, by McNemar's statistic.
    pub(crate) fn of_lead(own: &[Score], other: &[Score], run: &Context) -> Self {
        let goal = run.spec.goal;
        let pairs = || own.iter().copied().zip(other.iter().copied());
        let is_safe = |scores: &[Score]| {
            Self::default().with(scores.iter().copied(), goal).is_within_limit(run)
        };
        if is_safe(own) && is_safe(other) {
            let leads = pairs().map(|(own, other)| goal.orient(own.fitness - other.fitness).into());
            return Self::default().with(leads, Goal::Maximise);
        }
        let both = Self::default().with(pairs().flat_map(<[Score; 2]>::from), goal);
        let failed = |score: Score| f64::from(!score.fitness.is_finite());
        let excess = || pairs().map(|(own, other)| failed(own) - failed(other));
        let z = excess().sum::<f64>().abs() / excess().map(f64::abs).sum::<f64>().max(1.0).sqrt();
        let failure = Self { count: both.count / 2, ..both }.failure_value(z.max(1.0));
        let of = |score: Score| oriented(score.fitness, goal).min(LARGEST).max(failure);
        let leads = pairs().map(|(own, other)| Score::from(of(own) - of(other)));
        Self::default().with(leads, Goal::Maximise)
    }

    /// Whether one network leads another by more than chance, and has failed no more often or
    /// within the limit.
    pub(crate) fn clearly_beats(own: &[Score], other: &[Score], run: &Context) -> bool {
        let lead = Self::of_lead(own, other, run);
        let [own, other] =
            [own, other].map(|it| Self::default().with(it.iter().copied(), run.spec.goal));
        lead.mean > lead.margin()
            && (own.failures() <= other.failures() || own.is_within_limit(run))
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
        assert_eq!(scores.failure_rate(), 0.4);
    }

    #[test]
    fn margins_are_those_of_a_table_of_students_t() {
        for (count, t) in [(2, 12.706), (3, 4.303), (4, 3.182), (11, 2.228), (101, 1.984)] {
            let scores = (0..count).map(f64::from).fold(Scores::default(), Scores::with_oriented);
            assert!((scores.margin() / scores.error() / t - 1.0).abs() < 2e-3, "{count}");
        }
    }
}
