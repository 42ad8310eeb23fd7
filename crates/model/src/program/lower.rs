//! From a model to its program, which does what [`Predictor`](crate::Predictor) does, operation
//! for operation.

use std::collections::{BTreeMap, BTreeSet};

use ann_graph::{Activation, Component, Edge, MAX_VALUE, Node, NodeId, Role, SETTLE_SWEEPS};

use super::{
    Decision, Op, Program, Type,
    builder::{Builder, Source, Symbol},
};
use crate::{
    Action, Mode, Model, Output,
    action::{placed, to_bounds},
    real::{Primitive::*, Real},
};

struct Lowering<'a> {
    model: &'a Model,
    builder: &'a Builder,
    /// The value of each input of the network, and of each node that is in no cycle.
    values: BTreeMap<NodeId, Symbol<'a>>,
    /// The nodes that an edge reads.
    sources: BTreeSet<NodeId>,
    /// The first cell of each node that has any.
    cells: BTreeMap<NodeId, usize>,
    /// How many hidden nodes have been named.
    hidden: usize,
}

impl Program {
    pub(crate) fn of(model: &Model) -> Self {
        let (network, builder) = (model.network(), &Builder::default());
        let (coding, components, steps) =
            (model.coding(), network.components(), model.mode() == Mode::Step);
        let cyclic = components.iter().filter(|it| it.cyclic).flat_map(|it| &it.nodes);
        let cyclic = BTreeSet::from_iter(cyclic.map(|node| node.id));
        let mut length = 0;
        let mut allot = |count: usize| {
            length += count;
            length - count
        };
        // The cells hold the nodes in the order of their IDs. A sequence keeps only those that it needs.
        let kept = network.nodes().iter().enumerate().filter(|(at, node)| {
            coding.sequence.is_none()
                || *at < coding.fed_back().len()
                || node.activation.is_state()
                || cyclic.contains(&node.id)
        });
        let cells =
            BTreeMap::from_iter(kept.map(|(_, it)| (it.id, allot(it.activation.memory().max(1)))));

        let mut values = BTreeMap::new();
        for (id, (input, feature)) in model.used_features() {
            builder.set_subject(Some(&coding.inputs[input].name));
            let mut value = feature.of(Source(builder, input));
            if coding.sequence.is_some() {
                value = builder.push(Op::Hold(input, allot(1)), Type::Single, &[value]);
            }
            values.insert(network.input(id), value);
        }
        builder.set_subject(None);
        let feedback = Vec::from_iter(
            (0..coding.fed_back().len()).map(|at| [allot(1), cells[&network.output(at)]]),
        );
        let sources: BTreeSet<_> = network.edges().iter().map(|edge| edge.from).collect();
        for (at, id) in (network.inputs() - feedback.len()..network.inputs()).enumerate() {
            if sources.contains(&network.input(id)) {
                values.insert(network.input(id), builder.push(Op::Feedback(at), Type::Single, &[]));
            }
        }
        let mut lowering = Lowering { model, builder, values, sources, cells, hidden: 0 };
        let (states, others): (Vec<_>, Vec<_>) =
            components.iter().partition(|it| it.nodes[0].activation.is_state());
        let states = Vec::from_iter(states.into_iter().map(|it| it.nodes[0]));
        lowering.read_states(&states);
        others.into_iter().for_each(|component| lowering.component(component));

        let outputs = lowering.outputs().into_iter().map(|(it, range)| (it.at, range)).collect();
        builder.set_subject(None);
        if steps {
            lowering.advance(&states);
        }
        let output = &coding.output;
        let classes = if let Output::Classes(classes) = output { Some(classes) } else { None };
        let decision = output.first_class().map(|first| Decision {
            first,
            softmax: classes.is_some_and(|it| it.softmax),
            threshold: classes.and_then(|it| it.decision_threshold()),
            hysteresis: coding.hysteresis().map(|lead| (allot(1), lead)),
        });
        // C has no empty arrays.
        let state = if steps { length.max(1) } else { 0 };
        Self { instructions: builder.finish(), state, outputs, decision, feedback }
    }
}

fn activate(activation: Activation, x: Symbol) -> Symbol {
    let saturate = Saturate(MAX_VALUE.into());
    match activation {
        Activation::Identity | Activation::Linear => x.map(saturate),
        Activation::Integrator | Activation::Delay(_) => x,
        Activation::Sigmoid => x.map(Sigmoid),
        Activation::Gaussian => (x * -0.5).map(Exp),
        Activation::Tanh => x.map(Tanh),
        Activation::Ramp => x.within([-1.0, 1.0]),
        Activation::Square => (x * x).map(saturate),
        Activation::Relu => x.call("relu", [], |x, []| x.with(Max, 0.0).map(saturate)),
        Activation::Silu => x.call("silu", [], |x, []| (x * x.map(Sigmoid)).map(saturate)),
    }
}

impl<'a> Lowering<'a> {
    fn component(&mut self, &Component { ref nodes, cyclic }: &Component) {
        let (builder, steps) = (self.builder, self.model.mode() == Mode::Step);
        if cyclic {
            builder.push(Op::Repeat(if steps { 1 } else { SETTLE_SWEEPS }), Type::Single, &[]);
        }
        for &node in nodes {
            let value = self.fire(node);
            if let Some(&cell) = self.cells.get(&node.id).filter(|_| cyclic || steps) {
                builder.push(Op::Store(cell), Type::Single, &[value]);
            }
            self.values.extend((!cyclic).then_some((node.id, value)));
        }
        if cyclic {
            builder.push(Op::End, Type::Single, &[]);
        }
    }

    fn read_states(&mut self, states: &[Node]) {
        for (number, node) in (1..).zip(states) {
            let value = match self.model.mode() {
                Mode::Step => self
                    .builder
                    .push(Op::Load(self.cells[&node.id]), Type::Single, &[])
                    .named(|| format!("x{number}")),
                Mode::Settle => self.builder.push(Op::Constant(0.0), Type::Single, &[]),
            };
            self.values.insert(node.id, value);
        }
    }

    /// All sums come first, so that all states move at once.
    fn advance(&self, states: &[Node]) {
        let sums = Vec::from_iter(states.iter().map(|&node| self.sum(node)));
        for (node, sum) in states.iter().zip(sums) {
            let op = match node.activation {
                Activation::Delay(steps) => Op::Delay(self.cells[&node.id], steps.into()),
                _ => Op::Integrate(self.cells[&node.id]),
            };
            self.builder.push(op, Type::Single, &[sum]);
        }
    }

    fn sum(&self, Node { id, activation }: Node) -> Symbol<'a> {
        let network = self.model.network();
        let term = |edge: &Edge| {
            activation.aggregation().term(self.value(edge.from), f64::from(edge.weight))
        };
        let terms = Vec::from_iter(network.incoming(id).iter().map(term));
        self.builder.push(Op::Sum, Type::Single, &terms)
    }

    fn fire(&mut self, node @ Node { id, activation }: Node) -> Symbol<'a> {
        let (network, sum) = (self.model.network(), self.sum(node));
        if network.incoming(id).is_empty() {
            return sum;
        }
        let value = activate(activation, sum);
        let is_read = self.sources.contains(&id);
        match network.role(id) {
            // Without a name, a formula can fold the target's scaling into its weights.
            Role::Output(_) if activation == Activation::Linear && !is_read => value,
            Role::Output(index) => value.named(|| format!("o{}", index + 1)),
            _ => {
                self.hidden += 1;
                value.named(|| format!("h{}", self.hidden))
            }
        }
    }

    fn value(&self, id: NodeId) -> Symbol<'a> {
        match self.values.get(&id) {
            Some(&value) => value,
            None if id == self.model.network().bias() => {
                self.builder.push(Op::Constant(1.0), Type::Single, &[])
            }
            None => self.builder.push(Op::Load(self.cells[&id]), Type::Single, &[]),
        }
    }

    fn outputs(&self) -> Vec<(Symbol<'a>, Option<[f64; 2]>)> {
        let (network, coding) = (self.model.network(), self.model.coding());
        let nodes = Vec::from_iter((0..network.outputs()).map(|at| self.value(network.output(at))));
        match &coding.output {
            Output::Numbers(quantities) => {
                let numbers = quantities.iter().zip(nodes).map(|(quantity, node)| {
                    self.builder.set_subject(Some(&quantity.name));
                    let link = quantity.link_of(node.map(Double), |at| Source(self.builder, at));
                    (quantity.value_of(link), quantity.expected_range(&coding.notation))
                });
                numbers.collect()
            }
            Output::Actions(actions) if coding.output.first_class().is_none() => {
                placed(actions).map(|(start, action)| self.act(action, &nodes[start..])).collect()
            }
            _ => nodes.into_iter().map(|score| (score, None)).collect(),
        }
    }

    /// `outputs` begins with the action's own.
    fn act(&self, action: &Action, outputs: &[Symbol<'a>]) -> (Symbol<'a>, Option<[f64; 2]>) {
        match *action {
            Action::Range { bounds, .. } => {
                (to_bounds(outputs[0].map(Double), bounds), Some(bounds))
            }
            Action::Choice { first, ref labels, .. } => {
                let index = self.builder.push(Op::ArgMax, Type::Index, &outputs[..labels.len()]);
                let table = (first..).take(labels.len()).map(f64::from).collect();
                (self.builder.push(Op::Lookup(table), Type::Double, &[index]), None)
            }
            Action::Switch { .. } => (outputs[0].map(Double).with(Greater, 0.0), None),
        }
    }
}
