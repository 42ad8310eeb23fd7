//! Random numbers that vectorise.

use rand::RngExt;
use rand_pcg::Pcg32;

/// An array of random numbers, each computed from its index alone, so that no lane waits for
/// another. The keys come from an ordinary generator.
#[derive(Clone, Copy)]
pub(super) struct Noise {
    keys: [u32; 2],
}

impl Noise {
    #[inline(always)]
    pub(super) fn new(rng: &mut Pcg32) -> Self {
        Self { keys: [rng.random(), rng.random()] }
    }

    /// MurmurHash3's finaliser, with a key added before each of its rounds.
    #[inline(always)]
    pub(super) fn bits(self, index: usize) -> u32 {
        let x = (index as u32).wrapping_add(self.keys[0]);
        let x = (x ^ (x >> 16)).wrapping_mul(0x85eb_ca6b).wrapping_add(self.keys[1]);
        let x = (x ^ (x >> 13)).wrapping_mul(0xc2b2_ae35);
        x ^ (x >> 16)
    }

    /// Uniform in ±1: an odd multiple of 2⁻²⁴, and so exactly symmetric.
    #[inline(always)]
    pub(super) fn uniform(self, index: usize) -> f32 {
        ((self.bits(index).cast_signed() >> 7) | 1) as f32 * (1.0 / 16_777_216.0)
    }

    /// An integer below `bound`.
    #[inline(always)]
    pub(super) fn below(self, index: usize, bound: u32) -> u32 {
        ((u64::from(self.bits(index)) * u64::from(bound)) >> 32) as u32
    }

    /// True with the given probability.
    #[inline(always)]
    pub(super) fn chance(self, index: usize, probability: f32) -> bool {
        self.uniform(index) < 2.0 * probability - 1.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbouring_numbers_fill_the_square_evenly() {
        let mut rng = Pcg32::new(1, 1);
        for lag in [1, 2, 16, 64] {
            let mut cells = [0.0; 256];
            for noise in (0..400).map(|_| Noise::new(&mut rng)) {
                let cell = |index| ((noise.uniform(index) + 1.0) * 8.0) as usize;
                (0..640).for_each(|index| cells[16 * cell(index) + cell(index + lag)] += 1.0);
            }
            // Chi-squared with 255 degrees of freedom: mean 255, standard deviation about 23.
            let chi: f64 = cells.iter().map(|n| (n - 1000.0) * (n - 1000.0) / 1000.0).sum();
            assert!((170.0..340.0).contains(&chi), "{chi} at lag {lag}");
        }
    }
}
