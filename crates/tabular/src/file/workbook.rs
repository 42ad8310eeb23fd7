//! One sheet of an xlsx workbook, as the rows of text that a CSV file would hold.

use std::{
    fmt::Display,
    io::{self, Cursor, Read},
};

use calamine::{DataRef, Reader, SheetVisible, Xlsx};
use zip::ZipArchive;

use super::{Record, Source};
use crate::{Error, Problem, Spelling, limits};

pub(super) fn open(file: impl Read, spelling: &Spelling) -> Result<Source, Error> {
    let mut bytes = Vec::new();
    file.take(limits::SHEETS.most as u64 + 1).read_to_end(&mut bytes)?;
    limits::SHEETS.check(bytes.len())?;
    check_unpacked_size(&bytes)?;

    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    let sheets = workbook.sheet_names();
    let visible = workbook.sheets_metadata().iter().find(|s| s.visible == SheetVisible::Visible);
    let name = spelling.sheet.as_ref().or(visible.map(|sheet| &sheet.name));
    let name = name.ok_or(Problem::Empty)?.clone();
    if !sheets.contains(&name) {
        return Err(Problem::NoSuchSheet { name, sheets }.into());
    }
    let more_sheets = sheets.len() > 1;
    let note = (more_sheets && spelling.sheet.is_none())
        .then(|| format!("The sheet {name:?} was read; --sheet chooses another."));

    // Cell by cell, since two cells far apart would make a huge rectangle.
    let mut sheet = workbook.worksheet_cells_reader(&name).map_err(damaged)?;
    let mut rows = Rows::default();
    while let Some(cell) = sheet.next_cell().map_err(damaged)? {
        let (row, column) = cell.get_position();
        let (line, text) = (u64::from(row) + 1, text(cell.get_value()));
        if !text.trim().is_empty() {
            rows.add(line, column as usize, &text).map_err(|problem| problem.at(line))?;
        }
    }
    let records = Box::new(rows.records.into_iter().map(Ok));
    Ok(Source { records, separator: None, more_sheets, notes: note.into_iter().collect() })
}

/// Unpacks everything into nothing, as the sizes that an archive declares may be false.
fn check_unpacked_size(bytes: &[u8]) -> Result<(), Problem> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let (mut sheets, mut rest) = ((limits::SHEETS, 0), (limits::WORKBOOK, 0));
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(damaged)?;
        let is_sheet = part.name_raw().starts_with(b"xl/worksheets/");
        let (limit, total) = if is_sheet { &mut sheets } else { &mut rest };
        limit.check(usize::try_from(part.size()).unwrap_or(usize::MAX))?;
        let size = io::copy(&mut part.take(limit.most as u64 + 1), &mut io::sink());
        *total += size.map_err(damaged)? as usize;
        limit.check(*total)?;
    }
    Ok(())
}

fn damaged(error: impl Display) -> Problem {
    Problem::Workbook(error.to_string())
}

fn text(value: &DataRef) -> String {
    match value {
        DataRef::Empty => String::new(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(truth) => truth.to_string().to_uppercase(),
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.clone()
        }
        // A time of day or a duration stays a number of days.
        DataRef::DateTime(time) if time.is_duration() || !(1.0..3e6).contains(&time.as_f64()) => {
            time.as_f64().to_string()
        }
        DataRef::DateTime(time) => match time.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, 0) => format!("{year}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, milli) => {
                format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}.{milli:03}")
            }
        },
        DataRef::Error(_) => "#N/A".to_owned(),
    }
}

#[derive(Default)]
struct Rows {
    records: Vec<Record>,
    cells: usize,
    bytes: usize,
}

impl Rows {
    fn add(&mut self, line: u64, column: usize, text: &str) -> Result<(), Problem> {
        const LAST_ROW: u64 = 1 << 20;
        let previous = self.records.last().map_or(0, |record| record.line);
        if line > previous {
            let empty_rows_before = line - previous - 1;
            self.records.push(Record { line, empty_rows_before, ..Record::default() });
        }
        let in_place = |last: &&mut Record| last.line == line && last.cells.len() <= column;
        let record = self.records.last_mut().filter(in_place).filter(|_| line <= LAST_ROW);
        let cells = &mut record.ok_or_else(|| damaged("a cell is out of place"))?.cells;
        limits::COLUMNS.check(column + 1)?;
        limits::CELL.check(text.len())?;
        self.cells += column + 1 - cells.len();
        self.bytes += text.len();
        (cells.len()..column).for_each(|_| cells.push(""));
        cells.push(text);
        limits::ROW.check(cells.bytes())?;
        limits::CELLS.check(self.cells)?;
        // One shared string can fill any number of cells.
        limits::SHEETS.check(self.bytes)
    }
}
