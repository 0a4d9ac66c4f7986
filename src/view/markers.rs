//! A folder in which each running process of a host says, in `<pid>.json`, which conversation it has open.

use std::time::Duration;

use super::{FileKind, LockFormat, Result, places_in, read};
use crate::formats::json::Container;
use crate::limits::MAX_RECORD_BYTES;
use crate::path::Place;
use crate::sys::{self, process};

/// It is rewritten in place, so a reader can meet it half written.
const REWRITE_WAIT: Duration = Duration::from_millis(300);

/// The names of the fields in a marker.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct MarkerFormat {
    pub owner: LockFormat,
    pub session: &'static str,
    /// It ends in the writer's pid namespace.
    pub pid_domain: &'static str,
}

pub(crate) struct Marker {
    pub place: Place,
    pub pid: u32,
    /// `None` if it cannot be read.
    pub session: Option<String>,
    pub life: Life,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Life {
    Alive,
    Dead,
    /// It ran in a container or on another system, where its pid means something else.
    Unknown,
}

impl Marker {
    pub(crate) fn may_hold(&self, session: &str) -> bool {
        self.life != Life::Dead && self.session.as_ref().is_none_or(|open| open == session)
    }
}

impl MarkerFormat {
    pub(crate) fn read(&self, folder: &Place) -> Result<Vec<Marker>> {
        let mut markers = Vec::new();
        for place in places_in(folder, |entry| entry.kind == FileKind::File)? {
            let Some(pid) = place.name().strip_suffix(".json").and_then(|pid| pid.parse().ok()) else {
                continue;
            };
            let mut bytes = None;
            sys::poll(REWRITE_WAIT, || -> Result<_> {
                bytes = read(&place, MAX_RECORD_BYTES)?.map(|(bytes, _)| bytes);
                let is_torn = bytes.as_ref().is_some_and(|bytes| Container::document(bytes).is_err());
                Ok((!is_torn || !process::exists(pid)).then_some(()))
            })?;
            markers.extend(bytes.map(|bytes| Marker {
                session: Container::head(&bytes).text(self.session),
                life: self.life(pid, &bytes),
                place,
                pid,
            }));
        }
        Ok(markers)
    }

    fn life(&self, pid: u32, bytes: &[u8]) -> Life {
        let domain = Container::head(bytes).text(self.pid_domain).filter(|domain| domain.contains("pid:["));
        if domain.is_some_and(|domain| process::pid_namespace().is_none_or(|ours| !domain.ends_with(&ours))) {
            return Life::Unknown;
        }
        let is_alive = self.owner.owner(bytes).map_or_else(|| process::exists(pid), |it| it.may_be_alive());
        if is_alive { Life::Alive } else { Life::Dead }
    }
}
