//! What a delete or a sweep will do on disk, grouped by the kind of place.

use std::collections::BTreeMap;
use std::path::Path;

use console::style;
use session_delete::{Changes, What};

use super::table::widest;
use super::{Ui, text};
use crate::homes::HostRoot;

/// Beyond this many paths, each group gets one line.
const MOST_PATHS: usize = 16;
/// With less room than this, a path gets a line of its own.
const LEAST_PATH: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Action {
    Remove,
    Edit,
}

/// The size of each path, by action and kind.
type Groups<'a> = BTreeMap<(Action, String), BTreeMap<&'a str, u64>>;

impl Ui {
    pub fn changes(&self, home: &HostRoot, all: &[&Changes]) {
        let groups = group(all);
        let each_path =
            self.output.verbose || groups.values().map(BTreeMap::len).sum::<usize>() <= MOST_PATHS;
        let kind_width = widest(groups.keys().map(|(_, kind)| kind));
        for ((action, kind), paths) in &groups {
            let lines: Vec<(String, u64)> = if each_path || paths.len() == 1 {
                paths.iter().map(|(path, bytes)| (home.relative(path), *bytes)).collect()
            } else {
                vec![(count_in_folder(home, paths), paths.values().sum())]
            };
            for (place, bytes) in lines {
                let (verb, size) = match action {
                    Action::Remove => (style("remove").red(), text::size(bytes)),
                    Action::Edit => (style("edit  ").yellow(), String::new()),
                };
                let start = format!("{verb}  {kind:kind_width$}  {size:>8}  ");
                let width = self.width().filter(|_| !self.output.verbose).unwrap_or(usize::MAX);
                let room = width.saturating_sub(console::measure_text_width(&start));
                let place = self.clean(&place);
                if room >= LEAST_PATH {
                    self.line(&format!("{start}{}", text::shorten(&place, room)));
                } else {
                    self.line(start.trim_end());
                    self.line(&format!("  {}", text::shorten(&place, width.saturating_sub(2))));
                }
            }
        }
    }
}

fn group<'a>(all: &[&'a Changes]) -> Groups<'a> {
    let mut groups = Groups::new();
    let mut add =
        |action, kind, path: &'a str, bytes| groups.entry((action, kind)).or_default().insert(path, bytes);
    for changes in all {
        for removed in &changes.removed {
            add(Action::Remove, words(removed.what), &removed.path, removed.bytes);
        }
        for edited in &changes.edited {
            add(Action::Edit, words(edited.what), &edited.path, 0);
        }
    }
    groups
}

pub(super) fn words(what: What) -> String {
    match what {
        // Alone, it would pass for the conversation's own.
        What::History => "prompt history".into(),
        _ => text::wire_name(what),
    }
}

/// How many there are, and the folder that holds them all.
fn count_in_folder(home: &HostRoot, paths: &BTreeMap<&str, u64>) -> String {
    let holds_all = |folder: &&Path| paths.keys().all(|path| Path::new(path).starts_with(folder));
    let folder = paths.keys().next().and_then(|first| Path::new(first).ancestors().skip(1).find(holds_all));
    let items = text::count(paths.len(), "item");
    match folder.map(|folder| home.relative(&folder.display().to_string())) {
        Some(folder) if !folder.is_empty() => format!("{items} in {folder}"),
        _ => items,
    }
}
