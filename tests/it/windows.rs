//! What only Windows has: semaphores, files that another program holds, and many names for one path.

use std::fs::{self, File};
use std::os::windows::fs::OpenOptionsExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use windows_sys::Win32::Storage::FileSystem::{FILE_SHARE_DELETE, FILE_SHARE_READ, FILE_SHARE_WRITE};

use crate::support::*;
use crate::windows_paths::spellings;

/// How a scanner usually opens a file: others may read and write it, but not remove it.
const SCANNING: u32 = FILE_SHARE_READ | FILE_SHARE_WRITE;
const EXCLUSIVE: u32 = 0;
/// How Node opens a file.
const SHARING_ALL: u32 = SCANNING | FILE_SHARE_DELETE;

fn hold(home: &Home, file: &str, sharing: u32) -> File {
    File::options().read(true).share_mode(sharing).open(home.path(file)).unwrap()
}

/// Deletes a session, and closes `held` soon after that has begun.
fn delete_while_briefly_held(home: &Home, session: &str, held: File) -> Reply {
    std::thread::scope(|scope| {
        let delete = scope.spawn(|| home.delete(session));
        std::thread::sleep(Duration::from_millis(300));
        drop(held);
        delete.join().unwrap()
    })
}

fn with_bystander() -> (OpenClaw, Chat, Snapshot) {
    let home = OpenClaw::new();
    home.chat("b");
    let only_b = home.snapshot();
    let a = home.chat("a");
    (home, a, only_b)
}

fn set_read_only(home: &Home, file: &str) {
    let mut permissions = home.path(file).metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(home.path(file), permissions).unwrap();
}

fn is_read_only(home: &Home, file: &str) -> bool {
    home.path(file).metadata().unwrap().permissions().readonly()
}

/// The same home, through verbatim paths, so that it can hold any name.
fn verbatim(mut home: Home) -> Home {
    home.dir = home.dir.canonicalize().unwrap();
    home
}

#[test]
fn a_file_that_a_scanner_holds_for_a_moment_is_waited_for() {
    for sharing in [SCANNING, EXCLUSIVE, SHARING_ALL] {
        for file in [Chat::named("a").transcript(), INDEX.into()] {
            let (home, a, only_b) = with_bystander();
            delete_while_briefly_held(&home, &a.key, hold(&home, &file, sharing)).assert_ok();
            only_b.assert_restored();
        }
    }
}

#[test]
fn a_transcript_that_is_held_for_good_is_partial_and_stays_listed() {
    let (home, a, only_b) = with_bystander();
    let before = home.snapshot();
    let scanner = hold(&home, &a.transcript(), SCANNING);
    assert!(home.delete(&a.key).assert_reason("partial").paths("failed").contains(&a.transcript()));
    before.assert_unchanged();
    drop(scanner);
    home.delete(&a.key).assert_ok();
    only_b.assert_restored();
}

#[test]
fn an_index_that_is_held_for_good_is_partial_and_never_written_in_place() {
    let (home, a, only_b) = with_bystander();
    set_read_only(&home, INDEX);
    let before = home.snapshot();
    let scanner = hold(&home, INDEX, SCANNING);
    assert_eq!(home.delete(&a.key).assert_reason("partial").paths("failed"), [INDEX]);
    before.assert_changes(&[a.transcript()], &[]);
    drop(scanner);
    home.delete(&a.key).assert_ok();
    only_b.assert_restored();
}

#[test]
fn an_index_that_cannot_be_read_at_all_is_a_refusal() {
    let (home, a, _) = with_bystander();
    let before = home.snapshot();
    let backup = hold(&home, INDEX, EXCLUSIVE);
    home.delete(&a.key).assert_reason("unreadable-store");
    drop(backup);
    before.assert_unchanged();
}

#[test]
fn a_file_that_outlasts_its_deletion_is_no_success() {
    let (home, a, only_b) = with_bystander();
    let reader = hold(&home, &a.transcript(), SHARING_ALL);
    let reply = home.delete(&a.key);
    // NTFS drops the name at once. Wine, like FAT, keeps it until the reader is done.
    let mut names = fs::read_dir(home.path(SESSIONS)).unwrap().map(|entry| entry.unwrap().path());
    let is_still_there = names.any(|path| path == home.path(&a.transcript()));
    assert_eq!(reply.outcomes(), [if is_still_there { "partial" } else { "ok" }]);
    drop(reader);
    home.delete(&a.key);
    only_b.assert_restored();
}

#[test]
fn an_index_lock_that_is_deleted_and_still_open_is_waited_for() {
    let (home, a, only_b) = with_bystander();
    let lock = home.lock(INDEX, std::process::id());
    let reader = hold(&home, &lock, SHARING_ALL);
    fs::remove_file(home.path(&lock)).unwrap();
    delete_while_briefly_held(&home, &a.key, reader).assert_ok();
    only_b.assert_restored();
}

#[test]
fn read_only_files_go_and_a_read_only_index_stays_so() {
    let (home, a, only_b) = with_bystander();
    set_read_only(&home, &a.transcript());
    set_read_only(&home, INDEX);
    home.delete(&a.key).assert_ok();
    only_b.assert_restored();
    assert!(is_read_only(&home, INDEX));
}

#[test]
fn a_read_only_dsh_folder_goes() {
    let home = Dsh::new();
    let a = home.chat("a");
    set_read_only(&home, &a.log());
    set_read_only(&home, &a.dir);
    home.delete("a").assert_ok();
    assert!(!home.exists(&a.dir));
}

#[test]
fn the_index_keeps_its_access_rules() {
    let (home, a, only_b) = with_bystander();
    let inherited = access::rules_of(&home.path(INDEX));
    access::admit_everyone(&home.path(INDEX));
    let rules = access::rules_of(&home.path(INDEX));
    assert_ne!(rules, inherited);
    home.delete(&a.key).assert_ok();
    assert_eq!(access::rules_of(&home.path(INDEX)), rules);
    only_b.assert_restored();
}

#[test]
fn a_writer_is_active_until_it_ends_though_its_parent_keeps_a_handle() {
    let (home, a, only_b) = with_bystander();
    let mut writer = home.command("cmd").stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    home.lock(&a.transcript(), writer.id());
    home.assert_refuses(json!({"sessions": [a.key]}), "active");
    writer.kill().unwrap();
    writer.wait().unwrap();
    home.delete(&a.key).assert_ok();
    only_b.assert_restored();
}

#[test]
fn a_lock_that_is_older_than_the_process_with_its_pid_is_stale() {
    let (home, a, only_b) = with_bystander();
    let lock = home.lock(&a.transcript(), std::process::id());
    home.edit_json(&lock, |lock| lock["createdAt"] = "2020-01-01T00:00:00.000Z".into());
    home.delete(&a.key).assert_ok();
    only_b.assert_restored();
}

#[test]
fn dshs_semaphore_is_found_however_the_root_is_spelled() {
    let home = Dsh::new();
    let a = home.chat("a");
    // DSH writes no lock file on Windows.
    home.remove(&a.lock());
    let open = home.hold_lock(&a);
    for root in spellings(&home.abs("root")) {
        home.assert_refuses(json!({"root": root, "sessions": ["a"]}), "active");
    }
    drop(open);
    home.delete("a").assert_ok();
    assert!(!home.exists(&a.dir));
    // The delete has let go of it.
    drop(home.hold_lock(&a));
}

#[test]
fn looks_at_a_semaphore_do_not_take_each_other_for_writers() {
    let home = Dsh::new();
    home.chat("a");
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                for _ in 0..10 {
                    assert_eq!(home.call(json!({"op": "list"})).session("a")["active"], false);
                }
            });
        }
    });
}

#[test]
fn every_spelling_of_a_root_deletes_the_same() {
    for at in 0..spellings("").len() {
        let home = OpenClaw::sqlite();
        home.node("b");
        let only_b = home.snapshot();
        let a = home.node("a");
        let root = &spellings(&home.abs("root"))[at];
        let reply = home.call(json!({"root": root, "sessions": [a.key]}));
        let edited = reply.assert_ok().field("edited", "path");
        assert!(edited[0].to_lowercase().starts_with(&home.abs("root").to_lowercase()), "{edited:?}");
        only_b.assert_restored();
    }
}

#[test]
#[cfg_attr(target_env = "msvc", ignore = "only an administrator can reach C$: the workflow runs it")]
fn a_home_on_a_network_share() {
    let (files, database) = (OpenClaw::new(), OpenClaw::sqlite());
    for (home, chat) in [(&files, files.chat("a")), (&database, database.node("a"))] {
        let root = format!(r"\\localhost\{}", home.abs("root").replacen(':', "$", 1));
        home.call(json!({"root": root, "sessions": [chat.key]})).assert_ok();
        home.assert_nowhere(&chat.secret);
    }
}

#[test]
fn a_home_whose_paths_are_longer_than_260_characters() {
    let home = OpenClaw::sqlite();
    let a = home.node("a");
    // Wine cannot resolve a longer root.
    let root = home.rename("root", &"r".repeat(245 - home.abs("").len()));
    home.call(json!({"root": home.abs(&root), "sessions": [a.key]})).assert_ok();
    home.assert_nowhere(&a.secret);
}

#[test]
fn ids_that_windows_would_take_for_a_neighbour_or_a_device() {
    for id in ["a.", "con", "nul.1"] {
        let home = Dsh(verbatim(Dsh::new().0));
        home.chat("a");
        let only_a = home.snapshot();
        let odd = home.chat(id);
        assert!(home.snapshot().nodes.contains_key(&odd.log()));
        let root = dunce::simplified(&home.root()).to_owned();
        home.call(json!({"root": root, "sessions": [id]})).assert_ok();
        only_a.assert_restored();
    }
}

#[test]
fn an_entry_cannot_reach_a_neighbour_by_a_stream_or_a_trailing_dot() {
    for ending in ["::$DATA", ":stream.jsonl", ".", " "] {
        let home = OpenClaw::new();
        let b = home.chat("b");
        let only_b = home.snapshot();
        let file = format!("{}{ending}", home.abs(&b.transcript()));
        let a = home.chat_with("a", json!({"sessionFile": file}));
        home.pointer(&a, &file);
        home.delete(&a.key).assert_ok();
        only_b.assert_restored();
    }
}

#[test]
#[cfg_attr(target_env = "gnu", ignore = "this build is for Wine, which makes no junctions")]
fn a_junction_goes_without_its_target() {
    let home = Dsh::new();
    let a = home.chat("a");
    let outside = home.write("outside/file.txt", "the user's");
    let junction = home.path(&format!("{}/junction", a.dir));
    let made =
        Command::new("cmd").args(["/c", "mklink", "/J"]).arg(&junction).arg(home.path("outside")).output();
    assert!(junction.is_symlink(), "{made:?}");
    home.delete("a").assert_ok();
    assert!(!home.exists(&a.dir));
    assert_eq!(home.read_text(&outside), "the user's");
}

#[allow(unsafe_code)]
mod access {
    use std::os::windows::ffi::OsStrExt;
    use std::path::Path;
    use std::ptr::null_mut;

    use windows_sys::Win32::Foundation::LocalFree;
    use windows_sys::Win32::Security::Authorization::{
        ConvertSecurityDescriptorToStringSecurityDescriptorW as to_text,
        ConvertStringSecurityDescriptorToSecurityDescriptorW as from_text,
    };
    use windows_sys::Win32::Security::{
        DACL_SECURITY_INFORMATION as RULES, GetFileSecurityW, SetFileSecurityW,
    };
    use windows_sys::w;

    fn wide(path: &Path) -> Vec<u16> {
        path.as_os_str().encode_wide().chain([0]).collect()
    }

    /// In place of the inherited rules. It is one of the few changes that Wine can store.
    pub fn admit_everyone(path: &Path) {
        let mut descriptor = null_mut();
        // SAFETY: the strings end in NUL, and the descriptor is freed after its last use.
        unsafe {
            assert_ne!(from_text(w!("D:P(A;;FA;;;WD)"), 1, &mut descriptor, null_mut()), 0);
            assert_ne!(SetFileSecurityW(wide(path).as_ptr(), RULES, descriptor), 0);
            LocalFree(descriptor);
        }
    }

    /// Each rule, as text.
    pub fn rules_of(path: &Path) -> String {
        let (mut buffer, mut text, mut length) = ([0_u32; 1024], null_mut(), 0);
        let (size, descriptor) = (size_of_val(&buffer) as u32, buffer.as_mut_ptr().cast());
        // SAFETY: the buffer has that size, and the text is copied before it is freed.
        let whole = unsafe {
            assert_ne!(GetFileSecurityW(wide(path).as_ptr(), RULES, descriptor, size, &mut length), 0);
            assert_ne!(to_text(descriptor, 1, RULES, &mut text, &mut length), 0);
            let whole = String::from_utf16_lossy(std::slice::from_raw_parts(text, length as usize));
            LocalFree(text.cast());
            whole
        };
        whole[whole.find('(').unwrap()..=whole.rfind(')').unwrap()].into()
    }
}
