//! The memory that Graft offers: integrators, lags, differences and latches.
//!
//! A tanh node with a random loop is none of these, and an integrator leaves an offset unless it
//! reads the error and nothing else. So each is made for one signal, and sized by that signal's
//! values in the last episodes. The search tunes its time constant and its limit.

use ann_graph::{Activation, Activation::*, MAX_STATE, Network, NodeId, Trace};

use super::units::{OwnUnits, Unit};
use crate::{
    Error,
    context::Context,
    search::motifs::{Sum, add_node, times},
};

/// The most inputs among which a set point and its measurement are looked for.
const MOST_PAIRED: usize = 12;
/// Those two usually differ by under this share of their size.
const CLOSE: f32 = 0.6;
/// The share of its distance that a new lag makes up in a step.
const LAG_RATE: f32 = 0.6;
/// How often a new integrator could fill in an episode.
const FILLS: f32 = 4.0;
/// The size of the largest motif.
pub(super) const MOST_NODES: usize = 3;
pub(super) const MOST_EDGES: usize = 5;

/// An input, or the difference of two.
struct Signal {
    sum: Sum,
    episodes: Vec<Vec<f32>>,
}

impl Signal {
    fn new(sum: Sum, traces: &[&Trace]) -> Self {
        let value = |row: &[f32]| sum.iter().map(|&(id, it)| it * row[id.0 as usize]).sum();
        Self { episodes: traces.iter().map(|it| it.rows().map(value).collect()).collect(), sum }
    }

    fn values(&self) -> impl Iterator<Item = f32> + Clone {
        self.episodes.iter().flatten().copied()
    }

    fn changes(&self) -> impl Iterator<Item = f32> + Clone {
        self.episodes.iter().flat_map(|it| it.windows(2).map(|pair| pair[1] - pair[0]))
    }

    /// Whether its integral can come to rest.
    fn reaches_zero(&self) -> bool {
        self.values().any(|it| it <= 0.0) && self.values().any(|it| it >= 0.0)
    }

    /// Whether it is mostly at rest, and now and then jumps.
    fn has_pulses(&self) -> bool {
        size(self.values(), 0.7) < 0.3 * size(self.values(), 1.0)
            && size(self.changes(), 1.0) > 0.7 * size(self.values(), 1.0)
            && rms(self.changes()) > 0.5 * rms(self.values())
    }
}

/// A quantile of the absolute values.
fn size(values: impl Iterator<Item = f32>, share: f32) -> f32 {
    let mut sizes = Vec::from_iter(values.map(f32::abs));
    let Some(last) = sizes.len().checked_sub(1) else { return 0.0 };
    *sizes.select_nth_unstable_by((share * last as f32) as usize, f32::total_cmp).1
}

fn rms(values: impl Iterator<Item = f32> + Clone) -> f32 {
    let squares: f64 = values.clone().map(|it| f64::from(it) * f64::from(it)).sum();
    (squares / values.count().max(1) as f64).sqrt() as f32
}

/// The inputs that vary, and the errors that are not among them: differences of two inputs that
/// stay close to each other.
fn signals(network: &Network, traces: &[&Trace]) -> Vec<Signal> {
    let input = |at| Signal::new(vec![(network.input(at), 1.0)], traces);
    let mut signals = Vec::from_iter((0..network.inputs()).map(input));
    let paired = if signals.len() <= MOST_PAIRED { signals.len() } else { 0 };
    for (a, b) in (0..paired).flat_map(|a| (0..a).map(move |b| (a, b))) {
        let error = Signal::new(vec![(network.input(a), -1.0), (network.input(b), 1.0)], traces);
        let level = size(signals[a].values(), 0.5).min(size(signals[b].values(), 0.5));
        let is_same = |other: &Signal| {
            let products = error.values().zip(other.values()).map(|(x, y)| f64::from(x * y));
            let mean = products.sum::<f64>() as f32 / error.values().count() as f32;
            mean.abs() > 0.999 * rms(error.values()) * rms(other.values())
        };
        if size(error.values(), 0.5) < CLOSE * level && !signals.iter().any(is_same) {
            signals.push(error);
        }
    }
    signals.retain(|it| rms(it.changes()) > 1e-6 * rms(it.values()).max(1e-6));
    signals
}

/// Adds memory of the signals in these episodes while `has_room`, and returns the nodes that are
/// worth reading. Where the outputs are a choice, a latch on any signal gives hysteresis.
pub(super) fn offer(
    network: &mut Network,
    units: &mut OwnUnits,
    traces: &[&Trace],
    run: &Context,
    has_room: impl Fn(&Network, usize) -> bool,
) -> Result<Vec<NodeId>, Error> {
    let signals = signals(network, traces);
    let mut graft = Graft { network, units, has_bias: run.space.bias, offered: Vec::new() };
    // Where room is short, a derivative is what an observation most often hides.
    for kind in 0..3 {
        for signal in &signals {
            if !has_room(graft.network, graft.offered.len()) {
                break;
            }
            let is_error = signal.sum.len() > 1 || signal.reaches_zero();
            match kind {
                0 => graft.difference(signal)?,
                1 if is_error => graft.integrator(signal)?,
                2 if is_error && (run.spec.classes || signal.has_pulses()) => {
                    graft.latch(signal)?
                }
                _ => {}
            }
        }
    }
    Ok(graft.offered)
}

struct Graft<'a> {
    network: &'a mut Network,
    units: &'a mut OwnUnits,
    has_bias: bool,
    offered: Vec<NodeId>,
}

impl Graft<'_> {
    /// A node whose edges the search leaves as they are.
    fn fixed(&mut self, activation: Activation, sum: &Sum) -> Result<NodeId, Error> {
        self.tuned(activation, sum, |_| Unit::Fixed)
    }

    fn tuned(
        &mut self,
        activation: Activation,
        sum: &Sum,
        unit: impl Fn(f64) -> Unit,
    ) -> Result<NodeId, Error> {
        let node = add_node(self.network, activation, sum)?;
        self.units.extend(sum.iter().map(|&(from, it)| ((from, node), unit(it.into()))));
        Ok(node)
    }

    /// The signal times a gain, as one edge.
    fn scaled(&mut self, signal: &Signal, gain: f32) -> Result<Sum, Error> {
        if signal.sum.len() == 1 {
            return Ok(times(&signal.sum, gain));
        }
        let size = rms(signal.values());
        let error = self.fixed(Linear, &times(&signal.sum, size.recip()))?;
        self.offered.push(error);
        Ok(vec![(error, size * gain)])
    }

    /// How far the signal is ahead of its lag: a filtered derivative. With the signal, that also
    /// gives the lag itself. The lag starts at the signal's usual first value, which spares a kick.
    fn difference(&mut self, signal: &Signal) -> Result<(), Error> {
        let firsts = signal.episodes.iter().filter_map(|it| it.first());
        let mut first = firsts.sum::<f32>() / signal.episodes.len() as f32;
        let spread = rms(signal.episodes.iter().filter_map(|it| Some(it.first()? - first)));
        first *= f32::from(self.has_bias && first.abs() > spread);
        let rate = LAG_RATE;
        // What is left of the kick must not dwarf the changes.
        let usual = (rms(signal.changes()) / rate).max(spread / 20.0);
        let full = size(signal.values().map(|it| it - first), 1.0) / (0.25 * MAX_STATE);
        let lag = self.fixed(Integrator, &Sum::new())?;
        let mut sum = times(&signal.sum, usual.recip());
        sum.extend((first != 0.0).then_some((self.network.bias(), -first / usual)));
        sum.push((lag, -full / usual));
        let difference = self.fixed(Linear, &sum)?;
        let weight = rate * usual / full;
        self.network.add_edge(difference, lag, weight)?;
        let unit = Unit::Factor { origin: weight.into(), most: f64::from(rate.recip()) };
        self.units.insert((difference, lag), unit);
        self.offered.push(difference);
        Ok(())
    }

    /// The integral of the signal, which cannot wind up: both it and what it takes in saturate.
    fn integrator(&mut self, signal: &Signal) -> Result<(), Error> {
        let length = signal.values().count() as f32 / signal.episodes.len() as f32;
        let (limit, rate) = match signal.has_pulses() {
            true => (size(signal.values(), 1.0), 0.5),
            false => (0.5 * rms(signal.values()), (FILLS / length).min(0.5)),
        };
        let sum = self.scaled(signal, limit.recip())?;
        let limited = self.tuned(Ramp, &sum, Unit::factor)?;
        let integral = self.tuned(Integrator, &vec![(limited, rate * MAX_STATE)], Unit::factor)?;
        self.offered.push(integral);
        Ok(())
    }

    /// A Schmitt trigger. Its state doubles until it saturates, and only a strong signal flips it.
    fn latch(&mut self, signal: &Signal) -> Result<(), Error> {
        let threshold = match signal.has_pulses() {
            true => 0.5 * size(signal.values(), 1.0),
            false => size(signal.values(), 0.5),
        };
        let sum =
            self.scaled(signal, 2.0 * MAX_STATE / threshold.max(0.1 * rms(signal.values())))?;
        let latch = self.tuned(Integrator, &sum, Unit::factor)?;
        self.network.add_edge(latch, latch, 1.0)?;
        self.units.insert((latch, latch), Unit::Fixed);
        self.offered.push(latch);
        Ok(())
    }
}
