//! Makes the example recordings: `cargo run -p tabular --example gestures > datasets/gestures.csv`.
//!
//! Eight people make four gestures with an accelerometer, each at a pace, with a force and at a tilt of their own.

use std::f64::consts::TAU;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

const PEOPLE: [&str; 8] = ["p1", "p2", "p3", "p4", "p5", "p6", "p7", "p8"];
const GESTURES: [&str; 4] = ["clockwise", "anticlockwise", "shake", "tap"];
const TAKES: usize = 3;

/// The acceleration in g, so far through a gesture.
fn motion(gesture: &str, done: f64, phase: f64) -> [f64; 3] {
    let (swell, turn) = (libm::sin(TAU / 2.0 * done), TAU * (1.5 * done + phase));
    let [x, y, z] = match gesture {
        "clockwise" => [libm::cos(turn), -libm::sin(turn), 0.0],
        "anticlockwise" => [libm::cos(turn), libm::sin(turn), 0.0],
        "shake" => [libm::sin(4.0 * turn), 0.3 * libm::sin(4.0 * turn), 0.0],
        _ => [0.0, 0.0, 2.0 * libm::exp(-libm::pow(30.0 * (done - 0.3 - 0.4 * phase), 2.0))],
    };
    [x, y, z].map(|it| it * swell)
}

fn main() {
    let (mut rng, mut take) = (Pcg64::seed_from_u64(1), 0);
    println!("person,take,gesture,ax,ay,az");
    for person in PEOPLE {
        let (pace, force) = (rng.random_range(36.0..56.0), rng.random_range(0.5..1.0));
        let gravity = [rng.random_range(-0.3..0.3), rng.random_range(-0.3..0.3), 0.95];
        for gesture in GESTURES.iter().cycle().take(TAKES * GESTURES.len()) {
            let (rows, phase) = ((pace * rng.random_range(0.85..1.15)) as u32, rng.random());
            take += 1;
            for row in 0..rows {
                let moved = motion(gesture, f64::from(row) / f64::from(rows), phase);
                let [x, y, z] = [0, 1, 2]
                    .map(|at| gravity[at] + force * moved[at] + rng.random_range(-0.2..0.2));
                println!("{person},{take},{gesture},{x:.2},{y:.2},{z:.2}");
            }
        }
    }
}
