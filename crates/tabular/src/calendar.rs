//! The cycles of the calendar that a date can show: when each is worth inputs, and how it is drawn.

use std::collections::BTreeSet;

use model::{Aspect, WEEKDAYS};

/// An [`Aspect`] of a date that repeats.
#[derive(Clone, Copy)]
pub struct Cycle {
    /// The aspect.
    pub aspect: Aspect,
    /// What a place in it is called.
    pub label: &'static str,
    /// The names of its places, if it is not continuous.
    pub names: &'static [&'static str],
    /// Its places run from 0 to this.
    pub(crate) last: f64,
    /// A date that has this place, in days since 1970.
    pub(crate) date_at: fn(f64) -> f64,
    /// Whether a table holds so few turns that a trend or a jump could pass for it.
    pub(crate) is_slow: bool,
    /// Whether it depends on the time zone.
    pub(crate) is_local: bool,
    /// Whether these dates, in ascending order, come round and show enough places of a turn.
    pub(crate) is_shown: fn(&[f64]) -> bool,
}

pub(crate) const CYCLES: [Cycle; 3] = [
    Cycle {
        aspect: Aspect::Season,
        label: "Day of the year",
        names: &[],
        last: 365.0,
        date_at: |day| day,
        is_slow: true,
        is_local: false,
        is_shown: |it| span(it) >= 365.0 && places(it, |day| day.rem_euclid(365.2425) / 30.44) >= 4,
    },
    Cycle {
        aspect: Aspect::Weekday,
        label: "Day of the week",
        names: &WEEKDAYS,
        last: 6.0,
        // 1970's fifth day was a Monday.
        date_at: |weekday| weekday + 4.0,
        is_slow: false,
        is_local: false,
        // The weekday of a monthly figure means nothing.
        is_shown: |it| {
            let are_close = |two: &[f64]| (1.0..7.0).contains(&(two[1].floor() - two[0].floor()));
            span(it) >= 14.0 && it.windows(2).any(are_close)
        },
    },
    Cycle {
        aspect: Aspect::Hour,
        label: "Hour of the day",
        names: &[],
        last: 24.0,
        date_at: |hour| hour / 24.0,
        is_slow: false,
        is_local: true,
        // Midnight in a zone with summer time comes at two hours of UTC.
        is_shown: |it| span(it) >= 2.0 && places(it, |day| (day - day.floor()) * 24.0) > 2,
    },
];

impl Cycle {
    /// The cycle of an aspect, unless that is the value itself.
    pub fn of(aspect: Aspect) -> Option<Self> {
        CYCLES.into_iter().find(|cycle| cycle.aspect == aspect)
    }
}

fn span(sorted: &[f64]) -> f64 {
    sorted.last().zip(sorted.first()).map_or(0.0, |(last, first)| last - first)
}

fn places(dates: &[f64], of: fn(f64) -> f64) -> usize {
    BTreeSet::from_iter(dates.iter().map(|&date| of(date) as i64)).len()
}
