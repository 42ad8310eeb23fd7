//! Controllers with memory, and controllers that work already.

use ann_graph::{Activation, Evaluator, Goal::*, Network, Spec, Task};
use ne0::{Config, Evolution, Outcome};

use crate::{Custom, covariance, luck, run, stored};

fn simulator(inputs: usize) -> Spec {
    let spec =
        Spec { noisy: true, memory: true, normalise: true, ..Spec::new(inputs, 1, Minimise) };
    Spec { episodes: Some(1), bounds: Some([-1.0, 1.0]), ..spec }
}

fn within(steps: u64, task: &dyn Task) -> Config {
    let mut config = Config::adaptive(&task.spec());
    config.stop.steps = Some(steps);
    config
}

/// The errors of a slow plant with a dead time and an unknown load. It shows a goal and a level.
fn errors(network: &mut Evaluator, seed: u64, steps: usize) -> Vec<f64> {
    let (goal, load) = (50.0 + 5.0 * luck(0.0, seed), 40.0 + 10.0 * luck(1.0, seed));
    let (mut level, mut actions) = (45.0, [0.0; 3]);
    network.reset();
    let step = |_| {
        actions.rotate_left(1);
        actions[2] =
            f64::from(network.step(&[goal as f32, level as f32]).unwrap()[0]).clamp(-1.0, 1.0);
        level += 0.1 * (load + 40.0 * actions[0] - level);
        (goal - level).abs()
    };
    (0..steps).map(step).collect()
}

fn regulation(spec: Spec) -> impl Task {
    Custom(spec, |network: &mut Evaluator, seed| {
        Ok(errors(network, seed, 80).iter().sum::<f64>() / 80.0)
    })
}

/// The median error that is left long after an episode would have ended.
fn offset(network: &Network) -> f64 {
    let mut all =
        Vec::from_iter((0..21).map(|seed| errors(&mut Evaluator::new(network), seed, 1000)[999]));
    all.sort_by(f64::total_cmp);
    all[10]
}

#[test]
fn an_integrator_of_the_error_leaves_no_offset_though_no_input_is_the_error() {
    let task = regulation(simulator(2));
    let mut config = within(200_000, &task);
    assert!(offset(&run(&task, config.clone(), 100).network) < 0.01);
    covariance(&mut config).covariance.memory = false;
    assert!(offset(&run(&task, config, 100).network) > 0.05);
}

#[test]
fn the_last_of_several_noisy_cues_is_held() {
    let task = Custom(simulator(1), |network: &mut Evaluator, seed| {
        let (mut side, mut answer) = (0.0, 0.0);
        for step in 0..60 {
            let (draw, is_cue) = (luck(f64::from(step), seed), [0, 7, 15].contains(&step));
            side = if is_cue { draw.signum() } else { side };
            answer = network.step(&[(if is_cue { side } else { 0.15 * draw }) as f32])?[0];
        }
        Ok(f64::from(f64::from(answer) * side <= 0.0))
    });
    assert_eq!(run(&task, within(100_000, &task), 100).fitness, 0.0);
}

/// A sluggish PI controller. Its integrator is a loop of exactly 1, which any ordinary step would ruin.
fn sluggish() -> Network {
    let mut network = Network::new(2, 1, Activation::Linear).unwrap();
    let (sum, output) = (network.add_node(Activation::Linear).unwrap(), network.output(0));
    for (input, sign) in [(network.input(0), 1.0), (network.input(1), -1.0)] {
        network.add_edge(input, sum, sign).unwrap();
        network.add_edge(input, output, 0.01 * sign).unwrap();
    }
    network.add_edge(sum, sum, 1.0).unwrap();
    network.add_edge(sum, output, 0.001).unwrap();
    network
}

#[test]
fn a_working_controller_is_improved_whatever_its_units() {
    let task = regulation(Spec { normalise: false, bounds: None, ..simulator(2) });
    let cost = |network: &Network| {
        (0..200)
            .map(|seed| task.score(&mut Evaluator::new(network), seed).unwrap().fitness)
            .sum::<f64>()
    };
    for seed in 100..103 {
        let mut evolution = Evolution::new(task.spec(), within(150_000, &task), seed).unwrap();
        evolution.start_from(sluggish()).unwrap();
        let ratio = cost(&evolution.run(&task).unwrap().network) / cost(&sluggish());
        assert!(ratio < 0.7, "{ratio}");
    }
}

#[test]
fn memory_keeps_to_the_limits_on_size_and_to_its_bits_across_a_resume() {
    let task = regulation(simulator(2));
    for most in [4, 12, 20, 30] {
        let mut config = within(60_000, &task);
        (config.max_edges, config.max_hidden_nodes) = (most, most / 3);
        let whole = run(&task, config.clone(), 100);
        let fits =
            |Outcome { history, .. }: &Outcome| history.iter().all(|it| it.edges <= most as f64);
        assert!(fits(&whole) && whole.network.hidden().len() <= most / 3);

        let mut evolution = Evolution::new(task.spec(), config.clone(), 100).unwrap();
        for _ in 0..20 {
            evolution.step(&task).unwrap();
            evolution = Evolution::resume(config.clone(), stored(evolution.state())).unwrap();
        }
        assert_eq!(evolution.run(&task).unwrap().network, whole.network);
    }
}
