//! The scores of a classifier of signals.

use report::number;
use serde::Serialize;
use tabular::Portion;

use crate::Record;

/// The scores of a classifier of signals. A decision is a whole recording's, or on a stream a row's.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SignalScorecard {
    /// The rows that they are from.
    pub rows: Portion,
    /// The rows that a decision draws on.
    pub window: usize,
    /// How many were scored.
    pub decisions: usize,
    /// The percentage of those that are wrong.
    pub error: f64,
    /// The same for the commonest class.
    pub constant: f64,
    /// The mean of the classes' F1 scores.
    pub macro_f1: f64,
    /// One for each class.
    pub classes: Vec<ClassScores>,
    /// What only a stream has.
    #[serde(flatten)]
    pub stream: Option<StreamScores>,
}

/// One class's scores.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ClassScores {
    /// Its label.
    pub name: String,
    /// How many decisions should have been for it.
    pub count: usize,
    /// The share of those that were.
    pub recall: Option<f64>,
    /// The share of the decisions for it that were right.
    pub precision: Option<f64>,
}

/// How a classifier follows a stream.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct StreamScores {
    /// The stretches of one class.
    pub stretches: usize,
    /// Those that were never given their class.
    pub missed: usize,
    /// For the others, the median of the rows until they were.
    pub delay: Option<usize>,
    /// How often the prediction changed to a wrong class.
    pub false_alarms: usize,
    /// The seconds from row to row, if a clock tells them.
    pub period: Option<f64>,
    /// The false alarms in an hour.
    pub false_alarms_an_hour: Option<f64>,
}

impl SignalScorecard {
    /// A heading, and then a line for each class.
    pub fn table(&self) -> Vec<[String; 4]> {
        let unit = if self.stream.is_some() { "Rows" } else { "Recordings" };
        let header = [&format!("In the {}", self.rows.name()), unit, "Recall", "Precision"]
            .map(String::from);
        let line = |it: &ClassScores| {
            let [recall, precision] =
                [it.recall, it.precision].map(|it| it.map_or("-".into(), |it| format!("{it:.3}")));
            [it.name.clone(), number(it.count as f64), recall, precision]
        };
        [header].into_iter().chain(self.classes.iter().map(line)).collect()
    }

    /// What the figures say, a sentence at a time.
    pub fn verdict(&self) -> Vec<String> {
        let unit = if self.stream.is_some() { "rows" } else { "recordings" };
        let mut said = vec![format!(
            "It is right for {:.1}% of {} {} {unit}, against {:.1}% for always naming the commonest class. Macro F1: {:.3}.",
            100.0 - self.error,
            number(self.decisions as f64),
            self.rows.name(),
            100.0 - self.constant,
            self.macro_f1,
        )];
        if let Some(it) = &self.stream {
            let seconds =
                |rows: usize| it.period.map(|it| format!(", or {} s", number(it * rows as f64)));
            let delay = it.delay.map(|rows| {
                format!("Median delay: {rows} rows{}. ", seconds(rows).unwrap_or_default())
            });
            let per_rows = 1e4 * it.false_alarms as f64 / self.decisions as f64;
            let rate = it
                .false_alarms_an_hour
                .map_or(format!("{} in 10,000 rows", number(per_rows)), |it| {
                    format!("{} an hour", number(it))
                });
            said.push(format!(
                "{}Stretches missed: {} of {}. False alarms: {rate}.",
                delay.unwrap_or_default(),
                it.missed,
                it.stretches
            ));
        }
        let lost = Vec::from_iter(
            self.classes
                .iter()
                .filter(|it| it.recall == Some(0.0))
                .map(|it| format!("{:?}", it.name)),
        );
        said.extend((!lost.is_empty()).then(|| format!("It never finds {}.", lost.join(", "))));
        said
    }
}

impl Record {
    /// For signals, their scores.
    pub fn signal_scores(&self) -> Option<SignalScorecard> {
        let (signals, coding) = (self.findings.signals.as_ref()?, &self.description.coding);
        let (scores, clock) = (&signals.scores, coding.sequence.as_ref()?.clock.as_ref());
        let (decisions, period) =
            (scores.decisions(), clock.and_then(|it| Some(it.seconds_per_unit()? * it.period)));
        let class = |(at, name): (usize, &String)| {
            let [recall, precision, _] = scores.of_class(at);
            ClassScores {
                name: name.clone(),
                count: scores.confusion[at].iter().sum(),
                recall,
                precision,
            }
        };
        Some(SignalScorecard {
            rows: signals.judged_on,
            window: coding.framing()?.window,
            decisions,
            error: scores.error,
            constant: signals.constant,
            macro_f1: scores.macro_f1,
            classes: scores.classes.iter().enumerate().map(class).collect(),
            stream: scores.false_alarms.map(|false_alarms| StreamScores {
                stretches: scores.stretches,
                missed: scores.missed,
                delay: scores.delay,
                false_alarms,
                period,
                false_alarms_an_hour: period
                    .map(|it| 3600.0 * false_alarms as f64 / (it * decisions as f64)),
            }),
        })
    }
}
