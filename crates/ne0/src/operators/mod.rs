//! The mutation operators.

mod compound;
mod crossover;
mod name;
mod own;
mod paper;
mod view;

use ann_graph::Network;

pub use self::own::OwnOperator;
pub(crate) use self::own::Rules;
use crate::{Config, Error, Search, context::Context, proposer::Proposer, random::Stream};

/// A way to change a network. The first six are the paper's.
///
/// Its name in files is its [`Display`](std::fmt::Display): `add-node`, or `own:NAME`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Operator {
    /// Adds an isolated node.
    AddNode,
    /// Removes a hidden node and its edges.
    RemoveNode,
    /// Joins two nodes with a random weight.
    AddConnection,
    /// Removes an edge, and any hidden node that this leaves isolated.
    RemoveConnection,
    /// Adds a random step to one weight.
    ModifyWeight,
    /// Gives one node another activation.
    ModifyActivation,
    /// Adds nodes that are already wired in.
    Graft,
    /// Adds a random step to every weight.
    Shake,
    /// Multiplies the weights into one node by one factor.
    Scale,
    /// Moves all weights along a random blend of the steps that lately improved the best network.
    Follow,
    /// Takes over a node from another member of the population.
    Crossover,
    /// Moves the weights to a blend of the best samples around them. It is the covariance search's.
    Adapt,
    /// Only trains the weights further. This and the next two need the guided search.
    Train,
    /// Adds the random nodes that best explain what is left of the error.
    Grow,
    /// Adds the absent edges that promise the most.
    Wire,
    /// Removes the edges that matter least: in the guided search from a child, and in the covariance
    /// search from the winner.
    Prune,
    /// One that was given to [`Evolution::add_operator`](crate::Evolution::add_operator).
    Own(&'static str),
}

impl Operator {
    /// The six operators of section 3.2, in the paper's order.
    pub const PAPER: [Self; 6] = [
        Self::AddNode,
        Self::RemoveNode,
        Self::AddConnection,
        Self::RemoveConnection,
        Self::ModifyWeight,
        Self::ModifyActivation,
    ];

    /// The short name used in logs and charts. For the first six it is the paper's.
    pub fn label(self) -> &'static str {
        match self {
            Self::AddNode => "+Node",
            Self::RemoveNode => "-Node",
            Self::AddConnection => "+Conn",
            Self::RemoveConnection => "-Conn",
            Self::ModifyWeight => "Weight",
            Self::ModifyActivation => "Act",
            Self::Graft => "Graft",
            Self::Shake => "Shake",
            Self::Scale => "Scale",
            Self::Follow => "Follow",
            Self::Crossover => "Cross",
            Self::Adapt => "Adapt",
            Self::Train => "Train",
            Self::Grow => "Grow",
            Self::Wire => "Wire",
            Self::Prune => "Prune",
            Self::Own(name) => name,
        }
    }

    /// Whether this search can apply it.
    pub(crate) fn suits(self, search: Search) -> bool {
        match self {
            Self::Train | Self::Grow | Self::Wire => search == Search::Guided,
            Self::Adapt => search == Search::Covariance,
            Self::Prune => search != Search::Tournament,
            Self::Crossover => search != Search::Covariance,
            _ => true,
        }
    }

    /// Whether it leaves the structure as it is, and takes a step of some size.
    pub(crate) fn moves_weights(self) -> bool {
        matches!(self, Self::ModifyWeight | Self::Shake | Self::Scale | Self::Follow)
    }
}

/// One mutation in the making. Each operator is a method that gives `None` if it finds nothing
/// to act on, and has then changed nothing.
pub(crate) struct Mutation<'a> {
    pub(crate) network: &'a mut Network,
    pub(crate) rng: &'a mut Stream,
    /// The size of a weight step. A formula replaces it with that of the step that it took.
    pub(crate) step: &'a mut f32,
    pub(crate) config: &'a Config,
    run: Context<'a>,
    proposer: &'a Proposer,
}

impl<'a> Mutation<'a> {
    pub(crate) fn new(
        network: &'a mut Network,
        rng: &'a mut Stream,
        step: &'a mut f32,
        run: Context<'a>,
        proposer: &'a Proposer,
    ) -> Self {
        Self { network, rng, step, config: run.config, run, proposer }
    }

    /// Says whether the network has changed.
    pub(crate) fn apply(mut self, operator: Operator) -> Result<bool, Error> {
        let changed = match operator {
            Operator::AddNode => self.add_node(),
            Operator::RemoveNode => self.remove_node(),
            Operator::AddConnection => self.add_connection(),
            Operator::RemoveConnection => self.remove_connection(),
            Operator::ModifyWeight => self.modify_weight(),
            Operator::ModifyActivation => self.modify_activation(),
            Operator::Graft => self.graft(),
            Operator::Shake => self.shake(),
            Operator::Scale => self.scale(),
            Operator::Follow => self.follow(),
            Operator::Crossover => self.crossover(),
            Operator::Adapt
            | Operator::Train
            | Operator::Grow
            | Operator::Wire
            | Operator::Prune => None,
            Operator::Own(_) => return self.own(operator),
        };
        Ok(changed.is_some())
    }

    /// Whether the limits on size allow this much growth.
    fn has_room(&self, nodes: usize, edges: usize) -> bool {
        (nodes == 0 || self.network.hidden().len() + nodes <= self.config.max_hidden_nodes)
            && (edges == 0 || self.network.edges().len() + edges <= self.config.max_edges)
    }
}
