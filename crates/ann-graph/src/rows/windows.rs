//! Stretches of recordings that each end with a class, laid out so that 128 are stepped side by side.

use std::{cmp::Reverse, ops::Range};

use fearless_simd::{Level, dispatch};
use ndarray::{Array2, ArrayView2};

use super::{Activations, BLOCK_ROWS, Block, Loss, Rows, TrainingSet};
use crate::{
    Activation, Aggregation, Error, Evaluator, NodeId, maths::admit, memory::Memory,
    schedule::Schedule,
};

/// Peaks are looked for in one step of so many. It is prime, so that few periods can hide from it.
const PEAK_STRIDE: usize = 7;

/// Consecutive rows that a network steps through from an empty memory, and the class that it should
/// give at the last.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Window {
    /// The rows, of which there is at least one.
    pub rows: Range<usize>,
    /// The index of the class.
    pub class: usize,
}

/// Training and validation windows. A state that only feeds the classifier is one number for each
/// window, so the classifier can be trained on a [table](Self::table) of such numbers.
#[derive(Clone, Debug)]
pub struct Windows {
    /// Those of training, then of validation, and then a few that end at any moment.
    batches: [Vec<Batch>; 3],
    targets: [Rows; 2],
    /// The class of each window, training first.
    classes: Vec<usize>,
    columns: Vec<usize>,
    level: Level,
    /// The most rows that a decision may draw on.
    pub span: usize,
    /// Whether windows are whole recordings, whose start means something. Otherwise they are cut
    /// from streams, and a filter has to forget.
    pub are_whole: bool,
    /// As in [`TrainingSet::with_design_effect`].
    pub design_effect: f64,
    /// How many stretches or recordings of each class they were made from, on average.
    pub sources: f64,
}

/// Up to 128 windows, from the longest down. Each has a lane.
#[derive(Clone, Debug)]
struct Batch {
    /// For each step, a block an input.
    blocks: Vec<Block>,
    lengths: Vec<usize>,
}

impl Windows {
    /// Copies the training and the validation windows. `columns` says for each input which column of
    /// the user's table it was made from, and `smoothing` is the share of each label that is spread
    /// over all classes.
    pub fn new(
        inputs: ArrayView2<'_, f32>,
        mut parts: [Vec<Window>; 2],
        (classes, smoothing): (usize, f32),
        columns: Vec<usize>,
    ) -> Result<Self, Error> {
        Error::expect("inputs with a column", inputs.ncols().max(1), columns.len())?;
        for Window { rows, class } in parts.iter().flatten() {
            Error::expect("rows", inputs.nrows(), inputs.nrows().max(rows.end))?;
            Error::expect("rows in a window", rows.len().max(1), rows.len())?;
            Error::expect("classes", classes, classes.max(class + 1))?;
        }
        let glimpse = |at: usize| {
            let Window { rows, class } = parts[0].get(at * parts[0].len() / BLOCK_ROWS)?.clone();
            let dropped = rows.len() * (at * 79 % BLOCK_ROWS) / BLOCK_ROWS;
            Some(Window { rows: rows.start..rows.end - dropped, class })
        };
        let mut glimpses = Vec::from_iter((0..BLOCK_ROWS).filter_map(glimpse));
        for list in parts.iter_mut().chain([&mut glimpses]) {
            list.sort_by_key(|it| Reverse(it.rows.len()));
        }
        let targets = parts.each_ref().map(|list| {
            let target = |(row, class): (usize, usize)| {
                f32::from(list[row].class == class) * (1.0 - smoothing) + smoothing / classes as f32
            };
            Rows::new(Array2::from_shape_fn((list.len(), classes), target).view())
        });
        let batches = [&parts[0], &parts[1], &glimpses]
            .map(|list| list.chunks(BLOCK_ROWS).map(|it| Batch::of(inputs, it)).collect());
        let span = parts[0].first().map_or(1, |it| it.rows.len());
        let (level, are_whole, design_effect, sources) = (Level::new(), true, 1.0, f64::INFINITY);
        let classes = parts.iter().flatten().map(|it| it.class).collect();
        Ok(Self {
            batches,
            targets,
            classes,
            columns,
            level,
            span,
            are_whole,
            design_effect,
            sources,
        })
    }

    /// How little so many stretches of a stream show of how its classes vary: 1 for under three of each,
    /// and 0 from eight on.
    pub fn doubt(sources: f64) -> f32 {
        (4.0 / sources - 0.5).clamp(0.0, 1.0) as f32
    }

    /// The numbers of training and of validation windows.
    pub fn counts(&self) -> [usize; 2] {
        self.targets.each_ref().map(Rows::len)
    }

    /// The class of each window, training first.
    pub fn classes(&self) -> &[usize] {
        &self.classes
    }

    /// For each input, the column of the user's table that it was made from.
    pub fn columns(&self) -> &[usize] {
        &self.columns
    }

    /// The steps that a run through all windows computes, idle lanes included.
    pub fn computed_rows(&self) -> usize {
        self.batches[..2].iter().flatten().map(|it| it.lengths[0] * BLOCK_ROWS).sum()
    }

    /// What some live nodes are at the last step of each window, training first, with the bits of
    /// [`Evaluator::step`]. The peaks are those of the states.
    pub fn run(&self, network: &Evaluator, nodes: &[NodeId]) -> Result<Activations, Error> {
        self.step_through(&self.batches[..2], network, nodes)
    }

    /// The same at 128 moments from anywhere in the training windows.
    pub fn glimpse(&self, network: &Evaluator, nodes: &[NodeId]) -> Result<Activations, Error> {
        self.step_through(&self.batches[2..], network, nodes)
    }

    /// The mean cross-entropy on the training windows, or on the validation windows.
    pub fn loss(&self, network: &Evaluator, is_validation: bool) -> Result<f64, Error> {
        let (part, schedule) = (usize::from(is_validation), &network.schedule);
        Error::expect("outputs", self.targets[part].width, schedule.outputs)?;
        let ids = schedule.output_units().iter().map(|&unit| schedule.units[unit as usize].id);
        let found = self.step_through(&self.batches[part..=part], network, &Vec::from_iter(ids))?;
        let scores = Rows::of_columns(found.values.iter().map(|it| &it.1[..]));
        let of_band = |(scores, targets): (&[Block], &[Block])| {
            let (wanted, weights) = targets.split_at(schedule.outputs);
            let losses = Loss::CrossEntropy.of_rows(&mut scores[..wanted.len()].to_vec(), wanted);
            losses.0.iter().zip(weights[0].0).map(|(loss, it)| f64::from(loss * it)).sum::<f64>()
        };
        let total: f64 = scores.bands().zip(self.targets[part].bands()).map(of_band).sum();
        Ok(total / scores.len as f64)
    }

    /// The table that has these columns, each with a value for every window, and the windows' classes.
    pub fn table(&self, columns: &[Vec<f32>]) -> Result<TrainingSet, Error> {
        let [first, second] = self.counts();
        columns.iter().try_for_each(|it| Error::expect("rows", first + second, it.len()))?;
        let [training, validation] = [0..first, first..first + second]
            .map(|rows| Rows::of_columns(columns.iter().map(|it| &it[rows.clone()])));
        let set = TrainingSet::new(
            [&training, &self.targets[0]],
            [&validation, &self.targets[1]],
            Loss::CrossEntropy,
            (0..columns.len()).collect(),
        );
        Ok(set?.with_design_effect(self.design_effect))
    }

    fn step_through(
        &self,
        parts: &[Vec<Batch>],
        Evaluator { schedule, .. }: &Evaluator,
        nodes: &[NodeId],
    ) -> Result<Activations, Error> {
        Error::expect("inputs", self.columns.len(), schedule.inputs)?;
        let slots = nodes.iter().map(|&id| schedule.slot(id)).collect::<Result<Vec<_>, _>>()?;
        let (mut run, mut found) = (Run::new(schedule), vec![Vec::new(); nodes.len()]);
        for batch in parts.iter().flatten() {
            let first = found.first().map_or(0, Vec::len);
            found.iter_mut().for_each(|it| it.resize(first + batch.lengths.len(), 0.0));
            let mut keep = |values: &[Block], lanes: Range<usize>| {
                for (column, &slot) in found.iter_mut().zip(&slots) {
                    column[first..][lanes.clone()].copy_from_slice(&values[slot].0[lanes.clone()]);
                }
            };
            dispatch!(self.level, _ => run.through(batch, &mut keep));
        }
        let peaks = schedule.states().iter().zip(&run.peaks);
        Ok(Activations {
            values: nodes.iter().copied().zip(found).collect(),
            peaks: peaks
                .map(|(unit, it)| (unit.id, it.0.into_iter().fold(0.0, f32::max)))
                .collect(),
            losses: Vec::new(),
        })
    }
}

impl Batch {
    fn of(inputs: ArrayView2<'_, f32>, windows: &[Window]) -> Self {
        let lengths = Vec::from_iter(windows.iter().map(|it| it.rows.len()));
        let mut blocks = vec![Block::ZERO; lengths[0] * inputs.ncols()];
        for (lane, window) in windows.iter().enumerate() {
            let values = window.rows.clone().flat_map(|row| inputs.row(row));
            blocks.iter_mut().zip(values).for_each(|(block, &it)| block.0[lane] = admit(it));
        }
        Self { blocks, lengths }
    }
}

/// One network's way through batches.
struct Run<'a> {
    schedule: &'a Schedule,
    /// The units, other than states, that a later step depends on. The rest wait for a window's end.
    lasting: Vec<usize>,
    values: Vec<Block>,
    memory: Memory<Block>,
    peaks: Vec<Block>,
}

impl<'a> Run<'a> {
    fn new(schedule: &'a Schedule) -> Self {
        let (base, first_state) = (schedule.first_unit_slot(), schedule.first_state);
        let has_cycle = schedule.groups.iter().any(|it| it.cyclic);
        let mut lasts = vec![has_cycle; base + schedule.units.len()];
        for (index, &unit) in schedule.units.iter().enumerate().rev() {
            if index >= first_state || lasts[base + index] {
                schedule.links_of(unit).iter().for_each(|link| lasts[link.slot as usize] = true);
            }
        }
        Self {
            schedule,
            lasting: (0..first_state).filter(|unit| lasts[base + unit]).collect(),
            values: vec![Block::ZERO; lasts.len()],
            memory: Memory::default(),
            peaks: vec![Block::ZERO; schedule.states().len()],
        }
    }

    /// Gives `keep` all values whenever some lanes are at their last step.
    #[inline(always)]
    fn through(&mut self, batch: &Batch, keep: &mut impl FnMut(&[Block], Range<usize>)) {
        let Self { schedule, lasting, values, memory, peaks } = self;
        let (base, first_state) = (schedule.first_unit_slot(), schedule.first_state);
        values.fill(Block::ZERO);
        values[schedule.inputs] = Block([1.0; BLOCK_ROWS]);
        memory.reset(schedule, Block::ZERO);
        let all = Vec::from_iter(0..first_state);
        let mut running = batch.lengths.len();
        for (step, inputs) in (1..).zip(batch.blocks.chunks_exact(schedule.inputs)) {
            values[..inputs.len()].copy_from_slice(inputs);
            let is_end = batch.lengths[running - 1] == step;
            for &unit in if is_end { &all } else { &*lasting } {
                values[base + unit] = fire(schedule, unit, values);
            }
            if is_end {
                let left = batch.lengths.partition_point(|&it| it > step);
                keep(values, left..std::mem::replace(&mut running, left));
            }
            if is_end || step % PEAK_STRIDE == 0 {
                for (peak, value) in peaks.iter_mut().zip(&values[base + first_state..]) {
                    peak.zip(value, |peak, it| if it.abs() > peak { it.abs() } else { peak });
                }
            }
            for state in 0..peaks.len() {
                *memory.newest(state) = fire(schedule, first_state + state, values);
            }
            memory.advance(schedule, &mut values[base + first_state..]);
        }
    }
}

#[inline(always)]
fn fire(schedule: &Schedule, index: usize, values: &[Block]) -> Block {
    let (unit, mut sum) = (schedule.units[index], Block::ZERO);
    for link in schedule.links_of(unit) {
        let (source, weight) = (&values[link.slot as usize], link.weight);
        // Each arm is a loop over a known term.
        match unit.activation.aggregation() {
            it @ Aggregation::WeightedSum => sum.zip(source, |sum, x| sum + it.term(x, weight)),
            it @ Aggregation::SquaredDistance => sum.zip(source, |sum, x| sum + it.term(x, weight)),
        }
    }
    if unit.activation == Activation::Integrator {
        sum.zip(&values[schedule.first_unit_slot() + index], |sum, kept| sum + kept);
    }
    unit.activation.apply_to(&mut sum);
    sum
}
