//! The Proben1 files that exist, and their checksums.

use anyhow::{Context, Result};

/// The six problems of the paper's Table 5, and thyroid1, which its figures add.
pub(crate) const PAPER: [&str; 7] =
    ["cancer1", "card1", "diabetes1", "glass1", "heart1", "horse1", "thyroid1"];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry<'a> {
    /// Below the source and below the data folder alike, such as `heart/hearta1.dt`.
    pub(crate) path: &'a str,
    pub(crate) sha256: &'a str,
}

impl<'a> Entry<'a> {
    pub(crate) fn name(self) -> &'a str {
        self.path.rsplit('/').next().unwrap_or(self.path).trim_end_matches(".dt")
    }
}

fn entries() -> impl Iterator<Item = Entry<'static>> {
    parse(include_str!("../../datasets/proben1.sha256"))
}

/// Reads lines as `sha256sum` writes them.
pub(crate) fn parse(checksums: &str) -> impl Iterator<Item = Entry<'_>> {
    checksums
        .lines()
        .filter_map(|line| line.split_once("  "))
        .map(|(sha256, path)| Entry { path, sha256 })
}

pub(crate) fn first_permutations() -> Vec<Entry<'static>> {
    entries().filter(|entry| entry.name().ends_with('1')).collect()
}

pub(crate) fn named(names: &[impl AsRef<str>]) -> Result<Vec<Entry<'static>>> {
    let find = |name: &str| {
        entries().find(|entry| entry.name().eq_ignore_ascii_case(name)).with_context(|| {
            let known: Vec<_> = first_permutations().into_iter().map(Entry::name).collect();
            format!("Proben1 has no `{name}`. It has {}, and each with 2 and 3", known.join(", "))
        })
    };
    names.iter().map(|name| find(name.as_ref())).collect()
}

/// The problems among these words.
pub(crate) fn among(words: &[String]) -> Vec<Entry<'static>> {
    entries().filter(|entry| words.iter().any(|w| w.eq_ignore_ascii_case(entry.name()))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manifest_has_three_permutations_of_fifteen_problems() {
        assert_eq!(entries().filter(|entry| entry.sha256.len() == 64).count(), 45);
        assert_eq!(first_permutations().len(), 15);
        assert_eq!(named(&PAPER).unwrap().len(), 7);
    }

    #[test]
    fn a_name_finds_its_file_and_a_wrong_one_lists_the_choices() {
        assert_eq!(named(&["Heartac2"]).unwrap()[0].path, "heart/heartac2.dt");
        assert!(named(&["cancer4"]).unwrap_err().to_string().contains("cancer1, card1"));
    }
}
