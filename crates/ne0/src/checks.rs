//! Whether settings are in range, and fit their task.

use ann_graph::{Activation, Network, Spec};

use crate::{Choice, Config, Error, Mutations, Operator, Prior, Search, Stop};

const MAX_POPULATION: usize = 1_000_000;
const MAX_SAMPLES: usize = 100_000;
const MAX_OPERATORS: usize = 100;
/// The most nodes and edges in one founder, and in all of a population's.
const MAX_FOUNDER_SIZE: usize = 2_000_000;
const MAX_POPULATION_SIZE: usize = 100_000_000;

impl Config {
    /// Finds a setting that is out of range, or that cannot work on this task.
    pub fn check_for(&self, spec: &Spec) -> Result<(), Error> {
        let (hidden, edges) = (self.founders.hidden_nodes, self.founder_edges(spec));
        let size =
            [hidden, spec.inputs, spec.outputs].into_iter().fold(edges, usize::saturating_add);
        if size > MAX_FOUNDER_SIZE {
            let Spec { inputs, outputs, .. } = spec;
            let problem = format!(
                "makes networks of {size} nodes and edges for {inputs} inputs and {outputs} \
                 outputs, and the limit is {MAX_FOUNDER_SIZE}"
            );
            let name = if hidden > 0 { "founders.hidden_nodes" } else { "founders.connected" };
            return Err(Error::Setting { name, problem });
        }
        Network::new(spec.inputs, spec.outputs, Activation::Linear)?;
        self.check()?;
        let counts_steps = self.stop.steps.is_none() || spec.episodes.is_some();
        Error::unless(counts_steps, "stop.steps", "needs a task that plays episodes")?;
        if self.search == Search::Guided {
            let problem = "can be guided only on a data set that has derivatives; use tournament";
            Error::unless(spec.differentiable && !spec.noisy && !spec.memory, "search", problem)?;
        } else {
            self.check_room(hidden, edges, "the first networks")?;
            self.check_budget_without_training()?;
        }
        let most = MAX_POPULATION_SIZE / size;
        let problem = format!("must be at most {most} for networks of {size} nodes and edges");
        Error::unless(self.population <= most, "population", &problem)
    }

    pub(crate) fn check_start(&self, spec: &Spec, network: &Network) -> Result<(), Error> {
        for (what, expected, found) in [
            ("inputs in the starting network", spec.inputs, network.inputs()),
            ("outputs in the starting network", spec.outputs, network.outputs()),
        ] {
            if expected != found {
                return Err(ann_graph::Error::Mismatch { what, expected, found }.into());
            }
        }
        if self.search == Search::Guided {
            let problem = "cannot be guided from a network with cycles; use tournament";
            return Error::unless(!network.is_cyclic(), "search", problem);
        }
        self.check_room(network.hidden().len(), network.edges().len(), "the starting network")
    }

    /// Only training counts as work, and a restart ends a stall, so neither might ever end the run.
    fn check_budget_without_training(&self) -> Result<(), Error> {
        let Stop { generations, evaluations, steps, seconds, stall, work, .. } = self.stop;
        let stalls = stall.is_some() && self.restart.patience == 0;
        let ends = generations.or(evaluations).or(steps).is_some() || seconds.is_some() || stalls;
        let problem = "would not end this search; also give a limit such as `stop.evaluations`";
        Error::unless(ends || work.is_none(), "stop.work", problem)?;
        Error::unless(ends || stall.is_none(), "stop.stall", problem)
    }

    fn check_room(&self, hidden: usize, edges: usize, networks: &str) -> Result<(), Error> {
        let needs = |least| format!("must be at least {least} to hold {networks}");
        Error::unless(hidden <= self.max_hidden_nodes, "max_hidden_nodes", &needs(hidden))?;
        Error::unless(edges <= self.max_edges, "max_edges", &needs(edges))
    }

    /// Finds a setting that is out of range whatever the task.
    pub fn check(&self) -> Result<(), Error> {
        let count = |name, value: usize, most: usize| {
            Error::unless((1..=most).contains(&value), name, &format!("must be from 1 to {most}"))
        };
        let amount = |name, value: f64| {
            Error::unless(value.is_finite() && value >= 0.0, name, "must be a number, 0 or more")
        };
        let fraction = |name, value: f64, most: f64| {
            Error::unless((0.0..=most).contains(&value), name, &format!("must be from 0 to {most}"))
        };
        count("population", self.population, MAX_POPULATION)?;
        count("tournament", self.tournament, MAX_POPULATION)?;
        count("noise.duel_seeds", self.noise.duel_seeds, MAX_SAMPLES)?;
        count("noise.final_seeds", self.noise.final_seeds, MAX_SAMPLES)?;
        Error::unless(self.noise.duel_every > 0, "noise.duel_every", "must be 1 or more")?;
        let range = self.weight_range > 0.0 && self.weight_range <= ann_graph::MAX_WEIGHT;
        Error::unless(range, "weight_range", "must be above 0 and at most 1e6")?;
        Error::unless(
            (1e-6..=1e6).contains(&self.first_step),
            "first_step",
            "must be from 1e-6 to 1e6",
        )?;
        amount("penalty.edge", self.penalty.edge)?;
        amount("penalty.weight", self.penalty.weight)?;
        amount("penalty.floor", self.penalty.floor)?;
        fraction("penalty.relief", self.penalty.relief, 1.0)?;
        fraction("final_race", self.final_race, 0.5)?;
        amount("restart.gain", self.restart.gain)?;
        amount("stop.seconds", self.stop.seconds.unwrap_or(0.0))?;
        Error::unless(
            self.stop.target.is_none_or(f64::is_finite),
            "stop.target",
            "must be finite",
        )?;
        match self.mutations {
            Mutations::Draws { probability } => {
                fraction("mutations.draws.probability", probability, 1.0)?
            }
            Mutations::Chain { more } => fraction("mutations.chain.more", more, 0.99)?,
        }
        for (name, activations) in [
            ("output_activation", &[self.output_activation][..]),
            ("hidden_activation", &[self.hidden_activation]),
            ("activations", &self.activations),
        ] {
            Error::unless(!activations.is_empty(), name, "must not be empty")?;
            let computing = !activations.contains(&Activation::Identity);
            Error::unless(computing, name, "cannot be identity, which is for inputs; use linear")?;
        }
        let operators = &self.operators;
        let few = operators.len() <= MAX_OPERATORS;
        Error::unless(few, "operators", &format!("must name at most {MAX_OPERATORS}"))?;
        operators.iter().try_for_each(|operator| operator.check())?;
        let distinct = (0..operators.len()).all(|i| !operators[..i].contains(&operators[i]));
        let listed = distinct && !operators.is_empty();
        Error::unless(listed, "operators", "must name at least one operator, and none twice")?;
        amount("stop.work", self.stop.work.unwrap_or(0.0))?;
        amount("training.edge_cost", self.training.edge_cost)?;
        amount("training.occam", self.training.occam)?;
        amount("training.choice_cost", self.training.choice_cost)?;
        count("training.steps", self.training.steps, 1000)?;
        Error::unless(self.training.rows > 0, "training.rows", "must be 1 or more")?;
        count("covariance.samples_per_seed", self.covariance.samples_per_seed, MAX_POPULATION)?;
        count("covariance.nodes", self.covariance.nodes, 1000)?;
        fraction("covariance.learning", self.covariance.learning, 10.0)?;
        let step = (1e-6..=1e6).contains(&self.covariance.step);
        Error::unless(step, "covariance.step", "must be from 1e-6 to 1e6")?;
        if let Some(operator) = operators.iter().find(|it| !it.suits(self.search)) {
            let search = match operator {
                Operator::Adapt => "covariance",
                Operator::Crossover => "tournament or guided",
                Operator::Prune => "guided or covariance",
                _ => "guided",
            };
            let problem = format!("has `{operator}`, which needs the {search} search");
            return Err(Error::Setting { name: "operators", problem });
        }
        let samples = self.search != Search::Covariance || operators.contains(&Operator::Adapt);
        Error::unless(samples, "operators", "must have `adapt` in the covariance search")?;
        if self.search == Search::Guided {
            Error::unless(!self.self_loops, "self_loops", "must be false in the guided search")?;
            Error::unless(self.max_edges > 0, "max_edges", "must be 1 or more")?;
            Error::unless(self.max_inputs != Some(0), "max_inputs", "must be 1 or more")?;
            Error::unless(!self.cycles, "cycles", "must be false in the guided search")?;
        } else {
            Error::unless(self.max_inputs.is_none(), "max_inputs", "needs the guided search")?;
        }
        match &self.choice {
            Choice::Uniform => Ok(()),
            Choice::Transitions { matrix } => {
                let size = operators.len();
                let square = matrix.len() == size && matrix.iter().all(|row| row.len() == size);
                let name = "choice.transitions.matrix";
                Error::unless(square, name, &format!("needs {size} rows of {size} numbers"))?;
                let mut known = matrix.iter().flatten().filter(|cell| !cell.is_nan());
                known.try_for_each(|&cell| fraction(name, cell, 1.0))
            }
            Choice::Learned { floor, prior } => {
                fraction("choice.learned.floor", *floor, 1.0)?;
                prior.as_ref().map_or(Ok(()), Prior::check)
            }
        }
    }
}
