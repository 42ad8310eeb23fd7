//! Finding the columns to split by: a label that rows share, and dates in order.

use std::{cmp::Reverse, collections::HashMap};

use columns::{Column, FEW, Header, Note, Remedy};
use model::{Split, Style};

use super::{found::Found, role::Role, rules};
use crate::{
    Error, Roles,
    statistics::{
        LEAST_TIMES, different,
        labels::{Relation, Relations},
        mostly_runs_one_way, sample_with_pairs,
    },
};

/// The columns to split by. A column that makes groups gets its role here, and codes become
/// categories. `rows` is the number of rows that differ from each other.
pub(super) fn find(
    all: &mut [Found],
    targets: &[Column],
    header: &mut Header,
    roles: &Roles,
    rows: usize,
) -> Result<Split, Error> {
    for id in all.iter_mut().filter(|it| is_short_list_of_ids(it)) {
        to_categories(id);
    }
    let mut time = match &roles.time {
        Some(choice) => Some(asked_time(all, header, choice)?),
        None if roles.no_time_order => None,
        None => all.iter().position(|it| it.role == Role::Dates && is_in_order(&it.column)),
    };
    let spans_time = |all: &[Found], time: Option<usize>, id: usize| {
        time.is_some_and(|time| lasts(&all[id].column, &all[time].column))
    };
    let mut group = all.iter().position(|it| it.role == Role::Group);
    if let Some(id) = group {
        time.take_if(|&mut time| roles.time.is_none() && spans_time(all, Some(time), id));
    } else if let Some((id, relation)) = shared_label(all, targets, rows) {
        let name = all[id].column.name.clone();
        let mut keep_as_input = |id: &mut Found, text: String| {
            to_categories(id);
            header.notes.push(Note::new(text, [Remedy::Group(name.clone())]));
        };
        match relation {
            Relation::Group if roles.no_group => {}
            Relation::Group if spans_time(all, time, id) => keep_as_input(
                &mut all[id],
                format!(
                    "Each {name:?} recurs through time, so the scores are for later rows of known \
                     ones, and not for new ones."
                ),
            ),
            Relation::Group => {
                group = Some(id);
                // A measurement that is the same in each visit, such as an income, stays an input.
                if rules::names_things(&all[id].column) || spacing(&all[id].column) < 1.5 {
                    all[id].role = Role::Group;
                }
            }
            _ => keep_as_input(
                &mut all[id],
                format!(
                    "Rows of one {name:?} are alike. It is taken as categories, so the scores are \
                     for known ones, and not for new ones."
                ),
            ),
        }
    }
    let name = |at: usize| all[at].column.name.clone();
    Ok(Split { group: group.map(name), time: time.map(name), ..Split::default() })
}

fn asked_time(all: &mut [Found], header: &Header, choice: &str) -> Result<usize, Error> {
    let place = header.choose(choice)?;
    let is_fit = |it: &Found| {
        let has_role = it.role.is_input() || it.role == Role::Identifier;
        it.place == place && has_role && it.column.labels().is_none()
    };
    let name = || Error::NoTime(header.layout.columns[place].clone());
    let time = all.iter().position(is_fit).ok_or_else(name)?;
    (all[time].role, all[time].is_asked) = (Role::of_input(&all[time].column), true);
    Ok(time)
}

fn is_in_order(dates: &Column) -> bool {
    mostly_runs_one_way(dates, &dates.rows()) && dates.distinct().len() >= LEAST_TIMES
}

/// The column of many labels or codes that relates the rows most. A name that says so comes first,
/// then text, and then the largest groups.
fn shared_label(all: &[Found], targets: &[Column], rows: usize) -> Option<(usize, Relation)> {
    let inputs = || all.iter().filter(|it| it.role.is_input()).map(|it| &it.column);
    let count = targets[0].values.len();
    let some = different(inputs().chain(targets), &sample_with_pairs(&targets[0].rows()));
    let relations = Relations::new(inputs(), targets, &some);

    let rank = |(index, Found { column, role, is_asked, .. }): (usize, &Found)| {
        let may_be_codes = !is_asked
            && !matches!(role, Role::Dates | Role::Times)
            && rules::all_whole(&column.values)
            && different([column], &some).len() > FEW;
        may_be_codes.then_some(())?;
        let is_named = rules::names_things(column);
        let relation = match if is_named { Relation::Group } else { relations.of(column) } {
            Relation::None => return None,
            Relation::Category if !role.is_input() => Relation::Group,
            relation => relation,
        };
        let groups = rows_by_value(column);
        let repeats = rules::rows_per_value(column, groups.len(), rows);
        let least = if relation == Relation::Group { 1.05 } else { 3.0 };
        let is_even = groups.values().all(|group| group.len() * 3 <= count);
        let kind = (!is_named, !rules::ends_in_id(&column.name), Reverse(relation));
        let form = (column.labels().is_none(), groups.len(), spacing(column) as u64);
        (repeats >= least && is_even).then_some((kind, form, index, relation))
    };
    all.iter().enumerate().filter_map(rank).min().map(|(.., index, relation)| (index, relation))
}

/// The mean distance from one value to the next, which is 1 for labels and for most codes.
fn spacing(column: &Column) -> f64 {
    let values = column.distinct();
    values
        .last()
        .zip(values.first())
        .map_or(0.0, |(last, first)| (last - first) / values.len() as f64)
}

/// Whether most rows have an ID that lasts for a good part of the whole time, as a shop's does.
/// No split can then keep both to the IDs and to the order.
fn lasts(ids: &Column, time: &Column) -> bool {
    let span = |rows: &[usize]| time.range(rows).map_or(0.0, |[first, last]| last - first);
    let whole = span(&time.rows());
    let lasting = rows_by_value(ids).into_values().filter(|rows| span(rows) > whole / 4.0);
    lasting.map(|rows| rows.len()).sum::<usize>() * 2 > ids.values.len()
}

/// Too few to split by, and no quantity either.
fn is_short_list_of_ids(Found { column, role, is_asked, .. }: &Found) -> bool {
    let are_codes = |values: Vec<f64>| values.len() <= FEW && rules::all_whole(&values);
    !is_asked
        && *role == Role::Numbers
        && rules::ends_in_id(&column.name)
        && are_codes(column.distinct())
}

fn to_categories(id: &mut Found) {
    if id.column.labels().is_none() {
        id.column.make_categories();
        id.style = Style::default();
    }
    id.role = Role::of_input(&id.column);
}

fn rows_by_value(column: &Column) -> HashMap<u64, Vec<usize>> {
    let mut groups: HashMap<u64, Vec<usize>> = HashMap::new();
    for (row, value) in column.values.iter().enumerate().filter(|(_, it)| !it.is_nan()) {
        groups.entry(value.to_bits()).or_default().push(row);
    }
    groups
}
