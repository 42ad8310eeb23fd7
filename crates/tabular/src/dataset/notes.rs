//! The choices that a coding holds, a line for each.

use columns::{Column, Note, Remedy, Scalar, label, quoted, short};
use model::{Aspect, Coding, Input, InputType, Output};

use super::coding::seen;
use crate::{
    Table, limits,
    statistics::{is_sorted, mean},
};

/// The most columns that one note names.
const NAMED: usize = 8;
/// Fewer rows are too few for a model of their dynamics.
const LOG_ROWS: usize = 200;

pub(super) fn of(table: &Table, coding: &Coding) -> Vec<Note> {
    let mut notes = Vec::new();
    if table.modelling.balance {
        let text =
            "The classes are balanced, so the probabilities are those of equally common classes.";
        notes.push(Note::new(text, []));
    }
    // The names take the place of `{}`, and without any there is no note.
    let mut say = |names: Vec<&String>, text: &str, remedy: Option<Remedy>| {
        let text = text.replace("{}", &quoted(&names, NAMED));
        notes.extend((!names.is_empty()).then(|| Note::new(text, remedy)));
    };
    let inputs = |is: &dyn Fn(&Input) -> bool| {
        Vec::from_iter(coding.inputs.iter().filter(|it| is(it)).map(|it| &it.name))
    };
    let warped = inputs(&|it| it.warp.is_some());
    say(warped, "Long tails get a log transform: {}.", Some(Remedy::NoWarp));
    for Input { name, aspects, .. } in &coding.inputs {
        let cycles =
            Vec::from_iter(aspects.iter().filter(|&&it| it != Aspect::Value).map(|it| it.name()));
        let text = format!("{{}} also gives the {}.", cycles.join(" and the "));
        say(cycles.first().map(|_| name).into_iter().collect(), &text, Some(Remedy::NoCalendar));
    }
    let has_most = |it: &Input| matches!(&it.kind, InputType::Categories(all) if [limits::CATEGORIES, limits::LOOKED_UP].contains(&all.len()));
    say(
        inputs(&|it| has_most(it) && !it.exhaustive),
        "The rarer categories count as one: {}.",
        None,
    );

    say(inputs(&Input::is_looked_up), "Many categories get a look-up table: {}.", None);

    let split = &coding.notation.split;
    let trend = |it: &Input| {
        let is_time =
            matches!(it.kind, InputType::Date(_)) || split.time.as_ref() == Some(&it.name);
        let is_read = it.seen.is_some() && !split.telltales.contains(&it.name);
        (is_time && is_read).then(|| (it.aspects.contains(&Aspect::Value), it.carried))
    };
    for (has_and_carries, text) in [
        ((true, true), "Past the training rows, a trend in {} goes on in a straight line."),
        ((true, false), "Past the training rows, a trend in {} stays where it ended."),
        ((false, false), "The model has no trend in {}."),
    ] {
        say(inputs(&|it| trend(it) == Some(has_and_carries)), text, Some(Remedy::Trend));
    }

    let targets = || coding.output.quantities().iter();
    let logs =
        targets().filter(|it| !it.poisson).filter_map(|it| it.log_offset.and(Some(&it.name)));
    say(logs.collect(), "{} fits better as a logarithm.", Some(Remedy::NoLog));
    let floors = targets().filter_map(|it| it.floor.and(Some(&it.name)));
    say(floors.collect(), "{} stops at 0, and so do its predictions.", Some(Remedy::NoFloor));
    if let Output::Classes(classes) = &coding.output {
        let positive = classes.positive().map(|class| &classes.labels[class]);
        let in_doubt = Vec::from_iter(positive.filter(|it| label::truth(it) != Some(true)));
        say(in_doubt, "The positive class is {}.", Some(Remedy::Positive));
    }
    notes.extend(outliers(table, coding));
    notes.extend(as_log(table));
    notes
}

/// Names each outlier by its line, and by the cell that lies furthest outside the other rows.
fn outliers(table: &Table, coding: &Coding) -> Option<Note> {
    let columns = Vec::from_iter(table.columns().into_iter().zip(seen(coding)));
    let describe = |&row: &usize| {
        let beyond = |&(column, range): &(&Column, Option<[f64; 2]>)| {
            let ([low, high], value) = (range.unwrap_or([f64::NAN; 2]), column.values[row]);
            ((value - high).max(low - value) / (high - low)).max(0.0)
        };
        // Of equals the last is taken, which is a target.
        let (column, _) = columns.iter().max_by(|a, b| beyond(a).total_cmp(&beyond(b)))?;
        let place = table.place(row);
        Some(format!("{place}, where {:?} is {:?}", short(&column.name), column.values.get(row)?))
    };
    let rows = &coding.notation.split.outliers;
    let named = Vec::from_iter(
        rows.iter().filter(|&&row| row < table.rows()).take(NAMED).filter_map(describe),
    );
    let more = (rows.len() > named.len()).then(|| format!("and {} more", rows.len() - named.len()));
    let named = Vec::from_iter(named.into_iter().chain(more)).join("; ");
    let text = format!("Gross outliers, which get no weight in training: {named}.");
    (!rows.is_empty()).then(|| Note::new(text, [Remedy::KeepOutliers]))
}

/// A plant's target follows from its last two values, as it does not in a table that is merely sorted
/// by the target, or by an input that takes uneven steps.
fn as_log(table: &Table) -> Option<Note> {
    let rows = Vec::from_iter(0..table.rows() - table.test_rows);
    let target =
        table.targets.first().filter(|it| it.labels().is_none() && rows.len() >= LOG_ROWS)?;
    let values = target.present(&rows);
    let centre = mean(values.iter().copied());
    let moment = |lag: usize| {
        mean(values.iter().zip(&values[lag..]).map(|(a, b)| (a - centre) * (b - centre)))
    };
    let [first, second] = [1, 2].map(|lag| moment(lag) / moment(0));
    // By the Yule-Walker equations, the share of the variance that two lags leave unexplained.
    let partial = (second - first * first) / (1.0 - first * first);
    let unexplained = (1.0 - first * first) * (1.0 - partial * partial);
    let is_sweep = |column: &Column| {
        column.holds(Scalar::Number) && is_sorted(column, &rows) && {
            let steps = Vec::from_iter(column.at(&rows).windows(2).map(|it| (it[1] - it[0]).abs()));
            let usual = mean(steps.iter().copied());
            2 * steps.iter().filter(|&&it| (it - usual).abs() < 0.5 * usual).count() < steps.len()
        }
    };
    let text = format!(
        "{:?} carries over from row to row, as in a log, but this model sees each row alone.",
        target.name
    );
    let is_log = unexplained < 0.5
        && !table.origin.ignores_order
        && !is_sorted(target, &rows)
        && !table.inputs.iter().any(is_sweep);
    is_log.then(|| Note::new(text, [Remedy::Sequence]))
}
