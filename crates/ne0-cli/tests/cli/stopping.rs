//! Runs that are cut short from outside.

use std::{
    fs,
    process::{Child, Command, Output, Stdio},
    thread,
    time::{Duration, Instant},
};

use runner::{Folder, Run};

use crate::Desk;

/// The population is large so that few generations pass, and the unbroken run is soon made.
const ANT: &str = "run ant --set stop.when_solved=false --set population=500 --threads 1";

/// A run with no end in sight, which a failing test must not leave behind.
struct Endless(Option<Child>);

impl Endless {
    fn start(desk: &Desk, flags: &str) -> Self {
        let mut command = desk.command(&format!("{ANT} --generations 1000000 --out cut {flags}"));
        Self(Some(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()))
    }

    fn signal(mut self, name: &str) -> Output {
        let child = self.0.take().unwrap();
        let kill = format!("kill -s {name} {}", child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        child.wait_with_output().unwrap()
    }
}

impl Drop for Endless {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            drop(child.kill().and_then(|()| child.wait()));
        }
    }
}

fn wait_until(ready: impl Fn() -> bool) {
    let start = Instant::now();
    while !ready() {
        assert!(start.elapsed() < Duration::from_secs(120), "the run wrote no checkpoint");
        thread::sleep(Duration::from_millis(10));
    }
}

fn saved_generation(desk: &Desk, folder: &str) -> Option<u64> {
    let run = Run::open(&Folder::at(&desk.path(folder))).ok()?;
    Some(run.evolution().state().latest()?.generation)
}

fn assert_resumes_as_if_unbroken(desk: &Desk, reached: u64, flags: &str) {
    let budget = format!("--generations {} --json", reached + 3);
    let resumed = desk.ok(&format!("resume cut {budget}"));
    assert_eq!(resumed, desk.ok(&format!("{ANT} {budget} --out whole {flags}")));
    desk.assert_same("cut", "whole");
}

#[test]
fn a_signal_leaves_a_model_and_a_checkpoint_and_says_how_to_go_on() {
    for (signal, code) in [("INT", 130), ("TERM", 143)] {
        let desk = Desk::new();
        let run = Endless::start(&desk, "");
        wait_until(|| desk.path("cut/checkpoint.bin").exists());
        let Output { status, stderr, .. } = run.signal(signal);
        assert_eq!(status.code(), Some(code));
        assert!(String::from_utf8_lossy(&stderr).contains("ne0 resume cut"));
        model::Model::load(&desk.path("cut/model.json")).unwrap();
        assert_resumes_as_if_unbroken(&desk, saved_generation(&desk, "cut").unwrap(), "");
    }
}

#[test]
fn a_resume_also_makes_the_runs_that_had_not_begun() {
    let desk = Desk::new();
    let run = Endless::start(&desk, "--runs 3");
    wait_until(|| desk.path("cut/seed-1/checkpoint.bin").exists());
    assert_eq!(run.signal("INT").status.code(), Some(130));
    assert_eq!(saved_generation(&desk, "cut/seed-3"), None);
    assert_resumes_as_if_unbroken(
        &desk,
        saved_generation(&desk, "cut/seed-1").unwrap(),
        "--runs 3",
    );
}

#[test]
fn a_killed_run_goes_on_from_its_last_checkpoint() {
    let desk = Desk::new();
    let run = Endless::start(&desk, "");
    wait_until(|| saved_generation(&desk, "cut").is_some());
    assert_eq!(run.signal("KILL").status.code(), None);
    assert_resumes_as_if_unbroken(&desk, saved_generation(&desk, "cut").unwrap(), "");
}

/// Past a limit on file size, a write kills the process or, if that signal is ignored, fails as it
/// does on a full disk. The limit lets the config through and stops the checkpoint midway.
#[test]
fn a_kill_or_a_full_disk_during_a_save_leaves_the_checkpoint_whole() {
    for (preamble, code) in [("", None), ("trap '' XFSZ;", Some(1))] {
        let desk = Desk::new();
        desk.ok(&format!("{ANT} --generations 2 --out cut"));
        let before = fs::read(desk.path("cut/checkpoint.bin")).unwrap();

        let script =
            format!("{preamble} ulimit -c 0; ulimit -f 16; exec \"$0\" resume cut --generations 4");
        let mut shell = Command::new("sh");
        shell.current_dir(desk.path("")).args(["-c", &script, env!("CARGO_BIN_EXE_ne0")]);
        let Output { status, stderr, .. } = shell.output().unwrap();
        assert_eq!(status.code(), code);
        assert_eq!(String::from_utf8_lossy(&stderr).contains("checkpoint.bin"), code.is_some());
        assert!(fs::read(desk.path("cut/checkpoint.bin")).unwrap() == before);
        assert_resumes_as_if_unbroken(&desk, 2, "");
    }
}
