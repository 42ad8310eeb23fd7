//! What a command may and may not replace.

use std::{
    fs,
    os::unix::fs::symlink,
    process::Stdio,
    thread,
    time::{Duration, Instant},
};

use crate::{Desk, released::stored};

const DATA: &str = "x,y\n1,2\n";
const FILES: [&str; 6] =
    ["checkpoint.bin", "config.toml", "history.csv", "lineage.csv", "model.json", "report.html"];

#[test]
fn a_forced_run_that_cannot_begin_leaves_the_earlier_one() {
    let desk = Desk::new();
    desk.ok("run xor --out old");
    desk.ok("run xor --out same");
    for flags in ["", "--runs 3"] {
        desk.fails(&format!("run xor --out old --force --set max_edges=1 {flags}"), "max_edges");
        desk.fails(&format!("run xor --out new --set max_edges=1 {flags}"), "max_edges");
        desk.assert_same("old", "same");
    }
    assert_eq!(desk.list(""), ["old", "same"]);
}

#[test]
fn force_removes_only_files_that_ne0_wrote() {
    for name in FILES {
        for place in ["run", "run/seed-7"] {
            let (desk, _) = stored("2516992", "paper");
            fs::create_dir_all(desk.path(place)).unwrap();
            desk.write(&format!("{place}/{name}"), DATA);
            let before = desk.list("run");
            desk.fails("run xor --out run --force", &format!("{name}: a run would replace this"));
            assert_eq!(desk.read(&format!("{place}/{name}")), DATA);
            assert_eq!(desk.list("run"), before);
        }
    }
    let (desk, _) = stored("2516992", "paper");
    desk.write("run/history.csv", DATA);
    desk.fails("resume run", "history.csv: a run would replace this");
}

#[test]
fn force_replaces_an_earlier_releases_run_and_spares_what_lies_beside_it() {
    let (desk, _) = stored("2516992", "paper");
    desk.write("run/model.json.part", DATA);
    desk.ok("run xor --out run --force");
    assert!(desk.read("run/report.html").contains("xor, seed 1"));
    assert_eq!(desk.list("run").len(), FILES.len() + 3);
}

#[test]
fn no_link_in_a_folder_is_followed() {
    let desk = Desk::new();
    desk.ok("run xor --out elsewhere");
    desk.ok("run xor --out same");
    for (link, target) in [("seed-1", "../elsewhere"), ("model.json", "../elsewhere/model.json")] {
        fs::create_dir(desk.path("out")).unwrap();
        symlink(target, desk.path("out").join(link)).unwrap();
        for flags in ["", "--runs 2"] {
            desk.fails(&format!("run ant --generations 1 --out out --force {flags}"), link);
            desk.assert_same("elsewhere", "same");
        }
        fs::remove_dir_all(desk.path("out")).unwrap();
    }
}

#[test]
fn an_output_replaces_only_its_own_kind_unless_forced() {
    let desk = Desk::new();
    desk.ok("run xor --out run");
    desk.ok("run xor --out same");
    desk.write("file", DATA);
    symlink("file", desk.path("link")).unwrap();
    let exports = ["onnx", "c", "dot", "text", "rust", "spreadsheet"]
        .map(|format| format!("export --format {format}"));
    for command in ["report", "learn"].into_iter().chain(exports.iter().map(String::as_str)) {
        let before = fs::read(desk.path("file")).unwrap();
        for kept in ["file", "link", "run/model.json", "run/checkpoint.bin", "run/config.toml"] {
            desk.fails(&format!("{command} run -o {kept}"), "--force");
        }
        assert_eq!(fs::read(desk.path("file")).unwrap(), before);
        desk.ok(&format!("{command} run -o file --force"));
        desk.ok(&format!("{command} run -o file"));
        assert_ne!(fs::read(desk.path("file")).unwrap(), before);
    }
    desk.assert_same("run", "same");
}

#[test]
fn a_second_writer_is_refused_until_the_first_has_died() {
    let desk = Desk::new();
    let endless = "run ant --set stop.when_solved=false --generations 100000000 --out all --runs 1";
    let mut first = desk.command(endless).stdout(Stdio::null()).spawn().unwrap();
    let start = Instant::now();
    while !desk.path("all/seed-1/model.json").exists() && start.elapsed().as_secs() < 60 {
        thread::sleep(Duration::from_millis(5));
    }
    let seconds = [
        "run xor --out all --force",
        "run xor --out all",
        "run xor --out all/seed-9",
        "resume all --generations 1",
    ]
    .map(|line| desk.command(line).output().unwrap());
    first.kill().and_then(|()| first.wait()).unwrap();
    for second in seconds {
        assert!(String::from_utf8_lossy(&second.stderr).contains("all is in use"));
    }
    desk.ok("resume all --generations 1");
}

/// Past a limit on file size, a write kills the process or, if that signal is ignored, fails as it
/// does on a full disk. The limit lets the config through and stops the checkpoint midway.
#[test]
fn a_full_disk_at_the_first_checkpoint_loses_nothing_and_blocks_nothing() {
    let run = "run ant --set search=tournament --set population=500 --generations 1";
    for preamble in ["", "trap '' XFSZ;"] {
        for flags in ["", "--runs 2"] {
            let desk = Desk::new();
            desk.ok("run xor --out old");
            let model = desk.read("old/model.json");
            desk.ok(&format!("{run} {flags} --out whole"));
            for (out, again) in [("new", ""), ("old", "--force")] {
                let line = format!("{run} {flags} --out {out} {again}");
                let full = desk.shell(&format!("{preamble} ulimit -c 0; ulimit -f 16; ne0 {line}"));
                assert!(!full.status.success());
                assert_eq!(desk.read("old/model.json"), model);
                desk.ok(&line);
                desk.assert_same(out, "whole");
            }
        }
    }
}

#[test]
fn runs_finish_when_nobody_reads_what_they_print() {
    let desk = Desk::new();
    desk.write("throws.csv", include_str!("../../../../datasets/throws.csv"));
    let fit = "fit throws.csv --target distance --evaluations 2000 --runs 4 -v";
    desk.ok(&format!("{fit} --out whole"));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut unread = desk.command(&format!("{fit} --out unread"));
    assert!(unread.stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap().success());
    desk.assert_same("unread", "whole");

    if fs::exists("/dev/full").unwrap() {
        let lost = desk.shell(&format!("ne0 {fit} --out lost >/dev/full"));
        assert_eq!(lost.status.code(), Some(1));
        desk.assert_same("lost", "whole");
    }
}

#[test]
fn a_time_limit_gives_up_a_slow_baseline() {
    let desk = Desk::new();
    let cell = |row: usize, column: usize| format!("v{}", (row * (column + 7) + row / 97) % 97);
    let line = |row| (0..21).map(|column| cell(row, column)).collect::<Vec<_>>().join(",") + "\n";
    let header = (0..21).map(|column| format!("c{column}")).collect::<Vec<_>>().join(",");
    desk.write("wide.csv", &format!("{header}\n{}", (0..9000).map(line).collect::<String>()));
    let result = desk.json("fit wide.csv --target c0 --seconds 0.01").remove(0);
    assert!(result["baselines"]["linear"].is_null() && result["baselines"]["constant"].is_number());
}

#[test]
fn a_run_whose_folder_has_moved_spares_the_one_in_its_place() {
    let desk = Desk::new();
    let endless = "run ant --set stop.when_solved=false --generations 100000000 --out here";
    let first = desk.command(endless).stderr(Stdio::piped()).spawn().unwrap();
    while !desk.path("here/model.json").exists() || desk.path("here/.ne0-moving").exists() {
        thread::sleep(Duration::from_millis(5));
    }
    // Long enough for it to be under way, and not for its next checkpoint.
    thread::sleep(Duration::from_millis(300));
    fs::rename(desk.path("here"), desk.path("there")).unwrap();
    desk.ok("run xor --out here");
    desk.ok("run xor --out same");
    desk.shell(&format!("kill {}", first.id()));
    assert_eq!(first.wait_with_output().unwrap().status.code(), Some(1));
    desk.assert_same("here", "same");
    desk.ok("resume there --generations 1");
}
