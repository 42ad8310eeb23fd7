//! The settings that all searches have, and which search it is to be.

mod checks;
mod presets;

use ann_graph::Activation;
use serde::{Deserialize, Serialize};

use crate::{
    Choice, Covariance, Guided, Operator, Prior, Stop, Tournament, context::Judging,
    operators::Space,
};

/// The settings of a run. Start from [`Config::adaptive`] or [`Config::paper`], and change fields.
///
/// ```
/// # use ne0::{Config, Search};
/// # let spec = ann_graph::Spec::new(2, 1, ann_graph::Goal::Minimise);
/// let mut config = Config::adaptive_by(Search::Tournament, &spec);
/// config.population = 100;
/// if let Search::Tournament(tournament) = &mut config.search {
///     tournament.elites = 3;
/// }
/// # assert!(config.check_for(&spec).is_ok());
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Config {
    /// The search, with the settings that only it has. In a file those stand beside the others.
    #[serde(flatten)]
    pub search: Search,
    /// Individuals in each generation. The covariance search begins with this many samples.
    pub population: usize,
    /// The operators in use.
    pub operators: Vec<Operator>,
    /// How each mutation's operator is chosen.
    pub choice: Choice,
    /// Where the tournaments and the covariance search take some of their initial weights from.
    pub prior: Option<Prior>,
    /// Whether edges may start at the bias node.
    pub bias: bool,
    /// The outputs' first activation.
    pub output_activation: Activation,
    /// What Modify Activation, Graft and Grow choose from.
    pub activations: Vec<Activation>,
    /// No operator takes a network past this many hidden nodes.
    pub max_hidden_nodes: usize,
    /// No operator takes a network past this many edges.
    pub max_edges: usize,
    /// Whether the task's validation score, where it has one, takes part in choosing the winner.
    pub validation: bool,
    /// When to stop.
    pub stop: Stop,
}

/// How generations are made.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "search", rename_all = "kebab-case")]
pub enum Search {
    /// The paper's Algorithm 1: children of tournament winners replace the population.
    Tournament(Tournament),
    /// For a differentiable task: each child is trained, and the best network of each size is kept.
    Guided(Guided),
    /// Networks of one structure are drawn from a Gaussian that adapts to their scores, as in
    /// CMA-ES. The structure grows when that stalls.
    Covariance(Covariance),
}

impl Search {
    /// What a config file calls it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Tournament(_) => "tournament",
            Self::Guided(_) => "guided",
            Self::Covariance(_) => "covariance",
        }
    }

    pub(crate) fn judging(&self) -> Judging {
        match self {
            Self::Tournament(it) => it.judging(),
            Self::Guided(_) => Judging::default(),
            Self::Covariance(it) => it.judging(),
        }
    }
}

impl Config {
    pub(crate) fn space(&self) -> Space<'_> {
        let Self { bias, output_activation, max_hidden_nodes, max_edges, .. } = *self;
        Space {
            bias,
            output_activation,
            activations: &self.activations,
            max_hidden_nodes,
            max_edges,
        }
    }
}
