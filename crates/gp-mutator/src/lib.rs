//! Weight-mutation operators as formulas, and Meuth's (2005) two tiers that evolve them.
//!
//! A [`Formula`] gives a weight's new value. The lower tier, a [`TestBed`], judges a formula by how
//! well evolutionary algorithms do with it on some [`Problem`]s. The upper tier, a [`Search`], is
//! genetic programming over formulas. A [`Scorer`] joins them: it spreads formulas over threads
//! and scores none twice. A seed fixes every bit, at any thread count and SIMD width.
//!
//! ```
//! use gp_mutator::{BedSettings, Benchmark, Scorer, Search, SearchSettings, TestBed};
//!
//! // Far smaller than the defaults, which are the paper's.
//! let problems = vec![Benchmark::Quadratic.problem()];
//! let bed = TestBed::new(BedSettings { runs: 4, ..BedSettings::default() }, problems)?;
//! let mut scorer = Scorer::new(|formula| bed.errors(formula, 1).iter().sum());
//! let settings = SearchSettings { population: 100, ..SearchSettings::default() };
//!
//! let mut search = Search::new(settings, 1)?;
//! for _ in 0..5 {
//!     search.step(&mut scorer);
//! }
//! let best = &search.population()[0];
//! println!("{}", best.formula.simplified());
//! assert!(best.error < scorer.score(&["WEIGHT".parse()?])[0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bed;
mod family;
mod formula;
mod lanes;
mod maths;
mod problems;
mod scorer;
mod search;
mod setting;

pub use bed::{BedSettings, TestBed};
pub use family::Family;
pub use formula::{Formula, Function, ParseError, Terminal};
pub use lanes::{LANES, Lanes};
pub use problems::{Benchmark, NetworkFit, Problem};
pub use scorer::Scorer;
pub use search::{Individual, Search, SearchSettings, Selection};
pub use setting::SettingError;
