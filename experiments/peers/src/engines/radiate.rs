//! radiate's graphs, with the settings of its own examples.

use std::sync::{Arc, Mutex};

use ann_graph::{Goal, Score, Size};
use anyhow::{Result, anyhow};
use radiate::{
    Alterer, BoltzmannSelector, Crossover, DataSet, Engine, EvalIntoMut, GeneticEngine,
    GeneticEngineBuilder, Genotype, Graph, GraphChromosome, GraphCodec, GraphCrossover,
    GraphEvaluator, GraphMutator, GraphNode, GraphReplacement, Loss, Mutate, Node, NodeType, Op,
    OperationMutator, Regression, TournamentSelector, alters, fitness::FitnessFunction, ops,
    random_provider,
};

use super::{Run, Tally};
use crate::{
    data::{Training, rows},
    puzzle::Puzzle,
};

pub const FIT_SETTINGS: &str = "radiate has the settings of its iris example (population 100), \
    without cycles.";

pub const SOLVE_SETTINGS: &str = "radiate (population 100) has the settings of its XOR example, \
    and for the other tasks those of its flappy-bird example, with cycles only where the task \
    needs memory.";

type Genes = GraphChromosome<Op<f32>>;
type Builder = GeneticEngineBuilder<Genes, Graph<Op<f32>>>;

/// Lowers the squared error.
pub fn fit(data: &Training, evaluations: u64, seed: u64) -> Result<Run> {
    let narrow = |matrix| rows(matrix).map(|row| row.iter().map(|&x| x as f32).collect()).collect();
    let table = DataSet::<f32>::new(narrow(&data.inputs), narrow(&data.targets));
    let regression = Regression::new(table, Loss::MSE);
    let (inputs, outputs) = (data.inputs.ncols(), data.targets.ncols());
    let configure = || {
        let store = store(inputs, vec![Op::identity(), Op::weight()], ops::all_ops());
        GeneticEngine::builder()
            .codec(GraphCodec::directed(inputs, outputs, store))
            .offspring_fraction(0.9)
            .replace_strategy(GraphReplacement)
            .offspring_selector(BoltzmannSelector::new(4.0))
            .alter(alters!(
                GraphCrossover::new(0.5, 0.5),
                OperationMutator::new(0.02, 0.05),
                GraphMutator::new(0.008, 0.002).allow_recurrent(false)
            ))
    };
    // Its loss is a sum over the outputs, where ours is a mean.
    drive(Tally::start(Goal::Minimise, evaluations), seed, configure, move |genotype| {
        (f64::from(regression.evaluate(genotype)) / outputs as f64).into()
    })
}

pub fn solve(puzzle: &Puzzle, cap: u64, seed: u64) -> Result<Run> {
    let spec = puzzle.task().spec();
    let configure = || {
        if matches!(puzzle, Puzzle::Xor) {
            let vertices = [Op::add, Op::sub, Op::mul, Op::div, Op::linear, Op::sigmoid];
            let edges = vec![Op::weight(), Op::identity()];
            let store = store(2, edges, vertices.map(|make| make()).into());
            return GeneticEngine::builder().codec(GraphCodec::directed(2, 1, store)).alter(
                alters!(
                    GraphCrossover::new(0.5, 0.5),
                    OperationMutator::new(0.05, 0.05),
                    GraphMutator::new(0.06, 0.01).allow_recurrent(false)
                ),
            );
        }
        let store = store(spec.inputs, vec![Op::weight()], ops::activation_ops());
        let codec = GraphCodec::weighted_directed(spec.inputs, spec.outputs, store);
        GeneticEngine::builder()
            .codec(codec.with_max_nodes(30))
            .offspring_selector(TournamentSelector::new(4))
            .alter(alters!(
                GraphCrossover::new(0.5, 0.5),
                OperationMutator::new(0.04, 0.05),
                GraphMutator::new(0.05, 0.05).allow_recurrent(spec.memory)
            ))
    };
    let puzzle = puzzle.clone();
    drive(Tally::start(spec.goal, cap), seed, configure, move |genotype| {
        let mut evaluator = GraphEvaluator::new(&genotype[0]);
        puzzle.play(|inputs, outputs| {
            evaluator.eval_into_mut(inputs, outputs);
            outputs.iter_mut().for_each(|y| *y = puzzle.stretch(f64::from(*y)) as f32);
        })
    })
}

/// What each type of node may compute.
fn store(
    inputs: usize,
    edges: Vec<Op<f32>>,
    vertices: Vec<Op<f32>>,
) -> Vec<(NodeType, Vec<Op<f32>>)> {
    vec![
        (NodeType::Input, Op::vars(0..inputs)),
        (NodeType::Edge, edges),
        (NodeType::Vertex, vertices),
        (NodeType::Output, vec![Op::sigmoid()]),
    ]
}

/// Steps until the run is over. Scoring genotypes saves decoding them, and stepping saves a copy of
/// each generation.
fn drive(
    tally: Tally,
    seed: u64,
    configure: impl FnOnce() -> Builder,
    evaluate: impl Fn(&Genotype<Genes>) -> Score + Send + Sync + 'static,
) -> Result<Run> {
    const ALONE: &str = "only this thread holds the tally";
    let goal = tally.goal;
    let tally = Arc::new(Mutex::new(tally));
    let shared = Arc::clone(&tally);
    let fitness = move |genotype: &Genotype<Genes>| {
        let score = evaluate(genotype);
        shared.lock().expect(ALONE).count(score, size(genotype[0].as_ref()));
        score.fitness as f32
    };
    random_provider::scoped_seed(seed, || {
        let builder = configure().raw_fitness_fn(fitness);
        let mut engine = match goal {
            Goal::Minimise => builder.minimizing().build(),
            Goal::Maximise => builder.maximizing().build(),
        };
        while !tally.lock().expect(ALONE).is_over() {
            engine.step().map_err(|error| anyhow!("radiate: {error}"))?;
        }
        Ok(tally.lock().expect(ALONE).finish())
    })
}

/// radiate makes a weight a node of its own. Here it counts as part of its edge.
fn size(graph: &[GraphNode<Op<f32>>]) -> Size {
    let nodes = graph.iter().filter(|node| node.node_type() != NodeType::Edge);
    Size { nodes: nodes.clone().count(), edges: nodes.map(|node| node.incoming().len()).sum() }
}
