//! What files call an operator.

use std::{
    collections::BTreeSet,
    fmt,
    sync::{Mutex, PoisonError},
};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::Operator::{self, *};
use crate::Error;

const NAMES: [(&str, Operator); 24] = [
    ("add-node", AddNode),
    ("remove-node", RemoveNode),
    ("add-connection", AddConnection),
    ("remove-connection", RemoveConnection),
    ("modify-weight", ModifyWeight),
    ("modify-activation", ModifyActivation),
    ("graft", Graft),
    ("shake", Shake),
    ("train", Train),
    ("grow", Grow),
    ("wire", Wire),
    ("add-state", AddState),
    ("delay", Delay),
    ("add-filter", AddFilter),
    ("retune", Retune),
    ("prune", Prune),
    ("merge", Merge),
    ("distil", Distil),
    ("boost", Boost),
    ("fine-tune", FineTune),
    ("adapt", Adapt),
    ("crossover", Crossover),
    ("scale", Retired("Scale")),
    ("follow", Retired("Follow")),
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

    /// Refuses one that no search can apply, or whose name files could not hold.
    pub(crate) fn check(self) -> Result<(), Error> {
        match self {
            Own(name) => check_name(name),
            Retired(_) => {
                let problem = format!("has `{self}`, which ne0 no longer has; leave it out");
                Err(Error::Setting { name: "operators", problem })
            }
            _ => Ok(()),
        }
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
        match NAMES.iter().find(|(_, operator)| operator == self) {
            Some((name, _)) => f.write_str(name),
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
                NAMES.iter().find(|it| it.0 == name).map(|it| it.1).ok_or_else(|| {
                    let current = NAMES.iter().filter(|it| !matches!(it.1, Retired(_)));
                    let known = Vec::from_iter(current.map(|it| it.0)).join("`, `");
                    E::custom(format!("unknown variant `{name}`, expected one of `{known}`"))
                })
            }
        }

        // As a borrowed string, so that a damaged length is never allocated.
        deserializer.deserialize_str(Name)
    }
}
