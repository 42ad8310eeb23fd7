//! Which search a key belongs to. In a file, the keys of the search stand beside all others.

use std::sync::LazyLock;

use ann_graph::{Goal, Spec};
use ne0::{Config, Search};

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

/// Refuses a key that only other searches have.
pub(super) fn check(layer: &Layer, search: &Search) -> Result<(), Error> {
    let is_foreign =
        |key: &String| !owners(key).is_empty() && !owners(key).contains(&search.name());
    // A table comes before its keys, so the last one is the most precise.
    let Some(key) = keys(&layer.table).into_iter().rfind(is_foreign) else { return Ok(()) };
    let (owners, name) = (owners(&key).join(" or "), search.name());
    let problem = format!(
        "`{key}` belongs to the {owners} search, and this run has the {name} search. Leave it \
         out, or choose a search with the setting `search`"
    );
    Err(layer.fault(&key, problem))
}
