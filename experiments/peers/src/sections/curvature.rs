//! The product `JᵀJ`, which most of training's time goes to, against a loop that does nothing else.

use std::hint::black_box;

use ann_graph::{Activation, Curvature, Loss, Network, Rows, TrainingSet};
use anyhow::Result;
use fearless_simd::{Level, dispatch, prelude::*};
use ndarray::Array2;
use report::Table;

use crate::{
    engines::ne0::weight,
    measure::{Effort, figure, geometric_mean, race},
};

const WEIGHTS: [usize; 3] = [64, 128, 256];
const ROWS: usize = 2048;
/// The loop's columns are this short, so that they stay in the first-level cache.
const LOOP_ROWS: usize = 512;
const TILE: usize = 4;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Column([f32; LOOP_ROWS]);

pub fn measure(effort: Effort) -> Result<String> {
    let turns = effort.runs(15);
    let (mut table, mut shares) =
        (Table::new(["Weights", "Register loop", "ne0", "Share"]), Vec::new());
    let percent = |share: f64| format!("{:.0}%", 100.0 * share);
    for weights in WEIGHTS {
        let [bare, own] = rates(weights, turns)?;
        table.row([weights.to_string(), figure(bare), figure(own), percent(own / bare)]);
        shares.push(own / bare);
    }
    table.row(["geometric mean", "", "", &percent(geometric_mean(shares))]);
    Ok(format!(
        "## The curvature kernel\n\n\
         Billions of multiply-adds a second, as medians over turns (n = {turns}). The loop keeps a \
         tile of sums in registers and its columns in the first-level cache, and never adds up its \
         lanes. It has ne0's vector instructions, and no fused multiply-add. ne0's time is what the \
         matrix adds to a pass over {ROWS} rows, so writing the Jacobian counts, and only the lower \
         triangle is credited.\n\n{}",
        table.markdown()
    ))
}

fn rates(weights: usize, turns: u64) -> Result<[f64; 2]> {
    let table = |rows, width| {
        Rows::new(Array2::from_shape_fn((rows, width), |(row, at)| weight(row + 7 * at)).view())
    };
    let [training, validation] = [ROWS, 0].map(|rows| [table(rows, weights), table(rows, 1)]);
    let columns = (0..weights).collect();
    let set =
        TrainingSet::new(training.each_ref(), validation.each_ref(), Loss::SquaredError, columns)?;
    let mut network = Network::new(weights, 1, Activation::Linear)?;
    let edges = Vec::from_iter((0..weights).map(|at| (network.input(at), network.output(0))));
    for (at, &(from, to)) in edges.iter().enumerate() {
        network.add_edge(from, to, weight(at))?;
    }
    let pass = |curvature| {
        black_box(set.all().derivatives(&network, &edges, curvature)?);
        Ok(())
    };

    let (columns, level) = ([Column(std::array::from_fn(weight)); 2 * TILE], Level::new());
    let mut products = 0;
    let [bare, without, with] = race(
        turns,
        [
            &mut || {
                products = dispatch!(level, simd => widest_loop(simd, black_box(&columns)));
                Ok(())
            },
            &mut || pass(Curvature::None),
            &mut || pass(Curvature::Matrix(ROWS)),
        ],
    )?;
    let needed = ROWS * weights * (weights + 1) / 2;
    Ok([products as f64 / bare, needed as f64 / (with - without)].map(|rate| rate / 1e9))
}

#[inline(always)]
fn widest_loop<S: Simd>(simd: S, columns: &[Column; 2 * TILE]) -> usize {
    // AVX-512 has 32 registers, and the others 16.
    if S::f32s::LEN == 16 {
        register_loop::<S, TILE>(simd, columns)
    } else {
        register_loop::<S, 2>(simd, columns)
    }
}

/// Returns the number of multiply-adds.
#[inline(always)]
fn register_loop<S: Simd, const WIDTH: usize>(simd: S, columns: &[Column; 2 * TILE]) -> usize {
    const REPEATS: usize = 64;
    /// A loop of one step loses a sixth of its speed where the linker happens to misalign it.
    const UNROLLED: usize = 8;
    let (lanes, mut sums) = (S::f32s::LEN, [[S::f32s::splat(simd, 0.0); WIDTH]; TILE]);
    for _ in 0..REPEATS {
        for stretch in 0..LOOP_ROWS / lanes / UNROLLED {
            for step in 0..UNROLLED {
                let first = (stretch * UNROLLED + step) * lanes;
                let rows = first..first + lanes;
                let mut ys = [S::f32s::splat(simd, 0.0); WIDTH];
                for (y, column) in ys.iter_mut().zip(&columns[TILE..]) {
                    *y = S::f32s::from_slice(simd, &column.0[rows.clone()]);
                }
                for (sums, column) in sums.iter_mut().zip(columns) {
                    let x = S::f32s::from_slice(simd, &column.0[rows.clone()]);
                    for (sum, &y) in sums.iter_mut().zip(&ys) {
                        *sum += x * y;
                    }
                }
            }
        }
    }
    black_box(sums);
    REPEATS * LOOP_ROWS * TILE * WIDTH
}
