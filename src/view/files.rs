//! Folders and files. One that is not there is `None` or empty; one that cannot be read is an error.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Cursor, Read, Seek};

use cap_std::fs::{FileType, Metadata};

use super::{At, Result, Unreadable, note};
use crate::limits::MAX_STORE_BYTES;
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
pub(crate) struct DirEntry {
    pub name: OsString,
    pub kind: FileKind,
}

impl DirEntry {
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
        let base = place.top();
        let mut folder =
            if_present(sys::open_base(place.base())).at(&base)?.map(|dir| Self { place: base, dir });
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
                Some(FileKind::Folder) => Err(Unreadable::new(&place, error)),
                _ => Ok(None),
            },
        }
    }

    /// Sorted by name.
    pub(crate) fn entries(&self) -> Result<Vec<DirEntry>> {
        let mut entries = Vec::new();
        let fail = |error| Unreadable::new(&self.place, error);
        for entry in sys::entries(&self.dir).map_err(fail)? {
            let (name, kind) = entry.map_err(fail)?;
            let kind = match FileKind::from(kind) {
                // Some file systems do not tell the type in a listing.
                FileKind::Special => self.metadata(&name)?.map(|found| found.file_type().into()),
                kind => Some(kind),
            };
            entries.extend(kind.map(|kind| DirEntry { name, kind }));
        }
        entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        Ok(entries)
    }

    pub(crate) fn metadata(&self, name: &OsStr) -> Result<Option<Metadata>> {
        if_present(sys::metadata(&self.dir, name))
            .map_err(|error| Unreadable::new(&self.place.listed(name), error))
    }

    /// Opens a regular file. Never use it on a database: closing one drops the caller's locks.
    pub(crate) fn file(&self, name: &OsStr) -> Result<Option<OpenFile>> {
        let place = self.place.listed(name);
        let irregular = || Unreadable::new(&place, "it is not a regular file");
        let file = match if_present(sys::open_file(&self.dir, name)) {
            Ok(Some(file)) => file,
            Ok(None) => return Ok(None),
            Err(error) => {
                return Err(match self.metadata(name)?.map(|metadata| metadata.file_type().into()) {
                    Some(FileKind::Link) => Unreadable::outside(&place, IS_A_LINK),
                    Some(FileKind::Folder | FileKind::Special) => irregular(),
                    Some(FileKind::File) | None => Unreadable::new(&place, error),
                });
            }
        };
        match Metadata::from_file(&file).at(&place)? {
            metadata if metadata.is_file() => {
                Ok(Some(OpenFile { content: Content::OnDisk(file), stamp: Stamp::of(&metadata), place }))
            }
            _ => Err(irregular()),
        }
    }

    pub(crate) fn read(&self, name: &OsStr, limit: u64) -> Result<Option<(Vec<u8>, Stamp)>> {
        let Some(file) = self.file(name)? else { return Ok(None) };
        Ok(Some((file.read_whole(limit).at(&file.place)?, file.stamp)))
    }
}

/// A regular file. The request hears of each read of it that fails.
pub(crate) struct OpenFile {
    pub place: Place,
    pub stamp: Stamp,
    content: Content,
}

pub(crate) enum Content {
    OnDisk(File),
    /// The file has been read, and is closed.
    InMemory(RefCell<Cursor<Vec<u8>>>),
}

impl OpenFile {
    /// The file as long as its stamp saw it, unless that is past `limit`.
    pub(crate) fn within(&self, limit: u64) -> io::Result<io::Take<&Self>> {
        if self.stamp.len > limit {
            return Err(io::Error::other(format!("it is larger than the limit of {limit} bytes")));
        }
        Ok(self.take(self.stamp.len))
    }

    /// Running out of memory is an error here, not an abort.
    pub(crate) fn read_whole(&self, limit: u64) -> io::Result<Vec<u8>> {
        let (len, mut bytes) = (self.within(limit)?.limit(), Vec::new());
        bytes.try_reserve_exact(len as usize)?;
        match &self.content {
            Content::OnDisk(file) => file.take(len).read_to_end(&mut bytes),
            Content::InMemory(copy) => copy.borrow_mut().read_to_end(&mut bytes),
        }
        .inspect_err(|error| _ = note(&self.place, error))?;
        Ok(bytes)
    }

    /// Up to `len` bytes from a position on, as far as they can be read.
    pub(crate) fn piece(&self, at: u64, len: u64) -> Vec<u8> {
        let len = len.min(self.stamp.len.saturating_sub(at));
        let mut bytes = Vec::with_capacity(len as usize);
        let _is_noted = self.seek_to(at).and_then(|()| self.take(len).read_to_end(&mut bytes));
        bytes
    }

    pub(crate) fn seek_to(&self, position: u64) -> io::Result<()> {
        match &self.content {
            Content::OnDisk(file) => (&*file).seek(io::SeekFrom::Start(position)).map(drop),
            Content::InMemory(copy) => copy.borrow_mut().seek(io::SeekFrom::Start(position)).map(drop),
        }
    }

    /// Reads it from a position on, as far as its stamp saw it.
    pub(crate) fn rest_from(&self, position: u64) -> io::Result<impl io::BufRead> {
        self.seek_to(position)?;
        Ok(io::BufReader::new(self.take(self.stamp.len.saturating_sub(position))))
    }

    /// For the engine, which copies in the kernel and reports its own errors.
    pub(crate) fn into_content(self) -> Content {
        self.content
    }
}

impl Read for &OpenFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match &self.content {
            Content::OnDisk(file) => (&*file).read(buffer).inspect_err(|error| _ = note(&self.place, error)),
            Content::InMemory(copy) => copy.borrow_mut().read(buffer),
        }
    }
}

pub(super) fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    use io::ErrorKind::{InvalidFilename, NotADirectory, NotFound};
    match result {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory | InvalidFilename) => Ok(None),
        result => result.map(Some),
    }
}

pub(crate) fn list(place: &Place) -> Result<Vec<DirEntry>> {
    Folder::open(place)?.map_or(Ok(Vec::new()), |folder| folder.entries())
}

/// What is in a folder, as far as it is `wanted`.
pub(crate) fn places_in(folder: &Place, wanted: impl Fn(&DirEntry) -> bool) -> Result<Vec<Place>> {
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

pub(crate) fn open(place: &Place) -> Result<Option<OpenFile>> {
    Folder::around(place)?.map_or(Ok(None), |(folder, name)| folder.file(name))
}

/// For a file that a host replaces by a rename. Where having it open would fail that, it is read at once and closed.
pub(crate) fn open_store(place: &Place) -> Result<Option<OpenFile>> {
    let mut opened = open(place)?;
    if let Some(file) = opened.as_mut().filter(|_| sys::OPEN_FILE_BLOCKS_RENAME) {
        file.content = Content::InMemory(Cursor::new(file.read_whole(MAX_STORE_BYTES).at(place)?).into());
    }
    Ok(opened)
}

pub(crate) fn read(place: &Place, limit: u64) -> Result<Option<(Vec<u8>, Stamp)>> {
    Folder::around(place)?.map_or(Ok(None), |(folder, name)| folder.read(name, limit))
}
