use ann_graph::{Score, TaskError};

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
    /// The task failed, or an operator of the caller's own did.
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
    /// There is no winner, because a noisy task failed the last one on every seed.
    #[error("the winner's last scores were all NaN or infinite, so it has no mean fitness")]
    NoFiniteMean,
    /// After a resume, a stored network does not get the score that it had.
    #[error(
        "the task is not the one that this run began with: a network that scored {} now scores \
         {}. Begin a new run, which can start from this one's network",
        describe(*.stored),
        describe(*.found)
    )]
    TaskChanged {
        /// The score that was stored.
        stored: Score,
        /// The score now.
        found: Score,
    },
    /// A saved state or tally contradicts itself.
    #[error("the saved state is damaged: {0}")]
    Damaged(&'static str),
}

/// Checks of the setting with a given name.
pub(crate) mod check {
    use ann_graph::Activation;

    use super::Error;

    pub(crate) fn that(holds: bool, name: &'static str, problem: &str) -> Result<(), Error> {
        if holds { Ok(()) } else { Err(Error::Setting { name, problem: problem.to_owned() }) }
    }

    pub(crate) fn count(name: &'static str, value: usize, most: usize) -> Result<(), Error> {
        that((1..=most).contains(&value), name, &format!("must be from 1 to {most}"))
    }

    pub(crate) fn amount(name: &'static str, value: f64) -> Result<(), Error> {
        that(value.is_finite() && value >= 0.0, name, "must be a number, 0 or more")
    }

    pub(crate) fn up_to(name: &'static str, value: f64, most: f64) -> Result<(), Error> {
        that((0.0..=most).contains(&value), name, &format!("must be from 0 to {most}"))
    }

    pub(crate) fn step(name: &'static str, value: f32) -> Result<(), Error> {
        that((1e-6..=1e6).contains(&value), name, "must be from 1e-6 to 1e6")
    }

    pub(crate) fn activation(name: &'static str, value: Activation) -> Result<(), Error> {
        let problem = "cannot be identity, which is for inputs; use linear";
        that(value != Activation::Identity, name, problem)?;
        that(
            !value.is_state(),
            name,
            "cannot be a state; the operators add-state and delay add those",
        )
    }
}

fn describe(Score { fitness, solved }: Score) -> String {
    if solved { format!("{fitness} (solved)") } else { fitness.to_string() }
}
