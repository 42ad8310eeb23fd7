//! A run's state as it is stored, apart from the types that the engine works with.
//!
//! A [`Snapshot`] is a list of named sections. The layout of a released section never changes: what
//! is new goes in a new section, which reads as its default where a file lacks it.

mod convert;
mod covariance;
mod format_1;
mod rows;

use ann_graph::{Edge, Network};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

pub use self::format_1::Format1;
use self::rows::*;
use crate::Operator;

/// Where sections are written to and read from. It chooses how values become bytes.
pub trait Sections {
    /// Why a value could not be written or read.
    type Error;

    /// Adds a section.
    fn put(&mut self, name: &'static str, value: &impl Serialize) -> Result<(), Self::Error>;

    /// Removes a section and returns its value, if there is such a section.
    fn take<T: DeserializeOwned>(&mut self, name: &'static str) -> Result<Option<T>, Self::Error>;
}

macro_rules! snapshot {
    ($($(#[$doc:meta])* $section:ident: $layout:ty,)*) => {
        /// A [`State`](crate::State) as plain data. Turning it back into one checks it.
        #[derive(Clone, Debug, Default, Serialize, Deserialize)]
        #[serde(default)]
        pub struct Snapshot {
            $($(#[$doc])* $section: $layout,)*
        }

        impl Snapshot {
            /// Writes each section.
            pub fn write<S: Sections>(&self, sections: &mut S) -> Result<(), S::Error> {
                $(sections.put(stringify!($section), &self.$section)?;)*
                Ok(())
            }

            /// Reads the sections that it knows.
            pub fn read<S: Sections>(sections: &mut S) -> Result<Self, S::Error> {
                Ok(Self { $($section: sections.take(stringify!($section))?.unwrap_or_default(),)* })
            }
        }
    };
}

snapshot! {
    shape: Option<ShapeRow>,
    bounds: Option<[f32; 2]>,
    repeatable: bool,
    episodes: Option<usize>,
    threshold: Option<f64>,
    told_validation: bool,
    seed: u64,
    generations: u64,
    idle: u64,
    cost: CostRow,

    population: Vec<IndividualRow>,
    start: Option<Network>,
    progress: ProgressRow,
    foundings: u64,
    /// For each operator: cost, credit, step credit and credited log step.
    evidence: Vec<[f64; 4]>,
    /// The leader's edges, each with its last moves.
    drift: Vec<(Edge, [f32; 16])>,

    criterion: CriterionCode,
    champion: Option<ChampionRow>,
    due: Vec<CheckCode>,
    /// The winner, the cost of the rounds at the end, and whether the last has been played.
    verdict: Option<(ChampionRow, CostRow, bool)>,

    operators: Vec<Operator>,
    lineage: LineageRows,
    tallies: Vec<TallyRow>,
    /// For each tally: gradients and simulator steps.
    tally_costs: Vec<[u64; 2]>,
    history: Vec<GenerationRow>,

    differentiable: bool,
    /// The multiply-adds of training.
    work: u64,
    /// For each member of the population, in the guided search.
    fits: Vec<FitRow>,
    /// The conclusion's front, each member with its validation score.
    front: Vec<ChampionRow>,

    horizon: Option<u64>,
    normalise: bool,
    /// The effort of a generation and of a scoring.
    pace: [u64; 2],
    first_scores: ScoresRow,
    history_steps: Vec<u64>,
    emitter: Option<EmitterRow>,
    title: Option<TitleRow>,
    /// The conclusion's.
    pruning: PruningRow,
    verdict_error: f64,

    /// For each tally, the multiply-adds of training.
    tally_work: Vec<u64>,

    /// The title holds these too, where there is one.
    champion_scores: Option<ScoresRow>,
    former: Vec<(IndividualRow, ScoresRow)>,
    /// All of the winner's, and those that measured it. A race that has not ended is run again.
    verdict_scores: [ScoresRow; 2],
    verdict_lead: Option<f64>,
}
