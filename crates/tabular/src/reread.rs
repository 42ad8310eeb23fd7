//! Reading a file whose columns are known: a stored run's table, and a file to test on.

use std::path::Path;

use model::{Coding, Matching, Output};

use crate::{
    Column, Error, Fault, Note, Problem, Roles, Spelling, Table, format_1, infer, limits,
    read::{
        Content, Field, Rows, Text, UNKNOWN,
        cell::{Scalar, is_gap},
        file::Expected,
    },
    table::{LARGEST, Origin},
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
        Ok(self)
    }

    fn append(&mut self, path: &Path, spelling: &Spelling) -> Result<(), Error> {
        let Origin { notation, coding, .. } = &self.origin;
        let field = |column: &Column| Field::known(&column.name, column.content.clone(), notation);
        let fields = self.inputs.iter().chain([&self.target]).map(field).collect();
        let is_stored = coding.is_some();
        let expected = Expected { notation: Some(notation), is_stored, ..Expected::default() };
        let mut rows = Rows::open(path, spelling, expected, fields, &self.target.name)?;
        let (mut row, last, mut skipped) = (Vec::new(), self.inputs.len(), Vec::new());
        let mut empty = 0;
        while let Some(record) = rows.next(&mut row)? {
            let cell = record.cells.get(rows.places[last]);
            let is_unknown = self.target.labels().is_some() && row[last] == UNKNOWN;
            if row[last].is_nan() || (is_unknown && is_gap(cell, &[])) {
                skipped.push(cell.to_owned());
                continue;
            } else if is_unknown {
                return Err(Problem::UnknownClass(cell.into()).at(record.line));
            } else if row[last].abs() > LARGEST {
                let fault = Fault::Not("number");
                return Err(Problem::cell(&self.target.name, cell, fault).at(record.line));
            }
            limits::CELLS.check(self.rows() * row.len())?;
            let columns = self.inputs.iter_mut().chain([&mut self.target]);
            columns.zip(&row).for_each(|(column, &value)| column.values.push(value));
            self.test_rows += 1;
            empty += u64::from(row[..last].iter().all(|value| value.is_nan()));
        }
        if self.test_rows == 0 {
            return Err(Problem::TooFewRows(0).into());
        }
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
        if roles.exact_labels {
            field.style.matching = Matching::Exact;
        }
        field
    };
    let target = match &coding.output {
        Output::Classes(classes) => field(&classes.name, Content::Labels(classes.labels.clone())),
        output => {
            let name = output.names().first().copied().unwrap_or_default();
            let has_times = notation.styles.get(name).is_some_and(|style| style.times.is_some());
            field(name, Content::Scalars(if has_times { Scalar::Time } else { Scalar::Number }))
        }
    };
    let mut fields = vec![target];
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
        let places = [reader.choose(&roles.target)].into_iter().chain(inputs);
        Ok(places.collect::<Result<Vec<_>, _>>()?)
    })?;
    if let Some(group) = &roles.group {
        let place = text.reader.choose(group)?;
        fields.push(field(&text.reader.layout.columns[place], Content::Labels(Vec::new())));
        places.push(place);
    }
    if notation.layout.is_none() {
        format_1::settle(&mut text, &mut fields, &places, spelling, roles);
    }
    // The coding lists every class, so a row with any other was left out.
    let has_classes = fields[0].labels().is_some();
    let is_no_target = |value: f64| value.is_nan() || (has_classes && value == UNKNOWN);
    text.drop_rows(places[0], |cell| fields[0].read(cell).is_ok_and(is_no_target));

    let column = |(field, &place): (&mut Field, &usize)| Column::read(&text, place, field);
    let mut inputs = fields.iter_mut().zip(&places).map(column).collect::<Result<Vec<_>, _>>()?;
    let (group, target) = (roles.group.as_ref().and_then(|_| inputs.pop()), inputs.remove(0));
    let mut coding = coding.clone();
    if notation.layout.is_none() {
        format_1::relabel(&mut coding, &inputs, &fields[1..]);
    }
    let (path, notation, coding) = (Some(path.into()), notation.clone(), Some(coding));
    let origin = Origin { path, notation, coding, ..Origin::default() };
    Ok(Table { group, origin, ..Table::new(inputs, target)? })
}
