//! What the user said about each column.

use columns::Header;

use crate::{Error, Roles};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Override {
    Ignore,
    Numbers,
    Categories,
    /// It holds labels, which may still turn out to be an ID or free text.
    Labels,
    Group,
    Weight,
}

/// One for each column, given the places of the targets.
pub(super) fn wishes(
    header: &Header,
    roles: &Roles,
    targets: &[usize],
) -> Result<Vec<Option<Override>>, Error> {
    let two_roles = |index: usize| Err(Error::TwoRoles(header.layout.columns[index].clone()));
    if let Some(at) = (1..targets.len()).find(|&at| targets[..at].contains(&targets[at])) {
        return two_roles(targets[at]);
    }
    let mut wishes = vec![None; header.layout.columns.len()];
    for (wish, choices) in [
        (Override::Ignore, &roles.ignore[..]),
        (Override::Numbers, &roles.numbers),
        (Override::Categories, &roles.categories),
        (Override::Group, roles.group.as_slice()),
        (Override::Weight, roles.weight.as_slice()),
    ] {
        for choice in choices {
            let index = header.choose(choice)?;
            let drops_target = targets.contains(&index)
                && !matches!(wish, Override::Numbers | Override::Categories);
            if drops_target || wishes[index].replace(wish).is_some_and(|other| other != wish) {
                return two_roles(index);
            }
        }
    }
    Ok(wishes)
}
