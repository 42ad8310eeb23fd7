//! Every setting of a run.

use ann_graph::Activation;
use serde::{Deserialize, Serialize};

use crate::{Operator, Prior};

/// The settings of a run. Start from [`Config::adaptive`] or [`Config::paper`], and change fields.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Config {
    /// How generations are made.
    #[serde(default)]
    pub search: Search,
    /// Individuals in each generation. The covariance search begins with this many samples.
    pub population: usize,
    /// Individuals drawn to choose one parent.
    pub tournament: usize,
    /// How many of the best go on unchanged, one for each merit. At least one child is always bred.
    pub elites: usize,
    /// Whether tournaments are among one individual for each merit, so that clones on a plateau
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
    /// Whether edges may start at the bias node.
    pub bias: bool,
    /// Whether a new edge may close a cycle.
    pub cycles: bool,
    /// Whether founders' nodes and grafted ones come with an edge to themselves, as a memory.
    pub self_loops: bool,
    /// The outputs' first activation.
    pub output_activation: Activation,
    /// The activation of a founder's hidden nodes, and of those that Add Node makes.
    pub hidden_activation: Activation,
    /// What Modify Activation and Graft choose from.
    pub activations: Vec<Activation>,
    /// The operators in use.
    pub operators: Vec<Operator>,
    /// No operator takes a network past this many hidden nodes.
    pub max_hidden_nodes: usize,
    /// No operator takes a network past this many edges.
    pub max_edges: usize,
    /// The guided search keeps every network to this many columns of the task's table.
    pub max_inputs: Option<usize>,
    /// Whether the winner is chosen by the task's validation score, where it has one.
    pub validation: bool,
    /// Whether the winner's score is repeated now and then during the search, to find noise that
    /// the task has not declared. It is always repeated at the end.
    #[serde(default)]
    pub watch_for_noise: bool,
    /// The share of the run that goes to a last comparison of the winner with the starting network,
    /// constant outputs and earlier winners. With 0 there is none.
    #[serde(default)]
    pub final_race: f64,
    /// The first networks.
    pub founders: Founders,
    /// How long structure is left alone.
    pub weights_first: WeightsFirst,
    /// How many mutations a child gets.
    pub mutations: Mutations,
    /// How each mutation's operator is chosen.
    pub choice: Choice,
    /// What size costs.
    pub penalty: Penalty,
    /// How the guided search trains and compares networks.
    #[serde(default)]
    pub training: Training,
    /// How the covariance search samples and grows.
    #[serde(default)]
    pub covariance: Covariance,
    /// When to start again from new networks.
    pub restart: Restart,
    /// How winners are found on a noisy task.
    pub noise: Noise,
    /// When to stop.
    pub stop: Stop,
}

/// How generations are made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Search {
    /// The paper's Algorithm 1: children of tournament winners replace the population.
    #[default]
    Tournament,
    /// For a differentiable task: each child is trained, and the best network of each size is kept.
    Guided,
    /// Networks of one structure are drawn from a Gaussian that adapts to their scores. The
    /// structure grows when that stalls.
    Covariance,
}

/// How the covariance search samples and grows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Covariance {
    /// About how far the first samples move a node's sum, for inputs of about ±1.
    pub step: f64,
    /// How fast the shape of the Gaussian is learned, where 1 is CMA-ES's usual rate.
    pub learning: f64,
    /// How many nodes Graft adds at once.
    pub nodes: usize,
    /// On a noisy task, how many samples meet the same seed.
    pub samples_per_seed: usize,
    /// Whether episodes are cut short while their beginnings foretell their returns.
    pub short_episodes: bool,
}

impl Default for Covariance {
    fn default() -> Self {
        Self { step: 1.5, learning: 1.1, nodes: 2, samples_per_seed: 6, short_episodes: true }
    }
}

/// How the guided search trains and compares networks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Training {
    /// The most Levenberg-Marquardt steps that a child gets. Past 600 weights, every 8 stand for 40
    /// steps of L-BFGS.
    pub steps: usize,
    /// The most training rows that the search uses. The front is then trained on all.
    pub rows: usize,
    /// What the first edge costs, on the scale of −2 log likelihood. The hundredth costs half.
    pub edge_cost: f64,
    /// The share of the Occam factor that is paid: of how far the rows have narrowed the priors.
    pub occam: f64,
    /// The share that is paid of the cost of naming each node's sources among all that it could
    /// have. This keeps a wide table's chance correlations out.
    pub choice_cost: f64,
}

impl Default for Training {
    fn default() -> Self {
        Self { steps: 16, rows: 32_768, edge_cost: 0.35, occam: 0.5, choice_cost: 1.0 }
    }
}

/// The distribution of Modify Weight's step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum WeightStep {
    /// Uniform in the weight range, as in the paper.
    Uniform,
    /// Gaussian, with the operator's step size.
    Gaussian,
}

/// The shape of the first networks, whose weights are random.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Founders {
    /// Whether every input is joined to every output. Otherwise each output has only the bias.
    pub connected: bool,
    /// Hidden nodes that feed every output, and read all inputs or, if not `connected`, three.
    pub hidden_nodes: usize,
}

/// A young population uses only the operators that move weights. An early change of structure
/// often wins a little, takes over, and shuts out what the founders' shape could have reached.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WeightsFirst {
    /// For at most this many generations after each founding.
    pub generations: u64,
    /// And only until this many have passed without a gain, as [`Restart`] counts gains.
    pub patience: u64,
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

/// How each mutation's operator is chosen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Choice {
    /// With equal odds.
    Uniform,
    /// The paper's Algorithm 2: by the success of each operator after the previous one.
    Transitions {
        /// A row for each previous operator, in the order of `operators`. NaN, for a pair that
        /// was never met, reads as 0.
        matrix: Vec<Vec<f64>>,
    },
    /// By what each operator has lately gained for its cost: the work of training, or else evaluations.
    Learned {
        /// The share of all choices that is spread evenly, so that no operator dies out.
        #[serde(default = "usual_floor")]
        floor: f64,
        /// What earlier runs found. Without it the odds start equal.
        #[serde(default)]
        prior: Option<Prior>,
    },
}

impl Choice {
    /// The floor of learned odds, unless another is given.
    pub const FLOOR: f64 = 0.2;
}

fn usual_floor() -> f64 {
    Choice::FLOOR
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
    /// The share of the costs that each restart drops, where validation can judge the result.
    pub relief: f64,
}

/// When to give up on a population and start again. The best network so far is kept aside.
///
/// In the covariance search these define a stall, so a patience of 0 also turns off growth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Restart {
    /// Generations without a gain, or 0 for never. The nth population gets `n·√n` times as many.
    pub patience: u64,
    /// The smallest gain that counts, as a fraction of the fitness's magnitude.
    pub gain: f64,
}

/// On a noisy task the title is won in duels on fresh seeds, never by one score.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Noise {
    /// Generations from one duel between the title holder and the population's best to the next.
    pub duel_every: u64,
    /// The seeds that both meet in a duel.
    pub duel_seeds: usize,
    /// The seeds that the winner's reported fitness is a mean over. Nothing else uses them.
    pub final_seeds: usize,
}

/// A run ends after the generation in which any of these is met.
///
/// It can gain fields, so change those of a preset, or build it as `Stop { target, ..config.stop }`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stop {
    /// Whether to stop once the task is solved.
    pub when_solved: bool,
    /// A fitness that is good enough. Reaching it counts as solving the task.
    pub target: Option<f64>,
    /// Generations after the founders.
    pub generations: Option<u64>,
    /// Scorings by the task and, in the guided search, passes for the loss alone.
    pub evaluations: Option<u64>,
    /// Simulator steps, those that choose and measure the winner included.
    #[serde(default)]
    pub steps: Option<u64>,
    /// Wall time since the run was started or resumed. Only this makes a run unrepeatable.
    pub seconds: Option<f64>,
    /// Generations in a row without a gain that counts. They must also be a third of the run.
    pub stall: Option<u64>,
    /// The arithmetic of training, in billions of multiply-adds.
    pub work: Option<f64>,
    #[doc(hidden)]
    #[serde(skip)]
    pub rest: Rest,
}

/// Other crates cannot name this, so they cannot list all of a [`Stop`]'s fields.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rest;

/// Why a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum StopReason {
    /// The task was solved, or the target was reached.
    Solved,
    /// The generations were used up.
    Generations,
    /// The evaluations were used up.
    Evaluations,
    /// The time was up.
    Time,
    /// Mutations no longer changed any network, so no evaluation budget could ever be spent.
    Frozen,
    /// The search had stopped improving.
    Stalled,
    /// The arithmetic was used up.
    Work,
    /// The simulator steps were used up.
    Steps,
}

impl StopReason {
    /// What JSON and Python call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Solved => "solved",
            Self::Generations => "generations",
            Self::Evaluations => "evaluations",
            Self::Time => "time",
            Self::Frozen => "frozen",
            Self::Stalled => "stalled",
            Self::Work => "work",
            Self::Steps => "steps",
        }
    }
}
