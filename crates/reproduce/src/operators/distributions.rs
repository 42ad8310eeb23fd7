//! What operators do to a weight: the paper's Figures 3 to 9 and its Kolmogorov-Smirnov tests.

use analysis::{Estimate, Test, kolmogorov_smirnov, quantile};
use ann_graph::WeightMutation;
use gp_mutator::{Formula, TestBed};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use report::{Chart, Svg, Table};

use super::{
    FIRST_FRESH_SEED,
    arena::{Entrant, Trial},
    baselines,
    contest::{Contest, p_value},
    paper::Paper,
};
use crate::{claim::Rule, output::Output};

const BOUND: f32 = TestBed::WEIGHT_BOUND;
const SAMPLE: usize = 1000;
/// Each test is repeated on this many independent samples.
const REPEATS: usize = 100;
const LEVEL: f64 = 0.05;

pub(super) fn present(paper: Option<&Paper>, contest: &Contest, out: &mut Output) {
    out.heading("Distributions");
    out.text("The step (new weight less old) at each old weight: its median, and the middle 50% and 90%.");
    let shown = [&contest.creep, contest.best_tuned()].into_iter().chain(&contest.evolved);
    let charts: Vec<_> = shown.map(|trial| step_chart(&trial.label, &trial.formula)).collect();
    out.figures("steps", &charts);

    let mut operators = vec![contest.replacing.entrant(), contest.creep.entrant()];
    operators.extend(paper.into_iter().flat_map(Paper::operators));
    let published = operators.len();
    if paper.is_some() {
        out.text(
            "The paper's Figures 3 to 9, with its other operators. Old weights are uniform in ±6.",
        );
        out.figures("distributions", &operators.iter().map(histogram).collect::<Vec<_>>());
    }
    operators.extend(contest.evolved.iter().map(Trial::entrant));

    out.text(&format!(
        "Kolmogorov-Smirnov tests against creep, on {SAMPLE} mutations each, repeated {REPEATS} \
         times: the median D and p, and how many tests reject at {LEVEL}. The spread of the old \
         weights hides the step, so it is also tested alone."
    ));
    let mut table =
        Table::new(["Operator", "New weight: D", "p", "Rejected", "Step: D", "p", "Rejected"]);
    let tests: Vec<_> = operators.iter().map(|(_, formula)| against_creep(formula)).collect();
    for ((name, _), [weights, steps]) in operators.iter().zip(&tests) {
        table.row([&[name.clone()][..], &cells(weights), &cells(steps)].concat());
    }
    out.table(&table);

    // The paper tested its three best.
    for ((name, _), [weights, _]) in operators[..published].iter().zip(&tests).skip(2).take(3) {
        let claim = format!("Meuth: the test cannot tell \"{name}\" from creep");
        let statistic = "Kolmogorov-Smirnov tests of the new weight that reject (%)";
        let share = Estimate::proportion(rejected(weights), weights.len());
        out.claim(&claim, statistic, share.map(|it| it.scaled(100.0)), Rule::Below(50.0));
    }
}

fn mutate(formula: &Formula, weight: f32, rng: &mut Pcg32) -> f64 {
    formula.mutate(weight, &mut || rng.random_range(-1.0..1.0)).into()
}

/// New weights and their steps, from old weights that are uniform within the bounds.
fn sample(formula: &Formula, count: usize, rng: &mut Pcg32) -> [Vec<f64>; 2] {
    let draw = |_| {
        let old = rng.random_range(-BOUND..BOUND);
        let new = mutate(formula, old, rng);
        (new, new - f64::from(old))
    };
    (0..count).map(draw).unzip().into()
}

pub(super) fn steps_at(formula: &Formula, weight: f32, count: usize) -> Vec<f64> {
    let mut rng = Pcg32::seed_from_u64(FIRST_FRESH_SEED);
    (0..count).map(|_| mutate(formula, weight, &mut rng) - f64::from(weight)).collect()
}

/// Repeated tests of the new weight, and of the step.
fn against_creep(formula: &Formula) -> [Vec<Test>; 2] {
    let (mut rng, creep) = (Pcg32::seed_from_u64(FIRST_FRESH_SEED), baselines::creep());
    let mut tests = [Vec::new(), Vec::new()];
    for _ in 0..REPEATS {
        let [own, creeps] = [formula, &creep].map(|formula| sample(formula, SAMPLE, &mut rng));
        for (tests, (own, creeps)) in tests.iter_mut().zip(own.iter().zip(&creeps)) {
            tests.extend(kolmogorov_smirnov(own, creeps));
        }
    }
    tests
}

fn rejected(tests: &[Test]) -> usize {
    tests.iter().filter(|test| test.p < LEVEL).count()
}

fn cells(tests: &[Test]) -> [String; 3] {
    let median = |part: fn(&Test) -> f64| {
        quantile(&tests.iter().map(part).collect::<Vec<_>>(), 0.5).unwrap_or(f64::NAN)
    };
    let distance = format!("{:.3}", median(|test| test.statistic));
    [distance, p_value(median(|test| test.p)), rejected(tests).to_string()]
}

fn histogram((name, formula): &Entrant) -> Svg {
    let [weights, steps] = sample(formula, 200_000, &mut Pcg32::seed_from_u64(FIRST_FRESH_SEED));
    Chart::new(name, "Value", "Mutations (%)")
        .histogram("New weight", &weights, (-10.0, 10.0), 40)
        .histogram("Step", &steps, (-10.0, 10.0), 40)
        .svg()
}

fn step_chart(name: &str, formula: &Formula) -> Svg {
    let column = |place: u8| {
        let weight = BOUND * ((f32::from(place) + 0.5) / 30.0 - 1.0);
        // As the test bed does, which keeps heavy tails in the picture.
        let (bound, old) = (f64::from(BOUND), f64::from(weight));
        let steps = steps_at(formula, weight, 2000);
        let at = |q| quantile(&steps, q).unwrap_or(f64::NAN).clamp(-bound - old, bound - old);
        (old, [0.05, 0.25, 0.5, 0.75, 0.95].map(at))
    };
    let columns: Vec<_> = (0..60).map(column).collect();
    Chart::new(name, "Old weight", "Step")
        .line("", columns.iter().map(|(x, q)| (*x, q[2])))
        .band(columns.iter().map(|(x, q)| (*x, q[0], q[4])))
        .band(columns.iter().map(|(x, q)| (*x, q[1], q[3])))
        .svg()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_step_shows_what_the_new_weight_hides() {
        let rejections =
            |text: &str| against_creep(&text.parse().unwrap()).map(|tests| rejected(&tests));
        assert!(rejections("WEIGHT - RAND").iter().all(|&count| count < 13));
        let [weights, steps] = rejections("WEIGHT + RAND / 2");
        assert!(weights < 13 && steps == REPEATS, "{weights}, {steps}");
    }
}
