//! The covariance search.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use ann_graph::{Evaluator, Goal::*, Network, Score, Spec, Task, TaskError};
use ne0::{Answer, Config, Evolution, Operator, Outcome, StopReason};
use rand::prelude::*;
use rand_pcg::Pcg64Mcg;
use tasks::{DoublePole, Xor};

use crate::{Custom, custom, lasting, run};

/// Steers a drifting point to 0, which it sees as `offset + unit * position`.
struct Drift {
    offset: f32,
    unit: f32,
    steps: AtomicU64,
}

const HORIZON: u64 = 100;

impl Drift {
    fn new(offset: f32, unit: f32) -> Self {
        Self { offset, unit, steps: AtomicU64::new(0) }
    }

    fn within(&self, steps: u64) -> Config {
        let mut config = Config::adaptive(&self.spec());
        config.stop.steps = Some(steps);
        config
    }
}

impl Task for Drift {
    fn spec(&self) -> Spec {
        Spec {
            noisy: true,
            bounds: Some([-1.0, 1.0]),
            episodes: Some(1),
            horizon: Some(HORIZON),
            normalise: true,
            ..Spec::new(2, 1, Maximise)
        }
    }

    fn score(&self, network: &mut Evaluator, seed: u64) -> Result<Score, TaskError> {
        Ok(self.play(network, seed, HORIZON)?.iter().sum::<f64>().into())
    }

    fn play(&self, network: &mut Evaluator, seed: u64, steps: u64) -> Result<Vec<f64>, TaskError> {
        let (mut rng, mut position) = (Pcg64Mcg::seed_from_u64(seed), 0.0);
        self.steps.fetch_add(steps, Relaxed);
        let step = |_| {
            // The second input means nothing.
            let seen = [self.offset + self.unit * position, rng.random_range(-1.0..1.0)];
            position += 0.3 * network.settle(&seen)?[0] + rng.random_range(-0.2..0.2);
            position = position.clamp(-1.0, 1.0);
            Ok(-f64::from(position.abs()))
        };
        (0..steps).map(step).collect()
    }
}

fn tries(outcome: &Outcome, operator: Operator) -> u64 {
    outcome.tallies.sum(|_, _, of| of == operator).tries
}

#[test]
fn structure_grows_only_where_weights_will_not_do() {
    let mut runs = (0..10).map(|seed| run(&Xor, Config::adaptive(&Xor.spec()), seed));
    let xor = runs.find(|outcome| outcome.restarts == 0).unwrap();
    assert!(xor.solved && !xor.network.hidden().is_empty());
    let log: Vec<Operator> = xor.lineage.iter().map(|entry| entry.operator).collect();
    assert!(log[0] == Operator::Adapt && log.contains(&Operator::Graft), "{log:?}");
    // The log's changes lead from the founder to the winner.
    let gained: f64 = xor.lineage.iter().map(|entry| entry.change).sum();
    assert!((xor.history[0].best + gained - xor.fitness).abs() < 1e-9);

    let line = custom(Minimise, |network, _| {
        let error = |x: f32| network.settle(&[x, x * x]).map(|it| it[0] - (300.0 + 100.0 * x));
        Ok([-1.0, 0.0, 0.5, 2.0]
            .map(error)
            .into_iter()
            .map(|it| libm::pow(it.unwrap().into(), 2.0))
            .sum())
    });
    let mut config = Config::adaptive(&line.spec());
    config.stop.target = Some(0.01);
    let runs: Vec<Outcome> = (0..10).map(|seed| run(&line, config.clone(), seed)).collect();
    assert!(runs.iter().all(|it| it.solved && it.evaluations < 5_000));
    let sizes: Vec<usize> = runs.iter().map(|it| it.network.edges().len()).collect();
    assert!(sizes.iter().filter(|&&edges| edges == 2).count() >= 7, "{sizes:?}");
}

#[test]
fn a_winner_that_was_pruned_for_one_target_is_pruned_anew_for_a_harder_one() {
    // A founder has three edges and scores 0. Any sample scores 3, and each edge less costs 1.
    let founder = std::sync::OnceLock::new();
    let task = custom(Maximise, |network, _| {
        let output = network.settle(&[1.0, 2.0])?[0];
        let is_founder = output == *founder.get_or_init(|| output);
        Ok(if is_founder { 0.0 } else { network.size().edges as f64 })
    });
    let mut config = Config::adaptive(&task.spec());
    config.stop.target = Some(1.0);
    let mut evolution = Evolution::new(task.spec(), config.clone(), 1).unwrap();
    assert_eq!(evolution.run(&task).unwrap().fitness, 1.0);
    config.stop.target = Some(2.0);
    let resumed = Evolution::resume(config, evolution.state().clone()).unwrap().run(&task).unwrap();
    assert_eq!((resumed.solved, resumed.fitness), (true, 2.0));
}

#[test]
fn the_pole_takes_a_few_hundred_evaluations() {
    let pole = DoublePole { steps: 2_000, ..DoublePole::default() };
    let runs = (100..120).map(|seed| run(&pole, Config::adaptive(&pole.spec()), seed));
    let mut costs: Vec<u64> = runs.filter(|it| it.solved).map(|it| it.evaluations).collect();
    costs.sort_unstable();
    assert!(costs.len() == 20 && costs[10] < 350, "{costs:?}");
}

#[test]
fn the_units_of_the_inputs_do_not_matter() {
    // The best controller cancels the last step's drift, which leaves a mean distance of 0.1.
    for (offset, unit) in [(0.0, 1.0), (0.0, 1e-4), (0.0, 1e6), (5_000.0, 10.0)] {
        let task = Drift::new(offset, unit);
        let outcome = run(&task, task.within(100_000), 1);
        assert!(outcome.fitness > -11.5, "{offset} {unit}: {}", outcome.fitness);
    }
}

#[test]
fn a_budget_of_steps_holds_all_that_was_played() {
    for budget in [5_000, 40_000] {
        let task = Drift::new(0.0, 1.0);
        let outcome = run(&task, task.within(budget), 1);
        let played = task.steps.into_inner();
        assert_eq!((outcome.steps, outcome.stopped), (Some(played), Some(StopReason::Steps)));
        assert!((budget * 3 / 4..=budget).contains(&played), "{played}");
        assert!(played < outcome.evaluations * HORIZON || budget == 5_000, "some were cut short");
    }
    let mut config = Config::adaptive(&Xor.spec());
    config.stop.steps = Some(100);
    assert!(Evolution::new(Xor.spec(), config, 1).is_err());
}

#[test]
fn answers_and_a_resume_after_every_round_make_the_same_run() {
    let task = Drift::new(3.0, 2.0);
    let mut config = task.within(150_000);
    crate::covariance(&mut config).restart.patience = 2;
    let whole = run(&task, config.clone(), 2);
    assert!(tries(&whole, Operator::Graft) > 0 && tries(&whole, Operator::Prune) > 0);

    let mut evolution = Evolution::new(task.spec(), config.clone(), 2).unwrap();
    let play = |evolution: &mut Evolution| {
        let answer = |candidate: ne0::Candidate| {
            let mut network = Evaluator::new(&candidate.network);
            network.watch_inputs();
            let steps = candidate.horizon.unwrap_or(HORIZON);
            let rewards = task.play(&mut network, candidate.seed, steps).unwrap();
            let mut answer = Answer::from(Score::from(rewards.iter().sum::<f64>()));
            (answer.steps, answer.rewards, answer.inputs) = (steps, rewards, network.take_inputs());
            answer
        };
        let answers = evolution.ask().unwrap().into_iter().map(answer).collect();
        evolution.answer(answers).unwrap();
    };
    // A resume measures a noisy winner afresh, so the rounds at the end are left unbroken.
    while evolution.state().latest().is_none_or(|it| it.generation < whole.generations) {
        play(&mut evolution);
        evolution = Evolution::resume(config.clone(), crate::stored(evolution.state())).unwrap();
        play(&mut evolution);
    }
    while evolution.stopped().is_none() {
        play(&mut evolution);
    }
    assert_eq!(evolution.outcome().unwrap(), whole);
}

#[test]
fn a_rare_failure_keeps_a_network_from_counting_as_solved() {
    // One episode in twelve fails whatever the network does, so the mean is 917 at best.
    let spec = Spec { noisy: true, threshold: Some(975.0), ..Spec::new(1, 1, Maximise) };
    let task = Custom(spec, |network: &mut Evaluator, seed: u64| {
        Ok(1000.0 * f64::from(network.settle(&[1.0])?[0] > 1.0 && !seed.is_multiple_of(12)))
    });
    let mut config = Config::adaptive(&spec);
    config.stop.evaluations = Some(5_000);
    for seed in 0..10 {
        assert_eq!(run(&task, config.clone(), seed).stopped, Some(StopReason::Evaluations));
    }
    let reachable = Custom(Spec { threshold: Some(800.0), ..spec }, task.1);
    let outcome = run(&reachable, config, 1);
    assert!(outcome.solved && outcome.stopped == Some(StopReason::Solved));
}

#[test]
fn thousands_of_weights_are_searched_too() {
    let spec = Spec::new(300, 10, Minimise);
    let task = Custom(spec, |network: &mut Evaluator, _| {
        Ok(network.settle(&[1.0; 300])?.iter().map(|it| f64::from((it - 3.0).abs())).sum())
    });
    let outcome = run(&task, lasting(Config::adaptive(&spec), 40), 1);
    assert!(outcome.fitness < outcome.history[0].best / 4.0, "{}", outcome.fitness);
}

#[test]
fn a_mutant_that_beats_the_samples_moves_the_search() {
    // No sample of a linear network can tell that a node would be rewarded.
    let task = custom(Maximise, |network, _| Ok(network.size().nodes.min(7) as f64));
    let mut config = lasting(Config::adaptive(&task.spec()), 30);
    config.operators = vec![Operator::Adapt];
    let mut evolution = Evolution::new(task.spec(), config, 1).unwrap();
    let add = |network: &mut Network, _| -> Result<(), TaskError> {
        let node = network.add_node(ann_graph::Activation::Tanh)?;
        Ok(network.add_edge(node, network.output(0), 1.0)?)
    };
    evolution.add_operator("add", add).unwrap();
    let outcome = evolution.run(&task).unwrap();
    let own = outcome.lineage.iter().filter(|it| it.operator == Operator::Own("add"));
    assert_eq!((outcome.fitness, own.map(|it| it.change).collect()), (7.0, vec![1.0; 3]));
}

#[test]
fn a_run_says_when_it_has_learned_nothing() {
    let spec = Spec { noisy: true, ..Spec::new(2, 1, Maximise) };
    let barren = Custom(spec, |_: &mut Evaluator, _| Ok(0.0));
    let flat = custom(Maximise, |_, _| Ok(1.0));
    for task in [&barren as &dyn Task, &flat] {
        assert!(run(task, lasting(Config::adaptive(&task.spec()), 30), 1).learned_nothing);
    }
    let drift = Drift::new(0.0, 1.0);
    assert!(!run(&drift, drift.within(30_000), 1).learned_nothing);
}

#[test]
fn a_simulator_that_runs_lost_episodes_on_does_not_set_the_scale() {
    let spec = Spec { horizon: None, ..Drift::new(0.0, 1.0).spec() };
    // The point is unstable, and lost past ±1. It then runs off to thousands.
    let task = Custom(spec, |network: &mut Evaluator, seed| {
        let (mut position, mut held) = (0.1 * crate::luck(0.0, seed) as f32, 0.0);
        for _ in 0..HORIZON {
            position = 1.1 * position + 0.3 * network.settle(&[position, 0.0])?[0];
            held += f64::from(1.0 - position.abs()).max(0.0);
        }
        Ok(held)
    });
    let outcome = run(&task, lasting(Config::adaptive(&spec), 60), 100);
    let (_, deviation) = outcome.inputs.unwrap().columns().next().unwrap();
    assert!(deviation < 1.0 && outcome.fitness > 98.0, "{deviation} {}", outcome.fitness);
}
