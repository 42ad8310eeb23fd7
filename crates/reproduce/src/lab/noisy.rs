//! Two noisy simulators, for studies of the parts that meet noise.

use std::f64::consts::{PI, TAU};

use ann_graph::{Evaluator, Goal, Score, Spec, Task, TaskError};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// Each episode starts at random, and has one action within ±1.
#[derive(Clone, Copy)]
pub(super) enum Simulator {
    /// A rod that its motor is too weak to lift has to be swung up and held.
    Pendulum,
    /// A heavy boat has to hold its place in a gusty current. It knows where it is in centimetres.
    Boat,
}

pub(super) struct Noisy {
    pub(super) simulator: Simulator,
    pub(super) normalise: bool,
}

impl Task for Noisy {
    fn spec(&self) -> Spec {
        let (horizon, threshold) = match self.simulator {
            Simulator::Pendulum => (200, -200.0),
            Simulator::Boat => (1000, -60.0),
        };
        Spec {
            noisy: true,
            episodes: Some(1),
            horizon: Some(horizon),
            threshold: Some(threshold),
            normalise: self.normalise,
            bounds: Some([-1.0, 1.0]),
            ..Spec::new(3, 1, Goal::Maximise)
        }
    }

    fn score(&self, network: &mut Evaluator, seed: u64) -> Result<Score, TaskError> {
        Ok(self.play(network, seed, self.spec().horizon.unwrap_or(0))?.iter().sum::<f64>().into())
    }

    fn play(&self, network: &mut Evaluator, seed: u64, steps: u64) -> Result<Vec<f64>, TaskError> {
        let mut rng = Pcg64Mcg::seed_from_u64(seed);
        let mut draw = || rng.random_range(-1.0..1.0);
        let mut act = |seen: [f64; 3]| -> Result<f64, TaskError> {
            Ok(f64::from(network.settle(&seen.map(|it| it as f32))?[0]).clamp(-1.0, 1.0))
        };
        let (mut place, mut speed, mut current) = (PI * draw(), draw(), 0.0);
        let step = |_| match self.simulator {
            Simulator::Pendulum => {
                let (sin, cos) = libm::sincos(place);
                let (torque, angle) =
                    (2.0 * act([cos, sin, speed])?, (place + PI).rem_euclid(TAU) - PI);
                let cost = angle * angle + 0.1 * speed * speed + 0.001 * torque * torque;
                speed = (speed + 0.05 * (15.0 * sin + 3.0 * torque)).clamp(-8.0, 8.0);
                place += 0.05 * speed;
                Ok(-cost)
            }
            Simulator::Boat => {
                let thrust = act([100.0 * place, speed, current])?;
                current = 0.98 * current + 0.1 * draw();
                speed += 0.1 * (thrust + current - 0.1 * speed);
                place += 0.1 * speed;
                Ok(-(place.abs().min(3.0) / 3.0 + 0.1 * thrust * thrust))
            }
        };
        (0..steps).map(step).collect()
    }
}
