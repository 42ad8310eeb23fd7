//! Scores formulas on the paper's test bed, and says how long each took.
//!
//! `cargo run --release -p gp-mutator --example score -- 'WEIGHT + RAND' '6 * RAND'`

use std::{env, error::Error, time::Instant};

use gp_mutator::{BedSettings, Benchmark, TestBed};

fn main() -> Result<(), Box<dyn Error>> {
    let bed =
        TestBed::new(BedSettings::default(), Benchmark::PAPER.map(Benchmark::problem).into())?;
    for text in env::args().skip(1) {
        let formula = text.parse().map_err(|error| format!("{error}"))?;
        let start = Instant::now();
        let errors = bed.errors(&formula, 0);
        let (sum, time) = (errors.iter().sum::<f64>(), start.elapsed());
        println!("{formula}: summed MSE {sum:.4} {errors:.4?} in {time:.0?}");
    }
    Ok(())
}
