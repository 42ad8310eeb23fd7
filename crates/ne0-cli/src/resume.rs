//! `ne0 resume`.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::Args;
use runner::{Claim, Error, Folder, Overlay, Problem, Run};

use crate::{
    drive::{Batch, Interruption},
    options::{Changes, Manner, Simulator},
};

/// Go on with a run that was stopped, or give a finished one a larger budget
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Resume {
    /// A run's folder, or that of several runs made with --runs
    run: PathBuf,
    /// Where the run's data file is now, if it has moved (again for a test file)
    #[arg(long, value_name = "FILE")]
    data: Vec<PathBuf>,
    #[command(flatten)]
    simulator: Simulator,
    #[command(flatten)]
    changes: Changes,
    #[command(flatten)]
    manner: Manner,
}

const EXAMPLES: &str = "\
The result is that of a run that never stopped. A budget counts from the run's start, and only the
settings in [stop] may change.

Examples:
  ne0 resume runs/ant-1
  ne0 resume runs/cancer1-1 --evaluations 500000
  ne0 resume runs/motor-1 --command ./motor";

impl Resume {
    pub(crate) fn execute(self) -> Result<()> {
        let mut claim = Claim::existing(&Folder::at(&self.run))?;
        let runs = claim.folder().runs()?;
        let first = if runs[0] == *claim.folder() {
            self.amend(&mut claim)?
        } else {
            for seed in &runs[1..] {
                self.amend(&mut claim.of_seed(seed)?)?;
            }
            self.amend(&mut claim.of_seed(&runs[0])?)?
        };
        Batch { claim, first }.drive(&self.manner, &Interruption::watch()?)
    }

    /// Stores the changes, once they and the data have proved sound.
    fn amend(&self, claim: &mut Claim) -> Result<(Run, Problem)> {
        let mut changes = Overlay::default();
        self.changes.add_to(&mut changes);
        let mut run = Run::resume(claim.folder(), &changes)?;
        run.move_data(&self.data)?;
        self.simulator.command()?.into_iter().try_for_each(|it| run.set_command(it))?;
        let problem = run.problem().map_err(|error| match error {
            Error::Io { .. } => anyhow!("{error}. If the data has moved, name it with --data"),
            other => other.into(),
        })?;
        run.checkpoint_if_due(claim)?;
        Ok((run, problem))
    }
}
