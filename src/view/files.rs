//! Folders and files. One that is not there is `None` or empty; one that cannot be read is an error.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use cap_std::fs::{FileType, Metadata};

use super::{At, Result, Unreadable};
use crate::path::Place;
use crate::sys::{self, Dir, Stamp};

const IS_A_LINK: &str = "it is a link, and links are not followed";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileKind {
    File,
    Folder,
    Link,
    /// A pipe, a socket or a device.
    Special,
}

impl From<FileType> for FileKind {
    fn from(kind: FileType) -> Self {
        match kind {
            _ if kind.is_symlink() => Self::Link,
            _ if kind.is_dir() => Self::Folder,
            _ if kind.is_file() => Self::File,
            _ => Self::Special,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub name: OsString,
    pub kind: FileKind,
}

impl Entry {
    pub(crate) fn text(&self) -> Cow<'_, str> {
        self.name.to_string_lossy()
    }
}

/// An open folder. Swapping it for a link afterwards redirects nothing.
pub(crate) struct Folder {
    pub place: Place,
    pub dir: Dir,
}

impl Folder {
    pub(crate) fn open(place: &Place) -> Result<Option<Self>> {
        let base = Place::granted(place.base());
        let opened = sys::open_base(place.base());
        let mut folder = if_present(opened)
            .map_err(|error| Unreadable::io(&base, error))?
            .map(|dir| Self { place: base, dir });
        for name in place.below() {
            folder = folder.map_or(Ok(None), |folder| folder.folder(name))?;
        }
        Ok(folder)
    }

    /// The folder that holds `place`, and its name there.
    pub(crate) fn around(place: &Place) -> Result<Option<(Self, &OsStr)>> {
        let (parent, name) = place.split().ok_or("it is a root").at(place)?;
        Ok(Self::open(&parent)?.map(|folder| (folder, name)))
    }

    pub(crate) fn folder(&self, name: &OsStr) -> Result<Option<Self>> {
        let place = self.place.listed(name);
        match sys::open_folder(&self.dir, name) {
            Ok(dir) => Ok(Some(Self { place, dir })),
            Err(error) => match self.metadata(name)?.map(|metadata| metadata.file_type().into()) {
                Some(FileKind::Link) => Err(Unreadable::outside(&place, IS_A_LINK)),
                Some(FileKind::Folder) => Err(Unreadable::io(&place, error)),
                _ => Ok(None),
            },
        }
    }

    /// Sorted by name.
    pub(crate) fn entries(&self) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        let fail = |error| Unreadable::io(&self.place, error);
        for entry in sys::entries(&self.dir).map_err(fail)? {
            let (name, kind) = entry.map_err(fail)?;
            let kind = match FileKind::from(kind) {
                // Some file systems do not tell the type in a listing.
                FileKind::Special => self.metadata(&name)?.map(|found| found.file_type().into()),
                kind => Some(kind),
            };
            entries.extend(kind.map(|kind| Entry { name, kind }));
        }
        entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        Ok(entries)
    }

    pub(crate) fn metadata(&self, name: &OsStr) -> Result<Option<Metadata>> {
        if_present(sys::metadata(&self.dir, name))
            .map_err(|error| Unreadable::io(&self.place.listed(name), error))
    }

    /// Opens a regular file. Never use it on a database: closing one drops the caller's locks.
    pub(crate) fn file(&self, name: &OsStr) -> Result<Option<(File, Stamp)>> {
        let fail = |error| Unreadable::io(&self.place.listed(name), error);
        let irregular = || Unreadable::new(&self.place.listed(name), "it is not a regular file");
        let file = match if_present(sys::open_file(&self.dir, name)) {
            Ok(Some(file)) => file,
            Ok(None) => return Ok(None),
            Err(error) => {
                return Err(match self.metadata(name)?.map(|metadata| metadata.file_type().into()) {
                    Some(FileKind::Link) => Unreadable::outside(&self.place.listed(name), IS_A_LINK),
                    Some(FileKind::Folder | FileKind::Special) => irregular(),
                    Some(FileKind::File) | None => fail(error),
                });
            }
        };
        match Metadata::from_file(&file).map_err(fail)? {
            metadata if metadata.is_file() => Ok(Some((file, Stamp::of(&metadata)))),
            _ => Err(irregular()),
        }
    }

    pub(crate) fn read(&self, name: &OsStr, limit: u64) -> Result<Option<(Vec<u8>, Stamp)>> {
        let Some((file, stamp)) = self.file(name)? else { return Ok(None) };
        let bytes = read_whole(&file, stamp, limit)
            .map_err(|error| Unreadable::io(&self.place.listed(name), error))?;
        Ok(Some((bytes, stamp)))
    }
}

/// The file as long as `stamp` saw it, unless that is past `limit`.
pub(crate) fn within_limit<R: Read>(file: R, stamp: Stamp, limit: u64) -> io::Result<io::Take<R>> {
    if stamp.len > limit {
        return Err(io::Error::other(format!("it is larger than the limit of {limit} bytes")));
    }
    Ok(file.take(stamp.len))
}

/// Running out of memory is an error here, not an abort.
pub(crate) fn read_whole(file: &File, stamp: Stamp, limit: u64) -> io::Result<Vec<u8>> {
    let (mut input, mut bytes) = (within_limit(file, stamp, limit)?, Vec::new());
    bytes.try_reserve_exact(stamp.len as usize)?;
    input.read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    use io::ErrorKind::{InvalidFilename, NotADirectory, NotFound};
    match result {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory | InvalidFilename) => Ok(None),
        result => result.map(Some),
    }
}

/// If what a request granted is a file and no folder, that file. Like any base, it may be a link.
pub(crate) fn granted_file(base: &Place) -> Result<Option<Place>> {
    let fail = |error| Unreadable::io(base, error);
    if !if_present(base.base().metadata()).map_err(fail)?.is_some_and(|found| found.is_file()) {
        return Ok(None);
    }
    let file = dunce::canonicalize(base.base()).map_err(fail)?;
    Ok(file.parent().zip(file.file_name()).map(|(folder, name)| Place::granted(folder).listed(name)))
}

pub(crate) fn list(place: &Place) -> Result<Vec<Entry>> {
    Folder::open(place)?.map_or(Ok(Vec::new()), |folder| folder.entries())
}

/// What is in a folder, as far as it is `wanted`.
pub(crate) fn places_in(folder: &Place, wanted: impl Fn(&Entry) -> bool) -> Result<Vec<Place>> {
    Ok(list(folder)?.into_iter().filter(wanted).map(|entry| folder.listed(entry.name)).collect())
}

pub(super) fn metadata(place: &Place) -> Result<Option<Metadata>> {
    Folder::around(place)?.map_or(Ok(None), |(folder, name)| folder.metadata(name))
}

pub(crate) fn kind(place: &Place) -> Result<Option<FileKind>> {
    Ok(metadata(place)?.map(|metadata| metadata.file_type().into()))
}

pub(crate) fn exists(place: &Place) -> Result<bool> {
    Ok(metadata(place)?.is_some())
}

pub(crate) fn stamp(place: &Place) -> Result<Option<Stamp>> {
    Ok(metadata(place)?.as_ref().map(Stamp::of))
}

/// `None` unless it is a regular file.
pub(crate) fn touch(place: &Place) -> Result<Option<sys::Touch>> {
    Ok(metadata(place)?.filter(Metadata::is_file).as_ref().map(sys::Touch::of))
}

pub(crate) fn open(place: &Place) -> Result<Option<(File, Stamp)>> {
    Folder::around(place)?.map_or(Ok(None), |(folder, name)| folder.file(name))
}

pub(crate) fn read(place: &Place, limit: u64) -> Result<Option<(Vec<u8>, Stamp)>> {
    Folder::around(place)?.map_or(Ok(None), |(folder, name)| folder.read(name, limit))
}

/// Where a path really leads, or `None` if nothing is there. A link to nothing is an error: its disk may not be mounted.
pub(crate) fn resolve(path: &Path) -> Result<Option<PathBuf>> {
    let place = Place::granted(path);
    if let Some(real) =
        if_present(dunce::canonicalize(path)).map_err(|error| Unreadable::io(&place, error))?
    {
        return Ok(Some(real));
    }
    match path.ancestors().find(|above| above.symlink_metadata().is_ok()) {
        Some(link) if link.is_symlink() && !link.exists() => {
            Err(Unreadable::new(&Place::granted(link), "it is a link to something that is not there"))
        }
        _ => Ok(None),
    }
}

/// For a path from data or a setting. True also when we cannot tell.
pub(crate) fn may_exist(path: &Path) -> bool {
    !matches!(resolve(path), Ok(None))
}
