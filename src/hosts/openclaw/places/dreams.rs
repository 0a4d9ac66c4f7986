//! What the host copies into a workspace: a note at each reset, and the nightly dreaming job's quotes.
//!
//! Dreaming quotes messages into a corpus, one line each, and everything else cites those lines by number.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::super::databases::STATE;
use super::super::doomed::Doomed;
use super::super::names;
use super::workspaces::{Workspace, Workspaces};
use crate::formats::json::Container;
use crate::formats::lines::{self, LineEdit};
use crate::formats::needles::Needles;
use crate::formats::sha256_hex;
use crate::limits::{MAX_RECORD_BYTES, MAX_STORE_BYTES};
use crate::path::Place;
use crate::plan::{Action, JobId, Plan, RowEdit, Stage};
use crate::view::{self, Database, FileKind};
use crate::wire::{Kept, Reason, What, Why};

pub(super) const PLUGIN_STATE: &str = "plugin_state_entries";
const PROVENANCE: &str = "core:memory-artifact-provenance";
const CORPUS: &str = "memory/.dreams/session-corpus";

pub(super) struct Dreams<'a> {
    workspaces: Vec<Quoted<'a>>,
    /// Dreaming's claims that came only from the conversations that go, or also from a survivor.
    claims: HashMap<String, (JobId, bool)>,
    needles: &'a Needles<JobId>,
}

/// What one workspace holds of the conversations that go. Paths are relative to it, with `/`.
struct Quoted<'a> {
    workspace: &'a Workspace,
    /// Each corpus file's lines, by number.
    lines: BTreeMap<String, BTreeMap<u64, (Vec<u8>, JobId)>>,
    /// Notes that are as the host wrote them, or are already gone.
    own_notes: BTreeMap<String, JobId>,
    /// Notes and prose that stay.
    kept: BTreeMap<String, BTreeSet<JobId>>,
    /// Blocks of dream reports that cite those lines and notes.
    blocks: Vec<(String, Vec<u8>, JobId)>,
    /// A part that is a link.
    outside: Option<(Place, Vec<JobId>)>,
}

impl<'a> Dreams<'a> {
    pub(super) fn read(
        doomed: &Doomed,
        workspaces: &'a Workspaces,
        needles: &'a Needles<JobId>,
    ) -> view::Result<Self> {
        let written = written_notes(doomed)?;
        let mut dreams = Self { workspaces: Vec::new(), claims: claims(doomed)?, needles };
        for workspace in &workspaces.inside {
            let mut quoted = Quoted {
                workspace,
                lines: BTreeMap::new(),
                own_notes: BTreeMap::new(),
                kept: BTreeMap::new(),
                blocks: Vec::new(),
                outside: None,
            };
            let read = quoted
                .read_notes(needles, &written)
                .and_then(|()| quoted.read_corpus(doomed))
                .and_then(|()| quoted.read_reports());
            match read {
                Err(error) if error.reason == Reason::OutOfScope => {
                    quoted.outside = Some((
                        error.place,
                        workspace.agents.iter().flat_map(|agent| doomed.jobs_in(agent)).collect(),
                    ));
                }
                read => read?,
            }
            dreams.workspaces.push(quoted);
        }
        Ok(dreams)
    }

    fn of(&self, agent: &str) -> impl Iterator<Item = &Quoted<'a>> {
        self.workspaces.iter().filter(move |quoted| quoted.workspace.agents.iter().any(|own| own == agent))
    }

    /// Whether this agent's memory index may have chunks of it.
    pub(super) fn concern(&self, agent: &str) -> bool {
        self.of(agent)
            .any(|quoted| !quoted.lines.is_empty() || !quoted.own_notes.is_empty() || !quoted.kept.is_empty())
    }

    pub(super) fn jobs_changing(&self, agent: &str, path: &str) -> BTreeSet<JobId> {
        let lines = self
            .of(agent)
            .filter_map(|quoted| quoted.lines.get(path))
            .flat_map(|lines| lines.values().map(|&(_, job)| job));
        lines.chain(self.of(agent).filter_map(|quoted| quoted.own_notes.get(path).copied())).collect()
    }

    pub(super) fn jobs_keeping(&self, agent: &str, path: &str) -> Vec<JobId> {
        self.of(agent).filter_map(|quoted| quoted.kept.get(path)).flatten().copied().collect()
    }

    pub(super) fn jobs_cited_in(&self, agent: &str, text: &[u8]) -> Vec<JobId> {
        self.of(agent).flat_map(|quoted| quoted.quotes_in(text)).map(|(_, job)| job).collect()
    }

    pub(super) fn plan_citations(&self, plan: &mut Plan) {
        for quoted in &self.workspaces {
            for (path, &job) in &quoted.own_notes {
                if let Some(note) = quoted.place(path).filter(|note| matches!(view::exists(note), Ok(true))) {
                    plan.add_sized(
                        &[job],
                        Stage::Text,
                        &note,
                        What::Memory,
                        view::size(&note),
                        Action::RemoveFile,
                    );
                }
            }
            for (path, text, job) in &quoted.blocks {
                quoted.edit(plan, path, *job, LineEdit { text: text.clone(), keep_numbering: false });
            }
            for (place, jobs) in
                quoted.kept.iter().filter_map(|(path, jobs)| Some((quoted.place(path)?, jobs)))
            {
                plan.keep(&jobs.iter().copied().collect::<Vec<_>>(), Kept::at(place, Why::Note));
            }
            quoted.outside.iter().for_each(|(place, jobs)| plan.keep(jobs, Kept::at(place, Why::Outside)));
        }
    }

    pub(super) fn plan_sources(&self, plan: &mut Plan) {
        for quoted in &self.workspaces {
            for (path, (text, job)) in
                quoted.lines.iter().flat_map(|(path, lines)| lines.values().map(move |line| (path, line)))
            {
                quoted.edit(plan, path, *job, LineEdit { text: text.clone(), keep_numbering: true });
            }
        }
    }

    /// Dreaming's rows in the state database: quotes under a claim, cursors under an id, and notes' provenance.
    pub(super) fn plan_rows(
        &self,
        plan: &mut Plan,
        doomed: &Doomed,
        database: &Database,
    ) -> view::Result<()> {
        const COLUMNS: [&str; 4] = ["plugin_id", "namespace", "entry_key", "value_json"];
        let mut rows = Vec::new();
        database.rows(PLUGIN_STATE, &COLUMNS, |row| {
            rows.push(([0, 1, 2].map(|at| row.text(at).unwrap_or_default()), row.bytes(3).to_vec()))
        })?;
        let mut claims = self.claims.clone();
        for (_, json) in rows.iter().filter(|([plugin, ..], _)| plugin == "memory-core") {
            let fields = Container::head(json);
            if let Some((claim, job)) = fields.text("key").zip(self.job_quoted_by(&fields)) {
                claims.entry(claim).or_insert((job, false));
            }
        }
        for (identity, json) in rows {
            let fields = Container::head(&json);
            let verdict = match identity[0].as_str() {
                PROVENANCE => provenance_job(doomed, &fields).map(|job| (job, false)),
                "memory-core" => fields.text("key").and_then(|key| {
                    claims
                        .get(&key)
                        .copied()
                        .or(self.job_of_cursor(doomed, &fields, &key).map(|job| (job, false)))
                }),
                _ => None,
            };
            match verdict {
                Some((job, false)) => {
                    let edit = RowEdit::Delete {
                        table: PLUGIN_STATE,
                        columns: COLUMNS[..3].into(),
                        values: identity.into(),
                    };
                    plan.edit_rows(&[job], Stage::Records, &database.place, edit);
                }
                Some((job, true)) => {
                    plan.keep(&[job], Kept::at(&database.place, Why::Shared).in_table(PLUGIN_STATE))
                }
                None => {
                    let jobs: Vec<JobId> = self.needles.in_bytes(&json).into_iter().collect();
                    plan.keep(&jobs, Kept::at(&database.place, Why::Unproven).in_table(PLUGIN_STATE));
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

impl Quoted<'_> {
    fn place(&self, path: &str) -> Option<Place> {
        self.workspace.place.descend(path.split('/'))
    }

    fn edit(&self, plan: &mut Plan, path: &str, job: JobId, edit: LineEdit) {
        self.place(path).iter().for_each(|place| {
            plan.add(&[job], Stage::Records, place, What::Memory, Action::EditLines(edit.clone()))
        });
    }

    /// The files in a folder that end so, by their relative paths.
    fn files(&self, folder: &str, ending: &str) -> view::Result<Vec<(String, Place)>> {
        let Some(place) = self.place(folder) else { return Ok(Vec::new()) };
        let files = view::list(&place)?
            .into_iter()
            .filter(|entry| entry.kind == FileKind::File && entry.text().ends_with(ending));
        Ok(files.map(|entry| (format!("{folder}/{}", entry.text()), place.listed(&entry.name))).collect())
    }

    fn read_notes(&mut self, needles: &Needles<JobId>, written: &[WrittenNote]) -> view::Result<()> {
        for (path, place) in self.files("memory", ".md")? {
            let (jobs, read) = view::scan(&place, needles);
            read?;
            let candidates = || written.iter().filter(|note| note.path == path && jobs.contains(&note.job));
            let bytes = if candidates().next().is_some() {
                view::read(&place, MAX_RECORD_BYTES).ok().flatten()
            } else {
                None
            };
            match bytes.and_then(|(bytes, _)| candidates().find(|note| note.hash == sha256_hex(&bytes))) {
                Some(note) => _ = self.own_notes.insert(path.clone(), note.job),
                None if !jobs.is_empty() => _ = self.kept.insert(path.clone(), jobs.clone()),
                None => {}
            }
        }
        for note in written.iter().filter(|note| self.workspace.agents.contains(&note.agent)) {
            if self.place(&note.path).is_some_and(|place| matches!(view::exists(&place), Ok(false))) {
                self.own_notes.insert(note.path.clone(), note.job);
            }
        }
        Ok(())
    }

    /// A line starts `[<agent>/sessions/<agent>/<id>#L<n>]`.
    fn read_corpus(&mut self, doomed: &Doomed) -> view::Result<()> {
        for (path, place) in self.files(CORPUS, ".txt")? {
            let Some((bytes, _)) = view::read(&place, MAX_STORE_BYTES)? else { continue };
            for (number, line) in (1..).zip(lines::spans(&bytes).map(|span| &bytes[span])) {
                let text = String::from_utf8_lossy(line);
                let source = text
                    .strip_prefix('[')
                    .and_then(|rest| rest.split_once(']'))
                    .and_then(|(source, _)| source.split_once("#L"));
                if let Some(job) = source.and_then(|(source, _)| job_of_session_path(doomed, source)) {
                    self.lines.entry(path.clone()).or_default().insert(number, (line.to_vec(), job));
                }
            }
        }
        Ok(())
    }

    fn read_reports(&mut self) -> view::Result<()> {
        let quoted = self.lines.values().flat_map(|lines| lines.values().map(|&(_, job)| job));
        let dreamed: BTreeSet<JobId> = quoted.chain(self.own_notes.values().copied()).collect();
        if dreamed.is_empty() {
            return Ok(());
        }
        for phase in view::list(&self.workspace.place.at("memory/dreaming"))? {
            for (path, place) in self.files(&format!("memory/dreaming/{}", phase.text()), ".md")? {
                let Some((bytes, _)) = view::read(&place, MAX_STORE_BYTES)? else { continue };
                let blocks = self
                    .quotes_in(&bytes)
                    .into_iter()
                    .map(|(block, job)| (path.clone(), block.to_vec(), job));
                self.blocks.extend(blocks.collect::<Vec<_>>());
                // A theme is a single word, drawn from any number of conversations.
                if memchr::memmem::find(&bytes, b"- Theme:").is_some() {
                    self.kept.insert(path, dreamed.clone());
                }
            }
        }
        // The model's own prose, which names no source.
        for path in ["DREAMS.md", "MEMORY.md"] {
            if !self.lines.is_empty() && view::exists(&self.workspace.place.at(path))? {
                self.kept.insert(path.into(), dreamed.clone());
            }
        }
        Ok(())
    }

    /// The list items, each with its indented lines, that quote a line or a note that goes.
    fn quotes_in<'t>(&self, text: &'t [u8]) -> Vec<(&'t [u8], JobId)> {
        let mut blocks = Vec::<std::ops::Range<usize>>::new();
        for line in lines::spans(text) {
            match blocks.last_mut() {
                Some(block) if text[line.clone()].starts_with(b"  ") => block.end = line.end,
                _ => blocks.push(line),
            }
        }
        let job_cited = |block: &[u8]| {
            let block = String::from_utf8_lossy(block);
            let citations = block.rsplit_once("evidence").filter(|_| !block.starts_with("- Theme:"))?.1;
            citations.split([' ', ',', '=', ']', '\r', '\n']).find_map(|citation| {
                let (path, range) = citation.rsplit_once(':')?;
                self.job_at(path, range.split('-').next()?.parse().ok()?)
            })
        };
        blocks
            .into_iter()
            .filter_map(|block| Some((&text[block.clone()], job_cited(&text[block])?)))
            .collect()
    }

    fn job_at(&self, path: &str, line: u64) -> Option<JobId> {
        self.own_notes.get(path).copied().or_else(|| Some(self.lines.get(path)?.get(&line)?.1))
    }
}

/// For a path that ends `<agent>/<id>`, with or without the ending of a file.
fn job_of_session_path(doomed: &Doomed, path: &str) -> Option<JobId> {
    let (home, mut parts) = (doomed.home, path.rsplit('/'));
    let name = parts.next()?;
    let stem =
        if name.contains(".jsonl") { names::parse(name, &|stem| home.ledger.knows(stem)).0 } else { name };
    doomed.fate(home.store_of(parts.next()), stem).jobs_if_it_goes()?.pop()
}

/// A note as the host's provenance row describes it.
struct WrittenNote {
    agent: String,
    path: String,
    hash: String,
    job: JobId,
}

fn provenance_job(doomed: &Doomed, row: &Container) -> Option<JobId> {
    let by_key = || doomed.job_of(&doomed.home.key(&row.text("sessionKey")?)).filter(|_| !doomed.is_sweep());
    by_key().or_else(|| doomed.fate(None, &row.text("sessionId")?).jobs_if_it_goes()?.pop())
}

fn written_notes(doomed: &Doomed) -> view::Result<Vec<WrittenNote>> {
    let mut notes = Vec::new();
    let Some(state) = Database::open(&doomed.home.site.root.at(STATE))? else { return Ok(notes) };
    state.rows_where(PLUGIN_STATE, &["value_json"], ("plugin_id", PROVENANCE), |row| {
        let fields = Container::head(row.bytes(0));
        let note = || {
            let agent = doomed.home.key(&fields.text("sessionKey")?).agent().to_owned();
            Some(WrittenNote {
                agent,
                path: fields.text("relativePath")?,
                hash: fields.text("fileHash")?,
                job: provenance_job(doomed, &fields)?,
            })
        };
        notes.extend(note());
    })?;
    Ok(notes)
}

fn claims(doomed: &Doomed) -> view::Result<HashMap<String, (JobId, bool)>> {
    let (mut claims, mut shared) = (HashMap::new(), BTreeSet::new());
    for known in doomed.home.databases.iter().filter(|known| known.has_sessions) {
        let Some(database) = Database::open(&known.place)? else { continue };
        let store = doomed.home.store_of(known.agent.as_deref());
        database.rows("memory_entry_origins", &["entry_key", "session_id"], |row| {
            match row.text(1).and_then(|id| doomed.fate(store, &id).jobs_if_it_goes()?.pop()) {
                Some(job) => claims.extend(row.text(0).map(|claim| (claim, job))),
                None => shared.extend(row.text(0)),
            }
        })?;
    }
    Ok(claims.into_iter().map(|(claim, job)| (claim.clone(), (job, shared.contains(&claim)))).collect())
}
