//! What is asked of a task, and what that is counted as.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use ann_graph::{Batched, Evaluator, Goal::Minimise, Score, Spec, Task, TaskError};
use ne0::{Config, Error, Evolution};
use tasks::{Ant, DoublePole};

use crate::{PRESETS, custom, lasting, noisy_product, product_error, run};

/// Scores only whole rounds, and counts them.
struct AtOnce<'a>(&'a dyn Task, AtomicU64);

impl Task for AtOnce<'_> {
    fn spec(&self) -> Spec {
        self.0.spec()
    }

    fn score(&self, _: &mut Evaluator, _: u64) -> Result<Score, TaskError> {
        Err("one at a time".into())
    }

    fn batched(&self) -> Option<&dyn Batched> {
        Some(self)
    }
}

impl Batched for AtOnce<'_> {
    fn score_all(
        &self,
        networks: &mut [Evaluator],
        seeds: &[u64],
    ) -> Result<Vec<Score>, TaskError> {
        self.1.fetch_add(1, Relaxed);
        networks.iter_mut().zip(seeds).map(|(network, &seed)| self.0.score(network, seed)).collect()
    }
}

#[test]
fn a_task_that_scores_whole_rounds_makes_the_same_run() {
    for preset in PRESETS {
        for task in [&Ant::default() as &dyn Task, &noisy_product()] {
            let (at_once, config) =
                (AtOnce(task, AtomicU64::new(0)), lasting(preset(&task.spec()), 30));
            assert_eq!(run(&at_once, config.clone(), 3), run(task, config, 3));
            // Under noise, duels and the rounds at the end come on top.
            assert!((31..=60).contains(&at_once.1.into_inner()));
        }
    }
}

#[test]
fn simulator_steps_are_counted_in_all_and_by_operator() {
    /// A pole falls in the step after the last that it survives.
    struct Metered(DoublePole, AtomicU64);

    impl Task for Metered {
        fn spec(&self) -> Spec {
            self.0.spec()
        }

        fn score(&self, network: &mut Evaluator, seed: u64) -> Result<Score, TaskError> {
            let score = self.0.score(network, seed)?;
            self.1.fetch_add(score.fitness as u64 + u64::from(!score.solved), Relaxed);
            Ok(score)
        }
    }

    let steps = |generations| {
        let task = Metered(DoublePole { steps: 500, ..DoublePole::default() }, AtomicU64::new(0));
        let outcome = run(&task, lasting(Config::paper(&task.spec()), generations), 1);
        assert_eq!(outcome.steps, Some(task.1.load(Relaxed)));
        (task.1.into_inner(), outcome.tallies.sum(|_, _, _| true).steps)
    };
    let ((founders, _), (all, of_operators)) = (steps(0), steps(40));
    assert_eq!(all, founders + of_operators);
}

#[test]
fn noise_that_was_not_declared_is_found() {
    let calls = AtomicU64::new(0);
    let task = custom(Minimise, |network, _| {
        let luck = (calls.fetch_add(1, Relaxed) * 7919 % 101) as f64 / 50.0 - 1.0;
        Ok(product_error(network) + luck)
    });
    for preset in PRESETS {
        let mut config = lasting(preset(&task.spec()), 200);
        (config.stop.when_solved, config.stop.target) = (true, Some(-0.5));
        let mut evolution = Evolution::new(task.spec(), config, 1).unwrap();
        evolution.set_parallel(false);
        let before = calls.load(Relaxed);
        let outcome = evolution.run(&task).unwrap();
        let true_fitness = product_error(&mut Evaluator::new(&outcome.network));
        assert!(outcome.found_noise && !outcome.solved && outcome.generations == 200);
        assert!((outcome.fitness - true_fitness).abs() < 0.05);
        assert_eq!(outcome.evaluations, calls.load(Relaxed) - before);
    }
    let steady = custom(Minimise, |network, _| Ok(product_error(network)));
    assert!(!run(&steady, lasting(Config::adaptive(&steady.spec()), 40), 1).found_noise);
}

#[test]
fn rare_noise_is_found_before_it_is_called_solved_and_a_rare_nan_loses_nothing() {
    for bad_luck in [5.0, f64::NAN] {
        let calls = AtomicU64::new(1);
        let task = custom(Minimise, |network, _| {
            let is_unlucky = calls.fetch_add(1, Relaxed).is_multiple_of(29);
            Ok(product_error(network) + if is_unlucky { bad_luck } else { 0.0 })
        });
        let mut config = lasting(Config::paper(&task.spec()), 20);
        (config.stop.when_solved, config.stop.target) = (true, Some(1e6));
        let outcome = run(&task, config, 1);
        let clean = product_error(&mut Evaluator::new(&outcome.network));
        let expected = clean + if bad_luck.is_nan() { 0.0 } else { bad_luck / 29.0 };
        assert!(outcome.found_noise && (outcome.fitness - expected).abs() < 0.05);
    }
}

#[test]
fn a_resume_never_reports_another_tasks_score() {
    let (before, after) = (
        custom(Minimise, |network, _| Ok(product_error(network))),
        custom(Minimise, |network, _| Ok(product_error(network) + 16.0)),
    );
    for noisy in [false, true] {
        for generations in [10, 20] {
            let spec = Spec { noisy, ..before.spec() };
            let config = |generations| lasting(Config::adaptive(&spec), generations);
            let mut first = Evolution::new(spec, config(10), 1).unwrap();
            first.run(&before).unwrap();
            let mut second = Evolution::resume(config(generations), first.state().clone()).unwrap();
            match second.run(&after) {
                Ok(outcome) => {
                    let own = product_error(&mut Evaluator::new(&outcome.network)) + 16.0;
                    assert!(noisy && (outcome.fitness - own).abs() < 1e-9);
                }
                Err(error) => {
                    assert!(!noisy && matches!(error, Error::TaskChanged { .. }));
                    assert!(second.outcome().is_err());
                }
            }
        }
    }
}

#[test]
fn a_trace_of_another_width_is_refused() {
    let spec = Spec::new(2, 1, Minimise);
    let mut evolution = Evolution::new(spec, Config::adaptive(&spec), 1).unwrap();
    let mut answer = ne0::Answer::from(Score::from(1.0));
    answer.inputs.add(&[0.5]);
    let answers = vec![answer; evolution.ask().unwrap().len()];
    assert!(evolution.answer(answers).unwrap_err().to_string().contains("expected 2 inputs"));
}
