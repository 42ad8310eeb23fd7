//! A whole file as columns of text.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::{HashSet, quality::FixedState};

use crate::{
    Cause, Cells, Column, Error, Field, Header, Hint, Reader, Record, Spelling, Values, frame,
    guess, limits,
};

/// A whole file as columns of text.
#[derive(Default)]
pub struct Text {
    /// Their names.
    pub header: Header,
    /// Their cells.
    pub columns: Vec<Cells>,
    /// Where each row is.
    pub places: Vec<RowPosition>,
}

/// Where a row is in its file, counted from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RowPosition {
    /// Among the rows of data, as `predict` writes one for each.
    pub row: u64,
    /// Among the lines of the file.
    pub line: u64,
}

impl RowPosition {
    /// The place of the record that follows this one.
    pub fn then(self, record: &Record) -> Self {
        Self { row: self.row + record.empty_rows_before + 1, line: record.line }
    }
}

impl Text {
    /// Loads all the rows.
    pub fn load(mut reader: Reader) -> Result<Self, Error> {
        limits::TEXT.check(usize::try_from(reader.size).unwrap_or(usize::MAX))?;
        let mut columns = vec![Cells::default(); reader.header.layout.columns.len()];
        let (mut places, mut bytes) = (Vec::new(), 0);
        while let Some(record) = reader.next()? {
            places.push(RowPosition::then(places.last().copied().unwrap_or_default(), &record));
            bytes += record.cells.bytes();
            limits::TEXT.check(bytes)?;
            limits::CELLS.check(places.len() * columns.len())?;
            columns.iter_mut().enumerate().for_each(|(at, cells)| cells.push(record.cells.get(at)));
        }
        Ok(Self { header: reader.header, columns, places })
    }

    /// Adds a column that came from no file. It must be as long as the others.
    pub fn push(&mut self, name: String, values: Values, spelling: &Spelling) -> Result<(), Error> {
        let values = match values {
            Values::Numbers(numbers) => {
                Values::Numbers(frame::without(numbers, &spelling.missing, &[]))
            }
            texts => texts,
        };
        let cells = values.cells(spelling.decimal)?;
        let rows = self.places.len() as u64 + 1..=cells.len() as u64;
        self.places.extend(rows.map(|row| RowPosition { row, line: row }));
        self.columns.push(cells);
        self.header.layout.columns.push(name);
        self.header.layout.header = true;
        Ok(())
    }

    /// What a column seems to hold, and how it is written. The fields of a file are then to be
    /// [settled](crate::settle) together.
    pub fn guess(&self, column: usize, spelling: &Spelling, hint: Hint) -> Result<Field, Cause> {
        guess::field(&self.header.layout.columns[column], &self.columns[column], spelling, hint)
    }

    /// Leaves out the rows with an unwanted cell in this column, and returns those cells' texts.
    pub fn drop_rows(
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
                *column = kept.iter().map(|&row| column.get(row)).collect();
            }
            self.places = kept.iter().map(|&row| self.places[row]).collect();
        }
        texts
    }

    /// A column's values. A label that the field does not know is added to it.
    pub fn read(&self, column: usize, field: &mut Field) -> Result<Column, Error> {
        field.read_all(&self.columns[column], &self.places)
    }

    /// How many rows differ from each other.
    pub fn different_rows(&self) -> usize {
        let hash = |row: usize| {
            let mut hasher = FixedState::default().build_hasher();
            self.columns.iter().for_each(|column| column.get(row).hash(&mut hasher));
            hasher.finish()
        };
        (0..self.places.len()).map(hash).collect::<HashSet<_>>().len()
    }
}

impl Field {
    /// The values of cells that stand in these rows. A label that it does not know is added to it.
    pub fn read_all(&mut self, cells: &Cells, places: &[RowPosition]) -> Result<Column, Error> {
        let mut values = Vec::with_capacity(places.len());
        for (cell, place) in cells.iter().zip(places) {
            self.admit(cell);
            values.push(self.read(cell).map_err(|cause| cause.at(place.line))?);
        }
        Ok(Column { content: self.content(), ..Column::numbers(&self.name, values) })
    }
}
