//! The two presets. Each depends on what a task declares, never on which task it is.

use ann_graph::{Activation::*, Spec};

use super::{Config, Search};
use crate::{
    Choice, Covariance, Filters, Guided, InitialNodes, Mutations, Noise, Operator, Operator::*,
    Restart, Sampling, Stop, Tournament, Training, WeightStep,
};

const EVALUATIONS: u64 = 200_000;
/// The covariance search's budget on a noisy simulator. The episodes matter where they are brief.
const STEPS: u64 = 2_500_000;
const MOST_EPISODES: usize = 100_000;
/// Under tournaments there, the episodes of a run and of each side of a paired re-evaluation.
const EPISODES: usize = 12_000;
const COMPARED_EPISODES: usize = 30;
const HIDDEN_NODES: usize = 100;
/// From this many training rows on, a search of high effort pays less for structure.
const AMPLE_ROWS: usize = 2500;

impl Config {
    /// NE0 as published: six operators with equal probabilities, tournaments of 5, and no elitism.
    /// It runs for 1,000 generations on a data set and 10,000 otherwise.
    pub fn paper(spec: &Spec) -> Self {
        let pairs = spec.inputs.saturating_mul(spec.outputs).max(1);
        let mutations = Mutations::Draws { probability: 1.0 / pairs as f64 };
        let generations = if spec.training_rows.is_some() { 1_000 } else { 10_000 };
        let evaluations = scorings(EPISODES, spec);
        Self {
            search: Search::Tournament(Tournament {
                mutations,
                noise: tournament_noise(spec),
                ..Tournament::default()
            }),
            population: 50,
            operators: Operator::PAPER.to_vec(),
            choice: Choice::Uniform,
            prior: None,
            bias: false,
            output_activation: Linear,
            activations: vec![Linear, Sigmoid, Gaussian],
            // The paper sets no limits, and its runs stay far below these.
            max_hidden_nodes: 10_000,
            max_edges: pairs.saturating_add(100_000),
            validation: false,
            stop: Stop {
                generations: evaluations.is_none().then_some(generations),
                evaluations,
                ..Stop::when_solved(spec)
            },
        }
    }

    /// The default. Weights go to the best method that the task allows: training where there are
    /// derivatives, and otherwise the covariance search.
    pub fn adaptive(spec: &Spec) -> Self {
        match spec.differentiable && spec.training_rows.is_some() {
            true => Self::adaptive_by(Search::Guided, spec),
            false => Self::adaptive_by(Search::Covariance, spec),
        }
    }

    /// What [`adaptive`](Self::adaptive) would be with a given variant, such as `Search::Tournament`.
    pub fn adaptive_by<S: Default>(search: fn(S) -> Search, spec: &Spec) -> Self {
        let base = Self {
            bias: true,
            max_hidden_nodes: HIDDEN_NODES,
            max_edges: direct_weights(spec).saturating_add(1_000),
            validation: true,
            ..Self::paper(spec)
        };
        let config = match search(S::default()) {
            Search::Tournament(_) => base.tournaments(spec),
            Search::Guided(_) => base.guided(spec),
            Search::Covariance(_) => base.covariance(spec),
        };
        let is_capped = spec.memory && matches!(config.search, Search::Guided(_));
        let room = if is_capped { 0 } else { config.initial_size(spec).1.saturating_add(500) };
        Self { max_edges: config.max_edges.max(room), ..config }
    }

    fn guided(self, spec: &Spec) -> Self {
        let (rows, classes) =
            (spec.training_rows.unwrap_or(0), (spec.outputs as f64 / 2.0).max(1.0));
        let work = (0.025 * rows as f64 * classes.sqrt()).clamp(20.0, 300.0).round();
        let training = Training { sharp: 0.5, tie: 2.0, least_gain: 0.015, ..Training::default() };
        let of_table = Self {
            search: Search::Guided(Guided { training, ..Guided::default() }),
            population: 4,
            operators: vec![Train, Grow, Wire, Prune],
            activations: vec![Tanh, Silu],
            stop: Stop { stall: Some(15), work: Some(work), ..Stop::when_solved(spec) },
            ..self
        };
        match (spec.memory, spec.classes) {
            (true, true) => of_table.on_signals(spec),
            (true, false) => of_table.on_recordings(spec),
            (false, _) => of_table,
        }
    }

    /// For a guided search on a table: several starts, whose leaders are merged and then boosted,
    /// up to thousands of edges. Any other config stays as it is.
    pub fn with_high_effort(mut self, spec: &Spec) -> Self {
        if let Search::Guided(Guided { restarts, training, .. }) = &mut self.search
            && !spec.memory
        {
            (*restarts, training.least_gain) = (5, 0.003);
            // The mean takes out what a start has learned by chance, as long as that is not most of it.
            if spec.training_rows >= Some(AMPLE_ROWS) {
                (training.choice_cost, training.occam) = (0.3, 0.25);
            }
            self.operators.extend([Merge, Distil, Boost, FineTune]);
            (self.max_edges, self.max_hidden_nodes) = (self.max_edges.saturating_add(5000), 2000);
            let (rows, classes) =
                (spec.training_rows.unwrap_or(0) as f64, (spec.outputs as f64 / 2.0).max(1.0));
            let width = (spec.inputs as f64 / 8.0).clamp(0.5, 6.0);
            let work = (60.0 + 0.02 * rows) * (classes * width).sqrt();
            (self.stop.work, self.stop.stall) = (Some(work.min(1500.0).round()), Some(60));
        }
        self
    }

    /// A filter's own sources are few, so naming them costs less. Hidden nodes in the head made models
    /// that failed on the next recording, so there is no Grow.
    fn on_signals(self, spec: &Spec) -> Self {
        let training = Training { choice_cost: 0.1, ..Training::default() };
        Self {
            search: Search::Guided(Guided {
                training,
                filters: Some(Filters::default()),
                ..Guided::default()
            }),
            operators: vec![AddFilter, Retune, Wire, Prune],
            activations: vec![Relu],
            max_edges: spec.outputs.saturating_mul(25).max(240),
            max_hidden_nodes: 10 * HIDDEN_NODES,
            stop: Stop { stall: Some(40), work: Some(200.0), ..self.stop },
            ..self
        }
    }

    /// Steps through time cost far more than rows, and lead into poor optima far more often.
    fn on_recordings(self, spec: &Spec) -> Self {
        let training = Training { rows: 16_000, ..Training::default() };
        let work = (0.035 * spec.training_rows.unwrap_or(0) as f64).clamp(300.0, 700.0).round();
        Self {
            search: Search::Guided(Guided { restarts: 3, training, ..Guided::default() }),
            operators: vec![Train, Grow, Wire, AddState, Operator::Delay, Prune],
            activations: vec![Tanh, Silu, Relu],
            max_edges: spec.inputs.saturating_add(spec.outputs).saturating_mul(25).max(150),
            stop: Stop { stall: Some(60), work: Some(work), ..self.stop },
            ..self
        }
    }

    fn covariance(self, spec: &Spec) -> Self {
        let weights = spec.inputs.saturating_add(1).saturating_mul(spec.outputs).max(1);
        let node = spec.inputs.saturating_add(spec.outputs).saturating_add(2);
        // Tanh keeps an action within its bounds, and a node that feeds itself stable.
        let is_bounded = spec.bounds == Some([-1.0, 1.0]) || (spec.memory && spec.classes);
        let mut search = Covariance {
            // Unbounded outputs have no loops, so a memory has to be elsewhere from the start.
            founders: InitialNodes { hidden_nodes: 2 * usize::from(spec.memory && !is_bounded) },
            cycles: spec.training_rows.is_none(),
            self_loops: spec.memory,
            final_race: final_race(spec),
            ..Covariance::default()
        };
        let mut activations = if spec.memory { vec![Tanh] } else { vec![Silu, Tanh] };
        if spec.noisy && spec.memory {
            // A regulator needs its gains exact more than it needs nodes, and what an integrator is
            // worth shows late in an episode.
            let (samples_per_seed, short_episodes) = (1000, false);
            search.covariance = Sampling {
                step: 0.35,
                learning: 0.8,
                success: 0.2,
                samples_per_seed,
                short_episodes,
                ..search.covariance
            };
            search.restart.patience = 16;
        } else if spec.noisy {
            search.covariance =
                Sampling { step: 0.5, learning: 0.8, nodes: 6, ..search.covariance };
            search.restart.patience = 8;
        } else if spec.classes && !spec.memory {
            // Where the largest output wins, fitness is all plateaus, and the outputs' scale is no
            // matter. New nodes then do best with short steps and more time.
            search.covariance =
                Sampling { step: 0.6, learning: 1.6, nodes: 3, ..search.covariance };
            (search.restart.patience, activations) = (8, vec![Relu]);
        }
        let scorings = scorings(MOST_EPISODES, spec);
        Self {
            search: Search::Covariance(search),
            population: (4.0 + 3.0 * libm::log(weights as f64)).round() as usize,
            operators: vec![Adapt, Graft, Prune],
            output_activation: if is_bounded { Tanh } else { Linear },
            activations,
            max_edges: node.saturating_mul(HIDDEN_NODES).saturating_add(weights),
            stop: Stop {
                target: None,
                evaluations: scorings.or(Some(EVALUATIONS)),
                steps: scorings.and(Some(STEPS)),
                ..Stop::when_solved(spec)
            },
            ..self
        }
    }

    fn tournaments(self, spec: &Spec) -> Self {
        // More weights to find take more individuals and more patience.
        let weights = direct_weights(spec);
        let population = 6 * weights.clamp(2, 12) - 3;
        let search = Tournament {
            tournament: 4,
            elites: population * 9 / 20,
            distinct: true,
            prune: true,
            weight_range: 3.0,
            first_step: if spec.noisy { 1.0 } else { 2.0 },
            adapt_steps: true,
            weight_step: WeightStep::Gaussian,
            cycles: spec.training_rows.is_none(),
            self_loops: spec.memory,
            watch_for_noise: true,
            final_race: final_race(spec),
            mutations: Mutations::Chain { more: 0.05 },
            restart: Restart { patience: 2 * weights.clamp(5, 35) as u64, gain: 0.02 },
            noise: tournament_noise(spec),
            ..Tournament::default()
        };
        let evaluations = scorings(EPISODES, spec).or(Some(EVALUATIONS));
        let mut config = Self {
            search: Search::Tournament(if spec.noisy {
                search.for_noise(population)
            } else {
                search
            }),
            population,
            operators: vec![
                RemoveNode,
                AddConnection,
                RemoveConnection,
                ModifyWeight,
                Graft,
                Shake,
            ],
            activations: vec![Sigmoid, Gaussian, Tanh, Relu],
            stop: Stop { evaluations, ..Stop::when_solved(spec) },
            ..self
        };
        // A node that feeds itself stays stable at any weight only if it is bounded, so outputs
        // start as Tanh. Modify Activation frees those that must go past ±1.
        if spec.memory {
            config.output_activation = Tanh;
            config.activations.push(Linear);
            config.operators.push(ModifyActivation);
        }
        config
    }
}

fn direct_weights(spec: &Spec) -> usize {
    spec.inputs.saturating_add(spec.memory.into()).saturating_mul(spec.outputs)
}

/// On a noisy simulator, whose budgets are in episodes, the scorings that so many make.
fn scorings(episodes: usize, spec: &Spec) -> Option<u64> {
    spec.episodes.filter(|_| spec.noisy).map(|each| (episodes / each.max(1)).max(1) as u64)
}

fn tournament_noise(spec: &Spec) -> Noise {
    let of_simulator =
        |seeds| Noise { duel_every: 4, duel_seeds: seeds as usize, ..Noise::default() };
    scorings(COMPARED_EPISODES, spec).map(of_simulator).unwrap_or_default()
}

/// On a data set, validation rows choose the winner instead.
fn final_race(spec: &Spec) -> f64 {
    if spec.training_rows.is_some() { 0.0 } else { 0.1 }
}
