//! The rows that have a target, as text.

use std::{
    collections::HashSet,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
};

use crate::{
    Error, Spelling,
    cell::{Parser, is_missing},
    file::{Cells, Reader},
    limits,
};

#[derive(Default)]
pub(super) struct Text {
    pub(super) columns: Vec<Cells>,
    pub(super) lines: Vec<u64>,
    /// How many rows were left out for having no target.
    pub(super) skipped: usize,
    hashes: Vec<u64>,
}

impl Text {
    pub(super) fn load(
        reader: &mut Reader,
        target: usize,
        spelling: &Spelling,
    ) -> Result<Self, Error> {
        let columns = vec![Cells::default(); reader.names.len()];
        let (mut text, mut bytes) = (Self { columns, ..Self::default() }, 0);
        while let Some(record) = reader.next()? {
            if is_missing(record.cells.get(target), &spelling.missing) {
                text.skipped += 1;
                continue;
            }
            text.lines.push(record.line);
            bytes += record.cells.bytes();
            limits::TEXT.check(bytes)?;
            limits::CELLS.check(text.lines.len() * text.columns.len())?;
            text.hashes.push(BuildHasherDefault::<DefaultHasher>::new().hash_one(&record.cells));
            for (index, column) in text.columns.iter_mut().enumerate() {
                column.push(record.cells.get(index));
            }
        }
        Ok(text)
    }

    /// Leaves out more rows once the target is known to be numbers, where a dash is no class.
    pub(super) fn skip_gaps(&mut self, target: usize, mut parser: Parser) {
        let is_filled =
            |&row: &usize| !parser.parse(self.columns[target].get(row)).is_ok_and(f64::is_nan);
        let kept: Vec<usize> = (0..self.lines.len()).filter(is_filled).collect();
        if kept.len() == self.lines.len() {
            return;
        }
        self.skipped += self.lines.len() - kept.len();
        for column in &mut self.columns {
            let all = std::mem::take(column);
            kept.iter().for_each(|&row| column.push(all.get(row)));
        }
        for list in [&mut self.lines, &mut self.hashes] {
            *list = kept.iter().map(|&row| list[row]).collect();
        }
    }

    pub(super) fn different_rows(&self) -> usize {
        self.hashes.iter().collect::<HashSet<_>>().len()
    }
}
