//! Which places have what was said, and which have settings or copies of the user's files.

use super::home::DshHome;
use super::layout::Content;
use super::stores;
use crate::hosts::kit::*;

const SETTINGS: [&str; 8] = [
    "cordis.patch.yml",
    "settings.yaml",
    ".credentials.yaml",
    ".env",
    "AGENTS.md",
    "profiles",
    ".agent-presets",
    "skills",
];
const IMAGES: [&str; 3] = ["attachments/v1/objects", "attachments/v1/request-images", "cache/attachments"];

pub(super) fn of(home: &DshHome) -> Contents {
    let mut contents = Contents { in_projects: &["AGENTS.md", "CLAUDE.md"], ..Contents::default() };
    for storages in home.layout.places(Content::Storages) {
        stores::UNITS
            .iter()
            .for_each(|unit| contents.add_in(storages, Holding::Text(unit.what), &[unit.file]));
    }
    contents.add(Holding::Text(What::Cache), stores::checkpoint_folders(&home.layout));
    contents.add(Holding::Text(What::Attachment), home.temp.subprocess_logs.iter().cloned());
    contents.add(Holding::Text(What::Attachment), home.temp.spills.keys().cloned());
    // A log that we do not see could not be given an attachment's new name.
    for folder in home.layout.places(Content::Attachments).filter(|_| home.sees_every_log()) {
        contents.add_in(
            folder,
            Holding::Hashed(What::Attachment),
            &["attachments/v1/file-objects", "attachments/v1/files"],
        );
        contents.add_in(folder, Holding::Images, &IMAGES);
    }
    let edits = home.temp.runs.iter().filter(|run| run.name().starts_with("dsh-workspace-changes-"));
    contents.add(Holding::Snapshots, edits.cloned());
    contents.add_with_copies(&home.roots.root, Holding::Settings, &SETTINGS);
    contents
}
