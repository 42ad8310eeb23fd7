//! The layouts of a snapshot's sections. Released files depend on them: a struct may never change,
//! and an enum may only gain variants at its end.

use ann_graph::{Goal, Moments, Network};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct ShapeRow {
    pub(super) inputs: usize,
    pub(super) outputs: usize,
    pub(super) goal: Goal,
    pub(super) noisy: bool,
    pub(super) memory: bool,
    pub(super) training_rows: Option<usize>,
    pub(super) classes: bool,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct CostRow {
    pub(super) evaluations: u64,
    pub(super) non_finite: u64,
    pub(super) gradients: u64,
    pub(super) steps: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct IndividualRow {
    pub(super) network: Network,
    pub(super) rating: RatingRow,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct RatingRow {
    pub(super) fitness: f64,
    pub(super) solved: bool,
    pub(super) merit: f64,
    pub(super) ancestor: Option<u32>,
    pub(super) last_operator: Option<usize>,
}

/// With its validation score.
pub(super) type ChampionRow = (IndividualRow, Option<f64>);

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct ProgressRow {
    pub(super) age: u64,
    pub(super) record: f64,
    pub(super) milestone: (f64, u64),
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) enum CriterionCode {
    #[default]
    Fitness,
    Validation,
    Duels,
    Front,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) enum CheckCode {
    Validate,
    Repeat,
    Duel,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct LineageRows {
    pub(super) entries: Vec<EntryRow>,
    pub(super) survivors: usize,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct EntryRow {
    pub(super) before: Option<u32>,
    pub(super) operator: u32,
    pub(super) change: f64,
    pub(super) generation: u64,
    pub(super) live: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct TallyRow {
    pub(super) tries: u64,
    pub(super) evaluations: u64,
    pub(super) successes: u64,
    pub(super) gain: f64,
    pub(super) credit: f64,
    pub(super) credited_log_step: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct GenerationRow {
    pub(super) generation: u64,
    pub(super) evaluations: u64,
    pub(super) best: f64,
    pub(super) validation: Option<f64>,
    pub(super) leader: f64,
    pub(super) mean: f64,
    pub(super) nodes: f64,
    pub(super) edges: f64,
    pub(super) live_nodes: f64,
    pub(super) live_edges: f64,
    pub(super) odds: Vec<f32>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct FitRow {
    pub(super) precisions: [f64; 3],
    pub(super) node_cost: f64,
    pub(super) noise: f64,
    pub(super) damping: f64,
    pub(super) deviance: f64,
    pub(super) one_percent: f64,
    pub(super) converged: bool,
    pub(super) validation: Option<f64>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct ScoresRow {
    pub(super) count: u64,
    pub(super) solved: u64,
    pub(super) finite: u64,
    pub(super) mean: f64,
    pub(super) squares: f64,
    pub(super) worst: f64,
    pub(super) best: f64,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct TitleRow {
    pub(super) scores: ScoresRow,
    pub(super) duels: u64,
    pub(super) since: u64,
    pub(super) effort: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct PruningRow {
    pub(super) tries: u64,
    pub(super) halvings: u32,
    pub(super) spared: usize,
    pub(super) is_over: bool,
    pub(super) original: Option<IndividualRow>,
    pub(super) merits: Vec<f64>,
    pub(super) cost: CostRow,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct GaussianRow {
    pub(super) mean: Vec<f64>,
    pub(super) deviations: Vec<f64>,
    pub(super) correlations: Vec<f64>,
    pub(super) step_path: Vec<f64>,
    pub(super) path: Vec<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct EmitterRow {
    pub(super) centre: Network,
    pub(super) gaussian: GaussianRow,
    /// The inputs' moments, and the seeds that they were seen on.
    pub(super) inputs: (Moments, u64),
    pub(super) samples: f64,
    /// The merits, the plateau, the gap and the fill.
    pub(super) trend: (Vec<f64>, Option<f64>, f64, f64),
    /// The correlations, the chosen length and the credit.
    pub(super) horizon: ([f64; 7], usize, u64),
    pub(super) spreads: [f64; 7],
    pub(super) mean_fitness: f64,
    pub(super) recent: Vec<f64>,
    pub(super) witness: (IndividualRow, u64),
    pub(super) next: NextCode,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) enum NextCode {
    Samples,
    Grafted,
    Founder,
}
