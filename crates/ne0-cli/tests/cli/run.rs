use std::fs;

use crate::Desk;

const SHORT: &str = "--generations 30 --set stop.when_solved=false";

/// One input, whose sign is the class.
const SIGNS: &str = "bool_in=0\nreal_in=1\nbool_out=2\nreal_out=0\ntraining_examples=4\n\
    validation_examples=2\ntest_examples=2\n-2 1 0\n2 0 1\n-1 1 0\n1 0 1\n-3 1 0\n3 0 1\n-2 1 0\n2 1 0\n";

#[test]
fn a_run_needs_no_flags_and_takes_a_fresh_folder() {
    let desk = Desk::new();
    let printed = desk.ok("run xor");
    assert!(printed.contains("seed 1: solved") && printed.contains("report.html"), "{printed}");
    let files = "checkpoint.bin config.toml history.csv lineage.csv model.json report.html";
    assert_eq!(desk.list("runs/xor-1").join(" "), files);
    desk.ok("run xor");
    desk.assert_same("runs/xor-1", "runs/xor-2");
}

#[test]
fn every_task_prints_the_same_json_keys() {
    let desk = Desk::new();
    for task in ["xor", "ant", "double-pole", "double-pole-no-velocity"] {
        let [line] = &desk.json(&format!("run {task} --seed 5 --generations 0"))[..] else {
            panic!()
        };
        assert!(line["task"] == task && line["seed"] == 5 && line["solved"].is_boolean());
        assert!(
            ["evaluations", "fitness", "nodes", "edges"].iter().all(|&key| line[key].is_number())
        );
        assert!(line.get("test_error").is_none());
    }
}

#[test]
fn data_is_found_by_name_or_by_path() {
    let desk = Desk::new();
    desk.fails("run hearta1", "cargo xtask fetch-data hearta1");
    fs::create_dir_all(desk.path("datasets/heart")).unwrap();
    desk.write("datasets/heart/hearta1.dt", SIGNS);
    for task in ["hearta1", "datasets/heart/hearta1.dt", "hearta1 --data-dir datasets/heart"] {
        // The last test row is labelled against the rule.
        assert_eq!(desk.json(&format!("run {task} {SHORT}"))[0]["test_error"], 50.0);
    }
}

#[test]
fn threads_change_no_byte() {
    let desk = Desk::new();
    for threads in [1, 2, 8] {
        let flags = format!("--generations 8 --threads {threads}");
        desk.ok(&format!("run ant --set population=300 {flags} --out {threads}/one"));
        desk.ok(&format!("run ant --runs 3 {flags} --out {threads}/three"));
    }
    desk.assert_same("1", "2");
    desk.assert_same("1", "8");
}

#[test]
fn several_runs_are_the_single_runs_in_order() {
    let desk = Desk::new();
    let lines = desk.json(&format!("run xor {SHORT} --seed 9 --runs 3 --out all"));
    assert_eq!(lines.iter().map(|line| line["seed"].clone()).collect::<Vec<_>>(), [9, 10, 11]);
    assert_eq!(desk.json(&format!("run xor {SHORT} --seed 10 --out one")), lines[1..2]);
    desk.assert_same("one", "all/seed-10");

    desk.ok("report all/seed-9 one all/seed-11 -o pooled.html");
    desk.assert_same("pooled.html", "all/report.html");
    assert!(desk.read("pooled.html").contains("xor, 3 runs"));
}

#[test]
fn an_earlier_run_is_replaced_only_by_force_and_only_by_a_sound_one() {
    let desk = Desk::new();
    desk.ok("run xor --generations 1 --runs 3 --out here");
    desk.write("here/seed-3/notes.txt", "mine");
    desk.fails("run xor --out here", "--force");
    desk.fails("run xor --out here --force --set population=0", "population");
    assert_eq!(desk.list("here/seed-3").len(), 7);

    desk.ok("run xor --generations 1 --runs 1 --out here --force");
    assert_eq!(desk.list("here"), ["report.html", "seed-1", "seed-3"]);
    assert_eq!(desk.list("here/seed-3"), ["notes.txt"]);
}

#[test]
fn a_misspelt_key_is_refused_before_anything_is_written() {
    let desk = Desk::new();
    desk.write("my.toml", "# a bigger one\npopulaton = 100\n");
    let message = "my.toml, line 2: there is no setting `populaton`; did you mean `population`?";
    desk.fails("run xor --config my.toml", message);
    desk.fails("run double-pol", "did you mean `double-pole`?");
    assert_eq!(desk.list(""), ["my.toml"]);
}

#[test]
fn each_way_of_steering_changes_the_run_and_is_repeated_by_its_config() {
    let desk = Desk::new();
    desk.ok(&format!("run xor {SHORT} --out plain"));
    desk.ok(&format!("run xor {SHORT} --seed 2 --runs 2 --out earlier"));
    desk.ok("learn earlier -o prior.json");
    desk.write("formula.txt", "WEIGHT + RAND / RAND\r\n");
    for (index, flags) in [
        "--preset paper",
        "--prior prior.json",
        "--transitions earlier",
        "--weight-mutation formula.txt",
        "--weight-mutation WEIGHT+RAND/RAND",
    ]
    .into_iter()
    .enumerate()
    {
        desk.ok(&format!("run xor {SHORT} {flags} --out {index}"));
        assert!(
            desk.read(&format!("{index}/history.csv")) != desk.read("plain/history.csv"),
            "{flags}"
        );
        desk.ok(&format!("run xor --config {index}/config.toml --out again --force"));
        desk.assert_same(&index.to_string(), "again");
    }
    desk.fails(
        "run xor --transitions earlier --set search=covariance",
        "set `search` to tournament",
    );
    desk.assert_same("3", "4");
    assert!(desk.read("3/config.toml").contains("weight_mutation = \"WEIGHT + RAND / RAND\""));
    desk.fails("run xor --weight-mutation missing.txt", "missing.txt");
    desk.fails("run xor --preset paper --prior prior.json", "adaptive");
}

#[test]
fn a_run_from_a_saved_model_begins_with_its_score() {
    let desk = Desk::new();
    let first = desk.json("run ant --generations 10 --out first").remove(0);
    let second = desk.json("run ant --seed 2 --generations 0 --start first/model.json").remove(0);
    assert_eq!((&second["fitness"], &second["edges"]), (&first["fitness"], &first["edges"]));
    desk.fails("run xor --start first", "inputs in the starting network");
}

#[test]
fn a_report_needs_no_data_and_a_resume_is_told_where_it_went() {
    let desk = Desk::new();
    desk.write("signs.dt", SIGNS);
    desk.ok("run signs.dt --generations 3 --out run");
    fs::rename(desk.path("signs.dt"), desk.path("moved.dt")).unwrap();
    desk.ok("report run -o run/report.html");
    assert!(!desk.read("run/report.html").contains("Test error"));
    desk.fails("resume run", "--data");
    assert_eq!(desk.json("resume run --data moved.dt --generations 6")[0]["generations"], 6);
    assert!(desk.read("run/report.html").contains("Test error"));
    desk.fails("resume .", "not a run");
}

#[cfg(unix)]
#[test]
fn output_goes_through_a_link() {
    let desk = Desk::new();
    desk.ok("run xor --generations 1 --out run");
    desk.write("published.html", "");
    std::os::unix::fs::symlink("published.html", desk.path("link.html")).unwrap();
    desk.ok("report run -o link.html");
    assert!(desk.path("link.html").is_symlink());
    desk.assert_same("published.html", "run/report.html");
}

#[test]
fn completions_know_the_flags() {
    let desk = Desk::new();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(desk.ok(&format!("completions {shell}")).contains("weight-mutation"));
    }
}

#[test]
fn presets_are_reported_side_by_side_and_other_worlds_are_not() {
    let desk = Desk::new();
    desk.ok("run ant --generations 2 --out a");
    desk.ok("run ant --generations 2 --out b --preset paper");
    desk.ok("run ant --generations 2 --out c --set task.ant_size=37");
    desk.ok("report a b -o both.html");
    assert!(desk.read("both.html").contains("2: preset = &quot;paper"));
    desk.fails("report a c", "cannot be pooled");
}

#[test]
fn a_flag_that_can_have_no_effect_is_named() {
    let desk = Desk::new();
    desk.fails("run ant --timeout 5", "cannot be used with");
    desk.fails("run --command python3 beam.py", "in one pair of quotes");
    desk.write("cancer.csv", "a,b\n");
    desk.fails("run cancer.csv", "`ne0 fit` takes a table");
    desk.ok("run xor --out xor");
    desk.ok("learn xor -o prior.json");
    for (task, is_idle) in [("xor", false), ("ant", true)] {
        let notes =
            desk.shell(&format!("ne0 run {task} --generations 1 --prior prior.json")).stderr;
        assert_eq!(String::from_utf8_lossy(&notes).contains("changes nothing"), is_idle);
    }
}
