//! Tables from a known function, and what `fit` and `predict` make of them.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use serde_json::Value;

use crate::Desk;

pub(crate) struct Dice(Pcg64);

impl Dice {
    pub(crate) fn uniform(&mut self, low: f64, high: f64) -> f64 {
        self.0.random_range(low..high)
    }

    pub(crate) fn normal(&mut self) -> f64 {
        (0..12).map(|_| self.uniform(-0.5, 0.5)).sum()
    }
}

/// The date that many days after 2015-01-01, a Thursday.
pub(crate) fn day(days: usize) -> String {
    tabular::date_text(16_436.0 + days as f64)
}

impl Desk {
    /// A desk with `t.csv`.
    pub(crate) fn with_table(
        header: &str,
        rows: usize,
        mut row: impl FnMut(usize, &mut Dice) -> String,
    ) -> Self {
        let (desk, dice) = (Self::new(), &mut Dice(Pcg64::seed_from_u64(100)));
        let rows: String = (0..rows).map(|index| row(index, dice) + "\n").collect();
        desk.write("t.csv", &format!("{header}\n{rows}"));
        desk
    }

    /// Fits `y` into the folder `run`, and gives the JSON and the notes.
    #[track_caller]
    pub(crate) fn fit(&self, flags: &str) -> (Value, String) {
        let (json, notes) = self
            .both(&format!("fit t.csv --target y --seed 100 --out run --force --json -v {flags}"));
        (serde_json::from_str(&json).unwrap(), notes)
    }

    /// The first column of the predictions for these rows, and the notes.
    #[track_caller]
    pub(crate) fn predict(&self, rows: &str) -> (Vec<f64>, String) {
        self.write("new.csv", rows);
        let (csv, notes) = self.both("predict run new.csv");
        (column(&csv, 0), notes)
    }

    #[track_caller]
    pub(crate) fn both(&self, line: &str) -> (String, String) {
        let output = self.command(line).output().unwrap();
        let [out, notes] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        assert!(output.status.success(), "{line}: {notes}");
        (out, notes)
    }
}

pub(crate) fn column(csv: &str, index: usize) -> Vec<f64> {
    csv.lines().skip(1).map(|line| line.split(',').nth(index).unwrap().parse().unwrap()).collect()
}

#[track_caller]
pub(crate) fn figure(json: &Value, path: &str) -> f64 {
    json.pointer(path).and_then(Value::as_f64).unwrap_or_else(|| panic!("no {path} in {json}"))
}

/// Each value is within this share of the expected one.
#[track_caller]
pub(crate) fn assert_near(found: &[f64], expected: &[f64], share: f64) {
    let is_near = |(a, b): (&f64, &f64)| (a - b).abs() <= share * b.abs();
    assert!(found.len() == expected.len() && found.iter().zip(expected).all(is_near), "{found:?}");
}
