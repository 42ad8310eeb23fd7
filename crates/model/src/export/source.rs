//! What the C and Rust exports of every precision are put together from.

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
}

impl Language {
    pub(super) fn pick<T>(self, c: T, rust: T) -> T {
        if self == Self::C { c } else { rust }
    }

    pub(super) fn repeat(self, times: usize) -> String {
        self.pick(
            format!("for (int sweep = 0; sweep < {times}; sweep++)"),
            format!("for _ in 0..{times}"),
        )
    }

    /// C is given its outputs, and Rust returns them.
    pub(super) fn declare_outputs(self, zero: &str, count: usize) -> Option<String> {
        self.pick(None, Some(format!("let mut outputs = [{zero}; {count}];")))
    }

    /// The index of one of two classes, by the positive one's output.
    pub(super) fn class_by_threshold(self, positive: usize, least: &str) -> String {
        let (is_positive, other) = (format!("outputs[{positive}] >= {least}"), 1 - positive);
        self.pick(
            format!("{is_positive} ? {positive} : {other}"),
            format!("if {is_positive} {{ {positive} }} else {{ {other} }}"),
        )
    }

    /// The last statements, given the index of any class and the number that the first goes by.
    pub(super) fn ending(self, class: Option<(String, i32)>) -> Vec<String> {
        let Some((index, first)) = class else {
            return Vec::from_iter((self == Self::Rust).then(|| "outputs".into()));
        };
        let class = match (first, self) {
            (0, _) => index,
            (..0, Self::Rust) => format!("{first} + {index} as i32"),
            _ => format!("{first} + {index}"),
        };
        match self {
            Self::C => vec![format!("return {class};")],
            Self::Rust => vec![format!("let class = {class};"), "(class, outputs)".into()],
        }
    }
}

/// Those functions that `code` needs. They are parted by empty lines, each after those it calls.
pub(super) fn helpers(all: &str, code: &str) -> String {
    let calls = |text: &str, call: &str| {
        let is_whole =
            |(at, _)| !text[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_' || c == '.');
        text.match_indices(call).any(is_whole)
    };
    let mut needed = String::new();
    for helper in all.trim_end().rsplit("\n\n") {
        let signature = helper.lines().find(|line| !line.starts_with("//")).unwrap_or("");
        let call = signature.split_inclusive('(').next().and_then(|it| it.rsplit(' ').next());
        if call.is_some_and(|call| calls(code, call) || calls(&needed, call)) {
            needed = format!("{helper}\n\n{needed}");
        }
    }
    needed
}
