//! Where Codex keeps what, by default and by its settings.

use super::databases;
use crate::hosts::kit::*;

pub(super) const ROLLOUTS: [&str; 2] = ["sessions", "archived_sessions"];
pub(super) const LOCKS: &str = "thread-writer-locks";
pub(super) const MEMORIES: [&str; 2] = ["memories", "memories_v2"];
/// In a folder of memories: what the model merged from many threads, and its baseline.
pub(super) const MERGED_MEMORIES: [&str; 3] = ["MEMORY.md", "memory_summary.md", ".git"];
pub(super) const SIDES: &[Side] = &[
    Side::new("shell_snapshots/<id>.*", What::Temp, Alone::Remains),
    Side::new("generated_images/<id>", What::Attachment, Alone::Remains),
    Side::new("tui-thread-reference-capabilities/<id>", What::Records, Alone::Empty),
];
pub(super) const IN_TEMP: &[Side] = &[Side::new("hook_outputs/<id>", What::Temp, Alone::Doubtful)];
pub(super) const HISTORY: LineStore =
    LineStore::new("history.jsonl", "session_id", What::History, AppendLock::Itself);
pub(super) const NAMES: LineStore =
    LineStore::new("session_index.jsonl", "id", What::Index, AppendLock::Beside);
/// Programs, and the checkouts that the agent works in for the user.
const SKIPPED: [&str; 8] = [
    "packages",
    "worktrees",
    "vendor_imports",
    ".sandbox-bin",
    "plugins/cache",
    ".tmp/plugins",
    ".tmp/marketplaces",
    ".tmp/bundled-marketplaces",
];

/// Those, and its links to its own program, which are in `tmp/arg0` or, by system, in one such as `tmp/arg0-linux`.
pub(super) fn skipped(root: &Place) -> Vec<Place> {
    let links = view::places_in(&root.at("tmp").unnoted(), |it| it.text().starts_with("arg0"));
    SKIPPED.map(|name| root.at(name)).into_iter().chain(links.unwrap_or_default()).collect()
}

#[derive(Default)]
pub(super) struct Layout {
    /// The folders that may have databases. The first is the one in use.
    pub databases: Vec<Place>,
    pub logs: Vec<Place>,
    /// Those that a setting puts where we may not go.
    pub out_of_reach: Vec<PathBuf>,
}

impl Layout {
    pub(super) fn read(roots: &Roots, survey: &mut Survey) -> Self {
        let (root, config, mut layout) = (&roots.root, survey.or_gap(config(&roots.root)), Self::default());
        let mut moved = |path: Option<String>| {
            let path = path
                .map(|it| if it.starts_with('~') { it } else { root.path().join(it).display().to_string() });
            let path =
                expand(&path?, std::env::home_dir()).filter(|it| view::may_exist(&root.outside(it)))?;
            let place = view::reach(roots, &path);
            layout.out_of_reach.extend(place.is_none().then_some(path));
            place
        };
        let key = |name: &str| Some(config.get(name)?.as_str()?.to_owned());
        let home =
            moved(key("sqlite_home").or(setting("CODEX_SQLITE_HOME").filter(|_| roots.is_default_root)));
        layout.logs = moved(key("log_dir")).into_iter().chain([root.at("log")]).collect();
        // One with rollouts of its own is another home, whose threads would all pass for remains.
        let extra = roots.extra_roots.iter().filter(|it| !view::may_exist(&it.at("sessions"))).cloned();
        let folders =
            home.into_iter().chain([root.clone(), root.at("sqlite")]).chain(layout.logs.clone()).chain(extra);
        let mut seen = HashSet::new();
        layout.databases =
            folders.filter(|it| view::real_path(it).is_some_and(|real| seen.insert(real))).collect();
        layout.logs.retain(|folder| folder != root);
        layout.logs.dedup();
        layout
    }

    pub(super) fn logs_and_notes(&self, root: &Place) -> Vec<(Place, Why)> {
        let inside = |folder: &Place| view::places_in(folder, |_| true).unwrap_or_default();
        let is_text =
            |it: &Place| it.name().split_inclusive(".sqlite").next().and_then(databases::name).is_none();
        let logs = self.logs.iter().flat_map(inside).filter(is_text).map(|log| (log, Why::Log));
        let notes =
            MEMORIES.iter().flat_map(|it| inside(&root.at(it))).filter(|it| it.name().ends_with(".md"));
        logs.chain(notes.map(|note| (note, Why::Note))).collect()
    }
}

pub(super) fn pasted_images(roots: &Roots) -> impl Iterator<Item = Place> {
    let is_pasted = |it: &DirEntry| {
        it.kind == FileKind::File && it.text().starts_with("codex-clipboard-") && it.text().ends_with(".png")
    };
    roots.temp_dirs.iter().flat_map(move |temp| view::places_in(temp, is_pasted).unwrap_or_default())
}

fn config(root: &Place) -> view::Result<toml::Table> {
    let place = root.at("config.toml");
    let bytes = view::followed(&place)?.map_or(Ok(None), |file| view::read(&file, MAX_RECORD_BYTES))?;
    // The parser's own message quotes the line, which may have a key in it.
    toml::from_slice(without_bom(&bytes.map(|(bytes, _)| bytes).unwrap_or_default()))
        .map_err(|_| Unreadable::new(&place, "it is not valid TOML, and may move the databases"))
}
