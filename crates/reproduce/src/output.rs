//! What a study found, gathered once for the terminal, for Markdown and for HTML.

use std::{
    fs,
    io::{self, Write},
    path::PathBuf,
};

use analysis::Estimate;
use anyhow::{Context, Result};
use report::{Page, Svg, Table};

use crate::claim::{Rule, VERDICT_RULE, interval};

/// Pictures in one row of a figure's own file.
const COLUMNS: usize = 3;

/// A row of the table of verdicts.
pub(crate) type Verdict = [String; 5];

pub(crate) struct Output {
    folder: PathBuf,
    page: Page,
    markdown: String,
    files: Vec<(String, Vec<u8>)>,
    pub(crate) verdicts: Vec<Verdict>,
}

impl Output {
    pub(crate) fn new(folder: PathBuf, title: &str) -> Self {
        let (page, markdown) = (Page::new(title), format!("# {title}\n"));
        Self { folder, page, markdown, files: Vec::new(), verdicts: Vec::new() }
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

    /// Judges a claim by a statistic's estimate, in the table of verdicts that ends the study.
    pub(crate) fn claim(
        &mut self,
        claim: &str,
        statistic: &str,
        found: Option<Estimate>,
        rule: Rule,
    ) {
        let row = [claim, statistic, &interval(found), &rule.to_string(), rule.verdict(found)];
        self.verdicts.push(row.map(String::from));
    }

    /// Writes the folder, prints the Markdown, and gives the verdicts back.
    pub(crate) fn finish(mut self) -> Result<Vec<Verdict>> {
        if !self.verdicts.is_empty() {
            let mut table = Table::new(["Claim", "Statistic", "Value [95%]", "Rule", "Verdict"]);
            self.verdicts.iter().for_each(|row| _ = table.row(row));
            self.heading("Verdicts");
            self.text(VERDICT_RULE);
            self.table(&table);
        }
        self.file("report.md", self.markdown.clone());
        self.file("report.html", self.page.html());
        let failure = || format!("cannot write to {}", self.folder.display());
        fs::create_dir_all(&self.folder).with_context(failure)?;
        for (name, bytes) in &self.files {
            atomic_file::write(&self.folder.join(name), bytes).with_context(failure)?;
        }
        writeln!(io::stdout(), "{}", self.markdown)?;
        eprintln!("Report: {}", self.folder.join("report.html").display());
        Ok(self.verdicts)
    }
}
