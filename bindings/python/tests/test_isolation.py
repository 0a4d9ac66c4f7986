import json
import os
import subprocess
import sys
from pathlib import Path

from environment import environment_of, host_variables
from homes import Home, read_tree

import session_delete

# Outside any fixture.
HOSTS_AT_IMPORT = session_delete.info()["hosts"]


def test_no_default_leads_to_a_home(tmp_path: Path) -> None:
    script = "import json, os; print(json.dumps(dict(os.environ)))"
    in_child = json.loads(subprocess.check_output([sys.executable, "-c", script]))
    for name in [*environment_of(tmp_path), *host_variables()]:
        assert Path(in_child[name]).is_relative_to(tmp_path.resolve()), name
    assert HOSTS_AT_IMPORT == session_delete.info()["hosts"] == []


def test_nor_does_one_when_the_user_has_hosts(tmp_path: Path) -> None:
    user = Home(tmp_path / "user", {"a": {}})
    before = read_tree(user.folder)
    env = os.environ | environment_of(user.folder) | {"OPENCLAW_TRAJECTORY_DIR": str(user.folder)}
    test = f"{__file__}::{test_no_default_leads_to_a_home.__name__}"

    subprocess.run([sys.executable, "-P", "-m", "pytest", "-p", "no:cacheprovider", test], env=env, check=True)

    assert read_tree(user.folder) == before
    assert list(user.temp_dir.iterdir()) == []
