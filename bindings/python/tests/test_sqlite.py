"""The caller has a host's database open through sqlite3, a second copy of SQLite in our process."""

import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from homes import REPOSITORY, key

from session_delete import delete_session, find, list_sessions, sweep

SCHEMA = REPOSITORY / "tests/it/support/schemas/openclaw-state-1.sql"
ADD_SESSION = """INSERT INTO acp_replay_sessions
    (session_id, session_key, cwd, complete, created_at, updated_at, next_seq) VALUES (?, ?, '/', 1, 0, 0, 2)"""
ADD_EVENT = "INSERT INTO acp_replay_events (session_id, session_key, update_json, seq, at) VALUES (?, ?, '{}', 1, 0)"
NAMES = [f"s{n}" for n in range(10)]
ASK = "import sqlite3, sys; c = sqlite3.connect(sys.argv[1]); print(c.execute(sys.argv[2]).fetchall()[0][0]); c.close()"


class Caller:
    def __init__(self, home):
        self.home = home
        self.file = home.root / "state" / "openclaw.sqlite"
        self.file.parent.mkdir()
        self.commits = 0
        self.database = sqlite3.connect(self.file, timeout=60, isolation_level=None)
        self.database.executescript(SCHEMA.read_text())
        self.database.execute("CREATE TABLE commits (n INTEGER PRIMARY KEY)")
        for name in home.listed():
            self.database.execute(ADD_SESSION, (name, key(name)))
            self.database.execute(ADD_EVENT, (name, key(name)))

    def commit(self):
        self.database.execute("INSERT INTO commits DEFAULT VALUES")
        self.commits += 1

    def ask_outside(self, query):
        """Asks another process, which also removes the WAL if it finds the caller's locks gone."""
        return subprocess.check_output([sys.executable, "-c", ASK, self.file, query], text=True).strip()

    def lost_commits(self):
        """Commits once more after another process has come and gone, and counts what the world does not see."""
        self.ask_outside("SELECT count(*) FROM commits")
        self.commit()
        return self.commits - int(self.ask_outside("SELECT count(*) FROM commits"))


@pytest.fixture
def caller(make_home):
    caller = Caller(make_home({name: {} for name in [*NAMES, "b"]}))
    caller.commit()
    yield caller
    caller.database.close()


OPERATIONS = {
    "delete": lambda options: delete_session("openclaw", key("b"), **options),
    "dry run": lambda options: delete_session("openclaw", key("b"), **options, dry_run=True),
    "list": lambda options: list_sessions("openclaw", **options),
    "find": lambda options: find("openclaw", "text of b", **options),
    "sweep": lambda options: sweep("openclaw", **options),
}


@pytest.mark.parametrize("name", OPERATIONS)
def test_an_idle_caller_loses_no_commit(caller, name):
    reply = OPERATIONS[name](caller.home.options)
    assert reply["ok"], reply
    assert caller.lost_commits() == 0
    rows = caller.ask_outside("SELECT count(*) FROM acp_replay_events WHERE session_id = 'b'")
    assert rows == ("0" if name == "delete" else "1")


@pytest.mark.skipif(sys.platform != "linux", reason="relies on SQLite's use of POSIX locks")
def test_control_a_plain_open_and_close_does_lose_one(caller):
    # What a second copy of SQLite would do to the caller's locks, without our care.
    for suffix in ("", "-shm"):
        open(f"{caller.file}{suffix}", "rb").close()
    assert caller.lost_commits() == 1


def test_a_caller_that_commits_all_the_while_loses_none(caller):
    with ThreadPoolExecutor() as pool:
        for name in NAMES:
            pending = pool.submit(delete_session, "openclaw", key(name), **caller.home.options)
            while wait([pending], timeout=0.005).not_done:
                caller.commit()
            assert pending.result()["ok"], pending.result()
            assert caller.lost_commits() == 0

    assert caller.ask_outside("PRAGMA integrity_check") == "ok"
    assert caller.ask_outside("SELECT group_concat(session_key) FROM acp_replay_events") == key("b")
