//! What to do about one file.

use std::collections::HashMap;

use super::places::Spot;
use super::wanted::Moved;
use super::{Finding, Survey};
use crate::inventory::Session;
use crate::masking::{Format, Marks};
use crate::path::Place;
use crate::plan::{Change, FileChange, Guard, Move, Premise, Test, is_abandoned_temp};
use crate::search::{Hits, Matcher, Scanner};
use crate::sys::Stamp;
use crate::view::{self, At, OpenFile, OpenFolders};
use crate::wire::{Redacted, What, Why};

fn has(file: &OpenFile, matcher: &Matcher) -> (bool, view::Result<()>) {
    let mut hits = Hits::new();
    let read =
        file.seek_to(0).at(&file.place).and_then(|()| Scanner::new(matcher, None).file(file, &mut hits));
    (!hits.is_empty(), read)
}

impl Survey<'_> {
    /// Whether a killed run of ours left it. It is then a copy, and goes.
    pub(super) fn abandoned(&self, file: &Place, finding: &mut Finding) -> bool {
        let roots = self.task.roots;
        let granted = || {
            [&roots.root]
                .into_iter()
                .chain(&roots.extra_roots)
                .chain(&roots.temp_dirs)
                .find(|it| it.base() == file.base())
        };
        let temp = is_abandoned_temp(&file.name()).then(|| granted()?.descend(file.below())).flatten();
        finding.change = temp.map(Change::Abandoned);
        finding.change.is_some()
    }

    pub(super) fn file(
        &self,
        folders: &mut OpenFolders,
        moves: &HashMap<Place, Moved>,
        finding: &mut Finding,
    ) -> view::Result<()> {
        let place = finding.place.clone();
        let Some(file) = folders.open(&place)? else { return Ok(()) };
        if let (false, read) = has(&file, &self.mask.hints) {
            return read;
        }
        let mut spot = self.places.of(&place);
        if spot.granted.is_ok() && spot.store.is_none() && self.places.has_writer(&place) {
            spot.granted = Err(Why::Active);
        }
        let format = Format::of(&place.name(), spot.what);
        let Ok(granted) = spot.granted.clone() else {
            let (marks, _) =
                self.mask.marks(file.seek_to(0).and_then(|()| file.text()).at(&place)?, Format::Plain);
            let (is_there, read) = has(&file, &self.mask.exact);
            let why = spot.granted.clone().err().filter(|_| is_there || marks.tally.count > 0);
            finding.kept.extend(why.map(|why| spot.kept(&place, why)));
            finding.may_need_originals = marks.tally.has_hashes && spot.is_conversations();
            return read;
        };
        let moved = moves.get(&granted).cloned();
        let (stamp, marks, read) = match &moved {
            Some(((stamp, _, marks), _)) => (*stamp, marks.clone(), Ok(())),
            None => {
                let (marks, read) =
                    self.mask.marks(file.seek_to(0).and_then(|()| file.text()).at(&place)?, format);
                (file.stamp, marks, read.at(&place))
            }
        };
        finding.kept.extend(marks.tally.spared.iter().map(|&why| spot.kept(&place, why)));
        // Whole frames can be edited beside a torn one. Any other file that cannot be read to its end stays as it is.
        if marks.edits.is_empty() || (read.is_err() && !file.piece(0, 4).starts_with(&view::ZSTD_MAGIC)) {
            let is_missed = finding.kept.is_empty() && has(&file, &self.mask.exact).0;
            finding.kept.extend(is_missed.then(|| spot.kept(&place, Why::Found)));
            return read;
        }
        let session = spot.owners.first().map(ToString::to_string);
        let count = marks.tally.count;
        finding.edited.push(Redacted {
            path: place.to_string(),
            what: spot.what,
            count,
            session,
            table: None,
        });
        let moves = moved.map(|((_, touch, _), to)| Move { to, touch });
        finding.change =
            Some(Change::File(FileChange { moves, ..self.change(&spot, granted, (format, stamp, marks)) }));
        read
    }

    fn change(
        &self,
        spot: &Spot,
        place: Place,
        (format, stamp, marks): (Format, Stamp, Marks),
    ) -> FileChange {
        let (home, mut guards, mut premises) = (self.task.home, Vec::new(), Vec::new());
        for owner in spot.owners.iter().filter(|owner| home.inventory().is_alive(owner)) {
            guards.extend(home.guards(owner));
            // A sub-agent is run by its parent's process.
            let runner = home.inventory().sessions.get(owner).and_then(Session::goes_with).unwrap_or(owner);
            premises.extend(self.contents.markers.clone().map(|(place, format)| Premise {
                job: 0,
                place,
                test: Test::Unopened { format, session: runner.to_string() },
            }));
        }
        let of_log = self.contents.log_lock.filter(|_| spot.what == What::Transcript);
        guards.extend(
            spot.store
                .and_then(|it| it.lock)
                .or(of_log)
                .map(|format| Guard::PidFile { store: place.clone(), format }),
        );
        guards.extend(
            spot.store
                .and_then(|it| it.append_lock)
                .map(|lock| Guard::Appends { store: place.clone(), lock }),
        );
        let is_store = spot.store.is_some_and(|store| store.append_lock.is_none());
        FileChange { place, format, stamp, marks, guards, premises, is_store, moves: None }
    }
}
