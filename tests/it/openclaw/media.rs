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

/// A file that came over a channel in 2026.7, and its copy. The message names only the copy.
fn sent_over_a_channel(home: &OpenClaw, chat: &Chat, workspace: &str) -> String {
    let file = format!("scan---{}.pdf", name(chat, "scan"));
    home.write(&format!("root/media/inbound/{file}"), &chat.secret);
    let staging = format!("{workspace}/media/inbound/openclaw-staged-{}", name(chat, "staging"));
    let copy = home.write(&format!("{staging}/{file}"), &chat.secret);
    cite(home, chat, &copy);
    staging
}

fn tool_names(home: &OpenClaw, chat: &Chat, file: &str) {
    let line = json!({"type": "message", "message": {"role": "toolResult", "content": home.abs(file)}});
    home.append(&chat.transcript(), jsonl(&[line]));
}

#[test]
fn a_staged_copy_with_no_prefix_goes_with_its_original_and_what_the_agent_wrote_beside_it_stays() {
    let (home, b, _) = with_bystander(OpenClaw::new());
    let photo = |chat: &Chat| {
        let staging = sent_over_a_channel(&home, chat, "root/workspace");
        cite(&home, chat, &home.write(&format!("{staging}/IMG_1.jpg"), &chat.secret));
        staging
    };
    photo(&b);
    home.write("root/media/inbound/IMG_1.jpg", "the user's");
    let a = Chat::named("a");
    let output = format!("root/workspace/media/inbound/openclaw-staged-{}/summary.md", name(&a, "staging"));
    home.write(&output, "written for the user");
    let before = home.snapshot();
    photo(&home.chat("a"));
    tool_names(&home, &a, &output);
    home.delete(&a.key).assert_ok().assert_kept(&output, &["unproven"]);
    before.assert_restored();
}

#[test]
fn what_tools_saved_anywhere_in_media_goes_unless_a_survivor_names_it() {
    let (home, b, _) = with_bystander(OpenClaw::new());
    let save = |chat: &Chat| {
        let folders = ["browser/", "tool-image-generation/", "a-plugin/deep/", ""];
        let files = folders.map(|folder| format!("{folder}{}.png", name(chat, folder)));
        for file in files.into_iter().chain([format!("remote-cache/{}/IMG_1.jpg", name(chat, "slug"))]) {
            tool_names(&home, chat, &home.write(&format!("root/media/{file}"), &chat.secret));
        }
    };
    save(&b);
    let shared = format!("root/media/browser/{}.png", name(&b, "browser/"));
    let users = home.write("root/media/browser/logo.png", "the user's");
    home.mkdir(&format!("root/media/remote-cache/{}", name(&Chat::named("a"), "slug")));
    let before = home.snapshot();
    let a = home.chat("a");
    save(&a);
    [&shared, &users].into_iter().for_each(|file| tool_names(&home, &a, file));
    let reply = home.delete(&a.key);
    reply.assert_ok().assert_kept(&shared, &["shared"]);
    reply.assert_kept(&users, &["unproven"]);
    before.assert_restored();
}

#[test]
fn an_upload_whose_name_the_host_masked_goes_with_the_last_one_that_names_it() {
    let home = OpenClaw::new();
    let file = home.write("root/media/inbound/0b1c2d3e-1111-4222-9efc-89530aa28fdc.png", "pixels");
    let chats = [home.chat("a"), home.chat("c")];
    chats.iter().for_each(|chat| cite(&home, chat, &file.replace("fc-89530aa28fdc", "***")));
    home.delete(&chats[0].key).assert_ok().assert_kept(&file, &["shared"]);
    assert!(home.exists(&file));
    home.delete(&chats[1].key).assert_ok();
    assert!(!home.exists(&file));
}

#[test]
fn in_sqlite_what_a_subagent_was_given_goes() {
    let (home, b, _) = sqlite_with_bystander();
    let spawn = |name, parent: &Chat| {
        let child = home.subagent_node(name, parent);
        let folder = format!("root/attachments/subagents/main/{}", &sha256(&child.key)[..32]);
        home.write(&format!("{folder}/{}/brief.txt", uuid(name)), &parent.secret);
    };
    spawn("subagent:of-b", &b);
    let before = home.snapshot();
    let a = home.node("a");
    spawn("subagent:of-a", &a);
    home.delete(&a.key).assert_ok();
    before.assert_restored();
}

#[test]
fn each_agents_folder_in_a_shared_workspace_is_cleaned_or_listed() {
    for (base, key) in [("root/work", "a"), ("root/work", "agent:second:a"), ("work", "agent:second:a")] {
        let home = OpenClaw::new();
        let agents =
            json!({"defaults": {"workspace": home.abs(base)}, "list": [{"id": "main"}, {"id": "second"}]});
        home.write_json("root/openclaw.json", &json!({"agents": agents}));
        let a = home.chat(key);
        let workspace = format!("{base}/{}", a.agent());
        let staging = sent_over_a_channel(&home, &a, &workspace);
        let reply = home.delete(&a.key);
        assert_eq!(home.exists(&staging), base == "work");
        if base == "work" {
            reply.assert_ok().assert_kept(&workspace, &["outside"]);
        }
    }
}

#[cfg(feature = "cli")]
#[test]
fn a_profiles_workspace_and_the_environments_are_listed_until_they_are_granted() {
    for (root, workspace, variable) in
        [(".openclaw-job", ".openclaw/workspace-job", "UNUSED"), ("state", "desk", "OPENCLAW_WORKSPACE_DIR")]
    {
        for is_granted in [false, true] {
            let home = OpenClaw::new();
            let a = home.chat("a");
            let staging = sent_over_a_channel(&home, &a, workspace);
            home.rename("root", root);
            let extra = Vec::from_iter(is_granted.then(|| home.abs(workspace)));
            let request = json!({"sessions": [a.key], "root": home.abs(root), "extraRoots": extra});
            let reply =
                home.call_in_child(&home.request(request).to_string(), &[(variable, &home.abs(workspace))]);
            assert_eq!(reply.assert_ok().paths("kept").contains(&workspace.into()), !is_granted);
            assert_eq!(home.exists(&staging), !is_granted);
        }
    }
}
