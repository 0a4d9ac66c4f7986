import os
import tempfile
from pathlib import Path

import pytest
from environment import environment_of, host_variables
from homes import Home


def pytest_configure(config: pytest.Config) -> None:
    """Moves the whole run into a throwaway home, before any test file is imported."""
    throwaway = tempfile.TemporaryDirectory(prefix="session-delete-", ignore_cleanup_errors=True)
    config.add_cleanup(throwaway.cleanup)
    home = Path(throwaway.name).resolve()
    (home / "tmp").mkdir()
    for name in host_variables():
        del os.environ[name]
    os.environ.update(environment_of(home))
    # The module remembers the folder that it found first.
    tempfile.tempdir = None


@pytest.fixture(autouse=True)
def make_home(tmp_path, monkeypatch):
    """Makes the test's home, which is also the one that the library finds by itself."""
    folder = tmp_path.resolve() / "é home"
    for name, value in environment_of(folder).items():
        monkeypatch.setenv(name, value)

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
