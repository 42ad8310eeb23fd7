//! Makes the example table: `cargo run -p tabular --example throws > datasets/throws.csv`.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

/// Each ball's drag: its deceleration divided by the square of its speed through the air, in 1/m.
const BALLS: [(&str, f64); 3] = [("baseball", 0.006), ("tennis", 0.020), ("football", 0.045)];

fn main() {
    let mut rng = Pcg64::seed_from_u64(1);
    println!("throw,ball,speed,angle,wind,distance");
    for throw in 1..=600 {
        let (ball, drag) = BALLS[rng.random_range(0..BALLS.len())];
        let speed: f64 = rng.random_range(8.0..30.0);
        let angle: f64 = rng.random_range(5.0..85.0);
        let wind: f64 = rng.random_range(-4.0..4.0);
        let distance = fly(drag, speed, angle, wind) + rng.random_range(-0.5..0.5);
        let wind = if rng.random_bool(0.03) { "NA".to_owned() } else { format!("{wind:.1}") };
        println!("{throw},{ball},{speed:.1},{angle:.0},{wind},{distance:.1}");
    }
}

/// Where a ball lands that is let go 1.8 m above the ground, in metres.
fn fly(drag: f64, speed: f64, degrees: f64, tailwind: f64) -> f64 {
    const STEP: f64 = 0.001;
    let (up, forward) = libm::sincos(degrees.to_radians());
    let (mut x, mut y, mut vx, mut vy) = (0.0, 1.8, speed * forward, speed * up);
    while y > 0.0 {
        let slowing = drag * libm::hypot(vx - tailwind, vy);
        vx -= STEP * slowing * (vx - tailwind);
        vy -= STEP * (slowing * vy + 9.81);
        (x, y) = (x + STEP * vx, y + STEP * vy);
    }
    x
}
