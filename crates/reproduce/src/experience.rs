//! What a prior is worth: one from earlier seeds of the same task, and one that is wrong, each against none.

use anyhow::{Result, ensure};
use serde::Deserialize;
use toml::{Table, Value};

use crate::{
    comparison,
    lab::{Batch, Lab},
    output::Output,
    plan::Plan,
};

const ARMS: [&str; 2] = ["same task", "wrong prior"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Experience {
    /// The runs of each task that priors are learned from.
    source_runs: u32,
}

impl Experience {
    pub(crate) fn run(&self, plan: &Plan, lab: &Lab, out: &mut Output) -> Result<()> {
        let plain = plan.batches(&ARMS, lab)?;
        let seeds = plan.spare_seeds(self.source_runs)?;
        let source = |batch: &Batch| Batch { seeds: seeds.clone(), ..batch.clone() };
        let sources = lab.samples(&plain.iter().map(source).collect::<Vec<_>>())?;

        let mut batches = plain.clone();
        for (batch, source) in plain.iter().zip(sources) {
            let own = runner::learn_prior(&source.runs);
            ensure!(!own.founders.is_empty(), "{} is a data set, which gives no prior", batch.task);
            let mut wrong = own.clone();
            let weights = wrong.founders.iter_mut().flat_map(|shape| &mut shape.edges);
            weights.for_each(|weight| weight.mean = -weight.mean);
            for (arm, prior) in ARMS.into_iter().zip([own, wrong]) {
                let settings = Table::from_iter([("prior".into(), Value::try_from(prior)?)]);
                batches.push(batch.variant(arm, settings));
            }
        }
        out.text(&format!(
            "Priors are learned from {} runs of each task, on seeds from {}. The wrong prior has the \
             sign of each weight reversed.",
            self.source_runs, seeds.start
        ));
        comparison::present(plan, &lab.samples(&batches)?, out)
    }
}
