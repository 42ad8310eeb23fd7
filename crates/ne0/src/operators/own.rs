//! Operators that a program outside this crate supplies.

use rand::Rng;

use super::{
    Operator,
    mutation::{Code, Mutation, Mutator},
};
use crate::Error;

impl Code {
    /// Finds an operator that is listed and that nobody has supplied.
    pub(crate) fn check(&self, operators: &[Operator]) -> Result<(), Error> {
        let lacks = |it: &&Operator| matches!(it, Operator::Own(_)) && !self.own.contains_key(it);
        operators.iter().find(lacks).map_or(Ok(()), |operator| {
            let problem =
                format!("has `{operator}`, which only the program that defines it can run");
            Err(Error::Setting { name: "operators", problem })
        })
    }
}

impl Mutation<'_> {
    pub(super) fn own(&mut self, operator: Operator) -> Result<bool, Error> {
        let (mut child, Mutator { space, variation, code, .. }) = (self.network.clone(), self.by);
        code.own[&operator].mutate(&mut child, self.rng.next_u64()).map_err(Error::Task)?;
        if (child.inputs(), child.outputs()) != (self.network.inputs(), self.network.outputs()) {
            let problem = format!("`{operator}` changed the number of inputs or outputs");
            return Err(Error::Task(problem.into()));
        }
        let allowed = child != *self.network
            && child.edges().len() <= space.max_edges
            && child.hidden().len() <= space.max_hidden_nodes
            && (variation.cycles || !child.is_cyclic() || self.network.is_cyclic());
        if allowed {
            *self.network = child;
        }
        Ok(allowed)
    }
}
