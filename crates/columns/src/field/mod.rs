//! The one way from a column's cells to its values, for every file that is read.

mod labels;
mod scalars;

use model::{Input, InputType, Notation, Scaling, Style};

pub(crate) use self::scalars::year_in_doubt;
use self::{
    labels::Labels,
    scalars::{Evidence, Scalars},
};
use crate::{Cause, Content, Note, Spelling, UNKNOWN, cell::UNCALCULATED};

/// Reads the cells of one column, all in the same way.
pub struct Field {
    /// The column's name.
    pub name: String,
    /// How the column is written. Reading adds what the cells show.
    pub style: Style,
    /// What was assumed in guessing at it.
    pub notes: Vec<Note>,
    missing: Vec<String>,
    parser: Parser,
}

enum Parser {
    Scalars(Scalars),
    Labels(Labels),
}

impl Field {
    /// For cells in this style. `missing` are the user's spellings of no value.
    pub fn new(name: &str, content: Content, style: Style, missing: &[String]) -> Self {
        let parser = match content {
            Content::Scalars(scalar) => Parser::Scalars(Scalars::new(scalar)),
            Content::Labels(labels) => Parser::Labels(Labels::new(labels, style.matching)),
        };
        Self { name: name.into(), style, notes: Vec::new(), missing: missing.into(), parser }
    }

    /// A column of a table that has been read before.
    pub fn known(name: &str, content: Content, notation: &Notation) -> Self {
        let style = notation.styles.get(name).cloned().unwrap_or_default();
        Self::new(name, content, style, &notation.missing)
    }

    /// A model's input. Where it has no style, its scaling still shows the century and a 0/1 flag.
    pub fn of_input(input: &Input, notation: &Notation) -> Self {
        let mut field = Self::known(&input.name, input.into(), notation);
        match input.kind {
            InputType::Date(Scaling { range: Some([low, high]), .. }) => {
                let middle = 1970.0 + (low + high) / 2.0 / 365.25;
                field.style.years.get_or_insert([middle as i16; 2]);
            }
            InputType::Number(Scaling { shift: 0.0..=1.0, scale: 0.5, .. }) => {
                field.style.range.get_or_insert([0.0, 1.0]);
            }
            _ => {}
        }
        field
    }

    pub(crate) fn content(&self) -> Content {
        match &self.parser {
            Parser::Scalars(scalars) => Content::Scalars(scalars.kind),
            Parser::Labels(labels) => Content::Labels(labels.list.clone()),
        }
    }

    /// Its labels, if it has any.
    pub fn labels(&self) -> Option<&[String]> {
        if let Parser::Labels(labels) = &self.parser { Some(&labels.list) } else { None }
    }

    /// Looks at cells for signs of how they are written, before [`settle`].
    pub fn poll<'a>(&mut self, cells: impl Iterator<Item = &'a str>) {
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
    pub fn read(&mut self, cell: &str) -> Result<f64, Cause> {
        match &mut self.parser {
            _ if cell == UNCALCULATED => Err(Cause::Uncalculated(self.name.clone())),
            Parser::Labels(labels) => Ok(labels.read(cell, &self.style, &self.missing)),
            Parser::Scalars(scalars) => (scalars.read(cell, &mut self.style, &self.missing))
                .map_err(|fault| Cause::cell(&self.name, cell, fault)),
        }
    }
}

/// Decides how each of a file's fields reads a cell that is valid in two ways. Returns a note for
/// each that only the training range decided.
pub fn settle<'a>(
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
