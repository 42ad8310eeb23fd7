//! `ne0 run`, and the setting up of any new run.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Args;
use runner::{Claim, Source};

use crate::{
    console,
    drive::{Batch, Interruption},
    options::{Options, Simulator},
};

/// Evolve a network for a built-in task, a Proben1 file or a simulator of your own
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Start {
    /// xor, ant, double-pole, double-pole-no-velocity, a Proben1 name such as cancer1, or a .dt file
    #[arg(required_unless_present = "command", conflicts_with_all = ["shell", "timeout"])]
    task: Option<String>,
    #[command(flatten)]
    simulator: Simulator,
    /// Let the controller keep a state through an episode, as integral action needs
    #[arg(long, requires = "command", conflicts_with = "task", help_heading = "Simulator")]
    memory: bool,
    /// Look for the best controller that fails on at most this share of episodes, such as 0.005
    #[arg(
        long,
        value_name = "SHARE",
        requires = "command",
        conflicts_with = "task",
        help_heading = "Simulator"
    )]
    max_failures: Option<f64>,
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
  ne0 run ant --start runs/ant-1 --prior prior.json
  ne0 run --command 'python3 oven.py' --memory --steps 500000";

impl Start {
    pub(crate) fn execute(mut self) -> Result<()> {
        self.options
            .changes
            .set
            .extend(self.max_failures.map(|it| ("max_failures".into(), it.into())));
        let task = self.task.unwrap_or_default();
        let source = match self.simulator.command()? {
            Some(_) if !task.is_empty() => {
                bail!(
                    "--command takes a program and its arguments in one pair of quotes, and no task"
                )
            }
            Some(mut command) => {
                command.memory = self.memory;
                Source::Command(command)
            }
            None => match Source::named(&task, &self.data_dir) {
                Err(_) if Path::new(&task).is_file() => bail!(
                    "{task} is no task. `ne0 fit` takes a table or a log, and --command a simulator"
                ),
                source => source?,
            },
        };
        start(source, &self.options)
    }
}

/// Takes the first run as far as a winner, then stores it together with every other seed's first
/// checkpoint, and runs them all. Until then the folder's earlier run stays as it is.
pub(crate) fn start(source: Source, options: &Options) -> Result<()> {
    let last_seed = options.seed.checked_add(options.runs.unwrap_or(1) - 1);
    let last_seed = last_seed.context("--seed and --runs go past the largest seed")?;
    let (params, files, subject) = (options.params()?, source.files(), source.into());
    let prepare = |seed| params.clone().seed(seed).begin(&subject);
    let pool = options.manner.pool()?;
    let (mut run, problem) = pool.install(|| prepare(options.seed))?;
    let problem = problem.context("the task cannot be loaded")?;
    run.idle_prior().iter().for_each(|it| console::aside(format_args!("note: {it}")));

    let mut claim = match &options.out {
        Some(path) => Claim::new(path, options.force)?,
        None => Claim::fresh(Path::new("runs"), &run.description().name)?,
    };
    claim.check_spares(&files)?;
    if params.start.is_some() && problem.reading().is_some() {
        console::aside(
            "note: if the starting network learned from this run's test rows, the test score will flatter it",
        );
    }
    pool.install(|| run.find_winner(&problem))?;
    let interruption = Interruption::watch()?;
    if options.runs.is_some() {
        let others = (options.seed..=last_seed).skip(1).map(|seed| {
            interruption.check()?;
            Ok(prepare(seed)?.0)
        });
        run.store_with::<anyhow::Error>(others, &mut claim)?;
    } else {
        run.checkpoint_if_due(&mut claim)?;
    }
    Batch { claim, first: (run, problem) }.drive(&options.manner, &interruption)
}
