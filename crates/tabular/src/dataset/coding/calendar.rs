//! Which parts of the calendar a column of dates can show.

use std::collections::BTreeSet;

use model::Aspect;

/// Each has to come round at least once, with enough different dates within a turn.
pub(super) fn aspects(sorted: &[f64]) -> impl Iterator<Item = Aspect> {
    let span = sorted.last().zip(sorted.first()).map_or(0.0, |(last, first)| last - first);
    let different =
        |of: fn(f64) -> f64| BTreeSet::from_iter(sorted.iter().map(|&it| of(it) as i64)).len();
    let has_season = span >= 365.0 && different(|days| days.rem_euclid(365.2425) / 30.44) >= 4;
    // The weekday of a monthly figure means nothing.
    let are_close =
        sorted.windows(2).any(|it| (1.0..7.0).contains(&(it[1].floor() - it[0].floor())));
    let has_weekday = span >= 14.0 && are_close;
    // Midnight in a zone with summer time comes at two hours of UTC.
    let has_hour = span >= 2.0 && different(|days| (days - days.floor()) * 24.0) > 2;
    let all =
        [(Aspect::Season, has_season), (Aspect::Weekday, has_weekday), (Aspect::Hour, has_hour)];
    all.into_iter().filter_map(|(aspect, is_there)| is_there.then_some(aspect))
}
