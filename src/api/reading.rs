//! The operations that only look.

use super::checks::{check_delete, locate};
use super::guarded;
use crate::inventory::{Asked, Home};
use crate::ops;
use crate::plan::Context;
use crate::wire::*;

/// Reads what was said in a conversation.
pub fn show(request: &ShowRequest) -> ShowReply {
    let ShowRequest { location, session, last } = request;
    with_home(location, std::slice::from_ref(session), |home| ops::show::show(home, session, *last))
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
