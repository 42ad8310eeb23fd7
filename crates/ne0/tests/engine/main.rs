//! The engine from outside: its rules, its records, and its promise that a seed fixes every bit.

mod common;
mod covariance;
mod determinism;
mod failures;
mod guided;
mod learning;
mod memory;
mod noise;
mod operators;
mod own_operators;
mod race;
mod rounds;
mod settings;
mod winners;

use ann_graph::{Evaluator, Goal, Spec, Task, TaskError};
use bincode::{
    config::standard,
    serde::{decode_from_slice, encode_to_vec},
};
use ne0::{Config, Covariance, Guided, Search, State, Tournament};

use self::common::*;

const PRESETS: [fn(&Spec) -> Config; 3] = [Config::paper, tournaments, Config::adaptive];

fn custom<F>(goal: Goal, score: F) -> Custom<F>
where
    F: Fn(&mut Evaluator, u64) -> Result<f64, TaskError> + Sync,
{
    Custom(Spec::new(2, 1, goal), score)
}

/// What the task would declare if it had no derivatives.
fn black_box(task: &dyn Task) -> Spec {
    Spec { differentiable: false, ..task.spec() }
}

fn tournament(config: &mut Config) -> &mut Tournament {
    let Search::Tournament(settings) = &mut config.search else { panic!("another search") };
    settings
}

fn guided(config: &mut Config) -> &mut Guided {
    let Search::Guided(settings) = &mut config.search else { panic!("another search") };
    settings
}

fn covariance(config: &mut Config) -> &mut Covariance {
    let Search::Covariance(settings) = &mut config.search else { panic!("another search") };
    settings
}

/// The state as it comes back from bytes.
fn stored(state: &State) -> State {
    let bytes = encode_to_vec(state, standard()).unwrap();
    decode_from_slice(&bytes, standard()).unwrap().0
}

fn allow_cycles(config: &mut Config, cycles: bool) {
    match config.search {
        Search::Tournament(_) => tournament(config).cycles = cycles,
        _ => covariance(config).cycles = cycles,
    }
}
