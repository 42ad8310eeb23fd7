//! Adam's steps on small batches, for networks too large for curvature, and already near their goal.

use ann_graph::{Curvature, Network, Role};

use super::{Directions, Trainer, pairs, set_weights, weights};
use crate::Error;

const BATCH_ROWS: usize = 512;
/// The first rate, which falls to 0 in a straight line. Weights into outputs get a share of it.
const RATE: f64 = 0.01;
const OUTPUT_SHARE: f64 = 0.1;
const WARM_UP_STEPS: f64 = 20.0;
/// How fast the mean and the mean square of each slope follow.
const FOLLOWING: [f64; 2] = [0.1, 0.01];

impl Trainer<'_> {
    /// Nothing holds the weights but the number of steps, so the caller has to validate the result.
    pub(crate) fn adam(&mut self, network: &mut Network, epochs: usize) -> Result<(), Error> {
        let (edges, directions) = (pairs(network), Directions::new(network, self.rows.set()));
        let share =
            |&(_, to): &(_, _)| if network.role(to) == Role::Hidden { 1.0 } else { OUTPUT_SHARE };
        let shares = Vec::from_iter(edges.iter().map(share));
        let steps = epochs * self.rows.rows().div_ceil(BATCH_ROWS);
        let (mut moments, mut rest, mut unseen) =
            (vec![[0.0; 2]; edges.len()], self.rows.clone(), 1.0);
        for step in 1..=steps {
            if self.is_late() {
                break;
            }
            let batch = rest.first(BATCH_ROWS);
            rest = Some(rest.after(&batch)).filter(|it| it.rows() > 0).unwrap_or(self.rows.clone());
            let gradient = self.pass(&batch, network, &edges, Curvature::None)?.gradient;
            let rate = RATE * (1.0 - step as f64 / steps as f64).min(step as f64 / WARM_UP_STEPS);
            unseen *= 1.0 - FOLLOWING[1];
            let mut moved = weights(network);
            for (at, [mean, square]) in moments.iter_mut().enumerate() {
                *mean += FOLLOWING[0] * (gradient[at] - *mean);
                *square += FOLLOWING[1] * (gradient[at] * gradient[at] - *square);
                moved[at] -= rate * shares[at] * *mean / ((*square / (1.0 - unseen)).sqrt() + 1e-6);
            }
            set_weights(network, &moved);
            directions.project(network);
        }
        Ok(())
    }
}
