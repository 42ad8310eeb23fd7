//! Noisy simulators, on which the defaults for noise, memory and failures are tuned and ablated.

mod plants;

use ann_graph::{Evaluator, Goal, Score, Spec, Task, TaskError};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

pub(super) use self::plants::PLANTS;

/// Each has one action: a number within ±1, or a choice of two.
#[derive(Clone, Copy)]
pub(super) struct Plant {
    pub(super) name: &'static str,
    pub(super) inputs: usize,
    pub(super) horizon: u64,
    /// The mean return that counts as solving it.
    pub(super) threshold: f64,
    pub(super) memory: bool,
    pub(super) chooses: bool,
    pub(super) normalise: bool,
    pub(super) play: fn(&mut Episode) -> Result<(), TaskError>,
}

pub(super) struct Episode<'a> {
    plant: &'a Plant,
    network: &'a mut Evaluator,
    rng: Pcg64Mcg,
    steps: u64,
    pub(super) rewards: Vec<f64>,
}

impl Episode<'_> {
    /// The number of the next step, unless the episode is over.
    pub(super) fn next(&self) -> Option<u64> {
        Some(self.rewards.len() as u64).filter(|&it| it < self.steps)
    }

    /// Uniform within ±1.
    pub(super) fn draw(&mut self) -> f64 {
        self.rng.random_range(-1.0..1.0)
    }

    /// A choice is −1 or 1.
    pub(super) fn act<const N: usize>(&mut self, seen: [f64; N]) -> Result<f64, TaskError> {
        Ok(match *self.network.respond(&seen.map(|it| it as f32), self.plant.memory)? {
            [first, second] => 2.0 * f64::from(second > first) - 1.0,
            ref outputs => f64::from(outputs[0]).clamp(-1.0, 1.0),
        })
    }
}

impl Task for Plant {
    fn spec(&self) -> Spec {
        Spec {
            noisy: true,
            memory: self.memory,
            classes: self.chooses,
            episodes: Some(1),
            horizon: Some(self.horizon),
            threshold: Some(self.threshold),
            normalise: self.normalise,
            bounds: (!self.chooses).then_some([-1.0, 1.0]),
            ..Spec::new(self.inputs, 1 + usize::from(self.chooses), Goal::Maximise)
        }
    }

    fn score(&self, network: &mut Evaluator, seed: u64) -> Result<Score, TaskError> {
        Ok(self.play(network, seed, self.horizon)?.iter().sum::<f64>().into())
    }

    fn play(&self, network: &mut Evaluator, seed: u64, steps: u64) -> Result<Vec<f64>, TaskError> {
        let rng = Pcg64Mcg::seed_from_u64(seed);
        let mut episode = Episode { plant: self, network, rng, steps, rewards: Vec::new() };
        (self.play)(&mut episode)?;
        Ok(episode.rewards)
    }
}
