//! Reading a file for the first time: what each of its columns is, and how it is written.

mod groups;
mod judge;
mod labels;
mod overrides;
mod pattern;
mod role;
mod rules;
mod scalars;
pub(crate) mod sentinels;
mod serial;

use std::{collections::BTreeSet, path::Path};

use self::judge::Judge;
pub use self::role::{ColumnRole, Role};
pub(crate) use self::scalars::kind as scalar_kind;
use crate::{
    Column, Error, Note, Remedy, Roles, Spelling, Table,
    error::short,
    read::{
        Text,
        cell::is_gap,
        file::{Expected, Reader},
    },
};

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
        Ok(reader.map_err(|error| error.in_file(path))?.layout.columns)
    }
}

fn read(path: &Path, spelling: &Spelling, roles: &Roles) -> Result<Table, Error> {
    let names = roles.targets.iter().map(String::as_str).collect();
    let expected = Expected { names, ..Expected::default() };
    let (mut text, (places, wishes)) = Text::load(path, spelling, &expected, |reader| {
        let places = roles.targets.iter().map(|target| reader.choose(target));
        let places = places.collect::<Result<Vec<_>, _>>()?;
        let wishes = overrides::wishes(reader, roles, &places)?;
        Ok((places, wishes))
    })?;
    let mut judge = Judge { spelling, roles, notes: std::mem::take(&mut text.reader.notes) };

    // Rows without a target go first, so that they have no say in what the inputs are.
    let (mut aims, mut skipped) = (Vec::new(), Vec::new());
    for &place in &places {
        let name = &text.reader.layout.columns[place];
        let mut aim = judge.guess(name, &text.columns[place], wishes[place], true)?;
        skipped.extend(text.drop_rows(place, |cell| match aim.field.labels() {
            Some(_) => aim.field.read(cell).is_ok_and(f64::is_nan),
            None => is_gap(cell, &spelling.missing),
        }));
        aims.push((place, aim));
    }
    let has_labels = aims.iter().any(|(_, aim)| aim.field.labels().is_some());
    let others = judge.guess_others(&text, &wishes, &mut aims)?;
    for (place, aim) in aims.iter_mut().filter(|_| !has_labels && !spelling.missing.is_empty()) {
        // Only now is it known whether `-999.000` is -999.
        skipped.extend(text.drop_rows(*place, |cell| aim.field.read(cell).is_ok_and(f64::is_nan)));
    }
    judge.notes.extend(without_target(skipped, has_labels));

    let (rows, mut targets, mut styles) = (text.different_rows(), Vec::new(), Vec::new());
    for (place, mut aim) in aims {
        let column = judge.target(&text, place, &mut aim, rows)?;
        styles.push((column.name.clone(), aim.into_style(&column)));
        targets.push(column);
    }
    let mut table = judge.assemble(text, others, targets, rows)?;
    table.origin.notation.styles.extend(styles);
    for (&place, target) in places.iter().zip(&table.targets) {
        table.origin.column_roles[place].role =
            target.labels().map_or(Role::TargetNumbers, |it| Role::TargetClasses(it.len()));
    }
    Ok(table)
}

/// The table whose inputs are found in this text, and whose targets are given.
pub(crate) fn with_targets(
    text: Text,
    are_labels: &[bool],
    targets: Vec<Column>,
    spelling: &Spelling,
    roles: &Roles,
) -> Result<Table, Error> {
    let judge = Judge { spelling, roles, notes: Vec::new() };
    let mut wishes = overrides::wishes(&text.reader, roles, &[])?;
    for (wish, _) in wishes.iter_mut().zip(are_labels).filter(|(_, is_labels)| **is_labels) {
        wish.get_or_insert(overrides::Override::Labels);
    }
    let others = judge.guess_others(&text, &wishes, &mut [])?;
    let rows = text.different_rows();
    judge.assemble(text, others, targets, rows)
}

/// The note on the rows that were left out, given what their cells for the target held.
pub(crate) fn without_target(cells: Vec<String>, may_be_classes: bool) -> Option<Note> {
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
