//! The front door: what a user says of a run, and the run that this makes.

use ann_graph::Spec;
use model::Model;
use ne0::{Choice, Prior, Search};
use toml::Value;

use crate::{Error, Fitted, Overlay, Problem, Record, Run, Settings, Subject, transition_matrix};

/// All that can be said of a new run, beside its task.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Params {
    /// Changes to the preset.
    pub overlay: Overlay,
    /// It fixes every bit of the result. The default is 1.
    pub seed: u64,
    /// What earlier runs have taught.
    pub prior: Option<Prior>,
    /// Earlier runs, by whose transitions the operators are chosen as in the paper's Algorithm 2.
    pub transitions: Vec<Record>,
    /// A model to start from.
    pub start: Option<Model>,
}

impl Default for Params {
    fn default() -> Self {
        let (overlay, prior, transitions, start) = Default::default();
        Self { overlay, seed: 1, prior, transitions, start }
    }
}

impl Params {
    /// Sets the seed.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Changes one key of `config.toml`, such as `max_edges` or `stop.seconds`. Limits that are
    /// set one after another make one budget.
    pub fn set(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.overlay.extend_values("the parameters", [(key.to_owned(), value.into())]);
        self
    }

    /// Runs a task that Rust can score to its end, on rayon's current pool. It writes no file.
    pub fn fit(&self, subject: impl Into<Subject>) -> Result<Fitted, Error> {
        let (run, problem) = self.begin(&subject.into())?;
        Fitted::by(run, problem.ok_or_else(Problem::not_at_hand)?)
    }

    /// A run that has not begun, with its task unless the caller scores that.
    pub fn begin(&self, subject: &Subject) -> Result<(Run, Option<Problem>), Error> {
        let (description, problem) =
            subject.load(&self.overlay.task_settings()?, self.seed, self.start.as_ref())?;
        let settings = self.settings(&description.spec)?;
        let is_guided = matches!(settings.engine.search, Search::Guided(_));
        if problem.as_ref().is_some_and(Problem::is_monotone) && !is_guided {
            let problem = "only the guided search, which is the default, can keep a column increasing or decreasing";
            return Err(Error::Invalid(problem.into()));
        }
        let mut run = Run::new(description, settings, self.seed)?;
        self.start.iter().try_for_each(|model| run.start_from(model))?;
        Ok((run, problem))
    }

    fn settings(&self, spec: &Spec) -> Result<Settings, Error> {
        let mut settings = self.overlay.settings(spec)?;
        if !self.transitions.is_empty() {
            // Algorithm 2 chooses among the mutations of a population.
            if let Search::Covariance(_) = settings.engine.search {
                if self.overlay.names_search() {
                    let problem = "transitions choose among mutations, which the covariance search \
                                   does not make; set `search` to tournament, or leave it out";
                    return Err(Error::Invalid(problem.into()));
                }
                let mut overlay = self.overlay.clone();
                overlay.add_values("the transitions", [("search".into(), "tournament".into())]);
                settings = overlay.settings(spec)?;
            }
            let matrix = transition_matrix(&self.transitions, &settings.engine.operators);
            settings.engine.choice = Choice::Transitions { matrix };
        }
        self.prior.iter().try_for_each(|prior| settings.set_prior(prior.clone()))?;
        Ok(settings)
    }
}
