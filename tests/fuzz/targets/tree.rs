//! JSON as serde_json reads it, with members in their order, doubled names kept, and each scalar as written.

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Tree {
    Scalar(String),
    Array(Vec<(String, Tree)>),
    Object(Vec<(String, Tree)>),
}

impl Tree {
    /// `None` also for what only JavaScript reads, such as a lone surrogate.
    pub(super) fn parse(bytes: &[u8]) -> Option<Self> {
        serde_json::from_slice::<serde_json::Value>(bytes).ok()?;
        Some(Self::of(serde_json::from_slice(bytes).unwrap()))
    }

    fn of(raw: &RawValue) -> Self {
        struct Members;
        impl<'de> Visitor<'de> for Members {
            type Value = Tree;

            fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                out.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Tree, A::Error> {
                let members = std::iter::from_fn(|| map.next_entry().unwrap());
                Ok(Tree::Object(members.map(|(name, value)| (name, Tree::of(value))).collect()))
            }
        }
        match raw.get().as_bytes()[0] {
            b'{' => raw.deserialize_map(Members).unwrap(),
            b'[' => {
                let items: Vec<&RawValue> = serde_json::from_str(raw.get()).unwrap();
                Self::Array(items.into_iter().map(|item| (String::new(), Self::of(item))).collect())
            }
            _ => Self::Scalar(raw.get().into()),
        }
    }

    /// An array's items have empty names.
    pub(super) fn members(&self) -> &[(String, Self)] {
        match self {
            Self::Scalar(_) => &[],
            Self::Array(members) | Self::Object(members) => members,
        }
    }

    /// The last of that name, as in JavaScript.
    pub(super) fn get(&self, name: &str) -> Option<&Self> {
        self.members().iter().rfind(|(found, _)| found == name).map(|(_, value)| value)
    }

    pub(super) fn text(&self) -> Option<String> {
        let Self::Scalar(raw) = self else { return None };
        serde_json::from_str(raw).ok()
    }

    /// The text at that path, unless it is empty.
    pub(super) fn text_at(&self, path: &[&str]) -> Option<String> {
        path.iter().try_fold(self, |tree, name| tree.get(name))?.text().filter(|text| !text.is_empty())
    }

    pub(super) fn has_doubled_name(&self) -> bool {
        let names = std::collections::HashSet::<_>::from_iter(self.members().iter().map(|(name, _)| name));
        (matches!(self, Self::Object(_)) && names.len() < self.members().len())
            || self.members().iter().any(|(_, value)| value.has_doubled_name())
    }
}
