//! The covariance search, as far as it takes scores in.

use std::mem;

use super::{Inputs, Next};
use crate::{
    Error, Operator, Penalty, Tally,
    batch::Job,
    context::Context,
    individual::{Individual, finite_or_zero, leader, merit},
    proposer::{Progress, Proposer, Standing},
    records::{Cost, Records, Scores, Trial},
};

impl Proposer {
    pub(in crate::proposer) fn absorb_samples(
        &mut self,
        run: Context,
        jobs: &mut [Job],
        records: &mut Records,
    ) -> Result<Standing, Error> {
        for job in jobs.iter_mut() {
            job.individual.rate(job.score(), 0.0, run.spec.goal, Penalty::default());
        }
        let Some(mut emitter) = self.emitter.take_if(|it| it.next != Next::Founder) else {
            return self.absorb_founder(run, &jobs[0]);
        };
        let draw = mem::take(&mut self.draw);
        let (samples, others) = jobs.split_at(2 * draw.directions.len());
        let is_whole = draw.length == 0;
        let scores = Scores::default().with(samples.iter().map(Job::score), run.spec.goal);
        emitter.adapt(&draw, samples, run);
        // A prior may be wrong, so its network becomes the mean only if it beats every first sample.
        let founder = self.leader();
        if self.progress.age == 0
            && samples.iter().all(|job| job.individual.merit < founder.merit)
            && self.suggestion(run)?.is_some()
        {
            emitter.move_to(founder.network.clone());
        }
        emitter.observe(samples, samples.len() / draw.group, self.start.is_some());
        if is_whole {
            emitter.mean_fitness =
                if scores.finite > 0 { run.spec.goal.orient(scores.mean) } else { f64::NAN };
            let best = &samples[leader(samples.iter().map(|job| &job.individual))];
            if run.scores_expire || best.individual.merit >= emitter.witness.0.merit {
                emitter.witness = (best.individual.clone(), best.seed);
            }
        }
        if let Some(centre) = others.first().filter(|_| run.scores_expire) {
            emitter.note_centre(centre, &samples[..draw.group], run);
        }

        let mutants = draw.rate_mutants(jobs, run);
        let better = (0..mutants.len()).filter(|&index| mutants[index].1.gain > 0.0);
        let adopted = better.max_by(|&a, &b| mutants[a].1.gain.total_cmp(&mutants[b].1.gain));
        if let Some(index) = adopted {
            let Job { individual, seed, .. } = mutants[index].0;
            emitter.move_to(individual.network.clone());
            // Or the next graft would go back to the best sample.
            if !run.scores_expire && individual.merit >= emitter.witness.0.merit {
                emitter.witness = (individual.clone(), *seed);
            }
        }
        let mut leader = match run.scores_expire {
            true => emitter.estimated_centre(self.leader(), run),
            false => jobs[leader(jobs.iter().map(|job| &job.individual))].individual.clone(),
        };

        // A generation is one step of Adapt, which may follow a graft and be followed by a mutant.
        let own = |operator, cost, gain| {
            let operator = run.config.operators.iter().position(|&it| it == operator)?;
            Some((Trial { operator, step: 1.0, live: true, cost, gain, ..Trial::default() }, true))
        };
        let is_grafted = mem::replace(&mut emitter.next, Next::Samples) == Next::Grafted;
        let graft = own(Operator::Graft, Cost::default(), 0.0).filter(|_| is_grafted);
        let cost =
            Cost::of(jobs[..samples.len() + draw.centres].iter().flat_map(|job| &job.answers));
        let gain = finite_or_zero(leader.merit - self.leader().merit);
        let adapt =
            own(Operator::Adapt, cost, gain - adopted.map_or(0.0, |index| mutants[index].1.gain));
        let mutants = mutants.iter().enumerate().map(|(index, it)| (it.1, adopted == Some(index)));
        self.log_trials(&mut leader, graft.into_iter().chain(adapt).chain(mutants), run, records);
        self.progress.age += 1;

        let level = match run.scores_expire {
            true => merit(emitter.mean_fitness, run.spec.goal),
            false => leader.merit,
        };
        let weights = emitter.gaussian.mean.len();
        let response =
            is_whole.then(|| emitter.stall.note(level, weights, self.foundings, run)).flatten();
        if let Some(response) = response {
            emitter.apply(response, run)?;
        }
        let standing = match run.scores_expire {
            false => Standing::of(self.progress.is_record(&leader)),
            true if response.is_some() => Standing::Stalled,
            true if emitter.may_solve(others.first(), run) => Standing::MaySolve,
            true => Standing::Ordinary,
        };
        (self.population, self.emitter) = (vec![leader], Some(emitter));
        Ok(standing)
    }

    fn absorb_founder(&mut self, run: Context, job: &Job) -> Result<Standing, Error> {
        let seen = Inputs { moments: job.answers[0].inputs.clone(), seeds: 1 };
        let (mut emitter, _) = self.found_emitter(seen, run)?;
        emitter.mean_fitness = job.score().fitness;
        emitter.witness = (job.individual.clone(), job.seed);
        (self.population, self.emitter) = (vec![job.individual.clone()], Some(emitter));
        (self.foundings, self.progress) = (self.foundings + 1, Progress::NEW);
        self.learner.restart();
        // A duel shows what a network that the user gave is worth.
        let is_given = self.start.is_some() && self.foundings == 1;
        Ok(match run.scores_expire {
            true if is_given => Standing::Stalled,
            true => Standing::Ordinary,
            false => Standing::of(job.score().fitness.is_finite()),
        })
    }

    /// Tallies each trial, and adds those that were kept to the new leader's lineage.
    fn log_trials(
        &mut self,
        leader: &mut Individual,
        trials: impl Iterator<Item = (Trial, bool)>,
        run: Context,
        records: &mut Records,
    ) {
        (leader.ancestor, leader.last_operator) =
            (self.leader().ancestor, self.leader().last_operator);
        self.learner.fade();
        for (trial, is_kept) in trials {
            let change = run.spec.goal.orient(trial.gain);
            let trial = Trial { previous: leader.last_operator, change, ..trial };
            let tally = Tally::of(&trial, f64::from(is_kept && trial.gain > 0.0));
            self.learner.observe(trial.operator, tally);
            records.tallies.record(self.progress.age, &trial, tally);
            if is_kept {
                records.lineage.extend(&mut leader.ancestor, &trial, run.generation);
                leader.last_operator = Some(trial.operator);
            }
        }
    }
}
