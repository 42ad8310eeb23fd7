//! What a study found, gathered once for the terminal, for Markdown and for HTML.

use std::{
    fs,
    io::{self, Write},
    path::PathBuf,
};

use anyhow::{Context, Result};
use report::{Page, Svg, Table};

use crate::claim::{self, Claim};

/// Pictures in one row of a figure's own file.
const COLUMNS: usize = 3;

pub(crate) struct Output {
    folder: PathBuf,
    page: Page,
    markdown: String,
    files: Vec<(String, Vec<u8>)>,
    claims: Vec<Claim>,
}

impl Output {
    pub(crate) fn new(folder: PathBuf, title: &str) -> Self {
        let (page, markdown) = (Page::new(title), format!("# {title}\n"));
        Self { folder, page, markdown, files: Vec::new(), claims: Vec::new() }
    }

    pub(crate) fn heading(&mut self, text: &str) {
        self.page.heading(text);
        self.markdown += &format!("\n## {text}\n");
    }

    pub(crate) fn text(&mut self, text: &str) {
        self.page.text(text);
        self.markdown += &format!("\n{}\n", text.trim());
    }

    pub(crate) fn table(&mut self, table: &Table) {
        self.page.table(table);
        self.markdown += &format!("\n{}", table.markdown());
    }

    /// Shows the pictures, and saves them together as `STEM.svg`.
    pub(crate) fn figures(&mut self, stem: &str, pictures: &[Svg]) {
        if pictures.is_empty() {
            return;
        }
        let columns = if pictures.len() == 4 { 2 } else { COLUMNS };
        self.page.figures(pictures.iter().cloned());
        self.markdown += &format!("\n![{stem}]({stem}.svg)\n");
        self.file(&format!("{stem}.svg"), Svg::grid(stem, pictures, columns).to_string());
    }

    /// Saves a further file in the study's folder.
    pub(crate) fn file(&mut self, name: &str, contents: impl Into<Vec<u8>>) {
        self.files.push((name.into(), contents.into()));
    }

    /// Adds a row to the table of verdicts that ends the study.
    pub(crate) fn claim(&mut self, claim: Claim) {
        self.claims.push(claim);
    }

    /// Writes the folder, prints the Markdown, and gives the claims back.
    pub(crate) fn finish(mut self) -> Result<Vec<Claim>> {
        if !self.claims.is_empty() {
            self.heading("Verdicts");
            self.text(claim::VERDICT_RULE);
            self.table(&claim::table(&self.claims));
        }
        self.file("report.md", self.markdown.clone());
        self.file("report.html", self.page.html());
        let write_all = || {
            fs::create_dir_all(&self.folder)?;
            self.files
                .iter()
                .try_for_each(|(name, bytes)| atomic_file::write(&self.folder.join(name), bytes))
        };
        write_all().with_context(|| format!("cannot write to {}", self.folder.display()))?;
        writeln!(io::stdout(), "{}", self.markdown)?;
        eprintln!("Report: {}", self.folder.join("report.html").display());
        Ok(self.claims)
    }
}
