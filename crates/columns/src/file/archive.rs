//! The `.ts` files of the UEA and UCR archives, in which a line is a recording, as a long table.

use std::io::{BufRead, BufReader, Cursor, Read};

use model::Layout;

use super::{Record, Records, Source};
use crate::{Cause, Error, limits};

/// The columns that number the recordings from 1, and that give their classes. Channels stand between.
pub const CASE: &str = "case";
#[allow(missing_docs)]
pub const CLASS: &str = "class";

fn is_remark(line: &str) -> bool {
    line.trim().is_empty() || line.trim_start_matches(['\u{feff}', ' ']).starts_with(['#', '%'])
}

/// The words after each `@` of the header in lower case, if a file begins with one. An ARFF file has other words.
pub(super) fn tags(start: &[u8]) -> Option<Vec<String>> {
    let text = String::from_utf8_lossy(start);
    let lines = text.split(['\n', '\r']).filter(|it| !is_remark(it));
    let tags = lines.map_while(|it| it.trim_start_matches(['\u{feff}', ' ']).strip_prefix('@'));
    let tags = Vec::from_iter(
        tags.map(|it| Vec::from_iter(it.split_whitespace()).join(" ").to_lowercase()),
    );
    let has = |start: &str| tags.iter().any(|it| it.starts_with(start));
    (has("data") && (has("problemname") || has("classlabel"))).then_some(tags)
}

pub(super) fn open(
    tags: &[String],
    start: Vec<u8>,
    rest: impl Read + 'static,
) -> Result<Source, Error> {
    let has = |start: &str| tags.iter().any(|it| it.starts_with(start));
    if has("timestamps true") || has("targetlabel true") {
        return Err(Cause::Unsupported("a .ts file with time stamps, or of regression").into());
    }
    let end = if start.contains(&b'\n') { b'\n' } else { b'\r' };
    let (mut file, has_class) =
        (BufReader::new(Cursor::new(start).chain(rest)), has("classlabel true"));
    let (mut line, mut case, mut width) = (0, 0, 0);
    let mut next = move || -> Result<Option<Vec<Record>>, Error> {
        let mut bytes = Vec::new();
        if file.by_ref().take(limits::TEXT.most as u64 + 1).read_until(end, &mut bytes)? == 0 {
            return Ok(None);
        }
        limits::TEXT.check(bytes.len())?;
        let (text, mut rows) = (String::from_utf8_lossy(&bytes), Vec::new());
        line += 1;
        if is_remark(&text) || text.trim_start_matches(['\u{feff}', ' ']).starts_with('@') {
            return Ok(Some(rows));
        }
        let mut channels = Vec::from_iter(text.trim().split(':'));
        let (found, class) = (channels.len(), channels.pop_if(|_| has_class));
        if case == 0 {
            let names = (0..channels.len()).map(|at| format!("dim_{at}"));
            let names = [CASE.into()].into_iter().chain(names).chain(class.map(|_| CLASS.into()));
            rows.push(Record { line: line - 1, cells: names.collect(), ..Record::default() });
            width = found;
        }
        if found != width || channels.is_empty() {
            return Err(Cause::Channels { found, expected: width.max(2) }.at(line));
        }
        case += 1;
        let (number, length) =
            (case.to_string(), channels.iter().map(|it| it.split(',').count()).max());
        limits::CELLS.check(length.unwrap_or(0).saturating_mul(width))?;
        let mut channels = Vec::from_iter(channels.iter().map(|it| it.split(',')));
        for _ in 0..length.unwrap_or(0) {
            let values =
                channels.iter_mut().map(|it| it.next().filter(|it| it.trim() != "?").unwrap_or(""));
            let cells = [&number[..]].into_iter().chain(values).chain(class).collect();
            rows.push(Record { line, cells, ..Record::default() });
        }
        Ok(Some(rows))
    };
    let records = std::iter::from_fn(move || next().transpose()).flat_map(|rows| -> Records {
        match rows {
            Ok(rows) => Box::new(rows.into_iter().map(Ok)),
            Err(error) => Box::new([Err(error)].into_iter()),
        }
    });
    Ok(Source {
        records: Box::new(records),
        layout: Layout { separator: Some(','), ..Layout::default() },
        more_sheets: false,
        percentages: Vec::new(),
        notes: Vec::new(),
    })
}
