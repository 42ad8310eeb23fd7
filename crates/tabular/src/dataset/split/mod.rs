//! Splitting rows into training, validation and test parts, with related rows on one side.

mod copies;
mod dealing;
mod neighbours;
mod units;

use columns::{Note, Remedy, Scalar, date_text};

use self::units::Units;
use crate::{Error, Shares, Table, legacy, statistics::labels::design_effect};

/// The rows of each part, in ascending order.
#[derive(Clone)]
pub(super) struct Split {
    /// Training, validation and test.
    pub(super) parts: Parts,
    /// For each row, the first of the rows that had to stay with it.
    pub(super) clusters: Vec<usize>,
    /// What was decided, which is stored so that a run is split in the same way again.
    pub(super) plan: model::Split,
    /// The index of the input whose latest rows are held back.
    pub(super) time: Option<usize>,
    pub(super) notes: Vec<Note>,
}

type Parts = [Vec<usize>; 3];

impl Split {
    /// The rows that a winner is trained on in the end.
    pub(super) fn learned(&self) -> Vec<usize> {
        self.parts[..2].concat()
    }

    /// Whether an input is a time, whose trend is not simply extrapolated.
    pub(super) fn is_time(&self, table: &Table, input: usize) -> bool {
        table.inputs[input].holds(Scalar::Date) || self.time == Some(input)
    }

    /// The same with these rows in ascending order as its outliers, and in none of its parts.
    pub(super) fn without(&self, outliers: &[usize]) -> Self {
        let mut split = self.clone();
        split.parts.iter_mut().for_each(|it| it.retain(|row| outliers.binary_search(row).is_err()));
        split.plan.outliers = outliers.into();
        split
    }
}

pub(super) fn split(table: &Table, shares: Shares, seed: u64) -> Result<Split, Error> {
    let Shares { validation, test } = shares;
    shares.check()?;
    let test = if table.test_rows > 0 { 0.0 } else { test };
    let quotas = [1.0 - validation - test, validation, test];
    let counted = (0..table.rows()).filter(|&row| table.weight(row) > 0.0);
    let (own, of_test_file): (Vec<_>, Vec<_>) =
        counted.partition(|&row| row < table.rows() - table.test_rows);

    let (mut plan, mut notes) = (table.origin.notation.split.clone(), Vec::new());
    let is_new = table.origin.coding.is_none();
    if is_new {
        plan.copies = Some(copies::are_present(table, &own));
    }
    let is_legacy = legacy::precedes_format_5(&plan);
    let [copies, mut units] = if is_legacy {
        let (group, own_rows) = (table.group.as_ref(), table.rows() - table.test_rows);
        legacy::units(&plan, &table.columns(), table.inputs.len(), group, own_rows)
    } else {
        related(table, &own, plan.copies == Some(true), &mut notes)
    };
    units.iter_mut().for_each(|unit| unit.retain(|&row| table.weight(row) > 0.0));
    units.retain(|unit| !unit.is_empty());
    if is_new && !table.origin.ignores_order {
        measure_order(table, &copies, &mut plan);
    }
    let time = table.inputs.iter().position(|it| Some(&it.name) == plan.time.as_ref());
    let in_order = time.and_then(|time| by_time(table, time, &units, quotas, &mut notes));
    if let (None, Some(length)) = (&in_order, plan.block_rows) {
        units = units::blocks(table, &copies, length);
        let text = format!(
            "Neighbouring rows are alike, so they stay together in the split, in {} blocks.",
            units.len()
        );
        notes.push(Note::new(text, [Remedy::NoTimeOrder]));
    }
    let (count, mut clusters) = (units.len(), Vec::from_iter(0..table.rows()));
    units.iter().for_each(|unit| unit.iter().for_each(|&row| clusters[row] = unit[0]));

    plan.learns_latest = !is_legacy && test > 0.0 && in_order.is_some();
    let mut parts = in_order.unwrap_or_else(|| dealing::at_random(table, units, quotas, seed));
    if let Some(time) = time.filter(|_| parts[0].is_empty() && count > 2) {
        return Err(Error::TooFewTimes(table.inputs[time].name.clone()));
    }
    if is_legacy {
        legacy::drop_copies(&plan, table.rows(), &copies, &mut parts);
    } else {
        notes.extend(overlap(table, &own, &of_test_file));
    }
    notes.extend(plan.telltales.iter().map(|name| {
        let text =
            format!("The file is sorted by class, which {name:?} would give away. It is not read.");
        Note::new(text, [Remedy::NoTimeOrder])
    }));
    parts[2].extend(of_test_file);
    if parts[0].len() < 2 || (test > 0.0 && parts[2].is_empty()) {
        return Err(match &table.group {
            Some(group) => Error::TooFewGroups(group.name.clone(), count),
            None => Error::TooFewRows(count),
        });
    }
    parts.iter_mut().for_each(|part| part.sort_unstable());
    if let Some(group) = table.group.as_ref().filter(|_| is_new) {
        plan.redundancy =
            Some(design_effect(group, &table.inputs, &table.targets, &parts[..2].concat()));
    }
    Ok(Split { parts, clusters, plan, time, notes })
}

/// The sets of copies, and the sets that stay together as copies or as a group.
fn related(table: &Table, rows: &[usize], has_copies: bool, notes: &mut Vec<Note>) -> [Units; 2] {
    let copies = match has_copies {
        true => copies::sets(table, rows),
        false => rows.iter().map(|&row| vec![row]).collect(),
    };
    let count = rows.len() - copies.len();
    let text = format!("Rows that copy another, and stay on its side of the split: {count}.");
    notes.extend((count > 0).then(|| text.into()));
    let Some(column) = &table.group else { return [copies.clone(), copies] };

    let (groups, apart) = units::groups(column, &copies);
    let mut text = format!("Rows with the same {:?} stay on one side of the split.", column.name);
    if apart > 0 {
        text += &format!(" That comes first, so sets of copies may lie on both sides: {apart}.");
    }
    let remedies = [Remedy::NoGroup, Remedy::Categories(column.name.clone())];
    notes.push(Note::new(text, remedies.into_iter().filter(|_| table.origin.is_group_guessed)));
    [copies, groups]
}

/// Adds to the plan what the order of the rows calls for. Groups come before that.
fn measure_order(table: &Table, copies: &Units, plan: &mut model::Split) {
    let order = neighbours::find(table, &Vec::from_iter(copies.iter().map(|set| set[0])));
    let name = |at: usize| table.inputs[at].name.clone();
    if table.group.is_none() {
        plan.time = plan.time.take().or(order.clock.map(name));
        (plan.block_rows, plan.redundancy) = (order.block_rows, order.redundancy);
    }
    if !table.origin.is_time_asked {
        plan.telltales = order.telltales.into_iter().map(name).collect();
        plan.time.take_if(|it| plan.telltales.contains(it));
    }
}

/// The parts by time, unless that would hide a common class from training.
fn by_time(
    table: &Table,
    time: usize,
    units: &Units,
    quotas: [f64; 3],
    notes: &mut Vec<Note>,
) -> Option<Parts> {
    let column = &table.inputs[time];
    let (name, (parts, starts)) = (&column.name, dealing::by_time(column, units, quotas));
    if let Some(class) = dealing::unseen_class(table, &parts) {
        let text = format!(
            "The class {class:?} comes only late in {name:?}, so that does not split the rows."
        );
        notes.push(text.into());
        return None;
    }
    let when = |at: f64| if column.holds(Scalar::Date) { date_text(at) } else { at.to_string() };
    let spans = [(1, "validate"), (2, "test")]
        .into_iter()
        .filter_map(|(part, verb)| Some(format!("those from {} {verb}", when(starts[part]?))));
    let spans = Vec::from_iter(spans).join(", and ");
    let text = match starts[1].map(when) == starts[2].map(when) {
        true => format!("By {name:?}, the earliest rows train, and the latest test."),
        false => format!("By {name:?}, the earliest rows train: {spans}."),
    };
    let remedy = (!table.origin.is_time_asked).then_some(Remedy::NoTimeOrder);
    notes.extend((!spans.is_empty()).then(|| Note::new(text, remedy)));
    Some(parts)
}

/// The note on the test file's rows that are in the training file too.
fn overlap(table: &Table, own: &[usize], test: &[usize]) -> Option<Note> {
    let (found, is_chance) = (!test.is_empty()).then(|| copies::overlap(table, own, test))?;
    let meaning = match is_chance {
        true => "The columns are coarse enough for chance to explain that",
        false => "Chance does not explain that, so the scores may be too good",
    };
    let text = format!(
        "Test rows that equal a row of the training file: {found} of {}. {meaning}. All rows are used.",
        test.len()
    );
    (found > 0).then(|| text.into())
}
