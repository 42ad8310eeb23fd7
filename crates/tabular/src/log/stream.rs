//! A model stepping through new rows.

use std::{collections::HashMap, io::Write, path::Path};

use columns::{Content, Expected, Field, Note, Remedy, Rows, Scalar, Spelling};
use model::{Clock, Model, Predictor, Sequence};

use super::clock::Ticker;
use crate::{
    Error, Extras, Outside, legacy,
    predict::{escape_formula, unwritten},
};

/// One row of a log.
#[derive(Clone, Copy, Debug)]
pub struct Moment<'a> {
    /// As [`Predictor::predict`] takes them.
    pub inputs: &'a [f64],
    /// By the model's clock, or NaN.
    pub time: f64,
    /// Which recording it is from. An empty one goes on with the last.
    pub recording: &'a str,
    /// Its line in the file, or its number, for errors.
    pub line: u64,
}

/// Steps a model of a log through rows. Each recording has a state of its own, which a gap empties.
pub struct Stream<'a> {
    model: &'a Model,
    sequence: &'a Sequence,
    warm_up: usize,
    tracks: HashMap<String, Track<'a>>,
    recording: String,
    values: Vec<f64>,
    gaps: u64,
}

struct Track<'a> {
    predictor: Predictor<'a>,
    ticker: Ticker<'a>,
    steps: usize,
}

impl<'a> Stream<'a> {
    /// The first `warm_up` rows of each recording are corrected by their measured targets.
    pub fn new(model: &'a Model, warm_up: usize) -> Result<Self, Error> {
        let sequence =
            model.coding().sequence.as_ref().filter(|it| warm_up == 0 || it.has_feedback());
        let (sequence, (tracks, recording, values, gaps)) =
            (sequence.ok_or(Error::NoWarmUp)?, Default::default());
        Ok(Self { model, sequence, warm_up, tracks, recording, values, gaps })
    }

    /// The predictions for the next row. `measured` is asked for its targets only in a warm-up, and only
    /// once they have been predicted.
    pub fn predict(
        &mut self,
        moment: Moment,
        measured: impl FnOnce() -> Result<Vec<f64>, Error>,
    ) -> Result<&[f64], Error> {
        if !moment.recording.is_empty() {
            moment.recording.clone_into(&mut self.recording);
        }
        let Track { predictor, ticker, steps } =
            self.tracks.entry(self.recording.clone()).or_insert_with(|| Track {
                predictor: self.model.predictor(),
                ticker: Ticker::new(self.sequence.clock.as_ref()),
                steps: 0,
            });
        let lost = ticker.advance(moment.time, moment.line)?;
        if lost.is_none() {
            predictor.reset();
            (*steps, self.gaps) = (0, self.gaps + 1);
        }
        for _ in 0..lost.unwrap_or(0) {
            predictor.predict(&vec![f64::NAN; moment.inputs.len()])?;
        }
        predictor.predict(moment.inputs)?.values.clone_into(&mut self.values);
        *steps += 1;
        if *steps <= self.warm_up {
            predictor.correct(&measured()?)?;
        }
        Ok(&self.values)
    }

    fn notes(&self) -> impl Iterator<Item = Note> {
        let gaps = (self.gaps > 0).then(|| {
            format!("Gaps in the clock, at each of which the model starts afresh: {}.", self.gaps)
                .into()
        });
        let text =
            "The model starts from an average state, so its first predictions may be far off.";
        let is_cold = self.warm_up == 0 && self.model.takes_measurements();
        gaps.into_iter()
            .chain(is_cold.then(|| Note::new(text, [Remedy::WarmUp(self.sequence.warm_up)])))
    }
}

/// As [`predict`](crate::predict), for a model of a log.
pub(crate) fn predict(
    model: &Model,
    path: &Path,
    spelling: &Spelling,
    extras: &Extras,
    out: impl Write,
) -> Result<Vec<Note>, Error> {
    let (mut stream, coding) = (Stream::new(model, extras.warm_up)?, model.coding());
    let (Sequence { clock, recording, horizon, .. }, mut notation) =
        (stream.sequence, coding.notation.clone());
    notation.missing.extend_from_slice(&spelling.missing);
    let (names, used) = (coding.output.names(), model.used_inputs());
    let unused = coding
        .inputs
        .iter()
        .enumerate()
        .filter(|(at, _)| !used.contains(at))
        .map(|(_, it)| &it.name[..]);
    let expected = Expected { unused: unused.collect(), ..legacy::expected(&notation, false) };
    let fields = coding.inputs.iter().map(|input| Field::of_input(input, &notation)).collect();
    let mut rows = Rows::open(path, spelling, expected, fields, &names)?;
    let keep = extras
        .keep
        .iter()
        .map(|name| rows.reader.header.choose(name))
        .collect::<Result<Vec<_>, _>>()?;

    // A file need not have the clock or the recordings. The targets are read cell by cell, so that nothing
    // past a warm-up can matter.
    let label = recording.as_ref().and_then(|name| rows.place(name).ok());
    let mut aside =
        |input| rows.aside(Field::of_input(input, &notation), usize::MAX, spelling).ok();
    let mut clocks =
        [clock.as_ref().map(|it| &it.column), clock.as_ref().and_then(|it| it.day.as_ref())]
            .map(|it| it.and_then(&mut aside));
    let mut targets = Vec::new();
    for name in names.iter().filter(|_| extras.warm_up > 0) {
        let style = notation.styles.get(*name).cloned().unwrap_or_default();
        let scalar = if style.times.is_some() { Scalar::Time } else { Scalar::Number };
        targets.push(rows.aside(
            Field::known(name, Content::Scalars(scalar), &notation),
            extras.warm_up,
            spelling,
        )?);
    }

    let (mut writer, stem) =
        (csv::Writer::from_writer(out), if *horizon > 0 { "forecast" } else { "prediction" });
    let kept_names =
        keep.iter().map(|&place| escape_formula(&rows.reader.header.layout.columns[place]));
    let headings = names
        .iter()
        .map(|name| if names.len() > 1 { format!("{stem}_{name}") } else { stem.into() });
    writer.write_record(kept_names.chain(headings)).map_err(unwritten)?;
    let (mut inputs, mut outside) = (Vec::new(), Outside::new(model));
    while let Some(record) = rows.next(&mut inputs)? {
        let (cells, line) = (&record.cells, record.line);
        // An empty row is no moment, but keeps its place, so that the output can be pasted beside the input.
        for _ in 0..record.empty_rows_before {
            writer.write_record(vec![""; keep.len() + names.len()]).map_err(unwritten)?;
        }
        let read = |(place, field): &mut (usize, Field)| {
            let value = field.read(cells.get(*place)).map_err(|cause| cause.at(line))?;
            Ok::<_, Error>(if field.style.sentinels.contains(&value) { f64::NAN } else { value })
        };
        let [time, day] = clocks.each_mut().map(|it| it.as_mut().map_or(Ok(f64::NAN), read));
        let (time, recording) =
            (Clock::time([time?, day?]), label.map_or("", |place| cells.get(place)));
        outside.count(&inputs);
        let values = stream.predict(Moment { inputs: &inputs, time, recording, line }, || {
            targets.iter_mut().map(read).collect()
        })?;
        let kept = keep.iter().map(|&place| escape_formula(cells.get(place)));
        writer
            .write_record(kept.chain(values.iter().map(|it| format!("{it:?}"))))
            .map_err(unwritten)?;
    }
    writer.flush().map_err(Error::Write)?;
    Ok(rows.into_notes(0).into_iter().chain(stream.notes()).chain(outside.note()).collect())
}
