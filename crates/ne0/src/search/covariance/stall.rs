//! Telling when the weights alone have stopped gaining, and what to do then.

use serde::{Deserialize, Serialize};

use super::ranking::mean;
use crate::{Restart, context::Context};

/// New nodes have paid if the next plateau is higher by this share of the gain so far, or of the
/// fitness itself where that is smaller.
const HIGHER: f64 = 0.07;
/// The steps are too long if they cost the samples this share of the same.
const WIDE: f64 = 0.25;

/// A linear controller for a bounded action has more often converged too soon than met its limit.
/// Without noise a restart is cheap, so this many starts end without growing.
const LINEAR_STARTS: u64 = 2;

/// What follows a stall.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Response {
    /// Smaller steps, since the samples lie too far from the mean to say much about it.
    Refine,
    /// More nodes.
    Grow,
    /// A new start, since the last nodes brought nothing.
    Restart,
}

/// The scores since the last stall.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct StallWatch {
    /// For each generation of whole episodes, its best score, or under noise its mean.
    pub(super) scores: Vec<f64>,
    /// The highest that any stall since the last start has come at.
    pub(super) plateau: Option<f64>,
    /// Under noise, a running mean of how much better the Gaussian's mean does than its samples.
    pub(super) gap: f64,
    /// A running mean of the share of the horizon that whole episodes last.
    pub(super) fill: f64,
}

impl StallWatch {
    /// Takes a generation's score. `weights` is the number being searched, and `start` counts the
    /// starts.
    pub(super) fn note(
        &mut self,
        score: f64,
        weights: usize,
        start: u64,
        restart: Restart,
        run: &Context,
    ) -> Option<Response> {
        self.scores.push(score);
        let (before, now) = match restart.patience as usize {
            0 => None,
            patience if run.is_noisy => self.means(patience),
            patience => self.records(patience, weights, start),
        }?;
        // Neither an offset in the fitness nor a huge first loss should hide a gain.
        let gained = now - run.first.mean;
        let scale = now.abs().min(gained.abs());
        if now - before > restart.gain * scale {
            return None;
        }
        self.scores.clear();
        let now = if run.is_noisy { now } else { now.max(before) };
        let is_higher = self.plateau.is_none_or(|plateau| now - plateau > HIGHER * scale);
        let is_wide = self.gap > WIDE * now.abs().min((gained + self.gap).abs());
        if is_wide && run.is_noisy {
            self.gap *= 0.3;
            return Some(Response::Refine);
        }
        self.plateau = Some(self.plateau.map_or(now, |plateau| plateau.max(now)));
        let is_steered = run.spec.bounds.is_some() && !run.is_noisy;
        let may_grow = is_higher && (start > LINEAR_STARTS || !is_steered);
        Some(if may_grow { Response::Grow } else { Response::Restart })
    }

    /// The means of the last two windows, which lengthen with the run. Episodes that end early are
    /// cheap and say little, so they get longer ones.
    fn means(&self, patience: usize) -> Option<(f64, f64)> {
        let patience = (patience as f64 / self.fill.clamp(0.05, 1.0).sqrt()) as usize;
        let window = patience.max(self.scores.len() / 4);
        let both = &self.scores[self.scores.len().checked_sub(window.saturating_mul(2))?..];
        Some((mean(&both[..window]), mean(&both[window..])))
    }

    /// The best before the last window and the best in it. More weights and later starts get longer.
    fn records(&self, patience: usize, weights: usize, start: u64) -> Option<(f64, f64)> {
        let window = (patience as f64 + weights as f64 / 2.0) * libm::pow(start as f64, 0.3);
        let earlier = self.scores.len().checked_sub(window as usize).filter(|&count| count > 0)?;
        let best = |scores: &[f64]| scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        Some((best(&self.scores[..earlier]), best(&self.scores[earlier..])))
    }
}
