//! What a run hands back.

use ann_graph::{Moments, Network, Spec};
use serde::{Deserialize, Serialize};

use super::{Generation, LogEntry, Scores, Tallies, Tally, Trial};
use crate::{
    Error, Noise, Operator, Search, State, StopReason,
    archive::Pruning,
    context::Context,
    individual::{Individual, merit},
};

/// A comparison with the first networks needs more generations than this.
const MIN_GENERATIONS: u64 = 10;

/// The winner of a run, and the records of how it was found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outcome {
    /// What the task declared.
    pub spec: Spec,
    /// The best network so far, without the parts that reach no output.
    pub network: Network,
    /// Its fitness. On a noisy task that has run to its end, the mean over the fresh seeds
    /// on which it did not fail.
    pub fitness: f64,
    /// Under noise, the 95% interval of that mean, if it is of two scores or more.
    pub interval: Option<[f64; 2]>,
    /// Under noise, the share of its fresh seeds on which it failed, with NaN or an infinity.
    pub failures: Option<f64>,
    /// Its validation score, if that is what chose it.
    pub validation: Option<f64>,
    /// Whether it solves the task or reaches the target. One that has failed on any seed does not.
    pub solved: bool,
    /// Why the run ended, unless it could go on.
    pub stopped: Option<StopReason>,
    /// Whether the task did not declare noise and a score failed to repeat. It was then treated
    /// as noisy.
    pub found_noise: bool,
    /// Whether the winner is no better than a constant output, the starting network or the first
    /// random networks.
    pub learned_nothing: bool,
    /// Generations after the first founders.
    pub generations: u64,
    /// Scorings by the task and, in the guided search, passes for the loss alone.
    pub evaluations: u64,
    /// How many of those gave NaN or an infinity.
    pub non_finite: u64,
    /// Passes over a data set for its derivatives.
    pub gradients: u64,
    /// Simulator steps, if the task declares episodes.
    pub steps: Option<u64>,
    /// What the networks' inputs have been, if the task asks for them to be normalised.
    pub inputs: Option<Moments>,
    /// How often the population was founded again.
    pub restarts: u64,
    /// From the guided search, the best network of each size up to the winner, which is the last.
    /// Each is larger and ranks higher than the one before it.
    pub front: Vec<FrontMember>,
    /// Every mutation from a founder to the winner, oldest first.
    pub lineage: Vec<LogEntry>,
    /// The founders and every generation to the 10,000th, then every tenth to the 100,000th and
    /// so on, and always the last.
    pub history: Vec<Generation>,
    /// All mutations tried in the whole population.
    pub tallies: Tallies,
}

/// One network of a front.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FrontMember {
    /// The network.
    pub network: Network,
    /// Its fitness.
    pub fitness: f64,
    /// The penalised score that ranks it, on the scale of 2 log likelihood. Higher is better.
    #[serde(default)]
    pub penalised_score: f64,
    /// Its validation score, from before its weights were trained on the validation rows too.
    pub validation: Option<f64>,
    /// The network as it was then. Its errors on the validation rows are those of new rows.
    pub before_refit: Network,
}

impl Outcome {
    pub(crate) fn of(
        state: &State,
        run: Context,
        stopped: Option<StopReason>,
    ) -> Result<Self, Error> {
        let State { spec, generations, proposer, archive, records, .. } = state;
        let cost = state.cost();
        let (winner, validation) = match state.winner() {
            Some(winner) => winner,
            None if cost.non_finite == cost.evaluations && *generations > 0 => {
                return Err(Error::NoFiniteScore(cost.non_finite));
            }
            None if archive.conclusion.is_some() => return Err(Error::NoFiniteMean),
            None => return Err(Error::NotStarted),
        };
        let member = |(it, before): (&Individual, &Individual)| FrontMember {
            network: it.network.clone(),
            before_refit: before.network.clone(),
            fitness: it.score.fitness,
            penalised_score: before.merit,
            validation: it.fit.validation,
        };
        let (known, measured) = archive.scores_of(winner);
        let solved = match run.config.search {
            // A refit on all rows may leave a training loss just past the target that ended the search.
            Search::Guided => run.solves(winner.score) || archive.has_solution(run),
            _ if !archive.scores_expire() => run.solves(winner.score),
            _ if archive.conclusion.is_none() => archive.has_solution(run) && known.count > 0,
            _ => run.solves(winner.score) && run.trusts(known) && clears_the_bar(known, run),
        };
        let (fitness, margin) = (winner.score.fitness, measured.margin());
        let mut outcome = Self {
            spec: *spec,
            network: winner.network.pruned(),
            fitness,
            interval: margin.is_finite().then_some([fitness - margin, fitness + margin]),
            failures: (measured.count > 0).then(|| measured.failure_rate()),
            validation,
            solved,
            stopped,
            found_noise: state.found_noise(),
            learned_nothing: !solved && has_learned_nothing(winner, measured, state, run),
            generations: generations.saturating_sub(1),
            evaluations: cost.evaluations,
            non_finite: cost.non_finite,
            gradients: cost.gradients,
            steps: spec.episodes.map(|_| cost.steps),
            inputs: state.inputs().cloned(),
            restarts: proposer.foundings.saturating_sub(1),
            front: archive.front(proposer).into_iter().zip(proposer.front()).map(member).collect(),
            lineage: records.lineage.log(winner.ancestor, &run.config.operators),
            history: records.history.all().to_vec(),
            tallies: records.tallies.clone(),
        };
        if let Some(conclusion) = &archive.conclusion {
            outcome.log_pruning(&conclusion.pruning, state);
        }
        Ok(outcome)
    }

    /// The rounds at the end are kept out of the state's records, so that a run can go on.
    fn log_pruning(&mut self, pruning: &Pruning, state: &State) {
        let index = self.tallies.operators().iter().position(|&it| it == Operator::Prune);
        let Some(operator) = index.filter(|_| pruning.tries > 0) else { return };
        let trial = Trial { operator, cost: pruning.cost, ..Trial::default() };
        let tally = Tally { tries: pruning.tries, ..Tally::of(&trial, 0.0) };
        self.tallies.record(state.proposer.progress.age, &trial, tally);
        if let Some(original) = &pruning.original {
            let is_noisy = state.archive.scores_expire();
            let change = if is_noisy { 0.0 } else { self.fitness - original.score.fitness };
            let generation = self.generations;
            self.lineage.push(LogEntry {
                operator: Operator::Prune,
                change,
                generation,
                live: true,
            });
        }
    }
}

/// Under noise the race decides, since the first networks met few seeds. Without a race, the winner
/// must fail less than they did or beat their mean by two standard errors. Without noise it must beat
/// the best of them.
fn has_learned_nothing(winner: &Individual, scores: Scores, state: &State, run: Context) -> bool {
    let (conclusion, first) = (state.archive.conclusion.as_ref(), run.first);
    let is_constant =
        winner.network.pruned().edges().iter().all(|it| it.from == winner.network.bias());
    if is_constant
        && run.config.final_race > 0.0
        && state.archive.scores_expire()
        && conclusion.is_some()
    {
        return true;
    }
    let bar = match (conclusion.and_then(|it| it.lead), state.archive.scores_expire()) {
        (Some(lead), _) if lead <= 0.0 => return true,
        (Some(_), true) => return false,
        (None, true) if scores.failure_rate() < first.failure_rate() => return false,
        (None, true) => {
            let error = conclusion.map_or(0.0, |it| libm::hypot(first.error(), it.error));
            first.mean + 2.0 * error
        }
        (_, false) => first.best,
    };
    let is_fair = state.generations > MIN_GENERATIONS && run.config.search != Search::Guided;
    is_fair && first.finite > 0 && merit(winner.score.fitness, run.spec.goal) <= bar
}

/// Whether the scores' whole interval reaches the target. `paper` goes by their mean alone.
fn clears_the_bar(scores: Scores, run: Context) -> bool {
    let Noise { duel_seeds, final_seeds, .. } = run.config.noise;
    let is_sure = run.bar().is_some_and(|bar| scores.mean - scores.margin() >= bar);
    run.config.final_race == 0.0
        || (scores.count >= duel_seeds.min(final_seeds) as u64
            && (is_sure || scores.solved == scores.count))
}
