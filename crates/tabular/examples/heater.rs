//! Makes the example log: `cargo run -p tabular --example heater > datasets/heater.csv`.
//!
//! A heater warms a block, which a fan cools. The heat goes with the square of the voltage and takes
//! 16 seconds to reach the block, and the thermometer lags behind that.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

const ROWS: usize = 3000;
/// The seconds from one row to the next, and the rows of dead time.
const STEP: usize = 2;
const DEAD_ROWS: usize = 8;

fn main() {
    let mut rng = Pcg64::seed_from_u64(1);
    let (mut volts, mut fan_is_on, mut heats) = (12.0, false, vec![144.0; DEAD_ROWS]);
    let (mut block, mut thermometer) = (45.0, 45.0);
    println!("time,volts,fan,temperature");
    for row in 0..ROWS {
        if rng.random_bool(1.0 / 30.0) {
            volts = f64::from(rng.random_range(0..=48)) / 2.0;
        }
        fan_is_on ^= rng.random_bool(1.0 / 120.0);
        let (seconds, noise): (_, f64) = (9 * 3600 + row * STEP, rng.random_range(-0.15..0.15));
        let time = format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
        let fan = if fan_is_on { "on" } else { "off" };
        println!("{time},{volts:.1},{fan},{:.2}", thermometer + noise);

        heats.push(volts * volts);
        let cooling = if fan_is_on { 0.035 } else { 0.02 } * (block - 20.0);
        thermometer += 0.2 * (block - thermometer);
        block += 0.003 * heats[row] - cooling;
    }
}
