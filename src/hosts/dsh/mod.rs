//! DeepSeek Harness: a folder of zstd logs for each session, and a few shared stores.

mod attachments;
mod copies;
mod delete;
mod disk;
mod family;
mod find;
mod home;
mod ids;
mod layout;
mod list;
mod log;
mod patches;
mod references;
mod search_index;
mod semaphores;
mod session;
mod staged;
mod stores;
mod sweep;
mod temp;

use std::collections::HashMap;
use std::path::PathBuf;

use super::{Host, expand, has_any, setting};
use crate::path::{Place, Site};
use crate::plan::{Context, JobId, Plan};
use crate::search::Haystack;
use crate::view::{self, Missed, Unreadable, Watch};
use crate::wire::{DeleteRequest, Refusal, SessionInfo};

const USUAL_ROOT: &str = "~/.dsh";

/// The ids that go, each with the job that deletes it.
type Doomed = HashMap<String, JobId>;

/// The jobs that answer for a place that may hold any conversation.
fn open_jobs(plan: &Plan) -> Vec<JobId> {
    let is_open = |job: &JobId| plan.jobs[*job].refusal.is_none() && plan.jobs[*job].covered_by.is_none();
    (0..plan.jobs.len()).filter(is_open).collect()
}

/// For a place that a rerun could not make up for once the log is gone. If it was the disk that failed, the place
/// is left unlisted, so that the engine refuses and a retry can still do it all.
fn keep_unless_passing(plan: &mut Plan, jobs: &[JobId], error: &Unreadable) {
    let is_it = |missed: &Missed| matches!(missed, Missed::Failed(failed) if failed.place == error.place);
    if !Watch::current().missed().iter().any(is_it) {
        plan.keep_unread(jobs, error);
    }
}

pub(super) struct Dsh;

impl Host for Dsh {
    fn name(&self) -> &'static str {
        "dsh"
    }

    fn default_root(&self) -> Option<PathBuf> {
        expand(setting("DSH_HOME").as_deref().unwrap_or(USUAL_ROOT), std::env::home_dir())
    }

    fn recognises(&self, root: &Place) -> view::Result<bool> {
        let signs = [
            "storages/workspace.json",
            "storages/session_projcache",
            "storages/session_projcache.json",
            "cordis.patch.yml",
            ".anonymous-user-id",
        ];
        let mut is_found = has_any(root, &signs)?;
        for profile in view::places_in(&root.at("profiles"), |_| !is_found)? {
            is_found |= has_any(&profile, &["cordis.yml", "cordis.patch.yml"])?;
        }
        // Other programs name their project folders alike, and keep files in them where DSH has folders.
        for project in
            view::places_in(&root.at("sessions"), |entry| !is_found && ids::is_project(&entry.text()))?
        {
            let entries = view::list(&project)?;
            is_found |=
                entries.is_empty() || entries.iter().any(|entry| entry.kind == view::FileKind::Folder);
        }
        Ok(is_found)
    }

    fn plan_delete(&self, site: &Site, request: &DeleteRequest, context: &Context) -> Result<Plan, Refusal> {
        delete::plan(site, request, context)
    }

    fn plan_sweep(&self, site: &Site, orphans: bool, context: &Context) -> Result<Plan, Refusal> {
        sweep::plan(site, orphans, context)
    }

    fn list(&self, site: &Site) -> Result<(Vec<SessionInfo>, Vec<Unreadable>), Refusal> {
        Ok(list::list(site))
    }

    fn haystack<'a>(&self, site: &'a Site) -> Box<dyn Haystack + 'a> {
        Box::new(find::Places::new(site))
    }
}
