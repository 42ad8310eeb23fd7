//! The runner through its public API, in one binary so that it is linked once.

mod front_door;
mod runs;
mod settings;
mod stored;

use std::{collections::BTreeMap, fs, path::Path};

use runner::{Claim, Error, Folder, Overlay, Problem, Record, Run, Source};

fn overlay(text: &str) -> Overlay {
    let mut overlay = Overlay::default();
    overlay.add_text("test.toml", text).unwrap();
    overlay
}

fn begin(source: Source, config: &str) -> (Run, Problem) {
    let overlay = overlay(config);
    let problem = Problem::load(source, &overlay.task_settings().unwrap(), 7).unwrap();
    let settings = overlay.settings(&problem.task().spec()).unwrap();
    (Run::new(problem.description().clone(), settings, 7).unwrap(), problem)
}

fn complete(source: Source, config: &str, path: &Path) -> Record {
    let (mut run, problem) = begin(source, config);
    run.advance(&problem, &mut Claim::new(path, false).unwrap(), &|| true, |_| {}).unwrap()
}

fn resume(path: &Path, changes: &str) -> Result<Record, Error> {
    let mut run = Run::resume(&Folder::at(path), &overlay(changes))?;
    run.advance(&run.problem()?, &mut Claim::existing(&Folder::at(path))?, &|| true, |_| {})
}

fn contents(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    entries.map(|e| (e.file_name().into_string().unwrap(), fs::read(e.path()).unwrap())).collect()
}

#[track_caller]
fn assert_same_files(a: &Path, b: &Path) {
    let (a, b) = (contents(a), contents(b));
    assert_eq!(Vec::from_iter(a.keys()), Vec::from_iter(b.keys()));
    a.iter().for_each(|(name, bytes)| assert!(*bytes == b[name], "{name} differs"));
}

#[track_caller]
fn assert_says<T>(result: Result<T, Error>, parts: &[&str]) {
    let message = result.err().expect("an error").to_string();
    parts.iter().for_each(|part| assert!(message.contains(part), "no {part:?} in {message:?}"));
}
