//! Dealing sets of rows into the three parts: at random, or by time.

use columns::Column;
use rand::{SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64;

use super::Parts;
use crate::table::{Table, Target};

/// Shuffled within each stratum and dealt in turn, so that every part gets its share of each.
pub(super) fn at_random(
    table: &Table,
    mut groups: Vec<Vec<usize>>,
    quotas: [f64; 3],
    seed: u64,
) -> Parts {
    groups.shuffle(&mut Pcg64::seed_from_u64(seed));
    let target = |group: &Vec<usize>| table.targets[0].values[group[0]];
    groups.sort_by(|a, b| target(a).total_cmp(&target(b)));
    let has_classes = match table.target() {
        Target::Classes(_) => true,
        Target::Numbers => {
            let (mut rng, size) = (Pcg64::seed_from_u64(!seed), groups.len().div_ceil(10).max(20));
            groups.chunks_mut(size).for_each(|stratum| stratum.shuffle(&mut rng));
            false
        }
    };

    let (mut parts, mut dealt, mut class) = (Parts::default(), 0, f64::NAN);
    for group in groups {
        dealt += group.len();
        let owed = |part: usize| quotas[part] * dealt as f64 - parts[part].len() as f64;
        let neediest = (0..3)
            .rev()
            .filter(|&part| quotas[part] > 0.0)
            .max_by(|&a, &b| owed(a).total_cmp(&owed(b)));
        // However rare a class is, training sees it.
        let first_of_class = has_classes && class != target(&group);
        class = target(&group);
        parts[neediest.filter(|_| !first_of_class).unwrap_or(0)].extend(group);
    }
    parts
}

/// The earliest rows train and the latest test. Rows of one time stay together, and a group goes by
/// its latest. It also gives the time at which each part starts.
pub(super) fn by_time(
    column: &Column,
    groups: &[Vec<usize>],
    quotas: [f64; 3],
) -> (Parts, [Option<f64>; 3]) {
    let latest =
        |group: &[usize]| group.iter().fold(f64::MIN, |at, &row| at.max(column.values[row]));
    let mut groups = Vec::from_iter(groups.iter().map(|group| (latest(group), &group[..])));
    groups.sort_by(|a, b| a.0.total_cmp(&b.0));
    let moments = Vec::from_iter(groups.chunk_by(|a, b| a.0 == b.0));
    let size =
        |moment: &[(f64, &[usize])]| moment.iter().map(|it| it.1.len()).sum::<usize>() as f64;
    let (mut parts, mut starts, mut rest) = (Parts::default(), [None; 3], &moments[..]);
    for part in [2, 1, 0].into_iter().filter(|&part| quotas[part] > 0.0) {
        let wanted = if part == 0 { f64::INFINITY } else { quotas[part] * size(&groups) };
        while let [earlier @ .., moment] = rest
            && (parts[part].is_empty() || parts[part].len() as f64 + size(moment) / 2.0 <= wanted)
        {
            parts[part].extend(moment.iter().flat_map(|(_, rows)| *rows));
            (starts[part], rest) = (Some(moment[0].0), earlier);
        }
    }
    (parts, starts)
}

/// A class of over a twentieth of the rows that training would not see.
pub(super) fn unseen_class<'a>(table: &'a Table, parts: &Parts) -> Option<&'a String> {
    let (labels, values) = (table.targets[0].labels()?, &table.targets[0].values);
    let count = |part: &Vec<usize>, class: usize| {
        part.iter().filter(|&&row| values[row] == class as f64).count()
    };
    let is_unseen = |&class: &usize| {
        count(&parts[0], class) == 0
            && (count(&parts[1], class) + count(&parts[2], class)) * 20 > values.len()
    };
    (0..labels.len()).find(is_unseen).map(|class| &labels[class])
}
