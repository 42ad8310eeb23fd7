//! What `STEP` is in each run. It follows the rule by which NE0 learns a step.

use ann_graph::maths::{exp, ln};

use crate::{LANES, Lanes};

/// The share of the evidence that outlives a generation.
const MEMORY: f32 = 0.95;
/// The step that is expected, which counts as one generation's evidence.
const FIRST_STEP: f32 = 0.5;

pub(super) struct Steps {
    /// For each run, its fading credit, and the logarithms of the steps that earned it.
    evidence: Vec<(f32, f32)>,
    pub(super) usual: Vec<f32>,
    /// For each child, the root mean square of the changes to its weights.
    taken: Vec<f32>,
}

impl Steps {
    pub(super) fn new(runs: usize, children: usize) -> Self {
        let (evidence, usual) = (vec![(0.0, 0.0); runs], vec![FIRST_STEP; runs]);
        Self { evidence, usual, taken: vec![0.0; children] }
    }

    /// Notes how the children from `first` on were mutated.
    #[inline(always)]
    pub(super) fn measure(&mut self, first: usize, before: &[Lanes], after: &[Lanes]) {
        let (mut squares, mut counts) = (Lanes::ZERO, Lanes::ZERO);
        for (before, after) in before.iter().zip(after) {
            squares.update(|lane, sum| {
                sum + (after[lane] - before[lane]) * (after[lane] - before[lane])
            });
            counts.update(|lane, count| count + f32::from(after[lane] != before[lane]));
        }
        squares.update(|lane, sum| (sum / counts[lane].max(1.0)).sqrt());
        self.taken[first..][..LANES].copy_from_slice(&*squares);
    }

    /// Each run shares a credit of 1 among its children, by how far they pass its record.
    pub(super) fn learn(&mut self, errors: &[f32], size: usize, record: impl Fn(usize) -> f32) {
        for (run, (credit, logs)) in self.evidence.iter_mut().enumerate() {
            let (errors, taken) = (&errors[run * size..][..size], &self.taken[run * size..]);
            let advances =
                errors.iter().zip(taken).map(|(error, &step)| (record(run) - error, step));
            let advances = advances.filter(|&(advance, step)| advance > 0.0 && step > 1e-30);
            let (total, sum) = advances.fold((0.0, 0.0), |(total, sum), (advance, step)| {
                (total + advance, sum + advance * ln(step))
            });
            (*credit, *logs) = (MEMORY * *credit, MEMORY * *logs);
            if (sum / total).is_finite() {
                (*credit, *logs) = (*credit + 1.0, *logs + sum / total);
            }
            self.usual[run] = exp((*logs + ln(FIRST_STEP)) / (*credit + 1.0));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_steps_that_set_a_record_count() {
        let (mut steps, mut after) = (Steps::new(1, LANES), Lanes::ZERO);
        after[..3].copy_from_slice(&[0.02, 5.0, 0.0]);
        steps.measure(0, &[Lanes::ZERO; 2], &[after, Lanes::ZERO]);
        steps.learn(&[0.5, 2.0, 0.1], 3, |_| 1.0);
        // Halfway from 0.5 to 0.02, on a logarithmic scale.
        assert!((steps.usual[0] - 0.1).abs() < 1e-5, "{:?}", steps.usual);
    }
}
