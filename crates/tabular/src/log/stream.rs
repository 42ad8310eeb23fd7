//! A model stepping through new rows.

use std::{collections::HashMap, io::Write, path::Path};

use columns::{CASE, Content, Field, Note, Remedy, Scalar, Spelling, is_missing};
use model::{Clock, Model, Prediction, Predictor, Sequence};

use super::{clock::Ticker, recordings::SHORTEST_RUN};
use crate::{
    Error, Extras, Outside,
    predict::{escape_formula, headings, open, texts, unwritten},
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
    /// The same for a classifier's group.
    pub group: &'a str,
    /// Its line in the file, or its number, for errors.
    pub line: u64,
}

/// Steps a model of a log through rows. Each recording has a state of its own, which a gap empties.
pub struct Stream<'a> {
    model: &'a Model,
    sequence: &'a Sequence,
    warm_up: usize,
    tracks: HashMap<[String; 2], Track<'a>>,
    /// The group and the recording of the last row, and how many rows in a run have had them.
    key: [String; 2],
    run: usize,
    values: Vec<f64>,
    /// The most rows of any recording.
    longest: usize,
    gaps: u64,
    /// How many recordings have begun, and the last row's place.
    begun: usize,
    place: [usize; 2],
}

struct Track<'a> {
    predictor: Predictor<'a>,
    ticker: Ticker<'a>,
    steps: usize,
    /// The number of its recording, and of its next moment in that.
    place: [usize; 2],
}

impl<'a> Stream<'a> {
    /// The first `warm_up` rows of each recording are corrected by their measured targets.
    pub fn new(model: &'a Model, warm_up: usize) -> Result<Self, Error> {
        let sequence =
            model.coding().sequence.as_ref().filter(|it| warm_up == 0 || it.has_feedback());
        let (sequence, (tracks, key, run, values, longest, gaps, begun, place)) =
            (sequence.ok_or(Error::NoWarmUp)?, Default::default());
        Ok(Self { model, sequence, warm_up, tracks, key, run, values, longest, gaps, begun, place })
    }

    /// The predictions for the next row. `measured` is asked for its targets only in a warm-up, and only
    /// once they have been predicted.
    pub fn predict(
        &mut self,
        moment: Moment,
        measured: impl FnOnce() -> Result<Vec<f64>, Error>,
    ) -> Result<Prediction<'_>, Error> {
        let named = [moment.group, moment.recording];
        if named.iter().zip(&self.key).any(|(new, old)| !new.is_empty() && new != old) {
            // As in training, a classifier's name is free again after a run.
            let recurs = self.sequence.framing.is_some() && self.sequence.clock.is_none();
            if std::mem::take(&mut self.run) >= SHORTEST_RUN && recurs {
                self.tracks.remove(&self.key);
            }
            named
                .iter()
                .zip(&mut self.key)
                .filter(|it| !it.0.is_empty())
                .for_each(|(&new, old)| new.clone_into(old));
        }
        self.run += 1;
        let Track { predictor, ticker, steps, place } =
            self.tracks.entry(self.key.clone()).or_insert_with(|| Track {
                predictor: self.model.predictor(),
                ticker: Ticker::new(self.sequence.clock.as_ref()),
                steps: 0,
                place: [0; 2],
            });
        let lost = ticker.advance(moment.time, moment.line)?;
        if lost.is_none() {
            predictor.reset();
            (*steps, self.gaps) = (0, self.gaps + 1);
        }
        if *steps == 0 {
            (*place, self.begun) = ([self.begun, 0], self.begun + 1);
        }
        self.place = [place[0], place[1] + lost.unwrap_or(0)];
        place[1] = self.place[1] + 1;
        for _ in 0..lost.unwrap_or(0) {
            predictor.predict(&vec![f64::NAN; moment.inputs.len()])?;
        }
        let Prediction { class, values } = predictor.predict(moment.inputs)?;
        values.clone_into(&mut self.values);
        *steps += 1;
        self.longest = self.longest.max(*steps);
        if *steps <= self.warm_up {
            predictor.correct(&measured()?)?;
        }
        Ok(Prediction { class, values: &self.values })
    }

    /// The number of the last row's recording, and of its moment in that. Lost rows count.
    pub fn place(&self) -> [usize; 2] {
        self.place
    }

    fn notes(&self) -> impl Iterator<Item = Note> {
        let gaps = (self.gaps > 0).then(|| {
            format!("Gaps in the clock, at each of which the model starts afresh: {}.", self.gaps)
                .into()
        });
        let text =
            "The model starts from an average state, so its first predictions may be far off.";
        let is_cold = self.warm_up == 0 && self.model.takes_measurements();
        let whole =
            self.sequence.framing.as_ref().filter(|it| it.whole && self.longest > 4 * it.window);
        let too_long = whole.map(|it| {
            let (usual, found) = (it.window, self.longest);
            format!(
                "The model classifies recordings of about {usual} rows, and one here has {found}."
            )
            .into()
        });
        gaps.into_iter()
            .chain(too_long)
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
    let (Sequence { clock, recording, horizon, framing, .. }, names) =
        (stream.sequence, coding.output.targets());
    let (mut rows, notation, keep) = open(model, path, spelling, extras)?;

    // A file need not have the clock or the recordings. The targets are read cell by cell, so that nothing
    // past a warm-up can matter.
    let is_archive = rows.reader.header.is_archive;
    let recording = if is_archive { Some(CASE) } else { recording.as_deref() };
    let keys = [framing.as_ref().and_then(|it| it.group.as_deref()), recording];
    let keys = keys.map(|name| {
        let labels = notation.styles.get(name?).map_or(&[][..], |it| &it.not_missing);
        Some((rows.place(name?).ok()?, labels))
    });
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

    let mut writer = csv::Writer::from_writer(out);
    let kept_names =
        keep.iter().map(|&place| escape_formula(&rows.reader.header.layout.columns[place]));
    let stem = if *horizon > 0 { "forecast" } else { "prediction" };
    let headings =
        headings(&coding.output).into_iter().map(|it| it.replacen("prediction", stem, 1));
    let header = Vec::from_iter(kept_names.chain(headings));
    writer.write_record(&header).map_err(unwritten)?;
    // A line of a `.ts` file is a whole recording, so a row waits until the next shows whether it was the last.
    let mut waiting = None;
    let (mut inputs, mut outside) = (Vec::new(), Outside::new(model));
    while let Some(record) = rows.next(&mut inputs)? {
        let (cells, line) = (&record.cells, record.line);
        // An empty row is no moment, but keeps its place, so that the output can be pasted beside the input.
        for _ in 0..record.empty_rows_before {
            writer.write_record(vec![""; header.len()]).map_err(unwritten)?;
        }
        let read = |(place, field): &mut (usize, Field)| {
            let value = field.read(cells.get(*place)).map_err(|cause| cause.at(line))?;
            Ok::<_, Error>(if field.style.sentinels.contains(&value) { f64::NAN } else { value })
        };
        let [time, day] = clocks.each_mut().map(|it| it.as_mut().map(read).transpose());
        let time = Clock::time(time?.unwrap_or(f64::NAN), day?);
        let key = |(place, labels): (usize, &[String])| {
            let cell = cells.get(place);
            let is_label = labels.iter().any(|it| it.eq_ignore_ascii_case(cell));
            if is_label || !is_missing(cell, &notation.missing) { cell } else { "" }
        };
        let [group, recording] = keys.map(|it| it.map_or("", key));
        outside.count(&inputs);
        let moment = Moment { inputs: &inputs, time, recording, group, line };
        let found = stream.predict(moment, || targets.iter_mut().map(read).collect())?;
        let kept = keep.iter().map(|&place| escape_formula(cells.get(place)));
        let row = Vec::from_iter(kept.chain(texts(&coding.output, found)));
        let done = match is_archive {
            true => waiting.replace((line, row)).filter(|it| it.0 != line).map(|it| it.1),
            false => Some(row),
        };
        done.into_iter().try_for_each(|row| writer.write_record(row)).map_err(unwritten)?;
    }
    waiting.into_iter().try_for_each(|(_, row)| writer.write_record(row)).map_err(unwritten)?;
    writer.flush().map_err(Error::Write)?;
    Ok(rows.into_notes(0).into_iter().chain(stream.notes()).chain(outside.note()).collect())
}
