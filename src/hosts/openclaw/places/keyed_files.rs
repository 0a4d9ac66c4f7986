//! JSON files whose records each name their conversation: the ACP ledger of 2026.5, and commitments.

use crate::hosts::kit::*;
use crate::hosts::openclaw::layout::{Key, LOCKS, names};
use crate::hosts::openclaw::ownership::doomed::Doomed;
use crate::hosts::openclaw::ownership::home::OpenClawHome;

const LEDGER: &str = "acp/event-ledger.json";
const KEY: &str = "sessionKey";
/// Each file, with where its records are.
const FILES: [(&str, &[&str]); 2] =
    [(LEDGER, &["sessions"]), ("commitments/commitments.json", &["commitments"])];

pub(super) fn plan(plan: &mut Plan, doomed: &Doomed) {
    for (name, within) in FILES {
        let original = doomed.home.in_root(name);
        let read = |file: &Place| {
            let Some((bytes, _)) = view::read(file, MAX_STORE_BYTES)? else { return Ok(Vec::new()) };
            Ok(Container::document(&bytes).at(file)?.values(within, By::Field(KEY)))
        };
        let jobs = plan.open_jobs();
        for file in names::with_copies(&original)
            .inspect_err(|error| plan.keep_unread(&jobs, error))
            .unwrap_or_default()
        {
            let keys = read(&file).inspect_err(|error| plan.keep_unread(&jobs, error)).unwrap_or_default();
            let planned = plan.steps.len();
            for key in BTreeSet::from_iter(keys) {
                if let Some(job) = doomed.job_of(&doomed.home.key(&key)) {
                    plan.drop_json(job, &file, What::Records, Selector::new(within, By::Field(KEY), &key));
                }
            }
            if name == LEDGER && file == original {
                plan.lock(&file, &LOCKS, plan.steps.len() > planned);
            }
        }
    }
}

/// The ledger and its copies.
pub(super) fn ledgers(home: &OpenClawHome) -> view::Result<Vec<Place>> {
    names::with_copies(&home.in_root(LEDGER))
}

/// The files that each conversation sent over ACP. Nothing else names an image that ClawX staged.
pub(super) fn sent_files(home: &OpenClawHome, ledger: &Place) -> view::Result<Vec<(Key, String)>> {
    let (Some((bytes, _)), mut sent) = (view::read(ledger, MAX_STORE_BYTES)?, Vec::new()) else {
        return Ok(Vec::new());
    };
    for (_, session) in Container::document(&bytes).at(ledger)?.nested("sessions").containers() {
        let Some(key) = session.text(KEY).map(|key| home.key(&key)) else { continue };
        for (_, event) in session.nested("events").containers() {
            let update = event.nested("update");
            let is_users = update.text("sessionUpdate").is_some_and(|kind| kind.starts_with("user"));
            sent.extend(
                update.nested("content").text("uri").filter(|_| is_users).map(|uri| (key.clone(), uri)),
            );
        }
    }
    Ok(sent)
}
