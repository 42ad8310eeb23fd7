//! Tables as the tasks of a study: `uci/NAME`, `generated/SEED`, or a CSV file.

use std::{fs, path::Path};

use anyhow::{Context, Result};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use tabular::{Column, Roles, Spelling, Table};

/// The table that a task's name stands for, if it is one. A file's target is its last column.
pub(super) fn named(task: &str, data_dir: &Path) -> Result<Option<Table>> {
    Ok(Some(match task.split_once('/') {
        _ if task.ends_with(".csv") => {
            let (path, spelling) = (Path::new(task), Spelling::default());
            let targets = Vec::from_iter(Table::column_names(path, &spelling)?.pop());
            Table::read(path, &spelling, &Roles { targets, ..Roles::default() })?
        }
        Some(("uci", _)) => uci(&data_dir.join(task).join("data"))?,
        Some(("generated", seed)) => generated(seed.parse().context("a seed is a whole number")?)?,
        _ => return Ok(None),
    }))
}

fn uci(folder: &Path) -> Result<Table> {
    let read = |name: &str| -> Result<Vec<Vec<f64>>> {
        let path = folder.join(name);
        let text = fs::read_to_string(&path).with_context(|| {
            format!("{}: `cargo xtask fetch-data uci` downloads it", path.display())
        })?;
        let rows = text.lines().filter(|line| !line.trim().is_empty());
        let rows = rows.map(|row| row.split_whitespace().map(str::parse).collect());
        Ok(rows.collect::<Result<_, _>>()?)
    };
    let rows = read("data.txt")?;
    let column = |index: f64| {
        let values = rows.iter().map(|row| row.get(index as usize).copied().unwrap_or(f64::NAN));
        Column::numbers(format!("x{index}"), values.collect())
    };
    let [inputs, targets] = [read("index_features.txt")?, read("index_target.txt")?]
        .map(|indices| indices.concat().into_iter().map(column).collect());
    Ok(Table::with_targets(inputs, targets)?)
}

/// 300 to 5,000 rows of 3 to 20 columns. The target is a noisy sum of slopes, waves, bends and
/// products, and with an odd seed the largest of two to four such sums is a class.
fn generated(seed: u64) -> Result<Table> {
    let rng = &mut Pcg64::seed_from_u64(seed);
    let (rows, width) = (libm::exp(rng.random_range(5.7..8.5)) as usize, rng.random_range(3..=20));
    let mut column = |_| {
        Vec::from_iter((0..rows).map(|_| rng.random_range(-1.0..1.0) + rng.random_range(-1.0..1.0)))
    };
    let columns: Vec<Vec<f64>> = (0..width).map(&mut column).collect();
    let (count, noise) =
        (if seed % 2 == 1 { rng.random_range(2..=4) } else { 1 }, rng.random_range(0.05..0.8));
    let mut sum = |_| {
        let mut sums = Vec::from_iter((0..rows).map(|_| rng.random_range(-noise..noise)));
        for _ in 0..rng.random_range(3..=8) {
            let [a, b] = [(); 2].map(|()| &columns[rng.random_range(0..width)]);
            let (kind, [height, mix, shift]) =
                (rng.random_range(0..4), [(); 3].map(|()| rng.random_range(-1.0..1.0)));
            for (row, sum) in sums.iter_mut().enumerate() {
                let along: f64 = a[row] + mix * b[row] + shift;
                *sum +=
                    height * [along, libm::sin(2.0 * along), along.abs(), a[row] * b[row]][kind];
            }
        }
        let mean = sums.iter().sum::<f64>() / rows as f64;
        Vec::from_iter(sums.iter().map(|it| it - mean))
    };
    let mut sums: Vec<Vec<f64>> = (0..count).map(&mut sum).collect();
    let largest = |row: usize| {
        (0..count).max_by(|&a, &b| sums[a][row].total_cmp(&sums[b][row])).unwrap_or(0) as f64
    };
    let labels = (0..count).map(|it| it.to_string()).collect();
    let target = match count {
        1 => Column::numbers("y", sums.remove(0)),
        _ => Column::categories("y", labels, (0..rows).map(largest).collect()),
    };
    let inputs =
        columns.into_iter().enumerate().map(|(at, it)| Column::numbers(format!("x{at}"), it));
    Ok(Table::new(inputs.collect(), target)?)
}
