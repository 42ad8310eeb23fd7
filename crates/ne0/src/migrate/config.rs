//! Settings of formats 1 and 2, which held the keys of every search whichever was in use.

use toml::{Table, Value};

/// The dotted keys that no search takes any more.
pub const RETIRED_KEYS: [&str; 3] = ["weights_first", "penalty.relief", "choice.learned"];
const RETIRED_OPERATORS: [&str; 2] = ["scale", "follow"];

/// The dotted keys that some search no longer takes, each with those that still do.
const KEYS: [(&[&str], &[&str]); 5] = [
    (&RETIRED_KEYS, &[]),
    (&["training", "max_inputs"], &["guided"]),
    (&["covariance"], &["covariance"]),
    (
        &["cycles", "self_loops", "watch_for_noise", "final_race", "founders", "restart", "noise"],
        &["tournament", "covariance"],
    ),
    (
        &[
            "tournament",
            "elites",
            "distinct",
            "prune",
            "weight_range",
            "first_step",
            "adapt_steps",
            "weight_step",
            "hidden_activation",
            "mutations",
            "penalty",
            "founders.connected",
            "noise.duel_every",
        ],
        &["tournament"],
    ),
];

/// Brings a `config.toml` that a run of format 1 or 2 wrote up to date. Any other stays as it is.
pub fn config(table: &mut Table) {
    let Some(format @ 1..=2) = table.get("ne0_config").and_then(Value::as_integer) else { return };
    keep_prior(table);
    // Format 1 had one search, and `adapt_steps` also chose Modify Weight's distribution.
    if let (1, Some(&Value::Boolean(adapts))) = (format, table.get("adapt_steps")) {
        table.entry("weight_step").or_insert(if adapts { "gaussian" } else { "uniform" }.into());
        table.entry("search").or_insert("tournament".into());
    }
    let Some(search) = table.get("search").and_then(Value::as_str).map(String::from) else {
        return;
    };
    let foreign = KEYS.iter().filter(|(_, searches)| !searches.contains(&search.as_str()));
    for key in foreign.flat_map(|(keys, _)| *keys) {
        match key.split_once('.') {
            Some((outer, inner)) => {
                table.get_mut(outer).and_then(|it| it.as_table_mut()?.remove(inner))
            }
            None => table.remove(*key),
        };
    }
    drop_retired_operators(table);
}

/// Gives the settings in a checkpoint the keys that came later, so that the run goes on as it began.
pub fn complete(table: &mut Table) {
    if table.get("search").and_then(Value::as_str) != Some("guided") {
        table.entry("watch_for_noise").or_insert(false.into());
        table.entry("final_race").or_insert(0.0.into());
    }
}

/// Learned operator probabilities become equal ones. Of their prior, the first weights stay.
fn keep_prior(table: &mut Table) -> Option<()> {
    let mut learned = table.get_mut("choice")?.as_table_mut()?.remove("learned")?;
    table.insert("choice".into(), "uniform".into());
    let mut prior = learned.as_table_mut()?.remove("prior")?;
    prior.as_table_mut()?.remove("stages");
    table.insert("prior".into(), prior).map(drop)
}

/// With their rows and columns of Algorithm 2's matrix.
fn drop_retired_operators(table: &mut Table) -> Option<()> {
    let operators = table.get_mut("operators")?.as_array_mut()?;
    let is_kept = |it: &Value| !it.as_str().is_some_and(|name| RETIRED_OPERATORS.contains(&name));
    let mut kept = Vec::from_iter(operators.iter().map(is_kept));
    // Both moved weights, so a run that had no other operator goes on with the paper's for that.
    if !kept.contains(&true) {
        (*operators.first_mut()?, kept[0]) = ("modify-weight".into(), true);
    }
    let thin = |values: &mut Vec<Value>| {
        let mut kept = kept.iter();
        values.retain(|_| kept.next() != Some(&false));
    };
    thin(operators);
    let matrix =
        table.get_mut("choice")?.get_mut("transitions")?.get_mut("matrix")?.as_array_mut()?;
    thin(matrix);
    matrix.iter_mut().filter_map(Value::as_array_mut).for_each(thin);
    Some(())
}
