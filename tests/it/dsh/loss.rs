//! Data that nobody asked to lose.

use std::thread;
use std::time::Duration;

use super::attachments::{UPLOADS, attach_file, attach_image, refer};
use super::temp::add_both;
use super::*;

const SEARCH: &str = "root/search/sessions.db";

#[test]
fn a_folder_without_a_log_or_a_lock_is_never_removed() {
    let (home, ..) = with_bystander();
    let files =
        ["root/sessions/2026/12/27/rollout.jsonl".into(), format!("{PROJECT}/12/session.lock/notes.txt")];
    files.iter().for_each(|file| drop(home.write(file, "another program's")));
    let before = home.snapshot();

    let refused = home.assert_refuses(json!({"sessions": ["12"]}), "unknown");
    for file in &files {
        refused.assert_kept(file, &["unproven"]);
    }

    for request in [json!({"sessions": ["12"]}), json!({"op": "sweep", "orphans": true})] {
        let record =
            json!({"version": 1, "jobs": [{"session": "12", "members": [{"key": "12", "ids": ["12"]}]}]});
        home.write_json("root/.session-delete/intent.json", &record);
        home.call(request).assert_ok();
        before.assert_unchanged();
    }
}

#[test]
fn attachments_in_a_store_that_a_patch_borrows_from_another_home_stay() {
    let home = Dsh::new();
    let image = attach_image(&home, &home.chat("a"), "an image").replacen("root", "homes/other", 1);
    home.rename("root/attachments", "homes/other/attachments");
    home.set_mtime(&image, THEN);
    home.mkdir("homes/other/sessions/--work-app--");
    let patch = format!("- id: attachment-local\n  config:\n    dshHome: '{}'\n", home.abs("homes/other"));
    home.write("root/cordis.patch.yml", patch);
    for request in
        [json!({"sessions": ["a"], "unsharedAttachments": true}), json!({"op": "sweep", "orphans": true})]
    {
        let reply = home.call(merged(request, json!({"extraRoots": [home.abs("homes")]})));
        reply.assert_ok().assert_kept(&image, &["shared", "unproven"]);
        assert!(home.exists(&image));
    }
}

/// `a`, with an uploaded image and search rows, beside `b`.
fn with_image() -> (Dsh, [Session; 2], String) {
    let (home, b, _) = with_bystander();
    let a = home.chat("a");
    search::index(&home.create_database(SEARCH, SEARCH_SCHEMA), &a);
    let image = attach_image(&home, &a, "an image");
    (home, [a, b], image)
}

/// Lets DSH `write` once the request is planned, which its lock on the upload records shows. Until then the
/// request has to wait for the search database.
fn overtaken(home: &Dsh, request: Value, write: impl FnOnce()) -> Reply {
    let writer = home.database(SEARCH).open();
    writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    thread::scope(|scope| {
        let call = scope.spawn(|| home.call(request));
        while !home.exists(&format!("{UPLOADS}.lock")) {
            assert!(!call.is_finished(), "it did not wait");
            thread::sleep(Duration::from_millis(5));
        }
        // A file's times may move only with the clock's next tick.
        thread::sleep(Duration::from_millis(30));
        write();
        drop(writer);
        call.join().unwrap()
    })
}

fn delete_a() -> Value {
    json!({"sessions": ["a"], "unsharedAttachments": true})
}

#[test]
fn a_fork_that_lands_after_the_plan_keeps_its_attachment_and_output() {
    // DSH makes the folder first, so that may be there already.
    for has_folder in [false, true] {
        let (home, [a, _], image) = with_image();
        let [spill, output] = add_both(&home, &a);
        if has_folder {
            home.mkdir(&Session::named("fork").dir);
        }
        let reply = overtaken(&home, delete_a(), || drop(home.fork("fork", &a)));
        for file in [&image, &spill, &output] {
            assert!(home.exists(file), "{file}");
            assert_eq!(reply.assert_ok().assert_kept(file, &["shared"])["session"], "fork");
        }
        assert!(!home.exists(&a.dir));
    }
}

#[test]
fn a_sub_agent_that_lands_after_the_plan_goes_too() {
    let (home, [a, _], _) = with_image();
    let header = json!({"parentSession": a.id, "origin": "subagent"});
    let reply = overtaken(&home, delete_a(), || drop(home.chat_with("child", header)));
    assert_eq!(reply.assert_ok().descendants(), ["child"]);
    home.assert_nowhere(&secret("child"));
}

#[test]
fn a_message_that_lands_after_the_plan_is_not_erased_despite_if_idle_since() {
    for log in ["session.v3.jsonl.zstd", "session.v4.jsonl.zstd"] {
        let (home, [a, _], image) = with_image();
        let old = home.rename(&a.log(), &format!("{}/session.v3.jsonl.zstd", a.dir));
        let continued = [home.read(&old), zstd_frame(jsonl(&[later_message(1)]))].concat();
        let request = merged(delete_a(), json!({"ifIdleSince": THEN}));
        overtaken(&home, request, || drop(home.write(&format!("{}/{log}", a.dir), continued)))
            .assert_reason("changed");
        assert!([&image, &old, &a.checkpoint()].iter().all(|file| home.exists(file)));
    }
}

#[test]
fn an_attachment_that_another_chat_sends_after_the_plan_stays() {
    let (home, [_, b], image) = with_image();
    let reply = overtaken(&home, delete_a(), || refer(&home, &b, "an image"));
    assert!(home.exists(&image));
    assert_eq!(reply.assert_ok().assert_kept(&image, &["shared"])["session"], "b");
}

#[test]
fn another_chat_that_only_goes_on_is_no_obstacle() {
    let (home, [a, b], image) = with_image();
    overtaken(&home, delete_a(), || home.log_events(&b, &[later_message(1)])).assert_ok();
    assert!(!home.exists(&image));
    home.assert_nowhere(&a.secret);
}

#[test]
fn a_file_that_is_uploaded_again_under_a_new_name_stays() {
    let (home, [a, _], _) = with_image();
    let file = attach_file(&home, &a, "a file");
    let name = format!("{}/again.txt", file.replace("file-objects", "files"));
    overtaken(&home, delete_a(), || std::fs::hard_link(home.path(&file), home.path(&name)).unwrap())
        .assert_reason("changed");
    assert!([&file, &name, &a.log()].iter().all(|file| home.exists(file)));
}

/// All that DSH does to an image that it already has is to set its mode.
#[cfg(unix)]
#[test]
fn an_image_that_is_uploaded_again_stays() {
    for is_sweep in [false, true] {
        let (home, [a, _], image) = with_image();
        let upload = || {
            std::fs::set_permissions(home.path(&image), home.path(&image).metadata().unwrap().permissions())
                .unwrap()
        };
        if is_sweep {
            home.remove(&a.dir);
            home.snapshot().holding("an image").iter().for_each(|file| home.set_mtime(file, THEN));
            overtaken(&home, json!({"op": "sweep", "orphans": true}), upload)
                .assert_ok()
                .assert_kept(&image, &["unproven"]);
        } else {
            overtaken(&home, delete_a(), upload).assert_reason("changed");
        }
        assert!(home.exists(&image));
    }
}
