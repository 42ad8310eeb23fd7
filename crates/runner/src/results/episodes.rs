//! A controller's fresh episodes: what they prove of its failures, and a few of them over time.

use ann_graph::{Evaluator, Trace};
use model::{Action, Input, Model, Output};
use ne0::Search;
use report::{Chart, Page, number};

use crate::{Error, Record};

/// The most observations and actions that are drawn.
const OBSERVATIONS: usize = 9;
const ACTIONS: usize = 6;
const BINS: usize = 24;

impl Record {
    /// Under noise, the share of failures that the winner stays under at 95% confidence, by Clopper and Pearson.
    pub fn failure_bound(&self) -> Option<f64> {
        analysis::proportion_at_most(self.failed(), self.outcome.fresh_scores.len())
    }

    /// The limit on that share, if one was set.
    pub fn max_failures(&self) -> Option<f64> {
        if let Search::Covariance(it) = self.settings.engine.search {
            it.max_failures
        } else {
            None
        }
    }

    /// What the fresh seeds show of the winner's failures, if it has any or has a limit on them.
    pub fn failure_verdict(&self) -> Option<String> {
        let (bound, failed, count) =
            (self.failure_bound()?, self.failed(), self.outcome.fresh_scores.len());
        let percent = |share: f64| format!("{}%", number(100.0 * share));
        let verdict = match self.max_failures() {
            None if failed == 0 => return None,
            None => String::new(),
            Some(limit) if bound <= limit => {
                format!(" That proves the limit of {}.", percent(limit))
            }
            Some(limit) if failed as f64 <= limit * count as f64 => {
                format!(" That agrees with the limit of {}, and does not prove it.", percent(limit))
            }
            Some(limit) => format!(" That is over the limit of {}.", percent(limit)),
        };
        Some(format!(
            "The winner failed on {} of {} fresh seeds, so at 95% confidence it fails on under {}.{verdict}",
            number(failed as f64),
            number(count as f64),
            percent(bound)
        ))
    }

    fn failed(&self) -> usize {
        self.outcome.fresh_scores.iter().filter(|it| !it.is_finite()).count()
    }
}

/// The part of a report that shows the winner at work, if it has been measured on fresh seeds.
pub(super) fn add_to(page: &mut Page, record: &Record) -> Result<(), Error> {
    let (outcome, label) = (&record.outcome, &record.description.fitness_label);
    let scores = Vec::from_iter(outcome.fresh_scores.iter().copied().filter(|it| it.is_finite()));
    let Some(ends) = analysis::quantile(&scores, 0.0).zip(analysis::quantile(&scores, 1.0)) else {
        return Ok(());
    };
    page.heading("Fresh episodes");
    let none =
        || format!("The winner failed on none of {} fresh seeds.", number(scores.len() as f64));
    page.text(&record.failure_verdict().unwrap_or_else(none));
    let range = if ends.0 < ends.1 { ends } else { (ends.0 - 1.0, ends.1 + 1.0) };
    let spread = Chart::new("Spread of the scores", label.as_str(), "Share of the seeds (%)");
    let mut charts = vec![spread.histogram("", &scores, range, BINS)];

    let (model, mut episodes) = (record.model()?, Vec::new());
    for (name, (score, trace)) in
        ["best", "median", "worst", "failed"].into_iter().zip(&outcome.episodes)
    {
        let name =
            if score.is_finite() { format!("{name} {}", number(*score)) } else { name.into() };
        episodes.push((name, replay(&model, trace, record.description.spec.memory)?));
    }
    let (coding, network) = (model.coding(), model.network());
    let is_read = |&at: &usize| network.edges().iter().any(|it| it.from == network.input(at));
    let actions = match &coding.output {
        Output::Actions(actions) => actions.iter().map(Action::name).collect(),
        other => other.targets(),
    };
    let observations = coding.feature_names();
    let drawn = (0..observations.len()).filter(is_read).take(OBSERVATIONS);
    let drawn = drawn.map(|at| (at, observations[at].as_str()));
    for (column, name) in drawn.chain((observations.len()..).zip(actions).take(ACTIONS)) {
        let chart = episodes.iter().fold(Chart::new(name, "Step", ""), |chart, (name, rows)| {
            chart.line(name, rows.iter().enumerate().map(|(step, row)| (step as f64, row[column])))
        });
        charts.extend(episodes.iter().any(|it| it.1.len() > 1).then_some(chart));
    }
    if charts.len() > 1 {
        page.text("Beside the spread are a few of those episodes: first what the network reads, and then what it does.");
    }
    page.figures(charts.into_iter().map(|it| it.small().svg()));
    Ok(())
}

/// For each step, the observations in their own units and then the actions.
fn replay(model: &Model, trace: &Trace, memory: bool) -> Result<Vec<Vec<f64>>, Error> {
    let (coding, mut network, mut values) =
        (model.coding(), Evaluator::new(model.network()), Vec::new());
    let columns = coding.columns();
    let unscaled = |(at, &value): (usize, &f32)| {
        let is_alone = |it: &&Input| it.warp.is_none() && it.feature_aspects().len() == 1;
        let input = columns.get(at).map(|&it| &coding.inputs[it]).filter(is_alone);
        let scaling = input.and_then(|it| it.kind.scaling());
        scaling.map_or(value.into(), |it| it.shift + it.scale * f64::from(value))
    };
    let step = |row: &[f32]| {
        let found = model.decode(network.respond(row, memory)?, &[], &mut values)?;
        let choice = found
            .class
            .zip(coding.output.first_class())
            .map(|(at, first)| [at as f64 + f64::from(first)]);
        let actions = choice.as_ref().map_or(found.values, |it| &it[..]);
        Ok(row.iter().enumerate().map(unscaled).chain(actions.iter().copied()).collect())
    };
    trace.rows().map(step).collect()
}
