"""Written for release 0.1.0 (c40b268), and checked by mypy too. Never edit it to suit a change."""

from collections.abc import Callable
from pathlib import Path

from session_delete import Rpc, StrPath, call, delete_session, delete_sessions, find, info, list_sessions, sweep
from session_delete.wire import DeleteReply, FindReply, InfoReply, ListReply, SweepReply


def use_library(root: Path, temp: StrPath, start_gateway: Callable[[], None]) -> None:
    """Deletes `a` with its sub-agent `child`, `b` and `c`."""
    homes: InfoReply = info("openclaw", root=root, temp_dir=temp, extra_roots=[])
    assert [home["host"] for home in homes["hosts"]] == ["openclaw"]
    listed: ListReply = list_sessions(
        host="openclaw", root=root, temp_dir=temp, extra_roots=[], idle_since=2**42, kinds=["subagent"], agent="main"
    )
    assert listed["sessions"][0]["parent"] == "agent:main:a"
    found: FindReply = find(host="openclaw", text="text of b", root=root, temp_dir=temp, extra_roots=[])
    assert found["matches"][0]["session"] == "agent:main:b"

    preview: DeleteReply = delete_session("openclaw", "agent:main:a", root=root, temp_dir=temp, dry_run=True)
    assert preview["results"][0]["descendants"] == ["agent:main:subagent:child"]
    assert delete_session("openclaw", "agent:main:a", root=root, temp_dir=temp, if_idle_since=1)["reason"] == "changed"
    batch = delete_sessions(
        host="openclaw",
        sessions=["agent:main:a", "agent:main:nobody"],
        root=root,
        temp_dir=temp,
        extra_roots=[],
        dry_run=False,
        cascade=True,
        if_idle_since=None,
        unshared_attachments=False,
        stop_active=False,
        rpc=None,
        rpc_timeout=20,
    )
    assert [(result["ok"], result.get("reason")) for result in batch["results"]] == [(True, None), (False, "unknown")]
    assert call(request={"host": "openclaw", "root": root, "tempDir": temp, "sessions": ["agent:main:b"]})["ok"]
    swept: SweepReply = sweep(host="openclaw", root=root, temp_dir=temp, extra_roots=[], dry_run=False, orphans=True)
    assert swept["removed"] == []

    start_gateway()
    calls: list[tuple[str, object]] = []
    rpc: Rpc = lambda method, params: calls.append((method, params.get("key")))  # noqa: E731
    last = delete_session(
        host="openclaw",
        session="agent:main:c",
        root=root,
        temp_dir=temp,
        extra_roots=[],
        cascade=False,
        unshared_attachments=False,
        stop_active=True,
        rpc=rpc,
        rpc_timeout=20,
    )
    assert last["ok"]
    assert ("sessions.delete", "agent:main:c") in calls
