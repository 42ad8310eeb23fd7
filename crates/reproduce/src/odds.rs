//! What learned odds are worth: the cost of the same quality with equal odds, with fixed ones, with
//! those learned within the run, and with a prior from other tasks.

use analysis::{Estimate, geometric_mean, quantile};
use anyhow::{Result, ensure};
use ne0::{Choice, Prior};
use report::{Axis, Chart, Table as Figures};
use serde::Deserialize;
use toml::{Table, Value};

use crate::{
    claim::{Claim, Rule, interval},
    experience::{learn, mislead, with_prior},
    lab::{Batch, Lab, Sample},
    output::Output,
    plan::{FIRST_REPORTED_SEED, FIRST_SPARE_SEED},
};

const ARMS: [&str; 5] = ["Equal", "Best fixed", "Within the run", "With a prior", "Wrong prior"];
const EQUAL: usize = 0;
const WITHIN: usize = 2;
const PRIOR: usize = 3;
const WRONG: usize = 4;
/// A table's target lies this far from the founders' merit to the usual last one under equal odds.
const TARGET: f64 = 0.9;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Odds {
    groups: Vec<Group>,
}

/// Tasks that share a search and its operators.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Group {
    name: String,
    tasks: Vec<String>,
    runs: usize,
    /// The tasks that priors are learned from, and fixed odds are chosen on. A task never serves itself.
    sources: Vec<String>,
    source_runs: u32,
    /// The candidates for fixed odds. Each has a number from 0.1 to 1.1 for each operator.
    fixed: Vec<Vec<f64>>,
    #[serde(default)]
    settings: Table,
}

/// One task's costs, by arm and then by run.
struct Costs {
    task: String,
    arms: Vec<Vec<f64>>,
}

impl Odds {
    pub(crate) fn run(&self, lab: &Lab, out: &mut Output) -> Result<()> {
        out.text(&format!(
            "A run's cost is the work of training until its merit has come {:.0}% of the way to where \
             equal odds usually end, or else its evaluations until it solves the task. One that never \
             gets there counts twice. A figure is how many times less an arm costs than equal odds, as a \
             geometric mean. Over several tasks, its interval is Student's across those.",
            100.0 * TARGET
        ));
        let mut all = Vec::new();
        for group in &self.groups {
            let costs = group.run(lab, out)?;
            let mut table = Figures::new(["Task"].iter().chain(&ARMS[1..]).copied());
            let single = costs.iter().map(|it| (&it.task[..], std::slice::from_ref(it)));
            for (name, costs) in single.chain([("All", &costs[..])]) {
                let figures = (1..ARMS.len()).map(|arm| interval(speed(costs, arm, EQUAL)));
                table.row([name.to_owned()].into_iter().chain(figures));
            }
            out.table(&table);
            all.extend(costs);
        }
        let speeds = (1..ARMS.len())
            .map(|arm| speed(&all, arm, EQUAL).map(|it| [it.low, it.value, it.high]));
        let chart = Chart::new(
            "All tasks",
            "Equal odds' cost ÷ the arm's, 95%",
            Axis::categories(&ARMS[1..]),
        );
        out.figures("speed", &[chart.ranges("", speeds).svg()]);

        let mut claim = |claim: &str, costs: &[Costs], [arm, other]: [usize; 2], rule| {
            let scope = if let [only] = costs {
                only.task.clone()
            } else {
                format!("{} tasks", costs.len())
            };
            let statistic =
                format!("Cost of \"{}\" ÷ that of \"{}\", {scope}", ARMS[other], ARMS[arm]);
            out.claim(Claim {
                claim: claim.into(),
                statistic,
                estimate: speed(costs, arm, other),
                rule,
            });
        };
        claim("The best fixed odds beat equal ones", &all, [1, EQUAL], Rule::Above(1.0));
        claim("Learning within a run pays", &all, [WITHIN, EQUAL], Rule::Above(1.0));
        claim("A prior from other tasks adds to that", &all, [PRIOR, WITHIN], Rule::Above(1.0));
        claim("Together they pay", &all, [PRIOR, EQUAL], Rule::Above(1.0));
        claim("Together they save a factor of 1.3", &all, [PRIOR, EQUAL], Rule::Above(1.3));
        claim("A wrong prior costs at most 25%", &all, [WITHIN, WRONG], Rule::Below(1.25));
        let harm = |costs: &&[Costs]| speed(costs, WITHIN, WRONG).map_or(0.0, |it| it.low);
        if let Some(worst) = all.chunks(1).max_by(|a, b| harm(a).total_cmp(&harm(b))) {
            claim(
                "The same, on the task where it most surely costs",
                worst,
                [WITHIN, WRONG],
                Rule::Below(1.25),
            );
        }
        Ok(())
    }
}

impl Group {
    fn run(&self, lab: &Lab, out: &mut Output) -> Result<Vec<Costs>> {
        ensure!(
            self.runs > 0
                && self.source_runs > 0
                && self.sources.len() > 1
                && !self.fixed.is_empty(),
            "the group `{}` needs runs, two sources, and a candidate for fixed odds",
            self.name
        );
        let batch = |task: &String, first: u64, runs: u64| Batch {
            arm: String::new(),
            task: task.clone(),
            settings: vec![self.settings.clone()],
            step_budget: None,
            seeds: first..first + runs,
        };
        // Odds are learned where all operators had the same chance.
        let candidates = Vec::from_iter(
            [choice(Choice::Uniform)].into_iter().chain(self.fixed.iter().map(|it| fixed(it))),
        );
        let candidates = candidates.into_iter().collect::<Result<Vec<_>>>()?;
        let variants = |task| {
            let plain = batch(task, FIRST_SPARE_SEED, self.source_runs.into());
            candidates.iter().map(move |settings| plain.variant("source", settings.clone()))
        };
        let sources = lab.samples(&Vec::from_iter(self.sources.iter().flat_map(variants)))?;
        let sources = Vec::from_iter(sources.chunks(candidates.len()));
        let prior =
            |of: &[&[Sample]]| Prior { founders: Vec::new(), ..learn(of.iter().map(|it| &it[0])) };
        let best = |of: &[&[Sample]]| {
            let costs = Vec::from_iter(of.iter().map(|it| Costs::of(it)));
            let speed = |&arm: &usize| speed(&costs, arm, EQUAL).map_or(0.0, |it| it.value);
            (1..candidates.len()).max_by(|a, b| speed(a).total_cmp(&speed(b))).unwrap_or(1)
        };

        out.heading(&self.name);
        out.text(&format!(
            "{} runs of each arm. On all {} sources the best fixed odds are {:?}.",
            lab.runs(self.runs),
            sources.len(),
            self.fixed[best(&sources) - 1]
        ));
        let mut costs = Vec::new();
        for task in &self.tasks {
            let others = Vec::from_iter(sources.iter().copied().filter(|it| it[0].task != *task));
            let (plain, prior) = (
                batch(task, FIRST_REPORTED_SEED.into(), lab.runs(self.runs) as u64),
                prior(&others),
            );
            let settings = [
                candidates[EQUAL].clone(),
                candidates[best(&others)].clone(),
                choice(Choice::Learned { floor: Choice::FLOOR, prior: None })?,
                with_prior(&prior)?,
                with_prior(&mislead(prior))?,
            ];
            let arms =
                ARMS.into_iter().zip(settings).map(|(arm, settings)| plain.variant(arm, settings));
            costs.push(Costs::of(&lab.samples(&Vec::from_iter(arms))?));
        }
        out.file(
            &format!("prior-{}.toml", self.name),
            toml::to_string(&with_prior(&prior(&sources))?)?,
        );
        Ok(costs)
    }
}

impl Costs {
    /// The first arm has equal odds.
    fn of(arms: &[Sample]) -> Self {
        let traces = arms[EQUAL].traces.iter();
        let (first, last): (Vec<f64>, Vec<f64>) =
            traces.filter_map(|it| Some((it.first()?.1, it.last()?.1))).unzip();
        let ends = quantile(&first, 0.5).zip(quantile(&last, 0.5));
        let target = ends.map_or(0.0, |(first, last)| first + TARGET * (last - first));
        let costs = |sample: &Sample| {
            let runs = sample.runs.iter().map(|run| &run.outcome).zip(&sample.traces);
            Vec::from_iter(runs.map(|(outcome, trace)| match trace.last() {
                Some(last) => {
                    trace.iter().find(|it| it.1 >= target).map_or(2.0 * last.0, |it| it.0)
                }
                None => outcome.evaluations as f64 * if outcome.solved { 1.0 } else { 2.0 },
            }))
        };
        Self { task: arms[EQUAL].task.clone(), arms: arms.iter().map(costs).collect() }
    }
}

/// How many times less `arm` costs than `other`.
fn speed(tasks: &[Costs], arm: usize, other: usize) -> Option<Estimate> {
    let by_seed =
        |it: &Costs| Vec::from_iter(it.arms[other].iter().zip(&it.arms[arm]).map(|(a, b)| a / b));
    match tasks {
        [only] => Estimate::geometric_mean(&by_seed(only)),
        _ => Estimate::geometric_mean(&Vec::from_iter(
            tasks.iter().filter_map(|it| geometric_mean(by_seed(it))),
        )),
    }
}

/// As Algorithm 2 with equal rows. It adds 0.1 to each cell.
fn fixed(odds: &[f64]) -> Result<Table> {
    let row = Vec::from_iter(odds.iter().map(|odds| (odds - 0.1).clamp(0.0, 1.0)));
    choice(Choice::Transitions { matrix: vec![row; odds.len()] })
}

fn choice(choice: Choice) -> Result<Table> {
    Ok(Table::from_iter([("choice".into(), Value::try_from(choice)?)]))
}
