//! Trajectories that a pointer names. The path is data, so the file has to prove that it is this conversation's.

use crate::hosts::kit::*;
use crate::hosts::openclaw::layout::{DirId, File, FileRole, FirstLine, StoredPath, names};
use crate::hosts::openclaw::ownership::doomed::Doomed;
use crate::hosts::openclaw::ownership::home::OpenClawHome;
use crate::hosts::openclaw::ownership::pointers::{place_of, readable_target, target};

/// A pointer that goes.
struct Pointer<'a> {
    dir: DirId,
    file: &'a File,
    jobs: Vec<JobId>,
}

pub(super) fn plan(plan: &mut Plan, doomed: &Doomed) -> view::Result<()> {
    follow(plan, doomed, doomed.home.files().filter(|(_, file)| file.role == FileRole::Pointer))
}

/// Of those outside the sessions folders. It plans a delete of everything, so that `list` counts what one takes.
pub(crate) fn sizes(home: &OpenClawHome) -> Vec<(Name, u64)> {
    let with_role = |role| home.files().filter(move |(_, file)| file.role == role);
    // A pointer with a trajectory beside it names that one, and need not be read.
    let beside = HashSet::<_>::from_iter(with_role(FileRole::Trajectory).map(|(dir, it)| (dir, &it.stem)));
    let pointers =
        Vec::from_iter(with_role(FileRole::Pointer).filter(|(dir, it)| !beside.contains(&(*dir, &it.stem))));
    if pointers.is_empty() {
        return Vec::new();
    }
    // A job comes before its runs, so it gets what it shares with the newest.
    let names = Vec::from_iter(home.inventory.sessions.keys().cloned());
    let going = Going::new(home, names.iter().cloned().zip(0..).collect(), None);
    let mut plan = Plan { jobs: names.iter().map(|_| Job::default()).collect(), ..Plan::default() };
    // What cannot be read has no size here, as with the parts.
    _ = follow(&mut plan, &Doomed::new(home, &going), pointers.into_iter());
    let parts = HashSet::<_>::from_iter(home.inventory.parts.iter().map(|part| &part.place));
    let elsewhere = plan.steps.iter().filter(|step| !parts.contains(&step.place));
    elsewhere.filter_map(|step| Some((names[*step.jobs.first()?].clone(), step.bytes))).collect()
}

fn follow<'a>(
    plan: &mut Plan,
    doomed: &Doomed,
    pointers: impl Iterator<Item = (DirId, &'a File)>,
) -> view::Result<()> {
    let home = doomed.home;
    let mut planned: BTreeSet<Place> = plan.steps.iter().map(|step| step.place.clone()).collect();
    let (mut targets_in, mut folders) = (BTreeMap::new(), OpenFolders::default());
    for (dir, file) in pointers {
        let pointer = &match doomed.fate_of_id(Some(dir), &file.stem) {
            Fate::Goes(jobs) => Pointer { dir, file, jobs },
            Fate::Shared(jobs, user) => {
                let target =
                    readable_target(home, dir, &file.place).filter(|it| view::exists(it).unwrap_or(true));
                target.inspect(|target| plan.keep(&jobs, Kept::at(target, Why::Shared).by(&user)));
                continue;
            }
            Fate::Stays => continue,
        };
        let Some(path) = target(&mut folders, &pointer.file.place)? else { continue };
        let Some(place) = place_of(home, &path) else {
            plan.keep(&pointer.jobs, Kept::at(path, Why::Outside));
            continue;
        };
        if home.dir_holding(&path).is_none() {
            targets_in.extend(place.split().map(|(folder, _)| (folder, pointer.dir)));
        }
        if !planned.contains(&place) {
            pointer.follow(plan, doomed, &path, &place)?;
            planned.insert(place);
        }
    }
    // A stem that had several ids has one pointer, to the newest. The others' trajectories lie beside that one.
    for (folder, dir) in targets_in {
        let is_jsonl = |entry: &DirEntry| entry.kind == FileKind::File && entry.text().ends_with(".jsonl");
        let siblings = view::places_in(&folder, is_jsonl).unwrap_or_default();
        for place in siblings.into_iter().filter(|place| !planned.contains(place)) {
            let line = FirstLine::of(&place);
            if let Some(jobs) = jobs_of_sibling(doomed, dir, &place, &line) {
                remove(plan, home, &jobs, Stage::Attachment, &place);
            }
        }
    }
    Ok(())
}

impl Pointer<'_> {
    /// Its target goes if it is this conversation's, and is listed otherwise.
    fn follow(&self, plan: &mut Plan, doomed: &Doomed, path: &StoredPath, place: &Place) -> view::Result<()> {
        let (home, jobs) = (doomed.home, &self.jobs);
        match view::kind(place) {
            Ok(None) => return Ok(()),
            Ok(Some(FileKind::File)) => {}
            Err(error) if error.reason != Reason::OutOfScope => return Err(error),
            _ => {
                plan.keep(jobs, Kept::at(place, Why::Outside));
                return Ok(());
            }
        }
        let (name, line) = (place.name(), FirstLine::of(place));
        let stem = home.stem_of(&name);
        let is_ours = |name: &str| match doomed.fate_of_id(Some(self.dir), name) {
            Fate::Goes(owners) => owners.iter().any(|job| jobs.contains(job)),
            _ => false,
        };
        // The host writes other characters of an id as `_`.
        let is_named_for_it = is_ours(stem) || stem == names::id_in(&self.file.stem).replace('.', "_");
        let names_another = !is_ours(stem) && !home.claims_on(None, stem).is_empty();
        let is_unclaimed_id_of_ours =
            |id: &str| home.claims_on(None, id).is_empty() && line.transcript_stem().is_some_and(is_ours);
        let line_is_ours = line.id.as_deref().map(|id| is_ours(id) || is_unclaimed_id_of_ours(id));
        let is_another_agents = match home.dir_holding(path) {
            Some((dir, _)) => dir != self.dir,
            None => path.in_agents("sessions").is_some(),
        };
        if line_is_ours.unwrap_or(is_named_for_it) && !names_another && !is_another_agents {
            let claims = home.claims_on(Some(self.dir), &self.file.stem);
            let stage = if claims.iter().any(|claim| claim.witness == Witness::Entry) {
                Stage::Text
            } else {
                Stage::Proof
            };
            remove(plan, home, jobs, stage, place);
        } else {
            let others = [Some(stem), line.id.as_deref()].into_iter().flatten().filter(|name| !is_ours(name));
            match others.filter_map(|name| home.owner(None, name)).next() {
                Some(user) => plan.keep(jobs, Kept::at(place, Why::Shared).by(user)),
                None => plan.keep(jobs, Kept::at(place, Why::Unproven)),
            }
        }
        Ok(())
    }
}

/// No pointer names it, so its name, its key and its transcript all have to agree.
fn jobs_of_sibling(doomed: &Doomed, dir: DirId, place: &Place, line: &FirstLine) -> Option<Vec<JobId>> {
    let (home, id) = (doomed.home, line.id.as_ref()?);
    let key = home.dialect(Some(&home.dirs[dir].agents[0])).key(line.key.as_ref()?);
    let is_doomed = doomed.job_of(&key).or(doomed.job_of(&key.for_transcript(id))).is_some();
    let is_unshared =
        matches!(doomed.fate_of_id(Some(dir), id), Fate::Goes(_)) || home.claims_on(None, id).is_empty();
    let stem = line.transcript_stem()?;
    let is_proven = is_doomed && is_unshared && place.name() == format!("{id}.jsonl");
    doomed.fate_of_id(Some(dir), stem).jobs_if_it_goes().filter(|_| is_proven)
}

/// If this home is a copy, a trajectory outside it is still the original's.
fn remove(plan: &mut Plan, home: &OpenClawHome, jobs: &[JobId], stage: Stage, place: &Place) {
    let is_from_elsewhere = match &FirstLine::of(place).transcript {
        Some(transcript) => !is_in_our_dirs(home, transcript),
        None => home.scope.has_moved() || has_own_pointer(place),
    };
    if is_from_elsewhere && place.base() != home.roots.root.base() {
        plan.keep(jobs, Kept::at(place, Why::Outside));
    } else if place.may_change() {
        plan.remove_file(jobs, stage, place, What::Trajectory);
    } else if let Some(stamp) = view::stamp(place).ok().flatten() {
        plan.add(jobs, stage, place, What::Trajectory, Action::RemoveOutside(stamp)).bytes = stamp.len;
    }
}

/// Whether the path leads there as it stands, and not only once it is read as a moved home's.
fn is_in_our_dirs(home: &OpenClawHome, file: &StoredPath) -> bool {
    let folder =
        file.clone().join("..").local().and_then(|folder| view::real_path(&home.roots.root.outside(&folder)));
    let mut dirs = home.dirs.iter().filter_map(|dir| view::real_path(&dir.folder));
    folder.is_some_and(|folder| dirs.any(|dir| folder.starts_with(dir)))
}

/// Then it lies in the sessions folder of another home.
fn has_own_pointer(trajectory: &Place) -> bool {
    let name = trajectory.name();
    let pointer =
        name.strip_suffix(".jsonl").and_then(|name| trajectory.sibling(format!("{name}-path.json")));
    pointer.is_some_and(|pointer| view::exists(&pointer).unwrap_or(true))
}
