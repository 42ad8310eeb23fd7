//! The editable network and its invariants.

use serde::{Deserialize, Serialize};

use crate::{Activation, Error, MAX_WEIGHT, MAX_WIDTH, NodeId, maths};

/// What a node is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The input with this index.
    Input(usize),
    /// The constant 1. Every network has it, but it counts as a node only once it is connected.
    Bias,
    /// The output with this index.
    Output(usize),
    /// Any other node.
    Hidden,
}

/// A node that computes: an output or a hidden node. Without incoming edges it gives 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Node {
    /// Its number.
    pub id: NodeId,
    /// Its function.
    pub activation: Activation,
}

/// A weighted edge.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Edge {
    /// Any node.
    pub from: NodeId,
    /// An output or a hidden node, which may be `from` itself.
    pub to: NodeId,
    /// Finite, and within [`MAX_WEIGHT`].
    pub weight: f32,
}

/// How large a network is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Size {
    /// Inputs, outputs, hidden nodes, and the bias if it is connected.
    pub nodes: usize,
    /// Edges.
    pub edges: usize,
}

/// A directed graph of any topology, with at most one edge from one node to another.
///
/// Every edit and every deserialisation checks the invariants, so each value of this type runs.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored")]
pub struct Network {
    inputs: usize,
    outputs: usize,
    /// Sorted by ID, so the outputs come first.
    nodes: Vec<Node>,
    /// Sorted by target and then source: a node's edges lie together, in the order of its sum.
    edges: Vec<Edge>,
}

/// A network as it is read, before it has passed the same checks as edits.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    inputs: usize,
    outputs: usize,
    nodes: Vec<Node>,
    edges: Vec<Edge>,
}

impl TryFrom<Stored> for Network {
    type Error = Error;

    fn try_from(Stored { inputs, outputs, nodes, edges }: Stored) -> Result<Self, Error> {
        Self::from_parts(inputs, outputs, nodes, edges)
    }
}

impl Network {
    /// A network without edges or hidden nodes, whose outputs have the given activation.
    pub fn new(inputs: usize, outputs: usize, activation: Activation) -> Result<Self, Error> {
        if !(1..=MAX_WIDTH).contains(&inputs) || !(1..=MAX_WIDTH).contains(&outputs) {
            return Err(Error::Shape { inputs, outputs });
        }
        let mut network = Self { inputs, outputs, nodes: Vec::new(), edges: Vec::new() };
        for index in 0..outputs {
            network.push_node(Node { id: network.output(index), activation })?;
        }
        Ok(network)
    }

    /// A network of these output and hidden nodes and these edges, in any order.
    pub fn from_parts(
        inputs: usize,
        outputs: usize,
        mut nodes: Vec<Node>,
        mut edges: Vec<Edge>,
    ) -> Result<Self, Error> {
        let mut network = Network::new(inputs, outputs, Activation::Linear)?;
        nodes.sort_by_key(|node| node.id);
        if let Some(pair) = nodes.windows(2).find(|pair| pair[0].id == pair[1].id) {
            return Err(Error::Node { node: pair[0].id, problem: "is there twice" });
        }
        for node in &nodes {
            match network.role(node.id) {
                Role::Hidden => network.push_node(*node)?,
                _ => network.set_activation(node.id, node.activation)?,
            }
        }
        Error::expect("output nodes", outputs, nodes.len() - network.hidden().len())?;
        // In this order every edge is appended, which keeps a large file linear.
        edges.sort_by_key(|edge| (edge.to, edge.from));
        for edge in edges {
            network.add_edge(edge.from, edge.to, edge.weight)?;
        }
        Ok(network)
    }

    /// The number of inputs.
    #[inline]
    pub fn inputs(&self) -> usize {
        self.inputs
    }

    /// The number of outputs.
    #[inline]
    pub fn outputs(&self) -> usize {
        self.outputs
    }

    /// The ID of the input with this index.
    #[inline]
    pub fn input(&self, index: usize) -> NodeId {
        NodeId(index as u32)
    }

    /// The ID of the bias node.
    #[inline]
    pub fn bias(&self) -> NodeId {
        NodeId(self.inputs as u32)
    }

    /// The ID of the output with this index.
    #[inline]
    pub fn output(&self, index: usize) -> NodeId {
        NodeId((self.inputs + 1 + index) as u32)
    }

    /// What the node with this ID is for.
    #[inline]
    pub fn role(&self, id: NodeId) -> Role {
        match id.0 as usize {
            id if id < self.inputs => Role::Input(id),
            id if id == self.inputs => Role::Bias,
            id if id <= self.inputs + self.outputs => Role::Output(id - self.inputs - 1),
            _ => Role::Hidden,
        }
    }

    /// The outputs and then the hidden nodes, by ID.
    #[inline]
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The hidden nodes, by ID.
    #[inline]
    pub fn hidden(&self) -> &[Node] {
        &self.nodes[self.outputs..]
    }

    /// All edges, by target and then source.
    #[inline]
    pub fn edges(&self) -> &[Edge] {
        &self.edges
    }

    /// The edges into a node, in the order in which it sums them.
    pub fn incoming(&self, id: NodeId) -> &[Edge] {
        let start = self.edges.partition_point(|edge| edge.to < id);
        &self.edges[start..self.edges.partition_point(|edge| edge.to <= id)]
    }

    /// The weight of an edge, if there is such an edge.
    pub fn weight(&self, from: NodeId, to: NodeId) -> Option<f32> {
        self.find_edge(from, to).ok().map(|index| self.edges[index].weight)
    }

    /// The size of the whole network, with the parts that reach no output.
    pub fn size(&self) -> Size {
        let bias = self.edges.iter().fold(false, |seen, edge| seen | (edge.from == self.bias()));
        Size { nodes: self.inputs + usize::from(bias) + self.nodes.len(), edges: self.edges.len() }
    }

    /// Such as "7 edges and 1 hidden node".
    pub fn size_in_words(&self) -> String {
        let of = |count, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        format!("{} and {}", of(self.edges.len(), "edge"), of(self.hidden().len(), "hidden node"))
    }

    /// Adds a hidden node without edges. Its ID is one more than the highest in use.
    pub fn add_node(&mut self, activation: Activation) -> Result<NodeId, Error> {
        let highest = self.nodes.last().map_or(self.bias(), |node| node.id);
        let id = NodeId(highest.0.saturating_add(1));
        self.push_node(Node { id, activation })?;
        Ok(id)
    }

    /// Removes a hidden node and its edges.
    pub fn remove_node(&mut self, id: NodeId) -> Result<(), Error> {
        if self.role(id) != Role::Hidden {
            return Err(Error::Node { node: id, problem: "is not a hidden node" });
        }
        self.nodes.remove(self.find_node(id)?);
        self.edges.retain(|edge| edge.from != id && edge.to != id);
        Ok(())
    }

    /// Changes the function of an output or a hidden node.
    pub fn set_activation(&mut self, id: NodeId, activation: Activation) -> Result<(), Error> {
        let index = self.find_node(id)?;
        self.nodes[index] = self.checked(Node { id, activation })?;
        Ok(())
    }

    /// Adds an edge that is not there yet. The weight is clamped to [`MAX_WEIGHT`].
    pub fn add_edge(&mut self, from: NodeId, to: NodeId, weight: f32) -> Result<(), Error> {
        if from > self.bias() {
            self.find_node(from)?;
        }
        self.find_node(to)?;
        let Err(index) = self.find_edge(from, to) else {
            return Err(Error::Edge { from, to, problem: "is there twice" });
        };
        if !weight.is_finite() {
            return Err(Error::Edge { from, to, problem: "has no finite weight" });
        }
        self.edges.insert(index, Edge { from, to, weight: maths::clamp(weight, MAX_WEIGHT) });
        Ok(())
    }

    /// Removes an edge.
    pub fn remove_edge(&mut self, from: NodeId, to: NodeId) -> Result<(), Error> {
        let missing = Error::Edge { from, to, problem: "does not exist" };
        self.edges.remove(self.find_edge(from, to).map_err(|_| missing)?);
        Ok(())
    }

    /// Removes the edges that `keep` rejects. It sees each once, in order.
    pub fn retain_edges(&mut self, keep: impl FnMut(&Edge) -> bool) {
        self.edges.retain(keep);
    }

    /// Gives the edge at `index` of [`edges`](Self::edges) a new weight, clamped to
    /// [`MAX_WEIGHT`]. A weight that is not finite, or an index past the end, changes nothing.
    #[inline]
    pub fn set_weight(&mut self, index: usize, weight: f32) {
        if let Some(edge) = self.edges.get_mut(index)
            && weight.is_finite()
        {
            edge.weight = maths::clamp(weight, MAX_WEIGHT);
        }
    }

    /// As [`set_weight`](Self::set_weight), for the edge between two nodes if there is one.
    pub fn reweigh(&mut self, from: NodeId, to: NodeId, weight: f32) {
        self.set_weight(self.edge_index(from, to).unwrap_or(usize::MAX), weight);
    }

    /// The live part: the network without the nodes and edges that reach no output. IDs stay, and
    /// so does every bit of the outputs.
    pub fn pruned(&self) -> Self {
        let mut nodes: Vec<Node> = self.components().into_iter().flat_map(|c| c.nodes).collect();
        nodes.sort_unstable_by_key(|node| node.id);
        let edges = nodes.iter().flat_map(|node| self.incoming(node.id)).copied().collect();
        Self { nodes, edges, ..*self }
    }

    /// Whether a computing `node` is `other` or lies downstream of it, so that an edge from `node`
    /// to `other` would close a cycle. A loop through a state is none, since it takes a step.
    pub fn depends_on(&self, node: NodeId, other: NodeId) -> bool {
        let bias = self.bias();
        if node <= bias {
            return false;
        }
        let (mut upstream, mut next) = (vec![node], 0);
        while let Some(&current) = upstream.get(next) {
            next += 1;
            if self.is_state(current) {
                continue;
            } else if current == other {
                return true;
            }
            for edge in self.incoming(current).iter().rev().take_while(|e| e.from > bias) {
                if !upstream.contains(&edge.from) {
                    upstream.push(edge.from);
                }
            }
        }
        false
    }

    fn push_node(&mut self, node: Node) -> Result<(), Error> {
        if self.nodes.last().is_some_and(|last| last.id >= node.id) {
            return Err(Error::Node { node: node.id, problem: "is there twice" });
        }
        self.nodes.push(self.checked(node)?);
        Ok(())
    }

    fn checked(&self, node: Node) -> Result<Node, Error> {
        let problem = match node.activation {
            Activation::Identity => "is no input, so cannot be identity",
            Activation::Delay(0) => "is a delay of no steps",
            it if it.is_state() && self.role(node.id) != Role::Hidden => {
                "is an output, so cannot be a state"
            }
            _ => return Ok(node),
        };
        Err(Error::Node { node: node.id, problem })
    }

    /// The activation of an output or a hidden node.
    #[inline]
    pub fn activation(&self, id: NodeId) -> Option<Activation> {
        self.find_node(id).ok().map(|index| self.nodes[index].activation)
    }

    /// Whether this is an integrator or a delay.
    #[inline]
    pub fn is_state(&self, id: NodeId) -> bool {
        self.activation(id).is_some_and(Activation::is_state)
    }

    #[inline]
    pub(crate) fn find_node(&self, id: NodeId) -> Result<usize, Error> {
        let missing = Error::Node { node: id, problem: "is neither an output nor a hidden node" };
        self.nodes.binary_search_by_key(&id, |node| node.id).map_err(|_| missing)
    }

    /// The place of an edge among [`edges`](Self::edges).
    pub fn edge_index(&self, from: NodeId, to: NodeId) -> Option<usize> {
        self.find_edge(from, to).ok()
    }

    /// Whether any node feeds itself, directly or through others that are no states.
    pub fn is_cyclic(&self) -> bool {
        self.components().iter().any(|part| part.cyclic)
    }

    fn find_edge(&self, from: NodeId, to: NodeId) -> Result<usize, usize> {
        let key = |from: NodeId, to: NodeId| u64::from(to.0) << 32 | u64::from(from.0);
        self.edges.binary_search_by_key(&key(from, to), |edge| key(edge.from, edge.to))
    }
}

impl Clone for Network {
    fn clone(&self) -> Self {
        Self { nodes: self.nodes.clone(), edges: self.edges.clone(), ..*self }
    }

    // Written out so that a child can take over a dead individual's buffers.
    fn clone_from(&mut self, source: &Self) {
        (self.inputs, self.outputs) = (source.inputs, source.outputs);
        self.nodes.clone_from(&source.nodes);
        self.edges.clone_from(&source.edges);
    }
}
