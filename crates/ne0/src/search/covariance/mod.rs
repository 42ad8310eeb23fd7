//! The covariance search: evolution chooses the structure, and a Gaussian that adapts to its
//! samples' scores chooses the weights, as in CMA-ES.
//!
//! It begins with a linear network, and grafts nodes onto it when the weights stall. If those bring
//! nothing, it starts again. At the end it prunes the winner.

mod ask;
mod effects;
pub(crate) mod emitter;
pub(crate) mod gaussian;
pub(crate) mod horizon;
mod incumbent;
mod memory;
mod mutants;
mod pruning;
mod ranking;
mod repeats;
mod settings;
pub(crate) mod stall;
mod structure;
mod tell;
pub(crate) mod units;
mod update;

use ann_graph::{Moments, Spec};
use serde::{Deserialize, Serialize};

pub use self::settings::{Covariance, InitialNodes, Sampling, Seeds};
pub(crate) use self::{emitter::Emitter, incumbent::Schedule, pruning::Pruning};
use self::{
    emitter::{Draw, Next},
    incumbent::challenger,
};
use super::{Progress, Round, Strategy};
use crate::{
    Error, Outcome,
    batch::Batch,
    context::{Context, Judging},
    individual::Individual,
    judge::{Check, Judge},
    records::{Cost, Records},
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct CovarianceSearch {
    #[serde(skip)]
    pub(crate) settings: Covariance,
    /// Once it has begun. The leader is the last generation's best sample or, under noise, where
    /// that is mostly the luckiest, the Gaussian's mean.
    pub(crate) emitter: Option<Emitter>,
    pub(crate) leader: Individual,
    pub(crate) progress: Progress,
    pub(crate) judge: Judge,
    pub(crate) schedule: Schedule,
    /// It belongs to the judge's conclusion, and goes with that.
    pub(crate) pruning: Pruning,
    #[serde(skip)]
    draw: Draw,
}

impl CovarianceSearch {
    /// `leader` only stands in until the first generation.
    pub(crate) fn new(progress: Progress, judge: Judge, leader: Individual) -> Self {
        let (settings, emitter, schedule, pruning, draw) = Default::default();
        Self { settings, emitter, leader, progress, judge, schedule, pruning, draw }
    }

    /// What the networks' inputs have been.
    pub(crate) fn inputs(&self) -> Option<&Moments> {
        self.emitter.as_ref().map(|it| &it.units.inputs.moments).filter(|it| it.rows() > 0)
    }

    pub(crate) fn judging(&self) -> Judging {
        let repeats = self.emitter.as_ref().map(|it| it.repeats).unwrap_or_default();
        repeats.scale(self.settings.judging())
    }

    /// Whether the next generation is one initial network.
    fn is_initial(&self) -> bool {
        self.emitter.as_ref().is_none_or(|it| it.next == Next::Restart)
    }
}

impl Strategy for CovarianceSearch {
    fn ask(&mut self, round: Round, run: &Context, batch: &mut Batch) -> Result<(), Error> {
        let Self { judge, leader, schedule, .. } = &*self;
        match round {
            Round::Generation => self.sample(run, batch)?,
            Round::Judge(Check::Compare) => {
                judge.ask_comparison(leader, 0..schedule.seeds(run), run, batch);
            }
            Round::Judge(check) => judge.ask(check, challenger(leader, judge), run, batch),
            Round::Polish => self.ask_pruning(run, batch),
        }
        Ok(())
    }

    fn tell(
        &mut self,
        round: Round,
        run: &Context,
        batch: &mut Batch,
        records: &mut Records,
    ) -> Result<Cost, Error> {
        Ok(match round {
            Round::Generation => {
                self.take_generation(batch.jobs_mut(), run, records)?;
                batch.cost()
            }
            Round::Judge(check) => {
                self.schedule.note(check, batch.cost(), run);
                let cost =
                    self.judge.tell(check, challenger(&self.leader, &self.judge), run, batch);
                if self.judge.conclusion.is_none() {
                    self.pruning = Pruning::default();
                }
                cost
            }
            Round::Polish => {
                self.tell_pruning(run, batch);
                Cost::default()
            }
        })
    }

    fn due(&self, at_limit: bool, run: &Context) -> Option<Round> {
        match self.judge.next(at_limit, &self.leader, run) {
            None | Some(Check::Measure) if at_limit && self.prunes(run) => Some(Round::Polish),
            check => check.map(Round::Judge),
        }
    }

    fn progress(&self) -> &Progress {
        &self.progress
    }

    fn winner(&self) -> Option<(&Individual, Option<f64>)> {
        self.judge.winner(challenger(&self.leader, &self.judge))
    }

    fn has_solution(&self, run: &Context) -> bool {
        self.judge.has_solution(run)
    }

    fn report(&self, winner: &Individual, run: &Context, outcome: &mut Outcome) {
        self.judge.report(winner, run, outcome);
        self.report_pruning(run, outcome);
    }

    fn final_cost(&self) -> Option<Cost> {
        self.judge.conclusion.as_ref().map(|it| it.cost)
    }

    fn reopen(&mut self, has_changed: bool) {
        self.judge.reopen(has_changed);
        self.pruning = Pruning::default();
    }

    /// The winner may have been pruned for an easier target than the incumbent meets now.
    fn is_concluded_for(&self, run: &Context) -> bool {
        let pruned = self.judge.conclusion.as_ref().filter(|it| it.unpruned.is_some());
        pruned.is_none_or(|it| run.solves(it.winner.individual.score) || !self.has_solution(run))
    }

    fn witnesses(&self, run: &Context) -> Vec<(&Individual, u64)> {
        let sample = self.emitter.as_ref().map(|it| (&it.witness.0, it.witness.1));
        self.judge.witness(run).into_iter().chain(sample).collect()
    }

    fn individuals(&mut self) -> Vec<&mut Individual> {
        let witness = self.emitter.iter_mut().map(|it| &mut it.witness.0);
        witness.chain([&mut self.leader]).chain(self.judge.individuals()).collect()
    }

    fn is_sound(&self, spec: &Spec, has_begun: bool) -> bool {
        self.emitter.as_ref().map_or(!has_begun, |it| it.is_sound(spec))
    }

    fn is_noisy(&self) -> bool {
        self.judge.is_noisy()
    }
}
