//! Adding the filters that best explain what is left of the error.
//!
//! A filter has up to three stages: a linear one on a mixture of channels, a rectifier, and a running
//! mean or extreme. Later stages may hang from earlier ones that are there already.

use std::{collections::BTreeSet, f32::consts::PI};

use ann_graph::{Activation, Network, NodeId, Windows};
use rand::{RngExt, seq::IndexedRandom};

use super::{compile, moments, states};
use crate::search::guided::grow::TRIED_OUTPUTS;
use crate::{
    Error, Filters, Guided,
    random::{Stream, gaussian, log_uniform},
    search::{
        guided::{child::Child, wire::add_edges},
        motifs::{Sum, add_node, lag, resonator, times},
    },
};

/// How many signals are drawn, how many rectifiers of those, and how many linear filters that the head reads as they are.
const SIGNALS: usize = 16;
const RECTIFIERS: usize = 48;
const LINEAR: usize = 8;
/// The most filters that one child gets.
const ADDED: usize = 3;
/// New states are this many times smaller than what they read, which leaves room for any peak. They
/// are scaled up once they have been chosen.
const QUIET: f32 = 256.0;

/// The least that a lag may forget in a step. A stream's filters lose three quarters within the span.
pub(super) fn slowest(windows: &Windows) -> f32 {
    (if windows.are_whole { 0.25 } else { 1.4 } / windows.span as f32).min(1.0)
}

/// The least decay of a resonator. A few recordings cannot show that a narrow peak stays where it is.
pub(super) fn narrowest(windows: &Windows) -> f32 {
    slowest(windows).max(if windows.are_whole {
        0.0
    } else {
        0.12 * Windows::doubt(windows.sources)
    })
}

struct Draw<'a> {
    filters: &'a mut Network,
    windows: &'a Windows,
    channels: Vec<NodeId>,
    shares: Filters,
    rng: &'a mut Stream,
}

/// Adds filters for the head to choose from.
pub(super) fn candidates(
    filters: &mut Network,
    windows: &Windows,
    settings: &Guided,
    rng: &mut Stream,
) -> Result<(), Error> {
    let column = |id: NodeId| windows.columns().get(id.0 as usize).copied();
    let read = BTreeSet::from_iter(filters.edges().iter().filter_map(|it| column(it.from)));
    let is_open = |id: &NodeId| {
        settings.max_inputs.is_none_or(|most| read.len() < most)
            || column(*id).is_some_and(|it| read.contains(&it))
    };
    let channels = (0..filters.inputs()).map(|at| filters.input(at)).filter(is_open).collect();
    let mut draw =
        Draw { filters, windows, channels, shares: settings.filters.unwrap_or_default(), rng };
    let known = draw.rectified();
    let mut signals = Vec::new();
    for _ in 0..SIGNALS {
        signals.push(draw.signal(&known)?);
    }
    for _ in 0..LINEAR {
        draw.linear()?;
    }
    let clock =
        (draw.shares.clocks > 0.0).then(|| draw.clock()).transpose()?.filter(|_| windows.are_whole);

    let mut nodes = BTreeSet::from_iter(signals.iter().flatten().map(|it| it.0));
    nodes.extend(clock);
    let nodes = Vec::from_iter(nodes);
    let seen = windows.glimpse(&compile(draw.filters, &nodes)?, &nodes)?.values;
    let sample = |sum: &Sum| {
        let mut values = vec![0.0; seen.first().map_or(0, |it| it.1.len())];
        for (column, weight) in
            sum.iter().filter_map(|&(id, it)| Some((nodes.binary_search(&id).ok()?, it)))
        {
            values.iter_mut().zip(&seen[column].1).for_each(|(sum, it)| *sum += weight * it);
        }
        values
    };
    let clock = clock.map(|node| (node, sample(&vec![(node, 1.0)])));
    for signal in signals.iter().cycle().take(RECTIFIERS) {
        draw.feature(signal, &sample(signal), clock.as_ref())?;
    }
    Ok(())
}

impl Draw<'_> {
    /// What the rectifiers that are there read, without their thresholds and clocks.
    fn rectified(&self) -> Vec<Sum> {
        let filters = &*self.filters;
        let of_node = |node: NodeId| {
            let is_signal = |from| {
                from != filters.bias()
                    && !is_clock(filters, from)
                    && filters.weight(node, from).is_none()
            };
            let edges = filters.incoming(node).iter().filter(|it| is_signal(it.from));
            Vec::from_iter(edges.map(|it| (it.from, it.weight)))
        };
        let rectifiers = filters.hidden().iter().filter(|it| !it.activation.is_state());
        rectifiers.map(|it| of_node(it.id)).filter(|it| !it.is_empty()).collect()
    }

    fn mixture(&mut self) -> Sum {
        let count = if self.rng.random_bool(self.shares.mixtures) {
            self.rng.random_range(2..=3)
        } else {
            1
        };
        let chosen = Vec::from_iter(self.channels.sample(self.rng, count).copied());
        chosen
            .into_iter()
            .map(|it| (it, if count > 1 { gaussian(self.rng) } else { 1.0 }))
            .collect()
    }

    /// A lag or a resonator, whose last value tells of a recording's shape.
    fn linear(&mut self) -> Result<(), Error> {
        let (source, slowest, rng) =
            (quiet(&self.mixture()), slowest(self.windows), &mut *self.rng);
        if !rng.random_bool(self.shares.resonators) {
            let rate = if rng.random() { slowest } else { log_uniform(rng, slowest, 1.0) };
            return lag(self.filters, &source, rate).map(drop);
        }
        let angle = log_uniform(rng, (PI / self.windows.span as f32).min(1.0), 0.9 * PI);
        let decay = (log_uniform(rng, 0.02, 1.0) * angle).max(slowest);
        resonator(self.filters, &source, angle, decay).map(drop)
    }

    /// Something to rectify: a mixture as it is, or its low, its high or a middle band.
    fn signal(&mut self, known: &[Sum]) -> Result<Sum, Error> {
        let again = known.choose(self.rng).filter(|_| self.rng.random_bool(0.3));
        if let Some(signal) = again.filter(|_| self.rng.random_bool(0.6)) {
            return Ok(signal.clone());
        }
        let mut source = again.cloned().unwrap_or_else(|| self.mixture());
        let quiet = quiet(&source);
        let (slowest, rng) =
            (slowest(self.windows).max(2.0 / self.windows.span as f32).min(0.5), &mut *self.rng);
        if rng.random_bool(0.1) {
            Ok(source)
        } else if rng.random_bool(self.shares.resonators) {
            let angle = match rng.random_bool(0.7) {
                true => log_uniform(rng, 2.0 * slowest, 0.9 * PI),
                false => rng.random_range(0.1..0.95) * PI,
            };
            let decay = (log_uniform(rng, 0.04, 0.8) * angle.min(1.5))
                .max(slowest)
                .max(narrowest(self.windows));
            let [band, low] = resonator(self.filters, &quiet, angle, decay)?;
            // Another mixture a quarter of a period later tells which channel leads, as in a rotation.
            if again.is_none() && source.len() > 1 && rng.random_bool(0.6) {
                let size = self.filters.weight(band, low).unwrap_or(0.0) / QUIET;
                for &(channel, _) in &source {
                    self.filters.add_edge(channel, low, size * gaussian(rng))?;
                }
            }
            Ok(vec![(if rng.random_bool(0.85) { band } else { low }, QUIET)])
        } else {
            let state = lag(self.filters, &quiet, log_uniform(rng, slowest, 1.5).min(1.0))?;
            if rng.random_bool(0.25) {
                source.clear();
            }
            source.push((state, -QUIET));
            Ok(source)
        }
    }

    /// The state that counts the steps since the recording began. On a stream it tells how far the running
    /// means have come from an empty memory.
    fn clock(&mut self) -> Result<NodeId, Error> {
        let (filters, windows) = (&mut *self.filters, self.windows);
        let (known, bias) = (states(filters).find(|&it| is_clock(filters, it)), filters.bias());
        match known {
            Some(clock) => Ok(clock),
            None if windows.are_whole => add_node(
                filters,
                Activation::Integrator,
                &vec![(bias, (windows.span as f32).recip())],
            ),
            None => lag(filters, &vec![(bias, 1.0)], slowest(windows)),
        }
    }

    /// A rectifier of a signal that takes these values, and its running mean or extreme.
    fn feature(
        &mut self,
        signal: &Sum,
        values: &[f32],
        clock: Option<&(NodeId, Vec<f32>)>,
    ) -> Result<(), Error> {
        let (slowest, rng, bias) = (slowest(self.windows), &mut *self.rng, self.filters.bias());
        let (mean, deviation) = moments(values);
        let (Some(&level), true) = (values.choose(rng), deviation > 1e-4 * mean.abs()) else {
            return Ok(());
        };
        let (span, Filters { extremes, squares, ramps, clocks, .. }) =
            (self.windows.span as f32, self.shares);
        let rate = match rng.random_bool(0.6) {
            true if self.windows.are_whole => 0.0,
            true => slowest,
            false => log_uniform(rng, slowest, (12.0 / span).clamp(slowest, 1.0)),
        };
        let is_extreme = rng.random_bool(extremes);
        let (activation, sharpness) = match () {
            () if is_extreme => (Activation::Relu, 1.0),
            // In fixed point a square saturates at 36.
            () if rng.random_bool(squares) => (Activation::Square, 0.5),
            () if rng.random_bool(ramps) => (Activation::Ramp, log_uniform(rng, 0.7, 12.0)),
            () => (Activation::Relu, 1.0),
        };
        let has_threshold = !is_extreme && activation != Activation::Square;
        let gain = if rng.random() { sharpness } else { -sharpness } / deviation;
        let mut sum = times(signal, gain);
        let mut threshold =
            -gain * if has_threshold && rng.random_bool(0.7) { level } else { mean };
        // A threshold that sweeps past the signal makes the node tell what happened at that time.
        if let Some((clock, counts)) = clock.filter(|_| has_threshold && rng.random_bool(clocks)) {
            let speed = sharpness * log_uniform(rng, 0.5, 8.0) / moments(counts).1.max(1e-9);
            sum.push((*clock, -speed));
            threshold += speed * counts.choose(rng).unwrap_or(&0.0);
        }
        sum.push((bias, threshold));
        let (rectifier, state) =
            (add_node(self.filters, activation, &sum)?, lag(self.filters, &Sum::new(), rate)?);
        // A peak detector takes only what the signal passes it by.
        let share = if is_extreme { log_uniform(rng, 0.1, 1.0) } else { rate.max(span.recip()) };
        self.filters.add_edge(rectifier, state, share / QUIET)?;
        if is_extreme {
            self.filters.add_edge(state, rectifier, -QUIET)?;
        }
        Ok(())
    }
}

fn quiet(sum: &Sum) -> Sum {
    times(sum, QUIET.recip())
}

pub(super) fn is_clock(filters: &Network, node: NodeId) -> bool {
    filters.is_state(node)
        && filters.incoming(node).iter().all(|it| [filters.bias(), node].contains(&it.from))
}

impl Child<'_> {
    pub(in crate::search::guided) fn add_filter(&mut self) -> Result<bool, Error> {
        let Some(bank) = self.bank else { return Ok(false) };
        let (outputs, mut candidates) = (self.outputs(), Vec::new());
        for tap in (bank.known_taps()..self.network.inputs()).map(|at| self.network.input(at)) {
            candidates.extend(outputs.sample(self.rng, TRIED_OUTPUTS).map(|&to| (tap, to)));
        }
        let count = self.rng.random_range(1..=ADDED);
        let chosen = self.most_promising(&self.network.clone(), candidates, count)?;
        // A filter costs far more than an edge, so other classes get their chance to read it too.
        let taps = BTreeSet::from_iter(chosen.iter().map(|it| it.0));
        let candidates = taps.iter().flat_map(|&from| outputs.iter().map(move |&to| (from, to)));
        let count = taps.len() * outputs.len().div_ceil(2);
        let chosen = self.most_promising(&self.network.clone(), candidates.collect(), count)?;
        Ok(add_edges(&mut self.network, &chosen))
    }
}
