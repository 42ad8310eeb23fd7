//! Distillation: a search for the small network that best imitates a large one.
//!
//! A teacher's answers have none of the targets' noise, and it can be asked on rows that no one has
//! measured. So its student can fill the limits without learning rows by heart.

use std::time::Instant;

use ann_graph::{
    Evaluator, Loss, Network, Rows, Sample, Score, Spec, Task, TaskError, TrainingSet, maths,
};
use ndarray::{Array2, ArrayView1, Axis};
use rand::RngExt;

use super::{bands::Member, offspring::Nursery};
use crate::{Config, Error, Evolution, Search, random::Stream, records::Cost};

/// A table of fewer rows gets synthetic ones up to this number, and no more than the second are used.
const ROWS: [usize; 2] = [4000, 16_000];
/// A synthetic row takes this share of its columns from the nearest of some random rows.
const SWAPPED: f64 = 0.3;
const NEIGHBOURS: usize = 16;
/// The share of the usual costs of structure that a student pays.
const COSTS: f64 = 0.1;
const LEAST_GAIN: f64 = 0.001;

/// A teacher's answers as a task. Its networks are only ever ranked by the guided search.
pub(super) struct Lesson(pub(super) TrainingSet, Spec);

impl Task for Lesson {
    fn spec(&self) -> Spec {
        self.1
    }

    fn score(&self, _: &mut Evaluator, _: u64) -> Result<Score, TaskError> {
        Ok(0.0.into())
    }

    fn training_set(&self) -> Option<&TrainingSet> {
        Some(&self.0)
    }
}

impl Lesson {
    pub(super) fn new(
        teacher: &Network,
        sample: &Sample,
        spec: &Spec,
        rng: &mut Stream,
    ) -> Result<Self, Error> {
        let (set, mut inputs) = (sample.set(), sample.first(ROWS[1]).inputs());
        let measured = inputs.nrows();
        for row in (0..measured).cycle().take(ROWS[0].saturating_sub(measured)) {
            let own = inputs.row(row);
            let distance = |other: &ArrayView1<f32>| {
                own.iter().zip(other).map(|(a, b)| (a - b).abs()).sum::<f32>()
            };
            let others = (0..NEIGHBOURS).map(|_| inputs.row(rng.random_range(0..measured)));
            let near = others.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(own);
            // The flags of one column go together.
            let columns = set.columns().chunk_by(|a, b| a == b);
            let swapped = columns.flat_map(|it| vec![rng.random_bool(SWAPPED); it.len()]);
            let new = ndarray::Array1::from_iter(
                swapped.enumerate().map(|(at, it)| if it { near[at] } else { own[at] }),
            );
            inputs.push_row(new.view()).ok();
        }
        let inputs = Rows::new(inputs.view());
        let mut answers = Evaluator::new(teacher).rows(&inputs)?.to_array();
        let loss = if set.loss().quantile().is_some() { Loss::SquaredError } else { set.loss() };
        for mut row in answers.axis_iter_mut(Axis(0)).filter(|_| loss != Loss::SquaredError) {
            let top =
                if loss == Loss::CrossEntropy { row.fold(f32::MIN, |a, &b| a.max(b)) } else { 0.0 };
            row.mapv_inplace(|it| maths::exp(maths::clamp(it - top, 25.0)));
            row /= if loss == Loss::CrossEntropy { row.iter().sum() } else { 1.0 };
        }
        let taught = [&inputs, &Rows::new(answers.view())];
        let none = taught.map(|it| Rows::new(Array2::zeros((0, it.width())).view()));
        let lesson = TrainingSet::new(taught, none.each_ref(), loss, set.columns().into())?;
        let spec = Spec { training_rows: Some(inputs.len()), validation: false, ..*spec };
        Ok(Self(lesson.with_directions(set.directions().into()), spec))
    }
}

impl Nursery<'_> {
    /// Searches on from a network, within this run's limits, and for about this much work.
    pub(super) fn student(
        &self,
        lesson: &Lesson,
        start: &Member,
        work: u64,
    ) -> Result<(Network, Cost), Error> {
        let (run, mut settings, mut config) =
            (self.run, *self.settings, Config::adaptive(&lesson.1));
        let training = &mut settings.training;
        for cost in [&mut training.occam, &mut training.choice_cost] {
            *cost *= COSTS;
        }
        (settings.restarts, training.least_gain) = (0, LEAST_GAIN);
        config.search = Search::Guided(settings);
        (config.max_edges, config.max_hidden_nodes) =
            (run.space.max_edges, run.space.max_hidden_nodes);
        (config.bias, config.activations) = (run.space.bias, run.space.activations.into());
        config.stop.stall = run.stop.stall.or(config.stop.stall).map(|it| it.saturating_mul(2));
        config.stop.work = Some(work as f64 / 1e9);
        config.stop.seconds =
            run.deadline.map(|it| it.saturating_duration_since(Instant::now()).as_secs_f64());
        let mut search = Evolution::new(lesson.1, config, run.task_seed(0))?;
        (search.code.footprint, search.code.later_noise) =
            (run.code.footprint.clone(), start.fit.noise);
        search.set_parallel(self.may_share);
        search.start_from(start.individual.network.clone())?;
        Ok((search.run(lesson)?.network, search.state().cost()))
    }
}
