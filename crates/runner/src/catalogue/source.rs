//! Tasks by name.

use std::path::{self, Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{Command, Error, LogSource, TableSource, error::closest};

const BUILT_IN: [(&str, Source); 4] = [
    ("xor", Source::Xor),
    ("ant", Source::Ant),
    ("double-pole", Source::DoublePole),
    ("double-pole-no-velocity", Source::DoublePoleNoVelocity),
];

const PROBEN1: [&str; 15] = [
    "building", "cancer", "card", "diabetes", "flare", "gene", "glass", "heart", "hearta",
    "heartac", "heartc", "horse", "mushroom", "soybean", "thyroid",
];

/// Where a task comes from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Source {
    /// Exclusive or.
    Xor,
    /// The ant on the Santa Fe trail.
    Ant,
    /// Two poles on a cart.
    DoublePole,
    /// The same without velocities, for networks with memory.
    DoublePoleNoVelocity,
    /// A file in the Proben1 format.
    Proben1(PathBuf),
    /// A user's table.
    Table(Box<TableSource>),
    /// A user's log.
    Log(Box<LogSource>),
    /// A simulator in another program. A run that is opened again has an empty command.
    Command(#[serde(skip)] Command),
    /// A task that the caller scores. It cannot be loaded.
    Own,
}

impl Source {
    /// A built-in task, a Proben1 problem in `data_dir`, or the path of a `.dt` file.
    pub fn named(task: &str, data_dir: &Path) -> Result<Self, Error> {
        let name = task.to_lowercase();
        if let Some((_, source)) = BUILT_IN.into_iter().find(|(known, _)| *known == name) {
            return Ok(source);
        }
        let problems =
            || PROBEN1.iter().flat_map(|stem| (1..=3).map(move |n| format!("{stem}{n}")));
        let file = if problems().any(|known| known == name) {
            proben1_file(&name, data_dir)?
        } else if name.ends_with(".dt") {
            task.into()
        } else {
            let built_in = BUILT_IN.map(|(name, _)| name);
            let hint = closest(&name, built_in.map(String::from).into_iter().chain(problems()));
            return Err(Error::Invalid(format!(
                "there is no task `{task}`{} A task is {}, a Proben1 name such as cancer1, or the \
                 path of a .dt file",
                hint.map_or(".".into(), |meant| format!("; did you mean `{meant}`?")),
                built_in.join(", "),
            )));
        };
        // A resume may start in another directory.
        Ok(Self::Proben1(path::absolute(&file).map_err(Error::io(&file))?))
    }

    /// What the task is called in results and in the names of folders.
    pub fn name(&self) -> String {
        match (BUILT_IN.iter().find(|(_, source)| source == self), self.files().first()) {
            (Some((name, _)), _) => (*name).into(),
            (_, Some(file)) => file.file_stem().unwrap_or_default().display().to_string(),
            _ => "own".into(),
        }
    }

    /// Whether a run can load it again without the program that scored its networks.
    pub fn is_at_hand(&self) -> bool {
        !matches!(self, Self::Own | Self::Command(_))
    }

    /// The data files that the task is made from.
    pub fn files(&self) -> Vec<PathBuf> {
        self.clone().files_mut().into_iter().map(std::mem::take).collect()
    }

    pub(crate) fn files_mut(&mut self) -> Vec<&mut PathBuf> {
        match self {
            Self::Proben1(file) => vec![file],
            Self::Table(table) => [&mut table.file].into_iter().chain(&mut table.test).collect(),
            Self::Log(log) => log.files.iter_mut().chain(&mut log.test).collect(),
            _ => Vec::new(),
        }
    }
}

/// The folder may be laid out as Proben1 is, where the four heart problems share a subfolder, or
/// hold the files themselves.
fn proben1_file(name: &str, data_dir: &Path) -> Result<PathBuf, Error> {
    let subfolder = if name.starts_with("heart") { "heart" } else { &name[..name.len() - 1] };
    let file = format!("{name}.dt");
    let places = [data_dir.join(subfolder).join(&file), data_dir.join(&file)];
    places.iter().find(|place| place.is_file()).cloned().ok_or_else(|| {
        let problem = format!(
            "there is no such file. `cargo xtask fetch-data {name}` downloads it, in ne0's checkout"
        );
        Error::file(&places[0], problem)
    })
}
