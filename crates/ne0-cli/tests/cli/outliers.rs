//! One bad cell does not ruin a fit, and an honest long tail is no bad cell.

use crate::{
    Desk,
    generated::{assert_near, column, figure},
};

fn surface(a: f64, b: f64) -> f64 {
    10.0 + 4.0 * libm::sin(3.0 * a) + 3.0 * a * b
}

/// 400 rows with noise of 0.1, whose cells `spoil` may change.
fn spoiled(spoil: impl Fn(usize, &mut [f64; 3])) -> Desk {
    Desk::with_table("a,b,y", 400, |row, dice| {
        let (a, b) = (dice.uniform(-1.0, 1.0), dice.uniform(-1.0, 1.0));
        let mut cells = [a, b, surface(a, b) + 0.1 * dice.normal()];
        spoil(row, &mut cells);
        cells.map(|it| it.to_string()).join(",")
    })
}

/// The model's RMSE against the true surface.
fn error(desk: &Desk) -> f64 {
    let grid =
        Vec::from_iter((0..81).map(|it| [it / 9, it % 9].map(|at| f64::from(at) / 4.5 - 0.9)));
    let rows = String::from_iter(grid.iter().map(|[a, b]| format!("{a},{b}\n")));
    let found = desk.predict(&format!("a,b\n{rows}")).0;
    let misses = found.iter().zip(grid).map(|(found, [a, b])| found - surface(a, b));
    (misses.map(|it| it * it).sum::<f64>() / 81.0).sqrt()
}

#[test]
fn a_gross_cell_is_named_and_changes_next_to_nothing() {
    type Fault = fn(f64) -> f64;
    let faults: [(usize, Fault, &str); 5] = [
        (2, |y| 10.0 * y, "y"),
        (2, |_| 9999.0, "y"),
        (2, |_| -1e30, "y"),
        // This one stays within the column's range.
        (2, |y| if y > 10.0 { y - 5.0 } else { y + 5.0 }, "y"),
        (0, |_| 250.0, "a"),
    ];
    for (cell, fault, name) in faults {
        let desk = spoiled(|row, cells| {
            cells[cell] = if row == 17 { fault(cells[cell]) } else { cells[cell] }
        });
        let (json, notes) = desk.fit("");
        assert!(notes.contains(&format!("training: line 19, where {name:?} is")), "{notes}");
        assert!(error(&desk) < 0.05, "{notes}");
        assert_eq!(json["scores"]["against_linear"], "better");
        assert_eq!(desk.json("resume run")[0], json);
    }
    assert!(!spoiled(|_, _| {}).fit("--generations 1").1.contains("outliers"));
}

#[test]
fn several_outliers_do_not_hide_each_other_and_can_be_kept() {
    let desk = spoiled(|row, cells| cells[2] *= if row % 70 == 3 { 10.0 } else { 1.0 });
    assert_eq!(desk.fit("").1.matches(r#"where "y" is"#).count(), 6);
    assert!(error(&desk) < 0.05);
    assert!(!desk.fit("--keep-outliers").1.contains("outliers") && error(&desk) > 0.5);
}

#[test]
fn an_outlier_among_the_test_rows_counts_in_the_score_and_is_pointed_out() {
    let desk = spoiled(|_, _| {});
    let text = desk.read("t.csv");
    let lines = Vec::from_iter(text.lines());
    desk.write("t.csv", &lines[..=301].join("\n"));
    desk.write("later.csv", &[&["a,b,y", "0,0,1010"], &lines[302..]].concat().join("\n"));
    let (json, notes) = desk.fit("--test later.csv");
    assert!(notes.contains("line 2 of the test file"), "{notes}");
    assert_near(&[figure(&json, "/test_rmse")], &[100.0], 0.01);
    let verdict = json["scores"]["verdict"].as_str().unwrap();
    assert!(verdict.contains("beats both") && verdict.contains("its RMSE is 0.1"), "{verdict}");
}

#[test]
fn a_row_of_zeros_does_not_keep_a_model_linear() {
    let desk = Desk::with_table("weight,length,width,y", 1500, |row, dice| {
        let size = dice.uniform(4.0, 8.0);
        let [length, width] = [(); 2].map(|()| size + 0.03 * dice.normal());
        let price = libm::exp(size + 0.3 * libm::sin(2.0 * size) + 0.1 * dice.normal());
        let shown = f64::from(row != 100);
        format!("{},{},{},{price}", 0.006 * size * size * size, shown * length, shown * width)
    });
    let (json, notes) = desk.fit("");
    assert!(
        notes.contains("line 102") && json["scores"]["against_linear"] == "better",
        "{notes}{json}"
    );
}

#[test]
fn an_honest_long_tail_keeps_its_mean() {
    for (share, spread) in [(0.03, 1.0), (0.3, 1.5), (1.0, 1.5)] {
        let desk = Desk::with_table("x,y", 2000, |_, dice| {
            let (x, has_claim) = (dice.uniform(1.0, 2.0), dice.uniform(0.0, 1.0) < share);
            format!("{x},{}", f64::from(has_claim) * x * 1000.0 * libm::exp(spread * dice.normal()))
        });
        let notes = desk.fit("--test-share 0").1;
        assert!(!notes.contains("outliers"), "{notes}");
        let table = desk.read("t.csv");
        assert_near(
            &[desk.predict(&table).0.iter().sum()],
            &[column(&table, 1).iter().sum()],
            0.02,
        );
    }
}

#[test]
fn a_repeated_value_far_outside_the_rest_is_missing() {
    for (cell, codes) in
        [(0, &[-9999.0][..]), (0, &[-999.0, 888.0]), (2, &[-9999.0]), (2, &[65_535.0])]
    {
        let code = |row: usize| codes[row / 12 % codes.len()];
        let desk =
            spoiled(|row, cells| cells[cell] = if row % 12 == 0 { code(row) } else { cells[cell] });
        let (json, notes) = desk.fit("");
        assert!(codes.iter().all(|it| notes.contains(&format!(", {it} comes"))), "{notes}");
        assert!(error(&desk) < if cell == 0 { 0.5 } else { 0.05 }, "{notes}");
        assert_eq!(desk.json("resume run")[0], json);
        if cell == 0 {
            let (found, notes) = desk.predict(&format!("a,b\n,0.5\n{},0.5\n", codes[0]));
            assert!(found[0] == found[1] && notes.is_empty(), "{notes}");
        }
        let kept = String::from_iter(codes.iter().map(|it| format!(" --not-missing {it}")));
        assert!(!desk.fit(&format!("--generations 0{kept}")).1.contains("missing value"));
    }
}

#[test]
fn a_machine_that_is_often_off_keeps_its_zeros() {
    let desk = Desk::with_table("on,y", 200, |row, dice| {
        format!("{},{}", row % 4, if row % 4 == 0 { 0.0 } else { 1000.0 + dice.normal() })
    });
    desk.fit("");
    let found = desk.predict("on\n0\n2\n").0;
    assert!(found[0] < 2.0 && (found[1] - 1000.0).abs() < 2.0, "{found:?}");
}

#[test]
fn a_far_value_that_an_input_predicts_is_learned() {
    // As a flat fee in a tenth of the rows, and as a promotion in five.
    for (every, spread) in [(10, 0.0), (120, 1.0)] {
        let desk = Desk::with_table("x,z,flag,y", 600, |row, dice| {
            let (x, is_on) = (dice.normal(), row % every == 7);
            let y = if is_on { 500.0 + spread * x } else { 50.0 + x + 0.1 * dice.normal() };
            format!("{x},{},{},{y}", dice.normal(), u8::from(is_on))
        });
        let notes = desk.fit("").1;
        assert!(!notes.contains("missing") && !notes.contains("outliers"), "{notes}");
        assert_near(&desk.predict("x,z,flag\n0,0,0\n0,0,1\n").0, &[50.0, 500.0], 0.01);
    }
}

#[test]
fn a_typing_error_is_found_among_twenty_rows() {
    let desk = Desk::with_table("x,y", 20, |row, dice| {
        let x = dice.uniform(-1.0, 1.0);
        format!(
            "{x},{}",
            (50.0 + 5.0 * x + 0.1 * dice.normal()) * if row == 3 { 100.0 } else { 1.0 }
        )
    });
    assert!(desk.fit("--test-share 0").1.contains("line 5,"));
    assert_near(&desk.predict("x\n1\n").0, &[55.0], 0.01);
}
