//! The databases: one for each release channel, and the one that `OPENCODE_DB` names.

use super::home::OpencodeHome;
use crate::hosts::kit::*;

/// All in one stage, and so in one transaction.
const fn table(name: &'static str, column: &'static str) -> Table {
    Table::new(name, column, Marks::Session, Stage::Listing)
}

const TABLES: &[Table] = &[
    table("session", "id").holding(Holds::Text, &["summary_diffs", "revert"]),
    table("message", "session_id").holding(Holds::Records, &["data"]),
    table("part", "session_id").holding(Holds::Messages, &["data"]),
    table("todo", "session_id"),
    table("session_share", "session_id"),
    table("session_message", "session_id").holding(Holds::Messages, &["data"]),
    table("session_input", "session_id").holding(Holds::Messages, &["prompt"]),
    table("session_context_epoch", "session_id"),
    table("event_sequence", "aggregate_id"),
    table("event", "aggregate_id").holding(Holds::Records, &["data"]),
];
pub(super) const SESSION: [&str; 6] = ["parent_id", "directory", "title", "slug", "project_id", "share_url?"];

pub(super) fn is_name(name: &str) -> bool {
    name == "opencode.db" || (name.starts_with("opencode-") && name.ends_with(".db"))
}

pub(super) fn is_hosts(database: &Database) -> bool {
    ["session", "message", "part", "project"].iter().all(|table| database.has(table))
}

impl OpencodeHome<'_> {
    pub(super) fn read_databases(&mut self) {
        let (roots, mut seen) = (self.roots, HashSet::new());
        let moved = setting("OPENCODE_DB").map(|path| roots.root.path().join(path));
        let moved = moved.filter(|path| roots.is_default_root && view::may_exist(&roots.root.outside(path)));
        let main = moved.as_ref().and_then(|path| view::reach(roots, path));
        let outside = moved.filter(|_| main.is_none());
        self.doubts.extend(outside.map(|path| Kept::at(path.display(), Why::Outside)));
        let folders = [&roots.root].into_iter().chain(&roots.extra_roots);
        let found = folders.flat_map(|folder| self.survey.entries(folder)).map(|(place, _)| place);
        let mut places =
            Vec::from_iter(main.clone().into_iter().chain(found.filter(|it| is_name(&it.name()))));
        places.retain(|place| view::real_path(place).is_none_or(|real| seen.insert(real)));
        // Before 1.2 there is no database to show it, but it holds its log open.
        let logs = view::places_in(&roots.root.at("log"), |_| places.is_empty()).unwrap_or_default();
        let (open, mut logs) = (OpenFiles::default(), logs.iter().filter_map(view::real_path));
        self.survey.inventory.is_running = logs.any(|log| open.writer_of(&log).is_some());
        for place in &places {
            self.survey.inventory.is_running |= Database::is_in_use(place);
            if let Err(error) = self.read_database(place) {
                let is_main =
                    places.len() == 1 || place.name() == "opencode.db" || main.as_ref() == Some(place);
                if is_main || error.reason != Reason::UnreadableStore {
                    self.survey.inventory.refusal.get_or_insert(error.clone().into());
                }
                self.survey.inventory.gaps.push(error);
            }
        }
    }

    fn read_database(&mut self, place: &Place) -> view::Result<()> {
        let Some(database) = Database::open(place)? else { return Ok(()) };
        if !is_hosts(&database) && !database.content_tables().is_empty() {
            return Err(Unreadable::unsupported(place, "it lacks one of opencode's tables"));
        }
        let columns = [&SESSION[..], &["time_created", "time_updated", "id"]].concat();
        database.rows("session", &columns, |row| {
            let (texts, times) = (std::array::from_fn(|at| row.text(at)), [row.number(6), row.number(7)]);
            self.describe(&row.text(8).unwrap_or_default().into(), texts, times).has_row = true;
        })?;
        // A kill leaves a reply unfinished too, so that counts only while the host runs.
        let [kind, data] =
            if self.survey.inventory.is_running { ["type?", "data"] } else { ["session_id"; 2] };
        for (table, updated) in [("message", "time_created"), ("session_message", "time_updated")] {
            database.rows(table, &["session_id", "time_created", updated, kind, data], |row| {
                let chat = self.chats.entry(String::from_utf8_lossy(row.bytes(0)).into()).or_default();
                let (time, message) = (row.number(1), Container::head(row.bytes(4)));
                chat.first_message_at = Some(time.min(chat.first_message_at.unwrap_or(time)));
                chat.last_message_at = chat.last_message_at.max(time);
                chat.used_at = chat.used_at.max(if table == "message" { 0 } else { row.number(2) });
                if row.bytes(3) == b"assistant" || message.is("role", "assistant") {
                    let is_unfinished = message.nested("time").number("completed").is_none();
                    chat.last_reply = chat.last_reply.max((time, is_unfinished));
                }
            })?;
        }
        for id in database.distinct("event_sequence", "aggregate_id")? {
            self.chats.entry(id.into()).or_default();
        }
        let tables = Tables::primary(place.clone(), TABLES);
        let loose = tables.loose_tables(&database, &["message_id", "part_id"])?;
        self.doubts.extend(loose.iter().map(|table| Kept::at(place, Why::Unproven).in_table(table)));
        self.survey.inventory.databases.push(tables);
        Ok(())
    }
}
