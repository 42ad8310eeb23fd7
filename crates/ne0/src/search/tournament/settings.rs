//! The settings that only tournaments have.

use ann_graph::{Activation, MAX_WEIGHT};
use serde::{Deserialize, Serialize};

use crate::{
    Error, Operator, Restart, WeightStep, context::Judging, error::check, operators::Variation,
};

const MAX_ENTRANTS: usize = 1_000_000;

/// The settings of the search by tournaments. The default is the paper's, with a `P_m` of 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Tournament {
    /// Individuals drawn to choose one parent.
    pub tournament: usize,
    /// How many of the best go on unchanged, one for each score. At least one child is always bred.
    pub elites: usize,
    /// Whether tournaments are among one individual for each score, so that clones on a plateau
    /// cannot crowd out the rest.
    pub distinct: bool,
    /// Whether a child loses the parts that reach no output as soon as they appear.
    pub prune: bool,
    /// New weights are uniform in plus or minus this.
    pub weight_range: f32,
    /// The usual step of Modify Weight and Shake before any learning, in weight ranges.
    pub first_step: f32,
    /// Whether the sizes of steps are learned. Otherwise each operator keeps its first step.
    pub adapt_steps: bool,
    /// What Modify Weight adds to a weight.
    pub weight_step: WeightStep,
    /// Whether a new edge may close a cycle.
    pub cycles: bool,
    /// Whether initial and grafted nodes come with an edge to themselves, as a memory.
    pub self_loops: bool,
    /// The activation of the initial hidden nodes, and of those that Add Node makes.
    pub hidden_activation: Activation,
    /// Whether the winner's score is repeated now and then during the search, to find noise that
    /// the task has not declared. It is always repeated at the end.
    pub watch_for_noise: bool,
    /// The share of the run that goes to a last comparison of the winner with the starting network,
    /// constant outputs and earlier winners. With 0 there is none, and a mean alone can solve a task.
    pub final_race: f64,
    /// The initial population.
    pub founders: Founders,
    /// How many mutations a child gets.
    pub mutations: Mutations,
    /// What size costs.
    pub penalty: Penalty,
    /// When to start again. The nth population gets `n·√n` times the patience.
    pub restart: Restart,
    /// How winners are found on a noisy task.
    pub noise: Noise,
}

/// The shape of the initial networks, whose weights are random.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Founders {
    /// Whether every input is joined to every output. Otherwise each output has only the bias.
    pub connected: bool,
    /// Hidden nodes that feed every output, and read all inputs or, if not `connected`, three.
    pub hidden_nodes: usize,
}

/// How many mutations a child gets.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Mutations {
    /// The paper's rule: one draw for each pair of an input and an output.
    Draws {
        /// The chance that a draw brings a mutation, the paper's `P_m`.
        probability: f64,
    },
    /// One mutation, and then more for as long as a coin comes up.
    Chain {
        /// The chance of each further mutation.
        more: f64,
    },
}

/// What a network's size costs in selection. Reported fitness never includes it.
///
/// The costs are multiplied by `√(|fitness| + floor)`: the closer a fit, the less noise there is
/// to mistake for signal, and the less an edge has to prove.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Penalty {
    /// For each edge.
    pub edge: f64,
    /// For each squared weight.
    pub weight: f64,
    /// Keeps a perfect fit from making size free.
    pub floor: f64,
}

/// On a noisy task one score is partly luck. So the population's best becomes the incumbent only by
/// a paired re-evaluation on common random numbers, which these keys call a duel.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Noise {
    /// Generations from one to the next.
    pub duel_every: u64,
    /// The seeds that both networks meet.
    pub duel_seeds: usize,
    /// The seeds that the winner's reported fitness is a mean over. Nothing else uses them.
    pub final_seeds: usize,
}

impl Default for Noise {
    fn default() -> Self {
        Self { duel_every: 10, duel_seeds: 20, final_seeds: 100 }
    }
}

impl Default for Tournament {
    fn default() -> Self {
        Self {
            tournament: 5,
            elites: 0,
            distinct: false,
            prune: false,
            weight_range: 0.5,
            first_step: 1.0,
            adapt_steps: false,
            weight_step: WeightStep::Uniform,
            cycles: true,
            self_loops: false,
            hidden_activation: Activation::Sigmoid,
            watch_for_noise: false,
            final_race: 0.0,
            founders: Founders { connected: true, hidden_nodes: 0 },
            mutations: Mutations::Draws { probability: 1.0 },
            penalty: Penalty::default(),
            restart: Restart::default(),
            noise: Noise::default(),
        }
    }
}

impl Tournament {
    pub(crate) fn applies(operator: Operator) -> bool {
        operator.is_random()
    }

    /// Under noise there are no restarts, and fewer elites since each is scored every generation.
    pub(crate) fn for_noise(self, population: usize) -> Self {
        let (elites, restart) = (self.elites.min(population / 6), self.restart);
        Self { elites, distinct: false, restart: Restart { patience: 0, ..restart }, ..self }
    }

    pub(crate) fn judging(&self) -> Judging {
        let Self { watch_for_noise, final_race, noise, .. } = *self;
        let Noise { duel_seeds: compared_seeds, final_seeds, .. } = noise;
        Judging { compared_seeds, final_seeds, watch_for_noise, final_race, ..Judging::default() }
    }

    pub(super) fn variation(&self) -> Variation {
        let Self { weight_range, adapt_steps, weight_step, cycles, self_loops, .. } = *self;
        let (step, hidden_activation) = (self.first_step * weight_range, self.hidden_activation);
        Variation {
            weight_range,
            step,
            adapt_steps,
            weight_step,
            hidden_activation,
            cycles,
            self_loops,
        }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        check::count("tournament", self.tournament, MAX_ENTRANTS)?;
        let range = self.weight_range > 0.0 && self.weight_range <= MAX_WEIGHT;
        check::that(range, "weight_range", "must be above 0 and at most 1e6")?;
        check::step("first_step", self.first_step)?;
        check::activation("hidden_activation", self.hidden_activation)?;
        check::amount("penalty.edge", self.penalty.edge)?;
        check::amount("penalty.weight", self.penalty.weight)?;
        check::amount("penalty.floor", self.penalty.floor)?;
        check::amount("restart.gain", self.restart.gain)?;
        check::that(self.noise.duel_every > 0, "noise.duel_every", "must be 1 or more")?;
        self.judging().check()?;
        match self.mutations {
            Mutations::Draws { probability } => {
                check::up_to("mutations.draws.probability", probability, 1.0)
            }
            Mutations::Chain { more } => check::up_to("mutations.chain.more", more, 0.99),
        }
    }
}
