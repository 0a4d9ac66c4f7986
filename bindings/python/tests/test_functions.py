import importlib.metadata
import json
import subprocess
import sysconfig
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import get_args

import pytest
from homes import key, read_tree

from session_delete import _library, call, delete_session, delete_sessions, find, info, list_sessions, sweep
from session_delete.wire import KnownHost


def test_delete_session_deletes_one_conversation_and_a_dry_run_none(home):
    before = read_tree(home.folder)
    preview = delete_session("openclaw", key("a"), **home.options, dry_run=True)
    assert preview["ok"], preview
    assert read_tree(home.folder) == before

    reply = delete_session("openclaw", key("a"), **home.options)
    assert preview["results"][0]["erased"] is False
    assert reply == {**preview, "dryRun": False, "results": [{**preview["results"][0], "erased": True}]}
    assert (home.listed(), home.holds("a"), home.holds("b")) == (["b"], False, True)


def test_delete_sessions_answers_for_each_in_order(home):
    reply = delete_sessions("openclaw", (key("b"), key("none"), key("a")), **home.options)
    assert [result.get("reason", "ok") for result in reply["results"]] == ["ok", "unknown", "ok"]
    assert home.listed() == []


def test_list_find_sweep_and_info(make_home):
    home = make_home({"a": {"updatedAt": 3000}, "b": {"updatedAt": 2000}, "old": {}})
    home.delete_as_gateway("old")

    assert [row["session"] for row in list_sessions("openclaw", **home.options)["sessions"]] == [key("a"), key("b")]
    matches = find("openclaw", "text of a", **home.options)["matches"]
    assert matches == [{"path": str(home.transcript_of("a")), "session": key("a")}]
    assert sweep("openclaw", **home.options)["ok"]
    assert (home.holds("old"), home.holds("a")) == (False, True)

    version = importlib.metadata.version("session-delete")
    hosts = [{"host": "openclaw", "root": str(home.root)}]
    assert info() == {"ok": True, "version": version, "hosts": hosts, "knownHosts": list(get_args(KnownHost))}


def test_every_option_is_sent_under_its_wire_name(monkeypatch):
    sent = []
    send = _library._send
    monkeypatch.setattr(_library, "_send", lambda text: sent.append(json.loads(text)) or send("{}"))
    place = {"root": Path("r"), "temp_dir": "t", "extra_roots": [Path("e")]}
    flags = {"dry_run": True, "cascade": False, "unshared_attachments": True, "stop_active": True}

    delete_session("h", "s", **place, **flags, if_idle_since=0, remove_worktree=True, verify="all")
    list_sessions("h", **place, idle_since=0, kinds=[], agent="x")
    sweep("h", **place, dry_run=True, orphans=True)
    find("h", "x", **place)
    info("h", **place)

    common = {"host": "h", "root": "r", "tempDir": "t", "extraRoots": ["e"]}
    wire_flags = {"dryRun": True, "cascade": False, "unsharedAttachments": True, "stopActive": True}
    assert sent == [
        {**common, **wire_flags, "sessions": ["s"], "ifIdleSince": 0, "removeWorktree": True, "verify": "all"},
        {**common, "op": "list", "idleSince": 0, "kinds": [], "agent": "x"},
        {**common, "op": "sweep", "dryRun": True, "orphans": True},
        {**common, "op": "find", "text": "x"},
        {**common, "op": "info"},
    ]


async def coroutine_rpc(method, params):
    pass


SLIPS = [
    {"root": ""},
    {"root": Path()},
    {"root": False},
    {"root": Path.home},
    {"extra_roots": "/one"},
    {"backend_roots": {"codex": ""}},
    {"backend_roots": ["/one"]},
    {"verify": True},
    {"verify": "everything"},
    {"dry_run": None},
    {"dry_run": "yes"},
    {"if_idle_since": float("nan")},
    {"rpc": "gateway"},
    {"rpc": coroutine_rpc},
    {"rpc": print, "rpc_timeout": 0},
]


@pytest.mark.parametrize("options", SLIPS, ids=range(len(SLIPS)))
def test_a_slip_is_refused_and_does_not_select_the_default_home(home, options):
    reply = delete_session("openclaw", key("a"), **options)
    assert (reply["ok"], reply["reason"], reply["results"]) == (False, "invalid-request", [])
    assert home.holds("a")


def test_without_a_slip_the_default_home_is_used(home):
    assert delete_session("openclaw", key("a"))["ok"]
    assert home.listed() == ["b"]


def test_what_is_no_request_is_refused():
    for request in (None, [], object(), {"host": "openclaw", "sessions": key("a")}, {"host": "\ud800"}):
        assert call(request)["reason"] == "invalid-request"
    assert call({"op": "list", "host": object()})["sessions"] == []


def test_each_reply_is_freed_once(monkeypatch):
    library = _library._load()
    run, free = library.session_delete, library.session_delete_free
    given, freed = [], []
    monkeypatch.setattr(library, "session_delete", lambda text: given.append(run(text)) or given[-1])
    monkeypatch.setattr(library, "session_delete_free", lambda reply: freed.append(reply) or free(reply))
    info()
    call({})
    assert len(given) == 2 and freed == given


def test_other_threads_run_during_a_call(home):
    home.start_gateway()
    lock = home.lock(home.index)
    with ThreadPoolExecutor() as pool:
        pending = pool.submit(delete_session, "openclaw", key("a"), **home.options)
        time.sleep(0.2)
        assert not pending.done()
        lock.unlink()
        assert pending.result()["ok"]
    assert home.listed() == ["b"]


def test_calls_at_once_lose_no_deletion(make_home):
    names = [f"s{n}" for n in range(16)]
    home = make_home({name: {} for name in [*names, "b"]})
    with ThreadPoolExecutor(len(names)) as pool:
        replies = list(pool.map(lambda name: delete_session("openclaw", key(name), **home.options), names))
    assert [reply for reply in replies if not reply["ok"]] == []
    assert home.listed() == ["b"]


def test_the_package_brings_sessdel():
    program = Path(sysconfig.get_path("scripts"), "sessdel")
    assert info()["version"] in subprocess.check_output([program, "--version"], text=True)


def test_list_sessions_selects_by_channel_and_peer_and_spares_the_newest(home):
    names = ["slack:direct:42", "telegram:direct:420", "telegram:direct:42"]
    entries = {key(name): {"sessionId": f"id-{at}", "updatedAt": 1000 + at} for at, name in enumerate(names)}
    home.index.write_text(json.dumps(entries))

    def listed(**filters):
        rows = list_sessions("openclaw", **home.options, **filters)["sessions"]
        return [(row["channel"], row["peer"]) for row in rows]

    assert listed(channel="telegram", peer="42") == [("telegram", "42")]
    assert listed(keep_last=2) == [("slack", "42")]
