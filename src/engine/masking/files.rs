//! Replaces a file by its masked copy. It is never written in place: it may be a hard link to a backup.

use std::borrow::Cow;
use std::fs::File;
use std::io;
use std::time::{Duration, Instant};

use crate::engine::appends::Turn;
use crate::engine::guards::Guards;
use crate::engine::premises::Premises;
use crate::engine::{remove, rewrite};
use crate::limits::HOST_LOCK_WAIT;
use crate::masking::{Edit, Mask, write_masked};
use crate::path::Place;
use crate::plan::{FileChange, Outcome, Plan};
use crate::sys::{self, Stamp};
use crate::view::{self, Content, Folder, OpenFile};

/// A file that was written this lately may get another line at any moment.
const FRESH: Duration = Duration::from_secs(60);

pub(super) fn mask(mask: &Mask, change: &FileChange) -> io::Result<Outcome> {
    let (place, mut guards) = (&change.place, Guards::default());
    assert!(place.may_change(), "a change is outside the request's roots");
    if !guards.take(&change.guards).map_err(io::Error::other)? {
        return Ok(Outcome::InUse);
    }
    guards.require_for(place)?;
    let turn = match guards.turn_at(place)? {
        None if change.guards.is_empty() && change.stamp.age() < FRESH => Some(Turn::without_lock(place)?),
        turn => turn,
    };
    let (premises, started) = (Premises::new(&Plan::default(), &change.premises), Instant::now());
    let replaced = loop {
        if !premises.broken_by_openers()?.is_empty() {
            return Ok(Outcome::InUse);
        }
        let opened = if change.is_store { view::open_store(place) } else { view::open(place) };
        let Some(source) = opened? else { break None };
        let (stamp, mut edits) = (source.stamp, Cow::from(&change.marks.edits));
        if stamp != change.stamp {
            let (marks, read) = mask.marks(source.text()?, change.format);
            edits = read.map(|()| marks.edits)?.into();
        }
        if edits.is_empty() {
            break None;
        }
        if write(mask, (change, source, &edits), place, Some(stamp))? {
            break Some(stamp);
        }
        if started.elapsed() > HOST_LOCK_WAIT {
            return Err(io::Error::other("the host kept writing to it"));
        }
    };
    turn.map_or(Ok(()), |turn| turn.end(replaced))?;
    guards.release_stores().into_iter().try_for_each(|(_, error)| Err(error))?;
    Ok(Outcome::Done)
}

/// False, with nothing changed, if `to` is no longer as `expected`.
fn write(
    mask: &Mask,
    (change, source, edits): (&FileChange, OpenFile, &[Edit]),
    to: &Place,
    expected: Option<Stamp>,
) -> io::Result<bool> {
    let stand_in = to.sibling(mask.names.hidden(&to.name(), 'x')).ok_or(io::ErrorKind::InvalidFilename)?;
    rewrite::replace_through(&stand_in, to, expected, move |temp: &mut File| {
        // The access rules come first, because on Windows a new file is open to all whom its folder admits.
        let Some(Content::OnDisk(original)) = view::open(&change.place)?.map(OpenFile::into_content) else {
            return if expected.is_some() { Ok(()) } else { Err(io::ErrorKind::NotFound.into()) };
        };
        sys::copy_access(&original, temp)?;
        let modified = original.metadata()?.modified()?;
        drop(original);
        write_masked(|from| source.rest_from(from), edits, temp)?;
        // Hosts sort their lists by it.
        if change.is_store { Ok(()) } else { temp.set_modified(modified) }
    })
}

/// Writes the file under its new name. One that is there has the same content, or it would have another name.
pub(super) fn copy(mask: &Mask, change: &FileChange) -> io::Result<Outcome> {
    let to = &change.moves.as_ref().expect("it moves").to;
    assert!(to.may_change() && change.place.may_change(), "a change is outside the request's roots");
    if !view::exists(to)? {
        let source = view::open(&change.place)?.filter(|source| source.stamp == change.stamp);
        let source = source.ok_or_else(|| io::Error::other("it changed after we had read it"))?;
        make_folders_for(to)?;
        write(mask, (change, source, &change.marks.edits), to, None)?;
    }
    Ok(Outcome::Done)
}

fn make_folders_for(place: &Place) -> io::Result<()> {
    let (folder, _) = place.split().ok_or(io::ErrorKind::NotFound)?;
    if Folder::open(&folder)?.is_none() {
        make_folders_for(&folder)?;
        let (above, name) = Folder::around(&folder)?.ok_or(io::ErrorKind::NotFound)?;
        sys::create_folder(&above.dir, name)?;
        sys::sync_folder(&above.dir)?;
    }
    Ok(())
}

pub(super) fn is_unused(change: &FileChange) -> bool {
    view::touch(&change.place)
        .is_ok_and(|now| now.is_none() || now == change.moves.as_ref().map(|it| it.touch))
}

/// With the folder that is named after it, if that is empty then.
pub(super) fn remove_original(change: &FileChange) -> io::Result<()> {
    remove::file(&change.place)?;
    let Some((folder, _)) = Folder::around(&change.place)? else { return Ok(()) };
    sys::sync_folder(&folder.dir)?;
    let (place, is_empty) = (folder.place.clone(), folder.entries()?.is_empty());
    drop(folder);
    match Folder::around(&place)?.filter(|(_, name)| is_empty && name.len() == 64) {
        Some((above, name)) => sys::remove_folder(&above.dir, name),
        None => Ok(()),
    }
}
