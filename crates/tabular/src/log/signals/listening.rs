//! Occlusion sensitivity: what a classifier loses without a channel, or without an octave of one.

use ann_graph::{Evaluator, Network, Window, Windows};
use ndarray::{Array2, ArrayViewMut1, Axis, s};
use serde::{Deserialize, Serialize};

use super::PreparedSignals;
use crate::{Error, log::coding::features};

const WINDOWS: usize = 256;
/// Only so many channels, those that matter most, are taken apart into octaves.
const CHANNELS: usize = 6;

/// The probability that moves to other classes, on average, without parts of one channel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Listening {
    /// The index of the model's input.
    pub input: usize,
    /// With all of it at its mean.
    pub whole: f64,
    /// Without its periods of 2 to 4 rows, of 4 to 8, and so on. The last is without all that is slower, and its level.
    pub octaves: Vec<f64>,
}

impl PreparedSignals {
    /// The channel that matters most comes first.
    pub(super) fn listen(&self, network: &Network) -> Result<Vec<Listening>, Error> {
        let (stretches, window) = (&self.parts[0], self.framing.window);
        let count = if self.framing.whole { WINDOWS.min(stretches.len()) } else { WINDOWS };
        let (mut sample, mut windows) = (Array2::zeros((0, self.inputs.ncols())), Vec::new());
        for at in 0..count {
            let stretch = &stretches[at * stretches.len() / count];
            let end = stretch.rows.end - stretch.rows.len() * (at * 37 % 64) / 128;
            let rows = if self.framing.whole {
                stretch.rows.clone()
            } else {
                end.saturating_sub(2 * window).max(stretch.first)..end
            };
            windows.push(Window { rows: sample.nrows()..sample.nrows() + rows.len(), class: 0 });
            _ = sample.append(Axis(0), self.inputs.slice(s![rows, ..]));
        }
        let ranges = Vec::from_iter(windows.iter().map(|it| it.rows.clone()));
        let (coded, columns) = (features(&self.coding, &sample, &ranges), self.coding.columns());
        let (evaluator, outputs) = (
            Evaluator::new(network),
            Vec::from_iter((0..network.outputs()).map(|at| network.output(at))),
        );
        let decide = |input: usize, change: &dyn Fn(ArrayViewMut1<f32>)| {
            let mut coded = coded.clone();
            for at in (0..columns.len()).filter(|&at| columns[at] == input) {
                ranges.iter().for_each(|rows| change(coded.slice_mut(s![rows.clone(), at])));
            }
            let batch = Windows::new(
                coded.view(),
                [windows.clone(), Vec::new()],
                (outputs.len(), 0.0),
                columns.clone(),
            )?;
            let scores = batch.run(&evaluator, &outputs)?.values;
            let chances = |at: usize| {
                let top = scores.iter().map(|it| it.1[at]).fold(f32::MIN, f32::max);
                let odds = scores.iter().map(move |it| libm::exp(f64::from(it.1[at] - top)));
                let total: f64 = odds.clone().sum();
                odds.map(move |it| it / total)
            };
            Ok::<_, Error>(Vec::from_iter((0..count).flat_map(chances)))
        };
        let usual = decide(usize::MAX, &|_| {})?;
        let changed = |found: Vec<f64>| {
            found.iter().zip(&usual).map(|(a, b)| (a - b).abs()).sum::<f64>() / (2 * count) as f64
        };

        let mut read = Vec::from_iter(
            network.edges().iter().filter_map(|it| columns.get(it.from.0 as usize).copied()),
        );
        read.sort_unstable();
        read.dedup();
        let mut all = Vec::new();
        for input in read {
            all.push(Listening {
                input,
                whole: changed(decide(input, &|mut it| it.fill(0.0))?),
                octaves: Vec::new(),
            });
        }
        all.sort_by(|a, b| b.whole.total_cmp(&a.whole));
        let last = window.max(4).ilog2() - 1;
        for channel in all.iter_mut().take(CHANNELS) {
            for octave in 0..=last {
                channel.octaves.push(changed(decide(channel.input, &|it| {
                    without(it, octave, octave == last)
                })?));
            }
        }
        Ok(all)
    }
}

/// Takes out one level of the à trous wavelet transform, or that and all that are slower.
fn without(mut signal: ArrayViewMut1<f32>, octave: u32, is_last: bool) {
    let smooth = |values: &[f32], level: u32| {
        let (gap, last) = (1 << level, values.len() - 1);
        let mean = |at: usize| {
            (values[at.saturating_sub(gap)] + 2.0 * values[at] + values[(at + gap).min(last)]) / 4.0
        };
        Vec::from_iter((0..=last).map(mean))
    };
    let coarse = (0..octave).fold(signal.to_vec(), |values, level| smooth(&values, level));
    for ((value, coarse), coarser) in signal.iter_mut().zip(&coarse).zip(smooth(&coarse, octave)) {
        *value -= if is_last { *coarse } else { coarse - coarser };
    }
}
