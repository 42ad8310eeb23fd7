//! What the rounds at the end of a run make of the winner.

use ann_graph::{Score, Trace};
use serde::{Deserialize, Serialize};

use super::{
    Incumbent, Judge,
    comparison::{clean_seeds, is_reliable, mean, proves, reaches_threshold},
    race::Race,
};
use crate::{
    Outcome,
    batch::Batch,
    context::{Context, FEWEST_SCORINGS},
    individual::Individual,
    random::Purpose,
    records::{Cost, Scores},
};

/// A comparison with the first networks needs more generations than this.
const MIN_GENERATIONS: u64 = 10;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Conclusion {
    pub(crate) winner: Incumbent,
    pub(crate) cost: Cost,
    /// Whether the winner has its final score.
    pub(crate) measured: bool,
    /// The winner as it was, if its search has taken edges from it since.
    pub(crate) unpruned: Option<Individual>,
    /// Only a noisy race has several rounds, and a noisy run concludes afresh after a resume.
    #[serde(skip)]
    pub(super) race: Race,
    /// Once the race is over, how far the winner is surely ahead of the starting network and of
    /// the constants.
    pub(crate) lead: Option<f64>,
    /// Under noise, the winner's scores on the seeds that measured it, and their standard error.
    pub(super) scores: Scores,
    pub(crate) error: f64,
    /// As [`Outcome::fresh_scores`] and [`Outcome::episodes`].
    fresh_scores: Vec<f64>,
    episodes: Vec<(f64, Trace)>,
}

impl Conclusion {
    pub(crate) fn on(winner: Incumbent, measured: bool) -> Self {
        let (cost, unpruned, race, lead, scores, error, fresh_scores, episodes) =
            Default::default();
        Self { winner, cost, measured, unpruned, race, lead, scores, error, fresh_scores, episodes }
    }

    /// Says whether there was anything to undo.
    pub(crate) fn undo_pruning(&mut self) -> bool {
        self.unpruned.take().map(|original| self.winner.individual = original).is_some()
    }
}

impl Judge {
    /// The conclusion, which begins with the finalist as it is, and which pays for this round.
    pub(crate) fn charge_conclusion(
        &mut self,
        leader: &Individual,
        batch: &Batch,
    ) -> &mut Conclusion {
        let winner = self.incumbent.clone().unwrap_or_else(|| leader.into());
        let new = Conclusion::on(winner, !self.is_noisy());
        let conclusion = self.conclusion.get_or_insert(new);
        conclusion.cost.add(batch.cost());
        conclusion
    }

    pub(crate) fn finalist<'a>(&'a self, leader: &'a Individual) -> &'a Individual {
        let winner = self.conclusion.as_ref().map(|it| &it.winner).or(self.incumbent.as_ref());
        winner.map_or(leader, |winner| &winner.individual)
    }

    pub(super) fn ask_measure(&self, leader: &Individual, run: &Context, batch: &mut Batch) {
        let wanted = run.judging.final_seeds.max(clean_seeds(run));
        let seeds = (0..wanted.min(run.room.max(FEWEST_SCORINGS)))
            .map(|slot| run.seed_for(Purpose::Conclusion, slot));
        batch.add_scorings(seeds.map(|seed| (self.finalist(leader), seed)));
    }

    /// If the scores refute a solution, the search goes on and bears the cost, which this returns.
    pub(super) fn tell_measure(
        &mut self,
        leader: &Individual,
        run: &Context,
        batch: &Batch,
    ) -> Cost {
        let (is_solved, was_proved) = (self.is_solved(run), self.has_solution(run));
        let (conclusion, found) = (self.charge_conclusion(leader, batch), batch.scores());
        let scores = Scores::default().with(found.iter().copied(), run.spec.goal);
        // A few seeds allowed the pruning, and it must not cost a solution that many have proved.
        conclusion.measured = !(was_proved && !proves(scores, run) && conclusion.undo_pruning());
        if !conclusion.measured {
            return Cost::default();
        }
        let winner = &mut conclusion.winner;
        winner.scores = match conclusion.unpruned {
            Some(_) => scores,
            None => winner.scores.with(found.iter().copied(), run.spec.goal),
        };
        // These seeds decided nothing, so their mean holds no luck and needs no margin.
        let Score { fitness, solved } = mean(&found, run);
        let score = Score { fitness, solved: solved || reaches_threshold(fitness, run) };
        (winner.individual.score, winner.validation) = (score, None);
        (conclusion.scores, conclusion.error) = (scores, scores.error());
        conclusion.fresh_scores = found.iter().map(|it| it.fitness).collect();
        conclusion.episodes = examples(batch, run);

        let (network, cost) = (winner.individual.network.clone(), conclusion.cost);
        let falls_short = !run.solves(score) && run.judging.is_strict();
        if is_solved && (scores.fail_too_often(run) || falls_short) {
            let held = self.incumbent.as_mut().filter(|it| it.individual.network == network);
            held.into_iter().for_each(|it| it.pool(&found, run));
            if !self.has_solution(run) {
                self.conclusion = None;
                return cost;
            }
        }
        Cost::default()
    }

    /// Adds what is known of the winner.
    pub(crate) fn report(&self, winner: &Individual, run: &Context, outcome: &mut Outcome) {
        // All that fresh seeds have shown of it, and the scores that its fitness is the mean of.
        let (known, measured) = match (&self.conclusion, &self.incumbent) {
            (Some(it), _) if it.measured => (it.winner.scores, it.scores),
            (Some(Conclusion { winner: it, .. }), _) | (None, Some(it))
                if it.individual.network == winner.network =>
            {
                (it.scores, it.scores)
            }
            _ => Default::default(),
        };
        let (fitness, margin) = (winner.score.fitness, measured.margin());
        outcome.interval = margin.is_finite().then_some([fitness - margin, fitness + margin]);
        outcome.failures = (measured.count > 0).then(|| measured.failure_rate());
        if let Some(it) = self.conclusion.as_ref().filter(|it| it.measured) {
            (outcome.fresh_scores, outcome.episodes) =
                (it.fresh_scores.clone(), it.episodes.clone());
        }
        outcome.solved = match &self.conclusion {
            _ if !self.is_noisy() => run.solves(winner.score),
            None => self.has_solution(run) && known.count > 0,
            _ => run.solves(winner.score) && is_reliable(known, run) && clears_the_bar(known, run),
        };
        outcome.learned_nothing = !outcome.solved && self.learned_nothing(winner, measured, run);
    }

    /// Under noise the race decides, since the first networks met few seeds. Without a race, the
    /// winner must fail less than they did or beat their mean by two standard errors. Without noise
    /// it must beat the best of them.
    fn learned_nothing(&self, winner: &Individual, scores: Scores, run: &Context) -> bool {
        let (conclusion, first, network) = (self.conclusion.as_ref(), run.first, &winner.network);
        let is_constant = network.pruned().edges().iter().all(|it| it.from == network.bias());
        if is_constant && run.judging.is_strict() && self.is_noisy() && conclusion.is_some() {
            return true;
        }
        let bar = match (conclusion.and_then(|it| it.lead), self.is_noisy()) {
            (Some(lead), _) if lead <= 0.0 => return true,
            (Some(_), true) => return false,
            (None, true) if scores.failure_rate() < first.failure_rate() => return false,
            (None, true) => {
                first.mean + 2.0 * conclusion.map_or(0.0, |it| libm::hypot(first.error(), it.error))
            }
            (_, false) => first.best,
        };
        let is_fair = run.generation > MIN_GENERATIONS && first.finite > 0;
        is_fair && run.oriented(winner.score.fitness) <= bar
    }
}

/// The best, the median and the worst of a round's scores and one failure, with their inputs.
fn examples(batch: &Batch, run: &Context) -> Vec<(f64, Trace)> {
    let watched = batch.answers().filter(|it| it.inputs.rows().len() > 0);
    let (mut ranked, failed): (Vec<_>, Vec<_>) =
        watched.partition(|it| it.score.fitness.is_finite());
    ranked.sort_by(|a, b| run.oriented(b.score.fitness).total_cmp(&run.oriented(a.score.fitness)));
    let Some(last) = ranked.len().checked_sub(1) else { return Vec::new() };
    let chosen =
        [0, last / 2, last].map(|at| ranked[at]).into_iter().chain(failed.first().copied());
    chosen.map(|it| (it.score.fitness, it.inputs.clone())).collect()
}

/// Whether the scores' whole interval reaches the target, where their mean alone will not do.
fn clears_the_bar(scores: Scores, run: &Context) -> bool {
    let is_sure = run.bar().is_some_and(|bar| scores.mean - scores.margin() >= bar);
    let enough = run.judging.compared_seeds.min(run.judging.final_seeds) as u64;
    !run.judging.is_strict()
        || (scores.count >= enough && (is_sure || scores.solved == scores.count))
}
