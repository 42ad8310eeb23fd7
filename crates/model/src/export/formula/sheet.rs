//! Where a spreadsheet has a model's columns: as in the training file's first row of data.

use crate::{InputType, Model};

/// The most characters that Excel takes in a formula.
pub(super) const MAX_FORMULA_CHARS: usize = 8192;
/// The workbook's own number for that day, since it may count from 1900 or from 1904.
const EPOCH: &str = "DATE(1970,1,1)";

impl Model {
    /// For each column that the spreadsheet formula reads, its cell and its name.
    pub fn cells(&self) -> Vec<(String, &str)> {
        let named = |input| (cell(self, input), &self.coding().inputs[input].name[..]);
        self.used_inputs().into_iter().map(named).collect()
    }
}

pub(super) fn cell(model: &Model, input: usize) -> String {
    let coding = model.coding();
    let layout = coding.notation.layout.as_ref();
    let place =
        layout.and_then(|it| it.columns.iter().position(|name| *name == coding.inputs[input].name));
    let (mut number, mut letters) = (place.unwrap_or(input) + 1, String::new());
    while number > 0 {
        letters.insert(0, char::from(b'A' + ((number - 1) % 26) as u8));
        number = (number - 1) / 26;
    }
    format!("{letters}{}", layout.map_or(2, |it| it.lines[0].max(1)))
}

/// For a number, whether its cell has one that does not stand for a missing value.
pub(super) fn test(model: &Model, input: usize) -> String {
    let (coding, cell) = (model.coding(), cell(model, input));
    let kind = &coding.inputs[input].kind;
    let own =
        model.sentinels(input).into_iter().map(|it| format!(",{}<>{it:?}", value(&cell, kind)));
    // Among dates and times the table's words are plain numbers, though 0 is also midnight.
    let words = coding.notation.missing.iter().filter_map(|word| word.parse::<i32>().ok());
    let words = words.filter(|&it| {
        matches!(kind, InputType::Date(_)) || matches!(kind, InputType::Time(_)) && it != 0
    });
    let others = String::from_iter(own.chain(words.map(|it| format!(",{cell}<>{it}"))));
    match kind {
        InputType::Categories(_) => cell,
        _ if others.is_empty() => format!("ISNUMBER({cell})"),
        _ => format!("IF(ISNUMBER({cell}),AND({}))", &others[1..]),
    }
}

/// The formula, unless a number or a date was imported as text, or a date as a plain number.
pub(super) fn guarded(model: &Model, formula: &str) -> String {
    let fault = |input: usize| {
        let (cell, kind) = (cell(model, input), &model.coding().inputs[input].kind);
        let is_plain =
            if let InputType::Date(_) = kind { format!("+(N({cell})>1E7)") } else { String::new() };
        kind.scaling().map(|_| format!("ISTEXT({cell})*ISNUMBER(VALUE(RIGHT({cell}))){is_plain}"))
    };
    let faults = Vec::from_iter(model.used_inputs().into_iter().filter_map(fault)).join("+");
    let message = "ne0: a number or a date is not stored as one";
    if faults.is_empty() {
        format!("={formula}")
    } else {
        format!("=IF({faults},\"{message}\",{formula})")
    }
}

/// A cell's value in the model's unit. A spreadsheet counts dates and times in days.
pub(super) fn value(cell: &str, kind: &InputType) -> String {
    match kind {
        InputType::Date(_) => format!("({cell}-{EPOCH})"),
        InputType::Time(_) => format!("({cell}*86400)"),
        _ => cell.into(),
    }
}

/// Without the spaces and line breaks that are not within a label.
pub(super) fn squeezed(formula: &str) -> String {
    let part = |(index, part): (usize, &str)| {
        if index % 2 == 0 { part.replace([' ', '\n'], "") } else { part.into() }
    };
    Vec::from_iter(formula.split('"').enumerate().map(part)).join("\"")
}
