//! The rows that tie notes and dreaming's claims to a conversation.

use crate::hosts::kit::*;
use crate::hosts::openclaw::layout::names;
use crate::hosts::openclaw::layout::schema::{CLAIM_ORIGINS, PLUGIN_STATE};
use crate::hosts::openclaw::ownership::doomed::Doomed;

pub(super) const PROVENANCE: &str = "core:memory-artifact-provenance";

/// Where a claim or a row came from.
#[derive(Clone, Copy)]
pub(super) enum Origin {
    Only(JobId),
    AlsoASurvivor(JobId),
}

impl Origin {
    pub(super) fn job(self) -> JobId {
        let (Self::Only(job) | Self::AlsoASurvivor(job)) = self;
        job
    }
}

/// A memory file that the conversation was the last to write, as the host's provenance row describes it.
pub(super) struct WrittenNote {
    pub agent: String,
    pub path: String,
    pub hash: String,
    pub job: JobId,
}

/// `memory/<date>-<time or slug>.md`. The daily note, which all conversations write to, has only the date.
pub(super) fn is_named_as_reset_note(path: &str) -> bool {
    path.strip_prefix("memory/").is_some_and(|name| names::starts_like(name, "0000-00-00-"))
}

pub(super) fn provenance_job(doomed: &Doomed, row: &Container) -> Option<JobId> {
    let by_key = || doomed.job_of(&doomed.home.key(&row.text("sessionKey")?)).filter(|_| !doomed.is_sweep());
    by_key().or_else(|| doomed.job_deleting(None, &row.text("sessionId")?))
}

pub(super) fn written_notes(doomed: &Doomed) -> view::Result<Vec<WrittenNote>> {
    let mut notes = Vec::new();
    let Some(state) = doomed.home.open_state()? else { return Ok(notes) };
    state.rows_where(PLUGIN_STATE, &["value_json"], ("plugin_id", PROVENANCE), |row| {
        let fields = Container::head(row.bytes(0));
        let note = || {
            let agent = doomed.home.key(&fields.text("sessionKey")?).agent().to_owned();
            Some(WrittenNote {
                agent,
                path: fields.text("relativePath")?,
                hash: fields.text("fileHash")?,
                job: provenance_job(doomed, &fields)?,
            })
        };
        notes.extend(note());
    })?;
    Ok(notes)
}

pub(super) fn claims(doomed: &Doomed) -> view::Result<HashMap<String, Origin>> {
    let (mut claims, mut shared) = (HashMap::new(), BTreeSet::new());
    for known in doomed.home.session_databases() {
        let Some(database) = Database::open(&known.place)? else { continue };
        let dir = doomed.home.dir_of(known.agent.as_deref());
        database.rows(CLAIM_ORIGINS, &["entry_key", "session_id"], |row| {
            match row.text(1).and_then(|id| doomed.job_deleting(dir, &id)) {
                Some(job) => claims.extend(row.text(0).map(|claim| (claim, job))),
                None => shared.extend(row.text(0)),
            }
        })?;
    }
    let with_origin = |(claim, job)| {
        let origin = if shared.contains(&claim) { Origin::AlsoASurvivor(job) } else { Origin::Only(job) };
        (claim, origin)
    };
    Ok(claims.into_iter().map(with_origin).collect())
}
