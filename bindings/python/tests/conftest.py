import os

import pytest
from homes import Home


@pytest.fixture(autouse=True)
def make_home(tmp_path, monkeypatch):
    """Makes the test's home, which is also the one that the library finds by itself."""
    folder = tmp_path.resolve() / "é home"
    for name in list(os.environ):
        if name.startswith(("OPENCLAW_", "CLAWDBOT_", "DSH_")):
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    for name in ("TMPDIR", "TMP", "TEMP"):
        monkeypatch.setenv(name, str(folder / "tmp"))

    homes = []

    def make(entries):
        homes.append(Home(folder, entries))
        return homes[-1]

    yield make
    for home in homes:
        home.stop_gateway()


@pytest.fixture
def home(make_home):
    return make_home({"a": {}, "b": {}})
