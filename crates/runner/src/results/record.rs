//! What a run has found.

use analysis::Entry;
use ann_graph::Network;
use model::Model;
use ne0::{Operator, Outcome};
use tabular::Member;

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
        let measured = self.findings.evaluation.as_ref().and_then(|it| it.members.last());
        self.calibrated(&self.outcome.network, measured)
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

    pub(super) fn calibrated(
        &self,
        network: &Network,
        measured: Option<&Member>,
    ) -> Result<Model, Error> {
        match measured {
            Some(member) => Ok(member.model(network, &self.description.coding)?),
            None => self.description.model_having_seen(network, self.outcome.inputs.as_ref()),
        }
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
