//! What the rounds at the end of a run make of the winner.

use ann_graph::Network;

use super::{Archive, Champion, Pruning, Race, duels, title};
use crate::{
    Operator,
    batch::Batch,
    context::Context,
    individual::Individual,
    proposer::Proposer,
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
    pub(crate) race: Race,
    /// Once the race is over, how far the winner is surely ahead of the starting network and of
    /// the constants.
    pub(crate) lead: Option<f64>,
    /// Under noise, the winner's scores on the seeds that measured it, and their standard error,
    /// which is all that older checkpoints have.
    pub(crate) scores: Scores,
    pub(crate) error: f64,
}

impl Conclusion {
    pub(super) fn on(winner: Champion, cost: Cost, measured: bool) -> Self {
        let (front, pruning, race, lead, scores, error) = Default::default();
        Self { winner, cost, measured, front, pruning, race, lead, scores, error }
    }
}

impl Archive {
    /// Whether the winner has yet to be pruned. A founder stays as it is, and so does a winner that
    /// validation chose, or under noise the network that the user gave.
    pub(super) fn prunes(&self, proposer: &Proposer, run: Context) -> bool {
        let is_given = |start: Network| start == self.finalist(proposer.leader()).network;
        self.title.is_some()
            && !(self.scores_expire()
                && proposer.start.as_ref().map(Network::pruned).is_some_and(is_given))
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

    /// Takes the final scores. If they refute a solution, the search goes on and bears their cost.
    pub(super) fn conclude(&mut self, leader: &Individual, run: Context, batch: &Batch) -> Cost {
        let (is_noisy, is_solved) = (self.scores_expire(), self.is_solved(run));
        let was_proved = self.has_solution(run);
        let conclusion = self.open_conclusion(leader);
        conclusion.cost.add(batch.cost());
        conclusion.measured = true;
        if !is_noisy {
            return Cost::default();
        }
        let (Conclusion { winner, pruning, .. }, found) =
            (&mut *conclusion, duels::scores_of(batch.jobs()));
        let scores = Scores::default().with(found.iter().copied(), run.spec.goal);
        // A few seeds allowed the pruning, and it must not cost a solution that many have proved.
        if was_proved && !title::proves(scores, run) && pruning.undo(&mut winner.individual) {
            conclusion.measured = false;
            return Cost::default();
        }
        winner.scores = match pruning.original {
            Some(_) => scores,
            None => winner.scores.with(found.iter().copied(), run.spec.goal),
        };
        (winner.individual.score, winner.validation) = (duels::final_score(run, batch), None);
        (conclusion.scores, conclusion.error) = (scores, scores.error());

        let (winner, cost) = (conclusion.winner.individual.clone(), conclusion.cost);
        let falls_short = !run.solves(winner.score) && run.config.final_race > 0.0;
        let is_doubted = is_solved && (scores.failures() > 0 || falls_short);
        let held = self.champion.as_mut().filter(|it| it.individual.network == winner.network);
        held.filter(|_| is_doubted).into_iter().for_each(|it| it.add(&found, run));
        if is_doubted && !self.has_solution(run) {
            self.conclusion = None;
            return cost;
        }
        Cost::default()
    }

    /// The conclusion, which begins with the finalist as it is.
    pub(super) fn open_conclusion(&mut self, leader: &Individual) -> &mut Conclusion {
        let winner = self.champion.clone().unwrap_or_else(|| leader.into());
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
