//! Logs: tables whose rows are consecutive moments.
//!
//! [`Log`] reads them and cuts them into recordings, [`PreparedLog`] codes and splits those for a
//! search and evaluates what it finds, and a [`Stream`] steps a model through new rows.

mod clock;
mod evaluation;
mod prepared;
mod sheets;
mod stream;

use std::{
    collections::BTreeMap,
    ops::Range,
    path::{Path, PathBuf},
};

use columns::{Column, Note, Remedy, Scalar, Spelling, Text, Values};
use model::{Clock, Notation, Sequence};
use serde::{Deserialize, Serialize};

pub(crate) use self::stream::predict;
use self::{clock::Ticker, prepared::FEWEST_ROWS, sheets::Sheets};
pub use self::{
    evaluation::{FreeRun, LogEvaluation, LogMember},
    prepared::PreparedLog,
    stream::{Moment, Stream},
};
use crate::{ColumnRole, Error, Role, Roles, limits, table::sentinels};

/// What a user can say of a log beside the roles of its columns.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Timing {
    /// A column that says which recording a row is from.
    pub recording: Option<String>,
    /// To forecast this many rows ahead from the targets' own past too. With 0 the plant is simulated.
    pub horizon: usize,
    /// The rows at the start of a run that set a model's state and are not scored.
    pub warm_up: Option<usize>,
}

/// Recordings at one rate, with a row for every moment.
#[derive(Clone, Debug, PartialEq)]
pub struct Log {
    inputs: Vec<Column>,
    targets: Vec<Column>,
    recordings: Vec<Range<usize>>,
    /// How many of the last recordings came from a test file.
    tested: usize,
    clock: Option<Clock>,
    timing: Timing,
    notation: Notation,
    column_roles: Vec<ColumnRole>,
    notes: Vec<Note>,
}

impl Log {
    /// Reads files with the same columns. Each is at least one recording. Of the `roles`, `time`
    /// names the clock, and groups and weights have no use.
    pub fn read(
        files: &[PathBuf],
        test: Option<&Path>,
        spelling: &Spelling,
        roles: &Roles,
        timing: &Timing,
    ) -> Result<Self, Error> {
        let mut sheets = Sheets::default();
        for path in files.iter().map(PathBuf::as_path).chain(test) {
            sheets.read(path, spelling, roles)?;
        }
        let first = files.first().ok_or(Error::TooFewRows(0))?;
        Self::of(sheets, test.is_some(), roles, timing).map_err(|error| match error {
            Error::InFile { .. } => error,
            _ => error.in_file(first),
        })
    }

    /// The same for columns in memory, among which are the targets.
    pub fn of_frame(
        columns: Vec<(String, Values)>,
        spelling: &Spelling,
        roles: &Roles,
        timing: &Timing,
    ) -> Result<Self, Error> {
        let (mut text, mut sheets, mut roles) = (Text::default(), Sheets::default(), roles.clone());
        for (at, (name, values)) in columns.into_iter().enumerate() {
            roles.categories.extend(matches!(values, Values::Labels(_)).then(|| name.clone()));
            text.push(name.clone(), values, spelling)?;
            if text.columns[at].iter().len() != text.columns[0].iter().len() {
                return Err(Error::BadColumn(name));
            }
        }
        sheets.add(text, None, spelling, &roles)?;
        Self::of(sheets, false, &roles, timing)
    }

    /// What each column was taken for.
    pub fn column_roles(&self) -> &[ColumnRole] {
        &self.column_roles
    }

    fn of(
        mut sheets: Sheets,
        has_test: bool,
        roles: &Roles,
        timing: &Timing,
    ) -> Result<Self, Error> {
        limits::TARGETS.check(roles.targets.len())?;
        if sheets.lines.len() < FEWEST_ROWS {
            return Err(Error::ShortLog(sheets.lines.len(), FEWEST_ROWS));
        }
        let named = [
            (&roles.targets[..], Role::TargetNumbers),
            (roles.time.as_slice(), Role::Clock),
            (timing.recording.as_slice(), Role::Recording),
        ];
        let mut given =
            Vec::from_iter(sheets.columns.iter().map(|it| it.is_none().then_some(Role::Ignored)));
        let mut targets = Vec::new();
        for (name, role) in
            named.into_iter().flat_map(|(names, role)| names.iter().map(move |it| (it, role)))
        {
            let at = sheets.header.choose(name)?;
            if given[at].replace(role).is_some() {
                return Err(Error::TwoRoles(sheets.header.layout.columns[at].clone()));
            }
            targets.extend((role == Role::TargetNumbers).then_some(at));
        }
        let column_of = |given: &[Option<Role>], role| {
            sheets.columns[given.iter().position(|&it| it == Some(role))?].as_ref()
        };
        let label = column_of(&given, Role::Recording);
        let groups = groups(&sheets, label);
        let forced =
            roles.numbers.iter().chain(&roles.categories).map(|it| sheets.header.choose(it));
        let forced = forced.collect::<Result<Vec<_>, _>>()?;
        let all_rows = groups.concat();
        find_clocks(&sheets.columns, &all_rows, &forced, &mut given);
        let time = column_of(&given, Role::Clock);
        let is_date =
            |it: &&Column| it.holds(Scalar::Date) && it.values.iter().all(|day| day.fract() == 0.0);
        let day = time
            .filter(|it| it.holds(Scalar::Time))
            .and_then(|_| sheets.columns.iter().flatten().find(is_date));
        let clock =
            time.map(|it| clock::measure(it, day, &clock::intervals(it, &all_rows))).transpose()?;
        let when = |row: usize| {
            Clock::time([time, day].map(|it| it.map_or(f64::NAN, |it| it.values[row])))
        };
        if clock.as_ref().is_some_and(|it| it.tick > it.period) {
            let open = sheets.columns.iter().enumerate().filter(|(at, _)| !forced.contains(at));
            let mut labels = open.filter_map(|it| it.1.as_ref().filter(|it| it.labels().is_some()));
            if let Some(column) = labels.find(|it| takes_turns(it, &all_rows)) {
                return Err(Error::Interleaved(column.name.clone()));
            }
        }

        let (mut rows, mut recordings, mut tested) = (Vec::new(), Vec::new(), 0);
        for ((path, _), of_file) in sheets.files.iter().zip(&groups) {
            let before = recordings.len();
            for group in of_file {
                let times = group.iter().map(|&row| (row, when(row), sheets.lines[row]));
                cut(times, clock.as_ref(), &mut rows, &mut recordings).map_err(
                    |error| match path {
                        Some(path) => error.in_file(path),
                        None => error,
                    },
                )?;
            }
            tested = if has_test { recordings.len() - before } else { 0 };
        }
        let timing = Timing { recording: label.map(|it| it.name.clone()), ..timing.clone() };
        let mut notes = std::mem::take(&mut sheets.notes);
        notes.extend(clock.iter().map(|it| {
            describe(it, &rows, recordings.len() - all_rows.len(), roles.time.is_none())
        }));

        let (mut inputs, mut column_roles, mut kept) = (Vec::new(), Vec::new(), BTreeMap::new());
        for (at, (name, column)) in
            sheets.header.layout.columns.iter().zip(sheets.columns).enumerate()
        {
            let role = given[at].or(column.as_ref().map(input_role)).unwrap_or(Role::Ignored);
            column_roles.push(ColumnRole {
                name: name.clone(),
                role,
                missing: column.as_ref().map_or(0, Column::missing),
            });
            let Some(mut column) =
                column.filter(|_| role.is_input() || role == Role::TargetNumbers)
            else {
                continue;
            };
            if column.holds(Scalar::Number) {
                column.sentinels = sentinels::codes(&column);
                notes.extend(sentinels::confirm(&mut column, &roles.not_missing, ""));
                column.unmask();
            }
            column.values =
                rows.iter().map(|row| row.map_or(f64::NAN, |row| column.values[row])).collect();
            if role.is_input() { inputs.push(column) } else { kept.extend([(at, column)]) }
        }
        let targets = Vec::from_iter(targets.iter().filter_map(|at| kept.remove(at)));
        if timing.horizon > 0 {
            inputs.extend(targets.iter().cloned());
        } else if inputs.is_empty() {
            return Err(Error::NoDrivers);
        }
        Ok(Self {
            inputs,
            targets,
            recordings,
            tested,
            clock,
            timing,
            notation: sheets.notation,
            column_roles,
            notes,
        })
    }

    fn sequence(&self, warm_up: usize) -> Sequence {
        let Timing { recording, horizon, .. } = self.timing.clone();
        Sequence { horizon, warm_up, clock: self.clock.clone(), recording }
    }
}

/// For each file, the rows of each of its labels. Those may be interleaved, and a blank goes on with the last.
fn groups(sheets: &Sheets, labels: Option<&Column>) -> Vec<Vec<Vec<usize>>> {
    let mut start = 0;
    let of_file = |&(_, end): &(_, usize)| {
        let (mut places, mut groups, mut at) = (BTreeMap::new(), Vec::<Vec<usize>>::new(), 0);
        for row in std::mem::replace(&mut start, end)..end {
            let label = labels.map_or(0.0, |it| it.values[row]);
            if !label.is_nan() || groups.is_empty() {
                at = *places.entry(label.to_bits()).or_insert(groups.len());
                groups.resize(places.len(), Vec::new());
            }
            groups[at].push(row);
        }
        groups
    };
    sheets.files.iter().map(of_file).collect()
}

/// Of the columns that only count the time, one is the clock, and none is an input.
fn find_clocks(
    columns: &[Option<Column>],
    groups: &[Vec<usize>],
    forced: &[usize],
    roles: &mut [Option<Role>],
) {
    let mut ranked = Vec::new();
    for (at, column) in columns.iter().enumerate().filter(|(at, _)| !forced.contains(at)) {
        let Some(column) = column.as_ref().filter(|_| roles[at].is_none()) else { continue };
        let intervals = clock::intervals(column, groups);
        if clock::runs_steadily(column, &intervals) {
            // A row number shows no gaps, and a date beside a time of day few.
            let count = |is: fn(f64) -> bool| intervals.iter().filter(|&&it| is(it)).count();
            let is_counter = count(|it| it == 1.0) == intervals.len();
            ranked.push(((!column.holds(Scalar::Number), !is_counter, count(|it| it > 0.0)), at));
            roles[at] = Some(Role::Identifier);
        }
    }
    if let Some(&(_, at)) =
        ranked.iter().rev().max_by_key(|it| it.0).filter(|_| !roles.contains(&Some(Role::Clock)))
    {
        roles[at] = Some(Role::Clock);
    }
}

/// Whether a few labels change in nearly every row.
fn takes_turns(column: &Column, groups: &[Vec<usize>]) -> bool {
    let changes = clock::intervals(column, groups);
    input_role(column).is_input()
        && 10 * changes.iter().filter(|&&it| it != 0.0).count() > 9 * changes.len()
}

fn input_role(column: &Column) -> Role {
    match (column.distinct().len(), column.labels()) {
        (0, _) => Role::Empty,
        (1, _) => Role::Constant,
        (_, Some(labels)) if labels.len() > limits::CATEGORIES => Role::FreeText,
        _ if column.holds(Scalar::Date) => Role::Identifier,
        _ => Role::of_input(column),
    }
}

/// Appends one label's rows, each with its time and its line, and `None` for each that was lost.
fn cut(
    times: impl Iterator<Item = (usize, f64, u64)>,
    clock: Option<&Clock>,
    rows: &mut Vec<Option<usize>>,
    recordings: &mut Vec<Range<usize>>,
) -> Result<(), Error> {
    let (mut ticker, mut start) = (Ticker::new(clock), rows.len());
    for (row, time, line) in times {
        match ticker.advance(time, line)? {
            Some(lost) => rows.resize(rows.len() + lost, None),
            None => recordings.push(std::mem::replace(&mut start, rows.len())..rows.len()),
        }
        rows.push(Some(row));
    }
    recordings.push(start..rows.len());
    Ok(())
}

fn describe(clock: &Clock, rows: &[Option<usize>], gaps: usize, is_guessed: bool) -> Note {
    let (name, lost) = (&clock.column.name, rows.iter().filter(|it| it.is_none()).count());
    let mut text = format!("{name:?} is the clock, with a row every {}.", clock.span(clock.period));
    text.extend(
        (gaps > 0).then(|| format!(" Gaps in it, each of which starts a new recording: {gaps}.")),
    );
    text.extend((lost > 0).then(|| format!(" Lost rows, through which the inputs hold: {lost}.")));
    let may_be_input = is_guessed && clock.seconds_per_unit().is_none();
    Note::new(text, may_be_input.then(|| Remedy::Numbers(name.clone())))
}
