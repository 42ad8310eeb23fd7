//! The program as a user runs it, on tasks that need no data.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use tempfile::TempDir;

const COMPARISON: &str = r#"
kind = "comparison"
title = "Mine"
tasks = ["xor"]
runs = 4
settings = { preset = "paper", stop.generations = 30 }
arms = [{ label = "plain" }, { label = "small, <b>", settings.population = 5 }]
claims = [{ claim = "Small is cheap", arm = "small, <b>", measure = "speed-up", rule.above = 2 }]
"#;

struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// What it printed, or its error.
    fn reproduce(&self, arguments: &[&str]) -> Result<String, String> {
        let output = Command::new(env!("CARGO_BIN_EXE_reproduce"))
            .current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."))
            .args(arguments)
            .args([Path::new("--out"), self.0.path(), Path::new("--data-dir"), self.0.path()])
            .output()
            .unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
    }

    fn study(&self, text: &str, arguments: &[&str]) -> Result<String, String> {
        let file = self.path("mine.toml");
        fs::write(&file, text).unwrap();
        self.reproduce(&[&[file.to_str().unwrap()], arguments].concat())
    }

    /// One column of `runs.csv`, for the runs of one arm.
    fn column(&self, arm: &str, name: &str) -> Vec<f64> {
        let mut reader = csv::Reader::from_path(self.path("mine/runs.csv")).unwrap();
        let index = reader.headers().unwrap().iter().position(|header| header == name).unwrap();
        let rows = reader.records().map(Result::unwrap).filter(|row| &row[0] == arm);
        rows.map(|row| row[index].parse().unwrap()).collect()
    }

    fn cache(&self) -> Vec<(PathBuf, std::time::SystemTime)> {
        let entries = fs::read_dir(self.path(".cache")).unwrap().map(Result::unwrap);
        let mut files: Vec<_> = entries
            .map(|file| (file.path(), file.metadata().unwrap().modified().unwrap()))
            .collect();
        files.sort();
        files
    }
}

#[test]
fn a_comparison_reports_the_runs_that_the_engine_makes() {
    use ann_graph::Task;

    let desk = Desk::new();
    let printed = desk.study(COMPARISON, &[]).unwrap();

    let mut config = ne0::Config::paper(&tasks::Xor.spec());
    config.stop.generations = Some(30);
    let direct = (100..104).map(|seed| {
        let mut evolution = ne0::Evolution::new(tasks::Xor.spec(), config.clone(), seed).unwrap();
        evolution.run(&tasks::Xor).unwrap().fitness
    });
    assert_eq!(desk.column("plain", "fitness"), direct.collect::<Vec<_>>());

    let cost = |arm| desk.column(arm, "evaluations").iter().sum::<f64>();
    let speed_up = cost("plain") / cost("small, <b>");
    let verdict = printed.lines().find(|line| line.contains("Small is cheap")).unwrap();
    let stated: f64 = verdict.split(['|', '[']).nth(3).unwrap().trim().parse().unwrap();
    assert!((stated - speed_up).abs() < 0.06 && verdict.contains("holds"), "{speed_up}: {verdict}");
    assert!(!fs::read_to_string(desk.path("mine/report.html")).unwrap().contains("<b>"));
}

#[test]
fn finished_runs_are_kept_and_damaged_ones_are_made_again() {
    let desk = Desk::new();
    desk.study(COMPARISON, &["--runs", "2"]).unwrap();
    let first = desk.cache();
    let printed = desk.study(COMPARISON, &[]).unwrap();
    assert_eq!((first.len(), desk.cache().len()), (4, 8));
    assert!(first.iter().all(|untouched| desk.cache().contains(untouched)));

    let mut bytes = fs::read(&first[0].0).unwrap();
    bytes[60] ^= 1;
    fs::write(&first[0].0, &bytes).unwrap();
    assert_eq!(desk.study(COMPARISON, &[]).unwrap(), printed);
    assert_ne!(fs::read(&first[0].0).unwrap(), bytes);

    desk.study(&COMPARISON.replace("population = 5", "population = 6"), &[]).unwrap();
    assert_eq!(desk.cache().len(), 12);
}

#[test]
fn changed_data_is_not_served_from_the_cache() {
    let desk = Desk::new();
    let study = COMPARISON.replace("xor", "cancer1");
    let error = desk.study(&study, &[]).unwrap_err();
    assert!(error.contains("cargo xtask fetch-data"), "{error}");

    let header = "bool_in=0\nreal_in=1\nbool_out=2\nreal_out=0\n\
                  training_examples=2\nvalidation_examples=1\ntest_examples=1\n";
    let losses = ["0.9", "0.5"].map(|x| {
        let rows = format!("{x} 1 0\n-1 0 1\n1 1 0\n1 1 0\n");
        fs::write(desk.path("cancer1.dt"), format!("{header}{rows}")).unwrap();
        assert!(desk.study(&study, &[]).unwrap().contains("Test error"));
        desk.column("plain", "fitness")
    });
    assert_ne!(losses[0], losses[1]);
}

#[test]
fn a_step_budget_ends_pole_runs() {
    let desk = Desk::new();
    desk.study(&(COMPARISON.replace("xor", "double-pole") + "step_budget = 1"), &[]).unwrap();
    assert_eq!(desk.column("plain", "generations"), [0.0; 4]);
}

#[test]
fn a_faulty_study_is_refused_by_name_before_any_run() {
    let desk = Desk::new();
    for (right, wrong, named) in [
        ("runs = 4", "rnus = 4", "rnus"),
        ("runs = 4", "runs = 0", "`runs`"),
        ("population", "populaton", "did you mean `population`"),
        ("\"xor\"", "\"xor\", \"ants\"", "did you mean `ant`"),
        ("arm = \"small", "arm = \"smal", "does not run"),
        ("\"comparison\"", "\"comparisons\"", "no kind"),
        ("title = \"Mine\"", "title = Mine", "line 3"),
    ] {
        let error = desk.study(&COMPARISON.replace(right, wrong), &[]).unwrap_err();
        assert!(error.contains(named) && error.contains("mine"), "{error}");
    }
    assert!(!desk.path(".cache").exists());
}

#[test]
fn every_committed_study_can_be_read() {
    let list = Desk::new().reproduce(&["--list"]).unwrap();
    assert!(list.contains("table5") && list.contains("claims"), "{list}");
}

#[test]
fn the_figures_study_draws_and_judges() {
    let desk = Desk::new();
    let study = r#"
        kind = "figures"
        title = "Mine"
        runs = 2
        settings = { preset = "paper", stop = { generations = 100, when_solved = false } }
        arms = [{ label = "NE0", tasks = ["xor", "ant"], settings.population = 10 }]
        figures = { stagnating_task = "xor", retry_runs = 1, retry = { label = "", tasks = ["xor"] } }
    "#;
    let printed = desk.study(study, &[]).unwrap();
    for figure in [3, 5, 6, 7, 9, 10] {
        assert!(desk.path(&format!("mine/figure-{figure}.svg")).exists(), "figure {figure}");
    }
    let row = |claim| printed.lines().find(|line| line.contains(claim)).unwrap();
    assert!(row("Growth is limited").contains('['));
    // Neither task is a classification, so nothing can be said.
    assert!(row("used most in classification").contains("unclear"));
}

#[test]
fn experience_and_transfer_change_the_search() {
    let desk = Desk::new();
    let experience = r#"
        kind = "experience"
        title = "Mine"
        tasks = ["xor", "ant"]
        runs = 2
        arms = [{ label = "none", settings = { search = "tournament", stop.generations = 20 } }]
        experience.source_runs = 2
    "#;
    desk.study(experience, &[]).unwrap();
    let arms = ["none", "same task", "wrong prior"].map(|a| desk.column(a, "fitness"));
    assert!((0..3).all(|i| arms[i].len() == 4 && !arms[..i].contains(&arms[i])), "{arms:?}");

    let transfer = r#"
        kind = "transfer"
        title = "Mine"
        tasks = ["xor"]
        runs = 2
        settings = { preset = "paper", stop.generations = 20 }
        arms = [{ label = "random" }]
        transfer = { label = "guided", source_runs = 2, source = { label = "", settings.stop.target = 0.3 } }
    "#;
    desk.study(transfer, &[]).unwrap();
    assert_eq!(desk.column("random", "seed"), desk.column("guided", "seed"));
    assert_ne!(desk.column("random", "evaluations"), desk.column("guided", "evaluations"));

    let error = desk.study(&transfer.replace("guided", "random"), &[]).unwrap_err();
    assert!(error.contains("the arm `random` has the task xor twice"), "{error}");
}

const OPERATORS: &str = r#"
kind = "operators"
title = "Mine"
method = "a small search"
runs = 2
generations = 3
problems = ["quadratic"]
held_out = ["sphere"]
finalists = 2
tuning_seeds = 2
fresh_seeds = 3
search = { population = 60, children = 5, functions = ["tan"] }
bed = { runs = 2, generations = 10, population = 16 }
ne0 = { tasks = ["xor"], runs = 2, settings = { stop.generations = 5, final_race = 0 }, arms = [{ label = "own" }] }
"#;

#[test]
fn the_saved_champion_scores_what_the_study_reports_even_after_an_interruption() {
    use gp_mutator::{BedSettings, Benchmark, TestBed};

    let desk = Desk::new();
    let printed = desk.study(OPERATORS, &[]).unwrap();
    let champion = fs::read_to_string(desk.path("mine/champion.txt")).unwrap();
    let settings = BedSettings { runs: 2, generations: 10, population: 16, ..Default::default() };
    let bed = TestBed::new(settings, vec![Benchmark::Quadratic.problem()]).unwrap();
    let total = |text: &str| -> f64 {
        (1000..1003).map(|seed| bed.errors(&text.parse().unwrap(), seed)[0]).sum()
    };
    let verdict = printed.lines().find(|line| line.contains("champion beats creep  ")).unwrap();
    let stated: f64 = verdict.split(['|', '[']).nth(3).unwrap().trim().parse().unwrap();
    assert!((stated - total(&champion) / total("WEIGHT + RAND")).abs() < 0.006, "{verdict}");
    assert_ne!(desk.column("evolved", "fitness"), desk.column("own", "fitness"));

    desk.cache().iter().step_by(2).for_each(|(path, _)| fs::remove_file(path).unwrap());
    assert_eq!(desk.study(OPERATORS, &[]).unwrap(), printed);

    let error = desk.study(&OPERATORS.replace("sphere", "quadratic"), &[]).unwrap_err();
    assert!(error.contains("quadratic is among both"), "{error}");
}

#[test]
fn the_study_of_general_operators_judges_its_champion() {
    let desk = Desk::new();
    let whole = fs::read_to_string(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../experiments/operators-extended.toml"
    ));
    let mut study: toml::Table = whole.unwrap().parse().unwrap();
    study.remove("ne0");
    study["quick"].as_table_mut().unwrap().remove("ne0");
    let printed = desk.study(&study.to_string(), &["--quick"]).unwrap();
    let champion = fs::read_to_string(desk.path("mine-quick/champion.txt")).unwrap();
    assert!(
        printed.contains(champion.trim())
            && printed.contains("| On the held-out families the champion")
    );
}

#[test]
fn a_study_takes_tables_and_noisy_simulators() {
    let desk = Desk::new();
    let study = "kind = 'comparison'\ntitle = 'Mine'\ntasks = ['generated/0', 'noisy/boat']\nruns = 2\n\
        arms = [{ label = 'long', settings.stop.generations = 8 }, { label = 'short', settings.stop.generations = 2 }]\n\
        claims = [{ claim = 'Less work', arm = 'short', task = 'generated/0', measure = 'work-ratio', rule.below = 1 }]";
    let printed = desk.study(study, &[]).unwrap();
    assert!(printed.contains("| noisy/boat") && printed.contains("| holds"), "{printed}");
}

#[test]
fn a_comparison_leaves_out_the_tasks_that_only_one_arm_runs() {
    let desk = Desk::new();
    let verdict = |study: &str| {
        let printed = desk.study(study, &[]).unwrap();
        printed.lines().find(|line| line.contains("Small is cheap")).unwrap().to_owned()
    };
    let wider =
        COMPARISON.replace("settings.population", "tasks = ['xor', 'ant'], settings.population");
    assert_eq!(verdict(&wider), verdict(COMPARISON));
    let of_itself = COMPARISON.replace("arm = \"small, <b>\"", "arm = 'plain'");
    assert!(desk.study(&of_itself, &[]).unwrap_err().contains("that arm itself"));
}
