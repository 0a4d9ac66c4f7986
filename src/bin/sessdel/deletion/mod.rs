//! The options of one command's deletion, and the requests that are made from them.

mod batches;
mod copies;
mod erasure;
mod outcome;
mod recheck;
mod records;
mod show;
mod steps;
mod summary;

use session_delete::{DeleteRequest, SessionInfo, Verify, ViaHost};

pub use self::outcome::Outcome;
pub use self::summary::Summary;
use crate::args::{Consent, Reach};
use crate::backends::Backends;
use crate::failure::Failure;
use crate::homes::HostRoot;
use crate::records::Records;
use crate::time;

pub struct Deletion<'a> {
    pub homes: &'a [HostRoot],
    pub consent: Consent,
    pub reach: Reach,
    /// Those that the flags name. The summary has those that the user confirms as well.
    pub backends: Backends,
    /// Set by `prune`. A conversation that is in use or needed, or was used after this, is skipped without failing.
    pub idle_since: Option<u64>,
    /// When we began to read what the user is shown. A conversation that is used after this is refused.
    pub seen_at: u64,
    pub records: Records,
    /// For the receipt: why the list that was chosen from may be incomplete.
    pub unlisted: Option<Failure>,
    /// For the receipt: the chats that `--peer` left out.
    pub shared: Vec<String>,
}

impl<'a> Deletion<'a> {
    /// Make it before reading anything that the user will choose from.
    pub fn new(
        homes: &'a [HostRoot],
        consent: Consent,
        reach: Reach,
        backends: Backends,
    ) -> Result<Self, Failure> {
        if reach.require_erased && reach.verify() == Verify::Off {
            return Err(Failure::usage("--require-erased needs the search that --verify off leaves out."));
        }
        Ok(Self {
            homes,
            consent,
            reach,
            backends,
            idle_since: None,
            seen_at: time::now(),
            records: Records::default(),
            unlisted: None,
            shared: Vec::new(),
        })
    }

    /// A dry run, with no search: only one whose findings are shown is worth its time.
    pub fn request(&self, home: &HostRoot, sessions: Vec<String>, backends: &Backends) -> DeleteRequest {
        let mut request = DeleteRequest::new(home.location.clone(), sessions);
        request.dry_run = true;
        request.verify = Verify::Off;
        request.cascade = !self.reach.no_cascade;
        request.unshared_attachments = self.reach.unshared_attachments;
        request.via_host = self.reach.gateway.then_some(ViaHost::Available);
        request.backend_roots = backends.roots.clone();
        request.if_idle_since = self.idle_since;
        request
    }

    /// The `ifIdleSince` to send. It is later than `seen_at` for a conversation that is dated in the future.
    fn idle_limit<'i>(&self, infos: impl IntoIterator<Item = &'i SessionInfo>) -> u64 {
        self.idle_since
            .unwrap_or_else(|| infos.into_iter().map(|info| info.updated_at).fold(self.seen_at, u64::max))
    }
}
