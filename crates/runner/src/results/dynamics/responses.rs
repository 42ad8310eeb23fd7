//! What a model does when one input moves, from rest at the mean of them all.

use std::f64::consts::PI;

use ann_graph::{Evaluator, Network};

use crate::Error;

/// The steps for which a model settles first, and for which a response is followed.
const STEPS: usize = 4096;
/// The size of an impulse, in deviations. A smaller one would drown in single precision.
const NUDGE: f32 = 0.05;
/// A response has settled once it stays within this share of its range.
const SETTLED: f64 = 0.01;
const FREQUENCIES: usize = 240;

/// A network that has come to rest. All values are in deviations.
pub(super) struct Probe {
    rest: Evaluator,
    inputs: usize,
}

impl Probe {
    pub(super) fn of(network: &Network) -> Result<Self, Error> {
        let (mut rest, inputs) = (Evaluator::new(network), network.inputs());
        for _ in 0..STEPS {
            rest.step(&vec![0.0; inputs])?;
        }
        Ok(Self { rest, inputs })
    }

    /// An output while an input has this size for some steps, and is then 0 again.
    fn run(&self, [input, output]: [usize; 2], size: f32, steps: usize) -> Result<Vec<f64>, Error> {
        let (mut network, mut inputs) = (self.rest.clone(), vec![0.0; self.inputs]);
        let step = |at| {
            inputs[input] = if at < steps { size } else { 0.0 };
            Ok(network.step(&inputs)?[output].into())
        };
        (0..STEPS).map(step).collect()
    }

    /// How the output changes after steps of these sizes, until a little after all have settled. Any
    /// drift that it has at rest is taken out.
    pub(super) fn steps(&self, pair: [usize; 2], sizes: &[f32]) -> Result<Vec<Vec<f64>>, Error> {
        let (drift, mut all, mut length) = (self.run(pair, 0.0, 0)?, Vec::new(), 10);
        for &size in sizes {
            let change =
                Vec::from_iter(self.run(pair, size, STEPS)?.iter().zip(&drift).map(|(a, b)| a - b));
            let range = change.iter().fold(0.0, |most, it| it.abs().max(most));
            let unsettled =
                change.iter().rposition(|it| (it - change[STEPS - 1]).abs() > SETTLED * range);
            length = length.max(unsettled.unwrap_or(0) * 5 / 4);
            all.push(change);
        }
        all.iter_mut().for_each(|it| it.truncate(length));
        Ok(all)
    }

    /// The linearisation's frequency in cycles a step, its gain, and its unwrapped phase in degrees.
    pub(super) fn bode(&self, pair: [usize; 2]) -> Result<Vec<[f64; 3]>, Error> {
        let (up, down) = (self.run(pair, NUDGE, 1)?, self.run(pair, -NUDGE, 1)?);
        let impulse =
            Vec::from_iter(up.iter().zip(down).map(|(a, b)| (a - b) / f64::from(2.0 * NUDGE)));
        // An integrator's impulse response never dies away, but its differences do.
        let differences = Vec::from_iter(
            (0..STEPS).map(|at| impulse[at] - if at > 0 { impulse[at - 1] } else { 0.0 }),
        );
        let mut points: Vec<[f64; 3]> = Vec::new();
        for index in 0..FREQUENCIES {
            let frequency =
                0.5 * libm::pow(2.0 / STEPS as f64, 1.0 - index as f64 / (FREQUENCIES - 1) as f64);
            let (sin, cos) = libm::sincos(2.0 * PI * frequency);
            let (re, im) = differences
                .iter()
                .rfold((0.0, 0.0), |(re, im), it| (re * cos + im * sin + it, im * cos - re * sin));
            let gain = libm::hypot(re, im) / libm::hypot(1.0 - cos, sin);
            let phase = (libm::atan2(im, re) - libm::atan2(sin, 1.0 - cos)).to_degrees();
            // A dead time turns the phase ever faster, so it is unwrapped around where it was heading.
            let heading = match points[..] {
                [.., before, last] => last[2] + (last[2] - before[2]).min(0.0),
                _ => points.last().map_or(0.0, |it| it[2]),
            };
            points.push([frequency, gain, phase - 360.0 * ((phase - heading) / 360.0).round()]);
        }
        Ok(points)
    }
}

#[cfg(test)]
mod tests {
    use ann_graph::Activation;

    use super::*;

    #[test]
    fn a_delayed_lag_has_its_textbook_responses() {
        // y = 0.1 / (z − 0.9) · z⁻²⁰ · u
        let mut network = Network::new(1, 1, Activation::Linear).unwrap();
        let [delay, lag] =
            [Activation::Delay(20), Activation::Integrator].map(|it| network.add_node(it).unwrap());
        for (from, to, weight) in [
            (network.input(0), delay, 1.0),
            (delay, lag, 0.1),
            (lag, lag, -0.1),
            (lag, network.output(0), 1.0),
        ] {
            network.add_edge(from, to, weight).unwrap();
        }
        let probe = Probe::of(&network).unwrap();
        let step = &probe.steps([0, 0], &[2.0]).unwrap()[0];
        assert_eq!(step[20], 0.0);
        assert!((step[30] - 2.0 * (1.0 - libm::pow(0.9, 10.0))).abs() < 1e-5);
        for [frequency, gain, phase] in probe.bode([0, 0]).unwrap() {
            let (sin, cos) = libm::sincos(2.0 * PI * frequency);
            assert!((gain * libm::hypot(cos - 0.9, sin) / 0.1 - 1.0).abs() < 1e-3, "{frequency}");
            let lagging = libm::atan2(sin, cos - 0.9).to_degrees() + 20.0 * 360.0 * frequency;
            assert!((phase + lagging).abs() < 0.1, "{frequency}: {phase}");
        }
    }
}
