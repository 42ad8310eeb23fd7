use crate::NodeId;

/// Why a network could not be built, edited or run.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The numbers of inputs and outputs are out of range.
    #[error(
        "a network needs 1 to {max} inputs and 1 to {max} outputs, not {inputs} and {outputs}",
        max = crate::MAX_WIDTH
    )]
    Shape {
        /// Inputs asked for.
        inputs: usize,
        /// Outputs asked for.
        outputs: usize,
    },
    /// The node does not exist, or its role rules the edit out.
    #[error("node {node} {problem}")]
    Node {
        /// The node in question.
        node: NodeId,
        /// What is wrong with it.
        problem: &'static str,
    },
    /// The edge is missing, is there twice, or has no usable weight.
    #[error("the edge from node {from} to node {to} {problem}")]
    Edge {
        /// Its source.
        from: NodeId,
        /// Its target.
        to: NodeId,
        /// What is wrong with it.
        problem: &'static str,
    },
    /// Derivatives on a table's rows were asked of a network with a cycle or a state.
    #[error("a network with a cycle or a state has no derivatives on rows that stand alone")]
    Cyclic,
    /// A training set is of the other kind.
    #[error("this needs {0} as its training set")]
    Needs(&'static str),
    /// Data does not have the size that the network needs.
    #[error("expected {expected} {what}, found {found}")]
    Mismatch {
        /// What was counted.
        what: &'static str,
        /// The count needed.
        expected: usize,
        /// The count given.
        found: usize,
    },
}

impl Error {
    #[inline]
    pub(crate) fn expect(what: &'static str, expected: usize, found: usize) -> Result<(), Self> {
        if expected == found { Ok(()) } else { Err(Self::Mismatch { what, expected, found }) }
    }
}
