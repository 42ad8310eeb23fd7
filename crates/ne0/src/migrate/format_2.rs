//! The state in a checkpoint of format 2: named sections, of which any may be absent.
//!
//! A type of today's stands here only while its layout is the released one, which the fixtures
//! test. Before changing such a type, put a copy of it in its place.

use std::{collections::BTreeMap, mem};

use ann_graph::{Goal, Network, Spec};
use serde::Deserialize;

use super::decode;
use crate::{
    Config, Error, Generation, Operator, State, Tallies, Tally,
    individual::Individual,
    judge::{Check, Conclusion, Criterion, Incumbent, Judge},
    learning::StepSizes,
    records::{Cost, Lineage, Records, Scores},
    search::{
        Progress,
        covariance::{
            Emitter, Pruning, Schedule, emitter::Next, gaussian::Gaussian, horizon::Horizon,
            stall::StallWatch, units::Inputs,
        },
        guided::Member,
    },
    state::{Origin, Pace, Section},
    training::Fit,
};

macro_rules! sections {
    ($($(#[$doc:meta])* $name:ident: $layout:ty,)*) => {
        #[derive(Default)]
        pub(super) struct Stored {
            $($(#[$doc])* pub(super) $name: $layout,)*
        }

        impl Stored {
            pub(super) fn read(bytes: &[u8]) -> Result<Self, Error> {
                let sections: BTreeMap<&str, &[u8]> = decode(bytes)?;
                let section = |name| sections.get(name).copied();
                Ok(Self {
                    $($name: section(stringify!($name)).map(decode).transpose()?.unwrap_or_default(),)*
                })
            }
        }
    };
}

sections! {
    shape: Option<Shape>,
    bounds: Option<[f32; 2]>,
    repeatable: bool,
    episodes: Option<usize>,
    threshold: Option<f64>,
    told_validation: bool,
    differentiable: bool,
    horizon: Option<u64>,
    normalise: bool,
    seed: u64,
    start: Option<Network>,
    generations: u64,
    idle: u64,
    pace: Pace,

    cost: CostRow,
    work: u64,
    first_scores: Scores,
    operators: Vec<Operator>,
    lineage: Lineage,
    tallies: Vec<TallyRow>,
    /// For each tally: gradients and simulator steps.
    tally_costs: Vec<[u64; 2]>,
    tally_work: Vec<u64>,
    history: Vec<GenerationRow>,
    history_steps: Vec<u64>,

    population: Vec<Individual>,
    progress: ProgressRow,
    foundings: u64,
    /// For each operator: its cost and credit, and then its row of the step sizes.
    evidence: Vec<[f64; 4]>,
    /// By fitness, by validation, by the mean, or by the guided search's ranking.
    criterion: u32,
    champion: Option<Champion>,
    due: Vec<Check>,
    /// The winner, the cost of the rounds at the end, and whether the last has been played.
    verdict: Option<(Champion, CostRow, bool)>,
    verdict_error: f64,

    fits: Vec<StoredFit>,
    front: Vec<Champion>,

    emitter: Option<StoredEmitter>,
    /// The incumbent's scores come first.
    title: Option<(Scores, Schedule)>,
    /// Tries, halvings, edges spared, whether it is over, the original, its scores, and the cost.
    pruning: (u64, u32, usize, bool, Option<Individual>, Vec<f64>, CostRow),
}

#[derive(Deserialize)]
pub(super) struct Shape {
    inputs: usize,
    outputs: usize,
    goal: Goal,
    pub(super) noisy: bool,
    memory: bool,
    training_rows: Option<usize>,
    classes: bool,
}

/// Evaluations, those that were not finite, gradients, and simulator steps.
pub(super) type CostRow = [u64; 4];
/// The age, the record and the milestone.
pub(super) type ProgressRow = (u64, f64, (f64, u64));
/// With its validation score.
type Champion = (Individual, Option<f64>);
/// Tries, evaluations and successes; gain, credit and credited log step.
pub(super) type TallyRow = ([u64; 3], [f64; 3]);
/// The fields of a [`Generation`], without its steps.
pub(super) type GenerationRow = ([u64; 2], f64, Option<f64>, [f64; 6], Vec<f32>);

fn cost([evaluations, non_finite, gradients, steps]: CostRow) -> Cost {
    Cost { evaluations, non_finite, gradients, steps, work: 0 }
}

impl Stored {
    pub(super) fn into_state(mut self, config: &Config) -> Result<State, Error> {
        let origin = Origin { spec: self.spec()?, seed: self.seed, start: self.start.take() };
        let mut state = State::new(origin, config)?;
        (state.generations, state.idle, state.pace) = (self.generations, self.idle, self.pace);

        // The operators that are still in use come first, as the config has them.
        let retired = self.operators.iter().filter(|it| !config.operators.contains(it));
        let operators = Vec::from_iter(config.operators.iter().chain(retired).copied());
        let place = |old| operators.iter().position(|it| it == old).unwrap_or_default();
        let places = Vec::from_iter(self.operators.iter().map(place));
        state.records = self.records(&operators, &places)?;

        let ((age, record, milestone), mut steps) =
            (self.progress, StepSizes::new(operators.len()));
        places.iter().zip(&self.evidence).for_each(|(&new, it)| steps.0[new] = [it[2], it[3]]);
        steps.0.truncate(config.operators.len());
        let progress = Progress { age, record, milestone, starts: self.foundings, steps };
        match &mut state.section {
            Section::Tournament(search) => {
                (search.judge, search.population) = (self.judge(), self.population);
                search.progress = progress;
            }
            Section::Guided(search) => {
                let members = self.population.into_iter().zip(self.fits.into_iter().map(Fit::from));
                search.bands.0 =
                    members.map(|(individual, fit)| Member { individual, fit }).collect();
                let front = self.front.into_iter().map(|(individual, _)| individual).collect();
                search.refitted = self.verdict.map(|(_, spent, _)| (front, cost(spent)));
                search.progress = progress;
            }
            Section::Covariance(search) => {
                (search.judge, search.emitter) = (self.judge(), self.emitter.map(Emitter::from));
                self.population.pop().into_iter().for_each(|leader| search.leader = leader);
                search.schedule = self.title.unwrap_or_default().1;
                let (tries, halvings, spared, is_over, _, scores, spent) = self.pruning;
                let (cost, is_due_for_check) = (cost(spent), false);
                search.pruning =
                    Pruning { tries, halvings, spared, is_due_for_check, is_over, scores, cost };
                search.progress = progress;
            }
        }
        for individual in state.section.search_mut().individuals() {
            let last = individual.last_operator.and_then(|old| places.get(old).copied());
            individual.last_operator = last.filter(|&new| new < config.operators.len());
        }
        Ok(state)
    }

    fn spec(&self) -> Result<Spec, Error> {
        let shape = self.shape.as_ref().ok_or(Error::Damaged("it has no task"))?;
        Ok(Spec {
            noisy: shape.noisy,
            memory: shape.memory,
            training_rows: shape.training_rows,
            classes: shape.classes,
            bounds: self.bounds,
            repeatable: self.repeatable,
            episodes: self.episodes,
            horizon: self.horizon,
            normalise: self.normalise,
            threshold: self.threshold,
            validation: self.told_validation,
            differentiable: self.differentiable,
            ..Spec::new(shape.inputs, shape.outputs, shape.goal)
        })
    }

    fn judge(&mut self) -> Judge {
        let incumbent =
            |(individual, validation), scores| Incumbent { individual, validation, scores };
        let conclusion = self.verdict.take().map(|(winner, spent, measured)| {
            let mut it = Conclusion::on(incumbent(winner, Scores::default()), measured);
            (it.cost, it.error, it.unpruned) =
                (cost(spent), self.verdict_error, self.pruning.4.take());
            it
        });
        let criterion = match self.criterion {
            0 => Criterion::Fitness,
            1 => Criterion::Validation,
            _ => Criterion::Mean,
        };
        let (scores, due) = (self.title.unwrap_or_default().0, mem::take(&mut self.due));
        let incumbent = self.champion.take().map(|it| incumbent(it, scores));
        Judge { criterion, incumbent, former: Vec::new(), due, conclusion }
    }

    /// `places` has the index among `operators` of each stored one.
    fn records(&mut self, operators: &[Operator], places: &[usize]) -> Result<Records, Error> {
        let count = places.len();
        if self.tallies.len() != Tallies::STAGES.len() * (count + 1) * count {
            return Err(Error::Damaged("the tallies do not match their operators"));
        }
        let mut tallies = Tallies::new(operators);
        for (at, &(counts, [gain, ..])) in self.tallies.iter().enumerate() {
            let ([tries, evaluations, successes], row) = (counts, at / count);
            let [gradients, steps] = self.tally_costs.get(at).copied().unwrap_or_default();
            let work = self.tally_work.get(at).copied().unwrap_or_default();
            let previous = places.get(row % (count + 1)).copied();
            *tallies.cell(row / (count + 1), previous, places[at % count]) =
                Tally { tries, evaluations, gradients, steps, work, successes, gain };
        }
        let mut lineage = mem::take(&mut self.lineage);
        for (_, entry) in &mut lineage.entries {
            entry.operator =
                places.get(entry.operator as usize).map_or(u32::MAX, |&new| new as u32);
        }
        let generation = |(at, row): (usize, &GenerationRow)| {
            let ([generation, evaluations], best, validation, figures, ref old) = *row;
            let [leader, mean, nodes, edges, live_nodes, live_edges] = figures;
            let steps = self.history_steps.get(at).copied().unwrap_or_default();
            let mut odds = vec![0.0; if old.is_empty() { 0 } else { operators.len() }];
            places.iter().zip(old).for_each(|(&new, &it)| odds[new] = it);
            Generation {
                generation,
                evaluations,
                steps,
                best,
                validation,
                leader,
                mean,
                nodes,
                edges,
                live_nodes,
                live_edges,
                odds,
            }
        };
        let history = self.history.iter().enumerate().map(generation).collect();
        let cost = Cost { work: self.work, ..cost(self.cost) };
        Ok(Records { cost, lineage, tallies, history, first: self.first_scores })
    }
}

#[derive(Deserialize)]
pub(super) struct StoredFit([f64; 3], [f64; 5], bool, Option<f64>);

impl From<StoredFit> for Fit {
    fn from(StoredFit(precisions, numbers, converged, validation): StoredFit) -> Self {
        let [node_cost, noise, damping, deviance, one_percent] = numbers;
        Self {
            precisions,
            node_cost,
            noise,
            damping,
            deviance,
            one_percent,
            converged,
            validation,
            ..Self::default()
        }
    }
}

#[derive(Deserialize)]
pub(super) struct StoredEmitter(
    Network,
    Gaussian,
    Inputs,
    f64,
    StallWatch,
    Horizon,
    [f64; 7],
    f64,
    Vec<f64>,
    (Individual, u64),
    Next,
);

impl From<StoredEmitter> for Emitter {
    fn from(stored: StoredEmitter) -> Self {
        let StoredEmitter(
            centre,
            gaussian,
            inputs,
            samples,
            stall,
            horizon,
            spreads,
            mean_fitness,
            recent,
            witness,
            next,
        ) = stored;
        let (units, repeats) = (inputs.into(), Default::default());
        Self {
            centre,
            gaussian,
            units,
            repeats,
            samples,
            stall,
            horizon,
            spreads,
            mean_fitness,
            recent,
            witness,
            next,
        }
    }
}
