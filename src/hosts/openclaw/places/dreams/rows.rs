//! The rows that tie notes and dreaming's claims to a conversation.

use std::collections::{BTreeSet, HashMap};

use super::Dreams;
use super::quoted::{Quoted, job_of_session_path};
use crate::formats::json::Container;
use crate::hosts::openclaw::databases::STATE;
use crate::hosts::openclaw::doomed::Doomed;
use crate::hosts::openclaw::names;
use crate::plan::{JobId, Plan, RowEdit, Stage};
use crate::view::{self, Database};
use crate::wire::{Kept, Why};

pub(crate) const PLUGIN_STATE: &str = "plugin_state_entries";
const PROVENANCE: &str = "core:memory-artifact-provenance";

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

impl<'a> Dreams<'a> {
    /// Dreaming's rows in the state database: quotes under a claim, cursors under an id, and notes' provenance.
    pub(crate) fn plan_rows(
        &self,
        plan: &mut Plan,
        doomed: &Doomed,
        database: &Database,
    ) -> view::Result<()> {
        const COLUMNS: [&str; 4] = ["plugin_id", "namespace", "entry_key", "value_json"];
        let mut rows = Vec::new();
        database.rows(PLUGIN_STATE, &COLUMNS, |row| {
            rows.push(([0, 1, 2].map(|at| row.text(at).unwrap_or_default()), row.bytes(3).to_vec()))
        })?;
        let mut claims = self.claims.clone();
        for (_, json) in rows.iter().filter(|([plugin, ..], _)| plugin == "memory-core") {
            let fields = Container::head(json);
            if let Some((claim, job)) = fields.text("key").zip(self.job_quoted_by(&fields)) {
                claims.entry(claim).or_insert(Origin::Only(job));
            }
        }
        for (identity, json) in rows {
            let fields = Container::head(&json);
            // Another file stays, and needs its row: that may mark it as untrusted.
            let is_of_reset_note =
                fields.text("relativePath").is_some_and(|path| is_named_as_reset_note(&path));
            let origin = match identity[0].as_str() {
                PROVENANCE if is_of_reset_note => provenance_job(doomed, &fields).map(Origin::Only),
                "memory-core" => fields.text("key").and_then(|key| {
                    let of_cursor = || self.job_of_cursor(doomed, &fields, &key).map(Origin::Only);
                    claims.get(&key).copied().or_else(of_cursor)
                }),
                _ => None,
            };
            match origin {
                Some(Origin::Only(job)) => {
                    let edit = RowEdit::Delete {
                        table: PLUGIN_STATE,
                        columns: COLUMNS[..3].into(),
                        values: identity.into(),
                    };
                    plan.edit_rows(&[job], Stage::Records, &database.place, edit);
                }
                Some(Origin::AlsoASurvivor(job)) => {
                    plan.keep(&[job], Kept::at(&database.place, Why::Shared).in_table(PLUGIN_STATE))
                }
                None => {
                    let jobs = self.needles.in_bytes(&json);
                    let why = if identity[0] == PROVENANCE { Why::Note } else { Why::Unproven };
                    plan.keep(&jobs, Kept::at(&database.place, why).in_table(PLUGIN_STATE));
                }
            }
        }
        Ok(())
    }

    /// By its folder's name, which outlives a move of the home.
    fn workspace_of(&self, row: &Container) -> Option<&Quoted<'a>> {
        let folder = row.text("workspaceDir")?;
        let name = folder.rsplit(['/', '\\']).find(|part| !part.is_empty())?;
        let named = || self.workspaces.iter().filter(|quoted| quoted.workspace.place.name() == name);
        named()
            .find(|quoted| quoted.workspace.place.path() == std::path::Path::new(&folder))
            .or(named().next().filter(|_| named().count() == 1))
    }

    fn job_quoted_by(&self, row: &Container) -> Option<JobId> {
        let value = row.nested("value");
        self.workspace_of(row)?.job_at(&value.text("path")?, value.number("startLine")?)
    }

    /// A cursor's key is a note's path, or `<agent>:sessions/<agent>/<id>[:<n>]`.
    fn job_of_cursor(&self, doomed: &Doomed, row: &Container, key: &str) -> Option<JobId> {
        match key.split(':').find(|part| part.starts_with("sessions/")) {
            Some(path) => job_of_session_path(doomed, path),
            None => self.workspace_of(row)?.own_notes.get(key).copied(),
        }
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

fn provenance_job(doomed: &Doomed, row: &Container) -> Option<JobId> {
    let by_key = || doomed.job_of(&doomed.home.key(&row.text("sessionKey")?)).filter(|_| !doomed.is_sweep());
    by_key().or_else(|| doomed.job_deleting(None, &row.text("sessionId")?))
}

pub(super) fn written_notes(doomed: &Doomed) -> view::Result<Vec<WrittenNote>> {
    let mut notes = Vec::new();
    let Some(state) = Database::open(&doomed.home.in_root(STATE))? else { return Ok(notes) };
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
    for known in doomed.home.databases.iter().filter(|known| known.has_sessions) {
        let Some(database) = Database::open(&known.place)? else { continue };
        let store = doomed.home.store_of(known.agent.as_deref());
        database.rows("memory_entry_origins", &["entry_key", "session_id"], |row| {
            match row.text(1).and_then(|id| doomed.job_deleting(store, &id)) {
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
