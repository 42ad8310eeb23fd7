//! The report of a log: how the model follows the plant, how it responds, and what it leaves.

mod responses;
mod scores;

use model::{Model, Quantity};
use report::{Axis, Chart, Page, RunReport, Svg};
use tabular::{FreeRun, LogEvaluation};

use self::responses::Probe;
pub use self::scores::{LogScores, TargetScores};
use super::stepping::{Time, add_choice, add_equations, states, table};
use crate::{Error, Record};

/// The most targets, and pairs of an input and a target, that get pictures.
const TARGETS: usize = 6;
const PAIRS: usize = 8;
/// The sizes of steps, in deviations of the input.
const STEP_SIZES: [f32; 4] = [1.5, 0.5, -0.5, -1.5];
/// A Bode plot ends where the gain has fallen to this share of its peak.
const FAINT: f64 = 1e-4;

pub(super) fn page(
    runs: usize,
    shown: &Record,
    log: &LogEvaluation,
    search: &RunReport,
) -> Result<Page, Error> {
    let (model, mut page) = (shown.model()?, Page::new(&search.title));
    let (Some(scores), Some(sequence)) = (shown.log_scores(), &model.coding().sequence) else {
        return Ok(search.page());
    };
    let (time, targets) = (
        Time::of(sequence),
        Vec::from_iter(model.coding().output.quantities().iter().zip(&log.runs).take(TARGETS)),
    );
    add_choice(&mut page, runs, shown.seed);
    let states = states(&model);
    let (edges, others) = (model.network().edges().len(), model.network().hidden().len() - states);
    page.lead(&format!(
        "{} Edges: {edges}. States: {states}. Nonlinear nodes: {others}.",
        scores.verdict()
    ));
    page.figures(targets.iter().flat_map(|&(target, run)| {
        traces(target, run, &time, log.judged_on.name(), sequence.horizon)
    }));
    page.table(&table(scores.table()));

    if sequence.horizon == 0 {
        add_responses(&mut page, &model, log, &time)?;
    }
    page.heading("Residual autocorrelation").text(&format!(
        "The autocorrelation of the errors on the {} rows. White noise stays between the dashed lines. \
         What lies outside is dynamics that the model lacks, or a disturbance that drifts.{}",
        log.judged_on.name(),
        if sequence.horizon > 1 { " A forecast's errors overlap for as many rows as its horizon." } else { "" },
    ));
    page.figures(targets.iter().map(|&(target, run)| autocorrelation(target, run)));
    search.front.iter().for_each(|front| front.add_to(&mut page));
    add_equations(&mut page, &model);
    search.add_network(page.heading("The network"));
    let [training, validation, test] = log.rows;
    page.heading("How the log was used")
        .text(&format!(
            "{training} rows trained the weights, {validation} in stretches between them helped to choose the \
             winner, and {test} were kept for the test."
        ))
        .list(&log.choices);
    search.add_search(&mut page);
    Ok(page)
}

fn traces(target: &Quantity, run: &FreeRun, time: &Time, rows: &str, horizon: usize) -> [Svg; 2] {
    let line = |of: &dyn Fn([Option<f64>; 3]) -> Option<f64>| {
        Vec::from_iter(
            run.trace
                .iter()
                .filter_map(|&(step, values)| Some((step as f64 * time.step, of(values)?))),
        )
    };
    let (name, verb) = (&target.name[..], if horizon > 0 { "Forecast" } else { "Simulated" });
    let (measured, chart) = (
        line(&|it| it[0]),
        Chart::new(&format!("{verb} against measured, on {rows} rows"), time.axis(), name),
    );
    let chart = if 2 * measured.len() < run.trace.len() {
        chart.scatter("measured", measured)
    } else {
        chart.line("measured", measured)
    };
    let errors = Chart::new("Measured minus predicted", time.axis(), name);
    // Each chart gives its series the same colours in turn.
    let both = [
        chart.line("linear model", line(&|it| it[2])).line("model", line(&|it| it[1])),
        errors
            .line("", [])
            .line("linear model", line(&|it| Some(it[0]? - it[2]?)))
            .line("model", line(&|it| Some(it[0]? - it[1]?))),
    ];
    both.map(|chart| chart.svg())
}

fn add_responses(
    page: &mut Page,
    model: &Model,
    log: &LogEvaluation,
    time: &Time,
) -> Result<(), Error> {
    let (coding, probe) = (model.coding(), Probe::of(model.network())?);
    let (linear, columns, used) =
        (log.linear.as_ref().map(Probe::of).transpose()?, coding.columns(), model.used_inputs());
    let numbers = columns.iter().enumerate().filter(|it| used.contains(it.1));
    let numbers = numbers.filter_map(|(at, &column)| {
        Some((at, &coding.inputs[column].name, coding.inputs[column].kind.scaling()?.scale))
    });
    let pairs = numbers.flat_map(|input| {
        coding.output.quantities().iter().enumerate().map(move |output| (input, output))
    });
    let (mut steps, mut bodes) = (Vec::new(), Vec::new());
    for ((input, name, scale), (output, target)) in pairs.take(PAIRS) {
        let (pair, title) = ([input, output], format!("From {name} to {}", target.name));
        let responses = probe.steps(pair, &STEP_SIZES)?;
        if responses.iter().flatten().all(|&it| it == 0.0) {
            continue;
        }
        let chart = Chart::new(&title, time.axis(), &format!("Change of {}", target.name)[..]);
        let chart = STEP_SIZES.iter().zip(responses).fold(chart, |chart, (&size, change)| {
            let points = change
                .into_iter()
                .enumerate()
                .map(|(at, it)| (at as f64 * time.step, it * target.scale));
            chart.line(&format!("by {}", report::number(f64::from(size) * scale)), points)
        });
        steps.push(chart.svg());

        let (own, theirs) = (
            probe.bode(pair)?,
            linear.as_ref().map(|it| it.bode(pair)).transpose()?.unwrap_or_default(),
        );
        let peak = own.iter().fold(0.0, |most, it| it[1].max(most));
        let shown = own.iter().rposition(|it| it[1] > FAINT * peak).map_or(0, |at| at + 1);
        let chart = |label: &str, of: &dyn Fn(&[f64; 3]) -> f64| {
            let line = |all: &[[f64; 3]]| {
                Vec::from_iter(
                    all.iter()
                        .take(shown)
                        .filter(|it| it[1] > 0.0)
                        .map(|it| (it[0] / time.step, of(it))),
                )
            };
            let frequency = Axis::log(&format!("Frequency in cycles per {}", time.unit));
            Chart::new(&title, frequency, label)
                .line("", [])
                .line("linear model", line(&theirs))
                .line("model", line(&own))
                .svg()
        };
        bodes.push(chart("Gain in dB", &|it| 20.0 * libm::log10(it[1] * target.scale / scale)));
        bodes.push(chart("Phase in degrees", &|it| it[2]));
    }
    if !steps.is_empty() {
        page.heading("Step responses")
            .text("From rest, with every input at its mean, one input takes a step. A linear plant's curves would be copies of one.")
            .figures(steps);
        page.heading("Frequency response")
            .text("Of the model's linearisation at that rest. Where the log's inputs had no power, it is a guess.")
            .figures(bodes);
    }
    Ok(())
}

fn autocorrelation(target: &Quantity, run: &FreeRun) -> Svg {
    let (bound, last) = (1.96 / (run.count.max(1) as f64).sqrt(), run.autocorrelation.len() as f64);
    let bars = (1..).map(f64::from).zip(run.autocorrelation.iter().copied());
    let chart = Chart::new(
        &format!("Errors of {}", target.name),
        Axis::count("Lag in rows"),
        "Autocorrelation",
    );
    chart
        .bars("", 0.7, bars)
        .guide("white noise", [(0.0, bound), (last, bound)])
        .dashed([(0.0, -bound), (last, -bound)])
        .svg()
}
