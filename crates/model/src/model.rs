//! The model and its file.

use std::{collections::BTreeSet, fs::File, io::Read, path::Path};

use ann_graph::Network;
use serde::{Deserialize, Serialize};

use crate::{
    Aspect, Coding, Error, FORMAT, MAX_FILE_BYTES, Output, Trend, input::Feature,
    notation::is_default,
};

/// How the network is run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    /// Each row on its own, by [`Evaluator::settle`](ann_graph::Evaluator::settle).
    Settle,
    /// Each row is the next moment in time, by [`Evaluator::step`](ann_graph::Evaluator::step).
    Step,
}

/// A network and a coding that fit each other.
#[derive(Clone, Debug, PartialEq)]
pub struct Model(Stored);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    ne0_model: u64,
    mode: Mode,
    coding: Coding,
    network: Network,
    #[serde(default, skip_serializing_if = "is_default")]
    short_weights: bool,
}

/// Read first, so that a newer file is called newer and not damaged.
#[derive(Deserialize)]
struct Version {
    ne0_model: u64,
}

impl Model {
    /// Joins the live part of a network to a coding.
    pub fn new(network: &Network, coding: Coding, mode: Mode) -> Result<Self, Error> {
        Error::count("inputs of the network", coding.width(), network.inputs())?;
        Error::count("outputs of the network", coding.output.names().len(), network.outputs())?;
        coding.check()?;
        if coding.sequence.is_some() && mode != Mode::Step {
            return Err(Error::Sequence);
        }
        Ok(Self(Stored {
            ne0_model: FORMAT,
            mode,
            coding,
            network: network.pruned(),
            short_weights: false,
        }))
    }

    /// The network, every node of which reaches an output.
    pub fn network(&self) -> &Network {
        &self.0.network
    }

    /// The coding of its inputs and outputs.
    pub fn coding(&self) -> &Coding {
        &self.0.coding
    }

    /// The values of a row that the network reads, as ascending indices into the coding's inputs.
    /// No other value has any effect on a prediction.
    pub fn used_inputs(&self) -> Vec<usize> {
        let mut used = Vec::from_iter(self.used_features().map(|(_, (input, _))| input));
        used.extend(self.decoding_inputs());
        used.sort_unstable();
        used.dedup();
        used
    }

    pub(crate) fn trends(&self) -> impl Iterator<Item = &Trend> {
        self.coding().output.quantities().iter().flat_map(|it| &it.calibration.trends)
    }

    /// Those that trends and exposures read.
    pub(crate) fn decoding_inputs(&self) -> impl Iterator<Item = usize> {
        let exposures = self.coding().output.quantities().iter().filter_map(|it| it.exposure);
        self.trends().map(|it| it.input).chain(exposures.map(|it| it.input))
    }

    /// The inputs that the network itself reads, with each aspect of a date apart.
    pub fn used_aspects(&self) -> Vec<(usize, Aspect)> {
        let used = self.used_features().filter(|(_, (_, it))| !matches!(it, Feature::Missing));
        let mut used = Vec::from_iter(used.map(|(_, (input, feature))| (input, feature.aspect())));
        used.dedup();
        used
    }

    /// The inputs whose values matter to a prediction, each with the range that training saw.
    pub fn seen(&self) -> Vec<(usize, [f64; 2])> {
        let range = |(index, aspect)| {
            Some((index, self.range_of(index).filter(|_| aspect == Aspect::Value)?))
        };
        let mut used = self.used_aspects();
        for aspect in self.decoding_inputs().map(|input| (input, Aspect::Value)) {
            used.extend((!used.contains(&aspect)).then_some(aspect));
        }
        used.into_iter().filter_map(range).collect()
    }

    /// Before format 4 there is only the range of the whole file.
    pub(crate) fn range_of(&self, input: usize) -> Option<[f64; 2]> {
        let Coding { inputs, notation, .. } = self.coding();
        inputs[input].seen.or_else(|| notation.styles.get(&inputs[input].name)?.range)
    }

    /// The model that takes this for the training range of a named input or predicted number. An
    /// `i16` export takes its scales from those.
    pub fn with_range(mut self, name: &str, range: [f64; 2]) -> Result<Self, Error> {
        let Coding { inputs, output, .. } = &mut self.0.coding;
        let inputs = inputs
            .iter_mut()
            .filter(|it| it.kind.scaling().is_some())
            .map(|it| (&it.name, &mut it.seen));
        let numbers = if let Output::Numbers(all) = output { &mut all[..] } else { &mut [] };
        let mut all =
            Vec::from_iter(inputs.chain(numbers.iter_mut().map(|it| (&it.name, &mut it.seen))));
        let same = |is: fn(&str, &str) -> bool| all.iter().position(|it| is(it.0, name));
        let found = same(str::eq).or_else(|| same(str::eq_ignore_ascii_case));
        match found.filter(|_| is_range(range)) {
            Some(index) => *all[index].1 = Some(range),
            None => {
                return Err(Error::Range(name.into(), all.iter().map(|it| it.0.clone()).collect()));
            }
        }
        Ok(self)
    }

    /// The model that takes this for the range of every input that it reads and knows none for.
    pub fn with_other_ranges(mut self, range: [f64; 2]) -> Result<Self, Error> {
        for at in self.unranged() {
            let input = &mut self.0.coding.inputs[at];
            if !is_range(range) {
                // This fails, and says why.
                let name = input.name.clone();
                return self.with_range(&name, range);
            }
            input.seen = Some(range);
        }
        Ok(self)
    }

    /// The inputs of numbers that are read, and whose range the model does not know.
    pub(crate) fn unranged(&self) -> Vec<usize> {
        let lacks = |&at: &usize| {
            let scaling = self.coding().inputs[at].kind.scaling();
            scaling.is_some_and(|it| self.range_of(at).or(it.range).is_none())
        };
        self.used_inputs().into_iter().filter(lacks).collect()
    }

    /// The model that predicts the positive class from this probability on.
    pub fn with_threshold(mut self, threshold: f64) -> Result<Self, Error> {
        let Output::Classes(classes) = &mut self.0.coding.output else {
            return Err(Error::NoThreshold);
        };
        classes.threshold = Some(threshold);
        classes.check().map(|()| self)
    }

    /// The model whose `i16` export has weights of 8 to 11 bits, which take a byte each, or else of 16.
    /// Nothing else changes.
    pub fn with_short_weights(mut self, short_weights: bool) -> Self {
        self.0.short_weights = short_weights;
        self
    }

    /// Whether the weights of its `i16` export take a byte each.
    pub fn has_short_weights(&self) -> bool {
        self.0.short_weights
    }

    /// Each input of the network that an edge reads: its ID, and what `Coding::features` gives.
    pub(crate) fn used_features(&self) -> impl Iterator<Item = (usize, (usize, Feature<'_>))> {
        let sources = self.network().edges().iter().map(|edge| edge.from.0 as usize);
        let sources: BTreeSet<usize> = sources.collect();
        self.coding().features().enumerate().filter(move |(id, _)| sources.contains(id))
    }

    /// Whether a measurement can change what it predicts, by [`Predictor::correct`](crate::Predictor::correct).
    pub fn takes_measurements(&self) -> bool {
        let network = self.network();
        let feedback = network.inputs() - self.coding().fed_back().len()..network.inputs();
        network.edges().iter().any(|edge| feedback.contains(&(edge.from.0 as usize)))
    }

    /// How it is run.
    pub fn mode(&self) -> Mode {
        self.0.mode
    }

    /// The text of `model.json`. Reading it back restores every bit.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(&self.0).expect("a model has no map whose keys could fail")
            + "\n"
    }

    /// Reads the text of `model.json`.
    pub fn from_json(json: &[u8]) -> Result<Self, Error> {
        if json.len() > MAX_FILE_BYTES {
            return Err(Error::TooLarge);
        }
        let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
        let Version { ne0_model } = serde_json::from_slice(json).map_err(Error::Damaged)?;
        if !(1..=FORMAT).contains(&ne0_model) {
            return Err(Error::Format(ne0_model));
        }
        let stored: Stored = serde_json::from_slice(json).map_err(Error::Damaged)?;
        Ok(Self::new(&stored.network, stored.coding, stored.mode)?
            .with_short_weights(stored.short_weights))
    }

    /// Reads a file. An error names it.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let read = || {
            let mut json = Vec::new();
            File::open(path)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut json)?;
            Self::from_json(&json)
        };
        read().map_err(|problem| Error::File { path: path.into(), problem: Box::new(problem) })
    }
}

fn is_range([low, high]: [f64; 2]) -> bool {
    low < high && (high - low).is_finite()
}
