//! `ne0 run`, and the setting up of any new run.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use clap::Args;
use model::Model;
use ne0::Choice;
use runner::{Error, Folder, Problem, Run, Source, read_prior, transition_matrix};

use crate::{
    drive::{Batch, Interruption},
    explain,
    options::Options,
    saved,
};

/// Evolve a network for a built-in task or a Proben1 file
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Start {
    /// xor, ant, double-pole, double-pole-no-velocity, a Proben1 name such as cancer1, or a .dt file
    task: String,
    /// Where Proben1 names are looked up
    #[arg(long, value_name = "DIR", default_value = "datasets")]
    data_dir: PathBuf,
    #[command(flatten)]
    options: Options,
}

const EXAMPLES: &str = "\
Examples:
  ne0 run ant
  ne0 run cancer1 --preset paper --runs 10 --json
  ne0 run double-pole --set task.force_rule=library --generations 500
  ne0 run xor --weight-mutation 'WEIGHT + RAND * RAND'
  ne0 run ant --start runs/ant-1 --prior prior.json";

impl Start {
    pub(crate) fn execute(self) -> Result<()> {
        start(&Source::named(&self.task, &self.data_dir)?, &self.options)
    }
}

/// Gives every seed its folder and first checkpoint, so that a resume knows them all, and then
/// runs them. No folder is made or cleared before the first run has proved sound.
pub(crate) fn start(source: &Source, options: &Options) -> Result<()> {
    let last_seed = options.seed.checked_add(options.runs.unwrap_or(1) - 1);
    let last_seed = last_seed.context("--seed and --runs go past the largest seed")?;
    let overlay = options.overlay()?;
    let task_settings = overlay.task_settings()?;
    let prior = options.prior.as_deref().map(read_prior).transpose()?;
    let earlier = saved::records(&options.transitions, |_| None)?;
    let model = options.start.as_deref().map(saved::model).transpose()?;

    let prepare = |seed| -> Result<(Run, Problem)> {
        let problem = Problem::load(source.clone(), &task_settings, seed)?;
        let mut settings = overlay.settings(&problem.task().spec())?;
        if let Some(prior) = &prior {
            settings.set_prior(prior.clone())?;
        }
        if !earlier.is_empty() {
            let matrix = transition_matrix(&earlier, &settings.engine.operators);
            settings.engine.choice = Choice::Transitions { matrix };
        }
        let mut run = Run::new(problem.description().clone(), settings, seed)?;
        if let Some(model) = &model {
            start_from(&mut run, model).context("--start")?;
        }
        Ok((run, problem))
    };
    let (mut run, problem) = prepare(options.seed)?;

    let interruption = Interruption::watch()?;
    let folder = make_folder(options, source, &run.description().name)?;
    if let Some(reading) = problem.reading() {
        let columns = explain::columns(reading);
        if options.manner.json {
            eprintln!("{columns}")
        } else {
            println!("{columns}")
        }
        explain::notes(reading).iter().for_each(|note| eprintln!("note: {note}"));
    }
    let mut runs = Vec::new();
    for seed in options.seed..=last_seed {
        if seed > options.seed {
            run = prepare(seed)?.0;
        }
        let own =
            if options.runs.is_some() { folder.create_for_seed(seed)? } else { folder.clone() };
        run.checkpoint_if_due(&own)?;
        runs.push(own);
    }
    Batch { folder, runs, first_problem: problem }.drive(&options.manner, &interruption)
}

fn start_from(run: &mut Run, model: &Model) -> Result<()> {
    run.evolution_mut().start_from(model.network().clone())?;
    if model.coding().inputs != run.description().coding.inputs {
        eprintln!(
            "note: the starting network learned from other rows or otherwise coded inputs. If \
             it saw this run's test rows, the test score will flatter it"
        );
    }
    Ok(())
}

fn make_folder(options: &Options, source: &Source, name: &str) -> Result<Folder> {
    let Some(path) = &options.out else { return Ok(Folder::fresh(Path::new("runs"), name)?) };
    Folder::at(path).check_spares(&source.files())?;
    Folder::create(path, options.force).map_err(|error| match error {
        Error::Occupied(_) => {
            anyhow!("{error}. `ne0 resume` goes on with an earlier run, and --force replaces it")
        }
        other => other.into(),
    })
}
