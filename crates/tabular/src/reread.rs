//! Reading a file whose columns are known: a stored run's table, and a file to test on.

use std::{collections::HashSet, path::Path};

use model::{Coding, Matching, Output};

use crate::{
    Column, Error, Fault, Note, Problem, Roles, Spelling, Table, format_1, infer, limits,
    read::{
        Content, Field, RowPosition, Rows, Text, UNKNOWN,
        cell::{Scalar, is_gap},
        file::Expected,
    },
    table::{LARGEST, Origin, is_weight},
};

impl Table {
    /// Reads again the file that `coding` was learned from, with the options of that time. The
    /// coding decides what each column is, so the rows and their split are what they were.
    ///
    /// A format-1 coding may list other labels than its network learned. [`Prepared`](crate::Prepared)
    /// then has a corrected one.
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
        self.origin.notes.extend(self.shared_groups(path, spelling));
        Ok(self)
    }

    /// The note on a test file's rows whose groups train too. The file need not have that column.
    fn shared_groups(&self, path: &Path, spelling: &Spelling) -> Option<Note> {
        let (Column { name, content, values, .. }, notation) =
            (self.group.as_ref()?, &self.origin.notation);
        let known = HashSet::<u64>::from_iter(
            values.iter().filter(|it| !it.is_nan()).map(|it| it.to_bits()),
        );
        let (field, targets) =
            (Field::known(name, content.clone(), notation), [&self.targets[0].name[..]]);
        let expected = Expected { notation: Some(notation), ..Expected::default() };
        let (mut row, mut shared) = (Vec::new(), 0);
        let mut rows = Rows::open(path, spelling, expected, vec![field], &targets).ok()?;
        while rows.next(&mut row).ok()?.is_some() {
            shared += usize::from(known.contains(&row[0].to_bits()));
        }
        let text = format!(
            "Test rows whose {name:?} is in the training file too: {shared}. The scores may be too \
             good for new ones."
        );
        (shared > 0).then(|| text.into())
    }

    fn append(&mut self, path: &Path, spelling: &Spelling) -> Result<(), Error> {
        let Origin { notation, coding, .. } = &self.origin;
        let field = |column: &Column| Field::known(&column.name, column.content.clone(), notation);
        let fields = self.inputs.iter().chain(&self.targets).chain(&self.weights).map(field);
        let is_stored = coding.is_some();
        let expected = Expected { notation: Some(notation), is_stored, ..Expected::default() };
        let names = Vec::from_iter(self.targets.iter().map(|it| &it.name[..]));
        let mut rows = Rows::open(path, spelling, expected, fields.collect(), &names)?;
        let (first, weight) = (self.inputs.len(), self.inputs.len() + self.targets.len());
        let (mut row, mut skipped, mut empty, mut place) =
            (Vec::new(), Vec::new(), 0, RowPosition::default());
        'rows: while let Some(record) = rows.next(&mut row)? {
            place = RowPosition::then(place, &record);
            let cell = |index: usize| record.cells.get(rows.places[index]);
            let refuse = |column: &Column, index, fault| {
                Err(Problem::cell(&column.name, cell(index), fault).at(record.line))
            };
            for (index, target) in (first..).zip(&self.targets) {
                let is_unknown = target.labels().is_some() && row[index] == UNKNOWN;
                let is_missing = row[index].is_nan() || target.sentinels.contains(&row[index]);
                if is_missing || (is_unknown && is_gap(cell(index), &[])) {
                    skipped.push(cell(index).to_owned());
                    continue 'rows;
                } else if is_unknown {
                    return Err(Problem::UnknownClass(cell(index).into()).at(record.line));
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
            empty += u64::from(row[..first].iter().all(|value| value.is_nan()));
        }
        if self.test_rows == 0 {
            return Err(Problem::TooFewRows(0).into());
        }
        self.inputs.iter_mut().for_each(Column::unmask);
        let notes = rows.into_notes(empty).into_iter().chain(infer::without_target(skipped, false));
        let prefix = |note: Note| Note { text: format!("Test file: {note}"), ..note };
        self.origin.notes.extend(notes.map(prefix));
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
    let field = |name: &str, content| {
        let mut field = Field::known(name, content, notation);
        if roles.exact_labels && notation.layout.is_none() {
            field.style.matching = Matching::Exact;
        }
        field
    };
    let number = |name: &str| {
        let has_times = notation.styles.get(name).is_some_and(|style| style.times.is_some());
        field(name, Content::Scalars(if has_times { Scalar::Time } else { Scalar::Number }))
    };
    let mut fields = match &coding.output {
        Output::Classes(it) => vec![field(&it.name, Content::Labels(it.labels.clone()))],
        output => output.names().into_iter().map(number).collect(),
    };
    let count = fields.len();
    fields.extend(coding.inputs.iter().map(|input| field(&input.name, input.into())));

    let expected = Expected {
        names: fields.iter().map(|field| &field.name[..]).collect(),
        notation: Some(notation),
        is_stored: true,
        exactly: notation.layout.as_ref(),
        ..Expected::default()
    };
    let (mut text, mut places) = Text::load(path, spelling, &expected, |reader| {
        let inputs = coding.inputs.iter().map(|input| reader.find(&input.name));
        let places = roles.targets.iter().map(|it| reader.choose(it)).chain(inputs);
        Ok(places.collect::<Result<Vec<_>, _>>()?)
    })?;
    if places.len() != fields.len() {
        return Err(Problem::OtherColumns.into());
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
        let Some(place) = choice.map(|it| text.reader.choose(it)).transpose()? else { continue };
        fields.push(field(&text.reader.layout.columns[place], content));
        places.push(place);
    }
    if notation.layout.is_none() {
        format_1::settle(&mut text, &mut fields, &places, spelling, roles);
    }
    // The coding lists every class, so a row with any other was left out.
    let has_classes = fields[0].labels().is_some();
    let is_no_target = |value: f64| value.is_nan() || (has_classes && value == UNKNOWN);
    for (field, &place) in fields.iter_mut().zip(&places).take(count) {
        text.drop_rows(place, |cell| field.read(cell).is_ok_and(is_no_target));
    }

    let column = |(field, &place): (&mut Field, &usize)| Column::read(&text, place, field);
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
    if notation.layout.is_none() {
        format_1::relabel(&mut coding, &inputs, &fields[1..]);
    }
    let (path, notation, coding) = (Some(path.into()), notation.clone(), Some(coding));
    let origin = Origin { path, notation, coding, places: text.places, ..Origin::default() };
    Ok(Table { group, weights, origin, ..Table::checked(inputs, targets)? })
}
