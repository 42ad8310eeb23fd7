//! A column of values.

use model::{Category, Input, InputType};

use crate::cell::Scalar;

/// Up to this many different values are a list to choose from, and no measurement or ID.
pub const FEW: usize = 10;
/// Numbers up to this can be squared and summed.
pub const LARGEST: f64 = 1e100;
/// The code of a label that is not in the list.
pub const UNKNOWN: f64 = -1.0;

/// What a column's values are.
#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    /// Numbers, dates or times.
    Scalars(Scalar),
    /// Indices into this list, or [`UNKNOWN`].
    Labels(Vec<String>),
}

impl From<&Input> for Content {
    fn from(input: &Input) -> Self {
        match &input.kind {
            InputType::Number(_) => Self::Scalars(Scalar::Number),
            InputType::Date(_) => Self::Scalars(Scalar::Date),
            InputType::Time(_) => Self::Scalars(Scalar::Time),
            InputType::Categories(all) => {
                Self::Labels(all.iter().map(|it| it.label.clone()).collect())
            }
        }
    }
}

/// A typed column.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    /// As the header has it.
    pub name: String,
    /// What the values are.
    pub content: Content,
    /// One for each row, with NaN where it is missing.
    pub values: Vec<f64>,
    /// Numbers such as -9999 that stand for a missing value.
    pub sentinels: Vec<f64>,
}

impl Column {
    /// A column of numbers.
    pub fn numbers(name: impl Into<String>, values: Vec<f64>) -> Self {
        let content = Content::Scalars(Scalar::Number);
        Self { name: name.into(), content, values, sentinels: Vec::new() }
    }

    /// A column of categories or classes, whose `codes` are indices into `labels`.
    pub fn categories(name: impl Into<String>, labels: Vec<String>, codes: Vec<f64>) -> Self {
        Self { content: Content::Labels(labels), ..Self::numbers(name, codes) }
    }

    /// Makes a category of each of its numbers.
    pub fn make_categories(&mut self) {
        let distinct = self.distinct();
        let code = |value: f64| distinct.partition_point(|&it| it < value) as f64;
        self.values.iter_mut().filter(|it| !it.is_nan()).for_each(|it| *it = code(*it));
        self.content = Content::Labels(distinct.iter().map(|it| (it + 0.0).to_string()).collect());
        self.sentinels.clear();
    }

    /// Its labels, if it holds any.
    pub fn labels(&self) -> Option<&[String]> {
        if let Content::Labels(labels) = &self.content { Some(labels) } else { None }
    }

    /// For each of its labels, the index of that category, or [`UNKNOWN`].
    pub fn codes_among(&self, categories: &[Category]) -> Option<Vec<f64>> {
        let index = |label: &String| categories.iter().position(|it| it.label == *label);
        Some(self.labels()?.iter().map(|it| index(it).map_or(UNKNOWN, |at| at as f64)).collect())
    }

    /// Whether it holds this kind of scalar.
    pub fn holds(&self, scalar: Scalar) -> bool {
        self.content == Content::Scalars(scalar)
    }

    /// The indices of all its rows.
    pub fn rows(&self) -> Vec<usize> {
        (0..self.values.len()).collect()
    }

    /// Its values in these rows.
    pub fn at(&self, rows: &[usize]) -> Vec<f64> {
        rows.iter().map(|&row| self.values[row]).collect()
    }

    /// The same without NaN, and without values past [`LARGEST`].
    pub fn present(&self, rows: &[usize]) -> Vec<f64> {
        let mut values = self.at(rows);
        values.retain(|value| value.abs() <= LARGEST);
        values
    }

    /// The same in ascending order.
    pub fn sorted(&self, rows: &[usize]) -> Vec<f64> {
        let mut values = self.present(rows);
        values.sort_unstable_by(f64::total_cmp);
        values
    }

    /// The lowest and the highest of those.
    pub fn range(&self, rows: &[usize]) -> Option<[f64; 2]> {
        let values = self.present(rows).into_iter();
        values.map(|it| [it; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
    }

    /// The different values in ascending order, without NaN.
    pub fn distinct(&self) -> Vec<f64> {
        let mut values = Vec::from_iter(self.values.iter().copied().filter(|it| !it.is_nan()));
        values.sort_unstable_by(f64::total_cmp);
        values.dedup();
        values
    }

    /// How many rows have no value.
    pub fn missing(&self) -> usize {
        self.values.iter().filter(|value| value.is_nan()).count()
    }

    /// Puts NaN in place of its sentinels.
    pub fn unmask(&mut self) {
        let values = self.values.iter_mut();
        values.filter(|it| self.sentinels.contains(it)).for_each(|it| *it = f64::NAN);
    }
}
