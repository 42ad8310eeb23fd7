//! A small table with a column of every kind, and short ways to read one.

use std::{fs, path::PathBuf};

use tabular::{Error, Prepared, Roles, Shares, Spelling, Table};
use tempfile::TempDir;

/// The text of `fixtures/eggs.xlsx`.
pub(crate) fn eggs() -> String {
    let mut text = "id,Größe (mm),mass,laid,nest,site,hatched\n".to_owned();
    for i in 0..60 {
        let size = f64::from(300 + i * 37 % 101) / 10.0;
        let mass = if i % 9 == 4 { "NA".to_owned() } else { (900 + i * 53 % 211).to_string() };
        let nest = ["forêt", "prairie", "falaise"][i as usize % 3];
        let hatched = if size > 35.0 { "yes" } else { "no" };
        let (id, month, day) = (i + 1, 1 + i % 4, 1 + i * 11 % 28);
        text += &format!("{id},{size},{mass},2024-{month:02}-{day:02},{nest},north,{hatched}\n");
    }
    text
}

/// A file that lasts as long as this value.
pub(crate) struct Saved {
    pub(crate) path: PathBuf,
    _folder: TempDir,
}

pub(crate) fn save(content: impl AsRef<[u8]>) -> Saved {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.csv");
    fs::write(&path, content).unwrap();
    Saved { path, _folder: folder }
}

pub(crate) fn target(name: &str) -> Roles {
    Roles { target: name.into(), ..Roles::default() }
}

pub(crate) fn read(content: impl AsRef<[u8]>, roles: &Roles) -> Result<Table, Error> {
    Table::read(&save(content).path, &Spelling::default(), roles)
}

pub(crate) fn prepare(content: impl AsRef<[u8]>, name: &str) -> Result<Prepared, Error> {
    Prepared::new(&read(content, &target(name))?, Shares::default(), 1)
}

/// The table with one column's data cells rewritten.
pub(crate) fn respell(text: &str, column: usize, change: impl Fn(&str) -> String) -> String {
    let line = |(number, line): (usize, &str)| {
        let mut cells: Vec<String> = line.split(',').map(String::from).collect();
        if number > 0 {
            cells[column] = change(&cells[column]);
        }
        cells.join(",") + "\n"
    };
    text.lines().enumerate().map(line).collect()
}
