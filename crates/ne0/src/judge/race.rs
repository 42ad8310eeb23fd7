//! The final race, which keeps the winner from being clearly worse than the starting network, a
//! constant output or an earlier incumbent.
//!
//! A comparison has few seeds, so now and then the worse network wins it. At the end all of these meet on
//! common random numbers, by successive halving: each round has the same budget and half the entrants.

use ann_graph::{Activation, Network, Score};

use super::{Challenger, Incumbent, Judge};
use crate::{
    batch::{Batch, Job},
    context::Context,
    individual::Individual,
    random::Purpose,
    records::Scores,
};

const ROUNDS: usize = 4;
/// How many earlier incumbents are kept for it, and the most constants that are not classes.
const FORMER: usize = 16;
const CONSTANTS: usize = 9;
/// With this many seeds, a lead that chance could explain counts as none.
const ENOUGH: u64 = 30;

#[derive(Clone, Debug, Default)]
pub(super) struct Race {
    /// The first is the winner so far.
    entrants: Vec<Entrant>,
    round: usize,
    /// The scorings so far.
    spent: usize,
}

#[derive(Clone, Debug)]
struct Entrant {
    incumbent: Incumbent,
    origin: Origin,
    /// On the first of the race's seeds.
    scores: Vec<Score>,
    is_out: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Origin {
    Search,
    Constant,
    Start,
}

impl Judge {
    /// Whether the race has yet to end. An initial network stays as it is, and so does a winner that has
    /// solved the task or that validation chose.
    pub(super) fn races(&self, run: &Context) -> bool {
        run.judging.is_strict()
            && run.generation > 1
            && !self.is_solved(run)
            && self.incumbent.as_ref().is_none_or(|incumbent| incumbent.validation.is_none())
            && self.conclusion.as_ref().is_none_or(|conclusion| conclusion.lead.is_none())
    }

    /// Keeps an incumbent that has been deposed, among those that are surest to be good.
    pub(super) fn retire(&mut self, incumbent: Incumbent, run: &Context) {
        if !run.judging.is_strict() {
            return;
        }
        self.former.push(incumbent);
        let order = Scores::surest_first(&Vec::from_iter(self.former.iter().map(|it| it.scores)));
        self.former = order.into_iter().take(FORMER).map(|it| self.former[it].clone()).collect();
    }

    pub(super) fn ask_race(&self, challenger: Challenger, run: &Context, batch: &mut Batch) {
        let race = self.race(challenger, run);
        let running = || race.entrants.iter().filter(|it| !it.is_out);
        let played = running().map(|it| it.scores.len()).min().unwrap_or(0);
        let (left, count) = (race.left(run), running().count());
        let more = || (left / (ROUNDS - race.round) / count).max(usize::from(left >= count));
        let seeds = if run.is_noisy { played + more() } else { 1 };
        let seed = |slot| match run.is_noisy {
            true => run.seed_for(Purpose::Race, slot),
            false => run.task_seed(0),
        };
        batch.add_scorings(running().flat_map(|it| {
            (it.scores.len()..seeds).map(|slot| (&it.incumbent.individual, seed(slot)))
        }));
    }

    pub(super) fn tell_race(&mut self, challenger: Challenger, run: &Context, batch: &Batch) {
        let mut race = self.race(challenger, run);
        for Job { individual, answers, .. } in batch.jobs() {
            let is_its = |it: &&mut Entrant| it.incumbent.individual.network == individual.network;
            race.entrants.iter_mut().filter(is_its).for_each(|it| it.scores.push(answers[0].score));
        }
        // Under a limit on time, there may be room for others than those that were asked for.
        race.entrants.iter_mut().skip(1).for_each(|it| it.is_out |= it.scores.is_empty());
        (race.round, race.spent) = (race.round + 1, race.spent + batch.jobs().len());
        race.halve(run);
        let conclusion = self.charge_conclusion(challenger.leader, batch);
        if race.round == ROUNDS || race.running().count() == 1 || !run.is_noisy {
            let (winner, lead) = race.result(run);
            (conclusion.winner, conclusion.lead) = (winner, Some(lead));
        }
        conclusion.race = race;
    }

    /// The race as it stands. A new one has as many entrants as its budget has room for.
    fn race(&self, challenger: Challenger, run: &Context) -> Race {
        if let Some(conclusion) = self.conclusion.as_ref().filter(|it| it.race.round > 0) {
            return conclusion.race.clone();
        }
        let mut found = Vec::from_iter(self.incumbent.clone());
        if run.is_noisy {
            let place = usize::from(!challenger.is_ahead).min(found.len());
            found.insert(place, challenger.leader.into());
        }
        let given = |network: Network| Incumbent::from(&Individual::unscored(network));
        let start = run.start.filter(|_| run.is_noisy).map(Network::pruned);
        let constants = constants(run);
        let all = (found.into_iter().chain(start.clone().map(given)))
            .chain(constants.iter().cloned().map(given))
            .chain(self.former.iter().cloned());

        let mut race = Race::default();
        let places = if run.is_noisy { (race.left(run) / 3).max(3) } else { run.room.max(1) };
        for incumbent in all {
            let network = incumbent.individual.network.pruned();
            let origin = match () {
                _ if start.as_ref() == Some(&network) => Origin::Start,
                _ if constants.contains(&network) => Origin::Constant,
                _ => Origin::Search,
            };
            let is_new =
                race.entrants.iter().all(|it| it.incumbent.individual.network.pruned() != network);
            if is_new && race.entrants.len() < places {
                let is_known = !run.is_noisy && race.entrants.is_empty();
                let scores = Vec::from_iter(is_known.then_some(incumbent.individual.score));
                race.entrants.push(Entrant { incumbent, origin, scores, is_out: false });
            }
        }
        race
    }
}

impl Race {
    /// The scorings that it may still take. Some of a limit is left for pruning and measuring.
    fn left(&self, run: &Context) -> usize {
        let share = (run.judging.final_race * run.cost.evaluations as f64) as usize;
        let room = run.room.saturating_add(self.spent);
        let room = room - (room / 8 * 3).clamp(room.min(3), run.judging.most_scorings());
        share.max(run.judging.final_seeds).min(room).saturating_sub(self.spent)
    }

    /// The index of the best so far. The starting network is asked last, since it has to be beaten.
    fn best(&self, run: &Context) -> usize {
        let mut order = Vec::from_iter(self.running());
        order.sort_by_key(|&index| self.entrants[index].origin == Origin::Start);
        let better = |best: usize, next: usize| {
            if self.entrants[next].displaces(&self.entrants[best], run) { next } else { best }
        };
        order.into_iter().reduce(better).unwrap_or(0)
    }

    fn running(&self) -> impl Iterator<Item = usize> {
        (0..self.entrants.len()).filter(|&index| !self.entrants[index].is_out)
    }

    /// Drops the worse half. A rare failure shows late, so the winner so far, the starting network
    /// and those with the best record in comparisons stay, as does the best constant while it may win.
    fn halve(&mut self, run: &Context) {
        let best = self.best(run);
        let behind = |index: usize| (index, self.entrants[best].lead(&self.entrants[index], run));
        let mut ranked = Vec::from_iter(self.running().map(behind));
        ranked.sort_by(|a, b| a.1.mean.total_cmp(&b.1.mean));
        let constant = ranked.iter().find(|it| self.entrants[it.0].origin == Origin::Constant);
        let may_win = |lead: &Scores| run.cost.non_finite > 0 || lead.mean <= 1.5 * lead.margin();
        let constant = constant.filter(|(_, lead)| may_win(lead)).map(|it| it.0);
        // The boldest constant looks best until its failures show, so a safer one must be left.
        let is_safe = |it: &Entrant| {
            it.origin == Origin::Constant && it.scores.iter().all(|it| it.fitness.is_finite())
        };
        let safe = ranked.iter().map(|it| it.0).filter(|&it| is_safe(&self.entrants[it]));
        let kept = if run.cost.non_finite > 0 { ROUNDS - self.round } else { 0 };
        let safe = Vec::from_iter(safe.take(kept));
        let places = self.entrants.len().div_ceil(1 << self.round).max(2);
        let record =
            |it: &Entrant| it.incumbent.scores.with(it.scores.iter().copied(), run.spec.goal);
        let mut surest = Scores::surest_first(&Vec::from_iter(self.entrants.iter().map(record)));
        surest
            .retain(|&it| self.entrants[it].origin == Origin::Search && !self.entrants[it].is_out);
        surest.truncate(places.div_ceil(3));
        for (rank, (index, _)) in ranked.into_iter().enumerate() {
            let entrant = &mut self.entrants[index];
            let stays = match entrant.origin {
                Origin::Search => rank < places || index == 0 || surest.contains(&index),
                Origin::Constant => constant == Some(index) || safe.contains(&index),
                Origin::Start => true,
            };
            entrant.is_out = !stays && index != best;
        }
    }

    /// The winner, and how far it is surely ahead of the starting network and the constants.
    fn result(&self, run: &Context) -> (Incumbent, f64) {
        let best = &self.entrants[self.best(run)];
        let mut winner = best.incumbent.clone();
        if best.scores.is_empty() {
            return (winner, f64::INFINITY);
        } else if run.is_noisy {
            winner.scores = winner.scores.with(best.scores.iter().copied(), run.spec.goal);
            winner.individual.score = winner.scores.fitness(run.spec.goal).into();
        } else {
            winner.individual.score = best.scores[0];
        }
        let baselines = self.entrants.iter().filter(|it| !it.is_out && it.origin != Origin::Search);
        (winner, baselines.map(|it| best.sure_lead(it, run)).fold(f64::INFINITY, f64::min))
    }
}

impl Entrant {
    /// The lead less its margin. A rare failure widens that, so a clear lead without those counts too.
    fn sure_lead(&self, other: &Self, run: &Context) -> f64 {
        let pairs = self.scores.iter().copied().zip(other.scores.iter().copied());
        let (own, theirs): (Vec<_>, Vec<_>) =
            pairs.filter(|(a, b)| a.fitness.is_finite() && b.fitness.is_finite()).unzip();
        let surely = |it: Scores| it.mean - if it.count < ENOUGH { 0.0 } else { it.margin() };
        surely(self.lead(other, run)).max(surely(Scores::of_lead(&own, &theirs, run)))
    }

    fn lead(&self, other: &Self, run: &Context) -> Scores {
        Scores::of_lead(&self.scores, &other.scores, run)
    }

    fn displaces(&self, best: &Self, run: &Context) -> bool {
        let lead = self.lead(best, run);
        if !run.is_noisy {
            let rank = |it: &Score| (it.solved, run.oriented(it.fitness));
            return self.scores.first().map(rank) > best.scores.first().map(rank);
        }
        match self.origin {
            Origin::Start => !Scores::clearly_beats(&best.scores, &self.scores, run),
            // A handful of seeds says less than the search that found the other.
            Origin::Constant if lead.count < run.judging.compared_seeds as u64 => {
                lead.mean > lead.margin()
            }
            _ => lead.mean > 0.0,
        }
    }
}

/// Networks that read no input. They choose each class, or give all outputs one level, or raise one.
fn constants(Context { spec, space, .. }: &Context) -> Vec<Network> {
    let [low, high] = spec.bounds.unwrap_or([-1.0, 1.0]);
    let level = |share: f32| vec![low + share * (high - low); spec.outputs];
    let raised =
        |one| Vec::from_iter((0..spec.outputs).map(|it| if it == one { high } else { 0.0 }));
    let levels = [0.5, 1.0, 0.0, 0.75, 0.25].into_iter().filter(|_| !spec.classes).map(level);
    let network = |values: Vec<f32>| {
        let mut network = Network::new(spec.inputs, spec.outputs, Activation::Linear).ok()?;
        for (output, value) in values.into_iter().enumerate().filter(|it| it.1 != 0.0) {
            network.add_edge(network.bias(), network.output(output), value).ok()?;
        }
        let most = if space.bias { space.max_edges } else { 0 };
        (network.edges().len() <= most).then_some(network)
    };
    let count = if spec.classes { spec.outputs } else { CONSTANTS };
    levels.chain((0..spec.outputs).map(raised)).take(count).filter_map(network).collect()
}
