//! The history and the lineage as tables, for `history.csv`, `lineage.csv` and Python.

use ne0::Generation;

use crate::Record;

/// The version of both files, given in their last column.
const FORMAT: u32 = 1;

/// Named columns of equal length.
#[derive(Clone, Debug, PartialEq)]
pub struct Log(pub Vec<(String, Cells)>);

/// One column of a [`Log`]. NaN stands for no value.
#[derive(Clone, Debug, PartialEq)]
pub enum Cells {
    /// Whole numbers.
    Counts(Vec<u64>),
    /// Numbers in double precision.
    Doubles(Vec<f64>),
    /// Numbers in single precision.
    Singles(Vec<f32>),
    /// Names of operators.
    Names(Vec<String>),
    /// Yes or no.
    Flags(Vec<bool>),
}

impl Record {
    /// A row for each generation.
    pub fn history(&self) -> Log {
        let rows = &self.outcome.history;
        let counts = |of: fn(&Generation) -> u64| Cells::Counts(rows.iter().map(of).collect());
        let doubles = |of: fn(&Generation) -> f64| Cells::Doubles(rows.iter().map(of).collect());
        let mut log = Log::of([
            ("generation", counts(|row| row.generation)),
            ("evaluations", counts(|row| row.evaluations)),
            ("best", doubles(|row| row.best)),
            ("validation", doubles(|row| row.validation.unwrap_or(f64::NAN))),
            ("leader", doubles(|row| row.leader)),
            ("mean", doubles(|row| row.mean)),
            ("nodes", doubles(|row| row.nodes)),
            ("edges", doubles(|row| row.edges)),
            ("live_nodes", doubles(|row| row.live_nodes)),
            ("live_edges", doubles(|row| row.live_edges)),
        ]);
        if self.outcome.steps.is_some() {
            log.0.push(("steps".into(), counts(|row| row.steps)));
        }
        if rows.iter().any(|row| !row.odds.is_empty()) {
            for (index, operator) in self.outcome.tallies.operators().iter().enumerate() {
                let odds = rows.iter().map(|row| row.odds.get(index).copied().unwrap_or(f32::NAN));
                log.0.push((format!("odds_{operator}"), Cells::Singles(odds.collect())));
            }
        }
        log
    }

    /// A row for each mutation from an initial network to the winner.
    pub fn lineage(&self) -> Log {
        let rows = || self.outcome.lineage.iter();
        Log::of([
            ("generation", Cells::Counts(rows().map(|row| row.generation).collect())),
            // Not its label, since a spreadsheet would take "+Node" for a formula.
            ("operator", Cells::Names(rows().map(|row| row.operator.to_string()).collect())),
            ("change", Cells::Doubles(rows().map(|row| row.change).collect())),
            ("live", Cells::Flags(rows().map(|row| row.live).collect())),
        ])
    }
}

impl Log {
    fn of<const N: usize>(columns: [(&str, Cells); N]) -> Self {
        Self(columns.map(|(name, cells)| (name.to_owned(), cells)).into())
    }

    /// Cells hold only numbers and operators' names, so nothing is quoted.
    pub(crate) fn to_csv(&self) -> String {
        let mut csv: String = self.0.iter().map(|(name, _)| format!("{name},")).collect();
        csv += "format\n";
        let row = |index| self.0.iter().map(|(_, cells)| Some(cells.text(index)? + ",")).collect();
        csv.extend((0..).map_while(row).map(|row: String| format!("{row}{FORMAT}\n")));
        csv
    }
}

impl Cells {
    fn text(&self, index: usize) -> Option<String> {
        let if_finite = |is_finite, text| if is_finite { text } else { String::new() };
        match self {
            Self::Counts(cells) => cells.get(index).map(u64::to_string),
            Self::Doubles(cells) => {
                cells.get(index).map(|x| if_finite(x.is_finite(), x.to_string()))
            }
            Self::Singles(cells) => {
                cells.get(index).map(|x| if_finite(x.is_finite(), x.to_string()))
            }
            Self::Names(cells) => cells.get(index).cloned(),
            Self::Flags(cells) => cells.get(index).map(bool::to_string),
        }
    }
}
