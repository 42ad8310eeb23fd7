//! Runs of one task that differ in their settings, which a mean over all would blur.

use std::collections::BTreeMap;

use crate::{Error, Record, Source, settings::by_key};

/// The most settings that a variant's name lists, and the most characters of each.
const NAMED: usize = 4;
const LONGEST: usize = 60;

/// The runs in groups of equal settings, each named by what sets it apart.
pub(super) fn of(records: &[Record]) -> Result<Vec<(String, Vec<Record>)>, Error> {
    let mut groups: Vec<(BTreeMap<String, String>, Vec<Record>)> = Vec::new();
    for record in records {
        let own = settings(record)?;
        match groups.iter_mut().find(|(settings, _)| *settings == own) {
            Some((_, runs)) => runs.push(record.clone()),
            None => groups.push((own, vec![record.clone()])),
        }
    }
    let name = |index: usize| {
        let own = &groups[index].0;
        let mut apart = Vec::from_iter(
            own.iter().filter(|&(key, value)| groups.iter().any(|it| it.0.get(key) != Some(value))),
        );
        // These bring many other settings with them.
        apart.sort_by_key(|(key, _)| !["preset", "search"].contains(&key.as_str()));
        let listed = apart
            .iter()
            .take(NAMED)
            .map(|(key, value)| format!("{key} = {value}").chars().take(LONGEST).collect());
        let listed: Vec<String> = listed.chain((apart.len() > NAMED).then(|| "…".into())).collect();
        format!(
            "{}: {}",
            index + 1,
            if listed.is_empty() { "none of those set".into() } else { listed.join(", ") }
        )
    };
    let names = Vec::from_iter((0..groups.len()).map(name));
    Ok(names.into_iter().zip(groups).map(|(name, (_, runs))| (name, runs)).collect())
}

/// Every setting by its dotted key, with what was said about a table or a log.
fn settings(record: &Record) -> Result<BTreeMap<String, String>, Error> {
    let mut all = by_key(&record.settings)?;
    let (roles, others, shares) = match &record.description.source {
        Source::Table(it) => (&it.roles, by_key(&it.modelling)?, it.shares),
        Source::Log(it) => (&it.roles, by_key(&it.timing)?, it.shares),
        _ => return Ok(all),
    };
    all.extend(by_key(roles)?.into_iter().chain(others));
    all.extend(by_key(&shares)?.into_iter().map(|(key, it)| (key + " share", it)));
    Ok(all)
}
