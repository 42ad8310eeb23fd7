//! The kind `odds`: what learned operator probabilities are worth. It compares the cost of the same
//! quality with equal ones, fixed ones, those learned within the run, and a prior from other tasks.

use analysis::{Estimate, geometric_mean, quantile};
use anyhow::{Result, ensure};
use ne0::{Choice, Prior};
use report::{Chart, Table};
use serde::Deserialize;

use crate::{
    claim::{Rule, interval},
    experience::{learn, learned, mislead},
    lab::{Batch, Lab, Sample, choice_settings},
    output::Output,
    plan::{FIRST_REPORTED_SEED, FIRST_SPARE_SEED, MAX_RUNS, seeds},
};

const ARMS: [&str; 5] = ["Equal", "Best fixed", "Within the run", "With a prior", "Wrong prior"];
const EQUAL: usize = 0;
const FIXED: usize = 1;
const WITHIN: usize = 2;
const PRIOR: usize = 3;
const WRONG: usize = 4;
/// The target penalised score: this share of the way from the median first score to the median last
/// one under equal probabilities.
const TARGET: f64 = 0.9;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Probabilities {
    groups: Vec<Group>,
}

/// Tasks that share a search and its operators.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Group {
    name: String,
    tasks: Vec<String>,
    runs: u32,
    /// The tasks that priors are learned from, and fixed probabilities are chosen on. A task is
    /// left out of its own sources.
    sources: Vec<String>,
    source_runs: u32,
    /// The candidates for fixed probabilities. Each has a weight from 0.1 to 1.1 for each operator.
    fixed: Vec<Vec<f64>>,
    #[serde(default)]
    settings: toml::Table,
}

/// One task's costs, by arm and then by run.
struct Costs {
    task: String,
    arms: Vec<Vec<f64>>,
}

impl Probabilities {
    pub(crate) fn run(&self, lab: &Lab, out: &mut Output) -> Result<()> {
        self.groups.iter().try_for_each(|group| group.check(lab))?;
        out.text(&format!(
            "A run's cost is the work of training until its penalised score has come {:.0}% of the way \
             to where equal operator probabilities usually end, or else its evaluations until it solves \
             the task. One that never gets there counts twice. A figure is how many times less an arm \
             costs than equal probabilities, as a geometric mean. Over several tasks, its interval is \
             Student's across those.",
            100.0 * TARGET
        ));
        let mut all = Vec::new();
        for group in &self.groups {
            let costs = group.run(lab, out)?;
            let mut table = Table::new(["Task"].iter().chain(&ARMS[1..]).copied());
            let single = costs.iter().map(|it| (&it.task[..], std::slice::from_ref(it)));
            for (name, costs) in single.chain([("All", &costs[..])]) {
                let figures = (1..ARMS.len()).map(|arm| interval(speed(costs, arm, EQUAL)));
                table.row([name.to_owned()].into_iter().chain(figures));
            }
            out.table(&table);
            all.extend(costs);
        }
        let speeds = (1..ARMS.len()).map(|arm| (ARMS[arm], speed(&all, arm, EQUAL)));
        let label = "Cost with equal probabilities ÷ the arm's, 95%";
        out.figures("speed", &[Chart::intervals("All tasks", label, speeds).svg()]);

        let mut claim = |claim: &str, costs: &[Costs], [arm, other]: [usize; 2], rule| {
            let scope = match costs {
                [only] => only.task.clone(),
                _ => format!("{} tasks", costs.len()),
            };
            let statistic =
                format!("Cost of \"{}\" ÷ that of \"{}\", {scope}", ARMS[other], ARMS[arm]);
            out.claim(claim, &statistic, speed(costs, arm, other), rule);
        };
        let text = "The best fixed probabilities beat equal ones";
        claim(text, &all, [FIXED, EQUAL], Rule::Above(1.0));
        claim("Learning within a run pays", &all, [WITHIN, EQUAL], Rule::Above(1.0));
        claim("A prior from other tasks adds to that", &all, [PRIOR, WITHIN], Rule::Above(1.0));
        claim("Together they pay", &all, [PRIOR, EQUAL], Rule::Above(1.0));
        claim("Together they save a factor of 1.3", &all, [PRIOR, EQUAL], Rule::Above(1.3));
        claim("A wrong prior costs at most 25%", &all, [WITHIN, WRONG], Rule::Below(1.25));
        let harm =
            |costs: &&[Costs]| speed(costs, WITHIN, WRONG).map_or(f64::INFINITY, |it| it.high);
        if let Some(worst) = all.chunks(1).max_by(|a, b| harm(a).total_cmp(&harm(b))) {
            let text = "The same, on the task whose interval reaches highest";
            claim(text, worst, [WITHIN, WRONG], Rule::Below(1.25));
        }
        Ok(())
    }
}

impl Group {
    fn check(&self, lab: &Lab) -> Result<()> {
        let (name, runs) = (&self.name, [self.runs, self.source_runs]);
        let has_runs = runs.iter().all(|runs| (1..=MAX_RUNS).contains(runs));
        ensure!(
            has_runs && self.sources.len() > 1 && !self.fixed.is_empty(),
            "the group `{name}` needs 1 to {MAX_RUNS} runs, two sources, and a candidate in `fixed`"
        );
        let are_in_range = self.fixed.iter().flatten().all(|weight| (0.1..=1.1).contains(weight));
        ensure!(are_in_range, "the group `{name}` has a weight in `fixed` outside 0.1 to 1.1");
        for task in self.tasks.iter().chain(&self.sources) {
            let plain = Batch::new(task, &self.settings, 0..0);
            let arms = self.fixed.iter().map(|it| plain.choosing(ARMS[FIXED], &fixed(it)));
            lab.check(&arms.collect::<Result<Vec<_>>>()?)?;
        }
        Ok(())
    }

    fn run(&self, lab: &Lab, out: &mut Output) -> Result<Vec<Costs>> {
        let runs = lab.runs(self.runs);
        // Priors are learned where all operators had the same chance.
        let mut candidates = vec![Choice::Uniform];
        candidates.extend(self.fixed.iter().map(|it| fixed(it)));
        let variants = self.sources.iter().flat_map(|task| {
            let plain = Batch::new(task, &self.settings, seeds(FIRST_SPARE_SEED, self.source_runs));
            candidates.iter().map(move |choice| plain.choosing("source", choice))
        });
        let sources = lab.samples(&variants.collect::<Result<Vec<_>>>()?)?;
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
            "{runs} runs of each arm. On all {} sources the best fixed probabilities are in the ratio {:?}.",
            sources.len(),
            self.fixed[best(&sources) - 1]
        ));
        let mut costs = Vec::new();
        for task in &self.tasks {
            let others = Vec::from_iter(sources.iter().copied().filter(|it| it[0].task != *task));
            let plain = Batch::new(task, &self.settings, seeds(FIRST_REPORTED_SEED.into(), runs));
            let prior = prior(&others);
            let choices = [
                candidates[EQUAL].clone(),
                candidates[best(&others)].clone(),
                learned(None),
                learned(Some(prior.clone())),
                learned(Some(mislead(prior))),
            ];
            let arms =
                ARMS.into_iter().zip(&choices).map(|(arm, choice)| plain.choosing(arm, choice));
            costs.push(Costs::of(&lab.samples(&arms.collect::<Result<Vec<_>>>()?)?));
        }
        let settings = choice_settings(&learned(Some(prior(&sources))))?;
        out.file(&format!("prior-{}.toml", self.name), toml::to_string(&settings)?);
        Ok(costs)
    }
}

impl Costs {
    /// The first arm has equal probabilities.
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
    let ratios = match tasks {
        [only] => by_seed(only),
        _ => tasks.iter().filter_map(|it| geometric_mean(by_seed(it))).collect(),
    };
    Estimate::geometric_mean(&ratios)
}

/// As Algorithm 2 with equal rows. It adds 0.1 to each cell.
fn fixed(weights: &[f64]) -> Choice {
    let row = Vec::from_iter(weights.iter().map(|weight| (weight - 0.1).min(1.0)));
    Choice::Transitions { matrix: vec![row; weights.len()] }
}
