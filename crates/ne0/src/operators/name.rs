//! What files call an operator.

use std::{
    collections::BTreeSet,
    fmt,
    sync::{Mutex, PoisonError},
};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::Operator::{self, *};
use crate::Error;

const BUILT_IN: [Operator; 16] = [
    AddNode,
    RemoveNode,
    AddConnection,
    RemoveConnection,
    ModifyWeight,
    ModifyActivation,
    Graft,
    Shake,
    Scale,
    Follow,
    Train,
    Grow,
    Wire,
    Prune,
    Adapt,
    Crossover,
];
const NAMES: [&str; BUILT_IN.len()] = [
    "add-node",
    "remove-node",
    "add-connection",
    "remove-connection",
    "modify-weight",
    "modify-activation",
    "graft",
    "shake",
    "scale",
    "follow",
    "train",
    "grow",
    "wire",
    "prune",
    "adapt",
    "crossover",
];

/// Keeps a program's own operators apart from any that a later release may add.
const OWN_PREFIX: &str = "own:";
const MAX_OWN_LENGTH: usize = 40;

impl Operator {
    /// [`Operator::Own`] for a name that is made at run time.
    pub fn own(name: &str) -> Result<Self, Error> {
        // Each name is allocated once and kept, so that an operator can stay `Copy`.
        static INTERNED: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
        check_name(name)?;
        let mut interned = INTERNED.lock().unwrap_or_else(PoisonError::into_inner);
        let name = interned.get(name).copied().unwrap_or_else(|| name.to_owned().leak());
        interned.insert(name);
        Ok(Own(name))
    }

    /// Refuses a name that files could not hold.
    pub(crate) fn check(self) -> Result<(), Error> {
        if let Own(name) = self { check_name(name) } else { Ok(()) }
    }
}

fn check_name(name: &str) -> Result<(), Error> {
    let plain = name.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-');
    if plain && (1..=MAX_OWN_LENGTH).contains(&name.chars().count()) {
        return Ok(());
    }
    let problem =
        format!("cannot have {name:?}: use 1 to {MAX_OWN_LENGTH} letters, digits, - and _");
    Err(Error::Setting { name: "operators", problem })
}

impl fmt::Display for Operator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match BUILT_IN.iter().position(|operator| operator == self) {
            Some(index) => f.write_str(NAMES[index]),
            None => write!(f, "{OWN_PREFIX}{}", self.label()),
        }
    }
}

impl Serialize for Operator {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.to_string())
    }
}

impl<'de> Deserialize<'de> for Operator {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Name;

        impl de::Visitor<'_> for Name {
            type Value = Operator;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("the name of an operator")
            }

            fn visit_str<E: de::Error>(self, name: &str) -> Result<Operator, E> {
                if let Some(own) = name.strip_prefix(OWN_PREFIX) {
                    return Operator::own(own).map_err(E::custom);
                }
                let index = NAMES.iter().position(|known| *known == name);
                index.map(|index| BUILT_IN[index]).ok_or_else(|| E::unknown_variant(name, &NAMES))
            }
        }

        // As a borrowed string, so that a damaged length is never allocated.
        deserializer.deserialize_str(Name)
    }
}
