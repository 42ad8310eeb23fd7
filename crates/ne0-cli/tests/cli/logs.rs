//! `fit --sequence`, on logs of plants whose equations are known.

use serde_json::Value;

use crate::Desk;

const FIT: &str = "--target y --sequence --generations 12 --threads 1";

/// Each row's input and target. The input is squared, waits five rows, and goes through a lag.
fn plant(rows: usize, seed: u32) -> Vec<[f64; 2]> {
    let level = |at: usize| {
        f64::from(
            (at as u32 / 12 + 100 * seed)
                .wrapping_mul(0x9e37_79b9)
                .rotate_left(13)
                .wrapping_mul(0x85eb_ca6b)
                >> 24,
        ) / 128.0
    };
    let step = |y: &mut f64, at: usize| {
        let row = [level(at + 5), (*y * 1e4).round() / 1e4];
        *y += 0.05 * (level(at) * level(at) - *y);
        Some(row)
    };
    (0..rows).scan(3.0, step).collect()
}

fn csv(header: &str, rows: &[[f64; 2]], line: impl Fn(usize, f64, f64) -> String) -> String {
    let lines = rows.iter().enumerate().map(|(at, &[u, y])| line(at, u, y) + "\n");
    format!("{header}\n{}", String::from_iter(lines))
}

fn plain(rows: &[[f64; 2]]) -> String {
    csv("u,y", rows, |_, u, y| format!("{u},{y}"))
}

fn predictions(desk: &Desk, arguments: &str) -> Vec<f64> {
    desk.ok(&format!("predict {arguments}")).lines().skip(1).map(|it| it.parse().unwrap()).collect()
}

fn rmse(found: &[f64], rows: &[[f64; 2]]) -> f64 {
    (found.iter().zip(rows).map(|(a, [_, b])| (a - b) * (a - b)).sum::<f64>() / rows.len() as f64)
        .sqrt()
}

fn fit(desk: &Desk, arguments: &str) -> Value {
    desk.json(&format!("fit {arguments} {FIT}")).remove(0)
}

#[test]
fn a_plant_is_simulated_from_its_inputs_and_its_target_is_read_only_in_the_warm_up() {
    let (desk, new) = (Desk::new(), plant(600, 2));
    desk.write("log.csv", &plain(&plant(2000, 1)));
    desk.write("new.csv", &plain(&new));
    let summary = fit(&desk, "log.csv --test new.csv --out run");
    let found = predictions(&desk, "run new.csv --warm-up 50");
    let (error, linear) =
        (rmse(&found[50..], &new[50..]), summary["baselines"]["linear"].as_f64().unwrap());
    assert!(error < 0.02 && linear > 4.0 * error, "{error} {linear}");
    assert!((summary["test_rmse"].as_f64().unwrap() / error - 1.0).abs() < 1e-9);

    desk.write(
        "blind.csv",
        &csv(
            "u,y",
            &new,
            |at, u, y| if at < 50 { format!("{u},{y}") } else { format!("{u},secret") },
        ),
    );
    assert_eq!(predictions(&desk, "run blind.csv --warm-up 50"), found);
    desk.write("inputs.csv", &csv("u", &new, |_, u, _| u.to_string()));
    assert_eq!(predictions(&desk, "run inputs.csv"), predictions(&desk, "run new.csv"));
    desk.fails("predict run inputs.csv --warm-up 50", "\"y\"");

    // Far outside the training range, and for long.
    desk.write(
        "wild.csv",
        &csv("u", &plant(30_000, 3), |at, u, _| {
            (if at % 5000 < 2500 { 3.0 * u - 2.0 } else { 4.0 }).to_string()
        }),
    );
    assert!(predictions(&desk, "run wild.csv").iter().all(|it| it.abs() < 100.0));
    let report = desk.read("run/report.html");
    let places =
        ["Simulated against measured", "Step responses", "Frequency response", "Autocorrelation"]
            .map(|it| report.find(it).unwrap());
    assert!(places.is_sorted());
    assert!(desk.ok("export run --format text").contains("x1[k"));
}

#[test]
fn threads_and_a_resume_change_no_bit() {
    let desk = Desk::new();
    desk.write("log.csv", &plain(&plant(400, 1)));
    let fit = "fit log.csv --target y --sequence --set stop.stall=4";
    desk.ok(&format!("{fit} --set stop.generations=30 --threads 1 --out whole"));
    desk.ok(&format!("{fit} --set stop.generations=9 --threads 3 --out parts"));
    desk.ok("resume parts --set stop.generations=30 --set stop.stall=4");
    assert_eq!(desk.read("whole/model.json"), desk.read("parts/model.json"));
}

#[test]
fn recordings_are_the_same_by_files_by_a_column_and_by_gaps_in_the_clock() {
    let (desk, parts) = (Desk::new(), [plant(300, 1), plant(300, 2)]);
    desk.write("a.csv", &plain(&parts[0]));
    desk.write("b.csv", &csv("y;u", &parts[1], |_, u, y| format!("{y};{u}").replace('.', ",")));
    let mixed = Vec::from_iter((0..600).map(|at| parts[at % 2][at / 2]));
    desk.write(
        "mixed.csv",
        &csv("unit,u,y", &mixed, |at, u, y| format!("{},{u},{y}", ["A", "B"][at % 2])),
    );
    let time =
        |at: usize| (at + at / 300 * 40) as f64 * 0.1 + [0.0, 0.03, -0.03, 0.02, -0.01][at % 5];
    desk.write(
        "clocked.csv",
        &csv("n,t,u,y", &parts.concat(), |at, u, y| format!("{at},{:.2},{u},{y}", time(at))),
    );

    let expected = fit(&desk, "a.csv b.csv --out files")["fitness"].clone();
    assert_eq!(fit(&desk, "mixed.csv --recording unit --out column")["fitness"], expected);
    assert_eq!(fit(&desk, "clocked.csv --out clock")["fitness"], expected);
    let apart = ["a", "b"].map(|it| predictions(&desk, &format!("files {it}.csv --warm-up 9")));
    assert_eq!(predictions(&desk, "clock clocked.csv --warm-up 9"), apart.concat());
    assert_eq!(
        predictions(&desk, "column mixed.csv --warm-up 9"),
        Vec::from_iter((0..600).map(|at| apart[at % 2][at / 2]))
    );

    desk.write(
        "slower.csv",
        &csv("t,u,y", &plant(600, 1), |at, u, y| {
            format!("{},{u},{y}", at + at.saturating_sub(400))
        }),
    );
    desk.fails(
        &format!("fit slower.csv {FIT}"),
        "the sample rate differs: by \"t\", rows are 2 units of \"t\" apart just before line 4",
    );
    desk.fails("predict clock slower.csv", "are 1 unit of \"t\" apart just before line 34");
    desk.write(
        "backwards.csv",
        &csv("t,u,y", &parts[0], |at, u, y| format!("{},{u},{y}", 900 - at)),
    );
    desk.fails(&format!("fit backwards.csv {FIT}"), "runs backwards");
}

#[test]
fn a_blank_or_a_lost_row_holds_the_input_and_a_rare_target_makes_a_soft_sensor() {
    let (desk, log, new) = (Desk::new(), plant(6000, 1), plant(600, 2));
    let blank =
        |is_known: bool, value: f64| if is_known { value.to_string() } else { String::new() };
    desk.write(
        "log.csv",
        &csv("t,u,y", &log, |at, u, y| {
            format!("{at},{},{}", blank(at == 0 || u != log[at - 1][0], u), blank(at % 41 == 0, y))
        }),
    );
    fit(&desk, "log.csv --out run");
    desk.write("new.csv", &csv("t,u", &new, |at, u, _| format!("{at},{u}")));
    let mut found = predictions(&desk, "run new.csv");
    assert!(rmse(&found[150..], &new[150..]) < 0.06);

    // Its gain was trained on rare measurements, and must bear one in every row.
    desk.write("dense.csv", &plain(&new));
    assert!(rmse(&predictions(&desk, "run dense.csv --warm-up 600")[150..], &new[150..]) < 0.06);

    let lines = desk.read("new.csv");
    assert_eq!(new[200][0], new[199][0]);
    desk.write(
        "lost.csv",
        &String::from_iter(lines.split_inclusive('\n').filter(|it| !it.starts_with("200,"))),
    );
    found.remove(200);
    assert_eq!(predictions(&desk, "run lost.csv"), found);
}

#[test]
fn a_forecast_reads_the_past_alone_and_is_scored_beside_the_last_value() {
    let desk = Desk::new();
    let wave = Vec::from_iter(
        (0..800).map(|at| [0.0, libm::sin(f64::from(at) * 0.3) + libm::sin(f64::from(at) * 0.11)]),
    );
    desk.write("wave.csv", &csv("y", &wave, |_, _, y| y.to_string()));
    desk.fails(&format!("fit wave.csv {FIT}"), "--horizon");
    let summary = fit(&desk, "wave.csv --horizon 4 --out run");
    let (found, scores) = (predictions(&desk, "run wave.csv"), &summary["free_run"]["targets"][0]);
    assert!(rmse(&found[100..], &wave[104..]) < 0.01);
    let last = rmse(&Vec::from_iter(wave[680..].iter().map(|it| it[1])), &wave[684..]);
    assert!(
        (scores["naive"].as_f64().unwrap() - last).abs() < 1e-3
            && scores["linear"].as_f64() < Some(0.05),
        "{scores}"
    );
    desk.write("start.csv", &csv("y", &wave[..300], |_, _, y| y.to_string()));
    assert_eq!(predictions(&desk, "run start.csv"), found[..300]);
    desk.fails("predict run wave.csv --warm-up 5", "a forecast reads its target");
}

#[test]
fn a_plain_fit_of_a_log_suggests_the_flag_and_one_of_its_shuffled_rows_does_not() {
    let (desk, log) = (Desk::new(), plant(601, 1));
    for (rows, suggests) in
        [(log.clone(), true), (Vec::from_iter((0..601).map(|at| log[at * 233 % 601])), false)]
    {
        desk.write("rows.csv", &plain(&rows));
        let notes =
            desk.command("fit rows.csv --target y --generations 1").output().unwrap().stderr;
        assert_eq!(String::from_utf8(notes).unwrap().contains("--sequence"), suggests);
    }
}

#[test]
fn a_limit_on_size_holds_and_no_score_is_of_no_rows() {
    let (desk, log) = (Desk::new(), plant(600, 1));
    let line = |at: usize, u: f64, y: f64| {
        format!("{u},{},{}", at % 7, if at < 450 { y.to_string() } else { String::new() })
    };
    desk.write("log.csv", &csv("u,v,y", &log, line));
    for most in [1, 9] {
        let summary = fit(&desk, &format!("log.csv --max-edges {most} --max-inputs 1"));
        assert!(
            summary["edges"].as_u64() <= Some(most) && summary["test_rmse"].as_f64() > Some(0.0)
        );
    }
    assert!(
        fit(&desk, "log.csv --horizon 70 --test-share 0")["free_run"]["targets"][0]["naive"]
            .as_f64()
            > Some(0.1)
    );
    desk.write("short.csv", &csv("u,v,y", &log[..3], line));
    desk.fails(&format!("fit log.csv --test short.csv {FIT}"), "no measured target");
}

#[test]
fn a_date_beside_the_time_shows_a_gap_of_whole_days_and_one_code_is_a_blank() {
    let (desk, parts) = (Desk::new(), [plant(240, 1), plant(240, 2)]);
    desk.write(
        "a.csv",
        &csv(
            "u,y",
            &parts[0],
            |at, u, y| if at == 30 { format!(",{y}") } else { format!("{u},{y}") },
        ),
    );
    desk.write("b.csv", &plain(&parts[1]));
    let line = |at: usize, u, y| {
        format!(
            "2024-03-{:02},{:02}:00:00,{},{y}",
            1 + at / 24 + 2 * (at / 240),
            at % 24,
            if at == 30 { -9999.0 } else { u }
        )
    };
    desk.write("dated.csv", &csv("day,time,u,y", &parts.concat(), line));
    assert_eq!(
        fit(&desk, "dated.csv --out dated")["fitness"],
        fit(&desk, "a.csv b.csv --out files")["fitness"]
    );
    assert_eq!(predictions(&desk, "dated dated.csv")[240..], predictions(&desk, "files b.csv"));

    desk.write(
        "turns.csv",
        &csv("t,unit,u,y", &parts[0], |at, u, y| {
            format!("{},{},{u},{y}", at / 2, ["A", "B"][at % 2])
        }),
    );
    desk.fails(&format!("fit turns.csv {FIT}"), "--recording \"unit\"");
    desk.fails(&format!("fit b.csv --time u {FIT}"), "is no clock");
}

#[test]
fn a_later_file_is_read_as_the_first_was() {
    let (desk, parts) = (Desk::new(), [plant(200, 1), plant(200, 2)]);
    // Only the first file's clock passes 24 minutes, which shows that it does not count hours.
    for (name, rows, start) in [("a", &parts[0], 1800), ("b", &parts[1], 0)] {
        desk.write(&format!("{name}.csv"), &plain(rows));
        let line = |at: usize, u, y| format!("{}:{:02},{u},{y}", (start + at) / 60, at % 60);
        desk.write(&format!("{name}-timed.csv"), &csv("t,u,y", rows, line));
    }
    assert_eq!(
        fit(&desk, "a-timed.csv b-timed.csv")["fitness"],
        fit(&desk, "a.csv b.csv")["fitness"]
    );
}

#[test]
fn a_blank_date_or_recording_does_not_empty_the_state() {
    let (desk, rows) = (Desk::new(), plant(240, 1));
    let write = |name, gap: Option<usize>| {
        let line = |at: usize, u, y| match Some(at) == gap {
            true => format!(",{:02}:00:00,NA,{u},{y}", at % 24),
            false => format!("2024-03-{:02},{:02}:00:00,A,{u},{y}", 1 + at / 24, at % 24),
        };
        desk.write(name, &csv("day,time,unit,u,y", &rows, line));
    };
    write("whole.csv", None);
    write("gaps.csv", Some(100));
    fit(&desk, "whole.csv --recording unit --out run");
    assert_eq!(predictions(&desk, "run gaps.csv"), predictions(&desk, "run whole.csv"));
}

#[test]
fn a_target_that_the_test_never_measured_does_not_count_as_perfect() {
    let (desk, rows) = (Desk::new(), plant(400, 1));
    desk.write("a.csv", &csv("u,y,z", &rows, |_, u, y| format!("{u},{y},{}", u - y)));
    desk.write("b.csv", &csv("u,y,z", &plant(200, 2), |_, u, y| format!("{u},{y},")));
    let found = fit(&desk, "a.csv --target z --test b.csv --out run");
    let model: Value = serde_json::from_str(&desk.read("run/model.json")).unwrap();
    let scale = model["coding"]["output"]["numbers"][1]["scale"].as_f64().unwrap();
    let own = found["free_run"]["targets"][0]["model"].as_f64().unwrap() / scale;
    let winner = found["front"].as_array().unwrap().last().unwrap();
    for overall in [&found["test_rmse"], &winner["test_rmse"]] {
        assert!((overall.as_f64().unwrap() / own - 1.0).abs() < 1e-9, "{found}");
    }
}

#[test]
fn the_flags_of_a_log_are_never_ignored_and_tell_runs_apart() {
    let desk = Desk::new();
    desk.write("a.csv", &plain(&plant(300, 1)));
    desk.fails("fit a.csv --target y --horizon 5 --no-log", "need --sequence");
    fit(&desk, "a.csv --warm-up 10 --out short");
    fit(&desk, "a.csv --warm-up 20 --out long");
    desk.ok("report short long -o both.html");
    assert!(desk.read("both.html").contains("warm_up = 20"));
}
