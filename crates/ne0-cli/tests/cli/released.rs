//! Runs that earlier releases stored. `fixtures/write.py` in `runner`'s tests says how.

use std::{fs, path::Path};

use serde_json::Value;

use crate::Desk;

const RELEASES: [&str; 2] = ["2516992", "b4acd06"];
const TABLES: [&str; 8] =
    ["numbers", "classes", "awkward", "forecast", "screening", "tested", "grouped", "tournament"];
const BUILT_IN: [&str; 4] = ["paper", "seeds", "steered", "covariance"];
const NOT_IN_2516992: [&str; 6] =
    ["forecast", "screening", "tested", "grouped", "tournament", "covariance"];
/// Only the Python package can resume these, and its tests do.
const FROM_PYTHON: [&str; 4] = ["python", "noisy", "cart-pole", "pendulum"];

/// A desk with a copy of the stored run in `run`, and what its release made of it.
pub(crate) fn stored(release: &str, name: &str) -> (Desk, Value) {
    fn copy(from: &Path, to: &Path) {
        if !from.is_dir() {
            fs::copy(from, to).unwrap();
            return;
        }
        fs::create_dir(to).unwrap();
        for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
            copy(&entry.path(), &to.join(entry.file_name()));
        }
    }
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../runner/tests/fixtures");
    let desk = Desk::new();
    copy(&fixtures.join(release).join(name), &desk.path("run"));
    let expected = serde_json::from_str(&desk.read("run/expected.json")).unwrap();
    (desk, expected)
}

fn each_run(names: &[&[&str]], check: impl Fn(&str, Desk, Value)) {
    for release in RELEASES {
        for name in names.concat() {
            if release == "2516992" && NOT_IN_2516992.contains(&name) {
                continue;
            }
            println!("{release}/{name}");
            let (desk, expected) = stored(release, name);
            check(name, desk, expected);
        }
    }
}

/// Everything that a release printed is printed again to the last digit, but for the wording of a
/// verdict and the baselines. Those are fitted anew, and the linear one stops near its optimum.
#[track_caller]
fn assert_keeps(found: &[Value], expected: &Value) {
    fn check(path: &str, found: &Value, expected: &Value) {
        match (expected, found.as_f64().zip(expected.as_f64())) {
            (Value::Array(all), _) => {
                assert_eq!(found.as_array().map(Vec::len), Some(all.len()), "{path}");
                all.iter()
                    .enumerate()
                    .for_each(|(at, it)| check(&format!("{path}/{at}"), &found[at], it));
            }
            (Value::Object(all), _) => {
                all.iter().for_each(|(key, it)| check(&format!("{path}/{key}"), &found[key], it));
            }
            (_, Some((a, b))) if path.contains("/linear") || path.contains("/constant") => {
                let tolerance = if path.contains("/linear") { 1e-4 } else { 1e-9 };
                assert!((a - b).abs() <= tolerance * b.abs(), "{path}: {a} for {b}");
            }
            _ if path.ends_with("/verdict") => assert!(found.is_string(), "{path}"),
            _ => assert_eq!(found, expected, "{path}"),
        }
    }
    check("", &Value::from(found), expected);
}

fn resume(name: &str) -> &'static str {
    match name {
        "tested" => "resume run --data run/rows.csv --data run/test.csv",
        _ if TABLES.contains(&name) => "resume run --data run/rows.csv",
        _ => "resume run",
    }
}

#[test]
fn a_stored_model_predicts_the_same() {
    each_run(&[&TABLES, &BUILT_IN, &FROM_PYTHON], |name, desk, expected| {
        let model = if name == "seeds" { "run/seed-100" } else { "run" };
        assert_eq!(desk.ok(&format!("predict {model} run/rows.csv")), expected["predictions"]);
        if let Some(intervals) = expected.get("intervals") {
            assert_eq!(
                desk.ok("predict run run/rows.csv --interval 0.9 --max-edges 5"),
                *intervals
            );
        }
        for (edges, predictions) in expected["front"].as_object().into_iter().flatten() {
            let found = desk.ok(&format!("predict run run/rows.csv --max-edges {edges}"));
            assert!(found.starts_with(predictions.as_str().unwrap()), "{edges} edges");
        }
        desk.ok(&format!("export {model} -o model.c"));
    });
}

#[test]
fn a_stored_run_is_reported_and_learned_from() {
    each_run(&[&TABLES, &BUILT_IN, &FROM_PYTHON], |name, desk, _| {
        desk.ok("report run -o page.html");
        let title = if name == "seeds" { ", 3 runs</h1>" } else { ", seed 100</h1>" };
        assert!(desk.read("page.html").contains(title));
        desk.ok("run xor --out fresh");
        desk.ok("learn run fresh -o prior.json");
        let prior: Value = serde_json::from_str(&desk.read("prior.json")).unwrap();
        assert_eq!(prior["prior"]["runs"], if name == "seeds" { 4 } else { 2 });
    });
}

#[test]
fn a_report_is_not_replaced_by_one_without_its_scores() {
    let (desk, _) = stored("2516992", "numbers");
    desk.ok("report run");
    desk.fails("report run", "name a file with -o");
}

#[test]
fn a_finished_run_gives_the_figures_and_the_model_that_it_had() {
    each_run(&[&TABLES, &BUILT_IN], |name, desk, expected| {
        assert_keeps(&desk.json(resume(name)), &expected["stored"]);
        let model = if name == "seeds" { "run/seed-100" } else { "run" };
        assert_eq!(desk.ok(&format!("predict {model} run/rows.csv")), expected["predictions"]);
    });
}

/// The guided search is free to improve, and `adaptive`'s tournaments have lost operators, so
/// `runner`'s tests hold those to their stored networks instead.
#[test]
fn a_stored_run_of_another_search_goes_on_as_its_release_would_have() {
    each_run(&[&TABLES, &BUILT_IN], |name, desk, expected| {
        let found = desk.json(&format!("{} --generations 40", resume(name)));
        let config =
            desk.read(if name == "seeds" { "run/seed-100/config.toml" } else { "run/config.toml" });
        // The steps from a starting network now follow its weights.
        let is_covariance = config.contains("search = \"covariance\"") && name != "steered";
        match config.contains("preset = \"paper\"") || is_covariance {
            true => assert_keeps(&found, &expected["resumed"]),
            false => assert_eq!(found[0]["generations"], expected["resumed"][0]["generations"]),
        }
    });
}

#[test]
fn a_stored_config_repeats_its_run() {
    each_run(&[&["paper"]], |_, desk, expected| {
        let found = desk.json("run ant --seed 100 --config run/config.toml");
        assert_keeps(&found, &expected["stored"]);
    });
}
