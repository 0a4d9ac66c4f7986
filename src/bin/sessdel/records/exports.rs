//! Writes exports. Each gets a new private folder, so nothing is overwritten, and is synced before it counts.

use std::collections::{BTreeSet, HashSet};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::Serialize;
use session_delete::{ExportFormat, ExportReply, Reason, Removed, SweepRequest, What, create_private_folder};

use super::{outside, sync_folder};
use crate::failure::{Cause, Failure};
use crate::homes::HostRoot;
use crate::ui::Ui;

/// How much of a conversation's name its folder has.
const NAME_CHARS: usize = 64;
/// The files that hold more than the messages do.
const UNTOLD: [What; 3] = [What::Attachment, What::Checkpoint, What::Memory];

pub struct Exports {
    folder: PathBuf,
    format: ExportFormat,
}

#[derive(Serialize)]
pub struct Exported<'a> {
    #[serde(flatten)]
    home: &'a HostRoot,
    session: String,
    /// Of the document.
    pub path: String,
    pub messages: usize,
    pub attachments: usize,
}

impl Exports {
    pub fn new(folder: &Path, format: ExportFormat, hosts: &[PathBuf]) -> Result<Self, Failure> {
        let exports = Self { folder: outside(folder, hosts)?, format };
        match exports.folder.ancestors().find(|it| it.exists()).filter(|it| !it.is_dir()) {
            Some(file) => Err(exports.failure(format!("{} is not a folder", file.display()))),
            None => Ok(exports),
        }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Each conversation comes with the files that its delete would remove. Those that its document and
    /// attachments do not stand for are copied as they are.
    pub fn conversations<'a>(
        &self,
        ui: &Ui,
        home: &'a HostRoot,
        all: &[(&String, Vec<&Removed>)],
        exported: &mut Vec<Exported<'a>>,
    ) -> Result<(), Failure> {
        if all.is_empty() {
            return Ok(());
        }
        let (sessions, mut removals) =
            (Vec::from_iter(all.iter().map(|it| it.0.clone())), all.iter().map(|it| &it.1[..]));
        let (progress, mut done) = (ui.progress("Exporting", all.len()), Ok(()));
        let read = session_delete::export_each(&home.location, &sessions, self.format, |session, reply| {
            let saved = self.save(ui, home, session, reply, removals.next().unwrap_or_default());
            done = saved.map(|one| exported.push(one)).map_err(|error| format!("{session}: {error}"));
            progress.inc(1);
            done.is_ok()
        });
        read.map_err(|refusal| refusal.message).and(done).map_err(|cause| self.failure(cause))
    }

    /// What a sweep takes has no conversation, so its files and its rows are copied as they are.
    pub fn leftovers(
        &self,
        home: &HostRoot,
        sweep: &SweepRequest,
        removed: &[Removed],
    ) -> Result<(), Failure> {
        let rows = session_delete::rows_to_sweep(sweep).map_err(|refusal| self.failure(refusal.message))?;
        let fill = |folder: &Path| {
            copy_raw(home, removed, folder)?;
            rows.iter().try_for_each(|(name, lines)| write(&folder.join("rows").join(name), &lines[..]))
        };
        self.in_new_folder(home, "leftovers", fill).map(drop).map_err(|error| self.failure(error))
    }

    fn save<'a>(
        &self,
        ui: &Ui,
        home: &'a HostRoot,
        session: &str,
        reply: ExportReply,
        removed: &[&Removed],
    ) -> io::Result<Exported<'a>> {
        let is_only_files = reply.status.reason == Some(Reason::Unknown) && !removed.is_empty();
        if let Some(failure) = Failure::of(&reply.status).filter(|_| !is_only_files) {
            return Err(io::Error::other(failure.message));
        }
        for place in &reply.unreadable {
            let cause = format!("{} could not be read in full: {}", place.path, place.error);
            if reply.attachments.iter().all(|it| it.path != place.path) {
                return Err(io::Error::other(cause));
            }
            ui.warn(&format!("{cause}. It is among the export's attachments, as it is."));
        }
        let folder = self.in_new_folder(home, session, |folder| {
            if !is_only_files {
                write(&folder.join(&reply.name), reply.text.as_bytes())?;
            }
            for file in &reply.attachments {
                copy(file.path.as_ref(), &folder.join("attachments").join(&file.name))?;
            }
            let attached = HashSet::<_>::from_iter(reply.attachments.iter().map(|file| &file.path));
            let is_lacking = |it: &&Removed| {
                reply.messages == 0 || UNTOLD.contains(&it.what) && !attached.contains(&it.path)
            };
            copy_raw(home, removed.iter().copied().filter(is_lacking), folder)
        })?;
        let (session, path) = (session.into(), folder.join(&reply.name).display().to_string());
        Ok(Exported {
            home,
            session,
            path,
            messages: reply.messages as usize,
            attachments: reply.attachments.len(),
        })
    }

    /// One that could not be filled is removed, so that it cannot pass for a whole copy.
    fn in_new_folder(
        &self,
        home: &HostRoot,
        session: &str,
        fill: impl FnOnce(&Path) -> io::Result<()>,
    ) -> io::Result<PathBuf> {
        create_with_parents(&self.folder)?;
        let plain =
            session.chars().take(NAME_CHARS).map(|it| if it.is_ascii_alphanumeric() { it } else { '-' });
        let name = format!("{}-{}", home.host, String::from_iter(plain));
        let (mut folder, mut number) = (self.folder.join(&name), 1);
        while let Err(error) = create_private_folder(&folder) {
            if error.kind() != io::ErrorKind::AlreadyExists {
                return Err(error);
            }
            number += 1;
            folder = self.folder.join(format!("{name}.{number}"));
        }
        let filled = fill(&folder).and_then(|()| sync_folder(&self.folder));
        filled.inspect_err(|_| _ = fs::remove_dir_all(&folder)).map(|()| folder)
    }

    fn failure(&self, cause: impl ToString) -> Failure {
        let (folder, cause) = (self.folder.display(), cause.to_string());
        Failure::new(
            Cause::Io,
            format!("Could not export to {folder}: {}. Nothing was deleted.", cause.trim_end_matches('.')),
        )
    }
}

fn create_with_parents(folder: &Path) -> io::Result<()> {
    let Some(parent) = folder.parent().filter(|_| !folder.is_dir()) else { return Ok(()) };
    create_with_parents(parent)?;
    create_private_folder(folder)?;
    sync_folder(parent)
}

fn write(file: &Path, mut content: impl Read) -> io::Result<()> {
    let folder = file.parent().unwrap_or(file);
    create_with_parents(folder)?;
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut new = options.write(true).create_new(true).open(file)?;
    io::copy(&mut content, &mut new)?;
    new.sync_all()?;
    sync_folder(folder)
}

/// A file or a tree, without its links.
fn copy(from: &Path, to: &Path) -> io::Result<()> {
    let named = |error: io::Error| io::Error::new(error.kind(), format!("{}: {error}", from.display()));
    match from.symlink_metadata().map_err(named)? {
        it if it.is_file() => write(to, File::open(from).map_err(named)?),
        it if it.is_dir() => fs::read_dir(from).map_err(named)?.try_for_each(|entry| {
            let name = entry?.file_name();
            copy(&from.join(&name), &to.join(&name))
        }),
        _ => Ok(()),
    }
}

/// Under their paths in the home. One that lies elsewhere gets a number, since names may repeat.
fn copy_raw<'r>(
    home: &HostRoot,
    removed: impl IntoIterator<Item = &'r Removed>,
    folder: &Path,
) -> io::Result<()> {
    let paths = BTreeSet::from_iter(removed.into_iter().map(|it| Path::new(&it.path)));
    let mut last: Option<&Path> = None;
    for (path, number) in paths.into_iter().zip(1..) {
        if last.is_some_and(|tree| path.starts_with(tree)) {
            continue;
        }
        let elsewhere =
            || folder.join("outside").join(format!("{number}")).join(path.file_name().unwrap_or_default());
        copy(
            path,
            &path.strip_prefix(&home.root).map_or_else(|_| elsewhere(), |it| folder.join("files").join(it)),
        )?;
        last = Some(path);
    }
    Ok(())
}
