//! What a search of high effort makes of its starts' leaders in the end: their mean, with boosted rules.
//!
//! The evidence would charge such a network for every weight, though averaging and shrinking make
//! them cheap. So each step is judged on the validation rows alone, and then done again on all rows.

use std::{collections::BTreeMap, mem};

use ann_graph::{Activation, Network, Sample};
use serde::{Deserialize, Serialize};

use super::{
    bands::Member, boost::Booster, distil::Lesson, limits::Limits, offspring::Nursery,
    rules::add_weight,
};
use crate::{
    Error, Operator,
    individual::Individual,
    random::{Purpose, Stream},
    records::{Cost, Trial},
    training::{Fit, Trainer, train_further},
};

/// A validation loss is clearly higher if by this share of itself, and by that of this many rows.
const TOLERANCE: f64 = 0.01;
const ROWS_OF_DOUBT: f64 = 4.0;
/// The share of the limits that the mean may take.
const MERGED_SHARE: f64 = 0.6;
/// Boosting is looked at after this many rounds, and then after this many times as many.
const FIRST_ROUNDS: usize = 4;
const GROWTH: f64 = 1.5;
/// It ends after this many looks without a gain, of which this share of the loss counts as one.
const PATIENCE: usize = 4;
const LEAST_GAIN: f64 = 0.0003;
/// Its rate, and the bolder one that makes more of few rules where the limits are below these.
const RATES: [f32; 2] = [0.3, 0.5];
const TIGHT_BYTES: usize = 8000;
const TIGHT_EDGES: usize = 1500;
const BOOSTED_TOLERANCE: f64 = 0.8;
/// Fine-tuning tries each, if the last has gained this share of the loss.
const EPOCHS: [usize; 2] = [10, 40];
const LEAST_TUNING_GAIN: f64 = 0.002;
const TEACHER_EDGES: usize = 8000;

/// A member of the Pareto front that lies past the search's leader.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Ensemble {
    pub(super) individual: Individual,
    pub(super) before_refit: Network,
    pub(super) validation: Option<f64>,
}

/// One step: its operator and cost, its network without and with the validation rows, and the first one's loss on those.
#[derive(Clone)]
struct Step {
    operator: Operator,
    cost: Cost,
    networks: [Network; 2],
    loss: f64,
    /// The share by which the second one's weights may be rounded.
    tolerance: f64,
}

struct Builder<'a> {
    nursery: &'a Nursery<'a>,
    limits: Limits<'a>,
    /// The training rows, and all.
    rows: [Sample<'a>; 2],
    /// It scores the validation rows, and counts the work.
    judge: Trainer<'a>,
    steps: Vec<Step>,
}

impl Step {
    fn fits(&self, limits: Limits) -> bool {
        Limits { tolerance: self.tolerance, ..limits }.excess(&self.networks[1]) == 0
    }
}

impl Nursery<'_> {
    /// Each leader comes with its refit, and the best comes first. Each result descends from the one before.
    pub(super) fn ensembles(
        &self,
        leaders: &[(&Member, &Network)],
    ) -> Result<(Vec<(Ensemble, Trial)>, Cost), Error> {
        let (run, set) = (self.run, self.task.training_set().filter(|it| !it.is_timed()));
        let (Some(set), Some(&(best, refitted))) = (set, leaders.first()) else {
            return Ok(Default::default());
        };
        let is_validated = run.validation && set.validation().rows() > 0;
        let held_out = if is_validated { set.validation() } else { set.all() };
        let mut builder = Builder {
            nursery: self,
            limits: self.limits(set.columns(), 0.0),
            rows: [set.training(), set.all()],
            judge: self.trainer(held_out, Fit::default()),
            steps: Vec::new(),
        };
        let first =
            builder.step(Operator::Train, [best.individual.network.clone(), refitted.clone()])?;
        builder.steps.push(first);
        builder.build(leaders, is_validated)?;

        let (mut all, mut last) = (Vec::new(), best.individual.clone());
        for pair in builder.steps.windows(2) {
            let Step { operator, cost, networks: [before_refit, network], .. } = pair[1].clone();
            // A mean is better than its parts even where the few validation rows do not show it.
            let gain =
                (builder.judge.rows.values() * libm::log(pair[0].loss / pair[1].loss)).max(1e-3);
            let score = self.score(&mut builder.judge, &network, set.training().rows())?;
            let validation =
                if is_validated { self.validate(&mut builder.judge, &before_refit)? } else { None };
            let (operator, reached) =
                (run.index_of(operator).unwrap_or(0), last.penalised_score + gain);
            let change = score.fitness - last.score.fitness;
            let trial = Trial {
                operator,
                previous: last.last_operator,
                step: 1.0,
                live: true,
                cost,
                change,
                gain,
                reached,
            };
            last = Individual {
                score,
                penalised_score: reached,
                last_operator: Some(operator),
                ..Individual::unscored(network)
            };
            all.push((Ensemble { individual: last.clone(), before_refit, validation }, trial));
        }
        Ok((all, builder.judge.cost))
    }
}

impl Builder<'_> {
    fn last(&self) -> &Step {
        &self.steps[self.steps.len() - 1]
    }

    fn build(&mut self, leaders: &[(&Member, &Network)], is_validated: bool) -> Result<(), Error> {
        let is_on = |operator| self.nursery.run.operators.contains(&operator);
        let [merges, distils, boosts, tunes] =
            [Operator::Merge, Operator::Distil, Operator::Boost, Operator::FineTune].map(is_on);
        let has_room = !merges || self.merge(leaders)?;
        if distils && !has_room {
            self.distil(leaders, is_validated)?;
        }
        if boosts && is_validated {
            self.boost()?;
        }
        if tunes && is_validated {
            self.fine_tune()?;
        }
        Ok(())
    }

    /// Whether a loss is not clearly higher than another. The few validation rows may well favour a
    /// leader that they helped to choose.
    fn is_level(&self, loss: f64, other: f64) -> bool {
        loss <= other * (1.0 + TOLERANCE + ROWS_OF_DOUBT / self.judge.rows.values())
    }

    /// The teacher is what there would be without limits.
    fn distil(&mut self, leaders: &[(&Member, &Network)], is_validated: bool) -> Result<(), Error> {
        let (nursery, free) = (
            self.nursery,
            Limits {
                edges: TEACHER_EDGES,
                nodes: usize::MAX,
                inputs: None,
                bytes: None,
                ..self.limits
            },
        );
        let (limits, steps) = (mem::replace(&mut self.limits, free), self.steps[..1].to_vec());
        let earlier = mem::replace(&mut self.steps, steps);
        self.merge(leaders)?;
        if is_validated {
            self.boost()?;
            self.fine_tune()?;
        }
        let teachers = self.last().networks.clone();
        (self.limits, self.steps) = (limits, earlier);

        let run = nursery.run;
        let lesson = |at: usize| {
            Lesson::new(
                &teachers[at],
                &self.rows[at],
                run.spec,
                &mut run.stream(Purpose::Training, 1),
            )
        };
        let work = run.cost.work / 2;
        let (student, cost) = nursery.student(&lesson(0)?, leaders[0].0, work)?;
        let mut refitted = student.clone();
        train_further(&mut refitted, &lesson(1)?.0, leaders[0].0.fit.noise / 10.0)?;
        self.judge.cost.add(cost);
        let step = self.step(Operator::Distil, [student, refitted])?;
        if self.is_level(step.loss, self.last().loss) {
            self.steps.push(step);
        }
        Ok(())
    }

    /// Its cost is all that has been spent since the last step that was taken.
    fn step(&mut self, operator: Operator, networks: [Network; 2]) -> Result<Step, Error> {
        let loss = self.judge.loss(&networks[0])?;
        let mut trainer = self.nursery.trainer(self.rows[1].clone(), Fit::default());
        let tolerance = self.nursery.tolerance(&mut trainer, &networks[1])?;
        self.judge.cost.add(trainer.cost);
        let work = self.judge.cost.work - self.steps.iter().map(|it| it.cost.work).sum::<u64>();
        Ok(Step {
            operator,
            cost: Cost { evaluations: 1, work, ..Cost::default() },
            networks,
            loss,
            tolerance,
        })
    }

    /// Takes in one leader after another. It says whether there was room for any, of which boosting is
    /// left some.
    fn merge(&mut self, leaders: &[(&Member, &Network)]) -> Result<bool, Error> {
        let mut had_room = false;
        let (mut taken, mut merged, mut lowest) = (vec![leaders[0]], None, self.last().loss);
        for &leader in &leaders[1..] {
            taken.push(leader);
            let before = mean(taken.iter().map(|it| &it.0.individual.network))?;
            let step = self.step(Operator::Merge, [before, mean(taken.iter().map(|it| it.1))?])?;
            let has_room = step.fits(self.limits.part(MERGED_SHARE));
            had_room |= has_room;
            if has_room && self.is_level(step.loss, lowest) {
                (lowest, merged) = (lowest.min(step.loss), Some(step));
            } else {
                taken.pop();
            }
        }
        self.steps.extend(merged);
        Ok(had_room || leaders.len() == 1)
    }

    /// Takes a step at each look that is better than all before it, up to the limits.
    fn boost(&mut self) -> Result<(), Error> {
        let (bases, run) = (self.last().networks.clone(), self.nursery.run);
        // Rules leave less noise to hide the rounding of the others' weights.
        self.limits.tolerance = BOOSTED_TOLERANCE * self.last().tolerance;
        let is_tight =
            self.limits.edges < TIGHT_EDGES || self.limits.bytes.is_some_and(|it| it < TIGHT_BYTES);
        let rate = RATES[usize::from(is_tight)];
        let mut booster = Booster::new(&bases[0], self.rows[0].clone(), rate)?;
        let (rng, mut looks) = (&mut run.stream(Purpose::Training, 0), Vec::new());
        let (mut wanted, mut lowest, mut since) = (FIRST_ROUNDS, self.last().loss, 0);
        while since < PATIENCE && !self.judge.is_late() {
            let rounds = self.fill(&mut booster, wanted, rng)?;
            let loss = self.judge.loss(&booster.network(rounds)?)?;
            since += 1;
            if loss < lowest * (1.0 - LEAST_GAIN) {
                looks.push(rounds);
                (lowest, since) = (loss, 0);
            }
            if rounds < wanted {
                break;
            }
            wanted = (wanted as f64 * GROWTH) as usize;
        }
        let mut refit = Booster::new(&bases[1], self.rows[1].clone(), rate)?;
        for rounds in looks {
            let refitted = self.fill(&mut refit, rounds, rng)?;
            self.judge.cost.work +=
                mem::take(&mut refit.splitter.work) + mem::take(&mut booster.splitter.work);
            let step =
                self.step(Operator::Boost, [booster.network(rounds)?, refit.network(refitted)?])?;
            self.steps.push(step);
        }
        self.judge.cost.work += booster.splitter.work;
        Ok(())
    }

    /// Boosts up to this many rounds, and says how many of them the limits have room for.
    fn fill(&self, booster: &mut Booster, wanted: usize, rng: &mut Stream) -> Result<usize, Error> {
        while booster.rounds() < wanted && !self.judge.is_late() {
            booster.round(rng);
        }
        let (mut fitting, mut past) = (0, booster.rounds() + 1);
        let mut rounds = booster.rounds();
        while fitting + 1 < past {
            *if self.limits.excess(&booster.network(rounds)?) == 0 {
                &mut fitting
            } else {
                &mut past
            } = rounds;
            rounds = fitting.midpoint(past);
        }
        Ok(fitting)
    }

    /// Trains all the weights of the last step together, which moves the rules' thresholds too.
    fn fine_tune(&mut self) -> Result<(), Error> {
        let [mut before, mut after] = self.last().networks.clone();
        let (mut paid, mut lowest) = (None, self.last().loss);
        for epochs in EPOCHS.into_iter().filter(|_| self.steps.len() > 1) {
            let (mut network, mut trainer) = (
                self.last().networks[0].clone(),
                self.nursery.trainer(self.rows[0].clone(), Fit::default()),
            );
            trainer.adam(&mut network, epochs)?;
            self.judge.cost.add(trainer.cost);
            let loss = self.judge.loss(&network)?;
            if loss >= lowest * (1.0 - LEAST_TUNING_GAIN) {
                break;
            }
            (paid, lowest, before) = (Some(epochs), loss, network);
        }
        let Some(epochs) = paid else { return Ok(()) };
        let mut trainer = self.nursery.trainer(self.rows[1].clone(), Fit::default());
        trainer.adam(&mut after, epochs)?;
        self.judge.cost.add(trainer.cost);
        let step = self.step(Operator::FineTune, [before, after])?;
        self.steps.extend(step.fits(self.limits).then_some(step));
        Ok(())
    }
}

/// The network whose outputs are the mean of theirs, which must be linear. It has all their hidden nodes.
fn mean<'a>(
    networks: impl ExactSizeIterator<Item = &'a Network> + Clone,
) -> Result<Network, Error> {
    let share = (networks.len() as f32).recip();
    let (inputs, outputs) =
        networks.clone().next().map_or((1, 1), |it| (it.inputs(), it.outputs()));
    let mut mean = Network::new(inputs, outputs, Activation::Linear)?;
    for network in networks {
        // An output that feeds another has to keep its own value.
        let is_read = |id| network.edges().iter().any(|it| it.from == id);
        let copied = network.nodes().iter().filter(|it| is_read(it.id));
        let copies = copied.map(|it| Ok((it.id, mean.add_node(it.activation)?)));
        let copies = copies.collect::<Result<BTreeMap<_, _>, Error>>()?;
        for edge in network.edges() {
            let from = copies.get(&edge.from).copied().unwrap_or(edge.from);
            if let Some(&to) = copies.get(&edge.to) {
                mean.add_edge(from, to, edge.weight)?;
            }
            if edge.to <= network.output(outputs - 1) {
                add_weight(&mut mean, from, edge.to, share * edge.weight)?;
            }
        }
    }
    Ok(mean)
}
