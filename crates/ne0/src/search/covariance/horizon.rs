//! How much of each episode is worth playing.
//!
//! Where the first hundred steps already rank the samples as all thousand would, the rest is wasted.
//! Now and then a generation plays whole episodes, and shows how well each shorter length would have
//! done. The generations between those use the length that tells the most for its cost.

use serde::{Deserialize, Serialize};

use super::ranking::advantages;
use crate::training::matrix::dot;

/// The lengths to choose from. Each is √2 times shorter than the last, from the whole episode on.
pub(super) const LENGTHS: usize = 7;
/// A length is worth its correlation with the whole to this power, over its cost. A short episode's
/// error is a bias that no averaging removes, so a correlation of 0.85 has to halve the cost.
const CORRELATION_EXPONENT: f64 = 4.5;
/// Short generations get this many times the steps of the whole one before them.
const SHORT_SHARE: u64 = 3;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Horizon {
    /// For each length, a running mean of its correlation with the whole.
    pub(super) correlations: [f64; LENGTHS],
    /// The index of the length that short generations have.
    pub(super) chosen: usize,
    /// The steps that they may still take.
    pub(super) credit: u64,
}

impl Horizon {
    /// The index of the next generation's length.
    pub(super) fn next(&self) -> usize {
        if self.credit > 0 { self.chosen } else { 0 }
    }

    /// The steps of a length.
    pub(super) fn steps(index: usize, whole: u64) -> u64 {
        ((whole as f64 * libm::exp2(-0.5 * index as f64)).round() as u64).max(1)
    }

    /// Learns from the rewards of whole episodes, of which each run of `group` has common random numbers.
    pub(super) fn review(&mut self, rewards: &[&[f64]], group: usize, whole: u64, steps: u64) {
        let cut_at = |index| {
            let length = Self::steps(index, whole) as usize;
            let beginnings = rewards.iter().map(|it| &it[..length.min(it.len())]);
            let returns: Vec<f64> = beginnings.clone().map(|it| it.iter().sum()).collect();
            (advantages(&returns, group), beginnings.map(<[f64]>::len).sum::<usize>() as f64)
        };
        let (truth, full_cost) = cut_at(0);
        let mut best = (full_cost.recip(), 0);
        for index in 1..LENGTHS {
            let (forecast, cost) = cut_at(index);
            let norms = dot(&truth, &truth).sqrt() * dot(&forecast, &forecast).sqrt();
            let correlation = if norms > 0.0 { dot(&truth, &forecast) / norms } else { 0.0 };
            self.correlations[index] = (self.correlations[index] + correlation) / 2.0;
            let worth = libm::pow(self.correlations[index].max(0.0), CORRELATION_EXPONENT) / cost;
            if worth > best.0 {
                best = (worth, index);
            }
        }
        self.chosen = best.1;
        self.credit = if self.chosen > 0 { steps.saturating_mul(SHORT_SHARE) } else { 0 };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen_for(reward: impl Fn(usize, usize) -> f64) -> usize {
        let episodes: Vec<Vec<f64>> =
            (0..8).map(|sample| (0..80).map(|step| reward(sample, step)).collect()).collect();
        let (rewards, mut horizon): (Vec<_>, _) =
            (episodes.iter().map(Vec::as_slice).collect(), Horizon::default());
        (0..5).for_each(|_| horizon.review(&rewards, 8, 80, 640));
        horizon.next()
    }

    #[test]
    fn episodes_are_cut_only_where_their_beginnings_tell() {
        assert_eq!(Horizon::steps(chosen_for(|sample, _| sample as f64), 80), 10);
        assert_eq!(chosen_for(|sample, step| if step == 79 { sample as f64 } else { 0.0 }), 0);
        // A fast start that is paid for later.
        let sprint = |sample: usize, step| sample as f64 * if step < 60 { 1.0 } else { -9.0 };
        assert_eq!(chosen_for(sprint), 0);
    }
}
