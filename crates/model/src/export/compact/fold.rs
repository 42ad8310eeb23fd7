//! From a program to a circuit. All that is linear is folded into the weights of the next node.
//!
//! A kernel loads a missing column as its port's fill, so a function of the column's value is taken
//! to be 0 there. `None` means that the program has an operation which no kernel has.

use std::{
    collections::BTreeMap,
    f64::consts::{LN_2, LOG2_E},
};

use super::{
    circuit::{Choice, Circuit, Derived, Outcome},
    ports::{MINUTES, Part, Port},
    transfer::Transfer,
};
use crate::{
    Precision,
    action::scale_and_shift,
    export::affine::Affine,
    program::{Decision, Instruction, Op, Program},
    real::Primitive,
};

/// A value whose place in the circuit is not known yet.
#[derive(Clone, Copy, PartialEq)]
enum Term {
    /// A column in its own units, by its first port.
    Column(usize),
    Derived(usize),
    Node(usize),
    /// A cell that is read before it is stored to.
    Cell(usize),
    /// A column rounded down. This and the next lead only to a derived value.
    Floor(usize),
    /// That plus the first number, modulo the second.
    Remainder(usize, i64, u16),
}

type Sum = Affine<Term>;

struct Folder<'a> {
    program: &'a Program,
    ports: &'a [Port],
    precision: Precision,
    /// All but its nodes, which it counts from 0 until the end.
    circuit: Circuit,
    nodes: Vec<(Transfer, Sum)>,
    cells: BTreeMap<usize, Sum>,
}

pub(super) fn circuit(program: &Program, ports: &[Port], precision: Precision) -> Option<Circuit> {
    let (circuit, nodes, cells) = Default::default();
    let mut folder = Folder { program, ports, precision, circuit, nodes, cells };
    folder.circuit.passes.push((0, 1));
    let values = folder.block(&program.instructions, &[])?;
    let finals = folder.finals(&values)?;

    let first = ports.len() + folder.circuit.derived.len();
    for outcome in &mut folder.circuit.results {
        let (Outcome::Value { at, .. } | Outcome::Largest { at, .. } | Outcome::Switch { at }) =
            outcome;
        *at += first + folder.nodes.len();
    }
    for (sum, range) in finals {
        folder.node(Transfer::Linear, sum);
        folder.circuit.finals.push(range);
    }
    let nodes = folder.nodes.iter().map(|(transfer, sum)| Some((*transfer, folder.place(sum)?)));
    let mut circuit = Circuit { nodes: nodes.collect::<Option<_>>()?, ..folder.circuit };
    circuit.passes.retain(|pass| pass.0 > 0);
    circuit.cyclic.iter_mut().for_each(|node| *node += first);
    Some(circuit)
}

impl Folder<'_> {
    /// The value of each instruction. Only a function has `arguments`.
    fn block(&mut self, instructions: &[Instruction], arguments: &[Sum]) -> Option<Vec<Sum>> {
        let (mut values, mut cycle) = (Vec::new(), None);
        for (at, instruction) in instructions.iter().enumerate() {
            let mut operands: Vec<Sum> = instruction.gather(&values);
            let is_final = arguments.is_empty() && self.ending(at).is_some();
            values.push(match &instruction.op {
                // What gives an output waits for `finals`.
                Op::ArgMax => Sum::from(0.0),
                _ if is_final => Sum::from(0.0),
                Op::Constant(value) => Sum::from(*value),
                Op::Apply(Primitive::Exp) => {
                    // A decay is at most 1, so it is taken down from the highest value.
                    let top = self.highest(at).filter(|_| arguments.is_empty()).unwrap_or(1.0);
                    let below = Sum::from(libm::log(top)) - operands.pop()?;
                    self.node(Transfer::Decay, below * LOG2_E) * top
                }
                Op::Apply(primitive) => self.apply(*primitive, &operands)?,
                Op::Sum => Sum::sum(operands),
                Op::Lookup(_) => return None,
                Op::Call(function) => match Transfer::of_function(function.name) {
                    Some((before, it, after)) => self.node(it, operands.pop()? * before) * after,
                    None => self.block(&function.instructions, &operands)?.pop()?,
                },
                Op::Parameter(index) => arguments[*index].clone(),
                Op::Input(column) => Sum::of(Term::Column(self.port(*column))),
                Op::OrZero(column) => self.or_zero(*column, operands.pop()?),
                Op::Missing(column) => self.derive(Derived::Missing(self.port(*column))),
                Op::Among(column, codes) => {
                    self.derive(Derived::Between(self.port(*column), *codes))
                }
                Op::Load(cell) => {
                    self.cells.get(cell).cloned().unwrap_or(Sum::of(Term::Cell(*cell)))
                }
                Op::Store(cell) => self.store(*cell, operands.pop()?, cycle),
                Op::Repeat(times) => {
                    cycle = Some(self.nodes.len());
                    self.repeat(*times);
                    Sum::from(0.0)
                }
                Op::End => {
                    self.circuit.cyclic.extend(cycle.take()?..self.nodes.len());
                    self.repeat(1);
                    Sum::from(0.0)
                }
            });
        }
        Some(values)
    }

    fn apply(&mut self, primitive: Primitive, operands: &[Sum]) -> Option<Sum> {
        if let Some(sum) = Sum::fold(primitive, operands) {
            return Some(sum);
        }
        let (x, y) = (operands[0].clone(), operands[operands.len() - 1].clone());
        Some(match (primitive, &x.terms[..]) {
            (Primitive::Mul, _) if x == y => self.node(Transfer::Square, x),
            (Primitive::Min, _) => y.clone() - self.node(Transfer::Relu, y - x),
            (Primitive::Max, _) => self.node(Transfer::Relu, x - y.clone()) + y,
            (Primitive::Clamp, _) => self.clamp(x, [operands[1].as_constant()?, y.as_constant()?]),
            (Primitive::Log, _) => self.node(Transfer::Log, x) * LN_2,
            (Primitive::Sigmoid, _) => self.node(Transfer::Sigmoid, x * LOG2_E),
            (Primitive::Tanh, _) => self.node(Transfer::Tanh, x * (2.0 * LOG2_E)),
            (Primitive::Greater, &[(Term::Column(port), 1.0)]) => {
                self.step(port, y.as_constant()? - x.constant)
            }
            (Primitive::Sine, &[(Term::Column(port), rate)]) => self.wave(port, rate, x.constant),
            (Primitive::Floor, &[(Term::Column(port), 1.0)]) if x.constant == 0.0 => {
                Sum::of(Term::Floor(port))
            }
            (Primitive::Modulo(by), &[(Term::Floor(port), 1.0)]) => {
                Sum::of(Term::Remainder(port, x.constant as i64, by))
            }
            (Primitive::Equal, &[(Term::Remainder(port, offset, by), 1.0)]) => {
                let shift = self.ports[port].unit.offset + offset - y.as_constant()? as i64;
                self.derive(Derived::Multiple(port, [shift.rem_euclid(by.into()) as u16, by]))
            }
            _ => return None,
        })
    }

    /// Derived values are 0 where their column is missing, which leaves the constant to undo.
    fn or_zero(&mut self, column: usize, value: Sum) -> Sum {
        let is_derived = value.terms.iter().all(|it| matches!(it.0, Term::Derived(_)));
        if !is_derived || value.constant == 0.0 || value.terms.is_empty() {
            return value;
        }
        let undone = self.derive(Derived::Missing(self.port(column))) * value.constant;
        value - undone
    }

    /// `cycle` is the first node of the cycle that the store is in. What the next sweep reads has to
    /// be a node, which the newest may be already.
    fn store(&mut self, cell: usize, value: Sum, cycle: Option<usize>) -> Sum {
        let is_ready = |first| match (value.constant, &value.terms[..]) {
            (0.0, &[(Term::Node(at), _)]) => at >= first && at + 1 == self.nodes.len(),
            _ => false,
        };
        let value =
            if cycle.is_none_or(is_ready) { value } else { self.node(Transfer::Linear, value) };
        self.cells.insert(cell, value.clone());
        value
    }

    fn clamp(&mut self, value: Sum, range: [f64; 2]) -> Sum {
        match scale_and_shift(range) {
            (0.0, middle) => middle.into(),
            (half, middle) => {
                self.node(Transfer::Clamp, (value - middle) * half.recip()) * half + middle
            }
        }
    }

    /// Whether a column is above a value. That is a ramp, as short as the precision can tell.
    fn step(&mut self, port: usize, edge: f64) -> Sum {
        let Port { unit, range: [low, high], .. } = self.ports[port];
        let finest = match self.precision {
            Precision::I16 => self.minutes(port).map_or(unit.step(), |_| MINUTES.recip()),
            _ => 1e-6 * edge.abs().max((high - low) / 2.0),
        };
        let ramp = [edge + finest / 4.0, edge + finest * 3.0 / 4.0];
        (self.clamp(Sum::of(Term::Column(port)), ramp) - ramp[0]) * (2.0 / finest)
    }

    /// Of a date in two parts, a wave reads the minutes if it is the same every day, and else the day's noon.
    fn wave(&mut self, port: usize, rate: f64, phase: f64) -> Sum {
        let unit = self.ports[port].unit;
        let (port, step, origin) = match self.minutes(port) {
            Some(minutes) if rate.fract() == 0.0 => (minutes, MINUTES.recip(), 0.0),
            Some(_) => (port, unit.step(), unit.value(0.5)),
            None => (port, unit.step(), unit.value(0.0)),
        };
        self.derive(Derived::Wave(port, [step * rate, (origin * rate + phase).rem_euclid(1.0)]))
    }

    fn derive(&mut self, derived: Derived) -> Sum {
        let all = &mut self.circuit.derived;
        let at = all.iter().position(|it| *it == derived).unwrap_or(all.len());
        all.extend((at == all.len()).then_some(derived));
        Sum::of(Term::Derived(at))
    }

    fn node(&mut self, transfer: Transfer, sum: Sum) -> Sum {
        self.nodes.push((transfer, sum));
        self.circuit.passes.last_mut().into_iter().for_each(|pass| pass.0 += 1);
        Sum::of(Term::Node(self.nodes.len() - 1))
    }

    /// The nodes from here on are run this often.
    fn repeat(&mut self, times: usize) {
        let passes = &mut self.circuit.passes;
        passes
            .extend((times > 1 || passes.last().is_some_and(|it| it.1 > 1)).then_some((0, times)));
    }

    fn port(&self, column: usize) -> usize {
        self.ports.partition_point(|port| port.input < column)
    }

    fn minutes(&self, port: usize) -> Option<usize> {
        self.ports.get(port + 1).filter(|it| it.part == Part::Minute).map(|_| port + 1)
    }

    /// If an output is made from this instruction by no more than an offset and a floor, a value
    /// well above what that output is expected to be.
    fn highest(&self, at: usize) -> Option<f64> {
        use Primitive::{Double, Max, Sub};
        let source = |&at: &usize| {
            let Instruction { op, operands, .. } = &self.program.instructions[at];
            matches!(op, Op::Apply(Double | Sub | Max)).then(|| operands[0])
        };
        let mut outputs = self.program.outputs.iter();
        let (_, range) =
            outputs.find(|it| std::iter::successors(Some(it.0), source).any(|it| it == at))?;
        range.map(|[_, high]| 2.0 * high.max(f64::MIN_POSITIVE))
    }

    /// The instruction, if it gives an output and a kernel does it in writing that out.
    fn ending(&self, at: usize) -> Option<&Instruction> {
        use Primitive::{Clamp, Greater, Max};
        let instruction = &self.program.instructions[at];
        (matches!(instruction.op, Op::Apply(Max | Clamp | Greater) | Op::Lookup(_))
            && self.program.outputs.iter().any(|it| it.0 == at))
        .then_some(instruction)
    }

    /// The sums of the last nodes, which lie side by side, each with its expected range. This also
    /// says how the outputs and the class come of them.
    fn finals(&mut self, values: &[Sum]) -> Option<Vec<(Sum, Option<[f64; 2]>)>> {
        let (mut finals, program) = (Vec::new(), self.program);
        for &(output, range) in &program.outputs {
            let (at, ending) = (finals.len(), self.ending(output));
            let mut sums = ending.map_or(vec![values[output].clone()], |it| it.gather(values));
            let limits = [1, 2].map(|at| sums.get(at).and_then(Sum::as_constant));
            sums.truncate(1);
            let outcome = match ending.map(|it| (&it.op, &program.instructions[it.operands[0]])) {
                Some((Op::Lookup(table), index @ Instruction { op: Op::ArgMax, .. })) => {
                    table.windows(2).all(|it| it[1] == it[0] + 1.0).then_some(())?;
                    sums = index.gather(values);
                    Outcome::Largest { at, count: sums.len(), first: table[0] as i32 }
                }
                Some((Op::Lookup(_), _)) => return None,
                Some((Op::Apply(Primitive::Greater), _)) => {
                    sums[0].constant -= limits[0]?;
                    Outcome::Switch { at }
                }
                _ => Outcome::Value { at, limits },
            };
            self.circuit.results.push(outcome);
            finals.extend(sums.into_iter().map(|sum| (sum, range)));
        }
        self.circuit.choice = program.decision.map(|decision| match (decision, &finals[..]) {
            (Decision { softmax: false, first, .. }, _) => Choice::Largest { first },
            (Decision { threshold, .. }, [(first, _), (second, _)]) => {
                let chance =
                    self.node(Transfer::Sigmoid, (second.clone() - first.clone()) * LOG2_E);
                let chances = [Sum::from(1.0) - chance.clone(), chance];
                finals = chances.map(|it| (it, Some([0.0, 1.0]))).into();
                // Without a threshold the first class wins a tie.
                let (positive, least) = threshold.unwrap_or((0, 0.5));
                Choice::Threshold { positive, least }
            }
            _ => {
                finals.iter_mut().for_each(|(score, _)| *score = score.clone() * LOG2_E);
                Choice::Softmax { shift: 0 }
            }
        });
        Some(finals)
    }

    /// A sum over the circuit's values.
    fn place(&self, sum: &Sum) -> Option<Affine<usize>> {
        let mut placed = Affine::from(sum.constant);
        for &(term, weight) in &sum.terms {
            let value = match term {
                Term::Column(port) => {
                    let minutes = self.minutes(port).map(|it| Affine::of(it) * MINUTES.recip());
                    Affine::of(port)
                        + self.ports[port].origin(self.precision)
                        + Affine::sum(minutes)
                }
                Term::Derived(at) => Affine::of(self.ports.len() + at),
                Term::Node(at) => Affine::of(self.ports.len() + self.circuit.derived.len() + at),
                Term::Cell(cell) => self.place(&self.cells[&cell])?,
                Term::Floor(_) | Term::Remainder(..) => return None,
            };
            placed = placed + value * weight;
        }
        placed.terms.retain(|term| term.1 != 0.0);
        Some(placed)
    }
}
