//! The files that conversations carry, whether or not another uses them too.

use std::collections::{BTreeSet, HashMap};

use crate::formats::needles::Needles;
use crate::inventory::*;
use crate::path::Place;
use crate::plan::{Job, Plan};
use crate::view::{self, FileKind, Unreadable};
use crate::wire::{Role, What};

#[derive(Default)]
pub(super) struct Files {
    items: Vec<Attachment>,
    by_session: HashMap<Name, BTreeSet<usize>>,
    /// The folders in which a host may keep a tool's output that is too long for its log.
    spills: HashMap<Name, Vec<Place>>,
    pub unreadable: Vec<Unreadable>,
}

impl Files {
    pub(super) fn of(home: &dyn Home, sessions: Jobs) -> Self {
        let mut files = Self::default();
        files.add_handed_over(home, Vec::from_iter(sessions.keys().cloned()));
        let going = Going::new(home, sessions, None);
        let read = files.add_carried(home, &going);
        files.unreadable.extend(read.err());
        for part in home.inventory().parts.iter().filter(|part| part.what == What::Attachment) {
            let files_of_part = vec![part.place.clone()];
            files
                .items
                .push(Attachment { files: files_of_part, ..Attachment::new(part.what, GoesIf::Carried) });
            files.add(going.ledger.owners(&part.mark), files.items.len() - 1);
        }
        for part in
            home.inventory().parts.iter().filter(|part| matches!(part.what, What::Records | What::Temp))
        {
            for owner in going.ledger.owners(&part.mark).into_iter().filter(|it| going.job_of(it).is_some()) {
                files.spills.entry(owner).or_default().push(part.place.clone());
            }
        }
        files
    }

    fn add(&mut self, sessions: impl IntoIterator<Item = Name>, item: usize) {
        sessions.into_iter().for_each(|name| _ = self.by_session.entry(name).or_default().insert(item));
    }

    /// The folders that only a host's own rules tie to a conversation, such as what a sub-agent was given.
    fn add_handed_over(&mut self, home: &dyn Home, names: Vec<Name>) {
        let mut plan = Plan { jobs: names.iter().map(|_| Job::default()).collect(), ..Plan::default() };
        // Another store that cannot be read is no reason to refuse a copy.
        _ = home.refine(&Going::new(home, names.iter().cloned().zip(0..).collect(), None), &mut plan);
        for step in plan.steps.into_iter().filter(|step| step.what == What::Attachment) {
            self.items
                .push(Attachment { files: vec![step.place], ..Attachment::new(step.what, GoesIf::Carried) });
            self.add(step.jobs.iter().map(|&job| names[job].clone()), self.items.len() - 1);
        }
    }

    fn add_carried(&mut self, home: &dyn Home, going: &Going) -> view::Result<()> {
        let mut unused = Plan { jobs: vec![Job::default()], ..Plan::default() };
        self.items.extend(home.attachments(going, &mut unused)?.items);
        let is_ours = |mark: &Mark| going.ledger.owners(mark).iter().any(|it| going.job_of(it).is_some());
        for are_uploads in [false, true] {
            let items =
                self.items.iter().zip(0..).filter(|it| (it.0.goes_if == GoesIf::SentByUser) == are_uploads);
            let links =
                Needles::new(items.flat_map(|(item, at)| item.links.iter().map(move |it| (it.clone(), at))));
            // A tool's output can list anyone's upload.
            let counts = |event: &[u8]| !are_uploads || home.speaker(event) != Some(Speaker::Agent);
            for (at, marks) in Mentions::in_home(home, is_ours, &links, &counts)?.by_needle {
                self.add(marks.iter().flat_map(|mark| going.ledger.owners(mark)), at);
            }
        }
        for at in 0..self.items.len() {
            self.add(Vec::from_iter(self.items[at].holders().cloned()), at);
        }
        Ok(())
    }

    /// Each with its name. A host that stores files by their hash has that only in the messages.
    pub(super) fn carried_by(
        &self,
        session: &str,
        messages: &[(Said, Option<u64>)],
        unreadable: &mut Vec<Unreadable>,
    ) -> Vec<(String, Place)> {
        let names: HashMap<_, _> = messages.iter().flat_map(|(said, _)| &said.links).cloned().collect();
        let mut found = self.spilled(session, messages);
        for item in self.by_session.get(session).into_iter().flatten().map(|&at| &self.items[at]) {
            let name = item.links.iter().find_map(|link| names.get(link));
            // The others are its copies.
            let Some(first) = item.files.iter().chain(&item.hard_links).find(|it| view::may_exist(it)) else {
                continue;
            };
            for entry in view::walk(first, |_| true) {
                match entry {
                    Ok((file, FileKind::File)) => {
                        found.push((name.cloned().unwrap_or(file.name().into()), file))
                    }
                    entry => unreadable.extend(entry.err()),
                }
            }
        }
        found
    }

    /// The files in its own folders that a tool's result points to.
    fn spilled(&self, session: &str, messages: &[(Said, Option<u64>)]) -> Vec<(String, Place)> {
        let folders = self.spills.get(session).into_iter().flatten();
        let files = Vec::from_iter(folders.flat_map(|folder| view::files_under(folder, |_| true)));
        let ends = files.iter().zip(0..).flat_map(|(file, at)| {
            let folder = file.split().map(|it| it.0.name().into_owned()).unwrap_or_default();
            ['/', '\\'].map(|separator| (format!("{folder}{separator}{}", file.name()), at))
        });
        let (ends, results) =
            (Needles::new(ends), messages.iter().filter(|(said, _)| said.role == Role::Tool));
        let named: BTreeSet<usize> = results.flat_map(|(said, _)| ends.in_bytes(&said.text)).collect();
        named.into_iter().map(|at| (files[at].name().into(), files[at].clone())).collect()
    }
}
