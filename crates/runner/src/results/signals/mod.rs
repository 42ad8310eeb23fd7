//! The report of signals: when the classifier is right, what it confuses, and what it listens to.

mod scores;

use model::Coding;
use ndarray::Array2;
use report::{Axis, Chart, Page, RunReport, Svg, heat_map, number};
use tabular::{Listening, SignalEvaluation};

pub use self::scores::{ClassScores, SignalScorecard, StreamScores};
use super::stepping::{Time, add_choice, add_equations, states, table};
use crate::{Error, Record};

/// The most channels that the chart of them shows.
const CHANNELS: usize = 12;

pub(super) fn page(
    runs: usize,
    shown: &Record,
    signals: &SignalEvaluation,
    search: &RunReport,
) -> Result<Page, Error> {
    let (model, mut page) = (shown.model()?, Page::new(&search.title));
    let (Some(card), Some(sequence)) = (shown.signal_scores(), &model.coding().sequence) else {
        return Ok(search.page());
    };
    let (time, footprint, rows) = (Time::of(sequence), model.footprint()?, card.rows.name());
    add_choice(&mut page, runs, shown.seed);
    page.lead(&card.verdict().join(" ")).text(&format!(
        "It has {} edges and {} states. In i16 it takes at most {} bytes of a Cortex-M0's flash, and {} of RAM.",
        model.network().edges().len(),
        states(&model),
        number(footprint.flash as f64),
        number(footprint.ram as f64),
    ));
    page.figures([timeline(signals, card.stream.as_ref().map(|_| &time))]);
    if card.stream.is_some() {
        page.text(&format!(
            "The first {rows} stretches, end to end. The first {} rows of each, or its first half if that is less, \
             count only toward the delay. A false alarm is a later change to a wrong class.",
            card.window
        ));
    }

    let (scores, table) = (&signals.scores, table(card.table()));
    let share = |(row, column): (usize, usize)| {
        Some(100.0 * scores.confusion[row][column] as f64 / card.classes[row].count as f64)
    };
    let shares = Array2::from_shape_fn([scores.classes.len(); 2], share);
    let map =
        heat_map("Percent of each class", ("Actual", "Predicted"), &scores.classes, &shares, 0);
    page.heading("Confusion matrix").beside(&table, &map);

    if !signals.listening.is_empty() {
        page.heading("What it listens to")
            .text(
                "How much probability moves to other classes, on training windows, when a channel is held at its mean, and when \
                 one octave is filtered out of a channel. Of two parts that say the same, it may use only one.",
            )
            .figures(listening(&signals.listening, model.coding(), &time));
    }
    search.front.iter().for_each(|front| front.add_to(&mut page));
    add_equations(&mut page, &model);
    search.add_network(page.heading("The network"));
    let [training, validation, test] = signals.rows;
    page.heading("How the recordings were used")
        .text(&format!(
            "{training} labelled rows trained the weights, {validation} helped to choose the winner and {test} \
             were kept for the test."
        ))
        .list(&signals.choices);
    search.add_search(&mut page);
    Ok(page)
}

/// Without a time, each step is a recording.
fn timeline(signals: &SignalEvaluation, time: Option<&Time>) -> Svg {
    let runs = signals.timeline.iter().scan(0.0, |end, &[length, actual, predicted]| {
        let start = std::mem::replace(end, *end + length as f64 * time.map_or(1.0, |it| it.step));
        Some(([start, *end], actual, predicted))
    });
    let (runs, axis) = (Vec::from_iter(runs), time.map_or(Axis::count("Recordings"), Time::axis));
    let predicted =
        |is_right| runs.iter().filter(move |it| (it.1 == it.2) == is_right).map(|it| (it.0, it.2));
    Chart::new("Truth and prediction", axis, Axis::categories(&signals.scores.classes))
        .wide()
        .spans(
            "true",
            [-0.36, -0.02],
            runs.chunk_by(|a, b| a.1 == b.1)
                .map(|it| ([it[0].0[0], it[it.len() - 1].0[1]], it[0].1)),
        )
        .spans("predicted wrongly", [0.02, 0.36], predicted(false))
        .spans("predicted rightly", [0.02, 0.36], predicted(true))
        .svg()
}

fn listening(channels: &[Listening], coding: &Coding, time: &Time) -> [Svg; 2] {
    const LABEL: &str = "Probability that moves, in %";
    let (name, first) =
        (|it: &Listening| &coding.inputs[it.input].name, &channels[..channels.len().min(CHANNELS)]);
    let whole = Chart::new("Channels", LABEL, Axis::categories(first.iter().map(name)))
        .rows("", first.iter().map(|it| 100.0 * it.whole));
    let count = channels[0].octaves.len();
    let band = |at: usize| {
        let [low, high] = [2, 4].map(|rows| number(time.step * f64::from(rows << at)));
        if at + 1 < count { format!("{low} to {high}") } else { "slower, and level".into() }
    };
    let title = format!("Periods, in {}", time.units());
    let mut periods = Chart::new(&title, LABEL, Axis::categories((0..count).map(band)));
    let apart = Vec::from_iter(channels.iter().filter(|it| !it.octaves.is_empty()));
    for (at, channel) in apart.iter().enumerate() {
        let band = [at, at + 1].map(|it| 0.8 * it as f64 / apart.len() as f64 - 0.4);
        periods = periods.spans(
            name(channel),
            band,
            channel.octaves.iter().enumerate().map(|(row, it)| ([0.0, 100.0 * it], row)),
        );
    }
    [whole.svg(), periods.svg()]
}
