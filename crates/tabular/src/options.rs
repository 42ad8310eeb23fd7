//! What a user can say where a table does not speak for itself.

use serde::{Deserialize, Deserializer, Serialize};

/// What the columns are for, each by its name or its number from 1. Only the target must be given.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Roles {
    /// The column to predict, or several of numbers.
    #[serde(alias = "target", deserialize_with = "one_or_many")]
    pub targets: Vec<String>,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// Columns of numbers, which may include the target.
    pub numbers: Vec<String>,
    /// Columns of categories, which may include the target.
    pub categories: Vec<String>,
    /// A column that is no input, and whose equal values keep their rows on one side of the split.
    pub group: Option<String>,
    /// Whether an ID that repeats is kept from becoming that column.
    pub no_group: bool,
    /// An input of dates or numbers, whose latest rows are held back.
    pub time: Option<String>,
    /// Whether rows are dealt at random, whatever their order shows.
    pub no_time_order: bool,
    /// A column that is no input, and says how much each row counts.
    pub weight: Option<String>,
    /// Whether labels that differ only in letter case, spacing and the like are kept apart.
    pub exact_labels: bool,
    /// Texts such as `NA` or `-9999` that are values here, though they look like missing ones.
    pub not_missing: Vec<String>,
}

/// Before format 4 a run had one target.
fn one_or_many<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Names {
        One(String),
        Many(Vec<String>),
    }
    Ok(match Names::deserialize(from)? {
        Names::One(name) => vec![name],
        Names::Many(names) => names,
    })
}

/// The fractions of the rows that are held back from training.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Shares {
    /// For choosing among networks.
    pub validation: f64,
    /// For the final score. It is not used if the table has a test file.
    pub test: f64,
}

impl Default for Shares {
    fn default() -> Self {
        Self { validation: 0.15, test: 0.15 }
    }
}

impl Shares {
    pub(crate) fn check(self) -> Result<(), crate::Error> {
        let Self { validation, test } = self;
        let is_sound = validation >= 0.0 && test >= 0.0 && validation + test < 1.0;
        is_sound.then_some(()).ok_or(crate::Error::Shares)
    }
}

/// How a table is modelled. By default the training rows decide.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Modelling {
    /// Whether gross outliers count as much as any other row.
    pub keep_outliers: bool,
    /// Whether skewed inputs are left as they are.
    pub no_warp: bool,
    /// Whether a skewed target is learned as it is, and not as its logarithm.
    pub no_log: bool,
    /// Whether a target that stops at 0 may be predicted to be negative.
    pub no_floor: bool,
    /// Whether dates are kept from giving a season, a weekday and an hour.
    pub no_calendar: bool,
    /// What becomes of the trend of every date.
    pub trend: Option<Forecast>,
    /// Whether each class counts the same in training, however few rows it has.
    pub balance: bool,
    /// Of two classes, the one that is looked for. By default it is a yes, or else the rarer.
    pub positive: Option<String>,
    /// The probability from which that class is predicted.
    pub threshold: Option<f64>,
    /// Columns that a prediction, or the positive class's probability, never falls with.
    pub increasing: Vec<String>,
    /// Columns that it never rises with.
    pub decreasing: Vec<String>,
    /// Whether the targets are counts, to be learned by their Poisson deviance.
    pub poisson: bool,
    /// A column that such counts are in proportion to, such as the time at risk. It implies `poisson`.
    pub exposure: Option<String>,
    /// The quantile that is predicted in place of the mean, from 0.001 to 0.999.
    pub quantile: Option<f64>,
}

impl Modelling {
    /// Whether counts are to be learned.
    pub(crate) fn is_poisson(&self) -> bool {
        self.poisson || self.exposure.is_some()
    }
}

/// What a model makes of a time that lies past its training rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Forecast {
    /// The trend goes on in a straight line. Classes hold instead.
    Carry,
    /// It stays where it ended.
    Hold,
    /// The model has no trend at all.
    Drop,
}
