//! Who owns what. The defaults fit a host in which a conversation's name is its one id.

use std::collections::HashMap;

use super::data::{Inventory, Mark, Marks, Name, Scope, Table, Tables};
use crate::plan::{Intent, IntentMember, JobId};

#[derive(Clone, Debug)]
pub(crate) struct Claim {
    pub session: Name,
    pub witness: Witness,
}

/// What ties an id to a conversation, the strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Witness {
    /// Its entry names the id as its own.
    Entry,
    /// Our intent record does.
    Intent,
    /// A row or a line of the host's records pairs the two.
    Record,
    /// The first line of a file does.
    Header,
    /// Its entry needs the id, which is another's.
    Borrower,
}

impl Witness {
    /// Whether an entry that is there now says so.
    pub(crate) fn is_current(self) -> bool {
        matches!(self, Self::Entry | Self::Borrower)
    }
}

/// Conversations, each with the job that deletes it.
pub(crate) type Jobs = HashMap<Name, JobId>;
/// The ids that a sweep knows to be deleted, each with the conversations that had it, and their jobs.
pub(crate) type Proofs = HashMap<String, Vec<(Name, JobId)>>;

pub(crate) trait Ledger: Sync {
    fn inventory(&self) -> &Inventory;

    /// The conversation that a record of this agent means by `text`.
    fn name_in(&self, text: &str, _agent: Option<&str>) -> Name {
        text.into()
    }

    fn agent_of<'n>(&self, _name: &'n str) -> Option<&'n str> {
        None
    }

    /// Where the ids of this agent's conversations hold.
    fn scope_of(&self, _agent: Option<&str>) -> Scope {
        None
    }

    fn claims(&self, _: Scope, id: &str) -> Vec<Claim> {
        let witness = if self.inventory().is_alive(id) { Witness::Entry } else { Witness::Record };
        vec![Claim { session: id.into(), witness }]
    }

    /// Every id that one of these conversations claims.
    fn ids_of(&self, sessions: &Jobs) -> Vec<(Name, String)> {
        sessions.keys().map(|name| (name.clone(), name.to_string())).collect()
    }

    /// What the host's own delete left as proof, in the form of an unfinished delete of ours.
    fn tombstones(&self) -> Vec<Intent> {
        Vec::new()
    }

    /// The ids that no living conversation claims, under any name of the right agent.
    fn orphan_ids(&self) -> Vec<(Name, String)> {
        Vec::new()
    }

    /// Whether the user went on with a conversation whose delete had begun.
    fn goes_on(&self, member: &IntentMember) -> bool {
        self.inventory().is_alive(&member.key)
    }

    /// The job whose proof covers this id here.
    fn proof_of(&self, _: Scope, id: &str, proofs: &Proofs) -> Option<JobId> {
        Some(proofs.get(id)?.first()?.1)
    }
}

impl Ledger for Inventory {
    fn inventory(&self) -> &Inventory {
        self
    }
}

impl dyn Ledger + '_ {
    /// The conversations that it is a part of, the likeliest first.
    pub(crate) fn owners(&self, mark: &Mark) -> Vec<Name> {
        let mut claims = match mark {
            Mark::Session(name) => return vec![name.clone()],
            Mark::Id(scope, id) => self.claims(*scope, id),
            Mark::Nobody => Vec::new(),
        };
        claims.sort_by_key(|claim| claim.witness);
        let mut owners = Vec::new();
        for claim in claims.into_iter().filter(|claim| claim.witness != Witness::Borrower) {
            if !owners.contains(&claim.session) {
                owners.push(claim.session);
            }
        }
        owners
    }

    /// The mark of the rows that have `value` in a table's column.
    pub(crate) fn mark_of_row(&self, database: &Tables, table: &Table, value: &str) -> Mark {
        let agent = database.agent.as_deref();
        match table.marks {
            Marks::Session => Mark::Session(self.name_in(value, agent)),
            Marks::Id => Mark::Id(self.scope_of(agent), value.into()),
            Marks::Nobody => Mark::Nobody,
        }
    }
}
