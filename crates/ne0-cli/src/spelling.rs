//! The flags that say how a table is written.

use clap::{Args, ValueEnum};
use tabular::{DateOrder, Decimal, Spelling, TimeOrder};

#[derive(Args)]
#[command(next_help_heading = "How the file is written (worked out from it by default)")]
pub(crate) struct SpellingFlags {
    /// The first row names the columns
    #[arg(long, conflicts_with = "no_header")]
    header: bool,
    /// The first row is data, and the columns are column1, column2, ...
    #[arg(long)]
    no_header: bool,
    /// The decimal mark, which decides what 1,234 and 1.234 are
    #[arg(long, value_name = "MARK")]
    decimal: Option<Mark>,
    /// The order that decides what 01/02/2024 is
    #[arg(long, value_name = "ORDER")]
    dates: Option<Order>,
    /// The order that decides what 12:30 is
    #[arg(long, value_name = "ORDER")]
    times: Option<Clock>,
    /// Another way to write a missing value, such as -999 or unknown; may be repeated
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    missing: Vec<String>,
    /// The text's encoding, such as windows-1252
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// The sheet of a workbook [default: the first that has the columns]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Mark {
    Point,
    Comma,
}

#[derive(Clone, Copy, ValueEnum)]
#[allow(clippy::enum_variant_names, reason = "these are the flag's values")]
enum Order {
    DayFirst,
    MonthFirst,
    YearFirst,
}

#[derive(Clone, Copy, ValueEnum)]
enum Clock {
    HoursFirst,
    MinutesFirst,
}

impl From<SpellingFlags> for Spelling {
    fn from(flags: SpellingFlags) -> Self {
        Self {
            header: (flags.header || flags.no_header).then_some(flags.header),
            decimal: flags.decimal.map(|mark| match mark {
                Mark::Point => Decimal::Point,
                Mark::Comma => Decimal::Comma,
            }),
            dates: flags.dates.map(|order| match order {
                Order::DayFirst => DateOrder::DayFirst,
                Order::MonthFirst => DateOrder::MonthFirst,
                Order::YearFirst => DateOrder::YearFirst,
            }),
            times: flags.times.map(|order| match order {
                Clock::HoursFirst => TimeOrder::HoursFirst,
                Clock::MinutesFirst => TimeOrder::MinutesFirst,
            }),
            missing: flags.missing,
            encoding: flags.encoding,
            sheet: flags.sheet,
        }
    }
}
