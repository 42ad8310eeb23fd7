//! A table of text for a page, for a terminal or for Markdown.

use crate::text::escape;

/// Text under a header, built by rows or by columns.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    header: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Table {
    /// A table with these columns and no rows.
    pub fn new<S: ToString>(header: impl IntoIterator<Item = S>) -> Self {
        Self { header: header.into_iter().map(|cell| cell.to_string()).collect(), rows: vec![] }
    }

    /// Adds a row, which is padded or cut to the header's length.
    pub fn row<S: ToString>(&mut self, cells: impl IntoIterator<Item = S>) -> &mut Self {
        let mut row: Vec<String> = cells.into_iter().map(|cell| cell.to_string()).collect();
        row.resize(self.header.len(), String::new());
        self.rows.push(row);
        self
    }

    /// Adds a column on the right. The first gives the number of rows, and later ones are padded or
    /// cut to that.
    pub fn column<S: ToString>(&mut self, heading: &str, cells: impl IntoIterator<Item = S>) {
        let mut cells = cells.into_iter().map(|cell| cell.to_string());
        if self.header.is_empty() {
            self.rows = cells.map(|cell| vec![cell]).collect();
        } else {
            self.rows.iter_mut().for_each(|row| row.push(cells.next().unwrap_or_default()));
        }
        self.header.push(heading.into());
    }

    /// The table in Markdown, with aligned columns so that it reads well in a terminal too.
    pub fn markdown(&self) -> String {
        let plain = |cell: &String| cell.replace('|', "\\|").replace(['\n', '\r'], " ");
        let mut lines: Vec<Vec<String>> = (std::iter::once(&self.header).chain(&self.rows))
            .map(|row| row.iter().map(plain).collect())
            .collect();
        let widths: Vec<usize> = (0..self.header.len())
            .map(|column| lines.iter().map(|row| row[column].chars().count()).fold(3, usize::max))
            .collect();
        lines.insert(1, widths.iter().map(|&width| "-".repeat(width)).collect());
        let line = |row: &Vec<String>| {
            let cells = row.iter().zip(&widths).map(|(cell, &width)| {
                format!("| {cell}{} ", " ".repeat(width - cell.chars().count()))
            });
            cells.collect::<String>() + "|\n"
        };
        lines.iter().map(line).collect()
    }

    pub(crate) fn html(&self) -> String {
        let line = |tag: &str, row: &[String]| {
            let cells = row.iter().map(|cell| format!("<{tag}>{}</{tag}>", escape(cell)));
            format!("<tr>{}</tr>\n", cells.collect::<String>())
        };
        let rows: String = self.rows.iter().map(|row| line("td", row)).collect();
        format!("<div class=\"table\"><table>\n{}{rows}</table></div>", line("th", &self.header))
    }
}
