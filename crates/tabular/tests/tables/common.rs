//! A small table with a column of every kind, and short ways to read one.

use std::{fs, path::PathBuf};

use model::{InputType, Model};
use tabular::{Error, Extras, Prepared, Roles, Shares, Spelling, Table};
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
    Roles { targets: vec![name.into()], ..Roles::default() }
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

/// A header and 120 rows, each made from its index.
pub(crate) fn table(header: &str, row: impl Fn(usize) -> String) -> String {
    (0..120).fold(format!("{header}\n"), |text, index| text + &row(index) + "\n")
}

/// The numbers from 0 to 119 in no order, one for each row of [`table`].
pub(crate) fn mixed(index: usize) -> usize {
    index * 49 % 120
}

/// The linear model of a table, after a trip through its file.
pub(crate) fn fit(content: impl AsRef<[u8]>, name: &str) -> Model {
    let model = prepare(content, name).unwrap().linear().unwrap();
    Model::from_json(model.to_json().as_bytes()).unwrap()
}

/// A model of one input `x`, from a file with tabs.
pub(crate) fn from_cells(cell: impl Fn(usize) -> String) -> Model {
    fit(table("x\ty", |i| format!("{}\t{i}", cell(i))), "y")
}

/// The first column that `predict` writes, and its notes.
pub(crate) fn predictions(
    model: &Model,
    content: impl AsRef<[u8]>,
) -> Result<(Vec<String>, String), Error> {
    let mut out = Vec::new();
    let notes = tabular::predict(
        model,
        &save(content).path,
        &Spelling::default(),
        &Extras::default(),
        &mut out,
    )?;
    let first = |line: &str| line.split(',').next().unwrap().to_owned();
    let notes: Vec<_> = notes.into_iter().map(|note| note.text).collect();
    Ok((str::from_utf8(&out).unwrap().lines().skip(1).map(first).collect(), notes.join(" ")))
}

/// Checks that a file is read as these values, by giving them to the model directly.
#[track_caller]
pub(crate) fn assert_reads(model: &Model, content: impl AsRef<[u8]>, rows: &[&[f64]]) {
    let direct = |row: &&[f64]| format!("{:?}", model.predictor().predict(row).unwrap().values[0]);
    let (found, text) = (predictions(model, &content), String::from_utf8_lossy(content.as_ref()));
    let found = found.unwrap_or_else(|error| panic!("{text}: {error}")).0;
    assert_eq!(found, Vec::from_iter(rows.iter().map(direct)), "{text}");
}

#[track_caller]
pub(crate) fn assert_refuses(model: &Model, content: impl AsRef<[u8]>, cause: &str) {
    let message = predictions(model, content).unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
}

/// The categories of the first input.
pub(crate) fn categories(model: &Model) -> Vec<&str> {
    let InputType::Categories(all) = &model.coding().inputs[0].kind else {
        panic!("no categories")
    };
    all.iter().map(|category| &category.label[..]).collect()
}
