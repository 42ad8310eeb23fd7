//! One sheet of an xlsx workbook, as the rows of text that a CSV file would hold.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    fmt::Display,
    io::{self, Cursor, Read},
};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Style, Xlsx, XlsxError};
use jiff::SignedDuration;
use model::{Decimal, Layout};
use zip::ZipArchive;

use super::{Expected, HEAD_ROWS, Record, Records, Source};
use crate::{
    Cause, Error, Note, Remedy, Spelling,
    cell::{Scalar, UNCALCULATED, label::name_key, number},
    limits,
};

type Workbook = Xlsx<Cursor<Vec<u8>>>;

pub(super) fn open(
    file: impl Read,
    spelling: &Spelling,
    expected: &Expected,
) -> Result<Source, Error> {
    let mut bytes = Vec::new();
    file.take(limits::SHEETS.most as u64 + 1).read_to_end(&mut bytes)?;
    limits::SHEETS.check(bytes.len())?;
    check_archive(&bytes)?;

    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    let sheets = workbook.sheet_names();
    let more_sheets = sheets.len() > 1;
    let candidates = match spelling.sheet.clone() {
        Some(name) if sheets.contains(&name) => vec![name],
        Some(name) => return Err(Cause::NoSuchSheet { name, sheets }.into()),
        None => (workbook.sheets_metadata().iter())
            .filter(|it| it.visible == SheetVisible::Visible && it.typ == SheetType::WorkSheet)
            .map(|sheet| sheet.name.clone())
            .collect(),
    };
    // A stored run chose its sheet by the target alone, which is the first name.
    let names = expected.names.iter().take(if expected.exactly.is_some() { 1 } else { usize::MAX });
    let keys: Vec<_> = names.filter(|it| Scalar::of(it).is_none()).map(|it| name_key(it)).collect();
    let has_name = |row: &Record| row.cells.filled().any(|cell| keys.contains(&name_key(cell)));
    let mut chosen = None;
    for name in candidates {
        let (records, percentages) = read_sheet(&mut workbook, &name, spelling, expected)?;
        let is_named = records.iter().take(HEAD_ROWS).any(has_name);
        if is_named || (chosen.is_none() && !records.is_empty()) {
            chosen = Some((name, records, percentages));
        }
        if is_named || (chosen.is_some() && (keys.is_empty() || expected.is_nameless())) {
            break;
        }
    }
    let (name, records, percentages) = chosen.ok_or(Cause::Empty)?;
    let note = Note::new(format!("The sheet {name:?} was read."), [Remedy::Sheet]);
    let notes = Vec::from_iter((more_sheets && spelling.sheet.is_none()).then_some(note));
    let records = Box::new(records.into_iter().map(Ok));
    Ok(Source { records, layout: Layout::default(), more_sheets, percentages, notes })
}

/// Writes all the numbers of a column as percentages, or none of them, since a format does not
/// change the number that is stored. `formatted` are the columns that have a percent format.
pub(super) fn on_one_scale(
    rows: Records,
    formatted: &[usize],
    names: &[String],
    expected: &Expected,
) -> Result<Records, Error> {
    let mut rows = rows.collect::<Result<Vec<_>, _>>()?;
    let styles = expected.notation.iter().flat_map(|notation| &notation.styles);
    let signed = styles.filter(|(_, style)| style.unit.as_deref() == Some("%"));
    let signed: HashSet<_> = signed.map(|(name, _)| name_key(name)).collect();
    let had_sign = names.iter().map(|name| signed.contains(&name_key(name)));
    let value = |cell: &str| cell.replace(',', ".").parse::<f64>().ok();
    let as_percent = |(column, had_sign): (usize, bool)| {
        let cells = || rows.iter().map(|row| row.cells.get(column));
        if !formatted.contains(&column) {
            // Without any format, 5 may have been typed for 5%.
            return (had_sign && cells().filter_map(value).all(|it| it.abs() <= 1.0))
                .then_some(true);
        }
        let signed = cells().filter(|cell| cell.ends_with('%')).count();
        Some(had_sign || signed > cells().filter_map(value).filter(|&it| it != 0.0).count())
    };
    let wanted = Vec::from_iter(had_sign.enumerate().map(as_percent));
    let rewrite = |(column, cell): (usize, &str)| {
        let number = match (wanted.get(column).copied().flatten(), cell.strip_suffix('%')) {
            (Some(true), None) => value(cell).map(|it| format!("{}%", shifted(it, 2))),
            (Some(false), Some(number)) => value(number).map(|it| shifted(it, -2).to_string()),
            _ => None,
        };
        let mark = if cell.contains(',') { "," } else { "." };
        number.map_or(cell.into(), |it| it.replace('.', mark))
    };
    for row in rows.iter_mut().filter(|_| wanted.iter().any(Option::is_some)) {
        row.cells = row.cells.iter().enumerate().map(rewrite).collect();
    }
    Ok(Box::new(rows.into_iter().map(Ok)))
}

/// Shifting the decimal text is exact, where multiplying by 100 is not.
fn shifted(number: f64, places: i32) -> f64 {
    format!("{number}e{places}").parse().unwrap_or(number)
}

/// The rows, and the columns that have a number with a percent format. It goes cell by cell, since
/// two cells far apart would make a huge rectangle.
fn read_sheet(
    workbook: &mut Workbook,
    name: &str,
    spelling: &Spelling,
    expected: &Expected,
) -> Result<(Vec<Record>, Vec<usize>), Error> {
    let (mut rows, mut uncalculated) = (RecordBuilder::default(), HashSet::new());
    if !expected.quirks.is_literal {
        let merges = workbook.merge_cells_by_sheet_name(name).map_err(damaged)?;
        rows.merges = merges.into_iter().map(|merge| (merge.start, merge.end.0)).collect();
        uncalculated = formulas_without_values(workbook, name).map_err(damaged)?;
    }
    let mut sheet = workbook.worksheet_cells_reader(name).map_err(damaged)?;
    let looks: Vec<Look> = sheet.styles().iter().map(Look::of).collect();
    let mut percentages = HashSet::new();
    while let Some((cell, style)) = sheet.next_cell_with_style_id().map_err(damaged)? {
        let look = looks.get(style).copied().unwrap_or(Look::Other);
        let text = match cell.get_value() {
            DataRef::Empty if uncalculated.contains(&cell.get_position()) => UNCALCULATED.into(),
            value @ DataRef::Float(_)
                if spelling.decimal == Some(Decimal::Comma) && !expected.quirks.ignores_formats =>
            {
                text(value, Some(look)).replace('.', ",")
            }
            value => text(value, (!expected.quirks.ignores_formats).then_some(look)),
        };
        if look == Look::Percent && text.ends_with('%') {
            percentages.insert(cell.get_position().1 as usize);
        }
        if !text.trim().is_empty() {
            rows.add(cell.get_position(), text)?;
        }
    }
    rows.finish_row()?;
    Ok((rows.records, percentages.into_iter().collect()))
}

fn formulas_without_values(
    workbook: &mut Workbook,
    name: &str,
) -> Result<HashSet<(u32, u32)>, XlsxError> {
    let (mut sheet, mut places) = (workbook.worksheet_cells_reader(name)?, HashSet::new());
    while let Some(cell) = sheet.next_cell_with_formula_metadata()? {
        places.extend((cell.formula.is_some() && cell.value == DataRef::Empty).then_some(cell.pos));
    }
    Ok(places)
}

/// Refuses other kinds of archive, and one that is too large. It unpacks everything into nothing,
/// as the sizes that an archive declares may be false.
fn check_archive(bytes: &[u8]) -> Result<(), Cause> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let has = |part: &str| archive.index_for_name(part).is_some();
    match ["content.xml", "xl/workbook.bin", "_rels/.rels", "xl/workbook.xml"].map(has) {
        [true, ..] => return Err(Cause::Unsupported("an OpenDocument (ods) file")),
        [_, true, ..] => return Err(Cause::Unsupported("an xlsb workbook")),
        [.., false, false] => return Err(Cause::Unsupported("a zip archive")),
        _ => {}
    }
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

fn damaged(error: impl Display) -> Cause {
    Cause::Workbook(error.to_string())
}

/// How a cell's format shows a number.
#[derive(Clone, Copy, PartialEq)]
enum Look {
    Percent,
    Currency(char),
    /// A time without a date.
    Clock,
    Other,
}

impl Look {
    fn of(style: &Style) -> Self {
        let code = style.number_format.as_ref().map_or("", |format| &format.format_code);
        // `[$€-407]` is a euro sign, and `[$-409]` only a locale.
        let sign = number::unit(&code.replace("[$", "")).chars().next().filter(|&it| it != '%');
        // What is in quotes or brackets is a literal, a colour or a locale.
        let code: String = code.split(['"', '[', ']']).step_by(2).collect();
        match code.to_ascii_lowercase() {
            code if code.contains('%') && !code.contains("\\%") => Self::Percent,
            code if code.contains(':') && !code.contains(['d', 'y']) => Self::Clock,
            _ => sign.map_or(Self::Other, Self::Currency),
        }
    }
}

/// Without a look, a percentage is a fraction and a time is a number of days.
fn text(value: &DataRef, look: Option<Look>) -> String {
    match value {
        DataRef::Empty => String::new(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => match look {
            Some(Look::Percent) => format!("{}%", shifted(*number, 2)),
            Some(Look::Currency(sign)) => format!("{sign}{number}"),
            _ => number.to_string(),
        },
        DataRef::Bool(truth) => truth.to_string().to_uppercase(),
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.clone()
        }
        DataRef::DateTime(time) => {
            let days = time.as_f64();
            let is_date = !time.is_duration() && (1.0..3e6).contains(&days);
            // A timestamp may be shown without its date. No duration lasts for decades.
            if !is_date || (look == Some(Look::Clock) && days < 10_000.0) {
                return if look.is_some() { clock(days) } else { days.to_string() };
            }
            let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
            let date = format!("{year}-{month:02}-{day:02}");
            match (hour, minute, second, milli) {
                (0, 0, 0, 0) => date,
                _ => format!("{date} {hour:02}:{minute:02}:{second:02}.{milli:03}"),
            }
        }
        DataRef::Error(_) => "#N/A".to_owned(),
    }
}

fn clock(days: f64) -> String {
    let time = SignedDuration::from_millis((days.abs() * 86_400_000.0).round() as i64);
    let (minutes, seconds, millis) =
        (time.as_mins() % 60, time.as_secs() % 60, time.subsec_millis());
    let sign = if days < 0.0 { "-" } else { "" };
    let text = format!("{sign}{:02}:{minutes:02}:{seconds:02}.{millis:03}", time.as_hours());
    text.trim_end_matches(".000").into()
}

/// Gathers cells into records. Rows and columns count from 0.
#[derive(Default)]
struct RecordBuilder {
    records: Vec<Record>,
    /// The last row of each merged range, by its first cell.
    merges: HashMap<(u32, u32), u32>,
    row: u32,
    /// By column, the cells of this row and of merged ranges above, each with its last row.
    open: BTreeMap<u32, (u32, String)>,
    cells: usize,
    bytes: usize,
}

impl RecordBuilder {
    fn add(&mut self, (row, column): (u32, u32), text: String) -> Result<(), Error> {
        const ROWS: u32 = 1 << 20;
        let at = |cause: Cause| cause.at(u64::from(row) + 1);
        if !(self.row..ROWS).contains(&row) {
            return Err(at(damaged("a cell is out of place")));
        }
        let fits = limits::COLUMNS.check(column as usize + 1).and(limits::CELL.check(text.len()));
        fits.map_err(|limit| at(limit.into()))?;
        if row > self.row {
            self.finish_row()?;
            self.row = row;
            self.open.retain(|_, (last, _)| *last >= row);
        }
        self.open.insert(column, (self.merges.get(&(row, column)).copied().unwrap_or(row), text));
        Ok(())
    }

    fn finish_row(&mut self) -> Result<(), Error> {
        let line = u64::from(self.row) + 1;
        let previous = self.records.last().map_or(0, |record| record.line);
        let mut record =
            Record { line, empty_rows_before: line - previous - 1, ..Record::default() };
        for (&column, (_, text)) in &self.open {
            (record.cells.len()..column as usize).for_each(|_| record.cells.push(""));
            record.cells.push(text);
        }
        self.cells += record.cells.len();
        self.bytes += record.cells.bytes();
        let fits = limits::ROW.check(record.cells.bytes()).and(limits::CELLS.check(self.cells));
        // One shared string can fill any number of cells.
        fits.and(limits::SHEETS.check(self.bytes)).map_err(|limit| Cause::from(limit).at(line))?;
        self.records.extend((!self.open.is_empty()).then_some(record));
        Ok(())
    }
}
