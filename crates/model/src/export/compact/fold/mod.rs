//! From a program to a circuit. All that is linear is folded into the weights of the next node.
//!
//! A kernel loads a missing column as its port's fill, so a function of the column's value is taken
//! to be 0 there. `None` means that the program has an operation which no kernel has.

mod states;

use std::{
    collections::{BTreeMap, BTreeSet},
    f64::consts::{LN_2, LOG2_E},
};

use ann_graph::MAX_STATE;

use super::{
    circuit::{Circuit, Derived, Node, Outcome},
    ports::{MINUTES, Part, Port},
    transfer::Transfer,
};
use crate::{
    Exposure, Precision,
    action::scale_and_shift,
    export::affine::Affine,
    program::{Decision, Instruction, Op, Program, Type},
    real::Primitive,
};

/// A linear node with more terms than this is kept. Folded into all its readers, it could make the
/// tables grow with the square of the model.
const MAX_FOLDED: usize = 256;
/// A look-up table is scaled to this size, which a byte can hold in a flag's fixed point.
const LARGEST_ENTRY: f64 = 0.984;

/// A value whose place in the circuit is not known yet.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Term {
    /// A column in its own units, by its first port.
    Column(usize),
    Derived(usize),
    Node(usize),
    /// A cell that is read before it is stored to.
    Cell(usize),
    /// A target's measured error, and the oldest value of a delay.
    Error(usize),
    Delayed(usize),
    /// A column rounded down. This and the next lead only to a derived value.
    Floor(usize),
    /// That plus the first number, modulo the second.
    Remainder(usize, i64, u16),
}

type Sum = Affine<Term>;

struct Folder<'a> {
    circuit: &'a mut Circuit,
    exposure: Option<Exposure>,
    /// The instructions that give an output, and that a kernel does in writing that out.
    endings: BTreeSet<usize>,
    /// For an exponential that gives an output, a value well above what that is expected to be.
    tops: BTreeMap<usize, f64>,
    /// The sum of each node, until all values have their places.
    sums: Vec<Sum>,
    cells: BTreeMap<usize, Sum>,
    /// For each port that has one, the value that says whether it is missing.
    flags: BTreeMap<usize, usize>,
    /// As [`Node::cycle`], for the nodes that are added now.
    cycle: Option<(usize, usize)>,
    /// Each state's cell, and the sum that it takes once the outputs are done.
    states: Vec<(usize, Update, Sum)>,
    /// The place of each derived value, once the flags have been put first.
    places: Vec<usize>,
}

/// How a state takes its sum, in the order in which they do. A delay may read any other state, and one
/// that adds in its place may read one that is replaced.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Update {
    Delay(usize),
    Add,
    Replace,
}

/// Gives a circuit that has only its inputs all that the program computes.
pub(super) fn fill(
    circuit: &mut Circuit,
    program: &Program,
    exposure: Option<Exposure>,
) -> Option<()> {
    use Primitive::{Clamp, Double, Greater, Max, Sub};
    let (endings, tops, sums, cells, flags, cycle, states, places) = Default::default();
    let mut folder =
        Folder { circuit, exposure, endings, tops, sums, cells, flags, cycle, states, places };
    for &(mut at, range) in &program.outputs {
        // In single precision, a clamp is an output node's own activation.
        let Instruction { op, ty, .. } = &program.instructions[at];
        if matches!(op, Op::Apply(Max | Clamp | Greater) | Op::Lookup(_)) && *ty != Type::Single {
            folder.endings.insert(at);
        }
        // An offset and a floor leave it about as large as it is.
        while let Op::Apply(Double | Sub | Max) = program.instructions[at].op {
            at = program.instructions[at].operands[0];
        }
        folder.tops.extend(range.map(|[_, high]| (at, 2.0 * high.max(f64::MIN_POSITIVE))));
    }
    let values = folder.block(&program.instructions, &[])?;
    folder.order_integrators();
    folder.finish(program, &values)?;
    folder.advance();
    let cell = folder.circuit.last_class();
    folder.circuit.decision.iter_mut().flat_map(|it| &mut it.hysteresis).for_each(|it| it.0 = cell);
    folder.put_flags_first();
    for (at, sum) in folder.sums.iter().enumerate() {
        folder.circuit.nodes[at].sum = folder.place(sum)?;
    }
    Some(())
}

impl Folder<'_> {
    /// The value of each instruction. Only a function has `arguments`.
    fn block(&mut self, instructions: &[Instruction], arguments: &[Sum]) -> Option<Vec<Sum>> {
        let (mut values, is_main) = (Vec::new(), arguments.is_empty());
        for (at, instruction) in instructions.iter().enumerate() {
            let mut operands: Vec<Sum> = instruction.gather(&values);
            let value = match instruction.op {
                // What gives an output waits for `finish`.
                Op::ArgMax => Sum::from(0.0),
                _ if is_main && self.endings.contains(&at) => Sum::from(0.0),
                Op::Constant(value) => Sum::from(value),
                Op::Apply(Primitive::Exp) => {
                    // A decay is at most 1, so it is taken down from the highest value.
                    let top = *self.tops.get(&at).filter(|_| is_main).unwrap_or(&1.0);
                    let below = Sum::from(libm::log(top)) - operands.pop()?;
                    self.node(Transfer::Decay, below * LOG2_E) * top
                }
                Op::Apply(primitive) => self.apply(primitive, &operands)?,
                Op::Sum => Sum::sum(operands),
                Op::Lookup(_) => return None,
                Op::Call(ref function) => match self.in_one_node(function.name, &operands) {
                    Some(value) => value,
                    None => self.block(&function.instructions, &operands)?.pop()?,
                },
                Op::Parameter(index) => arguments[index].clone(),
                Op::Input(column) => Sum::of(Term::Column(self.port(column))),
                Op::OrZero(column) => self.or_zero(column, operands.pop()?),
                Op::Missing(column) => self.missing(column),
                Op::Among(column, codes) => {
                    // A held category is read where it was loaded, which is less its origin.
                    let (port, Circuit { inputs, precision, .. }) =
                        (self.port(column), &*self.circuit);
                    let origin = inputs[port].origin(*precision);
                    self.derive(Derived::Flag(port, codes.map(|it| (it as f64 - origin) as usize)))
                }
                Op::Entry(column, ref table) => {
                    let size =
                        table.iter().fold(1e-30, |size, it| it.abs().max(size)) / LARGEST_ENTRY;
                    let place = [self.circuit.entries.len(), table.len()];
                    self.circuit.entries.extend(table.iter().map(|it| it / size));
                    self.derive(Derived::Entry(self.port(column), place)) * size
                }
                // The kernel holds whole columns.
                Op::Hold(..) => operands.pop()?,
                Op::Feedback(at) => {
                    Sum::of(Term::Error(at)) * (f64::from(MAX_STATE) / self.circuit.errors[at])
                }
                Op::Integrate(cell) => {
                    self.states.push((cell, Update::Add, operands.pop()?));
                    Sum::from(0.0)
                }
                Op::Delay(cell, steps) => {
                    self.states.push((cell, Update::Delay(steps), operands.pop()?));
                    Sum::from(0.0)
                }
                Op::Load(cell) => {
                    self.cells.get(&cell).cloned().unwrap_or(Sum::of(Term::Cell(cell)))
                }
                Op::Store(cell) => self.store(cell, operands.pop()?),
                Op::Repeat(times) => {
                    self.cycle = Some((self.sums.len(), times));
                    Sum::from(0.0)
                }
                Op::End => {
                    self.cycle = None;
                    Sum::from(0.0)
                }
            };
            let is_kept = instruction.name.is_some() && value.terms.len() > MAX_FOLDED;
            values.push(if is_kept { self.node(Transfer::Linear, value) } else { value });
        }
        Some(values)
    }

    /// A function that a kernel has as a whole. Others are taken apart.
    fn in_one_node(&mut self, function: &str, operands: &[Sum]) -> Option<Sum> {
        match (function, operands) {
            ("silu", [x]) => Some(self.node(Transfer::Silu, x.clone() * LOG2_E) * LN_2),
            ("warp", [x, low, high, width]) => {
                let [low, high, width] =
                    [low.as_constant()?, high.as_constant()?, width.as_constant()?];
                let (is_usual, middle) = ((high - low) / 4.0 == width, low.midpoint(high));
                let sum = is_usual.then(|| (x.clone() - middle) * width.recip())?;
                Some(self.node(Transfer::Warp, sum) * width + middle)
            }
            _ => None,
        }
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
            (Primitive::Tail, _) => {
                let core =
                    self.clamp(x.clone(), [operands[1].as_constant()?, operands[2].as_constant()?]);
                self.node(Transfer::Log, (x - core) * y.as_constant()?.recip()) * LN_2
            }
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
                let shift =
                    self.circuit.inputs[port].unit.offset + offset - y.as_constant()? as i64;
                self.derive(Derived::Multiple(port, [shift.rem_euclid(by.into()) as u16, by]))
            }
            _ => return None,
        })
    }

    /// Derived values are 0 where their column is missing, which leaves the constant to undo.
    fn or_zero(&mut self, column: usize, value: Sum) -> Sum {
        // A missing exposure counts as 1, which its unit or its logarithm's node may not reach.
        if let Some(Exposure { least, .. }) = self.exposure.filter(|it| it.input == column) {
            let Port { unit, fill, .. } = self.circuit.inputs[self.port(column)];
            let is_fixed = self.circuit.precision == Precision::I16;
            let held = if is_fixed { unit.value(unit.whole(fill)) } else { fill };
            let log = libm::log(held.max(least));
            return if log.abs() < 1e-9 { value } else { value - self.missing(column) * log };
        }
        let is_derived = value.terms.iter().all(|it| matches!(it.0, Term::Derived(_)));
        if !is_derived || value.constant == 0.0 || value.terms.is_empty() {
            return value;
        }
        let undone = self.missing(column) * value.constant;
        value - undone
    }

    /// What the next sweep of a cycle reads has to be a node, which the newest may be already.
    fn store(&mut self, cell: usize, value: Sum) -> Sum {
        let is_ready = |(first, _)| match (value.constant, &value.terms[..]) {
            (0.0, &[(Term::Node(at), _)]) => at >= first && at + 1 == self.sums.len(),
            _ => false,
        };
        let value = if self.cycle.is_none_or(is_ready) {
            value
        } else {
            self.node(Transfer::Linear, value)
        };
        self.cells.insert(cell, value.clone());
        value
    }

    fn clamp(&mut self, value: Sum, range: [f64; 2]) -> Sum {
        match scale_and_shift(range) {
            (0.0, middle) => middle.into(),
            (half, middle) => {
                // A warp's tail is measured from the clamp that comes just before it.
                let sum = (value - middle) * half.recip();
                let last = self.circuit.nodes.last().filter(|it| it.transfer == Transfer::Clamp);
                let is_there =
                    last.is_some() && self.cycle.is_none() && self.sums.last() == Some(&sum);
                let node = if is_there {
                    Sum::of(Term::Node(self.sums.len() - 1))
                } else {
                    self.node(Transfer::Clamp, sum)
                };
                node * half + middle
            }
        }
    }

    /// Whether a column is above a value. That is a ramp, as short as the precision can tell.
    fn step(&mut self, port: usize, edge: f64) -> Sum {
        let Port { unit, range: [low, high], .. } = self.circuit.inputs[port];
        let finest = match self.circuit.precision {
            Precision::I16 => self.minutes(port).map_or(unit.step(), |_| MINUTES.recip()),
            _ => 1e-6 * edge.abs().max((high - low) / 2.0),
        };
        let ramp = [edge + finest / 4.0, edge + finest * 3.0 / 4.0];
        (self.clamp(Sum::of(Term::Column(port)), ramp) - ramp[0]) * (2.0 / finest)
    }

    /// Of a date in two parts, a wave reads the minutes if it is the same every day, and else the day's noon.
    fn wave(&mut self, port: usize, rate: f64, phase: f64) -> Sum {
        let unit = self.circuit.inputs[port].unit;
        let (port, step, origin) = match self.minutes(port) {
            Some(minutes) if rate.fract() == 0.0 => (minutes, MINUTES.recip(), 0.0),
            Some(_) => (port, unit.step(), unit.value(0.5)),
            None => (port, unit.step(), unit.value(0.0)),
        };
        self.derive(Derived::Wave(port, [step * rate, (origin * rate + phase).rem_euclid(1.0)]))
    }

    fn derive(&mut self, derived: Derived) -> Sum {
        self.circuit.derived.push(derived);
        Sum::of(Term::Derived(self.circuit.derived.len() - 1))
    }

    /// One loop then sets them all.
    fn put_flags_first(&mut self) {
        let mut all = Vec::from_iter(self.circuit.derived.iter().copied().enumerate());
        all.sort_by_key(|it| !matches!(it.1, Derived::Flag(..)));
        self.places = vec![0; all.len()];
        all.iter().enumerate().for_each(|(place, it)| self.places[it.0] = place);
        self.circuit.derived = all.into_iter().map(|it| it.1).collect();
    }

    fn missing(&mut self, column: usize) -> Sum {
        let (port, next) = (self.port(column), self.circuit.derived.len());
        let at = *self.flags.entry(port).or_insert(next);
        self.circuit.derived.extend((at == next).then_some(Derived::Flag(port, [0; 2])));
        Sum::of(Term::Derived(at))
    }

    fn node(&mut self, transfer: Transfer, sum: Sum) -> Sum {
        let node = Node { transfer, sum: 0.0.into(), cycle: self.cycle, shift: 0, bits: 0 };
        self.circuit.nodes.push(node);
        self.sums.push(sum);
        Sum::of(Term::Node(self.sums.len() - 1))
    }

    fn port(&self, column: usize) -> usize {
        self.circuit.inputs.partition_point(|port| port.input < column)
    }

    fn minutes(&self, port: usize) -> Option<usize> {
        (self.circuit.inputs.get(port + 1)?.part == Part::Minute).then_some(port + 1)
    }

    /// Adds the last nodes, which lie side by side, and says how the outputs and the class come of them.
    fn finish(&mut self, program: &Program, values: &[Sum]) -> Option<()> {
        let mut finals = Vec::new();
        for &(output, range) in &program.outputs {
            let (at, ending) = (finals.len(), &program.instructions[output]);
            let is_ending = self.endings.contains(&output);
            let mut sums =
                if is_ending { ending.gather(values) } else { vec![values[output].clone()] };
            let [low, high] = [1, 2].map(|at| sums.get(at).and_then(Sum::as_constant));
            sums.truncate(1);
            self.circuit.outputs.push(match &ending.op {
                Op::Lookup(table) => {
                    let index = &program.instructions[ending.operands[0]];
                    let counts_up = table.windows(2).all(|it| it[1] == it[0] + 1.0);
                    sums = (counts_up && matches!(index.op, Op::ArgMax))
                        .then(|| index.gather(values))?;
                    Outcome::Largest { at, count: sums.len(), first: table[0] as i32 }
                }
                Op::Apply(Primitive::Greater) => {
                    sums[0].constant -= low?;
                    Outcome::Switch { at }
                }
                _ => {
                    Outcome::Value { at, limits: low.map(|it| [it, high.unwrap_or(f64::INFINITY)]) }
                }
            });
            finals.extend(sums.into_iter().map(|sum| (sum, range)));
        }
        let softmax = |it: Decision| it.softmax && !self.circuit.gives_scores;
        self.circuit.decision = program.decision.map(|it| Decision { softmax: softmax(it), ..it });
        match (self.circuit.decision.filter(|it| it.softmax), &finals[..]) {
            (Some(decision), [(first, _), (second, _)]) => {
                let chance =
                    self.node(Transfer::Sigmoid, (second.clone() - first.clone()) * LOG2_E);
                let chances = [Sum::from(1.0) - chance.clone(), chance];
                finals = chances.map(|it| (it, Some([0.0, 1.0]))).into();
                // Without a threshold the first class wins a tie.
                let threshold = decision.threshold.or(Some((0, 0.5)));
                self.circuit.decision = Some(Decision { softmax: false, threshold, ..decision });
            }
            (Some(_), _) => finals.iter_mut().for_each(|it| it.0 = it.0.clone() * LOG2_E),
            (None, _) => {}
        }
        for (sum, range) in finals {
            self.node(Transfer::Linear, sum);
            self.circuit.finals.push(range);
        }
        Some(())
    }

    /// A sum over the circuit's values.
    fn place(&self, sum: &Sum) -> Option<Affine<usize>> {
        let (circuit, mut parts) = (&self.circuit, vec![Affine::from(sum.constant)]);
        for &(term, weight) in &sum.terms {
            let value = match term {
                Term::Column(port) => {
                    let minutes = self.minutes(port).map(|it| Affine::of(it) * MINUTES.recip());
                    let origin = circuit.inputs[port].origin(circuit.precision);
                    Affine::of(port) + origin + Affine::sum(minutes)
                }
                Term::Derived(at) => Affine::of(circuit.inputs.len() + self.places[at]),
                Term::Node(at) => Affine::of(circuit.first_node() + at),
                Term::Error(at) => Affine::of(circuit.first_error() + at),
                Term::Delayed(at) => Affine::of(circuit.lines().nth(at)?.1.start),
                Term::Cell(cell) => self.place(&self.cells[&cell])?,
                Term::Floor(_) | Term::Remainder(..) => return None,
            };
            parts.push(value * weight);
        }
        let mut placed = Affine::sum(parts);
        placed.terms.retain(|term| term.1 != 0.0);
        Some(placed)
    }
}
