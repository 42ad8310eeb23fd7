//! Neural networks of any topology, cycles included, and ways to run them.
//!
//! A [`Network`] is a list of weighted edges between numbered nodes, made to be edited. An
//! [`Evaluator`] is its live part compiled to flat arrays, made to be run: on one input without
//! memory ([`settle`](Evaluator::settle)), over time ([`step`](Evaluator::step)), or on a whole
//! table with the rows in SIMD lanes ([`rows`](Evaluator::rows)). [`Lockstep`] runs networks of
//! one wiring side by side, and a [`TrainingSet`] gives a loss with its derivatives.
//! Results are the same bits on every platform and at every SIMD width.
//!
//! ```
//! use ann_graph::{Activation, Evaluator, Network};
//!
//! // |x| = 2·relu(x) − x
//! let mut network = Network::new(1, 1, Activation::Linear)?;
//! let (x, y) = (network.input(0), network.output(0));
//! let hidden = network.add_node(Activation::Relu)?;
//! network.add_edge(x, hidden, 1.0)?;
//! network.add_edge(hidden, y, 2.0)?;
//! network.add_edge(x, y, -1.0)?;
//!
//! assert_eq!(Evaluator::new(&network).settle(&[-3.0])?, [3.0]);
//! # Ok::<(), ann_graph::Error>(())
//! ```
//!
//! The crate also holds the two traits that join a search to the rest of the world: [`Task`] and
//! [`WeightMutation`].

mod activation;
mod block;
mod components;
mod dot;
mod error;
mod evaluator;
mod id;
mod lockstep;
pub mod maths;
mod memory;
mod moments;
mod mutation;
mod network;
mod rows;
mod scaling;
mod schedule;
mod task;
mod trace;

pub use activation::{Activation, Aggregation};
pub use components::Component;
pub use error::Error;
pub use evaluator::Evaluator;
pub use id::NodeId;
pub use lockstep::Lockstep;
pub use moments::Moments;
pub use mutation::{SearchView, WeightMutation};
pub use network::{Edge, Network, Node, Role, Size};
pub use rows::{
    Activations, Curvature, Cut, Derivatives, Loss, Outputs, Residuals, Rows, Sample, Segment,
    Segments, TrainingSet, Window, Windows, vector_instructions,
};
pub use scaling::Scaling;
pub use task::{Batched, Goal, Score, Spec, Task, TaskError};
pub use trace::Trace;

/// The most inputs, and the most outputs.
const MAX_WIDTH: usize = 1 << 20;

/// Inputs and node values are clamped to plus or minus this, so that no sum overflows.
pub const MAX_VALUE: f32 = 1e12;

/// Integrators and delays saturate at plus or minus this.
pub const MAX_STATE: f32 = 8.0;

/// Weights are clamped to plus or minus this.
pub const MAX_WEIGHT: f32 = 1e6;

/// How often settling sweeps each cyclic component.
pub const SETTLE_SWEEPS: usize = 3;
