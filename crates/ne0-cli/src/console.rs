//! Printing that cannot stop a run: a reader such as `head` may go away at any time.

use std::{
    fmt::Display,
    io::{self, ErrorKind, Write},
    sync::OnceLock,
};

/// The first failure to print a result, other than a closed pipe.
static FAILURE: OnceLock<io::Error> = OnceLock::new();

/// A line on standard output.
pub(crate) fn result(line: impl Display) {
    if let Err(error) = writeln!(io::stdout(), "{line}")
        && error.kind() != ErrorKind::BrokenPipe
    {
        drop(FAILURE.set(error));
    }
}

/// A line on standard error.
pub(crate) fn aside(line: impl Display) {
    drop(writeln!(io::stderr(), "{line}"));
}

/// A line for people. With `--json`, standard output is kept for the JSON.
pub(crate) fn prose(line: impl Display, json: bool) {
    if json { aside(line) } else { result(line) }
}

/// Why results were lost, as on a full disk.
pub(crate) fn failure() -> Option<&'static io::Error> {
    FAILURE.get()
}
