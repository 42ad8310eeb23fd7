//! What the C and Rust exports of every precision are put together from.

use std::{fmt::Display, ops::Range};

use crate::program::Decision;

/// The language of an export's source.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Language {
    C,
    Rust,
}

/// The part of a source file that computes. It holds no text of the user's. In C, `ne0_` and `NE0_`
/// stand for the model's prefix.
pub(super) struct Code {
    /// Tables and helpers.
    pub(super) definitions: String,
    /// The statements of the function, which reads `inputs`, keeps `state` and gives `outputs`.
    pub(super) body: String,
    /// Those of the function that tells `state` what was `measured`, if there is one.
    pub(super) correction: String,
}

impl Code {
    /// Takes from `library` the helpers that the statements need. They are parted by empty lines
    /// there, each after those that it calls.
    pub(super) fn new(preamble: &str, library: &str, functions: [&[String]; 2]) -> Self {
        let [body, correction] =
            functions.map(|it| String::from_iter(it.iter().map(|line| format!("    {line}\n"))));
        let calls = |text: &str, call: &str| {
            let is_in_name = |c: char| c.is_alphanumeric() || c == '_' || c == '.';
            text.match_indices(call).any(|(at, _)| !text[..at].ends_with(is_in_name))
        };
        let mut needed = String::new();
        for helper in library.trim_end().rsplit("\n\n") {
            let signature = helper.lines().find(|line| !line.starts_with("//")).unwrap_or("");
            let call = signature.split_inclusive('(').next().and_then(|it| it.rsplit(' ').next());
            if call.is_some_and(|call| {
                [&body, &correction, &needed].iter().any(|text| calls(text, call))
            }) {
                needed = format!("{helper}\n\n{needed}");
            }
        }
        Self { definitions: format!("{preamble}{needed}"), body, correction }
    }
}

impl Language {
    pub(super) fn pick<T>(self, c: T, rust: T) -> T {
        if self == Self::C { c } else { rust }
    }

    pub(super) fn call(self, helper: &str, arguments: &[impl Display]) -> String {
        let arguments = Vec::from_iter(arguments.iter().map(ToString::to_string));
        format!("{}{helper}({})", self.pick("ne0_", ""), arguments.join(", "))
    }

    /// An input as a helper takes it. C passes its address, since a NaN may not survive as a value.
    pub(super) fn input(self, at: usize) -> String {
        self.pick(format!("inputs + {at}"), format!("inputs[{at}]"))
    }

    /// The same for a measured target.
    pub(super) fn measured(self, at: usize) -> String {
        self.input(at).replace("inputs", "measured")
    }

    /// Takes back the error that a cell was given, if what was measured is this code for no value.
    pub(super) fn unless_code(self, at: usize, code: &str, cell: usize, zero: &str) -> String {
        let test =
            self.pick(format!("(measured[{at}] == {code})"), format!("measured[{at}] == {code}"));
        format!("if {test} {{ state[{cell}] = {zero}; }}")
    }

    /// Moves a delay's cells down by one, and puts a value in the last.
    pub(super) fn shift(self, array: &str, cells: Range<usize>, value: &str) -> String {
        let cells = self.slice(array, cells).replace('&', "&mut ");
        self.call("delay", &[&cells[..], value]) + ";"
    }

    /// Part of an array as a helper takes it.
    pub(super) fn slice(self, array: &str, part: Range<usize>) -> String {
        self.pick(
            format!("{array} + {}, {}", part.start, part.len()),
            format!("&{array}[{part:?}]"),
        )
    }

    pub(super) fn repeat(self, times: usize) -> String {
        let c = format!("for (int sweep = 0; sweep < {times}; sweep++)");
        self.pick(c, format!("for _ in 0..{times}"))
    }

    /// The last statements: C fills in its outputs, and Rust returns them. `array` names the state,
    /// `largest` the helper that finds the class, `extra` is what `softmax` takes after the outputs, and `number`
    /// writes a threshold.
    pub(super) fn ending(
        self,
        outputs: &[String],
        decision: Option<Decision>,
        (array, largest, extra): (&str, &str, Option<u8>),
        number: impl Fn(f64) -> String,
    ) -> Vec<String> {
        let (mut lines, count) = (Vec::new(), outputs.len());
        lines.extend(
            self.pick(None, Some(format!("let mut outputs = [{}; {count}];", number(0.0)))),
        );
        lines.extend(outputs.iter().enumerate().map(|(at, it)| format!("outputs[{at}] = {it};")));
        let Some(Decision { first, softmax, threshold, hysteresis }) = decision else {
            lines.extend(self.pick(None, Some("outputs".into())));
            return lines;
        };
        let mut class = self.call(largest, &[self.pick("outputs, NE0_OUTPUTS", "&outputs")]);
        if let Some((cell, lead)) = hysteresis {
            let (scores, last) = (self.pick("outputs", "&outputs").into(), self.pick("&", "&mut "));
            let kept = self
                .call("steady", &[scores, class, format!("{last}{array}[{cell}]"), number(lead)]);
            lines.push(format!("{} kept = {kept};", self.pick("const int", "let")));
            class = "kept".into();
        }
        if softmax {
            let mut arguments = vec![self.pick("outputs, NE0_OUTPUTS", "&mut outputs").to_owned()];
            arguments.extend(extra.map(|it| it.to_string()));
            let call = self.call("softmax", &arguments);
            if hysteresis.is_some() { lines.push(call + ";") } else { class = call }
        }
        if let Some((positive, least)) = threshold {
            lines.extend(softmax.then(|| format!("{class};")));
            let (test, other) = (format!("outputs[{positive}] >= {}", number(least)), 1 - positive);
            let c = format!("{test} ? {positive} : {other}");
            class = self.pick(c, format!("if {test} {{ {positive} }} else {{ {other} }}"));
        }
        let class = match (first, self) {
            (0, _) => class,
            (..0, Self::Rust) => format!("{first} + {class} as i32"),
            _ => format!("{first} + {class}"),
        };
        lines.push(self.pick(format!("return {class};"), format!("({class}, outputs)")));
        lines
    }
}
