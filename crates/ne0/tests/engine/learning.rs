use ann_graph::{Evaluator, Goal::*, Task};
use ne0::{Choice, Config, Operator::*, Outcome, Prior, Stage};
use tasks::DoublePole;

use crate::{custom, lasting, run, tournament, tournaments};

fn with_prior(mut config: Config, prior: Prior) -> Config {
    config.choice = Choice::Learned { floor: 0.2, prior: Some(prior) };
    config
}

#[test]
fn evidence_overrules_a_wrong_prior_and_the_floor_holds() {
    // Only weights matter, and there is always more to gain.
    let task = custom(Maximise, |network: &mut Evaluator, _| {
        Ok(f64::from(network.settle(&[1e-3, 0.0])?[0]) - 1e6 * network.size().nodes as f64)
    });
    let mut config = lasting(tournaments(&task.spec()), 60);
    config.operators = vec![Graft, ModifyWeight];
    tournament(&mut config).restart.patience = 0;
    let odds = [(Graft, 0.99), (ModifyWeight, 0.01)].into();
    let stages = vec![Stage { from_generation: 0, odds, steps: [].into() }];
    let history =
        run(&task, with_prior(config, Prior { runs: 1, stages, founders: vec![] }), 1).history;
    // The prior's 0.01 counts as half an even share.
    assert!((history[1].odds[0] - (0.1 + 0.8 * 0.99 / (0.99 + 0.25))).abs() < 1e-6);
    assert!(history[60].odds[1] > 0.6, "{:?}", history[60].odds);
    assert!(history.iter().flat_map(|generation| &generation.odds).all(|&odds| odds >= 0.1));
}

#[test]
fn a_prior_changes_with_the_stage_of_the_search() {
    let task = custom(Maximise, |_, _| Ok(1.0));
    let mut config = lasting(tournaments(&task.spec()), 20);
    config.operators = vec![Shake, ModifyWeight];
    tournament(&mut config).restart.patience = 0;
    let stage = |from_generation, shake| Stage {
        from_generation,
        odds: [(Shake, shake), (ModifyWeight, 1.0 - shake)].into(),
        steps: [].into(),
    };
    let prior = Prior { runs: 1, stages: vec![stage(0, 0.9), stage(10, 0.1)], founders: vec![] };
    let history = run(&task, with_prior(config, prior), 1).history;
    assert!(history[10].odds[0] > 0.7 && history[11].odds[0] < 0.3);
}

#[test]
fn earlier_seeds_of_a_task_make_later_ones_cheaper() {
    let pole = DoublePole { steps: 500, ..DoublePole::default() };
    let config = Config::adaptive(&pole.spec());
    let runs = |config: &Config, seeds: std::ops::Range<u64>| -> Vec<Outcome> {
        seeds.map(|seed| run(&pole, config.clone(), seed)).collect()
    };
    let cost = |runs: &[Outcome]| runs.iter().map(|run| run.evaluations).sum::<u64>();
    let blind = runs(&config, 0..15);
    let guided = runs(&with_prior(config, Prior::learn(&blind)), 15..30);
    assert!(guided.iter().all(|run| run.solved));
    assert!(3 * cost(&guided) < 2 * cost(&blind), "{} against {}", cost(&guided), cost(&blind));
}

#[test]
fn first_weights_that_lose_to_the_first_samples_are_dropped() {
    let pole = DoublePole { steps: 500, ..DoublePole::default() };
    let config = Config::adaptive(&pole.spec());
    let runs =
        |config: &Config| Vec::from_iter((0..40).map(|seed| run(&pole, config.clone(), seed)));
    let cost = |runs: &[Outcome]| runs.iter().map(|run| run.evaluations).sum::<u64>();
    let blind = runs(&config);
    let mut wrong = Prior::learn(&blind);
    wrong.founders[0].edges.iter_mut().for_each(|edge| edge.mean = -edge.mean);
    let misled = runs(&with_prior(config, wrong));
    assert!(4 * cost(&misled) < 5 * cost(&blind), "{} against {}", cost(&misled), cost(&blind));
}
