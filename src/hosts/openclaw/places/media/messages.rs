//! Searches the messages of the conversations that go, or of all others, in files and rows alike.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use crate::formats::needles::Needles;
use crate::hosts::openclaw::databases::KnownDatabase;
use crate::hosts::openclaw::doomed::Doomed;
use crate::hosts::openclaw::first_prompt;
use crate::hosts::openclaw::home::Hides;
use crate::hosts::openclaw::key::Key;
use crate::hosts::openclaw::places::transcripts::Removed;
use crate::hosts::openclaw::store::File;
use crate::parallel;
use crate::plan::JobId;
use crate::view::{self, Database, FileKind};

/// The tables that hold messages, each with the column that says whose they are.
const MESSAGE_TABLES: [(&str, &str); 6] = [
    ("transcript_events", "session_id"),
    ("session_transcript_archives", "session_id"),
    ("session_transcript_cold_archives", "session_id"),
    ("session_pending_inputs", "session_id"),
    ("acp_replay_events", "session_key"),
    ("cron_jobs", "job_id"),
];

type Holders<T> = BTreeMap<T, BTreeSet<JobId>>;

/// The jobs whose messages hold each needle, and the jobs with a message that could not be read.
pub(super) fn in_doomed_messages<T: Clone + Ord + Send + Sync>(
    doomed: &Doomed,
    removed: &[Removed],
    needles: &Needles<T>,
    only_users: bool,
) -> view::Result<(Holders<T>, Vec<JobId>)> {
    let is_wanted = |event: &[u8]| !only_users || !first_prompt::is_agents(event);
    let (mut found, mut unread) = (Holders::<T>::new(), Vec::new());
    let mut add = |jobs: &[JobId], (hits, is_whole): (BTreeSet<T>, bool)| {
        hits.into_iter().for_each(|hit| found.entry(hit).or_default().extend(jobs));
        unread.extend(jobs.iter().filter(|_| !is_whole));
    };
    let files: Vec<_> =
        removed.iter().filter(|it| it.file.role.holds_messages() && it.file.kind == FileKind::File).collect();
    let scans = parallel::map(&files, |removed| view::scan_lines(&removed.file.place, needles, is_wanted));
    for (removed, (hits, read)) in files.iter().zip(scans) {
        add(&removed.jobs, (hits, read.is_ok()));
    }
    for known in &doomed.home.databases {
        let Some(database) = Database::open(&known.place)? else { continue };
        for (table, column) in MESSAGE_TABLES {
            for value in database.distinct(table, column)? {
                if let Some(jobs) = jobs_of(doomed, known, column, &value) {
                    database.rows_where(table, &["*"], (column, &value), |row| {
                        add(&jobs, row.scan_lines(needles, is_wanted))
                    })?;
                }
            }
        }
    }
    Ok((found, unread))
}

#[derive(Default)]
pub(super) struct Users {
    /// Each needle that a survivor holds, with that survivor if we know it.
    pub by_item: BTreeMap<usize, Option<Key>>,
    /// A message could not be read, and may hold any of them.
    pub are_incomplete: bool,
}

pub(super) fn in_surviving_messages(
    doomed: &Doomed,
    removed: &[Removed],
    needles: &Needles<usize>,
) -> view::Result<Users> {
    let home = doomed.home;
    let mut users =
        Users { are_incomplete: home.gaps.iter().any(|gap| gap.hides != Hides::Copies), ..Users::default() };
    let mut add = |user: &dyn Fn() -> Option<Key>, (hits, is_whole): (BTreeSet<usize>, bool)| {
        for hit in hits {
            let known = users.by_item.entry(hit).or_default();
            *known = known.take().or_else(user);
        }
        users.are_incomplete |= !is_whole;
    };
    let going: HashSet<_> = removed.iter().map(|removed| &removed.file.place).collect();
    let is_staying = |file: &File| {
        file.role.holds_messages()
            && matches!(file.kind, FileKind::File | FileKind::Link)
            && !going.contains(&file.place)
    };
    let files: Vec<_> = home.files().filter(|(_, file)| is_staying(file)).collect();
    let scans = parallel::map(&files, |(_, file)| view::scan(&file.place, needles));
    for ((store, file), (hits, read)) in files.into_iter().zip(scans) {
        let user = || {
            let mut keys = home.claims(Some(store), &file.stem).into_iter().map(|claim| &claim.key);
            keys.find(|key| doomed.job_of(key).is_none()).cloned()
        };
        add(&user, (hits, read.is_ok()));
    }
    let (in_jobs, read) = view::scan(&home.in_root("cron/jobs.json"), needles);
    add(&|| None, (in_jobs, read.is_ok()));
    for known in &home.databases {
        let Some(database) = Database::open(&known.place)? else { continue };
        for (table, column) in MESSAGE_TABLES {
            database.rows(table, &[column, "*"], |row| {
                let value = row.text(0).unwrap_or_default();
                if jobs_of(doomed, known, column, &value).is_none() {
                    let user = || Key::parse(&value).or_else(|| home.owner(None, &value).cloned());
                    add(&user, row.scan(needles));
                }
            })?;
        }
    }
    Ok(users)
}

fn jobs_of(doomed: &Doomed, known: &KnownDatabase, column: &str, value: &str) -> Option<Vec<JobId>> {
    match column {
        "session_id" => doomed.fate(doomed.home.store_of(known.agent.as_deref()), value).jobs_if_it_goes(),
        "session_key" => doomed.job_of(&doomed.home.key(value)).map(|job| vec![job]),
        _ => None,
    }
}
