//! Adding the state that best explains what is left of the error.

use std::f32::consts::PI;

use ann_graph::Activation;
use rand::{RngExt, seq::IndexedRandom};

use super::{child::Child, delay::draw_delay};
use crate::{
    Error,
    random::log_uniform,
    search::motifs::{lag, resonator},
};

/// The lags and resonators that are drawn, and the share of the latter.
const CANDIDATES: usize = 16;
const RESONATOR_SHARE: f64 = 0.4;
/// The share of draws in which they may read an input through a delay.
const DELAYED_SHARE: f64 = 0.2;
/// A state that forgets less than this share in a step is slow.
const SLOW: f32 = 0.2;
/// The slowest new lag forgets this share in a step. Training may slow it further.
const SLOWEST: f32 = 0.002;
/// The steps of training after each addition to an initial model.
const STEPS: usize = 12;

impl Child<'_> {
    /// Grows a linear state-space model of about this order, one lag or resonator at a time.
    pub(super) fn identify(&mut self, order: usize, may_delay: bool) -> Result<(), Error> {
        let may_delay = may_delay && order > 0 && self.rng.random();
        for _ in 0..order {
            if self.sums().len() >= self.outputs().len() + order || self.trainer.is_late() {
                break;
            }
            self.add_state(may_delay)?;
            self.settle_in()?;
            if self.wire()? {
                self.settle_in()?;
            }
        }
        Ok(())
    }

    fn settle_in(&mut self) -> Result<(), Error> {
        self.tidy()?;
        self.trainer.restructured();
        self.train(STEPS, None)
    }

    pub(super) fn add_state(&mut self, may_delay: bool) -> Result<bool, Error> {
        let (mut probe, mut parts, output) = (self.network.clone(), Vec::new(), self.outputs()[0]);
        let inputs = Vec::from_iter((0..self.set.columns().len()).map(|at| probe.input(at)));
        let hidden = Vec::from_iter(probe.hidden().iter().map(|node| node.id));
        let may_delay = may_delay || self.rng.random_bool(DELAYED_SHARE);
        for _ in 0..CANDIDATES {
            let rng = &mut *self.rng;
            let of_hidden = hidden.choose(rng).filter(|_| rng.random());
            let Some(mut source) = of_hidden.or(inputs.choose(rng)).copied() else { continue };
            if may_delay && of_hidden.is_none() && rng.random_bool(0.7) {
                let delay = probe.add_node(Activation::Delay(draw_delay(rng)))?;
                probe.add_edge(source, delay, 1.0)?;
                source = delay;
            }
            let states = if rng.random_bool(RESONATOR_SHARE) {
                let angle = log_uniform(rng, 5.0 * SLOWEST, 0.8 * PI);
                let decay = log_uniform(rng, 0.05, 0.7) * angle;
                resonator(&mut probe, &vec![(source, 1.0 / 16.0)], angle, decay)?.into()
            } else {
                vec![lag(&mut probe, &vec![(source, 0.25)], log_uniform(rng, SLOWEST, 1.2))?]
            };
            for &state in &states {
                probe.add_edge(state, output, 0.0)?;
            }
            parts.push(states);
        }
        self.trainer.scale_states(&mut probe)?;
        if !self.adopt(probe, &parts)? {
            return Ok(false);
        }
        self.tidy()?;
        // A slow state has no time to forget its start, so the warm-up has to set it.
        for &state in
            parts.iter().flatten().filter(|&&it| self.network.is_state(it)).collect::<Vec<_>>()
        {
            for feedback in inputs.len()..self.network.inputs() {
                if self.network.weight(state, state).is_none_or(|it| it > -SLOW) {
                    self.network.add_edge(self.network.input(feedback), state, 0.0)?;
                }
            }
        }
        Ok(true)
    }
}
