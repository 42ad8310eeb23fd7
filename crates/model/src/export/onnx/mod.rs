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

use prost::Message;

use self::{
    graph::{Graph, Value},
    proto::{DOUBLE, Entry, FLOAT, INT64, OperatorSet},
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
    real: i32,
    /// The newest value of each cell that has been stored to.
    cells: BTreeMap<usize, Value>,
}

pub(super) fn export(interface: &Interface, program: &Program, name: &str) -> Vec<u8> {
    let real = if interface.precision == Precision::F64 { DOUBLE } else { FLOAT };
    let mut printer = Printer { interface, graph: Graph::default(), real, cells: BTreeMap::new() };
    printer.main(program);

    let coding = interface.model.coding();
    let coding = serde_json::to_string(coding).expect("a coding has no map to fail on");
    let onnx = proto::Model {
        // The pair that ONNX 1.8 introduced, which runtimes have long supported.
        ir_version: 7,
        opset_import: OperatorSet { version: 13 },
        producer_name: "ne0".into(),
        domain: "ne0".into(),
        doc_string: interface.manual().join("\n"),
        graph: proto::Graph { name: name.into(), ..printer.graph.proto },
        metadata_props: vec![Entry { key: "coding".into(), value: coding }],
    };
    onnx.encode_to_vec()
}

impl Printer<'_> {
    fn main(&mut self, Program { instructions, state, outputs, decision }: &Program) {
        self.graph.add_input("inputs", self.real, self.interface.inputs.len());
        let values = self.block(instructions, &[]);
        let (graph, real) = (&mut self.graph, self.real);
        let mut matrix =
            graph.concat(&Vec::from_iter(outputs.iter().map(|it| values[it.0].clone())));
        let class = decision.map(|Decision { first, softmax, threshold }| {
            let scores = matrix.clone();
            if softmax {
                matrix = graph.apply_with("Softmax", &[&scores], &[("axis", 1)]);
            }
            matrix = graph.cast(&matrix, real);
            let Some((positive, least)) = threshold else {
                let index = graph.apply_with("ArgMax", &[scores], &[("axis", 1), ("keepdims", 0)]);
                return graph.with("Add", &index, INT64, &[first.into()]);
            };
            let chance = graph.column(&matrix, positive, &[]);
            let is_negative = graph.with("Less", &chance, real, &[least]);
            let is_second =
                if positive == 0 { is_negative } else { graph.apply("Not", &[is_negative]) };
            graph.cast(&is_second, INT64)
        });
        graph.add_output("outputs", matrix, real, Some(outputs.len()));
        class.into_iter().for_each(|class| graph.add_output("class", class, INT64, None));
        if *state > 0 {
            let next = graph.concat(&Vec::from_iter((0..*state).map(|it| self.cells[&it].clone())));
            graph.add_input("state", FLOAT, *state);
            graph.add_output("next_state", next, FLOAT, Some(*state));
        }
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
                    let (present, zero) =
                        (self.present(*column), self.graph.constant(ty, &[], &[0.0]));
                    self.graph.apply("Where", &[&present, &operands[0], &zero])
                }
                Op::Missing(column) => {
                    let present = self.present(*column);
                    self.flag("Not", &[present], ty)
                }
                Op::Among(column, ends) => {
                    let x = self.column(*column);
                    let below =
                        ends.map(|end| self.graph.with("Less", &x, self.real, &[end as f64]));
                    self.flag("Xor", &below, ty)
                }
                Op::Load(cell) => match (self.cells.get(cell), self.interface.state) {
                    (Some(value), _) => value.clone(),
                    (_, Some(state)) if *cell < state => self.graph.column("state", *cell, &[1]),
                    _ => self.zeros(),
                },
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

    fn apply(&mut self, primitive: Primitive, ty: i32, operands: &[Value]) -> Value {
        let (graph, real, x) = (&mut self.graph, self.real, &operands[0]);
        match primitive {
            Primitive::Add => graph.apply("Add", operands),
            Primitive::Sub => graph.apply("Sub", operands),
            Primitive::Mul => graph.apply("Mul", operands),
            Primitive::Div => graph.apply("Div", operands),
            Primitive::Min => graph.apply("Min", operands),
            Primitive::Max => graph.apply("Max", operands),
            Primitive::Clamp => graph.apply("Clip", operands),
            Primitive::Saturate(bound) => graph.with("Clip", x, ty, &[-bound, bound]),
            Primitive::Equal => self.flag("Equal", operands, ty),
            Primitive::Greater => self.flag("Greater", operands, ty),
            Primitive::Floor => {
                let whole = self.truncated(x, ty);
                let is_over = self.flag("Greater", &[whole.clone(), x.clone()], ty);
                self.graph.apply("Sub", &[whole, is_over])
            }
            Primitive::Modulo(by) => {
                let x = graph.cast(x, INT64);
                let x = graph.with("Mod", &x, INT64, &[by.into()]);
                graph.cast(&x, ty)
            }
            Primitive::Log => {
                let x = graph.with("Clip", x, ty, &[0.0, MAX_LOG_ARGUMENT]);
                let x = graph.with("Add", &x, ty, &[1.0]);
                graph.apply("Log", &[x])
            }
            Primitive::Sine => {
                let whole = self.truncated(x, real);
                let x = self.graph.apply("Sub", &[x, &whole]);
                let x = self.graph.cast(&x, ty);
                let x = self.graph.with("Mul", &x, ty, &[TAU]);
                self.graph.apply("Sin", &[x])
            }
            Primitive::Exp => {
                // Where the model's own exponential levels off.
                let x = graph.with("Clip", x, ty, &[-100.0 * LN_2, 100.0 * LN_2]);
                graph.apply("Exp", &[x])
            }
            Primitive::Sigmoid => graph.apply("Sigmoid", operands),
            Primitive::Tanh => graph.apply("Tanh", operands),
            Primitive::Single | Primitive::Double if real == FLOAT => x.clone(),
            Primitive::Single | Primitive::Double => graph.cast(x, ty),
        }
    }

    fn data_type(&self, ty: Type) -> i32 {
        match ty {
            Type::Single => FLOAT,
            Type::Double => self.real,
            Type::Index => INT64,
        }
    }

    /// A test's result as 1 or 0.
    fn flag(&mut self, test: &str, operands: &[Value], ty: i32) -> Value {
        let is_true = self.graph.apply(test, operands);
        self.graph.cast(&is_true, ty)
    }

    /// Runtimes often lack Floor for doubles.
    fn truncated(&mut self, x: &str, ty: i32) -> Value {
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
