//! The three searches, and what the driver asks of each.
//!
//! [`tournament`] is the paper's Algorithm 1. [`guided`] needs derivatives: it trains each child,
//! and keeps the best network of each size. [`covariance`] draws the weights of one structure from
//! a Gaussian.

pub(crate) mod covariance;
pub(crate) mod guided;
mod initial;
mod motifs;
mod progress;
pub(crate) mod tournament;

use ann_graph::{Spec, Task};

pub(crate) use self::progress::Progress;
pub use self::progress::Restart;
use crate::{
    Error, Outcome,
    batch::Batch,
    context::Context,
    individual::Individual,
    judge::Check,
    records::{Cost, Records},
    scoring,
};

/// A run is a sequence of these.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Round {
    Generation,
    Judge(Check),
    /// At the end, the search's own work on what it has found: pruning, or training on all rows.
    Polish,
}

/// A search with its settings and its state. Only `tell` changes what is stored, so a round that
/// fails or is dropped leaves no trace. The rest may count on there having been a generation.
pub(crate) trait Strategy {
    /// Fills an empty batch. Asking again gives the same round.
    fn ask(&mut self, round: Round, run: &Context, batch: &mut Batch) -> Result<(), Error>;

    /// Has the task do the work of the round.
    fn evaluate(&mut self, run: &Context, batch: &mut Batch, task: &dyn Task) -> Result<(), Error> {
        scoring::score(batch, task, run)
    }

    /// Takes in the results, writes them down, and returns what they add to the search's cost.
    fn tell(
        &mut self,
        round: Round,
        run: &Context,
        batch: &mut Batch,
        records: &mut Records,
    ) -> Result<Cost, Error>;

    /// What it needs before the next generation or, at a limit, before the run can end.
    fn due(&self, at_limit: bool, run: &Context) -> Option<Round>;

    fn progress(&self) -> &Progress;

    /// The generations without a gain that it needs by now, however low `stop.stall` is.
    fn least_patience(&self) -> u64 {
        0
    }

    /// The winner so far, and its validation score.
    fn winner(&self) -> Option<(&Individual, Option<f64>)>;

    fn has_solution(&self, run: &Context) -> bool;

    /// Adds to an outcome what only this search knows.
    fn report(&self, winner: &Individual, run: &Context, outcome: &mut Outcome);

    /// What the rounds at the end have cost, if they have begun.
    fn final_cost(&self) -> Option<Cost>;

    /// Forgets those rounds, so that the search can go on. If the task may have changed, it forgets
    /// the scores on fresh seeds too.
    fn reopen(&mut self, has_changed: bool);

    /// Whether they still hold under these settings.
    fn is_concluded_for(&self, _: &Context) -> bool {
        true
    }

    /// Individuals whose scores are what the task gave them on the seed beside each.
    fn witnesses(&self, run: &Context) -> Vec<(&Individual, u64)>;

    /// Every individual that it holds.
    fn individuals(&mut self) -> Vec<&mut Individual>;

    /// Whether a stored state has all that the rest counts on.
    fn is_sound(&self, spec: &Spec, has_begun: bool) -> bool;

    /// Whether the task has declared or shown noise.
    fn is_noisy(&self) -> bool;
}
