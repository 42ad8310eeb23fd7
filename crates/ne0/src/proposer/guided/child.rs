//! One child of the guided search, from its parent's network to its merit.

use ann_graph::{Evaluator, Loss, Network, Node, NodeId, Sample, Score, Task, TrainingSet};

use crate::{
    Error, Operator, Training,
    batch::{Job, Plan},
    context::Context,
    individual::{Individual, finite_or_zero},
    operators::Mutation,
    proposer::Proposer,
    random::Stream,
    records::{Cost, Trial},
    training::{Fit, Trainer},
};

const FOUNDER_STEPS: usize = 30;
const REFIT_STEPS: usize = 20;
/// The kurtosis of errors past which a hidden node costs extra, and how much. A Gaussian's is 3.
const USUAL_KURTOSIS: f64 = 5.0;
const NODE_COST_PER_KURTOSIS: f64 = 10.0;
const CREDIT_PER_VALIDATION_GAIN: f64 = 25.0;
/// Each edge costs less than the one before, and this one half as much as the first.
const HALF_PRICE_EDGE: f64 = 100.0;

/// All that the children of one generation read.
pub(super) struct ChildBuilder<'a> {
    pub(super) proposer: &'a Proposer,
    pub(super) run: Context<'a>,
    pub(super) task: &'a dyn Task,
    pub(super) set: &'a TrainingSet,
    pub(super) may_share: bool,
}

/// A network that an operator is changing.
pub(super) struct Child<'a> {
    pub(super) network: Network,
    pub(super) trainer: Trainer<'a>,
    pub(super) rng: &'a mut Stream,
    pub(super) run: Context<'a>,
    pub(super) set: &'a TrainingSet,
}

impl<'a> ChildBuilder<'a> {
    fn trainer(&self, rows: Sample<'a>, fit: Fit) -> Trainer<'a> {
        let mut trainer = Trainer::new(rows, self.set.loss(), fit);
        (trainer.occam, trainer.deadline) = (self.run.config.training.occam, self.run.deadline);
        trainer.may_share = self.may_share;
        trainer
    }

    /// What a hidden node costs extra, judged by the linear model's errors, and the work of that.
    ///
    /// With heavy tails most of the squared error is in a few rows, and a node that learned one by
    /// heart would seem to have explained much.
    pub(super) fn node_cost(&self, mut linear: Network) -> Result<(f64, Cost), Error> {
        let (rows, loss) = (self.set.all().first(self.run.config.training.rows), self.set.loss());
        if loss != Loss::SquaredError {
            return Ok((0.0, Cost::default()));
        }
        let mut trainer = self.trainer(rows, Fit::default());
        trainer.train(&mut linear, FOUNDER_STEPS, None)?;
        let (mut losses, mut band) = (Vec::new(), 0);
        while losses.len() < trainer.rows.rows() {
            losses
                .extend(trainer.rows.activations(&linear, band)?.losses.into_iter().map(f64::from));
            band += 1;
        }
        let (sum, squares): (f64, f64) =
            (losses.iter().sum(), losses.iter().map(|it| it * it).sum());
        let kurtosis = (losses.len() as f64 * squares / (sum * sum)).max(USUAL_KURTOSIS);
        Ok((NODE_COST_PER_KURTOSIS * (kurtosis - USUAL_KURTOSIS), trainer.cost))
    }

    pub(super) fn build(&self, job: &mut Job, rng: &mut Stream) -> Result<(), Error> {
        let Self { run, set, .. } = *self;
        let (parent, config) = (&job.individual, run.config);
        let rows = match job.plan {
            Plan::Refit => set.all(),
            _ if config.validation => set.training().first(config.training.rows),
            _ => set.all().first(config.training.rows),
        };
        let trainer = self.trainer(rows, parent.fit);
        let mut child = Child { network: parent.network.pruned(), trainer, rng, run, set };
        match job.plan {
            Plan::Found => {
                child.drop_spare_output();
                child.trainer.train(&mut child.network, FOUNDER_STEPS, None)?;
                if child.shrink_to_limits()? {
                    child.trainer.train(&mut child.network, FOUNDER_STEPS, None)?;
                }
                self.rate(job, child)?;
            }
            Plan::Mutate(index, mut step) => {
                let (previous, fitness) = (parent.last_operator, parent.score.fitness);
                if !self.mutate(&mut child, config.operators[index], &mut step)? {
                    (job.training, job.individual.merit) = (child.trainer.cost, f64::NEG_INFINITY);
                    return Ok(());
                }
                let rival = self.rival(child.network.edges().len());
                let cost = |network| structure_cost(network, config.training);
                // The child may yet be excused what the rival paid for its nodes.
                let paid =
                    |it: &Individual| parent.fit.node_cost * it.network.hidden().len() as f64;
                let bar = rival.map(|it| {
                    it.fit.deviance + cost(&it.network) + paid(it) - cost(&child.network)
                });
                child.trainer.train(&mut child.network, config.training.steps, bar)?;
                let to_beat = rival.unwrap_or(parent).merit;
                self.rate(job, child)?;
                let Individual { merit, score, .. } = job.individual;
                let (change, gain) =
                    (finite_or_zero(score.fitness - fitness), finite_or_zero(merit - to_beat));
                job.trials.push(Trial {
                    operator: index,
                    previous,
                    step,
                    live: true,
                    cost: job.training,
                    change,
                    gain,
                    merit,
                    ..Trial::default()
                });
                job.individual.last_operator = Some(index);
            }
            Plan::Refit if child.trainer.is_late() => {}
            Plan::Refit => {
                child.trainer.train(&mut child.network, REFIT_STEPS, None)?;
                job.training = child.trainer.cost;
                let score = self.score(&child.network, &mut job.training)?;
                let Individual { merit, ancestor, fit, .. } = *parent;
                job.individual = Individual {
                    score,
                    merit,
                    ancestor,
                    fit,
                    ..Individual::unscored(child.network)
                };
            }
        }
        Ok(())
    }

    /// Says whether there is anything to train.
    fn mutate(&self, child: &mut Child, operator: Operator, step: &mut f32) -> Result<bool, Error> {
        let changed = match operator {
            Operator::Train => return Ok(!child.trainer.fit.converged),
            Operator::Grow => child.grow()?,
            Operator::Wire => child.wire()?,
            Operator::Prune => child.prune(self.proposer.progress.stalled_for())?,
            _ => Mutation::new(&mut child.network, child.rng, step, self.run, self.proposer)
                .apply(operator)?,
        };
        if changed {
            child.tidy()?;
            child.trainer.fit.restructured();
            if child.is_past_limits() {
                // What is new has no weight yet, and would be the first to go.
                child.trainer.train(&mut child.network, 3, None)?;
                child.shrink_to_limits()?;
            }
        }
        Ok(changed)
    }

    /// The member that a child of this size has to beat.
    fn rival(&self, edges: usize) -> Option<&Individual> {
        self.proposer.holder(edges).ok().map(|index| &self.proposer.population[index])
    }

    /// Makes the child the job's individual. Its merit is twice the logarithm of how probable all
    /// the rows are under it: the evidence of the training rows, the likelihood of the validation
    /// rows, and the prior on its wiring. Only a child that earns a place gets the task's scores.
    fn rate(&self, job: &mut Job, child: Child) -> Result<(), Error> {
        let (Child { network, mut trainer, .. }, config) = (child, self.run.config);
        let held_out: Sample = self.set.validation().first(config.training.rows / 4);
        let is_validated = config.validation && held_out.rows() > 0;
        let validation_deviance =
            if is_validated { trainer.deviance_on(&held_out, &network)? } else { 0.0 };
        let merit = -(trainer.fit.deviance
            + validation_deviance
            + structure_cost(&network, config.training)
            + self.cost_of_nodes(&network, &mut trainer, is_validated)?);
        let (ancestor, fit) = (job.individual.ancestor, Fit { validation: None, ..trainer.fit });
        job.individual = Individual { ancestor, fit, ..Individual::unscored(network) };
        job.training = trainer.cost;

        let individual = &mut job.individual;
        if merit.is_finite() {
            individual.merit = merit;
        }
        if self.rival(individual.size.edges).is_none_or(|rival| individual.merit > rival.merit) {
            individual.score = self.score(&individual.network, &mut job.training)?;
            if is_validated {
                let evaluator = &mut Evaluator::new(&individual.network);
                individual.fit.validation = self.task.validate(evaluator).map_err(Error::Task)?;
                job.training.evaluations += 1;
            }
        }
        Ok(())
    }

    /// What hidden nodes cost under heavy tails, less a credit for beating the linear model on the
    /// validation rows. A peak or a product also gives a linear model such tails, but rows that were
    /// learned by heart earn nothing there.
    fn cost_of_nodes(
        &self,
        network: &Network,
        trainer: &mut Trainer,
        is_validated: bool,
    ) -> Result<f64, Error> {
        let cost = trainer.fit.node_cost * network.hidden().len() as f64;
        let linear = self.proposer.population.iter().filter(|it| it.network.hidden().is_empty());
        let linear = linear.filter_map(|it| it.fit.validation).reduce(f64::min);
        let Some(linear) = linear.filter(|_| cost > 0.0 && is_validated) else { return Ok(cost) };
        let own = self
            .task
            .validate(&mut Evaluator::new(network))
            .map_err(Error::Task)?
            .unwrap_or(linear);
        trainer.cost.evaluations += 1;
        let gain = self.set.validation().values() * libm::log(linear / own);
        Ok((cost - CREDIT_PER_VALIDATION_GAIN * gain.max(0.0)).max(0.0))
    }

    /// By a new evaluator, so that no member of the population holds its values on every row.
    fn score(&self, network: &Network, cost: &mut Cost) -> Result<Score, Error> {
        let score = self.task.score(&mut Evaluator::new(network), 0).map_err(Error::Task)?;
        let work = self.set.training().rows() as u64 * network.edges().len() as u64;
        cost.add(Cost {
            evaluations: 1,
            non_finite: (!score.fitness.is_finite()).into(),
            work,
            ..Cost::default()
        });
        Ok(score)
    }
}

/// What it costs to describe the network's wiring, on the scale of −2 log likelihood.
fn structure_cost(network: &Network, training: Training) -> f64 {
    let ln_choices = |of: usize, chosen: usize| {
        let ln_factorial = |count: usize| libm::lgamma(count as f64 + 1.0);
        ln_factorial(of) - ln_factorial(chosen) - ln_factorial(of.saturating_sub(chosen))
    };
    let (inputs, bias) = (network.inputs(), network.bias());
    let count = |node: &Node, counts: &dyn Fn(NodeId) -> bool| {
        network.incoming(node.id).iter().filter(|edge| counts(edge.from)).count()
    };
    // An output's hidden sources are not counted, since every hidden node has to feed something.
    let (outputs, hidden) = network.nodes().split_at(network.outputs());
    let of_output = |node| ln_choices(inputs, count(node, &|from| from < bias));
    let of_hidden = |node| ln_choices(inputs + hidden.len(), count(node, &|from| from != bias));
    let choices: f64 = outputs.iter().map(of_output).chain(hidden.iter().map(of_hidden)).sum();
    // At a flat rate, a small table could never pay for the linear model of many classes.
    let edges = HALF_PRICE_EDGE * libm::log1p(network.edges().len() as f64 / HALF_PRICE_EDGE);
    training.edge_cost * edges + training.choice_cost * 2.0 * choices
}

impl Child<'_> {
    /// The outputs that new edges may end at. Of two classes, the first can keep a score of 0.
    pub(super) fn outputs(&self) -> Vec<NodeId> {
        let count = self.network.outputs();
        let has_spare = count == 2 && self.set.loss() == Loss::CrossEntropy;
        (usize::from(has_spare)..count).map(|index| self.network.output(index)).collect()
    }

    /// A founder of two classes needs no edges into the first, unless it came with weights.
    fn drop_spare_output(&mut self) {
        let first = self.network.output(0);
        if self.outputs()[0] != first
            && self.network.incoming(first).iter().all(|it| it.weight == 0.0)
        {
            self.network.retain_edges(|edge| edge.to != first);
        }
    }

    /// Drops the nodes that reach no output or have no source.
    pub(super) fn tidy(&mut self) -> Result<(), Error> {
        let network = &mut self.network;
        while let Some(idle) = network.hidden().iter().find(|it| network.incoming(it.id).is_empty())
        {
            network.remove_node(idle.id)?;
        }
        *network = network.pruned();
        Ok(())
    }
}
