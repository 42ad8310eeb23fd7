//! genoxide's NEAT and CMA-ES, with the settings of its own examples.

use ann_graph::{Evaluator, Goal, Score, Size};
use anyhow::{Context, Result};
use genoxide::{
    Fitness,
    algorithm::{
        Algorithm, Candidates,
        cmaes::{Cmaes, Restarts},
    },
    genome::Real,
    neat::{Neat, Network},
    nn::{Activation, Elman, Mlp},
};

use super::{Run, Tally};
use crate::{data::Training, puzzle::Puzzle};

pub const NEAT_SETTINGS: &str = "genoxide's NEAT has its defaults (population 150). Without \
    velocities it has its example's settings (1,000 recurrent networks).";

pub const CMAES_SETTINGS: &str = "genoxide's CMA-ES tunes the fixed networks of its examples: \
    2-2-1 sigmoids with BIPOP restarts for XOR, and with IPOP restarts 6-6-1 tanh for the poles \
    and a 3-3-1 Elman network without velocities. It has no example for the ant, and gets the best \
    of five settings tried on other seeds: 4-3 tanh with biases, and steps of at least 0.05. In the \
    row \"same shape\" it has IPOP restarts and ne0's first network without the biases, and for XOR \
    that network with the first nodes that ne0 adds. It starts from weights of 0, with the best of \
    six ranges and steps tried on other seeds for each task.";

/// The end of a run on a data set.
pub struct Fit {
    pub run: Run,
    /// The CPU seconds after which the run's lowest error was first reached.
    pub best_after: f64,
    pub winner: Network,
}

/// Lowers the squared error with NEAT.
pub fn fit(data: &Training, evaluations: u64, seed: u64) -> Result<Fit> {
    let mut tally = Tally::start(Goal::Minimise, evaluations);
    let mut neat = Neat::builder(data.inputs.ncols(), data.targets.ncols()).seed(seed).build()?;
    let run = drive(&mut neat, &mut tally, |network| {
        Ok((squared_error(network, data)?.into(), size(network)))
    })?;
    let winner = neat.best().context("NEAT has no winner")?.genome().clone();
    Ok(Fit { run, best_after: tally.best_after, winner })
}

pub fn squared_error(network: &Network, data: &Training) -> Result<f64> {
    let mut compiled = network.feed_forward()?;
    Ok(data.squared_error(|inputs, outputs| compiled.activate(inputs, outputs)))
}

pub fn solve_by_neat(puzzle: &Puzzle, cap: u64, seed: u64) -> Result<Run> {
    let spec = puzzle.task().spec();
    let mut tally = Tally::start(spec.goal, cap);
    let mut builder = Neat::builder(spec.inputs, spec.outputs).seed(seed);
    if spec.memory {
        builder = builder
            .population_size(1000)
            .compatibility(1.0, 1.0, 3.0, 4.0)
            .structural_mutation(0.03, 0.3)
            .feed_forward(false);
    }
    let stretch = |output| puzzle.stretch(output);
    drive(&mut builder.build()?, &mut tally, |network| {
        let score = if spec.memory {
            let mut compiled = network.recurrent()?;
            play(puzzle, stretch, |inputs, outputs| compiled.activate(inputs, outputs))
        } else {
            let mut compiled = network.feed_forward()?;
            play(puzzle, stretch, |inputs, outputs| compiled.activate(inputs, outputs))
        };
        Ok((score, size(network)))
    })
}

pub fn solve_by_cmaes(puzzle: &Puzzle, cap: u64, seed: u64) -> Result<Run> {
    use Activation::{Sigmoid, Tanh};
    let spec = puzzle.task().spec();
    let mut tally = Tally::start(spec.goal, cap);
    if spec.memory {
        let elman = Elman::new(3, 3, 1, Tanh)?.output_activation(Tanh).bias(false);
        let size = Size { nodes: 7, edges: elman.parameters() };
        let builder = Cmaes::builder(elman.representation(-1.0..=1.0)?).min_step(0.05);
        let mut cmaes = builder.restarts(Restarts::Ipop).maximize().seed(seed).build()?;
        return drive(&mut cmaes, &mut tally, |weights| {
            let mut network = elman.with(weights)?;
            Ok((play(puzzle, |y| y, |inputs, outputs| network.forward(inputs, outputs)), size))
        });
    }
    let (layers, activation, bias, bound, restarts): (&[usize], _, _, _, _) = match puzzle {
        Puzzle::Xor => (&[2, 2, 1], Sigmoid, true, 10.0, Restarts::Bipop),
        Puzzle::Ant(_) => (&[4, 3], Tanh, true, 1.0, Restarts::Ipop),
        Puzzle::Poles(_) => (&[6, 6, 1], Tanh, false, 1.0, Restarts::Ipop),
    };
    let mlp = Mlp::new(layers, activation)?.output_activation(activation).bias(bias);
    let nodes = layers.iter().sum::<usize>() + usize::from(bias);
    let size = Size { nodes, edges: mlp.parameters() };
    let mut builder = Cmaes::builder(mlp.representation(-bound..=bound)?).restarts(restarts);
    if matches!(puzzle, Puzzle::Ant(_)) {
        builder = builder.min_step(0.05);
    }
    drive(&mut builder.maximize().seed(seed).build()?, &mut tally, |weights| {
        let mut network = mlp.with(weights)?;
        Ok((play(puzzle, |y| y, |inputs, outputs| network.forward(inputs, outputs)), size))
    })
}

/// On the network that ne0 begins with, less its biases: the inputs feed the outputs, which feed
/// themselves where memory is needed. XOR has no such solution, and gets the first nodes that ne0 adds.
/// `IN_LANES`, it hands the task a whole generation at a time, as ne0 does.
pub fn solve_by_small_cmaes<const IN_LANES: bool>(
    puzzle: &Puzzle,
    cap: u64,
    seed: u64,
) -> Result<Run> {
    let spec = puzzle.task().spec();
    let mut config = ne0::Config::adaptive(&spec);
    let is_xor = matches!(puzzle, Puzzle::Xor);
    if let ne0::Search::Covariance(search) = &mut config.search {
        search.founders.hidden_nodes = if is_xor { search.covariance.nodes } else { 0 };
    }
    config.bias = is_xor;
    let founder = ne0::Evolution::new(spec, config, seed)?.ask()?.remove(0).network;

    let mut tally = Tally::start(spec.goal, cap);
    let (bound, step) = match puzzle {
        Puzzle::Xor => (20.0, 0.02),
        Puzzle::Ant(_) => (3.0, 0.15),
        Puzzle::Poles(_) if spec.memory => (5.0, 0.1),
        Puzzle::Poles(_) => (10.0, 0.03),
    };
    let size = founder.edges().len();
    let mut builder = Cmaes::builder(Real::uniform(size, -bound..=bound)?)
        .initial_mean(vec![0.0; size].into())
        .initial_step(step);
    if matches!(puzzle, Puzzle::Ant(_)) {
        builder = builder.min_step(0.03);
    }
    let mut cmaes = builder.restarts(Restarts::Ipop).maximize().seed(seed).build()?;
    let (task, mut network, mut evaluators) = (puzzle.task(), founder, Vec::new());
    drive_generations(&mut cmaes, &mut tally, |genomes| {
        evaluators.resize_with(genomes.len(), Evaluator::default);
        for (evaluator, weights) in evaluators.iter_mut().zip(genomes.iter()) {
            for (at, &weight) in weights.iter().enumerate() {
                network.set_weight(at, weight as f32);
            }
            evaluator.update(&network);
        }
        let scores = match task.batched().filter(|_| IN_LANES) {
            Some(task) => task.score_all(&mut evaluators, &vec![0; genomes.len()]),
            None => evaluators.iter_mut().map(|it| task.score(it, 0)).collect(),
        };
        let (scores, size) = (scores.map_err(anyhow::Error::from_boxed)?, network.size());
        Ok(scores.into_iter().map(|score| (score, size)).collect())
    })
}

fn drive<A: Algorithm>(
    algorithm: &mut A,
    tally: &mut Tally,
    evaluate: impl Fn(&A::Genome) -> Result<(Score, Size)>,
) -> Result<Run> {
    drive_generations(algorithm, tally, |genomes| genomes.iter().map(&evaluate).collect())
}

/// Asks and tells until the run is over. The algorithm always maximises.
fn drive_generations<A: Algorithm>(
    algorithm: &mut A,
    tally: &mut Tally,
    mut evaluate: impl FnMut(Candidates<A::Genome>) -> Result<Vec<(Score, Size)>>,
) -> Result<Run> {
    let mut fitness = Vec::new();
    while !tally.is_over() {
        fitness.clear();
        for (score, size) in evaluate(algorithm.ask())? {
            tally.count(score, size);
            fitness.push(Fitness::try_new(tally.goal.orient(score.fitness))?);
        }
        algorithm.tell(&fitness)?;
    }
    Ok(tally.finish())
}

/// Plays with a network that computes in `f64`.
fn play(
    puzzle: &Puzzle,
    finish: impl Fn(f64) -> f64,
    mut network: impl FnMut(&[f64], &mut [f64]),
) -> Score {
    let (mut seen, mut said) = ([0.0; 6], [0.0; 3]);
    puzzle.play(|inputs, outputs| {
        seen.iter_mut().zip(inputs).for_each(|(wide, &input)| *wide = input.into());
        network(&seen[..inputs.len()], &mut said[..outputs.len()]);
        outputs.iter_mut().zip(said).for_each(|(output, wide)| *output = finish(wide) as f32);
    })
}

fn size(network: &Network) -> Size {
    Size { nodes: network.nodes().len(), edges: network.enabled() }
}
