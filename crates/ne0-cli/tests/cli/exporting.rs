//! `export` in the small precisions, and its pairs of files.

use serde_json::{Value, json};

use crate::{Desk, released::stored, tables::desk};

/// What a command that succeeds says on standard error.
fn remarks(desk: &Desk, line: &str) -> String {
    let output = desk.command(line).output().unwrap();
    let remarks = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{line}: {remarks}");
    remarks
}

#[test]
fn the_cost_of_a_precision_is_measured_on_the_test_rows_or_else_on_random_ones() {
    let desk = desk();
    let summary = desk.json("fit old.csv --target distance --max-edges 30 --out run").remove(0);
    let rmse = summary["test_rmse"].as_f64().unwrap();
    let said = remarks(&desk, "export run --precision i16 -o small.rs");
    let figures = Vec::from_iter(said.split(' ').filter_map(|word| word.parse::<f64>().ok()));
    assert!((figures[1] / rmse - 1.0).abs() < 1e-3, "{said}");
    assert!((figures[0] / rmse - 1.0).abs() < 0.02, "{said}");

    // The ball then flies further than the output can say.
    let said = remarks(&desk, "export run --precision i16 --range distance=0:2 -o small.rs");
    let cramped: f64 = said.split(' ').find_map(|word| word.parse().ok()).unwrap();
    assert!(cramped > 5.0 * rmse, "{said}");

    std::fs::remove_file(desk.path("old.csv")).unwrap();
    assert!(remarks(&desk, "export run --precision f32 -o small.rs").contains("random rows"));
    assert_eq!(remarks(&desk, "export run -o small.rs"), "");
    desk.fails("export run --precision i16 -o small.onnx", "f64 and f32 only");
}

#[test]
fn a_source_and_its_header_are_written_together_but_not_over_a_file_of_the_users() {
    let desk = Desk::new();
    desk.ok("run xor --out run");
    desk.ok("export run -o net.cpp");
    desk.ok("export run -o net.cpp --precision i16");
    assert!(desk.read("net.cpp").starts_with(&desk.read("net.h")));
    assert!(desk.read("net.h").contains("int16_t inputs") && !desk.path("net.c").exists());

    desk.ok("export run -o new.h");
    assert!(desk.read("new.c").contains("model_predict("));

    for (named, other) in [("net.cpp", "net.h"), ("new.h", "new.c")] {
        let edited = desk.read(other) + "int mine;";
        desk.write(other, &edited);
        let said = remarks(&desk, &format!("export run -o {named} --force"));
        assert!(said.contains("does not match") && desk.read(other) == edited, "{said}");
    }
}

#[test]
fn an_i16_controller_solves_the_double_pole_with_and_without_velocities() {
    let desk = Desk::new();
    for task in ["double-pole", "double-pole-no-velocity"] {
        desk.ok(&format!("run {task} --seed 101 --out {task}"));
        let said = remarks(&desk, &format!("export {task} --precision i16 -o pole.c"));
        assert!(said.contains("Steps balanced: 100,000 in i16"), "{said}");
    }
}

#[test]
fn a_model_that_knows_no_ranges_is_given_them() {
    let (desk, _) = stored("2516992", "python");
    desk.fails("export run --precision i16 -o net.c", "--range");
    desk.fails("export run --precision i16 --range 2:1 -o net.c", "low end");
    let said = remarks(&desk, "export run --precision i16 --range -1:1 -o net.c");
    assert!(said.contains("random rows") && desk.read("net.c").contains("-3.2767 to 3.2767"));
}

#[test]
#[ignore = "needs Python"]
fn an_export_to_python_reads_cells_as_predict_does() {
    let desk = Desk::new();
    let row = |at: usize| {
        let (x, on, site) = ((at * 7 % 31) as f64, at % 2, at % 3);
        let y = x + 10.0 * on as f64 + 20.0 * site as f64;
        format!("{x},{},{},{y}\n", ["no", "yes"][on], ["007", "North", "1.50"][site])
    };
    desk.write("a.csv", &format!("x,on,site,y\n{}", String::from_iter((0..180).map(row))));
    desk.write("b.csv", "x,on,site\n-999,Y,north\nNA,FALSE,7\n3,1,1.5\n");
    desk.ok("fit a.csv --target y --category site --missing=-999 --no-group --out run");
    desk.ok("export run -o formula.py");
    let calls = "[(-999, 'Y', ' north'), (float('nan'), False, 7), (3, 1.0, 1.5)]";
    let script =
        format!("python3 -c \"from formula import *; [print(predict(*it)) for it in {calls}]\"");
    let printed = String::from_utf8(desk.shell(&script).stdout).unwrap();
    let numbers = |text: &str| Vec::from_iter(text.lines().filter_map(|it| it.parse::<f64>().ok()));
    let (got, wanted) = (numbers(&printed), numbers(&desk.ok("predict run b.csv")));
    assert_eq!(got.len(), 3);
    assert_close(&got, &wanted, 1e-3);
}

#[test]
fn rows_that_i16_cannot_hold_are_counted() {
    let desk = Desk::new();
    let x = |at: u32| f64::from(at * 37 % 101) / 10.0;
    let row = |at: u32| format!("{},{}\n", x(at), 3.0 * x(at) + f64::from(at % 7) / 500.0);
    desk.write("a.csv", &format!("x,y\n{}", String::from_iter((0..300).map(row))));
    desk.ok("fit a.csv --target y --evaluations 300 --out run");
    assert!(!remarks(&desk, "export run --precision i16 -o m.c").contains("holds"));
    // With four decimals, 16 bits end at 3.2767.
    for (name, factor) in [("x", 1.0), ("y", 3.0)] {
        let said = remarks(&desk, &format!("export run --precision i16 --range {name}=0:2 -o m.c"));
        let count = (0..300).filter(|&at| factor * x(at) > 3.2767).count();
        assert!(said.contains(&format!("{count} of the table's 300 rows")), "{said}");
    }

    // A long tail either passes the range, or leaves no digits for the rest.
    for (core, wanted) in [([0, 10], "rows beyond are cut"), ([0, 0], "to steps of 10")] {
        let mut model: Value = serde_json::from_str(&desk.read("run/model.json")).unwrap();
        model["coding"]["inputs"][0]["warp"] = json!({ "core": core, "width": 2 });
        model["coding"]["inputs"][0]["seen"] = json!([0, 90_000]);
        desk.write("tail.json", &model.to_string());
        let said = remarks(&desk, "export tail.json --precision i16 -o m.c");
        assert!(said.contains(wanted), "{said}");
        assert_eq!(desk.read("m.h").contains("is cut to fit"), core[1] > 0);
        assert!(!remarks(&desk, "export tail.json --precision f32 -o m.c").contains("\"x\""));
    }
}

/// Each label's spellings as a file has them, with what a spreadsheet makes of those that are numbers.
const SHOPS: [&[(&str, Option<f64>)]; 9] = [
    &[("Acme Inc", None), ("Acme Inc.", None), ("ACME INC..", None)],
    &[("New York", None), ("New\u{a0}York", None), ("New York\u{a0}", None), ("\tnew  york", None)],
    &[("Café", None), ("Cafe\u{301}", None), ("Ｃａｆé", None)],
    &[("Straße", None), ("STRASSE", None)],
    &[("ΟΔΟΣ", None), ("οδος", None)],
    &[("two\nlines", None), ("two lines", None)],
    &[("7%", Some(0.07))],
    &[("1.10", None)],
    &[("007", Some(7.0))],
];

#[test]
#[ignore = "needs LibreOffice, and Python with openpyxl"]
fn an_export_to_a_formula_takes_every_spelling_that_training_saw() {
    let shops = SHOPS.iter().enumerate().flat_map(|(at, all)| all.iter().map(move |it| (at, it)));
    let shops = Vec::from_iter(shops);
    let lines = shops.iter().map(|(at, (text, _))| format!("\"{text}\",{}\n", 10 * at + 5));
    let (desk, lines) = (Desk::new(), Vec::from_iter(lines));
    let row =
        |at: usize| format!("{},{}", (at * 7919 % 997) as f64 / 997.0, lines[at % lines.len()]);
    desk.write("a.csv", &format!("x,shop,y\n{}", String::from_iter((0..600).map(row))));
    desk.write(
        "b.csv",
        &format!("x,shop,y\n{}", String::from_iter(lines.iter().map(|it| format!("0.5,{it}")))),
    );
    desk.write("sheet.py", include_str!("../../../model/tests/exports/sheet.py"));

    let (mut cases, mut wanted) = (Vec::new(), Vec::new());
    for flag in ["", "--exact-labels"] {
        desk.ok(&format!("fit a.csv --target y --number y --no-group --max-edges 20 --evaluations 300 --out run --force {flag}"));
        let predicted = desk.ok("predict run b.csv");
        wanted.push(Vec::from_iter(predicted.lines().skip(1).map(|it| it.parse::<f64>().unwrap())));
        let cells = shops
            .iter()
            .map(|(_, (text, number))| json!([0.5, number.map_or(json!(text), |it| json!(it))]));
        cases.push(json!([desk.ok("export run --format spreadsheet"), Vec::from_iter(cells)]));

        let texts = json!(Vec::from_iter(shops.iter().map(|(_, (text, _))| text)));
        let call = format!(
            "print([predict(*[0.5, it][-predict.__code__.co_argcount:]) for it in {texts}])"
        );
        desk.write("formula.py", &(desk.ok("export run --format python") + &call));
        let found: Vec<f64> =
            serde_json::from_slice(&desk.shell("python3 formula.py").stdout).unwrap();
        assert_close(&found, &wanted[wanted.len() - 1], 1e-3);
    }
    assert_close(&wanted[0], &Vec::from_iter(shops.iter().map(|it| 10.0 * it.0 as f64 + 5.0)), 2.0);
    desk.write("cases.json", &json!(cases).to_string());
    let printed = desk.shell("python3 sheet.py");
    let [book, _]: [Vec<Vec<[f64; 1]>>; 2] =
        serde_json::from_slice(&printed.stdout).unwrap_or_else(|_| panic!("{printed:?}"));
    for (sheet, wanted) in book.iter().zip(&wanted) {
        assert_close(sheet.as_flattened(), wanted, 1e-3);
    }
}

#[track_caller]
fn assert_close(found: &[f64], wanted: &[f64], tolerance: f64) {
    let agree = found.iter().zip(wanted).all(|(a, b)| (a - b).abs() < tolerance);
    assert!(found.len() == wanted.len() && agree, "{found:?}, not {wanted:?}");
}
