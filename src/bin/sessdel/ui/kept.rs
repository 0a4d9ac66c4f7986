//! The places that still hold some of a conversation: why, and what the user can do.

use std::collections::{BTreeMap, BTreeSet};

use console::style;
use session_delete::{Kept, Why};

use super::{Ui, text};
use crate::homes::Home;

/// The places shown in one list without `--verbose`.
const MOST_PLACES: usize = 8;

impl Ui {
    pub fn kept_after_delete<'a>(&self, home: &Home, kept: impl IntoIterator<Item = &'a Kept>) {
        self.kept(home, kept, |why, holder| advice(home, why, holder));
    }

    pub fn kept_after_sweep(&self, home: &Home, kept: &[Kept]) {
        self.kept(home, kept, |why, holder| match why {
            Why::Unproven => {
                "No known conversation owns these, and none is proven deleted. If the host's list of \
                              conversations is complete, --orphans removes them:"
                    .into()
            }
            _ => advice(home, why, holder),
        });
    }

    /// A path, and the table in it where it is a database.
    pub fn place(&self, home: &Home, path: &str, table: Option<&str>) -> String {
        text::within(home, path) + &table.map_or(String::new(), |table| format!(" (table {table})"))
    }

    pub fn explain(&self, explanation: &str, places: &[String]) {
        self.line(&text::wrap(&format!("- {}", self.clean(explanation)), self.width(), "  "));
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

    fn kept<'a>(
        &self,
        home: &Home,
        kept: impl IntoIterator<Item = &'a Kept>,
        advice: impl Fn(Why, Option<&str>) -> String,
    ) {
        let mut groups: BTreeMap<_, BTreeSet<String>> = BTreeMap::new();
        for kept in kept {
            let place = self.place(home, &kept.path, kept.table.as_deref());
            groups.entry((kept.why, kept.session.as_deref())).or_default().insert(place);
        }
        if groups.is_empty() {
            return;
        }
        self.blank();
        self.line(&format!("{} {}", style("Kept in").bold().yellow(), self.clean(&home.root)));
        for ((why, holder), places) in groups {
            self.explain(&advice(why, holder), &Vec::from_iter(places));
        }
    }
}

fn advice(home: &Home, why: Why, holder: Option<&str>) -> String {
    let other = holder.unwrap_or("another conversation");
    match why {
        Why::Fork => format!("Its history was copied into {other}. Delete that too to remove the copy:"),
        Why::Parent => format!("A sub-agent's task and result are also in {other}. Delete that to remove them:"),
        Why::Shared if holder.is_none() && home.host == "dsh" => {
            "Other conversations may use these. Deleting with --unshared-attachments removes the attachments that \
             no other uses:"
                .into()
        }
        Why::Shared => format!("Also used by {other}. It goes when that is deleted:"),
        Why::Outside => "Outside the folders that may be changed (see --extra-root). Remove it by hand:".into(),
        Why::Unproven => "It may belong to another conversation. Look at it, and remove it by hand if not:".into(),
        Why::Log => "The host's log may quote it. Remove the log by hand if that matters:".into(),
        Why::Note => "A memory note, which you may have edited. Remove what you do not want from it:".into(),
        Why::Job => "A scheduled job has its prompt. Remove the job in the host:".into(),
        Why::NotCompacted => {
            "The rows are gone, but their bytes may not be. Stop the host, then run `sessdel sweep`:".into()
        }
        _ => format!("Kept as `{}`:", text::code(why)),
    }
}
