//! `export` in the small precisions, and its pairs of files.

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
    assert!(
        got.len() == 3 && got.iter().zip(&wanted).all(|(a, b)| (a - b).abs() < 1e-3),
        "{got:?} {wanted:?}"
    );
}
