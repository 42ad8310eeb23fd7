//! A program as a formula in the user's names and units: plain text, Python, or a spreadsheet's.
//!
//! All that is linear, such as the scaling of inputs and outputs, is folded into weights of seven
//! digits. Arithmetic on a column itself stays as it is, since a date or an offset needs more.

mod columns;
mod dialect;
mod frame;
mod labels;
mod names;
mod sheet;
mod stepping;
mod sum;

use std::collections::BTreeMap;

pub(super) use self::dialect::Dialect;
use self::{
    columns::Parameter,
    names::Names,
    sum::{Sum, bare, mean},
};
use crate::{
    Error, Model, Scaling,
    program::{Function, Instruction, Op, Program, Type},
    real::Primitive,
};

struct Writer<'a> {
    model: &'a Model,
    program: &'a Program,
    dialect: Dialect,
    names: Names,
    /// By the index of their columns.
    parameters: BTreeMap<usize, Parameter>,
    lines: Vec<String>,
    /// The parameters and the body of each function that is called.
    functions: BTreeMap<&'static str, [String; 2]>,
    /// For a sequence: the name of each state by its cell, that of each target's measured error, and
    /// the lines that move the states on.
    states: BTreeMap<usize, String>,
    errors: BTreeMap<usize, String>,
    updates: Vec<String>,
}

#[derive(Clone)]
struct Value {
    sum: Sum,
    /// If it is made from a column that may be missing, that column's scaling. It then gets no line.
    raw: Option<Scaling>,
}

impl Model {
    /// A Python function `predict` that needs only the standard library. It takes the columns that
    /// the model reads, and agrees with it to about six digits. For a model of a log it is
    /// `step`. Any other network with memory or a cycle has none.
    pub fn formula(&self) -> Option<String> {
        export(self, &Program::of(self), Dialect::Python).ok()
    }
}

pub(super) fn export(model: &Model, program: &Program, dialect: Dialect) -> Result<String, Error> {
    let (parameters, lines, functions, states, errors, updates) = Default::default();
    let is_marked = dialect == Dialect::Text && model.coding().sequence.is_some();
    let names = Names::beside(program, if is_marked { stepping::NOW } else { "" });
    let mut writer = Writer {
        model,
        program,
        dialect,
        names,
        parameters,
        lines,
        functions,
        states,
        errors,
        updates,
    };
    if model.coding().sequence.is_some() {
        writer.names.reserve(&["state", "k"]);
    }
    writer.parameters(program);
    let values = writer.block(&program.instructions, &[])?;
    let outputs = Vec::from_iter(program.outputs.iter().map(|it| values[it.0].sum.clone()));
    writer.finish(&outputs)
}

impl Writer<'_> {
    /// The value of each instruction.
    fn block(&mut self, all: &[Instruction], arguments: &[Value]) -> Result<Vec<Value>, Error> {
        let (dialect, mut values) = (self.dialect, Vec::<Value>::new());
        for instruction in all {
            let operands = instruction.gather(&values);
            let sums = Vec::from_iter(operands.iter().map(|it| it.sum.clone()));
            let (mut raw, mut name) =
                (operands.iter().find_map(|it| it.raw), instruction.name.as_ref());
            let mut sum = match &instruction.op {
                Op::Constant(value) => Sum::from(*value),
                Op::Apply(primitive) => {
                    self.apply(*primitive, &sums, raw.filter(|_| instruction.ty == Type::Double))
                }
                Op::Sum => Sum::sum(sums),
                Op::ArgMax => {
                    let indices = Vec::from_iter((0..sums.len()).map(|it| it.to_string()));
                    Sum::of(self.largest(&indices, &sums))
                }
                Op::Lookup(table) => Sum::of(dialect.look_up(table, &sums[0].factor())),
                Op::Call(function) => self.call(function, &operands)?,
                Op::Parameter(index) => {
                    raw = arguments[*index].raw;
                    arguments[*index].sum.clone()
                }
                Op::Input(column) => {
                    raw = self.model.coding().inputs[*column].kind.scaling();
                    Sum::of(self.parameters[column].value.clone())
                }
                Op::OrZero(column) => {
                    raw = None;
                    self.or_zero(*column, &sums[0], name.take())
                }
                Op::Missing(column) => Sum::of(self.is_missing(*column)),
                Op::Among(column, codes) => Sum::of(self.has_label(*column, *codes)),
                Op::Entry(column, table) => {
                    let term = |(at, &it)| Sum::of(self.has_label(*column, [at, at + 1])) * it;
                    Sum::sum(table.iter().enumerate().map(term))
                }
                Op::Repeat(_) | Op::End => return Err(Error::NoFormula),
                Op::Load(_)
                | Op::Store(_)
                | Op::Hold(..)
                | Op::Feedback(_)
                | Op::Integrate(_)
                | Op::Delay(..) => {
                    name = None;
                    self.remember(instruction, &sums)?
                }
            };
            if let Some(name) = name {
                sum = Sum::of(self.define(name, &sum));
            }
            // A spreadsheet repeats a value wherever it is read, which could go on doubling.
            let is_huge = |term: &(String, f64)| term.0.len() > 8 * sheet::MAX_FORMULA_CHARS;
            if dialect == Dialect::Spreadsheet && sum.terms.iter().any(is_huge) {
                return Err(Error::TooLong);
            }
            values.push(Value { sum, raw });
        }
        Ok(values)
    }

    /// With the scaling of a `raw` column, nothing is folded.
    fn apply(&self, primitive: Primitive, operands: &[Sum], raw: Option<Scaling>) -> Sum {
        use Primitive::{Add, Clamp, Div, Equal, Greater, Modulo, Mul, Sub, Tail};
        let is_infix =
            matches!(primitive, Add | Sub | Mul | Div | Equal | Greater | Modulo(_) | Tail);
        if let Some(sum) = Sum::fold(primitive, operands).filter(|_| !is_infix || raw.is_none()) {
            return sum;
        }
        let text = |sum: &Sum| match (sum.as_constant(), raw) {
            (Some(it), Some(scaling)) if it == scaling.shift && primitive == Sub => mean(scaling),
            (Some(it), _) if primitive == Equal => it.to_string(),
            (Some(it), _) if raw.is_some() || primitive == Clamp => format!("{it:?}"),
            _ if is_infix => sum.factor(),
            _ => sum.argument(),
        };
        Sum::of(self.dialect.apply(primitive, &Vec::from_iter(operands.iter().map(text))))
    }

    /// The body takes the place of the call in a spreadsheet, and wherever all of it folds.
    fn call(&mut self, function: &Function, arguments: &[Value]) -> Result<Sum, Error> {
        let folds = |it: &Instruction| match it.op {
            Op::Apply(primitive) => Sum::fold(primitive, &[1.0.into()]).is_some(),
            _ => true,
        };
        let is_inlined =
            self.dialect == Dialect::Spreadsheet || function.instructions.iter().all(folds);
        let parameter =
            |&name: &&str| Value { sum: Sum::of(name.into()), raw: Some(Scaling::NONE) };
        let parameters = Vec::from_iter(function.parameters.iter().map(parameter));
        let values =
            self.block(&function.instructions, if is_inlined { arguments } else { &parameters })?;
        let body = &values[values.len() - 1].sum;
        if is_inlined {
            return Ok(body.clone());
        }
        self.functions.insert(function.name, [function.parameters.join(", "), body.argument()]);
        let text =
            |it: &Value| it.sum.as_constant().map_or(it.sum.argument(), |it| format!("{it:?}"));
        Ok(Sum::of(self.dialect.call(function.name, &Vec::from_iter(arguments.iter().map(text)))))
    }

    /// The first of the options whose score none of the others passes.
    fn largest(&mut self, options: &[String], scores: &[Sum]) -> String {
        let define = |(option, score)| self.define(&format!("score {option}"), score);
        let scores = Vec::from_iter(options.iter().zip(scores).map(define));
        let (dialect, last) = (self.dialect, options.len() - 1);
        (0..last).rfold(options[last].clone(), |otherwise, index| {
            let best = match &scores[index + 1..] {
                [only] => only.clone(),
                others => dialect.call("max", others),
            };
            dialect.choose(&format!("{} >= {best}", scores[index]), &options[index], &otherwise)
        })
    }

    /// What stands for a value from here on: a new name, or in a spreadsheet itself.
    fn define(&mut self, wanted: &str, value: &Sum) -> String {
        if self.dialect == Dialect::Spreadsheet {
            return value.factor();
        }
        let name = self.names.take(wanted);
        self.lines.push(format!("{name} = {}", bare(&value.factor())));
        name
    }
}
