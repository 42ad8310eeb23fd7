//! The test bed against a plain evolutionary algorithm, and the search on top of it.

use std::{
    array,
    sync::atomic::{AtomicUsize, Ordering},
};

use ann_graph::{SearchView, WeightMutation};
use gp_mutator::{
    BedSettings, Benchmark, Family, Formula, Lanes, Problem, Scorer, Search, SearchSettings,
    Selection, TestBed,
};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

/// A problem with five weights, given by one candidate's error.
struct Plain(fn([f32; 5]) -> f32);

impl Problem for Plain {
    fn weights(&self) -> usize {
        5
    }

    fn errors(&self, weights: &[Lanes]) -> Lanes {
        Lanes(array::from_fn(|lane| self.0(array::from_fn(|i| weights[i][lane]))))
    }
}

fn distance(weights: [f32; 5]) -> f32 {
    weights.iter().map(|weight| (weight - 1.0).abs()).sum()
}

fn formula(text: &str) -> Formula {
    text.parse().unwrap()
}

fn bed_error(settings: BedSettings, error: fn([f32; 5]) -> f32, text: &str) -> f64 {
    TestBed::new(settings, vec![Box::new(Plain(error))]).unwrap().errors(&formula(text), 1)[0]
}

struct PlainView<'a> {
    /// One weight of each parent, best first.
    weights: Vec<f32>,
    left: f32,
    rng: &'a mut Pcg32,
}

impl SearchView for PlainView<'_> {
    fn rand(&mut self) -> f32 {
        self.rng.random_range(-1.0..1.0)
    }

    fn other(&mut self) -> f32 {
        self.weights[self.rng.random_range(0..self.weights.len())]
    }

    fn best(&self) -> f32 {
        self.weights[0]
    }

    fn left(&self) -> f32 {
        self.left
    }

    fn step(&self) -> f32 {
        unreachable!("no formula here reads it")
    }
}

/// One run, written as section 4.3 of the paper reads.
fn plain_run(settings: BedSettings, formula: &Formula, rng: &mut Pcg32) -> f64 {
    let size = settings.population;
    let mut population: Vec<[f32; 5]> =
        (0..size).map(|_| array::from_fn(|_| rng.random_range(-6.0..6.0))).collect();
    population.sort_by(|a, b| distance(*a).total_cmp(&distance(*b)));
    let wheel: Vec<_> = (0..size).flat_map(|rank| vec![rank; size - 1 - rank]).collect();
    for generation in 0..settings.generations {
        let left = 1.0 - generation as f32 / settings.generations as f32;
        for _ in 0..size {
            let [mut child, father] =
                [(); 2].map(|()| population[wheel[rng.random_range(0..wheel.len())]]);
            let recombine = rng.random::<f32>() < settings.recombination;
            for (index, (weight, paternal)) in child.iter_mut().zip(father).enumerate() {
                if recombine && rng.random() {
                    *weight = paternal;
                }
                if rng.random::<f32>() < settings.mutation {
                    let weights = population[..size].iter().map(|it| it[index]).collect();
                    let view = &mut PlainView { weights, left, rng };
                    *weight = formula.mutate_in(*weight, view).clamp(-6.0, 6.0);
                }
            }
            population.push(child);
        }
        population.sort_by(|a, b| distance(*a).total_cmp(&distance(*b)));
        population.truncate(size);
    }
    population.into_iter().map(distance).map(f64::from).sum::<f64>() / size as f64
}

#[test]
fn the_bed_does_as_well_as_a_plain_algorithm_and_no_better() {
    let mut rng = Pcg32::seed_from_u64(1);
    for (text, recombination, mutation) in [
        ("WEIGHT + RAND", 0.5, 0.5),
        ("WEIGHT", 0.9, 0.5),
        ("WEIGHT + 1 / RAND", 0.0, 0.2),
        ("BEST + 3 * LEFT * RAND", 0.5, 0.5),
        ("WEIGHT + (OTHER - OTHER) / 2", 0.0, 0.2),
    ] {
        let settings = BedSettings {
            runs: 2000,
            generations: 6,
            population: 11,
            recombination,
            mutation,
            start: 6.0,
        };
        let plain: f64 = (0..2000).map(|_| plain_run(settings, &formula(text), &mut rng)).sum();
        let ratio = bed_error(settings, distance, text) / (plain / 2000.0);
        assert!((ratio - 1.0).abs() < 0.035, "{text}: {ratio}");
    }
}

#[test]
fn a_learned_step_follows_the_search_down() {
    let settings =
        BedSettings { runs: 20, generations: 300, population: 16, ..BedSettings::default() };
    let [learned, fixed] = ["3 * STEP", "1.5"]
        .map(|size| bed_error(settings, distance, &format!("WEIGHT + {size} * RAND")));
    assert!(learned < 0.5 * fixed, "{learned} against {fixed}");
}

#[test]
fn the_shipped_operator_beats_a_cauchy_step_on_problems_that_it_never_met() {
    let ratio = |seed| {
        let bed =
            [Family::Ackley, Family::Ridge, Family::Manhattan][seed as usize % 3].member(seed);
        let error = |text| bed.as_ref().unwrap().errors(&formula(text), seed)[0];
        libm::log(error("Evolved") / error("WEIGHT + 0.1 * tan(PI * RAND)")).max(-4.6)
    };
    let mean = libm::exp((300_000..300_030).map(ratio).sum::<f64>() / 30.0);
    assert!(mean < 0.33, "{mean}");
}

#[test]
fn weights_stay_finite_and_within_bounds() {
    let settings = BedSettings { runs: 3, generations: 10, ..BedSettings::default() };
    let checked = |weights: [f32; 5]| {
        assert!(weights.iter().all(|weight| weight.abs() <= 6.0), "{weights:?}");
        distance(weights)
    };
    for text in ["WEIGHT / 0", "0 / 0", "ln(RAND * 0)", "1e30 * 1e30"] {
        assert_eq!(bed_error(settings, checked, text), bed_error(settings, checked, "WEIGHT"));
    }
    assert!(bed_error(settings, checked, "1e30 / RAND").is_finite());
}

#[test]
fn a_failed_error_never_wins() {
    let settings = BedSettings { runs: 3, generations: 10, ..BedSettings::default() };
    let patchy = |weights: [f32; 5]| [f32::NAN, -1.0, 2.0][(weights[0].abs() as usize) % 3];
    assert_eq!(bed_error(settings, patchy, "6 * RAND"), 2.0);
    assert_eq!(bed_error(settings, |_| f32::NAN, "6 * RAND"), f64::INFINITY);
}

#[test]
fn settings_out_of_range_are_refused_by_name() {
    let lone = BedSettings { population: 1, ..BedSettings::default() };
    let error = TestBed::new(lone, vec![Benchmark::Cubic.problem()]).err().unwrap();
    assert_eq!(error.to_string(), "`population` is 1, but must be from 2 to 10000");
    let settings = SearchSettings { mutation: f64::NAN, ..SearchSettings::default() };
    let error = Search::new(settings, 1).err().unwrap();
    assert_eq!(error.to_string(), "`mutation` is NaN, but must be from 0.0 to 1.0");
}

#[test]
fn formulas_that_act_alike_are_scored_once() {
    let calls = AtomicUsize::new(0);
    let mut scorer = Scorer::new(|_| calls.fetch_add(1, Ordering::Relaxed) as f64);
    let alike = ["WEIGHT + RAND", "RAND + WEIGHT", "WEIGHT - RAND * (3 - 2)"].map(formula);
    assert_eq!(scorer.score(&alike), [0.0; 3]);
    assert_eq!(scorer.score(&["RAND - WEIGHT", "WEIGHT - RAND"].map(formula)), [1.0, 0.0]);
}

#[test]
fn the_search_finds_a_planted_formula() {
    let error = |formula: &Formula| {
        let miss = |(w, r): (f32, f32)| (formula.mutate(w, &mut || r) - (w * w + r)).abs();
        [(2.0, 0.3), (-1.5, -0.8), (0.5, 0.6), (3.0, -0.1)].map(miss).iter().sum::<f32>().into()
    };
    let (selection, mut scorer) = (Selection::Tournament(4), Scorer::new(error));
    let settings =
        SearchSettings { population: 200, selection, distinct: true, ..Default::default() };
    let mut found = [0, 0];
    for seed in 0..10 {
        let mut search = Search::new(settings.clone(), seed).unwrap();
        found[0] += usize::from(search.step(&mut scorer).error < 1e-5);
        for _ in 0..100 {
            search.step(&mut scorer);
        }
        found[1] += usize::from(search.population()[0].error < 1e-5);
        assert_eq!(search.population().len(), 200);
    }
    assert!(found[1] >= found[0] + 4, "found at the start and at the end: {found:?}");
}

#[test]
fn the_size_penalty_alone_shrinks_trees_to_one_node() {
    let (settings, mut scorer) = (SearchSettings::default(), Scorer::new(|_| 0.999));
    let mut search = Search::new(settings, 1).unwrap();
    assert_eq!(search.step(&mut scorer).formula.size(), 3);
    let best = (0..10).map(|_| search.step(&mut scorer).clone()).last().unwrap();
    assert_eq!((best.formula.size(), best.fitness), (1, 1000.0));
}

#[test]
fn a_seed_fixes_every_bit_at_any_thread_count_and_across_a_resume() {
    let small = BedSettings { runs: 2, generations: 5, ..BedSettings::default() };
    let bed = TestBed::new(small, Benchmark::PAPER.map(Benchmark::problem).into()).unwrap();
    let new_scorer = || Scorer::new(|formula| bed.errors(formula, 1).iter().sum());
    let run = |scorer: &mut Scorer| {
        let settings = SearchSettings { population: 30, children: 5, ..SearchSettings::default() };
        let (mut search, mut met) = (Search::new(settings, 1).unwrap(), Vec::new());
        for _ in 0..=5 {
            met.extend_from_slice(search.candidates());
            search.step(scorer);
        }
        (search.population().to_vec(), met)
    };
    let on_threads = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| run(&mut new_scorer()))
    };
    let (population, met) = on_threads(1);
    assert_eq!(on_threads(8).0, population);

    let mut resumed = Scorer::new(|formula| panic!("{formula} was scored again"));
    for (formula, error) in met.iter().zip(new_scorer().score(&met)) {
        resumed.remember(formula, error);
    }
    assert_eq!(run(&mut resumed).0, population);
    // Recorded once: a platform that computes other bits fails here.
    assert_eq!(population[0].error, 1.065_203_587_040_305_2);
}

#[test]
fn a_remembered_error_that_is_negative_or_nan_counts_as_infinite() {
    let formulas = ["WEIGHT + RAND".parse().unwrap()];
    for error in [f64::NAN, -1.0] {
        let mut scorer = Scorer::new(|_| 0.0);
        scorer.remember(&formulas[0], error);
        assert_eq!(scorer.score(&formulas), [f64::INFINITY]);
    }
}
