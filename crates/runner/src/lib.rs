//! ne0's front door in Rust: fit a table or run a task, and then predict, export or report.
//!
//! ```
//! use runner::{Params, Precision, TableSource};
//!
//! # let directory = tempfile::tempdir()?;
//! # std::fs::copy("../../datasets/throws.csv", directory.path().join("throws.csv"))?;
//! # std::env::set_current_dir(&directory)?;
//! let table = TableSource::predicting("distance", "throws.csv")?;
//! let fitted = Params::default().set("max_edges", 30).fit(table)?;
//! assert!(fitted.record.summary().test_rmse < Some(3.0));
//! fitted.predict("throws.csv", std::fs::File::create("predictions.csv")?)?;
//! fitted.export("throws.c", Precision::I16)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The command line and Python go through [`Params::begin`] too, and then drive the run themselves.
//! Its parts can be used alone. An [`Overlay`] lays files and flags over a preset to give
//! [`Settings`]. A [`Source`] names a task, and a [`Problem`] is that task loaded. A [`Run`] is an
//! evolution with all that it takes to save it in a [`Folder`] and open it again, and a [`Record`]
//! is what it has found.
//!
//! ```
//! use runner::{Claim, Folder, Overlay, Problem, Run, Source};
//!
//! # let directory = tempfile::tempdir()?;
//! # let path = directory.path();
//! let mut overlay = Overlay::default();
//! overlay.add_text("my settings", "preset = 'paper'\nstop.generations = 20")?;
//! let seed = 1;
//! let problem = Problem::load(Source::Ant, &overlay.task_settings()?, seed)?;
//! let settings = overlay.settings(&problem.task().spec())?;
//!
//! let mut run = Run::new(problem.description().clone(), settings, seed)?;
//! let record = run.advance(&problem, &mut Claim::new(path, false)?, &|| true, |_| {})?;
//! assert!(path.join("report.html").exists());
//!
//! let reopened = Run::open(&Folder::at(path))?;
//! assert_eq!(reopened.record(None)?.outcome.network, record.outcome.network);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! For a task of your own, start from [`Description::own`], drive [`Run::evolution_mut`] by steps
//! or by ask and tell, and call [`Run::checkpoint_if_due`] and [`Run::save`].

mod catalogue;
mod checkpoint;
mod error;
mod export;
mod fitted;
mod params;
mod results;
mod run;
mod settings;
mod storage;

pub use catalogue::{
    Command, Description, LogSource, Problem, Reading, Source, Subject, TableSource,
};
pub use error::Error;
pub use export::{Companion, Export, cost};
pub use fitted::Fitted;
pub use model::Precision;
pub use params::Params;
pub use results::{
    Baselines, Cells, ClassScores, Comparison, Findings, FrontRow, Log, LogScores, Record,
    Scorecard, SignalScorecard, StreamScores, Summary, TargetScores, learn_prior, page, report,
    transition_matrix, write_report,
};
pub use run::Run;
pub use settings::{
    Effort, LossChoice, Overlay, Preset, Settings, TaskSettings, merged, read_formula,
};
pub use storage::{Claim, FileKind, Folder, read_prior, write_output, write_prior};
