//! All that a run can be told, and its form in `config.toml`.

mod keys;
mod layer;
mod overlay;

use std::{collections::BTreeMap, path::Path, sync::Arc};

use ann_graph::Spec;
use gp_mutator::Formula;
use ne0::{Config, Evolution, Operator, Prior};
use serde::{Deserialize, Serialize};
use tasks::{Ant, DoublePole, ForceRule, Loss, Splits};

pub use self::{layer::merged, overlay::Overlay};
use crate::{Error, storage::files};

/// The version of `config.toml`.
const FORMAT: u32 = 3;

/// The settings that others are laid over.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Preset {
    /// [`Config::adaptive`], with standardised inputs and the loss that suits the targets.
    #[default]
    Adaptive,
    /// [`Config::paper`], with raw inputs and squared error.
    Paper,
}

/// How much time and room a fit of a table takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effort {
    /// One search, for a small model.
    #[default]
    Normal,
    /// [`Config::with_high_effort`].
    High,
}

/// The loss of a data set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LossChoice {
    /// Cross-entropy for classes, and squared error for numbers.
    Suitable,
    /// Squared error, with one-hot targets for classes.
    SquaredError,
}

/// How the built-in tasks are set up. Each task reads only the fields that concern it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TaskSettings {
    /// The cells on each side of the ant's world.
    pub ant_size: usize,
    /// How an output becomes the force on the cart.
    pub force_rule: ForceRule,
    /// The steps for which the poles must stay up.
    pub pole_steps: u32,
    /// The loss of a data set.
    pub loss: LossChoice,
    /// Whether a Proben1 file's inputs are centred and scaled by its training rows.
    pub standardise: bool,
    /// Whether a table's column of many categories gets a look-up table in place of flags.
    #[serde(default)]
    pub look_up: bool,
}

/// The full settings of a run.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Settings {
    /// What the others started from.
    pub preset: Preset,
    /// What was laid over that.
    pub effort: Effort,
    /// The rule of Modify Weight, if it is not the engine's own.
    pub weight_mutation: Option<Formula>,
    /// The search.
    #[serde(flatten)]
    pub engine: Config,
    /// The task.
    pub task: TaskSettings,
}

impl LossChoice {
    /// The loss that this choice means for these rows.
    pub fn on(self, splits: &Splits) -> Loss {
        match self {
            Self::Suitable => splits.suitable_loss(),
            Self::SquaredError => Loss::SquaredError,
        }
    }
}

impl Preset {
    fn engine(self, spec: &Spec) -> Config {
        match self {
            Self::Adaptive => Config::adaptive(spec),
            Self::Paper => Config::paper(spec),
        }
    }

    fn task(self) -> TaskSettings {
        let (pole, adaptive) = (DoublePole::default(), self == Self::Adaptive);
        TaskSettings {
            ant_size: Ant::default().size(),
            force_rule: pole.force_rule,
            pole_steps: pole.steps,
            loss: if adaptive { LossChoice::Suitable } else { LossChoice::SquaredError },
            standardise: adaptive,
            look_up: adaptive,
        }
    }
}

impl Settings {
    /// The text of `config.toml`, which an [`Overlay`] reads back to the same settings.
    pub fn to_toml(&self) -> String {
        format!("ne0_config = {FORMAT}\n{}", to_text(self))
    }

    /// Starts from a prior's initial weights.
    pub fn set_prior(&mut self, prior: Prior) -> Result<(), Error> {
        if self.preset == Preset::Paper {
            return Err(Error::Invalid("a prior needs the adaptive preset".into()));
        }
        self.engine.prior = Some(prior);
        Ok(())
    }

    /// A new evolution with these settings, the weight mutation included.
    pub fn evolution(&self, spec: Spec, seed: u64) -> Result<Evolution, Error> {
        self.equip(Evolution::new(spec, self.engine.clone(), seed)?)
    }

    pub(crate) fn equip(&self, mut evolution: Evolution) -> Result<Evolution, Error> {
        if let Some(formula) = &self.weight_mutation {
            if !self.engine.operators.contains(&Operator::ModifyWeight) {
                let problem =
                    "a weight mutation has no effect unless `operators` has modify-weight";
                return Err(Error::Invalid(problem.into()));
            }
            evolution.set_weight_mutation(Arc::new(formula.clone()));
        }
        Ok(evolution)
    }
}

/// Reads a file that holds the text of a formula.
pub fn read_formula(path: &Path) -> Result<Formula, Error> {
    files::read_text(path)?.parse().map_err(|problem| Error::file(path, problem))
}

/// Each value by its dotted key, as text, in which NaN equals itself.
pub(crate) fn by_key(settings: &impl Serialize) -> Result<BTreeMap<String, String>, Error> {
    let table = to_table(settings)?;
    let leaves = layer::entries(&table).into_iter().filter(|(_, value)| !value.is_table());
    Ok(leaves.map(|(key, value)| (key, value.to_string())).collect())
}

fn to_text(settings: &impl Serialize) -> String {
    toml::to_string(settings).expect("settings hold nothing that TOML lacks")
}

/// By way of the text, in which an `f32` keeps its short spelling.
fn to_table(settings: &impl Serialize) -> Result<toml::Table, Error> {
    to_text(settings).parse().map_err(|error| Error::Invalid(format!("the settings: {error}")))
}
