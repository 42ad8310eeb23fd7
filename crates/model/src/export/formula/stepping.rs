//! A model of a log as difference equations. Plain text marks each value with its step `k`, and Python
//! keeps what lasts in a dictionary.

use ann_graph::MAX_STATE;

use super::{Dialect, Writer, sum::Sum};
use crate::{
    Error,
    program::{Instruction, Op},
    real::Primitive,
};

/// What plain text puts after a name.
pub(super) const NOW: &str = "[k]";

impl Writer<'_> {
    /// The value of an instruction that touches a cell.
    pub(super) fn remember(
        &mut self,
        instruction: &Instruction,
        operands: &[Sum],
    ) -> Result<Sum, Error> {
        if self.model.coding().sequence.is_none() || self.dialect == Dialect::Spreadsheet {
            return Err(Error::NoFormula);
        }
        let is_python = self.dialect == Dialect::Python;
        let (cell, steps, kept) = match instruction.op {
            // A column is held before the formula begins, and only `correct` reads a stored output.
            Op::Hold(..) | Op::Store(_) => return Ok(operands[0].clone()),
            Op::Feedback(at) => {
                let target = &self.model.coding().fed_back()[at];
                let name = self.names.take(&format!("{} error", target.name));
                self.lines.extend(is_python.then(|| format!("{name} = state.pop({name:?}, 0.0)")));
                self.errors.insert(at, name.clone());
                return Ok(Sum::of(name) * target.scale.recip());
            }
            Op::Load(cell) => {
                let name = self.names.take(instruction.name.as_ref().ok_or(Error::NoFormula)?);
                let read = self.program.instructions.iter().find_map(|it| match it.op {
                    Op::Delay(first, steps) if first == cell => {
                        Some(format!("setdefault({name:?}, [0.0] * {steps}).pop(0)"))
                    }
                    _ => None,
                });
                let read = read.unwrap_or(format!("get({name:?}, 0.0)"));
                self.lines.extend(is_python.then(|| format!("{name} = state.{read}")));
                self.states.insert(cell, name.clone());
                return Ok(Sum::of(name));
            }
            Op::Integrate(cell) => (cell, 1, true),
            Op::Delay(cell, steps) => (cell, steps, false),
            _ => return Err(Error::NoFormula),
        };
        // The state stands apart from its change, whose weights may be too small to add to 1.
        let name = &self.states[&cell];
        let sum = if kept {
            format!("{name} + {}", operands[0].factor())
        } else {
            operands[0].argument()
        };
        let next = self
            .dialect
            .apply(Primitive::Clamp, &[sum, (-MAX_STATE).to_string(), MAX_STATE.to_string()]);
        self.updates.push(match (is_python, kept) {
            (true, true) => format!("state[{name:?}] = {next}"),
            (true, false) => format!("state[{name:?}].append({next})"),
            (false, _) => format!("{} = {next}", name.replace(NOW, &format!("[k+{steps}]"))),
        });
        Ok(0.0.into())
    }

    /// Python's function that takes measurements, given the name of each output.
    pub(super) fn correction(&self, outputs: &[String]) -> String {
        let targets = self.model.coding().fed_back();
        if targets.is_empty() {
            return String::new();
        }
        let parameters = String::from_iter(outputs.iter().map(|name| format!(", {name}=None")));
        let statements = self.errors.iter().map(|(&at, error)| {
            let (name, most) = (&outputs[at], f64::from(MAX_STATE) * targets[at].scale);
            let codes = self.model.coding().unmeasured(&targets[at]);
            let is_no_code = if codes.is_empty() {
                String::new()
            } else {
                format!(" and {name} not in {codes:?}")
            };
            format!(
                "    if not missing({name}){is_no_code}:\n        \
                 state[{error:?}] = clip({name} - state[{name:?}], {:?}, {most:?})\n",
                -most
            )
        });
        format!(
            "\n\ndef correct(state{parameters}):\n    \
             \"\"\"Tells the state what was measured at the moment of the last step.\"\"\"\n{}",
            String::from_iter(statements)
        )
    }
}
