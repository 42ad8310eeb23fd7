//! What the mutations of an evolutionary run achieved, and whether a difference is real.
//!
//! A log is a list of [`Entry`] values in which operators are plain indices, so any algorithm's
//! log will do. From it come each operator's [`utility`], its [`usage`] over time and the
//! [`Transitions`] between operators. Across runs there are [`Estimate`]s with 95% intervals,
//! [`mann_whitney`], [`wilcoxon`] and [`kolmogorov_smirnov`] tests, and [`Polynomial`] fits to growth curves.
//! Whatever the data cannot tell is `None`, never 0.
//!
//! ```
//! use analysis::{Entry, Estimate, Transitions};
//!
//! let (add_node, weight) = (0, 1);
//! let log = [(add_node, 0.0), (weight, 0.3), (weight, -0.1), (weight, 0.2)]
//!     .map(|(operator, gain)| Entry { operator, generation: 1, gain });
//!
//! let success = Transitions::of(&log, 2).success();
//! assert_eq!(success[[weight, weight]], Some(0.5));
//! assert_eq!(success[[weight, add_node]], None);
//!
//! let solved = Estimate::proportion(10, 50).unwrap();
//! assert_eq!(format!("{solved:.2}"), "0.20 [0.11, 0.33]");
//! ```

mod estimate;
mod log;
mod polynomial;
mod significance;
mod summary;
mod transitions;

pub use estimate::{Estimate, proportion_at_most};
pub use log::{Entry, Utility, usage, utility};
pub use polynomial::Polynomial;
pub use significance::{Test, kolmogorov_smirnov, mann_whitney, wilcoxon};
pub use summary::{Summary, geometric_mean, mean, quantile};
pub use transitions::{Matrix, Transitions, mean_matrix, similarity};
