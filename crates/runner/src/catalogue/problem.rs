//! A task that is loaded.

use ann_graph::Task;
use model::{Coding, Output};
use tabular::{Log, Shares, Table};
use tasks::{Ant, Dataset, DoublePole, Loss, Xor};

use super::{Basis, Description, LogTask, Prepared, TableTask, command::Simulator, proben1};
use crate::{Error, Reading, Source, TaskSettings, storage::files};

/// Ten times the standard episode. The report holds every step in memory.
const MAX_POLE_STEPS: u32 = 1_000_000;
/// The position and the angles stay within ±1, and the velocities pass that for a moment.
const POLE_INPUTS: [f64; 2] = [-2.0, 2.0];

/// A task that is ready to score networks. Runs on several threads can share it.
#[derive(Debug)]
pub struct Problem {
    description: Description,
    pub(crate) loaded: Loaded,
}

#[derive(Debug)]
pub(crate) enum Loaded {
    Xor,
    Ant(Ant),
    Pole(DoublePole),
    Data(Box<Dataset>),
    Table(Box<TableTask>),
    Log(LogTask),
    Simulator(Box<Simulator>),
}

impl Problem {
    /// Loads a task. The seed matters only where rows have to be split.
    pub fn load(source: Source, settings: &TaskSettings, seed: u64) -> Result<Self, Error> {
        Self::load_as(source, settings, seed, Basis::Rows)
    }

    /// Whether predictions must rise or fall with any column.
    pub(crate) fn is_monotone(&self) -> bool {
        matches!(&self.loaded, Loaded::Table(it) if it.prepared.is_monotone())
    }

    /// A table in memory. A run of it cannot load it again.
    pub(super) fn of_table(
        table: &Table,
        shares: Shares,
        settings: &TaskSettings,
        seed: u64,
        basis: Basis,
    ) -> Result<Self, Error> {
        let table = TableTask::new(table, shares, settings, seed, basis)?;
        Ok(Self::in_memory("table", of_table(table)))
    }

    /// The same for a log.
    pub(super) fn of_log(
        log: &Log,
        shares: Shares,
        seed: u64,
        basis: Basis,
    ) -> Result<Self, Error> {
        Ok(Self::in_memory("log", of_log(LogTask::new(log, shares, seed, basis)?)))
    }

    fn in_memory(name: &str, (loaded, coding, label): (Loaded, Coding, &str)) -> Self {
        let own = Description::own(name, loaded.task().spec());
        Self { description: Description { fitness_label: label.into(), coding, ..own }, loaded }
    }

    pub(crate) fn load_as(
        source: Source,
        settings: &TaskSettings,
        seed: u64,
        basis: Basis,
    ) -> Result<Self, Error> {
        let (loaded, coding, fitness_label) = match &source {
            Source::Xor => {
                let coding = within([0.0, 1.0], Coding::named(["a", "b"], ["a xor b"]));
                (Loaded::Xor, coding, label(Loss::SquaredError))
            }
            Source::Ant => {
                let inputs = ["food ahead", "last move", "last left", "last right"];
                let ant = Ant::with_size(settings.ant_size)?;
                let coding = within([0.0, 1.0], Coding::named(inputs, ["move", "left", "right"]));
                (Loaded::Ant(ant), coding, "Pellets eaten")
            }
            Source::DoublePole => pole(true, settings)?,
            Source::DoublePoleNoVelocity => pole(false, settings)?,
            Source::Proben1(path) => {
                let (dataset, coding, loss) = proben1::load(path, settings, basis)?;
                (Loaded::Data(Box::new(dataset)), coding, label(loss))
            }
            Source::Table(source) => of_table(TableTask::load(source, settings, seed, basis)?),
            Source::Log(source) => of_log(LogTask::load(source, seed, basis)?),
            Source::Command(command) => {
                let mut simulator = Simulator::start(command)?;
                if let Basis::Stored(coding) | Basis::Start(coding) = basis {
                    simulator.code_as(coding)?;
                }
                let description = Description { source, ..simulator.description.clone() };
                return Ok(Self { description, loaded: Loaded::Simulator(simulator.into()) });
            }
            Source::Own => return Err(Self::not_at_hand()),
        };
        let description = Description {
            name: source.name(),
            fitness_label: fitness_label.into(),
            spec: loaded.task().spec(),
            coding,
            checksums: source.files().iter().map(|f| files::sha256(f)).collect::<Result<_, _>>()?,
            source,
        };
        Ok(Self { description, loaded })
    }

    pub(crate) fn not_at_hand() -> Error {
        Error::Invalid("this task belongs to the program that started the run".into())
    }

    /// What a run keeps of it.
    pub fn description(&self) -> &Description {
        &self.description
    }

    /// The task itself.
    pub fn task(&self) -> &dyn Task {
        self.loaded.task()
    }

    /// How the task's table or log was understood, if it has one.
    pub fn reading(&self) -> Option<&Reading> {
        match &self.loaded {
            Loaded::Table(table) => Some(&table.reading),
            Loaded::Log(log) => Some(&log.reading),
            _ => None,
        }
    }

    /// A table's coded rows.
    pub(crate) fn splits(&self) -> Option<&tasks::Splits> {
        if let Loaded::Table(table) = &self.loaded { Some(&table.prepared.splits) } else { None }
    }
}

impl Loaded {
    fn task(&self) -> &dyn Task {
        match self {
            Self::Xor => &Xor,
            Self::Ant(ant) => ant,
            Self::Pole(pole) => pole,
            Self::Simulator(simulator) => &**simulator,
            Self::Data(dataset) => &**dataset,
            Self::Table(table) => &table.dataset,
            Self::Log(LogTask { prepared: Prepared::Plant(it), .. }) => &it.task,
            Self::Log(LogTask { prepared: Prepared::Signals(it), .. }) => &it.task,
        }
    }
}

fn of_table(table: TableTask) -> (Loaded, Coding, &'static str) {
    let coding = table.prepared.coding.clone();
    let name = match &coding.output {
        _ if table.prepared.loss() != Loss::SquaredError => label(table.prepared.loss()),
        Output::Numbers(all) if all.iter().any(|it| it.log_offset.is_some()) => {
            "Mean squared error (logarithm, standardised)"
        }
        Output::Numbers(_) => "Mean squared error (standardised)",
        _ => label(Loss::SquaredError),
    };
    (Loaded::Table(Box::new(table)), coding, name)
}

fn of_log(log: LogTask) -> (Loaded, Coding, &'static str) {
    let (coding, label) = match &log.prepared {
        Prepared::Plant(it) => (it.coding.clone(), "Mean squared error (standardised)"),
        Prepared::Signals(it) => (it.coding.clone(), label(Loss::CrossEntropy)),
    };
    (Loaded::Log(log), coding, label)
}

fn pole(
    velocities: bool,
    settings: &TaskSettings,
) -> Result<(Loaded, Coding, &'static str), Error> {
    let (force_rule, steps) = (settings.force_rule, settings.pole_steps);
    if !(1..=MAX_POLE_STEPS).contains(&steps) {
        return Err(Error::Invalid(format!(
            "`task.pole_steps` must be from 1 to {MAX_POLE_STEPS}"
        )));
    }
    let state = ["position", "velocity", "long angle", "long spin", "short angle", "short spin"];
    let seen: Vec<&str> = state.into_iter().step_by(if velocities { 1 } else { 2 }).collect();
    let task = DoublePole { velocities, force_rule, steps };
    Ok((Loaded::Pole(task), within(POLE_INPUTS, Coding::named(seen, ["force"])), "Steps balanced"))
}

fn within(range: [f64; 2], mut coding: Coding) -> Coding {
    coding.inputs.iter_mut().for_each(|input| input.seen = Some(range));
    coding
}

fn label(loss: Loss) -> &'static str {
    match loss {
        Loss::SquaredError => "Mean squared error",
        Loss::CrossEntropy => "Cross-entropy (nats)",
        Loss::Poisson => "Poisson deviance (of rates over their mean)",
        Loss::Quantile(_) => "Pinball loss (standardised)",
    }
}
