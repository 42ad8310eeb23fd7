//! The flags that limit a model's size.

use clap::{Args, value_parser};
use model::Model;

#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "Size")]
pub(crate) struct Size {
    /// At most this many edges
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub(crate) max_edges: Option<u32>,
    /// At most this many of the table's columns
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub(crate) max_inputs: Option<u32>,
    /// At most this many bytes of a Cortex-M0's flash for the i16 export, with all that it calls
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub(crate) max_bytes: Option<u32>,
}

impl Size {
    pub(crate) fn holds(self, model: &Model) -> bool {
        let within = |limit: Option<u32>, count: usize| limit.is_none_or(|it| count <= it as usize);
        within(self.max_edges, model.network().edges().len())
            && within(self.max_inputs, model.used_inputs().len())
            && self
                .max_bytes
                .is_none_or(|most| model.footprint().is_ok_and(|it| it.flash <= most as usize))
    }
}
