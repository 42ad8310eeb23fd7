//! Reading a table for the first time: what each of its columns is for.

mod found;
mod groups;
mod judge;
mod overrides;
mod role;
mod rules;
mod serial;

use std::{collections::BTreeSet, path::Path};

use columns::{Column, Expected, Note, Reader, Remedy, Spelling, Text, Values, is_gap, short};

pub use self::role::{ColumnRole, Role};
use self::{judge::Judge, overrides::Override};
use super::Table;
use crate::{Error, Roles, limits};

impl Table {
    /// Reads a CSV, TSV or xlsx file. Rows without a value for every target are left out.
    pub fn read(path: &Path, spelling: &Spelling, roles: &Roles) -> Result<Self, Error> {
        let mut table = read(path, spelling, roles).map_err(|error| error.in_file(path))?;
        table.origin.path = Some(path.to_owned());
        Ok(table)
    }

    /// The names of a file's columns, as [`read`](Self::read) finds them.
    pub fn column_names(path: &Path, spelling: &Spelling) -> Result<Vec<String>, Error> {
        let reader = Reader::open(path, spelling, &Expected::default());
        Ok(reader.map_err(|error| Error::from(error).in_file(path))?.header.layout.columns)
    }

    /// Decides what each named column is, as [`read`](Self::read) does. The targets are given apart
    /// and in every row, so `roles` names none.
    pub fn of_frame(
        columns: Vec<(String, Values)>,
        targets: Vec<Column>,
        spelling: &Spelling,
        roles: &Roles,
    ) -> Result<Self, Error> {
        let rows = targets.first().ok_or(Error::NoTarget)?.values.len();
        limits::CELLS.check(rows * columns.len())?;
        let (mut text, mut kinds) = (Text::default(), Vec::new());
        for (at, (name, values)) in columns.into_iter().enumerate() {
            kinds.push(matches!(values, Values::Labels(_)).then_some(Override::Labels));
            text.push(name.clone(), values, spelling)?;
            if text.columns[at].iter().len() != rows {
                return Err(Error::BadColumn(name));
            }
        }
        let wishes = overrides::wishes(&text.header, roles, &[])?.into_iter().zip(kinds);
        let wishes = wishes.map(|(wish, kind)| wish.or(kind)).collect();
        let judge = Judge { text, wishes, spelling, roles };
        let (others, rows) = (judge.guess_others(&mut [])?, judge.text.different_rows());
        judge.assemble(others, targets, rows)
    }
}

fn read(path: &Path, spelling: &Spelling, roles: &Roles) -> Result<Table, Error> {
    let names = roles.targets.iter().map(String::as_str).collect();
    let reader = Reader::open(path, spelling, &Expected { names, ..Expected::default() })?;
    // The names are checked before any row is loaded, so that a mistake is reported at once.
    let places = roles.targets.iter().map(|target| reader.header.choose(target));
    let places = places.collect::<Result<Vec<_>, _>>()?;
    let wishes = overrides::wishes(&reader.header, roles, &places)?;
    let mut judge = Judge { text: Text::load(reader)?, wishes, spelling, roles };

    // Rows without a target go first, so that they have no say in what the inputs are.
    let (mut aims, mut skipped) = (Vec::new(), Vec::new());
    for &place in &places {
        let mut field = judge.guess(place, true)?;
        skipped.extend(judge.text.drop_rows(place, |cell| match field.labels() {
            Some(_) => field.read(cell).is_ok_and(f64::is_nan),
            None => is_gap(cell, &spelling.missing),
        }));
        aims.push((place, field));
    }
    let has_labels = aims.iter().any(|(_, field)| field.labels().is_some());
    let others = judge.guess_others(&mut aims)?;
    for (place, field) in aims.iter_mut().filter(|_| !has_labels && !spelling.missing.is_empty()) {
        // Only now is it known whether `-999.000` is -999.
        skipped.extend(judge.text.drop_rows(*place, |it| field.read(it).is_ok_and(f64::is_nan)));
    }
    judge.text.header.notes.extend(without_target(skipped, has_labels));

    let rows = judge.text.different_rows();
    let targets = aims.into_iter().map(|(place, field)| judge.target(place, field, rows));
    let (targets, styles): (_, Vec<_>) = targets.collect::<Result<_, _>>()?;
    let mut table = judge.assemble(others, targets, rows)?;
    for ((place, style), target) in places.into_iter().zip(styles).zip(&table.targets) {
        table.origin.notation.styles.insert(target.name.clone(), style);
        table.origin.column_roles[place].role =
            target.labels().map_or(Role::TargetNumbers, |it| Role::TargetClasses(it.len()));
    }
    Ok(table)
}

/// The note on the rows that were left out, given what their cells for the target held.
pub(super) fn without_target(cells: Vec<String>, may_be_classes: bool) -> Option<Note> {
    let words: BTreeSet<String> =
        cells.iter().filter(|it| !it.is_empty()).map(|it| short(it)).collect();
    let quoted: Vec<String> = words.iter().take(5).map(|word| format!("{word:?}")).collect();
    let such_as = if words.is_empty() {
        String::new()
    } else {
        format!(", or {} for it", quoted.join(" or "))
    };
    let text = format!("Rows left out for having no target{such_as}: {}.", cells.len());
    let remedy = words.into_iter().find(|_| may_be_classes).map(Remedy::NotMissing);
    (!cells.is_empty()).then(|| Note::new(text, remedy))
}
