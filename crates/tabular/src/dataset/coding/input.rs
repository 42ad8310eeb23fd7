//! The ways in which one column may become inputs, going by its own values.

use columns::{Content, Scalar};
use model::{Category, Input, InputType, Scaling, Warp};

use super::warp;
use crate::{Table, calendar::CYCLES, dataset::split::Split, limits};

/// A column of more categories gets a look-up table in place of their flags.
const MOST_FLAGS: usize = 16;

/// The default first, and then its rivals with other warps.
pub(super) fn candidates(
    table: &Table,
    split: &Split,
    at: usize,
    learned: &[usize],
    is_monotone: bool,
) -> Vec<Input> {
    let (column, modelling, training) = (&table.inputs[at], &table.modelling, &split.parts[0]);
    let (is_time, is_read) =
        (split.is_time(table, at), !split.plan.telltales.contains(&column.name));
    // An input that is on in only a row or two would let a weight learn those rows by heart.
    let enough = (training.len() / 20).clamp(1, 3);
    let values = column.sorted(training);
    let new = |kind| Input {
        flag_missing: is_read && training.len() - values.len() >= enough,
        sentinels: column.sentinels.clone(),
        ..Input::new(&column.name, kind)
    };
    let kind = match &column.content {
        Content::Scalars(Scalar::Number) => InputType::Number,
        Content::Scalars(Scalar::Date) => InputType::Date,
        Content::Scalars(Scalar::Time) => InputType::Time,
        Content::Labels(labels) => {
            let (kept, rest) = categories(labels, &values, enough, table.can_look_up());
            return vec![Input { exhaustive: rest < enough, ..new(InputType::Categories(kept)) }];
        }
    };

    let seen = column.range(learned);
    // A column without spread gives no scale, so nothing can be made of other values.
    let range = (is_time || values.first() == values.last()).then(|| seen.unwrap_or_default());
    let with = |warp: Option<Warp>| {
        let warped =
            Vec::from_iter(values.iter().map(|&it| warp.map_or(it, |warp| warp.apply(it))));
        let mut input =
            Input { warp, seen, ..new(kind(Scaling { range, ..Scaling::of_input(&warped) })) };
        if column.holds(Scalar::Date) && !modelling.no_calendar && !is_monotone {
            input
                .aspects
                .extend(CYCLES.iter().filter(|it| (it.is_shown)(&values)).map(|it| it.aspect));
        }
        input.aspects.retain(|_| is_read);
        input
    };
    let is_plain = modelling.no_warp || is_time || !is_read;
    if is_plain {
        vec![with(None)]
    } else {
        // Fixed point takes a core and its tails apart, and their rounding need not be monotone.
        let is_safe =
            |it: &Option<Warp>| !is_monotone || it.is_none_or(|it| it.core[0] == it.core[1]);
        warp::candidates(&values).into_iter().filter(is_safe).map(with).collect()
    }
}

/// The commonest categories, and how many of the sorted codes are of none of them.
fn categories(
    labels: &[String],
    codes: &[f64],
    enough: usize,
    can_look_up: bool,
) -> (Vec<Category>, usize) {
    let mut kept = Vec::from_iter(codes.chunk_by(|a, b| a == b).filter(|it| it.len() >= enough));
    kept.sort_by_key(|run| std::cmp::Reverse(run.len()));
    kept.truncate(if can_look_up { limits::LOOKED_UP } else { limits::CATEGORIES });
    let effects = usize::from(can_look_up && kept.len() > MOST_FLAGS);
    kept.sort_by_key(|run| run[0] as usize);
    let total: usize = kept.iter().map(|run| run.len()).sum();
    let category = |run: &[f64]| Category {
        label: labels[run[0] as usize].clone(),
        share: run.len() as f32 / total as f32,
        effects: vec![0.0; effects],
    };
    (kept.into_iter().map(category).collect(), codes.len() - total)
}
