//! The log transforms that may suit a column, judged by its own values.

use columns::FEW;
use model::{Scaling, Warp};

use crate::statistics::{quantile, skewness};

/// A column is skewed if its bulk is more so than this, and a warp should bring it down to that.
const SKEWED: f64 = 1.0;
const EVEN: f64 = 0.3;
/// A value is an outlier this many deviations from the mean: of all the values, or of their bulk.
const FAR: [f64; 2] = [6.0, 20.0];
/// Skewness is measured on at most about this many values.
const MOST_VALUES: usize = 500;

/// The default first. That transforms outliers and nothing else, since a network can bend a column by
/// itself. A skewed column may also take a shifted logarithm, or a plain one.
pub(super) fn candidates(sorted: &[f64]) -> Vec<Option<Warp>> {
    if sorted.len() < 20 || sorted.chunk_by(|a, b| a == b).nth(FEW).is_none() {
        return vec![None];
    }
    let (lowest, highest) = (sorted[0], sorted[sorted.len() - 1]);
    let tail = sorted.len().div_ceil(100);
    let bulk = &sorted[tail..sorted.len() - tail];
    let (low, high) = (bulk[0], bulk[bulk.len() - 1]);
    let bulk = Vec::from_iter(bulk.iter().copied().step_by(bulk.len().div_ceil(MOST_VALUES)));
    let has_outliers = [sorted, &bulk].into_iter().zip(FAR).any(|(values, far)| {
        let Scaling { shift, scale, .. } = Scaling::standardising(values);
        (highest - shift).max(shift - lowest) > far * scale
    });
    let clip = Warp { core: [low, high], width: (high - low) / 4.0 };
    let mut warps = if has_outliers && low < high { vec![Some(clip), None] } else { vec![None] };
    let skew = skewness(if low < high { &bulk } else { sorted });
    if skew.abs() > SKEWED {
        warps.push(Some(deskew(sorted, &bulk, if skew > 0.0 { lowest } else { highest })));
    }
    if skew > SKEWED && lowest > 0.0 {
        warps.push(Some(Warp { core: [lowest; 2], width: lowest }));
    }
    warps
}

/// The mildest warp from one end of the column that evens out its bulk, or else a strong one.
fn deskew(all: &[f64], bulk: &[f64], start: f64) -> Warp {
    let distances = all.iter().map(|it| (it - start).abs()).filter(|&it| it > 0.0);
    let typical = quantile(&mut Vec::from_iter(distances), 0.5);
    let warp =
        |factor: f64| Warp { core: [start; 2], width: (typical * factor).max(f64::MIN_POSITIVE) };
    let is_even =
        |warp: &Warp| skewness(&Vec::from_iter(bulk.iter().map(|&it| warp.apply(it)))).abs() < EVEN;
    [4.0, 2.0, 1.0, 0.5].into_iter().map(warp).find(is_even).unwrap_or(warp(0.25))
}
