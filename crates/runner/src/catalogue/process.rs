//! A child process that is spoken to line by line, and killed if it hangs.

use std::{
    fmt::Display,
    io::{BufRead, BufReader, Read, Write},
    process::{self, Child, ChildStdin, ChildStdout, ExitStatus, Stdio},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    thread,
    time::{Duration, Instant},
};

use super::Command;
use crate::Error;

const MAX_LINE: u64 = 1 << 20;
/// How often the watchdog looks, and how long a process may take to end once its input has.
const TICK: Duration = Duration::from_millis(50);
const GRACE: Duration = Duration::from_millis(500);

#[derive(Debug)]
pub(super) struct Process {
    command: Command,
    input: Option<ChildStdin>,
    output: BufReader<ChildStdout>,
    line: Vec<u8>,
    lines: u64,
    watched: Arc<Mutex<Watched>>,
}

/// What the watchdog shares. Reading on a thread of its own would double the cost of a step.
#[derive(Debug)]
struct Watched {
    child: Child,
    waiting_since: Option<Instant>,
    has_hung: bool,
}

impl Process {
    pub(super) fn start(command: &Command) -> Result<Self, Error> {
        let fault = |problem: &dyn Display| fault(command, format!("cannot be started: {problem}"));
        let (program, arguments) = command.words.split_first().ok_or_else(|| {
            Error::Invalid(
                "a run does not keep its simulator's command; give it with --command".into(),
            )
        })?;
        let mut builder = process::Command::new(program);
        // In a group of its own, it does not get the terminal's Ctrl-C, and its children end with it.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut builder, 0);
        let builder = builder.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = builder.spawn().map_err(|it| fault(&it))?;
        let (input, output) = (child.stdin.take(), child.stdout.take());
        let output = BufReader::new(output.ok_or_else(|| fault(&"it has no pipe"))?);

        let watched = Arc::new(Mutex::new(Watched { child, waiting_since: None, has_hung: false }));
        let (weak, timeout) = (Arc::downgrade(&watched), command.timeout);
        let watch = move || {
            while let Some(watched) = weak.upgrade() {
                let mut watched = lock(&watched);
                if watched.waiting_since.is_some_and(|it| it.elapsed() > timeout) {
                    watched.has_hung = true;
                    return watched.kill();
                }
                drop(watched);
                thread::sleep(TICK);
            }
        };
        thread::Builder::new().spawn(watch).map_err(|it| fault(&it))?;
        Ok(Self { command: command.clone(), input, output, line: Vec::new(), lines: 0, watched })
    }

    /// The next line that is neither blank nor a comment. `awaited` is for the error if none comes.
    pub(super) fn read(&mut self, awaited: &str) -> Result<&str, Error> {
        lock(&self.watched).waiting_since = Some(Instant::now());
        loop {
            self.line.clear();
            let read = (&mut self.output).take(MAX_LINE).read_until(b'\n', &mut self.line);
            self.lines += 1;
            match (read, self.line.trim_ascii().first()) {
                (Ok(length), _) if length as u64 == MAX_LINE => {
                    return Err(self.malformed("a line of under a mebibyte"));
                }
                (Err(_), _) => return Err(self.ended(awaited)),
                _ if !self.line.ends_with(b"\n") => return Err(self.ended(awaited)),
                (_, None | Some(b'#')) => {}
                _ => break,
            }
        }
        lock(&self.watched).waiting_since = None;
        str::from_utf8(&self.line).map_err(|_| self.malformed(awaited))
    }

    /// One line. The [`read`](Self::read) that follows stops the clock.
    pub(super) fn write(&mut self, words: impl IntoIterator<Item: Display>) -> Result<(), Error> {
        let line = Vec::from_iter(words.into_iter().map(|it| it.to_string())).join(" ") + "\n";
        lock(&self.watched).waiting_since = Some(Instant::now());
        let written = self.input.as_mut().and_then(|it| it.write_all(line.as_bytes()).ok());
        written.ok_or_else(|| self.ended("it to read a line"))
    }

    pub(super) fn fault(&self, problem: impl Display) -> Error {
        fault(&self.command, problem)
    }

    /// An error about the last line.
    pub(super) fn malformed(&self, awaited: &str) -> Error {
        let line = String::from_iter(String::from_utf8_lossy(&self.line).trim().chars().take(80));
        self.fault(format!("printed {line:?} as its line {}. ne0 expected {awaited}", self.lines))
    }

    fn ended(&mut self, awaited: &str) -> Error {
        let has_hung = lock(&self.watched).has_hung;
        let what = match self.close() {
            _ if has_hung => format!(
                "was silent for {} s. It must flush each line, and --timeout gives it longer",
                self.command.timeout.as_secs_f64()
            ),
            Some(status) => format!("ended with {status}"),
            None => "closed its pipe".into(),
        };
        self.fault(format!("{what}. ne0 expected {awaited}"))
    }

    /// Ends its input, and gives its status if it then ends by itself.
    fn close(&mut self) -> Option<ExitStatus> {
        let (started, _) = (Instant::now(), self.input.take()?);
        let mut watched = lock(&self.watched);
        watched.waiting_since = None;
        let mut status = None;
        while status.is_none() && started.elapsed() < GRACE {
            thread::sleep(Duration::from_millis(1));
            status = watched.child.try_wait().ok().flatten();
        }
        watched.kill();
        drop(watched.child.wait());
        status
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.close();
    }
}

impl Watched {
    fn kill(&mut self) {
        #[cfg(unix)]
        {
            use rustix::process::{Pid, Signal, kill_process_group};
            _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        }
        drop(self.child.kill());
    }
}

fn lock(watched: &Mutex<Watched>) -> MutexGuard<'_, Watched> {
    watched.lock().unwrap_or_else(PoisonError::into_inner)
}

fn fault(command: &Command, problem: impl Display) -> Error {
    Error::Invalid(format!("the simulator {:?} {problem}", command.words.join(" ")))
}
