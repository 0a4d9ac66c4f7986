//! The rows in the state database of what the host has learnt from a conversation, by dreaming above all.

use super::files::Dreams;
use super::origins::{Origin, PROVENANCE, is_named_as_reset_note, provenance_job};
use super::quoted::{Quoted, job_of_session_path};
use crate::hosts::kit::*;
use crate::hosts::openclaw::layout::schema::PLUGIN_STATE;
use crate::hosts::openclaw::ownership::doomed::Doomed;

impl<'a> Dreams<'a> {
    /// Quotes under a claim, cursors under an id, and notes' provenance.
    pub(crate) fn plan_rows(&self, plan: &mut Plan, doomed: &Doomed, state: &Database) -> view::Result<()> {
        const COLUMNS: [&str; 4] = ["plugin_id", "namespace", "entry_key", "value_json"];
        let mut rows = Vec::new();
        state.rows(PLUGIN_STATE, &COLUMNS, |row| {
            rows.push(([0, 1, 2].map(|at| row.text(at).unwrap_or_default()), row.bytes(3).to_vec()))
        })?;
        let edits =
            plan.steps.iter().filter(|step| step.place == state.place).filter_map(|it| it.action.row_edit());
        let deleted = HashSet::<_>::from_iter(edits.filter_map(|edit| match edit {
            RowEdit::Delete { table: PLUGIN_STATE, values, .. } => Some(&values[..]),
            _ => None,
        }));
        rows.retain(|(identity, _)| !deleted.contains(&identity[..]));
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
                // Teams has the model reflect on a reply that the user voted down.
                "msteams" if identity[1] == "feedback-learnings" => fields
                    .text("sessionKey")
                    .and_then(|key| doomed.job_of(&doomed.home.key(&key)))
                    .map(Origin::Only),
                _ => None,
            };
            match origin {
                Some(Origin::Only(job)) => {
                    let edit = RowEdit::Delete {
                        table: PLUGIN_STATE,
                        columns: COLUMNS[..3].into(),
                        values: identity.into(),
                    };
                    plan.edit_rows(&[job], Stage::Record, &state.place, edit);
                }
                Some(Origin::AlsoASurvivor(job)) => {
                    plan.keep(&[job], Kept::at(&state.place, Why::Shared).in_table(PLUGIN_STATE))
                }
                None => {
                    let jobs = doomed.needles().in_bytes(&json);
                    let why = if identity[0] == PROVENANCE { Why::Note } else { Why::Unproven };
                    plan.keep(&jobs, Kept::at(&state.place, why).in_table(PLUGIN_STATE));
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
