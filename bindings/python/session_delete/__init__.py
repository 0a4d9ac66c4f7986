"""Permanently deletes an AI-agent conversation from disk: all of it, and nothing else.

`host` is one of `info()["knownHosts"]`. Paths are absolute, and `None` leaves an option out. Times are ms since 1970;
an argument may also be a `datetime`, which without a zone is local time.
A refusal is a reply whose "ok" is false, never an exception. The replies' types are in `session_delete.wire`.
"""

import os
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, TypeAlias, cast

from ._gateway import DEFAULT_TIMEOUT, Rpc, delete_via_gateway
from ._library import run
from .wire import (
    DeleteReply,
    ExportFormat,
    ExportReply,
    FindReply,
    InfoReply,
    Kind,
    KnownHost,
    ListReply,
    RedactReply,
    ShowReply,
    SweepReply,
    UsageReply,
    Verify,
)

__all__ = [
    "HostName",
    "Rpc",
    "StrPath",
    "call",
    "delete_session",
    "delete_sessions",
    "export_session",
    "find",
    "info",
    "list_sessions",
    "redact",
    "show_session",
    "sweep",
    "usage",
]

HostName: TypeAlias = KnownHost | str
StrPath: TypeAlias = str | os.PathLike[str]


def _given(**options: object) -> dict[str, object]:
    return {name: value for name, value in options.items() if value is not None}


def call(request: Mapping[str, object]) -> dict[str, Any]:
    """Runs a request as it is, with the wire's field names. Other threads run meanwhile."""
    return cast(dict[str, Any], run(request))


def delete_session(
    host: HostName,
    session: str,
    *,
    root: StrPath | None = None,
    temp_dir: StrPath | None = None,
    extra_roots: Sequence[StrPath] = (),
    dry_run: bool = False,
    cascade: bool = True,
    if_idle_since: int | datetime | None = None,
    unshared_attachments: bool = False,
    verify: Verify = "unclaimed",
    backend_roots: Mapping[str, StrPath] | None = None,
    stop_active: bool = False,
    remove_worktree: bool = False,
    rpc: Rpc | None = None,
    rpc_timeout: float = DEFAULT_TIMEOUT,
) -> DeleteReply:
    """Permanently deletes a conversation and its sub-agents.

    `verify` says where to search for other copies. Only a result's "erased" says that none is left.

    `backend_roots` gives, for each host that ran an OpenClaw conversation's turns, the home in which its copy goes too.

    With `rpc(method, params)`, a running OpenClaw gateway deletes first. Each call runs on a thread of its own, and
    gets `rpc_timeout` seconds. If it raises or hangs, the delete goes on without it.
    """
    return delete_sessions(
        host,
        [session],
        root=root,
        temp_dir=temp_dir,
        extra_roots=extra_roots,
        dry_run=dry_run,
        cascade=cascade,
        if_idle_since=if_idle_since,
        unshared_attachments=unshared_attachments,
        verify=verify,
        backend_roots=backend_roots,
        stop_active=stop_active,
        remove_worktree=remove_worktree,
        rpc=rpc,
        rpc_timeout=rpc_timeout,
    )


def delete_sessions(
    host: HostName,
    sessions: Sequence[str],
    *,
    root: StrPath | None = None,
    temp_dir: StrPath | None = None,
    extra_roots: Sequence[StrPath] = (),
    dry_run: bool = False,
    cascade: bool = True,
    if_idle_since: int | datetime | None = None,
    unshared_attachments: bool = False,
    verify: Verify = "unclaimed",
    backend_roots: Mapping[str, StrPath] | None = None,
    stop_active: bool = False,
    remove_worktree: bool = False,
    rpc: Rpc | None = None,
    rpc_timeout: float = DEFAULT_TIMEOUT,
) -> DeleteReply:
    """Like `delete_session`, for several, rewriting each shared store once. "results" follows their order."""
    request = {
        "host": host,
        "sessions": sessions,
        "extraRoots": extra_roots,
        "dryRun": dry_run,
        "cascade": cascade,
        "unsharedAttachments": unshared_attachments,
        "verify": verify,
        "stopActive": stop_active,
        "removeWorktree": remove_worktree,
        **_given(root=root, tempDir=temp_dir, ifIdleSince=if_idle_since, backendRoots=backend_roots),
    }
    return cast(DeleteReply, run(request) if rpc is None else delete_via_gateway(request, rpc, rpc_timeout))


def list_sessions(
    host: HostName,
    *,
    root: StrPath | None = None,
    temp_dir: StrPath | None = None,
    extra_roots: Sequence[StrPath] = (),
    idle_since: int | datetime | None = None,
    kinds: Sequence[Kind] | None = None,
    agent: str | None = None,
    project: StrPath | None = None,
    channel: str | None = None,
    peer: str | None = None,
    keep_last: int | None = None,
) -> ListReply:
    """Lists conversations, newest first."""
    options = _given(root=root, tempDir=temp_dir, idleSince=idle_since, kinds=kinds, agent=agent, project=project)
    options |= _given(channel=channel, peer=peer, keepLast=keep_last)
    return cast(ListReply, run({"op": "list", "host": host, "extraRoots": extra_roots, **options}))


def show_session(
    host: HostName,
    session: str,
    *,
    root: StrPath | None = None,
    temp_dir: StrPath | None = None,
    extra_roots: Sequence[StrPath] = (),
    last: int | None = None,
) -> ShowReply:
    """Gives what was said in a conversation, the oldest first: all of it, or the `last` few messages."""
    options = _given(root=root, tempDir=temp_dir, last=last)
    return cast(ShowReply, run({"op": "show", "host": host, "session": session, "extraRoots": extra_roots, **options}))


def export_session(
    host: HostName,
    session: str,
    *,
    root: StrPath | None = None,
    temp_dir: StrPath | None = None,
    extra_roots: Sequence[StrPath] = (),
    format: ExportFormat = "markdown",
) -> ExportReply:
    """Makes a document of a conversation and its sub-agents, and names the files to copy with it. It writes nothing."""
    request = {"op": "export", "host": host, "session": session, "extraRoots": extra_roots, "format": format}
    return cast(ExportReply, run({**request, **_given(root=root, tempDir=temp_dir)}))


def usage(
    host: HostName,
    *,
    root: StrPath | None = None,
    temp_dir: StrPath | None = None,
    extra_roots: Sequence[StrPath] = (),
) -> UsageReply:
    """Measures a home, by kind of place."""
    options = _given(root=root, tempDir=temp_dir)
    return cast(UsageReply, run({"op": "usage", "host": host, "extraRoots": extra_roots, **options}))


def sweep(
    host: HostName,
    *,
    root: StrPath | None = None,
    temp_dir: StrPath | None = None,
    extra_roots: Sequence[StrPath] = (),
    dry_run: bool = False,
    orphans: bool = False,
    backend_roots: Mapping[str, StrPath] | None = None,
) -> SweepReply:
    """Removes what is provably left from conversations that were deleted earlier."""
    request = {"op": "sweep", "host": host, "extraRoots": extra_roots, "dryRun": dry_run, "orphans": orphans}
    return cast(SweepReply, run({**request, **_given(root=root, tempDir=temp_dir, backendRoots=backend_roots)}))


def _sought(text: str | Sequence[str] | None, pattern: str | None, secrets: bool) -> dict[str, object]:
    texts = {"text": text} if isinstance(text, str) else _given(texts=text)
    return {**texts, **_given(pattern=pattern, secrets=secrets or None)}


def find(
    host: HostName,
    text: str | Sequence[str] | None = None,
    *,
    pattern: str | None = None,
    secrets: bool = False,
    ignore_case: bool = False,
    root: StrPath | None = None,
    temp_dir: StrPath | None = None,
    extra_roots: Sequence[StrPath] = (),
) -> FindReply:
    """Finds the places that hold a text, any of several, a regular expression, or keys of well-known shapes."""
    request = {"op": "find", "host": host, "extraRoots": extra_roots, **_given(ignoreCase=ignore_case or None)}
    return cast(FindReply, run({**request, **_sought(text, pattern, secrets), **_given(root=root, tempDir=temp_dir)}))


def redact(
    host: HostName,
    text: str | Sequence[str] | None = None,
    *,
    pattern: str | None = None,
    secrets: bool = False,
    root: StrPath | None = None,
    temp_dir: StrPath | None = None,
    extra_roots: Sequence[StrPath] = (),
    dry_run: bool = False,
) -> RedactReply:
    """Replaces a text wherever the host keeps conversations, and keeps those. "kept" says where it is left."""
    request = {"op": "redact", "host": host, "extraRoots": extra_roots, "dryRun": dry_run}
    return cast(RedactReply, run({**request, **_sought(text, pattern, secrets), **_given(root=root, tempDir=temp_dir)}))


def info(
    host: HostName | None = None,
    *,
    root: StrPath | None = None,
    temp_dir: StrPath | None = None,
    extra_roots: Sequence[StrPath] = (),
    all_hosts: bool | None = None,
) -> InfoReply:
    """Gives the library's version, the hosts' names, and their homes on this machine.

    With neither `host` nor `root`, it gives the homes of hosts other than OpenClaw and DSH only under `all_hosts`.
    """
    options = _given(host=host, root=root, tempDir=temp_dir, allHosts=all_hosts)
    return cast(InfoReply, run({"op": "info", "extraRoots": extra_roots, **options}))
