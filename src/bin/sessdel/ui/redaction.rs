//! What a redaction changes, by conversation, and what it leaves.

use std::collections::{BTreeMap, BTreeSet};

use session_delete::{Kept, Look, RedactReply, Redacted, Why};

use super::table::{Beneath, Row};
use super::{Tense, Ui, count};
use crate::failure::Failure;
use crate::homes::HostRoot;
use crate::lookup;

/// For each conversation.
const MOST_EXCERPTS: usize = 2;

impl Ui {
    pub fn redaction(&self, home: &HostRoot, edited: &[Redacted], look: Option<&Look>) {
        let mut groups = BTreeMap::<Option<&String>, Vec<&Redacted>>::new();
        edited.iter().for_each(|it| groups.entry(it.session.as_ref()).or_default().push(it));
        if groups.is_empty() {
            return;
        }
        let place = |it: &Redacted| {
            format!(
                "{} in {}",
                count(it.count as usize, "time"),
                self.place(home, &it.path, it.table.as_deref())
            )
        };
        let lines = |group: &[&Redacted]| {
            let total = group.iter().map(|it| it.count as usize).sum();
            let summary = format!("{} in {}", count(total, "time"), count(group.len(), "place"));
            let is_here = |found: &session_delete::Match| {
                group.iter().any(|it| {
                    (&it.path, &it.table, &it.session) == (&found.path, &found.table, &found.session)
                })
            };
            let excerpts = look.iter().flat_map(|it| &it.excerpts).filter(|(found, _)| is_here(found));
            let excerpts = BTreeSet::from_iter(excerpts.map(|(_, text)| format!("“{text}”")));
            let lists_places = self.output.verbose || group[0].session.is_none();
            let counts =
                if lists_places { group.iter().map(|it| place(it)).collect() } else { vec![summary] };
            Vec::from_iter(counts.into_iter().chain(excerpts.into_iter().take(MOST_EXCERPTS)))
        };
        let holders =
            lookup::describe(self, home, groups.keys().flatten().map(|it| it.to_string()).collect());
        let beneath = Vec::from_iter(holders.iter().map(|it| lines(&groups[&Some(&it.session)])));
        let rows = holders.iter().zip(&beneath);
        self.heading(home);
        self.conversations(&Vec::from_iter(rows.map(|(it, lines)| Row {
            beneath: Beneath::Places(lines),
            ..Row::new(&it.session, it.info.as_ref())
        })));
        groups.get(&None).inspect(|shared| self.explain("Not tied to one conversation:", &lines(shared)));
        self.blank();
    }

    pub fn kept_by_redaction(&self, home: &HostRoot, reply: &RedactReply, tense: Tense) {
        self.kept(
            home,
            if tense == Tense::Before { "To be left in" } else { "Left in" },
            &reply.kept,
            advice,
        );
    }

    /// With `--quiet`, the results that say so were not printed.
    pub fn quietly_failed(&self, failure: &Failure) {
        if self.output.quiet {
            self.error(failure);
        }
    }

    pub fn not_searched<'a>(&self, folders: impl Iterator<Item = (&'a HostRoot, &'a String)>) {
        let folders =
            Vec::from_iter(folders.map(|(home, folder)| format!("{}: {}", home.host, home.relative(folder))));
        self.say(&format!(
            "Not searched: your projects' own files{}",
            if folders.is_empty() { "." } else { ", and:" }
        ));
        self.places(&folders);
    }
}

fn advice(kept: &Kept) -> &'static str {
    match kept.why {
        Why::Config => "Settings, instructions or credentials, which the host may need. Edit these yourself:",
        Why::Active => "In use. Close these or stop the host, then redact again:",
        Why::Structure => {
            "It is in an id, a path or a file's name, which the host relies on. It goes when the conversation is deleted:"
        }
        Why::Signed => {
            "It is in signed reasoning, which the model's provider refuses once it is edited. Delete these to remove it:"
        }
        Why::Encoded => "It is in an image or other encoded data. It goes when the conversation is deleted:",
        Why::Snapshot => {
            "The host's copies of your project's files, for undo. Removing them by hand ends that undo:"
        }
        Why::Shared => {
            "Another home, or a conversation that is in use, may need these. Close that or name --temp-dir, then redact again:"
        }
        Why::Outside => {
            "A link, or outside the folders that may be changed. Name its folder with --extra-root:"
        }
        Why::NotCompacted => {
            "The rows are edited, but their old bytes may be left. Stop the host, then redact again:"
        }
        Why::InMemory => {
            "The running host may write it back here from memory. Stop the host, then redact again:"
        }
        Why::Unreadable => "It could not be read, and may hold the text. Mend it, then redact again:",
        _ => {
            "It is here too, where nothing is edited for you. Stop the host, look at each, and edit or remove it:"
        }
    }
}
