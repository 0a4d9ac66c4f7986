"""Throwaway OpenClaw homes."""

import hashlib
import json
import os
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[3]


def key(name):
    return f"agent:main:{name}"


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)


def read_tree(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class Home:
    def __init__(self, folder, entries):
        """`entries` gives each conversation's name, and any further fields of its index entry."""
        self.folder = folder
        self.root = folder / ".openclaw"
        self.temp_dir = folder / "tmp"
        self.index = self.root / "agents/main/sessions/sessions.json"
        self.options = {"root": self.root, "temp_dir": self.temp_dir}
        self.gateway = None

        self.temp_dir.mkdir(parents=True)
        index = {}
        for name, fields in entries.items():
            index[key(name)] = {"sessionId": f"id-{name}", "updatedAt": 1000, **fields}
            lines = [{"type": "session", "id": f"id-{name}"}, {"message": {"content": f"text of {name}"}}]
            write(self.transcript_of(name), "".join(json.dumps(line) + "\n" for line in lines))
            os.utime(self.transcript_of(name), (1, 1))
        write(self.index, json.dumps(index, indent=2))

    def transcript_of(self, name):
        return self.index.with_name(f"id-{name}.jsonl")

    def listed(self):
        return [name.removeprefix(key("")) for name in json.loads(self.index.read_bytes())]

    def holds(self, name):
        """Whether any file has the conversation's text."""
        return any(f'text of {name}"'.encode() in content for content in read_tree(self.folder).values())

    def start_gateway(self):
        """Starts a process that stands for the gateway, and gives it the gateway's lock."""
        command = [sys.executable, "-u", "-c", "import sys; print(); sys.stdin.read()", "openclaw", "gateway"]
        self.gateway = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.gateway.stdout.readline()

        now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        self.owner = {"pid": self.gateway.pid, "createdAt": now}
        config = str(self.root / "openclaw.json")
        name = f"gateway.{hashlib.sha256(config.encode()).hexdigest()[:8]}.lock"
        folder = f"openclaw-{os.getuid()}" if hasattr(os, "getuid") else "openclaw"
        write(self.temp_dir / folder / name, json.dumps({**self.owner, "configPath": config}))

    def stop_gateway(self):
        if self.gateway:
            self.gateway.communicate()
            self.gateway = None

    def lock(self, path):
        """Has the gateway lock a file, and returns the lock."""
        lock = Path(f"{path}.lock")
        write(lock, json.dumps(self.owner))
        return lock

    def delete_as_gateway(self, name):
        """Does what the gateway's `sessions.delete` does: drops the entry, and only renames the transcript."""
        index = json.loads(self.index.read_bytes())
        del index[key(name)]
        write(self.index, json.dumps(index, indent=2))
        self.transcript_of(name).rename(f"{self.transcript_of(name)}.deleted.2026-01-31T09-05-00.123Z")
