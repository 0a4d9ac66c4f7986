//! What an unfinished job leaves for a rerun, and how a planner gets to see it.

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
    /// For a job with a back end's copy, in ms since 1970. A sweep leaves a copy that the user went on with.
    #[serde(default, rename = "beganAt", skip_serializing_if = "Option::is_none")]
    pub began_at: Option<u64>,
    /// By which to know its lines of a history, if the running host writes them back.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub digests: BTreeSet<String>,
}

impl Intent {
    pub(crate) fn new(session: &str, members: Vec<IntentMember>) -> Self {
        Self { session: session.into(), members, ..Self::default() }
    }

    /// Says only that the databases have to be compacted. The record gives it an empty name, which no session has.
    pub(crate) fn to_compact() -> Self {
        Self::default()
    }

    pub(crate) fn is_to_compact(&self) -> bool {
        self.session.is_empty()
    }
}

/// A conversation's name, with the ids of its transcripts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct IntentMember {
    pub key: String,
    pub ids: Vec<String>,
}

/// What the engine knows when it asks for a plan.
#[derive(Clone, Debug, Default)]
pub(crate) struct Context {
    /// The unfinished deletes, sorted by session.
    pub intents: Vec<Intent>,
    /// Rows were deleted, and their database may not have been compacted since.
    pub owes_compaction: bool,
    /// Guards that we hold ourselves, and that therefore show no other writer.
    pub held: HashSet<Guard>,
    /// When the intent record was last written, in ms since 1970.
    pub saved_at: u64,
    /// The jobs of an earlier plan of this request whose premises the host broke.
    pub changed: BTreeSet<JobId>,
    /// The renames of an earlier plan were tried, and no more may be asked for.
    pub has_renamed: bool,
}

impl Context {
    pub(crate) fn intent(&self, session: &str) -> Option<&Intent> {
        let at = self.intents.binary_search_by(|intent| intent.session.as_str().cmp(session));
        at.ok().map(|at| &self.intents[at])
    }
}
