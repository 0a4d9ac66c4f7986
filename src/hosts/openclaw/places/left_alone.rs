//! Where the host keeps text that no rule removes.

use crate::hosts::kit::*;
use crate::hosts::openclaw::layout::schema::CRON_JOBS;
use crate::hosts::openclaw::layout::{Key, temp_folders};
use crate::hosts::openclaw::ownership::doomed::Doomed;
use crate::hosts::openclaw::ownership::home::OpenClawHome;

pub(crate) const SCHEDULE: &str = "cron/jobs.json";
/// Logs, and the files of older or optional features that copy text.
const LEFT_ALONE: [(&str, Why); 5] = [
    ("logs", Why::Log),
    ("session-sqlite-migration-runs", Why::Log),
    ("acp", Why::Unproven),
    ("delivery-queue", Why::Unproven),
    ("internal-agent-runs", Why::Unproven),
];
/// Programs, and the folders that the agent works in for the user.
const SKIPPED: [&str; 5] = ["npm", "plugin-runtime-deps", "tools", "sandboxes", "worktrees"];
const INSTALLED: [&str; 3] = ["extensions", "plugin-skills", "browser"];
/// The parts of a workspace that the host writes, and those that it loads into prompts. The rest is the user's own.
const IN_WORKSPACE: [&str; 5] = ["memory", "media", ".openclaw", "DREAMS.md", "MEMORY.md"];
pub(crate) const INSTRUCTIONS: [&str; 9] = [
    "skills",
    "AGENTS.md",
    "BOOT.md",
    "BOOTSTRAP.md",
    "HEARTBEAT.md",
    "IDENTITY.md",
    "SOUL.md",
    "TOOLS.md",
    "USER.md",
];

pub(crate) fn text_places(home: &OpenClawHome) -> TextPlaces {
    let (root, workspaces) =
        (&home.roots.root, || home.workspaces.inside.iter().map(|workspace| &workspace.place));
    let mut temp = temp_folders(home.roots);
    // `openclaw` may be another user's. Ours then logs to the folder with its uid.
    temp.retain(|folder| folder.name() != "openclaw" || Folder::open(folder).is_ok());
    let index_copies = home.dirs.iter().flat_map(|dir| &dir.copies).map(|copy| copy.place.clone());
    let parsed_copies = home.dirs.iter().flat_map(|dir| &dir.copies).filter(|copy| copy.entries.is_some());
    let tops = workspaces().flat_map(|it| IN_WORKSPACE.iter().chain(&INSTRUCTIONS).map(|name| it.at(name)));

    let mut left_alone = Vec::from(LEFT_ALONE.map(|(folder, why)| (root.at(folder), why)));
    for dir in &home.dirs {
        let others =
            dir.folder.sibling("qmd").filter(|_| dir.is_default).into_iter().chain(dir.strays.clone());
        left_alone.extend(others.map(|place| (place, Why::Unproven)));
    }
    left_alone.extend(workspaces().map(|workspace| (workspace.at("memory/.dreams"), Why::Note)));
    left_alone.extend(temp.iter().map(|folder| (folder.clone(), Why::Log)));
    TextPlaces {
        tops: tops.chain(temp).chain(index_copies.filter(|copy| copy.base() != root.base())).collect(),
        skipped: SKIPPED.iter().map(|name| root.at(name)).chain(workspaces().cloned()).collect(),
        installed: INSTALLED.map(|name| root.at(name)).into(),
        repeats: parsed_copies.map(|copy| copy.place.clone()).collect(),
        left_alone,
        ..TextPlaces::default()
    }
}

pub(super) fn keep(plan: &mut Plan, doomed: &Doomed) {
    let (home, schedule) = (doomed.home, doomed.home.in_root(SCHEDULE));
    for needles in [&cron_job_ids(doomed), doomed.needles()] {
        let (jobs, read) = view::scan(&schedule, needles);
        plan.keep(&jobs, Kept::at(&schedule, Why::Job));
        read.err().inspect(|error| plan.keep_unread(&plan.open_jobs(), error));
    }
    for (agent, workspace) in &home.workspaces.outside {
        plan.keep(&doomed.jobs_in(agent), Kept::at(workspace, Why::Outside));
    }
    // It has the memory indexes of 2026.4.
    let memory = home.roots.root.at("memory");
    if matches!(view::kind(&memory), Ok(Some(FileKind::Link))) {
        plan.keep(&plan.open_jobs(), Kept::at(memory, Why::Outside));
    }
}

pub(super) fn keep_job_rows(plan: &mut Plan, doomed: &Doomed, database: &Database) -> view::Result<()> {
    let (ids, mut jobs) = (cron_job_ids(doomed), BTreeSet::new());
    database.rows(CRON_JOBS, &["*"], |row| {
        jobs.extend([doomed.needles(), &ids].into_iter().flat_map(|it| row.scan(it).0))
    })?;
    plan.keep(&jobs, Kept::at(&database.place, Why::Job).in_table(CRON_JOBS));
    Ok(())
}

pub(super) fn cron_job_ids(doomed: &Doomed) -> Needles<JobId> {
    let id = |(key, job): &(Key, JobId)| {
        Some((key.job_of_run().unwrap_or(key.clone()).cron_job()?.to_owned(), *job))
    };
    Needles::new(doomed.keys.iter().filter_map(id))
}
