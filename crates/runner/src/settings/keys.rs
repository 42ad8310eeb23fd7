//! Whose each key is. In a file, the keys of the search stand beside all others.

use std::{collections::BTreeMap, sync::LazyLock};

use ann_graph::{Goal, Spec};
use ne0::{Config, Filters, Prior, Search, migrate::RETIRED_KEYS};

use super::{
    Preset,
    layer::{BUDGET, Layer, keys},
    to_table,
};
use crate::Error;

/// The top-level keys that are not the engine's.
const OWN: [&str; 5] = ["ne0_config", "preset", "effort", "weight_mutation", "task"];

/// Each search's name, with the dotted keys that a config has under it.
static BY_SEARCH: LazyLock<[(&str, Vec<String>); 3]> = LazyLock::new(|| {
    adaptive(&Spec::new(1, 1, Goal::Minimise)).map(|mut config| {
        // A key that is not set would not be listed.
        config.stop = Config::paper(&Spec::new(1, 1, Goal::Minimise)).stop;
        config.prior = Some(Prior::learn([]));
        if let Search::Guided(guided) = &mut config.search {
            (guided.max_inputs, guided.max_bytes) = (Some(1), Some(1));
            guided.filters = Some(Filters::default());
        }
        if let Search::Covariance(covariance) = &mut config.search {
            covariance.max_failures = Some(0.5);
        }
        (config.search.name(), keys(&to_table(&config).unwrap_or_default()))
    })
});

/// Every dotted key. The first of equals is suggested, and `generations` most likely means the budget.
pub(super) static ALL: LazyLock<Vec<String>> = LazyLock::new(|| {
    let limits = BUDGET.iter().chain(&["target"]).map(|key| format!("stop.{key}"));
    let task = keys(&to_table(&Preset::Paper.task()).unwrap_or_default());
    let engine = BY_SEARCH.iter().flat_map(|(_, keys)| keys.clone());
    let task = task.into_iter().map(|key| format!("task.{key}"));
    limits.chain(OWN.map(String::from)).chain(engine).chain(task).collect()
});

pub(super) fn is_own(key: &str) -> bool {
    OWN.contains(&key)
}

pub(super) fn is_shared(key: &str) -> bool {
    owners(key).len() == BY_SEARCH.len()
}

/// Any other key is taken for the search's, which refuses one that it does not know.
pub(super) fn is_of_search(key: &str) -> bool {
    !is_own(key) && !is_shared(key)
}

/// The adaptive preset with each search.
pub(super) fn adaptive(spec: &Spec) -> [Config; 3] {
    [
        Config::adaptive_by(Search::Tournament, spec),
        Config::adaptive_by(Search::Guided, spec),
        Config::adaptive_by(Search::Covariance, spec),
    ]
}

/// The names of the searches that have this key.
fn owners(key: &str) -> Vec<&'static str> {
    BY_SEARCH.iter().filter(|(_, keys)| keys.iter().any(|it| it == key)).map(|it| it.0).collect()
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
