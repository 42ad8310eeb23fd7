//! What `fit` decides by itself, and the flags that overrule it.

use std::f64::consts::TAU;

use crate::{
    Desk,
    generated::{assert_near, column, day, figure},
};

fn line() -> Desk {
    Desk::with_table("x,y", 300, |_, dice| {
        let x = dice.uniform(0.0, 10.0);
        format!("{x},{}", 3.0 * x + 1.0)
    })
}

#[test]
fn a_line_goes_on_and_rows_outside_the_training_range_are_counted() {
    let desk = line();
    desk.fit("");
    let (found, notes) = desk.predict("x\n5\n25\n40\n100\n1000\n");
    assert_near(&found, &[16.0, 76.0, 121.0, 301.0, 3001.0], 1e-3);
    assert!(notes.contains("outside the training range") && notes.contains("4 of 5"), "{notes}");
    assert_eq!(desk.predict("x\n5\n").1, "");
}

#[test]
fn a_floor_needs_evidence_and_is_zero() {
    let desk = line();
    assert!(!desk.fit("").1.contains("--no-floor"));
    assert_near(&desk.predict("x\n-5\n").0, &[-14.0], 1e-3);

    let rain = Desk::with_table("x,y", 300, |_, dice| {
        let x = dice.uniform(0.0, 10.0);
        format!("{x},{}", (3.0 * x - 2.0 + 0.5 * dice.normal()).max(0.0))
    });
    assert!(rain.fit("--max-edges 2").1.contains("--no-floor"));
    assert_eq!(rain.predict("x\n-5\n").0, [0.0]);
    assert_eq!(column(&rain.ok("predict run new.csv --interval 0.9"), 1), [0.0]);
    rain.fit("--max-edges 2 --no-floor");
    assert_near(&rain.predict("x\n-5\n").0, &[-17.0], 0.03);
}

#[test]
fn a_prediction_through_a_logarithm_is_bounded() {
    let desk = Desk::with_table("x,y", 300, |_, dice| {
        let x = dice.uniform(4.0, 8.0);
        format!("{x},{}", libm::exp(x + 0.1 * dice.normal()))
    });
    assert!(desk.fit("--max-edges 2").1.contains("--no-log"));
    let highest = column(&desk.read("t.csv"), 1).into_iter().fold(0.0, f64::max);
    assert_near(&desk.predict("x\n58.9\n1e30\n").0, &[2.0 * highest; 2], 0.1);
}

#[test]
fn a_value_that_training_never_saw_is_counted_and_gets_no_narrow_interval() {
    let desk = Desk::with_table("x,z,kind,y", 400, |row, dice| {
        let (x, z) = (dice.uniform(0.0, 10.0), if row % 9 == 0 { 0.0 } else { dice.normal() });
        let written = if row % 9 == 0 { String::new() } else { z.to_string() };
        let y = x + z + 20.0 * (row % 2) as f64 + 0.1 * dice.normal();
        format!("{x},{written},{},{y}", ["a", "b"][row % 2])
    });
    desk.fit("");
    let notes = desk.predict("x,z,kind\n5,0,a\n5,,a\n,0,a\n#REF!,0,a\n5,0,c\n5,0,\n").1;
    assert!(notes.contains(r#"guesses: 2 in "x"; 1 in "kind"."#), "{notes}");
    let csv = desk.ok("predict run new.csv --interval 0.9");
    let widths = column(&csv, 2).into_iter().zip(column(&csv, 1)).map(|(high, low)| high - low);
    let widths = Vec::from_iter(widths);
    assert!(
        widths[..2].iter().all(|&it| it < 0.5) && widths[2..].iter().all(|&it| it > 28.0),
        "{csv}"
    );
}

#[test]
fn a_few_large_values_are_not_flattened() {
    let desk = Desk::with_table("amount,x,y", 2000, |row, dice| {
        let amount =
            if row % 125 == 0 { dice.uniform(100.0, 900.0) } else { dice.uniform(0.0, 1.0) };
        let x = dice.uniform(0.0, 10.0);
        format!("{amount},{x},{}", 0.1 * amount + x)
    });
    desk.fit("");
    assert_near(&desk.predict("amount,x\n0,1\n200,1\n800,1\n").0, &[1.0, 21.0, 81.0], 0.01);
}

#[test]
fn a_skewed_column_is_warped_and_a_typing_error_does_little_harm() {
    let desk = Desk::with_table("size,x,y", 600, |row, dice| {
        let (log, x) = (2.0 * dice.normal(), dice.normal());
        let written = if row % 200 == 50 { x * 1e6 } else { x };
        format!("{},{written},{}", libm::exp(log), log + x / 2.0 + 0.05 * dice.normal())
    });
    let (warped, notes) = desk.fit("");
    assert!(notes.contains(r#""size", "x". --no-warp"#), "{notes}");
    assert_near(&desk.predict("size,x\n0.05,-1\n1,2\n50,1\n").0, &[-3.496, 1.0, 4.412], 0.1);
    // One test row has a typing error that no model can undo, so the models meet on clean rows.
    let logs = Vec::from_iter((-20..=20).map(|it| f64::from(it) / 5.0));
    let rows = String::from_iter(logs.iter().map(|&it| format!("{},0\n", libm::exp(it))));
    let error = || -> f64 {
        let found = desk.predict(&format!("size,x\n{rows}")).0;
        found.iter().zip(&logs).map(|(a, b)| (a - b).abs()).sum()
    };
    let with_warp = error();
    let (plain, notes) = desk.fit("--no-warp");
    assert!(!notes.contains("--no-warp"));
    assert!(with_warp < error() / 1.5);
    assert!(figure(&warped, "/scores/linear/mae") < figure(&plain, "/scores/linear/mae") / 3.0);
}

#[test]
fn a_logarithm_is_learned_where_the_noise_grows_and_not_where_it_does_not() {
    let growth = Desk::with_table("x,y", 300, |_, dice| {
        let x = dice.uniform(0.0, 10.0);
        format!("{x},{}", libm::exp(x + 0.1 * dice.normal()))
    });
    assert!(growth.fit("").1.contains("--no-log"));
    assert_near(&growth.predict("x\n0.5\n2\n4\n").0, &[1.65, 7.39, 54.6], 0.05);
    assert!(!growth.fit("--no-log").1.contains("logarithm"));

    let steep = Desk::with_table("x,y", 400, |_, dice| {
        let x = dice.uniform(0.0, 1.0);
        format!("{x},{}", 50.0 * libm::pow(x, 5.0) + 2.0 + 0.5 * dice.normal())
    });
    let (json, notes) = steep.fit("");
    assert!(!notes.contains("logarithm") && figure(&json, "/test_rmse") < 0.6, "{notes}");
}

#[test]
fn a_model_of_logarithms_predicts_the_mean() {
    let desk = Desk::with_table("x,y", 4000, |_, dice| {
        let x = dice.uniform(0.0, 2.0);
        format!("{x},{}", libm::exp(x + dice.normal()))
    });
    desk.fit("");
    // A log-normal's mean is its median times the root of e.
    assert_near(&desk.predict("x\n1\n").0, &[libm::exp(1.5)], 0.07);
}

#[test]
fn an_id_that_repeats_groups_the_split() {
    for (name, prefix) in [("patient_id", ""), ("Subject", "S")] {
        let mut patient = String::new();
        let desk = Desk::with_table(&format!("{name},a,b,c,y,visit"), 600, |row, dice| {
            if row % 10 == 0 {
                patient = [(); 4].map(|()| dice.normal().to_string()).join(",");
            }
            format!("{prefix}{},{patient},{}", row / 10, dice.normal())
        });
        let (json, notes) = desk.fit("");
        assert!(notes.contains("--no-group"), "{notes}");
        assert_near(&[figure(&json, "/test_rmse")], &[figure(&json, "/baselines/constant")], 0.1);
        assert_ne!(json["scores"]["against_constant"], "better");
        assert_eq!(
            column(&desk.read("run/test-predictions.csv"), 0)
                .chunk_by(|a, b| ((a - 1.0) / 10.0).floor() == ((b - 1.0) / 10.0).floor())
                .map(<[f64]>::len)
                .min(),
            Some(10)
        );
        assert_eq!(desk.json("resume run")[0], json);
        assert_eq!(
            desk.fit("--no-group --no-time-order").0["scores"]["against_constant"],
            "better"
        );
    }
}

fn season(days: usize) -> f64 {
    10.0 * libm::cos(TAU * days as f64 / 365.25)
}

#[test]
fn rows_in_time_order_are_tested_on_the_latest_and_wandering_weather_is_no_trend() {
    let mut weather = 0.0;
    let desk = Desk::with_table("date,y", 2400, |row, dice| {
        weather = 0.7 * weather + dice.normal();
        format!("{},{}", day(row), season(row) + weather)
    });
    let (json, notes) = desk.fit("");
    assert!(notes.contains(&format!("those from {} test", day(2040))), "{notes}");
    assert_eq!(
        column(&desk.read("run/test-predictions.csv"), 0),
        Vec::from_iter((2041..=2400).map(f64::from))
    );
    // The weather alone has a deviation of 1.4.
    assert!(figure(&json, "/test_rmse") < 1.7);
    assert_eq!(desk.json("resume run")[0], json);
    assert_near(&desk.predict("date\n2040-01-01\n2040-07-01\n").0, &[10.0, -10.0], 0.1);

    desk.fit("--no-time-order");
    assert!(column(&desk.read("run/test-predictions.csv"), 0)[0] < 100.0);
    assert!(figure(&desk.fit("--no-calendar").0, "/test_rmse") > 5.0);
}

#[test]
fn a_trend_that_has_forecast_well_is_carried_forward() {
    let sales =
        |row: usize| 100.0 + 0.05 * row as f64 + season(row) + 8.0 * f64::from(row % 7 == 2);
    // The latest first, as an export often has them.
    let desk = Desk::with_table("date,y", 1500, |row, dice| {
        format!("{},{}", day(1499 - row), sales(1499 - row) + dice.normal())
    });
    let later = format!("date\n{}\n{}\n", day(2200), day(2201));
    assert!(desk.fit("").1.contains("goes on in a straight line"));
    assert_near(&desk.predict(&later).0, &[sales(2200), sales(2201)], 0.015);
    desk.fit("--trend hold");
    assert_near(
        &desk.predict(&later).0,
        &[2200, 2201].map(|row| sales(row) - 0.05 * (row - 1499) as f64),
        0.02,
    );
}

#[test]
fn a_jump_to_a_new_level_is_kept_and_is_no_trend() {
    // Among the training rows, and among the validation rows.
    for jump in [600, 770] {
        let desk = Desk::with_table("date,y", 1000, |row, dice| {
            format!("{},{}", day(row), 100.0 + 50.0 * f64::from(row >= jump) + 3.0 * dice.normal())
        });
        let (json, notes) = desk.fit("");
        assert!(figure(&json, "/test_rmse") < 10.0 && !notes.contains("straight line"), "{json}");
        assert_near(
            &desk.predict(&format!("date\n{}\n{}\n", day(1100), day(1300))).0,
            &[150.0; 2],
            0.03,
        );
    }
}

#[test]
fn growth_by_a_share_a_year_is_forecast_as_such() {
    let size = |row: usize| 100.0 * libm::exp(row as f64 / 500.0);
    let desk = Desk::with_table("date,y", 1000, |row, dice| {
        format!("{},{}", day(row), size(row) * (1.0 + 0.03 * dice.normal()))
    });
    desk.fit("");
    assert_near(&desk.predict(&format!("date\n{}\n", day(1500))).0, &[size(1500)], 0.05);
}

#[test]
fn times_with_a_zone_are_not_mixed_with_times_without() {
    let desk = Desk::with_table("when,y", 480, |row, _| {
        format!("{}T{:02}:00-05:00,{}.5", day(row / 24), row % 24, row % 24 / 12)
    });
    desk.fit("");
    let same = desk.predict("when\n2015-01-05T03:00-05:00\n2015-01-05T08:00Z\n").0;
    assert_eq!(same[0], same[1]);
    desk.write("new.csv", "when\n2015-01-05 03:00\n");
    desk.fails(
        "predict run new.csv",
        "line 2: \"2015-01-05 03:00\" in column \"when\" has no time zone",
    );
}

#[test]
fn a_code_in_the_target_is_missing_and_a_few_ids_are_categories() {
    let desk = Desk::with_table("shop_id,y", 1000, |row, dice| {
        let y =
            if row % 200 == 7 { 999.0 } else { [3.0, -2.0, 1.0][row % 3] + 0.1 * dice.normal() };
        format!("{},{y}", row % 3)
    });
    let (json, notes) = desk.fit("");
    assert!(notes.contains("999 comes 5 times") && figure(&json, "/test_rmse") < 0.12, "{notes}");
    assert_eq!(desk.json("resume run")[0], json);
    assert!(figure(&desk.fit("--missing 999").0, "/test_rmse") < 0.12);
    assert!(desk.ok("export run --format c").contains(r#""shop_id": one of"#));
}

#[test]
fn shops_that_recur_through_time_are_an_input_and_the_hour_is_learned() {
    let desk = Desk::with_table("shop_id,when,y", 12 * 240, |row, dice| {
        let (shop, hours) = (row / 240, row % 240);
        let y = (shop * 5 % 12) as f64
            + 4.0 * libm::sin(TAU * hours as f64 / 24.0)
            + 0.3 * dice.normal();
        format!("{shop},{} {:02}:00,{y}", day(hours / 24), hours % 24)
    });
    let (json, notes) = desk.fit("");
    assert!(figure(&json, "/test_rmse") < 0.35 && notes.contains("recurs through time"), "{notes}");
    assert_eq!(desk.json("resume run")[0], json);
    assert!(figure(&desk.fit("--group shop_id").0, "/test_rmse") > 2.0);
}

#[test]
fn a_column_of_numbers_can_be_named_as_the_time() {
    let desk = Desk::with_table("week,x,y", 400, |row, dice| {
        let (week, x) = (row * 37 % 100, dice.normal());
        format!("{week},{x},{}", x - week as f64)
    });
    assert!(desk.fit("--time week").1.contains("those from 85 test"));
    assert_near(&desk.predict("week,x\n200,0\n").0, &[-200.0], 0.01);
    desk.fails("fit t.csv --target y --time y", "cannot order the rows");
}

#[test]
fn weights_count_in_training_and_in_the_scores() {
    let desk = Desk::with_table("x,w,y", 800, |row, dice| {
        let (weight, y) = [(9, 10.5), (1, 20.5), (0, 1e6), (9, 10.5), (1, 20.5)][row % 5];
        format!("{},{weight},{y}", dice.normal())
    });
    let (json, _) = desk.fit("--weight w --number y");
    assert_near(&desk.predict("x\n0\n").0, &[11.5], 0.01);
    assert_near(&[figure(&json, "/test_rmse")], &[3.0], 0.03);
    assert_eq!(desk.json("resume run")[0], json);
    desk.write("bad.csv", &desk.read("t.csv").replacen(",1,", ",-1,", 1));
    desk.fails("fit bad.csv --target y --weight w", r#"line 3: "-1" in column "w" is no weight"#);
    desk.fails("fit t.csv --target y --number y --balance", "only classes can be balanced");
}

#[test]
fn several_numbers_come_from_one_network() {
    let desk = Desk::with_table("a,y,b,z", 400, |row, dice| {
        let (a, b) = (dice.uniform(-1.0, 1.0), dice.uniform(-1.0, 1.0));
        let z = if row == 7 { String::new() } else { (1000.0 * a * b).to_string() };
        format!("{a},{},{b},{z}", a + b)
    });
    let (json, notes) = desk.fit("--target z");
    assert!(notes.contains("no target: 1"), "{notes}");
    assert!(
        ["y", "z"].iter().all(|it| figure(&json, &format!("/scores/model/targets/{it}/r2")) > 0.99)
    );
    assert_eq!(desk.json("resume run")[0], json);
    desk.write("new.csv", "a,b\n0.5,0.5\n");
    let csv = desk.ok("predict run new.csv --interval 0.9");
    assert!(csv.starts_with("prediction_y,prediction_z,low_y,high_y,low_z,high_z\n"));
    assert_near(&[column(&csv, 0)[0], column(&csv, 1)[0]], &[1.0, 250.0], 0.05);
    desk.fails("fit t.csv --target y --target z --category z", "must all be numbers");
}
