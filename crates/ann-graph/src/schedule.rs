//! The live part of a network as flat arrays.
//!
//! Values live in *slots*: the inputs, then the bias, then one slot for each unit in the order of
//! evaluation. An input's slot is thus its ID. The states are the last units, and are in no group.

use std::{cell::RefCell, ops::Range};

use crate::{Activation, Aggregation, Error, Network, NodeId, components::Search};

/// A live node that computes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Unit {
    pub(crate) id: NodeId,
    /// Linear if the node has no edges, so that it gives 0.
    pub(crate) activation: Activation,
    /// Links `start..split` come from inputs and the bias, and `split..end` from other units.
    start: u32,
    split: u32,
    end: u32,
}

impl Unit {
    #[inline(always)]
    pub(crate) fn links(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// An edge into a unit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    from: NodeId,
    pub(crate) slot: u32,
    pub(crate) weight: f32,
}

/// Where the derivative by one weight is found.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub(crate) slot: usize,
    pub(crate) unit: usize,
    /// The weight, if the unit takes it as a centre. Otherwise 0.
    pub(crate) centre: f32,
    /// Whether the edge points backward in a cycle, and so carries the previous step's value.
    pub(crate) is_backward: bool,
}

/// A run of units that is one strongly connected component.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Group {
    start: u32,
    end: u32,
    pub(crate) cyclic: bool,
}

impl Group {
    #[inline(always)]
    pub(crate) fn units(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    #[inline(always)]
    pub(crate) fn sweeps(self) -> usize {
        if self.cyclic { crate::SETTLE_SWEEPS } else { 1 }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Schedule {
    pub(crate) inputs: usize,
    pub(crate) outputs: usize,
    pub(crate) units: Vec<Unit>,
    /// The index of the first unit that is a state.
    pub(crate) first_state: usize,
    pub(crate) groups: Vec<Group>,
    pub(crate) links: Vec<Link>,
    /// Indices of the units by ascending ID, so the outputs come first.
    pub(crate) by_id: Vec<u32>,
}

/// How a network's live part differs from a schedule.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Change {
    None,
    Values,
    Wiring,
}

thread_local! {
    /// Buffers for compiling: the search, and the unit that each node became.
    static SCRATCH: RefCell<(Search, Vec<u32>)> = RefCell::default();
}

impl Schedule {
    /// Replaces this schedule with the network's, keeping the buffers.
    pub(crate) fn compile(&mut self, network: &Network) {
        const SILENT: u32 = u32::MAX;
        (self.inputs, self.outputs) = (network.inputs(), network.outputs());
        self.units.clear();
        self.groups.clear();
        self.links.clear();
        self.by_id.clear();
        SCRATCH.with_borrow_mut(|(search, unit_of)| {
            unit_of.clear();
            unit_of.resize(network.nodes().len(), SILENT);
            search.run(network, |visits, members| {
                let start = self.units.len() as u32;
                (start..).zip(members).for_each(|(unit, &node)| unit_of[node] = unit);
                for &node in members {
                    self.push_unit(network, node, visits[node].edges.clone());
                }
                if !network.nodes()[members[0]].activation.is_state() {
                    let end = self.units.len() as u32;
                    self.groups.push(Group { start, end, cyclic: false });
                }
            });
            self.first_state = self.groups.last().map_or(0, |group| group.end as usize);
            self.resolve(network, unit_of);
            self.by_id.extend(unit_of.iter().filter(|&&unit| unit != SILENT));
        });
    }

    fn push_unit(&mut self, network: &Network, node: usize, edges: Range<usize>) {
        let (node, edges) = (network.nodes()[node], &network.edges()[edges]);
        let (bias, start) = (network.bias(), self.links.len());
        self.links.extend(edges.iter().map(|edge| Link {
            from: edge.from,
            slot: edge.from.0,
            weight: edge.weight,
        }));
        let from_units = edges.iter().rev().take_while(|edge| edge.from > bias).count();
        let is_idle = edges.is_empty() && !node.activation.is_state();
        self.units.push(Unit {
            id: node.id,
            activation: if is_idle { Activation::Linear } else { node.activation },
            start: start as u32,
            split: (self.links.len() - from_units) as u32,
            end: self.links.len() as u32,
        });
    }

    /// Gives the links from units their slots, and marks the groups in which one looks ahead.
    fn resolve(&mut self, network: &Network, unit_of: &[u32]) {
        let (base, mut group) = (self.first_unit_slot() as u32, 0);
        for (index, unit) in self.units.iter().enumerate() {
            group += usize::from(self.groups.get(group).is_some_and(|it| it.end as usize == index));
            for link in &mut self.links[unit.split as usize..unit.end as usize] {
                let source = network.find_node(link.from).map_or(0, |source| unit_of[source]);
                link.slot = base + source;
                if (index..self.first_state).contains(&(source as usize)) {
                    self.groups[group].cyclic = true;
                }
            }
        }
    }

    /// Copies weights and activations from a related network, and calls `changed` with each unit
    /// that differs. After [`Change::Wiring`] the schedule must be compiled again.
    ///
    /// Liveness flows back from the outputs, so if every unit still has the same sources, the
    /// live part has the same shape, whatever has happened to the rest.
    pub(crate) fn patch(&mut self, network: &Network, mut changed: impl FnMut(usize)) -> Change {
        let mut worst = Change::None;
        let (mut nodes, mut edges) = (network.nodes(), network.edges());
        for &index in &self.by_id {
            let unit = &mut self.units[index as usize];
            nodes = &nodes[nodes.iter().take_while(|node| node.id < unit.id).count()..];
            edges = &edges[edges.iter().take_while(|edge| edge.to < unit.id).count()..];
            let links = &mut self.links[unit.links()];
            let node = nodes.first().filter(|node| node.id == unit.id);
            let mut rewired = node
                .is_none_or(|it| it.activation.memory() != unit.activation.memory())
                || edges.len() < links.len()
                || edges.get(links.len()).is_some_and(|edge| edge.to == unit.id)
                || (links.len().checked_sub(1)).is_some_and(|last| edges[last].to != unit.id);
            let mut revalued = false;
            if !rewired {
                for (link, edge) in links.iter_mut().zip(edges) {
                    rewired |= link.from != edge.from;
                    revalued |= link.weight.to_bits() != edge.weight.to_bits();
                    link.weight = edge.weight;
                }
                edges = &edges[links.len()..];
            }
            if let Some(node) = node.filter(|_| !links.is_empty()) {
                revalued |= unit.activation != node.activation;
                unit.activation = node.activation;
            }
            if rewired || revalued {
                changed(index as usize);
                worst = worst.max(if rewired { Change::Wiring } else { Change::Values });
            }
        }
        worst
    }

    #[inline(always)]
    pub(crate) fn first_unit_slot(&self) -> usize {
        self.inputs + 1
    }

    /// The unit of each output.
    #[inline(always)]
    pub(crate) fn output_units(&self) -> &[u32] {
        &self.by_id[..self.outputs]
    }

    #[inline(always)]
    pub(crate) fn states(&self) -> &[Unit] {
        &self.units[self.first_state..]
    }

    #[inline(always)]
    pub(crate) fn links_of(&self, unit: Unit) -> &[Link] {
        &self.links[unit.links()]
    }

    #[inline(always)]
    pub(crate) fn links_from_inputs(&self, unit: Unit) -> &[Link] {
        &self.links[unit.start as usize..unit.split as usize]
    }

    #[inline(always)]
    pub(crate) fn links_from_units(&self, unit: Unit) -> &[Link] {
        &self.links[unit.split as usize..unit.end as usize]
    }

    /// The place of an edge between live nodes, which the network need not have.
    pub(crate) fn place(&self, from: NodeId, to: NodeId) -> Result<Place, Error> {
        let (unit, slot) = (self.unit(to)?, self.slot(from)?);
        let links = self.links_of(self.units[unit]);
        let weight = || Some(links[links.binary_search_by_key(&from, |it| it.from).ok()?].weight);
        let centre = match self.units[unit].activation.aggregation() {
            Aggregation::WeightedSum => 0.0,
            Aggregation::SquaredDistance => weight().unwrap_or(0.0),
        };
        Ok(Place {
            slot,
            unit,
            centre,
            is_backward: self.looks_back(unit, slot) && weight().is_some(),
        })
    }

    /// Whether this unit reads a slot before the step has renewed it.
    #[inline(always)]
    pub(crate) fn looks_back(&self, unit: usize, slot: usize) -> bool {
        let base = self.first_unit_slot();
        (base + unit..base + self.first_state).contains(&slot)
    }

    /// The slot of an input, the bias or a live node.
    pub(crate) fn slot(&self, id: NodeId) -> Result<usize, Error> {
        let base = self.first_unit_slot();
        Ok(if (id.0 as usize) < base { id.0 as usize } else { base + self.unit(id)? })
    }

    fn unit(&self, id: NodeId) -> Result<usize, Error> {
        let found = self.by_id.binary_search_by_key(&id, |&unit| self.units[unit as usize].id);
        let silent = Error::Node { node: id, problem: "is not on a path to an output" };
        found.map(|index| self.by_id[index] as usize).map_err(|_| silent)
    }

    /// Whether the two differ at most in their weights.
    pub(crate) fn is_wired_as(&self, other: &Self) -> bool {
        (self.inputs, self.outputs, &self.units) == (other.inputs, other.outputs, &other.units)
            && self.links.iter().zip(&other.links).all(|(a, b)| a.slot == b.slot)
    }

    /// Whether anything reads the bias, which is the last of a unit's links from inputs.
    pub(crate) fn uses_bias(&self) -> bool {
        let last_links = self.units.iter().filter_map(|&unit| self.links_from_inputs(unit).last());
        last_links.into_iter().any(|link| link.slot as usize == self.inputs)
    }

    /// Becomes a copy of `source` without allocating, if the buffers are large enough.
    pub(crate) fn copy_from(&mut self, source: &Self) {
        (self.inputs, self.outputs) = (source.inputs, source.outputs);
        self.units.clone_from(&source.units);
        self.first_state = source.first_state;
        self.groups.clone_from(&source.groups);
        self.links.clone_from(&source.links);
        self.by_id.clone_from(&source.by_id);
    }
}
