//! A conversation with all that goes with it.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use crate::inventory::{Inventory, Name};

/// `first` and all beneath it, parents before children. A cycle ends where it closes.
pub(super) fn tree(first: Name, children: impl Fn(&Name) -> Vec<Name>) -> Vec<Name> {
    let (mut seen, mut members) = (HashSet::from([first.clone()]), vec![first]);
    let mut next = 0;
    while let Some(member) = members.get(next).cloned() {
        members.extend(children(&member).into_iter().filter(|child| seen.insert(child.clone())));
        next += 1;
    }
    members
}

/// Gives each member the greatest of the values in its [`tree`]. Walking each tree would be quadratic in a long chain.
pub(super) fn greatest_beneath<'a, V: Copy + Ord>(
    mut rising: Vec<(&'a Name, V)>,
    inventory: &'a Inventory,
) -> HashMap<&'a Name, V> {
    // The greatest values rise first, so each member keeps the first that reaches it.
    rising.sort_unstable_by_key(|&(_, value)| value);
    let parents = inventory.sessions.iter().filter_map(|(name, session)| Some((name, session.goes_with()?)));
    let (parents, mut greatest) = (HashMap::<_, _>::from_iter(parents), HashMap::with_capacity(rising.len()));
    while let Some((member, value)) = rising.pop() {
        if let Entry::Vacant(place) = greatest.entry(member) {
            place.insert(value);
            rising.extend(parents.get(member).map(|&parent| (parent, value)));
        }
    }
    greatest
}

/// For each conversation, those that go with it.
pub(super) fn children(inventory: &Inventory) -> HashMap<&str, Vec<&Name>> {
    let mut children = HashMap::<_, Vec<_>>::new();
    for (name, session) in &inventory.sessions {
        if let Some(parent) = session.goes_with() {
            children.entry(&**parent).or_default().push(name);
        }
    }
    children
}
