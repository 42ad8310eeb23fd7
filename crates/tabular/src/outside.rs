//! Counting the rows that lie outside what a model was trained on.

use model::{Kind, Model};

use crate::{Note, error::short, read::cell::date};

/// The most columns that the note names.
const NAMED: usize = 3;

/// A count of rows with a value outside the range that training saw, in a column that is read.
#[derive(Clone, Debug)]
pub struct Outside<'a> {
    model: &'a Model,
    /// Each input's index, its range, and how many rows have left that.
    inputs: Vec<(usize, [f64; 2], u64)>,
    outside: u64,
    all: u64,
}

impl<'a> Outside<'a> {
    /// No rows so far.
    pub fn new(model: &'a Model) -> Self {
        let inputs = model.seen().into_iter().map(|(index, range)| (index, range, 0)).collect();
        Self { model, inputs, outside: 0, all: 0 }
    }

    /// Counts a row, and says whether it lies outside.
    pub fn count(&mut self, row: &[f64]) -> bool {
        let mut is_outside = false;
        for (index, [low, high], count) in &mut self.inputs {
            let is_past = row.get(*index).is_some_and(|value| value < low || value > high);
            *count += u64::from(is_past);
            is_outside |= is_past;
        }
        (self.outside, self.all) = (self.outside + u64::from(is_outside), self.all + 1);
        is_outside
    }

    pub(crate) fn note(mut self) -> Option<Note> {
        self.inputs.sort_by_key(|&(.., count)| std::cmp::Reverse(count));
        let describe = |&(index, range, count): &(usize, [f64; 2], u64)| {
            let input = &self.model.coding().inputs[index];
            let is_date = matches!(input.kind, Kind::Date(_));
            let [low, high] =
                range.map(|it| if is_date { date::text(it) } else { format!("{:?}", it as f32) });
            format!("{count} in {:?}, which had {low} to {high}", short(&input.name))
        };
        let columns =
            Vec::from_iter(self.inputs.iter().filter(|it| it.2 > 0).take(NAMED).map(describe));
        let text = format!(
            "Rows outside the training range, whose predictions are less sure: {} of {} ({}).",
            self.outside,
            self.all,
            columns.join("; ")
        );
        (self.outside > 0).then(|| text.into())
    }
}
