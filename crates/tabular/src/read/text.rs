//! A whole file as columns of text.

use std::{
    collections::HashSet,
    hash::{DefaultHasher, Hash, Hasher},
    path::Path,
};

use super::{
    Field,
    file::{Cells, Expected, Reader},
};
use crate::{Error, Spelling, limits};

pub(crate) struct Text {
    pub(crate) reader: Reader,
    pub(crate) columns: Vec<Cells>,
    pub(crate) lines: Vec<u64>,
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
        let (mut lines, mut bytes) = (Vec::new(), 0);
        while let Some(record) = reader.next()? {
            lines.push(record.line);
            bytes += record.cells.bytes();
            limits::TEXT.check(bytes)?;
            limits::CELLS.check(lines.len() * columns.len())?;
            columns.iter_mut().enumerate().for_each(|(at, cells)| cells.push(record.cells.get(at)));
        }
        Ok((Self { reader, columns, lines }, checked))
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
            self.lines = kept.iter().map(|&row| self.lines[row]).collect();
        }
        texts
    }

    /// A column's values. A label that the field does not know is added to it.
    pub(crate) fn values(&self, column: usize, field: &mut Field) -> Result<Vec<f64>, Error> {
        let read = |(cell, &line)| {
            field.admit(cell);
            field.read(cell).map_err(|problem| problem.at(line))
        };
        self.columns[column].iter().zip(&self.lines).map(read).collect()
    }

    pub(crate) fn different_rows(&self) -> usize {
        let hash = |row: usize| {
            let mut hasher = DefaultHasher::new();
            self.columns.iter().for_each(|column| column.get(row).hash(&mut hasher));
            hasher.finish()
        };
        (0..self.lines.len()).map(hash).collect::<HashSet<_>>().len()
    }
}
