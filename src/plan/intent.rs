//! What an unfinished job leaves for a rerun, and how a host gets to see it.

use std::collections::{BTreeSet, HashSet};

use serde::{Deserialize, Serialize};

use super::{Guard, JobId};
use crate::wire::Kept;

/// One unfinished job in the intent record.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Intent {
    pub session: String,
    pub members: Vec<IntentMember>,
    /// Places that a rerun could no longer find. They are only reported.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub kept: Vec<Kept>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct IntentMember {
    pub key: String,
    pub ids: Vec<String>,
}

/// What the engine knows when it asks for a plan.
#[derive(Clone, Debug, Default)]
pub(crate) struct Context {
    pub intents: Vec<Intent>,
    /// Guards that we hold ourselves, and that therefore show no other writer.
    pub held: HashSet<Guard>,
    /// When the intent record was last written, in ms since 1970.
    pub saved_at: u64,
    /// The jobs of an earlier plan of this request whose premises the host broke.
    pub changed: BTreeSet<JobId>,
}

impl Context {
    pub(crate) fn intent(&self, session: &str) -> Option<&Intent> {
        self.intents.iter().find(|intent| intent.session == session)
    }

    pub(crate) fn unfinished_deletes(&self) -> impl Iterator<Item = &Intent> {
        self.intents.iter().filter(|intent| !intent.session.is_empty())
    }
}
