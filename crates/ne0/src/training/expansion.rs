//! The loss to second order around a network's weights.
//!
//! On a table the Gauss-Newton matrix costs several times what a gradient does, and comes from a sample
//! of the rows. So training takes over the one that an operator has used, renews it only now and then,
//! and in between corrects it by BFGS updates.

use std::collections::BTreeMap;

use ann_graph::{Curvature, Derivatives, Network};

use super::{
    JITTER, Pair, Point, SCREENING_ROWS, Trainer, WeightPrior,
    matrix::{add_scaled, difference, dot},
    pairs, weights,
};
use crate::Error;

/// Powell's damping: the share of its curvature along a step that an update has to leave.
const LEAST_CURVATURE: f64 = 0.2;

pub(super) struct Expansion {
    pub(super) point: Point,
    pub(super) gradient: Vec<f64>,
    pub(super) curvature: Vec<f64>,
}

/// What an operator has found out about some edges, of which the network may lack some.
pub(super) struct Probed {
    edges: Vec<Pair>,
    expansion: Expansion,
    /// Whether the loss and the gradient are those of all the rows.
    is_exact: bool,
}

impl Expansion {
    /// Moves to a point, and makes the curvature agree with how the gradient has changed.
    pub(super) fn advance(&mut self, point: Point, gradient: Vec<f64>) {
        let (s, mut y) = (
            difference(&point.weights, &self.point.weights),
            difference(&gradient, &self.gradient),
        );
        (self.point, self.gradient) = (point, gradient);
        let bs = Vec::from_iter(self.curvature.chunks(s.len()).map(|row| dot(row, &s)));
        let (sbs, sy) = (dot(&s, &bs), dot(&s, &y));
        if !(sbs > 0.0 && sy.is_finite()) {
            return;
        } else if sy < LEAST_CURVATURE * sbs {
            let share = (1.0 - LEAST_CURVATURE) * sbs / (sbs - sy);
            y.iter_mut().zip(&bs).for_each(|(y, bs)| *y = share * *y + (1.0 - share) * bs);
        }
        let sy = sy.max(LEAST_CURVATURE * sbs);
        for (at, row) in self.curvature.chunks_mut(s.len()).enumerate() {
            add_scaled(row, y[at] / sy, &y);
            add_scaled(row, -bs[at] / sbs, &bs);
        }
    }
}

impl Trainer<'_> {
    pub(super) fn expand(&mut self, network: &Network) -> Result<Expansion, Error> {
        let (edges, rows, weights) = (pairs(network), self.rows.clone(), weights(network));
        let Some(Probed { edges: probed, expansion: known, is_exact }) = self.probed.take() else {
            let most = Curvature::Matrix(curvature_rows(edges.len()));
            let Derivatives { loss, gradient, mut curvature, .. } =
                self.pass(&rows, network, &edges, most)?;
            curvature.iter_mut().step_by(edges.len() + 1).for_each(|it| *it += JITTER * *it);
            return Ok(Expansion { point: Point { weights, loss }, gradient, curvature });
        };
        // The edges that were not probed lead into new nodes, which have no effect yet.
        let places = BTreeMap::from_iter(probed.iter().zip(0..));
        let places = Vec::from_iter(edges.iter().map(|it| places.get(it).copied()));
        let pick = |all: &[f64], row: Option<usize>| {
            let cell = |column: &Option<usize>| Some(all[row? * probed.len() + (*column)?]);
            Vec::from_iter(places.iter().map(|it| cell(it).unwrap_or(0.0)))
        };
        let curvature = places.iter().flat_map(|&row| pick(&known.curvature, row)).collect();
        let (loss, gradient) = if is_exact && known.point.weights == weights_of(network, &probed) {
            (known.point.loss, pick(&known.gradient, Some(0)))
        } else {
            let found = self.pass(&rows, network, &edges, Curvature::None)?;
            (found.loss, found.gradient)
        };
        Ok(Expansion { point: Point { weights, loss }, gradient, curvature })
    }

    /// By the first few rows alone, scaled up to all of them.
    pub(super) fn estimate(
        &mut self,
        network: &Network,
        edges: &[Pair],
        is_whole: bool,
    ) -> Result<Expansion, Error> {
        let most = if is_whole { curvature_rows(edges.len()) } else { SCREENING_ROWS };
        // Neighbours in time, and copies of a recording, say much the same.
        let most = self.pick([most, 2 * most]);
        let (rows, wanted) = (
            self.rows.first(most),
            if is_whole { Curvature::Matrix(most) } else { Curvature::Diagonal },
        );
        let Derivatives { loss, mut gradient, mut curvature, .. } =
            self.pass(&rows, network, edges, wanted)?;
        let scale = self.rows.rows() as f64 / rows.rows() as f64;
        gradient.iter_mut().chain(&mut curvature).for_each(|sum| *sum *= scale);
        let diagonal = curvature.iter_mut().step_by(if is_whole { edges.len() + 1 } else { 1 });
        diagonal.for_each(|it| *it += JITTER * *it);
        let point = Point { weights: weights_of(network, edges), loss: scale * loss };
        Ok(Expansion { point, gradient, curvature })
    }

    /// The objective's gradient by these edges, and its curvature, which is whole or else its diagonal.
    pub(crate) fn quadratic(
        &mut self,
        network: &Network,
        edges: &[Pair],
        is_whole: bool,
    ) -> Result<[Vec<f64>; 2], Error> {
        let found = self.estimate(network, edges, is_whole)?;
        Ok(self.with_decay(network, edges, &found))
    }

    /// The same with the whole curvature, for an operator. Training goes on from it. On a table the
    /// gradient `is_wanted` from all rows, since on a few most of what an edge promises would be noise.
    pub(crate) fn probe(
        &mut self,
        network: &Network,
        edges: &[Pair],
        is_wanted: bool,
    ) -> Result<[Vec<f64>; 2], Error> {
        let (mut expansion, rows) = (self.estimate(network, edges, true)?, self.rows.clone());
        let is_complete = rows.first(curvature_rows(edges.len())).rows() == rows.rows();
        let is_added = is_wanted && !is_complete && self.is_static;
        if is_added {
            let all = self.pass(&rows, network, edges, Curvature::None)?;
            (expansion.point.loss, expansion.gradient) = (all.loss, all.gradient);
        }
        self.cost.work += 2 * (edges.len() as u64).pow(3);
        let (found, is_exact) =
            (self.with_decay(network, edges, &expansion), is_complete || is_added);
        self.probed = self.is_static.then(|| Probed { edges: edges.into(), expansion, is_exact });
        Ok(found)
    }

    fn with_decay(&self, network: &Network, edges: &[Pair], of_loss: &Expansion) -> [Vec<f64>; 2] {
        let priors =
            Vec::from_iter(edges.iter().map(|&it| WeightPrior::of(network, self.rows.set(), it)));
        let (decays, mut curvature) = (self.decays(&priors), of_loss.curvature.clone());
        let step = if curvature.len() > edges.len() { edges.len() + 1 } else { 1 };
        curvature.iter_mut().step_by(step).zip(&decays).for_each(|(it, decay)| *it += decay);
        [of_loss.point.slopes(of_loss.gradient.clone(), &decays), curvature]
    }
}

fn weights_of(network: &Network, edges: &[Pair]) -> Vec<f64> {
    edges.iter().map(|&(from, to)| network.weight(from, to).unwrap_or(0.0).into()).collect()
}

/// Enough rows to estimate the curvature of this many weights.
fn curvature_rows(weights: usize) -> usize {
    (8 * weights).max(1024)
}
