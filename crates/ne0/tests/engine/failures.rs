//! A score that is not finite is a failure, and no winner hides one.

use ann_graph::{Evaluator, Goal, Goal::*, Network, Spec, Task};
use ne0::{Config, Evolution, Outcome, StopReason};

use crate::{
    Custom, PRESETS, covariance, lasting, luck, noisy, product_error, run, stored, tournaments,
};

fn speed(network: &mut Evaluator) -> f64 {
    network.settle(&[1.0]).unwrap()[0].into()
}

/// A lap takes 2 − speed. Grip is uniform from 0.7 to 1.2, and a car that is faster than that crashes.
fn track(goal: Goal, crash: f64) -> impl Task {
    let spec = Spec { noisy: true, ..Spec::new(1, 1, goal) };
    Custom(spec, move |network: &mut Evaluator, seed| {
        let (speed, grip) = (speed(network), 0.95 + 0.25 * luck(0.0, seed));
        Ok(if speed > grip { crash } else { goal.orient(speed - 2.0 + 0.02 * luck(1.0, seed)) })
    })
}

fn crash_rate(network: &Network) -> f64 {
    (2.0 * speed(&mut Evaluator::new(network)) - 1.4).clamp(0.0, 1.0)
}

fn aiming_at(lap: f64, mut config: Config, goal: Goal) -> Config {
    (config.stop.target, config.stop.evaluations) = (Some(goal.orient(-lap)), Some(8_000));
    config
}

#[test]
fn only_a_network_that_does_not_crash_solves_the_task() {
    let kinds = [(Minimise, f64::INFINITY), (Maximise, f64::NAN), (Maximise, f64::INFINITY)];
    // `paper` asks for 120 seeds without a crash, and `adaptive` for 600.
    for (preset, (most, least)) in PRESETS.into_iter().zip([(0.04, 6), (0.01, 11), (0.01, 11)]) {
        let mut solved = 0;
        for (seed, (goal, crash)) in (100..112).zip(kinds.into_iter().cycle()) {
            let task = track(goal, crash);
            let outcome = run(&task, aiming_at(1.4, preset(&task.spec()), goal), seed);
            let rate = crash_rate(&outcome.network);
            assert!(!outcome.solved || (rate < most && outcome.failures == Some(0.0)), "{rate}");
            assert!(outcome.solved || outcome.stopped != Some(StopReason::Solved));
            solved += usize::from(outcome.solved);
        }
        assert!(solved >= least, "{solved}");
    }
}

#[test]
fn a_target_that_only_crashing_reaches_is_not_solved_and_a_safe_network_wins() {
    for preset in [tournaments, Config::adaptive] {
        let task = track(Minimise, f64::INFINITY);
        let crashes = (100..120).map(|seed| {
            let outcome = run(&task, aiming_at(1.2, preset(&task.spec()), Minimise), seed);
            assert!(!outcome.solved && outcome.fitness < 1.4, "{seed}");
            crash_rate(&outcome.network)
        });
        // The target takes a rate of 20%.
        let rate = crashes.sum::<f64>() / 20.0;
        assert!(rate < 0.02, "{rate}");
    }
}

#[test]
fn failures_that_no_network_avoids_are_reported_and_hide_no_gain() {
    for (preset, rate) in PRESETS.into_iter().flat_map(|it| [(it, 0.05), (it, 0.7)]) {
        let task = Custom(noisy(), |network: &mut Evaluator, seed| {
            let error = product_error(network);
            Ok(if luck(error, seed) < 2.0 * rate - 1.0 { f64::NAN } else { error })
        });
        let mut config = lasting(preset(&noisy()), 150);
        (config.stop.when_solved, config.stop.target) = (true, Some(1e6));
        let outcome = run(&task, config, 100);
        let error = product_error(&mut Evaluator::new(&outcome.network));
        assert!(!outcome.solved && (outcome.fitness - error).abs() < 1e-9);
        // Three standard errors of a share among 100.
        let miss = outcome.failures.unwrap() - rate;
        assert!(miss.abs() < 0.3 * (rate * (1.0 - rate)).sqrt(), "{miss}");
        // The best constant has an error of 4.
        assert!(rate > 0.5 || error < 3.5, "{error}");
    }
}

#[test]
fn the_interval_holds_the_true_fitness_95_times_in_100() {
    let task = crate::noisy_product();
    for final_seeds in [3, 100] {
        let mut config = lasting(Config::adaptive(&noisy()), 2);
        covariance(&mut config).noise.final_seeds = final_seeds;
        let holds = |seed: &u64| {
            let outcome = run(&task, config.clone(), *seed);
            let [low, high] = outcome.interval.unwrap();
            (low..=high).contains(&product_error(&mut Evaluator::new(&outcome.network)))
        };
        let count = (100..500).filter(holds).count();
        assert!((360..=392).contains(&count), "{count}");
    }
}

#[test]
fn a_resume_in_any_round_changes_nothing() {
    let task = track(Maximise, f64::NAN);
    for (preset, lap) in [tournaments, Config::adaptive].into_iter().zip([1.2, 1.32]) {
        let mut config = aiming_at(lap, preset(&task.spec()), Maximise);
        config.stop.evaluations = Some(2_000);
        let text = |outcome: Outcome| format!("{outcome:?}");
        let whole = text(run(&task, config.clone(), 100));
        let mut evolution = Evolution::new(task.spec(), config.clone(), 100).unwrap();
        for round in 0.. {
            evolution.step(&task).unwrap();
            let is_over = evolution.stopped().is_some();
            if round % 7 == 0 || evolution.progress() == 1.0 || is_over {
                let state = stored(evolution.state());
                let mut resumed = Evolution::resume(config.clone(), state).unwrap();
                assert!(!is_over || text(resumed.outcome().unwrap()) == whole);
                assert!(text(resumed.run(&task).unwrap()) == whole, "{round}");
            }
            if is_over {
                break;
            }
        }
    }
}

#[test]
fn a_limit_on_failures_is_kept_and_is_made_use_of() {
    let task = track(Minimise, f64::NAN);
    let rates = [0.02, 0.3].map(|limit| {
        let mut config = Config::adaptive(&task.spec());
        (covariance(&mut config).max_failures, config.stop.evaluations) =
            (Some(limit), Some(30_000));
        let outcome = run(&task, config, 100);
        assert!(outcome.fresh_scores.len() as f64 >= 6.0 / limit - 1.0);
        crash_rate(&outcome.network)
    });
    assert!(rates[0] <= 0.02 && (0.04..=0.3).contains(&rates[1]), "{rates:?}");
}
