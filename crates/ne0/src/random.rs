//! Random streams. Each is derived from its place in the run and never from another stream, so
//! results depend neither on the order of work nor on where a run was resumed.

use ann_graph::maths;
use rand::{Rng, RngExt};
use rand_pcg::Pcg64Mcg;

pub(crate) type Stream = Pcg64Mcg;

#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Initialisation,
    Selection,
    Mutation,
    Training,
    Comparison,
    Conclusion,
    Pruning,
    Race,
}

pub(crate) fn seed_for(seed: u64, purpose: Purpose, generation: u64, slot: usize) -> u64 {
    [purpose as u64, generation, slot as u64]
        .into_iter()
        .fold(mix(seed), |hash, part| mix(hash ^ part))
}

pub(crate) fn stream(seed: u64, purpose: Purpose, generation: u64, slot: usize) -> Stream {
    let high = seed_for(seed, purpose, generation, slot);
    Stream::new(u128::from(high) << 64 | u128::from(mix(high)))
}

/// SplitMix64's step.
fn mix(x: u64) -> u64 {
    let x = x.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ (x >> 31)
}

/// Uniform in ±1.
pub(crate) fn signed(rng: &mut Stream) -> f32 {
    2.0 * rng.random::<f32>() - 1.0
}

/// Between two positive ends, with each doubling as likely as any other.
pub(crate) fn log_uniform(rng: &mut Stream, low: f32, high: f32) -> f32 {
    low * ann_graph::maths::exp(rng.random::<f32>() * ann_graph::maths::ln(high / low))
}

/// Close to a standard normal, for the price of one draw: the sum of four uniform values.
pub(crate) fn gaussian(rng: &mut Stream) -> f32 {
    let bits = rng.next_u64();
    let sum: u32 = [0, 16, 32, 48].into_iter().map(|shift| u32::from((bits >> shift) as u16)).sum();
    (sum as f32 - 2.0 * 65_535.0) * (1.732_050_8 / 65_536.0)
}

/// An index, with a probability in proportion to the weights.
pub(crate) fn weighted(rng: &mut Stream, weights: &[f64]) -> usize {
    let mut rest = rng.random::<f64>() * weights.iter().sum::<f64>();
    let passed = weights.iter().take_while(|&weight| {
        rest -= weight;
        rest >= 0.0
    });
    passed.count().min(weights.len() - 1)
}

/// How many of so many draws hit. Jumping from one hit to the next makes the cost follow the hits.
pub(crate) struct Binomial {
    draws: f64,
    ln_miss: f64,
}

impl Binomial {
    pub(crate) fn new(draws: usize, probability: f64) -> Self {
        let draws = if probability > 0.0 { draws as f64 } else { 0.0 };
        Self { draws, ln_miss: libm::log1p(-probability) }
    }

    pub(crate) fn draw(&self, rng: &mut Stream) -> usize {
        let mut used = 0.0;
        let hits = (0..).take_while(|_| {
            let misses = f64::from(maths::ln(1.0 - rng.random::<f32>())) / self.ln_miss;
            used += f64::from(misses as u32) + 1.0;
            used <= self.draws
        });
        hits.count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn binomial(rng: &mut Stream, draws: usize, probability: f64) -> usize {
        Binomial::new(draws, probability).draw(rng)
    }

    fn moments(mut draw: impl FnMut(&mut Stream) -> f64) -> (f64, f64) {
        let mut rng = stream(1, Purpose::Mutation, 0, 0);
        let values: Vec<f64> = (0..100_000).map(|_| draw(&mut rng)).collect();
        let mean = values.iter().sum::<f64>() / 1e5;
        (mean, values.iter().map(|x| (x - mean) * (x - mean)).sum::<f64>() / 1e5)
    }

    #[test]
    fn draws_have_their_textbook_moments() {
        let close = |(a, b): (f64, f64), mean: f64, variance: f64| {
            assert!((a - mean).abs() < 0.02 && (b - variance).abs() < 0.03, "{a} {b}");
        };
        close(moments(|rng| gaussian(rng).into()), 0.0, 1.0);
        close(moments(|rng| binomial(rng, 10, 0.3) as f64), 3.0, 2.1);
        close(moments(|rng| binomial(rng, 174, 1.0 / 174.0) as f64), 1.0, 173.0 / 174.0);
        close(moments(|rng| binomial(rng, 2, 1.0) as f64), 2.0, 0.0);
        close(moments(|rng| binomial(rng, 2, 0.0) as f64), 0.0, 0.0);
        close(moments(|rng| weighted(rng, &[1.0, 0.0, 3.0]) as f64), 1.5, 0.75);
    }
}
