//! A program as an ONNX graph.
//!
//! Every value is a column with one entry a row. A sum's terms are added one by one, because a
//! matrix product would take them in another order. Cycles are unrolled, and functions inlined.

mod graph;
mod proto;

use std::{
    collections::BTreeMap,
    f64::consts::{LN_2, TAU},
};

use ann_graph::MAX_STATE;

use self::{
    graph::{Graph, Value},
    proto::{DOUBLE, FLOAT, INT64},
};
use super::interface::Interface;
use crate::{
    Precision,
    program::{Decision, Instruction, Op, Program, Type},
    real::{MAX_LOG_ARGUMENT, Primitive},
};

struct Printer<'a> {
    interface: &'a Interface<'a>,
    graph: Graph,
    /// What stands for a double: FLOAT or DOUBLE.
    real: i64,
    /// The newest value of each cell that has been stored to.
    cells: BTreeMap<usize, Value>,
    feedback: &'a [[usize; 2]],
}

pub(super) fn export(interface: &Interface, program: &Program, name: &str) -> Vec<u8> {
    let real = if interface.precision == Precision::F64 { DOUBLE } else { FLOAT };
    let mut printer = Printer {
        interface,
        graph: Graph::new(name),
        real,
        cells: BTreeMap::new(),
        feedback: &program.feedback,
    };
    printer.main(program);

    let coding = interface.model.coding();
    let coding = serde_json::to_string(coding).expect("a coding has no map to fail on");
    proto::model(printer.graph.proto, &interface.manual(), ["coding", &coding]).0
}

impl Printer<'_> {
    fn main(&mut self, Program { instructions, state, outputs, decision, .. }: &Program) {
        self.graph.add_input("inputs", self.real, self.interface.inputs.len());
        let values = self.block(instructions, &[]);
        self.correct();
        let (graph, real) = (&mut self.graph, self.real);
        let mut matrix =
            graph.concat(&Vec::from_iter(outputs.iter().map(|it| values[it.0].clone())));
        let scores = matrix.clone();
        let class = decision.map(|Decision { first, softmax, threshold, .. }| {
            if softmax {
                matrix = graph.apply_with("Softmax", &[&scores], &[("axis", 1)]);
            }
            matrix = graph.cast(&matrix, real);
            let Some((positive, least)) = threshold else {
                let index = graph.apply_with("ArgMax", &[&scores], &[("axis", 1), ("keepdims", 0)]);
                return graph.with("Add", &index, INT64, &[first.into()]);
            };
            let chance = graph.column(&matrix, positive, &[]);
            let is_negative = graph.with("Less", &chance, real, &[least]);
            let is_second =
                if positive == 0 { is_negative } else { graph.apply("Not", &[is_negative]) };
            graph.cast(&is_second, INT64)
        });
        let class = class.map(|best| match decision.and_then(|it| it.hysteresis) {
            Some(hysteresis) => self.steady(&scores, &best, hysteresis),
            None => best,
        });
        let graph = &mut self.graph;
        graph.add_output("outputs", matrix, real, Some(outputs.len()));
        class.into_iter().for_each(|class| graph.add_output("class", class, INT64, None));
        if *state > 0 {
            let cells = Vec::from_iter((0..*state).map(|cell| self.load(cell)));
            let graph = &mut self.graph;
            let next = graph.concat(&cells);
            graph.add_input("state", FLOAT, *state);
            graph.add_output("next_state", next, FLOAT, Some(*state));
        }
    }

    /// The last class, unless the best leads it by enough. Its cell counts from 1.
    fn steady(&mut self, scores: &str, best: &str, (cell, lead): (usize, f64)) -> Value {
        let (kept, graph) = (self.load(cell), &mut self.graph);
        let (kept, axis) = (graph.cast(&kept, INT64), graph.constant(INT64, &[1], &[1.0]));
        let best = graph.apply("Unsqueeze", &[best, &axis]);
        let (is_first, last) =
            (graph.with("Less", &kept, INT64, &[1.0]), graph.with("Sub", &kept, INT64, &[1.0]));
        let last = graph.apply("Where", &[&is_first, &best, &last]);
        let both = [&best, &last]
            .map(|it| graph.apply_with("GatherElements", &[scores, it], &[("axis", 1)]));
        let ahead = graph.apply("Sub", &both);
        let stays = graph.with("Less", &ahead, FLOAT, &[lead]);
        let class = graph.apply("Where", &[stays, last, best]);
        let next = graph.with("Add", &class, INT64, &[1.0]);
        self.cells.insert(cell, graph.cast(&next, FLOAT));
        graph.apply("Squeeze", &[class, axis])
    }

    /// A graph has one entry, so it takes the row's measurements beside its inputs.
    fn correct(&mut self) {
        let feedback = self.feedback;
        if !feedback.is_empty() {
            self.graph.add_input("measured", self.real, feedback.len());
        }
        for (at, (target, &[error, output])) in
            self.interface.model.coding().fed_back().iter().zip(feedback).enumerate()
        {
            let (graph, real) = (&mut self.graph, self.real);
            let measured = graph.column("measured", at, &[1]);
            let centred = graph.with("Sub", &measured, real, &[target.shift]);
            let coded = graph.with("Div", &centred, real, &[target.scale]);
            let coded = graph.cast(&coded, FLOAT);
            let missed = graph.apply("Sub", &[&coded, &self.cells[&output]]);
            let (present, zero) =
                (graph.apply("Equal", &[&measured, &measured]), graph.constant(FLOAT, &[], &[0.0]));
            let mut missed = graph.apply("Where", &[&present, &missed, &zero]);
            for code in self.interface.model.coding().unmeasured(target) {
                let is_code = graph.with("Equal", &measured, real, &[code]);
                missed = graph.apply("Where", &[&is_code, &zero, &missed]);
            }
            self.saturate_into(error, missed);
        }
    }

    fn load(&mut self, cell: usize) -> Value {
        match (self.cells.get(&cell), self.interface.state) {
            (Some(value), _) => value.clone(),
            (_, Some(state)) if cell < state => self.graph.column("state", cell, &[1]),
            _ => self.zeros(),
        }
    }

    fn saturate_into(&mut self, cell: usize, value: Value) -> Value {
        let value = self.apply(Primitive::Saturate(MAX_STATE.into()), FLOAT, &[value]);
        self.cells.insert(cell, value).unwrap_or_default()
    }

    /// The value of each instruction.
    fn block(&mut self, instructions: &[Instruction], arguments: &[Value]) -> Vec<Value> {
        let (mut values, mut cycle) = (Vec::new(), (0, 0));
        while let Some(instruction) = instructions.get(values.len()) {
            let (operands, ty) = (instruction.gather(&values), self.data_type(instruction.ty));
            let value = match &instruction.op {
                Op::Constant(value) => self.graph.constant(ty, &[], &[*value]),
                Op::Apply(primitive) => self.apply(*primitive, ty, &operands),
                Op::Sum => {
                    let zeros = self.zeros();
                    operands.iter().fold(zeros, |sum, term| self.graph.apply("Add", &[&sum, term]))
                }
                Op::ArgMax => {
                    let scores = self.graph.concat(&operands);
                    self.graph.apply_with("ArgMax", &[scores], &[("axis", 1)])
                }
                Op::Lookup(table) => {
                    let table = self.graph.constant(ty, &[table.len() as i64], table);
                    self.graph.apply("Gather", &[&table, &operands[0]])
                }
                Op::Call(it) => self.block(&it.instructions, &operands).pop().unwrap_or_default(),
                Op::Parameter(index) => arguments[*index].clone(),
                Op::Input(column) => self.column(*column),
                Op::OrZero(column) => {
                    let present = self.present(*column);
                    let zero = self.graph.constant(ty, &[], &[0.0]);
                    self.graph.apply("Where", &[&present, &operands[0], &zero])
                }
                Op::Missing(column) => {
                    let present = self.present(*column);
                    self.flag("Not", &[present], ty)
                }
                Op::Among(column, ends) => {
                    let is_among = self.is_among(*column, *ends);
                    self.graph.cast(&is_among, ty)
                }
                Op::Entry(column, table) => {
                    let (x, is_listed) =
                        (self.column(*column), self.is_among(*column, [0, table.len()]));
                    let past = self.graph.constant(self.real, &[], &[table.len() as f64]);
                    let index = self.graph.apply("Where", &[is_listed, x, past]);
                    let (index, table) =
                        (self.graph.cast(&index, INT64), [table, &[0.0][..]].concat());
                    let table = self.graph.constant(ty, &[table.len() as i64], &table);
                    self.graph.apply("Gather", &[table, index])
                }
                Op::Load(cell) => self.load(*cell),
                Op::Feedback(target) => self.load(self.feedback[*target][0]),
                Op::Hold(column, cell) => {
                    let (present, last) = (self.present(*column), self.load(*cell));
                    let held = self.graph.apply("Where", &[&present, &operands[0], &last]);
                    self.cells.insert(*cell, held.clone());
                    held
                }
                Op::Integrate(cell) => {
                    let last = self.load(*cell);
                    let next = self.graph.apply("Add", &[&operands[0], &last]);
                    self.saturate_into(*cell, next)
                }
                Op::Delay(first, steps) => {
                    for cell in first + 1..first + steps {
                        let value = self.load(cell);
                        self.cells.insert(cell - 1, value);
                    }
                    self.saturate_into(first + steps - 1, operands[0].clone())
                }
                Op::Store(cell) => {
                    self.cells.insert(*cell, operands[0].clone()).unwrap_or_default()
                }
                Op::Repeat(times) => {
                    cycle = (values.len() + 1, *times);
                    Value::new()
                }
                Op::End if cycle.1 > 1 => {
                    cycle.1 -= 1;
                    values.truncate(cycle.0);
                    continue;
                }
                Op::End => Value::new(),
            };
            values.push(value);
        }
        values
    }

    fn apply(&mut self, primitive: Primitive, ty: i64, operands: &[Value]) -> Value {
        use Primitive::*;
        let (graph, real, x) = (&mut self.graph, self.real, &operands[0]);
        let name = format!("{primitive:?}");
        match primitive {
            // These have the same names in ONNX.
            Add | Sub | Mul | Div | Min | Max | Sigmoid | Tanh => graph.apply(&name, operands),
            Clamp => graph.apply("Clip", operands),
            Saturate(bound) => graph.with("Clip", x, ty, &[-bound, bound]),
            Equal | Greater => self.flag(&name, operands, ty),
            Floor => {
                let whole = self.truncated(x, ty);
                let is_over = self.flag("Greater", &[whole.clone(), x.clone()], ty);
                self.graph.apply("Sub", &[whole, is_over])
            }
            Modulo(by) => {
                let x = graph.cast(x, INT64);
                let x = graph.with("Mod", &x, INT64, &[by.into()]);
                graph.cast(&x, ty)
            }
            Tail => {
                let near = graph.apply("Clip", &operands[..3]);
                let past = graph.apply("Sub", &[x, &near]);
                let [sign, size] = ["Sign", "Abs"].map(|operator| graph.apply(operator, &[&past]));
                let x = graph.apply("Div", &[&size, &operands[3]]);
                let x = graph.with("Min", &x, ty, &[MAX_LOG_ARGUMENT]);
                let x = graph.with("Add", &x, ty, &[1.0]);
                let x = graph.apply("Log", &[x]);
                graph.apply("Mul", &[sign, x])
            }
            Sine => {
                let whole = self.truncated(x, real);
                let x = self.graph.apply("Sub", &[x, &whole]);
                let x = self.graph.cast(&x, ty);
                let x = self.graph.with("Mul", &x, ty, &[TAU]);
                self.graph.apply("Sin", &[x])
            }
            Exp => {
                // Where the model's own exponential levels off.
                let x = graph.with("Clip", x, ty, &[-100.0 * LN_2, 100.0 * LN_2]);
                graph.apply("Exp", &[x])
            }
            Single | Double if real == FLOAT => x.clone(),
            Single | Double => graph.cast(x, ty),
        }
    }

    fn data_type(&self, ty: Type) -> i64 {
        match ty {
            Type::Single => FLOAT,
            Type::Double => self.real,
            Type::Index => INT64,
        }
    }

    /// A test's result as 1 or 0.
    fn flag(&mut self, test: &str, operands: &[Value], ty: i64) -> Value {
        let is_true = self.graph.apply(test, operands);
        self.graph.cast(&is_true, ty)
    }

    fn is_among(&mut self, column: usize, ends: [usize; 2]) -> Value {
        let x = self.column(column);
        let below = ends.map(|end| self.graph.with("Less", &x, self.real, &[end as f64]));
        self.graph.apply("Xor", &below)
    }

    /// Runtimes often lack Floor for doubles.
    fn truncated(&mut self, x: &str, ty: i64) -> Value {
        let whole = self.graph.cast(x, INT64);
        self.graph.cast(&whole, ty)
    }

    /// Made from an input, so as to have its number of rows.
    fn zeros(&mut self) -> Value {
        let any = self.graph.column("inputs", 0, &[1]);
        self.flag("Less", &[any.clone(), any], FLOAT)
    }

    /// A column of the row, with NaN for each sentinel.
    fn column(&mut self, input: usize) -> Value {
        let port = self.interface.inputs.partition_point(|port| port.input < input);
        let given = self.graph.column("inputs", port, &[1]);
        self.interface.model.sentinels(input).into_iter().fold(given, |column, sentinel| {
            let is_sentinel = self.graph.with("Equal", &column, self.real, &[sentinel]);
            let none = self.graph.constant(self.real, &[], &[f64::NAN]);
            self.graph.apply("Where", &[is_sentinel, none, column])
        })
    }

    /// NaN alone differs from itself. Runtimes often lack IsNaN for doubles.
    fn present(&mut self, input: usize) -> Value {
        let column = self.column(input);
        self.graph.apply("Equal", &[&column, &column])
    }
}
