//! The simple models that a network has to beat. They see the same coded training rows as it does.

use ann_graph::{Loss, Network, NodeId};
use model::Model;
use tasks::Targets;

use crate::{Error, Prepared};

impl Prepared {
    /// The model that always gives the mean, or the commonest class.
    pub fn constant(&self) -> Result<Model, Error> {
        let mut network = self.blank()?;
        for (output, bias) in self.biases().into_iter().enumerate() {
            network.add_edge(network.bias(), network.output(output), bias as f32)?;
        }
        self.model_of(&network)
    }

    /// The constant model's outputs.
    fn biases(&self) -> Vec<f64> {
        let weights = ndarray::aview1(&self.parts[0].training_weights);
        match &self.splits.training.targets {
            Targets::Numbers(numbers) => {
                let columns = numbers.columns().into_iter();
                columns.map(|it| it.mapv(f64::from).dot(&weights) / weights.sum()).collect()
            }
            Targets::Classes { labels, count } => {
                // A class that no row has still needs a finite score.
                let mut totals = vec![1e-6 * weights.sum(); *count];
                labels.iter().zip(weights).for_each(|(&label, weight)| totals[label] += weight);
                totals.into_iter().map(libm::log).collect()
            }
        }
    }

    /// Ridge regression for numbers, and logistic regression for classes, with the penalty that is
    /// scikit-learn's default for both.
    pub fn linear(&self) -> Result<Model, Error> {
        self.model_of(&self.regression(&|| true)?)
    }

    /// The linear model's network, trained for as long as `go_on` allows.
    pub(super) fn regression(&self, go_on: &dyn Fn() -> bool) -> Result<Network, Error> {
        let (mut network, loss) = (self.blank()?, self.splits.suitable_loss());
        let first = match loss {
            // Of two classes, the first keeps a score of 0.
            Loss::CrossEntropy => usize::from(network.outputs() == 2),
            Loss::SquaredError => 0,
        };
        // From equal scores, Newton's first steps would overshoot for a very rare class.
        let biases = self.biases();
        for output in first..network.outputs() {
            for source in 0..network.bias().0 {
                network.add_edge(NodeId(source), network.output(output), 0.0)?;
            }
            let bias = biases[output] - if first == 1 { biases[0] } else { 0.0 };
            network.add_edge(network.bias(), network.output(output), bias as f32)?;
        }
        let rows = self.splits.training.training_set(&self.parts[0].training_weights, loss)?;
        ne0::train_with_decay(&mut network, &rows, 1.0, go_on)?;
        Ok(network)
    }
}
