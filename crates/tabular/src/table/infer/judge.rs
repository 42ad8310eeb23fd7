//! Taking each column from its cells to its values and its role.

use std::mem;

use columns::{
    Cause, Cells, Column, Fault, Field, Hint, Note, Remedy, Scalar, Spelling, Text, Wanted, settle,
    short,
};
use model::{Notation, Style};

use super::{
    found::{Found, style},
    groups,
    overrides::Override,
    role::{ColumnRole, Role},
    rules, serial,
};
use crate::{
    Error, Roles, parallel,
    table::{Origin, Table, check_target, is_weight},
};

/// Fields, each with the index of its column.
type Fields = Vec<(usize, Field)>;

/// Decides what columns are, and adds the notes on that to the text's header. Wherever it takes
/// `rows`, that is the number of rows that differ from each other.
pub(super) struct Judge<'a> {
    pub(super) text: Text,
    pub(super) wishes: Vec<Option<Override>>,
    pub(super) spelling: &'a Spelling,
    pub(super) roles: &'a Roles,
}

impl Judge<'_> {
    pub(super) fn guess(&self, place: usize, is_target: bool) -> Result<Field, Cause> {
        let wanted = self.wishes[place].map(|wish| match wish {
            Override::Numbers => Wanted::NumbersOrTimes,
            Override::Weight => Wanted::Numbers,
            _ => Wanted::Labels,
        });
        let (exact_labels, not_missing) = (self.roles.exact_labels, &self.roles.not_missing);
        self.text.guess(place, self.spelling, Hint { wanted, is_target, exact_labels, not_missing })
    }

    /// Guesses at each column that is neither a target nor ignored, and settles how all are written.
    pub(super) fn guess_others(&self, targets: &mut [(usize, Field)]) -> Result<Fields, Cause> {
        let is_other = |&place: &usize| {
            self.wishes[place] != Some(Override::Ignore) && targets.iter().all(|it| it.0 != place)
        };
        let guess = |place| Ok((place, self.guess(place, false)?));
        let others = parallel::map((0..self.wishes.len()).filter(is_other), guess);
        let mut others = others.into_iter().collect::<Result<Fields, Cause>>()?;
        let fields = others.iter_mut().chain(targets).map(|(_, field)| field);
        settle(fields, self.spelling, self.text.header.layout.separator);
        Ok(others)
    }

    /// Reads those columns, and gives each its role.
    pub(super) fn assemble(
        mut self,
        others: Fields,
        targets: Vec<Column>,
        rows: usize,
    ) -> Result<Table, Error> {
        // Each column's text is freed as soon as it has been read.
        let with_cells =
            |(place, field): (usize, _)| (place, field, mem::take(&mut self.text.columns[place]));
        let others = Vec::from_iter(others.into_iter().map(with_cells));
        let read =
            parallel::map(others, |(place, field, cells)| self.input(place, field, &cells, rows));
        let (mut all, notes): (Vec<_>, Vec<_>) = read.into_iter().collect::<Result<_, _>>()?;
        self.text.header.notes.extend(notes.into_iter().flatten());
        let (Text { mut header, places, .. }, roles) = (self.text, self.roles);
        serial::leave_out(&mut all, &targets, rows, &mut header.notes);
        let split = groups::find(&mut all, &targets, &mut header, roles, rows)?;

        let ignored =
            |name: &String| ColumnRole { name: name.clone(), role: Role::Ignored, missing: 0 };
        let mut column_roles = Vec::from_iter(header.layout.columns.iter().map(ignored));
        let (missing, layout) = (self.spelling.missing_words(), Some(header.layout.clone()));
        let mut notation = Notation { missing, layout, split, ..Notation::default() };
        let (mut inputs, mut group, mut weights) = (Vec::new(), None, None);
        for Found { place, column, style, role, .. } in all {
            (column_roles[place].role, column_roles[place].missing) = (role, column.missing());
            let name = column.name.clone();
            if notation.split.group.as_ref() == Some(&name) {
                group = Some(column.clone());
            }
            match role {
                Role::Group => {}
                Role::Weight => weights = Some(column),
                _ if role.is_input() => inputs.push(header.find(&name).map(|_| column)?),
                _ => continue,
            }
            notation.styles.insert(name, style);
        }
        let others =
            column_roles.iter().filter(|it| targets.iter().all(|target| target.name != it.name));
        let reasons = Vec::from_iter(
            others.take(20).map(|it| format!("{:?} is {}", short(&it.name), it.role)),
        );
        if inputs.is_empty() && !reasons.is_empty() {
            return Err(Error::AllLeftOut(reasons.join("; ")));
        }
        let origin = Origin {
            notation,
            column_roles,
            notes: header.notes,
            places,
            is_group_guessed: roles.group.is_none(),
            is_time_asked: roles.time.is_some(),
            ignores_order: roles.no_time_order,
            ..Origin::default()
        };
        let table = Table { group, weights, origin, ..Table::checked(inputs, targets)? };
        Ok(table.with_sentinels(&roles.not_missing))
    }

    fn input(
        &self,
        place: usize,
        mut field: Field,
        cells: &Cells,
        rows: usize,
    ) -> Result<(Found, Vec<Note>), Error> {
        let (column, mut notes) = (field.read_all(cells, &self.text.places)?, Vec::new());
        let wish = self.wishes[place].filter(|&wish| wish != Override::Labels);
        let role = match wish {
            None => rules::input_role(&column, rows, &mut notes)?,
            Some(Override::Group) => Role::Group,
            Some(Override::Weight) => Role::Weight,
            Some(_) => Role::of_input(&column),
        };
        if role.is_input() || role == Role::Constant {
            notes.append(&mut field.notes);
        }
        match role {
            Role::Weight => self.refuse(cells, &column, |it| !is_weight(it), Fault::Weight)?,
            Role::Numbers => self.refuse(cells, &column, f64::is_infinite, Fault::Not("number"))?,
            _ => {}
        }
        Ok((
            Found { place, style: style(field, &column), column, role, is_asked: wish.is_some() },
            notes,
        ))
    }

    pub(super) fn target(
        &mut self,
        place: usize,
        mut field: Field,
        rows: usize,
    ) -> Result<(Column, Style), Error> {
        let mut column = self.text.read(place, &mut field)?;
        let (name, count) = (column.name.clone(), self.roles.targets.len());
        self.refuse(
            &self.text.columns[place],
            &column,
            |it| !it.is_finite(),
            Fault::Not("number"),
        )?;
        let is_open = self.wishes[place].is_none();
        if column.holds(Scalar::Date) {
            return Err(Error::BadTarget(name, "dates"));
        } else if is_open && rules::is_free_text(&column, rows) {
            column.check_labels()?;
            return Err(Error::BadTarget(name, "text that hardly recurs"));
        }
        let may_be_classes = is_open && count == 1 && column.labels().is_none();
        let are_classes = may_be_classes.then(|| rules::numbers_are_classes(&column)).flatten();
        let has_times = field.style.times.is_some();
        let what = if has_times { "times, in seconds" } else { "whole numbers" };
        let mut say = |taken: &str, remedy| {
            let text = format!("The target holds {what}, taken as {taken}.");
            self.text.header.notes.push(Note::new(text, [remedy]));
        };
        if are_classes == Some(true) {
            say("classes", Remedy::Numbers(name.clone()));
            self.wishes[place] = Some(Override::Categories);
            field = self.guess(place, true)?;
            column = self.text.read(place, &mut field)?;
        } else if are_classes.is_some() || has_times {
            say("numbers", Remedy::Categories(name.clone()));
        }
        check_target(&column, count)?;
        if column.values.iter().all(|&value| value == column.values[0]) {
            return Err(Error::OneValue(name));
        }
        self.text.header.notes.append(&mut field.notes);
        let style = style(field, &column);
        Ok((column, style))
    }

    /// Fails at the first cell whose value is bad.
    fn refuse(
        &self,
        cells: &Cells,
        column: &Column,
        is_bad: fn(f64) -> bool,
        fault: Fault,
    ) -> Result<(), Error> {
        let Some(row) = column.values.iter().copied().position(is_bad) else { return Ok(()) };
        let cause = Cause::cell(&column.name, cells.get(row), fault);
        Err(cause.at(self.text.places[row].line).into())
    }
}
