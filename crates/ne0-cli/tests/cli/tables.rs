//! `fit`, `predict` and `export`.

use std::fs;

use crate::Desk;

const THROWS: &str = include_str!("../../../../datasets/throws.csv");

/// A desk with the first 500 throws in `old.csv` and the rest in `new.csv`.
pub(crate) fn desk() -> Desk {
    let (desk, lines) = (Desk::new(), THROWS.lines().collect::<Vec<_>>());
    desk.write("old.csv", &lines[..=500].join("\n"));
    desk.write("new.csv", &[&lines[..1], &lines[501..]].concat().join("\n"));
    desk
}

fn rows(csv: &str) -> Vec<Vec<&str>> {
    csv.lines().skip(1).map(|line| line.split(',').collect()).collect()
}

#[test]
fn the_model_file_alone_gives_the_reported_score() {
    let desk = desk();
    let predict = |target: &str| {
        let fit = format!("fit old.csv --test new.csv --target {target} --evaluations 3000");
        let summary = desk.json(&format!("{fit} --out run")).remove(0);
        fs::rename(desk.path("run/model.json"), desk.path("alone.json")).unwrap();
        fs::remove_dir_all(desk.path("run")).unwrap();
        (summary, desk.ok(&format!("predict alone.json new.csv --keep {target}")))
    };

    let (summary, csv) = predict("distance");
    let miss = |row: &Vec<&str>| row[0].parse::<f64>().unwrap() - row[1].parse::<f64>().unwrap();
    let squares: f64 = rows(&csv).iter().map(miss).map(|miss| miss * miss).sum();
    assert_eq!(summary["test_rmse"], (squares / 100.0).sqrt());
    assert!(summary["test_rmse"].as_f64() < summary["baselines"]["constant"].as_f64());

    let (summary, csv) = predict("ball");
    assert_eq!(summary["test_error"], rows(&csv).iter().filter(|r| r[0] != r[1]).count() as f64);
    for row in rows(&csv) {
        let total: f64 = row[2..].iter().map(|p| p.parse::<f64>().unwrap()).sum();
        assert!((total - 1.0).abs() < 1e-6, "{row:?}");
    }
}

#[test]
fn a_fit_resumes_to_the_same_bytes_unless_its_table_has_changed() {
    let desk = desk();
    desk.ok("fit old.csv --target ball --group angle --generations 20 --out whole");
    desk.ok("fit old.csv --target ball --group angle --generations 7 --out parts");
    desk.ok("resume parts --generations 20");
    desk.assert_same("whole", "parts");
    desk.write("old.csv", THROWS);
    desk.fails("resume parts --generations 30", "old.csv: this is not the data");
}

#[test]
fn names_stay_text_from_the_table_to_the_exports() {
    let desk = desk();
    desk.write("odd.csv", &THROWS.replace("speed", r#""<b>5% ""v"" */""#));
    let printed = desk.ok("fit odd.csv --target distance --evaluations 1000 --out run");
    assert!(printed.contains(r#"Numbers:    "<b>5% \"v\" */", "angle""#), "{printed}");
    assert!(printed.contains("left out: an ID") && printed.contains("Linear"));
    let report = desk.read("run/report.html");
    assert!(!report.contains("<b>5%") && report.contains("5% "));
    assert_eq!(desk.ok("predict run odd.csv").lines().count(), 601);
    desk.fails("predict run old.csv", r#"no column "<b>5% \"v\" */""#);

    desk.ok("export run -o net.c --name net");
    assert!(desk.read("net.c").contains("void net_predict("));
    for format in ["c", "rust", "dot"] {
        assert!(desk.ok(&format!("export run --format {format}")).contains(r#"<b>5% \"v\" */"#));
    }
}

#[test]
fn mistakes_are_refused_and_nothing_is_lost() {
    let desk = desk();
    desk.fails("fit old.csv --target distanse", r#"the columns are "throw", "ball""#);
    desk.fails("fit old.csv --target ball --test-share 0.9", "shares");
    desk.fails("fit none.csv --target ball", "none.csv");
    assert_eq!(desk.list("."), ["new.csv", "old.csv"]);

    desk.ok("fit old.csv --target ball --preset paper --generations 2 --out run");
    assert!(desk.ok("predict run new.csv").starts_with("prediction,score_baseball,"));
    desk.fails("predict old.csv new.csv", "old.csv: not an ne0 model");
    desk.fails("export run -o net.bin", "--format");
    desk.fails("export run --format c -o run/model.json", "no earlier");
}

#[test]
fn no_command_replaces_a_table_or_what_a_run_keeps() {
    let (desk, fit) = (desk(), "--target ball --generations 30");
    desk.write("history.csv", THROWS);
    desk.fails(&format!("fit history.csv {fit} --out . --force"), "ne0 did not write it");
    desk.fails(&format!("fit old.csv {fit} --out . --force"), "ne0 did not write it");
    assert_eq!(desk.read("history.csv"), THROWS);

    desk.ok(&format!("fit old.csv {fit} --runs 1 --out all"));
    desk.fails("predict all new.csv", "name one seed's folder");
    for command in ["learn", "report", "export --format c"] {
        desk.fails(&format!("{command} all/seed-1 -o all/seed-1/model.json"), "no earlier");
        desk.fails(&format!("{command} all/seed-1 -o all/seed-1/checkpoint.bin"), "no earlier");
    }
    desk.fails("fit all/seed-1/history.csv --target mean --out all --force", "its own data");

    let report = desk.read("all/report.html");
    fs::remove_file(desk.path("old.csv")).unwrap();
    desk.ok("report all");
    assert_eq!(desk.read("all/report.html"), report);
}

#[test]
fn a_wide_fit_leads_with_its_result_and_its_weightiest_note() {
    let names = String::from_iter((0..100).map(|at| format!("x{at},")));
    let desk = Desk::with_table(&format!("{names}subject_id,y"), 300, |row, dice| {
        let cells = String::from_iter((1..100).map(|_| format!("{:.3},", dice.normal())));
        let log = 2.0 * dice.normal();
        format!("{},{cells}{},{}", libm::exp(log), row % 30, log + 0.1 * dice.normal())
    });
    let (printed, notes) = desk.both("fit t.csv --target y --out run");
    assert!(
        printed.starts_with("t, seed 1: test RMSE") && printed.lines().count() < 30,
        "{printed}"
    );
    assert!(printed.contains(r#""x5", and 94 more"#), "{printed}");
    assert!(
        notes.lines().next().unwrap().contains("--no-group") && !notes.contains("--no-warp"),
        "{notes}"
    );
    assert!(desk.fit("").1.contains("--no-warp"));
}

#[test]
fn errors_and_notes_name_the_flags_that_help() {
    let desk = Desk::new();
    let class = |i: usize| ["low", "high", "null"][i % 24 / 8];
    let row = |i: usize| format!("{}/{}/2020,{}:30,{}\n", 1 + i % 12, 1 + i / 12, i % 24, class(i));
    desk.write("a.csv", &format!("day,at,y\n{}", (0..120).map(row).collect::<String>()));
    let fit = "fit a.csv --target y --generations 2";
    desk.fails(fit, "--dates day-first or --dates month-first");
    let noted = desk.command(&format!("{fit} --dates day-first --out two")).output().unwrap();
    assert!(String::from_utf8_lossy(&noted.stderr).contains(r#"--not-missing "null""#));
    let printed = desk.ok(&format!("{fit} --dates day-first --not-missing null --out run"));
    assert!(printed.contains("3 classes") && printed.contains("Times:      \"at\""), "{printed}");

    assert_eq!(desk.ok("predict run a.csv").lines().count(), 121);
    assert!(desk.ok("export run --format c").contains(r#""at": a time of day or a duration"#));
    desk.write("b.csv", "day,at\n1/2/2020,late\n");
    desk.fails("predict run b.csv", r#"--missing "late""#);
}

#[test]
fn a_fit_that_starts_from_a_model_begins_with_its_function() {
    let (desk, fit) = (desk(), "--target distance --ignore throw --no-log --set validation=false");
    desk.ok(&format!("fit old.csv {fit} --generations 30 --out first"));
    let again = format!("fit new.csv {fit} --generations 0 --start first");
    // The guided search trains its founders, so it keeps the structure and not the weights.
    let edges = |flags: &str| desk.json(&format!("{again} {flags}"))[0]["edges"].clone();
    assert_eq!(edges("--out trained"), edges("--set search=tournament --out second"));
    assert_eq!(desk.ok("predict second old.csv"), desk.ok("predict first old.csv"));
    desk.ok("resume second --generations 3");
    desk.write("renamed.csv", &THROWS.replace("speed", "pace"));
    desk.fails(&format!("fit renamed.csv {fit} --start first"), "other input columns");
}

#[test]
fn each_row_of_the_front_is_a_model_to_predict_and_export_with() {
    let desk = desk();
    let summary = desk.json("fit old.csv --test new.csv --target distance --out run").remove(0);
    let front = summary["front"].as_array().unwrap();
    assert_eq!(front[front.len() - 1]["edges"], summary["edges"]);
    for member in front.iter().filter(|member| member["edges"] != 0).step_by(4) {
        let edges = &member["edges"];
        let csv = desk.ok(&format!("predict run new.csv --keep distance --max-edges {edges}"));
        let miss =
            |row: &Vec<&str>| row[0].parse::<f64>().unwrap() - row[1].parse::<f64>().unwrap();
        let squares: f64 = rows(&csv).iter().map(miss).map(|miss| miss * miss).sum();
        let stated = member["test_rmse"].as_f64().unwrap();
        assert!((stated / (squares / 100.0).sqrt() - 1.0).abs() < 1e-6, "{member}");
        let picture = desk.ok(&format!("export run --format dot --max-edges {edges}"));
        assert_eq!(*edges, picture.matches("->").count());
    }
    desk.fails("predict run/model.json new.csv --max-edges 2", "smaller ones are in its run");
}

#[test]
fn a_model_of_one_column_needs_only_that_column() {
    let desk = desk();
    let summary = desk.json("fit old.csv --target distance --max-inputs 1 --out run").remove(0);
    let winner = summary["front"].as_array().unwrap().last().unwrap();
    assert_eq!(winner["columns"], serde_json::json!(["speed"]));
    desk.write("speeds.csv", "speed\n10\n30\n");
    let csv = desk.ok("predict run speeds.csv");
    let [slow, fast] = [0, 1].map(|row| rows(&csv)[row][0].parse::<f64>().unwrap());
    assert!(fast > 2.0 * slow, "{csv}");
}
