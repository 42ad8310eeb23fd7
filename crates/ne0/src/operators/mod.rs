//! The mutation operators.

mod compound;
mod crossover;
mod formula;
mod mutation;
mod name;
mod own;
mod paper;

pub(crate) use self::mutation::{Code, Mutator, Space, Variation};
pub use self::mutation::{Footprint, OwnOperator, WeightStep};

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
    /// Takes over a node from another member of the population.
    Crossover,
    /// Moves the weights to a blend of the best samples around them. It is the covariance search's.
    Adapt,
    /// Only trains the weights further. This and the next six need the guided search.
    Train,
    /// Adds the random nodes that best explain what is left of the error.
    Grow,
    /// Adds the absent edges that promise the most.
    Wire,
    /// On recordings, adds the lag or the resonator that best explains what is left of the error.
    AddState,
    /// On recordings, gives an input a dead time, or changes the one that it has.
    Delay,
    /// On signals, adds the filters that best explain what is left of the error.
    AddFilter,
    /// On signals, moves the filters' frequencies, mixtures and thresholds.
    Retune,
    /// Removes the edges that matter least: in the guided search from a child, and in the covariance
    /// search from the winner.
    Prune,
    /// At the end of a guided search on a table, takes the mean of its starts' leaders.
    Merge,
    /// Where the limits have no room for that, searches for the network that best imitates it.
    Distil,
    /// Then adds rules by gradient boosting.
    Boost,
    /// Then trains all weights of the result together, by Adam.
    FineTune,
    /// One that was given to [`Evolution::add_operator`](crate::Evolution::add_operator).
    Own(&'static str),
    /// One that only the log of an earlier release can hold, by its label.
    Retired(&'static str),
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
            Self::Crossover => "Cross",
            Self::Adapt => "Adapt",
            Self::Train => "Train",
            Self::Grow => "Grow",
            Self::Wire => "Wire",
            Self::AddState => "+State",
            Self::Delay => "Delay",
            Self::AddFilter => "+Filter",
            Self::Retune => "Retune",
            Self::Prune => "Prune",
            Self::Merge => "Merge",
            Self::Distil => "Distil",
            Self::Boost => "Boost",
            Self::FineTune => "Fine-tune",
            Self::Own(label) | Self::Retired(label) => label,
        }
    }

    /// Whether it edits a network at random, which any search can have it do.
    pub(crate) fn is_random(self) -> bool {
        use Operator::*;
        !self.is_guided() && !matches!(self, Adapt | Retired(_))
    }

    /// Whether it draws on derivatives.
    pub(crate) fn is_guided(self) -> bool {
        use Operator::*;
        matches!(self, Train | Grow | Wire | AddState | Delay | AddFilter | Retune | Prune)
            || self.is_final()
    }

    /// Whether it is applied once the guided search has stopped, and never drawn for a child.
    pub(crate) fn is_final(self) -> bool {
        matches!(self, Self::Merge | Self::Distil | Self::Boost | Self::FineTune)
    }

    /// Whether it leaves the structure as it is, and takes a step of some size.
    pub(crate) fn moves_weights(self) -> bool {
        matches!(self, Self::ModifyWeight | Self::Shake)
    }
}
