//! The structure that the Gaussian is over: its beginning, and its growth.

use ann_graph::{Edge, Network, NodeId, Role, Trace};

use super::{
    Covariance,
    effects::Replay,
    emitter::{Emitter, Next},
    gaussian::{Gaussian, MAX_CORRELATED},
    memory,
    stall::StallWatch,
    units::{Inputs, Normaliser, Unit, Units},
};
use crate::{
    Error,
    batch::Job,
    context::Context,
    individual::{Individual, leader},
    random::{Stream, gaussian},
};

/// A linear network's biases start with a share of the step. Many controllers are best without any,
/// and a task that declares no episodes may well be no controller.
const BIAS_STEP: f64 = 0.3;
const CONTROL_BIAS_STEP: f64 = 0.03;
const NOISY_CONTROL_BIAS_STEP: f64 = 0.15;
/// So many deviations from 0 make an input's 0 meaningless.
const FAR: f64 = 30.0;
/// The share of the step that a given network starts with, since it is taken to be near its goal.
const START_STEP: f64 = 0.6;

/// The deviation of the coordinates that lead into a new node.
const NEW_NODE_SPREAD: f64 = 1.5;

/// Under noise, the edges out of a new node get this many times the step of the others.
const NOISY_NODE_STEP: f64 = 1.5;
/// Beside memory they get this share, since large ones would upset the loops that work.
const NODE_STEP_WITH_MEMORY: f64 = 0.5;

fn first_step(step: f64, run: &Context) -> f64 {
    step * if run.start.is_some() { START_STEP } else { 1.0 }
}

impl Emitter {
    /// A Gaussian around a network, which has only direct edges unless the user has given it.
    pub(super) fn new(
        centre: Network,
        inputs: Inputs,
        samples: f64,
        step: f64,
        run: &Context,
    ) -> Self {
        let step = first_step(step, run);
        let units = Units::from(inputs);
        let mut gaussian = Gaussian::default().rearranged(&vec![None; centre.edges().len()], step);
        gaussian.mean = Normaliser::new(&centre, &units).unfold(&centre);
        let share = match (run.spec.episodes, run.spec.noisy) {
            _ if run.start.is_some() => 1.0,
            (None, _) => BIAS_STEP,
            (_, false) => CONTROL_BIAS_STEP,
            (_, true) => NOISY_CONTROL_BIAS_STEP,
        };
        // An input far from 0 is centred on its mean, and only a bias can move that to the set point.
        let is_far =
            |&(mean, deviation): &(f64, f64)| deviation > 0.0 && mean.abs() > FAR * deviation;
        let far = units.inputs.moments.columns().filter(is_far).count();
        let share = share.max(far as f64 / run.spec.inputs.max(1) as f64);
        let pairs = gaussian.deviations.iter_mut().zip(centre.edges());
        pairs.filter(|(_, edge)| edge.from == centre.bias()).for_each(|(it, _)| *it *= share);
        Self {
            witness: (Individual::unscored(centre.clone()), 0),
            centre,
            gaussian,
            units,
            repeats: Default::default(),
            samples,
            stall: StallWatch { fill: 1.0, ..StallWatch::default() },
            horizon: Default::default(),
            spreads: Default::default(),
            mean_fitness: f64::NAN,
            recent: Vec::new(),
            next: Next::Samples,
        }
    }

    /// Measures the units of a network that the user gave, on an episode of its own.
    pub(super) fn anchor(&mut self, trace: &Trace, run: &Context) -> Result<(), Error> {
        let replay = Replay::new(&self.centre, trace, run.spec.memory)?;
        let (own, correlations) = replay.units(&self.centre, MAX_CORRELATED)?;
        (self.units.own, self.units.outputs) = (own, Some(replay.size()));
        self.gaussian.mean.fill(0.0);
        if !correlations.is_empty() {
            self.gaussian.correlations = correlations;
        }
        Ok(())
    }

    /// Moves the mean to a network of any structure. The edges that stay keep what has been learned
    /// about them. Returns where each coordinate was before.
    pub(super) fn move_to(&mut self, network: Network) -> Vec<Option<usize>> {
        let place = |it: &Edge| (it.to, it.from);
        let known = Vec::from_iter(self.units.searched(&self.centre).map(place));
        self.units.own.retain(|&(from, to), _| network.weight(from, to).is_some());
        if let Some(memory) = &mut self.units.memory {
            memory.retain(|&it| network.activation(it).is_some());
        }
        let origin = |edge| known.binary_search(&place(edge)).ok();
        let origins = Vec::from_iter(self.units.searched(&network).map(origin));
        let step = if self.gaussian.mean.is_empty() { 1.0 } else { self.gaussian.step() };
        self.gaussian = self.gaussian.rearranged(&origins, step);
        self.gaussian.mean = Normaliser::new(&network, &self.units).unfold(&network);
        self.centre = network;
        origins
    }

    /// The same after a graft, with the samples that CMA-ES would give the new dimensions.
    fn grow_to(&mut self, network: Network) -> Vec<Option<usize>> {
        let (known, origins) = (self.gaussian.mean.len(), self.move_to(network));
        self.samples += 3.0 * libm::log(origins.len().max(1) as f64 / known.max(1) as f64);
        origins
    }

    /// Adds memory of the signals that the better of each pair of these samples saw.
    /// It takes at most half of the room, and is read with weights of 0.
    pub(super) fn graft_memory(
        &mut self,
        samples: &[Job],
        settings: &Covariance,
        run: &Context,
    ) -> Result<(), Error> {
        let better =
            samples.chunks(2).map(|pair| &pair[leader(pair.iter().map(|it| &it.individual))]);
        let traces = better.map(|it| &it.answers[0].inputs).filter(|it| it.rows().len() > 1);
        let (traces, old) = (Vec::from_iter(traces), &self.centre);
        // A given network's hidden nodes may be in any units.
        let is_reader = |&id: &NodeId| old.role(id) != Role::Hidden || run.start.is_none();
        let readers = Vec::from_iter(old.nodes().iter().map(|it| it.id).filter(is_reader));
        let most_nodes = old.hidden().len().midpoint(run.space.max_hidden_nodes);
        let most_edges = old.edges().len().midpoint(run.space.max_edges);
        let has_room = |network: &Network, offered: usize| {
            network.hidden().len() + memory::MOST_NODES <= most_nodes
                && network.edges().len() + memory::MOST_EDGES + (offered + 2) * readers.len()
                    <= most_edges
        };
        let mut network = old.clone();
        let offered = memory::offer(&mut network, &mut self.units.own, &traces, run, has_room)?;
        for &to in &readers {
            offered.iter().try_for_each(|&from| network.add_edge(from, to, 0.0))?;
        }
        self.next = if offered.is_empty() { self.next } else { Next::Grafted };
        self.units.memory = Some(offered);

        let origins = self.grow_to(network);
        let first = first_step(settings.covariance.step, run);
        let new = self.gaussian.deviations.iter_mut().zip(&origins).filter(|it| it.1.is_none());
        new.for_each(|(it, _)| *it = it.max(first));
        Ok(())
    }

    /// Whether it has no hidden nodes but those of memory.
    pub(super) fn is_linear(&self) -> bool {
        let is_memory = |it: &Edge| {
            matches!(self.units.own.get(&(it.from, it.to)), Some(Unit::Fixed | Unit::Factor { .. }))
        };
        self.centre.hidden().iter().all(|it| self.centre.incoming(it.id).iter().any(is_memory))
    }

    /// Adds as many of `count` nodes as there is room for, and says whether any. They read the
    /// inputs with random weights and feed every output with a weight of 0, so the mean still
    /// computes what it did.
    pub(super) fn graft(
        &mut self,
        count: usize,
        settings: &Covariance,
        run: &Context,
        rng: &mut Stream,
    ) -> Result<bool, Error> {
        let (Context { spec, space, .. }, mut network) = (run, self.centre.clone());
        let sources = (0..spec.inputs + usize::from(space.bias)).map(|it| network.input(it));
        let sources = Vec::from_iter(sources.chain(self.units.memory.iter().flatten().copied()));
        let cost = sources.len() + spec.outputs + usize::from(settings.self_loops);
        let (old_nodes, old_edges) = (network.hidden().len(), network.edges().len());
        let count = count
            .min(space.max_hidden_nodes.saturating_sub(old_nodes))
            .min(space.max_edges.saturating_sub(old_edges) / cost);
        if count == 0 {
            return Ok(false);
        }
        for index in old_nodes..old_nodes + count {
            let node = network.add_node(space.activations[index % space.activations.len()])?;
            for &source in &sources {
                network.add_edge(source, node, 0.0)?;
            }
            if settings.self_loops {
                network.add_edge(node, node, 0.0)?;
            }
            for output in 0..spec.outputs {
                network.add_edge(node, network.output(output), 0.0)?;
            }
        }

        // Under noise, small steps would not show what the new nodes can do.
        if run.is_noisy && old_edges > 0 {
            self.gaussian.widen((settings.covariance.step / self.gaussian.step()).clamp(1.0, 2.0));
        }
        let (was_linear, origins) = (self.is_linear(), self.grow_to(network));
        let (centre, step) = (&self.centre, self.gaussian.step());
        for (index, edge) in self.units.searched(centre).enumerate() {
            let is_hidden = centre.role(edge.to) == Role::Hidden;
            if origins[index].is_none() && is_hidden && edge.from != edge.to {
                self.gaussian.mean[index] = NEW_NODE_SPREAD * f64::from(gaussian(rng));
            } else if origins[index].is_none() && !is_hidden && run.is_noisy {
                self.gaussian.deviations[index] *=
                    if spec.memory { NODE_STEP_WITH_MEMORY } else { NOISY_NODE_STEP };
            } else if was_linear && edge.from == centre.bias() {
                self.gaussian.deviations[index] = self.gaussian.deviations[index].max(step);
            }
        }
        self.fold();
        Ok(true)
    }
}
