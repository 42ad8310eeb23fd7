use std::sync::{
    Mutex,
    atomic::{AtomicU64, Ordering::Relaxed},
};

use ann_graph::{Activation, Evaluator, Goal::*, Network, Spec, Task};
use ne0::{Config, Error, Evolution, Mutations, Operator, StopReason};
use tasks::Xor;

use crate::{
    PRESETS, black_box, custom, lasting, product_error, rings, run, tournament, tournaments,
};

#[test]
fn the_winner_is_the_best_individual_ever_and_scores_the_same_pruned() {
    let task = custom(Minimise, |network, _| Ok(product_error(network)));
    let outcome = run(&task, lasting(Config::paper(&task.spec()), 150), 1);
    let best = outcome.history.iter().map(|generation| generation.leader).fold(f64::MAX, f64::min);
    assert_eq!(outcome.fitness, best);
    assert_eq!(product_error(&mut Evaluator::new(&outcome.network)), best);
    assert_eq!(outcome.network, outcome.network.pruned());
}

#[test]
fn with_validation_rows_the_winner_is_the_best_on_those() {
    let data = rings();
    let outcome = run(&data, lasting(Config::adaptive(&black_box(&data)), 4000), 1);
    let mut winner = Evaluator::new(&outcome.network);
    assert_eq!(data.validate(&mut winner).unwrap(), outcome.validation);
    assert_eq!(data.score(&mut winner, 0).unwrap().fitness, outcome.fitness);
    assert!(outcome.history.is_sorted_by(|a, b| a.validation >= b.validation));
    // Seeds give 10% to 30% on the 30 test rows, and a network that misses the rings about 43%.
    assert!(data.test_error(&mut winner).unwrap().unwrap() < 35.0);
}

#[test]
fn the_log_accounts_for_the_whole_change_from_a_founder() {
    let task = custom(Minimise, |network, _| Ok(product_error(network)));
    let mut founder = Network::new(2, 1, Activation::Linear).unwrap();
    founder.add_edge(founder.input(0), founder.output(0), 3.0).unwrap();
    for preset in PRESETS {
        // Long enough for the lineage to be compacted several times.
        let mut evolution =
            Evolution::new(task.spec(), lasting(preset(&task.spec()), 1000), 4).unwrap();
        evolution.start_from(founder.clone()).unwrap();
        let outcome = evolution.run(&task).unwrap();
        let change: f64 = outcome.lineage.iter().map(|entry| entry.change).sum();
        assert!(
            (product_error(&mut Evaluator::new(&founder)) + change - outcome.fitness).abs() < 1e-6
        );
        assert!(outcome.lineage.is_sorted_by_key(|entry| entry.generation));
        assert!(outcome.lineage.iter().all(|entry| entry.live || entry.change == 0.0));
    }
}

#[test]
fn minimising_a_function_and_maximising_its_negative_are_one_run() {
    for preset in PRESETS {
        let down = custom(Minimise, |network, _| Ok(product_error(network) - 3.0));
        let up = custom(Maximise, |network, _| Ok(3.0 - product_error(network)));
        let a = run(&down, lasting(preset(&down.spec()), 120), 9);
        let b = run(&up, lasting(preset(&up.spec()), 120), 9);
        assert_eq!((a.network, a.fitness, a.evaluations), (b.network, -b.fitness, b.evaluations));
        assert!(a.fitness < 0.0);

        let flat = custom(Maximise, |_, _| Ok(-2.0));
        assert_eq!(run(&flat, lasting(preset(&flat.spec()), 120), 9).fitness, -2.0);
    }
}

#[test]
fn nan_never_wins_and_is_counted() {
    for preset in PRESETS {
        let count = AtomicU64::new(0);
        let task = custom(Minimise, |network, _| {
            let error = product_error(network);
            let broken = [f64::NAN, f64::NEG_INFINITY].get(error.to_bits() as usize % 7);
            count.fetch_add(broken.is_some().into(), Relaxed);
            Ok(broken.copied().unwrap_or(error))
        });
        let outcome = run(&task, lasting(preset(&task.spec()), 50), 1);
        assert_eq!(outcome.fitness, product_error(&mut Evaluator::new(&outcome.network)));
        assert!(outcome.non_finite > 0 && outcome.non_finite == count.load(Relaxed));

        let hopeless = custom(Minimise, |_, _| Ok(f64::NAN));
        let result = Evolution::new(task.spec(), preset(&task.spec()), 1).unwrap().run(&hopeless);
        assert!(result.unwrap_err().to_string().ends_with("scores were NaN or infinite"));
    }
}

#[test]
fn a_failing_task_ends_the_run_with_its_error_and_loses_nothing() {
    let budget = Mutex::new(200);
    let failing = custom(Minimise, |network, _| {
        let mut budget = budget.lock().unwrap();
        *budget -= 1;
        if *budget < 0 { Err("the simulator is down".into()) } else { Ok(product_error(network)) }
    });
    let config = lasting(Config::adaptive(&failing.spec()), 80);
    let mut evolution = Evolution::new(failing.spec(), config.clone(), 1).unwrap();
    assert_eq!(evolution.run(&failing).unwrap_err().to_string(), "the simulator is down");
    assert!(evolution.outcome().unwrap().generations > 5);

    *budget.lock().unwrap() = i32::MAX;
    assert_eq!(evolution.run(&failing).unwrap(), run(&failing, config, 1));
}

#[test]
fn tiny_populations_work_and_an_empty_one_is_refused() {
    for preset in [Config::paper, tournaments] {
        let mut config = lasting(preset(&Xor.spec()), 40);
        config.operators = vec![Operator::ModifyWeight];
        let it = tournament(&mut config);
        (it.elites, it.restart.patience, it.final_race) = (0, 0, 0.0);
        it.mutations = Mutations::Chain { more: 0.0 };
        for size in [1, 2, 7] {
            config.population = size;
            assert_eq!(run(&Xor, config.clone(), 1).evaluations, 41 * size as u64);
            let mut elitist = config.clone();
            tournament(&mut elitist).elites = 1;
            assert_eq!(run(&Xor, elitist, 1).evaluations, (size + 40 * (size - 1).max(1)) as u64);
        }
        config.population = 0;
        let refusal = Evolution::new(Xor.spec(), config, 1).err();
        assert!(matches!(refusal, Some(Error::Setting { name: "population", .. })));
    }
}

#[test]
fn each_limit_ends_the_run_and_is_named() {
    let task = custom(Minimise, |network, _| Ok(product_error(network)));
    let stopped = |edit: fn(&mut Config)| {
        let mut config = Config::adaptive(&task.spec());
        edit(&mut config);
        let outcome = run(&task, config, 1);
        (outcome.stopped.unwrap(), outcome)
    };
    let (reason, outcome) = stopped(|config| config.stop.target = Some(1.0));
    assert!(reason == StopReason::Solved && outcome.solved && outcome.fitness <= 1.0);
    let (reason, outcome) = stopped(|config| config.stop.evaluations = Some(300));
    assert!(reason == StopReason::Evaluations && (300..350).contains(&outcome.evaluations));
    let (reason, outcome) = stopped(|config| config.stop.generations = Some(12));
    assert_eq!(
        (reason, outcome.generations, outcome.history.len()),
        (StopReason::Generations, 12, 13)
    );
    assert_eq!(stopped(|config| config.stop.seconds = Some(0.0)).0, StopReason::Time);
    let (reason, _) = stopped(|config| {
        *config = tournaments(&Spec::new(2, 1, Minimise));
        let it = tournament(config);
        (it.mutations, it.restart.patience) = (Mutations::Draws { probability: 0.0 }, 0);
    });
    assert_eq!(reason, StopReason::Frozen);
}

#[test]
fn what_is_kept_follows_the_surviving_lineage_and_not_the_births() {
    let mut evolution =
        Evolution::new(Xor.spec(), lasting(Config::paper(&Xor.spec()), 2000), 1).unwrap();
    let outcome = evolution.run(&Xor).unwrap();
    let state = serde_json::json!(evolution.state());
    let kept = state["records"]["lineage"]["entries"].as_array().unwrap().len() as u64;
    let logged = outcome.tallies.sum(|_, _, _| true).tries;
    assert!(logged > 80_000 && kept < logged / 8, "{kept} of {logged}");
}
