import runpy

import pytest
from homes import REPOSITORY

platform_tag = runpy.run_path(str(REPOSITORY / "bindings/python/hatch_build.py"))["platform_tag"]


@pytest.mark.parametrize(
    ("target", "macos", "tag"),
    [
        ("aarch64-apple-darwin", "11.0", "macosx_11_0_arm64"),
        ("aarch64-apple-darwin", "14.5", "macosx_14_0_arm64"),
        ("x86_64-apple-darwin", "12", "macosx_12_0_x86_64"),
        ("x86_64-apple-darwin", "10.15", "macosx_10_15_x86_64"),
        ("x86_64-pc-windows-msvc", "11.0", "win_amd64"),
        ("aarch64-pc-windows-msvc", "11.0", "win_arm64"),
        ("aarch64-unknown-linux-gnu", "11.0", "linux_aarch64"),
    ],
)
def test_the_tag_names_what_rust_built(target, macos, tag):
    assert platform_tag(target, macos) == tag
