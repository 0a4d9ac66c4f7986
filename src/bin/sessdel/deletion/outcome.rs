//! The result of deleting one conversation, or of a dry run.

use serde::Serialize;
use session_delete::{Changes, DeleteReply, DeleteRequest, SessionInfo, SessionResult, WarningCode};

use crate::failure::{Failure, Verdict};
use crate::homes::HostRoot;

#[derive(Serialize)]
pub struct Outcome<'a> {
    #[serde(flatten)]
    pub home: Option<&'a HostRoot>,
    pub session: String,
    #[serde(flatten)]
    pub verdict: Verdict,
    /// Only ever the library's word.
    pub erased: bool,
    pub descendants: Vec<String>,
    #[serde(flatten)]
    pub changes: Changes,
    #[serde(skip)]
    pub info: Option<SessionInfo>,
    /// Those of the reply that it came in.
    #[serde(skip)]
    pub(super) warnings: Vec<WarningCode>,
    #[serde(skip)]
    pub(super) failure_shown: bool,
}

impl<'a> Outcome<'a> {
    /// One that deleted nothing.
    pub fn empty(home: Option<&'a HostRoot>, session: &str, failure: Option<Failure>) -> Self {
        Self {
            home,
            session: session.into(),
            verdict: failure.into(),
            erased: false,
            descendants: Vec::new(),
            changes: Changes::default(),
            info: None,
            warnings: Vec::new(),
            failure_shown: false,
        }
    }

    /// One for each name of `request`, even when it was refused as a whole and has no results.
    pub fn all(home: &'a HostRoot, request: &DeleteRequest, reply: DeleteReply) -> Vec<Self> {
        let mut results = reply.results.into_iter();
        let outcome = |session: &String| match results.next() {
            Some(SessionResult { status, erased, descendants, changes, .. }) => {
                let warnings = reply.warnings.iter().map(|warning| warning.code).collect();
                Self {
                    erased,
                    descendants,
                    changes,
                    warnings,
                    ..Self::empty(Some(home), session, Failure::of(&status))
                }
            }
            None => Self::empty(Some(home), session, Failure::of(&reply.status)),
        };
        request.sessions.iter().map(outcome).collect()
    }

    /// Replaces a planned deletion with a failure that changed nothing.
    pub fn withdraw(&mut self, failure: &Failure) {
        *self = Self::empty(self.home, &self.session, Some(failure.clone()));
    }

    /// Whether it is deleted in `home`, or planned to be.
    pub fn goes_from(&self, home: &HostRoot) -> bool {
        self.verdict.is_ok() && self.home == Some(home)
    }

    pub fn tree(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.session).chain(&self.descendants)
    }
}
