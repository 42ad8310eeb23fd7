//! Labelled recordings as a task: to give a class from the rows so far.

mod augment;

use std::ops::Range;

use ann_graph::{Evaluator, Goal, Score, Spec, Task, TaskError, Window, Windows};
use ndarray::ArrayView2;

use self::augment::Augmenter;
use crate::Error;

/// About how many steps all training windows have together, unless the channels are more than a dozen.
const STEPS: f64 = 6e5;
/// The least windows for a class, the most in all, and the most that are copies of whole recordings.
const FEWEST_EACH: usize = 32;
const MOST: usize = 8192;
const MOST_COPIES: usize = 1024;
/// A recording with its copies is worth this many independent examples.
const WORTH: f64 = 3.0;
/// The share of each label that is spread over all classes, so that no weight grows without end.
const SMOOTHING: f32 = 0.04;

/// Consecutive rows of one class.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stretch {
    /// The first row of its recording.
    pub first: usize,
    /// Its rows.
    pub rows: Range<usize>,
    /// The index of its class.
    pub class: usize,
}

/// Windows of labelled recordings. Fitness is the cross-entropy at their last rows.
#[derive(Clone, Debug)]
pub struct Signals {
    windows: Windows,
    classes: usize,
}

impl Signals {
    /// Takes the training and the validation stretches of some coded rows. With a `window`, a
    /// decision draws on about so many rows of a stream. Without one, each stretch is a recording
    /// that is classified at its end. `columns` is as in [`Windows::new`].
    pub fn new(
        inputs: ArrayView2<'_, f32>,
        parts: [&[Stretch]; 2],
        classes: usize,
        window: Option<usize>,
        columns: Vec<usize>,
    ) -> Result<Self, Error> {
        let invalid = |problem: &str| Error::Invalid(problem.into());
        let is_sound = |it: &Stretch| {
            it.first <= it.rows.start
                && !it.rows.is_empty()
                && it.rows.end <= inputs.nrows()
                && it.class < classes
        };
        if parts[0].is_empty() || window == Some(0) || !parts.concat().iter().all(is_sound) {
            return Err(invalid(
                "there are no stretches to train on, or one is not within the rows",
            ));
        }
        let rows = parts.map(|all| all.iter().map(|it| it.rows.len()).sum::<usize>());
        let (count, length) =
            (parts[0].len(), window.map_or(rows[0] / parts[0].len(), |it| it * 3 / 2));
        let steps = STEPS * (12.0 / inputs.ncols() as f64).min(1.0);
        let affordable = ((steps / length as f64) as usize).min(MOST).max(FEWEST_EACH * classes);
        let sources = count as f64 / classes as f64;
        let doubt = window.map_or(0.0, |_| Windows::doubt(sources));
        let mut augmenter = Augmenter::new(inputs, parts[0], classes, doubt);
        let lists = [0, 1].map(|part| match window {
            Some(window) => {
                let windows = cut(parts[part], classes, window, affordable * rows[part] / rows[0]);
                Vec::from_iter(windows.into_iter().map(|it| augmenter.shifted(it)))
            }
            None => {
                let wanted = MOST_COPIES.max(count).min(affordable);
                repeat(parts[part], classes, wanted * parts[part].len() / count, &mut augmenter)
            }
        });
        let independent =
            window.map_or(WORTH * count as f64, |it| (rows[0] / it).max(count) as f64);
        let design_effect = lists[0].len() as f64 / independent;
        let mut windows = Windows::new(augmenter.rows(), lists, (classes, SMOOTHING), columns)
            .map_err(|it| invalid(&it.to_string()))?;
        (windows.span, windows.are_whole) = (window.unwrap_or(windows.span), window.is_none());
        windows.sources = sources;
        windows.design_effect = design_effect;
        Ok(Self { windows, classes })
    }
}

/// How many of about `total` examples each class gets: by the square root of its share, so that idle
/// rows do not swamp the rest.
fn quotas(sizes: &[usize], total: usize) -> Vec<usize> {
    let roots = sizes.iter().map(|&it| (it as f64).sqrt());
    let sum: f64 = roots.clone().sum();
    roots.map(|it| (total as f64 * it / sum.max(1.0)).ceil() as usize).collect()
}

/// Windows that end at even distances in each class's rows. Half start from an empty memory, as at
/// the start of a recording, and half have run for long enough to have forgotten that.
fn cut(stretches: &[Stretch], classes: usize, window: usize, wanted: usize) -> Vec<Window> {
    // Just after a change, most of what a window holds is of another class.
    let ends = |it: &Stretch| it.rows.start + window.min(it.rows.len()) / 2..it.rows.end;
    let of_class = |class| stretches.iter().filter(move |it| it.class == class);
    let sizes =
        Vec::from_iter((0..classes).map(|class| of_class(class).map(|it| ends(it).len()).sum()));
    let total = wanted.min(sizes.iter().sum::<usize>() / window.div_ceil(16).min(4));
    let mut windows = Vec::new();
    for (class, quota) in quotas(&sizes, total.max(1)).into_iter().enumerate() {
        let (size, mut passed) = (sizes[class], 0);
        let mut places = (0..quota).map(|at| (2 * at + 1) * size / (2 * quota)).peekable();
        for stretch in of_class(class) {
            let rows = ends(stretch);
            while let Some(place) = places.next_if(|&it| it < passed + rows.len()) {
                let (end, length) =
                    (rows.start + place - passed + 1, window * (1 + windows.len() % 2));
                windows.push(Window {
                    rows: end.saturating_sub(length).max(stretch.first)..end,
                    class,
                });
            }
            passed += rows.len();
        }
    }
    windows
}

/// Whole recordings: first as they are, and then as varied copies.
fn repeat(
    stretches: &[Stretch],
    classes: usize,
    wanted: usize,
    augmenter: &mut Augmenter,
) -> Vec<Window> {
    let of_class = |class| Vec::from_iter(stretches.iter().filter(|it| it.class == class));
    let (sizes, mut windows) =
        (Vec::from_iter((0..classes).map(|it| of_class(it).len())), Vec::new());
    for (class, quota) in quotas(&sizes, wanted.max(1)).into_iter().enumerate() {
        let all = of_class(class);
        windows.extend((0..quota).map(|at| match at.checked_sub(all.len()) {
            None => augmenter.plain(all[at * all.len() / quota.min(all.len())]),
            Some(at) => augmenter.varied(all[at % all.len()], &all),
        }));
    }
    windows
}

impl Task for Signals {
    fn spec(&self) -> Spec {
        let [training, validation] = self.windows.counts();
        Spec {
            training_rows: Some(training),
            memory: true,
            classes: true,
            repeatable: true,
            differentiable: true,
            validation: validation > 0,
            ..Spec::new(self.windows.columns().len(), self.classes, Goal::Minimise)
        }
    }

    fn score(&self, network: &mut Evaluator, _seed: u64) -> Result<Score, TaskError> {
        Ok(self.windows.loss(network, false)?.into())
    }

    fn validate(&self, network: &mut Evaluator) -> Result<Option<f64>, TaskError> {
        Ok((self.windows.counts()[1] > 0).then(|| self.windows.loss(network, true)).transpose()?)
    }

    fn windows(&self) -> Option<&Windows> {
        Some(&self.windows)
    }
}
