//! Taking each column from its cells to its values and its role.

use model::{Notation, Style};

use super::{ColumnRole, Role, groups, labels, overrides::Override, rules, scalars, serial};
use crate::{
    Column, Error, Fault, Note, Problem, Remedy, Roles, Spelling, Table,
    read::{
        Content, Field, Text,
        cell::{Scalar, is_among, is_gap},
        file::Cells,
        settle,
    },
    table::{Origin, check_target, is_weight},
};

/// A column that has been read, with its place in the file and what it was taken for.
pub(super) struct Found {
    pub(super) place: usize,
    pub(super) column: Column,
    pub(super) style: Style,
    pub(super) role: Role,
    /// Whether the user gave the role.
    pub(super) is_asked: bool,
}

/// How a column is to be read, and what to say if it is used.
pub(super) struct Guess {
    pub(super) field: Field,
    wish: Option<Override>,
    notes: Vec<Note>,
}

impl Guess {
    pub(super) fn into_style(self, column: &Column) -> Style {
        let numbers = column.values.iter().filter(|value| value.is_finite());
        let range = numbers.map(|&it| [it; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let range = range.filter(|_| column.labels().is_none());
        Style { range, ..self.field.style }
    }
}

/// Decides what columns are, and gathers the notes on those decisions.
pub(super) struct Judge<'a> {
    pub(super) spelling: &'a Spelling,
    pub(super) roles: &'a Roles,
    pub(super) notes: Vec<Note>,
}

impl Judge<'_> {
    pub(super) fn guess(
        &self,
        name: &str,
        cells: &Cells,
        wish: Option<Override>,
        is_target: bool,
    ) -> Result<Guess, Problem> {
        let (missing, mut notes) = (&self.spelling.missing, Vec::new());
        let is_gap = |cell: &str| is_gap(cell, missing) && !is_among(cell, &self.roles.not_missing);
        let kind = match wish {
            None if !is_target && labels::are_codes(cells) => None,
            None => scalars::kind(cells, is_gap),
            Some(Override::Numbers) => scalars::kind(cells, is_gap)
                .filter(|&it| it == Scalar::Time)
                .or(Some(Scalar::Number)),
            Some(Override::Weight) => Some(Scalar::Number),
            Some(_) => None,
        };
        let (content, style) = match kind {
            Some(kind) => (
                Content::Scalars(kind),
                scalars::style(name, kind, cells, self.spelling, &mut notes)?,
            ),
            None => labels::find(name, cells, missing, self.roles, is_target, &mut notes),
        };
        let mut field = Field::new(name, content, style, missing);
        field.poll(cells.iter());
        Ok(Guess { field, wish, notes })
    }

    /// Guesses at each column that is neither a target nor ignored, and settles how all are written.
    pub(super) fn guess_others(
        &self,
        text: &Text,
        wishes: &[Option<Override>],
        aims: &mut [(usize, Guess)],
    ) -> Result<Vec<(usize, Guess)>, Problem> {
        let mut others = Vec::new();
        for (place, name) in text.reader.layout.columns.iter().enumerate() {
            if wishes[place] != Some(Override::Ignore) && aims.iter().all(|aim| aim.0 != place) {
                others.push((place, self.guess(name, &text.columns[place], wishes[place], false)?));
            }
        }
        let fields = others.iter_mut().chain(aims).map(|(_, guess)| &mut guess.field);
        settle(fields, self.spelling, text.reader.layout.separator);
        Ok(others)
    }

    /// Reads those columns, and gives each its role.
    pub(super) fn assemble(
        mut self,
        mut text: Text,
        guesses: Vec<(usize, Guess)>,
        targets: Vec<Column>,
        rows: usize,
    ) -> Result<Table, Error> {
        let mut all = Vec::new();
        for (place, mut guess) in guesses {
            let column = Column::read(&text, place, &mut guess.field)?;
            // Each column's text is freed as soon as it has been read.
            let cells = std::mem::take(&mut text.columns[place]);
            let role = self.input(&column, &mut guess, rows)?;
            let fault = |value: f64| match role {
                Role::Weight if !is_weight(value) => Some(Fault::Weight),
                Role::Numbers if value.is_infinite() => Some(Fault::Not("number")),
                _ => None,
            };
            if let Some((row, fault)) =
                (0..).zip(&column.values).find_map(|(row, &it)| Some((row, fault(it)?)))
            {
                let problem = Problem::cell(&column.name, cells.get(row), fault);
                return Err(problem.at(text.places[row].line));
            }
            let is_asked = guess.wish.is_some_and(|wish| wish != Override::Labels);
            all.push(Found { place, style: guess.into_style(&column), column, role, is_asked });
        }
        serial::leave_out(&mut all, &targets, rows, &mut self.notes);
        let split =
            groups::find(&mut all, &targets, &text.reader, self.roles, rows, &mut self.notes)?;

        let layout = text.reader.layout.clone();
        let ignored =
            |name: &String| ColumnRole { name: name.clone(), role: Role::Ignored, missing: 0 };
        let mut column_roles: Vec<ColumnRole> = layout.columns.iter().map(ignored).collect();
        let (missing, layout) = (self.spelling.missing.clone(), Some(layout));
        let mut notation = Notation { missing, layout, split, ..Notation::default() };
        let (mut inputs, mut group, mut weights) = (Vec::new(), None, None);
        for Found { place, column, style, role, .. } in all {
            column_roles[place].role = role;
            column_roles[place].missing =
                column.values.iter().filter(|value| value.is_nan()).count();
            let name = column.name.clone();
            if notation.split.group.as_ref() == Some(&name) {
                group = Some(column.clone());
            }
            match role {
                Role::Group => {}
                Role::Weight => weights = Some(column),
                _ if role.is_input() => inputs.push(text.reader.find(&name).map(|_| column)?),
                _ => continue,
            }
            notation.styles.insert(name, style);
        }
        let is_other = |it: &&ColumnRole| targets.iter().all(|target| target.name != it.name);
        if inputs.is_empty() && column_roles.iter().any(|it| is_other(&it)) {
            return Err(Problem::AllLeftOut(
                column_roles.iter().filter(is_other).cloned().collect(),
            )
            .into());
        }
        let (notes, places) = (self.notes, text.places);
        let origin = Origin {
            notation,
            column_roles,
            notes,
            places,
            is_group_guessed: self.roles.group.is_none(),
            is_time_asked: self.roles.time.is_some(),
            ignores_order: self.roles.no_time_order,
            ..Origin::default()
        };
        let table = Table { group, weights, origin, ..Table::checked(inputs, targets)? };
        Ok(table.with_sentinels(&self.roles.not_missing))
    }

    /// `rows` is the number of rows that differ from each other.
    fn input(&mut self, column: &Column, guess: &mut Guess, rows: usize) -> Result<Role, Problem> {
        let role = match guess.wish {
            None | Some(Override::Labels) => rules::input_role(column, rows, &mut self.notes)?,
            Some(Override::Group) => Role::Group,
            Some(Override::Weight) => Role::Weight,
            Some(_) => rules::plain_role(column),
        };
        if role.is_input() || role == Role::Constant {
            self.notes.append(&mut guess.notes);
        }
        Ok(role)
    }

    pub(super) fn target(
        &mut self,
        text: &Text,
        place: usize,
        guess: &mut Guess,
        rows: usize,
    ) -> Result<Column, Error> {
        let mut column = Column::read(text, place, &mut guess.field)?;
        let (name, cells) = (column.name.clone(), &text.columns[place]);
        let refuse = |content| Err(Problem::BadTarget(name.clone(), content).into());
        if let Some(row) = column.values.iter().position(|value| !value.is_finite()) {
            let problem = Problem::cell(&name, cells.get(row), Fault::Not("number"));
            return Err(problem.at(text.places[row].line));
        }
        let classes = match (&column.content, guess.wish) {
            (Content::Scalars(Scalar::Date), _) => return refuse("dates"),
            (_, Some(_)) => None,
            (Content::Scalars(_), None) if self.roles.targets.len() > 1 => None,
            (Content::Scalars(_), None) => rules::numbers_are_classes(&column),
            (Content::Labels(_), None) => {
                if rules::is_free_text(&column, rows) {
                    labels::check_not_numbers(&column)?;
                    return refuse("text that hardly recurs");
                }
                None
            }
        };
        let what =
            if guess.field.style.times.is_some() { "times, in seconds" } else { "whole numbers" };
        if classes == Some(true) {
            let note = format!("The target holds {what}, taken as classes.");
            self.notes.push(Note::new(note, [Remedy::Numbers(name.clone())]));
            *guess = self.guess(&name, cells, Some(Override::Categories), true)?;
            column = Column::read(text, place, &mut guess.field)?;
        } else if classes.is_some() || guess.field.style.times.is_some() {
            let note = format!("The target holds {what}, taken as numbers.");
            self.notes.push(Note::new(note, [Remedy::Categories(name.clone())]));
        }
        check_target(&column, self.roles.targets.len())?;
        if column.values.iter().all(|&value| value == column.values[0]) {
            return Err(Problem::OneValue(name).into());
        }
        self.notes.append(&mut guess.notes);
        Ok(column)
    }
}
