//! Taking in a generation's scores.

use std::mem;

use super::{CovarianceSearch, emitter::Next, incumbent::Occasion, units::Inputs};
use crate::{
    Error, Generation, Operator,
    batch::Job,
    context::Context,
    individual::{Individual, finite_or_zero, leader},
    records::{Cost, Records, Scores, Trial},
    search::progress::census,
};

impl CovarianceSearch {
    pub(super) fn take_generation(
        &mut self,
        jobs: &mut [Job],
        run: &Context,
        records: &mut Records,
    ) -> Result<(), Error> {
        jobs.iter_mut().for_each(|job| job.individual.rate(job.score(), run.spec.goal));
        let occasion = match self.is_initial() {
            true => self.take_initial(&jobs[0], run)?,
            false => self.take_samples(jobs, run, records)?,
        };
        let Self { leader, progress, judge, emitter, .. } = self;
        let mean = emitter.as_ref().map_or(f64::NAN, |it| it.mean_fitness);
        records.add_generation(Generation { mean, ..census([&*leader].into_iter(), run) });

        let is_record = progress.note(leader, progress.least_gain(self.settings.restart));
        if !run.is_noisy {
            judge.consider(leader, is_record, run);
            return Ok(());
        }
        if self.schedule.is_due(occasion, judge.incumbent.is_some(), run) {
            judge.demand_comparison();
        }
        // A network that the user gave must not be lost, even where no comparison has room.
        if run.generation == 0 && run.start.is_some() {
            judge.install(leader, None);
        }
        Ok(())
    }

    fn take_initial(&mut self, job: &Job, run: &Context) -> Result<Option<Occasion>, Error> {
        let trace = &job.answers[0].inputs;
        let seen = Inputs { moments: trace.moments().clone(), seeds: 1 };
        let (mut emitter, _) = self.new_emitter(seen, run)?;
        if run.start.is_some() {
            emitter.anchor(trace, run)?;
        }
        emitter.mean_fitness = job.score().fitness;
        emitter.witness = (job.individual.clone(), job.seed);
        (self.leader, self.emitter) = (job.individual.clone(), Some(emitter));
        self.progress.restart();
        // A comparison shows what a network that the user gave is worth.
        Ok((run.start.is_some() && self.progress.starts == 1).then_some(Occasion::Leaving))
    }

    fn take_samples(
        &mut self,
        jobs: &[Job],
        run: &Context,
        records: &mut Records,
    ) -> Result<Option<Occasion>, Error> {
        let is_suggested = self.progress.age == 0 && self.suggestion(run)?.is_some();
        let (Some(mut emitter), draw) = (self.emitter.take(), mem::take(&mut self.draw)) else {
            return Ok(None);
        };
        let (jobs, again) =
            jobs.split_at(jobs.len() - 2 * draw.directions.len() * (draw.repeats - 1));
        let (samples, others) = jobs.split_at(2 * draw.directions.len());
        let (is_whole, settings) = (draw.length == 0, self.settings);
        let best = &samples[leader(samples.iter().map(|job| &job.individual))];
        let score = |job: &Job| job.individual.penalised_score;
        emitter.adapt(&draw, samples, again, settings.covariance, run);
        // A prior may be wrong, so its network becomes the mean only if it beats every first sample.
        if is_suggested && samples.iter().all(|job| score(job) < self.leader.penalised_score) {
            emitter.move_to(self.leader.network.clone());
        }
        emitter.observe(samples, samples.len() / draw.group, run);
        if is_whole {
            let scores =
                Scores::default().with(samples.iter().chain(again).map(Job::score), run.spec.goal);
            emitter.mean_fitness = scores.fitness(run.spec.goal);
            if run.is_noisy || score(best) >= emitter.witness.0.penalised_score {
                emitter.witness = (best.individual.clone(), best.seed);
            }
        }
        if let Some(centre) = others.first().filter(|_| run.is_noisy) {
            emitter.note_centre(centre, &samples[..draw.group], settings.covariance.success, run);
        }

        let mutants = draw.rate_mutants(jobs, run);
        let better = (0..mutants.len()).filter(|&index| mutants[index].1.gain > 0.0);
        let adopted = better.max_by(|&a, &b| mutants[a].1.gain.total_cmp(&mutants[b].1.gain));
        if let Some((job, _)) = adopted.map(|index| mutants[index]) {
            emitter.move_to(job.individual.network.clone());
            // Or the next graft would go back to the best sample.
            if !run.is_noisy && score(job) >= emitter.witness.0.penalised_score {
                emitter.witness = (job.individual.clone(), job.seed);
            }
        }
        let leader = match run.is_noisy {
            true => emitter.estimated_centre(&self.leader, run),
            false => jobs[leader(jobs.iter().map(|job| &job.individual))].individual.clone(),
        };

        // A generation is one step of Adapt, which may follow a graft and be followed by a mutant.
        let own = |operator, cost, gain| {
            let operator = run.index_of(operator)?;
            Some((Trial { operator, step: 1.0, live: true, cost, gain, ..Trial::default() }, true))
        };
        let is_grafted = mem::replace(&mut emitter.next, Next::Samples) == Next::Grafted;
        let graft = own(Operator::Graft, Cost::default(), 0.0).filter(|_| is_grafted);
        let cost = jobs[..samples.len() + draw.centres].iter().chain(again).map(Job::cost).sum();
        let gain = finite_or_zero(leader.penalised_score - self.leader.penalised_score);
        let adapt =
            own(Operator::Adapt, cost, gain - adopted.map_or(0.0, |index| mutants[index].1.gain));
        let mutants = mutants.iter().enumerate().map(|(index, it)| (it.1, adopted == Some(index)));
        self.advance_to(leader, graft.into_iter().chain(adapt).chain(mutants), run, records);

        let mean = run.oriented(emitter.mean_fitness) - emitter.repeats.toll();
        let level = if run.is_noisy { mean } else { self.leader.penalised_score };
        let (weights, starts) = (emitter.gaussian.mean.len(), self.progress.starts);
        let stall =
            is_whole.then(|| emitter.stall.note(level, weights, starts, settings.restart, run));
        let occasion = match stall.flatten() {
            Some(response) => {
                emitter.respond(response, &settings, run)?;
                Some(Occasion::Leaving)
            }
            None => emitter.may_solve(others.first(), run).then_some(Occasion::MaySolve),
        };
        if draw.seeks_memory && emitter.next == Next::Samples {
            emitter.graft_memory(samples, &settings, run)?;
        }
        self.emitter = Some(emitter);
        Ok(occasion)
    }

    /// Tallies each trial, and adds those that were kept to the new leader's lineage.
    fn advance_to(
        &mut self,
        leader: Individual,
        trials: impl Iterator<Item = (Trial, bool)>,
        run: &Context,
        records: &mut Records,
    ) {
        let Individual { mut ancestor, mut last_operator, .. } = self.leader;
        self.progress.steps.fade();
        for (trial, is_kept) in trials {
            let change = run.spec.goal.orient(trial.gain);
            let trial = Trial { previous: last_operator, change, ..trial };
            self.progress.tally(&trial, f64::from(is_kept && trial.gain > 0.0), records);
            if is_kept {
                records.lineage.extend(&mut ancestor, &trial, run.generation);
                last_operator = Some(trial.operator);
            }
        }
        self.leader = Individual { ancestor, last_operator, ..leader };
        self.progress.age += 1;
    }
}
