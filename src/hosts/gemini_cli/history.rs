//! The prompt history, whose ids can be wrong, and the shell history, which has none.

use super::home::{GeminiHome, Project};
use super::log::{self, Transcript};
use crate::hosts::kit::*;

/// The log's message follows the history's entry within this time.
const DELAY_MS: u64 = 10_000;

pub(super) struct Prompt {
    /// At first the id that the process started with, which `/clear` and `/resume` do not change.
    pub owner: Name,
    text: String,
    time: u64,
    file: Place,
    /// How it is taken out: of a sound file, or as these lines of a damaged one.
    cut: Result<Selector, Vec<u8>>,
}

impl Prompt {
    fn new(file: &Place, entry: &Container, lines: Option<&[u8]>) -> Option<Self> {
        let (id, text) = (entry.text("sessionId").filter(|id| log::is_id(id))?, entry.start_of("message")?);
        let (field, value) =
            entry.text("timestamp").map_or(("sessionId", id.clone()), |time| ("timestamp", time));
        let selector = Selector {
            holding: Some(("message", text.clone())),
            ..Selector::new(&[], By::Field(field), &value)
        };
        let (time, cut) =
            (time_ms(&value).unwrap_or(0), lines.map_or(Ok(selector), |lines| Err(lines.into())));
        Some(Self { owner: id.into(), text, time, file: file.clone(), cut })
    }
}

fn prompts_in(file: &Place, bytes: &[u8]) -> Vec<Prompt> {
    if let Some(entries) = Container::document(bytes).ok().filter(|it| it.members().all(|it| it.0.is_empty()))
    {
        return entries.containers().filter_map(|(_, entry)| Prompt::new(file, &entry, None)).collect();
    }
    let starts =
        Vec::from_iter(lines::spans(bytes).filter(|it| &bytes[it.clone()] == b"  {").map(|it| it.start));
    let pieces = starts
        .iter()
        .zip(starts.iter().copied().skip(1).chain([bytes.len()]))
        .map(|(&from, to)| &bytes[from..to]);
    pieces.filter_map(|it| Prompt::new(file, &Container::head(it), Some(it.trim_ascii_end()))).collect()
}

/// The entries that a log has a message for, each with how well that fits. A fork's copied messages are not its own.
fn claims(prompts: &[Prompt], log: &Transcript) -> Vec<(usize, (bool, u64))> {
    let mut claims = Vec::new();
    for (time, text) in log.said().texts.iter().filter(|(time, _)| !log.is_import || *time >= log.started_at)
    {
        let (text, first) =
            (log::command(text).unwrap_or(text), prompts.partition_point(|it| it.time + DELAY_MS < *time));
        let before = prompts.iter().enumerate().skip(first).take_while(|(_, it)| it.time <= *time);
        let held = before.filter(|(_, it)| text.contains(it.text.trim()));
        claims.extend(held.map(|(at, it)| (at, (text.trim() != it.text.trim(), time - it.time))));
    }
    claims
}

impl GeminiHome<'_> {
    pub(super) fn read_prompts(&mut self) {
        for Project { folder, prompts, .. } in &mut self.projects {
            let is_history = |name: &str| {
                name == "logs.json" || (name.starts_with("logs.json.") && name.ends_with(".bak"))
            };
            for (file, _) in self.survey.entries(folder).iter().filter(|it| is_history(&it.0.name())) {
                let read = self.survey.or_gap(view::read(file, MAX_STORE_BYTES));
                prompts.extend(read.into_iter().flat_map(|(bytes, _)| prompts_in(file, &bytes)));
            }
            prompts.sort_by_key(|prompt| prompt.time);
        }
    }

    /// To spare reading every log, an entry keeps its id if that is alive and the request is not about either.
    pub(super) fn attribute_prompts(&mut self, asked: Asked, named: &HashSet<&str>) {
        let mut logs = vec![Vec::new(); self.projects.len()];
        self.logs.iter().for_each(|(id, all)| all.iter().for_each(|log| logs[log.project].push((id, log))));
        for (Project { prompts, path, .. }, logs) in self.projects.iter_mut().zip(logs) {
            let is_open =
                |id: &str| named.contains(id) || (!asked.is_change() && !self.logs.contains_key(id));
            let claimed = logs
                .iter()
                .filter(|(id, _)| named.contains(&***id))
                .flat_map(|(_, log)| claims(prompts, log));
            let doubted = prompts.iter().filter(|it| is_open(&it.owner));
            let times =
                BTreeSet::from_iter(doubted.chain(claimed.map(|(at, _)| &prompts[at])).map(|it| it.time));
            let spans = |log: &Transcript| {
                times
                    .range(log.started_at.saturating_sub(DELAY_MS)..)
                    .next()
                    .is_some_and(|&it| it <= log.used_at + DELAY_MS)
            };
            let rivals =
                Vec::from_iter(logs.into_iter().filter(|(id, log)| named.contains(&***id) || spans(log)));
            let fits = parallel::map(&rivals, |(id, log)| {
                Vec::from_iter(
                    claims(prompts, log)
                        .into_iter()
                        .map(|(at, fit)| (at, fit, prompts[at].owner != **id, *id)),
                )
            });
            // The best fit comes last.
            for (at, _, _, id) in BTreeSet::from_iter(fits.concat()).into_iter().rev() {
                prompts[at].owner = id.clone();
            }
            let mut members = BTreeMap::<&Place, Vec<_>>::new();
            for prompt in prompts.iter() {
                if let Some(trace) = self.survey.trace(&prompt.owner) {
                    trace
                        .note(Some(prompt.text.clone()).filter(|it| !it.starts_with('/')), Some(prompt.time));
                    trace.project = trace.project.take().or(path.clone());
                }
                prompt.cut.iter().for_each(|it| {
                    members.entry(&prompt.file).or_default().push((prompt.owner.clone(), it.clone()))
                });
            }
            let stores = members
                .into_iter()
                .map(|(file, all)| JsonStore::new(file.clone(), What::History, Stage::Record, all));
            self.survey.inventory.json_stores.extend(stores);
        }
    }

    pub(super) fn history_lines(&self, going: &Going) -> Vec<HistoryLine> {
        let (mut found, mut damaged) = (Vec::new(), Vec::new());
        for Project { folder, prompts, .. } in &self.projects {
            let place = folder.at("shell_history");
            let bytes = view::read(&place, MAX_STORE_BYTES).ok().flatten().map(|it| it.0).unwrap_or_default();
            let mut typists =
                HashMap::<_, _>::from_iter(lines::spans(&bytes).map(|it| (&bytes[it], Vec::new())));
            typists.retain(|line, _| !line.trim_ascii().is_empty());
            for Prompt { owner, text, file, cut, .. } in prompts {
                let lines = || text.trim().lines().map(str::as_bytes);
                if lines().all(|line| typists.contains_key(line)) {
                    lines().for_each(|line| typists.entry(line).or_default().push(owner.clone()));
                }
                let lines = cut.as_ref().err().filter(|_| going.job_of(owner).is_some());
                damaged.extend(lines.map(|lines| HistoryLine::new(file, lines, vec![owner.clone()])));
            }
            found.extend(typists.into_iter().map(|(line, names)| HistoryLine::new(&place, line, names)));
        }
        found.into_iter().chain(damaged).collect()
    }
}
