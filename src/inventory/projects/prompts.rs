//! A prompt history whose ids can be wrong. An entry is the conversation's whose log has its text soonest after it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::{LogContent, ProjectFolder, ProjectLog, ProjectLogs};
use crate::formats::json::Selector;
use crate::formats::lines;
use crate::inventory::{Asked, Going, HistoryLine, JsonStore, Name, Survey};
use crate::parallel;
use crate::path::Place;
use crate::plan::Stage;
use crate::wire::What;

/// A log's message follows the history's entry within this time.
const DELAY_MS: u64 = 10_000;

pub(crate) struct TypedPrompt {
    /// At first the id that it is filed under, which counts if no log has its text.
    pub owner: Name,
    pub text: String,
    pub time: u64,
    pub file: Place,
    /// How it is taken out: of a sound file, or as these lines of a damaged one.
    pub cut: Result<Selector, Vec<u8>>,
}

/// The entries that a log has a message for, each with how badly that fits. A fork's copied messages are not its own.
fn claims(prompts: &[TypedPrompt], log: &ProjectLog, content: &LogContent) -> Vec<(usize, (bool, u64))> {
    let mut claims = Vec::new();
    for (time, text) in
        content.texts.iter().filter(|(time, _)| !log.ends.is_fork || *time >= log.ends.started_at)
    {
        let first = prompts.partition_point(|it| it.time + DELAY_MS < *time);
        let before =
            (first..prompts.len()).map(|at| (at, &prompts[at])).take_while(|(_, it)| it.time <= *time);
        let held = before.filter(|(_, it)| text.contains(it.text.trim()));
        claims.extend(held.map(|(at, it)| (at, (text.trim() != it.text.trim(), time - it.time))));
    }
    claims
}

/// Gives each entry that is `doubted`, or that a `named` log claims, to the log that fits best. To spare reading
/// every log, the others keep their ids. Says which were looked for in the logs, and are in none.
fn attribute(
    prompts: &mut [TypedPrompt],
    logs: Vec<(&Name, &ProjectLog)>,
    named: &HashSet<&str>,
    is_doubted: impl Fn(&str) -> bool,
) -> Vec<bool> {
    let (ours, others): (Vec<_>, Vec<_>) = logs.into_iter().partition(|(id, _)| named.contains(&***id));
    let fits = |id: &Name, claims: Vec<(usize, _)>| {
        Vec::from_iter(claims.into_iter().map(|(at, fit)| (at, fit, prompts[at].owner != *id, id.clone())))
    };
    let mut all = parallel::map(&ours, |(id, log)| fits(id, claims(prompts, log, log.content()))).concat();
    let mut is_open = Vec::from_iter(prompts.iter().map(|it| is_doubted(&it.owner)));
    // What was typed while a named one was in use may be its own, in words that its log does not have.
    for (_, log) in &ours {
        let [first, end] = [log.ends.started_at.saturating_sub(DELAY_MS), log.used_at() + 1]
            .map(|time| prompts.partition_point(|it| it.time < time));
        is_open[first.min(end)..end].fill(true);
    }
    all.iter().for_each(|claim| is_open[claim.0] = true);
    let times = BTreeSet::from_iter(prompts.iter().zip(&is_open).filter(|it| *it.1).map(|it| it.0.time));
    let spans = |(_, log): &(_, &ProjectLog)| {
        let next = times.range(log.ends.started_at.saturating_sub(DELAY_MS)..).next();
        next.is_some_and(|&time| time <= log.used_at() + DELAY_MS)
    };
    let rivals = Vec::from_iter(others.into_iter().filter(spans));
    all.extend(parallel::map(&rivals, |(id, log)| fits(id, claims(prompts, log, &log.read_all()))).concat());
    all.sort();
    for (at, _, _, id) in all.into_iter().rev() {
        (prompts[at].owner, is_open[at]) = (id, false);
    }
    is_open
}

impl ProjectLogs {
    pub(super) fn attribute_prompts(&mut self, survey: &mut Survey, asked: Asked, named: &HashSet<&str>) {
        let mut logs = vec![Vec::new(); self.projects.len()];
        self.by_id.iter().for_each(|(id, all)| all.iter().for_each(|log| logs[log.project].push((id, log))));
        let is_doubted =
            |id: &str| named.contains(id) || (!asked.is_change() && !self.by_id.contains_key(id));
        for (at, (ProjectFolder { prompts, path, .. }, logs)) in
            self.projects.iter_mut().zip(logs).enumerate()
        {
            for prompt in prompts.iter_mut() {
                let name = self.namesakes.get(&prompt.owner).and_then(|names| names.get(&at));
                prompt.owner = name.unwrap_or(&prompt.owner).clone();
            }
            prompts.sort_by_key(|prompt| prompt.time);
            let has_unread = logs.iter().any(|(id, log)| log.stamp.is_none() && !named.contains(&***id));
            let unmatched = attribute(prompts, logs, named, is_doubted);
            let mut members = BTreeMap::<&Place, Vec<_>>::new();
            for (TypedPrompt { owner, text, time, file, cut }, is_unmatched) in prompts.iter().zip(unmatched)
            {
                if let Some(trace) = survey.trace(owner) {
                    trace.note(Some(text.clone()).filter(|text| !text.starts_with('/')), Some(*time));
                    trace.project = trace.project.take().or(path.clone());
                }
                if is_unmatched && asked.is_change() && !named.contains(&**owner) {
                    // No member, so that the search does not take it for a survivor's.
                    continue;
                } else if is_unmatched && asked.is_change() && has_unread && !text.starts_with('/') {
                    self.withheld.push((owner.clone(), file.clone()));
                    continue;
                }
                cut.iter().for_each(|it| members.entry(file).or_default().push((owner.clone(), it.clone())));
            }
            let store =
                |(file, all): (&Place, _)| JsonStore::new(file.clone(), What::History, Stage::Record, all);
            survey.inventory.json_stores.extend(members.into_iter().map(store));
        }
    }

    /// The lines of each history of commands, and the entries in damaged files of those that go.
    pub(crate) fn history(&self, going: &Going) -> Vec<HistoryLine> {
        let mut found = Vec::new();
        for ProjectFolder { prompts, commands: (place, bytes), .. } in &self.projects {
            let commands =
                lines::spans(bytes).map(|span| &bytes[span]).filter(|it| !it.trim_ascii().is_empty());
            let mut typists = HashMap::<_, _>::from_iter(commands.map(|line| (line, Vec::new())));
            for TypedPrompt { owner, text, file, cut, .. } in prompts {
                let lines = || text.trim().lines().map(str::as_bytes);
                if lines().all(|line| typists.contains_key(line)) {
                    lines().for_each(|line| typists.entry(line).or_default().push(owner.clone()));
                }
                let lines = cut.as_ref().err().filter(|_| going.job_of(owner).is_some());
                found.extend(lines.map(|lines| HistoryLine::new(file, lines, vec![owner.clone()])));
            }
            found.extend(typists.into_iter().map(|(line, names)| HistoryLine::new(place, line, names)));
        }
        found
    }
}
