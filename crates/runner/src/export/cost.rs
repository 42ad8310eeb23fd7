//! How much accuracy a small precision costs.

use ann_graph::Evaluator;
use model::{Compact, Footprint, InputType, Mode, Model, Output, Part, Precision};
use rand::{RngExt, SeedableRng};
use report::number;
use tasks::Controller;

use super::saturation;
use crate::{
    Error, Problem,
    catalogue::{Loaded, LogTask, Prepared},
};

/// The points of error and the percent of RMSE that are worth a word of advice.
const MUCH_ERROR: f64 = 1.0;
const MUCH_RMSE: f64 = 10.0;
/// The same for the percent of its deviation by which a free run strays.
const MUCH_DEVIATION: f64 = 1.0;
const IN_SAMPLE: &str = " The saved model has learned those rows, so they flatter it.";
const ROWS: usize = 5000;
/// A network with memory starts afresh this often, since differences may grow without end.
const EPISODE: usize = 20;

/// A sentence on how the model in this precision compares with the full one, unless there is
/// nothing to try them on. With its run's problem, that is the test rows or an episode. Otherwise
/// it is random rows within the ranges of the inputs. Further sentences name what does not fit.
pub fn cost(
    model: &Model,
    precision: Precision,
    problem: Option<&Problem>,
) -> Result<Option<String>, Error> {
    if precision == Precision::F64 {
        return Ok(None);
    }
    let compact = &mut model.compact(precision)?;
    let mut sentences = Vec::from_iter(comparison(model, compact, precision, problem)?);
    if precision == Precision::I16 {
        let Footprint { flash, ram, .. } = model.footprint()?;
        sentences.push(format!(
            "On a Cortex-M0 it takes at most {} bytes of flash and {} of RAM, and about {} instructions for each {}.",
            number(flash as f64),
            number(ram as f64),
            number((model.instructions()?.div_ceil(10) * 10) as f64),
            if model.mode() == Mode::Step { "step" } else { "prediction" },
        ));
        sentences.extend(saturation::find(model, compact, problem.and_then(Problem::splits)));
        sentences.extend(saturation::coarse(model, compact));
    }
    Ok((!sentences.is_empty()).then(|| sentences.join(" ")))
}

fn comparison(
    model: &Model,
    compact: &mut Compact,
    precision: Precision,
    problem: Option<&Problem>,
) -> Result<Option<String>, Error> {
    let name = precision.name();
    if let Some(Loaded::Log(LogTask { prepared: Prepared::Plant(log), .. })) =
        problem.map(|it| &it.loaded)
    {
        let [full, own, apart] = log.run_beside(model, compact)?;
        let rows = if log.rows[2] > 0 { "the test rows" } else { "the log" };
        let label = if model.network().outputs() > 1 { "RMSE ÷ deviation" } else { "RMSE" };
        let advice = if 100.0 * apart > MUCH_DEVIATION {
            " That is much; use a wider precision, or a smaller model of the Pareto front."
        } else {
            ""
        };
        let caveat = if log.learns_test_rows() { IN_SAMPLE } else { "" };
        return Ok(Some(format!(
            "{label} over {rows}: {} in {name}, and {} in full.{caveat} The two outputs differ by {:.3}% of the target's deviation.{advice}",
            number(own),
            number(full),
            100.0 * apart,
        )));
    }
    let scores = problem.map(|problem| scores(problem, model, compact)).transpose()?.flatten();
    let Some((problem, [full, own])) = problem.zip(scores) else {
        let start = format!("On {} random rows within the inputs' ranges", number(ROWS as f64));
        return Ok(deviation(model, compact)?.map(|found| format!("{start}, {name} {found}.")));
    };
    let (sentence, is_much) = match (&model.coding().output, problem.reading()) {
        (_, None) => {
            let label = &problem.description().fitness_label;
            (format!("{label}: {} in {name}, and {} in full.", number(own), number(full)), false)
        }
        (Output::Classes(_), _) => {
            let rise = own - full;
            let shown = hundredths(rise);
            (
                format!(
                    "Test error: {own:.2}% in {name}, and {full:.2}% in full ({shown:+.2} points)."
                ),
                rise > MUCH_ERROR,
            )
        }
        (output, _) => {
            let label = if output.names().len() > 1 { "RMSE ÷ deviation" } else { "RMSE" };
            let rise = 100.0 * (own - full) / full.max(f64::MIN_POSITIVE);
            let (own, full, shown) = (number(own), number(full), hundredths(rise));
            (
                format!("Test {label}: {own} in {name}, and {full} in full ({shown:+.2}%)."),
                rise > MUCH_RMSE,
            )
        }
    };
    let advice = match precision {
        _ if !is_much => "",
        Precision::I16 => {
            " That is much: 16 bits hold about four digits of each value's range. Use f32, or give a skewed column a narrower range."
        }
        _ => " That is much: a float holds seven digits. Use i16 or f64.",
    };
    let is_learned = matches!(&problem.loaded, Loaded::Table(it) if it.prepared.learns_test_rows());
    Ok(Some(sentence + advice + if is_learned { IN_SAMPLE } else { "" }))
}

fn deviation(model: &Model, compact: &mut Compact) -> Result<Option<String>, Error> {
    let (coding, mut predictor) = (model.coding(), model.predictor());
    let ports =
        Vec::from_iter(compact.inputs().iter().copied().filter(|it| it.part != Part::Minute));
    let is_number = |input: usize| coding.inputs[input].kind.scaling().is_some();
    if ports.iter().any(|port| port.range == [0.0; 2] && is_number(port.input)) {
        return Ok(None);
    }
    let names = coding.output.value_names();
    let (mut row, mut squares) = (vec![0.0; coding.inputs.len()], vec![0.0; names.len()]);
    let (mut random, mut changed) = (rand_pcg::Pcg64::seed_from_u64(0), 0_u32);
    for index in 0..ROWS {
        if index % EPISODE == 0 && coding.sequence.is_none() {
            predictor.reset();
            compact.reset();
        }
        // A plant's inputs hold for a while, or it would hardly move.
        for port in ports.iter().filter(|_| coding.sequence.is_none() || index % EPISODE == 0) {
            let (share, [low, high]) = (random.random::<f64>(), port.range);
            row[port.input] = match &coding.inputs[port.input].kind {
                InputType::Categories(all) => (share * all.len() as f64).floor(),
                _ => low + share * (high - low),
            };
        }
        let (full, own) = (predictor.predict(&row)?, compact.predict(&row)?);
        changed += u32::from(full.class != own.class);
        for (total, (full, own)) in squares.iter_mut().zip(full.values.iter().zip(own.values)) {
            *total += (full - own) * (full - own);
        }
    }
    if coding.output.first_class().is_some() {
        let share = 100.0 * f64::from(changed) / ROWS as f64;
        return Ok(Some(format!("chooses otherwise than the full model in {share:.2}% of them")));
    }
    let each = names.iter().zip(squares).map(|(name, total): (_, f64)| {
        format!("{} in {name:?}", number((total / ROWS as f64).sqrt()))
    });
    Ok(Some(format!(
        "differs from the full model by an RMS of {}",
        Vec::from_iter(each).join(", ")
    )))
}

/// What a model and its compact form score: on a table's test rows, or in a built-in episode.
fn scores(
    problem: &Problem,
    model: &Model,
    compact: &mut Compact,
) -> Result<Option<[f64; 2]>, Error> {
    let full = &mut Evaluator::new(model.network());
    Ok(match &problem.loaded {
        Loaded::Ant(ant) => {
            Some([ant.play(full)?, ant.play(&mut Playing::of(compact))?].map(|it| it.fitness))
        }
        Loaded::Pole(pole) => {
            Some([pole.play(full)?, pole.play(&mut Playing::of(compact))?].map(|it| it.fitness))
        }
        Loaded::Table(table) => table.prepared.test_beside(model, compact)?,
        Loaded::Log(LogTask { prepared: Prepared::Signals(it), .. }) => {
            it.test_beside(model, compact)?
        }
        Loaded::Xor | Loaded::Data(_) | Loaded::Log(_) | Loaded::Simulator(_) => None,
    })
}

/// A compact model as the player of a built-in task.
struct Playing<'a, 'b> {
    compact: &'a mut Compact<'b>,
    outputs: Vec<f32>,
}

impl<'a, 'b> Playing<'a, 'b> {
    fn of(compact: &'a mut Compact<'b>) -> Self {
        compact.reset();
        Self { compact, outputs: Vec::new() }
    }
}

impl Controller for Playing<'_, '_> {
    fn settle(&mut self, inputs: &[f32]) -> Result<&[f32], ann_graph::Error> {
        self.step(inputs)
    }

    fn step(&mut self, inputs: &[f32]) -> Result<&[f32], ann_graph::Error> {
        let row = Vec::from_iter(inputs.iter().copied().map(f64::from));
        // The full model has played first, and would have refused a row of the wrong length.
        if let Ok(prediction) = self.compact.predict(&row) {
            self.outputs = prediction.values.iter().map(|&it| it as f32).collect();
        }
        Ok(&self.outputs)
    }
}

/// Rounded as it is printed. Adding 0 takes the sign off a negative zero.
fn hundredths(value: f64) -> f64 {
    (100.0 * value).round() / 100.0 + 0.0
}
