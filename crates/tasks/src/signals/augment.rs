//! Data augmentation. Among thousands of filters, some would fit a few recordings by chance.

use std::ops::Range;

use ann_graph::Window;
use ndarray::{Array1, Array2, ArrayView2, Axis};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::Stretch;

/// The most that a copy's level moves, in deviations of the levels within a class, and of the channel.
const OFFSET: [f32; 2] = [0.6, 0.15];
/// The most that its time is warped, as a share of its length, and that its size changes.
const WARP: f32 = 0.03;
const GAIN: f32 = 0.1;
/// The most that it moves toward or away from another recording of its class, as in mixup.
const BLEND: f32 = 0.3;
/// The most noise, as a share of its mean change from row to row.
const NOISE: f32 = 0.2;

/// Collects copies of stretches as new rows.
pub(super) struct Augmenter<'a> {
    inputs: ArrayView2<'a, f32>,
    /// For each channel, the most that its level is moved.
    offsets: Array1<f32>,
    rows: Array2<f32>,
    rng: Pcg64Mcg,
}

impl<'a> Augmenter<'a> {
    /// With [`doubt`](ann_graph::Windows::doubt), levels are moved even if they have not been seen to differ.
    pub(super) fn new(
        inputs: ArrayView2<'a, f32>,
        training: &[Stretch],
        classes: usize,
        doubt: f32,
    ) -> Self {
        let levels = Vec::from_iter(
            training
                .iter()
                .map(|it| (it.class, level(inputs.slice_axis(Axis(0), it.rows.clone().into())))),
        );
        let mut squares = Array1::<f32>::zeros(inputs.ncols());
        for class in 0..classes {
            let own = || levels.iter().filter(|it| it.0 == class).map(|it| &it.1);
            let mean = own().fold(Array1::<f32>::zeros(inputs.ncols()), |sum, it| sum + it)
                / own().count() as f32;
            own().for_each(|it| squares += &(it - &mean).mapv(|it| it * it));
        }
        let offsets = squares.mapv(|it: f32| {
            (OFFSET[0] * (it / training.len() as f32).sqrt()).clamp(doubt * OFFSET[1], OFFSET[1])
        });
        Self {
            inputs,
            offsets,
            rows: Array2::zeros((0, inputs.ncols())),
            rng: Pcg64Mcg::seed_from_u64(0),
        }
    }

    /// All the copies, which the windows refer to.
    pub(super) fn rows(&self) -> ArrayView2<'_, f32> {
        self.rows.view()
    }

    pub(super) fn plain(&mut self, stretch: &Stretch) -> Window {
        self.keep(&self.part(&stretch.rows).to_owned(), stretch.class)
    }

    /// At other levels, as by a sensor that is worn a little otherwise.
    pub(super) fn shifted(&mut self, Window { rows, class }: Window) -> Window {
        let offsets = self.offsets.clone().mapv(|most| most * self.signed());
        self.keep(&(&self.part(&rows) + &offsets), class)
    }

    /// Warped, scaled, blended with one of the `others`, shifted and noisy.
    pub(super) fn varied(&mut self, stretch: &Stretch, others: &[&Stretch]) -> Window {
        let other = others[self.rng.random_range(0..others.len() as u32) as usize];
        let (own, other) = (self.part(&stretch.rows), self.part(&other.rows));
        let (mut copy, last, levels) = (own.to_owned(), (own.nrows() - 1) as f32, level(own));
        let ([start, end, middle], blend) =
            ([(); 3].map(|()| WARP * last * self.signed()), BLEND * self.signed());
        for (at, mut column) in copy.columns_mut().into_iter().enumerate() {
            let (own, other) = (own.column(at), other.column(at));
            let changes = own.windows(2).into_iter().map(|it| (it[1] - it[0]).abs());
            let noise = NOISE * changes.sum::<f32>() / last.max(1.0);
            let (gain, offset) = (1.0 + GAIN * self.signed(), self.offsets[at] * self.signed());
            for (row, value) in column.iter_mut().enumerate() {
                let done = row as f32 / last.max(1.0);
                let shift = start * (1.0 - done) + end * done + middle * 4.0 * done * (1.0 - done);
                let place = (row as f32 + shift).clamp(0.0, last);
                let [below, above] = [place.floor(), place.ceil()].map(|it| own[it as usize]);
                let theirs = other[(done * (other.len() - 1) as f32).round() as usize];
                let moved = below + place.fract() * (above - below) + blend * (theirs - own[row]);
                *value = levels[at] + gain * (moved - levels[at]) + offset + noise * self.signed();
            }
        }
        self.keep(&copy, stretch.class)
    }

    fn part(&self, rows: &Range<usize>) -> ArrayView2<'a, f32> {
        self.inputs.slice_axis_move(Axis(0), rows.clone().into())
    }

    fn signed(&mut self) -> f32 {
        2.0 * self.rng.random::<f32>() - 1.0
    }

    fn keep(&mut self, copy: &Array2<f32>, class: usize) -> Window {
        let start = self.rows.nrows();
        _ = self.rows.append(Axis(0), copy.view());
        Window { rows: start..self.rows.nrows(), class }
    }
}

/// The mean of each channel.
fn level(rows: ArrayView2<'_, f32>) -> Array1<f32> {
    rows.map_axis(Axis(0), |it| {
        (it.iter().map(|&it| f64::from(it)).sum::<f64>() / it.len() as f64) as f32
    })
}
