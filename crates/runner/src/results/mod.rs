//! What a run has found, as figures, tables and a report.

mod comparison;
mod experience;
mod findings;
mod front;
mod logs;
mod page;
mod record;

pub use comparison::compare;
pub use experience::{learn_prior, transition_matrix};
pub use findings::{Baselines, Findings};
pub use front::FrontRow;
pub use logs::{Cells, Log};
pub use page::{report, write_report};
pub use record::{Record, Summary};
