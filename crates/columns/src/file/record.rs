//! Many cells in one allocation.

/// A list of texts: a row of a file, or a column.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cells {
    text: String,
    /// The limit on a table's text keeps these within 32 bits.
    ends: Vec<u32>,
}

impl Cells {
    /// Adds a cell without its padding.
    pub(crate) fn push(&mut self, cell: &str) {
        let is_padding =
            |c: char| !c.is_ascii_graphic() && (c.is_whitespace() || c == '\0' || c == '\u{feff}');
        self.text += cell.trim_matches(is_padding);
        self.ends.push(self.text.len() as u32);
    }

    /// With room for this many cells of a usual length.
    pub(super) fn with_capacity(cells: usize) -> Self {
        Self { text: String::with_capacity(8 * cells), ends: Vec::with_capacity(cells) }
    }

    /// A cell past the end is empty.
    #[inline]
    pub fn get(&self, index: usize) -> &str {
        let Some(&end) = self.ends.get(index) else { return "" };
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start as usize..end as usize]
    }

    /// All the cells in order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator {
        (0..self.len()).map(|index| self.get(index))
    }

    pub(crate) fn filled(&self) -> impl Iterator<Item = &str> {
        self.iter().filter(|cell| !cell.is_empty())
    }

    /// The number of cells up to the last that holds anything.
    pub(crate) fn extent(&self) -> usize {
        self.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    pub(crate) fn bytes(&self) -> usize {
        self.text.len()
    }
}

impl<S: AsRef<str>> FromIterator<S> for Cells {
    fn from_iter<I: IntoIterator<Item = S>>(texts: I) -> Self {
        let mut cells = Self::default();
        texts.into_iter().for_each(|text| cells.push(text.as_ref()));
        cells
    }
}

/// The signs that a line was not written in full.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Cut {
    #[default]
    No,
    /// It ends the file without a line end, or follows NUL bytes.
    Possible,
    /// It follows the start of another line, which broke off in NUL bytes and was dropped.
    After,
    /// It ends the file in NUL bytes, or within quotes.
    Certain,
}

/// A row of a file that holds something.
#[derive(Clone, Debug, Default)]
pub struct Record {
    /// Where it starts, counted from 1.
    pub line: u64,
    /// How many rows of empty cells come before it.
    pub empty_rows_before: u64,
    /// How many blank lines of text come before it.
    pub(super) blank_lines_before: u64,
    pub(super) cut: Cut,
    /// Its cells.
    pub cells: Cells,
}
