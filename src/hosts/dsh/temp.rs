//! Tool output that was too large for a log: spill folders and subprocess logs in the temp directory.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::home::Home;
use super::references::References;
use super::{Doomed, Dsh, USUAL_ROOT, ids};
use crate::hosts::{Host, expand};
use crate::path::{Place, Site, is_same_folder};
use crate::plan::{JobId, Plan, Stage};
use crate::view::{self, Entry, FileKind};
use crate::wire::{Kept, What, Why};

pub(super) struct TempFiles {
    /// Each `dsh-spill-*/session-<hash>` folder, with the files in it.
    pub spills: BTreeMap<Place, Vec<Place>>,
    pub subprocess_logs: Vec<Place>,
    /// This user's other homes, which write to the same temp directory. Ours may be a copy of one.
    pub neighbours: Vec<Home>,
}

impl TempFiles {
    /// The temp directory is everyone's, so a folder that we cannot read is another user's.
    pub(super) fn read(site: &Site) -> Self {
        let inside = |folder: &Place, prefix: &str| {
            view::places_in(folder, |entry| entry.text().starts_with(prefix)).unwrap_or_default()
        };
        let is_spill = |entry: &Entry| entry.kind == FileKind::Folder && entry.text().starts_with("session-");
        let mut files = Self { spills: BTreeMap::new(), subprocess_logs: Vec::new(), neighbours: Vec::new() };
        for folder in site.temp_dirs.iter().flat_map(|temp| inside(temp, "dsh-")) {
            if folder.name().starts_with("dsh-subprocess-") {
                files.subprocess_logs.extend(inside(&folder, "dsh-subprocess-"));
            } else if folder.name().starts_with("dsh-spill-") {
                for spill in view::places_in(&folder, is_spill).unwrap_or_default() {
                    files.spills.insert(spill.clone(), inside(&spill, ""));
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
        self.spills.values().flatten().chain(&self.subprocess_logs).map(|file| file.name().into_owned())
    }

    /// The files that the doomed sessions own or name, each with its jobs.
    pub(super) fn claimed(&self, home: &Home, doomed: &Doomed, named: &References) -> Claimed<'_> {
        let namers = |file: &Place| named.jobs(&file.name(), doomed);
        let subprocess_logs = self.subprocess_logs.iter().map(|file| (file, namers(file))).collect();
        if self.spills.is_empty() {
            return Claimed { spills: Vec::new(), subprocess_logs };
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
        Claimed { spills, subprocess_logs }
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
                settle(plan, spill.folder, &jobs, None);
            } else {
                spill.files.iter().for_each(|(file, jobs)| settle(plan, file, jobs, user(file)));
            }
        }
        for (file, jobs) in &self.subprocess_logs {
            settle(plan, file, jobs, user_of(&file.name()));
        }
    }
}

fn settle(plan: &mut Plan, place: &Place, jobs: &[JobId], user: Option<&str>) {
    match user {
        _ if jobs.is_empty() => {}
        Some(user) => plan.keep(jobs, Kept::at(place, Why::Shared).by(user)),
        None => plan.remove_tree(jobs, Stage::Attachments, place, What::Temp),
    }
}
