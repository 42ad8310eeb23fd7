//! The settings that only the guided search has.

use ann_graph::{Network, Spec};
use serde::{Deserialize, Serialize};

use crate::{Error, Footprint, Operator, error::check, operators::Space};

/// The settings of the guided search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Guided {
    /// Every network is kept to this many columns of the task's table.
    pub max_inputs: Option<usize>,
    /// Every network is kept to this many [bytes](crate::Evolution::set_footprint).
    #[serde(default)]
    pub max_bytes: Option<usize>,
    /// How often a search that has stalled starts again. The best of all starts then go on together.
    #[serde(default)]
    pub restarts: u64,
    /// How networks are trained and compared.
    pub training: Training,
    /// What +Filter draws, if it is not the usual.
    #[serde(default)]
    pub filters: Option<Filters>,
}

/// The shares of the filters on trial that have each part. At 0 none has.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Filters {
    /// A sum of two or three channels, in place of one.
    pub mixtures: f64,
    /// A resonator, in place of a lag.
    pub resonators: f64,
    /// A running extreme, in place of a running mean.
    pub extremes: f64,
    /// Of the others, a square. That of a mixture holds the products of its channels.
    pub squares: f64,
    /// Of the rest, a ramp, in place of a ReLU. Its mean is the share of the time above a level.
    pub ramps: f64,
    /// In whole recordings, a threshold that moves with the time.
    pub clocks: f64,
    /// No share: how far windows are moved from the mean of their class, times its number of recordings.
    pub exaggeration: f64,
}

impl Default for Filters {
    fn default() -> Self {
        Self {
            mixtures: 0.5,
            resonators: 0.55,
            extremes: 0.15,
            squares: 0.1,
            ramps: 0.5,
            clocks: 0.4,
            exaggeration: 6.0,
        }
    }
}

/// How the guided search trains and compares networks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Training {
    /// The most Levenberg-Marquardt steps that a child gets. Past 600 weights, every 8 stand for 40
    /// steps of L-BFGS.
    pub steps: usize,
    /// The most training rows that the search uses. The Pareto front is then trained on all.
    pub rows: usize,
    /// What the first edge costs, on the scale of −2 log likelihood. The hundredth costs half.
    pub edge_cost: f64,
    /// The share of the Occam factor that is paid: of how far the rows have narrowed the priors.
    pub occam: f64,
    /// The share that is paid of the cost of naming each node's sources among all that it could
    /// have. This keeps a wide table's chance correlations out.
    pub choice_cost: f64,
    /// The share of the loss that a gain must be worth to count against `stop.stall`.
    #[serde(default = "usual_gain")]
    pub least_gain: f64,
    /// On a table, how often Grow mostly tries steps, hinges and rules in place of smooth nodes. It does
    /// so less if the parent has few of them.
    #[serde(default)]
    pub sharp: f64,
    /// The winner is the smallest network whose penalised score is within this of the best.
    #[serde(default)]
    pub tie: f64,
}

fn usual_gain() -> f64 {
    0.01
}

impl Default for Training {
    fn default() -> Self {
        Self {
            steps: 16,
            rows: 32_768,
            edge_cost: 0.35,
            occam: 0.5,
            choice_cost: 1.0,
            least_gain: usual_gain(),
            sharp: 0.0,
            tie: 0.0,
        }
    }
}

impl Guided {
    pub(crate) fn applies(operator: Operator) -> bool {
        operator.is_random() || operator.is_guided()
    }

    pub(crate) fn check(&self, space: Space) -> Result<(), Error> {
        check::that(space.max_edges > 0, "max_edges", "must be 1 or more")?;
        check::that(self.max_inputs != Some(0), "max_inputs", "must be 1 or more")?;
        check::that(self.restarts <= 1000, "restarts", "must be at most 1000")?;
        check::count("training.steps", self.training.steps, 1000)?;
        check::that(self.training.rows > 0, "training.rows", "must be 1 or more")?;
        let Filters { mixtures, resonators, extremes, squares, ramps, clocks, exaggeration } =
            self.filters.unwrap_or_default();
        let shares = [mixtures, resonators, extremes, squares, ramps, clocks];
        check::that(
            shares.iter().all(|it| (0.0..=1.0).contains(it)),
            "filters",
            "must have shares from 0 to 1",
        )?;
        check::up_to("filters.exaggeration", exaggeration, 100.0)?;
        check::amount("training.edge_cost", self.training.edge_cost)?;
        check::up_to("training.least_gain", self.training.least_gain, 1.0)?;
        check::up_to("training.sharp", self.training.sharp, 1.0)?;
        check::amount("training.tie", self.training.tie)?;
        check::amount("training.occam", self.training.occam)?;
        check::amount("training.choice_cost", self.training.choice_cost)
    }

    pub(crate) fn check_task(spec: &Spec) -> Result<(), Error> {
        let problem = "can be guided only on a data set that has derivatives";
        check::that(spec.differentiable && !spec.noisy, "search", problem)
    }

    /// Refuses a limit of bytes that even this constant network is past.
    pub(super) fn check_room(
        &self,
        footprint: Option<&Footprint>,
        constant: &Network,
    ) -> Result<(), Error> {
        let problem = match self
            .max_bytes
            .map(|most| (most, footprint.and_then(|it| it(constant, 0.0))))
        {
            Some((_, None)) => "is set, but nothing says how many bytes a network takes".into(),
            Some((most, Some(least))) if most < least => {
                format!("is {most}, but even a constant takes {least} with the code that runs it")
            }
            _ => return Ok(()),
        };
        Err(Error::Setting { name: "max_bytes", problem })
    }

    pub(crate) fn check_start(network: &Network) -> Result<(), Error> {
        let problem = "cannot be guided from a network with cycles; use tournament";
        check::that(!network.is_cyclic(), "search", problem)
    }
}
