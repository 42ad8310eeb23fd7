//! The simple models that a network has to beat. They see the same coded training rows as it does.

use ann_graph::{Activation, Network};
use model::{Mode, Model};
use tasks::{Examples, Targets};

use crate::{
    Error, Prepared,
    minimise::{dot, minimise},
};

impl Prepared {
    /// The model that always gives the mean, or the commonest class.
    pub fn constant(&self) -> Result<Model, Error> {
        self.model_of(0, &self.weights(0, &|| true))
    }

    /// Ridge regression for numbers, and multinomial logistic regression for classes, with the
    /// penalty that is scikit-learn's default for both.
    pub fn linear(&self) -> Result<Model, Error> {
        let width = self.coding.width();
        self.model_of(width, &self.weights(width, &|| true))
    }

    /// The [`linear`](Self::linear) model, or `None` if `go_on` says no before it is fitted.
    pub fn linear_while(&self, go_on: &dyn Fn() -> bool) -> Result<Option<Model>, Error> {
        let width = self.coding.width();
        let weights = self.weights(width, go_on);
        go_on().then(|| self.model_of(width, &weights)).transpose()
    }

    /// The weights of a regression on the first `width` inputs.
    fn weights(&self, width: usize, go_on: &dyn Fn() -> bool) -> Vec<f64> {
        let emphasis = &self.parts[0].emphasis;
        let mean = emphasis.iter().sum::<f64>() / emphasis.len() as f64;
        let emphasis = Vec::from_iter(emphasis.iter().map(|it| it / mean));
        let objective =
            |at: &[f64]| loss_and_gradient(&self.splits.training, &emphasis, width, at, go_on);
        minimise(objective, vec![0.0; self.coding.output.names().len() * (width + 1)])
    }

    pub(crate) fn model_of(&self, width: usize, weights: &[f64]) -> Result<Model, Error> {
        let outputs = self.coding.output.names().len();
        let build = || {
            let mut network = Network::new(self.coding.width(), outputs, Activation::Linear)?;
            for (output, weights) in weights.chunks(width + 1).enumerate() {
                for (index, &weight) in weights.iter().enumerate() {
                    let from = if index < width { network.input(index) } else { network.bias() };
                    network.add_edge(from, network.output(output), weight as f32)?;
                }
            }
            Model::new(&network, self.coding.clone(), Mode::Settle)
        };
        Ok(build()?)
    }
}

/// `weights` holds, for each output, one weight an input and then the bias. It gives `None` if
/// `go_on` says no.
fn loss_and_gradient(
    examples: &Examples,
    emphasis: &[f64],
    width: usize,
    weights: &[f64],
    go_on: &dyn Fn() -> bool,
) -> Option<(f64, Vec<f64>)> {
    let (mut loss, mut gradient) = (0.0, vec![0.0; weights.len()]);
    let (mut row, mut outputs) = (vec![1.0; width + 1], Vec::new());
    for (index, inputs) in examples.inputs.outer_iter().enumerate() {
        if index % 64 == 0 && !go_on() {
            return None;
        }
        row[..width].iter_mut().zip(inputs).for_each(|(x, &input)| *x = f64::from(input));
        outputs.clear();
        outputs.extend(weights.chunks(width + 1).map(|weights| dot(weights, &row)));
        loss += emphasis[index] * differentiate(&mut outputs, &examples.targets, index);
        for (gradient, slope) in gradient.chunks_mut(width + 1).zip(&outputs) {
            let slope = emphasis[index] * slope;
            gradient.iter_mut().zip(&row).for_each(|(sum, x)| *sum += slope * x);
        }
    }
    for index in (0..weights.len()).filter(|index| index % (width + 1) != width) {
        loss += 0.5 * weights[index] * weights[index];
        gradient[index] += weights[index];
    }
    let rows = examples.inputs.nrows() as f64;
    Some((loss / rows, gradient.into_iter().map(|sum| sum / rows).collect()))
}

/// Returns one row's loss, and replaces each output with the loss's derivative by it.
fn differentiate(outputs: &mut [f64], targets: &Targets, row: usize) -> f64 {
    match targets {
        Targets::Numbers(numbers) => {
            outputs.iter_mut().zip(numbers.row(row)).for_each(|(it, &y)| *it -= f64::from(y));
            0.5 * dot(outputs, outputs)
        }
        Targets::Classes { labels, .. } => {
            let top = outputs.iter().copied().fold(f64::MIN, f64::max);
            let behind = top - outputs[labels[row]];
            outputs.iter_mut().for_each(|output| *output = libm::exp(*output - top));
            let total: f64 = outputs.iter().sum();
            outputs.iter_mut().for_each(|odds| *odds /= total);
            outputs[labels[row]] -= 1.0;
            behind + libm::log(total)
        }
    }
}
