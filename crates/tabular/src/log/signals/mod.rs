//! A log whose target holds classes, framed, coded and split for a search.

mod evaluation;
mod labels;
mod listening;
mod notes;
mod split;

use std::ops::Range;

use columns::{Note, Remedy};
use model::{Classes, Coding, Framing, Output, Sequence};
use ndarray::Array2;
use tasks::{Signals, Stretch};

pub(super) use self::labels::{find_tags, take_classes};
pub use self::{
    evaluation::{SignalEvaluation, SignalScores},
    listening::Listening,
};
use self::{
    notes::{overlap, warnings},
    split::Splitter,
};
use super::{Log, coding::features};
use crate::{Error, Shares};

/// Longer recordings of one class are cut into windows.
const LONGEST_WHOLE: usize = 2048;
/// The windows that are chosen unasked.
const WINDOWS: [usize; 2] = [4, 1024];
/// Another class must be e times as probable to replace the last.
const HYSTERESIS: f64 = 1.0;

/// Labelled recordings, of which some are held back for validation and some for the test.
#[derive(Clone, Debug)]
pub struct PreparedSignals {
    /// Learned without the test rows.
    pub coding: Coding,
    /// The task for a search.
    pub task: Signals,
    /// The numbers of labelled rows for training, validation and the test.
    pub rows: [usize; 3],
    /// What was assumed or passed over.
    pub notes: Vec<Note>,
    framing: Framing,
    /// Each row's inputs as a model takes them.
    inputs: Array2<f64>,
    parts: [Vec<Stretch>; 3],
    /// The model's classes, and then any that only the test has.
    labels: Vec<String>,
}

impl PreparedSignals {
    /// Splits the recordings by a seed and codes them, by an `earlier` coding if there is one.
    pub fn new(
        log: &Log,
        shares: Shares,
        seed: u64,
        earlier: Option<&Coding>,
    ) -> Result<Self, Error> {
        shares.check()?;
        let (own, of_test_file) = log.recordings.split_at(log.recordings.len() - log.tested);
        let (labels, count, codes) = classes(log, own.last().map_or(0, |it| it.end), earlier)?;
        let [mut training, mut test] = [own, of_test_file].map(|it| stretches(&codes, it));
        let mut notes = log.notes.clone();
        let framing = match earlier {
            Some(coding) => coding.framing().ok_or(Error::OtherColumns)?.clone(),
            None => frame(log, &training, count, &mut notes),
        };
        if log.tested > 0 && test.is_empty() {
            return Err(Error::NoLabelToTest);
        }

        let group = |row: usize| {
            Some(log.group.as_ref()?.values[row]).filter(|it| !it.is_nan()).map(f64::to_bits)
        };
        let splitter = Splitter { classes: count, group: &group, is_whole: framing.whole, seed };
        let mut near = Vec::new();
        if log.tested == 0 {
            (test, near) = splitter.hold_back(&mut training, shares.test);
        }
        let rows = Vec::from_iter(training.iter().flat_map(|it| it.rows.clone()));
        let coding = earlier.cloned().unwrap_or_else(|| Coding {
            inputs: log.learn_inputs(&rows),
            output: Output::Classes(Classes::new(
                &log.targets[0].name,
                labels[..count].into(),
                true,
            )),
            notation: log.notation.clone(),
            sequence: Some(Sequence { framing: Some(framing.clone()), ..log.sequence(0) }),
        });
        notes.extend(warnings(log, &labels, [&training, &test], &near, &framing));
        notes.extend(overlap(log, own, of_test_file));
        let share = shares.validation / (1.0 - shares.test * f64::from(log.tested == 0));
        let mut rest = training.clone();
        let mut validation = splitter.hold_back(&mut rest, share).0;
        // Where recordings are few, training needs each to see how they differ.
        let size = |part: &[Stretch]| part.iter().map(|it| it.rows.len()).sum::<usize>() as f64;
        if size(&validation) > 2.0 * share * size(&training) {
            validation.clear()
        } else {
            training = rest
        }

        let (inputs, window) = (log.matrix(&coding)?, (!framing.whole).then_some(framing.window));
        let coded = features(&coding, &inputs, own);
        let task =
            Signals::new(coded.view(), [&training, &validation], count, window, coding.columns())?;
        let parts = [training, validation, test];
        let rows = parts.each_ref().map(|part| part.iter().map(|it| it.rows.len()).sum());
        Ok(Self { coding, task, rows, notes, framing, inputs, parts, labels })
    }
}

/// Each row's class, if it has one.
type Codes = Vec<Option<usize>>;

/// The labels, how many of them the model has, and each row's index among them. Training ends before `end`.
fn classes(
    log: &Log,
    end: usize,
    earlier: Option<&Coding>,
) -> Result<(Vec<String>, usize, Codes), Error> {
    let (target, mut first) =
        (&log.targets[0], vec![usize::MAX; log.targets[0].labels().map_or(0, <[_]>::len)]);
    let all = target.labels().ok_or_else(|| Error::LogOfNumbers(target.name.clone()))?;
    let codes = target.values.iter().map(|&it| (it >= 0.0).then_some(it as usize));
    codes
        .clone()
        .enumerate()
        .rev()
        .for_each(|(row, code)| code.into_iter().for_each(|it| first[it] = row));
    let within = |rows: Range<usize>| {
        let mut found = Vec::from_iter(
            all.iter().zip(&first).filter(|it| rows.contains(it.1)).map(|it| it.0.clone()),
        );
        let number = |label: &str| columns::label::value(label).unwrap_or(f64::INFINITY);
        found.sort_by(|a, b| number(a).total_cmp(&number(b)).then_with(|| a.cmp(b)));
        found
    };
    let (own, later) = (within(0..end), within(end..usize::MAX));
    let mut labels =
        earlier.map_or(own.clone(), |it| it.output.names().into_iter().map(String::from).collect());
    let count = labels.len();
    if own.len() < 2 {
        return Err(Error::OneValue(target.name.clone()));
    } else if own.iter().any(|it| !labels.contains(it)) {
        return Err(Error::OtherColumns);
    }
    labels.extend(Vec::from_iter(later.into_iter().filter(|it| !labels.contains(it))));
    let places = Vec::from_iter(all.iter().map(|label| labels.iter().position(|it| it == label)));
    let codes = codes.map(|code| places[code?]).collect();
    Ok((labels, count, codes))
}

/// The runs of one class. A few blanks within one, as of lost rows, do not end it. A recording's only label
/// is that of all its rows, as where it stands in the first or the last.
fn stretches(codes: &[Option<usize>], recordings: &[Range<usize>]) -> Vec<Stretch> {
    let mut all = Vec::<Stretch>::new();
    for rows in recordings {
        let (first, before) = (rows.start, all.len());
        for (row, class) in rows.clone().filter_map(|row| Some((row, codes[row]?))) {
            match all[before..].last_mut() {
                Some(last) if last.class == class && row <= last.rows.end + 3 => {
                    last.rows.end = row + 1
                }
                _ => all.push(Stretch { first, rows: row..row + 1, class }),
            }
        }
        if let [only] = &mut all[before..]
            && (only.rows.len() == 1 || 10 * only.rows.len() >= 9 * rows.len())
        {
            only.rows = rows.clone();
        }
    }
    all
}

fn median(stretches: &[Stretch], class: Option<usize>) -> Option<usize> {
    let of_class = stretches.iter().filter(|it| class.is_none_or(|class| it.class == class));
    let mut lengths = Vec::from_iter(of_class.map(|it| it.rows.len()));
    lengths.sort_unstable();
    lengths.get(lengths.len() / 2).copied()
}

/// Whether recordings are classified whole, and otherwise in what window.
fn frame(log: &Log, stretches: &[Stretch], classes: usize, notes: &mut Vec<Note>) -> Framing {
    let is_all = |it: &Stretch| {
        log.recordings.binary_search_by_key(&it.rows.end, |it| it.end).is_ok()
            && it.first == it.rows.start
    };
    let (usual, asked) = (median(stretches, None).unwrap_or(1), log.timing.window);
    let whole = stretches.iter().all(is_all)
        && usual <= asked.unwrap_or(LONGEST_WHOLE)
        && stretches.len() > classes;
    // A quarter leaves most of even the briefest class to be told from its own rows alone.
    let briefest = (0..classes).filter_map(|it| median(stretches, Some(it))).min().unwrap_or(1);
    let chosen = 1 << (briefest / 4).clamp(WINDOWS[0], WINDOWS[1]).ilog2();
    let window = if whole { usual } else { asked.unwrap_or(chosen).max(1) };
    let mixed = stretches
        .chunk_by(|a, b| a.first == b.first)
        .filter(|it| it.iter().any(|own| own.class != it[0].class));
    let (mixed, all) = (
        Vec::from_iter(
            mixed.map(|it| log.recordings.partition_point(|own| own.start <= it[0].first)),
        ),
        log.recordings.len(),
    );
    notes.extend(mixed.first().filter(|_| 5 * mixed.len() < all).map(|first| {
        let count = mixed.len();
        format!("The class changes within {count} of the {all} recordings, first in number {first}, so all are taken for streams.").into()
    }));
    if asked.is_none() {
        let text = match whole {
            true => format!(
                "Each recording has one class, which is told at its last row. The usual one has {usual} rows."
            ),
            false => format!("Each row is classified from a window of about {window} rows."),
        };
        notes.push(Note::new(text, [Remedy::Window]));
    }
    let (hysteresis, group) =
        (if whole { 0.0 } else { HYSTERESIS }, log.group.as_ref().map(|it| it.name.clone()));
    Framing { window, whole, hysteresis, group }
}
