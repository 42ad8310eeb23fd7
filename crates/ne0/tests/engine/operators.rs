use std::sync::{
    Arc, Mutex,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use ann_graph::{Evaluator, Goal::*, Network, SearchView, Spec, Task, WeightMutation};
use ne0::{Choice, Config, Evolution, Mutations, Operator, Operator::*, Search};
use tasks::Xor;

use crate::{
    Custom, PRESETS, allow_cycles, custom, lasting, product_error, rings, run, tournament,
    tournaments,
};

#[test]
fn operators_fire_at_their_set_rates() {
    // A reward for a middling size gives every operator something to act on.
    let task = Custom(Spec::new(4, 3, Minimise), |network: &mut Evaluator, _| {
        Ok((network.size().nodes.abs_diff(15) * 10 + network.size().edges.abs_diff(30)) as f64)
    });
    let outcome = run(&task, lasting(Config::paper(&task.spec()), 1512), 1);
    for operator in Operator::PAPER {
        let tries = outcome.tallies.sum(|stage, _, of| stage == 4 && of == operator).tries;
        // 1,000 generations of 50 children, one mutation each on average, six operators.
        assert!((tries as f64 / (50_000.0 / 6.0) - 1.0).abs() < 0.05, "{operator:?}: {tries}");
    }
    let all = outcome.tallies.sum(|_, _, _| true);
    // The founders come before, and 40 repeats of the winner's score after.
    assert_eq!(outcome.evaluations, 50 + all.evaluations + 40);
    assert_eq!(outcome.tallies.sum(|_, _, of| of == AddNode).evaluations, 0);
}

#[test]
fn algorithm_2_draws_from_the_previous_operators_row_plus_a_tenth() {
    let mut config = lasting(Config::paper(&Xor.spec()), 400);
    config.operators = vec![ModifyWeight, ModifyActivation];
    config.choice = Choice::Transitions { matrix: vec![vec![f64::NAN, 0.8], vec![0.5, 0.3]] };
    let tallies = run(&Xor, config, 1).tallies;
    for (previous, expected) in [(ModifyWeight, 0.1 / 1.0), (ModifyActivation, 0.6 / 1.0)] {
        let after = tallies.sum(|_, before, _| before == Some(previous)).tries;
        let weights =
            tallies.sum(|_, before, of| before == Some(previous) && of == ModifyWeight).tries;
        assert!((weights as f64 / after as f64 - expected).abs() < 0.03, "{weights} of {after}");
    }
}

#[test]
fn every_candidate_keeps_the_invariants_and_the_limits_when_size_is_rewarded() {
    for preset in PRESETS {
        for cycles in [true, false] {
            let spec = Spec::new(3, 2, Maximise);
            let mut config = lasting(preset(&spec), 300);
            (config.max_hidden_nodes, config.max_edges, config.population) = (4, 20, 10);
            allow_cycles(&mut config, cycles);
            if let Search::Tournament(it) = &mut config.search {
                it.elites = it.elites.min(3);
            }
            let mut evolution = Evolution::new(spec, config, 1).unwrap();
            while evolution.stopped().is_none() {
                let scores = evolution.ask().unwrap().into_iter().map(|candidate| {
                    let network = candidate.network;
                    let reread: Network =
                        serde_json::from_value(serde_json::json!(network)).unwrap();
                    assert_eq!(reread, network);
                    assert!(network.hidden().len() <= 4 && network.edges().len() <= 20);
                    assert!(cycles || network.components().iter().all(|group| !group.cyclic));
                    let size = network.pruned().size();
                    ((size.nodes + size.edges) as f64).into()
                });
                evolution.tell(&scores.collect::<Vec<_>>()).unwrap();
            }
            assert_eq!(evolution.outcome().unwrap().network.edges().len(), 20);
        }
    }
}

#[test]
fn a_penalty_on_edges_gives_a_smaller_network() {
    let data = rings();
    let edges = |penalty: f64| {
        let mut config = lasting(tournaments(&data.spec()), 800);
        tournament(&mut config).penalty.edge = penalty;
        run(&data, config, 1).history.last().unwrap().live_edges
    };
    assert!(edges(0.1) < 0.7 * edges(0.0));
}

#[test]
fn a_given_rule_becomes_modify_weight_and_cannot_break_a_weight() {
    struct HalveOrFail(AtomicUsize);
    impl WeightMutation for HalveOrFail {
        fn mutate(&self, weight: f32, rand: &mut dyn FnMut() -> f32) -> f32 {
            self.0.fetch_add(1, Relaxed);
            if rand() < 0.0 { weight / 2.0 } else { weight / 0.0 }
        }
    }
    let task = custom(Minimise, |network, _| Ok(product_error(network)));
    let mut config = lasting(Config::paper(&task.spec()), 30);
    config.operators = vec![ModifyWeight];
    tournament(&mut config).mutations = Mutations::Chain { more: 0.0 };
    let rule = Arc::new(HalveOrFail(AtomicUsize::new(0)));
    let mut evolution = Evolution::new(task.spec(), config, 1).unwrap();
    evolution.set_weight_mutation(rule.clone());
    let outcome = evolution.run(&task).unwrap();
    assert_eq!(rule.0.load(Relaxed), 30 * 50);
    assert!(outcome.network.edges().iter().all(|edge| edge.weight.abs() <= 0.5));
    assert!((650..850).contains(&(outcome.evaluations - 50)), "failed halves cost no evaluation");
}

#[test]
fn a_rule_sees_the_budget_the_population_and_the_steps_that_set_records() {
    /// Adds 0.01, and keeps the weight, the best's, another's, the share left and the step.
    struct Watcher(Mutex<Vec<[f32; 5]>>);
    impl WeightMutation for Watcher {
        fn mutate(&self, _: f32, _: &mut dyn FnMut() -> f32) -> f32 {
            unreachable!("a search gives its view")
        }

        fn mutate_in(&self, weight: f32, view: &mut dyn SearchView) -> f32 {
            self.0.lock().unwrap().push([
                weight,
                view.best(),
                view.other(),
                view.left(),
                view.step(),
            ]);
            weight + 0.01
        }
    }
    // The fitness is the one weight.
    let task = Custom(Spec::new(1, 1, Maximise), |network: &mut Evaluator, _| {
        Ok(network.settle(&[1.0])?[0].into())
    });
    let mut config = lasting(Config::paper(&task.spec()), 100);
    config.operators = vec![ModifyWeight];
    tournament(&mut config).mutations = Mutations::Chain { more: 0.0 };
    let (rule, mut evolution) =
        (Arc::new(Watcher(Mutex::default())), Evolution::new(task.spec(), config, 1).unwrap());
    evolution.set_weight_mutation(rule.clone());
    let history = evolution.run(&task).unwrap().history;

    let seen = rule.0.lock().unwrap();
    for (generation, children) in seen.chunks(50).enumerate() {
        for &[weight, best, other, left, _] in children {
            assert!(f64::from(best) == history[generation].leader && weight.max(other) <= best);
            assert!((left - (1.0 - generation as f32 / 100.0)).abs() < 1e-6);
        }
    }
    assert!(seen[..50].iter().any(|it| it[2] != it[0]) && (seen[0][4] - 0.5).abs() < 1e-5);
    // Twenty generations' credit is for 0.01, and one for the first step of 0.5.
    let expected = 0.01 * libm::powf(50.0, 1.0 / 21.0);
    assert!((seen[4999][4] / expected - 1.0).abs() < 0.02, "{:?}", seen[4999]);
}

#[test]
fn crossover_gathers_the_best_output_of_each_founder() {
    let task = Custom(Spec::new(1, 3, Maximise), |network: &mut Evaluator, _| {
        Ok(network.settle(&[1.0])?.iter().copied().map(f64::from).sum())
    });
    let mut config = lasting(Config::paper(&task.spec()), 60);
    config.operators = vec![Crossover];
    tournament(&mut config).tournament = 2;
    let mut evolution = Evolution::new(task.spec(), config, 1).unwrap();
    let founders = evolution.ask().unwrap();
    let outcome = evolution.run(&task).unwrap();
    let has = |edge| founders.iter().any(|it| it.network.edges().contains(edge));
    assert!(outcome.network.edges().len() == 3 && outcome.network.edges().iter().all(has));
    assert!(outcome.fitness > outcome.history[0].best);
}

#[test]
fn crossover_copies_hidden_nodes_within_the_limits() {
    let task = custom(Maximise, |network, _| Ok(network.size().edges as f64));
    let mut config = lasting(Config::paper(&task.spec()), 60);
    (config.operators, config.max_hidden_nodes) = (vec![Crossover], 4);
    tournament(&mut config).founders.hidden_nodes = 1;
    let network = run(&task, config, 1).network;
    assert_eq!((network.hidden().len(), network.edges().len()), (4, 2 + 4 * 3));
}
