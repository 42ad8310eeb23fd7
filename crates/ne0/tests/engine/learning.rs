use ann_graph::Task;
use ne0::{Config, Outcome, Prior};
use tasks::DoublePole;

use crate::run;

fn with_prior(mut config: Config, prior: Prior) -> Config {
    config.prior = Some(prior);
    config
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
