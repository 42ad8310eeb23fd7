//! The split, the coding and the baselines.

use std::collections::BTreeSet;

use model::InputType;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use tabular::{Column, Prepared, Roles, Shares, Spelling, Table};
use tasks::{Examples, Targets};

use crate::common::{eggs, read, save, target};

fn column(name: &str, rows: usize, value: impl Fn(usize) -> f64) -> Column {
    Column::numbers(name, (0..rows).map(value).collect())
}

fn classes(rows: usize, class: impl Fn(usize) -> usize) -> Column {
    let codes: Vec<f64> = (0..rows).map(|row| class(row) as f64).collect();
    let count = (0..rows).map(class).max().unwrap() + 1;
    Column::categories("y", (0..count).map(|code| code.to_string()).collect(), codes)
}

fn prepare(inputs: Vec<Column>, target: Column, seed: u64) -> Prepared {
    Prepared::new(&Table::new(inputs, target).unwrap(), Shares::default(), seed).unwrap()
}

fn parts(prepared: &Prepared) -> [&Examples; 3] {
    [&prepared.splits.training, &prepared.splits.validation, &prepared.splits.test]
}

/// The different values of the first input in each part.
fn first_inputs(prepared: &Prepared) -> [BTreeSet<u32>; 3] {
    parts(prepared).map(|part| part.inputs.column(0).iter().map(|x| x.to_bits()).collect())
}

fn are_disjoint([a, b, c]: &[BTreeSet<u32>; 3]) -> bool {
    a.is_disjoint(b) && a.is_disjoint(c) && b.is_disjoint(c)
}

#[test]
fn a_sorted_table_splits_in_proportion() {
    let x = || vec![column("x", 201, |row| row as f64)];
    let class = |row: usize| usize::from(row >= 160) + usize::from(row == 200);
    for seed in 0..20 {
        let prepared = prepare(x(), classes(201, class), seed);
        let expected = [[112, 28, 1], [24, 6, 0], [24, 6, 0]];
        for (part, expected) in parts(&prepared).into_iter().zip(expected) {
            let Targets::Classes { labels, .. } = &part.targets else { panic!("not classes") };
            assert_eq!(
                [0, 1, 2].map(|class| labels.iter().filter(|&&l| l == class).count()),
                expected
            );
        }
        for part in parts(&prepare(x(), column("y", 201, |row| row as f64), seed)) {
            let Targets::Numbers(numbers) = &part.targets else { panic!("not numbers") };
            assert!(numbers.mean().unwrap().abs() < 0.15, "seed {seed}");
        }
    }
    let split = |seed| prepare(x(), classes(201, class), seed).splits;
    assert!(split(1) == split(1) && split(1) != split(2));
}

#[test]
fn copies_and_groups_stay_on_one_side() {
    // The IDs differ, and are no reason to tell copies apart.
    let rows: String =
        (0..300).map(|i| format!("{i},{}.5,{}.5,{}\n", i % 60, i * 7 % 60, i % 2)).collect();
    let copies = read(format!("id,x,z,y\n{rows}"), &target("y")).unwrap().in_no_order();
    let rows: String = (0..300).map(|i| format!("p{0},{0}.5,{i}.5,{1}\n", i / 5, i % 2)).collect();
    let roles = Roles { group: Some("who".into()), ..target("y") };
    let groups = read(format!("who,age,x,y\n{rows}"), &roles).unwrap();
    for table in [copies, groups] {
        let prepared = Prepared::new(&table, Shares::default(), 3).unwrap();
        assert!(are_disjoint(&first_inputs(&prepared)));
        assert_eq!(parts(&prepared).map(|part| part.inputs.nrows()), [210, 45, 45]);
    }
}

#[test]
fn rows_that_repeat_by_chance_are_no_copies() {
    let bits =
        vec![column("a", 100, |row| (row % 2) as f64), column("b", 100, |row| (row / 50) as f64)];
    let prepared = prepare(bits, classes(100, |row| (row % 2) ^ (row / 50)), 1);
    assert_eq!(parts(&prepared).map(|part| part.inputs.nrows()), [70, 15, 15]);
}

#[test]
fn rows_of_a_coarse_measurement_are_no_copies() {
    let level = vec![column("level", 2000, |row| (row % 20) as f64)];
    let prepared = prepare(level, classes(2000, |row| usize::from(row / 20 < 4 * (row % 20))), 1);
    assert_eq!(first_inputs(&prepared).map(|levels| levels.len()), [20; 3]);
}

#[test]
fn a_test_file_teaches_nothing_and_its_copies_are_counted() {
    let (text, header) = (eggs(), "hatched,nest,laid,mass,Größe (mm)\n");
    let with_test = |rows: &str| {
        let (table, file) = (read(&text, &target("hatched"))?, save(format!("{header}{rows}")));
        Prepared::new(
            &table.with_test_file(&file.path, &Spelling::default())?,
            Shares::default(),
            1,
        )
    };
    let tame = with_test("no,prairie,2024-01-01,1000,31\n").unwrap();
    let wild = with_test("YES,moon,1900-01-01,,1e9\nno,moon,,,\n,moon,,,\n").unwrap();
    assert_eq!((&tame.coding, &tame.splits.training), (&wild.coding, &wild.splits.training));
    assert_eq!(parts(&wild).map(|part| part.inputs.nrows()), [51, 9, 2]);

    let copy = with_test("no,forêt,2024-01-01,900,30\n").unwrap();
    assert_eq!(parts(&copy).map(|part| part.inputs.nrows()), [51, 9, 1]);
    assert!(copy.notes.iter().any(|it| it.text.contains("training file: 1 of 1. Chance does not")));
    let message = with_test("maybe,,,,1\n").unwrap_err().to_string();
    assert!(message.contains("line 2: the class \"maybe\""), "{message}");
}

#[test]
fn scaling_comes_from_the_training_rows_and_shrugs_off_an_outlier() {
    let prepared =
        prepare(vec![column("x", 100, |row| (row * row) as f64)], classes(100, |r| r % 2), 1);
    let x = prepared.splits.training.inputs.column(0);
    assert!(x.mean().unwrap().abs() < 1e-6 && (x.std(0.0) - 1.0).abs() < 1e-5);

    for seed in 0..5 {
        let x = column("x", 100, |row| if row == 7 { 1e30 } else { row as f64 });
        let coding = prepare(vec![x], classes(100, |row| row / 50), seed).coding;
        assert!(
            matches!(coding.inputs[0].kind, InputType::Number(scaling) if scaling.scale < 50.0)
        );
    }
}

#[test]
fn the_baselines_match_their_closed_forms() {
    let everything = Shares { validation: 0.0, test: 0.0 };
    let fit = |x: Column, y: Column| {
        Prepared::new(&Table::new(vec![x], y).unwrap(), everything, 1).unwrap()
    };
    let at = |model: model::Model, x: f64| model.predictor().predict(&[x]).unwrap().values.to_vec();

    // With n standardised rows, ridge regression shrinks a slope by n / (n + 1).
    let line = fit(column("x", 9, |row| row as f64), column("y", 9, |row| 10.0 * row as f64));
    assert!((at(line.linear().unwrap(), 8.0)[0] - (40.0 + 0.9 * 40.0)).abs() < 1e-3);
    assert!((at(line.constant().unwrap(), 8.0)[0] - 40.0).abs() < 1e-3);

    // With one flag and many rows, logistic regression gives each side's frequencies.
    let class = |row: usize| usize::from(row % 10 < if row < 2000 { 2 } else { 9 });
    let odds = fit(column("x", 4000, |row| (row / 2000) as f64), classes(4000, class));
    assert!((at(odds.linear().unwrap(), 0.0)[1] - 0.2).abs() < 1e-3);
    assert!((at(odds.linear().unwrap(), 1.0)[1] - 0.9).abs() < 1e-3);
    assert!((at(odds.constant().unwrap(), 1.0)[1] - 0.55).abs() < 1e-3);
}

#[test]
fn the_test_score_is_the_share_of_wrong_rows() {
    let prepared = prepare(vec![column("x", 200, |row| row as f64)], classes(200, |r| r / 160), 1);
    assert_eq!(prepared.test(&prepared.constant().unwrap()).unwrap().unwrap().error, Some(20.0));
}

#[test]
fn the_logistic_baseline_reaches_its_optimum_with_very_rare_classes() {
    let class = |row: usize| (row * 7 % 4001 + 1).trailing_zeros().min(11) as usize / 2;
    let inputs = (1..4).map(|k| {
        column(&format!("x{k}"), 4000, |row| libm::sin((k * row) as f64) + class(row) as f64 / 4.0)
    });
    let table = Table::new(inputs.collect(), classes(4000, class)).unwrap().in_no_order();
    let prepared = Prepared::new(&table, Shares { validation: 0.0, test: 0.0 }, 1).unwrap();
    let (linear, rows) = (prepared.linear().unwrap(), &prepared.splits.training);
    let outputs = ann_graph::Evaluator::new(linear.network())
        .rows(&ann_graph::Rows::new(rows.inputs.view()))
        .unwrap()
        .to_array();
    // At the optimum, with a free bias, each class's probabilities sum to its number of rows.
    let mut sums = [0.0; 6];
    for row in outputs.outer_iter() {
        let odds = row.mapv(|it| libm::exp(it.into()));
        sums.iter_mut().zip(&odds).for_each(|(sum, it)| *sum += it / odds.sum());
    }
    for (at, sum) in sums.into_iter().enumerate() {
        let count = (0..4000).filter(|&row| class(row) == at).count() as f64;
        assert!((sum - count).abs() < 0.2 + 0.002 * count, "class {at}: {sum} for {count}");
    }
}

/// The offset of the log target of a steep curve, whose noise `grows` with it or does not.
fn log_offset(seed: u64, count: usize, grows: bool, order: [usize; 3]) -> Option<f64> {
    let mut rng = Pcg64::seed_from_u64(seed);
    let rows = Vec::from_iter((0..count).map(|_| [(); 4].map(|()| rng.random_range(-1.0..1.0))));
    let target = column("y", count, |row| {
        let [a, b, _, noise] = rows[row];
        let curve = libm::exp(2.0 * a + b);
        if grows { curve * libm::exp(0.4 * noise) } else { curve + 2.0 + noise }
    });
    let inputs = order.map(|at| column(&format!("x{at}"), count, |row| rows[row][at]));
    prepare(inputs.into(), target, seed).coding.output.quantities()[0].log_offset
}

#[test]
fn the_noise_decides_on_a_log_target_and_the_order_of_the_columns_does_not() {
    for (seed, grows) in (100..110).flat_map(|seed| [(seed, true), (seed, false)]) {
        assert_eq!(log_offset(seed, 400, grows, [0, 1, 2]).is_some(), grows, "seed {seed}");
        // So few rows may leave the choice in doubt.
        let found = [[0, 1, 2], [2, 1, 0], [1, 2, 0]].map(|it| log_offset(seed, 120, grows, it));
        assert_eq!(found, [found[0]; 3], "seed {seed}");
    }
}
