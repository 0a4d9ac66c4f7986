//! The intent record: the keys and ids of jobs that order alone would not let a rerun finish.

use std::collections::HashSet;
use std::io::{self, Write};

use serde::{Deserialize, Serialize};

use super::{remove, rewrite};
use crate::formats::json::Container;
use crate::formats::without_bom;
use crate::limits::MAX_STORE_BYTES;
use crate::path::Place;
use crate::plan::{Context, Intent, OWN_FOLDER as FOLDER};
use crate::sys;
use crate::view::{self, At, Folder, Unreadable};

const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
struct Record {
    version: u64,
    jobs: Vec<Intent>,
}

pub(super) struct Journal {
    pub place: Place,
    /// As they are on disk.
    intents: Vec<Intent>,
    saved_at: u64,
}

impl Journal {
    pub(super) fn read(root: &Place) -> view::Result<Self> {
        let place = root.at(FOLDER).at("intent.json");
        let Some((bytes, stamp)) = view::read(&place, MAX_STORE_BYTES)? else {
            return Ok(Self { place, intents: Vec::new(), saved_at: 0 });
        };
        let version = Container::head(&bytes).number("version").unwrap_or(VERSION);
        if version != VERSION {
            return Err(Unreadable::unsupported(&place, format!("it has format version {version}")));
        }
        let record: Record = serde_json::from_slice(without_bom(&bytes)).at(&place)?;
        Ok(Self { place, intents: record.jobs, saved_at: stamp.modified_ms() })
    }

    pub(super) fn context(&self) -> Context {
        let (to_compact, mut intents): (Vec<_>, _) =
            self.intents.iter().cloned().partition(Intent::is_to_compact);
        intents.sort_by(|one, other| one.session.cmp(&other.session));
        Context {
            intents,
            owes_compaction: !to_compact.is_empty(),
            saved_at: self.saved_at,
            ..Context::default()
        }
    }

    /// Adds these, each in place of an earlier one of its name.
    pub(super) fn save(&mut self, new: &[&Intent]) -> io::Result<()> {
        if new.is_empty() {
            return Ok(());
        }
        let mut intents = self.without(new.iter().map(|intent| intent.session.as_str()));
        intents.extend(new.iter().copied().cloned());
        self.write(intents)
    }

    /// Drops these and, with the last one, the folder and whatever a killed save left in it.
    pub(super) fn forget<'a>(&mut self, sessions: impl Iterator<Item = &'a str>) -> io::Result<()> {
        let intents = self.without(sessions);
        if !intents.is_empty() {
            return if intents == self.intents { Ok(()) } else { self.write(intents) };
        }
        let (folder, _) = self.place.split().expect("the record is in a folder");
        if view::exists(&folder)? {
            rewrite::remove_abandoned_temps(&folder)?;
            remove::file(&self.place)?;
            if let Some((root, name)) = Folder::around(&folder)? {
                let _the_next_call_tries_again = sys::remove_folder(&root.dir, name);
            }
        }
        self.intents.clear();
        Ok(())
    }

    fn without<'a>(&self, sessions: impl Iterator<Item = &'a str>) -> Vec<Intent> {
        let sessions: HashSet<&str> = sessions.collect();
        self.intents.iter().filter(|intent| !sessions.contains(intent.session.as_str())).cloned().collect()
    }

    fn write(&mut self, jobs: Vec<Intent>) -> io::Result<()> {
        let root = Folder::open(&self.place.top())?.ok_or(io::ErrorKind::NotFound)?;
        if root.metadata(FOLDER.as_ref())?.is_none() {
            sys::create_folder(&root.dir, FOLDER.as_ref())?;
        }
        sys::sync_folder(&root.dir)?;
        let record = Record { version: VERSION, jobs };
        rewrite::replace(&self.place, None, |file| file.write_all(&serde_json::to_vec(&record)?))?;
        self.intents = record.jobs;
        Ok(())
    }
}
