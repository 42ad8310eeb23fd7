//! A folder of recordings, which may have a subfolder for each class.

use std::{
    fs,
    path::{Path, PathBuf},
};

use crate::{Error, limits};

/// Those of the files that hold tables. Other files, such as pictures, are passed over.
const EXTENSIONS: [&str; 8] = ["csv", "tsv", "tab", "txt", "dat", "log", "xlsx", "ts"];
const DEEPEST: usize = 8;

/// A file in a folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Where it is.
    pub path: PathBuf,
    /// The name of the folder's own subfolder that it is in, if any.
    pub class: Option<String>,
    /// Whether its name is that of a table.
    pub is_table: bool,
}

/// The files in a folder and below it in the order of their names, without hidden ones. A file is its own list.
pub fn entries(path: &Path) -> Result<Vec<Entry>, Error> {
    let mut found = Vec::new();
    if path.is_dir() {
        walk(path, None, 0, &mut found)?;
    } else {
        found.push(Entry { path: path.into(), class: None, is_table: true });
    }
    Ok(found)
}

fn walk(
    folder: &Path,
    class: Option<&str>,
    depth: usize,
    found: &mut Vec<Entry>,
) -> Result<(), Error> {
    let paths = fs::read_dir(folder).and_then(|all| all.map(|it| Ok(it?.path())).collect());
    let mut paths: Vec<PathBuf> = paths.map_err(|it| Error::Read(it.into()).in_file(folder))?;
    paths.sort();
    for path in paths {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        if name.starts_with(['.', '~']) || name == "__MACOSX" {
            continue;
        } else if !path.is_dir() {
            let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
            let is_table = EXTENSIONS.contains(&&extension[..]) && path.is_file();
            found.push(Entry { path, class: class.map(String::from), is_table });
            limits::FILES.check(found.len())?;
        } else if depth < DEEPEST {
            walk(&path, class.or(Some(&name)), depth + 1, found)?;
        } else {
            return Err(Error::TooDeep(DEEPEST).in_file(&path));
        }
    }
    Ok(())
}
