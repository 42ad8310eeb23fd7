//! The same expressions as plain text, as Python and for a spreadsheet.

use std::collections::BTreeSet;

use super::{names::quoted, sum::bare};
use crate::real::Primitive;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::export) enum Dialect {
    Text,
    Python,
    Spreadsheet,
}

/// How much of a cell's text is passed over when it is compared with a label.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reading {
    /// The spaces around it.
    Trimmed,
    /// Spare spaces within it too.
    Tidied,
    /// Those, and letter case.
    Folded,
}

/// The space that comes with text from a web page, and that TRIM leaves.
const NO_BREAK: char = '\u{a0}';

use Dialect::{Python, Spreadsheet, Text};

/// Each method gives an expression that binds tighter than a product.
impl Dialect {
    /// The operands of an operator bind tighter than it does, and a function's need not.
    pub(super) fn apply(self, primitive: Primitive, operands: &[String]) -> String {
        let (x, y) = (&operands[0], &operands[operands.len() - 1]);
        match (primitive, self) {
            (Primitive::Add, _) => format!("({x} + {y})"),
            (Primitive::Sub, _) => format!("({x} - {y})").replace(" - -", " + "),
            (Primitive::Mul, Python) if x == y => format!("{x} ** 2"),
            (Primitive::Mul, _) if x == y => format!("({x}^2)"),
            (Primitive::Mul, _) => format!("({x} * {y})"),
            (Primitive::Div, _) => format!("({x} / {y})"),
            (Primitive::Min, _) => self.call("min", operands),
            (Primitive::Max, _) => self.call("max", operands),
            (Primitive::Clamp, Spreadsheet) => self.call("median", operands),
            (Primitive::Clamp, _) => self.call("clip", operands),
            (Primitive::Equal, _) => self.equals(x, y),
            (Primitive::Greater, _) => self.choose(&format!("{x} > {y}"), "1", "0"),
            (Primitive::Floor, Spreadsheet) => self.call("int", operands),
            (Primitive::Floor, _) => self.call("floor", operands),
            (Primitive::Modulo(by), Text) => format!("({x} mod {by})"),
            (Primitive::Modulo(by), Python) => format!("({x} % {by})"),
            (Primitive::Modulo(by), Spreadsheet) => format!("MOD({},{by})", bare(x)),
            (Primitive::Tail, _) => {
                let [above, below] = [[x, &operands[2]], [&operands[1], x]].map(|ends| {
                    let past = self.apply(Primitive::Sub, &ends.map(String::clone));
                    let widths = self.call("max", &[format!("{past} / {y}"), "0".into()]);
                    match self {
                        Python => format!("log1p({widths})"),
                        _ => self.call("ln", &[format!("1 + {widths}")]),
                    }
                });
                format!("({above} - {below})")
            }
            (Primitive::Sine, Spreadsheet) => format!("SIN(2*PI()*({x}))"),
            (Primitive::Sine, _) => format!("sin(2 * pi * ({x}))"),
            (Primitive::Exp, _) => self.call("exp", operands),
            (Primitive::Sigmoid, Spreadsheet) => format!("(0.5+0.5*TANH(({x})/2))"),
            (Primitive::Sigmoid, _) => self.call("sigmoid", operands),
            (Primitive::Tanh, _) => self.call("tanh", operands),
            (Primitive::Saturate(_) | Primitive::Single | Primitive::Double, _) => format!("({x})"),
        }
    }

    pub(super) fn look_up(self, table: &[f64], index: &str) -> String {
        let entries = Vec::from_iter(table.iter().map(f64::to_string)).join(", ");
        match self {
            Spreadsheet => format!("CHOOSE(1+{index},{entries})"),
            _ => format!("[{entries}][{index}]"),
        }
    }

    pub(super) fn call(self, function: &str, arguments: &[String]) -> String {
        match self {
            Spreadsheet => format!("{}({})", function.to_uppercase(), arguments.join(",")),
            _ => format!("{function}({})", arguments.join(", ")),
        }
    }

    /// Text that stays text.
    pub(super) fn label(self, label: &str) -> String {
        match self {
            Spreadsheet => {
                // Excel takes 255 UTF-16 units in one literal.
                let escape = |&c: &char| match c {
                    '"' => "\"\"".into(),
                    '\x01'..' ' => format!("\"&CHAR({})&\"", u32::from(c)),
                    _ if c.is_control() => " ".into(),
                    _ => c.to_string(),
                };
                let characters = Vec::from_iter(label.chars());
                let parts =
                    characters.chunks(127).map(|it| String::from_iter(it.iter().map(escape)));
                format!("\"{}\"", Vec::from_iter(parts).join("\"&\""))
            }
            _ => quoted(label),
        }
    }

    pub(super) fn choose(self, condition: &str, yes: &str, no: &str) -> String {
        match self {
            Text => format!("(if {condition} then {yes} else {no})"),
            Python => format!("({yes} if {condition} else {no})"),
            Spreadsheet => format!("IF({condition},{yes},{no})"),
        }
    }

    /// For a spreadsheet, `x` is the test that the cell has a value.
    pub(super) fn missing(self, x: &str) -> String {
        if self == Spreadsheet { format!("NOT({x})") } else { format!("missing({x})") }
    }

    pub(super) fn unless_missing(self, x: &str, value: &str, otherwise: &str) -> String {
        match self {
            Spreadsheet => self.choose(x, value, otherwise),
            _ => self.choose(&self.missing(x), otherwise, value),
        }
    }

    fn equals(self, a: &str, b: &str) -> String {
        format!("({a} {} {b})", if self == Python { "==" } else { "=" })
    }

    /// What [`is_among`](Self::is_among) makes of a cell with this text.
    pub(super) fn key(self, reading: Reading, text: &str) -> String {
        let tidied = match self {
            _ if reading == Reading::Trimmed => return text.into(),
            Spreadsheet => text.replace(NO_BREAK, " ").replace(|c| c < ' ', ""),
            _ => text.replace(|c: char| c.is_whitespace() || ('\x1c'..' ').contains(&c), " "),
        };
        let words = Vec::from_iter(tidied.split(' ').filter(|it| !it.is_empty())).join(" ");
        if reading == Reading::Folded { words.to_lowercase() } else { words }
    }

    /// Whether a cell is one of these texts.
    pub(super) fn is_among(self, cell: &str, reading: Reading, texts: &[String]) -> String {
        // Programs differ on the lower case of other letters, so a spreadsheet makes its own.
        let is_foreign = self == Spreadsheet && !texts.iter().all(|it| it.is_ascii());
        let own = if is_foreign { reading.min(Reading::Tidied) } else { reading };
        let mut keys = Vec::from_iter(texts.iter().map(|text| self.key(own, text)));
        let mut seen = BTreeSet::new();
        keys.retain(|key| seen.insert(key.clone()));
        if self != Spreadsheet {
            let x = match reading {
                Reading::Trimmed if self == Text => cell.into(),
                Reading::Trimmed => format!("(label({cell}) and str({cell}).strip())"),
                Reading::Tidied => format!("label({cell})"),
                Reading::Folded => format!("label({cell}).lower()"),
            };
            return match &Vec::from_iter(keys.iter().map(|key| self.label(key)))[..] {
                [only] => self.equals(&x, only),
                labels => format!("({x} in [{}])", labels.join(", ")),
            };
        }
        let lower = |x: String, is_due| if is_due { format!("LOWER({x})") } else { x };
        let x = format!("TRIM(CLEAN(SUBSTITUTE({cell},\"{NO_BREAK}\",\" \")))");
        let x = lower(x, reading == Reading::Folded);
        let is_text = match &keys[..] {
            // TRIM works within a text too, so the cell must also hold the text as it is.
            _ if reading == Reading::Trimmed => {
                let test = |key: &String| {
                    let [tidied, key] =
                        [&self.key(Reading::Tidied, key), key].map(|it| self.label(it));
                    format!("EXACT({x},{tidied})*ISNUMBER(FIND({key},{cell}))")
                };
                format!("OR({})", Vec::from_iter(keys.iter().map(test)).join(","))
            }
            [only] => format!("EXACT({x},{})", lower(self.label(only), own != reading)),
            _ => {
                let is_free = |mark: &char| keys.iter().all(|key| !key.contains(*mark));
                let mark = ['|'].into_iter().chain('¦'..).find(is_free).unwrap_or('|').to_string();
                let all = self.label(&format!("{mark}{}{mark}", keys.join(&mark)));
                format!("ISNUMBER(FIND(\"{mark}\"&{x}&\"{mark}\",{}))", lower(all, own != reading))
            }
        };
        // A cell holds `7%` or `2024-01-31` as a number, whose text is another.
        let is_formatted = |key: &&String| {
            key.contains(|c: char| c.is_ascii_digit())
                && !key.contains(char::is_alphabetic)
                && key.parse::<f64>().is_err()
        };
        let as_numbers = keys
            .iter()
            .filter(is_formatted)
            .map(|key| format!(",IFERROR({cell}=VALUE({}),0)", self.label(key)));
        match String::from_iter(as_numbers) {
            none if none.is_empty() => is_text,
            others => format!("OR({is_text},ISNUMBER({cell})*OR({}))", &others[1..]),
        }
    }
}
