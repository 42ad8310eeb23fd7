//! The parameters of a formula, and the network's inputs in terms of them.

use std::collections::BTreeMap;

use ann_graph::NodeId;

use super::{
    names::{Names, quoted},
    sum::{Sum, decimal},
};
use crate::{
    Input, Kind, Model, Scaling, Warp,
    export::manual,
    input::{Feature, WEEKDAY_SHARE},
};

/// A mean this many deviations from 0 is subtracted in the open. Folded in, it would cost digits.
const FAR_OFF: f64 = 30.0;

/// By the index of their inputs.
pub(super) type Parameters = BTreeMap<usize, Parameter>;

pub(super) struct Parameter {
    pub(super) name: String,
    /// The value that has the effect of a missing one, if there is such a value.
    default: Option<String>,
    remarks: Vec<String>,
}

#[derive(Default)]
pub(super) struct Inputs {
    pub(super) parameters: Parameters,
    pub(super) lines: Vec<String>,
    pub(super) values: BTreeMap<NodeId, Sum>,
}

impl Parameter {
    fn new(model: &Model, input: &Input, names: &mut Names) -> Self {
        let name = names.take(&input.name);
        let is_plain = !input.flag_missing && input.warp.is_none();
        let default = match input.kind {
            Kind::Number(it) | Kind::Time(it) if is_plain && it.range.is_none() => Some(mean(it)),
            _ => None,
        };
        let original = (name != input.name).then(|| quoted(&input.name));
        let remarks = original.into_iter().chain(manual::unit(model, input).map(String::from));
        Self { name, default, remarks: remarks.collect() }
    }

    /// Its line of the signature.
    pub(super) fn declaration(&self) -> String {
        let default = self.default.as_deref().unwrap_or("None");
        let start = format!("    {}={default},", self.name);
        if self.remarks.is_empty() {
            start + "\n"
        } else {
            format!("{start}  # {}\n", self.remarks.join(": "))
        }
    }
}

impl Inputs {
    pub(super) fn of(model: &Model, names: &mut Names) -> Self {
        let (inputs, mut own) = (&model.coding().inputs, Self::default());
        for index in model.used_inputs() {
            own.parameters.insert(index, Parameter::new(model, &inputs[index], names));
        }
        let mut lists = BTreeMap::new();
        for (id, (index, feature)) in model.used_features() {
            let (input, Parameter { name: x, default, .. }) =
                (&inputs[index], &own.parameters[&index]);
            if let (Kind::Categories(all), Feature::Is { .. }) = (&input.kind, feature) {
                lists.entry(index).or_insert_with(|| {
                    let labels = Vec::from_iter(all.iter().map(|it| quoted(&it.label)));
                    let known = names.take(&format!("{x} known"));
                    own.lines.push(format!("{known} = {x} in [{}]", labels.join(", ")));
                    known
                });
            }
            let mut define = |wanted: &str, expression: String| {
                let name = names.take(wanted);
                own.lines.push(format!("{name} = {expression}"));
                Sum::of(name)
            };
            let unless_missing =
                |fill: &str, value: &str| format!("{fill} if missing({x}) else {value}");
            let title = feature.name(x);
            let value = match feature {
                Feature::Missing => Sum::of(format!("missing({x})")),
                Feature::Is { category, .. } => {
                    let (label, share) = (quoted(&category.label), f64::from(category.share));
                    let flag =
                        format!("{x} == {label} if {} else {}", lists[&index], decimal(share));
                    define(&title, flag).plus(Sum::constant(-share))
                }
                Feature::Weekday(day) => {
                    let flag = unless_missing("1 / 7", &format!("(floor({x}) + 3) % 7 == {day}"));
                    define(&title, flag).plus(Sum::constant((-WEEKDAY_SHARE).into()))
                }
                Feature::Wave(wave) => {
                    let turns = format!("{x} / {:?} + {:?}", wave.period(), wave.phase());
                    define(&title, unless_missing("0", &format!("sin(2 * pi * ({turns}))")))
                }
                Feature::Scaled(scaling @ Scaling { shift, scale, range }, warp) => {
                    let mut value = x.clone();
                    if let Some(Warp { core: [low, high], width }) = warp {
                        value = format!("warp({value}, {low:?}, {high:?}, {width:?})");
                    }
                    if let Some([low, high]) = range {
                        value = format!("clip({value}, {low:?}, {high:?})");
                    }
                    let is_far = shift.abs() > FAR_OFF * scale;
                    let centred = match (default, is_far) {
                        (Some(_), false) => Sum::of(value).plus(Sum::constant(-shift)),
                        (Some(_), true) => Sum::of(format!("({value} - {})", mean(scaling))),
                        (None, _) => {
                            let centred = format!("{value} - {}", mean(scaling));
                            define(&format!("{x} centred"), unless_missing("0", &centred))
                        }
                    };
                    centred.times(scale.recip())
                }
            };
            own.values.insert(model.network().input(id), value);
        }
        own
    }
}

/// With enough digits for the spread around it, which may be far smaller.
fn mean(Scaling { shift, scale, .. }: Scaling) -> String {
    let more = [3.0, 30.0, 3e2, 3e3, 3e4, 3e5, 3e6, 3e7, 3e8]
        .iter()
        .filter(|&it| shift.abs() > it * scale)
        .count();
    format!("{:?}", format!("{shift:.0$e}", 6 + more).parse().unwrap_or(shift))
}
