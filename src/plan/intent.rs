//! What an unfinished job leaves for a rerun, and how a host gets to see it.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::Guard;

/// One unfinished job in the intent record.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Intent {
    pub session: String,
    pub members: Vec<IntentMember>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct IntentMember {
    pub key: String,
    pub ids: Vec<String>,
}

/// What the engine knows when it asks for a plan.
#[derive(Debug, Default)]
pub(crate) struct Context {
    pub intents: Vec<Intent>,
    /// Guards that we hold ourselves, and that therefore show no other writer.
    pub held: HashSet<Guard>,
}

impl Context {
    pub(crate) fn intent(&self, session: &str) -> Option<&Intent> {
        self.intents.iter().find(|intent| intent.session == session)
    }

    pub(crate) fn unfinished_deletes(&self) -> impl Iterator<Item = &Intent> {
        self.intents.iter().filter(|intent| !intent.session.is_empty())
    }
}
