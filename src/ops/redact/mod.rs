//! `redact`: covers texts wherever a conversation is known to be, and lists where they are left.

mod files;
mod places;
mod report;
mod rows;
mod snapshots;
mod wanted;

use std::collections::HashMap;

use places::Places;
use report::{Finding, Report};
use wanted::Plan;

use super::whole_home;
use crate::inventory::{Contents, Home};
use crate::masking::Mask;
use crate::parallel;
use crate::path::{Fault, Place, Roots};
use crate::plan::{Change, Context, Outcome, Redaction};
use crate::search::Content;
use crate::view::{self, FileKind, OpenFolders, Unreadable};
use crate::wire::{Kept, RedactReply, RedactRequest, Refusal, Why};

/// After the first, a round is for what the host wrote meanwhile.
const ROUNDS: usize = 3;

/// The engine: one outcome for each change.
pub(crate) type Apply<'a> = &'a mut dyn FnMut(&Redaction, &[&Change]) -> Vec<Outcome>;

pub(crate) struct Task<'a> {
    pub home: &'a dyn Home,
    pub roots: &'a Roots,
    pub request: &'a RedactRequest,
    pub texts: &'a [String],
    pub context: &'a Context,
    /// Roots inside this one, which their own hosts' redactions take.
    pub nested: &'a [Place],
    /// The temp folders may be those of the home that this one is a copy of.
    pub shares_temp: bool,
}

/// What reads each place.
struct Survey<'a> {
    task: &'a Task<'a>,
    contents: &'a Contents,
    places: &'a Places<'a>,
    mask: &'a Mask,
}

/// Also says whether every database is compacted. The reply's paths may still have a text in them.
pub(crate) fn redact(task: &Task, apply: Apply) -> Result<(RedactReply, bool), Refusal> {
    let (inventory, contents) = (task.home.inventory(), &whole_home::contents(task.home, task.roots));
    let places = &Places::new(task, contents);
    let Plan { mask, moves, sizes } = &wanted::plan(task, contents, places);
    // A hashed file that the plan missed would be edited under its old hash, and no rerun could mend that.
    if let Some(read) = task.roots.take_failed_reads().into_iter().find(|it| it.fault == Fault::System) {
        return Err(Unreadable::new(&read.place, read.cause).into());
    }
    let (survey, mut report) = (Survey { task, contents, places, mask }, Report::default());
    let list = || whole_home::list(task.home, task.roots, contents, task.nested);
    let (mut whole, mut round) = (list(), 0);
    // A host's own description passes over a folder that it could not list.
    let unlisted = task.roots.take_failed_reads().into_iter().filter(|it| it.fault == Fault::System);
    let mut files = whole.files.clone();
    let findings = loop {
        let mut findings = survey.all(&files, round == 0, moves);
        // One that has failed would fail again.
        findings.iter_mut().filter(|it| report.is_settled(&it.place)).for_each(|it| it.change = None);
        let changes = Vec::from_iter(findings.iter().filter_map(|finding| finding.change.as_ref()));
        if changes.is_empty() || round == ROUNDS {
            break findings;
        }
        let redaction = Redaction {
            mask,
            guards: &contents.guards,
            host_running: inventory.is_running,
            digests: contents.digests,
            sizes,
            keeps_originals: inventory.logs.iter().any(|log| log.is_damaged)
                || findings.iter().any(|finding| finding.may_need_originals),
        };
        report.note(&findings, apply(&redaction, &changes));
        if task.request.dry_run {
            findings.iter_mut().for_each(|finding| finding.change = None);
            break findings;
        }
        round += 1;
        if inventory.is_running {
            inventory
                .json_stores
                .iter()
                .filter_map(|it| it.written_back)
                .max()
                .into_iter()
                .for_each(std::thread::sleep);
            whole = list();
            files.clone_from(&whole.files);
        } else {
            let copies = moves.values().map(|moved| moved.1.clone());
            files = findings.into_iter().map(|finding| finding.place).chain(copies).collect();
        }
    };
    let named = whole.folders.iter().chain(&whole.files).filter(|place| mask.names.are_in(&place.name()));
    let unread = whole
        .unreadable
        .iter()
        .chain(&inventory.gaps)
        .filter(|it| it.may_pass || !task.roots.is_temp(&it.place));
    let kept = named
        .map(|place| Kept::at(place, Why::Structure))
        .chain(unread.map(|error| Kept::at(&error.place, error.why())))
        .chain(unlisted.map(|read| Kept::at(&read.place, Why::Unreadable)))
        .chain(whole.links.iter().filter(|it| view::may_exist(it)).map(|link| Kept::at(link, Why::Outside)))
        .chain(snapshots::with_text(contents, mask));
    let skipped = Vec::from_iter(whole.skipped);
    let (reply, is_compacted) = report.reply(task, findings, kept);
    Ok((RedactReply { skipped, ..reply }, is_compacted))
}

impl Survey<'_> {
    /// The places that have anything. Later rounds only check the first one's compactions.
    fn all(&self, files: &[Place], is_first: bool, moves: &HashMap<Place, wanted::Moved>) -> Vec<Finding> {
        let findings = parallel::map_with(files, |folders: &mut OpenFolders, file| {
            let mut finding = Finding::new(file);
            let read = Content::of(folders, file, FileKind::File).and_then(|content| match content {
                _ if self.abandoned(file, &mut finding) => Ok(()),
                Content::Nothing => Ok(()),
                Content::Text => self.file(folders, moves, &mut finding),
                Content::Database => self.database(is_first, &mut finding),
            });
            if let Err(error) = read {
                finding.kept.push(Kept::at(&error.place, error.why()));
                finding.may_need_originals |= self.places.of(file).is_conversations();
            }
            Some(finding).filter(|it| it.change.is_some() || !it.kept.is_empty() || it.may_need_originals)
        });
        findings.into_iter().flatten().collect()
    }
}
