//! The places that still hold some of a conversation: why, and what the user can do.

use std::collections::{BTreeMap, BTreeSet};

use console::style;
use session_delete::{Kept, Why};

use super::{Ui, text};
use crate::homes::HostRoot;

/// The places shown in one list without `--verbose`.
const MOST_PLACES: usize = 6;

/// Whether the delete is still to come.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tense {
    Before,
    After,
}

impl Ui {
    pub fn kept_by_delete<'a>(
        &self,
        home: &HostRoot,
        kept: impl IntoIterator<Item = &'a Kept>,
        tense: Tense,
    ) {
        self.kept(home, if tense == Tense::Before { "To be kept in" } else { "Kept in" }, kept, advice);
    }

    pub fn kept_after_sweep(&self, home: &HostRoot, kept: &[Kept]) {
        self.kept(home, "Kept in", kept, |kept| match kept.why {
            Why::Unproven => {
                "No known conversation owns these, and none is proven deleted. If the host's list of \
                 conversations is complete, --orphans removes them:"
            }
            _ => advice(kept),
        });
    }

    /// A path, and the table in it where it is a database.
    pub fn place(&self, home: &HostRoot, path: &str, table: Option<&str>) -> String {
        home.relative(path) + &table.map_or(String::new(), |table| format!(" (table {table})"))
    }

    pub fn explain(&self, explanation: &str, places: &[String]) {
        self.line(&text::wrap(&format!("- {explanation}"), self.width(), "  "));
        self.places(places);
    }

    pub(super) fn places(&self, places: &[String]) {
        let shown =
            if self.output.verbose || places.len() <= MOST_PLACES + 1 { places.len() } else { MOST_PLACES };
        for place in &places[..shown] {
            self.line(&format!("    {}", self.clean(place)));
        }
        if shown < places.len() {
            self.line(&format!("    and {} more (--verbose shows all)", places.len() - shown));
        }
    }

    pub(super) fn kept<'a>(
        &self,
        home: &HostRoot,
        heading: &str,
        kept: impl IntoIterator<Item = &'a Kept>,
        advice: fn(&Kept) -> &'static str,
    ) {
        let mut groups: BTreeMap<_, BTreeSet<String>> = BTreeMap::new();
        for kept in kept {
            let rows =
                kept.rows.map_or(String::new(), |rows| format!(", {}", text::count(rows as usize, "row")));
            let table = kept.table.as_ref().map(|table| format!("{table}{rows}"));
            let place = self.place(home, &kept.path, table.as_deref());
            // Where a conversation holds it, its name is what the user can act on.
            let line = match (holder(kept), self.output.verbose) {
                _ if let Some((host, session)) = kept.host.as_ref().zip(kept.session.as_ref())
                    && kept.why != Why::Shared =>
                {
                    format!("{host} {session}")
                }
                (Some(holder), verbose) if verbose || matches!(kept.why, Why::Found | Why::Signed) => {
                    format!("{holder}: {place}")
                }
                (Some(holder), _) => holder.into(),
                (None, _) => place,
            };
            groups.entry((kept.why, advice(kept))).or_default().insert(line);
        }
        if groups.is_empty() {
            return;
        }
        self.blank();
        self.line(&format!("{} {}", style(heading).bold().yellow(), self.clean(&home.root)));
        for ((_, advice), lines) in groups {
            self.explain(advice, &Vec::from_iter(lines));
        }
    }
}

fn holder(kept: &Kept) -> Option<&str> {
    kept.session.as_deref().filter(|_| {
        matches!(
            kept.why,
            Why::Fork | Why::Origin | Why::Parent | Why::Shared | Why::Found | Why::Active | Why::Signed
        )
    })
}

fn advice(kept: &Kept) -> &'static str {
    match kept.why {
        Why::Fork => "A fork has a copy of the history. To remove the copy, delete the fork too:",
        Why::Parent => "A sub-agent's task and result stay in its parent, until that is deleted:",
        Why::Shared if holder(kept).is_some() => "Some of it stays in use by these, until they are deleted:",
        Why::Shared => {
            "Other conversations may use these. `sessdel sweep --orphans` offers those that none does; \
             in DSH, --unshared-attachments takes them as you delete:"
        }
        Why::Outside => "Outside the folders that may be changed (see --extra-root). Remove it by hand:",
        Why::Unproven => "It may belong to another conversation. Look at it, and remove it by hand if not:",
        Why::Log => "The host's log may quote it. Remove the log by hand if that matters:",
        Why::Note => "A memory note, which you may have edited. Remove what you do not want from it:",
        Why::Job => "A scheduled job has its prompt. Remove the job in the host, if it should go too:",
        Why::NotCompacted => {
            "The rows are gone, but their bytes may not be. Stop the host, then run `sessdel sweep`. \
             That needs room for a copy beside it, and for another in the temp folder:"
        }
        Why::InMemory => {
            "The running host may write it back here from memory. Stop the host, then run `sessdel sweep`:"
        }
        Why::Unreadable => "It could not be read, and may hold some of it. Mend it, then delete again:",
        Why::Origin => "This fork was copied from a conversation that still has the same text:",
        Why::Backend => {
            "Another program ran its turns and keeps a copy. If that is still open, close it: a later delete or \
             `sessdel sweep` takes it. In your own home of that program it goes only with --backends or \
             --backend-root HOST=DIR, or by its own name, with `sessdel delete --host HOST ID`:"
        }
        Why::Worktree => {
            "It worked in a checkout or a sandbox, which may hold your work. Remove it in the host:"
        }
        Why::Snapshot => {
            "The host keeps versions of the project's files here, for undo. Removing that by hand ends undo for \
             all of the project's conversations:"
        }
        Why::Published => "It was shared, and the host's server may still show it. Note the address:",
        Why::Found if holder(kept).is_some() => {
            "The search found its name or words in other conversations. To remove that, delete them too:"
        }
        Why::Found => {
            "The search found its name or words here, where nothing is removed for you. Stop the host, look at \
             each, and remove what you do not want:"
        }
        _ => "Some of it is still here. --json says why:",
    }
}
