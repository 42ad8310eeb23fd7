//! Partial dependence, in the user's units and on one scale.

use model::{Coding, Input, InputType, Output};
use report::{Axis, Chart, Svg};
use tabular::{Cycle, Evaluation, PartialDependence};

/// The most targets that get curves, and the most classes in one chart.
const TARGETS: usize = 3;
const CLASSES: usize = 6;
const YEAR: f64 = 365.2425;

/// What the charts of one scale show: a target, or the classes.
struct Response<'a> {
    label: String,
    /// Each line's name, and its index among a prediction's values.
    series: Vec<(&'a str, usize)>,
    factor: f64,
}

pub(super) fn all(evaluation: &Evaluation, coding: &Coding) -> Vec<Svg> {
    let of_effects =
        evaluation.effects.iter().filter_map(|it| Some((coding.inputs.get(it.input)?, &it.curves)));
    let curves = Vec::from_iter(
        of_effects.flat_map(|(input, curves)| curves.iter().map(move |it| (input, it))),
    );
    let mut charts = Vec::new();
    for response in responses(&coding.output, &curves) {
        let of_series = |curve| response.series.iter().flat_map(move |&(_, at)| values(curve, at));
        let all = || {
            curves.iter().flat_map(|&(_, curve)| of_series(curve)).map(|it| it * response.factor)
        };
        let ends = [all().fold(f64::NAN, f64::min), all().fold(f64::NAN, f64::max)];
        charts.extend(
            curves
                .iter()
                .map(|(input, curve)| chart(input, curve, &response).reaching(ends).small().svg()),
        );
    }
    charts
}

fn values(curve: &PartialDependence, index: usize) -> impl Iterator<Item = f64> {
    curve.means.iter().map(move |means| means.get(index).copied().unwrap_or(f64::NAN))
}

fn responses<'a>(output: &'a Output, curves: &[(&Input, &PartialDependence)]) -> Vec<Response<'a>> {
    let clipped = |name: &str| name.chars().take(22).collect::<String>();
    let classes = match output {
        Output::Classes(classes) => classes,
        Output::Numbers(_) | Output::Actions(_) => {
            let of =
                |(at, name)| Response { label: clipped(name), series: vec![("", at)], factor: 1.0 };
            return output.names().into_iter().enumerate().take(TARGETS).map(of).collect();
        }
    };
    let mut series = Vec::from_iter(classes.labels.iter().map(String::as_str).zip(0..));
    series.retain(|&(_, at)| classes.positive().is_none_or(|positive| at == positive));
    if series.len() > CLASSES {
        let total = |at| curves.iter().flat_map(|(_, curve)| values(curve, at)).sum::<f64>();
        series.sort_by(|a, b| total(b.1).total_cmp(&total(a.1)));
        series.truncate(CLASSES);
    }
    let (label, factor) =
        if classes.softmax { ("Probability in %", 100.0) } else { ("Score", 1.0) };
    vec![Response { label: label.into(), series, factor }]
}

fn chart(input: &Input, curve: &PartialDependence, response: &Response) -> Chart {
    let title = match &input.kind {
        InputType::Date(_) => format!("{}: {}", input.name, curve.aspect.name()),
        InputType::Categories(all) if all.len() > curve.at.len() => {
            format!("{}: {} of {}", input.name, curve.at.len(), all.len())
        }
        _ => input.name.clone(),
    };
    let heights = |at| values(curve, at).map(|it| it * response.factor);
    let names: Vec<String> = match (Cycle::of(curve.aspect), &input.kind) {
        (Some(cycle), _) => cycle.names.iter().map(|&name| name.into()).collect(),
        (_, InputType::Categories(all)) => {
            let label =
                |&at: &f64| all.get(at as usize).map(|it| it.label.chars().take(22).collect());
            curve.at.iter().filter_map(label).collect()
        }
        _ => Vec::new(),
    };
    if !names.is_empty() {
        let blank = Chart::new(&title, &response.label[..], Axis::categories(names));
        let dots = |chart: Chart, &(name, at): &(&str, usize)| {
            chart.ranges(name, heights(at).map(|it| Some([it; 3])))
        };
        return response.series.iter().fold(blank, dots);
    }
    let (axis, origin, unit) = axis(input, curve);
    let places = || curve.at.iter().map(|at| (at - origin) / unit);
    let line =
        |chart: Chart, &(name, at): &(&str, usize)| chart.line(name, places().zip(heights(at)));
    response.series.iter().fold(Chart::new(&title, axis, &response.label[..]), line)
}

/// The axis of a curve, with the value at its 0 and the size of its unit.
fn axis(input: &Input, curve: &PartialDependence) -> (Axis, f64, f64) {
    let (first, last) =
        (curve.at.first().copied().unwrap_or(0.0), curve.at.last().copied().unwrap_or(0.0));
    let are_whole = curve.at.iter().all(|it| it.fract() == 0.0);
    match (Cycle::of(curve.aspect), &input.kind) {
        (Some(cycle), _) => (Axis::count(cycle.label), 0.0, 1.0),
        (_, InputType::Date(_)) if last - first > 3.0 * YEAR => {
            (Axis::years("Year"), -1970.0 * YEAR, YEAR)
        }
        (_, InputType::Date(_)) => {
            (format!("Days since {}", tabular::date_text(first))[..].into(), first.floor(), 1.0)
        }
        (_, InputType::Time(_)) if last > 7200.0 => ("Hours".into(), 0.0, 3600.0),
        (_, InputType::Time(_)) => ("Seconds".into(), 0.0, 1.0),
        _ if are_whole && first >= 1500.0 && last <= 2200.0 => (Axis::years(""), 0.0, 1.0),
        _ if are_whole => (Axis::count(""), 0.0, 1.0),
        _ => ("".into(), 0.0, 1.0),
    }
}
