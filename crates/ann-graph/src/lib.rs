//! Neural networks of any topology.
