//! What the paper reads from its figures, each as a statistic and a rule.
//!
//! Every interval comes from resampling the runs within each task, so it speaks of these tasks.

use analysis::{Estimate, Polynomial, mean, mean_matrix, quantile, similarity};
use ne0::Operator::{
    self, AddConnection, ModifyActivation, ModifyWeight, RemoveConnection, RemoveNode,
};

use super::{
    TaskRuns,
    digest::{Digest, OperatorCounts, STEPS, mean_growth},
};
use crate::{
    claim::Rule::{Above, Below},
    output::Output,
};

/// A network that starts with this many connections or more starts large.
const LARGE: f64 = 50.0;

/// The runs of one task, or a resample of them.
type Runs<'a> = [&'a Digest];
type Figure = fn(&OperatorCounts) -> f64;

pub(super) fn judge(problems: &[TaskRuns], stagnating_task: &str, out: &mut Output) {
    // The claims are about the paper's operators, which digests must then list in its order.
    let papers = problems.iter().filter(|problem| problem.report.operators == Operator::PAPER);
    let tasks = Tasks(papers.collect());
    growth(&tasks, out);
    operators(&tasks, out);
    over_time(&tasks, stagnating_task, out);
    transitions(&tasks, out);
}

fn growth(tasks: &Tasks, out: &mut Output) {
    let starts_large = |problem: &TaskRuns| problem.digests[0].sizes[0][2] >= LARGE;
    let early_change =
        |runs: &Runs| mean(runs.iter().map(|r| r.sizes[STEPS / 10][2] - r.sizes[0][2]));
    let rate = |run: &&Digest| {
        let ([_, nodes, edges], [_, last_nodes, last_edges]) = (run.sizes[0], run.sizes[STEPS]);
        100.0 * (last_nodes - nodes + last_edges - edges) / run.generations.max(1.0)
    };
    let fit = |curve: &Vec<(f64, f64)>| Some(Polynomial::fit(curve, 2)?.r_squared);
    out.claim(
        "Heuristic 1: a network that starts large first loses connections",
        &format!("Edges gained in the first tenth of the longest run, from {LARGE} or more"),
        tasks.only(starts_large).mean(early_change),
        Below(0.0),
    );
    out.claim(
        "Heuristic 1: one that starts small gains them",
        &format!("Edges gained in the first tenth of the longest run, from under {LARGE}"),
        tasks.only(|problem| !starts_large(problem)).mean(early_change),
        Above(0.0),
    );
    out.claim(
        "Growth is limited",
        "Nodes and edges gained in 100 generations, of about 33 that are offered",
        tasks.mean(|runs| mean(runs.iter().map(rate))),
        Below(10.0),
    );
    out.claim(
        "Growth is nearly quadratic",
        "R² of a quadratic fit to the mean curves, by the basic bootstrap",
        tasks.mean(|runs| mean(mean_growth(runs).iter().filter_map(fit))).map(Estimate::reflected),
        Above(0.9),
    );
}

fn operators(tasks: &Tasks, out: &mut Output) {
    let weight_lead = |figure: Figure| {
        move |runs: &Runs| {
            let others = Operator::PAPER.into_iter().filter(|&it| it != ModifyWeight);
            let next = others.map(|it| total(runs, it, figure)).fold(0.0, f64::max);
            finite(100.0 * (total(runs, ModifyWeight, figure) - next) / whole(runs, figure))
        }
    };
    let classification = tasks.only(|problem| problem.sample.classifies());
    let others = tasks.only(|problem| !problem.sample.classifies());
    out.claim(
        "Heuristic 3: Remove Node never acts on the winner's ancestors",
        "Removals a run",
        tasks.mean(|runs| Some(total(runs, RemoveNode, |work| work.uses) / runs.len() as f64)),
        Below(1.0),
    );
    out.claim(
        "The same, for nodes that reach an output",
        "Such removals a run",
        tasks.mean(|runs| mean(runs.iter().map(|run| run.live_removals))),
        Below(1.0),
    );
    out.claim(
        "Weight mutation is used most in classification",
        "Its share of the ancestry minus the next operator's (points)",
        classification.mean(weight_lead(|work| work.uses)),
        Above(0.0),
    );
    out.claim(
        "The same, counting only improvements",
        "Its share of those minus the next operator's (points)",
        classification.mean(weight_lead(|work| work.successes)),
        Above(0.0),
    );
    out.claim(
        "On the other problems it is not used most",
        "Its share of the ancestry minus the next operator's (points)",
        others.mean(weight_lead(|work| work.uses)),
        Below(0.0),
    );
    out.claim(
        "A change of activation brings large gains",
        "Its mean gain ÷ the mean gain of all mutations in the ancestry",
        tasks.mean(|runs| {
            let share = |figure| total(runs, ModifyActivation, figure) / whole(runs, figure);
            finite(share(|work| work.gain) / share(|work| work.uses))
        }),
        Above(1.0),
    );
    out.claim(
        "Utility differs between problems",
        "Distance between two runs' shares of gain by operator: across tasks ÷ within one",
        tasks.estimate(separation),
        Above(1.0),
    );
}

fn over_time(tasks: &Tasks, stagnating_task: &str, out: &mut Output) {
    let half =
        |runs: &Runs, half: usize| runs.iter().map(|r| r.successes_by_half[half]).sum::<f64>();
    out.claim(
        "Heuristic 5: successful mutations grow rarer",
        "Share of a task's improvements that come in a run's second half (%)",
        tasks.mean(|runs| finite(100.0 * half(runs, 1) / (half(runs, 0) + half(runs, 1)))),
        Below(50.0),
    );
    out.claim(
        &format!("The search stagnates early on {stagnating_task}"),
        "Median generation of the last improvement (the paper: 10)",
        tasks.only(|problem| problem.sample.task == stagnating_task).mean(|runs| {
            quantile(&runs.iter().map(|run| run.last_improvement).collect::<Vec<_>>(), 0.5)
        }),
        Below(100.0),
    );
}

fn transitions(tasks: &Tasks, out: &mut Output) {
    let likeness = |tasks: &[Vec<&Digest>]| {
        let matrices: Vec<_> =
            tasks.iter().map(|runs| mean_matrix(runs.iter().map(|run| &run.transitions))).collect();
        mean(pairs(&matrices).filter_map(|(a, b)| similarity(a, b)))
    };
    let drift = |runs: &Runs| {
        let both = || runs.iter().filter_map(|run| run.drift.zip(run.scatter));
        finite(mean(both().map(|pair| pair.0))? / mean(both().map(|pair| pair.1))?)
    };
    let removal_lead = |successes: Figure, tries: Figure| {
        move |runs: &Runs| {
            let rate = |of| 100.0 * total(runs, of, successes) / total(runs, of, tries);
            finite(rate(RemoveConnection) - rate(AddConnection))
        }
    };
    out.claim(
        "Transition matrices are similar across problems",
        "Mean correlation between two tasks' matrices",
        tasks.estimate(likeness),
        Above(0.5),
    );
    out.claim(
        "The matrix changes during a run",
        "Distance between its early and late half ÷ that between interleaved halves",
        tasks.mean(drift),
        Above(1.0),
    );
    out.claim(
        "Removing a connection succeeds more often than adding one",
        "Difference of their success rates in the ancestry (points)",
        tasks.mean(removal_lead(|work| work.successes, |work| work.uses)),
        Above(0.0),
    );
    // The ancestry holds only survivors, so it hides how often an operator did harm.
    out.claim(
        "The same, among all mutations tried",
        "Difference of their success rates in the whole population (points)",
        tasks.mean(removal_lead(|work| work.all_successes, |work| work.all_tries)),
        Above(0.0),
    );
}

/// How much further apart two runs' profiles of gain lie across tasks than within one.
fn separation(tasks: &[Vec<&Digest>]) -> Option<f64> {
    let profile = |run: &Digest| {
        let whole: f64 = run.operators.iter().map(|work| work.gain.abs()).sum();
        (whole > 0.0)
            .then(|| run.operators.iter().map(|work| work.gain / whole).collect::<Vec<_>>())
    };
    let runs =
        tasks.iter().enumerate().flat_map(|(task, runs)| runs.iter().map(move |&run| (task, run)));
    let runs: Vec<_> = runs.filter_map(|(task, run)| Some((task, run, profile(run)?))).collect();
    let distance = |same_task: bool| {
        // A resample repeats runs, and a run's distance from itself says nothing.
        let kept =
            pairs(&runs).filter(|(a, b)| (a.0 == b.0) == same_task && !std::ptr::eq(a.1, b.1));
        mean(kept.map(|(a, b)| a.2.iter().zip(&b.2).map(|(x, y)| (x - y).abs()).sum()))
    };
    Some(distance(false)? / distance(true)?)
}

struct Tasks<'a>(Vec<&'a TaskRuns<'a>>);

impl Tasks<'_> {
    fn only(&self, wanted: impl Fn(&TaskRuns) -> bool) -> Self {
        Self(self.0.iter().copied().filter(|problem| wanted(problem)).collect())
    }

    fn estimate(&self, statistic: impl Fn(&[Vec<&Digest>]) -> Option<f64>) -> Option<Estimate> {
        let groups: Vec<&[Digest]> = self.0.iter().map(|problem| &problem.digests[..]).collect();
        Estimate::bootstrap(&groups, statistic)
    }

    /// The mean over the tasks of a statistic of each task's runs.
    fn mean(&self, statistic: impl Fn(&Runs) -> Option<f64>) -> Option<Estimate> {
        self.estimate(|tasks| mean(tasks.iter().filter_map(|runs| statistic(runs))))
    }
}

fn total(runs: &Runs, operator: Operator, figure: Figure) -> f64 {
    let all = runs.iter().flat_map(|run| Operator::PAPER.iter().zip(&run.operators));
    all.filter(|&(&of, _)| of == operator).map(|(_, work)| figure(work)).sum()
}

fn whole(runs: &Runs, figure: Figure) -> f64 {
    Operator::PAPER.iter().map(|&operator| total(runs, operator, figure)).sum()
}

fn pairs<T>(items: &[T]) -> impl Iterator<Item = (&T, &T)> {
    items.iter().enumerate().flat_map(|(index, a)| items[..index].iter().map(move |b| (a, b)))
}

fn finite(value: f64) -> Option<f64> {
    value.is_finite().then_some(value)
}
