//! A session's own files.

use super::*;

fn write_every_kind_of_file(home: &Dsh, session: &Session) {
    let Session { id, dir, secret, .. } = session;
    for name in [
        "session.jsonl.zstd",
        "session.v3.jsonl.zstd",
        "session.v4.jsonl.zstd.0a1b.tmp",
        "session.migration.1.tmp",
    ] {
        home.write(&format!("{dir}/{name}"), session.compressed_log());
    }
    for folder in [PROJECT, "root/sessions"] {
        home.write(&format!("{folder}/{id}.jsonl"), session.plain_log());
        home.write(&format!("{folder}/{id}.jsonl.zstd"), session.compressed_log());
    }
    home.write(&format!("root/sessions/_no-cwd/{id}/session.v4.jsonl.zstd"), session.compressed_log());
    home.write(&format!("{}.bak.202601010000", session.checkpoint()), secret);
}

#[test]
fn every_kind_goes_and_none_of_an_id_that_starts_alike() {
    let home = Dsh::new();
    for id in ["a2", "a-2", "xa"] {
        write_every_kind_of_file(&home, &home.chat(id));
    }
    for file in
        ["root/.credentials.yaml", "root/cordis.patch.yml", "root/profiles/web/a.json", "work/a.jsonl"]
    {
        home.write(file, "the user's");
    }
    let bystanders = home.snapshot();
    let a = home.chat("a");
    write_every_kind_of_file(&home, &a);
    home.delete("a").assert_ok();
    bystanders.assert_restored();
    assert!(!home.exists(&a.dir) && !home.exists("root/sessions/_no-cwd/a"));
    home.assert_refuses(json!({"sessions": ["a"]}), "unknown");
}

#[test]
fn the_dry_run_and_the_reply_tell_what_happens_and_quote_no_text() {
    let (home, ..) = with_bystander();
    let a = home.chat("a");
    let files = [home.subagent("child", &a).files(), a.files()].concat();
    let size: usize = files.iter().map(|file| home.read(file).len()).sum();
    let before = home.snapshot();
    let planned = home.call(json!({"sessions": ["a"], "dryRun": true}));
    before.assert_unchanged();

    let reply = home.delete("a");

    before.assert_changes(&files, &[WORKSPACE]);
    assert_eq!(reply.assert_ok()["bytes"], size);
    assert_eq!((reply.paths("kept").len(), reply.items("warnings").len()), (0, 0));
    assert!(!reply.to_string().contains(&a.secret));
    assert_eq!(planned.json, reply.as_dry_run());
}

#[test]
fn a_damaged_log_can_be_deleted() {
    let (home, _, only_b) = with_bystander();
    let whole = Session::named("a").compressed_log();
    for content in [&[][..], &whole[..10], &whole[..whole.len() - 9], b"not zstd", &zstd_frame("not JSON\n")]
    {
        let a = home.chat("a");
        home.write(&a.log(), content);
        home.delete("a").assert_ok();
        only_b.assert_restored();
    }
}

#[test]
fn a_damaged_neighbour_is_no_obstacle() {
    let (home, b, _) = with_bystander();
    home.write(&b.log(), "not zstd");
    let only_b = home.snapshot();
    home.delete(&home.chat("a").id).assert_ok();
    only_b.assert_restored();
}

#[test]
fn a_home_with_only_logs_gains_no_store() {
    let home = Dsh::new();
    home.chat("a");
    home.remove("root/storages");
    let before = home.snapshot();
    home.delete("a").assert_ok();
    let a = Session::named("a");
    before.assert_changes(&[a.log(), a.lock()], &[]);
}

#[cfg(unix)]
#[test]
fn a_link_in_its_folder_goes_without_its_target() {
    let (home, b, _) = with_bystander();
    home.write("work/notes.txt", "the user's");
    let before = home.snapshot();
    let a = home.chat("a");
    home.symlink(&format!("{}/outside", a.dir), "work");
    home.symlink(&format!("{}/neighbour", a.dir), &b.dir);
    home.delete("a").assert_ok();
    assert!(!home.exists(&a.dir));
    before.assert_restored();
}

#[cfg(unix)]
#[test]
fn a_log_behind_a_link_is_neither_removed_nor_passed_over_in_silence() {
    for linked in [&Session::named("a").dir, PROJECT, "root/sessions"] {
        let home = Dsh::new();
        home.chat("a");
        home.symlink(linked, &home.rename(linked, "elsewhere"));
        let elsewhere = Snapshot::of(&home.path("elsewhere"));
        let reply = home.delete("a");
        elsewhere.assert_unchanged();
        let refused = matches!(reply["reason"].as_str(), Some("out-of-scope" | "unreadable-store"));
        assert!(refused || reply.field("kept", "why") == ["outside"], "{linked}: {:#}", reply.json);
    }
}
