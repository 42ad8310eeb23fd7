//! The same expressions as plain text, as Python and for a spreadsheet.

use super::names::quoted;
use crate::Warp;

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
    pub(super) fn call(self, function: &str, arguments: &[&str]) -> String {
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

    pub(super) fn equals(self, a: &str, b: &str) -> String {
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
        let mut keys = Vec::new();
        for key in texts.iter().map(|text| self.key(own, text)) {
            keys.extend((!keys.contains(&key)).then_some(key));
        }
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

    pub(super) fn clip(self, x: &str, [low, high]: [f64; 2]) -> String {
        self.call(
            if self == Spreadsheet { "median" } else { "clip" },
            &[x, &format!("{low:?}"), &format!("{high:?}")],
        )
    }

    pub(super) fn warp(self, x: &str, Warp { core: core @ [low, high], width }: Warp) -> String {
        match self {
            Spreadsheet => {
                let ratio =
                    format!("({width:?}+MAX({x}-{high:?},0))/({width:?}+MAX({low:?}-{x},0))");
                format!("({}+{width:?}*LN({ratio}))", self.clip(x, core))
            }
            _ => format!("warp({x}, {low:?}, {high:?}, {width:?})"),
        }
    }

    pub(super) fn square(self, x: &str) -> String {
        format!("({x}){}", if self == Python { " ** 2" } else { "^2" })
    }

    pub(super) fn sigmoid(self, x: &str) -> String {
        if self == Spreadsheet {
            format!("(0.5+0.5*TANH(({x})/2))")
        } else {
            format!("sigmoid({x})")
        }
    }

    pub(super) fn silu(self, x: &str) -> String {
        if self == Spreadsheet {
            format!("(({x})*{})", self.sigmoid(x))
        } else {
            format!("silu({x})")
        }
    }

    pub(super) fn wave(self, turns: &str) -> String {
        if self == Spreadsheet {
            format!("SIN(2*PI()*({turns}))")
        } else {
            format!("sin(2 * pi * ({turns}))")
        }
    }

    /// From 0 for Monday, of a number of days since 1970.
    pub(super) fn weekday(self, days: &str) -> String {
        if self == Spreadsheet {
            format!("MOD(INT({days})+3,7)")
        } else {
            format!("weekday({days})")
        }
    }
}
