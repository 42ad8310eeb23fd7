//! The parents of all runs: selection, crossover and survival.

use std::{array, hint::select_unpredictable};

use rand_pcg::Pcg32;

use super::noise::Noise;
use crate::{LANES, Lanes};

/// An error in the high half and a number in the low half. Errors are not negative, so these order
/// as integers, and no two are equal.
type Entry = u64;

#[inline(always)]
fn entry(error: f32, number: usize) -> Entry {
    let error = if error >= 0.0 { error.abs() } else { f32::INFINITY };
    (u64::from(error.to_bits()) << 32) | number as u64
}

#[inline(always)]
fn number(entry: Entry) -> usize {
    entry as u32 as usize
}

pub(super) struct Populations {
    size: usize,
    weights: usize,
    /// One genome after another. A genome stays in its slot for as long as it survives.
    genomes: Vec<f32>,
    /// For each run in turn, its members' errors and slots, best first.
    rankings: Vec<Entry>,
    /// Scratch for one run's survival.
    contenders: Vec<Entry>,
    ranked: Vec<Entry>,
}

impl Populations {
    /// Empty slots, which rank below any child.
    pub(super) fn new(runs: usize, size: usize, weights: usize) -> Self {
        Self {
            size,
            weights,
            genomes: vec![0.0; runs * size * weights],
            rankings: (0..runs * size).map(|slot| (Entry::MAX << 32) | slot as u64).collect(),
            contenders: vec![0; size],
            ranked: vec![0; 2 * size],
        }
    }

    /// Fills `block` with the children numbered from `first`, not yet mutated.
    #[inline(always)]
    pub(super) fn breed(&self, first: usize, rate: f32, block: &mut [Lanes], rng: &mut Pcg32) {
        let (mothers, fathers) = (self.select(first, rng), self.select(first, rng));
        let (recombined, side) = (Noise::new(rng), Noise::new(rng));
        let mut sources = [0; LANES];
        let mut partners = [0; LANES];
        for lane in 0..LANES {
            partners[lane] =
                select_unpredictable(recombined.chance(lane, rate), fathers[lane], mothers[lane]);
        }
        for (row, lanes) in block.iter_mut().enumerate() {
            for lane in 0..LANES {
                let maternal = side.bits(row * LANES + lane) & 1 == 0;
                sources[lane] = select_unpredictable(maternal, mothers[lane], partners[lane]);
            }
            let genes = &self.genomes[row..];
            lanes.update(|lane, _| genes[sources[lane] as usize]);
        }
    }

    /// For each lane, where a parent's genome starts. The better of two different members is
    /// linear rank selection, from twice the average probability for the best to 0 for the worst.
    #[inline(always)]
    fn select(&self, first: usize, rng: &mut Pcg32) -> [u32; LANES] {
        let (one, other, size) = (Noise::new(rng), Noise::new(rng), self.size as u32);
        let mut ranks = [0; LANES];
        for (lane, rank) in ranks.iter_mut().enumerate() {
            let (a, b) = (one.below(lane, size), other.below(lane, size - 1));
            *rank = a.min(b + u32::from(b >= a));
        }
        let mut run_start = first - first % self.size;
        array::from_fn(|lane| {
            // Lanes past the last child breed from the last run, and are never admitted.
            if first + lane == run_start + self.size && first + lane < self.rankings.len() {
                run_start += self.size;
            }
            (number(self.rankings[run_start + ranks[lane] as usize]) * self.weights) as u32
        })
    }

    /// The run of each of the children from `first` on. Those past the last belong to the last.
    #[inline(always)]
    pub(super) fn runs(&self, first: usize) -> [usize; LANES] {
        array::from_fn(|lane| (first + lane).min(self.rankings.len() - 1) / self.size)
    }

    /// Fills `block` with a member of each lane's run: a random one, or without noise the best.
    #[inline(always)]
    pub(super) fn copy(&self, runs: &[usize; LANES], noise: Option<Noise>, block: &mut [Lanes]) {
        let starts: [usize; LANES] = array::from_fn(|lane| {
            let rank = noise.map_or(0, |noise| noise.below(lane, self.size as u32));
            number(self.rankings[runs[lane] * self.size + rank as usize]) * self.weights
        });
        for (row, lanes) in block.iter_mut().enumerate() {
            lanes.update(|lane, _| self.genomes[starts[lane] + row]);
        }
    }

    /// A run's lowest error.
    pub(super) fn record(&self, run: usize) -> f32 {
        f32::from_bits((self.rankings[run * self.size] >> 32) as u32)
    }

    /// Parents compete with children, and the best survive. A parent wins a tie.
    #[inline(always)]
    pub(super) fn admit(&mut self, children: &[Lanes], errors: &[f32]) {
        let (size, weights) = (self.size, self.weights);
        // Children are numbered after all slots, which tells them apart and settles ties.
        let slots = self.rankings.len();
        for (run, ranking) in self.rankings.chunks_exact_mut(size).enumerate() {
            let mut count = 0;
            for (child, &error) in errors.iter().enumerate().skip(run * size).take(size) {
                self.contenders[count] = entry(error, slots + child);
                count += usize::from(self.contenders[count] < ranking[size - 1]);
            }
            let ranked = &mut self.ranked[..size + count];
            ranked[..size].copy_from_slice(ranking);
            ranked[size..].copy_from_slice(&self.contenders[..count]);
            ranked.sort_unstable();

            let (survivors, losers) = ranked.split_at(size);
            let mut vacant = losers.iter().map(|&loser| number(loser)).filter(|&slot| slot < slots);
            for (place, &survivor) in ranking.iter_mut().zip(survivors) {
                *place = survivor;
                if let Some(child) = number(survivor).checked_sub(slots) {
                    let slot = vacant.next().expect("each admitted child displaced a parent");
                    let genome = &mut self.genomes[slot * weights..][..weights];
                    for (gene, lanes) in genome.iter_mut().zip(&children[child / LANES * weights..])
                    {
                        *gene = lanes[child % LANES];
                    }
                    *place = (survivor >> 32 << 32) | slot as u64;
                }
            }
        }
    }

    pub(super) fn mean_error(&self) -> f64 {
        let error = |entry: &Entry| f64::from(f32::from_bits((entry >> 32) as u32));
        self.rankings.iter().map(error).sum::<f64>() / self.rankings.len() as f64
    }
}
