//! Logs: tables whose rows are consecutive moments.
//!
//! [`Log`] reads them and cuts them into recordings, [`PreparedLog`] codes and splits those for a
//! search and evaluates what it finds, [`PreparedSignals`] does so where the target holds classes, and a [`Stream`] steps a model through new rows.

mod clock;
mod coding;
mod evaluation;
mod folder;
mod prepared;
mod recordings;
mod sheets;
mod signals;
mod stepper;
mod stream;

use std::{
    collections::BTreeMap,
    ops::Range,
    path::{Path, PathBuf},
};

use columns::{CASE, CLASS, Column, Note, Remedy, Scalar, Spelling, Text, Values, quoted};
use model::{Clock, Notation, Sequence};
use serde::{Deserialize, Serialize};

pub(crate) use self::stream::predict;
pub use self::{
    evaluation::{FreeRun, LogEvaluation, LogMember},
    folder::{Entry, entries},
    prepared::PreparedLog,
    signals::{Listening, PreparedSignals, SignalEvaluation, SignalScores},
    stream::{Moment, Stream},
};
use self::{
    prepared::FEWEST_ROWS,
    recordings::{cut, groups},
    sheets::Sheets,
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
    /// For classes, how many rows a decision may draw on.
    pub window: Option<usize>,
}

/// Recordings at one rate, with a row for every moment.
#[derive(Clone, Debug, PartialEq)]
pub struct Log {
    inputs: Vec<Column>,
    targets: Vec<Column>,
    /// For classes, what keeps recordings on one side of the split.
    group: Option<Column>,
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
    /// Reads files with the same columns, or folders of such. Each is at least one recording. Without a
    /// target, the classes are the names of subfolders, or those of a `.ts` file. Of the `roles`, `time`
    /// names the clock, and weights have no use.
    pub fn read(
        files: &[PathBuf],
        test: Option<&Path>,
        spelling: &Spelling,
        roles: &Roles,
        timing: &Timing,
    ) -> Result<Self, Error> {
        let (mut sheets, mut roles, mut timing) =
            (Sheets::default(), roles.clone(), timing.clone());
        let (mut classes, mut skipped, mut tested) = (Vec::new(), Vec::new(), 0);
        for path in files.iter().map(PathBuf::as_path).chain(test) {
            let all = entries(path)?;
            // Beside folders of classes, a file is a list or a description of them.
            let has_classes = roles.targets.is_empty() && all.iter().any(|it| it.class.is_some());
            let (tables, others): (Vec<_>, Vec<_>) =
                all.into_iter().partition(|it| it.is_table && (it.class.is_some() || !has_classes));
            if tables.is_empty() {
                return Err(Error::EmptyFolder.in_file(path));
            }
            tested = if test.is_some() { tables.len() } else { 0 };
            skipped.extend(
                others
                    .iter()
                    .map(|it| it.path.strip_prefix(path).unwrap_or(path).display().to_string()),
            );
            for Entry { path, class, .. } in tables {
                sheets.read(&path, spelling, &roles)?;
                classes.push(class.ok_or(path));
            }
        }
        let text =
            format!("These are no recordings, and were passed over: {}.", quoted(&skipped, 4));
        sheets.notes.extend((!skipped.is_empty()).then(|| text.into()));
        if sheets.header.is_archive {
            timing.recording.get_or_insert(CASE.into());
            roles.targets.extend(roles.targets.is_empty().then(|| CLASS.into()));
        } else if roles.targets.is_empty() {
            let classes =
                classes.iter().map(|it| it.as_deref().map_err(|it| Error::NoTarget.in_file(it)));
            let name = sheets.add_classes(&classes.collect::<Result<Vec<_>, _>>()?, &roles);
            roles.targets.push(name);
        }
        let first = files.first().ok_or(Error::TooFewRows(0))?;
        Self::of(sheets, tested, &roles, &timing).map_err(|error| match error {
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
        Self::of(sheets, 0, &roles, timing)
    }

    /// What each column was taken for.
    pub fn column_roles(&self) -> &[ColumnRole] {
        &self.column_roles
    }

    /// Whether its target holds classes, which makes it one for [`PreparedSignals`].
    pub fn has_classes(&self) -> bool {
        self.targets[0].labels().is_some()
    }

    fn of(
        mut sheets: Sheets,
        test_files: usize,
        roles: &Roles,
        timing: &Timing,
    ) -> Result<Self, Error> {
        limits::TARGETS.check(roles.targets.len())?;
        if sheets.lines.len() < FEWEST_ROWS {
            return Err(Error::ShortLog(sheets.lines.len(), FEWEST_ROWS));
        }
        let (mut given, targets) = named_roles(&sheets, roles, timing)?;
        let mut notes = std::mem::take(&mut sheets.notes);
        let first = *targets.first().ok_or(Error::NoTarget)?;
        let mut has_classes = false;
        if let (Some(target), 1) = (&mut sheets.columns[first], targets.len()) {
            let is_number =
                roles.numbers.iter().any(|it| sheets.header.choose(it).ok() == Some(first));
            has_classes = signals::take_classes(target, is_number, roles, timing, &mut notes)?;
        }
        let column_of = |given: &[Option<Role>], role| {
            sheets.columns[given.iter().position(|&it| it == Some(role))?].as_ref()
        };
        let label = column_of(&given, Role::Recording);
        let forced =
            roles.numbers.iter().chain(&roles.categories).map(|it| sheets.header.choose(it));
        let forced = forced.collect::<Result<Vec<_>, _>>()?;
        let keys = |given: &[Option<Role>]| [column_of(given, Role::Group), label];
        let runs = groups(&sheets, keys(&given), has_classes).concat();
        find_clocks(&sheets.columns, &runs, &forced, &mut given);
        if has_classes {
            notes.extend(signals::find_tags(
                &sheets.columns,
                first,
                &runs,
                &forced,
                roles,
                &mut given,
            ));
        }
        let groups =
            groups(&sheets, keys(&given), has_classes && !given.contains(&Some(Role::Clock)));
        let all_rows = groups.concat();
        let time = column_of(&given, Role::Clock);
        let is_date =
            |it: &&Column| it.holds(Scalar::Date) && it.values.iter().all(|day| day.fract() == 0.0);
        let day = time
            .filter(|it| it.holds(Scalar::Time))
            .and_then(|_| sheets.columns.iter().flatten().find(is_date));
        let clock =
            time.map(|it| clock::measure(it, day, &clock::intervals(it, &all_rows))).transpose()?;
        let when = |row: usize| {
            Clock::time(time.map_or(f64::NAN, |it| it.values[row]), day.map(|it| it.values[row]))
        };
        if clock.as_ref().is_some_and(|it| it.tick > it.period) {
            let open = sheets.columns.iter().enumerate().filter(|(at, _)| !forced.contains(at));
            let mut labels = open.filter_map(|it| it.1.as_ref().filter(|it| it.labels().is_some()));
            if let Some(column) = labels.find(|it| takes_turns(it, &all_rows)) {
                return Err(Error::Interleaved(column.name.clone()));
            }
        }

        let (mut rows, mut recordings, mut tested) = (Vec::new(), Vec::new(), 0);
        for (at, ((path, _), of_file)) in sheets.files.iter().zip(&groups).enumerate() {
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
            tested += if at + test_files >= groups.len() { recordings.len() - before } else { 0 };
        }
        let timing = Timing { recording: label.map(|it| it.name.clone()), ..timing.clone() };
        notes.extend(clock.iter().map(|it| {
            describe(it, &rows, recordings.len() - all_rows.len(), roles.time.is_none())
        }));

        let (mut inputs, mut column_roles, mut kept) = (Vec::new(), Vec::new(), BTreeMap::new());
        for (at, (name, column)) in
            sheets.header.layout.columns.iter().zip(sheets.columns).enumerate()
        {
            let role = match column.as_ref().and_then(Column::labels) {
                Some(labels) if targets.contains(&at) => Role::TargetClasses(labels.len()),
                _ => given[at].or(column.as_ref().map(input_role)).unwrap_or(Role::Ignored),
            };
            column_roles.push(ColumnRole {
                name: name.clone(),
                role,
                missing: column.as_ref().map_or(0, Column::missing),
            });
            let Some(mut column) =
                column.filter(|_| role.is_input() || role == Role::Group || targets.contains(&at))
            else {
                continue;
            };
            if column.holds(Scalar::Number) && role != Role::Group {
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
            return Err(if has_classes { Error::NoInputs } else { Error::NoDrivers });
        }
        Ok(Self {
            inputs,
            targets,
            group: kept.into_values().next(),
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
        Sequence { horizon, warm_up, clock: self.clock.clone(), recording, framing: None }
    }
}

/// The role of each column that the user has given one, and the places of the targets.
fn named_roles(
    sheets: &Sheets,
    roles: &Roles,
    timing: &Timing,
) -> Result<(Vec<Option<Role>>, Vec<usize>), Error> {
    let named = [
        (&roles.targets[..], Role::TargetNumbers),
        (roles.time.as_slice(), Role::Clock),
        (timing.recording.as_slice(), Role::Recording),
        // Recordings stay whole anyway.
        (if roles.group == timing.recording { &[] } else { roles.group.as_slice() }, Role::Group),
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
    Ok((given, targets))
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
