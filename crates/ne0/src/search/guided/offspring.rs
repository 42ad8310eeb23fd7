//! One child of the guided search, from its parent's network to its penalised score.

use ann_graph::{Evaluator, Loss, Network, Sample, Score, Task, TrainingSet};

use super::{
    Guided,
    bands::{Bands, Member},
    child::Child,
    costs::{selection_cost, structure_cost},
    filters::Bank,
    limits::Limits,
};
use crate::{
    Error, Operator,
    context::Context,
    individual::{Individual, finite_or_zero},
    operators::Mutator,
    random::Stream,
    records::{Cost, Trial},
    training::{Fit, Trainer},
};

const INITIAL_STEPS: usize = 30;
const REFIT_STEPS: usize = 20;
/// The kurtosis of errors past which a hidden node costs extra, and how much. A Gaussian's is 3.
const USUAL_KURTOSIS: f64 = 5.0;
const NODE_COST_PER_KURTOSIS: f64 = 10.0;
const CREDIT_PER_VALIDATION_GAIN: f64 = 25.0;
/// How far a child's deviance may lag behind the Pareto front's: so much, and that of so many percent of the loss.
const SLACK: f64 = 10.0;
const SLACK_IN_PERCENT: f64 = 0.2;

/// A copy of a parent, until its plan has been carried out.
#[derive(Clone, Debug)]
pub(super) struct Offspring {
    pub(super) member: Member,
    plan: Plan,
    pub(super) trial: Option<Trial>,
    pub(super) cost: Cost,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Plan {
    /// It is trained from scratch, and grown to a linear model of this many states.
    Initial(usize),
    /// The operator with this index and step size changes it, and then it is trained.
    Mutate(usize, f32),
    /// It is trained on the validation rows too.
    Refit,
}

impl Offspring {
    pub(super) fn of(parent: &Member, plan: Plan) -> Self {
        Self { member: parent.clone(), plan, trial: None, cost: Cost::default() }
    }

    pub(super) fn is_initial(&self) -> bool {
        matches!(self.plan, Plan::Initial(_))
    }

    pub(super) fn is_refit(&self) -> bool {
        matches!(self.plan, Plan::Refit)
    }

    pub(super) fn initial(network: Network, states: usize) -> Self {
        let member = Member { individual: Individual::unscored(network), fit: Fit::default() };
        Self::of(&member, Plan::Initial(states))
    }
}

/// All that the children of one generation read.
pub(super) struct Nursery<'a> {
    pub(super) settings: &'a Guided,
    pub(super) bands: &'a Bands,
    /// For random operators, once there is a population.
    pub(super) mutator: Option<Mutator<'a>>,
    pub(super) stalled_for: u64,
    pub(super) run: &'a Context<'a>,
    pub(super) task: &'a dyn Task,
    pub(super) may_share: bool,
}

impl Nursery<'_> {
    /// Carries out the plan, and scores what comes of it.
    pub(super) fn raise(&self, offspring: &mut Offspring, rng: &mut Stream) -> Result<(), Error> {
        let (&Self { run, task, settings, .. }, member) = (self, &mut offspring.member);
        let (space, mut network, mut bank) = (run.space, member.individual.network.pruned(), None);
        if let Some(windows) = task.windows() {
            let operator = match offspring.plan {
                Plan::Mutate(operator, _) => Some(run.operators[operator]),
                Plan::Initial(_) | Plan::Refit => None,
            };
            let split = Bank::split(&network, windows, operator, settings, rng)?;
            (bank, network) = (Some(split.0), split.1);
        }
        let problem = "is guided, but the task has no training set to take derivatives on".into();
        let (bank, missing) = (bank.as_ref(), Error::Setting { name: "search", problem });
        let set = bank.map(|it| &it.set).or_else(|| task.training_set()).ok_or(missing)?;
        let rows = match offspring.plan {
            Plan::Refit => set.all(),
            _ if run.validation => set.training().first(settings.training.rows),
            _ => set.all().first(settings.training.rows),
        };
        let mut trainer = self.trainer(rows, member.fit);
        trainer.cost.work = bank.map_or(0, |it| it.work);
        let limits = self
            .limits(bank.map_or(set.columns(), |it| it.windows.columns()), member.fit.tolerance);
        let child = &mut Child { network, trainer, rng, space, limits, set, bank };
        match offspring.plan {
            Plan::Initial(states) => {
                child.drop_spare_output();
                child.train(INITIAL_STEPS, None)?;
                child.identify(states, run.index_of(Operator::Delay).is_some())?;
                if child.shrink_to_limits()? {
                    child.train(INITIAL_STEPS, None)?;
                }
                *member = self.rate(child)?;
            }
            Plan::Mutate(operator, step) => {
                offspring.trial = self.vary(member, child, operator, step)?;
            }
            Plan::Refit if child.trainer.is_late() => {}
            Plan::Refit => {
                child.trainer.refit(&mut child.network, REFIT_STEPS)?;
                let Individual { penalised_score, ancestor, .. } = member.individual;
                let network = child.whole()?.into_owned();
                let rows = child.scored_rows();
                let score = self.score(&mut child.trainer, &network, rows)?;
                member.individual = Individual {
                    score,
                    penalised_score,
                    ancestor,
                    ..Individual::unscored(network)
                };
            }
        }
        offspring.cost.add(child.trainer.cost);
        Ok(())
    }

    /// Replaces the parent with its child, which cannot win if the operator found nothing to do.
    fn vary(
        &self,
        member: &mut Member,
        child: &mut Child,
        operator: usize,
        mut step: f32,
    ) -> Result<Option<Trial>, Error> {
        if !self.mutate(child, self.run.operators[operator], &mut step)? {
            member.individual.penalised_score = f64::NEG_INFINITY;
            return Ok(None);
        }
        let (whole, training) = (child.whole()?, self.settings.training);
        let rival = self.bands.rival(whole.edges().len(), self.bytes(child, &whole));
        let bar = |Member { individual: Individual { network, .. }, fit }: &Member| {
            // The child may yet be excused what the rival paid for its nodes.
            let paid = member.fit.node_cost * network.hidden().len() as f64;
            fit.deviance + structure_cost(network, training) + paid
                - structure_cost(&whole, training)
        };
        // To take a band from a poor elite is worth no training, if a smaller network is far better. With
        // memory the poor ones are the way out of a local optimum.
        let smaller =
            self.bands.best_within(whole.edges().len()).filter(|_| child.trainer.is_static);
        let smaller = smaller.map(|it| bar(it) + SLACK + SLACK_IN_PERCENT * it.fit.one_percent);
        let bar = rival.map(bar).into_iter().chain(smaller).reduce(f64::min);
        child.train(training.steps, bar)?;

        let Individual { ancestor, last_operator: previous, score, .. } = member.individual;
        let to_beat = rival.unwrap_or(member).score();
        *member = self.rate(child)?;
        (member.individual.ancestor, member.individual.last_operator) = (ancestor, Some(operator));
        let (edges, work) = (member.edges(), child.trainer.cost.work);
        tracing::trace!(operator, edges, score = member.score(), to_beat, work, "child");
        Ok(Some(Trial {
            operator,
            previous,
            step,
            live: true,
            cost: child.trainer.cost,
            change: finite_or_zero(member.individual.score.fitness - score.fitness),
            gain: finite_or_zero(member.score() - to_beat),
            reached: member.score(),
        }))
    }

    /// Says whether there is anything to train.
    fn mutate(&self, child: &mut Child, operator: Operator, step: &mut f32) -> Result<bool, Error> {
        let changed = match (operator, &self.mutator) {
            (Operator::Train, _) => return Ok(!child.trainer.fit.converged),
            (Operator::Grow, _) => child.grow(self.settings.training.sharp)?,
            (Operator::Wire, _) => child.wire()?,
            (Operator::AddState, _) => child.set.is_timed() && child.add_state(false)?,
            (Operator::Delay, _) => child.set.is_timed() && child.delay()?,
            (Operator::AddFilter, _) => child.add_filter()?,
            (Operator::Retune, _) => child.retune()?,
            (Operator::Prune, _) => child.prune(self.stalled_for)?,
            (_, Some(mutator)) => mutator.apply(operator, &mut child.network, step, child.rng)?,
            (_, None) => false,
        };
        if changed {
            child.tidy()?;
            child.trainer.restructured();
            if child.is_past_limits()? {
                // What is new has no weight yet, and would be the first to go.
                child.train(3, None)?;
                child.shrink_to_limits()?;
            }
        }
        Ok(changed)
    }

    /// The penalised score is twice the logarithm of how probable all the rows are under the child:
    /// the evidence of the training rows, the likelihood of the validation rows, and the prior on
    /// its wiring. Only a child that earns a place gets the task's scores.
    fn rate(&self, child: &mut Child) -> Result<Member, Error> {
        let (training, set, whole) =
            (self.settings.training, child.set, child.whole()?.into_owned());
        if !child.trainer.fit.deviance.is_finite() {
            return Ok(Member { individual: Individual::unscored(whole), fit: child.trainer.fit });
        }
        let held_out = match set.is_timed() {
            // A run that goes astray may do so in any segment, and to simulate them all costs little.
            true => set.all().after(&child.trainer.rows).first(training.rows.saturating_mul(8)),
            false => set.validation().first(training.rows / 4),
        };
        let is_validated = self.run.validation && held_out.rows() > 0;
        let held_out_deviance =
            if is_validated { child.trainer.deviance_on(&held_out, &child.network)? } else { 0.0 };

        // Under heavy tails hidden nodes cost extra, less a credit for beating the linear model on
        // the validation rows. A peak or a product also gives a linear model such tails, but rows
        // that were learned by heart earn nothing there.
        let mut of_nodes = child.trainer.fit.node_cost * child.network.hidden().len() as f64;
        let linear = self.bands.0.iter().filter(|it| it.is_linear());
        let linear = linear.filter_map(|it| it.fit.validation).reduce(f64::min);
        let mut validation = None;
        if let Some(linear) = linear.filter(|_| of_nodes > 0.0 && is_validated) {
            validation = self.validate(&mut child.trainer, &whole)?;
            let gain = libm::log(linear / validation.unwrap_or(linear)) * set.validation().values();
            of_nodes = (of_nodes - CREDIT_PER_VALIDATION_GAIN * gain.max(0.0)).max(0.0);
        }

        let tolerance = self.tolerance(&mut child.trainer, &whole)?;
        child.limits.tolerance = tolerance;
        let mut wiring = structure_cost(&whole, training);
        if child.bank.is_none() {
            let densest = self.bands.0.iter().rfind(|it| it.is_linear());
            let misfit = densest.map_or(child.trainer.fit.misfit, |it| it.fit.misfit);
            wiring += selection_cost(&whole, set, misfit, training);
        }
        let score = -(child.trainer.fit.deviance + held_out_deviance + wiring + of_nodes);
        let mut individual = Individual::unscored(whole.clone());
        if score.is_finite() {
            individual.penalised_score = score;
        }
        let bytes = self.bytes(child, &whole);
        // Training may have made its weights too delicate for the bytes that it was cut down to.
        if bytes > self.settings.max_bytes {
            individual.penalised_score = f64::NEG_INFINITY;
        }
        let rival = self.bands.rival(individual.size.edges, bytes);
        if rival.is_none_or(|rival| individual.penalised_score > rival.score()) {
            let rows = child.scored_rows();
            individual.score = self.score(&mut child.trainer, &whole, rows)?;
            if is_validated && validation.is_none() {
                validation = self.validate(&mut child.trainer, &whole)?;
            }
        }
        Ok(Member {
            individual,
            fit: Fit { validation, held_out_deviance, bytes, tolerance, ..child.trainer.fit },
        })
    }

    /// What a hidden node costs extra, judged by the linear model's errors, and the work of that.
    ///
    /// With heavy tails most of the squared error is in a few rows, and a node that learned one by
    /// heart would seem to have explained much.
    pub(super) fn node_cost(&self, mut linear: Network) -> Result<(f64, Cost), Error> {
        let is_prone = |it: &&TrainingSet| it.loss() == Loss::SquaredError && !it.is_timed();
        let Some(set) = self.task.training_set().filter(is_prone) else {
            return Ok((0.0, Cost::default()));
        };
        let mut trainer =
            self.trainer(set.all().first(self.settings.training.rows), Fit::default());
        trainer.train(&mut linear, INITIAL_STEPS, None)?;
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

    /// Only a table's model under a limit of bytes needs one.
    pub(super) fn tolerance(&self, trainer: &mut Trainer, network: &Network) -> Result<f64, Error> {
        match self.settings.max_bytes.is_some() && !self.run.spec.memory {
            true => trainer.tolerance(network, self.run.code.later_noise),
            false => Ok(0.0),
        }
    }

    /// On a table, the bytes that decide a network's band if those are limited.
    fn bytes(&self, child: &Child, whole: &Network) -> Option<usize> {
        if self.run.spec.memory { None } else { child.limits.measure(whole) }
    }

    pub(super) fn limits<'b>(&'b self, columns: &'b [usize], tolerance: f64) -> Limits<'b> {
        let (Context { space, code, .. }, Guided { max_inputs, max_bytes, .. }) =
            (self.run, *self.settings);
        let (edges, nodes, footprint) =
            (space.max_edges, space.max_hidden_nodes, code.footprint.as_ref());
        Limits { edges, nodes, inputs: max_inputs, bytes: max_bytes, columns, footprint, tolerance }
    }

    pub(super) fn trainer<'b>(&self, rows: Sample<'b>, fit: Fit) -> Trainer<'b> {
        let mut trainer = Trainer::new(rows.clone(), fit);
        (trainer.occam, trainer.deadline) = (self.settings.training.occam, self.run.deadline);
        (trainer.may_share, trainer.is_static) = (self.may_share, !self.run.spec.memory);
        trainer
    }

    /// By a new evaluator, so that no member of the population holds its values on every row.
    pub(super) fn score(
        &self,
        trainer: &mut Trainer,
        network: &Network,
        rows: usize,
    ) -> Result<Score, Error> {
        let score = self.task.score(&mut Evaluator::new(network), 0).map_err(Error::Task)?;
        let work = rows as u64 * network.edges().len() as u64;
        let non_finite = (!score.fitness.is_finite()).into();
        trainer.cost.add(Cost { evaluations: 1, non_finite, work, ..Cost::default() });
        Ok(score)
    }

    pub(super) fn validate(
        &self,
        trainer: &mut Trainer,
        network: &Network,
    ) -> Result<Option<f64>, Error> {
        trainer.cost.evaluations += 1;
        self.task.validate(&mut Evaluator::new(network)).map_err(Error::Task)
    }
}
