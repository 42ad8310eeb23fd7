//! The state in a checkpoint of format 1, which had one fixed layout and only tournaments.

use ann_graph::{Edge, Network, Score};
use serde::Deserialize;

use super::format_2::{self, CostRow, GenerationRow, ProgressRow, Shape, TallyRow};
use crate::{
    Config, Operator,
    Operator::*,
    individual::Individual,
    judge::Check,
    records::{Ancestor, Lineage},
};

#[derive(Deserialize)]
pub(super) struct Stored {
    shape: Shape,
    seed: u64,
    start: Option<Network>,
    generations: u64,
    cost: Cost,
    idle: u64,
    population: Vec<Member>,
    progress: ProgressRow,
    foundings: u64,
    champion: Option<Champion>,
    duel_due: bool,
    /// With the reason for stopping, which now follows from the limits.
    verdict: Option<(Champion, Cost, u32)>,
    evidence: Vec<[f64; 4]>,
    _drift: Vec<(Edge, [f32; 16])>,
    lineage: Lineage,
    /// As codes, which the lineage has too.
    operators: Vec<u32>,
    tallies: Vec<TallyRow>,
    history: Vec<GenerationRow>,
}

/// Evaluations, and those that were not finite.
type Cost = (u64, u64);
/// An individual, with its numbers of nodes and edges after the network.
type Member = (Network, [usize; 4], Score, f64, Ancestor, Option<usize>);
type Champion = (Member, Option<f64>);

impl Stored {
    pub(super) fn upgraded(mut self, config: &Config, repeatable: bool) -> format_2::Stored {
        let cost = |(evaluations, non_finite)| -> CostRow { [evaluations, non_finite, 0, 0] };
        let individual = |(network, _, score, penalised, ancestor, operator): Member| {
            Individual::from((network, score, penalised, ancestor, operator))
        };
        let champion = |(winner, validation): Champion| (individual(winner), validation);
        for (_, entry) in &mut self.lineage.entries {
            let index = self.operators.iter().position(|&code| code == entry.operator);
            entry.operator = index.map_or(u32::MAX, |index| index as u32);
        }
        let by_code =
            [&Operator::PAPER[..], &[Graft, Shake, Retired("Scale"), Retired("Follow")]].concat();
        let operators = self.operators.iter().filter_map(|&code| by_code.get(code as usize));
        format_2::Stored {
            criterion: if self.shape.noisy { 2 } else { config.validation.into() },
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
            champion: self.champion.map(champion),
            due: Vec::from_iter(self.duel_due.then_some(Check::Compare)),
            verdict: self.verdict.map(|(winner, extra, _)| (champion(winner), cost(extra), true)),
            operators: operators.copied().collect(),
            lineage: self.lineage,
            tallies: self.tallies,
            history: self.history,
            ..format_2::Stored::default()
        }
    }
}
