//! How a table was understood, in the command line's words.

use anyhow::anyhow;
use runner::Reading;
use tabular::{ColumnRole, Note, Remedy, Role};

use crate::console;

/// The most columns that a line names. The report has them all.
const NAMED: usize = 6;

/// What the columns were taken for, a line for each kind, and the sizes of the split.
pub(crate) fn columns(reading: &Reading) -> String {
    let mut kinds =
        ["Target", "Numbers", "Categories", "Dates", "Times", "Others"].map(|it| (it, Vec::new()));
    for ColumnRole { name, role, missing } in &reading.column_roles {
        let (kind, detail) = match role {
            Role::TargetNumbers => (0, Some("numbers".into())),
            Role::TargetClasses(count) => (0, Some(format!("{count} classes"))),
            Role::Numbers => (1, None),
            Role::Categories(count) => (2, Some(count.to_string())),
            Role::Dates => (3, None),
            Role::Times => (4, None),
            other => (5, Some(other.to_string())),
        };
        let details =
            detail.into_iter().chain((*missing > 0).then(|| format!("{missing} missing")));
        let details = Vec::from_iter(details).join(", ");
        kinds[kind].1.push(if details.is_empty() {
            format!("{name:?}")
        } else {
            format!("{name:?} ({details})")
        });
    }
    let mut text = String::new();
    for (kind, names) in kinds.into_iter().filter(|it| !it.1.is_empty()) {
        text += &format!("{:12}{}\n", format!("{kind}:"), some_of(names));
    }
    let [training, validation, test] = reading.rows;
    text + &format!("Rows:       {training} training, {validation} validation, {test} test")
}

/// A list that counts what it has no room for.
pub(crate) fn some_of(mut items: Vec<String>) -> String {
    if items.len() > NAMED {
        items[NAMED] = format!("and {} more", items.len() - NAMED);
        items.truncate(NAMED + 1);
    }
    items.join(", ")
}

/// Prints first the notes that bear on what the scores mean. Those on the coding are left to `-v` and the report.
pub(crate) fn notes(reading: &Reading) {
    let rank = |it: &&Note| match it.remedies.first() {
        Some(Remedy::Sequence) => 0,
        Some(Remedy::NoGroup | Remedy::Group(_) | Remedy::NoTimeOrder | Remedy::KeepOutliers) => 1,
        Some(Remedy::NoWarp | Remedy::NoLog | Remedy::NoFloor | Remedy::NoCalendar) => 3,
        _ => 2,
    };
    let mut all = Vec::from_iter(&reading.notes);
    all.sort_by_key(rank);
    all.into_iter()
        .filter(|it| rank(it) < 3 || tracing::enabled!(tracing::Level::DEBUG))
        .for_each(note);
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
