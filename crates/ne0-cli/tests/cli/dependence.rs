//! Rows that are not independent must not flatter a score, and rows that are must all be used.

use serde_json::Value;

use crate::{
    Desk,
    generated::{Dice, assert_near, column, day, figure},
};

type Cell = fn(usize) -> String;

fn claim(dice: &mut Dice) -> String {
    let (age, region) = (dice.uniform(18.0, 80.0) as u32, dice.uniform(0.0, 5.0) as u32);
    format!("{age},r{region},{}", if dice.uniform(0.0, 1.0) < 0.04 { "yes" } else { "no" })
}

/// The share of a table's rows that have a claim, and the mean probability that its model gives.
fn rates(desk: &Desk) -> [f64; 2] {
    let (table, predicted) = (desk.read("t.csv"), column(&desk.ok("predict run t.csv"), 2));
    [table.matches("yes").count() as f64, predicted.iter().sum()]
        .map(|it| it / predicted.len() as f64)
}

#[test]
fn rows_that_are_equal_by_chance_all_train_beside_a_test_file() {
    let desk = Desk::with_table("age,region,y", 6000, |_, dice| claim(dice));
    let all = desk.read("t.csv");
    let lines = Vec::from_iter(all.lines());
    desk.write("t.csv", &lines[..=3000].join("\n"));
    desk.write("later.csv", &[&lines[..1], &lines[3001..]].concat().join("\n"));
    let (json, notes) = desk.fit("--test later.csv");
    assert!(notes.contains("2550 training, 450 validation, 3000 test"), "{notes}");
    assert!(notes.contains(" of 3000. The columns are coarse enough"), "{notes}");
    let [actual, predicted] = rates(&desk);
    assert_near(&[predicted], &[actual], 0.03);
    assert_eq!(desk.json("resume run")[0], json);
}

#[test]
fn rows_that_are_equal_by_chance_all_count_under_groups() {
    let desk = Desk::with_table("policy_id,age,region,y", 3000, |row, dice| {
        format!("{},{}", row / 3, claim(dice))
    });
    let notes = desk.fit("--test-share 0").1;
    assert!(notes.contains("2550 training, 450 validation") && !notes.contains("copy"), "{notes}");
    let [actual, predicted] = rates(&desk);
    assert_near(&[predicted], &[actual], 0.03);
}

/// Things whose class is random, each with sensors that stay near a level of its own.
fn things(header: &str, rows_each: usize, first: impl Fn(usize) -> String) -> Desk {
    let (mut levels, mut class) = ([0.0; 3], false);
    Desk::with_table(&format!("{header}a,b,c,y"), 60 * rows_each, |row, dice| {
        if row % rows_each == 0 {
            (levels, class) = ([(); 3].map(|()| dice.normal()), dice.normal() > 0.0);
        }
        let [a, b, c] = levels.map(|level| level + 0.03 * dice.normal());
        format!("{}{a},{b},{c},{}", first(row), if class { "walk" } else { "rest" })
    })
}

/// The things that have some of their rows among the test rows, but not all.
fn divided(desk: &Desk, rows_each: usize) -> usize {
    let rows = column(&desk.read("run/test-predictions.csv"), 0);
    let things =
        rows.chunk_by(|a, b| (*a as usize - 1) / rows_each == (*b as usize - 1) / rows_each);
    things.filter(|rows| rows.len() < rows_each).count()
}

#[track_caller]
fn assert_learned_nothing(json: &Value) {
    assert!(figure(json, "/test_error") > 15.0, "{json}");
    assert_ne!(json["scores"]["against_constant"], "better");
}

#[test]
fn a_loggers_stretches_stay_together_with_any_clock_or_none() {
    let clocks: [(&str, Cell); 3] = [
        ("", |_| String::new()),
        ("w,", |row| format!("{},", 1_709_251_200 + 60 * row)),
        ("d,t,", |row| format!("{},{:02}:{:02}:00,", day(row / 288), row % 288 / 12, row % 12 * 5)),
    ];
    for (header, clock) in clocks {
        let desk = things(header, 15, clock);
        let (json, notes) = desk.fit("");
        assert!(notes.contains("Neighbouring rows are alike"), "{notes}");
        assert_eq!(divided(&desk, 15), 0);
        assert!(figure(&json, "/scores/model/log_loss") < 1.0, "{json}");
        assert_learned_nothing(&json);
        assert_eq!(desk.json("resume run")[0], json);
    }
    let desk = things("", 15, |_| String::new());
    assert!(figure(&desk.fit("--no-time-order").0, "/test_error") < 5.0);
}

#[test]
fn rows_of_one_person_stay_together_whatever_the_column_is_called() {
    let codes: [Cell; 3] = [
        |row| format!("Person {},", row / 10),
        |row| format!("{},", 1 + row / 10),
        |row| format!("{},", row / 10 * 7919 % 100_003),
    ];
    for code in codes {
        let desk = things("wer,", 10, code);
        let text = desk.read("t.csv");
        let lines = Vec::from_iter(text.lines());
        let shuffled = (0..600).map(|row| lines[1 + row * 233 % 600]);
        desk.write("t.csv", &Vec::from_iter([lines[0]].into_iter().chain(shuffled)).join("\n"));
        let (json, notes) = desk.fit("");
        assert!(notes.contains(r#"Rows with the same "wer" stay on one side"#), "{notes}");
        assert_learned_nothing(&json);
        assert_eq!(desk.json("resume run")[0], json);

        desk.write("later.csv", &[lines[0], lines[1], "999999,0,0,0,walk", lines[2]].join("\n"));
        let notes = desk.fit("--test later.csv --generations 0").1;
        assert!(notes.contains(r#""wer" is in the training file too: 2."#), "{notes}");
    }
}

#[test]
fn a_random_walk_is_tested_on_its_end_however_its_days_are_written() {
    let days: [(Cell, &str); 4] = [
        (|row| (44_197 + row).to_string(), "day numbers, from 2021-01-01"),
        (|row| (1_609_459_200 + 86_400 * row).to_string(), "in seconds, from 2021-01-01"),
        (|row| format!("{}", row as f64 / 8.0), ""),
        (day, ""),
    ];
    for (written, reading) in days {
        let mut level = 0.0;
        let desk = Desk::with_table("k,y", 400, |row, dice| {
            level += dice.normal();
            format!("{},{level}", written(row))
        });
        let notes = desk.fit("--generations 5").1;
        assert!(notes.contains(reading), "{notes}");
        let rows = column(&desk.read("run/test-predictions.csv"), 0);
        assert_eq!(rows, Vec::from_iter((341..=400).map(f64::from)));
    }
}

#[test]
fn a_shuffled_series_is_found_by_its_dates() {
    let (mut level, mut levels) = (0.0, Vec::new());
    let desk = Desk::with_table("when,y", 400, |row, dice| {
        levels.resize_with(400, || {
            level += dice.normal();
            level
        });
        format!("{},{}", day(row * 157 % 400), levels[row * 157 % 400])
    });
    assert!(desk.fit("--generations 5").1.contains(&format!("those from {} test", day(340))));
}

#[test]
fn a_file_that_is_merely_sorted_is_split_at_random() {
    let tables: [fn(usize, &mut Dice) -> String; 6] = [
        // By a spectrum, by a design, by class, by a sweep with noise and without, and by the target.
        |row, dice| {
            let off = (row % 120) as f64 / 8.0 - 7.0;
            format!(
                "{},{},{}",
                400.0 + row as f64 / 2.0,
                dice.normal(),
                libm::exp(-off * off) + 0.03 * dice.normal()
            )
        },
        |row, _| {
            let (hull, speed) = (row / 100, (row % 100) as f64 / 100.0);
            format!(
                "{},{speed},{}",
                hull * 5 % 6,
                libm::exp(3.0 * speed) * (1.0 + (hull * 5 % 6) as f64)
            )
        },
        |row, dice| {
            format!("{},{},c{}", dice.normal() + (row / 200) as f64, dice.normal(), row / 200)
        },
        |row, dice| {
            let x = row as f64 / 40.0;
            format!("{x},{},{}", x + dice.normal(), libm::sin(x) + 0.1 * dice.normal())
        },
        |row, dice| {
            format!("{},{},{}", row as f64 / 40.0, dice.normal(), libm::sin(row as f64 / 40.0))
        },
        |row, dice| {
            format!(
                "{},{},{row}.5",
                libm::log(1.0 + row as f64) + 0.1 * dice.normal(),
                dice.normal()
            )
        },
    ];
    for row in tables {
        let notes = Desk::with_table("a,b,y", 600, row).fit("--generations 1").1;
        assert!(!notes.contains("--no-time-order"), "{notes}");
    }
}

#[test]
fn a_clock_does_not_give_away_the_class_of_recordings_made_one_after_another() {
    let mut drift = [0.0; 2];
    let desk = Desk::with_table("t,a,b,y", 1200, |row, dice| {
        drift = drift.map(|it| 0.8 * it + dice.normal());
        format!("{},{},{},c{}", row as f64 / 50.0, drift[0], drift[1], row / 400)
    });
    let (json, notes) = desk.fit("");
    assert!(notes.contains(r#""t" would give away"#), "{notes}");
    assert!(figure(&json, "/test_error") > 40.0, "{json}");
    assert!(
        json["scores"]["model"]["recall"].as_object().is_some_and(|it| it.len() == 3),
        "{json}"
    );
    assert_eq!(desk.json("resume run")[0], json);
}

#[test]
fn every_shop_is_told_apart_by_its_name_or_its_number() {
    for prefix in ["shop ", ""] {
        let desk = Desk::with_table("k,promo,y", 3000, |row, dice| {
            let (shop, promo) = (row / 20, f64::from(dice.normal() > 0.0));
            let y = (shop * shop * 37 % 101) as f64 + 15.0 * promo + 2.0 * dice.normal();
            format!("{prefix}{shop},{promo},{y}")
        });
        let (json, notes) = desk.fit("--generations 3");
        assert!(
            notes.contains(r#"--group "k""#) && figure(&json, "/test_rmse") < 2.3,
            "{notes}{json}"
        );
    }
}

#[test]
fn common_labels_among_free_text_are_categories() {
    let desk = Desk::with_table("model,x,y", 400, |row, dice| {
        let (kind, x) = (row / 2 % 8, dice.normal());
        match row % 2 {
            0 => format!("M{kind},{x},{}", 3.0 * kind as f64 + x),
            _ => format!("one of a kind {row},{x},{}", 10.5 + x),
        }
    });
    assert!(figure(&desk.fit("").0, "/scores/model/r2") > 0.99);
}

#[test]
fn the_saved_model_has_learned_the_latest_rows_and_the_scores_have_not() {
    let desk = Desk::with_table("entered,x,y", 300, |row, dice| {
        let x = row as f64 / 30.0 + dice.uniform(0.0, 0.2);
        format!("{},{x},{}", day(3 * row), 5.0 + libm::sin(x) + 0.1 * dice.normal())
    });
    let (json, _) = desk.fit("");
    assert!(json["scores"]["verdict"].as_str().unwrap().contains("learned those rows too"));
    let rmse = |predicted: &[f64]| {
        let misses = column(&desk.read("t.csv"), 2).into_iter().skip(255).zip(predicted);
        (misses.map(|(a, b)| (a - b) * (a - b)).sum::<f64>() / 45.0).sqrt()
    };
    let scored = rmse(&column(&desk.read("run/test-predictions.csv"), 3));
    assert_near(&[scored], &[figure(&json, "/test_rmse")], 1e-9);
    let (saved, notes) = desk.predict(&desk.read("t.csv"));
    assert!(rmse(&saved[255..]) < 0.13 && scored > 0.2 && notes.is_empty(), "{scored} {notes}");

    let later = desk.predict("entered,x\n2030-01-01,2\n2030-01-01,9.5\n").0;
    assert_near(&later, &[2.0, 9.5].map(|x| 5.0 + libm::sin(x)), 0.02);

    let model = desk.read("run/model.json");
    assert_eq!(desk.json("resume run")[0], json);
    assert_eq!(desk.read("run/model.json"), model);
    desk.write("earlier.json", &model);
    assert!(
        desk.fit("--start earlier.json --generations 1")
            .1
            .contains("has learned times that test it")
    );
}
