//! What a caller inside a running DSH tells us: where its stores are, and which uploads are not sent yet.

use super::attachments::{UPLOADS, attach_file, attach_image, hashed};
use super::*;

fn id_of(content: &str) -> String {
    format!("sha256:{}", sha256(content))
}

/// An old upload that no log names.
fn upload(home: &Dsh, content: &str) -> String {
    let file = home.write(&hashed("attachments/v1/file-objects", content), content);
    home.set_mtime(&file, THEN);
    file
}

fn store(home: &Dsh, holds: &str, path: &str) -> Value {
    json!({"holds": holds, "path": home.abs(path)})
}

#[test]
fn the_places_of_one_attachment_have_its_id() {
    let home = Dsh::new();
    let a = home.chat("a");
    attach_file(&home, &a, "a file");
    attach_image(&home, &a, "an image");
    let reply = home.delete("a");
    let mut ids = Vec::from_iter(reply.items("kept").iter().map(|kept| kept["attachment"].as_str().unwrap()));
    assert!(ids.len() > 2);
    ids.sort();
    ids.dedup();
    let mut expected = [id_of("a file"), id_of("an image")];
    expected.sort();
    assert_eq!(ids, expected);
}

#[test]
fn an_unsent_upload_is_its_conversations() {
    for goes in [false, true] {
        let (home, ..) = with_bystander();
        home.chat("a");
        let (own, others) = (upload(&home, "of a"), upload(&home, "of nobody"));
        let unsent = json!({"a": [id_of("of a"), id_of("not stored")]});
        let reply =
            home.call(json!({"sessions": ["a"], "unsharedAttachments": goes, "unsentAttachments": unsent}));
        assert_eq!(reply.assert_ok().paths("kept").contains(&own), !goes);
        assert_eq!((home.exists(&own), home.exists(&others)), (!goes, true));
    }
}

#[test]
fn a_survivors_unsent_upload_outlasts_a_delete_and_a_sweep() {
    let (home, ..) = with_bystander();
    let file = attach_file(&home, &home.chat("a"), "a file");
    let (waiting, unused) = (upload(&home, "waiting"), upload(&home, "unused"));
    let unsent = json!({"b": [id_of("a file"), id_of("waiting")]});

    let reply =
        home.call(json!({"sessions": ["a"], "unsharedAttachments": true, "unsentAttachments": unsent}));
    assert_eq!(reply.assert_ok().assert_kept(&file, &["shared"])["session"], "b");
    home.call(json!({"op": "sweep", "orphans": true, "unsentAttachments": unsent})).assert_ok();

    assert_eq!([&file, &waiting, &unused].map(|it| home.exists(it)), [true, true, false]);
}

#[test]
fn a_scaled_copy_of_no_known_image_goes_with_the_orphans() {
    let (home, b, _) = with_bystander();
    let image = attach_image(&home, &b, "an image");
    home.remove(UPLOADS);
    let recorded = hashed("cache/attachments/request-images", "another, scaled");
    attach_image(&home, &b, "another");
    let scaled = hashed("cache/attachments/request-images", "an image, scaled");
    let being_written = home.write(&format!("{scaled}.1234.tmp"), "half");

    home.sweep(false).assert_kept(&scaled, &["unproven"]);
    assert!(home.exists(&scaled));
    assert_eq!(home.sweep(true).paths("kept"), NONE);
    assert_eq!(
        [&scaled, &image, &recorded, &being_written].map(|it| home.exists(it)),
        [false, true, true, true]
    );
}

#[test]
fn a_sweep_leaves_the_callers_stores_alone() {
    let (home, ..) = with_bystander();
    let a = home.chat("a");
    home.remove(&a.dir);
    let before = home.snapshot();
    home.call(json!({"op": "sweep", "orphans": true, "callerEdits": ["workspace", "schedule"]})).assert_ok();
    before.assert_changes(&[a.checkpoint()], &[]);
}

#[test]
fn stores_in_their_usual_places_change_nothing() {
    let (home, _, only_b) = with_bystander();
    home.chat("a");
    let usual = [
        ("logs", "root/sessions"),
        ("storages", "root/storages"),
        ("attachments", "root/attachments/v1"),
        ("spills", "tmp/dsh-spill-Ab12Cd"),
        ("search", "root/search/not-made-yet.db"),
    ];
    let stores = usual.map(|(holds, path)| store(&home, holds, path));
    assert_eq!(home.call(json!({"sessions": ["a"], "stores": stores})).erased(), [true]);
    only_b.assert_restored();
}

#[test]
fn a_store_out_of_reach_is_kept_though_no_patch_shows_it() {
    let moves = [
        ("storages", "disk/storages", "disk/storages"),
        ("attachments", "disk/attachments/v1", "disk"),
        ("attachments", "root/pictures", "root/pictures"),
        ("spills", "disk/dsh-spill-Ab12Cd", "disk/dsh-spill-Ab12Cd"),
    ];
    for (holds, path, kept) in moves {
        let home = Dsh::new();
        home.chat("a");
        home.mkdir(path);
        let reply = home.call(json!({"sessions": ["a"], "stores": [store(&home, holds, path)]}));
        reply.assert_ok().assert_kept(kept, &["outside"]);
        assert!(reply.warns("store-moved"), "{path}");
    }
}

#[test]
fn with_logs_that_are_no_files_nothing_is_an_orphan() {
    let (home, ..) = with_bystander();
    upload(&home, "unused");
    home.assert_refuses(
        json!({"op": "sweep", "orphans": true, "stores": [{"holds": "logs"}]}),
        "out-of-scope",
    );
}

#[test]
fn moved_storages_are_cleaned_and_so_is_the_stale_copy_that_the_caller_does_not_edit() {
    let home = Dsh::new();
    let a = home.chat("session-0a1b2c3d4e5f");
    let moved = |path: &str| path.replace("root/", "disk/");
    for file in [WORKSPACE, &a.checkpoint()] {
        home.write(&moved(file), home.read(file));
    }
    let callers = home.read(&moved(WORKSPACE));

    let reply = home.call(json!({
        "sessions": [a.id],
        "callerEdits": ["workspace"],
        "stores": [store(&home, "storages", "disk/storages")],
        "extraRoots": [home.abs("disk/storages")],
    }));

    assert_eq!(reply.erased(), [true], "{}", reply.json);
    home.assert_nowhere(&a.secret);
    assert_eq!(home.workspace_ids(), NONE);
    assert_eq!(home.read(&moved(WORKSPACE)), callers);
}

#[test]
fn a_relative_store_is_refused() {
    let (home, ..) = with_bystander();
    let stores = json!([{"holds": "logs", "path": "sessions"}]);
    home.assert_refuses(json!({"sessions": ["b"], "stores": stores}), "invalid-request");
    home.assert_refuses(json!({"op": "sweep", "stores": stores}), "invalid-request");
}
