//! The operator log of every living individual, as one shared tree.
//!
//! Each entry points to the one before it, so a child inherits a log by copying an index. Entries
//! that no living individual descends from are dropped now and then.

use serde::{Deserialize, Serialize};

use super::Trial;
use crate::Operator;

/// One mutation in the winner's ancestry.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogEntry {
    /// The operator.
    pub operator: Operator,
    /// Fitness after it minus fitness before it, or 0 if either was not finite.
    pub change: f64,
    /// The generation in which it happened.
    pub generation: u64,
    /// Whether it changed the part of the network that reaches an output.
    pub live: bool,
}

/// An individual's latest entry. An initial network has none.
pub(crate) type Ancestor = Option<u32>;

/// A [`LogEntry`] whose operator is an index into the tallies' list.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub(crate) operator: u32,
    pub(crate) change: f64,
    pub(crate) generation: u64,
    pub(crate) live: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Lineage {
    /// Each entry with the one before it, which always has a lower index.
    pub(crate) entries: Vec<(Ancestor, Entry)>,
    /// The length after the last compaction.
    pub(crate) survivors: usize,
}

impl Lineage {
    pub(crate) fn extend(&mut self, ancestor: &mut Ancestor, trial: &Trial, generation: u64) {
        let Trial { operator, change, live, .. } = *trial;
        self.entries
            .push((*ancestor, Entry { operator: operator as u32, change, generation, live }));
        *ancestor = Some(self.entries.len() as u32 - 1);
    }

    /// The log that ends at `ancestor`, oldest entry first.
    pub(crate) fn log(&self, ancestor: Ancestor, operators: &[Operator]) -> Vec<LogEntry> {
        let chain = std::iter::successors(ancestor, |&index| self.entries[index as usize].0);
        let entry = |index: u32| {
            let (_, Entry { operator, change, generation, live }) = self.entries[index as usize];
            LogEntry { operator: operators[operator as usize], change, generation, live }
        };
        let mut log: Vec<LogEntry> = chain.map(entry).collect();
        log.reverse();
        log
    }

    /// Waiting until the tree has doubled keeps the cost for each entry constant.
    pub(crate) fn is_due_for_compaction(&self) -> bool {
        self.entries.len() > self.survivors.saturating_mul(2).saturating_add(4096)
    }

    /// Keeps only what the given individuals descend from, and renumbers them.
    pub(crate) fn compact(&mut self, living: Vec<&mut Ancestor>) {
        let mut needed = vec![false; self.entries.len()];
        for ancestor in &living {
            let mut next = **ancestor;
            while let Some(index) = next.filter(|&index| !needed[index as usize]) {
                needed[index as usize] = true;
                next = self.entries[index as usize].0;
            }
        }
        let mut moved_to = vec![0; self.entries.len()];
        self.survivors = 0;
        for index in (0..needed.len()).filter(|&index| needed[index]) {
            let (before, entry) = self.entries[index];
            self.entries[self.survivors] = (before.map(|before| moved_to[before as usize]), entry);
            moved_to[index] = self.survivors as u32;
            self.survivors += 1;
        }
        self.entries.truncate(self.survivors);
        for ancestor in living {
            *ancestor = ancestor.map(|index| moved_to[index as usize]);
        }
    }

    /// Whether every chain from the given individuals stays inside the tree and ends.
    pub(crate) fn is_sound(
        &self,
        mut living: impl Iterator<Item = Ancestor>,
        operators: usize,
    ) -> bool {
        let below =
            |ancestor: Ancestor, end: usize| ancestor.is_none_or(|index| (index as usize) < end);
        self.entries.iter().enumerate().all(|(index, &(before, _))| below(before, index))
            && self.entries.iter().all(|(_, entry)| (entry.operator as usize) < operators)
            && living.all(|ancestor| below(ancestor, self.entries.len()))
    }
}
