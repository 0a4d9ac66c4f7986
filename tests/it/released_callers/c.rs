use std::process::Command;

use crate::support::*;

#[test]
fn a_program_with_the_released_header_links_and_deletes() {
    let (home, build) = (OpenClaw::new(), Home::new("none"));
    home.chat("b");
    let only_b = home.snapshot();
    let a = home.chat("a");
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/released_callers/caller.c");
    let mut compile = Command::new("cc");
    assert!(
        compile
            .arg(source)
            .arg(library_path())
            .arg("-o")
            .arg(build.path("caller"))
            .status()
            .unwrap()
            .success()
    );

    let output =
        home.command(build.path("caller")).args([home.abs("root"), home.abs("tmp"), a.key]).output().unwrap();

    assert!(output.status.success(), "{output:?}");
    only_b.assert_restored();
}
