//! What shared code asks of a home beyond its inventory.

use super::home::{OpencodeHome, is_id};
use super::{Opencode, content, history};
use crate::hosts::kit::*;

impl Ledger for OpencodeHome<'_> {
    fn inventory(&self) -> &Inventory {
        &self.survey.inventory
    }
}

impl Home for OpencodeHome<'_> {
    fn parse(&self, text: &str) -> Result<Name, String> {
        parse_name(text, is_id(text) || self.inventory().is_alive(text), &["plan:", "output:"], "opencode")
    }

    fn used_at(&self, id: &str, folders: &mut OpenFolders) -> u64 {
        self.chats.get(id).map_or(0, |chat| chat.used_at).max(self.survey.used_at(id, folders))
    }

    fn label(&self, id: &str, _: &mut OpenFolders) -> Option<String> {
        let chat = self.chats.get(id)?;
        chat.title.clone().filter(|title| !(chat.has_row && title.starts_with("New session - ")))
    }

    fn speaker(&self, event: &[u8]) -> Option<Speaker> {
        content::speaker(event)
    }

    fn words(&self, event: &[u8]) -> Option<String> {
        content::words(event)
    }

    fn prompts_elsewhere(&self, id: &str) -> Vec<String> {
        self.in_files(id).iter().flat_map(|(_, content)| content.prompts.clone()).collect()
    }

    fn text_places(&self) -> TextPlaces {
        let root = &self.roots.root;
        let skipped = ["bin", "repos", "worktree", "snapshot", "auth.json", "mcp-auth.json"];
        let left_alone = vec![(root.at("log"), Why::Log)];
        TextPlaces { skipped: skipped.map(|name| root.at(name)).into(), left_alone, ..TextPlaces::default() }
    }

    fn sign_of_turn(&self, id: &str) -> Option<String> {
        let is_in_turn = self.inventory().is_running && self.chats.get(id)?.last_reply.1;
        is_in_turn.then(|| "opencode is running, and its last reply is unfinished".into())
    }

    fn way_to_close(&self, _: &str) -> String {
        "Let the turn end or, if it was cut off earlier, close opencode".into()
    }

    fn recorded_children(&self, id: &str) -> Vec<Name> {
        self.in_files(id).iter().flat_map(|(_, content)| content.children.clone()).collect()
    }

    /// Only a field makes an output a conversation's. Its text can name another's file.
    fn attachments(&self, going: &Going, _: &mut Plan) -> view::Result<Attachments> {
        let mut users = HashMap::<String, Vec<Name>>::new();
        let relatives = going.sessions.keys().flat_map(|id| self.lineages.of(id).iter().chain([id]));
        for (id, content) in self.contents(BTreeSet::from_iter(relatives).into_iter())? {
            content.outputs.iter().for_each(|name| users.entry(name.clone()).or_default().push(id.clone()));
        }
        let with_users = |(_, item): &(Name, Attachment)| Attachment {
            named_by: users.remove(&item.names[0]).unwrap_or_default(),
            ..item.clone()
        };
        Ok(Attachments { items: self.attachments.iter().map(with_users).collect(), ..Attachments::default() })
    }

    fn history(&self, going: &Going) -> view::Result<Vec<HistoryLine>> {
        self.history_lines(going)
    }

    fn add_survivors(&self, going: &Going, lines: &mut [HistoryLine]) -> view::Result<()> {
        self.add_other_typists(going, lines)
    }

    fn in_memory(&self, _: &Going) -> InMemory {
        let within = if self.inventory().is_running { self.roots.extra_roots.clone() } else { Vec::new() };
        InMemory {
            files: within.iter().flat_map(|it| [it.at(history::HISTORY), it.at(history::PINS)]).collect(),
            within,
        }
    }

    fn refine(&self, going: &Going, plan: &mut Plan) -> view::Result<()> {
        let (root, sessions) = (&self.roots.root, &self.inventory().sessions);
        let mut children = HashMap::<&Name, Vec<String>>::new();
        for (id, parent) in sessions.iter().filter_map(|(id, session)| Some((id, session.goes_with()?))) {
            children.entry(parent).or_default().push(id.to_string());
        }
        for (id, content) in self.contents(going.sessions.keys())? {
            let (job, chat) = (going.sessions[&id], &self.chats[&id]);
            for (table, by, field, allowed) in [
                ("session", "id", "time_updated", Allowed::UpTo(chat.used_at)),
                ("session", "parent_id", "id", Allowed::OneOf(children.remove(&id).unwrap_or_default())),
                ("message", "session_id", "time_created", Allowed::UpTo(chat.last_message_at)),
                ("session_message", "session_id", "time_updated", Allowed::UpTo(chat.used_at)),
            ] {
                for Tables { place, .. } in &self.inventory().databases {
                    plan.assume(
                        job,
                        place,
                        Test::Rows { table, by, value: id.to_string(), field, allowed: allowed.clone() },
                    );
                }
            }
            chat.share_url
                .iter()
                .chain(&content.share_urls)
                .for_each(|url| plan.keep(&[job], Kept::at(url, Why::Published)));
            // Before 1.2 the project's folder is the store. Since, it has one for each worktree.
            let project = chat.project_id.as_ref().and_then(|project| root.at("snapshot").child(project));
            for project in project.filter(|_| content.snapshots.len() > 1).into_iter() {
                let stores = view::places_in(&project, |it| it.kind == FileKind::Folder).unwrap_or_default();
                let stores = stores.into_iter().chain([project]).filter(|it| view::may_exist(&it.at("HEAD")));
                stores.for_each(|store| plan.keep(&[job], Kept::at(store, Why::Snapshot)));
            }
            let directory = sessions.get(&id).and_then(|it| it.project.as_deref()).map(Path::new);
            for folder in directory.into_iter().filter(|it| it.is_absolute()).flat_map(Path::ancestors) {
                let file = chat
                    .plan
                    .as_ref()
                    .and_then(|name| root.outside(folder).at(".opencode/plans").child(name));
                file.filter(|it| it.path().is_file())
                    .inspect(|it| plan.keep(&[job], Kept::at(it, Why::Worktree)));
            }
        }
        Ok(())
    }

    fn conclude(&self, _: &Going, plan: &mut Plan) {
        let busy = plan.busy_jobs();
        if busy.is_empty() {
            return;
        }
        self.doubts.iter().for_each(|kept| plan.keep(&busy, kept.clone()));
        if let Some(Kept { path, .. }) = self.doubts.iter().find(|kept| kept.why == Why::Outside) {
            let message =
                format!("OPENCODE_DB is {path}. Name its folder in `extraRoots`, and delete again.");
            plan.warn(WarningCode::StoreMoved, message);
        } else if self.roots.extra_roots.is_empty() && Opencode.folders_beside(self.roots).is_empty() {
            let message = "opencode's state folder, which has the prompt history, is not known. Name it in `extraRoots`.";
            plan.warn(WarningCode::StoreMoved, message);
        }
        if self.inventory().is_running {
            plan.warn(
                WarningCode::HostRunning,
                "opencode is running, and may show what was deleted until it is closed.",
            );
        }
    }

    fn other_holders(&self, going: &Going, _: &mut Plan) -> Vec<Holder> {
        self.lineages.holders(going)
    }
}
