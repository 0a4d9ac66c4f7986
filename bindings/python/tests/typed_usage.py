"""Checked by mypy, never run. Each ignore is an error that mypy must find, since it reports unused ones."""

from datetime import datetime
from pathlib import Path
from typing import assert_type

import session_delete
from session_delete.wire import Kind, Why


def use(root: Path, any_name: str) -> None:
    reply = session_delete.delete_session("openclaw", "agent:main:a", root=root, rpc=lambda method, params: None)
    assert_type(reply["results"][0]["kept"][0]["why"], Why)
    assert_type(session_delete.list_sessions("dsh", root=root, kinds=["chat"])["sessions"][0]["kind"], Kind)
    assert_type(session_delete.delete_sessions("dsh", ["a"], root=root, verify="all")["results"][0]["erased"], bool)
    assert_type(reply["searched"]["files"], int)
    session_delete.list_sessions(any_name, root=root)
    assert_type(session_delete.list_sessions("codex", project=root, kinds=["remains"])["sessions"][0]["project"], str)
    session_delete.sweep("openclaw", root=root, backend_roots={"claude-code": root})
    session_delete.list_sessions("dsh", root=root, idle_since=datetime.now())
    assert_type(session_delete.show_session("dsh", "a", root=root, last=1)["messages"][0]["text"], str)
    assert_type(session_delete.export_session("dsh", "a", root=root, format="json")["attachments"][0]["name"], str)
    assert_type(session_delete.usage("dsh", root=root)["parts"][0]["files"], int)
    session_delete.info(all_hosts=True)
    session_delete.call({"op": "info", "root": root})

    session_delete.delete_session("dsh", "a", root=root, dryrun=True)  # type: ignore[call-arg]
    session_delete.list_sessions("dsh", root=root, kinds=["chats"])  # type: ignore[list-item]
    session_delete.delete_session("dsh", "a", root=root, verify="some")  # type: ignore[arg-type]
    print(reply["result"])  # type: ignore[typeddict-item]
