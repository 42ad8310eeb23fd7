//! From a state to its snapshot, and back.

use ann_graph::{Network, Score, Spec};

use super::{Snapshot, rows::*};
use crate::{
    Error, Generation, State, Tallies, Tally,
    archive::{Archive, Champion, Check, Conclusion, Criterion, Race, Title},
    budget::Pace,
    individual::Individual,
    learning::{Drift, Learner, OperatorStats, Policy},
    proposer::{
        Progress, Proposer,
        covariance::{Draw, Gaussian},
    },
    records::{Cost, Entry, History, Lineage, Records, Scores},
    training::Fit,
};

/// Conversions in both directions between two structs that have these fields in common.
macro_rules! alike {
    ($working:ident, $row:ident: $($field:ident),* $(; ..$rest:expr)?) => {
        impl From<$working> for $row {
            fn from(working: $working) -> Self {
                Self { $($field: working.$field),* }
            }
        }

        impl From<$row> for $working {
            fn from(row: $row) -> Self {
                Self { $($field: row.$field,)* $(..$rest)? }
            }
        }
    };
}

alike!(Spec, ShapeRow: inputs, outputs, goal, noisy, memory, training_rows, classes;
    ..Spec::new(0, 0, ann_graph::Goal::Minimise));
alike!(Cost, CostRow: evaluations, non_finite, gradients, steps; ..Cost::default());
alike!(Fit, FitRow: precisions, node_cost, noise, damping, deviance, one_percent, converged,
    validation);
alike!(Progress, ProgressRow: age, record, milestone);
alike!(Tally, TallyRow: tries, evaluations, successes, gain, credit, credited_log_step;
    ..Tally::default());
alike!(Generation, GenerationRow: generation, evaluations, best, validation, leader, mean, nodes,
    edges, live_nodes, live_edges, odds; ..Generation::default());
alike!(Scores, ScoresRow: count, solved, finite, mean, squares, worst, best);
alike!(Gaussian, GaussianRow: mean, deviations, correlations, step_path, path);

impl From<&Individual> for IndividualRow {
    fn from(individual: &Individual) -> Self {
        let Individual { score: Score { fitness, solved }, merit, ancestor, last_operator, .. } =
            *individual;
        let rating = RatingRow { fitness, solved, merit, ancestor, last_operator };
        Self { network: individual.network.clone(), rating }
    }
}

impl From<IndividualRow> for Individual {
    fn from(IndividualRow { network, rating }: IndividualRow) -> Self {
        let RatingRow { fitness, solved, merit, ancestor, last_operator } = rating;
        let score = Score { fitness, solved };
        Self { score, merit, ancestor, last_operator, ..Self::unscored(network) }
    }
}

impl From<State> for Snapshot {
    fn from(state: State) -> Self {
        (&state).into()
    }
}

impl From<&State> for Snapshot {
    fn from(state: &State) -> Self {
        let State { spec, proposer, archive, records, .. } = state;
        let champion = |it: &Champion| ((&it.individual).into(), it.validation);
        let evidence =
            |it: &OperatorStats| [it.cost, it.credit, it.step_credit, it.credited_log_step];
        let entry = |&(before, Entry { operator, change, generation, live }): &_| EntryRow {
            before,
            operator,
            change,
            generation,
            live,
        };
        let check = |check: &Check| match check {
            Check::Validate => Some(CheckCode::Validate),
            Check::Repeat => Some(CheckCode::Repeat),
            Check::Duel => Some(CheckCode::Duel),
            _ => None,
        };
        let scores = archive.champion.as_ref().map(|it| it.scores.into());
        let title = |Title { duels, since, effort }| TitleRow {
            scores: scores.unwrap_or_default(),
            duels,
            since,
            effort,
        };
        Self {
            differentiable: spec.differentiable,
            work: records.cost.work,
            fits: proposer
                .population
                .iter()
                .filter(|_| archive.criterion == Criterion::Front)
                .map(|it| it.fit.into())
                .collect(),
            front: archive
                .conclusion
                .iter()
                .flat_map(|it| &it.front)
                .map(|it| (it.into(), it.fit.validation))
                .collect(),
            shape: Some((*spec).into()),
            bounds: spec.bounds,
            repeatable: spec.repeatable,
            episodes: spec.episodes,
            threshold: spec.threshold,
            told_validation: spec.validation,
            seed: state.seed,
            generations: state.generations,
            idle: state.idle,
            cost: records.cost.into(),
            population: proposer.population.iter().map(Into::into).collect(),
            start: proposer.start.clone(),
            progress: proposer.progress.into(),
            foundings: proposer.foundings,
            evidence: proposer.learner.evidence.iter().map(evidence).collect(),
            drift: proposer.learner.drift.edges.clone(),
            criterion: match archive.criterion {
                Criterion::Fitness => CriterionCode::Fitness,
                Criterion::Validation => CriterionCode::Validation,
                Criterion::Duels => CriterionCode::Duels,
                Criterion::Front => CriterionCode::Front,
            },
            champion: archive.champion.as_ref().map(champion),
            due: archive.due.iter().filter_map(check).collect(),
            verdict: archive
                .conclusion
                .as_ref()
                .map(|it| (champion(&it.winner), it.cost.into(), it.measured)),
            operators: records.tallies.operators().to_vec(),
            lineage: LineageRows {
                entries: records.lineage.entries.iter().map(entry).collect(),
                survivors: records.lineage.survivors,
            },
            tallies: records.tallies.cells.iter().map(|&tally| tally.into()).collect(),
            tally_costs: records.tallies.cells.iter().map(|it| [it.gradients, it.steps]).collect(),
            tally_work: records.tallies.cells.iter().map(|it| it.work).collect(),
            history: records.history.all().iter().cloned().map(Into::into).collect(),
            horizon: spec.horizon,
            normalise: spec.normalise,
            pace: [state.pace.generation, state.pace.scoring],
            first_scores: records.first.into(),
            history_steps: records.history.all().iter().map(|it| it.steps).collect(),
            emitter: proposer.emitter.clone().map(Into::into),
            title: archive.title.map(title),
            pruning: archive
                .conclusion
                .as_ref()
                .map(|it| it.pruning.clone().into())
                .unwrap_or_default(),
            verdict_error: archive.conclusion.as_ref().map_or(0.0, |it| it.error),
            champion_scores: scores,
            former: archive.former.iter().map(|it| (champion(it).0, it.scores.into())).collect(),
            verdict_scores: archive
                .conclusion
                .as_ref()
                .map(|it| [it.winner.scores.into(), it.scores.into()])
                .unwrap_or_default(),
            verdict_lead: archive.conclusion.as_ref().and_then(|it| it.lead),
        }
    }
}

impl TryFrom<Snapshot> for State {
    type Error = Error;

    fn try_from(stored: Snapshot) -> Result<Self, Error> {
        let spec = Spec {
            bounds: stored.bounds,
            differentiable: stored.differentiable,
            repeatable: stored.repeatable,
            episodes: stored.episodes,
            horizon: stored.horizon,
            normalise: stored.normalise,
            threshold: stored.threshold,
            validation: stored.told_validation,
            ..stored.shape.ok_or(Error::Damaged("it has no task"))?.into()
        };
        let evidence = |[cost, credit, step_credit, credited_log_step]: [f64; 4]| OperatorStats {
            cost,
            credit,
            step_credit,
            credited_log_step,
        };
        let mut proposer = Proposer {
            population: stored.population.into_iter().map(Into::into).collect(),
            start: stored.start,
            progress: stored.progress.into(),
            foundings: stored.foundings,
            learner: Learner {
                evidence: stored.evidence.into_iter().map(evidence).collect(),
                drift: Drift { edges: stored.drift },
            },
            policy: Policy::default(),
            emitter: stored.emitter.map(Into::into),
            draw: Draw::default(),
        };
        for (individual, fit) in proposer.population.iter_mut().zip(stored.fits) {
            individual.fit = fit.into();
        }

        let member = |(row, validation): ChampionRow| Individual {
            fit: Fit { validation, ..Fit::default() },
            ..row.into()
        };
        let champion = |(row, validation): ChampionRow, scores: ScoresRow| Champion {
            individual: row.into(),
            validation,
            scores: scores.into(),
        };
        let scores =
            stored.champion_scores.or(stored.title.map(|it| it.scores)).unwrap_or_default();
        let check = |code| match code {
            CheckCode::Validate => Check::Validate,
            CheckCode::Repeat => Check::Repeat,
            CheckCode::Duel => Check::Duel,
        };
        let archive = Archive {
            criterion: match stored.criterion {
                CriterionCode::Fitness => Criterion::Fitness,
                CriterionCode::Validation => Criterion::Validation,
                CriterionCode::Duels => Criterion::Duels,
                CriterionCode::Front => Criterion::Front,
            },
            champion: stored.champion.map(|it| champion(it, scores)),
            former: stored.former.into_iter().map(|it| champion((it.0, None), it.1)).collect(),
            title: stored.title.map(Into::into),
            due: stored.due.into_iter().map(check).collect(),
            conclusion: stored.verdict.map(|(winner, cost, measured)| Conclusion {
                winner: champion(winner, stored.verdict_scores[0]),
                cost: cost.into(),
                measured,
                front: stored.front.into_iter().map(member).collect(),
                pruning: stored.pruning.into(),
                race: Race::default(),
                lead: stored.verdict_lead,
                scores: stored.verdict_scores[1].into(),
                error: stored.verdict_error,
            }),
        };

        let entry = |EntryRow { before, operator, change, generation, live }| {
            (before, Entry { operator, change, generation, live })
        };
        let mut tallies: Vec<Tally> = stored.tallies.into_iter().map(Into::into).collect();
        for (tally, costs) in tallies.iter_mut().zip(stored.tally_costs) {
            [tally.gradients, tally.steps] = costs;
        }
        tallies.iter_mut().zip(stored.tally_work).for_each(|(tally, work)| tally.work = work);
        let mut history: Vec<Generation> = stored.history.into_iter().map(Into::into).collect();
        history.iter_mut().zip(stored.history_steps).for_each(|(row, steps)| row.steps = steps);
        let records = Records {
            cost: Cost { work: stored.work, ..stored.cost.into() },
            lineage: Lineage {
                entries: stored.lineage.entries.into_iter().map(entry).collect(),
                survivors: stored.lineage.survivors,
            },
            tallies: Tallies::from_cells(stored.operators, tallies)?,
            history: History(history),
            first: stored.first_scores.into(),
        };

        let Snapshot { seed, generations, idle, pace: [generation, scoring], .. } = stored;
        let pace = Pace { generation, scoring };
        let state = Self { spec, seed, generations, idle, pace, proposer, archive, records };
        if is_sound(&state) {
            Ok(state)
        } else {
            Err(Error::Damaged("its parts do not fit together"))
        }
    }
}

/// Whether every index in the state points at something, and no counter can overflow.
fn is_sound(state: &State) -> bool {
    let State { spec, generations, proposer, archive, records, .. } = state;
    let winners = archive
        .champion
        .iter()
        .chain(&archive.former)
        .chain(archive.conclusion.iter().map(|it| &it.winner));
    let living = proposer.population.iter().chain(winners.map(|it| &it.individual)).chain(
        archive.conclusion.iter().flat_map(|it| it.front.iter().chain(&it.pruning.original)),
    );
    let fits =
        |network: &Network| (network.inputs(), network.outputs()) == (spec.inputs, spec.outputs);
    let operators = records.tallies.operators().len();
    proposer.start.as_ref().is_none_or(fits)
        && living
            .clone()
            .all(|it| fits(&it.network) && it.last_operator.is_none_or(|last| last < operators))
        && records.lineage.is_sound(living.map(|individual| individual.ancestor))
        && records.lineage.entries.iter().all(|(_, entry)| (entry.operator as usize) < operators)
        && proposer.learner.evidence.len() == operators
        && proposer.population.is_empty() == (*generations == 0)
        && proposer.progress.age.max(state.idle).max(proposer.foundings) <= *generations
        && proposer.emitter.is_some() == (archive.title.is_some() && *generations > 0)
        && proposer.emitter.as_ref().is_none_or(|emitter| emitter.is_sound(spec))
        && *generations < 1 << 62
}
