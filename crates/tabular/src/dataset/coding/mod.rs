//! Learning a coding. Test rows have no say in it.

mod calendar;
mod link;
mod notes;
mod outliers;
mod pilot;
mod redundancy;
mod trend;
mod trial;
mod warp;

use columns::{Column, Content, Scalar, label};
use model::{Aspect, Category, Classes, Coding, Input, InputType, Notation, Output, Scaling, Warp};

use self::pilot::Pilot;
pub(crate) use self::{
    notes::{notes, outliers},
    outliers::screen,
    trend::slope,
};
use super::{
    encoding::{ModelRows, coded},
    split::Split,
};
use crate::{
    Error, Forecast, Table,
    dependence::{labels, sample},
    limits,
};

/// The most values that a pilot is fitted to, and the fewest and the most rows.
const PILOT_VALUES: usize = 2_000_000;
const PILOT_ROWS: [usize; 2] = [200, 2000];
/// A pilot looks at this many classes or targets.
const PILOT_RESPONSES: usize = 6;

/// An input as it is by default, and with the other warps that a pilot may prefer.
struct Draft {
    input: Input,
    rivals: Vec<Input>,
}

/// A table's inputs, before anything is known of how they bear on the target.
struct Drafts<'a> {
    table: &'a Table,
    split: &'a Split,
    all: Vec<Draft>,
    /// The rows that pilots are fitted to, in no order.
    rows: Vec<usize>,
}

fn learn(table: &Table, split: &Split) -> Result<Coding, Error> {
    let (training, learned) = (&split.parts[0], split.learned());
    let all = Vec::from_iter((0..table.inputs.len()).map(|at| draft(table, split, at, &learned)));
    let width: usize = all.iter().map(|it| it.input.feature_aspects().len()).sum();
    limits::INPUTS.check(width)?;
    let drafts = Drafts { table, split, all, rows: pilot_rows(&learned, width) };
    let output = match table.classes() {
        Some(labels) => Output::Classes(Classes::new(&table.targets[0].name, labels.into(), true)),
        None => {
            let quantity = |target| link::choose(&drafts, target, training, &learned);
            Output::Numbers(table.targets.iter().map(quantity).collect::<Result<_, _>>()?)
        }
    };
    let inputs = drafts.settle(&table.targets, &output);
    Ok(Coding { notation: notation(table, split, &inputs, &output), inputs, output })
}

fn pilot_rows(learned: &[usize], width: usize) -> Vec<usize> {
    sample(learned, (PILOT_VALUES / width.max(1)).clamp(PILOT_ROWS[0], PILOT_ROWS[1]))
}

/// How the table is written and split, as far as that matters to these inputs.
pub(crate) fn notation(
    table: &Table,
    split: &Split,
    inputs: &[Input],
    output: &Output,
) -> Notation {
    let mut notation = Notation { split: split.plan.clone(), ..table.origin.notation.clone() };
    for target in table.targets.iter().filter(|it| !it.sentinels.is_empty()) {
        notation.styles.entry(target.name.clone()).or_default().sentinels =
            target.sentinels.clone();
    }
    for input in inputs.iter().filter(|it| !it.aspects.contains(&Aspect::Hour)) {
        notation.styles.entry(input.name.clone()).and_modify(|style| style.zoned = None);
    }
    for (name, style) in &mut notation.styles {
        let kind = inputs.iter().find(|it| it.name == *name).map(|it| &it.kind);
        let known = if let Some(InputType::Categories(all)) = kind { &all[..] } else { &[] };
        style.spellings.retain(|label, _| known.iter().any(|it| it.label == *label));
    }
    if table.group.is_some() {
        let width = inputs.iter().map(|it| it.feature_aspects().len()).sum();
        let rows = pilot_rows(&split.learned(), width);
        let columns = ModelRows::new(table, inputs).columns(&rows);
        let pilot = Pilot::fit(inputs, &columns, responses(&table.targets, output, &rows));
        notation.split.redundancy = Some(redundancy::of(pilot.residuals(), &rows, split));
    }
    notation
}

/// Sets the positive class and its threshold, if there are two classes.
pub(crate) fn choose_positive(
    table: &Table,
    rows: &[usize],
    output: &mut Output,
) -> Result<(), Error> {
    let (asked, target) = (&table.modelling, &table.targets[0]);
    let (classes, count) = match output {
        Output::Classes(classes) if classes.labels.len() == 2 => {
            (classes, |code: f64| rows.iter().filter(|&&row| target.values[row] == code).count())
        }
        Output::Numbers(_) if asked.balance => return Err(Error::NoClasses(target.name.clone())),
        _ if asked.threshold.is_none() && asked.positive.is_none() => return Ok(()),
        _ => return Err(model::Error::NoThreshold.into()),
    };
    let labels = &classes.labels;
    classes.positive = Some(match &asked.positive {
        Some(name) => {
            let key = |text| label::key(text, model::Matching::Loose);
            let exact = labels.iter().position(|it| it == name);
            let unknown = || Error::NoSuchPositive { name: name.clone(), classes: labels.clone() };
            exact
                .or_else(|| labels.iter().position(|it| key(it) == key(name)))
                .ok_or_else(unknown)?
        }
        None => match [0, 1].map(|class| label::truth(&labels[class])) {
            [Some(first), Some(second)] if first != second => usize::from(second),
            _ => usize::from(count(1.0) <= count(0.0)),
        },
    });
    classes.threshold = asked.threshold;
    Ok(())
}

impl Drafts<'_> {
    /// The inputs for this output, with the warps and the trends that a linear pilot bears out.
    fn settle(&self, targets: &[Column], output: &Output) -> Vec<Input> {
        let Self { table, split, all, rows } = self;
        let mut inputs = Vec::from_iter(all.iter().map(|draft| draft.input.clone()));
        let times = Vec::from_iter(
            (0..all.len())
                .filter(|&at| is_time(table, split, at) && !inputs[at].aspects.is_empty()),
        );
        if times.is_empty() && all.iter().all(|draft| draft.rivals.is_empty()) {
            return inputs;
        }
        let columns = ModelRows::new(table, &inputs).columns(rows);
        let mut pilot = Pilot::fit(&inputs, &columns, responses(targets, output, rows));
        // A column's choice depends a little on the others', so each gets a second look.
        for _ in 0..2 {
            for (at, draft) in all.iter().enumerate().filter(|(_, it)| !it.rivals.is_empty()) {
                inputs[at] = pilot.choose(at, &columns[at], &draft.input, &draft.rivals).clone();
            }
            pilot.refit();
        }
        for at in times {
            // Over a year or two, a network would make a season of one jump, and forecast it again.
            let aspects = inputs[at].feature_aspects();
            if split.time == Some(at)
                && aspects.contains(&Aspect::Season)
                && !pilot.needs(at, |feature| aspects[feature] == Aspect::Season)
            {
                inputs[at].aspects.retain(|&aspect| aspect != Aspect::Season);
                pilot = Pilot::fit(&inputs, &columns, responses(targets, output, rows));
            }
            let found = || trend::earned(&columns[at], &pilot.series(at), split.time == Some(at));
            let forecast = table.modelling.trend.unwrap_or_else(found);
            inputs[at].carried = forecast == Forecast::Carry && table.classes().is_none();
            if forecast == Forecast::Drop && (inputs.len() > 1 || inputs[at].aspects.len() > 1) {
                inputs[at].aspects.retain(|&aspect| aspect != Aspect::Value);
            }
        }
        inputs
    }
}

/// What a pilot predicts: the coded numbers, or a flag for each of the commonest classes.
fn responses(targets: &[Column], output: &Output, rows: &[usize]) -> Vec<Vec<f64>> {
    let values = |target: &Column| Vec::from_iter(rows.iter().map(|&row| target.values[row]));
    let mut all: Vec<Vec<f64>> = match output {
        Output::Numbers(quantities) => {
            let coded = |(target, quantity)| {
                values(target).into_iter().map(|it| coded(quantity, it)).collect()
            };
            targets.iter().zip(quantities).map(coded).collect()
        }
        _ => {
            let codes = values(&targets[0]);
            let flags =
                |class| Vec::from_iter(codes.iter().map(|&it| f64::from(it == class as f64)));
            let mut all = Vec::from_iter((0..output.names().len()).map(flags));
            all.sort_by_cached_key(|flags| flags.iter().filter(|&&it| it == 0.0).count());
            all
        }
    };
    all.truncate(PILOT_RESPONSES);
    all
}

pub(crate) fn is_time(table: &Table, split: &Split, input: usize) -> bool {
    table.inputs[input].holds(Scalar::Date) || split.time == Some(input)
}

fn draft(table: &Table, split: &Split, at: usize, learned: &[usize]) -> Draft {
    let (column, modelling, training) = (&table.inputs[at], &table.modelling, &split.parts[0]);
    let (is_time, is_read) =
        (is_time(table, split, at), !split.plan.telltales.contains(&column.name));
    // An input that is on in only a row or two would let a weight learn those rows by heart.
    let enough = (training.len() / 20).clamp(1, 3);
    let values = column.sorted(training);
    let flag_missing =
        training.iter().filter(|&&row| column.values[row].is_nan()).count() >= enough;
    let new = |kind| Input {
        flag_missing: flag_missing && is_read,
        sentinels: column.sentinels.clone(),
        ..Input::new(&column.name, kind)
    };
    let scalar = match &column.content {
        Content::Scalars(scalar) => *scalar,
        Content::Labels(labels) => {
            let most = most_categories(table, column, training);
            let (kept, rest) = categories(labels, &values, enough, most);
            let input = Input { exhaustive: rest < enough, ..new(InputType::Categories(kept)) };
            return Draft { input, rivals: Vec::new() };
        }
    };

    let seen = column.range(learned);
    let with = |warp: Option<Warp>| {
        let warped =
            Vec::from_iter(values.iter().map(|&it| warp.map_or(it, |warp| warp.apply(it))));
        // A column without spread gives no scale, so nothing can be made of other values.
        let is_limited = is_time || values.first() == values.last();
        let range = is_limited.then(|| seen.unwrap_or_default());
        let scaling = Scaling { range, ..Scaling::of_input(&warped) };
        let kind = match scalar {
            Scalar::Number => InputType::Number(scaling),
            Scalar::Date => InputType::Date(scaling),
            Scalar::Time => InputType::Time(scaling),
        };
        Input { warp, seen, ..new(kind) }
    };
    let is_plain = modelling.no_warp || is_time || !is_read;
    let warps = if is_plain { vec![None] } else { warp::candidates(&values) };
    let mut inputs = Vec::from_iter(warps.into_iter().map(with));
    let mut input = inputs.remove(0);
    if column.holds(Scalar::Date) && !modelling.no_calendar {
        input.aspects.extend(calendar::aspects(&values));
    }
    input.aspects.retain(|_| is_read);
    Draft { input, rivals: inputs }
}

/// Each takes time in the search, so only a column with an effect gets very many.
fn most_categories(table: &Table, column: &Column, rows: &[usize]) -> usize {
    let has_many = |it: &&Column| it.labels().is_some_and(|all| all.len() > limits::CATEGORIES);
    if !has_many(&column) || !labels::has_effect(column, &table.targets, rows) {
        return limits::CATEGORIES;
    }
    let room = (limits::INPUTS.most / 2).min(limits::VALUES.most / 5 / table.rows());
    let share = room / table.inputs.iter().filter(has_many).count();
    share.clamp(limits::CATEGORIES, limits::TELLING_CATEGORIES)
}

/// The commonest categories, and how many of the codes are of none of them.
fn categories(
    labels: &[String],
    codes: &[f64],
    enough: usize,
    most: usize,
) -> (Vec<Category>, usize) {
    let mut counts = vec![0; labels.len()];
    codes.iter().for_each(|&code| counts[code as usize] += 1);
    let mut kept: Vec<usize> = (0..labels.len()).filter(|&code| counts[code] >= enough).collect();
    kept.sort_by_key(|&code| std::cmp::Reverse(counts[code]));
    kept.truncate(most);
    kept.sort_unstable();
    let total: usize = kept.iter().map(|&code| counts[code]).sum();
    let category = |code: usize| Category {
        label: labels[code].clone(),
        share: counts[code] as f32 / total as f32,
    };
    (kept.into_iter().map(category).collect(), codes.len() - total)
}
