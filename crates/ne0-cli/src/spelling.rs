//! The flags that say how a table is written.

use clap::Args;
use tabular::{DateOrder, Decimal, Spelling, TimeOrder};

use crate::options::one_of;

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
    #[arg(long, value_name = "MARK", value_parser = one_of::<Decimal>(&["point", "comma"]))]
    decimal: Option<Decimal>,
    /// The order that decides what 01/02/2024 is
    #[arg(long, value_name = "ORDER")]
    #[arg(value_parser = one_of::<DateOrder>(&["day-first", "month-first", "year-first"]))]
    dates: Option<DateOrder>,
    /// The order that decides what 12:30 is
    #[arg(long, value_name = "ORDER")]
    #[arg(value_parser = one_of::<TimeOrder>(&["hours-first", "minutes-first"]))]
    times: Option<TimeOrder>,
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

impl From<SpellingFlags> for Spelling {
    fn from(flags: SpellingFlags) -> Self {
        let SpellingFlags { header, no_header, decimal, dates, times, missing, encoding, sheet } =
            flags;
        let header = (header || no_header).then_some(header);
        Self { header, decimal, dates, times, missing, encoding, sheet }
    }
}
