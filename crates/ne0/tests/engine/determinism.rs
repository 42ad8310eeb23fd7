use ann_graph::{Evaluator, Score, Spec, Task};
use ne0::{Config, Error, Evolution, Outcome};
use tasks::{Ant, DoublePole, Xor};

use crate::{PRESETS, black_box, lasting, noise::noisy_product, rings, run, tournaments};

/// FNV-1a of the winner and its log, as JSON.
fn fingerprint(outcome: &Outcome) -> u64 {
    let text = serde_json::to_string(&(&outcome.network, &outcome.lineage, outcome.evaluations));
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    text.unwrap().bytes().fold(0xcbf2_9ce4_8422_2325, step)
}

fn fingerprints(preset: fn(&Spec) -> Config) -> String {
    let stepping = DoublePole { velocities: false, steps: 500, ..DoublePole::default() };
    let tasks: [&dyn Task; 4] = [&Xor, &Ant::default(), &stepping, &rings()];
    let prints = tasks.map(|task| fingerprint(&run(task, lasting(preset(&task.spec()), 60), 7)));
    prints.map(|print| format!("{print:016x}")).join(" ")
}

// If either of these changes, users' seeded runs change, and the changelog must say why.
#[test]
fn seeded_paper_runs_keep_their_bits() {
    assert_eq!(
        fingerprints(Config::paper),
        "e62af830f92e762f e0394f7915c1e77f 6d2faa2efb334c21 1a6ea62205449a17"
    );
}

#[test]
fn seeded_adaptive_runs_keep_their_bits() {
    assert_eq!(
        fingerprints(Config::adaptive),
        "5546cecf3225891f c3b5e37a9323c97b 4b6d88df153305d4 9de7fb24acac3c76"
    );
    assert_eq!(
        fingerprints(tournaments),
        "7558e230fefff731 629cee84b0292818 860d491da9f1df53 2fe7e176346d7c39"
    );
}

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
                let mut second = Evolution::resume(config(60), first.state().clone()).unwrap();
                assert_eq!(second.run(task).unwrap(), run(task, config(60), 2));
            }
        }
    }
}
