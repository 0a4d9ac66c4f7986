//! `redact`, in a root and in each that lies inside it.

use super::checks::{host_named, locate};
use super::{finding, guarded, original_of};
use crate::engine::Redactor;
use crate::inventory::Asked;
use crate::masking::Names;
use crate::ops::redact::{self, Task};
use crate::path::Fault;
use crate::view::Unreadable;
use crate::wire::*;

/// Replaces a text wherever the host keeps conversations, and keeps every conversation.
pub fn redact(request: &RedactRequest) -> RedactReply {
    let reply = guarded(|| {
        let texts = finding::texts_to_redact(request)?;
        let mut reply = in_root(&request.location, request, &texts).unwrap_or_else(Reply::refused);
        if let Some(Failed { path, error }) = reply.failed.first() {
            let message =
                format!("The redaction is not complete. {path}: {error}. Mend that and repeat the request.");
            reply.status = Refusal::new(Reason::Partial, message).into();
        }
        hide(&mut reply, &Names::new(&texts));
        Ok(reply)
    });
    RedactReply { dry_run: request.dry_run, ..reply.unwrap_or_else(Reply::refused) }
}

fn in_root(location: &Location, request: &RedactRequest, texts: &[String]) -> Result<RedactReply, Refusal> {
    let (host, roots) = locate(location)?;
    let mut engine = Redactor::begin(&roots, request.dry_run)?;
    let context = engine.context();
    let read = || (host.read(&roots, Asked::Redact, &context), roots.take_failed_reads());
    let (mut home, mut failed_reads) = read();
    if engine.mends(&failed_reads) {
        (home, failed_reads) = read();
    }
    // What the disk failed to give may be all that says that a conversation is open.
    let failed = failed_reads.into_iter().find(|read| read.fault == Fault::System);
    let failed = failed.map(|read| Unreadable::new(&read.place, read.cause).into());
    home.inventory().refusal.clone().or(failed).map_or(Ok(()), Err)?;

    let mut nested = home.contents().nested;
    nested.retain(|(name, root)| {
        host_named(name).is_ok_and(|host| host.recognises(&root.unnoted()).unwrap_or(false))
    });
    let task = Task {
        home: &*home,
        roots: &roots,
        request,
        texts,
        context: &context,
        nested: &Vec::from_iter(nested.iter().map(|(_, root)| root.clone())),
        shares_temp: original_of(host, location, &roots).is_some(),
    };
    let (mut reply, is_compacted) =
        redact::redact(&task, &mut |redaction, changes| engine.run(redaction, changes))?;
    if let Some((record, error)) = is_compacted.then(|| engine.settle().err()).flatten() {
        reply.failed.push(Failed { path: record.to_string(), error: error.to_string() });
    }
    drop(engine);
    for (host, root) in nested {
        let (path, temp_dir) = (root.path(), location.temp_dir.clone());
        let inner = Location { host: host.into(), root: Some(path), temp_dir, extra_roots: Vec::new() };
        match in_root(&inner, request, texts) {
            Ok(inner) => add_nested(&mut reply, inner),
            Err(refusal) => reply.failed.push(Failed { path: root.to_string(), error: refusal.message }),
        }
    }
    Ok(reply)
}

/// Its conversations have another host's names, which a caller must not take for this one's.
fn add_nested(reply: &mut RedactReply, inner: RedactReply) {
    reply.edited.extend(inner.edited.into_iter().map(|edited| Redacted { session: None, ..edited }));
    reply.kept.extend(inner.kept.into_iter().map(|kept| Kept { session: None, ..kept }));
    reply.failed.extend(inner.failed);
    reply.skipped.extend(inner.skipped);
    reply.warnings.extend(inner.warnings);
    reply.warnings.dedup();
}

/// A file or a conversation can be named after the text.
fn hide(reply: &mut RedactReply, names: &Names) {
    let RedactReply { status, edited, kept, failed, skipped, .. } = reply;
    let edited =
        edited.iter_mut().flat_map(|it| [Some(&mut it.path), it.session.as_mut(), it.table.as_mut()]);
    let kept = kept.iter_mut().flat_map(|it| [Some(&mut it.path), it.session.as_mut(), it.table.as_mut()]);
    let failed = failed.iter_mut().flat_map(|it| [&mut it.path, &mut it.error]);
    for text in edited.chain(kept).flatten().chain(failed).chain(skipped).chain(&mut status.message) {
        *text = names.hidden(text, '*');
    }
}
