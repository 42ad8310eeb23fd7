//! `ne0 run --command`, with simulators in shell and in C.

use std::process::Command;

use crate::{Desk, browser};

/// One step, whose reward is the action times the observation. `$1` runs before each episode.
const SIGNS: &str = r#"
printf '%s\n' '# a comment' 'name signs' 'observations sign' 'action push -2 2' '' ready
played=0
while read -r seed; do
    played=$((played + 1))
    eval "$1"
    if [ $((seed % 2)) = 0 ]; then echo "o 1"; read -r push; echo "r $push"
    else echo "o -1"; read -r push; case $push in -*) echo "r ${push#-}";; *) echo "r -$push";; esac; fi
done
"#;

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("signs.sh", SIGNS);
    desk
}

/// The exit code, and all that was printed.
fn said(desk: &Desk, line: &str, command: &str) -> (i32, String) {
    let output = desk.command(line).args(["--command", command]).output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

#[track_caller]
fn run(desk: &Desk, line: &str, command: &str) -> String {
    let (code, text) = said(desk, line, command);
    assert_eq!(code, 0, "{text}");
    text
}

#[test]
fn threads_and_a_resume_change_no_bit_and_the_model_gives_the_actions() {
    let desk = desk();
    run(&desk, "run --generations 40 --threads 1 --out one", "sh signs.sh");
    run(&desk, "run --generations 40 --threads 3 --out three", "sh signs.sh");
    run(&desk, "run --generations 15 --out resumed", "sh signs.sh");
    desk.fails("resume resumed --generations 40", "give it with --command");
    run(&desk, "resume resumed --generations 40", "sh signs.sh");
    run(&desk, "run --generations 40 --runs 2 --out several", "sh signs.sh");
    for other in ["three", "resumed", "several/seed-1"] {
        desk.assert_same("one/model.json", &format!("{other}/model.json"));
    }
    desk.write("rows.csv", "sign\n1\n-1\n");
    let predicted = desk.ok("predict one rows.csv");
    let pushes =
        predicted.lines().skip(1).map(|it| it.rsplit(',').next().unwrap().parse::<f64>().unwrap());
    let pushes = Vec::from_iter(pushes);
    assert!((1.9..=2.0).contains(&pushes[0]) && (-2.0..-1.9).contains(&pushes[1]), "{pushes:?}");
}

#[test]
fn a_crash_a_hang_or_a_stray_line_is_named_and_loses_nothing() {
    let desk = desk();
    run(&desk, "run --generations 30 --out whole", "sh signs.sh");
    let faults = [
        ("exit 3", "ended with exit status: 3"),
        ("sleep 100", "was silent for 2 s"),
        ("echo hello", "printed \"hello\" as its line"),
        ("echo o 1 2", "expected `o` and a number for each of"),
    ];
    for (fault, message) in faults {
        let command = format!("sh signs.sh '[ $played -lt 100 ] || {fault}'");
        let line = "run --generations 30 --threads 1 --timeout 2 --out cut --force";
        let (code, text) = said(&desk, line, &command);
        assert!(code == 1 && text.contains(message) && text.contains("seed"), "{text}");
        assert!(desk.read("cut/model.json").contains("push"));
        run(&desk, "resume cut", "sh signs.sh");
        desk.assert_same("whole/model.json", "cut/model.json");
    }
}

#[test]
fn no_shell_runs_unless_asked_and_no_stored_run_starts_a_program() {
    let desk = desk();
    run(&desk, "run --generations 1 --out plain", "sh signs.sh : ; touch made");
    assert!(!desk.path("made").exists());
    run(&desk, "run --generations 1 --shell --out shell", "touch made; sh signs.sh");
    std::fs::remove_file(desk.path("made")).unwrap();
    desk.ok("report shell");
    desk.ok("export shell --precision i16 -o signs.c");
    desk.fails("resume shell", "--command");
    assert!(!desk.path("made").exists());
}

#[test]
fn a_declaration_is_checked() {
    let desk = desk();
    let faults = [
        ("observations a\naction b 1 0", "two finite bounds"),
        ("observations a a\naction b 0 1\nready", "declares \"a\" twice"),
        ("observations a\nready", "an action or a choice"),
        ("observations a\nchoice b 1", "a count from 2"),
        ("o 1 2", "`observations NAME...`"),
    ];
    for (declared, message) in faults {
        desk.write("declared", &format!("{declared}\n"));
        let (code, text) = said(&desk, "run", "cat declared");
        assert!(code == 1 && text.contains(message), "{text}");
    }
    assert!(said(&desk, "run", "./absent").1.contains("cannot be started"));
    run(&desk, "run --generations 1 --out signs", "sh signs.sh");
    desk.write("other.sh", &SIGNS.replace("push -2 2", "push -1 1"));
    assert!(said(&desk, "resume signs", "sh other.sh").1.contains("declares other"));
}

#[test]
fn a_limit_on_failures_is_set_against_what_fresh_seeds_prove() {
    let desk = desk();
    let unlucky = "sh signs.sh '[ $((seed % 20)) != 0 ] || { echo r nan; continue; }'";
    let text = run(&desk, "run --generations 20 --max-failures 0.01", unlucky);
    assert!(text.contains("of 600 fresh seeds") && text.contains("over the limit of 1%"), "{text}");
    // Without a failure in 600, the bound is 1 − 0.05^(1/600).
    let text = run(&desk, "run --generations 20 --max-failures 0.01", "sh signs.sh");
    assert!(text.contains("under 0.498") && text.contains("proves the limit of 1%"), "{text}");
}

#[test]
#[ignore = "needs a C compiler and Chromium"]
fn chromium_shows_the_episodes_of_the_oven_in_c() {
    let desk = Desk::new();
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/oven.c");
    let flags = ["-O2", "-Wall", "-Werror", source, "-lm", "-o"];
    assert!(Command::new("cc").args(flags).arg(desk.path("oven")).status().unwrap().success());
    run(&desk, "run --memory --steps 200000 --out run", "./oven");
    let page = desk.read("run/report.html");
    assert!(["Fresh episodes", "median", "power"].iter().all(|it| page.contains(it)));
    browser::assert_legible(&page);
}
