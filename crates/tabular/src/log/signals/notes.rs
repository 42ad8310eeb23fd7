//! What may make a classifier's score mislead.

use std::{
    collections::BTreeSet,
    hash::{DefaultHasher, Hasher},
    ops::Range,
};

use columns::{Note, Remedy, quoted};
use model::Framing;
use tasks::Stretch;

use super::median;
use crate::Log;

/// A class with fewer recordings, or fewer windows' worth of rows, is named as rare.
const RARE: usize = 4;

/// Which classes a note names, and what it says of them.
type Check<'a> = (&'a dyn Fn(usize) -> bool, &'a str, Option<Remedy>);

/// Names the classes that are hard to learn or to score.
pub(super) fn warnings(
    log: &Log,
    labels: &[String],
    [own, test]: [&[Stretch]; 2],
    near: &[usize],
    framing: &Framing,
) -> Vec<Note> {
    let rows = |part: &[Stretch], class| {
        part.iter().filter(|it| it.class == class).map(|it| it.rows.len()).collect::<Vec<_>>()
    };
    let examples = |class| {
        if framing.whole {
            rows(own, class).len()
        } else {
            rows(own, class).iter().sum::<usize>().div_ceil(framing.window)
        }
    };
    let unit = if log.group.is_some() { "groups" } else { "recordings" };
    let flatters = format!(
        "There are too few {unit} to hold whole ones back, so the test is on other rows of the same ones, and flatters"
    );
    let checks: [Check; 5] = [
        (&|it| examples(it) == 0, "These classes are only in the test, and count as errors", None),
        (
            &|it| (1..RARE).contains(&examples(it)),
            "These classes have too few examples to be learned well",
            None,
        ),
        (
            &|it| !framing.whole && median(own, Some(it)).is_some_and(|it| it < framing.window),
            "These classes are usually over within one window, and may be missed",
            Some(Remedy::Window),
        ),
        (
            &|it| !test.is_empty() && rows(test, it).is_empty(),
            "These classes have no test rows",
            None,
        ),
        (&|it| near.contains(&it), &flatters, None),
    ];
    let note = |(is, text, remedy): Check| {
        let named = Vec::from_iter((0..labels.len()).filter(|&it| is(it)).map(|it| &labels[it]));
        (!named.is_empty())
            .then(|| Note::new(format!("{text}: {}.", quoted(&named, named.len())), remedy))
    };
    checks.into_iter().filter_map(note).collect()
}

/// Says what a test file has in common with training, which flatters the score.
pub(super) fn overlap(log: &Log, own: &[Range<usize>], tested: &[Range<usize>]) -> Vec<Note> {
    let hash = |rows: &Range<usize>| {
        let (mut hasher, values) =
            (DefaultHasher::new(), log.inputs.iter().flat_map(|it| &it.values[rows.clone()]));
        values.for_each(|it| hasher.write_u64(it.to_bits()));
        hasher.finish()
    };
    let shared = |key: &dyn Fn(&Range<usize>) -> u64| {
        let known = BTreeSet::from_iter(own.iter().map(key));
        Some(tested.iter().filter(|it| known.contains(&key(it))).count()).filter(|&it| it > 0)
    };
    let copies = shared(&hash).map(|it| ("that equal one of training".to_owned(), it));
    let groups = log.group.as_ref().and_then(|group| {
        Some((
            format!("whose {:?} is also in training", group.name),
            shared(&|rows| group.values[rows.start].to_bits())?,
        ))
    });
    let note = |(what, count)| {
        format!("Test recordings {what}, and so flatter the score: {count} of {}.", tested.len())
            .into()
    };
    copies.into_iter().chain(groups).map(note).collect()
}
