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
    /// Gives the ids that any row has.
    pub(super) fn read_databases(&mut self) -> Vec<Name> {
        let (roots, mut seen) = (self.roots, HashSet::new());
        let moved =
            setting("OPENCODE_DB").filter(|_| roots.is_default_root).map(|it| roots.root.path().join(it));
        let moved = moved.filter(|path| view::may_exist(&roots.root.outside(path)));
        let main = moved.as_ref().and_then(|path| view::reach(roots, path));
        self.doubts
            .extend(moved.filter(|_| main.is_none()).map(|path| Kept::at(path.display(), Why::Outside)));
        let folders = [&roots.root].into_iter().chain(&roots.extra_roots);
        let found = folders.flat_map(|folder| self.survey.entries(folder)).map(|(place, _)| place);
        let mut places =
            Vec::from_iter(main.clone().into_iter().chain(found.filter(|it| is_name(&it.name()))));
        places.retain(|place| view::real_path(place).is_none_or(|real| seen.insert(real)));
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
        self.chats.keys().cloned().collect()
    }

    fn read_database(&mut self, place: &Place) -> view::Result<()> {
        let Some(database) = Database::open(place)? else { return Ok(()) };
        if !is_hosts(&database) && !database.content_tables().is_empty() {
            return Err(Unreadable::unsupported(place, "it lacks one of opencode's tables"));
        }
        database.rows(
            "session",
            &[&SESSION[..], &["time_created", "time_updated", "id"]].concat(),
            |row| {
                let (texts, times) = (std::array::from_fn(|at| row.text(at)), [row.number(6), row.number(7)]);
                self.describe(&row.text(8).unwrap_or_default().into(), texts, times).has_row = true;
            },
        )?;
        // A kill leaves a reply unfinished too, so that counts only while the host runs.
        let data = if self.survey.inventory.is_running { "data" } else { "time_created" };
        for (table, updated, role) in
            [("message", "time_created", "id"), ("session_message", "time_updated", "type")]
        {
            let role = if data == "data" { role } else { "id" };
            database.rows(table, &["session_id", "time_created", updated, role, data], |row| {
                let chat = self.chats.entry(String::from_utf8_lossy(row.bytes(0)).into()).or_default();
                let (time, message) = (row.number(1), Container::head(row.bytes(4)));
                chat.first_message_at = Some(time.min(chat.first_message_at.unwrap_or(time)));
                chat.last_message_at = chat.last_message_at.max(time);
                chat.used_at = chat.used_at.max(if table == "message" { 0 } else { row.number(2) });
                if row.bytes(3) == b"assistant" || message.text("role").as_deref() == Some("assistant") {
                    chat.last_reply =
                        chat.last_reply.max((time, message.nested("time").number("completed").is_none()));
                }
            })?;
        }
        for table in TABLES.iter().filter(|it| !["session", "message", "event"].contains(&it.name)) {
            database
                .distinct(table.name, table.column)?
                .into_iter()
                .for_each(|id| _ = self.chats.entry(id.into()).or_default());
        }
        self.judge_new_tables(&database)?;
        self.survey.inventory.databases.push(Tables {
            place: place.clone(),
            agent: None,
            shared_with: Vec::new(),
            tables: TABLES,
            accounted_for: Vec::new(),
            followers: Vec::new(),
            is_derived: false,
            is_cache: false,
            keeps_deleted_bytes: true,
        });
        Ok(())
    }

    /// Shared code cleans one that cascades, and lists one that has the id. These others it could not judge.
    fn judge_new_tables(&mut self, database: &Database) -> view::Result<()> {
        let is_known = |name: &str| TABLES.iter().any(|table| table.name == name);
        for table in database.content_tables().into_iter().filter(|table| !is_known(table)) {
            if let Some(known) = database.outlives(table)?.iter().find(|it| is_known(it)) {
                let error =
                    Unreadable::unsupported(&database.place, format!("its table {table} links to {known}"));
                self.survey.inventory.refusal.get_or_insert(error.into());
            }
            let is_loose = !database.cascades_from(table)?.iter().any(|it| is_known(it));
            for column in
                database.columns(table)?.iter().filter(|it| ["message_id", "part_id"].contains(&it.as_str()))
            {
                if is_loose && !database.distinct(table, column)?.is_empty() {
                    self.doubts.push(Kept::at(&database.place, Why::Unproven).in_table(table));
                }
            }
        }
        Ok(())
    }
}
