"""Writes session_delete/wire.py from the schema. With --check, fails when that file is stale."""

import argparse
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
SCHEMA = HERE.parent.parent / "include" / "session_delete.schema.json"
WIRE = HERE / "session_delete" / "wire.py"
COMMAND = "python bindings/python/generate.py"


def run_module(*arguments: str, stdin: str = "") -> str:
    command = [sys.executable, "-W", "ignore:format of", "-m", *arguments]
    return subprocess.run(command, input=stdin, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def wire_types() -> str:
    source = run_module(
        "datamodel_code_generator",
        f"--input={SCHEMA}",
        "--input-file-type=jsonschema",
        "--output-model-type=typing.TypedDict",
        "--target-python-version=3.11",
        "--use-title-as-name",
        "--use-field-description",
        "--no-use-closed-typed-dict",
        "--disable-future-imports",
        "--formatters=builtin",
        f"--custom-file-header=# Generated from include/{SCHEMA.name}. To refresh: {COMMAND}",
    )
    # A set of codes of which only some have a description comes as a union of literals.
    source = run_module(
        "ruff", "check", "--quiet", "--fix", "--select=PYI030", f"--stdin-filename={WIRE}", stdin=source
    )
    return run_module("ruff", "format", f"--stdin-filename={WIRE}", stdin=source)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    if not parser.parse_args().check:
        WIRE.write_text(wire_types(), encoding="utf-8", newline="\n")
    elif WIRE.read_text(encoding="utf-8") != wire_types():
        sys.exit(f"{WIRE} is stale: run `{COMMAND}`")


if __name__ == "__main__":
    main()
