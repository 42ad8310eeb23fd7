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
pub(crate) struct Conclusion {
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

impl Conclusion {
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
            && self.conclusion.as_ref().is_none_or(|conclusion| !conclusion.pruning.is_over)
    }

    /// Whether the winner was pruned for an easier target than the one that its champion meets now.
    pub(crate) fn is_pruned_too_far(&self, run: Context) -> bool {
        let misses = |it: &Conclusion| {
            it.pruning.original.is_some() && !run.solves(it.winner.individual.score)
        };
        self.has_solution(run) && self.conclusion.as_ref().is_some_and(misses)
    }

    pub(super) fn conclude(&mut self, leader: &Individual, run: Context, batch: &Batch) {
        let (is_noisy, was_proved) = (self.scores_expire(), self.has_solution(run));
        let conclusion = self.open_conclusion(leader);
        conclusion.cost.add(batch.cost());
        conclusion.measured = true;
        if !is_noisy {
            return;
        }
        let scores = Scores::default().with(batch.answers().map(|it| it.score), run.spec.goal);
        (conclusion.winner.individual.score, conclusion.error) =
            (duels::final_score(run, batch), scores.error());
        conclusion.winner.validation = None;
        // A few seeds allowed the pruning, and it must not cost a solution that many have proved.
        if was_proved && !title::proves(scores, run) {
            conclusion.measured = !conclusion.pruning.undo(&mut conclusion.winner.individual);
        }
    }

    /// The conclusion, which begins with the finalist as it is.
    pub(super) fn open_conclusion(&mut self, leader: &Individual) -> &mut Conclusion {
        let validation = self.champion.as_ref().and_then(|it| it.validation);
        let winner = Champion { individual: self.finalist(leader).clone(), validation };
        let is_measured = !self.scores_expire();
        self.conclusion.get_or_insert(Conclusion::on(winner, Cost::default(), is_measured))
    }

    pub(super) fn finalist<'a>(&'a self, leader: &'a Individual) -> &'a Individual {
        let winner = self
            .conclusion
            .as_ref()
            .map(|conclusion| &conclusion.winner)
            .or(self.champion.as_ref());
        winner.map_or(leader, |winner| &winner.individual)
    }
}
