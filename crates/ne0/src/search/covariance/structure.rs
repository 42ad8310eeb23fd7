//! The structure that the Gaussian is over: its beginning, and its growth.

use ann_graph::{Edge, Network, Role};

use super::{
    Covariance,
    emitter::{Emitter, Next},
    gaussian::Gaussian,
    stall::StallWatch,
    units::{Inputs, Normaliser},
};
use crate::{
    Error,
    context::Context,
    individual::Individual,
    random::{Stream, gaussian},
};

/// A linear network's biases start with a share of the step. Many controllers are best without any,
/// and a task that declares no episodes may well be no controller.
const BIAS_STEP: f64 = 0.3;
const CONTROL_BIAS_STEP: f64 = 0.03;
const NOISY_CONTROL_BIAS_STEP: f64 = 0.15;
/// The share of the step that a given network starts with, since it is taken to be near its goal.
const START_STEP: f64 = 0.25;

/// The deviation of the coordinates that lead into a new node.
const NEW_NODE_SPREAD: f64 = 1.5;

/// Under noise, the edges out of a new node get this many times the step of the others.
const NOISY_NODE_STEP: f64 = 1.5;

impl Emitter {
    /// A Gaussian around a network, which has only direct edges unless the user has given it.
    pub(super) fn new(
        centre: Network,
        inputs: Inputs,
        samples: f64,
        step: f64,
        run: &Context,
    ) -> Self {
        let step = step * if run.start.is_some() { START_STEP } else { 1.0 };
        let mut gaussian = Gaussian::default().rearranged(&vec![None; centre.edges().len()], step);
        gaussian.mean = Normaliser::new(&centre, &inputs).unfold(&centre);
        let share = match (run.spec.episodes, run.spec.noisy) {
            _ if run.start.is_some() => 1.0,
            (None, _) => BIAS_STEP,
            (_, false) => CONTROL_BIAS_STEP,
            (_, true) => NOISY_CONTROL_BIAS_STEP,
        };
        let pairs = gaussian.deviations.iter_mut().zip(centre.edges());
        pairs.filter(|(_, edge)| edge.from == centre.bias()).for_each(|(it, _)| *it *= share);
        Self {
            witness: (Individual::unscored(centre.clone()), 0),
            centre,
            gaussian,
            inputs,
            samples,
            stall: StallWatch { fill: 1.0, ..StallWatch::default() },
            horizon: Default::default(),
            spreads: Default::default(),
            mean_fitness: f64::NAN,
            recent: Vec::new(),
            next: Next::Samples,
        }
    }

    /// Moves the mean to a network of any structure. The edges that stay keep what has been learned
    /// about them. Returns where each edge was before.
    pub(super) fn move_to(&mut self, network: Network) -> Vec<Option<usize>> {
        let origin = |edge: &Edge| self.centre.edge_index(edge.from, edge.to);
        let origins: Vec<_> = network.edges().iter().map(origin).collect();
        let step = if self.gaussian.mean.is_empty() { 1.0 } else { self.gaussian.step() };
        self.gaussian = self.gaussian.rearranged(&origins, step);
        self.gaussian.mean = Normaliser::new(&network, &self.inputs).unfold(&network);
        self.centre = network;
        origins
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
        let sources = spec.inputs + usize::from(space.bias);
        let cost = sources + spec.outputs + usize::from(settings.self_loops);
        let (old_nodes, old_edges) = (network.hidden().len(), network.edges().len());
        let count = count
            .min(space.max_hidden_nodes.saturating_sub(old_nodes))
            .min(space.max_edges.saturating_sub(old_edges) / cost);
        if count == 0 {
            return Ok(false);
        }
        for index in old_nodes..old_nodes + count {
            let node = network.add_node(space.activations[index % space.activations.len()])?;
            for source in 0..sources {
                network.add_edge(network.input(source), node, 0.0)?;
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
        let origins = self.move_to(network);
        let (centre, step) = (&self.centre, self.gaussian.step());
        for (index, edge) in centre.edges().iter().enumerate() {
            let is_hidden = centre.role(edge.to) == Role::Hidden;
            if origins[index].is_none() && is_hidden && edge.from != edge.to {
                self.gaussian.mean[index] = NEW_NODE_SPREAD * f64::from(gaussian(rng));
            } else if origins[index].is_none() && !is_hidden && run.is_noisy {
                self.gaussian.deviations[index] *= NOISY_NODE_STEP;
            } else if old_nodes == 0 && edge.from == centre.bias() {
                self.gaussian.deviations[index] = self.gaussian.deviations[index].max(step);
            }
        }
        self.samples += 3.0 * libm::log(origins.len() as f64 / old_edges.max(1) as f64);
        self.fold();
        Ok(true)
    }
}
