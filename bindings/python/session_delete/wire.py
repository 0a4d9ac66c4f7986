# Generated from include/session_delete.schema.json. To refresh: python bindings/python/generate.py

from typing import Any, Literal, NotRequired, TypeAlias, TypedDict

CallerStore: TypeAlias = Literal["workspace", "schedule"]
"""
A store that a running DSH rewrites from memory.
"""


ExportFormat: TypeAlias = Literal["markdown", "json"]


class ExportRequest(TypedDict):
    extraRoots: NotRequired[list[str]]
    """
    Folders outside the root where the host's config keeps a store or workspace. For DSH, an item
    may also be the file of its search database, and for opencode its state folder.
    """
    format: NotRequired[ExportFormat]
    host: str
    """
    One of `info`'s `knownHosts`, such as `openclaw`.
    """
    op: NotRequired[Literal["export"]]
    root: NotRequired[str]
    """
    The host's state directory. Default: as the host finds it.
    """
    session: str
    """
    A key or an id, as `list` gives it.
    """
    tempDir: NotRequired[str]
    """
    The directory that holds the host's temp folders. Default: as the host finds it.
    """


class ExportedFile(TypedDict):
    name: str
    """
    A name for the copy that is safe on every system, and unique in this export.
    """
    path: str


class Failed(TypedDict):
    error: str
    path: str


class FindRequest(TypedDict):
    extraRoots: NotRequired[list[str]]
    """
    Folders outside the root where the host's config keeps a store or workspace. For DSH, an item
    may also be the file of its search database, and for opencode its state folder.
    """
    host: str
    """
    One of `info`'s `knownHosts`, such as `openclaw`.
    """
    ignoreCase: NotRequired[bool]
    op: NotRequired[Literal["find"]]
    pattern: NotRequired[str]
    """
    A regular expression, as Rust's `regex` reads it.
    """
    root: NotRequired[str]
    """
    The host's state directory. Default: as the host finds it.
    """
    secrets: NotRequired[bool]
    """
    Well-known shapes of keys and tokens.
    """
    tempDir: NotRequired[str]
    """
    The directory that holds the host's temp folders. Default: as the host finds it.
    """
    text: NotRequired[str]
    """
    The exact text. Give one of `text`, `texts`, `pattern` and `secrets`.
    """
    texts: NotRequired[list[str]]
    """
    Any of these.
    """


class FoundHome(TypedDict):
    host: str
    profile: NotRequired[str]
    """
    Set for a home that the host uses only when started with this profile.
    """
    root: str


class HostCall(TypedDict):
    method: str
    params: dict[str, Any]


class InfoRequest(TypedDict):
    allHosts: NotRequired[bool]
    """
    With neither `host` nor `root`: also the homes of the hosts other than OpenClaw and DSH.
    """
    extraRoots: NotRequired[list[str]]
    host: NotRequired[str]
    """
    Only this host.
    """
    op: NotRequired[Literal["info"]]
    root: NotRequired[str]
    """
    Look only here, and say which host's home it is.
    """
    tempDir: NotRequired[str]


Kind: TypeAlias = Literal["main", "chat", "fork", "subagent", "cron", "cron-run", "remains"]
"""
What a conversation is to its host.
"""


KnownHost: TypeAlias = Literal["openclaw", "dsh", "codex", "claude-code", "opencode", "gemini-cli"]


class ListRequest(TypedDict):
    agent: NotRequired[str]
    """
    Only this OpenClaw agent's.
    """
    channel: NotRequired[str]
    """
    Only those of this OpenClaw channel, such as `telegram`.
    """
    extraRoots: NotRequired[list[str]]
    """
    Folders outside the root where the host's config keeps a store or workspace. For DSH, an item
    may also be the file of its search database, and for opencode its state folder.
    """
    host: str
    """
    One of `info`'s `knownHosts`, such as `openclaw`.
    """
    idleSince: NotRequired[int]
    """
    Only those whose tree was not used after this time (ms since 1970).
    """
    keepLast: NotRequired[int]
    """
    Leave out each agent's newest this many that the other filters match, whatever their age.
    """
    kinds: NotRequired[list[Kind]]
    """
    Only these kinds. An empty list matches nothing.
    """
    op: NotRequired[Literal["list"]]
    peer: NotRequired[str]
    """
    Only those with this contact or group, by its whole id. Never a main chat.
    """
    project: NotRequired[str]
    """
    Only those that began in this very folder.
    """
    root: NotRequired[str]
    """
    The host's state directory. Default: as the host finds it.
    """
    tempDir: NotRequired[str]
    """
    The directory that holds the host's temp folders. Default: as the host finds it.
    """


class Match(TypedDict):
    path: str
    session: NotRequired[str]
    """
    The conversation that this place belongs to, where known.
    """
    table: NotRequired[str]
    """
    The table, when the text is in a row. Absent for a database's raw bytes.
    """


Reason: TypeAlias = Literal[
    "invalid-request",
    "invalid-id",
    "unknown",
    "active",
    "changed",
    "out-of-scope",
    "busy",
    "unreadable-store",
    "unsupported-version",
    "call-host",
    "partial",
    "internal",
    "wrong-host",
    "needed",
]
"""
Why a request, or one session of it, did not succeed.
"""


class RedactRequest(TypedDict):
    dryRun: NotRequired[bool]
    """
    Same checks, same reply, no change.
    """
    extraRoots: NotRequired[list[str]]
    """
    Folders outside the root where the host's config keeps a store or workspace. For DSH, an item
    may also be the file of its search database, and for opencode its state folder.
    """
    host: str
    """
    One of `info`'s `knownHosts`, such as `openclaw`.
    """
    liveSessions: NotRequired[list[str]]
    """
    Sessions that the caller knows to be live. They are kept as `active`.
    """
    op: NotRequired[Literal["redact"]]
    pattern: NotRequired[str]
    """
    A regular expression. It stands for the distinct values that it matches, at most 100.
    """
    root: NotRequired[str]
    """
    The host's state directory. Default: as the host finds it.
    """
    secrets: NotRequired[bool]
    """
    Every key and token of a well-known shape.
    """
    tempDir: NotRequired[str]
    """
    The directory that holds the host's temp folders. Default: as the host finds it.
    """
    text: NotRequired[str]
    """
    The exact text, of 8 characters or more. Give one of `text`, `texts`, `pattern` and `secrets`.
    """
    texts: NotRequired[list[str]]


Role: TypeAlias = Literal["user", "assistant", "tool"]
"""
Who speaks. A `tool` message is a call, its result, or another agent's report.
"""


class Searched(TypedDict):
    bytes: int
    files: int


class SessionInfo(TypedDict):
    active: bool
    """
    A live writer owns it or a descendant, or we cannot tell.
    """
    agent: NotRequired[str]
    """
    The OpenClaw agent that it belongs to.
    """
    bytes: int
    """
    Its own size on disk, without its descendants.
    """
    channel: NotRequired[str]
    """
    The OpenClaw channel that it belongs to, or else the last one that it talked on.
    """
    ids: NotRequired[list[str]]
    """
    The ids of its transcripts, earlier ones included, where they differ from `session`.
    """
    kind: Kind
    parent: NotRequired[str]
    """
    The conversation that spawned it, that it was forked from, or whose run it is.
    """
    peer: NotRequired[str]
    """
    The id of the one contact or group that it is with. Escape it before showing it.
    """
    project: NotRequired[str]
    """
    The folder that it began in, for a host that works in one. Escape it before showing it.
    """
    session: str
    title: NotRequired[str]
    """
    The user's or the model's text, as stored: escape it before showing it.
    """
    updatedAt: int
    """
    The newest activity in its tree (ms since 1970).
    """


class ShowRequest(TypedDict):
    extraRoots: NotRequired[list[str]]
    """
    Folders outside the root where the host's config keeps a store or workspace. For DSH, an item
    may also be the file of its search database, and for opencode its state folder.
    """
    host: str
    """
    One of `info`'s `knownHosts`, such as `openclaw`.
    """
    last: NotRequired[int]
    """
    Only this many messages, from the end.
    """
    op: NotRequired[Literal["show"]]
    root: NotRequired[str]
    """
    The host's state directory. Default: as the host finds it.
    """
    session: str
    """
    A key or an id, as `list` gives it.
    """
    tempDir: NotRequired[str]
    """
    The directory that holds the host's temp folders. Default: as the host finds it.
    """


StoreContent: TypeAlias = Literal["logs", "storages", "attachments", "search", "spills"]
"""
What one of DSH's stores holds.
"""


class UsagePlace(TypedDict):
    bytes: int
    path: str


class UsageRequest(TypedDict):
    extraRoots: NotRequired[list[str]]
    """
    Folders outside the root where the host's config keeps a store or workspace. For DSH, an item
    may also be the file of its search database, and for opencode its state folder.
    """
    host: str
    """
    One of `info`'s `knownHosts`, such as `openclaw`.
    """
    op: NotRequired[Literal["usage"]]
    root: NotRequired[str]
    """
    The host's state directory. Default: as the host finds it.
    """
    tempDir: NotRequired[str]
    """
    The directory that holds the host's temp folders. Default: as the host finds it.
    """


Verify: TypeAlias = Literal["off", "unclaimed", "all"]
"""
Where a delete searches for the conversation.
"""


ViaHost: TypeAlias = Literal["available", "done"]


WarningCode: TypeAlias = Literal[
    "host-running",
    "orphans",
    "mentions-unchecked",
    "store-moved",
    "removes-worktree",
    "search-incomplete",
]


What: TypeAlias = Literal[
    "transcript",
    "archive",
    "checkpoint",
    "trajectory",
    "pointer",
    "lock",
    "temp",
    "attachment",
    "index",
    "index-copy",
    "cache",
    "records",
    "memory",
    "database",
    "schedule",
    "log",
    "other",
    "history",
]
"""
The kind of place that was removed, edited or kept.
"""


Why: TypeAlias = Literal[
    "fork",
    "parent",
    "shared",
    "outside",
    "unproven",
    "log",
    "note",
    "job",
    "not-compacted",
    "unreadable",
    "origin",
    "backend",
    "worktree",
    "found",
    "in-memory",
    "snapshot",
    "published",
    "config",
    "active",
    "structure",
    "signed",
    "encoded",
]
"""
Why a place still holds some of a conversation.
"""


class Edited(TypedDict):
    path: str
    what: What


class ExportReply(TypedDict):
    attachments: list[ExportedFile]
    """
    The files to copy along with it. A damaged log is among them.
    """
    message: NotRequired[str]
    messages: int
    """
    How many messages it has.
    """
    name: str
    """
    A name for the document that is safe on every system.
    """
    ok: bool
    reason: NotRequired[Reason]
    text: str
    """
    The document. Files that the host keeps inside its messages are in it.
    """
    unreadable: list[Failed]
    """
    Places that could not be read in full. Messages may be missing.
    """


class FindReply(TypedDict):
    matches: list[Match]
    message: NotRequired[str]
    ok: bool
    reason: NotRequired[Reason]
    skipped: NotRequired[list[str]]
    """
    The folders that it does not search: installed code, and the user's own files.
    """
    unreadable: list[Failed]
    """
    Places that could not be searched in full. The text may be there.
    """


class HostStore(TypedDict):
    holds: StoreContent
    path: NotRequired[str]
    """
    Its folder, or the search database's file. Left out for a store that is not on this disk.
    """


class InfoReply(TypedDict):
    hosts: list[FoundHome]
    """
    The homes that exist on this machine.
    """
    knownHosts: NotRequired[list[KnownHost]]
    """
    Every name that `host` takes.
    """
    message: NotRequired[str]
    ok: bool
    reason: NotRequired[Reason]
    version: str


class Kept(TypedDict):
    attachment: NotRequired[str]
    """
    DSH: the id of the attachment, which can have several places. A scaled copy of an unknown picture has none.
    """
    host: NotRequired[str]
    """
    For `backend`: the host that has the copy.
    """
    path: str
    rows: NotRequired[int]
    """
    For a sweep's `unproven`: how many rows of `table`.
    """
    session: NotRequired[str]
    """
    The surviving conversation that has or uses it.
    """
    table: NotRequired[str]
    """
    The table, when `path` is a database.
    """
    what: NotRequired[What]
    why: Why


class ListReply(TypedDict):
    agents: NotRequired[list[str]]
    """
    OpenClaw: all of the home's agents, whatever the filters.
    """
    message: NotRequired[str]
    ok: bool
    reason: NotRequired[Reason]
    sessions: list[SessionInfo]
    """
    Newest first.
    """
    shared: NotRequired[list[str]]
    """
    With `peer`: those that may have its messages, and are left out since they are not its alone.
    """
    unreadable: list[Failed]


class Message(TypedDict):
    at: NotRequired[int]
    """
    In ms since 1970, where the host has a time.
    """
    role: Role
    text: str
    """
    As stored: escape it before showing it.
    """


class Redacted(TypedDict):
    count: int
    """
    How often. 0 for a database that was only compacted, and for a record that only got a file's new hash.
    """
    path: str
    session: NotRequired[str]
    """
    The conversation that this place belongs to, where known.
    """
    table: NotRequired[str]
    what: What


class Removed(TypedDict):
    bytes: int
    path: str
    what: What


class SessionResult(TypedDict):
    bytes: int
    """
    The size of the removed files and of the deleted transcript rows.
    """
    descendants: list[str]
    """
    The sub-agent sessions that go with it.
    """
    edited: list[Edited]
    erased: NotRequired[bool]
    """
    It is gone: it is `ok`, nothing is `kept`, there is no warning, and the search ran to its end.
    """
    failed: list[Failed]
    kept: list[Kept]
    message: NotRequired[str]
    ok: bool
    reason: NotRequired[Reason]
    removed: list[Removed]
    session: str


class ShowReply(TypedDict):
    message: NotRequired[str]
    messages: list[Message]
    """
    The oldest first, earlier histories included.
    """
    ok: bool
    reason: NotRequired[Reason]
    unreadable: list[Failed]
    """
    Places that could not be read in full. Messages may be missing.
    """


class SweepRequest(TypedDict):
    backendRoots: NotRequired[dict[str, str]]
    """
    OpenClaw: for each host that ran its turns, the root in which that host's copy is deleted too.
    """
    callerEdits: NotRequired[list[CallerStore]]
    """
    DSH: the stores that the running host has in memory. They are left alone.
    """
    dryRun: NotRequired[bool]
    """
    Same checks, same reply, no change.
    """
    extraRoots: NotRequired[list[str]]
    """
    Folders outside the root where the host's config keeps a store or workspace. For DSH, an item
    may also be the file of its search database, and for opencode its state folder.
    """
    host: str
    """
    One of `info`'s `knownHosts`, such as `openclaw`.
    """
    op: NotRequired[Literal["sweep"]]
    orphans: NotRequired[bool]
    """
    Also remove what has no known owner.
    """
    root: NotRequired[str]
    """
    The host's state directory. Default: as the host finds it.
    """
    stores: NotRequired[list[HostStore]]
    """
    DSH: where the running host says that its stores are, which no patch file may show.
    """
    tempDir: NotRequired[str]
    """
    The directory that holds the host's temp folders. Default: as the host finds it.
    """
    unsentAttachments: NotRequired[dict[str, list[str]]]
    """
    DSH: for each conversation, the ids of the attachments that were uploaded to it and are not yet sent.
    """


class UsagePart(TypedDict):
    bytes: int
    files: int
    largest: list[UsagePlace]
    """
    Where most of it lies: up to three files or folders.
    """
    listed: int
    """
    How much of `bytes` is the own files and rows of the conversations that `list` gives.
    """
    what: What


class UsageReply(TypedDict):
    bytes: int
    """
    The size of every file in the root, in `extraRoots` and in the host's own temp folders.
    """
    message: NotRequired[str]
    ok: bool
    parts: list[UsagePart]
    """
    One for each kind of place, the largest first. They add up to `bytes`.
    """
    reason: NotRequired[Reason]
    unreadable: list[Failed]
    """
    Places that could not be measured.
    """


class Warning(TypedDict):
    code: WarningCode
    message: str


class DeleteReply(TypedDict):
    afterCalls: NotRequired[list[HostCall]]
    """
    With `viaHost`: the gateway calls to make once this reply, the last, is in. No request follows them.
    """
    bytes: int
    calls: NotRequired[list[HostCall]]
    """
    The gateway calls to make, in order, when a result is `call-host`.
    """
    dryRun: bool
    message: NotRequired[str]
    ok: bool
    reason: NotRequired[Reason]
    results: list[SessionResult]
    """
    One for each of `sessions`, in its order.
    """
    searched: NotRequired[Searched]
    """
    What the search for other copies read.
    """
    tokens: NotRequired[int]
    """
    With `countTokens`: by how much the totals that are added up from the host's logs will fall.
    """
    warnings: list[Warning]


class DeleteRequest(TypedDict):
    assumeIdle: NotRequired[bool]
    """
    Only with `dryRun`: preview a session whose writer the caller will stop first.
    """
    backendRoots: NotRequired[dict[str, str]]
    """
    OpenClaw: for each host that ran its turns, the root in which that host's copy is deleted too.
    """
    callerEdits: NotRequired[list[CallerStore]]
    """
    DSH: the stores that the caller edits itself, through the running host.
    """
    cascade: NotRequired[bool]
    """
    Also delete every sub-agent session beneath each. Never forks.
    """
    countTokens: NotRequired[bool]
    """
    Only with `dryRun`: read the logs to give `tokens`.
    """
    dryRun: NotRequired[bool]
    """
    Same checks, same reply, no change.
    """
    extraRoots: NotRequired[list[str]]
    """
    Folders outside the root where the host's config keeps a store or workspace. For DSH, an item
    may also be the file of its search database, and for opencode its state folder.
    """
    host: str
    """
    One of `info`'s `knownHosts`, such as `openclaw`.
    """
    ifIdleSince: NotRequired[int]
    """
    Refuse, as `changed`, a session whose tree was used after this time (ms since 1970).
    """
    liveSessions: NotRequired[list[str]]
    """
    Sessions that the caller knows to be live. They are refused as `active`.
    """
    op: NotRequired[Literal["delete"]]
    removeWorktree: NotRequired[bool]
    """
    OpenClaw, with `viaHost`: let the gateway remove the conversation's worktree, uncommitted work included.
    """
    root: NotRequired[str]
    """
    The host's state directory. Default: as the host finds it.
    """
    sessions: list[str]
    """
    Keys or ids, as `list` gives them.
    """
    stopActive: NotRequired[bool]
    """
    OpenClaw, with `viaHost`: have the gateway stop a conversation in mid-run.
    """
    stores: NotRequired[list[HostStore]]
    """
    DSH: where the running host says that its stores are, which no patch file may show.
    """
    tempDir: NotRequired[str]
    """
    The directory that holds the host's temp folders. Default: as the host finds it.
    """
    unsentAttachments: NotRequired[dict[str, list[str]]]
    """
    DSH: for each conversation, the ids of the attachments that were uploaded to it and are not yet sent.
    """
    unsharedAttachments: NotRequired[bool]
    """
    DSH: also remove attachments that no other conversation uses.
    """
    verify: NotRequired[Verify]
    """
    Where to search for what no rule removes.
    """
    viaHost: NotRequired[ViaHost]
    """
    OpenClaw: the caller's step in the exchange with a running gateway.
    """


class RedactReply(TypedDict):
    dryRun: bool
    edited: list[Redacted]
    failed: list[Failed]
    kept: list[Kept]
    """
    Where the text still is, or may be.
    """
    message: NotRequired[str]
    ok: bool
    reason: NotRequired[Reason]
    skipped: list[str]
    """
    The folders that it does not search.
    """
    warnings: list[Warning]


class SweepReply(TypedDict):
    bytes: int
    """
    The size of the removed files and of the deleted transcript rows.
    """
    dryRun: bool
    edited: list[Edited]
    failed: list[Failed]
    kept: list[Kept]
    message: NotRequired[str]
    ok: bool
    reason: NotRequired[Reason]
    removed: list[Removed]
    warnings: list[Warning]


class Wire(TypedDict):
    deleteReply: NotRequired[DeleteReply]
    deleteRequest: NotRequired[DeleteRequest]
    exportReply: NotRequired[ExportReply]
    exportRequest: NotRequired[ExportRequest]
    findReply: NotRequired[FindReply]
    findRequest: NotRequired[FindRequest]
    infoReply: NotRequired[InfoReply]
    infoRequest: NotRequired[InfoRequest]
    listReply: NotRequired[ListReply]
    listRequest: NotRequired[ListRequest]
    redactReply: NotRequired[RedactReply]
    redactRequest: NotRequired[RedactRequest]
    showReply: NotRequired[ShowReply]
    showRequest: NotRequired[ShowRequest]
    sweepReply: NotRequired[SweepReply]
    sweepRequest: NotRequired[SweepRequest]
    usageReply: NotRequired[UsageReply]
    usageRequest: NotRequired[UsageRequest]
