//! The scores, the intervals and the report of a fit.

use std::{fs, process::Command};

use serde_json::Value;

use crate::{
    Desk, browser,
    generated::{assert_near, column, day, figure},
};

/// One row in twenty is sick, and two deviations up. The weights are for some tests to use.
fn screening() -> Desk {
    Desk::with_table("x,w,y", 6000, |row, dice| {
        let is_sick = row % 20 == 0;
        let x = dice.normal() + 2.0 * f64::from(is_sick);
        format!("{x:.1},{:.3},{}", dice.uniform(0.5, 3.0), if is_sick { "sick" } else { "well" })
    })
}

/// A column of every kind, with names that are code in several languages.
fn awkward(target: impl Fn(f64) -> String) -> Desk {
    Desk::with_table("when,<b>size</b>,class,rate (%),y", 900, |row, dice| {
        let (size, rate) = (libm::exp(1.5 * dice.normal()), dice.uniform(1000.0, 1001.0));
        let kind = ["a\\", "</pre>", "c"][row % 3];
        let y = libm::log(size)
            + 2.0 * f64::from(row % 3 == 1)
            + f64::from(row % 7 > 4)
            + 0.003 * row as f64;
        let y = y + libm::tanh(8.0 * (rate - 1000.5)) + 0.2 * dice.normal();
        let rate = if row % 19 == 0 { String::new() } else { rate.to_string() };
        format!("{},{size},{kind},{rate},{}", day(row), target(y))
    })
}

fn awkward_tables() -> [Desk; 3] {
    [
        awkward(|y| libm::exp(y).to_string()),
        awkward(|y| (y > 3.0).to_string()),
        awkward(|y| format!("<grade {}>", (y / 2.0).clamp(0.0, 3.0) as u8)),
    ]
}

#[test]
fn a_rare_class_has_its_recall_and_balance_or_a_threshold_finds_more() {
    let desk = screening();
    let recall = |flags: &str| {
        figure(&desk.fit(&format!("--ignore w {flags}")).0, "/scores/model/recall/sick")
    };
    // Bayes's border is at 2.47, and for equal classes at 1.
    assert!(recall("") < 0.5 && recall("--balance") > 0.75 && recall("--threshold 0.05") > 0.75);
    desk.write("new.csv", "x\n1.5\n");
    let class = |flags: &str| {
        desk.ok(&format!("predict run new.csv {flags}")).lines().nth(1).unwrap()[..4].to_owned()
    };
    assert_eq!(
        [class(""), class("--max-edges 2"), class("--threshold 0.5")],
        ["sick", "sick", "well"]
    );
    assert!(desk.ok("export run --format c").contains("outputs[0] >= 0.05 ? 0 : 1"));
    assert!(desk.ok("resume run").contains(r#"Of the 45 rows of "sick""#));
    desk.fails("predict run new.csv --threshold 1", "above 0 and below 1");
    desk.fails("predict run new.csv --interval 0.9", "a model of numbers");
    desk.fails("fit t.csv --target y --positive ill", "\"sick\", \"well\"");
    desk.fails("fit t.csv --target x --threshold 0.5", "two classes");
}

#[test]
fn every_figure_names_its_rows_and_noise_is_called_noise() {
    let desk =
        Desk::with_table("x,y", 300, |_, dice| format!("{},{}", dice.normal(), dice.normal()));
    let text = desk.ok("fit t.csv --target y");
    assert!(
        text.starts_with("t, seed 1: test RMSE ") && text.contains("no better than a constant"),
        "{text}"
    );
    for (flags, rows) in [
        ("", "test"),
        ("--test-share 0", "validation"),
        ("--test-share 0 --validation-share 0", "training"),
    ] {
        let (json, _) = desk.fit(flags);
        assert_eq!(json["scores"]["rows"], rows);
        assert_eq!(json["test_loss"].is_f64() && json["test_rmse"].is_f64(), rows == "test");
        assert_eq!(desk.path("run/test-predictions.csv").exists(), rows == "test");
    }
}

#[test]
fn test_predictions_are_those_of_predict_by_row_number() {
    let desk = Desk::with_table("A title\nx,y", 200, |row, dice| match row % 10 {
        3 => ",".into(),
        6 => format!("{row}.5,"),
        _ => format!("{row}.5,{}", row as f64 + dice.normal()),
    });
    desk.fit("");
    let (held_out, all) =
        (desk.read("run/test-predictions.csv"), column(&desk.ok("predict run t.csv"), 0));
    let [rows, lines, actual, predicted] = [0, 1, 2, 3].map(|index| column(&held_out, index));
    assert_eq!(rows.len(), 24);
    for (index, row) in rows.into_iter().enumerate() {
        assert_eq!((predicted[index], lines[index]), (all[row as usize - 1], row + 2.0));
        assert!((actual[index] - (row - 1.0)).abs() < 5.0);
    }
}

#[test]
fn intervals_cover_their_share_for_the_winner_and_the_front() {
    let desk = Desk::with_table("a,b,y", 8000, |_, dice| {
        let (a, b) = (dice.normal(), dice.normal());
        format!("{a},{b},{}", a * b + a + 0.5 * dice.normal() * dice.normal())
    });
    let all = desk.read("t.csv");
    let lines = Vec::from_iter(all.lines());
    desk.write("t.csv", &lines[..=5000].join("\n"));
    desk.write("new.csv", &[&lines[..1], &lines[5001..]].concat().join("\n"));
    desk.fit("--generations 30");
    fs::remove_file(desk.path("t.csv")).unwrap();
    for (flags, level) in [("", 0.9), ("", 0.5), ("--max-edges 2", 0.9)] {
        let csv = desk.ok(&format!("predict run new.csv --keep y --interval {level} {flags}"));
        let [actual, _, low, high] = [0, 1, 2, 3].map(|index| column(&csv, index));
        let covered =
            (0..3000).filter(|&row| (low[row]..=high[row]).contains(&actual[row])).count();
        assert!((covered as f64 / 3000.0 - level).abs() < 0.03, "{covered} at {level} {flags}");
    }
    desk.fails("predict run new.csv --interval 90", "from 0.5 to 0.999");
    desk.fails("predict run new.csv --interval 0.999", "the widest is 0.995");
    desk.ok("report run -o again.html");
    desk.assert_same("again.html", "run/report.html");
}

#[test]
fn three_useful_columns_among_fifty_are_found_with_their_importances_and_curves() {
    type Term = fn(f64) -> f64;
    let terms: [(usize, Term); 3] =
        [(7, |x| 2.0 * x), (23, |x| 3.0 * x * x), (41, |x| libm::sin(3.0 * x))];
    let header = String::from_iter((0..50).map(|index| format!("c{index},"))) + "y";
    let desk = Desk::with_table(&header, 2000, |_, dice| {
        let x = [(); 50].map(|()| dice.uniform(-1.0, 1.0));
        let y: f64 = terms.iter().map(|(at, term)| term(x[*at])).sum();
        String::from_iter(x.map(|it| format!("{it:.4},"))) + &(y + 0.2 * dice.normal()).to_string()
    });
    let (json, _) = desk.fit("");
    assert_eq!(
        Vec::from_iter(json["importances"].as_object().unwrap().keys()),
        ["c23", "c41", "c7"]
    );
    // Each term's variance and mean over −1 to 1, by integration.
    let (variances, means) = ([4.0 / 3.0, 0.8, 0.5 - libm::sin(6.0) / 12.0], [0.0, 1.0, 0.0]);
    let shares = terms.map(|(at, _)| figure(&json, &format!("/importances/c{at}")));
    assert_near(&shares, &variances.map(|it| it / variances.iter().sum::<f64>()), 0.1);

    let run = runner::Run::open(&runner::Folder::at(&desk.path("run"))).unwrap();
    let effects = run.record(None).unwrap().findings.evaluation.unwrap().effects;
    for ((at, term), mean) in terms.into_iter().zip(means) {
        let curve = &effects.iter().find(|effect| effect.input == at).unwrap().curves[0];
        for (&x, found) in curve.at.iter().zip(&curve.means) {
            assert!((found[0] - (term(x) + 1.0 - mean)).abs() < 0.25, "c{at} at {x}: {found:?}");
        }
    }
}

#[test]
fn the_report_explains_the_model_before_the_search() {
    for desk in awkward_tables() {
        desk.fit("");
        let html = desk.read("run/report.html");
        let parts = [
            "On 135 test rows",
            "What drives it",
            "What each column does",
            "were not needed",
            "The Pareto front",
            "Where it goes wrong",
            "The formula",
            "The search",
            "<summary>Settings",
        ];
        assert!(parts.map(|part| html.find(part).expect(part)).is_sorted());
        assert!(!html.contains("<b>") && !html.contains("<grade") && !html.contains("NaN"));
    }
}

#[test]
fn runs_with_different_settings_are_shown_apart() {
    let desk = screening();
    desk.ok("fit t.csv --target y --runs 2 --out plain");
    desk.ok("fit t.csv --target y --balance --out balanced");
    desk.ok("report plain balanced -o both.html");
    let html = desk.read("both.html");
    assert!(
        html.contains("<summary>1: balance = false") && html.contains("<summary>2: balance = true")
    );
    assert!(
        html.contains("Of 2 models") && !desk.read("plain/report.html").contains("shown apart")
    );
}

#[test]
#[ignore = "needs chromium"]
fn chromium_shows_every_label_of_a_fit_whole_and_apart() {
    let report = |desk: Desk| {
        desk.fit("");
        desk.read("run/report.html")
    };
    browser::assert_legible(&awkward_tables().map(report).concat());
}

fn python(desk: &Desk, script: &str, json: &Value) {
    desk.write("fit.json", &json.to_string());
    desk.write("all.csv", &desk.ok("predict run t.csv"));
    let output =
        Command::new("python3").args(["-c", script]).current_dir(desk.path("")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
#[ignore = "needs Python with pandas and scikit-learn"]
fn the_scores_are_those_of_scikit_learn() {
    let weighted = [
        "--weight w",
        "--weight w --threshold 0.2 --balance",
        "--weight w --preset paper --generations 50",
    ];
    let runs = awkward_tables()
        .map(|desk| (desk, ""))
        .into_iter()
        .chain(weighted.map(|it| (screening(), it)));
    for (desk, flags) in runs {
        python(&desk, include_str!("scores.py"), &desk.fit(flags).0);
    }
}

#[test]
#[ignore = "needs Python with pandas"]
fn an_export_to_the_reports_formula_gives_what_predict_gives() {
    for desk in awkward_tables() {
        python(&desk, include_str!("formula.py"), &desk.fit("").0);
    }
}
