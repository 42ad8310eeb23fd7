//! A table's inputs in quantile bins, by which the best threshold of each is found in one pass.

use std::sync::OnceLock;

use super::{BLOCK_ROWS, training::Table};

/// About how many bins an input of many values gets, and the bands of rows that place them.
const BINS: usize = 128;
const SAMPLED_BANDS: usize = 32;

#[derive(Clone, Debug)]
pub(super) struct Bins {
    /// For each input, the highest value below and the lowest above each of its cuts.
    pub(super) gaps: Vec<Vec<[f32; 2]>>,
    /// Where each input's bins begin among all, and then their number.
    pub(super) firsts: Vec<usize>,
    /// Each input's commonest bin. Rows leave it out, which makes a category's flags sparse.
    pub(super) usual: Vec<usize>,
    bands: Vec<OnceLock<Band>>,
}

/// The bins of each row in turn, and where each row's begin.
#[derive(Clone, Debug)]
pub(super) struct Band {
    bins: Vec<u32>,
    starts: Vec<u32>,
}

impl Band {
    pub(super) fn row(&self, row: usize) -> &[u32] {
        &self.bins[self.starts[row] as usize..self.starts[row + 1] as usize]
    }
}

impl Bins {
    pub(super) fn new(table: &Table, inputs: usize, bands: usize) -> Self {
        let (mut gaps, mut firsts, mut usual) = (Vec::new(), vec![0], Vec::new());
        for input in 0..inputs {
            let sampled = table.blocks(0..bands.min(SAMPLED_BANDS));
            let rows =
                sampled.flat_map(|(all, _, weights)| all[input].0.into_iter().zip(weights.0));
            let mut values = Vec::from_iter(rows.filter(|it| it.1 > 0.0).map(|it| it.0));
            values.sort_unstable_by(f32::total_cmp);
            let runs = Vec::from_iter(values.chunk_by(|a, b| a == b));
            let full = if runs.len() > BINS { values.len() / BINS } else { 0 };
            let (mut own, mut counts) = (Vec::new(), vec![runs.first().map_or(0, |it| it.len())]);
            for pair in runs.windows(2) {
                if counts[own.len()].max(pair[1].len()) >= full {
                    own.push([pair[0][0], pair[1][0]]);
                    counts.push(0);
                }
                counts[own.len()] += pair[1].len();
            }
            usual.push((0..counts.len()).max_by_key(|&it| counts[it]).unwrap_or(0));
            firsts.push(firsts[input] + counts.len());
            gaps.push(own);
        }
        Self { gaps, firsts, usual, bands: vec![OnceLock::new(); bands] }
    }

    /// Most searches look at the first rows only, so a band is binned when it is first asked for.
    pub(super) fn band(&self, table: &Table, band: usize) -> &Band {
        self.bands[band].get_or_init(|| {
            let cuts = |gaps: &Vec<[f32; 2]>| Vec::from_iter(gaps.iter().copied().map(middle));
            let mut rows = vec![Vec::new(); BLOCK_ROWS];
            for (inputs, ..) in table.blocks(band..band + 1) {
                for (input, cuts) in self.gaps.iter().map(cuts).enumerate() {
                    for (row, value) in rows.iter_mut().zip(inputs[input].0) {
                        let bin = cuts.partition_point(|&cut| cut < value);
                        row.extend(
                            (bin != self.usual[input]).then(|| (self.firsts[input] + bin) as u32),
                        );
                    }
                }
            }
            let ends = rows.iter().scan(0, |end, row| {
                *end += row.len() as u32;
                Some(*end)
            });
            Band { starts: [0].into_iter().chain(ends).collect(), bins: rows.concat() }
        })
    }
}

pub(super) fn middle([below, above]: [f32; 2]) -> f32 {
    below.midpoint(above)
}
