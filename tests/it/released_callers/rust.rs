//! Names every public item of 0.1.0 with its type, and deletes with the typed functions.

use std::fmt::Debug;
use std::hash::Hash;
use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;
use session_delete::*;

use crate::support::{Dsh, Home, OpenClaw, THEN, Value};

trait Data: Clone + Debug + Send + Sync + Unpin + std::panic::UnwindSafe + Serialize + DeserializeOwned {}
impl<T: Clone + Debug + Send + Sync + Unpin + std::panic::UnwindSafe + Serialize + DeserializeOwned> Data
    for T
{
}

/// Compiles only while each type has these traits and fields.
macro_rules! structs {
    ($($name:ident [$($bound:path),*] { $($field:ident: $type:ty),* })*) => {$(
        const _: fn($name) = |it| {
            fn has_traits(_: impl Data $(+ $bound)*) {}
            has_traits(it.clone());
            $(let _: $type = it.$field;)*
        };
    )*};
}

macro_rules! enums {
    ($($name:ident [$($bound:path),*] { $($variant:ident),* })*) => {$(
        const _: fn() = || {
            #[allow(clippy::implied_bounds_in_impls, reason = "only some of the lists have `Ord`")]
            fn has_traits(_: &[impl Data + Copy + Eq $(+ $bound)*]) {}
            has_traits(&[$($name::$variant),*]);
        };
    )*};
}

structs! {
    Location [Default] { host: String, root: Option<PathBuf>, temp_dir: Option<PathBuf>, extra_roots: Vec<PathBuf> }
    DeleteRequest [] {
        location: Location, sessions: Vec<String>, dry_run: bool, cascade: bool, if_idle_since: Option<u64>,
        live_sessions: Vec<String>, assume_idle: bool, unshared_attachments: bool, caller_edits: Vec<CallerStore>,
        via_host: Option<ViaHost>, stop_active: bool
    }
    ListRequest [] { location: Location, idle_since: Option<u64>, kinds: Option<Vec<Kind>>, agent: Option<String> }
    SweepRequest [] { location: Location, dry_run: bool, orphans: bool }
    FindRequest [] { location: Location, text: String }
    InfoRequest [Default] {
        host: Option<String>, root: Option<PathBuf>, temp_dir: Option<PathBuf>, extra_roots: Vec<PathBuf>
    }
    Status [Default, Eq, From<Refusal>] { ok: bool, reason: Option<Reason>, message: Option<String> }
    DeleteReply [Default] {
        status: Status, dry_run: bool, bytes: u64, warnings: Vec<Warning>, results: Vec<SessionResult>,
        calls: Vec<HostCall>
    }
    SessionResult [Default] { session: String, status: Status, descendants: Vec<String>, changes: Changes }
    Changes [Default] { bytes: u64, removed: Vec<Removed>, edited: Vec<Edited>, kept: Vec<Kept>, failed: Vec<Failed> }
    Removed [Eq] { path: String, what: What, bytes: u64 }
    Edited [Eq] { path: String, what: What }
    Kept [Ord] { path: String, why: Why, session: Option<String>, table: Option<String> }
    Failed [Eq] { path: String, error: String }
    Warning [Eq] { code: WarningCode, message: String }
    HostCall [Eq] { method: String, params: serde_json::Map<String, Value> }
    ListReply [Default] { status: Status, sessions: Vec<SessionInfo>, unreadable: Vec<Failed> }
    SessionInfo [Eq] {
        session: String, title: Option<String>, kind: Kind, parent: Option<String>, agent: Option<String>,
        updated_at: u64, bytes: u64, active: bool
    }
    SweepReply [Default] { status: Status, dry_run: bool, warnings: Vec<Warning>, changes: Changes }
    FindReply [Default] { status: Status, matches: Vec<Match>, unreadable: Vec<Failed> }
    Match [Ord] { path: String, session: Option<String>, table: Option<String> }
    InfoReply [Default] { status: Status, version: String, hosts: Vec<FoundHome> }
    FoundHome [Eq] { host: String, root: String, profile: Option<String> }
}

enums! {
    Reason [] {
        InvalidRequest, InvalidId, Unknown, Active, Changed, OutOfScope, Busy, UnreadableStore, UnsupportedVersion,
        CallHost, Partial, Internal
    }
    Why [Ord, Hash] { Fork, Parent, Shared, Outside, Unproven, Log, Note, Job, NotCompacted }
    What [Ord, Hash] {
        Transcript, Archive, Checkpoint, Trajectory, Pointer, Lock, Temp, Attachment, Index, IndexCopy, Cache,
        Records, Memory, Database, Schedule
    }
    Kind [Ord, Hash] { Main, Chat, Fork, Subagent, Cron, CronRun }
    WarningCode [] { HostRunning, Orphans, MentionsUnchecked, StoreMoved }
    CallerStore [] { Workspace, Schedule }
    ViaHost [] { Available, Done }
}

const _: [fn(String) -> String; 2] = [call, call_beside_other_sqlite];
const _: fn(Reason, String) -> Box<dyn std::error::Error + Send + Sync> =
    |reason, message| Box::new(Refusal { reason, message });

fn location(home: &Home) -> Location {
    Location {
        host: home.host.into(),
        root: Some(home.root()),
        temp_dir: Some(home.temp_dir()),
        extra_roots: vec![],
    }
}

#[test]
fn lists_finds_deletes_and_sweeps() {
    let (claw, dsh) = (OpenClaw::new(), Dsh::new());
    let others = [claw.chat("b").secret, dsh.chat("b").secret];
    let (chat, session) = (claw.chat("a"), dsh.chat("a"));
    let children = [claw.subagent("subagent:c", &chat).key, dsh.subagent("c", &session).id];
    let doomed = [(&*claw, chat.key, chat.secret), (&*dsh, session.id, session.secret)];
    for (((home, name, text), child), other) in doomed.into_iter().zip(children).zip(others) {
        let mut whose = InfoRequest::default();
        (whose.root, whose.temp_dir) = (Some(home.root()), Some(home.temp_dir()));
        assert_eq!(Vec::from_iter(info(&whose).hosts.into_iter().map(|it| it.host)), [home.host]);

        let mut subagents = ListRequest::new(location(home));
        subagents.kinds = Some(vec![Kind::Subagent]);
        assert_eq!(list(&subagents).sessions[0].parent.as_ref(), Some(&name));
        let search = FindRequest::new(location(home), text.clone());
        assert!(find(&search).matches.iter().any(|it| it.session.as_ref() == Some(&name)));

        let (mut request, before) = (DeleteRequest::new(location(home), vec![name]), home.snapshot());
        request.if_idle_since = Some(THEN - 1);
        assert_eq!(delete(&request).status.reason, Some(Reason::Changed));
        (request.if_idle_since, request.dry_run) = (None, true);
        assert_eq!(delete(&request).results[0].descendants, [child]);
        before.assert_unchanged();

        request.dry_run = false;
        assert_eq!(delete(&request).status, Status::default());
        assert_eq!(delete(&request).status.reason, Some(Reason::Unknown));
        assert!(sweep(&SweepRequest::new(location(home))).status.ok);
        home.assert_nowhere(&text);
        assert!(!home.snapshot().holding(&other).is_empty());
    }
}
