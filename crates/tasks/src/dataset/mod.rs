//! A table of examples as a task.

mod splits;

use std::sync::OnceLock;

pub use ann_graph::Loss;
use ann_graph::{Evaluator, Goal, Rows, Score, Spec, Task, TaskError, TrainingSet};
use ndarray::Array2;

pub use self::splits::{Examples, Splits, Targets};
use crate::Error;

/// A data set laid out for the SIMD evaluator. Fitness is the loss on the training rows.
#[derive(Clone, Debug)]
pub struct Dataset {
    training: Part,
    validation: Part,
    test: Part,
    loss: Loss,
    /// For each input, the column of a table that it was made from.
    columns: Vec<usize>,
    design_effect: f64,
    directions: Vec<i8>,
    /// A second copy of the rows, made only for a search that asks for it.
    training_set: OnceLock<Option<TrainingSet>>,
}

#[derive(Clone, Debug)]
struct Part {
    inputs: Rows,
    targets: Rows,
    labels: Option<Vec<usize>>,
}

impl Dataset {
    /// Checks that the parts fit together and hold only finite values.
    pub fn new(splits: &Splits, loss: Loss) -> Result<Self, Error> {
        let training = Part::new(&splits.training, "training")?;
        let validation = Part::new(&splits.validation, "validation")?;
        let test = Part::new(&splits.test, "test")?;
        let shape =
            |part: &Part| (part.inputs.width(), part.targets.width(), part.labels.is_some());
        let problem = if training.inputs.is_empty() {
            "there are no training rows"
        } else if shape(&training) != shape(&validation) || shape(&training) != shape(&test) {
            "the training, validation and test rows differ in their columns"
        } else if loss == Loss::CrossEntropy && training.labels.is_none() {
            "cross-entropy needs classes, and these targets are numbers"
        } else if matches!(loss, Loss::Poisson | Loss::Quantile(_)) && training.labels.is_some() {
            "this loss needs numbers, and these targets are classes"
        } else if matches!(loss, Loss::Quantile(0 | 10_000..)) {
            "a quantile must lie between 0 and 1"
        } else {
            let (columns, training_set) = ((0..training.inputs.width()).collect(), OnceLock::new());
            return Ok(Self {
                training,
                validation,
                test,
                loss,
                columns,
                design_effect: 1.0,
                directions: Vec::new(),
                training_set,
            });
        };
        Err(Error::Invalid(problem.to_owned()))
    }

    /// Says for each input which column of a table it was made from, where a column gives several.
    pub fn with_columns(self, columns: Vec<usize>) -> Result<Self, Error> {
        if columns.len() != self.columns.len() {
            return Err(Error::Invalid("each input needs one column".to_owned()));
        }
        Ok(Self { columns, training_set: OnceLock::new(), ..self })
    }

    /// Gives each training, validation and test row a weight in the loss. Only their ratios matter.
    pub fn with_weights(mut self, weights: [&[f64]; 3]) -> Result<Self, Error> {
        let parts = [&mut self.training, &mut self.validation, &mut self.test];
        for (part, weights) in parts.into_iter().zip(weights) {
            part.weigh(weights)?;
        }
        Ok(Self { training_set: OnceLock::new(), ..self })
    }

    /// As [`TrainingSet::with_design_effect`]. It changes no score.
    pub fn with_design_effect(self, design_effect: f64) -> Self {
        Self { design_effect, training_set: OnceLock::new(), ..self }
    }

    /// As [`TrainingSet::with_directions`]. Only the guided search keeps to them.
    pub fn with_directions(self, directions: Vec<i8>) -> Self {
        Self { directions, training_set: OnceLock::new(), ..self }
    }

    /// The percentage of test rows put in the wrong class, if there are classes and test rows.
    pub fn test_error(&self, network: &mut Evaluator) -> Result<Option<f64>, ann_graph::Error> {
        let Some(labels) = self.test.labels.as_ref().filter(|labels| !labels.is_empty()) else {
            return Ok(None);
        };
        let outputs = network.rows(&self.test.inputs)?.to_array();
        let guesses = outputs.outer_iter().map(|row| {
            (1..row.len()).fold(0, |best, class| if row[class] > row[best] { class } else { best })
        });
        let wrong = guesses.zip(labels).filter(|(guess, label)| guess != *label).count();
        Ok(Some(100.0 * wrong as f64 / labels.len() as f64))
    }

    /// The loss on the test rows, if there are any.
    pub fn test_loss(&self, network: &mut Evaluator) -> Result<Option<f64>, ann_graph::Error> {
        self.loss_if_any(&self.test, network)
    }

    fn loss_if_any(
        &self,
        part: &Part,
        network: &mut Evaluator,
    ) -> Result<Option<f64>, ann_graph::Error> {
        (!part.inputs.is_empty()).then(|| self.loss_on(part, network)).transpose()
    }

    fn loss_on(&self, part: &Part, network: &mut Evaluator) -> Result<f64, ann_graph::Error> {
        network.rows(&part.inputs)?.loss(self.loss, &part.targets)
    }
}

impl Task for Dataset {
    fn spec(&self) -> Spec {
        let Part { inputs, targets, labels } = &self.training;
        let spec = Spec::new(inputs.width(), targets.width(), Goal::Minimise);
        Spec {
            training_rows: Some(inputs.len()),
            classes: labels.is_some(),
            repeatable: true,
            differentiable: true,
            validation: !self.validation.inputs.is_empty(),
            ..spec
        }
    }

    fn score(&self, network: &mut Evaluator, _seed: u64) -> Result<Score, TaskError> {
        Ok(self.loss_on(&self.training, network)?.into())
    }

    fn validate(&self, network: &mut Evaluator) -> Result<Option<f64>, TaskError> {
        Ok(self.loss_if_any(&self.validation, network)?)
    }

    fn training_set(&self) -> Option<&TrainingSet> {
        let [training, validation] =
            [&self.training, &self.validation].map(|it| [&it.inputs, &it.targets]);
        let make = || TrainingSet::new(training, validation, self.loss, self.columns.clone()).ok();
        let make = || Some(make()?.with_design_effect(self.design_effect));
        self.training_set
            .get_or_init(|| Some(make()?.with_directions(self.directions.clone())))
            .as_ref()
    }
}

impl Examples {
    /// These rows alone, each with a weight, laid out for derivatives.
    pub fn training_set(&self, weights: &[f64], loss: Loss) -> Result<TrainingSet, Error> {
        let mut part = Part::new(self, "training")?;
        part.weigh(weights)?;
        let rows = [&part.inputs, &part.targets];
        let none = rows.map(|it| Rows::new(Array2::zeros((0, it.width())).view()));
        let columns = (0..part.inputs.width()).collect();
        TrainingSet::new(rows, none.each_ref(), loss, columns)
            .map_err(|it| Error::Invalid(it.to_string()))
    }
}

impl Part {
    fn weigh(&mut self, weights: &[f64]) -> Result<(), Error> {
        let mean = weights.iter().sum::<f64>() / weights.len() as f64;
        let relative = Vec::from_iter(weights.iter().map(|weight| (weight / mean) as f32));
        let are_valid = weights.iter().all(|&it| it >= 0.0 && (it / mean).is_finite());
        if !are_valid || self.targets.set_weights(&relative).is_err() {
            let problem = "each row needs one weight of 0 or more, and some must be above 0";
            return Err(Error::Invalid(problem.to_owned()));
        }
        Ok(())
    }

    fn new(examples: &Examples, name: &str) -> Result<Self, Error> {
        let invalid = |problem: &str| Err(Error::Invalid(format!("the {name} rows {problem}")));
        let (targets, labels) = match &examples.targets {
            Targets::Numbers(numbers) => (numbers.clone(), None),
            Targets::Classes { labels, count } => {
                if labels.iter().any(|label| label >= count) {
                    return invalid("hold a label past the number of classes");
                }
                let one_hot = |(row, class)| f32::from(labels[row] == class);
                (Array2::from_shape_fn((labels.len(), *count), one_hot), Some(labels.clone()))
            }
        };
        if targets.nrows() != examples.inputs.nrows() {
            return invalid("do not have one target each");
        }
        if !examples.inputs.iter().chain(&targets).all(|value| value.is_finite()) {
            return invalid("hold a value that is not finite");
        }
        let (inputs, targets) = (Rows::new(examples.inputs.view()), Rows::new(targets.view()));
        Ok(Self { inputs, targets, labels })
    }
}
