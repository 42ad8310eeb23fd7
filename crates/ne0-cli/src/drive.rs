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
use rayon::ThreadPoolBuilder;
use runner::{Folder, Problem, Record, Run, write_report};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::{options::Manner, print, progress::Progress};

/// Turns Ctrl-C and SIGTERM into a request to stop after the generation.
pub(crate) struct Interruption(Arc<AtomicUsize>);

impl Interruption {
    pub(crate) fn watch() -> Result<Self> {
        let received = Arc::default();
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register_usize(signal, Arc::clone(&received), signal as usize)?;
        }
        Ok(Self(received))
    }

    fn signal(&self) -> Option<u8> {
        Some(self.0.load(Relaxed) as u8).filter(|&signal| signal != 0)
    }
}

/// A signal stopped the runs in this folder.
#[derive(Debug)]
pub(crate) struct Interrupted {
    signal: u8,
    folder: PathBuf,
}

impl Interrupted {
    /// As a shell reports a process that the signal ended.
    pub(crate) fn exit_code(&self) -> ExitCode {
        ExitCode::from(128 + self.signal)
    }
}

impl fmt::Display for Interrupted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.folder.display().to_string();
        let plain = path.chars().all(|c| c.is_alphanumeric() || "/\\._-:".contains(c));
        let path = if plain { path } else { format!("'{}'", path.replace('\'', r"'\''")) };
        write!(f, "Interrupted and saved. To go on: ne0 resume {path}")
    }
}

impl std::error::Error for Interrupted {}

/// Runs that each have a checkpoint.
pub(crate) struct Batch {
    /// The one run's folder, or the parent of several.
    pub(crate) folder: Folder,
    pub(crate) runs: Vec<Folder>,
    /// Loaded already. The others are loaded when their turn comes, which bounds the memory.
    pub(crate) first_problem: Problem,
}

impl Batch {
    /// One run may spread over the threads; several get one thread each. Results are printed in
    /// the order of the seeds.
    pub(crate) fn drive(self, manner: &Manner, interruption: &Interruption) -> Result<()> {
        let Self { folder, runs, first_problem } = self;
        let pool =
            ThreadPoolBuilder::new().num_threads(manner.threads.map_or(0, usize::from)).build()?;
        let (progress, failed) = (Progress::new(runs.len()), AtomicBool::new(false));
        let go_on = || interruption.signal().is_none() && !failed.load(Relaxed);
        let finish = |folder: &Folder, problem: Option<Problem>| -> Result<Option<Record>> {
            if problem.is_none() && !go_on() {
                return Ok(None);
            }
            let mut run = Run::open(folder)?;
            let problem = problem.map_or_else(|| run.problem(), Ok)?;
            run.evolution_mut().set_parallel(runs.len() == 1);
            let mut share = progress.share(&run);
            let record = run.advance(&problem, folder, |state| {
                share.update(state);
                go_on()
            })?;
            Ok(Some(record))
        };

        let mut records = Vec::new();
        pool.in_place_scope_fifo(|scope| {
            let (sender, results) = mpsc::channel();
            let mut first_problem = Some(first_problem);
            for (index, folder) in runs.iter().enumerate() {
                let (sender, problem) = (sender.clone(), first_problem.take());
                scope.spawn_fifo(move |_| drop(sender.send((index, finish(folder, problem)))));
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
        })?;
        drop(progress);

        let is_parent = runs[0] != folder;
        if is_parent {
            write_report(&records, &folder.report())?;
        }
        print::closing(
            &records,
            (!is_parent).then(|| folder.model()),
            &folder.report(),
            manner.json,
        )?;
        let finished = records.iter().filter(|record| record.outcome.stopped.is_some()).count();
        match interruption.signal().filter(|_| finished < runs.len()) {
            Some(signal) => Err(Interrupted { signal, folder: folder.path().into() }.into()),
            None => Ok(()),
        }
    }
}
