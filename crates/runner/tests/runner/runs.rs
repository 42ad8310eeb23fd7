use std::{
    fs,
    path::Path,
    sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
};

use ann_graph::{Evaluator, Goal, Score, Spec, Task};
use model::Model;
use ne0::Operator;
use runner::{Claim, Description, Folder, Run, Source, report, transition_matrix};
use tasks::{Dataset, DoublePole, Examples, Loss, Splits, Targets};
use tempfile::tempdir;

use crate::{assert_same_files, assert_says, begin, complete, overlay, resume};

/// Two decimal inputs and a class: 30 training, 15 validation and 15 test rows.
fn rows() -> Vec<([f64; 2], usize)> {
    let row = |i: u32| [f64::from(i * 37 % 101) / 10.0, f64::from(i * 53 % 97) / 1000.0];
    (0..60).map(row).map(|[a, b]| ([a, b], usize::from(a > 100.0 * b))).collect()
}

fn data_file(folder: &Path) -> Source {
    let mut text = "bool_in=0\nreal_in=2\nbool_out=2\nreal_out=0\ntraining_examples=30\n\
        validation_examples=15\ntest_examples=15\n"
        .to_owned();
    text.extend(rows().iter().map(|([a, b], class)| format!("{a} {b} {} {class}\n", 1 - class)));
    let file = folder.join("sums.dt");
    fs::write(&file, text).unwrap();
    Source::named(file.to_str().unwrap(), folder).unwrap()
}

fn generations(count: u32) -> String {
    format!("stop = {{ generations = {count}, when_solved = false }}\n")
}

#[test]
fn a_saved_model_scores_exactly_what_the_run_reported() {
    let directory = tempdir().unwrap();
    let path = directory.path().join("run");
    let summary = complete(data_file(directory.path()), &generations(20), &path).summary();
    let model = Model::load(&path.join("model.json")).unwrap();

    let (rows, mut predictor) = (rows(), model.predictor());
    let wrong =
        |(row, class): &&([f64; 2], usize)| predictor.predict(row).unwrap().class != Some(*class);
    assert_eq!(
        summary.test_error,
        Some(100.0 * rows[45..].iter().filter(wrong).count() as f64 / 15.0)
    );

    let mut features = Vec::new();
    rows[..30].iter().for_each(|(row, _)| model.coding().encode(row, &mut features).unwrap());
    let training = Examples {
        inputs: ndarray::Array2::from_shape_vec((30, 2), features).unwrap(),
        targets: Targets::Classes {
            labels: rows[..30].iter().map(|row| row.1).collect(),
            count: 2,
        },
    };
    let splits = Splits { validation: training.clone(), test: training.clone(), training };
    let task = Dataset::new(&splits, Loss::CrossEntropy).unwrap();
    assert_eq!(
        task.score(&mut Evaluator::new(model.network()), 0).unwrap().fitness,
        summary.fitness
    );
}

#[test]
fn a_controller_with_memory_is_saved_as_one() {
    let directory = tempdir().unwrap();
    let record = complete(Source::DoublePoleNoVelocity, &generations(10), directory.path());
    let model = Model::load(&directory.path().join("model.json")).unwrap();
    let task = DoublePole { velocities: false, ..DoublePole::default() };
    let score = task.score(&mut Evaluator::new(model.network()), 0).unwrap();
    assert_eq!((model.mode(), score.fitness), (model::Mode::Step, record.outcome.fitness));
}

#[test]
fn stopping_after_every_generation_changes_no_byte() {
    let data = tempdir().unwrap();
    for (source, settings) in [
        (Source::Xor, "weight_mutation = 'WEIGHT + RAND * RAND'"),
        (Source::Ant, "preset = 'paper'"),
        (data_file(data.path()), ""),
    ] {
        let (whole, broken) = (tempdir().unwrap(), tempdir().unwrap());
        let (config, folder) = (generations(12) + settings, Folder::at(broken.path()));
        complete(source.clone(), &config, whole.path());
        let (mut run, problem) = begin(source, &config);
        let mut stops = 0;
        loop {
            // Enough for one generation, and then some scorings of the next.
            let (stepped, extra) = (AtomicBool::new(stops == 0), AtomicUsize::new(0));
            let go_on = || !stepped.load(Relaxed) || extra.fetch_add(1, Relaxed) < 2;
            let claim = &mut Claim::existing(&folder).unwrap();
            let record = run.advance(&problem, claim, &go_on, |_| stepped.store(true, Relaxed));
            if record.unwrap().outcome.stopped.is_some() {
                break;
            }
            (run, stops) = (Run::open(&folder).unwrap(), stops + 1);
        }
        // A guided generation has so few children that two sometimes pass between stops.
        assert!(stops >= 6, "{stops}");
        assert_same_files(whole.path(), broken.path());
    }
}

#[test]
fn a_moved_run_with_a_raised_budget_equals_one_that_had_it_all_along() {
    let directory = tempdir().unwrap();
    let [whole, short, moved] = ["whole", "short", "moved"].map(|name| directory.path().join(name));
    complete(Source::Xor, &generations(150), &whole);
    complete(Source::Xor, &generations(40), &short);
    fs::rename(&short, &moved).unwrap();
    assert_eq!(resume(&moved, "stop.generations = 90").unwrap().outcome.generations, 90);

    let config = fs::read_to_string(moved.join("config.toml")).unwrap();
    fs::write(moved.join("config.toml"), config.replace("generations = 90", "generations = 150"))
        .unwrap();
    resume(&moved, "").unwrap();
    assert_same_files(&whole, &moved);
}

#[test]
fn a_resume_refuses_other_settings_by_name() {
    let directory = tempdir().unwrap();
    let path = directory.path();
    complete(Source::Ant, &generations(2), path);
    assert_says(
        resume(path, "\ncovariance.step = 9"),
        &["line 2", "`covariance.step` cannot change"],
    );
    assert_says(resume(path, "search = 'tournament'"), &["line 1", "`search` cannot change"]);
    assert_says(resume(path, "weight_mutation = 'RAND'"), &["`weight_mutation` cannot change"]);

    let config = fs::read_to_string(path.join("config.toml")).unwrap();
    fs::write(path.join("config.toml"), config.replace("ant_size = 32", "ant_size = 37")).unwrap();
    assert_says(resume(path, ""), &["config.toml, line", "`task.ant_size` cannot change"]);
}

#[test]
fn data_may_move_but_not_change() {
    let directory = tempdir().unwrap();
    let [path, old, new] = ["run", "sums.dt", "new.dt"].map(|name| directory.path().join(name));
    let record = complete(data_file(directory.path()), &generations(2), &path);
    fs::rename(&old, &new).unwrap();
    assert_says(resume(&path, ""), &["sums.dt"]);

    let mut run = Run::open(&Folder::at(&path)).unwrap();
    run.move_data(std::slice::from_ref(&new)).unwrap();
    assert_eq!(run.record(Some(&run.problem().unwrap())).unwrap().summary(), record.summary());
    fs::write(&new, fs::read_to_string(&new).unwrap().replacen("3.7", "3.8", 1)).unwrap();
    assert_says(run.problem(), &["new.dt", "not the data that the run began with"]);
}

#[test]
fn a_noisy_task_of_ones_own_is_told_saved_and_resumed() {
    let spec = Spec { noisy: true, ..Spec::new(1, 1, Goal::Maximise) };
    let fresh = |count| {
        let settings = overlay(&generations(count)).settings(&spec).unwrap();
        Run::new(Description::own("<b>mine", spec), settings, 3).unwrap()
    };
    let finish = |mut run: Run, path: &Path| {
        let evolution = run.evolution_mut();
        while evolution.stopped().is_none() {
            let score = |candidate: ne0::Candidate| -> Score {
                let output = Evaluator::new(&candidate.network).settle(&[1.0]).unwrap()[0];
                (-(f64::from(output) - (candidate.seed % 5) as f64).abs()).into()
            };
            let scores: Vec<Score> = evolution.ask().unwrap().into_iter().map(score).collect();
            evolution.tell(&scores).unwrap();
        }
        run.save(&mut Claim::existing(&Folder::at(path)).unwrap(), None).unwrap();
    };
    let (whole, broken) = (tempdir().unwrap(), tempdir().unwrap());
    finish(fresh(25), whole.path());
    finish(fresh(12), broken.path());
    let raised = Run::resume(&Folder::at(broken.path()), &overlay(&generations(25))).unwrap();
    assert_says(raised.problem(), &["belongs to the program"]);
    finish(raised, broken.path());
    assert_same_files(whole.path(), broken.path());
    assert!(
        fs::read_to_string(whole.path().join("report.html")).unwrap().contains("&lt;b&gt;mine")
    );
}

#[test]
fn the_logs_have_a_row_for_each_generation_and_mutation() {
    let directory = tempdir().unwrap();
    let outcome = complete(Source::Xor, &generations(30), directory.path()).outcome;
    let table = |name: &str| -> Vec<Vec<String>> {
        let text = fs::read_to_string(directory.path().join(name)).unwrap();
        text.lines().map(|line| line.split(',').map(String::from).collect()).collect()
    };
    let (history, lineage) = (table("history.csv"), table("lineage.csv"));
    assert_eq!((history.len(), lineage.len()), (32, outcome.lineage.len() + 1));
    assert!(history.iter().all(|row| row.len() == history[0].len()));
    assert_eq!(history[0][..3], ["generation", "evaluations", "best"]);
    let last = &outcome.history[30];
    assert_eq!(
        history[31][..3],
        ["30".into(), last.evaluations.to_string(), last.best.to_string()]
    );
    assert_eq!(lineage[1][2].parse(), Ok(outcome.lineage[0].change));
}

#[test]
fn a_transition_succeeds_when_fitness_moves_the_tasks_way() {
    use Operator::{AddNode, Graft, ModifyWeight};
    let mut record = complete(Source::Xor, &generations(1), tempdir().unwrap().path());
    let log = [(AddNode, 0.0), (ModifyWeight, -0.1), (ModifyWeight, 0.1), (Graft, -0.1)];
    let entry = |(operator, change)| ne0::LogEntry { operator, change, generation: 1, live: true };
    record.outcome.lineage = log.map(entry).into();
    let matrix = transition_matrix(&[record], &[AddNode, ModifyWeight]);
    assert_eq!(format!("{matrix:?}"), "[[NaN, 1.0], [NaN, 0.0]]");
}

#[test]
fn unlike_runs_are_not_pooled() {
    let record =
        |source, preset| complete(source, &(generations(1) + preset), tempdir().unwrap().path());
    let xor = record(Source::Xor, "");
    assert_eq!(report(&[xor.clone(), xor.clone()]).unwrap().runs.len(), 2);
    assert_says(report(&[xor.clone(), record(Source::Ant, "")]), &["xor and of ant"]);
    assert_says(report(&[xor, record(Source::Xor, "operators = ['adapt']")]), &["operators"]);
}
