//! The operations that only look.

use super::checks::{check_delete, locate};
use super::guarded;
use crate::hosts::Host;
use crate::inventory::{Asked, Home};
use crate::path::Roots;
use crate::plan::Context;
use crate::wire::*;
use crate::{ops, sys};

/// Reads what was said in a conversation.
pub fn show(request: &ShowRequest) -> ShowReply {
    let ShowRequest { location, session, last } = request;
    let show = |home: &dyn Home| ops::show::show(home, session, *last);
    guarded(|| {
        let (host, roots) = locate(location)?;
        // A preview may hold a whole log in memory, but only it knows a file that nothing uses by its name.
        let shown = show(&*host.read(&roots, Asked::Find, &Context::default()));
        shown.or_else(|_| with_home(location, std::slice::from_ref(session), show))
    })
    .unwrap_or_else(Reply::refused)
}

/// Makes a document of a conversation and its sub-agents. It writes nothing.
pub fn export(request: &ExportRequest) -> ExportReply {
    let (sessions, mut reply) = (std::slice::from_ref(&request.session), ExportReply::default());
    let done = export_each(&request.location, sessions, request.format, |_, made| {
        reply = made;
        true
    });
    done.map_or_else(Reply::refused, |()| reply)
}

/// [`export`] for many conversations, reading the home once. `each` gets them in order, and says whether to go on.
pub fn export_each(
    location: &Location,
    sessions: &[String],
    format: ExportFormat,
    mut each: impl FnMut(&str, ExportReply) -> bool,
) -> Result<(), Refusal> {
    with_home(location, sessions, |home| {
        let exporter = ops::export::Exporter::new(home, &location.host, sessions);
        let reply = |session| exporter.export(session, format).unwrap_or_else(Reply::refused);
        _ = sessions.iter().all(|session| each(session, reply(session)));
        Ok(())
    })
}

/// Measures a home, by kind of place.
pub fn usage(request: &UsageRequest) -> UsageReply {
    guarded(|| {
        let (host, roots) = locate(&request.location)?;
        Ok(ops::usage::usage(&*host.read(&roots, Asked::Find, &Context::default()), &roots))
    })
    .unwrap_or_else(Reply::refused)
}

/// The messages that this sweep would take from databases: for each transcript, a file name and JSON lines.
#[doc(hidden)]
pub fn rows_to_sweep(request: &SweepRequest) -> Result<Vec<(String, Vec<u8>)>, Refusal> {
    guarded(|| {
        let ((host, roots), context) = (locate(&request.location)?, Context::default());
        let home = host.read(&roots, Asked::Sweep(request), &context);
        Ok(ops::export::rows::in_plan(
            home.inventory(),
            &ops::sweep::plan(&*home, request.orphans, &context)?,
        )?)
    })
}

/// Makes a new folder, in which only this user can read.
#[doc(hidden)]
pub fn create_private_folder(path: &std::path::Path) -> std::io::Result<()> {
    sys::create_private_folder(path)
}

pub(super) fn tokens(
    host: &dyn Host,
    roots: &Roots,
    request: &DeleteRequest,
    results: &[SessionResult],
) -> u64 {
    let going = results.iter().filter(|result| result.status.ok);
    let going = going.flat_map(|result| result.descendants.iter().chain([&result.session]));
    ops::show::tokens(&*host.read(roots, Asked::Delete(request), &Context::default()), going)
}

/// Reads the home as for a preview, so that what is shown is what a delete would take.
fn with_home<T>(
    location: &Location,
    sessions: &[String],
    work: impl FnOnce(&dyn Home) -> Result<T, Refusal>,
) -> Result<T, Refusal> {
    guarded(|| {
        let preview =
            DeleteRequest { dry_run: true, ..DeleteRequest::new(location.clone(), sessions.into()) };
        check_delete(&preview)?;
        let (host, roots) = locate(location)?;
        work(&*host.read(&roots, Asked::Delete(&preview), &Context::default()))
    })
}
