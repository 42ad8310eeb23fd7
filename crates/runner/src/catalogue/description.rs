//! What a run remembers of its task.

use ann_graph::{Network, Spec};
use model::{Coding, Input, Mode, Model, Output};

use crate::{Error, Source};

/// What a checkpoint keeps of its task: enough for a model and a report, and to load it again.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Description {
    /// What the task is called.
    pub name: String,
    /// What its fitness measures, such as "Pellets eaten".
    pub fitness_label: String,
    /// What it declares about itself.
    pub spec: Spec,
    /// The meaning of the network's inputs and outputs.
    pub coding: Coding,
    /// Where it comes from.
    pub source: Source,
    /// The SHA-256 of each of the source's files.
    pub(crate) checksums: Vec<[u8; 32]>,
}

impl Description {
    /// A task that the caller scores. Change the fields for better labels and names.
    pub fn own(name: &str, spec: Spec) -> Self {
        Self {
            name: name.into(),
            fitness_label: "Fitness".into(),
            spec,
            coding: Coding::plain(spec.inputs, spec.outputs),
            source: Source::Own,
            checksums: Vec::new(),
        }
    }

    /// A network for this task, with the coding of its inputs and outputs.
    pub fn model(&self, network: &Network) -> Result<Model, Error> {
        let mode = if self.spec.memory { Mode::Step } else { Mode::Settle };
        Ok(Model::new(network, self.coding.clone(), mode)?)
    }

    /// Makes sure that the model's network computes the same function under this description. A
    /// task that the caller scores takes over the model's scaling for that.
    pub(crate) fn fit_start(&mut self, start: &Model) -> Result<(), Error> {
        let (mine, theirs) = (&mut self.coding, start.coding());
        let place = |name: &str| theirs.inputs.iter().position(|it| it.name == name);
        let mut named = mine.inputs.iter().enumerate();
        if let Some((_, moved)) = named.find(|(at, it)| {
            place(&it.name).is_some_and(|other| {
                other != *at && theirs.inputs.get(*at).is_none_or(|there| there.name != it.name)
            })
        }) {
            return Err(Error::Invalid(format!(
                "the starting network has the input {:?} in another place",
                moved.name
            )));
        }
        if self.source == Source::Own && mine.inputs.len() == theirs.inputs.len() {
            let renamed = |(mine, theirs): (&Input, &Input)| Input {
                name: mine.name.clone(),
                ..theirs.clone()
            };
            let inputs = mine.inputs.iter().zip(&theirs.inputs).map(renamed).collect();
            let mut output = theirs.output.clone();
            if let Output::Numbers(quantities) = &mut output {
                quantities
                    .iter_mut()
                    .zip(mine.output.names())
                    .for_each(|(it, name)| it.name = name.into());
            }
            *mine = Coding::new(inputs, output);
        }
        let inputs = |coding: &Coding| {
            Vec::from_iter(coding.inputs.iter().map(|it| (it.kind.clone(), it.flag_missing)))
        };
        let outputs = |coding: &Coding| match &coding.output {
            Output::Numbers(quantities) => {
                quantities.iter().map(|it| (it.shift, it.scale)).collect()
            }
            Output::Classes(classes) => vec![(0.0, 1.0); classes.labels.len()],
        };
        let has_cycles = start.network().components().iter().any(|part| part.cyclic);
        let problem = if inputs(mine) != inputs(theirs) || outputs(mine) != outputs(theirs) {
            "scales or codes its values otherwise than this task does"
        } else if has_cycles && (start.mode() == Mode::Step) != self.spec.memory {
            "differs from this task in whether it has memory"
        } else {
            return Ok(());
        };
        Err(Error::Invalid(format!("the starting network {problem}")))
    }
}
