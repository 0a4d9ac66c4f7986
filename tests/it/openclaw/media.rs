//! Uploads, reply images and ClawX's attachments.

use super::*;

fn name(chat: &Chat, what: &str) -> String {
    uuid(&format!("{what} of {}", chat.key))
}

fn cite(home: &OpenClaw, chat: &Chat, file: &str) {
    let line = json!({"type": "message", "message": {"role": "user", "MediaPaths": [home.abs(file)]}});
    home.append(&chat.transcript(), jsonl(&[line]));
}

fn upload(home: &OpenClaw, chat: &Chat) -> String {
    let file = home.write(&format!("root/media/inbound/{}.png", name(chat, "image")), &chat.secret);
    cite(home, chat, &file);
    file
}

fn add_every_kind(home: &OpenClaw, chat: &Chat) {
    let media = |path: String| home.write(&format!("root/media/{path}"), &chat.secret);
    upload(home, chat);

    let notes = format!("inbound/笔记---{}.txt", name(chat, "notes"));
    media(notes.clone());
    home.append(
        &chat.transcript(),
        jsonl(&[message(&format!("[media attached: media://{notes} (text/plain)]\n"))]),
    );

    let staged_in_may = media(format!("outbound/{}.pdf", name(chat, "old")));
    let line = message(&format!("[media attached: {} (application/pdf)]", home.abs(&staged_in_may)));
    home.append(&chat.transcript(), jsonl(&[line]));

    let original = media(format!("outgoing/originals/{}.png", name(chat, "original")));
    let alt = format!("chart---{}.png", name(chat, "copy"));
    media(format!("outbound/{alt}"));
    let record = json!({"sessionKey": chat.key, "alt": alt, "original": {"path": home.abs(&original)}});
    home.write_json(&format!("root/media/outgoing/records/{}.json", name(chat, "record")), &record);

    let staged =
        media(format!("outbound/clawx-staging/clawx-42-{}/{}.png", uuid("run"), name(chat, "staged")));
    let update = json!({"content": {"type": "image", "uri": home.abs(&staged)}});
    home.state_db().insert(json!([
        ["acp_replay_sessions", {"session_id": chat.key, "session_key": chat.key}],
        ["acp_replay_events", {"session_id": chat.key, "session_key": chat.key, "update_json": update}],
    ]));
}

#[test]
fn every_kind_goes_with_its_conversation() {
    let (home, b, _) = with_bystander(OpenClaw::with_state_db());
    add_every_kind(&home, &b);
    home.write(&format!("root/media/inbound/{}.png", uuid("named nowhere")), "an image");
    let only_b = home.snapshot();
    let a = home.chat("a");
    add_every_kind(&home, &a);
    home.delete(&a.key).assert_ok();
    only_b.assert_restored();
}

#[test]
fn an_upload_that_only_an_archive_names_goes() {
    let (home, _, only_b) = with_bystander(OpenClaw::new());
    let a = home.chat("a");
    upload(&home, &a);
    home.rename(&a.transcript(), &a.file(&format!(".jsonl.reset.{STAMP}")));
    home.delete(&a.key).assert_ok();
    only_b.assert_restored();
}

#[test]
fn an_upload_that_a_survivor_names_goes_with_the_last_one() {
    for survivor in ["c", "agent:work:c"] {
        let home = OpenClaw::new();
        let (a, c) = (home.chat("a"), home.chat(survivor));
        let file = upload(&home, &a);
        cite(&home, &c, &file);
        home.delete(&a.key).assert_ok().assert_kept(&file, &["shared"]);
        assert!(home.exists(&file));
        home.delete(&c.key).assert_ok();
        assert!(!home.exists(&file));
    }
}

#[test]
fn a_file_of_the_users_stays_however_a_message_names_it() {
    let (home, ..) = with_bystander(OpenClaw::new());
    let files = ["pictures/cat.png", "root/workspace/chart.png"].map(|path| home.write(path, "the user's"));
    home.mkdir("root/media/inbound");
    home.write(&format!("root/media/inbound/{}.png", uuid("another")), "another upload");
    let before = home.snapshot();
    let a = home.chat("a");
    for file in files
        .iter()
        .map(String::as_str)
        .chain(["root/media/inbound", "root/media/inbound/../../openclaw.json"])
    {
        cite(&home, &a, file);
    }
    home.append(&a.transcript(), jsonl(&[message("media://inbound/../../openclaw.json media://inbound/")]));
    let record =
        json!({"sessionKey": a.key, "alt": "../../openclaw.json", "original": {"path": home.abs(&files[1])}});
    home.write_json(&format!("root/media/outgoing/records/{}.json", uuid("record")), &record);
    home.delete(&a.key).assert_ok();
    before.assert_restored();
}

/// An upload of 2026.9.6 and its copy in the workspace, named only in a compressed event.
fn staged_upload(home: &OpenClaw, chat: &Chat) -> [String; 2] {
    let file = format!("notes---{}.txt", name(chat, "notes"));
    home.compressed_event(chat, &format!("media://inbound/{file}"));
    let staging = format!("root/workspace/media/inbound/openclaw-staged-{}", name(chat, "staging"));
    [format!("root/media/inbound/{file}"), format!("{staging}/input-{file}")]
        .map(|path| home.write(&path, &chat.secret))
}

#[test]
fn in_sqlite_an_upload_goes_with_its_staged_copy_even_after_the_hosts_delete() {
    for deleted_by_host in [false, true] {
        let (home, b, _) = sqlite_with_bystander();
        staged_upload(&home, &b);
        let only_b = home.snapshot();
        let a = home.node("a");
        let [file, _] = staged_upload(&home, &a);
        if deleted_by_host {
            let archive = zstd_frame(jsonl(&[a.header(), message(&file.replace("root/media/", "media://"))]));
            home.write(&home.host_delete_node(&a), &archive);
            home.agent_db()
                .open()
                .execute("UPDATE session_transcript_archives SET archive_blob = ?", [archive])
                .unwrap();
        }
        home.delete(&a.key).assert_ok();
        only_b.assert_restored();
    }
}

#[test]
fn in_sqlite_an_upload_that_a_survivors_compressed_event_names_is_kept() {
    let (home, b, _) = sqlite_with_bystander();
    let a = home.node("a");
    let files = staged_upload(&home, &a);
    home.compressed_event(&b, &files[0].replace("root/media/", "media://"));
    let reply = home.delete(&a.key);
    files.iter().for_each(|file| _ = reply.assert_ok().assert_kept(file, &["shared"]));
    assert!(files.iter().all(|file| home.exists(file)));
}

#[test]
fn a_file_that_someone_else_put_among_the_media_is_kept() {
    let (home, ..) = with_bystander(OpenClaw::new());
    let files = ["outbound/report.pdf", "inbound/brand/logo.png"]
        .map(|path| home.write(&format!("root/media/{path}"), "the user's"));
    let before = home.snapshot();
    let a = home.chat("a");
    files.iter().for_each(|file| cite(&home, &a, file));
    let reply = home.delete(&a.key);
    before.assert_restored();
    files.iter().for_each(|file| _ = reply.assert_ok().assert_kept(file, &["unproven"]));
}

#[test]
fn a_staged_copy_goes_after_its_upload_expired() {
    let (home, b, _) = sqlite_with_bystander();
    home.remove(&staged_upload(&home, &b)[0]);
    let only_b = home.snapshot();
    let a = home.node("a");
    home.remove(&staged_upload(&home, &a)[0]);
    home.delete(&a.key).assert_ok();
    only_b.assert_restored();
}

#[cfg(unix)]
#[test]
fn in_sqlite_media_behind_a_link_are_kept() {
    let (home, ..) = sqlite_with_bystander();
    let a = home.node("a");
    let [file, _] = staged_upload(&home, &a);
    home.symlink("root/media", &home.rename("root/media", "elsewhere"));
    home.delete(&a.key).assert_ok().assert_kept(&file, &["outside"]);
}
