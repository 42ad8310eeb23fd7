//! Training one network outside a search.

use ann_graph::{Curvature, Derivatives, Loss, Network, TrainingSet};

use super::{
    Fit, LEAST_NOISE, MAX_MATRIX, Trainer, WeightPrior, bounded_redundancy, levenberg::Step, pairs,
    weights,
};
use crate::Error;

const MOST_STEPS: usize = 40;
/// A network of more hidden nodes is an ensemble. Training it to the end would undo its shrinkage.
const MOST_NODES: usize = 100;
const EPOCHS: usize = 3;
/// Steps on recordings cost far more, and the first few bring the gain.
const TIMED_STEPS: usize = 6;
/// Each of these is a round of L-BFGS.
const MOST_ROUNDS: usize = 5;
/// Training ends once the objective falls by less than this share of itself.
const TOLERANCE: f64 = 1e-5;
/// A bias is free, but one that no row holds back needs some curvature.
const BIAS_DECAY: f64 = 1e-6;

/// Goes on training a network that has been trained before, on all the set's rows. The
/// decay and the noise are estimated as in the guided search, starting from this variance of noise.
/// On recordings that is measured instead.
pub fn train_further(network: &mut Network, set: &TrainingSet, noise: f64) -> Result<(), Error> {
    let noise = if set.loss() == Loss::CrossEntropy { 1.0 } else { noise.max(LEAST_NOISE) };
    let mut fit = Fit { noise, ..Fit::default() };
    let (priors, weights) = (WeightPrior::of_all(network, set), weights(network));
    fit.learn_precisions(&priors, &weights, &vec![1.0; weights.len()]);
    let mut trainer = Trainer::new(set.all(), fit);
    if !set.is_timed() && network.hidden().len() > MOST_NODES {
        return trainer.adam(network, EPOCHS);
    } else if !set.is_timed() {
        return trainer.refit(network, MOST_STEPS);
    }
    let Derivatives { loss, correlated_loss, .. } =
        set.all().derivatives(network, &[], Curvature::None)?;
    trainer.fit.noise = 2.0 * loss / set.all().values() + LEAST_NOISE;
    trainer.fit.redundancy = bounded_redundancy(correlated_loss / loss, set.all().values());
    trainer.refit(network, TIMED_STEPS)
}

/// Trains an acyclic network on the set's training rows, for as long as `go_on` allows. It lowers
/// the summed loss plus `decay / 2` times each squared weight that is no bias, so a network
/// without hidden nodes becomes a ridge or a logistic regression.
pub fn train_with_decay(
    network: &mut Network,
    set: &TrainingSet,
    decay: f64,
    go_on: &dyn Fn() -> bool,
) -> Result<(), Error> {
    let fit = Fit { damping: 1e-8, noise: 3e-5, ..Fit::default() };
    let mut trainer = Trainer::new(set.training(), fit);
    let of_edge = |(from, _)| if from == network.bias() { BIAS_DECAY } else { decay };
    let decays = Vec::from_iter(pairs(network).into_iter().map(of_edge));
    let is_large = decays.len() > MAX_MATRIX;
    for _ in (0..if is_large { MOST_ROUNDS } else { MOST_STEPS }).take_while(|_| go_on()) {
        let (before, after, has_overshot) = if is_large {
            let (before, after) = trainer.descend(network, &decays, &|_| go_on())?;
            (before, after, false)
        } else {
            let mut local = trainer.expand(network)?;
            let before = local.point.objective(&decays);
            let step = trainer.step(network, &mut local, &decays, 0.0)?;
            (before, local.point, step == Step::Failed)
        };
        if before - after.objective(&decays) <= TOLERANCE * before && !has_overshot {
            break;
        }
    }
    Ok(())
}
