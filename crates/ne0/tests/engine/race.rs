//! The winner is never clearly worse than the start, a constant, or an earlier winner.

use ann_graph::{Activation, Evaluator, Goal::*, Network, Spec, Task};
use ne0::{Config, Evolution};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::{Custom, custom, lasting, luck, noisy, run, tournaments};

const ADAPTIVE: [fn(&Spec) -> Config; 2] = [tournaments, Config::adaptive];

/// How far the network is from `2x − y`, up to 1.
fn miss(network: &mut Evaluator) -> f64 {
    let points = [[1.0, 0.0], [0.0, 1.0], [-1.0, 1.0], [0.5, -1.0]];
    let errors = points.map(|[x, y]| (network.settle(&[x, y]).unwrap()[0] - (2.0 * x - y)).abs());
    libm::tanh(errors.iter().copied().map(f64::from).sum::<f64>() / 8.0)
}

fn true_miss(network: &Network) -> f64 {
    miss(&mut Evaluator::new(network))
}

/// One score says almost nothing, as in a game of cards. Each is a simulator step.
fn gamble() -> impl Task {
    Custom(Spec { episodes: Some(1), ..noisy() }, |network: &mut Evaluator, seed| {
        let miss = miss(network);
        Ok(miss + 2.0 * luck(miss, seed))
    })
}

#[test]
fn a_good_start_is_not_lost_on_any_budget() {
    let mut start = Network::new(2, 1, Activation::Linear).unwrap();
    for (input, weight) in [2.0, -1.0].into_iter().enumerate() {
        start.add_edge(start.input(input), start.output(0), weight).unwrap();
    }
    let task = gamble();
    for preset in ADAPTIVE {
        for (seed, steps) in (100..124).zip([200, 1_000, 20_000].into_iter().cycle()) {
            let mut config = preset(&task.spec());
            config.stop.steps = Some(steps);
            let mut evolution = Evolution::new(task.spec(), config, seed).unwrap();
            evolution.start_from(start.clone()).unwrap();
            let outcome = evolution.run(&task).unwrap();
            assert!(true_miss(&outcome.network) < 0.05, "{seed}: {}", true_miss(&outcome.network));
        }
    }
}

#[test]
fn a_bad_start_is_improved_on() {
    let task = gamble();
    for preset in ADAPTIVE {
        let mut start = Network::new(2, 1, Activation::Linear).unwrap();
        start.add_edge(start.input(0), start.output(0), 0.1).unwrap();
        start.add_edge(start.input(1), start.output(0), 0.1).unwrap();
        let mut evolution = Evolution::new(task.spec(), preset(&task.spec()), 100).unwrap();
        evolution.start_from(start.clone()).unwrap();
        let outcome = evolution.run(&task).unwrap();
        assert!(true_miss(&outcome.network) < true_miss(&start) / 2.0 && !outcome.learned_nothing);
    }
}

#[test]
fn the_winner_is_about_as_good_as_any_that_the_run_has_held() {
    let task = gamble();
    for preset in ADAPTIVE {
        for seed in 100..110 {
            let mut config = preset(&task.spec());
            config.stop.evaluations = Some(30_000);
            let (mut evolution, mut best) =
                (Evolution::new(task.spec(), config, seed).unwrap(), f64::MAX);
            while evolution.stopped().is_none() {
                evolution.step(&task).unwrap();
                best = best.min(true_miss(evolution.winner().unwrap()));
            }
            // The mean of 100 scores has a standard error of 0.115.
            let last = true_miss(evolution.winner().unwrap());
            assert!(last < best + 0.15, "{seed}: {last} {best}");
        }
    }
}

#[test]
fn a_constant_wins_where_the_search_finds_nothing_as_good() {
    // Only always choosing the last of three is paid, and no other choice gives a hint of that.
    let pays = |network: &mut Evaluator| {
        let is_last = |step: u8| {
            let x = 50.0 * f32::from(step);
            let row = [libm::sinf(x), libm::cosf(3.0 * x)].map(|it| 1e4 * it);
            let scores = network.settle(&row).unwrap();
            scores[2] > scores[0].max(scores[1])
        };
        f64::from((0..40).all(is_last))
    };
    for (preset, noisy) in ADAPTIVE.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let spec = Spec { noisy, classes: true, ..Spec::new(2, 3, Maximise) };
        let task = Custom(spec, |network: &mut Evaluator, seed| {
            Ok(pays(network) + f64::from(noisy) * luck(0.0, seed))
        });
        let outcome = run(&task, lasting(preset(&spec), 12), 100);
        assert_eq!(pays(&mut Evaluator::new(&outcome.network)), 1.0);
        assert!(outcome.learned_nothing);
    }
}

#[test]
fn avoiding_the_harm_that_random_networks_do_is_not_learning() {
    // Any move costs, and nothing gains.
    let cost = |network: &mut Evaluator| f64::from(network.settle(&[1.0, -2.0]).unwrap()[0].abs());
    let shaky =
        Custom(noisy(), |network: &mut Evaluator, seed| Ok(cost(network) + luck(0.0, seed)));
    let steady = custom(Minimise, |network, _| Ok(cost(network)));
    for (preset, task) in
        ADAPTIVE.into_iter().flat_map(|it| [(it, &shaky as &dyn Task), (it, &steady)])
    {
        assert!(run(task, lasting(preset(&task.spec()), 40), 100).learned_nothing);
    }
}

#[test]
fn wild_or_failing_first_networks_do_not_hide_what_was_learned() {
    for wild in [1e9, f64::INFINITY] {
        let task = Custom(noisy(), |network: &mut Evaluator, seed| {
            let miss = miss(network);
            Ok(if miss > 0.75 { wild } else { miss + 0.1 * luck(miss, seed) })
        });
        for seed in 100..110 {
            let outcome = run(&task, lasting(Config::adaptive(&noisy()), 100), seed);
            assert!(true_miss(&outcome.network) < 0.2 && !outcome.learned_nothing, "{seed}");
        }
    }
}

#[test]
fn the_boldest_safe_constant_is_not_lost_to_one_whose_failures_show_late() {
    // More is better, and past 0.5 it fails up to 15% of the time.
    let act = |network: &mut Evaluator, x: f32| {
        f64::from(network.settle(&[x, 0.0]).unwrap()[0].clamp(-1.0, 1.0))
    };
    let spec = Spec { episodes: Some(1), bounds: Some([-1.0, 1.0]), goal: Maximise, ..noisy() };
    let task = Custom(spec, move |network: &mut Evaluator, seed| {
        let mut rng = Pcg64::seed_from_u64(seed);
        let action = act(network, rng.random_range(-1.0..1.0));
        let fails = rng.random::<f64>() < 0.3 * (action - 0.5);
        Ok(if fails { f64::NAN } else { action + rng.random_range(-0.2..0.2) })
    });
    for seed in 100..124 {
        let mut config = Config::adaptive(&spec);
        config.stop.steps = Some(4_000);
        let outcome = run(&task, config, seed);
        let network = &mut Evaluator::new(&outcome.network);
        let actions = Vec::from_iter((-10..=10_i8).map(|x| act(network, f32::from(x) / 10.0)));
        let mean = actions.iter().sum::<f64>() / 21.0;
        assert!((0.45..=0.55).contains(&mean) && outcome.learned_nothing, "{seed}: {actions:?}");
    }
}

#[test]
fn a_handful_of_scores_proves_no_solution() {
    let task = gamble();
    for seed in 100..120 {
        let mut config = Config::adaptive(&task.spec());
        // No network's true score is below 0.
        (config.stop.steps, config.stop.target) = (Some(60), Some(-0.01));
        assert!(!run(&task, config, seed).solved, "{seed}");
    }
}
