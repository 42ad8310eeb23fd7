//! Whether settings are in range, and fit their task.

use ann_graph::{Activation, Network, Spec};

use super::{Config, Search};
use crate::{Covariance, Error, Guided, Operator, Stop, Tournament, error::check};

const MAX_POPULATION: usize = 1_000_000;
const MAX_OPERATORS: usize = 100;
/// The most nodes and edges in one initial network, and in all of a population's.
const MAX_INITIAL_SIZE: usize = 2_000_000;
const MAX_POPULATION_SIZE: usize = 100_000_000;

impl Config {
    /// Finds a setting that is out of range, or that cannot work on this task.
    pub fn check_for(&self, spec: &Spec) -> Result<(), Error> {
        let ((hidden, edges), Spec { inputs, outputs, .. }) = (self.initial_size(spec), *spec);
        let size = [hidden, inputs, outputs].into_iter().fold(edges, usize::saturating_add);
        let problem = format!(
            "makes networks of {size} nodes and edges for {inputs} inputs and {outputs} outputs, \
             and the limit is {MAX_INITIAL_SIZE}"
        );
        let name = if hidden > 0 { "founders.hidden_nodes" } else { "search" };
        check::that(size <= MAX_INITIAL_SIZE, name, &problem)?;
        Network::new(inputs, outputs, Activation::Linear)?;
        self.check()?;
        let counts_steps = self.stop.steps.is_none() || spec.episodes.is_some();
        check::that(counts_steps, "stop.steps", "needs a task that plays episodes")?;
        match self.search {
            Search::Guided(_) => Guided::check_task(spec)?,
            Search::Tournament(Tournament { restart, .. })
            | Search::Covariance(Covariance { restart, .. }) => {
                self.check_room(hidden, edges, "the first networks")?;
                self.check_budget_without_training(restart.patience > 0)?;
            }
        }
        let most = MAX_POPULATION_SIZE / size;
        let problem = format!("must be at most {most} for networks of {size} nodes and edges");
        check::that(self.population <= most, "population", &problem)
    }

    /// Finds a setting that is out of range whatever the task.
    pub fn check(&self) -> Result<(), Error> {
        check::count("population", self.population, MAX_POPULATION)?;
        self.stop.check()?;
        for (name, activations) in [
            ("output_activation", &[self.output_activation][..]),
            ("activations", &self.activations),
        ] {
            check::that(!activations.is_empty(), name, "must not be empty")?;
            activations.iter().try_for_each(|&activation| check::activation(name, activation))?;
        }
        self.check_operators()?;
        self.choice.check(self.operators.len())?;
        self.prior.iter().try_for_each(crate::Prior::check)?;
        match &self.search {
            Search::Tournament(it) => it.check(),
            Search::Guided(it) => it.check(self.space()),
            Search::Covariance(it) => it.check(&self.operators),
        }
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
        match self.search {
            Search::Guided(_) => Guided::check_start(network),
            Search::Tournament(_) | Search::Covariance(_) => {
                let (hidden, edges) = (network.hidden().len(), network.edges().len());
                self.check_room(hidden, edges, "the starting network")
            }
        }
    }

    /// The hidden nodes and the edges of the largest initial network.
    pub(super) fn initial_size(&self, spec: &Spec) -> (usize, usize) {
        match &self.search {
            Search::Tournament(it) => it.initial_size(spec, self.space()),
            Search::Guided(_) => (0, spec.inputs.saturating_mul(spec.outputs)),
            Search::Covariance(it) => it.initial_size(spec, self.space()),
        }
    }

    fn check_operators(&self) -> Result<(), Error> {
        let operators = &self.operators;
        let few = operators.len() <= MAX_OPERATORS;
        check::that(few, "operators", &format!("must name at most {MAX_OPERATORS}"))?;
        let distinct = (0..operators.len()).all(|i| !operators[..i].contains(&operators[i]));
        let listed = distinct && !operators.is_empty();
        check::that(listed, "operators", "must name at least one operator, and none twice")?;
        let breeds = !operators.iter().all(|it| it.is_final());
        check::that(breeds, "operators", "must have one that makes children, such as `grow`")?;
        let averages = self.output_activation == ann_graph::Activation::Linear
            || !operators.iter().any(|it| it.is_final());
        check::that(
            averages,
            "output_activation",
            "must be linear for `merge`, `distil`, `boost` and `fine-tune`",
        )?;
        let has_thresholds =
            |it: &Operator| matches!(it, Operator::Boost | Operator::Distil | Operator::AddFilter);
        check::that(
            self.bias || !operators.iter().any(has_thresholds),
            "bias",
            "must be true for `boost`, `distil` and `add-filter`",
        )?;
        operators.iter().try_for_each(|&operator| {
            operator.check()?;
            let searches = searches_of(operator);
            let problem =
                format!("has `{operator}`, which needs the {} search", searches.join(" or "));
            check::that(searches.contains(&self.search.name()), "operators", &problem)
        })
    }

    /// Only training counts as work, and a restart ends a stall, so neither might ever end the run.
    fn check_budget_without_training(&self, restarts: bool) -> Result<(), Error> {
        let Stop { generations, evaluations, steps, seconds, stall, work, .. } = self.stop;
        let stalls = stall.is_some() && !restarts;
        let ends = generations.or(evaluations).or(steps).is_some() || seconds.is_some() || stalls;
        let problem = "would not end this search; also give a limit such as `stop.evaluations`";
        check::that(ends || work.is_none(), "stop.work", problem)?;
        check::that(ends || stall.is_none(), "stop.stall", problem)
    }

    fn check_room(&self, hidden: usize, edges: usize, networks: &str) -> Result<(), Error> {
        let needs = |least| format!("must be at least {least} to hold {networks}");
        check::that(hidden <= self.max_hidden_nodes, "max_hidden_nodes", &needs(hidden))?;
        check::that(edges <= self.max_edges, "max_edges", &needs(edges))
    }
}

/// The names of the searches that can apply an operator.
fn searches_of(operator: Operator) -> Vec<&'static str> {
    let all = [
        ("tournament", Tournament::applies(operator)),
        ("guided", Guided::applies(operator)),
        ("covariance", Covariance::applies(operator)),
    ];
    all.into_iter().filter_map(|(name, applies)| applies.then_some(name)).collect()
}
