//! What a run has found, as figures, tables and a report.

mod comparison;
mod dynamics;
mod episodes;
mod evaluated;
mod experience;
mod explanation;
mod findings;
mod front;
mod logs;
mod page;
mod record;
mod scorecard;
mod signals;
mod stepping;
mod summary;
mod variants;

pub use comparison::Comparison;
pub use dynamics::{LogScores, TargetScores};
pub(crate) use evaluated::Evaluated;
pub use experience::{learn_prior, transition_matrix};
pub use findings::{Baselines, Findings};
pub use front::FrontRow;
pub use logs::{Cells, Log};
pub use page::{page, report, write_report};
pub use record::Record;
pub use scorecard::Scorecard;
pub use signals::{ClassScores, SignalScorecard, StreamScores};
pub use summary::Summary;
