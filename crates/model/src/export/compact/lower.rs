//! From a model to a circuit. Scalings, biases and linear nodes are folded into the weights.

use std::{
    collections::BTreeMap,
    f64::consts::{LN_2, LOG2_E},
};

use ann_graph::{Activation, Component, Node, NodeId, SETTLE_SWEEPS};

use super::{
    Part, Port,
    circuit::{Affine, Choice, Circuit, Derived, Kind, Outcome},
    ports::{self, MINUTES},
};
use crate::{
    Action, Classes, Mode, Model, Output, Precision, Quantity, Trend, Warp,
    action::{placed, scale_and_shift},
    input::{Feature, WEEKDAY_SHARE},
};

struct Lowering<'a> {
    model: &'a Model,
    ports: &'a [Port],
    precision: Precision,
    circuit: Circuit,
    /// What each input and node of the network is.
    values: BTreeMap<NodeId, Affine>,
    /// The sum of each output. They become the last nodes, so that they lie side by side.
    finals: Vec<Affine>,
}

/// What the kernel subtracts from an input, or what its 0 stands for.
pub(super) fn origin(port: &Port, precision: Precision) -> f64 {
    if precision == Precision::I16 { port.unit.value(0.0) } else { f64::from(port.fill as f32) }
}

pub(super) fn circuit(model: &Model, ports: &[Port], precision: Precision) -> Circuit {
    let (circuit, values, finals) = Default::default();
    let mut lowering = Lowering { model, ports, precision, circuit, values, finals };
    lowering.features();
    model.network().components().iter().for_each(|component| lowering.component(component));
    lowering.outputs();
    lowering.circuit
}

impl Lowering<'_> {
    /// Derived values come before the first node, since they shift its index.
    fn features(&mut self) {
        let (model, mut known) = (self.model, BTreeMap::new());
        for (id, (input, feature)) in model.used_features() {
            let port = ports::find(self.ports, input, Some(feature));
            let value = match feature {
                Feature::Scaled(..) => continue,
                Feature::Missing => self.derive(Derived::Missing(port)),
                Feature::Is { category, index, count } => {
                    let any = known
                        .entry(port)
                        .or_insert_with(|| self.derive(Derived::Between(port, [0, count])))
                        .clone();
                    self.derive(Derived::Between(port, [index, index + 1]))
                        - any * category.share.into()
                }
                Feature::Weekday(day) => {
                    let missing = known
                        .entry(port)
                        .or_insert_with(|| self.derive(Derived::Missing(port)))
                        .clone();
                    let shift =
                        (self.ports[port].unit.offset + 3 - day as i64).rem_euclid(7) as usize;
                    self.derive(Derived::Weekday(port, shift))
                        + (missing - 1.0) * WEEKDAY_SHARE.into()
                }
                Feature::Wave(wave) => {
                    let has_minutes = self.minutes(input).is_some();
                    let (origin, unit) = match self.ports[port].part {
                        Part::Minute => (0.0, MINUTES.recip()),
                        _ => (
                            self.ports[port].unit.value(0.0) + if has_minutes { 0.5 } else { 0.0 },
                            1.0,
                        ),
                    };
                    self.derive(Derived::wave(port, wave, origin, unit))
                }
            };
            self.values.insert(model.network().input(id), value);
        }
        for (id, (input, feature)) in model.used_features() {
            let Feature::Scaled(scaling, warp) = feature else { continue };
            let mut value = warp.map_or(self.input(input), |warp| self.warped(input, warp));
            if let Some(range) = scaling.range {
                value = self.clamped(value, range);
            }
            self.values
                .insert(model.network().input(id), (value - scaling.shift) * scaling.scale.recip());
        }
        self.values.insert(model.network().bias(), 1.0.into());
    }

    fn derive(&mut self, derived: Derived) -> Affine {
        self.circuit.derived.push(derived);
        Affine::of(self.next() - 1)
    }

    fn minutes(&self, input: usize) -> Option<usize> {
        self.ports.iter().position(|port| port.input == input && port.part == Part::Minute)
    }

    /// An input in its own units.
    fn input(&self, input: usize) -> Affine {
        let port = ports::find(self.ports, input, None);
        let minutes = self
            .minutes(input)
            .map_or(Affine::default(), |port| Affine::of(port) * MINUTES.recip());
        Affine::of(port) + origin(&self.ports[port], self.precision) + minutes
    }

    fn warped(&mut self, input: usize, Warp { core: [low, high], width }: Warp) -> Affine {
        let value = self.input(input);
        let above = self.node(Kind::Log, (value.clone() - high) * width.recip());
        let below = self.node(Kind::Log, (Affine::from(low) - value.clone()) * width.recip());
        self.clamped(value, [low, high]) + (above - below) * (width * LN_2)
    }

    fn clamped(&mut self, value: Affine, range: [f64; 2]) -> Affine {
        match scale_and_shift(range) {
            (0.0, middle) => middle.into(),
            (half, middle) => {
                self.node(Kind::Clamp, (value - middle) * half.recip()) * half + middle
            }
        }
    }

    /// The index of the next value.
    fn next(&self) -> usize {
        self.ports.len() + self.circuit.derived.len() + self.circuit.nodes.len()
    }

    fn node(&mut self, kind: Kind, mut sum: Affine) -> Affine {
        sum.terms.retain(|&(_, weight)| weight != 0.0);
        self.circuit.nodes.push((kind, sum));
        match self.circuit.passes.last_mut() {
            Some((count, 1)) => *count += 1,
            _ => self.circuit.passes.push((1, 1)),
        }
        Affine::of(self.next() - 1)
    }

    fn component(&mut self, Component { nodes, cyclic }: &Component) {
        let (first, mut next) = (self.next(), self.next());
        for &node in nodes.iter().filter(|_| *cyclic) {
            // A node in a cycle is read before it is made, so its place has to be known.
            let activation = self.model.activation(node);
            let squares = self.model.network().incoming(node.id).len()
                * usize::from(activation == Activation::Gaussian);
            self.values.insert(node.id, Affine::of(next + squares) * factor(activation));
            next += squares + 1;
        }
        for &node in nodes {
            let value = self.fire(node, *cyclic);
            self.values.insert(node.id, value);
        }
        self.circuit.cyclic.extend(first..next);
        if *cyclic && self.model.mode() == Mode::Settle {
            let passes = &mut self.circuit.passes;
            let before = passes.pop().map_or(0, |(count, _)| count) - (next - first);
            passes.extend((before > 0).then_some((before, 1)));
            passes.push((next - first, SETTLE_SWEEPS));
        }
    }

    fn fire(&mut self, node: Node, is_cyclic: bool) -> Affine {
        let (activation, mut sum) = (self.model.activation(node), Affine::default());
        for edge in self.model.network().incoming(node.id) {
            let (source, weight) = (self.values[&edge.from].clone(), f64::from(edge.weight));
            sum = sum
                + if activation == Activation::Gaussian {
                    self.node(Kind::Square, source - weight)
                } else {
                    source * weight
                };
        }
        let (kind, steepness) = match activation {
            Activation::Identity | Activation::Linear if !is_cyclic => return sum,
            Activation::Identity | Activation::Linear => (Kind::Linear, 1.0),
            Activation::Relu => (Kind::Relu, 1.0),
            Activation::Gaussian => (Kind::Decay, 0.5 * LOG2_E),
            Activation::Sigmoid => (Kind::Sigmoid, LOG2_E),
            Activation::Tanh => (Kind::Tanh, 2.0 * LOG2_E),
            Activation::Silu => (Kind::Silu, LOG2_E),
        };
        self.node(kind, sum * steepness) * factor(activation)
    }

    fn outputs(&mut self) {
        let (model, network) = (self.model, self.model.network());
        let outputs = Vec::from_iter(
            (0..network.outputs()).map(|it| self.values[&network.output(it)].clone()),
        );
        match &model.coding().output {
            Output::Numbers(all) => {
                all.iter().zip(outputs).for_each(|(quantity, sum)| self.number(quantity, sum))
            }
            Output::Classes(classes @ Classes { softmax: true, .. }) => {
                self.probabilities(classes, outputs)
            }
            output => match (output, output.first_class()) {
                (Output::Actions(all), None) => {
                    placed(all).for_each(|(at, action)| self.action(action, &outputs[at..]))
                }
                (_, first) => {
                    outputs.into_iter().for_each(|score| self.value(score, None, [None; 2]));
                    self.circuit.choice = Some(Choice::Largest { first: first.unwrap_or(0) });
                }
            },
        }
        let first = self.next();
        for outcome in &mut self.circuit.results {
            let (Outcome::Value { at, .. } | Outcome::Largest { at, .. } | Outcome::Switch { at }) =
                outcome;
            *at += first;
        }
        for sum in std::mem::take(&mut self.finals) {
            self.node(Kind::Linear, sum);
        }
    }

    fn number(&mut self, quantity: &Quantity, output: Affine) {
        let mut link = output * quantity.scale + quantity.intercept();
        if let Some(ceiling) = quantity.calibration.ceiling {
            link = Affine::from(ceiling) - self.node(Kind::Relu, Affine::from(ceiling) - link);
        }
        for &Trend { input, range: range @ [low, high], slope, step } in
            &quantity.calibration.trends
        {
            let time = self.input(input);
            link = link + (time.clone() - self.clamped(time.clone(), range)) * slope;
            if step != 0.0 {
                // The step is a ramp, as short as the precision can tell.
                let port = &self.ports[ports::find(self.ports, input, None)];
                let finest = if self.precision == Precision::I16 {
                    self.minutes(input).map_or(port.unit.step(), |_| MINUTES.recip())
                } else {
                    1e-6 * high.abs().max(high - low)
                };
                let ramp = self.clamped(time, [high + finest / 4.0, high + finest * 3.0 / 4.0]);
                link = link + (ramp - (high + finest / 4.0)) * (2.0 * step / finest);
            }
        }
        let styled = || self.model.coding().notation.styles.get(&quantity.name)?.range;
        let has_trend = !quantity.calibration.trends.is_empty();
        let widened = |[low, high]: [f64; 2]| {
            if has_trend { [low - (high - low), high + 2.0 * (high - low)] } else { [low, high] }
        };
        let mut range = quantity.seen.or_else(styled).map(widened);
        if let Some(offset) = quantity.log_offset {
            // A decay is at most 1, so it is taken down from the highest value.
            let highest =
                range.map_or(libm::exp(quantity.shift + 4.0 * quantity.scale), |it| it[1] + offset);
            let top = 2.0 * highest.max(f64::MIN_POSITIVE);
            link = self.node(Kind::Decay, (Affine::from(libm::log(top)) - link) * LOG2_E) * top
                - offset;
            range = Some([0.0, highest]);
        }
        self.value(link, range, [quantity.floor, None]);
    }

    fn probabilities(&mut self, classes: &Classes, scores: Vec<Affine>) {
        let (Some(positive), [first, second]) = (classes.positive(), &scores[..]) else {
            scores.into_iter().for_each(|score| self.value(score * LOG2_E, None, [None; 2]));
            self.circuit.choice = Some(Choice::Softmax { shift: 0 });
            return;
        };
        let chance = self.node(Kind::Sigmoid, (second.clone() - first.clone()) * LOG2_E);
        for chance in [Affine::from(1.0) - chance.clone(), chance] {
            self.value(chance, Some([0.0, 1.0]), [None; 2]);
        }
        // Without a threshold the first class wins a tie.
        let (positive, least) = classes.threshold.map_or((0, 0.5), |least| (positive, least));
        self.circuit.choice = Some(Choice::Threshold { positive, least });
    }

    /// `outputs` begins with the action's own.
    fn action(&mut self, action: &Action, outputs: &[Affine]) {
        let (at, count) = (self.finals.len(), action.outputs().len());
        let outcome = match *action {
            Action::Range { bounds, .. } => {
                let (scale, shift) = scale_and_shift(bounds);
                return self.value(
                    outputs[0].clone() * scale + shift,
                    Some(bounds),
                    bounds.map(Some),
                );
            }
            Action::Choice { first, .. } => Outcome::Largest { at, count, first },
            Action::Switch { .. } => Outcome::Switch { at },
        };
        self.finals.extend_from_slice(&outputs[..count]);
        self.circuit.finals.resize(self.finals.len(), None);
        self.circuit.results.push(outcome);
    }

    fn value(&mut self, sum: Affine, range: Option<[f64; 2]>, limits: [Option<f64>; 2]) {
        self.circuit.results.push(Outcome::Value { at: self.finals.len(), limits });
        self.circuit.finals.push(range);
        self.finals.push(sum);
    }
}

/// What leads from a node of the circuit to the network's. A SiLU's sum was made steeper.
fn factor(activation: Activation) -> f64 {
    if activation == Activation::Silu { LN_2 } else { 1.0 }
}
