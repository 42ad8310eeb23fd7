//! Finding what a random split would leak: an ID that repeats, and rows in time order.

use std::collections::HashMap;

use model::{Split, Style};

use super::{
    Role,
    judge::Found,
    rules::{self, FEW},
    serial,
};
use crate::{Column, Note, Problem, Remedy, Roles, read::file::Reader};

/// With fewer different dates, the latest could not be held back in fair shares.
const LEAST_DATES: usize = 12;

/// The columns to split by, and what would undo those that the user did not name. An ID gets its
/// role here. `rows` is the number of rows that differ from each other.
pub(super) fn find(
    all: &mut [Found],
    reader: &Reader,
    roles: &Roles,
    rows: usize,
    notes: &mut Vec<Note>,
) -> Result<(Split, Vec<Remedy>), Problem> {
    for id in all.iter_mut().filter(|it| is_short_list_of_ids(it)) {
        to_categories(id);
    }
    let mut guessed = Vec::new();
    let mut time = match &roles.time {
        Some(choice) => Some(asked_time(all, reader, choice)?),
        None if roles.no_time_order => None,
        None => all.iter().position(|it| it.role == Role::Dates && is_in_order(&it.column)),
    };
    let spans_time = |all: &[Found], time: Option<usize>, id: usize| {
        time.is_some_and(|time| lasts(&all[id].column, &all[time].column))
    };
    match all.iter().position(|it| it.role == Role::Group) {
        Some(id) if roles.time.is_none() && spans_time(all, time, id) => time = None,
        Some(_) => {}
        None => match repeating_id(all, rows).filter(|_| !roles.no_group) {
            Some(id) if spans_time(all, time, id) => notes.push(keep_as_input(&mut all[id])),
            Some(id) => {
                all[id].role = Role::Group;
                guessed.push(Remedy::NoGroup);
            }
            None => {}
        },
    }
    guessed.extend((time.is_some() && roles.time.is_none()).then_some(Remedy::NoTimeOrder));
    let group = all.iter().find(|it| it.role == Role::Group).map(|it| it.column.name.clone());
    Ok((
        Split { group, time: time.map(|at| all[at].column.name.clone()), ..Split::default() },
        guessed,
    ))
}

fn asked_time(all: &mut [Found], reader: &Reader, choice: &str) -> Result<usize, Problem> {
    let place = reader.choose(choice)?;
    let is_fit = |it: &Found| {
        let has_role = it.role.is_input() || it.role == Role::Identifier;
        it.place == place && has_role && it.column.labels().is_none()
    };
    let name = || Problem::NoTime(reader.layout.columns[place].clone());
    let time = all.iter().position(is_fit).ok_or_else(name)?;
    (all[time].role, all[time].is_asked) = (rules::plain_role(&all[time].column), true);
    Ok(time)
}

/// Whether nine in ten changes go the same way, as they also do where one series follows another.
fn is_in_order(dates: &Column) -> bool {
    let present = Vec::from_iter(dates.values.iter().filter(|it| !it.is_nan()));
    let ups = present.windows(2).filter(|pair| pair[1] > pair[0]).count();
    let downs = present.windows(2).filter(|pair| pair[1] < pair[0]).count();
    ups.max(downs) * 10 >= (ups + downs) * 9
        && present.len() * 10 >= dates.values.len() * 9
        && dates.distinct().len() >= LEAST_DATES
}

/// Of several, one whose name ends in ID comes first, and then the one with the largest groups.
fn repeating_id(all: &[Found], rows: usize) -> Option<usize> {
    let rank = |(index, Found { column, is_asked, .. }): (usize, &Found)| {
        let has_digits = |label: &String| label.contains(|c: char| c.is_ascii_digit());
        let are_codes = column.labels().is_none_or(|labels| labels.iter().all(has_digits));
        (!is_asked && !column.has_dates() && serial::names_things(&column.name, are_codes))
            .then_some(())?;
        let groups = rows_by_value(column);
        let is_id = groups.len() > FEW
            && column.values.iter().all(|it| it.is_nan() || it.fract() == 0.0)
            && rules::rows_per_value(column, groups.len(), rows) >= 1.05
            && groups.values().all(|group| group.len() * 3 <= column.values.len());
        is_id.then(|| (!serial::ends_in_id(&column.name), groups.len(), index))
    };
    all.iter().enumerate().filter_map(rank).min().map(|(.., index)| index)
}

/// Whether most rows have an ID that lasts for a good part of the whole time, as a shop's does.
/// No split can then keep both to the IDs and to the order.
fn lasts(ids: &Column, time: &Column) -> bool {
    let span = |rows: &[usize]| {
        let times = time.sorted(rows);
        times.last().zip(times.first()).map_or(0.0, |(last, first)| last - first)
    };
    let whole = span(&Vec::from_iter(0..time.values.len()));
    let lasting = rows_by_value(ids).into_values().filter(|rows| span(rows) > whole / 4.0);
    lasting.map(|rows| rows.len()).sum::<usize>() * 2 > ids.values.len()
}

/// Too few to split by, and no quantity either.
fn is_short_list_of_ids(Found { column, role, is_asked, .. }: &Found) -> bool {
    let are_codes =
        |values: Vec<f64>| values.len() <= FEW && values.iter().all(|it| it.fract() == 0.0);
    !is_asked
        && *role == Role::Numbers
        && serial::ends_in_id(&column.name)
        && are_codes(column.distinct())
}

fn to_categories(id: &mut Found) {
    let name = id.column.name.clone();
    if id.column.labels().is_none() {
        let distinct = id.column.distinct();
        let code = |&value: &f64| match value.is_nan() {
            true => value,
            false => distinct.partition_point(|&it| it < value) as f64,
        };
        let labels = distinct.iter().map(f64::to_string).collect();
        id.column = Column::categories(&name, labels, id.column.values.iter().map(code).collect());
        id.style = Style::default();
    }
    id.role = rules::plain_role(&id.column);
}

/// Later rows are about the same things as earlier ones, so it helps to know which is which.
fn keep_as_input(id: &mut Found) -> Note {
    to_categories(id);
    let name = id.column.name.clone();
    let text = format!(
        "Each {name:?} recurs through time, so the scores are for later rows of known ones, and \
         not for new ones."
    );
    Note::new(text, [Remedy::Group(name)])
}

fn rows_by_value(column: &Column) -> HashMap<u64, Vec<usize>> {
    let mut groups: HashMap<u64, Vec<usize>> = HashMap::new();
    for (row, value) in column.values.iter().enumerate().filter(|(_, it)| !it.is_nan()) {
        groups.entry(value.to_bits()).or_default().push(row);
    }
    groups
}
