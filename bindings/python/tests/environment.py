"""The variables of tests/isolation/variables.json."""

import json
import os
from pathlib import Path

from homes import REPOSITORY

VARIABLES = json.loads((REPOSITORY / "tests/isolation/variables.json").read_text(encoding="utf-8"))


def environment_of(home: Path) -> dict[str, str]:
    """Every variable, for a user with this home."""
    places = VARIABLES["user"] | VARIABLES["hosts"] | dict.fromkeys(VARIABLES["temp"], "tmp")
    return {name: str(home / place) for name, place in places.items()}


def host_variables() -> list[str]:
    """The variables of this process that belong to a host, listed by name or not."""
    return [name for name in os.environ if name.upper().startswith(tuple(VARIABLES["clearedPrefixes"]))]
