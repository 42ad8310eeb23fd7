//! The evaluator's weighted sums against loops that do nothing else.

use std::hint::black_box;

use ann_graph::{Activation, Evaluator, Network, Rows};
use anyhow::{Result, ensure};
use fearless_simd::{Level, dispatch, prelude::*};
use ndarray::{Array2, ArrayView1};
use report::Table;

use crate::{
    data,
    engines::ne0::weight,
    measure::{Effort, figure, geometric_mean, race},
};

const SUMS: usize = 8;
const CHUNK_ROWS: usize = 128;

/// Part of a column. Padded and aligned, so that the loops have no remainder and no split load.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Chunk([f32; CHUNK_ROWS]);

type Column = Vec<Chunk>;

pub fn measure(effort: Effort) -> Result<String> {
    let turns = effort.runs(15);
    let mut table = Table::new([
        "Data",
        "Rows × edges",
        "Plain loop",
        "Register loop",
        "ne0",
        "Share of plain",
        "Share of register",
    ]);
    let percent = |share: f64| format!("{:.0}%", 100.0 * share);
    let mut shares = Vec::new();
    for problem in data::PROBLEMS {
        let inputs = data::load(problem)?.training.inputs;
        let times @ [plain, register, own] = time(&inputs, turns)?;
        let (rows, edges) = (inputs.nrows(), SUMS * inputs.ncols());
        let rates = times.map(|seconds| figure((rows * edges) as f64 / seconds / 1e9));
        let share = [plain / own, register / own];
        let labels = [problem.into(), format!("{rows} × {edges}")];
        table.row(labels.into_iter().chain(rates).chain(share.map(percent)));
        shares.push(share);
    }
    let overall = [0, 1].map(|of| percent(geometric_mean(shares.iter().map(|share| share[of]))));
    table.row(["geometric mean", "", "", "", "", &overall[0], &overall[1]]);
    Ok(format!(
        "## Weighted sums\n\n\
         Billions of edge·rows a second for {SUMS} weighted sums of all input columns. Medians \
         over turns (n = {turns}). The plain loop is `sum += weight * column`, a column at a time. \
         The register loop keeps eight vectors of sums in registers across all columns. Both use \
         ne0's vector instructions and, like ne0, no fused multiply-add. ne0 runs a compiled \
         network of linear nodes with no columns kept. All three are checked to give the same \
         values.\n\n{}",
        table.markdown()
    ))
}

/// Seconds for the plain loop, the register loop and the evaluator.
fn time(inputs: &Array2<f32>, turns: u64) -> Result<[f64; 3]> {
    let width = inputs.ncols();
    let weights: Vec<f32> = (0..SUMS * width).map(weight).collect();
    let mut network = Network::new(width, SUMS, Activation::Linear)?;
    for (index, &weight) in weights.iter().enumerate() {
        network.add_edge(network.input(index % width), network.output(index / width), weight)?;
    }
    let (unused, rows) = (Evaluator::new(&network), Rows::new(inputs.view()));
    let mut evaluator = unused.clone();

    let columns: Vec<Column> = inputs.columns().into_iter().map(column).collect();
    let mut plain = vec![columns[0].clone(); SUMS];
    let mut register = plain.clone();
    let level = Level::new();
    let times = race(
        turns,
        [
            &mut || {
                dispatch!(level, _ => plain_loop(&columns, &weights, black_box(&mut plain)));
                Ok(())
            },
            &mut || {
                let sums = black_box(&mut register);
                dispatch!(level, simd => register_loop(simd, &columns, &weights, sums));
                Ok(())
            },
            &mut || {
                evaluator.clone_from(&unused);
                black_box(evaluator.rows(&rows)?);
                Ok(())
            },
        ],
    )?;
    for ((row, sum), &value) in evaluator.rows(&rows)?.to_array().indexed_iter() {
        let bare = [&plain, &register].map(|sums| sums[sum][row / CHUNK_ROWS].0[row % CHUNK_ROWS]);
        ensure!(bare == [value; 2], "the loops give {bare:?} and ne0 gives {value}");
    }
    Ok(times)
}

fn column(values: ArrayView1<'_, f32>) -> Column {
    let mut chunks = vec![Chunk([0.0; CHUNK_ROWS]); values.len().div_ceil(CHUNK_ROWS)];
    chunks.iter_mut().flat_map(|chunk| &mut chunk.0).zip(values).for_each(|(to, from)| *to = *from);
    chunks
}

#[inline(always)]
fn plain_loop(columns: &[Column], weights: &[f32], sums: &mut [Column]) {
    for (sum, weights) in sums.iter_mut().zip(weights.chunks_exact(columns.len())) {
        sum.fill(Chunk([0.0; CHUNK_ROWS]));
        for (column, &weight) in columns.iter().zip(weights) {
            for (sum, chunk) in sum.iter_mut().zip(column) {
                add_scaled(sum, chunk, weight);
            }
        }
    }
}

/// Its arguments tell the compiler that the chunks do not overlap.
#[inline(always)]
fn add_scaled(sum: &mut Chunk, chunk: &Chunk, weight: f32) {
    for row in 0..CHUNK_ROWS {
        sum.0[row] += chunk.0[row] * weight;
    }
}

#[inline(always)]
fn register_loop<S: Simd>(simd: S, columns: &[Column], weights: &[f32], sums: &mut [Column]) {
    let lanes = S::f32s::LEN;
    for chunk in 0..columns[0].len() {
        for (sum, weights) in sums.iter_mut().zip(weights.chunks_exact(columns.len())) {
            for (part, results) in sum[chunk].0.chunks_exact_mut(8 * lanes).enumerate() {
                let mut totals = [S::f32s::splat(simd, 0.0); 8];
                for (column, &weight) in columns.iter().zip(weights) {
                    let values = &column[chunk].0[part * 8 * lanes..][..8 * lanes];
                    for (total, values) in totals.iter_mut().zip(values.chunks_exact(lanes)) {
                        *total += S::f32s::from_slice(simd, values) * weight;
                    }
                }
                for (total, results) in totals.iter().zip(results.chunks_exact_mut(lanes)) {
                    total.store_slice(results);
                }
            }
        }
    }
}
