use ann_graph::TaskError;

/// Why a run could not start or go on. After any of these, what was found so far is kept.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is out of range, or does not fit the task or the saved state.
    #[error("the setting `{name}` {problem}")]
    Setting {
        /// Its key in a config file.
        name: &'static str,
        /// What is wrong with it.
        problem: String,
    },
    /// A network does not fit the task.
    #[error(transparent)]
    Network(#[from] ann_graph::Error),
    /// The task failed.
    #[error(transparent)]
    Task(TaskError),
    /// `tell` was not given one score for each candidate.
    #[error("{asked} candidates were asked for, but {told} scores were told")]
    ScoreCount {
        /// Candidates.
        asked: usize,
        /// Scores.
        told: usize,
    },
    /// There is no winner, because nothing has been scored yet.
    #[error("no network has been scored yet")]
    NotStarted,
    /// There is no winner, because no fitness was a finite number.
    #[error("all {0} scores were NaN or infinite")]
    NoFiniteScore(u64),
    /// A saved state or tally contradicts itself.
    #[error("the saved state is damaged: {0}")]
    Damaged(&'static str),
}

impl Error {
    pub(crate) fn unless(holds: bool, name: &'static str, problem: &str) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(Self::Setting { name, problem: problem.to_owned() }) }
    }
}
