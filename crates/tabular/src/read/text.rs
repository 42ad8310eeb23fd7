//! A whole file as columns of text.

use std::{
    collections::HashSet,
    hash::{DefaultHasher, Hash, Hasher},
    path::Path,
};

use super::{
    Field,
    file::{Cells, Expected, Reader, Record},
};
use crate::{Error, Spelling, limits};

pub(crate) struct Text {
    pub(crate) reader: Reader,
    pub(crate) columns: Vec<Cells>,
    pub(crate) places: Vec<RowPosition>,
}

/// Where a row is in its file, counted from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct RowPosition {
    /// Among the rows of data, as `predict` writes one for each.
    pub(crate) row: u64,
    pub(crate) line: u64,
}

impl RowPosition {
    /// The place of the record that follows this one.
    pub(crate) fn then(self, record: &Record) -> Self {
        Self { row: self.row + record.empty_rows_before + 1, line: record.line }
    }
}

impl Text {
    /// Loads the rows. `check` sees the header first, so that a mistake is reported at once.
    pub(crate) fn load<T>(
        path: &Path,
        spelling: &Spelling,
        expected: &Expected,
        check: impl FnOnce(&Reader) -> Result<T, Error>,
    ) -> Result<(Self, T), Error> {
        let size = path.metadata().map_or(0, |metadata| metadata.len());
        limits::TEXT.check(usize::try_from(size).unwrap_or(usize::MAX))?;
        let mut reader = Reader::open(path, spelling, expected)?;
        let checked = check(&reader)?;
        let mut columns = vec![Cells::default(); reader.layout.columns.len()];
        let (mut places, mut bytes) = (Vec::new(), 0);
        while let Some(record) = reader.next()? {
            places.push(RowPosition::then(places.last().copied().unwrap_or_default(), &record));
            bytes += record.cells.bytes();
            limits::TEXT.check(bytes)?;
            limits::CELLS.check(places.len() * columns.len())?;
            columns.iter_mut().enumerate().for_each(|(at, cells)| cells.push(record.cells.get(at)));
        }
        Ok((Self { reader, columns, places }, checked))
    }

    /// Columns that came from no file.
    pub(crate) fn of_columns(names: Vec<String>, columns: Vec<Cells>) -> Self {
        let rows = columns.first().map_or(0, Cells::len) as u64;
        let places = (1..=rows).map(|row| RowPosition { row, line: row }).collect();
        Self { reader: Reader::of_names(names), columns, places }
    }

    /// Leaves out the rows with an unwanted cell in this column, and returns those cells' texts.
    pub(crate) fn drop_rows(
        &mut self,
        column: usize,
        mut is_unwanted: impl FnMut(&str) -> bool,
    ) -> Vec<String> {
        let cells = &self.columns[column];
        let (dropped, kept): (Vec<_>, _) =
            (0..cells.len()).partition(|&r| is_unwanted(cells.get(r)));
        let texts = dropped.iter().map(|&row| cells.get(row).to_owned()).collect();
        if !dropped.is_empty() {
            for column in &mut self.columns {
                let all = std::mem::take(column);
                kept.iter().for_each(|&row| column.push(all.get(row)));
            }
            self.places = kept.iter().map(|&row| self.places[row]).collect();
        }
        texts
    }

    /// A column's values. A label that the field does not know is added to it.
    pub(crate) fn values(&self, column: usize, field: &mut Field) -> Result<Vec<f64>, Error> {
        let read = |(cell, place): (_, &RowPosition)| {
            field.admit(cell);
            field.read(cell).map_err(|problem| problem.at(place.line))
        };
        self.columns[column].iter().zip(&self.places).map(read).collect()
    }

    pub(crate) fn different_rows(&self) -> usize {
        let hash = |row: usize| {
            let mut hasher = DefaultHasher::new();
            self.columns.iter().for_each(|column| column.get(row).hash(&mut hasher));
            hasher.finish()
        };
        (0..self.places.len()).map(hash).collect::<HashSet<_>>().len()
    }
}
