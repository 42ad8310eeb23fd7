//! A classifier's decisions on recordings that it has not seen.

use ann_graph::Network;
use model::{Compact, Mode, Model};
use ne0::FrontMember;
use serde::{Deserialize, Serialize};
use tasks::Stretch;

use super::{Listening, PreparedSignals};
use crate::{Error, Portion, log::stepper::Stepper};

/// A run begins this many windows before the first row that is scored, by when its start is forgotten.
const LEAD_WINDOWS: usize = 4;
/// The most changes that a timeline keeps.
const SHOWN_CHANGES: usize = 400;

/// How good a classifier of signals is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SignalEvaluation {
    /// The numbers of labelled rows for training, validation and the test.
    pub rows: [usize; 3],
    /// The rows that the scores are from: the test rows, or failing those the next best.
    pub judged_on: Portion,
    /// The winner's.
    pub scores: SignalScores,
    /// The percentage of errors of the commonest class in training.
    pub constant: f64,
    /// The same for each network of the Pareto front, on the test rows. The winner is the last.
    pub members: Vec<f64>,
    /// The first stretches end to end, as runs: the rows or recordings of each, its class and the predicted one.
    pub timeline: Vec<[usize; 3]>,
    /// One for each channel that is read.
    pub listening: Vec<Listening>,
    /// What was assumed about the recordings.
    pub choices: Vec<String>,
}

/// A decision is a whole recording's, or on a stream a row's. The first window of each stretch, or its first half if
/// that is less, counts only toward the delay.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SignalScores {
    /// The model's classes, and then any that only the test has.
    pub classes: Vec<String>,
    /// The decisions by their actual class, and then by the predicted one.
    pub confusion: Vec<Vec<usize>>,
    /// The percentage of wrong decisions.
    pub error: f64,
    /// The mean of the F1 scores of the classes that occur or are predicted.
    pub macro_f1: f64,
    /// On a stream, the median of the rows from the start of a stretch until its class is given.
    pub delay: Option<usize>,
    /// The stretches, and how many of them were never given their class.
    pub stretches: usize,
    #[allow(missing_docs)]
    pub missed: usize,
    /// On a stream, how often the prediction changed to a wrong class.
    pub false_alarms: Option<usize>,
}

impl SignalScores {
    /// How many decisions were scored.
    pub fn decisions(&self) -> usize {
        self.confusion.iter().flatten().sum()
    }

    /// A class's recall, precision and F1 score, each where it is defined.
    pub fn of_class(&self, class: usize) -> [Option<f64>; 3] {
        let (right, actual) =
            (self.confusion[class][class], self.confusion[class].iter().sum::<usize>());
        let predicted: usize = self.confusion.iter().map(|row| row[class]).sum();
        [(right, actual), (right, predicted), (2 * right, actual + predicted)]
            .map(|(part, all)| (all > 0).then(|| part as f64 / all as f64))
    }
}

impl PreparedSignals {
    /// Measures the networks of a Pareto front, or the winner alone if there is none.
    pub fn evaluate(
        &self,
        winner: &Network,
        front: &[FrontMember],
    ) -> Result<SignalEvaluation, Error> {
        let (judged_on, stretches) = self.judged();
        let unaware = front.last().filter(|_| judged_on == Portion::Validation);
        let decide = |network| {
            let model = Model::new(network, self.coding.clone(), Mode::Step)?;
            self.decide(&mut model.predictor(), stretches)
        };
        let found = decide(unaware.map_or(winner, |it| &it.before_refit))?;
        let (scores, mut members) = (self.score(stretches, &found), Vec::new());
        if judged_on == Portion::Test {
            for member in front.iter().take(front.len().saturating_sub(1)) {
                members.push(self.score(stretches, &decide(&member.network)?).error);
            }
            members.push(scores.error);
        }
        let size = |class| {
            let own = self.parts[..2].iter().flatten().filter(|it| it.class == class);
            own.map(|it| if self.framing.whole { 1 } else { it.rows.len() }).sum::<usize>()
        };
        let commonest = (0..self.labels.len()).rev().max_by_key(|&class| size(class)).unwrap_or(0);
        let hits: usize = scores.confusion[commonest].iter().sum();
        let runs = stretches.iter().zip(&found).flat_map(|(stretch, all)| {
            all.chunk_by(|a, b| a == b).map(|run| [run.len(), stretch.class, run[0].into()])
        });
        Ok(SignalEvaluation {
            rows: self.rows,
            judged_on,
            constant: 100.0 * (1.0 - hits as f64 / scores.decisions() as f64),
            scores,
            members,
            timeline: runs.take(SHOWN_CHANGES).collect(),
            listening: self.listen(winner)?,
            choices: self.notes.iter().map(|note| note.text.clone()).collect(),
        })
    }

    /// The percentages of errors of a model and of its compact form on the test rows, if there are any.
    pub fn test_beside(
        &self,
        model: &Model,
        compact: &mut Compact,
    ) -> Result<Option<[f64; 2]>, Error> {
        let test = &self.parts[2];
        let both = [self.decide(&mut model.predictor(), test)?, self.decide(compact, test)?];
        Ok((!test.is_empty()).then(|| both.map(|found| self.score(test, &found).error)))
    }

    fn judged(&self) -> (Portion, &[Stretch]) {
        let at = self.parts.iter().rposition(|it| !it.is_empty()).unwrap_or(0);
        ([Portion::Training, Portion::Validation, Portion::Test][at], &self.parts[at])
    }

    /// For each stretch, the class at each of its rows, or at the last of a whole recording.
    fn decide(
        &self,
        model: &mut impl Stepper,
        stretches: &[Stretch],
    ) -> Result<Vec<Vec<u8>>, Error> {
        let (mut all, mut done) = (Vec::new(), 0..0);
        for Stretch { first, rows, .. } in stretches {
            let start = rows.start.saturating_sub(LEAD_WINDOWS * self.framing.window).max(*first);
            if start > done.end || *first != done.start {
                model.restart();
                done = *first..start;
            }
            let (mut found, wanted) =
                (Vec::new(), if self.framing.whole { rows.end - 1 } else { rows.start });
            for row in std::mem::replace(&mut done.end, rows.end)..rows.end {
                let class = model.step(self.inputs.row(row).to_slice().unwrap_or_default())?.class;
                found.extend(class.filter(|_| row >= wanted).map(|it| it as u8));
            }
            all.push(found);
        }
        Ok(all)
    }

    fn score(&self, stretches: &[Stretch], found: &[Vec<u8>]) -> SignalScores {
        let (count, is_stream) = (self.labels.len(), !self.framing.whole);
        let (mut confusion, mut delays, mut false_alarms) =
            (vec![vec![0; count]; count], Vec::new(), 0);
        for (&Stretch { class, .. }, all) in stretches.iter().zip(found) {
            let scored = &all[self.framing.window.min(all.len() / 2)..];
            scored.iter().for_each(|&it| confusion[class][usize::from(it)] += 1);
            delays.extend(all.iter().position(|&it| usize::from(it) == class));
            false_alarms += scored
                .windows(2)
                .filter(|it| it[0] != it[1] && usize::from(it[1]) != class)
                .count();
        }
        delays.sort_unstable();
        let mut scores = SignalScores {
            classes: self.labels.clone(),
            confusion,
            delay: delays.get(delays.len() / 2).copied().filter(|_| is_stream),
            stretches: stretches.len(),
            missed: stretches.len() - delays.len(),
            false_alarms: is_stream.then_some(false_alarms),
            ..SignalScores::default()
        };
        let right: usize = (0..count).map(|it| scores.confusion[it][it]).sum();
        let each = Vec::from_iter((0..count).filter_map(|it| scores.of_class(it)[2]));
        scores.error = 100.0 * (1.0 - right as f64 / scores.decisions() as f64);
        scores.macro_f1 = each.iter().sum::<f64>() / each.len() as f64;
        scores
    }
}
