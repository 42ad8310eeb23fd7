//! Taking saved runs to their end: threads and signals.

use std::{
    collections::BTreeMap,
    fmt,
    path::PathBuf,
    process::ExitCode,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
        mpsc,
    },
};

use anyhow::Result;
use runner::{Claim, Problem, Run, Source, write_report};
use signal_hook::{
    consts::{SIGINT, SIGTERM},
    flag,
};

use crate::{console, options::Manner, print, progress::Progress};

/// Turns Ctrl-C and SIGTERM into a request to stop and save. Before it is set up, while data is
/// still being read, they end the process at once.
pub(crate) struct Interruption(Arc<AtomicUsize>);

impl Interruption {
    pub(crate) fn watch() -> Result<Self> {
        let received = Arc::default();
        for signal in [SIGINT, SIGTERM] {
            flag::register_usize(signal, Arc::clone(&received), signal as usize)?;
        }
        Ok(Self(received))
    }

    /// Gives up runs that have stored nothing yet, if a signal has come.
    pub(crate) fn check(&self) -> Result<(), Interrupted> {
        self.signal().map_or(Ok(()), |signal| {
            Err(Interrupted { signal, folder: None, needs_command: false })
        })
    }

    fn signal(&self) -> Option<u8> {
        Some(self.0.load(Relaxed) as u8).filter(|&signal| signal != 0)
    }
}

/// A signal stopped the runs.
#[derive(Debug)]
pub(crate) struct Interrupted {
    signal: u8,
    /// Where they were saved.
    folder: Option<PathBuf>,
    needs_command: bool,
}

impl Interrupted {
    /// As a shell reports a process that the signal ended.
    pub(crate) fn exit_code(&self) -> ExitCode {
        ExitCode::from(128 + self.signal)
    }
}

impl fmt::Display for Interrupted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(folder) = &self.folder else {
            return write!(f, "Interrupted before anything was stored.");
        };
        let path = folder.display().to_string();
        let plain = path.chars().all(|c| c.is_alphanumeric() || "/\\._-:".contains(c));
        let path = if plain { path } else { format!("'{}'", path.replace('\'', r"'\''")) };
        write!(f, "Interrupted and saved. To go on: ne0 resume {path}")?;
        f.write_str(if self.needs_command { " --command PROGRAM" } else { "" })
    }
}

impl std::error::Error for Interrupted {}

/// Runs that each have a checkpoint.
pub(crate) struct Batch {
    /// On the one run's folder, or on the parent of several.
    pub(crate) claim: Claim,
    /// Loaded already. The others are loaded when their turn comes, which bounds the memory.
    pub(crate) first: (Run, Problem),
}

impl Batch {
    /// One run may spread over the threads; several get one thread each. Results are printed in
    /// the order of the seeds.
    pub(crate) fn drive(self, manner: &Manner, interruption: &Interruption) -> Result<()> {
        let Self { mut claim, first } = self;
        let folder = claim.folder().clone();
        let runs = folder.runs()?;
        let is_parent = runs[0] != folder;
        let (parent, mut own_claim) =
            if is_parent { (Some(&claim), None) } else { (None, Some(&mut claim)) };
        let (progress, failed) = (Progress::new(runs.len()), AtomicBool::new(false));
        let go_on = || interruption.signal().is_none() && !failed.load(Relaxed);
        // A resumed run has been through this before, and has no roles.
        let reading = first.1.reading().filter(|it| !it.column_roles.is_empty()).cloned();
        let source = first.0.description().source.clone();
        let needs_command = matches!(source, Source::Command(_));
        let open = |folder| {
            let mut run = Run::open(folder)?;
            if let Source::Command(command) = &source {
                run.set_command(command.clone())?;
            }
            run.problem().map(|it| (run, it))
        };
        let finish = |folder, claim: Option<&mut Claim>, loaded: Option<(Run, Problem)>| {
            if loaded.is_none() && !go_on() {
                return anyhow::Ok(None);
            }
            let claim = match (claim, parent) {
                (Some(claim), _) => claim,
                (None, Some(parent)) => &mut parent.of_seed(folder)?,
                (None, None) => return Ok(None),
            };
            let (mut run, problem) = match loaded {
                Some(loaded) => loaded,
                None => open(folder)?,
            };
            run.evolution_mut().set_parallel(runs.len() == 1);
            let mut share = progress.share();
            Ok(Some(run.advance(&problem, claim, &go_on, |evolution| share.update(evolution))?))
        };

        let mut records = Vec::new();
        manner.pool()?.in_place_scope_fifo(|scope| {
            let (sender, results) = mpsc::channel();
            let mut first = Some(first);
            for (index, folder) in runs.iter().enumerate() {
                let (sender, claim, loaded) = (sender.clone(), own_claim.take(), first.take());
                scope
                    .spawn_fifo(move |_| drop(sender.send((index, finish(folder, claim, loaded)))));
            }
            drop(sender);
            let (mut waiting, mut next) = (BTreeMap::new(), 0);
            let printed = results.into_iter().try_for_each(|(index, result)| {
                waiting.insert(index, result?);
                while let Some(finished) = waiting.remove(&next) {
                    next += 1;
                    if let Some(record) = finished {
                        progress.suspend(|| print::run(&record, manner.json))?;
                        records.push(record);
                    }
                }
                anyhow::Ok(())
            });
            printed.inspect_err(|_| failed.store(true, Relaxed))
        }).inspect_err(|_| {
            if needs_command {
                let path = folder.path().display();
                console::aside(format_args!("The best so far is in {path}. `ne0 resume` goes on from there, given --command."));
            }
        })?;
        drop(progress);

        if let Some(parent) = parent {
            parent.check_place()?;
            write_report(&records, &folder.report(), false)?;
        }
        print::closing(&records, reading.as_ref(), &folder, !is_parent, manner.json);
        let finished = records.iter().filter(|record| record.outcome.stopped.is_some()).count();
        match interruption.signal().filter(|_| finished < runs.len()) {
            Some(signal) => {
                Err(Interrupted { signal, folder: Some(folder.path().into()), needs_command }
                    .into())
            }
            None => Ok(()),
        }
    }
}
