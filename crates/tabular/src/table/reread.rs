//! Reading a file whose columns are known: a stored run's table, and a file to test on.

use std::{collections::HashSet, path::Path};

use columns::{
    Cause, Column, Content, Expected, Fault, Field, LARGEST, Note, Reader, RowPosition, Rows,
    Scalar, Spelling, Text, UNKNOWN, is_gap,
};
use model::{Coding, Output};

use super::{Origin, Table, infer, is_weight};
use crate::{Error, Roles, legacy, limits};

impl Table {
    /// Reads again the file that `coding` was learned from, with the options of that time. The
    /// coding decides what each column is, so the rows and their split are what they were.
    pub fn read_as(
        path: &Path,
        spelling: &Spelling,
        roles: &Roles,
        coding: &Coding,
    ) -> Result<Self, Error> {
        read_as(path, spelling, roles, coding).map_err(|error| error.in_file(path))
    }

    /// Makes the rows of another file the test rows. Its columns are read as this table's were.
    pub fn with_test_file(mut self, path: &Path, spelling: &Spelling) -> Result<Self, Error> {
        self.append(path, spelling).map_err(|error| error.in_file(path))?;
        Ok(self)
    }

    fn append(&mut self, path: &Path, spelling: &Spelling) -> Result<(), Error> {
        let Origin { notation, coding, .. } = &self.origin;
        let field = |column: &Column| Field::known(&column.name, column.content.clone(), notation);
        let fields = self.inputs.iter().chain(&self.targets).chain(&self.weights).map(field);
        let expected = legacy::expected(notation, coding.is_some());
        let names = Vec::from_iter(self.targets.iter().map(|it| &it.name[..]));
        let mut rows = Rows::open(path, spelling, expected, fields.collect(), &names)?;
        // The file need not have the groups, and a cell that cannot be read is in none of them.
        let mut groups = self.group.as_ref().and_then(|column| {
            let known = HashSet::<u64>::from_iter(column.distinct().into_iter().map(f64::to_bits));
            Some((rows.place(&column.name).ok()?, field(column), known, 0))
        });
        let (first, weight) = (self.inputs.len(), self.inputs.len() + self.targets.len());
        let (mut row, mut skipped, mut empty, mut place) =
            (Vec::new(), Vec::new(), 0, RowPosition::default());
        'rows: while let Some(record) = rows.next(&mut row)? {
            place = RowPosition::then(place, &record);
            let cell = |index: usize| record.cells.get(rows.places[index]);
            let refuse = |column: &Column, index, fault| {
                Err(Cause::cell(&column.name, cell(index), fault).at(record.line).into())
            };
            for (index, target) in (first..).zip(&self.targets) {
                let is_unknown = target.labels().is_some() && row[index] == UNKNOWN;
                let is_missing = row[index].is_nan() || target.sentinels.contains(&row[index]);
                if is_missing || (is_unknown && is_gap(cell(index), &[])) {
                    skipped.push(cell(index).to_owned());
                    continue 'rows;
                } else if is_unknown {
                    return Err(Cause::UnknownClass(cell(index).into()).at(record.line).into());
                } else if row[index].abs() > LARGEST {
                    return refuse(target, index, Fault::Not("number"));
                }
            }
            if let Some(weights) = self.weights.as_ref().filter(|_| !is_weight(row[weight])) {
                return refuse(weights, weight, Fault::Weight);
            }
            limits::CELLS.check(self.rows() * row.len())?;
            let columns = self.inputs.iter_mut().chain(&mut self.targets).chain(&mut self.weights);
            columns.zip(&row).for_each(|(column, &value)| column.values.push(value));
            self.origin.places.push(place);
            self.test_rows += 1;
            if let Some((place, field, known, shared)) = &mut groups {
                let group = field.read(record.cells.get(*place));
                *shared += usize::from(group.is_ok_and(|it| known.contains(&it.to_bits())));
            }
            empty += u64::from(row[..first].iter().all(|value| value.is_nan()));
        }
        if self.test_rows == 0 {
            return Err(Error::TooFewRows(0));
        }
        self.inputs.iter_mut().for_each(Column::unmask);
        let notes = rows.into_notes(empty).into_iter().chain(infer::without_target(skipped, false));
        let prefix = |note: Note| Note { text: format!("Test file: {note}"), ..note };
        self.origin.notes.extend(notes.map(prefix));
        if let Some((_, Field { name, .. }, _, shared @ 1..)) = groups {
            let text = format!(
                "Test rows whose {name:?} is in the training file too: {shared}. The scores may be \
                 too good for new ones."
            );
            self.origin.notes.push(text.into());
        }
        Ok(())
    }
}

fn read_as(
    path: &Path,
    spelling: &Spelling,
    roles: &Roles,
    coding: &Coding,
) -> Result<Table, Error> {
    let notation = &coding.notation;
    let field = |name: &str, content| legacy::field(name, content, notation, roles);
    let number = |name: &str| {
        let has_times = notation.styles.get(name).is_some_and(|style| style.times.is_some());
        field(name, Content::Scalars(if has_times { Scalar::Time } else { Scalar::Number }))
    };
    let mut fields = match &coding.output {
        Output::Classes(it) => vec![field(&it.name, Content::Labels(it.labels.clone()))],
        Output::Numbers(_) | Output::Actions(_) => {
            coding.output.names().into_iter().map(number).collect()
        }
    };
    let count = fields.len();
    fields.extend(coding.inputs.iter().map(|input| field(&input.name, input.into())));

    let names = fields.iter().map(|field| &field.name[..]).collect();
    let exactly = notation.layout.as_ref();
    let expected = Expected { names, exactly, ..legacy::expected(notation, true) };
    let mut text = Text::load(Reader::open(path, spelling, &expected)?)?;
    let inputs = coding.inputs.iter().map(|input| text.header.find(&input.name));
    let places = roles.targets.iter().map(|it| text.header.choose(it)).chain(inputs);
    let mut places = places.collect::<Result<Vec<_>, _>>()?;
    if places.len() != fields.len() {
        return Err(Error::OtherColumns);
    }
    let group = notation.split.group.as_ref().or(roles.group.as_ref());
    // Among numbers, a cell such as `-` is a gap and no group.
    let is_numbers =
        group.and_then(|name| notation.styles.get(name)).is_some_and(|it| it.unit.is_some());
    let others = [
        (
            group,
            if is_numbers { Content::Scalars(Scalar::Number) } else { Content::Labels(Vec::new()) },
        ),
        (roles.weight.as_ref(), Content::Scalars(Scalar::Number)),
    ];
    for (choice, content) in others {
        let Some(place) = choice.map(|it| text.header.choose(it)).transpose()? else { continue };
        fields.push(field(&text.header.layout.columns[place], content));
        places.push(place);
    }
    legacy::settle(notation, &mut text, &mut fields, &places, spelling, roles);
    // The coding lists every class, so a row with any other was left out.
    let has_classes = fields[0].labels().is_some();
    let is_no_target = |value: f64| value.is_nan() || (has_classes && value == UNKNOWN);
    for (field, &place) in fields.iter_mut().zip(&places).take(count) {
        text.drop_rows(place, |cell| field.read(cell).is_ok_and(is_no_target));
    }

    let column = |(field, &place): (&mut Field, &usize)| text.read(place, field);
    let mut inputs = fields.iter_mut().zip(&places).map(column).collect::<Result<Vec<_>, _>>()?;
    let weights = roles.weight.as_ref().and_then(|_| inputs.pop());
    let group = group.and_then(|_| inputs.pop());
    let mut targets = Vec::from_iter(inputs.drain(..count));
    for (column, input) in inputs.iter_mut().zip(&coding.inputs) {
        column.sentinels.clone_from(&input.sentinels);
        column.unmask();
    }
    for target in &mut targets {
        target.sentinels =
            notation.styles.get(&target.name).map(|it| it.sentinels.clone()).unwrap_or_default();
    }
    let mut coding = coding.clone();
    legacy::relabel(&mut coding, &inputs, &fields[1..]);
    let (path, notation, coding) = (Some(path.into()), notation.clone(), Some(coding));
    let origin = Origin { path, notation, coding, places: text.places, ..Origin::default() };
    Ok(Table { group, weights, origin, ..Table::checked(inputs, targets)? })
}
