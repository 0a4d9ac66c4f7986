//! What became, or would become, of one name.

use serde::Serialize;
use session_delete::{Changes, DeleteReply, DeleteRequest, SessionInfo, SessionResult};

use crate::failure::{Failure, Verdict};
use crate::homes::Home;

/// The library's result for one name, with the home that it was in.
#[derive(Serialize)]
pub struct Outcome<'a> {
    #[serde(flatten)]
    pub home: Option<&'a Home>,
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
    pub fn refused(home: Option<&'a Home>, session: &str, failure: Failure) -> Self {
        Self::new(home, session, Some(failure), SessionResult::default())
    }

    /// One for each name of `request`, even when it was refused as a whole and has no results.
    pub fn all(home: &'a Home, request: &DeleteRequest, reply: DeleteReply) -> Vec<Self> {
        let mut results = reply.results.into_iter();
        let outcome = |session: &String| match results.next() {
            Some(result) => Self::new(Some(home), session, Failure::of(&result.status), result),
            None => Self::new(Some(home), session, Failure::of(&reply.status), SessionResult::default()),
        };
        request.sessions.iter().map(outcome).collect()
    }

    fn new(home: Option<&'a Home>, session: &str, failure: Option<Failure>, result: SessionResult) -> Self {
        Self {
            home,
            session: session.into(),
            verdict: failure.into(),
            descendants: result.descendants,
            changes: result.changes,
            info: None,
            failure_shown: false,
        }
    }

    /// Turns a plan into a failure: none of it happened.
    pub fn withdraw(&mut self, failure: &Failure) {
        *self = Self::refused(self.home, &self.session, failure.clone());
    }

    pub fn tree(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.session).chain(&self.descendants)
    }
}
