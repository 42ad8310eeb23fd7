//! How one value of a row becomes inputs of the network.

use std::borrow::Cow;

use ann_graph::MAX_VALUE;
pub use ann_graph::Scaling;
use fearless_simd::{Level, dispatch};
use serde::{Deserialize, Serialize};

use crate::{
    Aspect, Warp,
    notation::is_default,
    real::{Column, Primitive::*, Real},
};

/// One value of a row: a column of a table, or a sensor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Input {
    /// Its name, as the user wrote it.
    pub name: String,
    /// What it holds.
    pub kind: InputType,
    /// Whether the network has a further input that is 1 where this value is missing.
    pub flag_missing: bool,
    /// Numbers such as -9999 that stand for a missing value.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sentinels: Vec<f64>,
    /// Whether its categories are all that training had, so that any other is a guess.
    #[serde(default, skip_serializing_if = "is_default")]
    pub exhaustive: bool,
    /// What a number goes through before its scaling.
    #[serde(default, skip_serializing_if = "is_default")]
    pub warp: Option<Warp>,
    /// What the network sees of a number, a date or a time.
    #[serde(default = "value_alone", skip_serializing_if = "is_value_alone")]
    pub aspects: Vec<Aspect>,
    /// Whether predictions go on past the range of its scaling, by a [`Trend`](crate::Trend).
    #[serde(default, skip_serializing_if = "is_default")]
    pub carried: bool,
    /// The lowest and the highest value that the network was trained on.
    #[serde(default, skip_serializing_if = "is_default")]
    pub seen: Option<[f64; 2]>,
}

fn value_alone() -> Vec<Aspect> {
    vec![Aspect::Value]
}

fn is_value_alone(aspects: &[Aspect]) -> bool {
    aspects == [Aspect::Value]
}

/// What an input holds. Whatever the kind, a missing value reaches the network as 0, the average.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum InputType {
    /// A number.
    Number(Scaling),
    /// A date, as days since 1970-01-01 with the time of day as a fraction.
    Date(Scaling),
    /// A time of day as seconds since midnight, or a duration in seconds.
    Time(Scaling),
    /// An index into this list. Each entry has an input of the network to itself, unless they have effects.
    /// Any other value stands for a category that training did not see.
    Categories(Vec<Category>),
}

/// The network sees `1 - share` for this category and `-share` for the others in the list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Category {
    /// Its name, as the user wrote it.
    pub label: String,
    /// The fraction of training rows that have it.
    pub share: f32,
    /// In a look-up table, what the network sees instead: as many values for every category.
    #[serde(default, skip_serializing_if = "is_default")]
    pub effects: Vec<f32>,
}

impl InputType {
    /// The scaling of a number, a date or a time.
    pub fn scaling(&self) -> Option<Scaling> {
        match *self {
            Self::Number(scaling) | Self::Date(scaling) | Self::Time(scaling) => Some(scaling),
            Self::Categories(_) => None,
        }
    }
}

/// One input of the network, as a function of one value.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Feature<'a> {
    Scaled(Scaling, Option<Warp>),
    Periodic(Aspect, usize),
    Is { category: &'a Category, index: usize, count: usize },
    Effect(&'a [Category], usize),
    Missing,
}

impl Input {
    /// An input that the network sees as it is, and without a flag.
    pub fn new(name: impl Into<String>, kind: InputType) -> Self {
        let (name, aspects) = (name.into(), value_alone());
        let (flag_missing, sentinels, exhaustive, warp, carried, seen) = Default::default();
        Self { name, kind, flag_missing, sentinels, exhaustive, warp, aspects, carried, seen }
    }

    /// A number without limits.
    pub fn number(name: impl Into<String>, shift: f64, scale: f64) -> Self {
        Self::new(name, InputType::Number(Scaling { shift, scale, range: None }))
    }

    /// Whether it is categories that the network sees through a look-up table.
    pub fn is_looked_up(&self) -> bool {
        let InputType::Categories(all) = &self.kind else { return false };
        all.first().is_some_and(|it| !it.effects.is_empty())
    }

    /// The value, or NaN if it is a sentinel.
    #[inline]
    pub fn unmask(&self, value: f64) -> f64 {
        if self.sentinels.contains(&value) { f64::NAN } else { value }
    }

    /// Whether training had nothing like this value: it is missing or an unlisted category, and next
    /// to none were. The network then gets the average, and its prediction is a guess.
    pub fn is_unforeseen(&self, value: f64) -> bool {
        match (&self.kind, self.unmask(value)) {
            (InputType::Categories(_), _) if !self.exhaustive => false,
            (_, value) if value.is_nan() => !self.flag_missing && !self.aspects.is_empty(),
            (InputType::Categories(all), index) => !(0.0..all.len() as f64).contains(&index),
            _ => false,
        }
    }

    /// Appends the network's inputs for one value to `features`.
    pub fn encode(&self, value: f64, features: &mut Vec<f32>) {
        let value = self.unmask(value);
        self.each_feature(|feature| features.push(feature.of(value) as f32));
    }

    /// The same for many values: a column for each input of the network.
    pub fn encode_all<'a>(&'a self, values: &'a [f64]) -> impl Iterator<Item = Vec<f32>> + 'a {
        let values: Cow<[f64]> = match self.sentinels[..] {
            [] => values.into(),
            _ => values.iter().map(|&it| self.unmask(it)).collect(),
        };
        self.features().map(move |feature| feature.of_all(&values))
    }

    /// What each of those inputs shows.
    pub fn feature_aspects(&self) -> Vec<Aspect> {
        self.features().map(Feature::aspect).collect()
    }

    pub(crate) fn features(&self) -> impl Iterator<Item = Feature<'_>> {
        let mut features = Vec::new();
        self.each_feature(|feature| features.push(feature));
        features.into_iter()
    }

    fn each_feature<'a>(&'a self, mut visit: impl FnMut(Feature<'a>)) {
        match &self.kind {
            InputType::Categories(all) if self.is_looked_up() => {
                (0..all[0].effects.len()).for_each(|at| visit(Feature::Effect(all, at)));
            }
            InputType::Categories(all) => {
                for (index, category) in all.iter().enumerate() {
                    visit(Feature::Is { category, index, count: all.len() });
                }
            }
            InputType::Number(scaling) | InputType::Date(scaling) | InputType::Time(scaling) => {
                for &aspect in &self.aspects {
                    if aspect == Aspect::Value {
                        visit(Feature::Scaled(*scaling, self.warp));
                    }
                    (0..aspect.labels().len()).for_each(|at| visit(Feature::Periodic(aspect, at)));
                }
            }
        }
        if self.flag_missing {
            visit(Feature::Missing);
        }
    }
}

impl Feature<'_> {
    pub(crate) fn of_all(self, values: &[f64]) -> Vec<f32> {
        let mut features = vec![0.0; values.len()];
        // A loop over a known kind of feature vectorises.
        dispatch!(Level::new(), _ => match self {
            Self::Scaled(scaling, None) => Self::Scaled(scaling, None).fill(&mut features, values),
            Self::Scaled(_, Some(_)) => self.fill(&mut features, values),
            Self::Is { .. } => self.fill(&mut features, values),
            Self::Periodic(..) | Self::Effect(..) | Self::Missing => self.fill(&mut features, values),
        });
        features
    }

    #[inline(always)]
    fn fill(self, features: &mut [f32], values: &[f64]) {
        for (feature, &value) in features.iter_mut().zip(values) {
            *feature = self.of(value) as f32;
        }
    }

    /// The one definition of every feature, for predictions and exports alike.
    #[inline(always)]
    pub(crate) fn of<C: Column>(self, column: C) -> C::Real {
        let feature = match self {
            Self::Scaled(Scaling { shift, scale, range }, warp) => {
                let centred = column.or_zero(
                    #[inline(always)]
                    |x| {
                        let x = if let Some(warp) = warp { warp.of(x) } else { x };
                        range.map_or(x, |range| x.within(range)) - shift
                    },
                );
                centred.named(|| "centred").call("standardise", [("scale", scale)], |x, [scale]| {
                    (x / scale).map(Saturate(MAX_VALUE.into())).map(Single)
                })
            }
            Self::Periodic(aspect, at) => column
                .or_zero(
                    #[inline(always)]
                    |days| aspect.feature(at, days),
                )
                .named(|| aspect.feature_name(at)),
            Self::Is { category, index, count } => {
                let is_known = column.is_among([0, count]).named(|| "known");
                column.is_among([index, index + 1]) - is_known * f64::from(category.share)
            }
            Self::Effect(all, at) => {
                let suffix =
                    || if at == 0 { "effect".into() } else { format!("effect {}", at + 1) };
                column.look_up(all.len(), |index| all[index].effects[at]).named(suffix)
            }
            Self::Missing => column.is_missing(),
        };
        feature.map(Single)
    }

    pub(crate) fn aspect(self) -> Aspect {
        if let Self::Periodic(aspect, _) = self { aspect } else { Aspect::Value }
    }

    pub(crate) fn name(self, input: &str) -> String {
        match self {
            Self::Scaled(..) => input.to_owned(),
            Self::Periodic(aspect, at) => format!("{input}: {}", aspect.feature_name(at)),
            Self::Is { category, .. } => format!("{input} = {}", category.label),
            Self::Effect(_, 0) => input.to_owned(),
            Self::Effect(_, at) => format!("{input}: effect {}", at + 1),
            Self::Missing => format!("{input} is missing"),
        }
    }

    pub(crate) fn is_valid(self) -> bool {
        match self {
            Self::Scaled(scaling @ Scaling { shift, scale, .. }, warp) => {
                let [low, high] = scaling.limits();
                [shift, scale, low, high].iter().all(|x| x.is_finite())
                    && scale > 0.0
                    && low <= high
                    && warp.is_none_or(Warp::is_valid)
            }
            Self::Is { category, .. } => (0.0..=1.0).contains(&category.share),
            Self::Effect(all, at) => {
                all.iter().all(|it| it.effects.get(at).is_some_and(|it| it.abs() <= MAX_VALUE))
            }
            Self::Periodic(..) | Self::Missing => true,
        }
    }
}
