//! The network's inputs in terms of the user's columns.

use super::{
    Dialect, Writer,
    labels::Labels,
    sheet,
    sum::{Sum, decimal},
};
use crate::{
    InputType, Scaling,
    input::{Feature, WEEKDAY_SHARE},
};

/// A mean this many deviations from 0 is subtracted in the open. Folded in, it would cost digits.
const FAR_OFF: f64 = 30.0;

/// A column that the formula reads.
pub(super) struct Parameter {
    /// Its identifier. In a spreadsheet it is a label's cell, or the test that a number's has one.
    pub(super) name: String,
    /// Its value in the model's unit.
    pub(super) value: String,
    /// What a missing value counts as, if that is put in before the formula.
    pub(super) default: Option<String>,
    pub(super) labels: Option<Labels>,
    /// For categories, whether it is none of them.
    other: Option<String>,
}

impl Writer<'_> {
    pub(super) fn parameters(&mut self) {
        for index in self.model.used_inputs() {
            let input = &self.model.coding().inputs[index];
            let is_plain =
                !input.flag_missing && input.warp.is_none() && self.dialect != Dialect::Spreadsheet;
            let default = match input.kind {
                InputType::Number(it) | InputType::Time(it) if is_plain && it.range.is_none() => {
                    Some(mean(it))
                }
                _ => None,
            };
            let (name, value) = match self.dialect {
                Dialect::Spreadsheet => {
                    let cell = sheet::cell(self.model, index);
                    (sheet::test(self.model, index), sheet::value(&cell, &input.kind))
                }
                _ => {
                    let name = self.names.take(&input.name);
                    (name.clone(), name)
                }
            };
            let sentinels = self.model.sentinels(index);
            if self.dialect == Dialect::Python && !sentinels.is_empty() {
                self.lines.push(format!("{name} = None if {name} in {sentinels:?} else {name}"));
            }
            let filling = default.as_ref().filter(|_| self.dialect == Dialect::Python);
            self.lines.extend(
                filling.map(|mean| format!("{name} = {mean} if missing({name}) else {name}")),
            );
            let labels = self.labels(index);
            self.parameters.insert(index, Parameter { name, value, default, labels, other: None });
        }
    }

    pub(super) fn feature(&mut self, index: usize, feature: Feature) -> Sum {
        let (dialect, input) = (self.dialect, &self.model.coding().inputs[index]);
        let Parameter { name, value: x, default, .. } = &self.parameters[&index];
        let (title, or) = (feature.name(&input.name), |value: &str, otherwise| {
            dialect.unless_missing(name, value, otherwise)
        });
        match feature {
            Feature::Missing => Sum::of(self.is_missing(index)),
            Feature::Is { category, index: label, .. } => {
                let is = Sum::of(self.has_label(index, Some(label)));
                let share = f64::from(category.share);
                is.plus(Sum::constant(-share)).plus(Sum::of(self.other(index)).times(share))
            }
            Feature::Weekday(day) => {
                let flag = or(&dialect.equals(&dialect.weekday(x), &day.to_string()), "1 / 7");
                Sum::of(self.define(&title, &flag)).plus(Sum::constant((-WEEKDAY_SHARE).into()))
            }
            Feature::Wave(wave) => {
                let sine = or(
                    &dialect.wave(&format!("{x} / {:?} + {:?}", wave.period(), wave.phase())),
                    "0",
                );
                Sum::of(self.define(&title, &sine))
            }
            Feature::Scaled(scaling @ Scaling { shift, scale, range }, warp) => {
                let value = warp.map_or(x.clone(), |warp| dialect.warp(x, warp));
                let value = range.map_or(value.clone(), |range| dialect.clip(&value, range));
                let centred = format!("{value} - {}", mean(scaling)).replace(" - -", " + ");
                let centred = match default {
                    Some(_) if shift.abs() > FAR_OFF * scale => Sum::of(format!("({centred})")),
                    Some(_) => Sum::of(value).plus(Sum::constant(-shift)),
                    None => {
                        let centred = or(&centred, "0");
                        Sum::of(self.define(&format!("{} centred", input.name), &centred))
                    }
                };
                centred.times(scale.recip())
            }
        }
    }

    /// 1 for a category that is missing or unknown, which counts as the average one.
    fn other(&mut self, index: usize) -> String {
        let (input, parameter) = (&self.model.coding().inputs[index], &self.parameters[&index]);
        if let Some(other) = &parameter.other {
            return other.clone();
        }
        let is_known = self.has_label(index, None);
        let other = self
            .define(&format!("{} other", input.name), &self.dialect.choose(&is_known, "0", "1"));
        self.parameters.entry(index).and_modify(|it| it.other = Some(other.clone()));
        other
    }
}

/// With enough digits for the spread around it, which may be far smaller.
fn mean(Scaling { shift, scale, .. }: Scaling) -> String {
    let more = libm::log10(shift.abs() / scale / 3.0).ceil().clamp(0.0, 9.0) as usize;
    if more == 0 {
        decimal(shift)
    } else {
        format!("{:?}", format!("{shift:.0$e}", 6 + more).parse().unwrap_or(shift))
    }
}
