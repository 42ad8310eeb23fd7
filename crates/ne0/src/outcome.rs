//! What a run hands back.

use ann_graph::{Moments, Network, Spec, Trace};
use serde::{Deserialize, Serialize};

use crate::{Generation, LogEntry, StopReason, Tallies};

/// The winner of a run, and the records of how it was found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outcome {
    /// What the task declared.
    pub spec: Spec,
    /// The best network so far, without the parts that reach no output.
    pub network: Network,
    /// Its fitness. On a noisy task that has run to its end, the mean over the fresh seeds
    /// on which it did not fail.
    pub fitness: f64,
    /// Under noise, the 95% interval of that mean, if it is of two scores or more.
    pub interval: Option<[f64; 2]>,
    /// Under noise, the share of its fresh seeds on which it failed, with NaN or an infinity.
    pub failures: Option<f64>,
    /// Under noise, its score on each of those seeds, once the run has ended.
    pub fresh_scores: Vec<f64>,
    /// If inputs are watched, the best, the median and the worst of those, and then any one failure,
    /// each with the inputs that the winner met.
    pub episodes: Vec<(f64, Trace)>,
    /// Its validation score, if that is what chose it.
    pub validation: Option<f64>,
    /// Whether it solves the task or reaches the target. One that has failed on any seed does not,
    /// unless it keeps a [limit on failures](crate::Covariance::max_failures).
    pub solved: bool,
    /// Why the run ended, unless it could go on.
    pub stopped: Option<StopReason>,
    /// Whether the task did not declare noise and a score failed to repeat. It was then treated
    /// as noisy.
    pub found_noise: bool,
    /// Whether the winner is no better than a constant output, the starting network or the first
    /// random networks.
    pub learned_nothing: bool,
    /// Generations after the initial population.
    pub generations: u64,
    /// Scorings by the task and, in the guided search, passes for the loss alone.
    pub evaluations: u64,
    /// How many of those gave NaN or an infinity.
    pub non_finite: u64,
    /// Passes over a data set for its derivatives.
    pub gradients: u64,
    /// Simulator steps, if the task declares episodes.
    pub steps: Option<u64>,
    /// What the networks' inputs have been, if the task asks for them to be normalised.
    pub inputs: Option<Moments>,
    /// How often the search started again from new networks.
    pub restarts: u64,
    /// The guided search's Pareto front: the best network of each size up to the winner, which is
    /// the last. Each is larger and ranks higher than the one before it.
    pub front: Vec<FrontMember>,
    /// The best network without a nonlinear node that the guided search has met, before any refit.
    pub linear: Option<Network>,
    /// Every mutation from an initial network to the winner, oldest first.
    pub lineage: Vec<LogEntry>,
    /// Every generation to the 10,000th, then every tenth to the 100,000th and
    /// so on, and always the last.
    pub history: Vec<Generation>,
    /// All mutations tried in the whole population.
    pub tallies: Tallies,
}

/// One network of a Pareto front.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FrontMember {
    /// The network.
    pub network: Network,
    /// Its fitness.
    pub fitness: f64,
    /// The penalised score that ranks it, on the scale of 2 log likelihood. Higher is better.
    pub penalised_score: f64,
    /// Its validation score, from before its weights were trained on the validation rows too.
    pub validation: Option<f64>,
    /// The network as it was then. Its errors on the validation rows are those of new rows.
    pub before_refit: Network,
}
