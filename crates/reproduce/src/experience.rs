//! What a prior is worth: one learned on the other tasks, one from earlier seeds of the same task,
//! and one that is wrong, each against none.

use anyhow::{Result, ensure};
use ne0::{Choice, Prior};
use serde::Deserialize;

use crate::{
    comparison,
    lab::{Batch, Lab, Sample},
    output::Output,
    plan::Plan,
};

const ARMS: [&str; 4] = ["other tasks", "same task", "same task, no weights", "wrong prior"];
/// A wrong prior's steps are this many times too large.
const WRONG_STEP: f64 = 10.0;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Experience {
    /// The runs of each task that priors are learned from.
    source_runs: u32,
}

impl Experience {
    pub(crate) fn run(&self, plan: &Plan, lab: &Lab, out: &mut Output) -> Result<()> {
        let plain = plan.batches(&ARMS, lab)?;
        ensure!(plain.len() > 1, "learning from other tasks needs at least two tasks");
        let seeds = plan.spare_seeds(self.source_runs)?;
        let source = |batch: &Batch| Batch { seeds: seeds.clone(), ..batch.clone() };
        let sources = lab.samples(&plain.iter().map(source).collect::<Vec<_>>())?;

        let mut batches = plain.clone();
        for batch in &plain {
            let others = learn(sources.iter().filter(|source| source.task != batch.task));
            let own = learn(sources.iter().filter(|source| source.task == batch.task));
            let wrong = mislead(own.clone());
            let no_weights = Prior { founders: Vec::new(), ..own.clone() };
            for (arm, prior) in ARMS.into_iter().zip([others, own, no_weights, wrong]) {
                batches.push(batch.choosing(arm, &learned(Some(prior)))?);
            }
        }
        out.text(&format!(
            "Priors are learned from {} runs of each task, on seeds from {}. The wrong prior is the \
             task's own with each operator's probability inverted, its steps {WRONG_STEP} times too \
             large and the sign of each initial weight reversed. Where operators are drawn, an arm \
             with a prior also learns their probabilities within the run.",
            self.source_runs, seeds.start
        ));
        comparison::present(plan, &lab.samples(&batches)?, out)
    }
}

pub(crate) fn learn<'a>(samples: impl Iterator<Item = &'a Sample>) -> Prior {
    Prior::learn(samples.flat_map(|sample| &sample.runs).map(|run| &run.outcome))
}

pub(crate) fn mislead(mut prior: Prior) -> Prior {
    for stage in &mut prior.stages {
        stage.odds.values_mut().for_each(|it| *it = 1.0 / it.max(1e-3));
        let total: f64 = stage.odds.values().sum();
        stage.odds.values_mut().for_each(|it| *it /= total);
        stage.steps.values_mut().for_each(|step| *step = (*step * WRONG_STEP).min(1e6));
    }
    let weights = prior.founders.iter_mut().flat_map(|shape| &mut shape.edges);
    weights.for_each(|weight| weight.mean = -weight.mean);
    prior
}

pub(crate) fn learned(prior: Option<Prior>) -> Choice {
    Choice::Learned { floor: Choice::FLOOR, prior }
}
