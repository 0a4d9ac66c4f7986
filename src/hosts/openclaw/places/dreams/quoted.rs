//! Reads a workspace's notes, corpus and dream reports.

use super::origins::{WrittenNote, is_named_as_reset_note};
use crate::hosts::kit::*;
use crate::hosts::openclaw::ownership::doomed::Doomed;
use crate::hosts::openclaw::ownership::home::Workspace;
use crate::hosts::openclaw::reset_note;

const CORPUS: &str = "memory/.dreams/session-corpus";

/// What one workspace holds of the conversations that go. Paths are relative to it, with `/`.
pub(super) struct Quoted<'a> {
    pub workspace: &'a Workspace,
    /// Each corpus file's lines, by number.
    pub lines: BTreeMap<String, BTreeMap<u64, (Vec<u8>, JobId)>>,
    /// Notes that are as the host wrote them, or are already gone.
    pub own_notes: BTreeMap<String, JobId>,
    /// Notes and prose that stay.
    pub kept: BTreeMap<String, BTreeSet<JobId>>,
    /// Blocks of dream reports that cite those lines and notes.
    pub blocks: Vec<(String, Vec<u8>, JobId)>,
    /// A part that is a link.
    pub outside: Option<(Place, Vec<JobId>)>,
}

impl<'a> Quoted<'a> {
    pub(super) fn read(
        workspace: &'a Workspace,
        doomed: &Doomed,
        written: &[WrittenNote],
    ) -> view::Result<Self> {
        let mut quoted = Self {
            workspace,
            lines: BTreeMap::new(),
            own_notes: BTreeMap::new(),
            kept: BTreeMap::new(),
            blocks: Vec::new(),
            outside: None,
        };
        let read = quoted
            .read_notes(doomed, written)
            .and_then(|()| quoted.read_corpus(doomed))
            .and_then(|()| quoted.read_reports());
        match read {
            Err(link) if link.reason == Reason::OutOfScope => {
                let jobs = workspace.agents.iter().flat_map(|agent| doomed.jobs_in(agent));
                quoted.outside = Some((link.place, jobs.collect()));
            }
            read => read?,
        }
        Ok(quoted)
    }

    /// Each with its file's path and its job.
    pub(super) fn corpus_lines(&self) -> impl Iterator<Item = (&String, &[u8], JobId)> {
        self.lines
            .iter()
            .flat_map(|(path, lines)| lines.values().map(move |(text, job)| (path, &text[..], *job)))
    }

    pub(super) fn place(&self, path: &str) -> Option<Place> {
        self.workspace.place.descend(path.split('/'))
    }

    pub(super) fn edit(&self, plan: &mut Plan, path: &str, job: JobId, edit: LineEdit) {
        if let Some(place) = self.place(path) {
            plan.add(&[job], Stage::Record, &place, What::Memory, Action::EditLines(edit));
        }
    }

    /// The files in a folder that end so, by their relative paths.
    fn files(&self, folder: &str, ending: &str) -> view::Result<Vec<(String, Place)>> {
        let Some(place) = self.place(folder) else { return Ok(Vec::new()) };
        let files =
            view::places_in(&place, |entry| entry.kind == FileKind::File && entry.text().ends_with(ending))?;
        Ok(files.into_iter().map(|file| (format!("{folder}/{}", file.name()), file)).collect())
    }

    fn read_notes(&mut self, doomed: &Doomed, written: &[WrittenNote]) -> view::Result<()> {
        let needles = doomed.needles();
        for (path, place) in self.files("memory", ".md")? {
            let (jobs, read) = view::scan(&place, needles);
            read?;
            let mut candidates = written.iter().filter(|note| note.path == path);
            let unedited = candidates.find(|note| is_unedited_reset_note(&place, note, needles));
            match unedited.map(|note| note.job).or_else(|| reset_note::job_of(doomed, &place)) {
                Some(job) => _ = self.own_notes.insert(path, job),
                None => self.keep(&path, jobs),
            }
        }
        for note in written {
            let Some(place) = self.place(&note.path) else { continue };
            if !self.workspace.agents.contains(&note.agent) || self.own_notes.contains_key(&note.path) {
                continue;
            }
            if view::exists(&place)? {
                self.keep(&note.path, [note.job]);
            } else if is_named_as_reset_note(&note.path) {
                self.own_notes.insert(note.path.clone(), note.job);
            }
        }
        Ok(())
    }

    fn keep(&mut self, path: &str, jobs: impl IntoIterator<Item = JobId>) {
        for job in jobs {
            self.kept.entry(path.into()).or_default().insert(job);
        }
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
        let quoted = self.corpus_lines().map(|(_, _, job)| job);
        let dreamed: BTreeSet<JobId> = quoted.chain(self.own_notes.values().copied()).collect();
        if dreamed.is_empty() {
            return Ok(());
        }
        for phase in view::list(&self.workspace.place.at("memory/dreaming"))? {
            for (path, place) in self.files(&format!("memory/dreaming/{}", phase.text()), ".md")? {
                let Some((bytes, _)) = view::read(&place, MAX_STORE_BYTES)? else { continue };
                for (block, job) in self.quotes_in(&bytes) {
                    self.blocks.push((path.clone(), block.to_vec(), job));
                }
                // A theme is a single word, drawn from any number of conversations.
                if memchr::memmem::find(&bytes, b"- Theme:").is_some() {
                    self.keep(&path, dreamed.clone());
                }
            }
        }
        // The model's own prose, which names no source.
        for path in ["DREAMS.md", "MEMORY.md"] {
            if !self.lines.is_empty() && view::exists(&self.workspace.place.at(path))? {
                self.keep(path, dreamed.clone());
            }
        }
        Ok(())
    }

    /// The list items, each with its indented lines, that quote a line or a note that goes.
    pub(super) fn quotes_in<'t>(&self, text: &'t [u8]) -> Vec<(&'t [u8], JobId)> {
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

    pub(super) fn job_at(&self, path: &str, line: u64) -> Option<JobId> {
        self.own_notes.get(path).copied().or_else(|| Some(self.lines.get(path)?.get(&line)?.1))
    }
}

/// Provenance names only a file's last writer, so the header has to name that conversation too.
fn is_unedited_reset_note(place: &Place, note: &WrittenNote, needles: &Needles<JobId>) -> bool {
    const HEADER_LINES: usize = 4;
    let Ok(Some((bytes, _))) = view::read(place, MAX_RECORD_BYTES) else { return false };
    let mut header = lines::spans(&bytes).take(HEADER_LINES).map(|span| &bytes[span]);
    is_named_as_reset_note(&note.path)
        && note.hash == sha256_hex(&bytes)
        && header.any(|line| line.starts_with(b"- **Session ") && needles.in_bytes(line).contains(&note.job))
}

/// For a path that ends `<agent>/<id>`, with or without the ending of a file.
pub(super) fn job_of_session_path(doomed: &Doomed, path: &str) -> Option<JobId> {
    let (home, mut parts) = (doomed.home, path.rsplit('/'));
    let name = parts.next()?;
    let stem = if name.contains(".jsonl") { home.stem_of(name) } else { name };
    doomed.job_deleting(home.dir_of(parts.next()), stem)
}
