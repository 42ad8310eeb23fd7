//! How a table was understood, in the command line's words.

use anyhow::anyhow;
use runner::Reading;
use tabular::{Note, Remedy};

use crate::console;

/// What each column was taken for, and the sizes of the split.
pub(crate) fn columns(reading: &Reading) -> String {
    let widths = reading.column_roles.iter().map(|column| column.name.chars().count());
    let width = widths.max().unwrap_or(0).min(40);
    let mut text = String::new();
    for column in &reading.column_roles {
        text += &format!("{:width$}  {}", column.name.replace(char::is_control, " "), column.role);
        if column.missing > 0 {
            text += &format!(", {} missing", column.missing);
        }
        text += "\n";
    }
    let [training, validation, test] = reading.rows;
    text + &format!("\nRows: {training} training, {validation} validation, {test} test.")
}

/// Prints a note, and the flags that would change what it says.
pub(crate) fn note(note: &Note) {
    let flags: Vec<String> = note.remedies.iter().map(flag).collect();
    let advice = if flags.is_empty() { String::new() } else { format!(" {}.", flags.join("; ")) };
    console::aside(format_args!("note: {note}{advice}"));
}

/// Adds the flags that may help to an error of `fit`, if it is about the table.
pub(crate) fn fit_error(error: anyhow::Error) -> anyhow::Error {
    match error.downcast_ref() {
        Some(runner::Error::Table(cause)) => with_flags(&error, &cause.remedies()),
        _ => error,
    }
}

/// Adds the flags that may help to an error of `predict`, which has none for the roles of columns.
pub(crate) fn predict_error(error: &tabular::Error) -> anyhow::Error {
    let mut remedies = error.remedies();
    remedies.retain(|remedy| !matches!(remedy, Remedy::Ignore(_)));
    with_flags(error, &remedies)
}

fn with_flags(error: &impl std::fmt::Display, remedies: &[Remedy]) -> anyhow::Error {
    let flags: String = remedies.iter().map(|remedy| format!("; {}", flag(remedy))).collect();
    anyhow!("{error:#}{flags}")
}

fn flag(remedy: &Remedy) -> String {
    match remedy {
        Remedy::Header => "--header takes the first row for names".into(),
        Remedy::NoHeader => "--no-header takes the first row for data".into(),
        Remedy::Decimal => "--decimal point or --decimal comma says which".into(),
        Remedy::Dates => {
            "--dates day-first or --dates month-first or --dates year-first says which".into()
        }
        Remedy::Times => "--times hours-first or --times minutes-first says which".into(),
        Remedy::Encoding => "--encoding names another encoding".into(),
        Remedy::Sheet => "--sheet chooses another sheet".into(),
        Remedy::Missing(text) => format!("--missing {text:?} takes it for a missing value"),
        Remedy::NotMissing(text) => format!("--not-missing {text:?} takes it for a value"),
        Remedy::ExactLabels => "--exact-labels keeps them apart".into(),
        Remedy::Ignore(column) => format!("--ignore {column:?} leaves it out, if it is an input"),
        Remedy::Numbers(column) => format!("--number {column:?} takes it as numbers"),
        Remedy::Categories(column) => format!("--category {column:?} takes it as categories"),
        Remedy::Include => "--number or --category puts a column in".into(),
        Remedy::NoGroup => "--no-group splits them at random".into(),
        Remedy::Group(column) => format!("--group {column:?} tests on new ones"),
        Remedy::NoTimeOrder => "--no-time-order splits them at random".into(),
        Remedy::KeepOutliers => "--keep-outliers trains on them".into(),
        Remedy::Recording(column) => format!("--recording {column:?} keeps them apart"),
        Remedy::Sequence => "--sequence models its dynamics".into(),
        Remedy::Horizon => "--horizon ROWS forecasts the target from its own past".into(),
        Remedy::WarmUp(rows) => {
            format!("--warm-up {rows} lets it read the target in that many rows")
        }
        Remedy::Window => "--window ROWS sets another".into(),
        Remedy::NoWarp => "--no-warp turns that off".into(),
        Remedy::NoLog => "--no-log turns that off".into(),
        Remedy::NoFloor => "--no-floor turns that off".into(),
        Remedy::NoCalendar => "--no-calendar turns that off".into(),
        Remedy::Trend => "--trend carry, hold or drop changes that".into(),
        Remedy::Positive => "--positive names the other".into(),
    }
}
