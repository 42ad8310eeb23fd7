use ann_graph::{Evaluator, Score, Task};
use ne0::{Error, Evolution};
use tasks::{Ant, Xor};

use crate::{PRESETS, black_box, lasting, noisy_product, rings, run, stored};

#[test]
fn the_number_of_threads_changes_nothing() {
    for task in [&rings() as &dyn Task, &Ant::default(), &noisy_product()] {
        for preset in PRESETS {
            let outcomes = [1, 1, 2, 8].map(|threads| {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
                pool.install(|| run(task, lasting(preset(&task.spec()), 30), 3))
            });
            assert!(outcomes.iter().all(|outcome| *outcome == outcomes[0]));
        }
    }
}

#[test]
fn ask_and_tell_make_the_same_run_as_stepping() {
    for task in [&Xor as &dyn Task, &noisy_product(), &rings()] {
        for preset in PRESETS {
            let config = lasting(preset(&black_box(task)), 70);
            let mut evolution = Evolution::new(task.spec(), config.clone(), 5).unwrap();
            let mut told = 0;
            while evolution.stopped().is_none() {
                let candidates = evolution.ask().unwrap();
                assert_eq!(evolution.ask().unwrap(), candidates);
                let too_many = vec![Score::from(0.0); candidates.len() + 1];
                assert!(matches!(evolution.tell(&too_many), Err(Error::ScoreCount { .. })));
                let scores = candidates.iter().map(|candidate| {
                    let network = &mut Evaluator::new(&candidate.network);
                    match candidate.validation {
                        true => task.validate(network).unwrap().unwrap().into(),
                        false => task.score(network, candidate.seed).unwrap(),
                    }
                });
                evolution.tell(&scores.collect::<Vec<_>>()).unwrap();
                told += candidates.len() as u64;
            }
            assert_eq!(evolution.outcome().unwrap(), run(task, config, 5));
            assert_eq!(evolution.outcome().unwrap().evaluations, told);
        }
    }
}

#[test]
fn raising_the_budget_of_a_finished_run_equals_never_stopping() {
    for task in [&rings() as &dyn Task, &Xor, &noisy_product()] {
        for preset in PRESETS {
            let config = |generations| lasting(preset(&task.spec()), generations);
            for pause in [0, 10, 33] {
                let mut first = Evolution::new(task.spec(), config(pause), 2).unwrap();
                first.run(task).unwrap();
                let mut second = Evolution::resume(config(60), stored(first.state())).unwrap();
                assert_eq!(second.run(task).unwrap(), run(task, config(60), 2));
            }
        }
    }
}
