//! Telling ne0's own files from everything else, by how they begin.

use std::{fs::File, io::Read, path::Path};

use model::{Format, Model};

use crate::Error;

pub(crate) const CHECKPOINT_MAGIC: &[u8; 8] = b"ne0\0ckpt";
/// Enough for the longest signature, which follows a report's title.
const HEAD_BYTES: u64 = 1 << 14;

/// What a file that ne0 writes holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileKind {
    /// `checkpoint.bin`
    Checkpoint,
    /// A run's own `config.toml`.
    Config,
    /// `history.csv`
    History,
    /// `lineage.csv`
    Lineage,
    /// `model.json`
    Model,
    /// `prior.json`
    Prior,
    /// An HTML report.
    Report,
    /// `test-predictions.csv`
    TestPredictions,
    /// An exported model.
    Export(Format),
}

impl FileKind {
    /// What messages call it.
    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Checkpoint => "checkpoint",
            Self::Config => "config",
            Self::History => "history",
            Self::Lineage => "lineage",
            Self::Model => "model",
            Self::Prior => "prior",
            Self::Report => "report",
            Self::TestPredictions => "table of test predictions",
            Self::Export(Format::Onnx) => "ONNX export",
            Self::Export(Format::C) => "C export",
            Self::Export(Format::Header) => "C header",
            Self::Export(Format::Arduino) => "Arduino export",
            Self::Export(Format::Rust) => "Rust export",
            Self::Export(Format::Text | Format::Python | Format::Spreadsheet) => "formula",
            Self::Export(Format::Dot) => "DOT export",
        }
    }

    /// Whether the file is empty, or was written as this kind by any release.
    pub(crate) fn may_replace(self, path: &Path) -> Result<bool, Error> {
        let mut head = Vec::new();
        let read = File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head));
        // A formatter may have sorted a model's keys.
        let is_model =
            || self == Self::Model && head.starts_with(b"{") && Model::load(path).is_ok();
        Ok(read.map_err(Error::io(path))? == 0 || self.begins(&head) || is_model())
    }

    fn begins(self, head: &[u8]) -> bool {
        let text = String::from_utf8_lossy(head);
        let text = text.trim_start_matches('\u{feff}').replace('\r', "");
        let has_first_key =
            |key| text.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with(key));
        let has_title = |comment| {
            let title = text.lines().next().and_then(|line| line.strip_prefix(comment));
            title.is_some_and(|it| it.starts_with(" A network of") && it.ends_with("by ne0."))
        };
        match self {
            Self::Checkpoint => head.starts_with(CHECKPOINT_MAGIC),
            Self::Config => text.starts_with("# The settings of") && text.contains("\nne0_config"),
            Self::History => text.starts_with("generation,evaluations,best,validation,leader,"),
            Self::Lineage => text.starts_with("generation,operator,change,live,"),
            Self::Model => has_first_key("\"ne0_model\""),
            Self::Prior => has_first_key("\"ne0_prior\""),
            Self::Report => report::Page::begins(&text),
            Self::TestPredictions => text.starts_with("row,line,actual"),
            // The IR version, and then the producer's name.
            Self::Export(Format::Onnx) => matches!(head, [8, _, 18, 3, b'n', b'e', b'0', ..]),
            Self::Export(Format::C | Format::Header | Format::Rust) => has_title("//"),
            Self::Export(Format::Text | Format::Python) => has_title("#"),
            Self::Export(Format::Arduino) => has_title("//") || has_title("#"),
            // A cell has no room for a title.
            Self::Export(Format::Spreadsheet) => {
                text.starts_with('=')
                    && (text.contains("\"ne0: ") || text.contains("LOWER(TRIM("))
                    && text.lines().count() == 1
            }
            Self::Export(Format::Dot) => text.starts_with("digraph network {\n  rankdir=LR;\n  n"),
        }
    }
}
