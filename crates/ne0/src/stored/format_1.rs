//! The state in a checkpoint of format 1, which had one fixed layout and no sections.

use ann_graph::{Edge, Network};
use serde::Deserialize;

use super::{Snapshot, rows::*};
use crate::{Config, Operator, Operator::*};

/// Format 1 stored an operator as its index in this list.
const OPERATORS: [Operator; 10] = [
    AddNode,
    RemoveNode,
    AddConnection,
    RemoveConnection,
    ModifyWeight,
    ModifyActivation,
    Graft,
    Shake,
    Scale,
    Follow,
];

/// The state as release 0.1.0 serialised it.
#[derive(Deserialize)]
pub struct Format1 {
    shape: ShapeRow,
    seed: u64,
    start: Option<Network>,
    generations: u64,
    cost: Cost,
    idle: u64,
    population: Vec<Individual>,
    progress: ProgressRow,
    foundings: u64,
    champion: Option<Champion>,
    duel_due: bool,
    /// With the reason for stopping, which now follows from the limits.
    verdict: Option<(Champion, Cost, u32)>,
    evidence: Vec<[f64; 4]>,
    drift: Vec<(Edge, [f32; 16])>,
    lineage: LineageRows,
    operators: Vec<u32>,
    tallies: Vec<TallyRow>,
    history: Vec<GenerationRow>,
}

/// Evaluations, and those that were not finite.
type Cost = (u64, u64);
/// With its numbers of nodes and edges, whole and live.
type Individual = (Network, [usize; 4], RatingRow);
type Champion = (Individual, Option<f64>);

impl Format1 {
    /// The same run in today's sections. Format 1 did not say whether the task is
    /// [repeatable](ann_graph::Spec::repeatable).
    pub fn migrate(mut self, config: &Config, repeatable: bool) -> Snapshot {
        let cost =
            |(evaluations, non_finite)| CostRow { evaluations, non_finite, ..CostRow::default() };
        let individual = |(network, _, rating): Individual| IndividualRow { network, rating };
        let champion = |(winner, validation): Champion| (individual(winner), validation);
        for entry in &mut self.lineage.entries {
            let index = self.operators.iter().position(|&code| code == entry.operator);
            entry.operator = index.map_or(u32::MAX, |index| index as u32);
        }
        Snapshot {
            shape: Some(self.shape),
            repeatable,
            seed: self.seed,
            generations: self.generations,
            idle: self.idle,
            cost: cost(self.cost),
            population: self.population.into_iter().map(individual).collect(),
            start: self.start,
            progress: self.progress,
            foundings: self.foundings,
            evidence: self.evidence,
            drift: self.drift,
            criterion: match (self.shape.noisy, config.validation) {
                (true, _) => CriterionCode::Duels,
                (false, true) => CriterionCode::Validation,
                (false, false) => CriterionCode::Fitness,
            },
            champion: self.champion.map(champion),
            due: self.duel_due.then_some(CheckCode::Duel).into_iter().collect(),
            verdict: self.verdict.map(|(winner, extra, _)| (champion(winner), cost(extra), true)),
            operators: self
                .operators
                .iter()
                .filter_map(|&code| OPERATORS.get(code as usize))
                .copied()
                .collect(),
            lineage: self.lineage,
            tallies: self.tallies,
            history: self.history,
            ..Snapshot::default()
        }
    }
}
