//! Attachments, which conversations share by hash.

use super::*;

pub const UPLOADS: &str = "root/llm-deepseek/files-v3.json";

pub fn hashed(folder: &str, content: &str) -> String {
    let hash = sha256(content);
    format!("root/{folder}/{}/{hash}", &hash[..2])
}

pub fn refer(home: &Dsh, session: &Session, content: &str) {
    let attachment = json!({"attachmentId": format!("sha256:{}", sha256(content))});
    home.log_events(session, &[event("user/message", json!({"content": [{"attachment": attachment}]}))]);
}

/// An image, with its scaled copies and its upload record. Returns the image's path.
pub fn attach_image(home: &Dsh, session: &Session, content: &str) -> String {
    refer(home, session, content);
    let variant = format!("{content}, scaled");
    for cache in ["cache/attachments/request-images", "attachments/v1/request-images"] {
        home.write(&hashed(cache, &variant), &variant);
    }
    if !home.exists(UPLOADS) {
        home.write_json(UPLOADS, &json!({"formatVersion": 3, "records": []}));
    }
    let [attachment, variant] = [content, &variant].map(|data| format!("sha256:{}", sha256(data)));
    let record = json!({"attachmentId": attachment, "variantId": variant});
    home.edit_json(UPLOADS, |file| file["records"].as_array_mut().unwrap().push(record));
    home.write(&hashed("attachments/v1/objects", content), content)
}

/// A read-only file, with a hard link for each name that it was uploaded under. Returns the file's path.
pub fn attach_file(home: &Dsh, session: &Session, content: &str) -> String {
    refer(home, session, content);
    let object = home.write(&hashed("attachments/v1/file-objects", content), content);
    let names = hashed("attachments/v1/files", content);
    home.mkdir(&names);
    for name in ["notes.txt", "other name.txt"] {
        std::fs::hard_link(home.path(&object), home.path(&names).join(name)).unwrap();
    }
    let mut permissions = home.path(&object).metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(home.path(&object), permissions).unwrap();
    object
}

fn delete_with_attachments(home: &Dsh, sessions: &[&str]) -> Reply {
    let reply = home.call(json!({"sessions": sessions, "unsharedAttachments": true}));
    reply.assert_ok();
    reply
}

#[test]
fn by_default_they_stay_and_are_reported() {
    let (home, b, _) = with_bystander();
    attach_image(&home, &b, "an image of b");
    let a = home.chat("a");
    let objects = [attach_image(&home, &a, "an image"), attach_file(&home, &a, "a file")];
    let before = home.snapshot();
    let reply = home.delete("a");
    for object in &objects {
        reply.assert_ok().assert_kept(object, &["shared"]);
    }
    assert!(!reply.to_string().contains(&sha256("an image of b")));
    before.assert_changes(&a.files(), &[WORKSPACE]);
}

#[test]
fn on_request_the_unshared_ones_go_with_all_their_copies() {
    let (home, b, _) = with_bystander();
    let shared = [attach_image(&home, &b, "a shared image"), attach_file(&home, &b, "a shared file")];
    home.write(&hashed("attachments/v1/file-objects", "never sent"), "never sent");
    let only_b = home.snapshot();
    let a = home.chat("a");
    refer(&home, &a, "a shared image");
    refer(&home, &a, "a shared file");
    attach_image(&home, &a, "an image");
    attach_file(&home, &home.subagent("child", &a), "a file");

    let reply = delete_with_attachments(&home, &["a"]);

    only_b.assert_restored();
    assert!(!home.exists(&hashed("attachments/v1/files", "a file")));
    for object in &shared {
        reply.assert_kept(object, &["shared"]);
    }
}

#[test]
fn one_that_a_fork_inherited_goes_with_the_last_user() {
    for batches in [&[&["a"][..], &["fork"]][..], &[&["a", "fork"]]] {
        let home = Dsh::new();
        let a = home.chat("a");
        let image = attach_image(&home, &a, "an image");
        home.fork("fork", &a);
        for batch in batches {
            assert!(home.exists(&image));
            delete_with_attachments(&home, batch);
        }
        assert!(!home.exists(&image));
    }
}

#[test]
fn a_refused_session_of_the_batch_still_uses_its_own() {
    let (home, b, _) = with_bystander();
    attach_image(&home, &b, "an image");
    let only_b = home.snapshot();
    refer(&home, &home.chat("a"), "an image");
    let reply =
        home.call(json!({"sessions": ["a", "b"], "liveSessions": ["b"], "unsharedAttachments": true}));
    assert_eq!(reply.outcomes(), ["ok", "active"]);
    only_b.assert_restored();
}

#[test]
fn a_log_that_cannot_be_read_in_full_may_use_any() {
    let damages: [fn(&Dsh, &Session); 2] =
        [damage_events, |home, session| drop(home.write(&session.log(), "not zstd"))];
    for damage in damages {
        let (home, b, _) = with_bystander();
        damage(&home, &b);
        let image = attach_image(&home, &home.chat("a"), "an image");
        delete_with_attachments(&home, &["a"]).assert_kept(&image, &["shared", "unproven"]);
        assert!(home.exists(&image));
    }
}

#[test]
fn a_survivors_older_generation_counts_as_a_use() {
    let (home, b, _) = with_bystander();
    refer(&home, &b, "an image");
    home.rename(&b.log(), &format!("{}/session.v3.jsonl.zstd", b.dir));
    home.write(&b.log(), b.compressed_log());
    let image = attach_image(&home, &home.chat("a"), "an image");
    delete_with_attachments(&home, &["a"]);
    assert!(home.exists(&image));
}

#[test]
fn a_sound_older_generation_does_not_vouch_for_a_damaged_log() {
    let (home, b, _) = with_bystander();
    home.write(&format!("{}/session.v3.jsonl.zstd", b.dir), b.compressed_log());
    refer(&home, &b, "an image");
    home.write(&b.log(), [&[0; 4], &home.read(&b.log())[4..]].concat());
    let image = attach_image(&home, &home.chat("a"), "an image");
    delete_with_attachments(&home, &["a"]);
    assert!(home.exists(&image));
    assert_eq!(home.call(json!({"op": "find", "text": "anything"})).paths("unreadable"), [b.log()]);
}

#[test]
fn a_survivor_that_knows_a_file_only_by_its_path_uses_it() {
    let (home, b, _) = with_bystander();
    let file = attach_file(&home, &home.chat("a"), "a file");
    let path = home.abs(&format!("{}/notes.txt", hashed("attachments/v1/files", "a file")));
    home.log_events(&b, &[user_message(&format!("Read {path}"))]);
    assert_eq!(delete_with_attachments(&home, &["a"]).assert_kept(&file, &["shared"])["session"], "b");
    assert!(home.exists(&file));
}

#[test]
fn a_scaled_copy_whose_record_expired_is_reported() {
    let home = Dsh::new();
    attach_image(&home, &home.chat("a"), "an image");
    home.remove(UPLOADS);
    let scaled = hashed("cache/attachments/request-images", "an image, scaled");
    home.delete("a").assert_ok().assert_kept(&scaled, &["unproven"]);
}

#[cfg(unix)]
#[test]
fn a_folder_of_them_that_is_a_link_is_reported_and_no_obstacle() {
    for linked in ["root/attachments", "root/cache", "root/llm-deepseek"] {
        let home = Dsh::new();
        let a = home.chat("a");
        attach_image(&home, &a, "an image");
        home.symlink(linked, &home.rename(linked, "elsewhere"));
        let elsewhere = Snapshot::of(&home.path("elsewhere"));
        assert!(delete_with_attachments(&home, &["a"]).warns("store-moved"), "{linked}");
        elsewhere.assert_unchanged();
        assert!(!home.exists(&a.dir));
    }
}
