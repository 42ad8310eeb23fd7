//! Runs that are cut short from outside.

use std::{
    fs,
    process::{Child, Command, Output, Stdio},
    thread,
    time::{Duration, Instant},
};

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use runner::{Folder, Run};

use crate::Desk;

/// The population is large so that few generations pass, and the unbroken run is soon made.
const ANT: &str =
    "run ant --set search=tournament --set stop.when_solved=false --set population=500 --threads 1";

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
        let Output { status, stderr, .. } = desk.shell(&script);
        assert_eq!(status.code(), code);
        assert_eq!(String::from_utf8_lossy(&stderr).contains("checkpoint.bin"), code.is_some());
        assert!(fs::read(desk.path("cut/checkpoint.bin")).unwrap() == before);
        assert_resumes_as_if_unbroken(&desk, 2, "");
    }
}

/// The moments are spread over the time that the whole command takes, and crowd toward its start.
#[test]
fn a_kill_at_any_moment_ends_in_the_bytes_of_runs_that_never_stopped() {
    let desk = Desk::new();
    desk.write("throws.csv", include_str!("../../../../datasets/throws.csv"));
    let fit = "fit throws.csv --target distance --generations 25 --runs 6";
    let started = Instant::now();
    desk.ok(&format!("{fit} --out whole"));
    let (whole, mut rng, mut resumed) = (started.elapsed(), Pcg64::seed_from_u64(1), 0);
    let mut kill = |line: &str, share: f64| {
        let mut child =
            desk.command(line).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        thread::sleep(whole.mul_f64(share * rng.random::<f64>()));
        child.kill().and_then(|()| child.wait()).unwrap();
    };
    for moment in 0..60 {
        let line = format!("{fit} --out cut --force");
        // Every other time, the runs have to take the place of earlier ones.
        let has_earlier = moment % 2 == 1;
        if has_earlier {
            desk.ok("run xor --generations 1 --seed 5 --runs 3 --out cut");
        }
        kill(&line, f64::from(moment) / 50.0);
        if moment % 3 == 0 {
            kill("resume cut", 0.3);
        }
        let Output { stdout, stderr, .. } = desk.command("resume cut --json").output().unwrap();
        let (results, message) =
            (String::from_utf8_lossy(&stdout), String::from_utf8_lossy(&stderr));
        if results.contains("throws") {
            resumed += 1;
        } else if has_earlier {
            assert_eq!(results.matches("xor").count(), 3, "{message}");
            desk.ok(&line);
        } else {
            assert!(message.contains("not a run") || !desk.path("cut").exists(), "{message}");
            desk.ok(&format!("{fit} --out cut"));
        }
        desk.assert_same("cut", "whole");
        fs::remove_dir_all(desk.path("cut")).unwrap();
    }
    assert!((1..60).contains(&resumed), "{resumed}");
}

/// A kill rarely falls inside the replacement itself, so its stages are laid out here.
#[test]
fn a_replacement_that_was_cut_short_is_completed() {
    let (new, old) =
        ("run xor --generations 2 --runs 3", "run ant --generations 1 --seed 3 --runs 2");
    for stage in [
        "mv new cut/.ne0-clearing; rm cut/seed-3/model.json cut/seed-4/checkpoint.bin",
        "rm -r cut/*; mv new/seed-2 cut; mv new cut/.ne0-moving",
    ] {
        let desk = Desk::new();
        for line in
            [format!("{new} --out new"), format!("{new} --out whole"), format!("{old} --out cut")]
        {
            desk.ok(&line);
        }
        assert!(desk.shell(stage).status.success());
        desk.fails("report cut", "resume it");
        desk.ok("resume cut");
        desk.assert_same("cut", "whole");
    }
}
