//! Reading a file for the first time: what each of its columns is, and how it is written.

mod labels;
mod rules;
mod scalars;
mod serial;
mod verdict;

use std::{collections::BTreeSet, path::Path};

use model::{Notation, Style};

pub(crate) use self::scalars::kind as scalar_kind;
pub use self::verdict::{Role, Verdict};
use crate::{
    Column, Error, Fault, Note, Problem, Remedy, Roles, Spelling, Table,
    error::short,
    read::{
        Content, Field, Text,
        cell::{Scalar, is_among, is_gap},
        file::{Cells, Expected, Reader},
        settle,
    },
    table::{Origin, check_target},
};

/// What the user said about a column.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Wish {
    Ignore,
    Numbers,
    Categories,
    Group,
}

impl Table {
    /// Reads a CSV, TSV or xlsx file. Rows without a value for the target are left out.
    pub fn read(path: &Path, spelling: &Spelling, roles: &Roles) -> Result<Self, Error> {
        read(path, spelling, roles).map_err(|error| error.in_file(path))
    }
}

fn read(path: &Path, spelling: &Spelling, roles: &Roles) -> Result<Table, Error> {
    let expected = Expected { names: vec![&roles.target], ..Expected::default() };
    let (mut text, (target, wishes)) = Text::load(path, spelling, &expected, |reader| {
        let target = reader.choose(&roles.target)?;
        Ok((target, wishes(reader, roles, target)?))
    })?;
    let names = text.reader.layout.columns.clone();
    let mut judge = Judge { spelling, roles, notes: std::mem::take(&mut text.reader.notes) };

    // Rows without a target go first, so that they have no say in what the inputs are.
    let mut aim = judge.guess(&names[target], &text.columns[target], wishes[target], true)?;
    let has_labels = aim.field.labels().is_some();
    let mut skipped = text.drop_rows(target, |cell| match has_labels {
        true => aim.field.read(cell).is_ok_and(f64::is_nan),
        false => is_gap(cell, &spelling.missing),
    });
    let mut inputs = Vec::new();
    for place in (0..names.len()).filter(|&at| at != target && wishes[at] != Some(Wish::Ignore)) {
        inputs
            .push((place, judge.guess(&names[place], &text.columns[place], wishes[place], false)?));
    }
    let fields = inputs.iter_mut().map(|(_, guess)| &mut guess.field).chain([&mut aim.field]);
    settle(fields, spelling, text.reader.layout.separator);
    if !has_labels && !spelling.missing.is_empty() {
        // Only now is it known whether `-999.000` is -999.
        skipped.extend(text.drop_rows(target, |cell| aim.field.read(cell).is_ok_and(f64::is_nan)));
    }
    judge.notes.extend(without_target(skipped, has_labels));

    let rows = text.different_rows();
    let (predicted, role) = judge.target(&text, target, &mut aim, rows)?;
    let ignored = |name: &String| Verdict { name: name.clone(), role: Role::Ignored, missing: 0 };
    let mut verdicts: Vec<Verdict> = names.iter().map(ignored).collect();
    verdicts[target].role = role;
    let (missing, layout) = (spelling.missing.clone(), Some(text.reader.layout.clone()));
    let mut notation = Notation { missing, layout, ..Notation::default() };
    notation.styles.insert(predicted.name.clone(), aim.into_style(&predicted));
    let (mut columns, mut group, is_alone) = (Vec::new(), None, inputs.len() == 1);
    for (place, mut guess) in inputs {
        let column = Column::read(&text, place, &mut guess.field)?;
        // Each column's text is freed as soon as it has been read.
        text.columns[place] = Cells::default();
        let role = judge.input(&column, &mut guess, place, rows, is_alone)?;
        verdicts[place].role = role;
        verdicts[place].missing = column.values.iter().filter(|value| value.is_nan()).count();
        if role.is_input() || role == Role::Group {
            notation.styles.insert(column.name.clone(), guess.into_style(&column));
        }
        if role.is_input() {
            text.reader.find(&column.name)?;
            columns.push(column);
        } else if role == Role::Group {
            group = Some(column);
        }
    }
    if columns.is_empty() && verdicts.len() > 1 {
        verdicts.remove(target);
        return Err(Problem::AllLeftOut(verdicts).into());
    }
    let (path, notes) = (Some(path.to_owned()), judge.notes);
    let origin = Origin { path, notation, coding: None, verdicts, notes };
    Ok(Table { group, origin, ..Table::new(columns, predicted)? })
}

fn wishes(reader: &Reader, roles: &Roles, target: usize) -> Result<Vec<Option<Wish>>, Problem> {
    let mut wishes = vec![None; reader.layout.columns.len()];
    for (wish, choices) in [
        (Wish::Ignore, &roles.ignore[..]),
        (Wish::Numbers, &roles.numbers),
        (Wish::Categories, &roles.categories),
        (Wish::Group, roles.group.as_slice()),
    ] {
        for choice in choices {
            let index = reader.choose(choice)?;
            let drops_target = index == target && matches!(wish, Wish::Ignore | Wish::Group);
            if drops_target || wishes[index].replace(wish).is_some_and(|other| other != wish) {
                return Err(Problem::TwoRoles(reader.layout.columns[index].clone()));
            }
        }
    }
    Ok(wishes)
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

/// How a column is to be read, and what to say if it is used.
struct Guess {
    field: Field,
    wish: Option<Wish>,
    notes: Vec<Note>,
}

impl Guess {
    fn into_style(self, column: &Column) -> Style {
        let numbers = column.values.iter().filter(|value| value.is_finite());
        let range = numbers.map(|&it| [it; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let range = range.filter(|_| column.labels().is_none());
        Style { range, ..self.field.style }
    }
}

/// Decides what columns are, and gathers the notes on those decisions.
struct Judge<'a> {
    spelling: &'a Spelling,
    roles: &'a Roles,
    notes: Vec<Note>,
}

impl Judge<'_> {
    fn guess(
        &self,
        name: &str,
        cells: &Cells,
        wish: Option<Wish>,
        is_target: bool,
    ) -> Result<Guess, Problem> {
        let (missing, mut notes) = (&self.spelling.missing, Vec::new());
        let is_gap = |cell: &str| is_gap(cell, missing) && !is_among(cell, &self.roles.not_missing);
        let kind = match wish {
            None => scalars::kind(cells, is_gap),
            Some(Wish::Numbers) => scalars::kind(cells, is_gap)
                .filter(|&it| it == Scalar::Time)
                .or(Some(Scalar::Number)),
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

    /// `rows` is the number of rows that differ from each other.
    fn input(
        &mut self,
        column: &Column,
        guess: &mut Guess,
        place: usize,
        rows: usize,
        is_alone: bool,
    ) -> Result<Role, Problem> {
        let role = match guess.wish {
            None => rules::input_role(column, place, rows, is_alone, &mut self.notes)?,
            Some(Wish::Group) => Role::Group,
            Some(_) => rules::plain_role(column),
        };
        if role.is_input() || role == Role::Constant {
            self.notes.append(&mut guess.notes);
        }
        Ok(role)
    }

    fn target(
        &mut self,
        text: &Text,
        place: usize,
        guess: &mut Guess,
        rows: usize,
    ) -> Result<(Column, Role), Error> {
        let mut column = Column::read(text, place, &mut guess.field)?;
        let (name, cells) = (column.name.clone(), &text.columns[place]);
        let refuse = |content| Err(Problem::BadTarget(name.clone(), content).into());
        if let Some(row) = column.values.iter().position(|value| !value.is_finite()) {
            let problem = Problem::cell(&name, cells.get(row), Fault::Not("number"));
            return Err(problem.at(text.lines[row]));
        }
        let classes = match (&column.content, guess.wish) {
            (Content::Scalars(Scalar::Date), _) => return refuse("dates"),
            (_, Some(_)) => None,
            (Content::Scalars(_), None) => rules::numbers_are_classes(&column),
            (Content::Labels(labels), None) => {
                if rules::is_free_text(&column, rows as f64 / labels.len() as f64) {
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
            *guess = self.guess(&name, cells, Some(Wish::Categories), true)?;
            column = Column::read(text, place, &mut guess.field)?;
        } else if classes.is_some() || guess.field.style.times.is_some() {
            let note = format!("The target holds {what}, taken as numbers.");
            self.notes.push(Note::new(note, [Remedy::Categories(name.clone())]));
        }
        check_target(&column)?;
        self.notes.append(&mut guess.notes);
        let role = column.labels().map_or(Role::TargetNumbers, |l| Role::TargetClasses(l.len()));
        Ok((column, role))
    }
}
