//! The figures of one run that claims rest on, worked out once so that resampling is quick.

use analysis::{Entry, Matrix, Transitions, mean};
use ne0::Operator;
use report::Run;

/// Growth curves are read at this many even steps after generation 0.
pub(super) const STEPS: usize = 100;
/// Alternate blocks of this many entries make two logs that span the same time.
const BLOCK: usize = 10;

pub(super) struct Digest {
    /// At each step: the generation, and the population's mean nodes and connections.
    pub(super) sizes: Vec<[f64; 3]>,
    pub(super) generations: f64,
    /// For each of the run's operators.
    pub(super) operators: Vec<OperatorCounts>,
    /// Removals of a node that reached an output.
    pub(super) live_removals: f64,
    /// Improvements in the first and in the second half of the run.
    pub(super) successes_by_half: [f64; 2],
    /// The generation in which the winner was born.
    pub(super) last_improvement: f64,
    pub(super) transitions: Matrix,
    /// How far apart the matrices of the log's first and second half are.
    pub(super) drift: Option<f64>,
    /// The same for two interleaved halves, which differ by chance alone.
    pub(super) scatter: Option<f64>,
}

/// What one operator did along the winner's ancestry, and in the whole population.
pub(super) struct OperatorCounts {
    pub(super) uses: f64,
    pub(super) successes: f64,
    /// The sum of its gains and losses.
    pub(super) gain: f64,
    pub(super) all_tries: f64,
    pub(super) all_successes: f64,
}

impl Digest {
    /// `last` is the last generation of the task's longest run.
    pub(super) fn new(run: &Run, operators: &[Operator], last: u64) -> Self {
        let Run { outcome, lineage: log, .. } = run;
        let size = |step: usize| {
            let at = last * step as u64 / STEPS as u64;
            let state = outcome.history.iter().rfind(|state| state.generation <= at)?;
            Some([at as f64, state.nodes, state.edges])
        };
        let counts = |(index, &operator)| {
            let gains = log.iter().filter(|it| it.operator == index).map(|it| it.gain);
            let all = outcome.tallies.sum(|_, _, of| of == operator);
            OperatorCounts {
                uses: gains.clone().count() as f64,
                successes: gains.clone().filter(|&gain| gain > 0.0).count() as f64,
                gain: gains.sum(),
                all_tries: all.tries as f64,
                all_successes: all.successes as f64,
            }
        };
        let mut successes_by_half = [0.0; 2];
        for entry in log.iter().filter(|entry| entry.gain > 0.0) {
            successes_by_half[usize::from(2 * entry.generation > outcome.generations)] += 1.0;
        }
        let removals = outcome.lineage.iter().filter(|e| e.operator == Operator::RemoveNode);

        let blocks: Vec<&[Entry]> = log.chunks(BLOCK).collect();
        let apart = |is_first: &dyn Fn(usize) -> bool| {
            let part = |wanted: bool| {
                let own = blocks.iter().enumerate().filter(|&(index, _)| is_first(index) == wanted);
                Transitions::within(own.map(|(_, &block)| block), operators.len()).success()
            };
            let (first, second) = (part(true), part(false));
            mean(first.iter().zip(&second).filter_map(|(&a, &b)| Some((a? - b?).abs())))
        };
        Self {
            generations: outcome.generations as f64,
            sizes: (0..=STEPS).filter_map(size).collect(),
            operators: operators.iter().enumerate().map(counts).collect(),
            live_removals: removals.filter(|entry| entry.live).count() as f64,
            successes_by_half,
            last_improvement: log.last().map_or(0.0, |entry| entry.generation as f64),
            transitions: Transitions::of(log, operators.len()).success(),
            drift: apart(&|block| 2 * block < blocks.len()),
            scatter: apart(&|block| block % 2 == 0),
        }
    }
}

/// The runs' mean numbers of nodes and of connections, against the generation.
pub(super) fn mean_growth(runs: &[&Digest]) -> [Vec<(f64, f64)>; 2] {
    let at = |step: usize, column: usize| {
        mean(runs.iter().filter_map(|r| Some(r.sizes.get(step)?[column])))
    };
    [1, 2].map(|column| (0..=STEPS).filter_map(|step| at(step, 0).zip(at(step, column))).collect())
}
