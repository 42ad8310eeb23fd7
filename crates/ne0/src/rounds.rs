//! The two kinds of round. Each gathers all its scores before it changes the state, so a round
//! that fails, or that was only asked about, leaves no trace.

use crate::{
    Error, Evolution, StopReason,
    breeding::Breeding,
    champion::{Champion, mean_scores},
    individual::{Individual, leader, merit},
    judge::Judge,
    random::{Purpose, seed_for},
    records::Cost,
};

impl Evolution {
    pub(crate) fn generation(&mut self, judge: &Judge<'_>) -> Result<(), Error> {
        let Self { config, state, policy, children, workers, .. } = self;
        let founders = state.needs_founders(config);
        policy.revise(config, state);
        for child in children.iter_mut() {
            child.trials.clear();
            child.cost = Cost::default();
        }
        let penalty = state.penalty(config);
        let breeding =
            Breeding { config, state, policy, penalty, formula: self.formula.as_deref(), judge };
        let mut cost = Cost::default();
        if founders {
            breeding.found(children, workers)?;
        } else {
            cost = breeding.breed(children, workers)?;
        }
        children.iter().for_each(|child| cost.add(child.cost));

        // Only a leader that sets a record for its population can be a new champion.
        let best_slot = leader(children.iter().map(|child| &child.individual));
        let best = Some(&children[best_slot].individual);
        let record = if founders { f64::NEG_INFINITY } else { state.attempt.record };
        let challenger = best.filter(|best| best.merit > record || best.score.solved);
        let challenger = challenger.filter(|_| !state.spec.noisy || state.champion.is_none());
        let validation = match challenger {
            Some(best) if config.validation && !state.spec.noisy => {
                judge.validate(&best.evaluator)?
            }
            _ => None,
        };
        validation.into_iter().for_each(|fitness| cost.count(fitness.into()));
        let holder = state.champion.as_ref();
        let crowned = challenger.is_some_and(|best| {
            holder.is_none_or(|holder| holder.yields_to(best, validation, state.spec.goal))
        });
        judge.confirm()?;
        if matches!(judge, Judge::Asking(_)) {
            return Ok(());
        }

        state.accept(children, founders, config);
        if crowned {
            let individual = state.population[best_slot].clone();
            tracing::debug!(
                generation = state.generations,
                individual.score.fitness,
                "new best network"
            );
            state.champion = Some(Champion { individual, validation });
        }
        state.duel_due =
            state.spec.noisy && state.generations.is_multiple_of(config.noise.duel_every);
        state.conclude(cost, policy.learned_odds(config));
        Ok(())
    }

    /// The champion meets the population's leader on fresh seeds. In the last duel of a run, the
    /// winner's figure then comes from further seeds that decided nothing.
    pub(crate) fn duel(
        &mut self,
        judge: &Judge<'_>,
        last: Option<StopReason>,
    ) -> Result<(), Error> {
        let Self { config, state, workers, .. } = self;
        let leader = &state.population[leader(&state.population)];
        let holder = state.champion.as_ref().map_or(leader, |champion| &champion.individual);
        let both = [holder, leader];
        let contestants = &both[..if holder.network == leader.network { 1 } else { 2 }];
        let mut cost = Cost::default();
        let mut scores = |purpose, first: usize, count: usize| {
            let seeds: Vec<u64> = (first..first + count)
                .map(|slot| seed_for(state.seed, purpose, state.generations, slot))
                .collect();
            mean_scores(contestants, &seeds, judge, workers, &mut cost)
        };
        let count = config.noise.duel_seeds;
        let duel = scores(Purpose::Duel, if last.is_some() { count } else { 0 }, count)?;
        let rank = |index: usize| (duel[index].solved, merit(duel[index].fitness, state.spec.goal));
        let winner = usize::from(rank(duel.len() - 1) > rank(0));
        // Both are scored, since a round cannot wait to see its own result.
        let score = if last.is_some() {
            scores(Purpose::Verdict, 0, config.noise.final_seeds)?[winner]
        } else {
            duel[winner]
        };
        judge.confirm()?;
        if matches!(judge, Judge::Asking(_)) {
            return Ok(());
        }

        let champion = Champion {
            individual: Individual { score, ..contestants[winner].clone() },
            validation: None,
        };
        match last {
            Some(reason) => state.verdict = Some((champion, cost, reason)),
            None => {
                if score.fitness.is_finite() {
                    state.champion = Some(champion);
                }
                state.cost.add(cost);
                state.duel_due = false;
            }
        }
        Ok(())
    }
}
