//! Reading a file to learn from: what each of its columns is.

mod rules;
mod text;
mod typing;
mod verdict;

use std::path::Path;

use self::text::Text;
pub use self::verdict::{Role, Verdict};
use crate::{
    Column, Error, Problem, Roles, Spelling, Table,
    cell::{Notation, Scalar, Votes},
    file::{Cells, Reader},
    limits,
    table::{Content, Origin, check_target},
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
    let size = path.metadata().map_or(0, |metadata| metadata.len());
    limits::TEXT.check(usize::try_from(size).unwrap_or(usize::MAX))?;
    let mut reader = Reader::open(path, spelling, &[&roles.target])?;
    let target = reader.choose(&roles.target)?;
    let wishes = wishes(&reader, roles, target)?;
    let mut text = Text::load(&mut reader, target, spelling)?;

    let mut notes = std::mem::take(&mut reader.notes);
    let know = |index: usize| {
        let (cells, wish) = (&text.columns[index], wishes[index]);
        let survey = match wish {
            None => typing::survey(cells, &spelling.missing, None),
            Some(Wish::Numbers) => typing::survey(cells, &spelling.missing, Some(Scalar::Number)),
            Some(_) => None,
        };
        Known { name: &reader.names[index], survey, wish }
    };
    let known: Vec<Known> = (0..wishes.len()).map(know).collect();
    let notation = reader.notation(spelling, known.iter().filter_map(|it| it.survey).collect());
    if let Some((scalar, votes)) = known[target].survey {
        text.skip_gaps(target, notation.parser(known[target].name, scalar, votes));
    }
    if text.skipped > 0 {
        notes.push(format!("Rows left out for having no target: {}.", text.skipped));
    }
    let (exact, different_rows) = (roles.exact_labels, text.different_rows());
    let Text { columns, lines, .. } = text;
    let mut judge = Judge { known, notation, lines, different_rows, exact, notes };

    let (predicted, target_role) = judge.target(target, &columns[target])?;
    let (mut inputs, mut group, mut verdicts) = (Vec::new(), None, Vec::new());
    // Each column's text is freed as soon as it has been read.
    for (index, (cells, name)) in columns.into_iter().zip(&reader.names).enumerate() {
        let mut verdict = Verdict { name: name.clone(), role: target_role, missing: 0 };
        if wishes[index] == Some(Wish::Ignore) {
            verdict.role = Role::Ignored;
        } else if index != target {
            let (column, role) = judge.input(index, &cells)?;
            verdict.role = role;
            verdict.missing = column.values.iter().filter(|value| value.is_nan()).count();
            if role.is_input() {
                reader.find(name)?;
                inputs.push(column);
            } else if role == Role::Group {
                group = Some(column);
            }
        }
        verdicts.push(verdict);
    }

    let (path, missing) = (Some(path.to_owned()), spelling.missing.clone());
    let decimal_comma = judge.notation.has_decimal_commas();
    let origin = Origin { path, missing, decimal_comma, verdicts, notes: judge.notes };
    Ok(Table { group, origin, ..Table::new(inputs, predicted)? })
}

fn wishes(reader: &Reader, roles: &Roles, target: usize) -> Result<Vec<Option<Wish>>, Problem> {
    let mut wishes = vec![None; reader.names.len()];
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
                return Err(Problem::TwoRoles(reader.names[index].clone()));
            }
        }
    }
    Ok(wishes)
}

/// Turns each column's text into values and a role.
struct Judge<'a> {
    known: Vec<Known<'a>>,
    notation: Notation<'a>,
    lines: Vec<u64>,
    different_rows: usize,
    exact: bool,
    notes: Vec<String>,
}

/// What is known about a column before its values are read.
#[derive(Clone, Copy)]
struct Known<'a> {
    name: &'a str,
    survey: Survey,
    wish: Option<Wish>,
}

type Survey = Option<(Scalar, Votes)>;

impl Judge<'_> {
    fn column(
        &self,
        name: &str,
        cells: &Cells,
        survey: Survey,
    ) -> Result<(Column, Option<String>), Error> {
        let Some((scalar, votes)) = survey else {
            return Ok(typing::labels(name, cells, &self.notation.spelling.missing, self.exact));
        };
        let mut parser = self.notation.parser(name, scalar, votes);
        let parse = |(cell, &line)| parser.parse(cell).map_err(|problem| problem.at(line));
        let values = cells.iter().zip(&self.lines).map(parse).collect::<Result<_, _>>()?;
        Ok((Column { name: name.into(), content: Content::Scalars(scalar), values }, None))
    }

    fn input(&mut self, index: usize, cells: &Cells) -> Result<(Column, Role), Error> {
        let Known { name, survey, wish } = self.known[index];
        let (column, note) = self.column(name, cells, survey)?;
        if let (None, Some(cell)) = (wish, column.labels().and_then(typing::measurement)) {
            return Err(Problem::Units { column: name.into(), cell: cell.clone() }.into());
        }
        let role = match (wish, column.labels()) {
            (None, _) => rules::input_role(&column, index, self.different_rows),
            (Some(Wish::Group), _) => Role::Group,
            (_, Some(labels)) => Role::Categories(labels.len()),
            (_, None) => Role::Numbers,
        };
        if wish.is_none() && role != Role::Identifier {
            typing::check_not_numbers(&column)?;
            self.notes.extend(rules::doubt(&column, role, self.different_rows));
        }
        self.notes.extend(note.filter(|_| role.is_input() || role == Role::Constant));
        Ok((column, role))
    }

    fn target(&mut self, index: usize, cells: &Cells) -> Result<(Column, Role), Error> {
        let Known { name, survey, wish } = self.known[index];
        let refuse = |content| Err(Problem::BadTarget(name.into(), content).into());
        let (mut column, mut note) = self.column(name, cells, survey)?;
        if column.content == Content::Scalars(Scalar::Date) {
            return refuse("dates");
        }
        if let Some(row) = column.values.iter().position(|value| !value.is_finite()) {
            let (column, cell) = (name.into(), cells.get(row).into());
            return Err(Problem::Unreadable { column, cell, kind: "number" }.at(self.lines[row]));
        }
        let per_label = self.different_rows as f64 / column.labels().map_or(1, <[_]>::len) as f64;
        if wish.is_none() && rules::is_free_text(&column, per_label) {
            typing::check_not_numbers(&column)?;
            return refuse("text that hardly recurs");
        }
        if wish.is_none()
            && survey.is_some()
            && let Some(classes) = rules::numbers_are_classes(&column)
        {
            let (taken, option, other) = if classes {
                (column, note) = self.column(name, cells, None)?;
                ("classes", "--number", "numbers")
            } else {
                ("numbers", "--category", "classes")
            };
            self.notes.push(format!(
                "The target holds whole numbers, taken as {taken}; \
                 {option} {name:?} takes them as {other}."
            ));
        }
        check_target(&column)?;
        self.notes.extend(note);
        let role = column.labels().map_or(Role::TargetNumbers, |l| Role::TargetClasses(l.len()));
        Ok((column, role))
    }
}
