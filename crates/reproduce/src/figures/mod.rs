//! Figures 3 to 11 of Tsoy 2012, and the claims that the paper reads from them.

mod claims;
mod digest;

use analysis::Polynomial;
use ann_graph::Goal;
use anyhow::{Result, ensure};
use report::{Panel, RunReport, Svg, Table, number};
use serde::Deserialize;

use self::digest::{Digest, mean_growth};
use crate::{
    comparison,
    lab::{Lab, Sample},
    output::Output,
    plan::{Arm, Plan},
};

const HIGHEST_DEGREE: usize = 4;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Figures {
    /// The task on which the paper saw the search stagnate.
    stagnating_task: String,
    /// Figure 11 shows the first of these runs that solves its task.
    retry: Arm,
    retry_runs: u32,
}

/// One task's runs, in the forms that figures and claims need.
struct TaskRuns<'a> {
    sample: &'a Sample,
    report: RunReport,
    digests: Vec<Digest>,
}

impl Figures {
    pub(crate) fn run(&self, plan: &Plan, lab: &Lab, out: &mut Output) -> Result<()> {
        let batches = plan.batches(&[], lab)?;
        let retries = plan.batches_of(&self.retry, plan.spare_seeds(self.retry_runs)?)?;
        lab.check(&retries)?;
        let (samples, retries) = (lab.samples(&batches)?, lab.samples(&retries)?);
        let problems: Vec<TaskRuns> = samples.iter().map(TaskRuns::new).collect::<Result<_>>()?;
        let is_alike = |it: &TaskRuns| it.report.operators == problems[0].report.operators;
        ensure!(problems.iter().all(is_alike), "every arm must have the same operators");

        out.heading("Figure 3: the Santa Fe trail");
        let ant = tasks::Ant::default();
        let trail = Panel::Trail { size: ant.size(), pellets: ant.pellets(), path: vec![(0, 0)] };
        out.figures("figure-3", &trail.pictures());
        add_charts(&problems, out);

        out.heading("Figure 11: successful transitions of one run that solved its task (%)");
        let mut maps = Vec::new();
        for Sample { task, arm, runs, .. } in retries {
            if let Some(run) = runs.into_iter().find(|run| run.outcome.solved) {
                let title = format!("{task}, {arm}, seed {}", run.seed);
                maps.push(runner::report(&[run])?.transition_map(&title));
            }
        }
        out.figures("figure-11", &maps);

        out.heading("Polynomial fits to the growth curves");
        out.text(
            "Coefficients of the fourth-order fit against the generation, and each order's R².",
        );
        out.table(&fits(&problems));
        out.heading("The winners' ancestry");
        out.text("Mutations a run, and in brackets how many of them improved fitness.");
        out.table(&ancestry(&problems));
        out.heading("The runs");
        claims::judge(&problems, &self.stagnating_task, out);
        comparison::present(plan, &samples, out)
    }
}

impl<'a> TaskRuns<'a> {
    fn new(sample: &'a Sample) -> Result<Self> {
        let report = runner::report(&sample.runs)?;
        let last = sample.runs.iter().map(|run| run.outcome.generations).max().unwrap_or(0);
        let digests =
            report.runs.iter().map(|run| Digest::new(run, &report.operators, last)).collect();
        Ok(Self { sample, report, digests })
    }

    /// The mean numbers of nodes and of edges, against the generation.
    fn growth(&self) -> impl Iterator<Item = (&str, Vec<(f64, f64)>)> {
        ["nodes", "edges"].into_iter().zip(mean_growth(&Vec::from_iter(&self.digests)))
    }

    fn growth_chart(&self) -> Svg {
        let label = "Mean count (dashed: quadratic fit)";
        let mut chart = report::Chart::new(&self.sample.task, "Generation", label);
        for (name, curve) in self.growth() {
            let fit = Polynomial::fit(&curve, 2);
            let fitted = curve.iter().filter_map(|&(x, _)| Some((x, fit.as_ref()?.at(x))));
            chart = chart.line(name, curve.iter().copied()).dashed(fitted);
        }
        chart.svg()
    }
}

fn add_charts(problems: &[TaskRuns], out: &mut Output) {
    let mut figure = |number, caption, shows: fn(&Sample) -> bool, draw: fn(&TaskRuns) -> Svg| {
        out.heading(&format!("Figure {number}: {caption}"));
        let pictures = Vec::from_iter(problems.iter().filter(|it| shows(it.sample)).map(draw));
        out.figures(&format!("figure-{number}"), &pictures);
    };
    let others = |it: &Sample| !it.classifies();
    let minimised = |it: &Sample| it.runs[0].outcome.spec.goal == Goal::Minimise;
    let maximised = |it: &Sample| it.runs[0].outcome.spec.goal == Goal::Maximise;
    let utility = |it: &TaskRuns| it.report.utility_chart(&it.sample.task);
    let usage = |it: &TaskRuns| it.report.usage_chart(&it.sample.task);
    let transitions = |it: &TaskRuns| it.report.transition_map(&it.sample.task);
    figure(4, "growth in classification", Sample::classifies, |it| it.growth_chart());
    figure(5, "growth on the other problems", others, |it| it.growth_chart());
    figure(6, "worst, mean and best gain where fitness is minimised", minimised, utility);
    figure(7, "worst, mean and best gain where fitness is maximised", maximised, utility);
    figure(8, "usage over time in classification", Sample::classifies, usage);
    figure(9, "usage over time on the other problems", others, usage);
    figure(10, "successful transitions (%)", |_| true, transitions);
}

fn fits(problems: &[TaskRuns]) -> Table {
    let mut table =
        Table::new(["Task", "Curve", "1", "x", "x²", "x³", "x⁴", "R² of orders 1 to 4"]);
    for problem in problems {
        for (name, curve) in problem.growth() {
            let fits = (1..=HIGHEST_DEGREE).map(|degree| Polynomial::fit(&curve, degree));
            let Some(fits) = fits.collect::<Option<Vec<_>>>() else { continue };
            let shares: Vec<String> =
                fits.iter().map(|fit| format!("{:.3}", fit.r_squared)).collect();
            let coefficients = fits[HIGHEST_DEGREE - 1].coefficients.iter().copied().map(number);
            let start = [problem.sample.task.clone(), name.to_owned()];
            table.row(start.into_iter().chain(coefficients).chain([shares.join(", ")]));
        }
    }
    table
}

fn ancestry(problems: &[TaskRuns]) -> Table {
    let operators = problems.first().map_or(&[][..], |problem| &problem.report.operators);
    let mut table = Table::new(["Task"].into_iter().chain(operators.iter().map(|it| it.label())));
    for TaskRuns { sample, digests, .. } in problems {
        let cell = |operator: usize| {
            let all = digests.iter().filter_map(|digest| digest.operators.get(operator));
            let (uses, successes) = all.fold((0.0, 0.0), |(a, b), o| (a + o.uses, b + o.successes));
            let runs = digests.len() as f64;
            format!("{:.0} ({:.1})", uses / runs, successes / runs)
        };
        table.row([sample.task.clone()].into_iter().chain((0..operators.len()).map(cell)));
    }
    table
}
