//! Finding a column by its name or its number.

use model::Layout;

use crate::{Cause, Note, Remedy, Scalar, label::name_key};

/// The columns of a file.
#[derive(Default)]
pub struct Header {
    /// Their names, and where the rows are.
    pub layout: Layout,
    /// What was assumed or passed over.
    pub notes: Vec<Note>,
    /// Whether it is a `.ts` file, whose rows have a [`CASE`](crate::CASE) and may have a [`CLASS`](crate::CLASS).
    pub is_archive: bool,
    pub(super) more_sheets: bool,
}

impl Header {
    /// The column with this name, or else with this name in another spelling.
    pub fn find(&self, name: &str) -> Result<usize, Cause> {
        let names = &self.layout.columns;
        let matching = |same: &dyn Fn(&String) -> bool| -> Vec<usize> {
            (0..names.len()).filter(|&index| same(&names[index])).collect()
        };
        let (mut found, key) = (matching(&|other| other == name), name_key(name));
        if found.is_empty() {
            found = matching(&|other| name_key(other) == key);
        }
        match found[..] {
            [index] => Ok(index),
            [] => {
                let header = match self.layout.header {
                    true => self.may_be_data().then_some(Remedy::NoHeader),
                    false => Some(Remedy::Header),
                };
                let remedy = self.more_sheets.then_some(Remedy::Sheet).or(header);
                Err(Cause::NoSuchColumn { name: name.into(), columns: names.clone(), remedy })
            }
            _ => Err(Cause::SameName(name.into())),
        }
    }

    /// The column that a user means by a name, or else by a number from 1.
    pub fn choose(&self, choice: &str) -> Result<usize, Cause> {
        let number = position(choice, self.layout.columns.len());
        self.find(choice).or_else(|cause| number.ok_or(cause))
    }

    /// Whether the names are all numbers or the like.
    pub(crate) fn may_be_data(&self) -> bool {
        self.layout.columns.iter().all(|name| Scalar::of(name).is_some())
    }
}

/// The index of the column with this number from 1.
pub(super) fn position(choice: &str, columns: usize) -> Option<usize> {
    choice.parse::<usize>().ok()?.checked_sub(1).filter(|&index| index < columns)
}
