//! How large a table may be. Anything larger is refused as soon as that is known.

pub use columns::limits::*;

/// The classes of a target.
pub const CLASSES: Limit = Limit { most: 100, of: "classes in the target" };
/// The columns that are predicted.
pub const TARGETS: Limit = Limit { most: 100, of: "targets" };
/// The files in a folder of recordings.
pub const FILES: Limit = Limit { most: 200_000, of: "files in a folder" };
/// The network's inputs, of which a column of few categories takes one for each.
pub const INPUTS: Limit = Limit { most: 10_000, of: "inputs, counting one for each category" };
/// Rows times the network's inputs and outputs.
pub const VALUES: Limit = Limit { most: 200_000_000, of: "rows times inputs and outputs" };

/// How many of a column's categories are told apart. Rarer ones count as never seen.
pub const CATEGORIES: usize = 100;
/// The same in a look-up table.
pub const LOOKED_UP: usize = 2_000;
