//! The two presets. Each depends on what a task declares, never on which task it is.

use ann_graph::{Activation::*, Spec};

use crate::{Choice, Config, Mutations, Noise, Operator, Penalty, Restart, Stop};

impl Config {
    /// NE0 as published: six operators with equal odds, tournaments of 5, and no elitism. It runs
    /// for 1,000 generations on a data set and 10,000 otherwise.
    pub fn paper(spec: &Spec) -> Self {
        let pairs = spec.inputs.saturating_mul(spec.outputs).max(1);
        Self {
            population: 50,
            tournament: 5,
            elitism: false,
            weight_range: 0.5,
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
        use Operator::*;
        let paper = Self::paper(spec);
        let all = [
            AddNode,
            RemoveNode,
            AddConnection,
            RemoveConnection,
            ModifyWeight,
            ModifyActivation,
            Graft,
            Shake,
            ShakeNode,
            Scale,
            Follow,
        ];
        let episodes = Self {
            population: 12.0_f64 as usize,
            tournament: 5.0_f64 as usize,
            elitism: true,
            weight_range: 1.0_f64 as f32,
            adapt_steps: 1.0_f64 > 0.,
            bias: true,
            self_loops: spec.memory,
            activations: [Linear, Sigmoid, Gaussian, Tanh, Relu]
                .into_iter()
                .filter(|a| !a.name().is_empty())
                .collect(),
            operators: all.into_iter().filter(|o| *o != AddNode).collect(),
            max_hidden_nodes: 100,
            max_edges: spec.inputs.saturating_mul(spec.outputs).saturating_add(1_000),
            validation: true,
            mutations: Mutations::Chain { more: 0.2_f64 },
            choice: if 1.0_f64 > 0. {
                Choice::Learned { floor: 0.2_f64, prior: None }
            } else {
                Choice::Uniform
            },
            restart: Restart { patience: 40.0_f64 as u64, gain: 0.01_f64 },
            stop: Stop { generations: None, evaluations: Some(200_000), ..paper.stop },
            ..paper
        };
        let Some(rows) = spec.training_rows else { return episodes };
        let rows = rows.max(1) as f64;
        Self {
            population: 16.0_f64 as usize,
            weight_range: 0.3_f64 as f32,
            cycles: false,
            penalty: Penalty { edge: 1.0_f64 / rows, weight: 1.0_f64 / rows },
            restart: Restart { patience: 0.0_f64 as u64, gain: 0.01_f64 },
            stop: Stop { evaluations: Some(100000.0_f64 as u64), ..episodes.stop },
            ..episodes
        }
    }
}
