//! Homes in which each conversation has left something in every kind of place, or in a seeded choice of them.
//!
//! A new host adds a module that implements [`Fixture`], and its line in `fixtures!`. The behaviour suite, the
//! properties and `tests/faults` then run on it.

mod claude_code;
mod codex;
mod dsh;
mod gemini_cli;
mod openclaw;
mod opencode;

use std::any::Any;
use std::cell::RefCell;

use super::*;

macro_rules! fixtures {
    ($($name:ident => $empty:path,)*) => {
        /// One way in which a host has laid out its home.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Generation { $($name),* }

        impl Generation {
            pub const ALL: [Self; [$(Self::$name),*].len()] = [$(Self::$name),*];

            fn empty(self) -> Box<dyn Fixture> {
                match self { $(Self::$name => Box::new($empty())),* }
            }
        }
    };
}

fixtures! {
    OpenClawEarly => openclaw::early,
    OpenClawFiles => openclaw::files,
    OpenClawSqlite => openclaw::sqlite,
    Dsh => dsh::empty,
    Codex => codex::empty,
    ClaudeCode => ClaudeCode::new,
    Opencode => Opencode::new,
    GeminiCli => GeminiCli::new,
}

/// A throwaway home, and how its host would write to it. Conversations are last used at [`THEN`], and the text
/// of each is the [`secret`] of its session, which is the name to delete it by.
pub trait Fixture {
    fn home(&self) -> &Home;

    /// A conversation with no optional feature. Returns its session.
    fn chat(&self, name: &str) -> String;

    /// The id of a conversation's transcript, if that is not its name.
    fn id(&self, session: &str) -> String {
        session.into()
    }

    fn subagent(&self, name: &str, parent: &str) -> String;

    /// A conversation that begins with a copy of the text of `source`.
    fn fork(&self, name: &str, source: &str) -> String;

    /// A conversation with each feature for which `wants` says so. If `is_deleted`, only what a delete by the
    /// host or by another tool leaves of it.
    fn family(&self, name: &str, wants: &dyn Fn() -> bool, is_deleted: bool) -> Family;

    /// One more message from the user, at this time.
    fn say(&self, session: &str, text: &str, at: u64);

    /// Shows a live writer, until the result is dropped.
    fn begin_turn(&self, session: &str) -> Box<dyn Any>;

    /// A file without which no delete can be planned, if the host has one.
    fn essential_store(&self) -> Option<&'static str>;

    /// A database and a table from which the delete of a full family takes rows, if the host has one.
    fn edited_table(&self) -> Option<[&'static str; 2]>;

    /// The fields that a delete needs to take all of a family.
    fn delete_fields(&self) -> Value {
        json!({})
    }

    /// Whether a sweep takes a deleted family only with `orphans`, because nothing proves the deletion.
    fn leaves_orphans(&self) -> bool {
        false
    }

    /// Whether what is left of a deleted family may be its only copy. It is then `remains`, which no sweep takes.
    fn leaves_remains(&self) -> bool {
        false
    }

    /// Whether a sweep compacts any database with free space, because the host's delete leaves no other sign.
    fn hides_deleted_rows(&self) -> bool {
        false
    }
}

/// A conversation with its sub-agents.
#[derive(Clone, Debug)]
pub struct Family {
    /// The name to delete it by.
    pub session: String,
    pub descendants: Vec<String>,
    /// The text of each member.
    pub secrets: Vec<String>,
}

impl Family {
    /// From the sessions of its members, the topmost first.
    fn of(members: impl IntoIterator<Item = String>) -> Self {
        let members: Vec<_> = members.into_iter().collect();
        let secrets = members.iter().map(|session| secret(session)).collect();
        Self { session: members[0].clone(), descendants: sorted(&members[1..]), secrets }
    }
}

pub struct Rich {
    pub fixture: Box<dyn Fixture>,
    pub generation: Generation,
    dice: Option<RefCell<fastrand::Rng>>,
}

impl std::ops::Deref for Rich {
    type Target = Home;

    fn deref(&self) -> &Home {
        self.fixture.home()
    }
}

impl Rich {
    /// Every conversation gets every feature.
    pub fn full(generation: Generation) -> Self {
        Self { fixture: generation.empty(), generation, dice: None }
    }

    /// Every conversation gets about two in three.
    pub fn seeded(generation: Generation, seed: u64) -> Self {
        Self { dice: Some(fastrand::Rng::with_seed(seed).into()), ..Self::full(generation) }
    }

    /// A full home of each fixture in turn. A test that fails has printed which one it had reached.
    pub fn each() -> impl Iterator<Item = Self> {
        Generation::ALL.into_iter().inspect(|generation| println!("{generation:?}")).map(Self::full)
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
        merged(json!({"sessions": sessions}), self.fixture.delete_fields())
    }

    /// The request that clears [`Self::leftovers`].
    pub fn clearing_request(&self, leftovers: &Family) -> Value {
        if self.fixture.leaves_remains() { self.delete_request(&[leftovers]) } else { self.sweep_request() }
    }

    pub fn sweep_request(&self) -> Value {
        json!({"op": "sweep", "orphans": self.fixture.leaves_orphans()})
    }

    /// Runs `action` while the fixture's edited table refuses to lose a row, which stops a delete halfway.
    pub fn obstructed<T>(&self, action: impl FnOnce() -> T) -> Option<T> {
        let [database, table] = self.fixture.edited_table()?;
        let database = self.database(database);
        database.execute(&format!(
            "CREATE TRIGGER stop BEFORE DELETE ON {table} BEGIN SELECT raise(ABORT, 'no'); END"
        ));
        let result = action();
        database.execute("DROP TRIGGER stop");
        Some(result)
    }

    fn add(&self, name: &str, is_deleted: bool) -> Family {
        let wants = &|| self.dice.as_ref().is_none_or(|dice| dice.borrow_mut().u8(..3) > 0);
        self.fixture.family(name, wants, is_deleted)
    }
}

/// Every host that the library knows.
pub fn known_hosts() -> Vec<&'static str> {
    static NAMES: std::sync::LazyLock<Vec<String>> = std::sync::LazyLock::new(|| {
        let home = Home::new("none");
        let reply = session_delete::call(json!({"op": "info", "root": home.root()}).to_string());
        serde_json::from_value(Reply::new(&reply, &home.dir)["knownHosts"].clone()).expect(&reply)
    });
    assert!(!NAMES.is_empty());
    NAMES.iter().map(String::as_str).collect()
}
