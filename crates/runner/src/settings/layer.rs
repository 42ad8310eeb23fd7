//! One source of settings, and how its faults are explained.

use figment::{Figment, providers::Serialized};
use serde::de::DeserializeOwned;
use toml::{Table, Value, de::DeTable};

use super::FORMAT;
use crate::{
    Error,
    error::{check_format, closest},
};

/// The limits in `[stop]`. Together they are the budget, which a layer replaces as a whole.
pub(super) const BUDGET: [&str; 6] =
    ["generations", "evaluations", "steps", "seconds", "stall", "work"];

/// The settings that are one of several variants, such as `[choice.transitions]`.
const ENUMS: [&str; 2] = ["choice", "mutations"];

#[derive(Clone, Debug)]
pub(super) struct Layer {
    /// A file's name, or words such as "the command line".
    pub(super) origin: String,
    /// Empty if the table was not read from text.
    pub(super) text: String,
    pub(super) table: Table,
}

impl Layer {
    pub(super) fn parse(origin: &str, text: &str) -> Result<Self, Error> {
        let mut layer = Self { origin: origin.into(), text: text.into(), table: Table::new() };
        layer.table = text.parse().map_err(|error: toml::de::Error| Error::Setting {
            place: layer.place(error.span().map(|span| span.start)),
            problem: error.message().to_owned(),
        })?;
        if let Some(format) = layer.table.get("ne0_config") {
            let format = format.clone().try_into().map_err(|_| "no format version".to_owned());
            let checked = format.and_then(|format| check_format(format, FORMAT));
            checked.map_err(|problem| layer.fault("ne0_config", problem))?;
        }
        ne0::migrate::config(&mut layer.table);
        Ok(layer)
    }

    /// Lays the top-level keys that `concerns` accepts over `base`, and reads the result.
    /// `known` holds the dotted keys from which a misspelt one gets its suggestion.
    pub(super) fn apply<T: DeserializeOwned>(
        &self,
        base: &mut Table,
        concerns: impl Fn(&str) -> bool,
        known: &[String],
    ) -> Result<T, Error> {
        if let (Some(Value::Table(old)), Some(new)) = (base.get_mut("stop"), self.table.get("stop"))
            && BUDGET.iter().any(|limit| new.get(limit).is_some())
        {
            old.retain(|key, _| !BUDGET.contains(&key));
        }
        for key in ENUMS {
            if let (Some(Value::Table(old)), Some(Value::Table(new))) =
                (base.get_mut(key), self.table.get(key))
            {
                old.retain(|variant, _| new.is_empty() || new.contains_key(variant));
            }
        }
        let mut own = self.table.clone();
        own.retain(|key, _| concerns(key));
        *base = merged(base, &own);
        serde_path_to_error::deserialize(base.clone()).map_err(|error| {
            let key = error.path().to_string();
            self.fault(&key, explain(&key, error.inner().message(), known))
        })
    }

    pub(super) fn sets(&self, key: &str) -> bool {
        keys(&self.table).iter().any(|own| own == key)
    }

    /// An error at the line of a dotted key, or of the innermost table on the way to it.
    pub(super) fn fault(&self, key: &str, problem: String) -> Error {
        let document = DeTable::parse(&self.text).ok();
        let (mut table, mut offset) = (document.as_ref().map(|document| document.get_ref()), None);
        for part in key.split(['.', '[']) {
            let Some((name, value)) = table.and_then(|table| table.get_key_value(part)) else {
                break;
            };
            (table, offset) = (value.get_ref().as_table(), Some(name.span().start));
        }
        Error::Setting { place: self.place(offset), problem }
    }

    fn place(&self, offset: Option<usize>) -> String {
        let Some(offset) = offset else { return self.origin.clone() };
        let line = 1 + self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        format!("{}, line {line}", self.origin)
    }
}

/// Lays one TOML table over another. Tables within them are merged, and other values replaced.
pub fn merged(base: &Table, layer: &Table) -> Table {
    let figment = Figment::from(Serialized::defaults(base)).merge(Serialized::defaults(layer));
    figment.extract().expect("two tables merge to a table")
}

/// Every dotted key of a table, with its value.
pub(super) fn entries(table: &Table) -> Vec<(String, &Value)> {
    let mut all = Vec::new();
    for (key, value) in table {
        all.push((key.clone(), value));
        let inner = value.as_table().map(entries).unwrap_or_default();
        all.extend(inner.into_iter().map(|(inner, value)| (format!("{key}.{inner}"), value)));
    }
    all
}

pub(super) fn keys(table: &Table) -> Vec<String> {
    entries(table).into_iter().map(|(key, _)| key).collect()
}

/// Adds a suggestion to serde's "unknown field `a`, expected one of `b`, `c`" and its like.
fn explain(key: &str, message: &str, known: &[String]) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let word = quoted.next().unwrap_or_default();
    if message.starts_with("unknown field") {
        let section = key.strip_suffix(word).unwrap_or_default();
        let siblings: Vec<String> = quoted.map(|name| format!("{section}{name}")).collect();
        return match closest(word, siblings.iter().chain(known)) {
            Some(meant) => format!("there is no setting `{key}`; did you mean `{meant}`?"),
            None if section.is_empty() => {
                format!("there is no setting `{key}`; a run's config.toml lists them all")
            }
            None => format!("there is no setting `{key}`; there are {}", siblings.join(", ")),
        };
    }
    match closest(word, quoted).filter(|_| message.starts_with("unknown variant")) {
        Some(meant) => format!("`{key}` cannot be `{word}`; did you mean `{meant}`?"),
        None => format!("`{key}`: {message}"),
    }
}
