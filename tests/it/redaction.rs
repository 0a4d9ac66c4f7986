//! What counts on a redacted conversation's bytes, in each host: hashes, names, offsets, frames and indexes.

use crate::support::*;

const NOTE: &str = "root/workspace/memory/2026-01-01.md";

#[test]
fn openclaws_archive_keeps_its_hash_and_equals_its_file_and_no_node_is_marked_as_damaged() {
    let home = OpenClaw::sqlite();
    let chat = home.node_with("a", json!({"label": KEY}));
    let blob = zstd_frame(jsonl(&[chat.header(), message(KEY)]));
    let file = home.write(&chat.file(&format!(".jsonl.reset.{STAMP}.zst")), &blob);
    home.compressed_event(&chat, KEY);
    let database = home.agent_db();
    database.insert(json!([["session_transcript_archives", {
        "session_id": chat.id, "session_key": chat.key, "archive_blob": crate::support::blob(&blob), "archive_sha256": sha256(&blob),
    }]]));
    database.execute(
        "UPDATE session_nodes SET entry_valid = 1; DELETE FROM session_canonical_validation_pending",
    );

    home.redact(KEY);

    let now = home.read(&file);
    let row = format!("{}|{}", hex::encode(&now), sha256(&now));
    assert_eq!(database.query("SELECT archive_blob, archive_sha256 FROM session_transcript_archives"), [row]);
    assert_eq!(
        database.query("SELECT entry_valid, entry_json ->> 'label' FROM session_nodes"),
        [format!("1|{}", stars(KEY))]
    );
    assert_eq!(database.query("SELECT * FROM session_canonical_validation_pending"), NONE);
    assert!(
        sayings(&home.snapshot())
            .values()
            .flatten()
            .all(|it| memchr::memmem::find(it, KEY.as_bytes()).is_none())
    );
}

#[test]
fn openclaws_cold_archive_gets_its_new_name_hash_and_size() {
    let home = OpenClaw::sqlite();
    let chat = home.node("a");
    let event = json!({"kind": "event", "row": {"event_json": message(&format!("{KEY} {KEY}")).to_string()}});
    let bytes = zstd_frame(jsonl(&[json!({"kind": "header", "sessionId": chat.id}), event]));
    let path = |bytes: &[u8]| format!("root/agents/main/sessions/cold/{}.jsonl.zst", sha256(bytes));
    let row = |bytes: &[u8]| format!("{0}.jsonl.zst|{0}|{1}", sha256(bytes), bytes.len());
    home.write(&path(&bytes), &bytes);
    home.agent_db().insert(json!([["session_transcript_cold_archives", {
        "session_id": chat.id, "storage": "file", "archive_name": format!("{}.jsonl.zst", sha256(&bytes)),
        "archive_sha256": sha256(&bytes), "archive_bytes": bytes.len(),
    }]]));
    let before = home.snapshot();

    home.redact(KEY);

    let Diff { added, removed, .. } = before.changes();
    let now = home.read(&added[0]);
    assert_eq!(
        (added, removed, home.snapshot().holding(KEY)),
        (vec![path(&now)], vec![path(&bytes)], vec![])
    );
    let sql = "SELECT archive_name, archive_sha256, archive_bytes FROM session_transcript_cold_archives";
    assert_eq!(home.agent_db().query(sql), [row(&now)]);
}

#[test]
fn the_words_that_a_search_index_and_dreams_took_go_and_a_notes_hash_follows() {
    let (home, text) = (OpenClaw::sqlite(), "has Quinsy_7 and gout");
    let chat = home.node("a");
    home.index_memory(&chat.memory_path(), &format!("Ann {text}, sadly"));
    let note = |text: &str| format!("Ann {text}, sadly\nBob has gout\n");
    let themes =
        |word: &str| format!("- Theme: `{word}` kept\n- Theme: `gout` kept\n- Theme: `sadly` kept\n");
    home.write(NOTE, note(text));
    let report = home.write("root/workspace/memory/dreaming/rem/2026-01-01.md", themes("quinsy-7"));
    let recall = |text: &str, tags: [&str; 3]| json!({"value": {"conceptTags": tags, "snippet": format!("Ann {text}")}});
    let row = |plugin: &str, value: Value| json!(["plugin_state_entries", {"plugin_id": plugin, "value_json": value}]);
    home.state_db().insert(json!([
        row("memory-core", recall(text, ["ann", "quinsy-7", "gout"])),
        row("core:memory-artifact-provenance", json!({"fileHash": sha256(note(text))})),
    ]));

    home.redact(text);

    assert_eq!((home.read_text(NOTE), home.read_text(&report)), (note(&stars(text)), themes("********")));
    let rows =
        [json!({"fileHash": sha256(note(&stars(text)))}), recall(&stars(text), ["ann", "********", "****"])];
    assert_eq!(
        home.state_db().query("SELECT value_json FROM plugin_state_entries"),
        rows.map(|it| it.to_string())
    );
    assert_eq!(home.snapshot().holding("uinsy"), NONE);
    assert_eq!(home.agent_db().query("SELECT count(*) FROM memory_index_chunks_fts('sadly')"), ["1"]);
}

#[test]
fn a_word_that_only_the_search_index_still_has_goes() {
    let (home, word) = (OpenClaw::sqlite(), "z0a1b2c3d4e5f6g7h");
    home.index_memory(&home.node("a").memory_path(), &format!("KEY-{}", word.to_uppercase()));
    home.agent_db().execute("DELETE FROM memory_index_chunks; VACUUM");
    assert_eq!(home.snapshot().holding(word), [AGENT_DB]);

    assert_eq!(home.redact(&format!("KEY-{}", word.to_uppercase())).paths("edited"), [AGENT_DB]);

    assert_eq!(home.snapshot().holding(word), NONE);
}

#[test]
fn credentials_in_a_database_of_conversations_stay() {
    let home = OpenClaw::sqlite();
    home.compressed_event(&home.node("a"), KEY);
    home.agent_db().insert(json!([["auth_profile_store", {"store_json": {"text": KEY}}]]));
    home.state_db()
        .insert(json!([["plugin_state_entries", {"plugin_id": "a-plugin", "value_json": {"text": KEY}}]]));

    let reply = home.redact(KEY);

    assert_eq!(reply.field("edited", "table"), ["transcript_events"]);
    assert_eq!(reply.assert_kept(AGENT_DB, &["config"])["table"], "auth_profile_store");
    assert_eq!(reply.found(), [format!("{STATE_DB}#plugin_state_entries")]);
    assert_eq!(
        home.agent_db()
            .query("SELECT store_json ->> 'text' FROM auth_profile_store WHERE store_json LIKE '%text%'"),
        [KEY]
    );
    assert_eq!(
        home.state_db()
            .query("SELECT value_json ->> 'text' FROM plugin_state_entries WHERE plugin_id = 'a-plugin'"),
        [KEY]
    );
}

#[test]
fn a_codex_home_inside_openclaws_is_redacted_with_it() {
    let (home, codex) = (OpenClaw::sqlite(), Codex::new());
    codex.log(&codex.chat("a"), Codex::prompt(KEY));
    for (path, bytes) in codex.snapshot().files() {
        home.write(&path.replace("root/", "root/agents/main/agent/codex-home/"), bytes);
    }
    assert_eq!((home.redact(KEY).paths("kept"), home.snapshot().holding(KEY)), (vec![], vec![]));
}

/// As DSH stores an upload: under its hash, and again under that and its name.
#[cfg(unix)]
#[test]
fn codexs_links_to_its_program_and_its_daemons_socket_are_not_listed() {
    let home = Rich::full(Generation::Codex);
    home.fixture.say(&home.fixture.chat("a"), KEY, THEN);
    home.symlink("root/tmp/arg0-linux/codex-arg0CQgd2Z/apply_patch", &home.write("bin/codex", "program"));
    drop(std::os::unix::net::UnixListener::bind(home.path("s")).unwrap());
    home.symlink("root/app-server-daemon/daemon-updater.sock", "s");

    assert_ne!(home.find(KEY).paths("matches"), NONE);
    assert_eq!(home.redact(KEY).paths("kept"), NONE);
}

fn upload_paths(content: &str) -> [String; 2] {
    let hash = sha256(content);
    [format!("file-objects/{}/{hash}", &hash[..2]), format!("files/{}/{hash}/a.txt", &hash[..2])]
        .map(|it| format!("root/attachments/v1/{it}"))
}

fn sent(content: &str) -> Value {
    let id = format!("sha256:{}", sha256(content));
    event(
        "user/message",
        json!({"attachment": {"attachmentId": id}, "text": upload_paths(content)[1].replace('/', "\\")}),
    )
}

#[test]
fn dshs_upload_moves_to_its_new_hash_and_stays_while_an_open_conversation_names_it() {
    let home = Dsh::new();
    let [closed, open] = ["closed", "open"].map(|id| home.chat(id));
    [&closed, &open].into_iter().for_each(|session| home.log_events(session, &[sent(KEY)]));
    let (old, new) = (upload_paths(KEY).map(|path| home.write(&path, KEY)), upload_paths(&stars(KEY)));
    let names_new = |session: &Session| {
        sayings(&home.snapshot())[&session.log()]
            .first()
            .unwrap()
            .ends_with(jsonl(&[sent(&stars(KEY))]).as_bytes())
    };

    let lock = home.hold_lock(&open);
    assert_eq!(home.redact(KEY).paths("kept"), old);
    assert_eq!(
        (sorted(&home.snapshot().holding(KEY)), names_new(&closed), names_new(&open)),
        (old.to_vec(), true, false)
    );
    drop(lock);
    home.redact(KEY);

    assert_eq!((home.snapshot().holding(KEY), names_new(&open)), (vec![], true));
    assert_eq!(new.map(|path| home.read_text(&path)), [stars(KEY), stars(KEY)]);
    assert!(!home.exists(old[1].strip_suffix("/a.txt").unwrap()));
}

#[test]
fn dshs_header_stays_a_frame_of_its_own_and_a_torn_end_is_listed() {
    let home = Dsh::new();
    let session = home.chat("a");
    let (start, torn) = (home.read(&session.log()), zstd_frame(jsonl(&[user_message("later")])));
    home.log_events(&session, &[user_message(KEY)]);
    home.append(&session.log(), &torn[..torn.len() - 6]);

    home.redact(KEY).assert_kept(&session.log(), &["unreadable"]);

    let now = home.read(&session.log());
    assert!(now.starts_with(&start) && now.ends_with(&torn[..torn.len() - 6]));
    assert_eq!(home.snapshot().holding(&stars(KEY)), [session.log()]);
}

#[test]
fn claude_codes_paste_gets_its_new_name_and_its_snapshots_and_signed_reasoning_stay() {
    let home = ClaudeCode::new();
    let id = home.chat("a");
    let (paste, snapshot) = (home.paste(&id, KEY), home.write(&format!("root/file-history/{id}/a@v1"), KEY));
    let reply = |text: &str| {
        let blocks = json!([{"type": "thinking", "thinking": KEY, "signature": "EqQB"}, {"type": "text", "text": text}]);
        jsonl(&[json!({"type": "assistant", "sessionId": id, "message": {"content": blocks}})])
    };
    home.log(&id, reply(KEY));

    let kept = home.redact(KEY);

    kept.assert_kept(&snapshot, &["snapshot"]);
    assert_eq!(kept.assert_kept(&home.transcript(&id), &["signed"])["session"], id);
    assert!(home.read_text(&home.transcript(&id)).ends_with(&reply(&stars(KEY))));
    let hash = &sha256(stars(KEY))[..16];
    assert_eq!(
        (home.exists(&paste), home.read_text(&format!("root/paste-cache/{hash}.txt"))),
        (false, stars(KEY))
    );
    assert!(home.read_text(ClaudeCode::HISTORY).contains(hash));
}

#[test]
fn a_git_store_of_snapshots_is_listed_only_if_it_has_the_text() {
    let home = Opencode::new();
    home.chat("a");
    for (store, content) in [("with", KEY), ("without", "other")] {
        let mut object = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::best());
        std::io::Write::write_all(&mut object, format!("blob 9\0{}", content.repeat(9)).as_bytes()).unwrap();
        home.write(&format!("root/snapshot/{store}/objects/0a/1b"), object.finish().unwrap());
    }
    assert_eq!(home.redact(KEY).paths("kept"), ["root/snapshot/with"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_log_that_a_process_holds_open_is_not_replaced() {
    let home = Opencode::new();
    home.chat("a");
    let log = home.write("root/log/opencode.log", KEY);
    let file = std::fs::File::options().append(true).open(home.path(&log)).unwrap();
    let mut writer = std::process::Command::new("sleep").arg("600").stdout(file).spawn().unwrap();

    let reply = home.call(json!({"op": "redact", "text": KEY}));

    writer.kill().and_then(|()| writer.wait()).unwrap();
    reply.assert_kept(&log, &["active"]);
    assert_eq!(home.read_text(&log), KEY);
}

#[test]
fn a_key_that_only_a_deleted_row_had_is_among_the_secrets() {
    let home = Opencode::new();
    home.chat("a");
    home.db().execute(&format!("PRAGMA secure_delete = OFF; CREATE TABLE gone (text); INSERT INTO gone VALUES (' {KEY} '); DROP TABLE gone"));
    assert_eq!(home.snapshot().holding(KEY), [Opencode::DATABASE]);

    home.call(json!({"op": "redact", "secrets": true})).assert_ok();

    assert_eq!(home.snapshot().holding(KEY), NONE);
}
