//! The evolutionary algorithm. All runs advance together, so that their children fill the SIMD lanes.

use ann_graph::maths::clamp;
use rand::SeedableRng;
use rand_pcg::Pcg32;

use super::{
    BedSettings, TestBed,
    mutation::{Mutation, View},
    noise::Noise,
    populations::Populations,
    steps::Steps,
};
use crate::{Formula, LANES, Lanes, Problem, Terminal, formula::Node};

#[inline(always)]
pub(super) fn mean_error(
    settings: BedSettings,
    problem: &dyn Problem,
    formula: &Formula,
    mut rng: Pcg32,
) -> f64 {
    let weights = problem.weights();
    let mut parents = Populations::new(settings.runs, settings.population, weights);
    let mut mutation = Mutation::new(formula, weights);
    // Child c is lane c % LANES of block c / LANES, and belongs to run c / population.
    let blocks = (settings.runs * settings.population).div_ceil(LANES);
    let mut children = vec![Lanes::ZERO; blocks * weights];
    let mut errors = vec![0.0; blocks * LANES];
    let (mut steps, mut unmutated) = (Steps::new(settings.runs, errors.len()), Vec::new());
    let reads_step = formula.nodes.contains(&Node::View(Terminal::Step));

    for generation in 0..=settings.generations {
        for (index, block) in children.chunks_exact_mut(weights).enumerate() {
            if generation == 0 {
                randomise(block, settings.start, Noise::new(&mut rng));
            } else {
                let first = index * LANES;
                parents.breed(first, settings.recombination, block, &mut rng);
                if reads_step {
                    (*block).clone_into(&mut unmutated);
                }
                let left = 1.0 - (generation - 1) as f32 / settings.generations as f32;
                let view = View { parents: &parents, first, left, steps: &steps.usual };
                mutate(block, &mut mutation, &view, settings.mutation, &mut rng);
                if reads_step {
                    steps.measure(first, &unmutated, block);
                }
            }
            errors[index * LANES..][..LANES].copy_from_slice(&*problem.errors(block));
        }
        if reads_step && generation > 0 {
            steps.learn(&errors, settings.population, |run| parents.record(run));
        }
        parents.admit(&children, &errors);
    }
    parents.mean_error()
}

#[inline(always)]
fn randomise(block: &mut [Lanes], start: f32, noise: Noise) {
    for (row, lanes) in block.iter_mut().enumerate() {
        lanes.update(|lane, _| start * noise.uniform(row * LANES + lane));
    }
}

#[inline(always)]
fn mutate(block: &mut [Lanes], mutation: &mut Mutation, view: &View, rate: f32, rng: &mut Pcg32) {
    let chosen = Noise::new(rng);
    // A generator of its own, or the number of RANDs would shift every later choice.
    let mutated = mutation.evaluate(block, view, &mut Pcg32::from_rng(rng));
    for (row, (lanes, mutated)) in block.iter_mut().zip(mutated).enumerate() {
        lanes.update(|lane, weight| {
            let applies = chosen.chance(row * LANES + lane, rate) & mutated[lane].is_finite();
            if applies { clamp(mutated[lane], TestBed::WEIGHT_BOUND) } else { weight }
        });
    }
}
