"""Runs the examples of the README and docs/python.md. The `text` block that follows one is its output."""

import re
import runpy
import time
from types import SimpleNamespace

import pytest
from homes import REPOSITORY, key

PAGES = "".join((REPOSITORY / page).read_text(encoding="utf-8") for page in ["README.md", "docs/python.md"])
EXAMPLES = re.findall(r"^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", PAGES, re.MULTILINE | re.DOTALL)
assert EXAMPLES


@pytest.mark.parametrize(("code", "output"), EXAMPLES, ids=range(1, len(EXAMPLES) + 1))
def test_example(code, output, make_home, capsys, tmp_path):
    now = int(time.time() * 1000)
    home = make_home({"trip": {}, "subagent:research": {"spawnedBy": key("trip")}, "taxes": {"updatedAt": now}})
    home.start_gateway()
    gateway = SimpleNamespace(request=lambda method, params: print(method, params["key"]))
    script = tmp_path / "example.py"
    script.write_text(code, encoding="utf-8")

    runpy.run_path(str(script), {"gateway": gateway})

    assert capsys.readouterr().out == output
    assert (home.holds("trip"), home.holds("taxes")) == (False, True)
