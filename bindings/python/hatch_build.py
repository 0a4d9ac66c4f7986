"""Puts the library and `sessdel` into the wheel, and the Rust source into the sdist.

CARGO_BUILD_TARGET builds for another platform. SESSION_DELETE_DEBUG=1 builds without optimisation.
"""

import json
import os
import shutil
import subprocess
import tomllib
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

HERE = Path(__file__).resolve().parent
# An sdist carries the workspace with it.
RUST = HERE / "rust" if (HERE / "rust").is_dir() else HERE.parent.parent
CRATE_PARTS = ["Cargo.toml", "Cargo.lock", "build.rs", "src", "include", "LICENSE", "README.md"]
OLDEST_MACOS = "11.0"
WINDOWS_TAGS = {"x86_64": "win_amd64", "aarch64": "win_arm64", "i686": "win32"}


def workspace() -> Any:
    return tomllib.loads((RUST / "Cargo.toml").read_text(encoding="utf-8"))["workspace"]


def output_of(*command: str, env: dict[str, str]) -> str:
    if not shutil.which(command[0]):
        raise RuntimeError("Building session-delete needs Rust (https://rustup.rs) and a C compiler.")
    return subprocess.run(command, cwd=RUST, env=env, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def platform_tag(target: str, macos: str) -> str:
    """The tag of what Rust built. Python's own would claim `universal2`, or be wrong for a cross build."""
    cpu = target.split("-")[0]
    if "darwin" in target:
        major, minor = [*macos.split("."), "0"][:2]
        # From macOS 11, installers know only the major release.
        return f"macosx_{major}_{minor if major == '10' else 0}_{'arm64' if cpu == 'aarch64' else cpu}"
    if "windows" in target:
        return WINDOWS_TAGS[cpu]
    if "linux" in target:
        # `auditwheel repair` turns this into the manylinux tag that the binaries qualify for.
        return f"linux_{cpu}"
    raise RuntimeError(f"session-delete has no wheel for {target}.")


def cargo_build(env: dict[str, str]) -> tuple[Path, Path]:
    """Returns the shared library and the program."""
    profile = "dev" if env.get("SESSION_DELETE_DEBUG") == "1" else "release"
    flags = ["--locked", "--package=session-delete", f"--profile={profile}", "--message-format=json-render-diagnostics"]
    messages = [json.loads(line) for line in output_of("cargo", "build", *flags, env=env).splitlines()]
    built = {message["target"]["name"]: message for message in messages if "filenames" in message}
    files = map(Path, built["session_delete"]["filenames"])
    library = next(file for file in files if file.suffix in (".so", ".dylib", ".dll"))
    return library, Path(built["sessdel"]["executable"])


class RustHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if self.target_name == "sdist":
            self.add_source(build_data)
        else:
            self.add_binaries(build_data, editable=version == "editable")

    def add_source(self, build_data: dict[str, Any]) -> None:
        # Cargo reads every member of a workspace, even to build one.
        for crate in [".", *workspace()["members"]]:
            for part in (Path(crate, name) for name in CRATE_PARTS):
                if (RUST / part).exists():
                    build_data["force_include"][str(RUST / part)] = f"rust/{part.as_posix()}"

    def add_binaries(self, build_data: dict[str, Any], *, editable: bool) -> None:
        env = {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS, **os.environ}
        target = env.get("CARGO_BUILD_TARGET") or output_of("rustc", "--print=host-tuple", env=env).strip()
        build_data["tag"] = f"py3-none-{platform_tag(target, env['MACOSX_DEPLOYMENT_TARGET'])}"
        build_data["pure_python"] = False

        library, program = cargo_build(env)
        build_data["shared_scripts"][str(program)] = program.name
        build_data["extra_metadata"][str(RUST / "LICENSE")] = "LICENSE"
        if editable:
            shutil.copy(library, HERE / "session_delete")
        else:
            build_data["force_include"][str(library)] = f"session_delete/{library.name}"
