//! The `ne0` command as a user meets it, in one binary so that it is linked once.

mod aims;
#[path = "../../../report/tests/browser/mod.rs"]
mod browser;
mod dependence;
mod explaining;
mod exporting;
#[cfg(unix)]
mod files;
mod generated;
mod logs;
mod modelling;
mod outliers;
mod released;
mod run;
mod signals;
#[cfg(unix)]
mod simulators;
#[cfg(unix)]
mod stopping;
mod tables;

use std::{
    fs,
    path::PathBuf,
    process::{Command, Output},
};

use serde_json::Value;
use tempfile::TempDir;

/// An empty directory to type commands in. Their words are split at spaces.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ne0"));
        command.current_dir(&self.0).args(line.split_whitespace());
        command
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    fn ok(&self, line: &str) -> String {
        let Output { status, stdout, stderr } = self.command(line).output().unwrap();
        assert!(status.success(), "{line}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    #[track_caller]
    fn json(&self, line: &str) -> Vec<Value> {
        let lines = self.ok(&format!("{line} --json"));
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    fn fails(&self, line: &str, with: &str) {
        let Output { status, stderr, .. } = self.command(line).output().unwrap();
        let message = String::from_utf8_lossy(&stderr);
        assert!(
            matches!(status.code(), Some(1 | 2)) && message.contains(with),
            "{line}: {message}"
        );
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap().map(Result::unwrap);
        let mut names: Vec<_> = entries.map(|e| e.file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Runs a line of shell, in which `ne0` is the command.
    fn shell(&self, script: &str) -> Output {
        let mut shell = Command::new("sh");
        let script = format!("ne0() {{ \"$0\" \"$@\"; }}; {script}");
        shell.current_dir(&self.0).args(["-c", &script, env!("CARGO_BIN_EXE_ne0")]);
        shell.output().unwrap()
    }

    #[track_caller]
    fn assert_same(&self, a: &str, b: &str) {
        if self.path(a).is_dir() {
            assert_eq!(self.list(a), self.list(b));
            for name in self.list(a) {
                self.assert_same(&format!("{a}/{name}"), &format!("{b}/{name}"));
            }
        } else {
            let bytes = |name| fs::read(self.path(name)).unwrap();
            assert!(bytes(a) == bytes(b), "{a} and {b} differ");
        }
    }
}
