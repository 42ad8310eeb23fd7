//! How one value of a row becomes inputs of the network.

pub use ann_graph::Scaling;
use serde::{Deserialize, Serialize};

/// One value of a row: a column of a table, or a sensor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Input {
    /// Its name, as the user wrote it.
    pub name: String,
    /// What it holds.
    pub kind: Kind,
    /// Whether the network has a further input that is 1 where this value is missing.
    pub flag_missing: bool,
}

/// What an input holds. Whatever the kind, a missing value reaches the network as 0, the average.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// A number.
    Number(Scaling),
    /// A date, as days since 1970-01-01 with the time of day as a fraction.
    Date(Scaling),
    /// A time of day as seconds since midnight, or a duration in seconds.
    Time(Scaling),
    /// An index into this list, each entry of which has an input of the network to itself.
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
}

/// One input of the network, as a function of one value. Exports translate these case by case.
#[derive(Clone, Copy)]
pub(crate) enum Feature<'a> {
    Scaled(Scaling),
    Is { category: &'a Category, index: usize, count: usize },
    Missing,
}

impl Input {
    /// A number without limits.
    pub fn number(name: impl Into<String>, shift: f64, scale: f64) -> Self {
        let kind = Kind::Number(Scaling { shift, scale, range: None });
        Self { name: name.into(), kind, flag_missing: false }
    }

    pub(crate) fn features(&self) -> impl Iterator<Item = Feature<'_>> {
        let (scaling, categories) = match &self.kind {
            Kind::Number(scaling) | Kind::Date(scaling) | Kind::Time(scaling) => {
                (Some(*scaling), &[][..])
            }
            Kind::Categories(categories) => (None, &categories[..]),
        };
        let count = categories.len();
        let categories = categories.iter().enumerate();
        (scaling.map(Feature::Scaled).into_iter())
            .chain(categories.map(move |(index, category)| Feature::Is { category, index, count }))
            .chain(self.flag_missing.then_some(Feature::Missing))
    }
}

impl Feature<'_> {
    pub(crate) fn of(self, value: f64) -> f32 {
        match self {
            Self::Missing => f32::from(value.is_nan()),
            _ if value.is_nan() => 0.0,
            Self::Scaled(scaling) => scaling.apply(value),
            Self::Is { category, index, count } => {
                let known = value >= 0.0 && value < count as f64;
                if known { f32::from(value as usize == index) - category.share } else { 0.0 }
            }
        }
    }

    pub(crate) fn name(self, input: &str) -> String {
        match self {
            Self::Scaled(_) => input.to_owned(),
            Self::Is { category, .. } => format!("{input} = {}", category.label),
            Self::Missing => format!("{input} is missing"),
        }
    }

    pub(crate) fn is_valid(self) -> bool {
        match self {
            Self::Scaled(scaling @ Scaling { shift, scale, .. }) => {
                let [low, high] = scaling.limits();
                [shift, scale, low, high].iter().all(|x| x.is_finite())
                    && scale > 0.0
                    && low <= high
            }
            Self::Is { category, .. } => (0.0..=1.0).contains(&category.share),
            Self::Missing => true,
        }
    }
}
