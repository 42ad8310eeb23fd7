//! What is left of a run's limits.
//!
//! Under noise, choosing and measuring the winner takes scorings of its own. A limit on steps or on
//! time includes those, so the search ends early enough to leave room for them.

use std::time::{Duration, Instant};

use crate::{Config, State, Stop, StopReason, context::FEWEST_SCORINGS};

/// Generations without one evaluation, after which a run has nothing left to try.
const FROZEN_AFTER: u64 = 10_000;
/// The share of a limit that is kept for the end.
const RESERVE: f64 = 0.06;

/// The time since a run was started or resumed.
pub(crate) struct Clock {
    /// Only under a limit on time, since WebAssembly may have no clock.
    started: Option<Instant>,
    /// The run's effort by then.
    effort: u64,
    /// Looked up only after a generation, so that a run's next round is the same whenever it is asked.
    is_up: bool,
}

impl Clock {
    pub(crate) fn start(state: &State, stop: &Stop) -> Self {
        let started = stop.seconds.map(|_| Instant::now());
        Self { started, effort: state.cost().effort(&state.origin.spec), is_up: false }
    }

    /// When training is cut short. The rounds after the last generation may pass the limit a little.
    pub(crate) fn deadline(&self, stop: &Stop, is_generation: bool) -> Option<Instant> {
        let allowed =
            stop.seconds.map(|limit| if is_generation { limit } else { 1.1 * limit + 0.1 });
        self.started?.checked_add(Duration::try_from_secs_f64(allowed?).ok()?)
    }

    fn seconds(&self) -> f64 {
        self.started.map_or(0.0, |it| it.elapsed().as_secs_f64())
    }

    pub(crate) fn look(&mut self, state: &State, config: &Config) {
        let Some(limit) = config.stop.seconds else { return };
        let (spent, rate) = self.reading(state);
        self.is_up = spent >= limit
            || (state.is_noisy() && state.needs_the_rest(limit / rate, spent / rate, config));
    }

    /// The seconds so far, and those for each unit of effort.
    fn reading(&self, state: &State) -> (f64, f64) {
        let effort = state.cost().effort(&state.origin.spec).saturating_sub(self.effort).max(1);
        let spent = self.seconds().max(1e-9);
        (spent, spent / effort as f64)
    }

    /// How many more scorings the limits on steps and time leave room for.
    pub(crate) fn room(&self, state: &State, stop: &Stop) -> usize {
        let steps = stop.steps.map(|limit| limit.saturating_sub(state.cost().steps) as f64);
        let time = stop.seconds.map(|limit| {
            let (spent, rate) = self.reading(state);
            (limit - spent) / rate
        });
        let effort = steps.into_iter().chain(time).fold(f64::INFINITY, f64::min);
        (effort / state.pace.scoring.max(1) as f64) as usize
    }

    /// How much of the budget has been spent, from 0 to 1, by the limit that is nearest.
    pub(crate) fn progress(&self, state: &State, stop: &Stop) -> f64 {
        let time = stop.seconds.map_or(0.0, |limit| self.seconds() / limit);
        stop.share_spent(state.generations, state.cost()).max(time).min(1.0)
    }

    /// The limit that the search has come to, if any.
    pub(crate) fn limit_reached(&self, state: &State, config: &Config) -> Option<StopReason> {
        let (cost, generations, stop) = (state.records.cost, state.generations, &config.stop);
        let spent = |limit: Option<u64>, used: u64| limit.is_some_and(|limit| used >= limit);
        let search = state.section.search();
        let patience = stop.stall.map(|it| it.max(generations / 3).max(search.least_patience()));
        let no_steps = |limit: u64| state.needs_the_rest(limit as f64, cost.steps as f64, config);
        let limits = [
            (spent(stop.generations, generations.saturating_sub(1)), StopReason::Generations),
            (spent(stop.evaluations, cost.evaluations), StopReason::Evaluations),
            (stop.steps.is_some_and(no_steps), StopReason::Steps),
            (spent(patience, search.progress().stalled_for()), StopReason::Stalled),
            (stop.work.is_some_and(|limit| cost.work as f64 >= limit * 1e9), StopReason::Work),
            (self.is_up, StopReason::Time),
            (stop.generations.is_none() && state.idle >= FROZEN_AFTER, StopReason::Frozen),
        ];
        limits.into_iter().find_map(|(is_reached, reason)| is_reached.then_some(reason))
    }
}

impl State {
    /// Whether another generation would leave too little of a limit on effort for the end.
    fn needs_the_rest(&self, limit: f64, spent: f64, config: &Config) -> bool {
        let judging = self.judging(config);
        let [fewest, most] = [FEWEST_SCORINGS, judging.most_scorings()]
            .map(|it| it as f64 * self.pace.scoring as f64);
        let reserve = (RESERVE * limit).clamp(fewest, most) + judging.final_race * limit;
        let reserve = if self.is_noisy() { reserve } else { 0.0 };
        spent + self.pace.generation as f64 + reserve > limit
    }
}
