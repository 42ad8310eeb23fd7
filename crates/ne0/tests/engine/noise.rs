use std::{collections::BTreeMap, sync::Mutex};

use ann_graph::{Evaluator, Task};
use ne0::Config;

use crate::{Custom, lasting, luck, noisy, noisy_product, product_error, run, tournaments};

#[test]
fn the_reported_fitness_holds_no_luck() {
    let task = noisy_product();
    let excess = (0..10).map(|seed| {
        let outcome = run(&task, lasting(Config::adaptive(&noisy()), 100), seed);
        outcome.fitness - product_error(&mut Evaluator::new(&outcome.network))
    });
    // The best single score would be near −1, and a mean of 1,000 fresh ones is within ±0.06.
    let mean = excess.sum::<f64>() / 10.0;
    assert!(mean.abs() < 0.06, "{mean}");
}

#[test]
fn the_final_figure_is_a_mean_over_seeds_that_the_search_never_met() {
    let calls = Mutex::new(Vec::new());
    let task = Custom(noisy(), |network: &mut Evaluator, seed| {
        let error = product_error(network);
        calls.lock().unwrap().push((seed, error));
        Ok(error + luck(error, seed))
    });
    let mut evolution =
        ne0::Evolution::new(noisy(), lasting(Config::adaptive(&noisy()), 25), 1).unwrap();
    evolution.set_parallel(false);
    let outcome = evolution.run(&task).unwrap();
    let calls = calls.into_inner().unwrap();
    assert_eq!(outcome.evaluations, calls.len() as u64);

    let error = product_error(&mut Evaluator::new(&outcome.network));
    let mut uses: BTreeMap<u64, usize> = BTreeMap::new();
    calls.iter().for_each(|&(seed, _)| *uses.entry(seed).or_default() += 1);
    let last: Vec<u64> = calls[calls.len() - 100..].iter().map(|&(seed, _)| seed).collect();
    assert!(last.iter().all(|seed| uses[seed] == 1), "only the winner meets these seeds");
    let mean = last.iter().map(|&seed| error + luck(error, seed)).sum::<f64>() / 100.0;
    assert_eq!(outcome.fitness, mean);
}

#[test]
fn luck_that_parent_and_child_share_is_no_gain() {
    let task = Custom(noisy(), |_: &mut Evaluator, seed| Ok(luck(0.0, seed)));
    let outcome = run(&task, lasting(tournaments(&noisy()), 20), 1);
    let all = outcome.tallies.sum(|_, _, _| true);
    assert!(all.evaluations > 100 && all.successes == 0, "{all:?}");
}

#[test]
fn the_episodes_of_a_sample_follow_the_noise() {
    let per_generation = |noise: f64| {
        let task = Custom(noisy(), move |network: &mut Evaluator, seed| {
            let error = product_error(network).min(10.0);
            Ok(error + noise * luck(error, seed))
        });
        let mut config = lasting(Config::adaptive(&task.spec()), 200);
        // Stalls would add samples.
        crate::covariance(&mut config).restart.patience = 0;
        let history = run(&task, config, 100).history;
        (history[200].evaluations - history[160].evaluations) as f64 / 40.0
    };
    let (quiet, loud) = (per_generation(0.0), per_generation(100.0));
    assert!(quiet < 12.0 && loud > 3.0 * quiet, "{quiet} {loud}");
}
