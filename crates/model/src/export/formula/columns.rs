//! How a formula reads the user's columns.

use std::collections::BTreeSet;

use super::{
    Dialect, Writer,
    labels::Labels,
    sheet,
    sum::{Sum, mean},
};
use crate::{
    Scaling,
    program::{Instruction, Op, Program},
    real::Primitive,
};

/// A mean this many deviations from 0 is subtracted in the open. Folded in, it would cost digits.
const FAR_OFF: f64 = 30.0;

/// A column that the formula reads.
pub(super) struct Parameter {
    /// Its identifier. In a spreadsheet it is a label's cell, or the test that a number's has one.
    pub(super) name: String,
    /// Its value in the model's unit.
    pub(super) value: String,
    /// Its scaling, if a missing value is replaced by the mean before the formula begins.
    pub(super) filled: Option<Scaling>,
    pub(super) labels: Option<Labels>,
}

impl Writer<'_> {
    pub(super) fn parameters(&mut self, program: &Program) {
        let involved = involved(program);
        for index in self.model.used_inputs() {
            let input = &self.model.coding().inputs[index];
            let (name, value, filled) = if self.dialect == Dialect::Spreadsheet {
                let cell = sheet::cell(self.model, index);
                (sheet::test(self.model, index), sheet::value(&cell, &input.kind), None)
            } else {
                let name = self.names.take(&input.name);
                (name.clone(), name, input.kind.scaling().filter(|_| !involved.contains(&index)))
            };
            if self.dialect == Dialect::Python {
                let sentinels = self.model.sentinels(index);
                if !sentinels.is_empty() {
                    self.lines
                        .push(format!("{name} = None if {name} in {sentinels:?} else {name}"));
                }
                if self.model.coding().sequence.is_some() {
                    self.lines.push(format!("{name} = state[{name:?}] = state.get({name:?}) if missing({name}) else {name}"));
                }
                let fill = |it| format!("{name} = {} if missing({name}) else {name}", mean(it));
                self.lines.extend(filled.map(fill));
            }
            let labels = self.labels(index);
            self.parameters.insert(index, Parameter { name, value, filled, labels });
        }
    }

    /// A value, or 0 if its column is missing. Its constant stays outside, where it can be folded.
    pub(super) fn or_zero(&mut self, column: usize, value: &Sum, title: Option<&String>) -> Sum {
        let Parameter { name, filled, .. } = &self.parameters[&column];
        match filled {
            Some(it) if it.shift.abs() > FAR_OFF * it.scale => value.clone(),
            Some(it) => Sum::of(name.clone()) - it.shift,
            None => {
                let [present, missing] = [value.clone(), 0.0.into()].map(|it| it - value.constant);
                let either =
                    self.dialect.unless_missing(name, &present.factor(), &missing.argument());
                let either = Sum::of(either);
                title.map_or(either.clone(), |it| Sum::of(self.define(it, &either)))
                    + value.constant
            }
        }
    }
}

/// The columns with which the program does more than to subtract their mean.
fn involved(Program { instructions, .. }: &Program) -> BTreeSet<usize> {
    let is_centred = |value: &Instruction| {
        matches!(value.op, Op::Apply(Primitive::Sub))
            && matches!(instructions[value.operands[0]].op, Op::Input(_))
            && matches!(instructions[value.operands[1]].op, Op::Constant(_))
    };
    BTreeSet::from_iter(instructions.iter().filter_map(|it| match it.op {
        Op::OrZero(column) if !is_centred(&instructions[it.operands[0]]) => Some(column),
        Op::Missing(column) => Some(column),
        _ => None,
    }))
}
