"""Runs the cases of tests/contract, as its README describes."""

import json

import pytest
from homes import REPOSITORY, read_tree, write

import session_delete

SUITE = REPOSITORY / "tests" / "contract"
CASES = sorted(path.relative_to(SUITE).as_posix() for path in SUITE.glob("*/*.json"))
PATTERNS = json.loads((SUITE / "patterns.json").read_text(encoding="utf-8"))
assert CASES and PATTERNS


def bytes_of(content):
    if isinstance(content, str):
        return content.encode()
    return bytes.fromhex(content["hex"]) if "hex" in content else json.dumps(content["json"]).encode()


def matches(pattern, value):
    if type(pattern) is not type(value):
        return False
    if isinstance(pattern, dict):
        return all(name in value and matches(wanted, value[name]) for name, wanted in pattern.items())
    if isinstance(pattern, list):
        return pair_off(pattern, value)
    return pattern == (value.replace("\\", "/") if isinstance(value, str) else value)


def pair_off(patterns: list[object], items: list[object]) -> bool:
    """Whether each pattern can have an item of its own, with none left over."""
    if not patterns:
        return not items
    first, *rest = patterns
    return any(matches(first, item) and pair_off(rest, items[:at] + items[at + 1 :]) for at, item in enumerate(items))


def check_tree(folder, before, after):
    wanted = {name: bytes_of(content) for name, content in before.items()}
    found = read_tree(folder)
    for name, content in after.items():
        if content is None:
            assert not (folder / name).exists()
            wanted.pop(name, None)
        elif isinstance(content, dict) and "json" in content:
            wanted[name] = content["json"]
            found[name] = json.loads(found[name])
        else:
            wanted[name] = bytes_of(content)
    assert found == wanted


@pytest.mark.parametrize("example", PATTERNS, ids=lambda example: example["about"])
def test_pattern(example: dict[str, object]) -> None:
    assert matches(example["pattern"], example["value"]) == example["matches"]


@pytest.mark.parametrize("name", CASES)
def test_case(name, tmp_path):
    folder = tmp_path.resolve() / "case"
    for part in ("root", "tmp"):
        (folder / part).mkdir(parents=True)
    case = json.loads((SUITE / name).read_text(encoding="utf-8").replace("$HOME", folder.as_posix()))
    for path, content in case["before"].items():
        write(folder / path, bytes_of(content))

    reply = session_delete.call(case["request"])

    assert matches(case["reply"], reply), reply
    check_tree(folder, case["before"], case["after"])
