//! From the samples' scores to their weights in the update.

/// CMA-ES's logarithmic weights, by sample. Samples that tie share theirs equally.
pub(super) struct Weights {
    /// For the better samples. They add up to 1.
    pub(super) toward: Vec<f64>,
    /// For the worse ones. They add up to 1 too.
    away: Vec<f64>,
    /// The variance effective selection mass, `μ_eff`.
    pub(super) effective_count: f64,
}

impl Weights {
    /// The mean moves toward the best `share` of the samples.
    pub(super) fn of(scores: &[f64], share: f64) -> Self {
        let parents = (share * scores.len() as f64).max(1.0);
        let of_rank = |rank: usize| libm::log((parents + 0.5) / (rank + 1) as f64);
        let side = |sign: f64| {
            let raw: Vec<f64> = (0..scores.len()).map(|it| (sign * of_rank(it)).max(0.0)).collect();
            let total: f64 = raw.iter().sum();
            raw.into_iter().map(|it| it / total).collect::<Vec<_>>()
        };
        let mut order: Vec<usize> = (0..scores.len()).collect();
        order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        let by_sample = |by_rank: &[f64]| {
            let (mut weights, mut rank) = (vec![0.0; scores.len()], 0);
            for tied in order.chunk_by(|&a, &b| scores[a] == scores[b]) {
                let shared = mean(&by_rank[rank..rank + tied.len()]);
                tied.iter().for_each(|&sample| weights[sample] = shared);
                rank += tied.len();
            }
            weights
        };
        let toward = side(1.0);
        Self {
            effective_count: toward.iter().map(|it| it * it).sum::<f64>().recip(),
            toward: by_sample(&toward),
            away: by_sample(&side(-1.0)),
        }
    }

    /// The sums of `toward` and of `away` over each mirrored pair.
    pub(super) fn of_pairs(&self) -> impl Iterator<Item = (f64, f64)> {
        let pairs = self.toward.chunks(2).zip(self.away.chunks(2));
        pairs.map(|(toward, away)| (toward.iter().sum(), away.iter().sum()))
    }
}

/// How much better each sample did than its seed would lead one to expect. Each run of `group`
/// samples has common random numbers, and a score that is not finite counts as worse than all others.
///
/// A group's mean is taken for its seed's doing only as far as the groups differ more than their
/// members do. Where seeds hardly matter, all samples thus compete with all.
pub(super) fn advantages(scores: &[f64], group: usize) -> Vec<f64> {
    let finite = || scores.iter().copied().filter(|it| it.is_finite());
    let unit = finite().map(f64::abs).fold(0.0, f64::max);
    let (worst, best) = (finite().fold(unit, f64::min), finite().fold(-unit, f64::max));
    let failure = worst - if best > worst { best - worst } else { unit.max(1.0) };
    let scores: Vec<f64> = scores.iter().map(|it| it.max(failure).clamp(-1e150, 1e150)).collect();

    let (overall, means) = (mean(&scores), scores.chunks(group).map(mean).collect::<Vec<_>>());
    let square = |x: f64| x * x;
    let within: f64 = scores.iter().enumerate().map(|(i, it)| square(it - means[i / group])).sum();
    let between: f64 = means.iter().map(|it| square(it - overall)).sum();
    let within = within / (scores.len() - means.len()).max(1) as f64;
    let between = between * group as f64 / (means.len() - 1).max(1) as f64;
    let share = if between > within { 1.0 - within / between } else { 0.0 };
    let expected = |sample: usize| overall + share * (means[sample / group] - overall);
    scores.iter().enumerate().map(|(sample, score)| score - expected(sample)).collect()
}

pub(super) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_easy_seed_is_no_credit_to_the_samples_that_met_it() {
        let found = advantages(&[1001.0, 999.0, -3.0, 3.0], 2);
        assert!(found.iter().zip([1.0, -1.0, -3.0, 3.0]).all(|(a, b)| (a - b).abs() < 0.01));
        // Here the groups differ no more than chance would have it.
        assert_eq!(advantages(&[5.0, -3.0, 3.0, -5.0], 2), [5.0, -3.0, 3.0, -5.0]);
    }

    #[test]
    fn ties_share_their_weight_and_a_failure_comes_last() {
        let weights = Weights::of(&advantages(&[2.0, f64::NEG_INFINITY, 2.0, 1.0], 4), 0.5);
        assert_eq!(weights.toward, [0.5, 0.0, 0.5, 0.0]);
        assert!(weights.away[1] > weights.away[3] && weights.away[3] > 0.0);
    }
}
