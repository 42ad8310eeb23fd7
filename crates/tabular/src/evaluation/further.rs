//! A further search on all rows, where new weights are not enough to learn the latest.

use ann_graph::{Loss, Network, Task, TrainingSet};
use model::{Aspect, Coding, Input, InputType};
use tasks::{Dataset, Targets};

use super::{Bench, Portion};
use crate::{Error, Prepared, dataset::slope};

/// If the winner's weights alone leave this many times its usual squared error on the latest rows,
/// the search goes on.
const MISFIT: f64 = 2.0;
/// An input drifts if a line in time explains this share of it. A network without the time is then
/// preferred, up to this many times the squared error.
const DRIFTS: f64 = 0.7;
const AS_GOOD: f64 = 1.5;
/// The correlation from which errors carry over.
const LASTING: f64 = 0.4;

/// The caller's search for a better network on a task, which starts from the given one.
pub type FurtherSearch<'a> = &'a dyn Fn(&Dataset, &Network) -> Result<Network, ne0::Error>;

impl Bench<'_> {
    /// The network, or what a search makes of it if its wiring does not suit the `latest` rows.
    pub(super) fn grown(
        &self,
        network: Network,
        task: &Dataset,
        search: FurtherSearch,
        latest: usize,
        noise: f64,
    ) -> Result<Network, Error> {
        let times = &self.prepared.parts[0].times;
        let misfit = |errors: &[Vec<f64>]| mean_square(&errors[times.len() - latest..]);
        let before = self.errors(&network)?;
        let loss = task.training_set().map_or(Loss::SquaredError, TrainingSet::loss);
        if let Some((task, unread)) = self.prepared.without_time(loss)? {
            let mut grown = search(&task, &self.prepared.blank()?)?;
            grown.retain_edges(|edge| !unread.contains(&(edge.from.0 as usize)));
            let errors = self.errors(&grown)?;
            if mean_square(&errors) < AS_GOOD * mean_square(&before) && !carry_over(times, &errors)
            {
                return Ok(grown.pruned());
            }
        }
        if misfit(&before) <= MISFIT * noise {
            return Ok(network);
        }
        let grown = search(task, &network)?;
        let errors = self.errors(&grown)?;
        let is_better = MISFIT * misfit(&errors) < misfit(&before) && !carry_over(times, &errors);
        Ok(if is_better { grown } else { network })
    }

    /// For each training row, the errors of the outputs, or of the classes' probabilities.
    pub(super) fn errors(&self, network: &Network) -> Result<Vec<Vec<f64>>, Error> {
        let answers = self.answers(&self.prepared.model_of(network)?, Portion::Training)?;
        let error = |row: usize, at: usize| match &self.prepared.splits.training.targets {
            _ if answers.part.weights[row] == 0.0 => 0.0,
            Targets::Numbers(all) => f64::from(all[[row, at]] - answers.outputs[[row, at]]),
            Targets::Classes { labels, .. } => {
                f64::from(labels[row] == at) - answers.values[[row, at]]
            }
        };
        let of_row = |row| (0..network.outputs()).map(|at| error(row, at)).collect();
        Ok((0..answers.part.len()).map(of_row).collect())
    }
}

impl Prepared {
    /// Where an input drifts with the time, the time fits as well as it does, and is useless for
    /// later rows. This is then the task with zeros for the trend and the season, and their places.
    fn without_time(&self, loss: Loss) -> Result<Option<(Dataset, Vec<usize>)>, Error> {
        let Coding { inputs, notation, .. } = &self.coding;
        let is_time = |input: &Input| notation.split.time.as_ref() == Some(&input.name);
        let Some(time) = inputs.iter().position(is_time) else { return Ok(None) };
        let drifts = |at: usize| {
            let pairs = self.sample[time].iter().copied().zip(self.sample[at].iter().copied());
            let pairs = Vec::from_iter(pairs.filter(|(a, b)| (a + b).is_finite()));
            slope(&pairs) * slope(&Vec::from_iter(pairs.iter().map(|&(a, b)| (b, a)))) > DRIFTS
        };
        let is_number = |&at: &usize| at != time && matches!(inputs[at].kind, InputType::Number(_));
        if !(0..inputs.len()).filter(is_number).any(drifts) {
            return Ok(None);
        }
        let is_slow = |input: &Input| {
            let (aspects, is_time) = (input.feature_aspects().into_iter(), is_time(input));
            aspects.map(move |it| is_time && matches!(it, Aspect::Value | Aspect::Season))
        };
        let places = inputs.iter().flat_map(is_slow).enumerate().filter(|it| it.1);
        let (places, mut copy) = (Vec::from_iter(places.map(|it| it.0)), self.clone());
        places.iter().for_each(|&at| copy.splits.training.inputs.column_mut(at).fill(0.0));
        Ok(Some((copy.dataset(loss)?, places)))
    }
}

/// Whether errors carry over from one time to the next. With no rows held back, a network that
/// leaves such errors has only followed a series that wanders, and will forecast it worse.
fn carry_over(times: &[f64], errors: &[Vec<f64>]) -> bool {
    let mut order = Vec::from_iter(0..times.len());
    order.sort_by(|&a, &b| times[a].total_cmp(&times[b]));
    let products = order.windows(2).flat_map(|two| errors[two[0]].iter().zip(&errors[two[1]]));
    let (sum, count) = products.fold((0.0, 0.0), |(sum, count), (a, b)| (sum + a * b, count + 1.0));
    sum / count > LASTING * mean_square(errors)
}

pub(super) fn mean_square(errors: &[Vec<f64>]) -> f64 {
    errors.iter().flatten().map(|it| it * it).sum::<f64>() / errors.iter().flatten().count() as f64
}
