//! The one way from a column's cells to its values, for every file that is read.

use model::{Input, InputType, Notation, Style};

use super::{
    cell::{Scalar, UNCALCULATED},
    labels::Labels,
    scalars::{Evidence, Scalars},
};
use crate::{Note, Problem, Spelling};

/// The code of a label that is not in the list.
pub(crate) const UNKNOWN: f64 = -1.0;

/// What a column's values are.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Content {
    Scalars(Scalar),
    /// Indices into this list, or [`UNKNOWN`].
    Labels(Vec<String>),
}

impl From<&Input> for Content {
    fn from(input: &Input) -> Self {
        match &input.kind {
            InputType::Number(_) => Self::Scalars(Scalar::Number),
            InputType::Date(_) => Self::Scalars(Scalar::Date),
            InputType::Time(_) => Self::Scalars(Scalar::Time),
            InputType::Categories(all) => {
                Self::Labels(all.iter().map(|it| it.label.clone()).collect())
            }
        }
    }
}

/// Reads the cells of one column, all in the same way.
pub(crate) struct Field {
    pub(crate) name: String,
    /// How the column is written. Reading adds what the cells show.
    pub(crate) style: Style,
    missing: Vec<String>,
    parser: Parser,
}

enum Parser {
    Scalars(Scalars),
    Labels(Labels),
}

impl Field {
    pub(crate) fn new(name: &str, content: Content, style: Style, missing: &[String]) -> Self {
        let parser = match content {
            Content::Scalars(scalar) => Parser::Scalars(Scalars::new(scalar)),
            Content::Labels(labels) => Parser::Labels(Labels::new(labels, style.matching)),
        };
        Self { name: name.into(), style, missing: missing.into(), parser }
    }

    /// A column of a table that has been read before.
    pub(crate) fn known(name: &str, content: Content, notation: &Notation) -> Self {
        let style = notation.styles.get(name).cloned().unwrap_or_default();
        Self::new(name, content, style, &notation.missing)
    }

    pub(crate) fn content(&self) -> Content {
        match &self.parser {
            Parser::Scalars(scalars) => Content::Scalars(scalars.kind),
            Parser::Labels(labels) => Content::Labels(labels.list.clone()),
        }
    }

    pub(crate) fn labels(&self) -> Option<&[String]> {
        if let Parser::Labels(labels) = &self.parser { Some(&labels.list) } else { None }
    }

    /// Looks at cells for signs of how they are written, before [`settle`].
    pub(crate) fn poll<'a>(&mut self, cells: impl Iterator<Item = &'a str>) {
        if let Parser::Scalars(scalars) = &mut self.parser {
            cells.for_each(|cell| scalars.poll(cell, &self.style, &self.missing));
        }
    }

    /// In a new file, any word for yes or for no may stand for the labels that training had.
    pub(crate) fn accept_any_yes_or_no(&mut self) {
        if let Parser::Labels(labels) = &mut self.parser {
            labels.accept_any_yes_or_no();
        }
    }

    /// Adds the cell to the labels if it is none of them.
    pub(crate) fn admit(&mut self, cell: &str) {
        if let Parser::Labels(labels) = &mut self.parser
            && labels.read(cell, &self.style, &self.missing) == UNKNOWN
        {
            labels.push(cell.into(), self.style.matching);
        }
    }

    /// The cell's value, or NaN if it has none.
    pub(crate) fn read(&mut self, cell: &str) -> Result<f64, Problem> {
        match &mut self.parser {
            _ if cell == UNCALCULATED => Err(Problem::Uncalculated(self.name.clone())),
            Parser::Labels(labels) => Ok(labels.read(cell, &self.style, &self.missing)),
            Parser::Scalars(scalars) => (scalars.read(cell, &mut self.style, &self.missing))
                .map_err(|fault| Problem::cell(&self.name, cell, fault)),
        }
    }
}

/// Decides how each of a file's fields reads a cell that is valid in two ways. Returns a note for
/// each that only the training range decided.
pub(crate) fn settle<'a>(
    fields: impl IntoIterator<Item = &'a mut Field>,
    spelling: &Spelling,
    separator: Option<char>,
) -> Vec<Note> {
    let scalars = fields.into_iter().filter_map(|field| match &mut field.parser {
        Parser::Scalars(scalars) => Some((scalars, &mut field.style, &field.name)),
        Parser::Labels(_) => None,
    });
    let (columns, mut evidence): (Vec<_>, _) = (scalars.collect(), Evidence::new(separator));
    columns.iter().for_each(|(scalars, style, _)| evidence.add(scalars, style));
    let notes = columns.into_iter().filter_map(|(scalars, style, name)| {
        let (way, remedy) = scalars.settle(style, spelling, &evidence)?;
        Some(Note::new(format!("{name:?} was read {way}, which fits the training rows."), [remedy]))
    });
    notes.collect()
}
