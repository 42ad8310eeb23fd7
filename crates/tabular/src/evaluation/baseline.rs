//! The simple models that a network has to beat. They see the same coded training rows as it does.

use ann_graph::{Loss, Network, NodeId};
use model::Model;
use ndarray::ArrayView1;
use tasks::Targets;

use crate::{Error, Prepared, dataset::own_loss};

impl Prepared {
    /// The model that always gives the mean, the quantile or the commonest class.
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
                let mean = |it: ArrayView1<f32>| it.mapv(f64::from).dot(&weights) / weights.sum();
                let of_column = |it| match self.loss.quantile() {
                    Some(level) => weighted_quantile(it, weights, level),
                    None if self.loss == Loss::Poisson => libm::log(mean(it)),
                    None => mean(it),
                };
                columns.map(of_column).collect()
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
    /// scikit-learn's default for both. Counts and quantiles get their own regression.
    pub fn linear(&self) -> Result<Model, Error> {
        self.model_of(&self.regression(&|| true)?)
    }

    /// The linear model's network, trained for as long as `go_on` allows.
    pub(super) fn regression(&self, go_on: &dyn Fn() -> bool) -> Result<Network, Error> {
        let (mut network, loss) =
            (self.blank()?, own_loss(&self.coding).unwrap_or(self.splits.suitable_loss()));
        // Of two classes, the first keeps a score of 0.
        let first = usize::from(loss == Loss::CrossEntropy && network.outputs() == 2);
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

fn weighted_quantile(values: ArrayView1<f32>, weights: ArrayView1<f64>, level: f64) -> f64 {
    let (mut rows, mut left) = (Vec::from_iter(values.iter().zip(weights)), level * weights.sum());
    rows.sort_by(|a, b| a.0.total_cmp(b.0));
    let reached = rows.iter().find(|it| {
        left -= it.1;
        left <= 0.0
    });
    reached.or(rows.last()).map_or(0.0, |it| f64::from(*it.0))
}
