//! The result of deleting one conversation, or of a dry run.

use serde::Serialize;
use session_delete::{Changes, DeleteReply, DeleteRequest, SessionInfo, SessionResult};

use crate::failure::{Failure, Verdict};
use crate::homes::HostRoot;

#[derive(Serialize)]
pub struct Outcome<'a> {
    #[serde(flatten)]
    pub home: Option<&'a HostRoot>,
    pub session: String,
    #[serde(flatten)]
    pub verdict: Verdict,
    pub descendants: Vec<String>,
    #[serde(flatten)]
    pub changes: Changes,
    #[serde(skip)]
    pub info: Option<SessionInfo>,
    #[serde(skip)]
    pub(super) failure_shown: bool,
}

impl<'a> Outcome<'a> {
    /// One that deleted nothing.
    pub fn empty(home: Option<&'a HostRoot>, session: &str, failure: Option<Failure>) -> Self {
        let (session, verdict, changes) = (session.into(), failure.into(), Changes::default());
        Self { home, session, verdict, descendants: Vec::new(), changes, info: None, failure_shown: false }
    }

    /// One for each name of `request`, even when it was refused as a whole and has no results.
    pub fn all(home: &'a HostRoot, request: &DeleteRequest, reply: DeleteReply) -> Vec<Self> {
        let mut results = reply.results.into_iter();
        let outcome = |session: &String| match results.next() {
            Some(SessionResult { status, descendants, changes, .. }) => {
                Self { descendants, changes, ..Self::empty(Some(home), session, Failure::of(&status)) }
            }
            None => Self::empty(Some(home), session, Failure::of(&reply.status)),
        };
        request.sessions.iter().map(outcome).collect()
    }

    /// Replaces a planned deletion with a failure that changed nothing.
    pub fn withdraw(&mut self, failure: &Failure) {
        *self = Self::empty(self.home, &self.session, Some(failure.clone()));
    }

    pub fn tree(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.session).chain(&self.descendants)
    }
}
