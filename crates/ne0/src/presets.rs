//! The two presets. Each depends on what a task declares, never on which task it is.

use ann_graph::{Activation::*, Spec};

use crate::{
    Choice, Config, Founders, Mutations, Noise, Operator, Operator::*, Penalty, Restart, Stop,
    WeightsFirst,
};

impl Config {
    /// NE0 as published: six operators with equal odds, tournaments of 5, and no elitism. It runs
    /// for 1,000 generations on a data set and 10,000 otherwise.
    pub fn paper(spec: &Spec) -> Self {
        let pairs = spec.inputs.saturating_mul(spec.outputs).max(1);
        Self {
            population: 50,
            tournament: 5,
            elites: 0,
            distinct: false,
            prune: false,
            weight_range: 0.5,
            first_step: 1.0,
            adapt_steps: false,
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
            founders: Founders { connected: true, hidden_nodes: 0 },
            weights_first: WeightsFirst::default(),
            mutations: Mutations::Draws { probability: 1.0 / pairs as f64 },
            choice: Choice::Uniform,
            penalty: Penalty::default(),
            restart: Restart::default(),
            noise: Noise { duel_every: 10, duel_seeds: 20, final_seeds: 100 },
            stop: Stop {
                when_solved: true,
                target: None,
                generations: Some(if spec.training_rows.is_some() { 1_000 } else { 10_000 }),
                evaluations: None,
                seconds: None,
            },
        }
    }

    /// The default: stronger operators, whose odds and step sizes are learned during the run.
    pub fn adaptive(spec: &Spec) -> Self {
        let paper = Self::paper(spec);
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

            weights_first: WeightsFirst {
                generations: 6 * weights.clamp(3, 5) as u64,
                patience: 10,
            },
            mutations: Mutations::Chain { more: 0.05 },
            choice: Choice::Learned { floor: 0.2, prior: None },
            restart: Restart { patience: 2 * weights.clamp(5, 35) as u64, gain: 0.02 },
            stop: Stop { generations: None, evaluations: Some(200_000), ..paper.stop },
            ..paper
        };
        let general = if spec.memory { general.with_memory() } else { general };
        match spec.training_rows {
            Some(rows) => general.for_data(rows.max(1), spec.classes),
            // Noise hides stagnation, and makes each elite cost an evaluation a generation.
            None if spec.noisy => Self {
                elites: population / 6,
                first_step: 1.0,
                distinct: false,
                restart: Restart { patience: 0, ..general.restart },
                ..general
            },
            None => general,
        }
    }

    /// A node that feeds itself stays stable at any weight only if it is bounded, so outputs start
    /// as Tanh. Modify Activation frees those that must go past ±1.
    fn with_memory(mut self) -> Self {
        self.activations.push(Linear);
        self.operators.push(ModifyActivation);
        Self { self_loops: true, output_activation: Tanh, ..self }
    }

    /// On a data set the danger is fitting noise. Networks start sparse, pay for their size, and
    /// are chosen on validation rows.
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
            operators: vec![
                RemoveNode,
                AddConnection,
                RemoveConnection,
                ModifyWeight,
                Graft,
                Scale,
                Follow,
            ],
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
