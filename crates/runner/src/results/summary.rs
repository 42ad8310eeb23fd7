//! A run in one line of JSON.

use std::collections::BTreeMap;

use model::Footprint;
use ne0::{Outcome, StopReason};
use serde::Serialize;

use crate::{Baselines, FrontRow, LogScores, Record, Scorecard, SignalScorecard};

/// A run in one line of JSON.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The task's name.
    pub task: String,
    /// The seed.
    pub seed: u64,
    /// Whether the winner solves the task.
    pub solved: bool,
    /// Whether the winner is no better than a constant, or than what the search began with.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub learned_nothing: bool,
    /// Why the run ended, unless it was interrupted.
    pub stopped: Option<StopReason>,
    /// Generations after the initial population.
    pub generations: u64,
    /// Scorings by the task.
    pub evaluations: u64,
    /// Passes over a data set for its derivatives.
    pub gradients: u64,
    /// Simulator steps, if the task has episodes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steps: Option<u64>,
    /// The winner's fitness, in the task's own unit. On a data set it is from the training rows.
    pub fitness: f64,
    /// Under noise, the 95% interval of the fitness.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interval: Option<[f64; 2]>,
    /// Under noise, the share of fresh seeds on which the winner failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failures: Option<f64>,
    /// The share that those seeds show it to stay under, at 95% confidence.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure_bound: Option<f64>,
    /// The nodes of the part that reaches an output, with all inputs.
    pub nodes: usize,
    /// The edges of that part.
    pub edges: usize,
    /// The most bytes of flash and of RAM that its `i16` export takes on a Cortex-M0.
    #[serde(flatten)]
    pub footprint: Option<Footprint>,
    /// The percentage of test rows put in the wrong class.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test_error: Option<f64>,
    /// The loss on the test rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test_loss: Option<f64>,
    /// The root mean squared error on a table's test rows, in the target's units.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test_rmse: Option<f64>,
    /// What simple models reach on a table's test rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baselines: Option<Baselines>,
    /// For a table, all its scores.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scores: Option<Scorecard>,
    /// For a log, the errors on each target.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub free_run: Option<LogScores>,
    /// For signals, all their scores.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signals: Option<SignalScorecard>,
    /// For a table, the importance of each column that the winner reads. They sum to 1.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub importances: BTreeMap<String, f64>,
    /// From the guided search, the best network of each size up to the winner.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub front: Vec<FrontRow>,
}

impl Record {
    /// The headline figures.
    pub fn summary(&self) -> Summary {
        let Outcome { solved, stopped, generations, evaluations, fitness, .. } = self.outcome;
        let size = self.network().size();
        Summary {
            task: self.description.name.clone(),
            seed: self.seed,
            solved,
            learned_nothing: self.outcome.learned_nothing,
            stopped,
            generations,
            evaluations,
            gradients: self.outcome.gradients,
            steps: self.outcome.steps,
            fitness,
            interval: self.outcome.interval,
            failures: self.outcome.failures,
            failure_bound: self.failure_bound(),
            nodes: size.nodes,
            edges: size.edges,
            footprint: self.model().and_then(|it| Ok(it.footprint()?)).ok(),
            test_error: self.findings.test_error,
            test_loss: self.findings.test_loss,
            test_rmse: self.findings.test_rmse,
            baselines: self.findings.baselines,
            scores: self.scorecard(),
            free_run: self.log_scores(),
            signals: self.signal_scores(),
            importances: self.importances().into_iter().collect(),
            // A front that does not fit its coding has no model either, and fails there.
            front: self.front().unwrap_or_default(),
        }
    }
}
