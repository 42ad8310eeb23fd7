//! Which search a key belongs to. In a file, the keys of the search stand beside all others.

use std::{collections::BTreeMap, sync::LazyLock};

use ann_graph::{Goal, Spec};
use ne0::{Config, Search, migrate::RETIRED_KEYS};

use super::{
    layer::{Layer, keys},
    to_table,
};
use crate::Error;

/// Each search's name, with the dotted keys of its own settings.
static OWN_KEYS: LazyLock<[(&str, Vec<String>); 3]> = LazyLock::new(|| {
    adaptive(&Spec::new(1, 1, Goal::Minimise)).map(|Config { mut search, .. }| {
        // A key that is not set would not be listed.
        if let Search::Guided(guided) = &mut search {
            guided.max_inputs = Some(1);
        }
        let mut table = to_table(&search).unwrap_or_default();
        table.remove("search");
        (search.name(), keys(&table))
    })
});

/// The top-level keys that all searches have.
pub(super) static SHARED_KEYS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let table = to_table(&Config::paper(&Spec::new(1, 1, Goal::Minimise))).unwrap_or_default();
    table.keys().filter(|key| owners(key).is_empty()).cloned().collect()
});

/// The adaptive preset with each search.
pub(super) fn adaptive(spec: &Spec) -> [Config; 3] {
    [
        Config::adaptive_by(Search::Tournament, spec),
        Config::adaptive_by(Search::Guided, spec),
        Config::adaptive_by(Search::Covariance, spec),
    ]
}

pub(super) fn all_keys() -> impl Iterator<Item = String> {
    OWN_KEYS.iter().flat_map(|(_, keys)| keys.clone())
}

/// The names of the searches that have this key.
fn owners(key: &str) -> Vec<&'static str> {
    OWN_KEYS.iter().filter(|(_, keys)| keys.iter().any(|it| it == key)).map(|it| it.0).collect()
}

/// Refuses the keys that only other searches have, and names one of each such search.
pub(super) fn check(layer: &Layer, search: &Search) -> Result<(), Error> {
    let (mut foreign, name) = (BTreeMap::new(), search.name());
    // A table comes before its keys, so the last one is the most precise.
    for key in keys(&layer.table) {
        if RETIRED_KEYS.contains(&key.as_str()) {
            return Err(layer.fault(&key, format!("ne0 no longer has `{key}`; leave it out")));
        }
        let owners = owners(&key);
        if !owners.is_empty() && !owners.contains(&name) {
            foreign.insert(owners.join(" or "), key);
        }
    }
    let Some(key) = foreign.values().next() else { return Ok(()) };
    let belongs = |(owners, key)| format!("`{key}` belongs to the {owners} search");
    let problem = format!(
        "{}, but this run has the {name} search. The setting `search` chooses another",
        Vec::from_iter(foreign.iter().map(belongs)).join(" and ")
    );
    Err(layer.fault(key, problem))
}
