//! Tool output that was too large for a log: spill folders and subprocess logs in the temp directory.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::home::Home;
use super::layout::{Layout, Part};
use super::references::References;
use super::{Doomed, Dsh, USUAL_ROOT, ids, keep_unless_passing, open_jobs};
use crate::hosts::{Host, expand};
use crate::path::{Place, Site, is_same_folder};
use crate::plan::{JobId, Plan, Stage};
use crate::view::{self, Entry, FileKind, Unreadable};
use crate::wire::{Kept, What, Why};

#[derive(Default)]
pub(super) struct TempFiles {
    /// Each `dsh-spill-*/session-<hash>` folder, with the files in it.
    pub spills: BTreeMap<Place, Vec<Place>>,
    pub subprocess_logs: Vec<Place>,
    /// This user's other homes, which write to the same temp directory. Ours may be a copy of one.
    pub neighbours: Vec<Home>,
    /// Folders that cannot be listed, and may hold any session's.
    pub unread: Vec<Unreadable>,
    /// The same, but most likely another user's. They count only for a session that owns or names them.
    pub closed: Vec<Unreadable>,
}

impl TempFiles {
    pub(super) fn read(site: &Site, layout: &Layout) -> Self {
        let inside = |folder: &Place, prefix: &str, unread: &mut Vec<Unreadable>| {
            let found = view::places_in(folder, |entry| entry.text().starts_with(prefix));
            found.map_err(|error| unread.push(error)).unwrap_or_default()
        };
        let mut files = Self::default();
        let runs: Vec<Place> =
            site.temp_dirs.iter().flat_map(|temp| inside(temp, "dsh-", &mut files.unread)).collect();
        for folder in runs.iter().filter(|folder| folder.name().starts_with("dsh-subprocess-")) {
            files.subprocess_logs.extend(inside(folder, "dsh-subprocess-", &mut files.closed));
        }
        let is_spill = |entry: &Entry| entry.kind == FileKind::Folder && entry.text().starts_with("session-");
        let usual = runs.iter().filter(|folder| folder.name().starts_with("dsh-spill-"));
        for folder in usual.chain(layout.places(Part::Spills)) {
            let unread = if runs.contains(folder) { &mut files.closed } else { &mut files.unread };
            for spill in
                view::places_in(folder, is_spill).map_err(|error| unread.push(error)).unwrap_or_default()
            {
                match view::places_in(&spill, |_| true) {
                    Ok(inner) => drop(files.spills.insert(spill, inner)),
                    Err(error) => files.closed.push(error),
                }
            }
        }
        if !files.spills.is_empty() || !files.subprocess_logs.is_empty() {
            files.neighbours = neighbours(site);
        }
        files
    }

    /// File names start with random hex, so a name alone identifies a file, wherever the temp directory was.
    pub(super) fn names(&self) -> impl Iterator<Item = String> {
        let closed = self.closed.iter().map(|error| &error.place);
        self.spills
            .values()
            .flatten()
            .chain(&self.subprocess_logs)
            .chain(closed)
            .map(|file| file.name().into_owned())
    }

    pub(super) fn keep_unread(&self, plan: &mut Plan, doomed: &Doomed, named: &References) {
        for error in &self.closed {
            let name = error.place.name();
            let mut jobs = named.jobs(&name, doomed);
            if name.starts_with("session-") {
                jobs.extend(
                    doomed.iter().filter(|(id, _)| ids::spill_folder(id) == name).map(|(_, &job)| job),
                );
            }
            keep_unless_passing(plan, &jobs, error);
        }
        let jobs = open_jobs(plan);
        self.unread.iter().for_each(|error| keep_unless_passing(plan, &jobs, error));
    }

    /// The files that the doomed sessions own or name, each with its jobs.
    pub(super) fn claimed(&self, home: &Home, doomed: &Doomed, named: &References) -> Claimed<'_> {
        let namers = |file: &Place| named.jobs(&file.name(), doomed);
        let subprocess_logs = self.subprocess_logs.iter().map(|file| (file, namers(file))).collect();
        let is_in_doubt = self.neighbours.iter().any(|home| !home.unreadable.is_empty());
        if self.spills.is_empty() {
            return Claimed { spills: Vec::new(), subprocess_logs, is_in_doubt };
        }
        let staying = home.sessions.keys().filter(|id| !doomed.contains_key(*id));
        let living = staying.chain(self.neighbours.iter().flat_map(|home| home.sessions.keys()));
        let living_owners: HashMap<String, &String> = living.map(|id| (ids::spill_folder(id), id)).collect();
        let owners_jobs: HashMap<String, JobId> =
            doomed.iter().map(|(id, &job)| (ids::spill_folder(id), job)).collect();

        let mut spills = Vec::new();
        for (folder, files) in &self.spills {
            let owners_job = owners_jobs.get(&*folder.name()).copied();
            let living_owner = living_owners.get(&*folder.name()).map(|&id| id.clone());
            let jobs = |file| owners_job.into_iter().chain(namers(file)).collect();
            let files = files.iter().map(|file| (file, jobs(file))).collect();
            spills.push(Spill { folder, owners_job, living_owner, files });
        }
        Claimed { spills, subprocess_logs, is_in_doubt }
    }
}

/// The homes that DSH would pick by itself, if `site` is another one in the same environment.
fn neighbours(site: &Site) -> Vec<Home> {
    if !site.temp_dirs.iter().any(|temp| is_same_folder(temp.base(), &std::env::temp_dir())) {
        return Vec::new();
    }
    let roots = BTreeSet::from([Dsh.default_root(), expand(USUAL_ROOT, std::env::home_dir())]);
    let others = roots.into_iter().flatten().filter(|root| !is_same_folder(root, site.root.base()));
    others.map(|root| Home::read_at(&Place::granted(&root))).collect()
}

pub(super) struct Claimed<'a> {
    spills: Vec<Spill<'a>>,
    subprocess_logs: Vec<(&'a Place, Vec<JobId>)>,
    /// A neighbour could not be read, and may use any of them.
    is_in_doubt: bool,
}

struct Spill<'a> {
    folder: &'a Place,
    owners_job: Option<JobId>,
    living_owner: Option<String>,
    files: Vec<(&'a Place, Vec<JobId>)>,
}

impl Claimed<'_> {
    pub(super) fn names(&self) -> impl Iterator<Item = String> {
        let files = self.spills.iter().flat_map(|spill| &spill.files).chain(&self.subprocess_logs);
        files.filter(|(_, jobs)| !jobs.is_empty()).map(|(file, _)| file.name().into_owned())
    }

    /// A file goes with the last conversation that names it.
    pub(super) fn plan<'u>(&self, plan: &mut Plan, user_of: impl Fn(&str) -> Option<&'u str>) {
        for spill in &self.spills {
            let user = |file: &Place| spill.living_owner.as_deref().or(user_of(&file.name()));
            let goes_whole = spill.files.iter().all(|(file, jobs)| !jobs.is_empty() && user(file).is_none());
            let mut jobs: Vec<JobId> =
                spill.files.iter().flat_map(|(_, jobs)| jobs.clone()).chain(spill.owners_job).collect();
            jobs.sort_unstable();
            jobs.dedup();
            if goes_whole {
                self.settle(plan, spill.folder, &jobs, None);
            } else {
                spill.files.iter().for_each(|(file, jobs)| self.settle(plan, file, jobs, user(file)));
            }
        }
        for (file, jobs) in &self.subprocess_logs {
            self.settle(plan, file, jobs, user_of(&file.name()));
        }
    }

    fn settle(&self, plan: &mut Plan, place: &Place, jobs: &[JobId], user: Option<&str>) {
        match user {
            _ if jobs.is_empty() => {}
            Some(user) => plan.keep(jobs, Kept::at(place, Why::Shared).by(user)),
            None if self.is_in_doubt => plan.keep(jobs, Kept::at(place, Why::Shared)),
            None => plan.remove_tree(jobs, Stage::Attachments, place, What::Temp),
        }
    }
}
