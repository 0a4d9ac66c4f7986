//! What shared code asks of a home beyond its inventory.

use super::content;
use super::history::{HISTORY, PINS};
use super::home::{OpencodeHome, is_id};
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

    fn replay(&self, sources: &Sources, talk: &mut Talk) {
        super::replay::replay(self, sources, talk);
    }

    fn shared_places(&self) -> &'static [(&'static str, What)] {
        &[
            ("tool-output", What::Attachment),
            ("plans", What::Attachment),
            ("snapshot", What::Checkpoint),
            ("log", What::Log),
            (HISTORY, What::History),
        ]
    }

    fn contents(&self) -> Contents {
        super::contents::of(self)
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

    /// A fork's copied tasks name its source's sub-agents.
    fn recorded_children(&self, id: &str) -> Vec<Name> {
        let is_fork = self.inventory().sessions.get(id).is_some_and(|it| it.kind == Some(Kind::Fork));
        self.in_files(id)
            .iter()
            .filter(|_| !is_fork)
            .flat_map(|(_, content)| content.children.clone())
            .collect()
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
        Ok(Attachments::with_false_starts(self.attachments.iter().map(with_users).collect()))
    }

    fn history(&self, going: &Going) -> view::Result<Vec<HistoryLine>> {
        self.history_lines(going)
    }

    fn add_survivors(&self, going: &Going, lines: &mut [HistoryLine]) -> view::Result<()> {
        self.add_other_typists(going, lines)
    }

    fn in_memory(&self, _: &Going) -> InMemory {
        let within = if self.inventory().is_running { self.roots.extra_roots.clone() } else { Vec::new() };
        let files = within.iter().flat_map(|it| [it.at(HISTORY), it.at(PINS)]).collect();
        InMemory { files, within }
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
                ("session", "parent_id", "id", Allowed::one_of(children.remove(&id).unwrap_or_default())),
                ("message", "session_id", "time_created", Allowed::UpTo(chat.last_message_at)),
                ("session_message", "session_id", "time_updated", Allowed::UpTo(chat.used_at)),
            ] {
                let test =
                    || Test::Rows { table, by, value: id.to_string(), field, allowed: allowed.clone() };
                self.inventory().databases.iter().for_each(|it| plan.assume(job, &it.place, test()));
            }
            let urls = chat.share_url.iter().chain(&content.share_urls);
            urls.for_each(|url| plan.keep(&[job], Kept::at(url, Why::Published)));
            // Before 1.2 the project's folder is the store. Since, it has one for each worktree.
            let project = chat.project_id.as_ref().and_then(|project| root.at("snapshot").child(project));
            // Old releases can name one snapshot throughout an edit.
            if let Some(project) =
                project.filter(|_| content.snapshots.len() > usize::from(!content.has_edits))
            {
                let stores = view::places_in(&project, |it| it.kind == FileKind::Folder).unwrap_or_default();
                let stores = stores.into_iter().chain([project]).filter(|it| view::may_exist(&it.at("HEAD")));
                stores.for_each(|store| plan.keep(&[job], Kept::at(store, Why::Snapshot)));
            }
            let directory = sessions.get(&id).and_then(|it| it.project.as_deref()).map(Path::new);
            let above = directory.into_iter().filter(|it| it.is_absolute()).flat_map(Path::ancestors);
            let plan_in = |folder| root.outside(folder).at(".opencode/plans").child(chat.plan.as_ref()?);
            let plans = above.filter_map(plan_in).filter(|file| file.path().is_file());
            plans.for_each(|file| plan.keep(&[job], Kept::at(file, Why::Worktree)));
        }
        Ok(())
    }

    fn conclude(&self, _: &Going, plan: &mut Plan) {
        let busy = plan.busy_jobs();
        if busy.is_empty() {
            return;
        }
        self.doubts.iter().for_each(|kept| plan.keep(&busy, kept.clone()));
        let signs = [HISTORY, PINS, "model.json", "kv.json", "locks"];
        let is_state =
            |it: &Place| it.path().ends_with("state/opencode") || has_any(it, &signs).unwrap_or(true);
        let knows_state = self.roots.is_default_root || self.roots.extra_roots.iter().any(is_state);
        let is_moved = self.doubts.iter().any(|kept| kept.why == Why::Outside);
        for (holds, code, message) in [
            (is_moved, WarningCode::StoreMoved, "Name the folder of OPENCODE_DB in `extraRoots`."),
            (!knows_state, WarningCode::StoreMoved, "Name opencode's state folder in `extraRoots`."),
            (self.inventory().is_running, WarningCode::HostRunning, "A running opencode may still show it."),
        ] {
            holds.then(|| plan.warn(code, message));
        }
    }

    fn other_holders(&self, going: &Going, _: &mut Plan) -> Vec<Holder> {
        self.lineages.holders(going)
    }
}
