//! How a winner does on what the search never saw.

use ann_graph::{Evaluator, Moments, Network, Task};
use model::{Coding, Model};
use ne0::{Config, Evolution, Footprint, FrontMember, Guided, Outcome, Search};
use report::Panel;
use serde::Serialize;
use tabular::{Candidate, Evaluation, FreeRun, LogEvaluation, Portion, SignalEvaluation};
use tasks::Dataset;

use crate::{
    Description, Error, Problem,
    catalogue::{Loaded, LogTask, Prepared, TableTask},
};

const POLE_STEP_SECONDS: f64 = 0.02;

/// How a winner does on what the search never saw, and pictures of it at work.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Findings {
    /// The percentage of test rows put in the wrong class.
    pub test_error: Option<f64>,
    /// The loss on the test rows.
    pub test_loss: Option<f64>,
    /// For a table with a target of numbers, the root mean squared error in the target's units.
    pub test_rmse: Option<f64>,
    /// For a table, what simple models reach in place of `test_error` or `test_rmse`.
    pub baselines: Option<Baselines>,
    /// For each member of the Pareto front, its test error or RMSE. Empty if there are no test rows.
    pub front: Vec<f64>,
    /// For the report.
    pub panels: Vec<Panel>,
    /// For a table, all its scores, and what drives the winner.
    pub evaluation: Option<Evaluation>,
    /// For a log, its free runs.
    pub log: Option<LogEvaluation>,
    /// For signals, the decisions on them.
    pub signals: Option<SignalEvaluation>,
}

/// The test scores of the simple models, in the unit of the network's own.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Baselines {
    /// Ridge or logistic regression, unless a time limit or a signal left no time to fit it.
    pub linear: Option<f64>,
    /// The mean, the commonest class, or for a forecast of a log the last value.
    pub constant: f64,
}

impl Findings {
    /// Of a table, whose own rows need not be at hand.
    pub(crate) fn of_evaluation(evaluation: Evaluation, test_loss: Option<f64>) -> Self {
        let Evaluation { scores, linear, constant, members, .. } = &evaluation;
        let tested = |figure: Option<f64>| figure.filter(|_| evaluation.judged_on == Portion::Test);
        let linear = linear.as_ref().and_then(|it| it.scores.headline());
        Self {
            test_error: tested(scores.error),
            test_loss,
            test_rmse: tested(scores.rmse),
            baselines: tested(constant.scores.headline())
                .map(|constant| Baselines { linear, constant }),
            front: members.iter().filter_map(|member| member.test).collect(),
            evaluation: Some(evaluation),
            ..Self::default()
        }
    }

    /// The same of a log. Several targets count each in units of its own deviation.
    pub(crate) fn of_log(log: LogEvaluation, coding: &Coding) -> Self {
        let overall = |of: fn(&FreeRun) -> Option<f64>| {
            let each = log.runs.iter().map(|it| if it.count > 0 { of(it) } else { Some(f64::NAN) });
            let each = each.collect::<Option<Vec<_>>>()?;
            (log.judged_on == Portion::Test).then(|| LogEvaluation::overall(each, coding))
        };
        Self {
            test_rmse: overall(|it| Some(it.rmse)),
            baselines: overall(|it| Some(it.naive))
                .map(|constant| Baselines { linear: overall(|it| it.linear), constant }),
            front: log.members.iter().filter_map(|member| member.test).collect(),
            log: Some(log),
            ..Self::default()
        }
    }

    pub(crate) fn of_signals(signals: SignalEvaluation) -> Self {
        let is_tested = signals.judged_on == Portion::Test;
        Self {
            test_error: is_tested.then_some(signals.scores.error),
            baselines: is_tested.then_some(Baselines { linear: None, constant: signals.constant }),
            front: signals.members.clone(),
            signals: Some(signals),
            ..Self::default()
        }
    }

    /// Whether they are of a user's rows, and so kept in the run's checkpoint.
    pub fn are_of_rows(&self) -> bool {
        self.evaluation.is_some() || self.log.is_some() || self.signals.is_some()
    }

    /// The model of a member of the front, or of the winner: with its intervals and trends, and as it
    /// became if it went on to learn the test rows.
    pub(crate) fn model(
        &self,
        member: Option<usize>,
        network: &Network,
        description: &Description,
        seen: Option<&Moments>,
    ) -> Result<Model, Error> {
        fn pick<T>(all: &[T], index: Option<usize>) -> Option<&T> {
            index.map_or(all.last(), |index| all.get(index))
        }
        if let Some(measured) = self.evaluation.as_ref().and_then(|it| pick(&it.members, member)) {
            return Ok(measured.model(network, &description.coding)?);
        }
        let latest = self.log.as_ref().and_then(|it| pick(&it.members, member)?.latest.as_ref());
        description.model_having_seen(latest.unwrap_or(network), seen)
    }

    /// For a data set that does not scale its targets.
    fn examine_front(&mut self, dataset: &Dataset, front: &[FrontMember]) -> Result<(), Error> {
        for member in front {
            let network = &mut Evaluator::new(&member.network);
            self.front.extend(match dataset.test_error(network)? {
                Some(error) => Some(error),
                None => dataset.test_loss(network)?.map(f64::sqrt),
            });
        }
        Ok(())
    }
}

impl Problem {
    /// Tries a winner on the test rows, or watches it through an episode. Baselines and any
    /// further training are given up if `has_time` says no.
    pub fn examine(
        &self,
        outcome: &Outcome,
        config: &Config,
        has_time: &dyn Fn() -> bool,
    ) -> Result<Findings, Error> {
        let winner = &outcome.network;
        let (network, mut findings) = (&mut Evaluator::new(winner), Findings::default());
        let footprint = self.description().footprint();
        let further =
            |task: &dyn Task, start: &_| search_further(task, start, config, &footprint, has_time);
        match &self.loaded {
            Loaded::Xor | Loaded::Simulator(_) => {}
            Loaded::Ant(ant) => {
                let (size, pellets, path) = (ant.size(), ant.pellets(), ant.path(network)?);
                findings.panels.push(Panel::Trail { size, pellets, path });
            }
            Loaded::Pole(pole) => {
                let states = pole.trajectory(network)?.into_iter();
                let angles = states.map(|[_, _, long, _, short, _]| [long, short]).collect();
                findings.panels.push(Panel::Poles { step_seconds: POLE_STEP_SECONDS, angles });
            }
            Loaded::Table(table) => {
                return table.examine(outcome, config, &further, has_time);
            }
            Loaded::Log(LogTask { prepared: Prepared::Plant(log), .. }) => {
                let evaluation = log.evaluate(outcome, &further, has_time)?;
                return Ok(Findings::of_log(evaluation, &log.coding));
            }
            Loaded::Log(LogTask { prepared: Prepared::Signals(signals), .. }) => {
                return Ok(Findings::of_signals(signals.evaluate(winner, &outcome.front)?));
            }
            Loaded::Data(dataset) => {
                findings.test_error = dataset.test_error(network)?;
                findings.test_loss = dataset.test_loss(network)?;
                findings.examine_front(dataset, &outcome.front)?;
            }
        }
        Ok(findings)
    }
}

impl TableTask {
    fn examine(
        &self,
        outcome: &Outcome,
        config: &Config,
        further: &dyn Fn(&dyn Task, &Network) -> Result<Network, ne0::Error>,
        has_time: &dyn Fn() -> bool,
    ) -> Result<Findings, Error> {
        let may_read_more = !matches!(config.search, Search::Guided(it) if it.max_inputs.is_some());
        let mut smaller = Vec::from_iter(outcome.front.iter().map(|member| Candidate {
            network: &member.network,
            before_refit: member.validation.map(|_| &member.before_refit),
            may_read_more: false,
        }));
        // Only the guided search has a front, and no other trains on the validation rows.
        let network = &outcome.network;
        let winner = smaller.pop().unwrap_or(Candidate {
            network,
            before_refit: Some(network),
            may_read_more,
        });
        let further = |task: &Dataset, start: &_| further(task, start);
        let mut evaluation = self.prepared.evaluate(
            &smaller,
            Candidate { network, may_read_more, ..winner },
            (!outcome.front.is_empty()).then_some(&further),
            has_time,
        )?;
        if let Search::Guided(Guided { max_bytes: Some(most), .. }) = config.search {
            let networks = smaller.iter().map(|it| it.network).chain([network]);
            for (member, network) in evaluation.members.iter_mut().zip(networks) {
                // The search has counted on short weights, even if they cost a little.
                let footprint = member.model(network, &self.prepared.coding)?.footprint();
                member.short_weights = footprint.is_ok_and(|it| it.flash > most);
            }
        }
        let test_loss = self.dataset.test_loss(&mut Evaluator::new(network))?;
        Ok(Findings::of_evaluation(evaluation, test_loss))
    }
}

/// The one search beside the run's own: for a forecast or a short log whose wiring may not suit the latest rows.
/// It goes on from a network, within the limits of the search that found it.
fn search_further(
    task: &dyn Task,
    start: &Network,
    search: &Config,
    footprint: &Footprint,
    has_time: &dyn Fn() -> bool,
) -> Result<Network, ne0::Error> {
    let Config { max_edges, max_hidden_nodes, .. } = *search;
    let mut config = Config::adaptive(&task.spec());
    (config.max_edges, config.max_hidden_nodes) = (max_edges, max_hidden_nodes);
    config.search = search.search;
    if let Search::Guided(guided) = &mut config.search
        && !task.spec().memory
    {
        guided.restarts = 0;
    }
    config.activations.clone_from(&search.activations);
    if task.spec().memory {
        config.operators.retain(|it| search.operators.contains(it));
    }
    config.stop.generations = search.stop.generations;
    let mut evolution = Evolution::new(task.spec(), config, 1)?;
    evolution.set_parallel(rayon::current_thread_index().is_some());
    evolution.set_footprint(footprint.clone());
    evolution.start_from(start.clone())?;
    if has_time() {
        evolution.run_while(task, |_| has_time())?;
    }
    Ok(evolution.winner().unwrap_or(start).clone())
}
