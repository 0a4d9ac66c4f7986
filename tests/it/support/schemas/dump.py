#!/usr/bin/env python3
"""Writes the schema of each database in a real host's home into this folder, as NAME-VERSION.sql.

    dump.py [--check] ROOT...

ROOT is a state directory, such as the `.openclaw` of a throwaway home. It is only read, and no row of the user's is
dumped. A host creates some tables on first use, so dump a home that has used sub-agents, memory and search.
With --check, nothing is written, and it fails if the home has a statement that the files here lack.
"""

import argparse
import re
import shutil
import sqlite3
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

DATABASES = {
    "openclaw-agent": "agents/main/agent/openclaw-agent.sqlite",
    "openclaw-state": "state/openclaw.sqlite",
    "openclaw-quarantine": "state/openclaw-quarantine.sqlite",
    "openclaw-memory": "memory/main.sqlite",
    "openclaw-tasks": "tasks/runs.sqlite",
    "openclaw-flows": "flows/registry.sqlite",
    "dsh-search": "search/sessions.db",
    "codex-state": "state_5.sqlite",
    "codex-history": "thread_history_1.sqlite",
    "codex-turns": "turn_metadata_1.sqlite",
    "codex-goals": "goals_1.sqlite",
    "codex-queue": "queue_1.sqlite",
    "codex-memories": "memories_1.sqlite",
    "codex-logs": "logs_2.sqlite",
    "opencode": "opencode.db",
}
# Where a host counts its migrations, if not in `user_version`. The first table that is there counts.
VERSIONS = {
    "_sqlx_migrations": "SELECT max(version) FROM _sqlx_migrations",
    "migration": "SELECT count(*) FROM migration",
    "__drizzle_migrations": "SELECT count(*) FROM __drizzle_migrations",
}
HEADER = "-- Written by dump.py from a real host's database. Do not edit."
# SQLite creates its own tables, and those behind a search index, by itself.
OBJECTS = """SELECT name, sql FROM sqlite_master
    WHERE sql IS NOT NULL AND name NOT LIKE 'sqlite%'
      AND name NOT IN (SELECT name FROM pragma_table_list WHERE type = 'shadow')
    ORDER BY type != 'table', type, name"""
QUOTED_OR_BLANK = re.compile(r"""('[^']*'|"[^"]*")|(?:\s|--[^\n]*|/\*.*?\*/)+""", re.DOTALL)


def one_line(sql: str) -> str:
    """Without comments."""
    return QUOTED_OR_BLANK.sub(lambda match: match[1] or " ", sql).strip()


def version_of(database: sqlite3.Connection) -> int:
    tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
    query = next((query for table, query in VERSIONS.items() if table in tables), "PRAGMA user_version")
    return int(database.execute(query).fetchone()[0])


def statements(database: sqlite3.Connection) -> Iterator[str]:
    for pragma in ["auto_vacuum", "journal_mode", "application_id", "user_version"]:
        yield f"PRAGMA {pragma} = {database.execute(f'PRAGMA {pragma}').fetchone()[0]}"
    yield "BEGIN"
    objects = {name: one_line(sql) for name, sql in database.execute(OBJECTS)}
    vectors = {name: sql for name, sql in objects.items() if " USING vec0" in sql}
    yield from (sql for name, sql in objects.items() if name not in vectors)
    if "schema_meta" in objects:
        columns = "meta_key, role, schema_version, agent_id"
        quoted = ", ".join(f"quote({column})" for column in columns.split(", "))
        for row in database.execute(f"SELECT {quoted} FROM schema_meta WHERE meta_key = 'primary'"):
            yield f"INSERT INTO schema_meta ({columns}, created_at, updated_at) VALUES ({', '.join(row)}, 0, 0)"
    if "_sqlx_migrations" in objects:
        yield f"INSERT INTO _sqlx_migrations VALUES ({version_of(database)}, '', 0, 1, x'', 0)"
    # Only the sqlite-vec extension could run these, so they are entered as text. Its own tables are ordinary ones.
    for name, sql in vectors.items():
        text = sql.replace("'", "''")
        yield "PRAGMA writable_schema = ON"
        yield f"INSERT INTO sqlite_master VALUES ('table', '{name}', '{name}', 0, '{text}')"
        yield "PRAGMA writable_schema = OFF"
    yield "COMMIT"


def dump(path: Path) -> tuple[int, list[str]]:
    """Its version and its lines. It reads a copy, because opening a database can change its files."""
    with tempfile.TemporaryDirectory() as scratch:
        for file in [path, path.with_name(f"{path.name}-wal")]:
            if file.exists():
                shutil.copyfile(file, Path(scratch, file.name))
        with closing(sqlite3.connect(Path(scratch, path.name))) as database:
            return version_of(database), [HEADER, *(f"{statement};" for statement in statements(database))]


def missing_from(file: Path, lines: list[str]) -> list[str]:
    def comparable(line: str) -> str:
        # The length of a vector depends on the embedding model.
        return re.sub(r"FLOAT\[\d+\]", "FLOAT[]", line)

    known = set(map(comparable, file.read_text("utf-8").splitlines() if file.exists() else []))
    return [line for line in lines if comparable(line) not in known]


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--check", action="store_true")
    parser.add_argument("roots", nargs="+", type=Path)
    arguments = parser.parse_args()
    faults: list[str] = []
    for root in arguments.roots:
        found = {name: root / path for name, path in DATABASES.items() if (root / path).exists()}
        if not found:
            faults.append(f"{root} has none of the databases")
        for name, path in found.items():
            version, lines = dump(path)
            file = Path(__file__).with_name(f"{name}-{version}.sql")
            if arguments.check:
                faults += [f"{file.name} lacks: {line}" for line in missing_from(file, lines)]
            else:
                file.write_text("\n".join(lines) + "\n", "utf-8", newline="\n")
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
