//! What the user should know, and the options that would change it.

use std::fmt;

/// Something that was assumed or passed over.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// Whole sentences, which name no option.
    pub text: String,
    /// The options that would change it.
    pub remedies: Vec<Remedy>,
}

/// An option that may help, at any step of a fit. Each front end words it in its own terms.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// Say that the first row is a header.
    Header,
    /// Say that the first row is data.
    NoHeader,
    /// Give the decimal mark.
    Decimal,
    /// Give the order of dates.
    Dates,
    /// Say what times with one colon start with.
    Times,
    /// Give the encoding.
    Encoding,
    /// Choose a sheet.
    Sheet,
    /// Say that this text stands for a missing value.
    Missing(String),
    /// Say that this text is a label, or this number a value.
    NotMissing(String),
    /// Keep the spellings of labels apart.
    ExactLabels,
    /// Leave this column out.
    Ignore(String),
    /// Take this column as numbers.
    Numbers(String),
    /// Take this column as categories or classes.
    Categories(String),
    /// Take any column that was left out as numbers or as categories.
    Include,
    /// Split the rows without regard to an ID that repeats.
    NoGroup,
    /// Keep the rows that agree in this column on one side of the split.
    Group(String),
    /// Split the rows without regard to their order.
    NoTimeOrder,
    /// Give outliers the weight of any other row.
    KeepOutliers,
    /// Leave skewed inputs as they are.
    NoWarp,
    /// Learn a skewed target as it is.
    NoLog,
    /// Allow negative predictions.
    NoFloor,
    /// Take a date for a point in time alone.
    NoCalendar,
    /// Say what becomes of a trend.
    Trend,
    /// Name the positive class.
    Positive,
    /// Take the rows for consecutive moments.
    Sequence,
    /// Forecast a log's target from its own past.
    Horizon,
    /// Take this column for the names of recordings.
    Recording(String),
    /// Let a model read the target in so many first rows.
    WarmUp(usize),
    /// Say how many rows a decision may draw on.
    Window,
}

impl Note {
    /// A note that these options bear on.
    pub fn new(text: impl Into<String>, remedies: impl IntoIterator<Item = Remedy>) -> Self {
        Self { text: text.into(), remedies: remedies.into_iter().collect() }
    }
}

impl From<String> for Note {
    fn from(text: String) -> Self {
        Self::new(text, [])
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// The start of a text that may be very long.
pub fn short(text: &str) -> String {
    text.char_indices().nth(60).map_or(text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

/// The first few names in quotes, and how many more there are.
pub fn quoted(names: &[impl AsRef<str>], most: usize) -> String {
    let shown = names.iter().take(most).map(|name| format!("{:?}", short(name.as_ref())));
    let shown = Vec::from_iter(shown).join(", ");
    if names.len() > most { format!("{shown} and {} more", names.len() - most) } else { shown }
}
