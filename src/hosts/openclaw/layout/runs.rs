//! The host's records of sub-agent runs, tasks and cron runs, wherever a release keeps them.

use super::dialect::Dialect;
use super::key::Key;
use super::names;
use super::schema::{CRON_RUNS, FLOWS, SUBAGENT_RUNS, TASKS};
use crate::hosts::kit::*;

/// Where 2026.4 keeps them.
pub(crate) const SUBAGENT_FILE: &str = "subagents/runs.json";
pub(crate) const CRON_LOGS: &str = "cron/runs";

/// Where one record is.
#[derive(Clone, Debug)]
pub(crate) enum RecordAt {
    Row { table: &'static str, columns: Vec<&'static str>, values: Vec<String> },
    Member(String),
    Line(Vec<u8>),
}

/// A record that holds a task or a result.
#[derive(Clone, Debug)]
pub(crate) struct RunRecord {
    pub place: Place,
    pub location: RecordAt,
    /// The session that did the work.
    pub worker: Option<Key>,
    pub worker_id: Option<String>,
    /// The sessions that asked for it.
    pub requesters: Vec<Key>,
    /// The worker was spawned for it.
    pub is_spawn: bool,
    pub cron_job: Option<String>,
    /// `cron:<job>:<start>`, which ties a cron run's log to its task.
    pub cron_run: Option<String>,
    pub flow: Option<String>,
    pub attachments: Option<String>,
    pub time: u64,
}

impl RunRecord {
    fn at(place: &Place, location: RecordAt) -> Self {
        Self {
            place: place.clone(),
            location,
            worker: None,
            worker_id: None,
            requesters: Vec::new(),
            is_spawn: false,
            cron_job: None,
            cron_run: None,
            flow: None,
            attachments: None,
            time: 0,
        }
    }

    fn of_cron(self, job: Option<String>, key: Option<Key>, id: Option<String>, started: u64) -> Self {
        let worker = key.map(|key| id.as_deref().map_or(key.clone(), |id| key.for_transcript(id)));
        let cron_run = job.as_ref().filter(|_| started > 0).map(|job| format!("cron:{job}:{started}"));
        Self { worker, worker_id: id, cron_job: job, cron_run, time: started, ..self }
    }
}

pub(crate) fn in_database(database: &Database, dialect: &Dialect) -> view::Result<Vec<RunRecord>> {
    let mut runs = Vec::new();
    // `system:cron:<job>` owns a job's tasks. It is no session, so it must not look like one that is gone.
    let key = |row: &Row, at: usize| {
        row.text(at).filter(|text| !text.starts_with("system:")).map(|text| dialect.link(&text))
    };
    // The first `identifying` columns find a row again.
    let mut read =
        |table, identifying, columns: &[&'static str], fill: &dyn Fn(RunRecord, &Row) -> RunRecord| {
            database.rows(table, columns, |row| {
                if let Some(values) = (0..identifying).map(|at| row.value(at)).collect() {
                    let location = RecordAt::Row { table, columns: columns[..identifying].into(), values };
                    runs.push(fill(RunRecord::at(&database.place, location), row));
                }
            })
        };
    let columns = [
        "run_id",
        "child_session_key",
        "requester_session_key",
        "controller_session_key?",
        "payload_json?",
        "created_at?",
    ];
    read(SUBAGENT_RUNS, 1, &columns, &|run, row| RunRecord {
        worker: key(row, 1),
        requesters: key(row, 2).into_iter().chain(key(row, 3)).collect(),
        is_spawn: true,
        attachments: Container::head(row.bytes(4)).text("attachmentsDir"),
        time: row.number(5),
        ..run
    })?;
    let columns = [
        "task_id",
        "child_session_key",
        "requester_session_key?",
        "owner_key",
        "runtime?",
        "source_id?",
        "run_id?",
        "parent_flow_id?",
    ];
    read(TASKS, 1, &columns, &|run, row| RunRecord {
        worker: key(row, 1),
        requesters: key(row, 2).into_iter().chain(key(row, 3)).collect(),
        is_spawn: row.bytes(4) == b"subagent",
        cron_job: row.text(5).filter(|_| row.bytes(4) == b"cron"),
        cron_run: row.text(6).filter(|_| row.bytes(4) == b"cron"),
        flow: row.text(7),
        ..run
    })?;
    read(FLOWS, 1, &["flow_id", "owner_key"], &|run, row| RunRecord {
        requesters: key(row, 1).into_iter().collect(),
        flow: row.text(0),
        ..run
    })?;
    let columns = ["store_key", "job_id", "seq", "session_key", "session_id", "run_at_ms?"];
    read(CRON_RUNS, 3, &columns, &|run, row| {
        run.of_cron(row.text(1), key(row, 3), row.text(4), row.number(5))
    })?;
    Ok(runs)
}

pub(crate) fn in_files(
    subagents: &Place,
    cron: &Place,
    dialect: &Dialect,
) -> Vec<view::Result<Vec<RunRecord>>> {
    // An upgrade renames these logs and leaves them there.
    let is_log = |name: &str| {
        name.ends_with(".jsonl")
            || name.find(".jsonl.").is_some_and(|at| names::is_copy_of(&name[at..], ".jsonl"))
    };
    let logs: Vec<_> = match view::places_in(cron, |entry| is_log(&entry.text())) {
        Ok(logs) => logs.iter().map(|log| cron_runs(log, dialect)).collect(),
        Err(error) => vec![Err(error)],
    };
    let spawns = match names::with_copies(subagents) {
        Ok(files) => files.iter().map(|file| subagent_runs(file, dialect)).collect(),
        Err(error) => vec![Err(error)],
    };
    spawns.into_iter().chain(logs).collect()
}

fn subagent_runs(place: &Place, dialect: &Dialect) -> view::Result<Vec<RunRecord>> {
    let Some((bytes, _)) = view::read(place, MAX_STORE_BYTES)? else { return Ok(Vec::new()) };
    let run = |(id, record): (&str, Container)| {
        let key = |name: &str| record.text(name).map(|text| dialect.link(&text));
        RunRecord {
            worker: key("childSessionKey"),
            requesters: key("requesterSessionKey").into_iter().chain(key("controllerSessionKey")).collect(),
            is_spawn: true,
            attachments: record.text("attachmentsDir"),
            time: record.number("createdAt").unwrap_or(0),
            ..RunRecord::at(place, RecordAt::Member(id.into()))
        }
    };
    Ok(Container::document(&bytes).at(place)?.nested("runs").containers().map(run).collect())
}

fn cron_runs(log: &Place, dialect: &Dialect) -> view::Result<Vec<RunRecord>> {
    let Some((bytes, _)) = view::read(log, MAX_STORE_BYTES)? else { return Ok(Vec::new()) };
    let run = |line: &[u8]| {
        let record = Container::head(line);
        let key = record.text("sessionKey").map(|text| dialect.link(&text));
        let started = record.number("runAtMs").unwrap_or(0);
        RunRecord::at(log, RecordAt::Line(line.to_vec())).of_cron(
            record.text("jobId"),
            key,
            record.text("sessionId"),
            started,
        )
    };
    Ok(lines::spans(&bytes).map(|span| &bytes[span]).filter(|line| !line.is_empty()).map(run).collect())
}
