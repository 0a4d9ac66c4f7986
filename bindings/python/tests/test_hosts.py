"""The options that Codex and Claude Code bring: `backend_roots`, `project` and `all_hosts`."""

import json
from pathlib import Path

import pytest
from homes import key, read_tree, write

from session_delete import delete_session, delete_sessions, info, list_sessions, sweep

COPY = "3f6b2a90-41c7-4e58-9a0d-7c15e2b84f01"
OTHER = "c81d5e24-90ab-4f36-b7e2-0d4a6c193f02"


def claude_session(root: Path, session: str, project: Path) -> Path:
    record = {"type": "user", "uuid": session, "sessionId": session, "cwd": str(project)}
    said = {"timestamp": "2026-01-01T00:00:00.000Z", "message": {"role": "user", "content": "hello"}}
    transcript = root / "projects" / f"-{project.name}" / f"{session}.jsonl"
    write(transcript, json.dumps({**record, **said}) + "\n")
    return transcript


@pytest.fixture
def linked(make_home):
    """An OpenClaw home whose conversation `a` ran on Claude Code, that program's root, and the copy in it."""
    home = make_home({"a": {"cliSessionIds": {"claude-cli": COPY}}, "b": {}})
    root = home.folder / ".claude"
    claude_session(root, OTHER, home.folder / "other")
    return home, root, claude_session(root, COPY, home.folder / "shop")


def test_a_back_ends_copy_stays_unless_its_root_is_named(linked):
    home, _, copy = linked
    [kept] = delete_session("openclaw", key("a"), **home.options)["results"][0]["kept"]
    assert (kept["why"], kept["host"], kept["session"], copy.exists()) == ("backend", "claude-code", COPY, True)


@pytest.mark.parametrize(("delete", "name"), [(delete_session, key("a")), (delete_sessions, [key("a")])])
def test_backend_roots_takes_the_copy_and_no_other(linked, delete, name):
    home, root, _ = linked
    assert delete("openclaw", name, **home.options, backend_roots={"claude-code": root})["results"][0]["erased"]
    assert (home.listed(), list(read_tree(root))) == (["b"], [f"projects/-other/{OTHER}.jsonl"])


def test_a_sweep_with_backend_roots_takes_a_copy_that_had_to_stay(linked):
    home, root, copy = linked
    named = {"backend_roots": {"claude-code": root}}
    home.start_gateway()
    marker = root / "sessions" / f"{home.gateway.pid}.json"
    write(marker, json.dumps({"pid": home.gateway.pid, "sessionId": COPY}))
    assert delete_session("openclaw", key("a"), **home.options, **named)["ok"]
    home.stop_gateway()

    assert sweep("openclaw", **home.options)["ok"]
    assert copy.exists()
    assert sweep("openclaw", **home.options, **named)["ok"]
    assert not copy.exists()


def test_project_selects_and_all_hosts_finds_the_home(linked):
    home, root, copy = linked
    assert [found["host"] for found in info()["hosts"]] == ["openclaw"]
    assert {"host": "claude-code", "root": str(root)} in info(all_hosts=True)["hosts"]

    place = {"root": root, "temp_dir": home.temp_dir}
    [row] = list_sessions("claude-code", **place, project=home.folder / "shop")["sessions"]
    assert row["project"] == str(home.folder / "shop")
    assert delete_session("claude-code", row["session"], **place)["ok"]
    assert (copy.exists(), list(read_tree(root))) == (False, [f"projects/-other/{OTHER}.jsonl"])
