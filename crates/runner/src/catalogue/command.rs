//! A simulator in another program, which speaks the line protocol of `docs/control.md`.

use std::{
    path::Path,
    sync::{Mutex, PoisonError},
    time::Duration,
};

use ann_graph::{Evaluator, Goal, Network, Score, Spec, Task, TaskError};
use model::{Action, Coding, Input, Model};

use super::{Description, process::Process};
use crate::Error;

/// Many languages' generators take no larger seed.
const SEEDS: u64 = 1 << 31;
const MAX_STEPS: usize = 1_000_000;
/// The most lines of a declaration, and the most things that one choice can be.
const MAX_DECLARED: usize = 10_000;

/// How to start a simulator. No run stores it, so opening a run never starts a program.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Command {
    /// The program, and then its arguments.
    pub words: Vec<String>,
    /// How long it may take over one line.
    pub timeout: Duration,
    /// Whether its controller keeps a state through an episode.
    pub memory: bool,
}

impl Command {
    /// A program with its arguments, which no shell sees. It may take a minute over a line.
    pub fn new<S: Into<String>>(words: impl IntoIterator<Item = S>) -> Self {
        let words = words.into_iter().map(Into::into).collect();
        Self { words, timeout: Duration::from_secs(60), memory: false }
    }

    pub(super) fn name(&self) -> String {
        let program = Path::new(self.words.first().map_or("simulator", String::as_str));
        program.file_stem().unwrap_or_default().display().to_string()
    }
}

/// What a program says of itself before its first episode.
#[derive(Clone, Debug, Default, PartialEq)]
struct Declaration {
    name: Option<String>,
    observations: Vec<String>,
    actions: Vec<Action>,
    minimise: bool,
}

impl Declaration {
    fn read(process: &mut Process) -> Result<Self, Error> {
        const AWAITED: &str = "`observations NAME...`, `action NAME LOW HIGH`, `choice NAME COUNT`, \
                               `minimise`, `name NAME` or `ready`";
        let mut found = Self::default();
        for _ in 0..MAX_DECLARED {
            let words = Vec::from_iter(process.read(AWAITED)?.split_whitespace());
            let range = |low: &str, high: &str| {
                let bounds: [f64; 2] = [low.parse().ok()?, high.parse().ok()?];
                (bounds[0] < bounds[1] && (bounds[1] - bounds[0]).is_finite()).then_some(bounds)
            };
            match words[..] {
                ["ready"] => return found.checked(process),
                ["minimise" | "minimize"] => found.minimise = true,
                ["name", name] => found.name = Some(name.into()),
                ["observations", ref names @ ..] => {
                    found.observations.extend(names.iter().map(|&it| it.into()));
                }
                ["action", name, low, high] => match range(low, high) {
                    Some(bounds) => found.actions.push(Action::Range { name: name.into(), bounds }),
                    None => return Err(process.malformed("two finite bounds, the lower first")),
                },
                ["choice", name, count] => match count.parse() {
                    Ok(count @ 2..=MAX_DECLARED) => {
                        let labels = (0..count).map(|it| format!("{name} = {it}")).collect();
                        found.actions.push(Action::Choice { name: name.into(), first: 0, labels });
                    }
                    _ => return Err(process.malformed("a count from 2 to 10,000")),
                },
                _ => return Err(process.malformed(AWAITED)),
            }
        }
        Err(process.malformed("`ready`"))
    }

    fn checked(self, process: &Process) -> Result<Self, Error> {
        let actions = self.actions.iter().map(Action::name);
        let mut names = Vec::from_iter(self.observations.iter().map(String::as_str).chain(actions));
        names.sort_unstable();
        match names.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(pair) => Err(process.fault(format!("declares {:?} twice", pair[0]))),
            None if self.observations.is_empty() || self.actions.is_empty() => {
                Err(process.malformed("its observations, and an action or a choice"))
            }
            None => Ok(self),
        }
    }
}

/// A task whose episodes a program plays. Each thread that scores has a process of its own.
#[derive(Debug)]
pub(crate) struct Simulator {
    command: Command,
    declaration: Declaration,
    pub(super) description: Description,
    /// Codes observations, and turns outputs into actions. Its network is empty.
    decoder: Model,
    idle: Mutex<Vec<Process>>,
}

impl Simulator {
    pub(super) fn start(command: &Command) -> Result<Self, Error> {
        let mut process = Process::start(command)?;
        let declaration = Declaration::read(&mut process)?;
        let Declaration { name, observations, actions, minimise } = declaration.clone();
        let inputs = observations.into_iter().map(|name| Input::number(name, 0.0, 1.0)).collect();
        let goal = if minimise { Goal::Minimise } else { Goal::Maximise };
        let name = name.unwrap_or_else(|| command.name());
        let mut description = Description::control(&name, inputs, actions, goal);
        description.spec.memory = command.memory;
        let Spec { inputs, outputs, .. } = description.spec;
        let decoder =
            description.model(&Network::new(inputs, outputs, ann_graph::Activation::Linear)?)?;
        Ok(Self {
            command: command.clone(),
            declaration,
            description,
            decoder,
            idle: vec![process].into(),
        })
    }

    /// Codes the observations as the run does, whose starting network may have brought a scaling.
    pub(super) fn code_as(&mut self, coding: &Coding) -> Result<(), Error> {
        let coding = Coding::new(coding.inputs.clone(), self.decoder.coding().output.clone());
        let (network, count) = (self.decoder.network(), self.declaration.observations.len());
        // A start of another shape is refused later, with a better message.
        if coding.inputs.len() == count && coding.width() == count {
            self.decoder = Model::new(network, coding, self.decoder.mode())?;
        }
        Ok(())
    }

    fn another_process(&self) -> Result<Process, Error> {
        let mut process = Process::start(&self.command)?;
        match Declaration::read(&mut process)? == self.declaration {
            true => Ok(process),
            false => Err(process.fault("declares something else than when it first started")),
        }
    }

    fn episode(
        &self,
        process: &mut Process,
        network: &mut Evaluator,
        seed: u64,
    ) -> Result<f64, Error> {
        let count = self.declaration.observations.len();
        let awaited = format!(
            "`o` and a number for each of its {count} observations, or `r` and a score, on seed {seed}"
        );
        let (mut features, mut values) = (Vec::new(), Vec::new());
        process.write([seed])?;
        for _ in 0..=MAX_STEPS {
            let mut words = process.read(&awaited)?.split_whitespace();
            let kind = words.next();
            match (kind, words.map(str::parse).collect::<Result<Vec<f64>, _>>().as_deref()) {
                (Some("r"), Ok(&[fitness])) => return Ok(fitness),
                (Some("o"), Ok(row)) if row.len() == count => {
                    features.clear();
                    self.decoder.coding().encode(row, &mut features)?;
                    let outputs = network.respond(&features, self.command.memory)?;
                    let found = self.decoder.decode(outputs, &[], &mut values)?;
                    match found.class {
                        Some(choice) => process.write([choice])?,
                        None => process.write(found.values)?,
                    }
                }
                _ => return Err(process.malformed(&awaited)),
            }
        }
        Err(process.fault(format!("has not ended the episode of seed {seed} in a million steps")))
    }
}

impl Task for Simulator {
    fn spec(&self) -> Spec {
        self.description.spec
    }

    fn score(&self, network: &mut Evaluator, seed: u64) -> Result<Score, TaskError> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let process = idle().pop();
        let mut process = process.map_or_else(|| self.another_process(), Ok)?;
        let fitness = self.episode(&mut process, network, seed % SEEDS)?;
        idle().push(process);
        Ok(fitness.into())
    }
}
