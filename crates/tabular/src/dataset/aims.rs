//! What the user asks of a model beyond a close fit: a loss, an exposure and monotone columns.

use columns::{Column, Header};
use model::{Coding, Layout, Output};

use crate::{Error, Table, table::Target};

impl Table {
    /// The index of an input of numbers, dates or times, by its name or its column's number.
    fn scalar_input(&self, choice: &str) -> Result<usize, Error> {
        let mut header = Header::default();
        header.layout = self.origin.notation.layout.clone().unwrap_or_else(|| Layout {
            columns: self.inputs.iter().map(|it| it.name.clone()).collect(),
            header: true,
            ..Layout::default()
        });
        let name = &header.layout.columns[header.choose(choice)?];
        let at = self.inputs.iter().position(|it| it.name == *name && it.labels().is_none());
        at.ok_or_else(|| Error::NoScalarInput(name.clone()))
    }

    /// For each input, 1 if predictions must rise with it, −1 if they must fall, and otherwise 0.
    pub(crate) fn directions(&self) -> Result<Vec<i8>, Error> {
        let (asked, mut directions) = (&self.modelling, vec![0; self.inputs.len()]);
        for (direction, choices) in [(1, &asked.increasing), (-1, &asked.decreasing)] {
            for choice in choices {
                let at = self.scalar_input(choice)?;
                if directions[at] == -direction || Some(at) == self.exposure()? {
                    return Err(Error::TwoRoles(self.inputs[at].name.clone()));
                } else if matches!(self.target(), Target::Classes(all) if all.len() > 2) {
                    return Err(Error::NoOrder(self.targets[0].name.clone()));
                }
                directions[at] = direction;
            }
        }
        Ok(directions)
    }

    /// The index of the input that counts are in proportion to.
    pub(crate) fn exposure(&self) -> Result<Option<usize>, Error> {
        self.modelling.exposure.as_deref().map(|it| self.scalar_input(it)).transpose()
    }

    /// Whether it is to learn something other than the mean by squared error.
    pub(crate) fn has_own_loss(&self) -> bool {
        self.modelling.is_poisson() || self.modelling.quantile.is_some()
    }

    /// Refuses what its columns cannot give.
    pub(super) fn check_aims(&self) -> Result<(), Error> {
        let (asked, exposure) = (&self.modelling, self.exposure()?);
        let negative = |column: &&Column| {
            let row = (0..self.rows()).find(|&row| {
                self.weight(row) > 0.0 && !(0.0..f64::INFINITY).contains(&column.values[row])
            })?;
            Some(Error::Negative { column: column.name.clone(), place: self.place(row) })
        };
        let counted =
            Vec::from_iter(exposure.map(|at| &self.inputs[at]).into_iter().chain(&self.targets));
        let unexposed = || {
            let column = &self.inputs[exposure?];
            let has_count = |row: usize| self.targets.iter().any(|it| it.values[row] > 0.0);
            let row = (0..self.rows()).find(|&row| {
                self.weight(row) > 0.0 && column.values[row] == 0.0 && has_count(row)
            })?;
            Some(Error::Unexposed { column: column.name.clone(), place: self.place(row) })
        };
        match asked.quantile {
            Some(_) if asked.is_poisson() => Err(Error::TwoLosses),
            Some(level) if !(0.001..=0.999).contains(&level) => Err(Error::Quantile(level)),
            _ if self.has_own_loss() && self.target() != Target::Numbers => {
                Err(Error::NoNumbers(self.targets[0].name.clone()))
            }
            _ if asked.is_poisson() => {
                counted.iter().find_map(negative).or_else(unexposed).map_or(Ok(()), Err)
            }
            _ => Ok(()),
        }
    }

    /// Where a row is, in words.
    pub(super) fn place(&self, row: usize) -> String {
        match (&self.origin.path, self.origin.places.get(row)) {
            (Some(_), Some(it)) if row >= self.rows() - self.test_rows => {
                format!("line {} of the test file", it.line)
            }
            (Some(_), Some(it)) => format!("line {}", it.line),
            _ => format!("the row at position {row}"),
        }
    }

    /// A row's exposure under a coding, or 1 if that has none.
    pub(crate) fn exposure_of(&self, output: &Output, row: usize) -> f64 {
        output.exposure().map_or(1.0, |it| self.inputs[it.input].values[row])
    }
}

/// Those directions for each input of the network, where they are about the second of two classes.
pub(super) fn of_features(directions: &[i8], coding: &Coding) -> Vec<i8> {
    let is_turned = matches!(&coding.output, Output::Classes(it) if it.positive() == Some(0));
    let mut all = Vec::new();
    for (input, &direction) in coding.inputs.iter().zip(directions) {
        let count = input.feature_aspects().len();
        all.extend((0..count).map(|at| match at + usize::from(input.flag_missing) < count {
            true if is_turned => -direction,
            true => direction,
            false => 0,
        }));
    }
    all
}
