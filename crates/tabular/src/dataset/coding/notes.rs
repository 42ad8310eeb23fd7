//! The choices that a coding holds, a line for each.

use columns::{Column, Note, Remedy, label, quoted, short};
use model::{Aspect, Coding, Input, Output};

use crate::{Table, limits};

/// The most columns that one note names.
const NAMED: usize = 8;

pub(crate) fn notes(coding: &Coding) -> Vec<Note> {
    let mut notes = Vec::new();
    let mut say = |names: Vec<&str>, text: &dyn Fn(String) -> String, remedy: Option<Remedy>| {
        notes.extend((!names.is_empty()).then(|| Note::new(text(quoted(&names, NAMED)), remedy)));
    };
    let inputs = |is: &dyn Fn(&Input) -> bool| {
        Vec::from_iter(coding.inputs.iter().filter(|it| is(it)).map(|it| &it.name[..]))
    };
    say(
        inputs(&|it| it.warp.is_some()),
        &|it| format!("Long tails are drawn in by a logarithm: {it}."),
        Some(Remedy::NoWarp),
    );
    for input in &coding.inputs {
        let parts = input.aspects.iter().filter(|&&it| it != Aspect::Value).map(|it| it.name());
        let parts = Vec::from_iter(parts).join(" and the ");
        let names = Vec::from_iter((!parts.is_empty()).then_some(&input.name[..]));
        say(names, &|it| format!("{it} also gives the {parts}."), Some(Remedy::NoCalendar));
    }

    let is_cut = |it: &Input| matches!(&it.kind, model::InputType::Categories(all) if all.len() >= limits::CATEGORIES && !it.exhaustive);
    say(inputs(&is_cut), &|it| format!("The rarer categories count as one: {it}."), None);

    let is_time = |it: &Input| {
        let is_date = matches!(it.kind, model::InputType::Date(_));
        it.seen.is_some()
            && !coding.notation.split.telltales.contains(&it.name)
            && (is_date || coding.notation.split.time.as_ref() == Some(&it.name))
    };
    let has_trend = |it: &Input| it.aspects.contains(&Aspect::Value);
    let (carried, held, dropped) = (
        inputs(&|it| it.carried),
        inputs(&|it| is_time(it) && has_trend(it) && !it.carried),
        inputs(&|it| is_time(it) && !has_trend(it)),
    );
    say(
        carried,
        &|it| format!("Past the training rows, a trend in {it} goes on in a straight line."),
        Some(Remedy::Trend),
    );
    say(
        held,
        &|it| format!("Past the training rows, a trend in {it} stays where it ended."),
        Some(Remedy::Trend),
    );
    say(dropped, &|it| format!("The model has no trend in {it}."), Some(Remedy::Trend));

    match &coding.output {
        Output::Numbers(all) => {
            let logs = all.iter().filter(|it| it.log_offset.is_some()).map(|it| &it.name[..]);
            say(
                logs.collect(),
                &|it| format!("{it} fits better as a logarithm."),
                Some(Remedy::NoLog),
            );
            let floors = all.iter().filter(|it| it.floor.is_some()).map(|it| &it.name[..]);
            say(
                floors.collect(),
                &|it| format!("{it} stops at 0, and so do its predictions."),
                Some(Remedy::NoFloor),
            );
        }
        Output::Classes(classes) => {
            let positive = classes.positive().map(|class| &classes.labels[class][..]);
            let is_obvious = |it: &&str| label::truth(it) == Some(true);
            let positive = Vec::from_iter(positive.filter(|it| !is_obvious(it)));
            say(positive, &|it| format!("The positive class is {it}."), Some(Remedy::Positive));
        }
        Output::Actions(_) => {}
    }
    notes
}

/// Names each outlier by its line, and by the cell that lies furthest outside the other rows.
pub(crate) fn outliers(table: &Table, coding: &Coding) -> Option<Note> {
    let targets = if let Output::Numbers(all) = &coding.output { &all[..] } else { &[] };
    let ranges = coding.inputs.iter().map(|it| it.seen).chain(targets.iter().map(|it| it.seen));
    let columns = Vec::from_iter(table.inputs.iter().chain(&table.targets).zip(ranges));
    let describe = |&row: &usize| {
        let beyond = |&(column, range): &(&Column, Option<[f64; 2]>)| {
            let ([low, high], value) = (range.unwrap_or([f64::NAN; 2]), column.values[row]);
            ((value - high).max(low - value) / (high - low)).max(0.0)
        };
        // Of equals the last is taken, which is a target.
        let (column, _) = columns.iter().max_by(|a, b| beyond(a).total_cmp(&beyond(b)))?;
        let place = match (&table.origin.path, table.origin.places.get(row)) {
            (Some(_), Some(it)) if row >= table.rows() - table.test_rows => {
                format!("line {} of the test file", it.line)
            }
            (Some(_), Some(it)) => format!("line {}", it.line),
            _ => format!("the row at position {row}"),
        };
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
