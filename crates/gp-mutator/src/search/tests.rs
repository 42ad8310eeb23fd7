//! Properties over many random trees.

use std::f32::consts::PI;

use ann_graph::WeightMutation;

use super::*;
use crate::{Function, formula::split_subtree};

fn every_symbol(max_depth: usize) -> SearchSettings {
    let (functions, constants) = (Function::ALL.into(), vec![0.0, 1.0, -1.0, PI, 1e30]);
    SearchSettings { max_depth, functions, constants, ..SearchSettings::default() }
}

pub(crate) fn random_formulas(count: usize) -> Vec<Formula> {
    let mut variation = Variation { settings: &every_symbol(6), rng: &mut Pcg32::new(1, 1) };
    (0..count).map(|_| variation.grow()).collect()
}

#[test]
fn a_printed_formula_parses_to_the_same_tree() {
    for formula in random_formulas(3000) {
        for formula in [formula.simplified(), formula] {
            assert_eq!(formula.to_string().parse(), Ok(formula));
        }
    }
}

#[test]
fn every_operator_makes_whole_trees_within_the_depth_limit() {
    for max_depth in [2, 3, 8] {
        let settings = every_symbol(max_depth);
        let mut variation = Variation { settings: &settings, rng: &mut Pcg32::new(2, 2) };
        let (mut largest, mut at_limit) = (variation.grow(), [0; 3]);
        for _ in 0..5000 {
            let grown = variation.grow();
            let made = [variation.crossover(&largest, &grown), variation.mutate(&largest), grown];
            for (formula, at_limit) in made.into_iter().zip(&mut at_limit) {
                assert!(split_subtree(&formula.nodes).1.is_empty());
                assert!(formula.depth() <= max_depth, "{formula}");
                *at_limit += usize::from(formula.depth() == max_depth);
                // Breeding for size keeps the pressure on the limit.
                if formula.size() >= largest.size() {
                    largest = formula;
                }
            }
        }
        assert!(at_limit.iter().all(|&count| count > 100), "{at_limit:?}");
    }
}

#[test]
fn mutation_makes_each_change_that_the_paper_lists() {
    let settings = SearchSettings::default();
    let mut variation = Variation { settings: &settings, rng: &mut Pcg32::new(3, 3) };
    let parent = "WEIGHT + 5".parse().unwrap();
    let made: Vec<_> = (0..2000).map(|_| variation.mutate(&parent).to_string()).collect();
    for expected in
        ["WEIGHT", "5", "RAND + 5", "WEIGHT / 5", "WEIGHT + RAND * 5", "WEIGHT + 5 - RAND"]
    {
        assert!(made.iter().any(|text| text == expected), "{expected}");
    }
    let constants =
        made.iter().filter_map(|text| text.strip_prefix("WEIGHT + ")?.parse::<f32>().ok());
    let (crept, replaced): (Vec<f32>, _) = constants.filter(|&c| c != 5.0).partition(|&c| c > 4.9);
    // Each is a twelfth of all mutations.
    assert!((130..205).contains(&crept.len()) && (130..205).contains(&replaced.len()));
}

#[test]
fn simplifying_keeps_the_distribution() {
    // With RAND drawn from a few values, the whole distribution can be listed.
    const DRAWS: [f32; 4] = [-0.8, -0.3, 0.3, 0.8];
    const LEAVES: usize = 4;
    let outcomes = |formula: &Formula, weight| {
        let outcome = |mut digits: usize| {
            formula.mutate(weight, &mut || {
                let draw = DRAWS[digits % 4];
                digits /= 4;
                draw
            })
        };
        let mut all: Vec<_> = (0..1 << (2 * LEAVES)).map(outcome).collect();
        all.sort_by(f32::total_cmp);
        all
    };
    let mut shrunk = 0;
    for formula in random_formulas(3000) {
        let simple = formula.simplified();
        assert_eq!(simple.simplified(), simple);
        assert!(simple.size() <= formula.size());
        if formula.to_string().matches("RAND").count() <= LEAVES {
            shrunk += usize::from(simple.size() < formula.size());
            for weight in [-2.5, 0.0, 1.0] {
                assert_eq!(outcomes(&simple, weight), outcomes(&formula, weight), "{formula}");
            }
        }
    }
    assert!(shrunk > 500, "{shrunk}");
}

#[test]
fn parents_are_picked_at_the_set_odds() {
    let mut rng = Pcg32::new(4, 4);
    // A tournament of three misses the top 32% with probability 0.68³.
    for (selection, odds) in
        [(SearchSettings::default().selection, 0.8), (Selection::Tournament(3), 0.6856)]
    {
        let top = (0..20_000).filter(|_| selection.rank(1000, &mut rng) < 320).count();
        assert!((top as f64 / 20_000.0 - odds).abs() < 0.01, "{selection:?}: {top}");
        assert_eq!(selection.rank(1, &mut rng), 0);
    }
}
