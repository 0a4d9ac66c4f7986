//! Reaches many files that lie near each other, without opening every folder above each one again.

use std::ffi::OsStr;

use cap_std::fs::Metadata;

use super::{At, Folder, OpenFile, Result};
use crate::path::Place;
use crate::sys::Stamp;

/// The open folders from a base down to the last file. On Windows they cannot be removed while it lives.
#[derive(Default)]
pub(crate) struct OpenFolders(Vec<Folder>);

impl OpenFolders {
    /// The folder that holds `place`, and its name there.
    pub(crate) fn around<'a>(&mut self, place: &'a Place) -> Result<Option<(&Folder, &'a OsStr)>> {
        let (parent, name) = place.split().ok_or("it is a root").at(place)?;
        match self.0.last().map(|last| &last.place).filter(|last| last.base() == parent.base()) {
            Some(last) => {
                let shared = last.below().iter().zip(parent.below()).take_while(|(a, b)| a == b).count();
                self.0.truncate(1 + shared);
            }
            None => self.0 = Vec::from_iter(Folder::open(&parent.top())?),
        }
        let Some(depth) = self.0.len().checked_sub(1) else { return Ok(None) };
        for (at, step) in parent.below().iter().enumerate().skip(depth) {
            let Some(inner) = self.0[at].folder(step)? else { return Ok(None) };
            self.0.push(inner);
        }
        Ok(self.0.last().map(|folder| (folder, name)))
    }

    /// The size of a regular file. `None` for anything else.
    pub(crate) fn file_size(&mut self, place: &Place) -> Result<Option<u64>> {
        Ok(self.metadata(place)?.filter(Metadata::is_file).map(|file| file.len()))
    }

    pub(crate) fn stamp(&mut self, place: &Place) -> Result<Option<Stamp>> {
        Ok(self.metadata(place)?.as_ref().map(Stamp::of))
    }

    fn metadata(&mut self, place: &Place) -> Result<Option<Metadata>> {
        self.around(place)?.map_or(Ok(None), |(folder, name)| folder.metadata(name))
    }

    pub(crate) fn open(&mut self, place: &Place) -> Result<Option<OpenFile>> {
        self.around(place)?.map_or(Ok(None), |(folder, name)| folder.file(name))
    }

    pub(crate) fn read(&mut self, place: &Place, limit: u64) -> Result<Option<(Vec<u8>, Stamp)>> {
        self.around(place)?.map_or(Ok(None), |(folder, name)| folder.read(name, limit))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[allow(clippy::disallowed_methods, reason = "it makes its own throwaway files")]
    fn reaches_the_same_file_whichever_came_before() {
        let temp = tempfile::tempdir().unwrap();
        let mut places = Vec::new();
        for base in ["one", "two", "missing"].map(|name| Place::read_only(&temp.path().join(name))) {
            for path in ["f", "a/f", "a/b/f", "a/b/c/f", "a/c/f", "b/b/f", "a/missing/f", "a/f/missing"] {
                let place = base.at(path);
                let text = Some(place.to_string()).filter(|path| !path.contains("missing"));
                if let Some(text) = &text {
                    std::fs::create_dir_all(place.path().parent().unwrap()).unwrap();
                    std::fs::write(place.path(), text).unwrap();
                }
                places.push((place, text.map(String::into_bytes)));
            }
        }
        let mut folders = OpenFolders::default();
        for (place, text) in places.iter().flat_map(|first| places.iter().flat_map(move |next| [first, next]))
        {
            assert_eq!(&folders.read(place, 4096).unwrap().map(|(bytes, _)| bytes), text, "{place}");
        }
    }
}
