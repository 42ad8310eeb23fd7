//! The two presets. Each depends on what a task declares, never on which task it is.

use ann_graph::{Activation::*, Spec};

use crate::{
    Choice, Config, Covariance, Founders, Mutations, Noise, Operator, Operator::*, Penalty,
    Restart, Search, Stop, Training, WeightStep, WeightsFirst, config::Rest,
};

/// The covariance search's budget on a noisy simulator. The episodes matter where they are brief.
const STEPS: u64 = 2_500_000;
const MOST_EPISODES: usize = 100_000;
/// Under tournaments there, the episodes of a run and of one contestant in a duel.
const EPISODES: usize = 12_000;
const DUEL_EPISODES: usize = 30;

impl Config {
    /// NE0 as published: six operators with equal odds, tournaments of 5, and no elitism. It runs
    /// for 1,000 generations on a data set and 10,000 otherwise.
    pub fn paper(spec: &Spec) -> Self {
        Self::published(spec).with_budget_for(spec)
    }

    fn published(spec: &Spec) -> Self {
        let pairs = spec.inputs.saturating_mul(spec.outputs).max(1);
        Self {
            search: Search::Tournament,
            max_inputs: None,
            training: Training::default(),
            covariance: Covariance::default(),
            population: 50,
            tournament: 5,
            elites: 0,
            distinct: false,
            prune: false,
            weight_range: 0.5,
            first_step: 1.0,
            adapt_steps: false,
            weight_step: WeightStep::Uniform,
            bias: false,
            cycles: true,
            self_loops: false,
            output_activation: Linear,
            hidden_activation: Sigmoid,
            activations: vec![Linear, Sigmoid, Gaussian],
            operators: Operator::PAPER.to_vec(),
            // The paper sets no limits, and its runs stay far below these.
            max_hidden_nodes: 10_000,
            max_edges: pairs.saturating_add(100_000),
            validation: false,
            watch_for_noise: false,
            final_race: 0.0,
            founders: Founders { connected: true, hidden_nodes: 0 },
            weights_first: WeightsFirst::default(),
            mutations: Mutations::Draws { probability: 1.0 / pairs as f64 },
            choice: Choice::Uniform,
            penalty: Penalty::default(),
            restart: Restart::default(),
            noise: Noise { duel_every: 10, duel_seeds: 20, final_seeds: 100 },
            stop: Stop {
                when_solved: true,
                target: target(spec),
                generations: Some(if spec.training_rows.is_some() { 1_000 } else { 10_000 }),
                evaluations: None,
                steps: None,
                seconds: None,
                stall: None,
                work: None,
                rest: Rest,
            },
        }
    }

    /// The default. Weights go to the best method that the task allows: training on a data set with
    /// derivatives, and the covariance search where there is no data set.
    pub fn adaptive(spec: &Spec) -> Self {
        let search = match spec.training_rows {
            Some(_) if spec.differentiable => Search::Guided,
            Some(_) => Search::Tournament,
            None => Search::Covariance,
        };
        Self::adaptive_by(search, spec)
    }

    /// What [`adaptive`](Self::adaptive) would be with this search.
    pub fn adaptive_by(search: Search, spec: &Spec) -> Self {
        let paper = Self::published(spec);
        let weights = spec.inputs.saturating_add(spec.memory.into()).saturating_mul(spec.outputs);
        // More weights to find take more individuals and more patience.
        let population = 6 * weights.clamp(2, 12) - 3;
        let general = Self {
            population,
            tournament: 4,
            elites: population * 9 / 20,
            distinct: true,
            prune: true,
            weight_range: 3.0,
            first_step: 2.0,
            adapt_steps: true,
            weight_step: WeightStep::Gaussian,
            bias: true,
            activations: vec![Sigmoid, Gaussian, Tanh, Relu],
            operators: vec![
                RemoveNode,
                AddConnection,
                RemoveConnection,
                ModifyWeight,
                Graft,
                Shake,
                Follow,
            ],
            max_hidden_nodes: 100,
            max_edges: weights.saturating_add(1_000),
            validation: true,
            watch_for_noise: true,
            final_race: if spec.training_rows.is_some() { 0.0 } else { 0.1 },
            weights_first: WeightsFirst {
                generations: 6 * weights.clamp(3, 5) as u64,
                patience: 10,
            },
            mutations: Mutations::Chain { more: 0.05 },
            restart: Restart { patience: 2 * weights.clamp(5, 35) as u64, gain: 0.02 },
            stop: Stop { generations: None, evaluations: Some(200_000), ..paper.stop },
            ..paper
        };
        let general = if spec.memory { general.with_memory() } else { general };
        let general = general.with_budget_for(spec);
        let config = match (search, spec.training_rows) {
            (Search::Covariance, _) => general.sampling(spec),
            (Search::Guided, rows) => general.guided(rows.unwrap_or(0), spec.outputs),
            (_, Some(rows)) => general.for_data(rows.max(1), spec.classes),
            _ if spec.noisy => Self { first_step: 1.0, ..general.for_noise() },
            _ => general,
        };
        let room = config.founder_edges(spec).saturating_add(500);
        Self { max_edges: config.max_edges.max(room), ..config }
    }

    /// Under noise, tournaments have no restarts, and fewer elites since each is scored every generation.
    pub(crate) fn for_noise(self) -> Self {
        if self.search == Search::Covariance {
            return self;
        }
        Self {
            elites: self.elites.min(self.population / 6),
            distinct: false,
            restart: Restart { patience: 0, ..self.restart },
            ..self
        }
    }

    /// A noisy simulator's budget is counted in episodes.
    fn with_budget_for(self, spec: &Spec) -> Self {
        let Some(episodes) = spec.episodes.filter(|_| spec.noisy) else { return self };
        let scores = |total: usize| (total / episodes.max(1)).max(1);
        Self {
            noise: Noise { duel_every: 4, duel_seeds: scores(DUEL_EPISODES), ..self.noise },
            stop: Stop {
                generations: None,
                evaluations: Some(scores(EPISODES) as u64),
                ..self.stop
            },
            ..self
        }
    }

    /// The covariance search.
    fn sampling(self, spec: &Spec) -> Self {
        let weights = spec.inputs.saturating_add(1).saturating_mul(spec.outputs).max(1);
        // Tanh keeps an action within its bounds, and a node that feeds itself stable.
        let is_bounded = spec.bounds == Some([-1.0, 1.0]) || (spec.memory && spec.classes);
        let node = spec.inputs.saturating_add(spec.outputs).saturating_add(2);
        let population = (4.0 + 3.0 * libm::log(weights as f64)).round() as usize;
        let quiet = Self {
            search: Search::Covariance,
            population,
            elites: 0,
            // Unbounded outputs have no loops, so a memory has to be elsewhere from the start.
            founders: Founders {
                hidden_nodes: 2 * usize::from(spec.memory && !is_bounded),
                ..self.founders
            },
            operators: vec![Adapt, Graft, Prune],
            output_activation: if is_bounded { Tanh } else { Linear },
            activations: if spec.memory { vec![Tanh] } else { vec![Silu, Tanh] },
            max_edges: node.saturating_mul(self.max_hidden_nodes).saturating_add(weights),
            weights_first: WeightsFirst::default(),
            restart: Restart { patience: 6, gain: 0.03 },
            noise: Noise { duel_seeds: 10, ..self.noise },
            stop: Stop { target: None, ..self.stop },
            ..self
        };
        if !spec.noisy && spec.classes && !spec.memory {
            // Where the largest output wins, fitness is all plateaus, and the outputs' scale is no
            // matter. New nodes then do best with short steps and more time.
            return Self {
                covariance: Covariance { step: 0.6, learning: 1.6, nodes: 3, ..quiet.covariance },
                activations: vec![Relu],
                restart: Restart { patience: 8, ..quiet.restart },
                ..quiet
            };
        }
        if !spec.noisy {
            return quiet;
        }
        let stop = match spec.episodes {
            Some(episodes) => Stop {
                steps: Some(STEPS),
                evaluations: Some((MOST_EPISODES / episodes.max(1)).max(1) as u64),
                ..quiet.stop
            },
            None => quiet.stop,
        };
        Self {
            covariance: Covariance { step: 0.5, learning: 0.8, nodes: 6, ..quiet.covariance },
            restart: Restart { patience: 8, ..quiet.restart },
            stop,
            ..quiet
        }
    }

    /// A node that feeds itself stays stable at any weight only if it is bounded, so outputs start
    /// as Tanh. Modify Activation frees those that must go past ±1.
    fn with_memory(mut self) -> Self {
        self.activations.push(Linear);
        self.operators.push(ModifyActivation);
        Self { self_loops: true, output_activation: Tanh, ..self }
    }

    /// With derivatives, weights are trained and evolution is left with the structure.
    fn guided(self, rows: usize, outputs: usize) -> Self {
        let classes_factor = (outputs as f64 / 2.0).max(1.0).sqrt();
        let work = (0.025 * rows as f64 * classes_factor).clamp(20.0, 300.0).round();
        Self {
            search: Search::Guided,
            population: 4,
            cycles: false,
            activations: vec![Tanh, Silu],
            operators: vec![Train, Grow, Wire, Prune],
            weight_range: 0.8,
            first_step: 1.0,
            weights_first: WeightsFirst::default(),
            restart: Restart::default(),
            stop: Stop { evaluations: None, stall: Some(40), work: Some(work), ..self.stop },
            ..self
        }
    }

    /// On a data set without derivatives, the danger is still fitting noise. Networks start
    /// sparse, pay for their size, and are chosen on validation rows.
    fn for_data(self, rows: usize, classes: bool) -> Self {
        let (edge, weight, floor) = if classes { (0.2, 2.2, 0.02) } else { (0.15, 0.5, 0.0) };
        // A large table gets fewer evaluations, which keeps its run to about a minute.
        let evaluations = (1_750_000_000 / rows as u64).clamp(25_000, 100_000);
        Self {
            population: 16,
            elites: 4,
            weight_range: 0.8,
            first_step: 1.0,
            cycles: false,
            activations: vec![Sigmoid, Tanh, Relu],
            operators: vec![RemoveNode, AddConnection, RemoveConnection, ModifyWeight, Graft],
            founders: Founders { connected: false, hidden_nodes: 6 },
            hidden_activation: Relu,
            weights_first: WeightsFirst::default(),
            penalty: Penalty {
                edge: edge / rows as f64,
                weight: weight / rows as f64,
                floor,
                relief: 0.5,
            },
            restart: Restart { patience: 100, gain: 0.005 },
            stop: Stop { evaluations: Some(evaluations), ..self.stop },
            ..self
        }
    }
}

/// 10% past the task's threshold, which offsets the selection bias of many duels.
pub(crate) fn target(spec: &Spec) -> Option<f64> {
    spec.threshold.map(|threshold| threshold + spec.goal.orient(threshold.abs() / 10.0))
}
