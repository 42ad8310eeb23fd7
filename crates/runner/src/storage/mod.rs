//! Runs and outputs on disk.
//!
//! ne0 removes or overwrites only what it recognises as its own ([`FileKind`]), and writes to a
//! run's folder only while it holds the folder's lock ([`Claim`]).

mod claim;
pub(crate) mod files;
mod folder;
mod kind;
mod lock;
mod prior;

pub use claim::Claim;
pub use files::write_output;
pub use folder::Folder;
pub(crate) use folder::{
    CHECKPOINT, CONFIG, HISTORY, LINEAGE, MODEL, REPORT, RunFile, TEST_PREDICTIONS,
};
pub(crate) use kind::CHECKPOINT_MAGIC;
pub use kind::FileKind;
pub use prior::{read_prior, write_prior};
