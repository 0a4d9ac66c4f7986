//! Cuts parts out of a shared file. It is replaced by a synced rename, never written in place.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use super::remove;
use crate::limits::HOST_LOCK_WAIT;
use crate::path::Place;
use crate::plan::{self, Action, TEMP_SUFFIX, is_abandoned_temp};
use crate::sys::{self, Stamp};
use crate::view::{self, Content, Folder, OpenFile};

/// The disk writes one piece of a copy while we copy the next.
const PIECE: u64 = 2 << 20;

/// `<name>.<pid>-<n>.session-delete.tmp`. Two roots can share a store, so the root's lock does not make a name ours.
fn new_temp(place: &Place) -> Place {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    place.with_suffix(&format!(
        ".{}-{}{TEMP_SUFFIX}",
        std::process::id(),
        COUNT.fetch_add(1, Ordering::Relaxed)
    ))
}

/// Within one folder.
pub(super) fn rename(from: &Place, to: &Place) -> io::Result<()> {
    assert!(from.may_change() && to.may_change(), "a rename is outside the request's roots");
    let (folder, name) = Folder::around(from)?.ok_or(io::ErrorKind::NotFound)?;
    let (_, new_name) = to.split().ok_or(io::ErrorKind::InvalidInput)?;
    sys::rename_if(&folder.dir, (name, new_name), || Ok(true))?;
    sys::sync_folder(&folder.dir)
}

/// Removes the temp files that a killed process of ours left in a folder.
pub(super) fn remove_abandoned_temps(folder: &Place) -> io::Result<()> {
    view::places_in(folder, |entry| is_abandoned_temp(&entry.text()))?.iter().try_for_each(remove::file)
}

/// Applies what is `wanted` in one rewrite, and gives the version that it replaced, if there was anything to cut.
/// If a writer without a lock gets in first, it asks and starts again, so that no write of theirs is undone.
pub(super) fn cut<'a>(
    place: &Place,
    mut wanted: impl FnMut() -> io::Result<Vec<&'a Action>>,
) -> io::Result<Option<Stamp>> {
    let started = Instant::now();
    loop {
        let Some(source) = view::open_store(place)? else { return wanted().map(|_| None) };
        let (actions, stamp) = (&wanted()?, source.stamp);
        let cuts = plan::cuts(&source, actions)?;
        if cuts.is_empty() {
            return Ok(None);
        }
        // The access rules come first, because on Windows a new file is open to all whom its folder admits.
        let replaced = replace(place, Some(stamp), move |temp| match source.into_content() {
            Content::OnDisk(file) => {
                sys::copy_access(&file, temp)?;
                copy_without(&file, stamp.len, &cuts, temp)
            }
            Content::InMemory(bytes) => {
                // If it is gone, nothing is renamed.
                let Some(Content::OnDisk(file)) = view::open(place)?.map(OpenFile::into_content) else {
                    return Ok(());
                };
                sys::copy_access(&file, temp)?;
                drop(file);
                copy_without(bytes.into_inner(), stamp.len, &cuts, temp)
            }
        })?;
        if replaced {
            return Ok(Some(stamp));
        }
        if started.elapsed() > HOST_LOCK_WAIT {
            return Err(io::Error::other("the host kept rewriting it"));
        }
    }
}

fn copy_without(
    mut source: impl Read + Seek,
    len: u64,
    cuts: &[Range<usize>],
    temp: &mut File,
) -> io::Result<()> {
    // Linux copies in the kernel. Elsewhere `io::copy` uses this buffer, and without it would write 8 KB at a time.
    let mut temp = BufWriter::with_capacity(1 << 20, temp);
    let (mut start, mut unwritten) = (0, 0);
    for cut in cuts.iter().map(|cut| cut.start as u64..cut.end as u64).chain(std::iter::once(len..len)) {
        source.seek(SeekFrom::Start(start))?;
        for from in (start..cut.start).step_by(PIECE as usize) {
            let wanted = PIECE.min(cut.start - from);
            if io::copy(&mut source.by_ref().take(wanted), &mut temp)? != wanted {
                return Err(io::Error::other("it was cut short while we read it"));
            }
            unwritten += wanted;
            if unwritten >= PIECE {
                sys::start_writeback(temp.get_ref());
                unwritten = 0;
            }
        }
        start = cut.end;
    }
    temp.flush()
}

/// Puts what `fill` writes in the place of `place`. False, with nothing changed, if that is no longer `expected`.
pub(super) fn replace(
    place: &Place,
    expected: Option<Stamp>,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<bool> {
    replace_through(place, place, expected, fill)
}

/// The same, with a temp file that is named after `stand_in`, which is in the same folder.
pub(super) fn replace_through(
    stand_in: &Place,
    place: &Place,
    expected: Option<Stamp>,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<bool> {
    let (folder, name) = Folder::around(place)?.ok_or(io::ErrorKind::NotFound)?;
    let temp = new_temp(stand_in);
    let (_, temp_name) = temp.split().expect("it is beside a file");
    let attempt = || {
        let mut file = match sys::create_private(&folder.dir, temp_name) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                remove::file(&temp).and_then(|()| sys::create_private(&folder.dir, temp_name))
            }
            created => created,
        }?;
        fill(&mut file)?;
        sys::sync_file(&file)?;
        drop(file);
        sys::rename_if(&folder.dir, (temp_name, name), || {
            Ok(expected.is_none() || folder.metadata(name)?.as_ref().map(Stamp::of) == expected)
        })
    };
    let replaced = attempt();
    match replaced {
        Ok(true) => sys::sync_folder(&folder.dir)?,
        Ok(false) => remove::file(&temp)?,
        Err(_) => drop(remove::file(&temp)),
    }
    replaced
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::json::{By, Selector};
    use crate::formats::lines;

    #[test]
    fn one_rewrite_drops_members_and_lines() {
        let folder = tempfile::tempdir().unwrap();
        let place = Place::read_only(folder.path()).at("store");
        std::fs::write(place.path(), "{\n\"a\":1,\n\"b\":2,\n\"c\":3\n}").unwrap();
        let member = Action::DropJson { selector: Selector::new(&[], By::Name, "a"), outline: None };
        let line = Action::EditLines(lines::LineEdit { text: b"\"b\":2,".into(), keep_numbering: false });

        assert!(cut(&place, || Ok(vec![&member, &line])).unwrap().is_some());

        assert_eq!(std::fs::read_to_string(place.path()).unwrap(), "{\n\"c\":3\n}");
    }

    #[cfg(windows)]
    #[test]
    fn a_store_is_not_held_open_while_it_is_parsed_or_judged() {
        use std::os::windows::fs::OpenOptionsExt;
        let folder = tempfile::tempdir().unwrap();
        let place = Place::read_only(folder.path()).at("index");
        std::fs::write(place.path(), r#"{"a":1,"b":2}"#).unwrap();
        let is_held = || File::options().read(true).share_mode(0).open(place.path()).is_err();
        assert_eq!(
            [view::open, view::open_store].map(|open| open(&place).unwrap().is_some_and(|_file| is_held())),
            [true, false]
        );
        let member = Action::DropJson { selector: Selector::new(&[], By::Name, "a"), outline: None };

        assert!(cut(&place, || Ok(if is_held() { Vec::new() } else { vec![&member] })).unwrap().is_some());

        assert_eq!(std::fs::read_to_string(place.path()).unwrap(), r#"{"b":2}"#);
    }

    #[test]
    fn a_write_that_slips_in_is_not_undone() {
        let folder = tempfile::tempdir().unwrap();
        let place = Place::read_only(folder.path()).at("index");
        std::fs::write(place.path(), "as we read it").unwrap();

        let replaced = replace(&place, view::stamp(&place).unwrap(), |temp| {
            std::fs::write(place.path(), "the host's newer write")?;
            temp.write_all(b"our edit")
        });

        assert!(!replaced.unwrap());
        assert_eq!(std::fs::read_to_string(place.path()).unwrap(), "the host's newer write");
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
