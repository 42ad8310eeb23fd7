//! Weights of one byte, and of the bits that their sources' indices leave over.
//!
//! Such a weight is stored as its cube root, which keeps a small one beside a large one.

/// A root of more bits would overflow its cube.
const MOST_LENT_BITS: u32 = 3;
/// That of a root of 127, which is the largest.
pub(super) const LARGEST_SHORT: f64 = 32_005.0;
/// A look-up table's entries are plain bytes, in these steps.
pub(super) const ENTRY_STEP: f64 = 128.0;

/// How many low bits of a weight are kept with its source.
#[derive(Clone, Copy, Debug)]
pub(super) struct Short(pub(super) u32);

impl Short {
    /// For sources that take this many bytes to name one of this many values.
    pub(super) fn beside(bytes: usize, values: usize) -> Self {
        Self((8 * bytes as u32 - values.next_power_of_two().ilog2()).min(MOST_LENT_BITS))
    }

    /// The root mean square of a typical weight's relative error. Its root is half the largest.
    pub(super) fn error(self) -> f64 {
        3.0 / 12_f64.sqrt() / f64::from(64 << self.0)
    }

    /// The bits that are dropped from a cube.
    pub(super) fn shift(self) -> u32 {
        6 + 3 * self.0
    }

    fn weight(self, root: i32) -> f64 {
        ((root * root * root) >> self.shift()).into()
    }

    /// The root of the nearest weight that has one.
    pub(super) fn root(self, weight: f64) -> i32 {
        let most = f64::from(127 << self.0);
        let exact = libm::cbrt(weight * f64::from(1 << self.shift()));
        let below = exact.floor().clamp(-most, most - 1.0) as i32;
        let miss = |root| (self.weight(root) - weight).abs();
        below + i32::from(miss(below + 1) < miss(below))
    }

    pub(super) fn round(self, weight: f64) -> f64 {
        self.weight(self.root(weight))
    }
}

#[test]
fn every_root_is_found_again_from_its_weight() {
    for short in (0..=MOST_LENT_BITS).map(Short) {
        assert_eq!(short.round(1e9), LARGEST_SHORT);
        for weight in (-127 << short.0..=127 << short.0).map(|root| short.weight(root)) {
            assert_eq!(short.round(weight), weight);
        }
    }
    // 40³ ÷ 64 is 1,000, and 41³ ÷ 64 is 1,076.9.
    assert_eq!([1037.0, 1039.0].map(|it| Short(0).round(it)), [1000.0, 1076.0]);
}
