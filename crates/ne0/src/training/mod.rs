//! Training a network's weights on a sample of rows, or on its free runs through recordings.
//!
//! The objective is the loss plus the weights' decay. Up to [`MAX_MATRIX`] weights take
//! Levenberg-Marquardt steps, and more take L-BFGS steps.

mod adam;
mod evidence;
mod expansion;
mod fixed;
mod lbfgs;
mod levenberg;
pub(crate) mod matrix;
mod monotone;
mod states;

use std::time::Instant;

use ann_graph::{Activation, Activations, Curvature, Derivatives, Loss, Network, NodeId, Sample};

pub use self::fixed::{train_further, train_with_decay};
pub(crate) use self::{
    evidence::Fit,
    monotone::{Directions, is_monotone},
    states::scale_to_peaks,
};
use self::{
    evidence::{FIRST_DAMPING, LEAST_NOISE, WeightPrior},
    expansion::Probed,
    matrix::add_scaled,
};
use crate::{Error, records::Cost};

/// The most weights whose whole curvature matrix is used.
pub(crate) const MAX_MATRIX: usize = 600;
/// One call of training stops after this many multiply-adds, so that a generation stays short.
const MAX_WORK: u64 = 4_000_000_000;
/// Single precision leaves this relative error in the curvature, which could make it indefinite.
const JITTER: f64 = 2e-7;

const MOST_INHERITED_DAMPING: f64 = 0.1;
/// From this many multiply-adds on, half a pass takes longer than handing it to another thread.
const HALVED_WORK: u64 = 2_000_000;
/// The rows that absent edges are screened on.
const SCREENING_ROWS: usize = 2048;

/// The fewest and the most independent values that recordings count as. With fewer, a poor model's
/// lasting errors would leave too little evidence ever to pay for a better one. With more, an edge
/// would earn its place by a gain that no one can use.
const INDEPENDENT_VALUES: [f64; 2] = [40.0, 1000.0];
/// How many training rows of a recording one held-out row counts as.
const HELD_OUT_WEIGHT: f64 = 3.0;

/// An edge's source and target.
pub(crate) type Pair = (NodeId, NodeId);

pub(crate) fn pairs(network: &Network) -> Vec<Pair> {
    network.edges().iter().map(|edge| (edge.from, edge.to)).collect()
}

/// Trains one network and its descendants, and counts the work.
pub(crate) struct Trainer<'a> {
    pub(crate) rows: Sample<'a>,
    pub(crate) fit: Fit,
    pub(crate) cost: Cost,
    loss: Loss,
    /// Those of the network in training.
    directions: Directions,
    /// The share of the Occam factor that the deviance holds.
    pub(crate) occam: f64,
    pub(crate) deadline: Option<Instant>,
    /// Whether a thread that has nothing else to do may take over half of a pass.
    pub(crate) may_share: bool,
    /// Whether the network has no memory. Its steps then do much as they promise, so it can be judged early.
    pub(crate) is_static: bool,
    probed: Option<Probed>,
}

/// The weights in training, and the loss that they have.
struct Point {
    weights: Vec<f64>,
    loss: f64,
}

impl Point {
    fn objective(&self, decays: &[f64]) -> f64 {
        self.loss
            + 0.5 * self.weights.iter().zip(decays).map(|(w, decay)| decay * w * w).sum::<f64>()
    }

    /// The objective's gradient, given the loss's.
    fn slopes(&self, mut gradient: Vec<f64>, decays: &[f64]) -> Vec<f64> {
        for ((slope, weight), decay) in gradient.iter_mut().zip(&self.weights).zip(decays) {
            *slope += decay * weight;
        }
        gradient
    }
}

impl<'a> Trainer<'a> {
    /// One that has all the time it needs, and a thread to itself.
    pub(crate) fn new(rows: Sample<'a>, fit: Fit) -> Self {
        Self {
            loss: rows.set().loss(),
            is_static: !rows.set().is_timed(),
            rows,
            fit,
            cost: Cost::default(),
            directions: Directions::default(),
            occam: 1.0,
            deadline: None,
            may_share: false,
            probed: None,
        }
    }

    /// The first for a network without memory, and the second for one with it.
    pub(crate) fn pick<T: Copy>(&self, values: [T; 2]) -> T {
        values[usize::from(!self.is_static)]
    }

    /// A parent's last steps may have been very short, which says little of its child's.
    pub(crate) fn restructured(&mut self) {
        let damping = self.fit.damping;
        self.fit.damping =
            self.pick([damping.min(MOST_INHERITED_DAMPING), (10.0 * damping).min(FIRST_DAMPING)]);
    }

    /// Takes up to `steps` steps. It gives up once the deviance cannot be brought below `bar`.
    pub(crate) fn train(
        &mut self,
        network: &mut Network,
        steps: usize,
        bar: Option<f64>,
    ) -> Result<(), Error> {
        self.directions = Directions::new(network, self.rows.set());
        self.directions.project(network);
        // A state that has saturated computes something else once it has room again. One that does so
        // twice is unstable.
        for _ in 0..2 {
            let most_work =
                self.cost.work + if self.rows.set().is_timed() { 10 * MAX_WORK } else { MAX_WORK };
            if network.edges().len() <= MAX_MATRIX {
                self.levenberg_marquardt(network, steps, bar, most_work)?;
            } else {
                self.probed = None;
                self.lbfgs(network, steps, most_work)?;
            }
            if !self.fit.deviance.is_finite() {
                return Ok(());
            } else if !self.scale_states(network)? {
                return self.calm_feedback(network);
            }
        }
        self.fit.deviance = f64::INFINITY;
        Ok(())
    }

    /// Trains a network that has been trained on other rows. On recordings it is restored if that diverges.
    pub(crate) fn refit(&mut self, network: &mut Network, steps: usize) -> Result<(), Error> {
        let before = network.clone();
        self.train(network, steps, None)?;
        if self.rows.set().is_timed() && !self.fit.deviance.is_finite() {
            *network = before;
        }
        Ok(())
    }

    /// The loss on its own rows.
    pub(crate) fn loss(&mut self, network: &Network) -> Result<f64, Error> {
        Ok(self.pass(&self.rows.clone(), network, &[], Curvature::None)?.loss)
    }

    /// −2 log likelihood of rows that the network was not trained on, up to a constant.
    pub(crate) fn deviance_on(&mut self, rows: &Sample, network: &Network) -> Result<f64, Error> {
        let loss = self.pass(rows, network, &[], Curvature::None)?.loss;
        let (values, noise) = (rows.values() / self.fit.redundancy, self.fit.noise);
        if rows.set().is_timed() {
            // Stretches differ far more in their errors than noise would explain, so only the ratio counts.
            let weight = (HELD_OUT_WEIGHT * values).min(self.rows.values() / self.fit.redundancy);
            return Ok(weight * libm::log(2.0 * loss / values + LEAST_NOISE));
        }
        Ok(values * libm::log(noise) + 2.0 * loss / noise)
    }

    /// The share by which each weight may be off, at random, for a hundredth more loss. `noise` is the
    /// least that is assumed. An export makes up for the rounding of biases and of steps' thresholds.
    pub(crate) fn tolerance(&mut self, network: &Network, noise: f64) -> Result<f64, Error> {
        let is_step = |to| {
            network.activation(to) == Some(Activation::Ramp) && network.incoming(to).len() <= 2
        };
        let edges =
            network.edges().iter().filter(|it| it.from != network.bias() && !is_step(it.to));
        let (pairs, weights): (Vec<_>, Vec<_>) =
            edges.map(|it| ((it.from, it.to), f64::from(it.weight))).unzip();
        let rows = self.rows.first(2 * SCREENING_ROWS);
        let Derivatives { loss, curvature, .. } =
            self.pass(&rows, network, &pairs, Curvature::Diagonal)?;
        let least = if self.loss == Loss::CrossEntropy { 0.0 } else { noise * rows.values() };
        let harm: f64 =
            curvature.iter().zip(weights).map(|(it, weight)| it * weight * weight).sum();
        Ok((0.01 * (2.0 * loss).max(least) / (harm + f64::MIN_POSITIVE)).sqrt().min(1.0))
    }

    /// What a network computes on some of the rows.
    pub(crate) fn activations(
        &mut self,
        network: &Network,
        choice: usize,
    ) -> Result<Activations, Error> {
        if self.rows.set().is_timed() {
            self.cost.work += (self.rows.computed_rows() * 2 * forward_work(network)) as u64;
        }
        Ok(self.rows.activations(network, choice)?)
    }

    /// Whether the run's time limit has passed.
    pub(crate) fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() > deadline)
    }

    fn is_spent(&self, most_work: u64) -> bool {
        self.cost.work > most_work || self.is_late()
    }

    fn pass(
        &mut self,
        rows: &Sample,
        network: &Network,
        edges: &[Pair],
        curvature: Curvature,
    ) -> Result<Derivatives, Error> {
        let forward = forward_work(network);
        let (is_timed, count) = (rows.set().is_timed(), rows.computed_rows());
        let per_row = match edges.len() {
            0 => forward,
            weights if is_timed => 2 * forward + weights * (self.sensitivities(network) + 8),
            weights => 2 * forward + 3 * weights,
        };
        let product = match curvature {
            Curvature::Matrix(most) => {
                let most = if is_timed { usize::MAX } else { most };
                most.min(count * network.outputs()) as u64 * (edges.len() as u64).pow(2) / 2
            }
            _ => 0,
        };
        let work = count as u64 * per_row as u64 + product;
        self.cost.work += work;
        *if edges.is_empty() { &mut self.cost.evaluations } else { &mut self.cost.gradients } += 1;
        let mut found = match work >= HALVED_WORK && rows.halves()[0].rows() > 0 {
            true => self.in_halves(rows, network, edges, curvature)?,
            false => rows.derivatives(network, edges, curvature)?,
        };
        if let Some(scale) = self.loss.laplace_scale(found.loss / rows.values()) {
            found.loss *= scale / 2.0;
            found.gradient.iter_mut().for_each(|it| *it *= scale);
        }
        if is_timed {
            if !edges.is_empty() && found.loss > 0.0 {
                self.fit.own_redundancy =
                    bounded_redundancy(found.correlated_loss / found.loss, self.rows.values());
            }
            let Derivatives { loss, gradient, curvature, .. } = &mut found;
            gradient
                .iter_mut()
                .chain(curvature)
                .chain([loss])
                .for_each(|it| *it /= self.fit.redundancy);
        }
        Ok(found)
    }

    /// The multiply-adds of one step of one weight's sensitivities.
    fn sensitivities(&self, network: &Network) -> usize {
        let carries = network
            .edges()
            .iter()
            .filter(|it| it.from > network.bias() && it.weight != 0.0)
            .count();
        carries + 3 * network.nodes().len().min(carries + network.outputs())
    }

    /// A long pass is always taken in halves, so that threads change no bit.
    fn in_halves(
        &self,
        rows: &Sample,
        network: &Network,
        edges: &[Pair],
        curvature: Curvature,
    ) -> Result<Derivatives, ann_graph::Error> {
        let [first, second] = rows.halves();
        let curvature = match curvature {
            Curvature::Matrix(most) => Curvature::Matrix(most / 2),
            other => other,
        };
        let of = |half: &Sample| half.derivatives(network, edges, curvature);
        let (first, second) = match self.may_share {
            true => rayon::join(|| of(&first), || of(&second)),
            false => (of(&first), of(&second)),
        };
        let (mut sum, second) = (first?, second?);
        sum.loss += second.loss;
        sum.correlated_loss += second.correlated_loss;
        add_scaled(&mut sum.gradient, 1.0, &second.gradient);
        add_scaled(&mut sum.curvature, 1.0, &second.curvature);
        Ok(sum)
    }

    /// Gives the network these weights, and takes their loss, with its gradient by some edges.
    fn try_weights(
        &mut self,
        network: &mut Network,
        mut weights: Vec<f64>,
        edges: &[Pair],
    ) -> Result<(Point, Vec<f64>), Error> {
        set_weights(network, &weights);
        self.directions.project(network);
        weights
            .iter_mut()
            .zip(network.edges())
            .for_each(|(weight, edge)| *weight = edge.weight.into());
        let Derivatives { loss, gradient, .. } =
            self.pass(&self.rows.clone(), network, edges, Curvature::None)?;
        Ok((Point { weights, loss }, gradient))
    }

    fn decays(&self, priors: &[WeightPrior]) -> Vec<f64> {
        priors.iter().map(|&prior| self.fit.decay(prior)).collect()
    }

    /// Whether the decays are now so far from these that training should go on.
    fn has_moved(&self, priors: &[WeightPrior], old: &[f64]) -> bool {
        self.decays(priors).iter().zip(old).any(|(new, old)| !(0.7..1.4).contains(&(new / old)))
    }

    /// Notes the deviance. `log_occam` is the logarithm of how far the rows have narrowed the prior.
    fn assess(&mut self, objective: f64, log_occam: f64) {
        let values = self.rows.values() / self.fit.redundancy;
        let (misfit, one_percent) = match self.loss {
            Loss::CrossEntropy => (2.0 * objective, objective / 50.0),
            _ => (values * libm::log(2.0 * objective / values + LEAST_NOISE), values / 100.0),
        };
        (self.fit.deviance, self.fit.one_percent) = (misfit + self.occam * log_occam, one_percent);
        self.fit.misfit = misfit;
    }

    /// Estimates the priors and the noise again, from all weights or a sample, given each one's
    /// variance in units of noise.
    fn reestimate(
        &mut self,
        network: &Network,
        point: &Point,
        priors: &[WeightPrior],
        variances: &[f64],
    ) {
        let share = |(decay, variance): (f64, &f64)| (1.0 - decay * variance).clamp(0.0, 1.0);
        let determined: Vec<f64> =
            self.decays(priors).into_iter().zip(variances).map(share).collect();
        self.fit.learn_precisions(priors, &point.weights, &determined);
        if self.loss != Loss::CrossEntropy {
            let values = self.rows.values() / self.fit.redundancy;
            let share = determined.iter().sum::<f64>() / priors.len().max(1) as f64;
            let freedom = (values - share * network.edges().len() as f64).max(0.1 * values);
            self.fit.noise = 2.0 * point.loss / freedom + LEAST_NOISE;
        }
    }
}

/// How many rows count as one. It is twice what was measured, since training has bent the errors to
/// look more independent than new ones are.
fn bounded_redundancy(measured: f64, values: f64) -> f64 {
    (2.0 * measured)
        .min(values / INDEPENDENT_VALUES[0])
        .max(values / INDEPENDENT_VALUES[1])
        .max(1.0)
}

/// The multiply-adds of one row's forward pass. An activation takes about as long as 20, and those
/// outside the matrix product take about twice as long as those in it.
fn forward_work(network: &Network) -> usize {
    2 * (network.edges().len() + 20 * network.nodes().len())
}

pub(crate) fn weights(network: &Network) -> Vec<f64> {
    network.edges().iter().map(|edge| edge.weight.into()).collect()
}

pub(crate) fn set_weights(network: &mut Network, weights: &[f64]) {
    for (index, &weight) in weights.iter().enumerate() {
        network.set_weight(index, weight as f32);
    }
}
