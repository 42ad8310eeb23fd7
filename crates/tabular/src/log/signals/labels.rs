//! Telling a target of classes from one of numbers, and a signal from a column that only tags it.

use columns::{Column, FEW, Note, Remedy, Scalar};

use crate::{Error, Role, Roles, Timing, limits};

/// A tag changes in fewer rows than one of so many.
const TAG_RUN: usize = 16;

/// Gives a lone target labels if it holds classes, and says whether it does.
pub(in crate::log) fn take_classes(
    target: &mut Column,
    is_number: bool,
    roles: &Roles,
    timing: &Timing,
    notes: &mut Vec<Note>,
) -> Result<bool, Error> {
    let (name, distinct) = (target.name.clone(), target.distinct());
    let of_plant = timing.horizon > 0 || timing.warm_up.is_some();
    let of_signals = timing.window.is_some() || roles.group.is_some();
    if target.labels().is_none() {
        // A class holds for a while, where a coarse measurement flickers between neighbouring values.
        let present = target.present(&target.rows());
        let holds = TAG_RUN * present.chunk_by(|a, b| a == b).count() <= present.len();
        let most = if of_signals || (holds && timing.recording.is_some()) {
            limits::CLASSES.most
        } else {
            FEW
        };
        let is_few = distinct.len() <= most && distinct.iter().all(|it| it.fract() == 0.0);
        let may_be = target.holds(Scalar::Number) && is_few && !is_number && !of_plant;
        if !(may_be && (of_signals || holds || distinct.len() == 2 || timing.recording.is_some())) {
            return if of_signals { Err(Error::LogOfNumbers(name)) } else { Ok(false) };
        }
        target.make_categories();
        let text =
            format!("{name:?} has {} integer values, which are taken for classes.", distinct.len());
        notes.extend((!of_signals).then(|| Note::new(text, [Remedy::Numbers(name.clone())])));
    }
    if of_plant {
        return Err(Error::LogOfLabels(name));
    }
    Ok(limits::CLASSES.check(distinct.len()).map(|()| true)?)
}

/// Leaves out the columns that change in step with the class or the recording, as the number of a take or of
/// a person does. A model would learn those by heart. One that spans several classes becomes the group.
pub(in crate::log) fn find_tags(
    columns: &[Option<Column>],
    target: usize,
    recordings: &[Vec<usize>],
    forced: &[usize],
    roles: &Roles,
    given: &mut [Option<Role>],
) -> Vec<Note> {
    let Some(classes) = &columns[target] else { return Vec::new() };
    let open = columns.iter().enumerate().filter(|(at, _)| given[*at].is_none());
    let open =
        open.filter_map(|(at, it)| Some((at, it.as_ref().filter(|it| it.distinct().len() > 1)?)));
    let (mut tags, signals): (Vec<_>, Vec<_>) =
        open.partition(|(at, it)| !forced.contains(at) && is_tag(it, classes, recordings));
    tags.retain(|_| !signals.is_empty());
    tags.sort_by_key(|it| it.1.distinct().len());
    let note = |(at, tag): (usize, &Column)| {
        let (name, count) = (tag.name.clone(), tag.distinct().len());
        let pairs =
            tag.values.iter().zip(&classes.values).filter(|it| !it.0.is_nan() && !it.1.is_nan());
        let mut pairs = Vec::from_iter(pairs.map(|(a, b)| [a.to_bits(), b.to_bits()]));
        pairs.sort_unstable();
        pairs.dedup();
        let is_free = !roles.no_group && !given.contains(&Some(Role::Group));
        if is_free && count >= 3 && 2 * pairs.len() >= 3 * count {
            given[at] = Some(Role::Group);
            let text = format!("Recordings with the same {name:?} stay on one side of the split.");
            return Note::new(text, [Remedy::NoGroup]);
        }
        let is_take = count > classes.distinct().len() && !given.contains(&Some(Role::Recording));
        given[at] = Some(Role::Identifier);
        let text = format!(
            "{name:?} changes only with the class or the recording, and is left out as no signal."
        );
        Note::new(text, [if is_take { Remedy::Recording(name) } else { Remedy::Include }])
    };
    tags.into_iter().map(note).collect()
}

fn is_tag(column: &Column, classes: &Column, recordings: &[Vec<usize>]) -> bool {
    // Within recordings, how often the column changes alone, the class alone, and both at once.
    let (mut counts, mut rows) = ([0; 4], 0);
    for recording in recordings {
        let present = || {
            recording
                .iter()
                .map(|&row| [column.values[row], classes.values[row]])
                .filter(|it| !it[0].is_nan())
        };
        // A stretch without a label is a change of class.
        for (a, b) in present().zip(present().skip(1)) {
            let has_changed = a[1].to_bits() != b[1].to_bits() || (a[0] != b[0] && a[1].is_nan());
            counts[usize::from(a[0] != b[0]) + 2 * usize::from(has_changed)] += 1;
        }
        rows += present().count();
    }
    let [_, alone, class_alone, both] = counts;
    TAG_RUN * (alone + both + recordings.len()) <= rows
        && (10 * alone <= both || (both > 0 && 10 * class_alone <= both))
}
