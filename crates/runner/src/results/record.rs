//! What a run has found.

use analysis::Entry;
use ann_graph::Network;
use model::Model;
use ne0::{Operator, Outcome};

use crate::{Description, Error, Findings, Settings};

/// A run's outcome with all that its model, its logs and its report need.
#[derive(Clone, Debug)]
pub struct Record {
    /// The task.
    pub description: Description,
    /// The settings.
    pub settings: Settings,
    /// The seed.
    pub seed: u64,
    /// The winner and the logs.
    pub outcome: Outcome,
    /// The winner's test scores and pictures. Empty if the task was not at hand.
    pub findings: Findings,
}

impl Record {
    /// The winner with the coding of its inputs and outputs.
    pub fn model(&self) -> Result<Model, Error> {
        self.model_of(None, &self.outcome.network)
    }

    /// The model's network, which is the search's winner unless it went on to learn the latest rows.
    pub fn network(&self) -> Network {
        self.model().map_or_else(|_| self.outcome.network.clone(), |it| it.network().clone())
    }

    /// For a table, each column that the winner reads with its importance, the greatest first.
    pub fn importances(&self) -> Vec<(String, f64)> {
        let (inputs, evaluation) = (&self.description.coding.inputs, &self.findings.evaluation);
        let effects = evaluation.iter().flat_map(|it| &it.effects);
        effects.filter_map(|it| Some((inputs.get(it.input)?.name.clone(), it.importance))).collect()
    }

    /// What the fitness measures, and on a data set where.
    pub fn fitness_label(&self) -> String {
        let Description { fitness_label, spec, .. } = &self.description;
        let place = if spec.training_rows.is_some() { " on the training rows" } else { "" };
        format!("{fitness_label}{place}")
    }

    pub(super) fn model_of(
        &self,
        member: Option<usize>,
        network: &Network,
    ) -> Result<Model, Error> {
        self.findings.model(member, network, &self.description, self.outcome.inputs.as_ref())
    }

    /// The winner's ancestry as [`analysis`] takes it. Each operator becomes its index in
    /// `operators`, or an index past the end.
    pub fn log(&self, operators: &[Operator]) -> Vec<Entry> {
        let index = |operator| operators.iter().position(|&listed| listed == operator);
        let entries = self.outcome.lineage.iter().map(|entry| Entry {
            operator: index(entry.operator).unwrap_or(operators.len()),
            generation: entry.generation,
            gain: self.description.spec.goal.orient(entry.change),
        });
        entries.collect()
    }
}
