//! The temp copy of a database that is too large to compact in memory.

#[cfg(any(target_os = "linux", windows))]
use std::{fs, path::Path};

use crate::support::*;

/// A home whose database is past the size that is compacted in memory, and its two conversations.
fn large_home() -> (OpenClaw, Chat, Chat) {
    let home = OpenClaw::sqlite();
    let (a, b) = (home.node("a"), home.node("b"));
    home.agent_db().add_ballast(33, &a.secret);
    (home, a, b)
}

fn holds(home: &Home, text: &str) -> bool {
    memchr::memmem::find(&home.read(AGENT_DB), text.as_bytes()).is_some()
}

#[test]
fn without_a_place_for_the_copy_the_rows_go_and_a_later_sweep_compacts() {
    let (home, a, b) = large_home();

    let reply = home.call(json!({"sessions": [a.key], "tempDir": home.path("missing")}));

    reply.assert_ok().assert_kept(AGENT_DB, &["not-compacted"]);
    assert_eq!(home.agent_db().query("SELECT session_key FROM session_nodes"), [b.key]);
    assert!(holds(&home, &a.secret) && !home.exists("missing"));

    assert_eq!(home.call(json!({"op": "sweep"})).assert_ok().paths("kept"), NONE);
    assert!(!holds(&home, &a.secret) && holds(&home, &b.secret) && !home.exists("root/.session-delete"));
    assert_eq!(home.agent_db().query("PRAGMA integrity_check"), ["ok"]);
    assert_eq!(home.agent_db().query("SELECT count(*) FROM ballast"), ["33"]);
}

/// Whether the process has a copy in the folder now. It fails if anyone else could open that.
#[cfg(target_os = "linux")]
fn has_private_copy(pid: u32, folder: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let descriptors = fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
    let inside = descriptors.filter(|it| fs::read_link(it.path()).is_ok_and(|file| file.starts_with(folder)));
    let mut copies = inside.filter_map(|it| fs::metadata(it.path()).ok()).filter(|it| it.len() > 1 << 20);
    copies.next().inspect(|copy| assert_eq!(copy.nlink(), 0, "it has a name")).is_some()
}

#[cfg(windows)]
fn has_private_copy(_pid: u32, folder: &Path) -> bool {
    const SHARING_VIOLATION: i32 = 32;
    fs::read_dir(folder).unwrap().flatten().any(|copy| {
        fs::File::open(copy.path()).expect_err("it can be opened").raw_os_error() == Some(SHARING_VIOLATION)
    })
}

#[test]
#[cfg(any(target_os = "linux", windows))]
fn the_copy_is_private_lies_in_the_requests_temp_folder_and_goes_with_a_killed_process() {
    let (home, a, b) = large_home();
    home.mkdir("named");
    let (named, database) = (dunce::canonicalize(home.path("named")).unwrap(), home.read(AGENT_DB));
    let has_met_copy = |_| {
        home.write(AGENT_DB, &database);
        let mut command = home.command(env!("CARGO_BIN_EXE_sessdel"));
        command.args(["delete", &a.key, "--yes", "--json", "--host", "openclaw", "--root"]).arg(home.root());
        let mut child =
            command.arg("--temp-dir").arg(&named).stdout(std::process::Stdio::null()).spawn().unwrap();
        while child.try_wait().unwrap().is_none() {
            if has_private_copy(child.id(), &named) {
                child.kill().unwrap();
                return !child.wait().unwrap().success();
            }
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        false
    };

    assert!((0..10).any(has_met_copy), "no copy was seen in the folder that was named");

    // Windows may close a killed process's handles a moment after it has ended.
    let is_empty = |pause| {
        std::thread::sleep(std::time::Duration::from_millis(pause));
        fs::read_dir(&named).unwrap().count() == 0
    };
    assert!([0, 100, 2000].into_iter().any(is_empty), "the copy outlived the process");
    assert_eq!(home.delete(&a.key).assert_ok().paths("kept"), NONE);
    assert!(!holds(&home, &a.secret) && holds(&home, &b.secret));
}
