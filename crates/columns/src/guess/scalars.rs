//! Whether a column holds numbers, dates or times, and in what style.

use std::collections::{BTreeSet, HashSet};

use model::{DateOrder, Style, TimeOrder};

use crate::{
    Cause, Cells, FEW, Fault, Note, Remedy, Spelling,
    cell::{
        Scalar, UNCALCULATED,
        date::{self, Date, POSIX_FIRST_YEAR},
        number,
    },
    field::year_in_doubt,
};

/// The kind of scalar in a column, if it is not text.
///
/// A few other cells, or one recurring word such as "unknown", do not make it text: they are to be
/// reported. The exception is a short list of values such as 0, 1, 2 and 3+.
pub fn scalar_of(cells: &Cells, is_gap: impl Fn(&str) -> bool) -> Option<Scalar> {
    let present =
        Vec::from_iter(cells.iter().filter(|&cell| !is_gap(cell) && cell != UNCALCULATED));
    let (count, present) = (present.len(), || present.iter().copied());
    let holds = |scalar: &Scalar| {
        let (mut strays, mut spellings) = (0, Vec::new());
        for cell in present() {
            let is_known = spellings.contains(&cell);
            if !is_known && scalar.accepts(cell) {
                continue;
            }
            strays += 1;
            spellings.extend((!is_known && spellings.len() <= 2).then_some(cell));
            let is_code = !is_known && *scalar == Scalar::Date && date::is_numbered(cell);
            if is_code || (strays > count / 10 && spellings.len() > 2) {
                return false;
            }
        }
        strays * 2 < count.min(4) || (strays < count && is_varied(present()))
    };
    // Dates come first, since each cell of a column such as `20240131` is also a number.
    [Scalar::Date, Scalar::Number, Scalar::Time]
        .into_iter()
        .find(holds)
        .filter(|_| !are_long_codes(present(), count))
}

fn is_varied<'a>(mut cells: impl Iterator<Item = &'a str>) -> bool {
    let mut seen = HashSet::new();
    cells.any(|cell| seen.insert(cell) && seen.len() > FEW)
}

/// Whether whole numbers have more digits than a float holds, and either recur or differ only there.
fn are_long_codes<'a>(cells: impl Iterator<Item = &'a str>, count: usize) -> bool {
    let is_long = |cell: &&str| cell.len() > 15 && cell.bytes().all(|byte| byte.is_ascii_digit());
    let long: Vec<&str> = cells.filter(is_long).collect();
    let texts: HashSet<&str> = long.iter().copied().collect();
    let values: HashSet<_> = texts.iter().map(|it| it.parse().map(f64::to_bits).ok()).collect();
    values.len() < texts.len() || (long.len() == count && texts.len() * 2 <= count)
}

/// What the column as a whole shows: its unit, its century or the order of its times.
pub(super) fn style(
    name: &str,
    kind: Scalar,
    cells: &Cells,
    spelling: &Spelling,
    notes: &mut Vec<Note>,
) -> Result<Style, Cause> {
    let mut style = Style::default();
    match kind {
        Scalar::Number => {
            let signed = |cell: &&str| !number::unit(cell).is_empty() && kind.accepts(cell);
            style.unit = Some(cells.iter().find(signed).map_or("", number::unit).into());
        }
        Scalar::Time => {
            style.times = spelling.times.or_else(|| Some(time_order(name, cells, notes)))
        }
        Scalar::Date => {
            let year_first = match spelling.dates {
                Some(order) => order == DateOrder::YearFirst,
                None => is_year_first(name, cells, notes)?,
            };
            let zones: BTreeSet<bool> = cells.iter().filter_map(date::is_zoned).collect();
            style.zoned = zones.first().copied().filter(|_| zones.len() == 1);
            style.dates = year_first.then_some(DateOrder::YearFirst);
            let dates =
                cells.iter().filter_map(|cell| Some((cell, Date::parse(cell, year_first)?)));
            let (short, long): (Vec<_>, Vec<_>) = dates.partition(|(_, date)| date.is_short);
            style.short_years = long.is_empty();
            let dates = if style.short_years { short } else { long };
            let years_from = |first| dates.iter().map(|(_, date)| date.year_from(first)).collect();
            let mut years: BTreeSet<i32> = years_from(POSIX_FIRST_YEAR);
            if let (true, Some((cell, date))) = (style.short_years, dates.first()) {
                let fault = Fault::Century([1900 + date.year, 2000 + date.year]);
                years = years_from(first_year(&years).ok_or(Cause::cell(name, cell, fault))?);
            }
            style.years = years.first().zip(years.last()).map(|(&a, &b)| [a as i16, b as i16]);
            if let (true, Some([first, last])) = (style.short_years, style.years) {
                let text =
                    format!("The two-digit years of {name:?} were read as {first} to {last}.");
                notes.push(text.into());
            }
        }
    }
    Ok(style)
}

/// The first of the hundred years that two digits stand for, given the years as POSIX reads them.
///
/// Years that come out over 60 apart lie on both sides of its pivot. The century is then cut at
/// their widest gap, if one is clearly the widest.
fn first_year(posix: &BTreeSet<i32>) -> Option<i32> {
    let (first, last) = (*posix.first()?, *posix.last()?);
    if last - first <= 60 {
        return Some(POSIX_FIRST_YEAR);
    }
    let next = posix.iter().skip(1).copied().chain([first + 100]);
    let mut gaps: Vec<(i32, i32)> = posix.iter().zip(next).map(|(a, b)| (b - a, b)).collect();
    gaps.sort_unstable();
    let [.., (second, _), (widest, end)] = gaps[..] else { return None };
    (widest >= 10.max(2 * second)).then_some(1900 + end % 100)
}

/// Whether dates such as `22/03/13` start with their year. A table's days usually spread over more
/// numbers than its years do, and reach the end of a month.
fn is_year_first(name: &str, cells: &Cells, notes: &mut Vec<Note>) -> Result<bool, Cause> {
    let year = |cell, first| {
        Date::parse(cell, first).filter(|_| date::days(cell, first) != [None; 2]).map(|it| it.year)
    };
    let may_be_short = |cell| Date::parse(cell, false).is_none_or(|it| it.is_short);
    let short = || cells.iter().filter(|&it| may_be_short(it) && year(it, true) != year(it, false));
    let spread = |first| {
        let years: BTreeSet<i32> = short().map(|cell| year(cell, first)).collect::<Option<_>>()?;
        Some((years.last()? - years.first()?, *years.last()?))
    };
    match (spread(true), spread(false)) {
        (None, _) => return Ok(false),
        (Some(_), None) => {}
        (Some((years, _)), Some((days, 30..))) if days > 2 * years.max(10) => {}
        (Some((years, _)), Some((days, last))) if days > years || last == 1 => {
            return Err(Cause::cell(name, short().next().unwrap_or(""), year_in_doubt()));
        }
        _ => return Ok(false),
    }
    notes.push(Note::new(format!("{name:?} was read with the year first."), [Remedy::Dates]));
    Ok(true)
}

/// Minutes come first if a cell such as `1:02.5` shows it, or if the first part passes 24 and stays
/// below 60, as where `59:30` is followed by `1:02:10`.
fn time_order(name: &str, cells: &Cells, notes: &mut Vec<Note>) -> TimeOrder {
    let (mut minutes, mut hours) = (BTreeSet::new(), None);
    for cell in cells.iter() {
        match Scalar::Time.read(cell) {
            [None, Some(_)] => return TimeOrder::MinutesFirst,
            [Some(a), Some(b)] if a != b => minutes.extend([(b / 60.0) as i64]),
            [seconds, _] => hours = hours.max(seconds.map(|it| (it / 3600.0) as i64)),
        }
    }
    let order = match minutes.first().zip(minutes.last()) {
        // Times that reach the afternoon are taken for times of day.
        None if hours >= Some(12) => return TimeOrder::HoursFirst,
        None => return TimeOrder::Either,
        Some((&least, 25..60)) if hours.is_none_or(|hours| hours < least.max(2)) => {
            TimeOrder::MinutesFirst
        }
        Some(_) => TimeOrder::HoursFirst,
    };
    let way = Scalar::Time.ways().0[order as usize];
    notes.push(Note::new(format!("{name:?} was read {way}."), [Remedy::Times]));
    order
}
