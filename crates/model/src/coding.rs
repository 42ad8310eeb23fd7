//! The encoding of a row as a network's inputs, and the decoding of its outputs.

use serde::{Deserialize, Serialize};

use crate::{
    Action, Aspect, Decimal, Error, Framing, Input, InputType, Notation, Output, Quantity,
    Sequence, input::Feature, notation::is_default,
};

/// How a row becomes the network's inputs, and what its outputs mean.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "Stored")]
pub struct Coding {
    /// The values of a row, in order.
    pub inputs: Vec<Input>,
    /// The meaning of the outputs.
    pub output: Output,
    /// How the training table was written.
    #[serde(skip_serializing_if = "is_default")]
    pub notation: Notation,
    /// For a model of a log.
    #[serde(skip_serializing_if = "is_default")]
    pub sequence: Option<Sequence>,
}

/// A coding of any format, in a model's file or in a checkpoint.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    inputs: Vec<Input>,
    output: Output,
    #[serde(default)]
    notation: Notation,
    #[serde(default)]
    sequence: Option<Sequence>,
    /// Format 1 had this and `decimal_comma` in place of a notation.
    #[serde(default)]
    missing: Vec<String>,
    #[serde(default)]
    decimal_comma: bool,
}

impl From<Stored> for Coding {
    fn from(
        Stored { inputs, output, mut notation, sequence, missing, decimal_comma }: Stored,
    ) -> Self {
        notation.missing.extend(missing);
        if decimal_comma {
            let numbers = inputs.iter().filter(|input| matches!(input.kind, InputType::Number(_)));
            let targets = output.quantities();
            for name in numbers.map(|it| &it.name).chain(targets.iter().map(|it| &it.name)) {
                notation.styles.entry(name.clone()).or_default().decimal = Some(Decimal::Comma);
            }
        }
        Self { inputs, output, notation, sequence }
    }
}

impl Coding {
    /// A coding that came from no file.
    pub fn new(inputs: Vec<Input>, output: Output) -> Self {
        Self { inputs, output, notation: Notation::default(), sequence: None }
    }

    /// A coding that changes nothing, with inputs `x0`, `x1`, … and outputs `y0`, `y1`, ….
    pub fn plain(inputs: usize, outputs: usize) -> Self {
        Self::named((0..inputs).map(|i| format!("x{i}")), (0..outputs).map(|i| format!("y{i}")))
    }

    /// A coding that gives names and changes no value.
    pub fn named<S: Into<String>>(
        inputs: impl IntoIterator<Item = S>,
        outputs: impl IntoIterator<Item = S>,
    ) -> Self {
        Self::new(
            inputs.into_iter().map(|name| Input::number(name, 0.0, 1.0)).collect(),
            Output::Numbers(
                outputs.into_iter().map(|name| Quantity::new(name, 0.0, 1.0)).collect(),
            ),
        )
    }

    /// How many inputs the network needs.
    pub fn width(&self) -> usize {
        self.features().count() + self.fed_back().len()
    }

    /// The targets whose measured errors are the network's last inputs.
    pub fn fed_back(&self) -> &[Quantity] {
        if self.sequence.as_ref().is_some_and(Sequence::has_feedback) {
            self.output.quantities()
        } else {
            &[]
        }
    }

    /// The numbers that stand for no measurement of a target: its own, and the table's.
    pub fn unmeasured(&self, target: &Quantity) -> Vec<f64> {
        let own =
            self.notation.styles.get(&target.name).into_iter().flat_map(|it| it.sentinels.clone());
        own.chain(self.notation.missing_numbers()).filter(|it| it.is_finite()).collect()
    }

    /// How it classifies signals, if it does.
    pub fn framing(&self) -> Option<&Framing> {
        self.sequence.as_ref()?.framing.as_ref()
    }

    /// By how much a class must lead the last one to replace it. A threshold rules that out.
    pub(crate) fn hysteresis(&self) -> Option<f64> {
        let is_free = matches!(&self.output, Output::Classes(it) if it.threshold.is_none());
        self.framing().filter(|it| is_free && !it.whole).map(|it| it.hysteresis)
    }

    /// The name of each input of the network, such as `mass`, `sex = female` or `sex is missing`.
    pub fn feature_names(&self) -> Vec<String> {
        let features =
            self.features().map(|(index, feature)| feature.name(&self.inputs[index].name));
        features
            .chain(self.fed_back().iter().map(|it| format!("{}: last error", it.name)))
            .collect()
    }

    /// For each input of the network that is no feedback, the index in `inputs` of the value that it is made from.
    pub fn columns(&self) -> Vec<usize> {
        self.features().map(|(index, _)| index).collect()
    }

    /// Appends the network's inputs for a row to `features`.
    pub fn encode(&self, row: &[f64], features: &mut Vec<f32>) -> Result<(), Error> {
        Error::count("values in a row", self.inputs.len(), row.len())?;
        self.inputs.iter().zip(row).for_each(|(input, &value)| input.encode(value, features));
        Ok(())
    }

    /// Each input of the network, with the index of the value that it is made from.
    pub(crate) fn features(&self) -> impl Iterator<Item = (usize, Feature<'_>)> {
        let inputs = self.inputs.iter().enumerate();
        inputs.flat_map(|(index, input)| input.features().map(move |feature| (index, feature)))
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        if let Some((index, _)) = self.features().find(|(_, feature)| !feature.is_valid()) {
            return Err(Error::Coding(self.inputs[index].name.clone()));
        }
        if let Some(sequence) = &self.sequence {
            // Holding a value and feeding an error back are defined only for plain columns.
            let is_plain = |it: &Input| {
                !(it.flag_missing || it.is_looked_up())
                    && it.warp.is_none()
                    && it.aspects == [Aspect::Value]
            };
            let is_raw = |it: &Quantity| {
                *it == Quantity { seen: it.seen, ..Quantity::new(&it.name, it.shift, it.scale) }
            };
            let ticks = sequence.clock.iter().all(|it| it.period > 0.0 && it.tick > 0.0);
            let fits = match (&self.output, &sequence.framing) {
                (Output::Numbers(all), None) => all.iter().all(is_raw),
                (Output::Classes(classes), Some(it)) => {
                    classes.softmax
                        && sequence.horizon == 0
                        && (0.0..100.0).contains(&it.hysteresis)
                }
                _ => false,
            };
            if !(ticks && fits && self.inputs.iter().all(is_plain)) {
                return Err(Error::Sequence);
            }
        }
        let bad = match &self.output {
            Output::Classes(classes) => return classes.check(),
            Output::Numbers(all) => {
                all.iter().find(|it| !it.is_valid(self.inputs.len())).map(|it| &it.name[..])
            }
            Output::Actions(all) => all.iter().find(|it| !it.is_valid()).map(Action::name),
        };
        bad.map_or(Ok(()), |name| Err(Error::Coding(name.into())))
    }
}
