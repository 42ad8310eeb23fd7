//! A study's file: finding it, reading it, and handing it to its kind.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, de::DeserializeOwned};
use toml::Table;

use crate::{
    comparison,
    experience::Experience,
    figures::Figures,
    lab::Lab,
    operators::{General, Operators, Searches},
    output::{Output, Verdict},
    plan::Plan,
    transfer::Transfer,
};

const FOLDER: &str = "experiments";
const ALL: &str = "all";

pub(crate) struct Study {
    name: String,
    pub(crate) title: String,
    about: String,
    design: Design,
}

type Run = dyn Fn(&Lab, &mut Output) -> Result<()>;

enum Design {
    /// A kind, with the keys that it has read.
    Single(Box<Run>),
    /// The names of other studies, whose claims it joins.
    Collection(Vec<String>),
}

/// The keys that every study has, and the others.
#[derive(Deserialize)]
struct File {
    kind: String,
    title: String,
    #[serde(default)]
    about: String,
    #[serde(default)]
    quick: Table,
    #[serde(flatten)]
    rest: Table,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Collection {
    studies: Vec<String>,
}

impl Study {
    /// Reads a study by its name or its path. With `quick`, its `[quick]` table overrides the rest.
    pub(crate) fn load(name: &str, quick: bool) -> Result<Self> {
        if name == ALL {
            let mut members = Vec::new();
            for name in names()? {
                if !matches!(Self::load(&name, quick)?.design, Design::Collection(_)) {
                    members.push(name);
                }
            }
            let (title, design) = ("Every study's claims".into(), Design::Collection(members));
            return Ok(Self { name: ALL.into(), title, about: String::new(), design });
        }
        let path = locate(name)?;
        Self::read(&path, quick).with_context(|| format!("in {}", path.display()))
    }

    fn read(path: &Path, quick: bool) -> Result<Self> {
        let file: File = toml::from_str(&fs::read_to_string(path)?)?;
        let keys = if quick { runner::merged(&file.rest, &file.quick) } else { file.rest };
        let design = match &file.kind[..] {
            "comparison" => single(keys, comparison::run)?,
            "figures" => with_plan(keys, "figures", Figures::run)?,
            "transfer" => with_plan(keys, "transfer", Transfer::run)?,
            "experience" => with_plan(keys, "experience", Experience::run)?,
            "operators" => with_searches(keys, Operators::run)?,
            "general-operators" => with_searches(keys, General::run)?,
            "collection" => Design::Collection(keys.try_into::<Collection>()?.studies),
            other => bail!(
                "there is no kind `{other}`; a study of your own is most likely a `comparison`"
            ),
        };
        Ok(Self { name: stem(path), title: file.title, about: file.about, design })
    }

    /// Runs the study, writes its folder, and gives its verdicts.
    pub(crate) fn run(&self, lab: &Lab) -> Result<Vec<Verdict>> {
        let mut out = Output::new(lab.folder(&self.name), &self.title);
        if !self.about.is_empty() {
            out.text(&self.about);
        }
        if lab.quick {
            out.text("These are quick runs, far too small to measure anything.");
        }
        match &self.design {
            Design::Single(run) => run(lab, &mut out),
            Design::Collection(names) => collect_claims(names, lab, &mut out),
        }
        .with_context(|| format!("in the study {}", self.name))?;
        out.finish()
    }
}

fn collect_claims(names: &[String], lab: &Lab, out: &mut Output) -> Result<()> {
    let members = names.iter().map(|name| Study::load(name, lab.quick));
    let members = members.collect::<Result<Vec<_>>>()?;
    if let Some(nested) = members.iter().find(|it| matches!(it.design, Design::Collection(_))) {
        bail!("a collection cannot hold the collection {}", nested.name);
    }
    for member in members {
        out.verdicts.extend(member.run(lab)?);
    }
    Ok(())
}

fn single<T: DeserializeOwned + 'static>(
    keys: Table,
    run: impl Fn(&T, &Lab, &mut Output) -> Result<()> + 'static,
) -> Result<Design> {
    let keys = keys.try_into()?;
    Ok(Design::Single(Box::new(move |lab, out| run(&keys, lab, out))))
}

/// A kind whose own keys lie in a table named after it, beside a plan.
fn with_plan<T: DeserializeOwned + 'static>(
    mut keys: Table,
    name: &str,
    run: fn(&T, &Plan, &Lab, &mut Output) -> Result<()>,
) -> Result<Design> {
    let own = keys.remove(name).with_context(|| format!("the table [{name}] is missing"))?;
    let own = own.try_into().with_context(|| format!("in [{name}]"))?;
    single(keys, move |plan, lab, out| run(&own, plan, lab, out))
}

/// A kind whose own keys lie among those of the searches for formulas.
fn with_searches<T: DeserializeOwned + 'static>(
    keys: Table,
    run: fn(&T, &Searches, &Lab, &mut Output) -> Result<()>,
) -> Result<Design> {
    let searches: Searches = keys.try_into()?;
    single(searches.other_keys.clone(), move |own, lab, out| run(own, &searches, lab, out))
}

/// The studies in `experiments/`, in alphabetical order.
pub(crate) fn names() -> Result<Vec<String>> {
    let entries = fs::read_dir(FOLDER).with_context(|| format!("cannot read {FOLDER}/"))?;
    let files = entries.flatten().map(|entry| entry.path());
    let studies = files.filter(|path| path.extension().is_some_and(|ending| ending == "toml"));
    let mut names: Vec<String> = studies.map(|path| stem(&path)).collect();
    names.sort();
    Ok(names)
}

fn locate(name: &str) -> Result<PathBuf> {
    let places = [name.into(), Path::new(FOLDER).join(format!("{name}.toml"))];
    places.into_iter().find(|path| path.is_file()).with_context(|| {
        let known = names().unwrap_or_default().join(", ");
        format!("`{name}` is neither a file nor one of the studies: {known}, {ALL}")
    })
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
