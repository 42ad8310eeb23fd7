//! All that is known of earlier model formats. A stored run's networks were trained on the rows that
//! its release read and dealt, and on no test row, so it resumes with those very rows.

use std::cmp::Ordering;

use columns::{
    Column, Content, Expected, Field, Quirks, Spelling, Text, is_gap, is_missing, label, scalar_of,
};
use model::{Coding, InputType, Matching, Notation, Split};

use crate::Roles;

type Sets = Vec<Vec<usize>>;

fn is_format_1(notation: &Notation) -> bool {
    notation.layout.is_none()
}

/// A file that is written as a model's table was. It `is_stored` if a run has read it before.
pub(crate) fn expected(notation: &Notation, is_stored: bool) -> Expected<'_> {
    let lists_skipped = notation.layout.as_ref().is_some_and(|layout| layout.skipped.is_some());
    let quirks = Quirks {
        ignores_formats: is_format_1(notation),
        is_literal: is_stored && is_format_1(notation),
        keeps_every_line: is_stored && !lists_skipped,
    };
    Expected { notation: Some(notation), is_stored, quirks, ..Expected::default() }
}

/// A column of a stored run's table. Format 1 did not record how labels were matched.
pub(crate) fn field(name: &str, content: Content, notation: &Notation, roles: &Roles) -> Field {
    let mut field = Field::known(name, content, notation);
    if roles.exact_labels && is_format_1(notation) {
        field.style.matching = Matching::Exact;
    }
    field
}

/// Format 1 stored no decimal marks or date orders. The rows with a target settled them, in the
/// columns that were not used too.
pub(crate) fn settle(
    notation: &Notation,
    text: &mut Text,
    fields: &mut [Field],
    places: &[usize],
    spelling: &Spelling,
    roles: &Roles,
) {
    if !is_format_1(notation) {
        return;
    }
    text.drop_rows(places[0], |cell| is_missing(cell, &spelling.missing));
    let ignored: Vec<_> = roles.ignore.iter().flat_map(|it| text.header.choose(it)).collect();
    let unused = (0..text.columns.len()).filter(|it| !places.contains(it) && !ignored.contains(it));
    let witness = |place: usize| {
        let kind = scalar_of(&text.columns[place], |it| is_gap(it, &spelling.missing))?;
        let mut field =
            Field::new("", Content::Scalars(kind), Default::default(), &spelling.missing);
        field.poll(text.columns[place].iter());
        Some(field)
    };
    let mut witnesses: Vec<Field> = unused.filter_map(witness).collect();
    fields.iter_mut().zip(places).for_each(|(field, &at)| field.poll(text.columns[at].iter()));
    columns::settle(
        fields.iter_mut().chain(&mut witnesses),
        spelling,
        text.header.layout.separator,
    );
}

/// Gives each category the label that the network learned it by.
///
/// Format 1 listed only the common labels, but trained on indices among all of them, in the order
/// of their values and keys. A rare label therefore shifted those after it.
pub(crate) fn relabel(coding: &mut Coding, columns: &[Column], fields: &[Field]) {
    if !is_format_1(&coding.notation) {
        return;
    }
    for ((input, column), field) in coding.inputs.iter_mut().zip(columns).zip(fields) {
        let (InputType::Categories(categories), Some(labels)) = (&mut input.kind, column.labels())
        else {
            continue;
        };
        let value = |text: &str| label::value(text).unwrap_or(f64::INFINITY);
        let mut labels = labels.to_vec();
        labels.sort_by_cached_key(|text| label::key(text, field.style.matching));
        labels.sort_by(|a, b| value(a).total_cmp(&value(b)));
        categories.iter_mut().zip(labels).for_each(|(category, label)| category.label = label);
    }
}

/// Whether a stored plan is from before format 5, which began to measure copies.
pub(crate) fn precedes_format_5(plan: &Split) -> bool {
    plan.copies.is_none()
}

/// Up to format 4: the sets of equal rows, and the sets that stayed together. Both leave out the
/// copies of a test file's rows, which follow `own_rows`. The targets are the last of the `columns`.
pub(crate) fn units(
    plan: &Split,
    columns: &[&Column],
    inputs: usize,
    group: Option<&Column>,
    own_rows: usize,
) -> [Sets; 2] {
    let rows = columns[0].rows();
    // Were the inputs a few short lists, with more rows than combinations?
    let combinations = columns[..inputs].iter().try_fold(1, |product: usize, column| {
        let values = column.distinct().len().max(1);
        Some(product * values).filter(|&product| values <= 10 && product * 2 <= rows.len())
    });
    let mut copies = match plan.coarse_inputs || combinations.is_some() {
        true => rows.into_iter().map(|row| vec![row]).collect(),
        false => equal_rows(rows, columns),
    };
    copies.retain(|set| set.iter().all(|&row| row < own_rows));
    let units = group.map_or(copies.clone(), |group| {
        let rows = copies.concat().into_iter();
        let (known, unknown) = rows.partition(|&row| !group.values[row].is_nan());
        [equal_rows(known, &[group]), equal_rows(unknown, columns)].concat()
    });
    [copies, units]
}

/// Up to format 4, of copies that were dealt apart only those in the latest part stayed.
pub(crate) fn drop_copies(plan: &Split, rows: usize, copies: &Sets, parts: &mut [Vec<usize>; 3]) {
    if !plan.without_copies {
        return;
    }
    let mut latest = vec![0; rows];
    for (part, rows) in parts.iter().enumerate() {
        rows.iter().for_each(|&row| latest[row] = part);
    }
    for set in copies {
        let part = set.iter().map(|&row| latest[row]).max().unwrap_or(0);
        set.iter().for_each(|&row| latest[row] = part);
    }
    for (part, rows) in parts.iter_mut().enumerate() {
        rows.retain(|&row| latest[row] == part);
    }
}

/// The rows in sets that agree in these columns, ordered by their first rows.
fn equal_rows(mut rows: Vec<usize>, columns: &[&Column]) -> Vec<Vec<usize>> {
    let compare = |&a: &usize, &b: &usize| {
        let mut orders = columns.iter().map(|column| column.values[a].total_cmp(&column.values[b]));
        orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    };
    rows.sort_by(compare);
    let mut sets: Vec<Vec<usize>> =
        rows.chunk_by(|a, b| compare(a, b).is_eq()).map(Vec::from).collect();
    sets.sort_unstable_by_key(|set| set[0]);
    sets
}
