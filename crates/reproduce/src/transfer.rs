//! Section 5.4.1 of Tsoy 2012: Algorithm 2 with the matrix of a run that solved the task, against
//! random choice on the same seeds.

use std::slice;

use anyhow::{Result, ensure};
use ne0::Choice;
use runner::transition_matrix;
use serde::Deserialize;
use toml::{Table, Value};

use crate::{
    comparison,
    lab::{Batch, Lab},
    output::Output,
    plan::{Arm, Plan},
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Transfer {
    /// How the earlier runs are made.
    source: Arm,
    /// How many of them. Each that solves its task gives one matrix.
    source_runs: u32,
    /// What the arms that use Algorithm 2 are called.
    label: String,
}

impl Transfer {
    pub(crate) fn run(&self, plan: &Plan, lab: &Lab, out: &mut Output) -> Result<()> {
        let random = plan.batches(&[&self.label], lab)?;
        lab.check(&random)?;

        let sources = plan.batches_of(&self.source, plan.spare_seeds(self.source_runs)?)?;
        let (mut choices, mut maps) = (Vec::new(), Vec::new());
        for mut source in lab.samples(&sources)? {
            source.runs.retain(|run| run.outcome.solved);
            let task = &source.task;
            ensure!(!source.runs.is_empty(), "no source run solved {task}; raise `source_runs`");
            let title = format!("{task}: mean of the matrices (%)");
            maps.push(runner::report(&source.runs)?.transition_map(&title));
            for run in &source.runs {
                let matrix =
                    transition_matrix(slice::from_ref(run), &run.settings.engine.operators);
                let choice = Value::try_from(Choice::Transitions { matrix })?;
                choices.push((task.clone(), Table::from_iter([("choice".into(), choice)])));
            }
        }
        out.text(&format!(
            "{} earlier runs solved their task. The runs with Algorithm 2 take their matrices in \
             turn, so the result does not rest on one matrix. The first is saved as matrix.toml, \
             which `ne0 run --preset paper --config` accepts.",
            choices.len()
        ));
        out.file("matrix.toml", toml::to_string(&choices[0].1)?);
        out.figures("matrices", &maps);

        let mut samples = lab.samples(&random)?;
        for batch in &random {
            let single = |(seed, choice): (u64, &Table)| Batch {
                seeds: seed..seed + 1,
                ..batch.variant(&self.label, choice.clone())
            };
            // A task that was no source takes the matrices of all that were.
            let has_own = choices.iter().any(|(task, _)| *task == batch.task);
            let own = choices.iter().filter(|it| !has_own || it.0 == batch.task).map(|it| &it.1);
            let singles: Vec<Batch> = batch.seeds.clone().zip(own.cycle()).map(single).collect();
            samples.extend(lab.samples(&singles)?.into_iter().reduce(|mut all, one| {
                all.runs.extend(one.runs);
                all.work.extend(one.work);
                all
            }));
        }
        comparison::present(plan, &samples, out)
    }
}
