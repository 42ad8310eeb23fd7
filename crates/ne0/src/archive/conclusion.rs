//! What the rounds at the end of a run make of the winner.

use super::{Archive, Champion, Pruning, duels, title};
use crate::{
    Operator,
    batch::Batch,
    context::Context,
    individual::Individual,
    records::{Cost, Scores},
};

/// What the rounds at the end of a run found.
#[derive(Clone, Debug)]
pub(crate) struct Verdict {
    pub(crate) winner: Champion,
    pub(crate) cost: Cost,
    /// Whether the winner has its final score.
    pub(crate) measured: bool,
    /// After a refit, the front with its new weights.
    pub(crate) front: Vec<Individual>,
    pub(crate) pruning: Pruning,
    /// Under noise, the standard error of the winner's final score.
    pub(crate) error: f64,
}

impl Verdict {
    pub(super) fn on(winner: Champion, cost: Cost, measured: bool) -> Self {
        Self { winner, cost, measured, front: Vec::new(), pruning: Pruning::default(), error: 0.0 }
    }
}

impl Archive {
    /// Whether the winner has yet to be pruned. A founder stays as it is, and so does a winner that
    /// validation chose.
    pub(super) fn prunes(&self, run: Context) -> bool {
        self.title.is_some()
            && run.generation > 1
            && run.config.operators.contains(&Operator::Prune)
            && self.champion.as_ref().is_none_or(|champion| champion.validation.is_none())
            && self.verdict.as_ref().is_none_or(|verdict| !verdict.pruning.is_over)
    }

    /// Whether the winner was pruned for an easier target than the one that its champion meets now.
    pub(crate) fn is_pruned_too_far(&self, run: Context) -> bool {
        let misses =
            |it: &Verdict| it.pruning.original.is_some() && !run.solves(it.winner.individual.score);
        self.has_solution(run) && self.verdict.as_ref().is_some_and(misses)
    }

    pub(super) fn conclude(&mut self, leader: &Individual, run: Context, batch: &Batch) {
        let (is_noisy, was_proved) = (self.scores_expire(), self.has_solution(run));
        let verdict = self.open_verdict(leader);
        verdict.cost.add(batch.cost());
        verdict.measured = true;
        if !is_noisy {
            return;
        }
        let scores = Scores::default().with(batch.answers().map(|it| it.score), run.spec.goal);
        (verdict.winner.individual.score, verdict.error) =
            (duels::final_score(run, batch), scores.error());
        verdict.winner.validation = None;
        // A few seeds allowed the pruning, and it must not cost a solution that many have proved.
        if was_proved && !title::proves(scores, run) {
            verdict.measured = !verdict.pruning.undo(&mut verdict.winner.individual);
        }
    }

    /// The verdict, which begins with the finalist as it is.
    pub(super) fn open_verdict(&mut self, leader: &Individual) -> &mut Verdict {
        let validation = self.champion.as_ref().and_then(|it| it.validation);
        let winner = Champion { individual: self.finalist(leader).clone(), validation };
        let is_measured = !self.scores_expire();
        self.verdict.get_or_insert(Verdict::on(winner, Cost::default(), is_measured))
    }

    pub(super) fn finalist<'a>(&'a self, leader: &'a Individual) -> &'a Individual {
        let winner =
            self.verdict.as_ref().map(|verdict| &verdict.winner).or(self.champion.as_ref());
        winner.map_or(leader, |winner| &winner.individual)
    }
}
