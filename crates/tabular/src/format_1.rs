//! What it takes to read the table of a run that format 1 stored.

use model::{Coding, InputType};

use crate::{
    Column, Roles, Spelling, infer,
    read::{
        self, Content, Field, Text,
        cell::{is_gap, is_missing, label},
    },
};

/// Format 1 stored no decimal marks or date orders. The rows with a target settled them, in the
/// columns that were not used too.
pub(crate) fn settle(
    text: &mut Text,
    fields: &mut [Field],
    places: &[usize],
    spelling: &Spelling,
    roles: &Roles,
) {
    text.drop_rows(places[0], |cell| is_missing(cell, &spelling.missing));
    let ignored: Vec<_> = roles.ignore.iter().flat_map(|it| text.reader.choose(it)).collect();
    let unused = (0..text.columns.len()).filter(|it| !places.contains(it) && !ignored.contains(it));
    let witness = |place: usize| {
        let kind = infer::scalar_kind(&text.columns[place], |it| is_gap(it, &spelling.missing))?;
        let mut field =
            Field::new("", Content::Scalars(kind), Default::default(), &spelling.missing);
        field.poll(text.columns[place].iter());
        Some(field)
    };
    let mut witnesses: Vec<Field> = unused.filter_map(witness).collect();
    fields.iter_mut().zip(places).for_each(|(field, &at)| field.poll(text.columns[at].iter()));
    read::settle(fields.iter_mut().chain(&mut witnesses), spelling, text.reader.layout.separator);
}

/// Gives each category the label that the network learned it by.
///
/// Format 1 listed only the common labels, but trained on indices among all of them, in the order
/// of their values and keys. A rare label therefore shifted those after it.
pub(crate) fn relabel(coding: &mut Coding, columns: &[Column], fields: &[Field]) {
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
