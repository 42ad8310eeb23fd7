//! The files of a log as one set of typed columns.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use columns::{
    CLASS, Cause, Column, Content, Expected, Fault, Field, Header, Hint, LARGEST, Note, Reader,
    Spelling, Text, Wanted, label, settle,
};
use model::{Matching, Notation, Style};

use crate::{Error, Roles, limits};

/// The rows of all files, one after another. The first file says which columns there are.
#[derive(Default)]
pub(super) struct Sheets {
    pub(super) header: Header,
    /// One for each column of the header, or none if it is ignored.
    pub(super) columns: Vec<Option<Column>>,
    pub(super) notation: Notation,
    /// Each row's line in its file.
    pub(super) lines: Vec<u64>,
    /// Each file's path if it has one, and the row that it ends before.
    pub(super) files: Vec<(Option<PathBuf>, usize)>,
    pub(super) notes: Vec<Note>,
    /// For each column of labels, the code of each by what its spellings share.
    codes: BTreeMap<usize, BTreeMap<String, usize>>,
}

impl Sheets {
    pub(super) fn read(
        &mut self,
        path: &Path,
        spelling: &Spelling,
        roles: &Roles,
    ) -> Result<(), Error> {
        let mut read = || {
            let names = roles.targets.iter().map(String::as_str).collect();
            let reader = Reader::open(path, spelling, &Expected { names, ..Expected::default() })?;
            self.add(Text::load(reader)?, Some(path), spelling, roles)
        };
        read().map_err(|error| error.in_file(path))
    }

    pub(super) fn add(
        &mut self,
        mut text: Text,
        path: Option<&Path>,
        spelling: &Spelling,
        roles: &Roles,
    ) -> Result<(), Error> {
        let notes = std::mem::take(&mut text.header.notes);
        if self.files.is_empty() {
            self.header.layout = text.header.layout.clone();
            self.header.is_archive = text.header.is_archive;
            self.columns = Vec::from_iter(
                text.header.layout.columns.iter().map(|it| Some(Column::numbers(it, Vec::new()))),
            );
            for name in &roles.ignore {
                self.columns[self.header.choose(name)?] = None;
            }
            (self.notation.missing, self.notation.layout) =
                (spelling.missing_words(), Some(text.header.layout.clone()));
        }
        let places = |names: &[String]| {
            names.iter().map(|it| self.header.choose(it)).collect::<Result<Vec<_>, _>>()
        };
        let (mut numbers, mut labels) = (places(&roles.numbers)?, places(&roles.categories)?);
        let targets = places(&roles.targets)?;
        numbers.extend(targets.iter().filter(|_| targets.len() > 1));
        labels.extend(self.header.find(CLASS).ok().filter(|_| self.header.is_archive));
        let mut fields = Vec::new();
        for (at, column) in
            self.columns.iter().enumerate().filter_map(|(at, it)| Some((at, it.as_ref()?)))
        {
            let wanted = match (
                labels.contains(&at) || column.labels().is_some_and(|it| !it.is_empty()),
                numbers.contains(&at),
            ) {
                (true, _) => Some(Wanted::Labels),
                (_, true) => Some(Wanted::NumbersOrTimes),
                _ => None,
            };
            let place = if self.files.is_empty() { at } else { text.header.find(&column.name)? };
            let hint = Hint {
                wanted,
                is_target: targets.contains(&at),
                exact_labels: roles.exact_labels,
                not_missing: &roles.not_missing,
            };
            // A later file's doubtful cells, such as `01/02/2024`, are read as the first file's were.
            let field = if column.labels().is_none() && has_values(column) {
                let mut field = Field::known(&column.name, column.content.clone(), &self.notation);
                field.poll(text.columns[place].iter());
                field
            } else {
                text.guess(place, spelling, hint)?
            };
            fields.push((at, place, field));
        }
        settle(fields.iter_mut().map(|it| &mut it.2), spelling, text.header.layout.separator);
        limits::CELLS.check((self.lines.len() + text.places.len()) * fields.len())?;
        for (at, place, mut field) in fields {
            let (new, Some(column)) = (text.read(place, &mut field)?, &mut self.columns[at]) else {
                continue;
            };
            if let Some(row) = new.values.iter().position(|it| it.abs() > LARGEST) {
                let cause =
                    Cause::cell(&new.name, text.columns[place].get(row), Fault::Not("number"));
                return Err(cause.at(text.places[row].line).into());
            }
            let range = new.range(&new.rows()).filter(|_| new.labels().is_none());
            if !has_values(column) {
                self.notation.styles.insert(column.name.clone(), Style { range, ..field.style });
                self.notes.append(&mut field.notes);
                column.content =
                    new.labels().map_or(new.content.clone(), |_| Content::Labels(Vec::new()));
            } else if let Some(Style { range: Some([low, high]), .. }) =
                self.notation.styles.get_mut(&column.name)
                && let Some([first, last]) = range
            {
                (*low, *high) = (low.min(first), high.max(last));
            }
            append(column, new, self.codes.entry(at).or_default(), matching(roles))?;
        }
        self.lines.extend(text.places.iter().map(|it| it.line));
        self.files.push((path.map(Path::to_owned), self.lines.len()));
        for note in notes {
            self.notes.extend((!self.notes.contains(&note)).then_some(note));
        }
        Ok(())
    }

    /// Adds a column that gives all rows of each file a class, and returns its name.
    pub(super) fn add_classes(&mut self, classes: &[&str], roles: &Roles) -> String {
        let (mut labels, mut codes, mut values) = (Vec::new(), BTreeMap::new(), Vec::new());
        for (&class, &(_, end)) in classes.iter().zip(&self.files) {
            let code = *codes.entry(label::key(class, matching(roles))).or_insert(labels.len());
            labels.extend((code == labels.len()).then_some(class));
            values.resize(end, code as f64);
        }
        let name = if self.header.find(CLASS).is_ok() { "folder" } else { CLASS };
        self.columns.push(Some(Column::categories(
            name,
            labels.into_iter().map(String::from).collect(),
            values,
        )));
        self.header.layout.columns.push(name.into());
        name.into()
    }
}

fn has_values(column: &Column) -> bool {
    column.values.iter().any(|it| !it.is_nan())
}

fn matching(roles: &Roles) -> Matching {
    if roles.exact_labels { Matching::Exact } else { Matching::Digits }
}

fn append(
    column: &mut Column,
    mut new: Column,
    codes: &mut BTreeMap<String, usize>,
    matching: Matching,
) -> Result<(), Error> {
    match (&mut column.content, &new.content) {
        (Content::Labels(known), Content::Labels(labels)) => {
            // Labels that one file keeps apart stay apart.
            let before = known.len();
            let mut code = |label: &String| {
                let keys = [format!("={label}"), label::key(label, matching)];
                let found =
                    keys.iter().filter_map(|key| codes.get(key)).find(|&&it| it < before).copied();
                let code = found.unwrap_or(known.len());
                known.extend(found.is_none().then(|| label.clone()));
                keys.into_iter().for_each(|key| _ = codes.entry(key).or_insert(code));
                code as f64
            };
            let own = Vec::from_iter(labels.iter().map(&mut code));
            for value in new.values.iter_mut().filter(|it| !it.is_nan()) {
                *value = own.get(*value as usize).copied().unwrap_or(f64::NAN);
            }
        }
        (old, content) if *old == *content || new.missing() == new.values.len() => {}
        _ => return Err(Error::OtherKind(column.name.clone())),
    }
    column.values.extend(new.values);
    Ok(())
}
