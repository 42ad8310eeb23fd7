//! How many episodes each sample plays, and what a failure costs it.
//!
//! Two sets of seeds rank the samples alike as far as their scores are more than luck, and the
//! episodes follow that reliability. Under a limit on failures, their price is a Lagrange multiplier.

use serde::{Deserialize, Serialize};

use super::{
    emitter::Draw,
    ranking::{advantages, mean},
};
use crate::context::{Context, Judging};

const MOST_EPISODES: f64 = 256.0;
/// One episode shows nothing of its reliability, so once in this many generations the samples play two.
const PROBE_EVERY: u64 = 8;
/// The most that one generation changes the logarithm of the episodes.
const EPISODE_RATE: f64 = 0.3;

/// A failure's first price, in mean deviations of the scores. It moves within e³ times that.
const PRICE: f64 = 3.0;
const MOST_CAUTION: f64 = 3.0;
/// What one failure of the mean adds to the logarithm of the price.
const CAUTION_RATE: f64 = 0.2;
/// The search aims at this share of the limit, since a rate at the limit could never be proved.
const AIM: f64 = 0.5;
/// A failure can rank no lower than last, so a high price also buys this many episodes for each `PRICE`.
const EPISODES_PER_PRICE: f64 = 0.2;
/// The winner is measured on as many seeds as would have this many failures at the limit.
const EXPECTED_FAILURES: f64 = 6.0;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Repeats {
    /// The logarithm of the episodes that the noise asks for.
    level: f64,
    /// The logarithm of a failure's price over its first one.
    caution: f64,
    /// Under a limit, a running mean of the scores' mean deviation, and the last share of failures.
    spread: f64,
    failures: f64,
}

impl Repeats {
    /// The episodes of each sample in this generation.
    pub(super) fn next(&self, reliability: f64, run: &Context) -> usize {
        let episodes = libm::exp(self.level).max(EPISODES_PER_PRICE * libm::exp(self.caution));
        let is_probe = reliability > 0.0 && run.generation.is_multiple_of(PROBE_EVERY);
        (episodes.min(MOST_EPISODES).round() as usize).max(1 + usize::from(is_probe))
    }

    /// Takes the samples' scores on one set of seeds after another, and gives one for each sample.
    pub(super) fn pool(
        &mut self,
        mut scores: Vec<f64>,
        draw: &Draw,
        wanted: f64,
        run: &Context,
    ) -> Vec<f64> {
        if run.judging.max_failures.is_some() {
            self.charge(&mut scores);
        }
        if draw.repeats == 1 {
            return scores;
        }
        let (count, repeats) = (scores.len() / draw.repeats, draw.repeats as f64);
        let all = advantages(&scores, draw.group);
        let own = |sample: usize| all.iter().skip(sample).step_by(count).sum::<f64>() / repeats;
        let means = Vec::from_iter((0..count).map(own));

        // An analysis of variance, scaled to a mean of as many episodes as the level stands for.
        let between: f64 = means.iter().map(|it| it * it).sum();
        let errors =
            all.iter().zip(means.iter().cycle()).map(|(it, mean)| (it - mean) * (it - mean));
        let luck = errors.sum::<f64>() / (repeats * (repeats - 1.0));
        let (signal, noise) = (between - luck, luck * repeats / libm::exp(self.level));
        let lack = (wanted * noise - (1.0 - wanted) * signal) / (between + luck);
        if wanted > 0.0 && lack.is_finite() {
            let level = self.level + EPISODE_RATE * lack.clamp(-1.0, 1.0);
            self.level = level.clamp(0.0, libm::log(MOST_EPISODES));
        }
        means
    }

    /// Gives each failure the mean score less its price.
    fn charge(&mut self, scores: &mut [f64]) {
        let finite = Vec::from_iter(scores.iter().copied().filter(|it| it.is_finite()));
        self.failures = 1.0 - finite.len() as f64 / scores.len() as f64;
        let usual = mean(&finite);
        let spread = mean(&Vec::from_iter(finite.iter().map(|it| (it - usual).abs())));
        if spread.is_finite() && spread > 0.0 {
            self.spread += if self.spread > 0.0 { 0.1 } else { 1.0 } * (spread - self.spread);
            let price = PRICE * self.spread * libm::exp(self.caution);
            scores.iter_mut().filter(|it| !it.is_finite()).for_each(|it| *it = usual - price);
        }
    }

    /// Moves the price by an episode of the mean, which is what has to keep the limit.
    pub(super) fn note_centre(&mut self, has_failed: bool, run: &Context) {
        if let Some(limit) = run.judging.max_failures {
            let caution = self.caution + CAUTION_RATE * (f64::from(has_failed) - AIM * limit);
            self.caution = caution.clamp(-MOST_CAUTION, MOST_CAUTION);
        }
    }

    /// What failures have cost the last samples at the first price. Failing less is no stall.
    pub(super) fn toll(&self) -> f64 {
        PRICE * self.spread * self.failures
    }

    /// The judge needs more seeds where a sample does, and enough to see a rare failure.
    pub(super) fn scale(&self, judging: Judging) -> Judging {
        let factor = (libm::exp(self.level).min(MOST_EPISODES) / 2.0).max(1.0);
        let times = |seeds: usize| (seeds as f64 * factor) as usize;
        let proof = judging.max_failures.map_or(0.0, |limit| EXPECTED_FAILURES / limit) as usize;
        Judging {
            compared_seeds: times(judging.compared_seeds).max(proof / 24),
            final_seeds: times(judging.final_seeds).max(proof),
            ..judging
        }
    }
}
