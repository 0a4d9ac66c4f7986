//! Files that bear no id, or that a fork may need: tools' output, and histories that were saved.

use std::collections::{HashMap, HashSet};

use super::{ProjectLog, ProjectLogs};
use crate::formats::json;
use crate::formats::needles::Needles;
use crate::inventory::*;
use crate::limits::MAX_STORE_BYTES;
use crate::parallel;
use crate::path::Place;
use crate::view::{self, FileKind};
use crate::wire::What;

/// A file's time can be coarser than a message's.
const SLACK_MS: u64 = 2000;
/// A saved history that is older than a conversation by this much is another's, which it resumed.
const EARLIER_MS: u64 = 3_600_000;

/// It is the copy of each conversation whose log has all that the user typed in it, and its longest reply.
pub(crate) struct SavedHistory {
    pub file: Place,
    /// The position of its project, if it has one.
    pub project: Option<usize>,
    /// Gives what the user typed, and what the model replied.
    pub said_in: fn(&[u8]) -> [Vec<String>; 2],
}

/// How a log names a file in a folder, on any system.
fn links(folder: &Place, file: &str) -> Vec<String> {
    ["/", r"\\"].map(|separator| format!("{}{separator}{file}", folder.name())).into()
}

fn texts(logs: &[ProjectLog]) -> impl Iterator<Item = &(u64, String)> {
    logs.iter().flat_map(|log| &log.content().texts)
}

impl ProjectLogs {
    /// Adds the outputs and the strays to the inventory of a list. A delete judges them file by file.
    pub(crate) fn add_files(&mut self, survey: &mut Survey, asked: Asked) {
        let outputs = Vec::from_iter(self.outputs.iter().filter(|_| !asked.is_change()).enumerate());
        let ownerless = outputs.iter().filter(|(_, (id, _))| !survey.inventory.is_alive(id));
        let names = ownerless.flat_map(|(at, (_, folder))| links(folder, "").into_iter().map(|it| (it, *at)));
        let forks =
            survey.inventory.logs.iter().filter(|log| log.mark.session().is_some_and(|id| self.is_fork(id)));
        let inherited = Mentions::in_logs(forks, &Needles::new(names), &|_| true).by_needle;
        for (_, (id, folder)) in outputs.into_iter().filter(|(at, _)| !inherited.contains_key(at)) {
            survey.add(id, (folder.clone(), FileKind::Folder), What::Attachment, Alone::Remains);
        }
        survey.add_strays(asked, &mut self.strays, |_| false);
    }

    pub(crate) fn attachments(&self, going: &Going) -> view::Result<Attachments> {
        let ours = Vec::from_iter(going.sessions.keys().filter(|id| self.by_id.contains_key(*id)));
        parallel::map(&ours, |id| self.of(id).iter().for_each(|log| _ = log.content()));
        let mut all = Attachments { items: self.copies(going, &ours), ..Attachments::default() };
        let mut started = HashMap::<&str, Vec<_>>::new();
        for (id, log) in ours.iter().flat_map(|&id| self.of(id).iter().map(move |log| (id, log))) {
            log.content()
                .started
                .iter()
                .for_each(|(name, at)| started.entry(name).or_default().push((id, at)));
        }
        for (_, mut item) in self.strays.iter().cloned() {
            // Such a name can be used again, so the file must be no older than the message.
            for &(id, at) in started.get(&*item.names[0]).into_iter().flatten() {
                let is_later =
                    view::stamp(&item.files[0])?.is_some_and(|it| it.modified_ms() + SLACK_MS >= *at);
                item.named_by.extend(is_later.then(|| id.clone()));
            }
            all.items.push(item);
        }
        // A sub-agent's output lies in the folder of the conversation above it, and a fork's in its source's.
        let nests = self.nests.iter().filter(|nest| nest.agents.iter().any(|id| going.job_of(id).is_some()));
        let tops = HashSet::<&Name>::from_iter(nests.map(|nest| &nest.top));
        let has_fork = ours.iter().any(|id| self.is_fork(id));
        for (id, folder) in &self.outputs {
            let (owner, what) = (going.job_of(id).map(|_| id.clone()), What::Attachment);
            if owner.is_some() || tops.contains(id) || (has_fork && !going.survives(id)) {
                let files = view::places_in(folder, |_| true)?;
                all.items.extend(files.iter().map(|file| {
                    let (files, names, owner) =
                        (vec![file.clone()], links(folder, &file.name()), owner.clone());
                    Attachment {
                        files,
                        links: names.clone(),
                        names,
                        owner,
                        ..Attachment::new(what, GoesIf::Carried)
                    }
                }));
                all.folders.push(AttachmentFolder { place: folder.clone(), what, files, owner });
            }
        }
        Ok(all)
    }

    /// The saved histories of these conversations, each with a survivor that has all of it too, if there is one.
    fn copies(&self, going: &Going, ours: &[&Name]) -> Vec<Attachment> {
        let may_hold = |id: &str, project: Option<usize>| {
            self.of(id).iter().any(|log| log.ends.is_fork || project.is_none_or(|it| it == log.project))
        };
        let holds =
            |id: &str, typed: &[String]| typed.iter().all(|text| texts(self.of(id)).any(|it| it.1 == *text));
        let claimed = parallel::map(&self.saved, |SavedHistory { file, project, said_in }| {
            let mut ours = ours.iter().filter(|id| may_hold(id, *project)).peekable();
            let touch = ours.peek().and_then(|_| view::touch(file).ok()?)?;
            let (bytes, stamp) = view::read(file, MAX_STORE_BYTES).ok()??;
            let [typed, replies] = Some(said_in(&bytes)).filter(|[typed, _]| !typed.is_empty())?;
            let longest = replies.iter().map(|reply| reply.trim()).max_by_key(|reply| reply.len());
            let replied = |id: &str| {
                let mut own = self.of(id).iter().flat_map(|log| &log.content().replies);
                longest.is_none_or(|reply| own.any(|it| it.contains(reply)))
            };
            let is_earlier = |id: &str| texts(self.of(id)).any(|it| it.0 <= stamp.modified_ms() + EARLIER_MS);
            let named_by = Vec::from_iter(
                ours.filter(|id| holds(id, &typed) && replied(id) && is_earlier(id)).map(|&id| id.clone()),
            );
            let (files, touches) = (vec![file.clone()], vec![(file.clone(), touch)]);
            let item =
                Attachment { files, touches, named_by, ..Attachment::new(What::Checkpoint, GoesIf::Carried) };
            (!item.named_by.is_empty()).then_some((item, *project, typed))
        });
        let claimed = Vec::from_iter(claimed.into_iter().flatten());
        let longest = claimed.iter().filter_map(|(_, _, typed)| typed.iter().max_by_key(|text| text.len()));
        let projects = HashSet::<_>::from_iter(claimed.iter().map(|(_, project, _)| *project));
        let is_rival = |id: &Name| going.job_of(id).is_none() && projects.iter().any(|it| may_hold(id, *it));
        let rivals = going.inventory().logs.iter().filter(|log| log.mark.session().is_some_and(is_rival));
        let rivals =
            Mentions::in_logs(rivals, &Needles::new(longest.map(|it| json::quoted(it)).zip(0..)), &|_| true);
        let with_survivor = |((mut item, project, typed), at): ((Attachment, _, Vec<_>), usize)| {
            let mut holders = rivals.of(&at).filter_map(Mark::session);
            item.named_by.extend(holders.find(|id| may_hold(id, project) && holds(id, &typed)).cloned());
            item.used_elsewhere = rivals.unread.first().map(|(mark, _)| mark.session().cloned());
            item
        };
        claimed.into_iter().zip(0..).map(with_survivor).collect()
    }
}
