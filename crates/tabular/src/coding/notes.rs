//! The choices that a coding holds, a line for each.

use model::{Aspect, Coding, Input, Output, Quantity, Scaling};

use super::link_of;
use crate::{Column, Note, Remedy, Table, error::short, read::cell::label};

/// The most columns that one note names.
const NAMED: usize = 8;
/// An outlier lies this many deviations of the other values from their mean.
const FAR: f64 = 20.0;

pub(crate) fn notes(coding: &Coding) -> Vec<Note> {
    let mut notes = Vec::new();
    let mut say = |names: Vec<&str>, text: &dyn Fn(String) -> String, remedy| {
        notes.extend((!names.is_empty()).then(|| Note::new(text(list(&names)), [remedy])));
    };
    let inputs = |is: &dyn Fn(&Input) -> bool| {
        Vec::from_iter(coding.inputs.iter().filter(|it| is(it)).map(|it| &it.name[..]))
    };
    say(
        inputs(&|it| it.warp.is_some()),
        &|it| format!("Long tails are drawn in by a logarithm: {it}."),
        Remedy::NoWarp,
    );
    for input in &coding.inputs {
        let parts = input.aspects.iter().filter(|&&it| it != Aspect::Value).map(|it| it.name());
        let parts = Vec::from_iter(parts).join(" and the ");
        let names = Vec::from_iter((!parts.is_empty()).then_some(&input.name[..]));
        say(names, &|it| format!("{it} also gives the {parts}."), Remedy::NoCalendar);
    }

    let is_time = |it: &Input| {
        let is_date = matches!(it.kind, model::Kind::Date(_));
        it.seen.is_some() && (is_date || coding.notation.split.time.as_ref() == Some(&it.name))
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
        Remedy::Trend,
    );
    say(
        held,
        &|it| format!("Past the training rows, a trend in {it} stays where it ended."),
        Remedy::Trend,
    );
    say(dropped, &|it| format!("The model has no trend in {it}."), Remedy::Trend);

    match &coding.output {
        Output::Numbers(all) => {
            let logs = all.iter().filter(|it| it.log_offset.is_some()).map(|it| &it.name[..]);
            say(logs.collect(), &|it| format!("{it} fits better as a logarithm."), Remedy::NoLog);
            let floors = all.iter().filter(|it| it.floor.is_some()).map(|it| &it.name[..]);
            say(
                floors.collect(),
                &|it| format!("No row has {it} below 0, so no prediction will."),
                Remedy::NoFloor,
            );
        }
        Output::Classes(classes) => {
            let positive = classes.positive().map(|class| &classes.labels[class][..]);
            let is_obvious = |it: &&str| label::truth(it) == Some(true);
            let positive = Vec::from_iter(positive.filter(|it| !is_obvious(it)));
            say(positive, &|it| format!("The positive class is {it}."), Remedy::Positive);
        }
        Output::Actions(_) => {}
    }
    notes
}

/// A note for each target with a few values that would rule its squared error.
pub(crate) fn outliers(table: &Table, coding: &Coding, rows: &[usize]) -> Vec<Note> {
    let Output::Numbers(quantities) = &coding.output else { return Vec::new() };
    let note = |(target, quantity): (&Column, &Quantity)| {
        let values = target.sorted(rows);
        let (links, tail) = (
            Vec::from_iter(values.iter().map(|&it| link_of(quantity, it))),
            values.len().div_ceil(100),
        );
        let bulk = links
            .get(tail..links.len().checked_sub(tail)?)
            .filter(|it| it.len() >= 30 && it.first() < it.last())?;
        let Scaling { shift, scale, .. } = Scaling::standardising(bulk);
        let far = Vec::from_iter(
            values.iter().zip(&links).filter(|it| (it.1 - shift).abs() > FAR * scale),
        );
        let (name, example) = (&target.name, far.last()?.0.to_string());
        let text = format!(
            "Rows whose {name:?} is very far from the others, such as {example}: {}. If those are \
             mistakes, they spoil the fit.",
            far.len()
        );
        // A value that recurs exactly is a code.
        let recurs = far.len() > 1 && far.iter().all(|it| it.0 == far[0].0);
        Some(Note::new(text, recurs.then_some(Remedy::Missing(example))))
    };
    table.targets.iter().zip(quantities).filter_map(note).collect()
}

fn list(names: &[&str]) -> String {
    let shown = Vec::from_iter(names.iter().take(NAMED).map(|name| format!("{:?}", short(name))));
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
