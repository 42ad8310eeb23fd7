//! The settings that only the covariance search has.

use ann_graph::{Activation, Spec};
use serde::{Deserialize, Serialize};

use crate::{
    Error, Operator, Restart,
    context::Judging,
    error::check,
    operators::{Space, Variation},
};

/// The settings of the covariance search.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Covariance {
    /// Whether an operator that is added to its own may close a cycle.
    pub cycles: bool,
    /// Whether hidden nodes and bounded outputs have an edge to themselves, as a memory.
    pub self_loops: bool,
    /// As [`Tournament::watch_for_noise`](crate::Tournament::watch_for_noise).
    pub watch_for_noise: bool,
    /// As [`Tournament::final_race`](crate::Tournament::final_race).
    pub final_race: f64,
    /// On a noisy task, the share of scorings on which the winner may fail.
    pub max_failures: Option<f64>,
    /// The initial network.
    pub founders: InitialNodes,
    /// How it samples and grows.
    pub covariance: Sampling,
    /// What counts as a stall.
    pub restart: Restart,
    /// How winners are found on a noisy task.
    pub noise: Seeds,
}

/// What the covariance search's initial network has beside its direct edges.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct InitialNodes {
    /// Nodes that read every input and feed every output.
    pub hidden_nodes: usize,
}

/// How the covariance search samples and grows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Sampling {
    /// About how far the first samples move a node's sum, for inputs of about ±1.
    pub step: f64,
    /// How fast the shape of the Gaussian is learned, where 1 is CMA-ES's usual rate.
    pub learning: f64,
    /// How many nodes Graft adds at once.
    pub nodes: usize,
    /// On a noisy task, how many samples meet common random numbers.
    pub samples_per_seed: usize,
    /// Whether episodes are cut short while their beginnings foretell their returns.
    pub short_episodes: bool,
    /// On a noisy task, samples play more episodes until this share of their scores' variance is no luck.
    #[serde(default)]
    pub reliability: f64,
    /// On a noisy task, the steps shrink while fewer than this share of the samples beat the mean.
    #[serde(default)]
    pub success: f64,
    /// Whether Graft offers integrators, differences and latches, where a task with memory is normalised.
    #[serde(default)]
    pub memory: bool,
}

/// As [`Noise`](crate::Noise), for a search that times its paired re-evaluations by itself.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Seeds {
    /// The fewest seeds that both networks meet.
    pub duel_seeds: usize,
    /// The seeds that the winner's reported fitness is a mean over. Nothing else uses them.
    pub final_seeds: usize,
}

impl Default for Covariance {
    fn default() -> Self {
        let (step, learning, nodes, samples_per_seed) = (1.5, 1.1, 2, 6);
        Self {
            cycles: true,
            self_loops: false,
            watch_for_noise: true,
            final_race: 0.1,
            max_failures: None,
            founders: InitialNodes { hidden_nodes: 0 },
            covariance: Sampling {
                step,
                learning,
                nodes,
                samples_per_seed,
                short_episodes: true,
                reliability: 0.1,
                success: 0.0,
                memory: true,
            },
            restart: Restart { patience: 6, gain: 0.03 },
            noise: Seeds { duel_seeds: 10, final_seeds: 100 },
        }
    }
}

impl Covariance {
    /// It has one network, and so no other to cross that with.
    pub(crate) fn applies(operator: Operator) -> bool {
        use Operator::*;
        (operator.is_random() && operator != Crossover) || matches!(operator, Adapt | Prune)
    }

    pub(crate) fn judging(&self) -> Judging {
        let Self { watch_for_noise, final_race, noise, max_failures, .. } = *self;
        let Seeds { duel_seeds: compared_seeds, final_seeds } = noise;
        Judging {
            compared_seeds,
            final_seeds,
            watch_for_noise,
            final_race,
            pools_scores: true,
            max_failures,
        }
    }

    pub(super) fn variation(&self) -> Variation {
        Variation { cycles: self.cycles, self_loops: self.self_loops, ..Variation::USUAL }
    }

    /// The hidden nodes and the edges of the initial network.
    pub(crate) fn initial_size(&self, spec: &Spec, space: Space) -> (usize, usize) {
        let (sources, hidden) =
            (spec.inputs.saturating_add(space.bias.into()), self.founders.hidden_nodes);
        let output_loop = self.self_loops && space.output_activation != Activation::Linear;
        let of_hidden = sources.saturating_add(spec.outputs).saturating_add(self.self_loops.into());
        let of_outputs = sources.saturating_add(output_loop.into()).saturating_mul(spec.outputs);
        (hidden, of_hidden.saturating_mul(hidden).saturating_add(of_outputs))
    }

    pub(crate) fn check(&self, operators: &[Operator]) -> Result<(), Error> {
        let problem = "must have `adapt` in the covariance search; or set `search` to tournament";
        check::that(operators.contains(&Operator::Adapt), "operators", problem)?;
        check::step("covariance.step", self.covariance.step as f32)?;
        check::up_to("covariance.learning", self.covariance.learning, 10.0)?;
        check::count("covariance.nodes", self.covariance.nodes, 1000)?;
        check::count("covariance.samples_per_seed", self.covariance.samples_per_seed, 1_000_000)?;
        check::up_to("covariance.reliability", self.covariance.reliability, 0.9)?;
        check::up_to("covariance.success", self.covariance.success, 0.5)?;
        let is_share = self.max_failures.is_none_or(|it| (1e-4..1.0).contains(&it));
        check::that(is_share, "max_failures", "must be a share from 0.0001 to below 1")?;
        check::amount("restart.gain", self.restart.gain)?;
        self.judging().check()
    }
}
