//! Files that bear no id, or that a fork may need: tools' output, images, saved tags and reports.

use super::home::GeminiHome;
use super::log::{self, Transcript};
use crate::hosts::kit::*;

/// A file's time can be coarser than a message's.
const SLACK_MS: u64 = 2000;
/// A copy that is older than a conversation by this much is of another, which it resumed.
const EARLIER_MS: u64 = 3_600_000;

/// How a log names a file in a folder of outputs, on any system.
fn links(folder: &Place, file: &str) -> Vec<String> {
    ["/", "\\\\"].map(|separator| format!("{}{separator}{file}", folder.name())).into()
}

/// What the user typed in a saved history.
fn typed_in(bytes: &[u8]) -> Vec<String> {
    let document = Container::head(bytes);
    let lists = ["history", "clientHistory", "context"].map(|name| document.head_of(name));
    let items = lists.iter().chain([&document]).flat_map(|list| list.heads());
    let texts = items
        .filter(|(_, it)| it.text("role").as_deref() == Some("user"))
        .flat_map(|(_, it)| log::texts(&it, "parts"));
    texts.filter(|text| log::command(text).is_none()).collect()
}

fn holds(logs: &[Transcript], typed: &[String]) -> bool {
    typed.iter().all(|text| logs.iter().flat_map(|log| &log.said().texts).any(|(_, own)| own == text))
}

impl GeminiHome<'_> {
    pub(super) fn read_loose_files(&mut self) {
        let is_report =
            |it: &DirEntry| it.text().starts_with("gemini-client-error-") && it.kind == FileKind::File;
        let reports =
            self.roots.temp_dirs.iter().flat_map(|temp| view::places_in(temp, is_report).unwrap_or_default());
        self.copies.extend(reports.map(|report| (report, None)));
        let images = self.projects.iter().map(|project| project.folder.at("images"));
        for folder in images.chain([self.roots.root.at("tmp/background-processes")]) {
            for file in self.survey.all(FileKind::File, &folder) {
                let name = file.name().into_owned();
                let item = match name.strip_prefix("background-").and_then(|it| it.strip_suffix(".log")) {
                    Some(pid) => Attachment::file(file, format!("(PID: {pid})"), What::Log, GoesIf::Carried),
                    None if !name.starts_with("clipboard-") => continue,
                    None => Attachment {
                        links: vec![name.clone()],
                        ..Attachment::file(file, name.clone(), What::Attachment, GoesIf::SentByUser)
                    },
                };
                self.strays.push((format!("file:{name}").into(), item));
            }
        }
    }

    pub(super) fn is_named_by_a_fork(&self, folder: &Place) -> bool {
        let is_fork =
            |log: &&Log| log.mark.session().is_some_and(|id| self.logs_of(id).iter().any(|it| it.is_import));
        let names = Needles::new(links(folder, "").into_iter().map(|link| (link, ())));
        Mentions::in_logs(self.survey.inventory.logs.iter().filter(is_fork), &names, &|_| true)
            .of(&())
            .count()
            > 0
    }

    pub(super) fn describe_attachments(&self, going: &Going) -> view::Result<Attachments> {
        let (mut all, sessions) = (Attachments::default(), &self.survey.inventory.sessions);
        let ours = Vec::from_iter(
            going.sessions.keys().map(|id| (id, self.logs_of(id))).filter(|it| !it.1.is_empty()),
        );
        parallel::map(&ours, |(_, logs)| logs.iter().for_each(|log| _ = log.said()));
        let started = || {
            ours.iter().flat_map(|(id, logs)| {
                logs.iter().flat_map(|it| &it.said().background).map(move |it| (*id, it))
            })
        };
        for (_, mut item) in self.strays.iter().cloned() {
            for (id, (_, at)) in started().filter(|(_, (pid, _))| item.names[0] == format!("(PID: {pid})")) {
                let is_later =
                    view::stamp(&item.files[0])?.is_some_and(|it| it.modified_ms() + SLACK_MS >= *at);
                item.named_by.extend(is_later.then(|| id.clone()));
            }
            all.items.push(item);
        }
        // A sub-agent's output lies in the folder of the conversation above it.
        let tops = self
            .agent_folders
            .iter()
            .filter(|(_, members)| members.iter().any(|it| going.job_of(it).is_some()));
        let tops = HashSet::<&Name>::from_iter(tops.map(|(_, members)| &members[0]));
        let has_fork =
            ours.iter().any(|(id, _)| sessions.get(*id).is_some_and(|it| it.kind == Some(Kind::Fork)));
        for (id, folder) in &self.output_folders {
            let owner = going.job_of(id).map(|_| id.clone());
            if owner.is_some() || tops.contains(id) || (has_fork && !going.survives(id)) {
                let files = view::places_in(folder, |_| true)?;
                all.items.extend(files.iter().map(|file| {
                    let (names, item) =
                        (links(folder, &file.name()), Attachment::new(What::Attachment, GoesIf::Carried));
                    Attachment {
                        files: vec![file.clone()],
                        links: names.clone(),
                        names,
                        owner: owner.clone(),
                        ..item
                    }
                }));
                all.folders.push(AttachmentFolder {
                    place: folder.clone(),
                    what: What::Attachment,
                    files,
                    owner,
                });
            }
        }
        all.items
            .extend(self.copies.iter().filter_map(|(file, project)| self.copy(file, *project, going, &ours)));
        Ok(all)
    }

    /// A saved history is the copy of each conversation whose log has all that the user typed in it.
    fn copy(
        &self,
        file: &Place,
        project: Option<usize>,
        going: &Going,
        ours: &[(&Name, &[Transcript])],
    ) -> Option<Attachment> {
        let may_hold = |logs: &[Transcript]| {
            logs.iter().any(|log| log.is_import || project.is_none_or(|it| it == log.project))
        };
        let ours = Vec::from_iter(ours.iter().filter(|(_, logs)| may_hold(logs)));
        let (bytes, stamp) = ours.first().and_then(|_| view::read(file, MAX_STORE_BYTES).ok()?)?;
        let typed = typed_in(&bytes);
        let longest = typed.iter().max_by_key(|text| text.len())?;
        let is_earlier = |logs: &[Transcript]| {
            logs.iter().flat_map(|it| &it.said().texts).any(|it| it.0 <= stamp.modified_ms() + EARLIER_MS)
        };
        let mut named_by = Vec::from_iter(
            ours.iter().filter(|(_, logs)| holds(logs, &typed) && is_earlier(logs)).map(|it| it.0.clone()),
        );
        named_by.first()?;
        let is_rival = |log: &&Log| {
            !going.goes(&log.mark) && log.mark.session().is_some_and(|id| may_hold(self.logs_of(id)))
        };
        let rivals = self.survey.inventory.logs.iter().filter(is_rival);
        let rivals = Mentions::in_logs(rivals, &Needles::new([(json_string(longest), ())]), &|_| true);
        named_by.extend(
            rivals.of(&()).filter_map(Mark::session).find(|id| holds(self.logs_of(id), &typed)).cloned(),
        );
        let used_elsewhere = rivals.unread.first().map(|(mark, _)| mark.session().cloned());
        let (touches, item) = (
            Vec::from_iter(view::touch(file).ok()?.map(|it| (file.clone(), it))),
            Attachment::new(What::Checkpoint, GoesIf::Carried),
        );
        Some(Attachment { files: vec![file.clone()], named_by, used_elsewhere, touches, ..item })
    }
}
