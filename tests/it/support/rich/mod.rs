//! Homes in which each conversation has left something in every kind of place, or in a seeded choice of them.

mod dsh;
mod openclaw;

use std::cell::RefCell;

use super::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Generation {
    /// 2026.4: sessions in files, with separate memory, task and flow databases.
    OpenClawEarly,
    /// 2026.7: sessions in files, beside a state database.
    OpenClawFiles,
    /// 2026.9.6: sessions in SQLite.
    OpenClawSqlite,
    Dsh,
}

impl Generation {
    pub const ALL: [Self; 4] = [Self::OpenClawEarly, Self::OpenClawFiles, Self::OpenClawSqlite, Self::Dsh];
}

/// A conversation with its sub-agents.
#[derive(Clone, Debug)]
pub struct Family {
    /// The name to delete it by.
    pub session: String,
    /// The text of each member.
    pub secrets: Vec<String>,
}

enum Builder {
    OpenClaw(OpenClaw),
    Dsh(Dsh),
}

pub struct Rich {
    builder: Builder,
    pub generation: Generation,
    dice: Option<RefCell<fastrand::Rng>>,
}

impl std::ops::Deref for Rich {
    type Target = Home;

    fn deref(&self) -> &Home {
        match &self.builder {
            Builder::OpenClaw(home) => home,
            Builder::Dsh(home) => home,
        }
    }
}

impl Rich {
    /// Every conversation gets every feature.
    pub fn full(generation: Generation) -> Self {
        let builder = match generation {
            Generation::Dsh => Builder::Dsh(dsh::empty()),
            _ => Builder::OpenClaw(openclaw::empty(generation)),
        };
        Self { builder, generation, dice: None }
    }

    /// Every conversation gets about two in three.
    pub fn seeded(generation: Generation, seed: u64) -> Self {
        Self { dice: Some(fastrand::Rng::with_seed(seed).into()), ..Self::full(generation) }
    }

    pub fn family(&self, name: &str) -> Family {
        self.add(name, false)
    }

    /// What is left of a family once the host, or for DSH another tool, has deleted it.
    pub fn leftovers(&self, name: &str) -> Family {
        self.add(name, true)
    }

    /// The request that deletes all of these.
    pub fn delete_request(&self, families: &[&Family]) -> Value {
        let sessions: Vec<_> = families.iter().map(|family| &family.session).collect();
        json!({"sessions": sessions, "unsharedAttachments": self.generation == Generation::Dsh})
    }

    fn add(&self, name: &str, is_deleted: bool) -> Family {
        let wants = &|| self.dice.as_ref().is_none_or(|dice| dice.borrow_mut().u8(..3) > 0);
        match &self.builder {
            Builder::OpenClaw(home) => {
                openclaw::Furnisher { home, generation: self.generation, wants }.family(name, is_deleted)
            }
            Builder::Dsh(home) => dsh::Furnisher { home, wants }.family(name, is_deleted),
        }
    }
}
