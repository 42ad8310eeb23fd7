//! A study's file: finding it, reading it, and handing it to its kind.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, de::DeserializeOwned};
use toml::Table;

use crate::{
    claim::Claim,
    comparison,
    experience::Experience,
    figures::Figures,
    lab::Lab,
    odds::Odds,
    operators::{General, Operators},
    output::Output,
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

enum Design {
    Comparison(Plan),
    Figures(Plan, Figures),
    Transfer(Plan, Transfer),
    Experience(Plan, Experience),
    Operators(Box<Operators>),
    General(Box<General>),
    Odds(Odds),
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
            "comparison" => Design::Comparison(keys.try_into()?),
            "figures" => with_plan(keys, "figures", Design::Figures)?,
            "transfer" => with_plan(keys, "transfer", Design::Transfer)?,
            "experience" => with_plan(keys, "experience", Design::Experience)?,
            "operators" => Design::Operators(keys.try_into()?),
            "general-operators" => Design::General(keys.try_into()?),
            "odds" => Design::Odds(keys.try_into()?),
            "collection" => Design::Collection(keys.try_into::<Collection>()?.studies),
            other => bail!(
                "there is no kind `{other}`; a study of your own is most likely a `comparison`"
            ),
        };
        Ok(Self { name: stem(path), title: file.title, about: file.about, design })
    }

    /// Runs the study, writes its folder, and gives its claims.
    pub(crate) fn run(&self, lab: &Lab) -> Result<Vec<Claim>> {
        let members = self.run_members(lab)?;
        let mut out = Output::new(lab.folder(&self.name), &self.title);
        if !self.about.is_empty() {
            out.text(&self.about);
        }
        if lab.is_quick() {
            out.text("These are quick runs, far too small to measure anything.");
        }
        match &self.design {
            Design::Comparison(plan) => comparison::run(plan, lab, &mut out),
            Design::Figures(plan, figures) => figures.run(plan, lab, &mut out),
            Design::Transfer(plan, transfer) => transfer.run(plan, lab, &mut out),
            Design::Experience(plan, experience) => experience.run(plan, lab, &mut out),
            Design::Operators(operators) => operators.run(lab, &mut out),
            Design::Odds(odds) => odds.run(lab, &mut out),
            Design::General(general) => general.run(lab, &mut out),
            Design::Collection(_) => {
                members.into_iter().for_each(|claim| out.claim(claim));
                Ok(())
            }
        }
        .with_context(|| format!("in the study {}", self.name))?;
        out.finish()
    }

    fn run_members(&self, lab: &Lab) -> Result<Vec<Claim>> {
        let Design::Collection(names) = &self.design else { return Ok(Vec::new()) };
        let mut members = Vec::new();
        for name in names {
            let member = Self::load(name, lab.is_quick())?;
            let nested = matches!(member.design, Design::Collection(_));
            ensure!(!nested, "the collection {} cannot hold the collection {name}", self.name);
            members.push(member);
        }
        let claims: Result<Vec<_>> = members.iter().map(|member| member.run(lab)).collect();
        Ok(claims?.into_iter().flatten().collect())
    }
}

/// A kind whose own keys lie in a table named after it, beside a plan.
fn with_plan<T: DeserializeOwned>(
    mut keys: Table,
    name: &str,
    design: fn(Plan, T) -> Design,
) -> Result<Design> {
    let own = keys.remove(name).with_context(|| format!("the table [{name}] is missing"))?;
    Ok(design(keys.try_into()?, own.try_into().with_context(|| format!("in [{name}]"))?))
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
