//! Layers of settings over a preset.

use std::path::Path;

use ann_graph::Spec;
use gp_mutator::Formula;
use ne0::{Config, Operator, Search};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use toml::{Table, Value};

use super::{
    Effort, Preset, Settings, TaskSettings, by_key,
    keys::{self, is_of_search, is_own, is_shared},
    layer::{Layer, merged},
    to_table,
};
use crate::{Error, storage::files};

/// Changes to a preset, in the form of `config.toml`. A later layer wins over an earlier one.
///
/// The limits in `[stop]` are one budget: a layer that gives any of them replaces all.
#[derive(Clone, Debug, Default)]
pub struct Overlay {
    layers: Vec<Layer>,
}

/// What is known before the task is loaded.
#[derive(Serialize, Deserialize)]
struct Head {
    #[serde(default)]
    preset: Preset,
    #[serde(default)]
    effort: Effort,
    weight_mutation: Option<Formula>,
    task: TaskSettings,
}

impl Overlay {
    /// Adds a TOML file.
    pub fn add_file(&mut self, path: &Path) -> Result<(), Error> {
        self.add_text(&path.display().to_string(), &files::read_text(path)?)
    }

    /// Adds TOML text. Errors call it by `origin`.
    pub fn add_text(&mut self, origin: &str, text: &str) -> Result<(), Error> {
        self.layers.push(Layer::parse(origin, text)?);
        Ok(())
    }

    /// Adds values by their keys, which may be dotted. A [`toml::Table`] will do.
    pub fn add_values(&mut self, origin: &str, values: impl IntoIterator<Item = (String, Value)>) {
        self.layers.push(Layer { origin: origin.into(), text: String::new(), table: Table::new() });
        self.extend_values(origin, values);
    }

    /// The same in the last layer, if that is of this origin.
    pub(crate) fn extend_values(
        &mut self,
        origin: &str,
        values: impl IntoIterator<Item = (String, Value)>,
    ) {
        let Some(Layer { table, .. }) = self.layers.last_mut().filter(|it| it.origin == origin)
        else {
            return self.add_values(origin, values);
        };
        for (key, value) in values {
            // No setting lies deeper, so the rest of a longer key is reported as one unknown name.
            let mut parts: Vec<&str> = key.splitn(8, '.').collect();
            let leaf = Table::from_iter(parts.pop().map(|name| (name.to_owned(), value)));
            let wrap =
                |inner, name: &&str| Table::from_iter([(name.to_string(), Value::Table(inner))]);
            *table = merged(table, &parts.iter().rfold(leaf, wrap));
        }
    }

    /// The settings that it takes to load the task.
    pub fn task_settings(&self) -> Result<TaskSettings, Error> {
        Ok(self.head()?.task)
    }

    /// The full settings for a task.
    pub fn settings(&self, spec: &Spec) -> Result<Settings, Error> {
        let head = self.head()?;
        let mut engine = head.preset.engine(spec);
        // The searches share few settings, so another one brings in its own defaults.
        if let Some((layer, name)) = self.last("search")
            && name.as_str() != Some(engine.search.name())
        {
            let all = keys::adaptive(spec);
            let names = all.each_ref().map(|it| it.search.name()).join(", ");
            let named = all.into_iter().find(|it| name.as_str() == Some(it.search.name()));
            let problem = format!("`search` cannot be {name}; there are {names}");
            engine = named.ok_or_else(|| layer.fault("search", problem))?;
        }
        if head.effort == Effort::High {
            if spec.memory || !matches!(engine.search, Search::Guided(_)) {
                return Err(self.blame(
                    "effort",
                    "a high `effort` is for the guided search on a table".into(),
                ));
            }
            engine = engine.with_high_effort(spec);
        }
        // A program that scores for itself declares a validation score only to have it used.
        engine.validation |= spec.validation && spec.training_rows.is_none();
        if head.weight_mutation.is_some() && !engine.operators.contains(&Operator::ModifyWeight) {
            engine.operators.push(Operator::ModifyWeight);
        }
        self.complete(head, engine, |engine| engine.check_for(spec))
    }

    pub(crate) fn names_search(&self) -> bool {
        self.last("search").is_some()
    }

    /// The last layer that gives a top-level key, and its value.
    fn last(&self, key: &str) -> Option<(&Layer, &Value)> {
        self.layers.iter().rev().find_map(|layer| Some((layer, layer.table.get(key)?)))
    }

    /// Settings that were stored in full, and so take nothing from today's presets.
    pub(crate) fn stored(text: &str) -> Result<Settings, Error> {
        let mut layer = Layer::parse("its settings", text)?;
        ne0::migrate::complete(&mut layer.table);
        let Head { preset, effort, weight_mutation, task } =
            layer.apply(&mut Table::new(), is_own, &[])?;
        let engine = layer.apply(&mut Table::new(), |key| !is_own(key), &[])?;
        Ok(Settings { preset, effort, weight_mutation, engine, task })
    }

    /// The settings of a run that has begun, in which only `[stop]` may change.
    pub(crate) fn amend(&self, old: &Settings) -> Result<Settings, Error> {
        let Settings { preset, effort, weight_mutation, engine, task } = old.clone();
        let fixed = |key: &str| {
            self.blame(key, format!("`{key}` cannot change during a run; only [stop] can"))
        };
        if self.last("search").is_some_and(|(_, name)| name.as_str() != Some(engine.search.name()))
        {
            return Err(fixed("search"));
        }
        let head = self.over(Head { preset, effort, weight_mutation, task }, is_own)?;
        let mut new = self.complete(head, engine, Config::check)?;
        // A program adds its own operators after the settings, which need not name them again.
        let own = old.engine.operators.iter().filter(|it| matches!(it, Operator::Own(_)));
        let unnamed: Vec<_> = own.filter(|it| !new.engine.operators.contains(it)).collect();
        new.engine.operators.extend(unnamed);
        let (before, after) = (by_key(old)?, by_key(&new)?);
        let mut changed = after.iter().filter(|&(key, value)| before.get(key) != Some(value));
        changed
            .find(|(key, _)| !key.starts_with("stop."))
            .map_or(Ok(new), |(key, _)| Err(fixed(key)))
    }

    fn head(&self) -> Result<Head, Error> {
        let of = |preset: Preset| Head {
            preset,
            effort: Effort::Normal,
            weight_mutation: None,
            task: preset.task(),
        };
        let named = self.over(of(Preset::default()), is_own)?.preset;
        self.over(of(named), is_own)
    }

    fn complete(
        &self,
        head: Head,
        mut engine: Config,
        check: impl Fn(&Config) -> Result<(), ne0::Error>,
    ) -> Result<Settings, Error> {
        let Head { preset, effort, weight_mutation, task } = head;
        self.layers.iter().try_for_each(|layer| keys::check(layer, &engine.search))?;
        // Each part is read as its own type, since serde loses the place of a fault in a flattened one.
        engine.search = match engine.search {
            Search::Tournament(it) => Search::Tournament(self.over(it, is_of_search)?),
            Search::Guided(it) => Search::Guided(self.over(it, is_of_search)?),
            Search::Covariance(it) => Search::Covariance(self.over(it, is_of_search)?),
        };
        let engine = self.over(engine, is_shared)?;
        match check(&engine) {
            Ok(()) => Ok(Settings { preset, effort, weight_mutation, engine, task }),
            Err(error @ ne0::Error::Setting { name, .. }) => {
                Err(self.blame(name, error.to_string()))
            }
            Err(error) => Err(error.into()),
        }
    }

    /// Reads the result after every layer, so that an error names the layer that caused it.
    fn over<T>(&self, mut settings: T, concerns: fn(&str) -> bool) -> Result<T, Error>
    where
        T: Serialize + DeserializeOwned,
    {
        let mut table = to_table(&settings)?;
        for layer in &self.layers {
            settings = layer.apply(&mut table, concerns, &keys::ALL)?;
        }
        Ok(settings)
    }

    fn blame(&self, key: &str, problem: String) -> Error {
        match self.layers.iter().rfind(|layer| layer.sets(key)) {
            Some(layer) => layer.fault(key, problem),
            None => Error::Invalid(problem),
        }
    }
}
