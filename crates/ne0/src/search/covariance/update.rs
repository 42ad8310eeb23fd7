//! What the emitter makes of a generation's scores.

use ann_graph::Score;

use super::{
    Covariance, Sampling,
    emitter::{Draw, Emitter, Next},
    gaussian::Rates,
    ranking::{Weights, advantages, mean},
    stall::Response,
};
use crate::{
    Error, Operator,
    batch::Job,
    context::Context,
    individual::{Individual, leader},
    random::Purpose,
    records::{Cost, Scores},
    training::matrix::dot,
};

/// The share of the samples that the mean moves toward. Under noise it averages over more of them,
/// and it and the step size follow more slowly.
const PARENTS: f64 = 0.22;
const NOISY_PARENTS: f64 = 0.4;
const NOISY_RATE: f64 = 0.6;
/// Hidden nodes bring local optima, which a mean that moves further is more likely to leave.
const NOISY_RATE_WITH_NODES: f64 = 0.9;
/// Under noise, the centre's fitness is the mean of this many scores, and it is worth a comparison if
/// the last few of them would solve the task.
pub(super) const RECENT: usize = 8;
const HOPEFUL: usize = 3;
/// Under noise, each stall brings this many times more samples, up to a multiple of the first number.
const MORE_SAMPLES: f64 = 1.1;
const MOST_SAMPLES: f64 = 16.0;
/// Where all samples tie, the steps grow by this factor, up to a multiple of the first step.
const PLATEAU_WIDENING: f64 = 1.3;
const WIDEST: f64 = 4.0;
/// Under noise, the share of the mean that each generation takes away. Weights that the scores do
/// not hold in place would otherwise wander until every node saturates.
const DECAY: f64 = 0.008;
/// How fast the steps shrink while too few samples beat the mean.
const SUCCESS_RATE: f64 = 0.3;

impl Emitter {
    pub(super) fn adapt(
        &mut self,
        draw: &Draw,
        samples: &[Job],
        again: &[Job],
        settings: Sampling,
        run: &Context,
    ) {
        let answers = || samples.iter().map(|job| &job.answers[0]);
        let steps = samples.iter().map(Job::cost).sum::<Cost>().steps.max(1);
        match run.spec.horizon.filter(|_| samples[0].horizon.is_some()) {
            Some(whole) if draw.length == 0 => {
                let rewards: Vec<&[f64]> = answers().map(|answer| &answer.rewards[..]).collect();
                let fill = steps as f64 / whole as f64 / samples.len() as f64;
                self.stall.fill += 0.15 * (fill - self.stall.fill);
                self.horizon.review(&rewards, draw.group, whole, steps);
            }
            _ => self.horizon.credit = self.horizon.credit.saturating_sub(steps),
        }

        let mut scores =
            Vec::from_iter(samples.iter().chain(again).map(|it| it.individual.penalised_score));
        if run.is_noisy {
            scores = self.repeats.pool(scores, draw, settings.reliability, run);
        }
        if scores.chunks(draw.group).all(|group| group.iter().all(|&it| it == group[0])) {
            let room = WIDEST * settings.step / self.gaussian.step();
            return self.gaussian.widen(room.clamp(1.0, PLATEAU_WIDENING));
        }
        let mut rates = Rates { mean: 1.0, step: 1.0, shape: settings.learning };
        if !run.is_noisy {
            return self.gaussian.adapt(&draw.directions, &Weights::of(&scores, PARENTS), rates);
        }
        // Ranks would make as much of seeds on which all samples do nearly alike as of those that
        // tell them apart, so the mean moves by how far apart they are.
        let rate = if self.is_linear() { NOISY_RATE } else { NOISY_RATE_WITH_NODES };
        let advantages = advantages(&scores, draw.group);
        let (spread, usual) =
            (dot(&advantages, &advantages) / scores.len() as f64, &mut self.spreads[draw.length]);
        *usual = if *usual > 0.0 { 0.8 * *usual + 0.2 * spread } else { spread };
        rates.mean = rate * (spread / usual.max(f64::MIN_POSITIVE)).min(2.0).sqrt();
        rates.step = NOISY_RATE;
        self.gaussian.mean.iter_mut().for_each(|it| *it *= 1.0 - rates.mean * DECAY);
        self.gaussian.adapt(&draw.directions, &Weights::of(&advantages, NOISY_PARENTS), rates);
    }

    /// Brings the normalisation up to date. The coordinates stay, so that weights which were learned
    /// on a narrow range of inputs do not saturate on a wider one.
    pub(super) fn observe(&mut self, samples: &[Job], seeds: usize, run: &Context) {
        let episodes = samples.iter().map(|job| job.answers[0].inputs.moments());
        // Without a horizon nothing says where an episode ended, and a simulator may have run a lost
        // one on, far out of range. The best sample is the least likely to have been lost.
        let may_run_on = run.is_noisy && run.spec.episodes.is_some() && run.spec.horizon.is_none();
        let only = may_run_on.then(|| leader(samples.iter().map(|job| &job.individual)));
        self.units.inputs.add(&Vec::from_iter(episodes), only, seeds as u64);
        self.fold();
    }

    /// Takes the centre's score, and those of the samples that met the same seed.
    pub(super) fn note_centre(&mut self, centre: &Job, peers: &[Job], success: f64, run: &Context) {
        // Under noise, path length alone keeps steps that are too long for an exact gain.
        let own = centre.individual.penalised_score;
        let wins = peers
            .iter()
            .map(|it| 1.0 + f64::from(it.individual.penalised_score.total_cmp(&own) as i8));
        let lack = (success - wins.sum::<f64>() / (2 * peers.len()) as f64).max(0.0);
        self.gaussian.widen(libm::exp(-SUCCESS_RATE * lack));
        let peers = Scores::default().with(peers.iter().map(Job::score), run.spec.goal);
        if peers.finite > 0 && centre.individual.penalised_score.is_finite() {
            self.stall.gap +=
                0.15 * (centre.individual.penalised_score - peers.mean - self.stall.gap);
        }
        self.repeats.note_centre(!own.is_finite(), run);
        self.recent.push(centre.score().fitness);
        self.recent.drain(..self.recent.len().saturating_sub(RECENT));
    }

    /// Its fitness is the mean of its last scores, and its penalised score pays for the failures among those.
    pub(super) fn estimated_centre(&self, last: &Individual, run: &Context) -> Individual {
        let finite = Vec::from_iter(self.recent.iter().copied().filter(|it| it.is_finite()));
        let fitness = if finite.is_empty() { last.score.fitness } else { mean(&finite) };
        let mut centre = Individual::unscored(self.centre.clone());
        centre.rate(Score::from(fitness), run.spec.goal);
        let scores = Scores::default().with(self.recent.iter().map(|&it| it.into()), run.spec.goal);
        if scores.failures() > 0 {
            centre.penalised_score =
                scores.penalised(scores.spanning(run.first)).min(centre.penalised_score);
        }
        centre
    }

    pub(super) fn may_solve(&self, centre: Option<&Job>, run: &Context) -> bool {
        let Some(centre) = centre else { return false };
        let last = self.recent.len().checked_sub(HOPEFUL).map(|start| mean(&self.recent[start..]));
        let reaches = |(fitness, bar)| run.oriented(fitness) >= bar;
        centre.score().solved || last.zip(run.bar()).is_some_and(reaches)
    }

    pub(super) fn respond(
        &mut self,
        response: Response,
        settings: &Covariance,
        run: &Context,
    ) -> Result<(), Error> {
        if run.is_noisy {
            let most = MOST_SAMPLES * run.population as f64;
            self.samples = self.samples.max(most.min(MORE_SAMPLES * self.samples));
        }
        let rng = &mut run.stream(Purpose::Initialisation, 0);
        let grows = response == Response::Grow && run.operators.contains(&Operator::Graft);
        // On a plateau the mean may have drifted away from the best that it has come across.
        if grows && !run.is_noisy && self.witness.0.size == self.centre.size() {
            self.move_to(self.witness.0.network.clone());
        }
        if response == Response::Refine {
            self.gaussian.widen(0.5);
        } else if grows && self.graft(settings.covariance.nodes, settings, run, rng)? {
            self.next = Next::Grafted;
        } else if response == Response::Restart {
            self.next = Next::Restart;
        }
        Ok(())
    }
}
