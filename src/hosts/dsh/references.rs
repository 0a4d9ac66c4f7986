//! Who names what. DSH keeps no owner for a temp file or an attachment, so the logs have to be read.

use std::collections::{BTreeMap, BTreeSet};

use super::Doomed;
use super::home::Home;
use super::session::{Log, Session};
use crate::formats::needles::Needles;
use crate::plan::JobId;
use crate::{parallel, view};

/// The names that some sessions' logs hold.
pub(super) struct References<'a> {
    pub by_name: BTreeMap<String, Vec<&'a str>>,
    /// Sessions whose logs could not be read in full, and so may name anything.
    pub unread: Vec<&'a str>,
    /// Those logs.
    pub damaged: Vec<&'a Log>,
}

impl<'a> References<'a> {
    pub(super) fn read(
        sessions: &[(&'a String, &'a Session)],
        names: impl IntoIterator<Item = String>,
    ) -> Self {
        let mut references = Self { by_name: BTreeMap::new(), unread: Vec::new(), damaged: Vec::new() };
        let names: Vec<String> = names.into_iter().collect();
        if names.is_empty() {
            return references;
        }
        let needles = Needles::new(names.iter().cloned().zip(0..));
        let scans = parallel::map(sessions, |(_, session)| {
            let (mut found, mut damaged) = (BTreeSet::<usize>::new(), Vec::new());
            for (at, log) in session.logs.iter().enumerate() {
                let (mut hits, read) = view::scan(&log.place, &needles);
                found.append(&mut hits);
                damaged.extend((read.is_err() || !log.has_header).then_some(at));
            }
            (found, damaged)
        });
        for (&(id, session), (found, damaged)) in sessions.iter().zip(scans) {
            let is_whole = session.obstacle.is_none() && damaged.is_empty();
            references.damaged.extend(damaged.into_iter().map(|at| &session.logs[at]));
            found
                .into_iter()
                .for_each(|at| references.by_name.entry(names[at].clone()).or_default().push(id));
            references.unread.extend((!is_whole).then_some(id.as_str()));
        }
        references
    }

    pub(super) fn named_by(&self, name: &str) -> Option<&'a str> {
        self.by_name.get(name)?.first().copied()
    }

    /// A session that names it, or may.
    pub(super) fn user(&self, name: &str) -> Option<&'a str> {
        self.named_by(name).or(self.unread.first().copied())
    }

    /// The jobs whose sessions name it.
    pub(super) fn jobs(&self, name: &str, doomed: &Doomed) -> Vec<JobId> {
        let jobs: BTreeSet<JobId> =
            self.by_name.get(name).into_iter().flatten().map(|id| doomed[*id]).collect();
        jobs.into_iter().collect()
    }
}

/// The sessions that go, and those that stay.
pub(super) fn split<'a>(home: &'a Home, doomed: &Doomed) -> [Vec<(&'a String, &'a Session)>; 2] {
    <(Vec<_>, Vec<_>)>::into(home.sessions.iter().partition(|(id, _)| doomed.contains_key(*id)))
}
