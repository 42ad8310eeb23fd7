//! Counting the rows whose predictions are guesses, since training had nothing like them.

use columns::{Note, date_text, short};
use model::{Input, InputType, Model};
use ndarray::ArrayView2;

/// The most columns that the note names.
const NAMED: usize = 3;

/// A count of rows with a value outside the range that training saw, in a column that is read.
#[derive(Clone, Debug)]
pub struct Outside<'a> {
    model: &'a Model,
    /// Each input's index, its range, and how many rows have left that.
    inputs: Vec<(usize, [f64; 2], u64)>,
    /// Each input that is read, and how many rows had an unforeseen blank or category in it.
    unforeseen: Vec<(usize, [u64; 2])>,
    outside: u64,
    all: u64,
}

impl<'a> Outside<'a> {
    /// No rows so far.
    pub fn new(model: &'a Model) -> Self {
        let inputs = model.seen().into_iter().map(|(index, range)| (index, range, 0)).collect();
        let unforeseen = model.used_inputs().into_iter().map(|index| (index, [0; 2])).collect();
        Self { model, inputs, unforeseen, outside: 0, all: 0 }
    }

    /// Counts a row, and says whether it lies outside.
    pub fn count(&mut self, row: &[f64]) -> bool {
        let (codings, mut is_outside) = (&self.model.coding().inputs, false);
        let value = |index: usize| row.get(index).map_or(f64::NAN, |&it| codings[index].unmask(it));
        for (index, counts) in &mut self.unforeseen {
            tally(&codings[*index], value(*index), counts);
        }
        for (index, [low, high], count) in &mut self.inputs {
            let is_past = value(*index) < *low || value(*index) > *high;
            *count += u64::from(is_past);
            is_outside |= is_past;
        }
        (self.outside, self.all) = (self.outside + u64::from(is_outside), self.all + 1);
        is_outside
    }

    /// The notes on the rows of a matrix that have a blank or a category which training did not. A
    /// model that came from no table gets none.
    pub fn guesses_among(model: &'a Model, rows: ArrayView2<f64>) -> Vec<Note> {
        let (inputs, notation) = (&model.coding().inputs, &model.coding().notation);
        let is_of_table = notation.layout.is_some() || notation.split != Default::default();
        let may_be_odd = |it: &Input| it.exhaustive || !it.sentinels.is_empty();
        if !is_of_table
            || !(inputs.iter().any(may_be_odd) || rows.fold(false, |any, it| any | it.is_nan()))
        {
            return Vec::new();
        }
        let mut outside = Self::new(model);
        for (index, counts) in outside.unforeseen.iter_mut().filter(|it| it.0 < rows.ncols()) {
            rows.column(*index).for_each(|&value| tally(&inputs[*index], value, counts));
        }
        outside.blanks().into_iter().chain(outside.categories()).collect()
    }

    /// The note on the rows so far that had a category which training did not.
    pub fn categories(&self) -> Option<Note> {
        self.guesses(1, "a category that training did not have")
    }

    pub(super) fn blanks(&self) -> Option<Note> {
        self.guesses(0, "a blank where training had next to none")
    }

    fn guesses(&self, kind: usize, what: &str) -> Option<Note> {
        let describe = |(index, counts): &(usize, [u64; 2])| {
            let name = short(&self.model.coding().inputs[*index].name);
            (counts[kind] > 0).then(|| format!("{} in {name:?}", counts[kind]))
        };
        let columns = Vec::from_iter(self.unforeseen.iter().filter_map(describe).take(NAMED));
        let text =
            format!("Rows with {what}, whose predictions are guesses: {}.", columns.join("; "));
        (!columns.is_empty()).then(|| text.into())
    }

    pub(crate) fn note(mut self) -> Option<Note> {
        self.inputs.sort_by_key(|&(.., count)| std::cmp::Reverse(count));
        let describe = |&(index, range, count): &(usize, [f64; 2], u64)| {
            let input = &self.model.coding().inputs[index];
            let is_date = matches!(input.kind, InputType::Date(_));
            let [low, high] =
                range.map(|it| if is_date { date_text(it) } else { format!("{:?}", it as f32) });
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

/// Counts an unforeseen value, as a blank or as a category.
fn tally(input: &Input, value: f64, counts: &mut [u64; 2]) {
    if input.is_unforeseen(value) {
        counts[usize::from(!input.unmask(value).is_nan())] += 1;
    }
}
