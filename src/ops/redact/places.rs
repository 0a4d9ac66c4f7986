//! Whether a place may be edited, and whose it is.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::Path;
use std::sync::{Mutex, OnceLock};

use super::Task;
use crate::inventory::{Contents, Going, Holding, JsonStore, Ledger, Mark, Name, Tables};
use crate::ops::text_files::RealPaths;
use crate::ops::writers;
use crate::path::Place;
use crate::sys::OpenFiles;
use crate::view::{self, OpenFolders};
use crate::wire::{Kept, What, Why};

pub(super) struct Places<'a> {
    task: &'a Task<'a>,
    contents: &'a Contents,
    real: RealPaths,
    /// By real path. A home with no match never needs it.
    known: OnceLock<HashMap<OsString, Vec<Known<'a>>>>,
    live: HashSet<Name>,
    open_files: OpenFiles,
    activity: Mutex<HashMap<Name, bool>>,
}

struct Known<'a> {
    place: &'a Place,
    /// `None` for a part that the host did not write.
    holding: Option<Holding>,
    mark: Option<&'a Mark>,
    store: Option<&'a JsonStore>,
    database: Option<&'a Tables>,
}

/// What is known of one file.
pub(super) struct Spot<'a> {
    /// As it may be changed, or why it may not.
    pub granted: Result<Place, Why>,
    pub what: What,
    pub owners: Vec<Name>,
    pub store: Option<&'a JsonStore>,
    pub database: Option<&'a Tables>,
}

impl Spot<'_> {
    pub(super) fn is_conversations(&self) -> bool {
        !self.owners.is_empty() || self.store.is_some() || self.database.is_some()
    }

    pub(super) fn kept(&self, place: &Place, why: Why) -> Kept {
        Kept { what: self.what, session: self.owners.first().map(Name::to_string), ..Kept::at(place, why) }
    }
}

impl<'a> Places<'a> {
    pub(super) fn new(task: &'a Task, contents: &'a Contents) -> Self {
        let live = task.request.live_sessions.iter().filter_map(|text| task.home.parse(text).ok()).collect();
        Self {
            task,
            contents,
            real: RealPaths::new(task.roots),
            known: OnceLock::new(),
            live,
            open_files: OpenFiles::default(),
            activity: Mutex::default(),
        }
    }

    fn known(&self) -> &HashMap<OsString, Vec<Known<'a>>> {
        self.known.get_or_init(|| {
            let inventory = self.task.home.inventory();
            let new = |place, holding| Known { place, holding, mark: None, store: None, database: None };
            let text = |place, what| new(place, Some(Holding::Text(what)));
            let parts = inventory.parts.iter().map(|part| Known {
                mark: Some(&part.mark),
                ..new(&part.place, part.removal.as_ref().map(|_| Holding::Text(part.what)))
            });
            let logs = inventory.logs.iter().filter(|log| log.mark != Mark::Nobody);
            let all = parts
                .chain(logs.map(|it| Known { mark: Some(&it.mark), ..text(&it.place, What::Transcript) }))
                .chain(
                    inventory
                        .json_stores
                        .iter()
                        .map(|it| Known { store: Some(it), ..text(&it.place, it.what) }),
                )
                .chain(
                    inventory
                        .databases
                        .iter()
                        .map(|it| Known { database: Some(it), ..text(&it.place, What::Database) }),
                )
                .chain(self.contents.places.iter().map(|(place, holding)| new(place, Some(*holding))));
            let mut known = HashMap::<_, Vec<_>>::new();
            all.for_each(|it| known.entry(self.real.of(it.place)).or_default().push(it));
            known
        })
    }

    pub(super) fn of(&self, file: &Place) -> Spot<'a> {
        let (path, roots) = (self.real.of(file), self.task.roots);
        let path = Path::new(&path);
        // The nearest first.
        let above = path.ancestors().filter_map(|at| Some((at, self.known().get(at.as_os_str())?)));
        let above = Vec::from_iter(above.flat_map(|(at, all)| all.iter().map(move |known| (at, known))));
        let has = |wanted: fn(Holding) -> bool| above.iter().any(|(_, it)| it.holding.is_some_and(wanted));
        let text = above.iter().find_map(|(at, known)| match known.holding? {
            Holding::Text(what) | Holding::Hashed(what) => {
                Some((known.place.descend(path.strip_prefix(at).ok()?)?, what))
            }
            _ => None,
        });
        let mark = above.iter().find_map(|(_, known)| known.mark);
        let owners = mark.map(|mark| (self.task.home as &dyn Ledger).owners(mark)).unwrap_or_default();
        let what = text.as_ref().map_or(What::Other, |(_, what)| *what);
        let granted = match text {
            _ if has(|it| it == Holding::Settings) || self.is_linked_setting(file) => Err(Why::Config),
            _ if has(|it| it == Holding::Snapshots) => Err(Why::Snapshot),
            _ if has(|it| it == Holding::Images) => Err(Why::Encoded),
            None => Err(Why::Found),
            Some((place, _)) if !place.may_change() => Err(Why::Outside),
            Some((place, _)) if self.task.shares_temp && roots.is_temp(&place) => Err(Why::Shared),
            Some(_) if owners.iter().any(|owner| self.is_active(owner)) => Err(Why::Active),
            Some((place, _)) => Ok(place),
        };
        let own = || above.iter().filter(|(at, _)| *at == path).map(|(_, known)| known);
        Spot {
            granted,
            what,
            owners,
            store: own().find_map(|known| known.store),
            database: own().find_map(|known| known.database),
        }
    }

    /// The file that a link among the settings leads to.
    fn is_linked_setting(&self, file: &Place) -> bool {
        let mut settings = self.contents.holding(|it| it == Holding::Settings);
        !file.base().starts_with(self.task.roots.root.base())
            && settings.any(|it| view::real_path(&it.unnoted()).is_some_and(|real| real == file.path()))
    }

    /// A process that holds it open would go on writing to the version that we replace.
    pub(super) fn has_writer(&self, file: &Place) -> bool {
        self.open_files.writer_of(self.real.of(file).as_ref()).is_some()
    }

    /// Whether the host has it open, or may have.
    pub(super) fn is_active(&self, name: &Name) -> bool {
        let (home, mut activity) = (self.task.home, self.activity.lock().expect("no survey panics"));
        let is_in_memory = || {
            let files = home.in_memory(&Going::new(home, [(name.clone(), 0)].into(), None)).files;
            !files.is_empty() && home.inventory().logs.iter().any(|log| files.contains(&log.place))
        };
        *activity.entry(name.clone()).or_insert_with(|| {
            self.live.contains(name)
                || writers::sign_of(home, name, self.task.context, &mut OpenFolders::default()).is_some()
                || is_in_memory()
        })
    }
}
