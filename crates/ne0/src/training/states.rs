//! Keeping a network's states within their range, so that saturation is only a guard, and its
//! feedback stable.

use ann_graph::{Curvature, Evaluator, MAX_STATE, Network, NodeId};

use super::Trainer;
use crate::Error;

/// The most that a state reaches on the training rows. The rest of its range is room for other rows.
const PEAK: f32 = 3.0;
/// The error that feedback is tried with, the steps for which that is followed, and how often its
/// weights may be halved.
const KICK: f32 = 0.01;
const FOLLOWED_STEPS: usize = 400;
const HALVINGS: usize = 5;

impl Trainer<'_> {
    /// Halves the observer's gains until a measurement in every row would not make it diverge. Training
    /// sees only short warm-ups, and perhaps only rare measurements. If halving does not help, the gains
    /// are not the cause, and stay.
    pub(super) fn calm_feedback(&mut self, network: &mut Network) -> Result<(), Error> {
        let (feedback, rows) =
            (self.rows.set().columns().len()..network.inputs(), self.rows.clone());
        if feedback.is_empty() || !diverges(network, feedback.start)? {
            return Ok(());
        }
        let mut calmer = network.clone();
        for _ in 0..HALVINGS {
            for (index, edge) in calmer.edges().to_vec().into_iter().enumerate() {
                if feedback.contains(&(edge.from.0 as usize)) {
                    calmer.set_weight(index, edge.weight / 2.0);
                }
            }
            if !diverges(&calmer, feedback.start)? {
                let mut loss =
                    |it: &Network| self.pass(&rows, it, &[], Curvature::None).map(|it| it.loss);
                let ratio = loss(&calmer)? / loss(network)?.max(f64::MIN_POSITIVE);
                let rise = rows.values() / self.fit.redundancy * libm::log(ratio.max(1.0));
                (self.fit.deviance, self.fit.misfit) =
                    (self.fit.deviance + rise, self.fit.misfit + rise);
                *network = calmer;
                break;
            }
        }
        Ok(())
    }

    /// Brings each state's peak near [`PEAK`], and says whether any had saturated. Otherwise no output
    /// changes a bit, since the factors are powers of 2.
    pub(crate) fn scale_states(&mut self, network: &mut Network) -> Result<bool, Error> {
        if !network.hidden().iter().any(|node| node.activation.is_state()) {
            return Ok(false);
        }
        let mut peaks = self.activations(network, 0)?.peaks;
        peaks.retain(|&(id, _)| network.is_state(id));
        scale_to_peaks(network, &peaks);
        Ok(peaks.iter().any(|it| it.1 >= MAX_STATE))
    }
}

/// Brings the peak of each of these states near [`PEAK`].
pub(crate) fn scale_to_peaks(network: &mut Network, peaks: &[(NodeId, f32)]) {
    let factor = |node: NodeId| {
        let found = peaks.iter().find(|it| it.0 == node && it.1 > 1e-20);
        found.map_or(1.0, |it| libm::exp2f(libm::log2f(PEAK / it.1).floor()))
    };
    for index in 0..network.edges().len() {
        let edge = network.edges()[index];
        network.set_weight(index, edge.weight * (factor(edge.to) / factor(edge.from)));
    }
}

/// Whether one small error grows, in a copy that is then corrected by the network itself.
fn diverges(network: &Network, first_feedback: usize) -> Result<bool, Error> {
    let (mut plant, rest) = (Evaluator::new(network), vec![0.0; network.inputs()]);
    let (mut copy, mut inputs, mut late) = (plant.clone(), rest.clone(), 0.0_f32);
    inputs[first_feedback..].fill(KICK);
    for step in 0..FOLLOWED_STEPS {
        let pairs = plant.step(&rest)?.iter().zip(copy.step(&inputs)?);
        for (error, (measured, output)) in inputs[first_feedback..].iter_mut().zip(pairs) {
            *error = (measured - output).clamp(-MAX_STATE, MAX_STATE);
            late = if 4 * step < 3 * FOLLOWED_STEPS { 0.0 } else { late.max(error.abs()) };
        }
    }
    Ok(late > 2.0 * KICK)
}
