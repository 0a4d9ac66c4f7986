//! `find`.

use super::*;

#[test]
fn names_each_place_and_its_conversation_and_sees_nothing_after_a_delete() {
    let (home, ..) = with_bystander(OpenClaw::new());
    let a = home.chat("a");
    let [trajectory, _] = home.trajectory(&a);
    let archive =
        home.write(&a.file(&format!(".jsonl.deleted.{STAMP}.zst")), zstd_frame(a.secret.repeat(50)));

    let reply = home.find(&a.secret);
    assert_eq!(reply.paths("matches"), sorted(&[INDEX, &a.transcript(), &trajectory, &archive]));
    assert_eq!(reply.field("matches", "session"), [a.key.as_str()]);
    assert!(!reply.to_string().contains(&a.secret));

    home.delete(&a.key).assert_ok();
    assert_eq!(home.find(&a.secret).paths("matches"), NONE);
}

#[test]
fn looks_in_every_place_where_the_host_keeps_text() {
    let (home, b, _) = with_bystander(OpenClaw::new());
    let places = [
        "root/agents/work/sessions/orphan.jsonl",
        "root/agents/main/sessions/sessions.json.bak.1",
        "root/agents/main/session-sqlite-import-archive/x.jsonl.imported-1",
        "root/media/inbound/notes.txt",
        "root/workspace/memory/2026-01-01-0900.md",
        "root/workspace/DREAMS.md",
        "root/cron/runs/job.jsonl",
        "root/logs/raw-stream.jsonl",
        "tmp/openclaw/openclaw-2026-01-01.log",
        "tmp/openclaw/session-archive-read-cache/x.jsonl",
        &format!("traces/{}.jsonl", b.id),
    ];
    for place in places.into_iter().chain(["tmp/another-program.log", "traces/not-the-hosts.jsonl"]) {
        home.write(place, "{\"text\": \"a pasted key\"}\n");
    }
    home.pointer(&b, &home.abs(places[10]));
    assert_eq!(home.find("a pasted key").paths("matches"), sorted(&places));
}

#[test]
fn sees_text_that_json_escapes() {
    let home = OpenClaw::new();
    let a = home.chat("a");
    for (text, stored) in [
        ("say \"hi\"\n\tC:\\x", r#"say \"hi\"\n\tC:\\x"#),
        ("密码 🦀", "密码 🦀"),
        ("密码 🦀", r"\u5bc6\u7801 \ud83e\udd80"),
        ("密码 🦀", r"\u5BC6\u7801 \uD83E\uDD80"),
        ("a/b", r"a\/b"),
        // A tool's result is JSON inside a JSON string.
        ("say \"hi\"", r#"{\"text\": \"say \\\"hi\\\"\"}"#),
    ] {
        home.write(&a.transcript(), format!("{}\n{{\"content\": \"{stored}\"}}\n", a.header()));
        assert_eq!(home.find(text).paths("matches"), [a.transcript()], "{stored}");
    }
}

#[test]
fn the_text_is_exact_and_no_pattern() {
    let home = OpenClaw::new();
    let a = home.chat("a");
    home.append(&a.transcript(), jsonl(&[message("Price (in $): 1+1")]));
    assert_eq!(home.find("(in $): 1+").paths("matches"), [a.transcript()]);
    for text in ["price (in", "Pr.ce", "Pr%ce"] {
        assert_eq!(home.find(text).paths("matches"), NONE);
    }
}

#[test]
fn sees_text_that_spans_two_reads() {
    let home = OpenClaw::new();
    let a = home.chat("a");
    for power in 12..=20 {
        home.write(&a.transcript(), "x".repeat((1 << power) - 4) + "a pasted key");
        assert_eq!(home.find("a pasted key").paths("matches"), [a.transcript()], "at 2^{power}");
    }
}

#[test]
fn looks_in_rows_compressed_rows_and_free_pages() {
    let (home, b, _) = sqlite_with_bystander();
    let a = home.node("a");
    // Compression folds the second half into a reference to the first.
    let folded = "only compressed, only compressed, only compressed";
    home.compressed_event(&b, folded);
    assert_eq!(home.snapshot().holding(folded), NONE);
    home.agent_db().insert(
        json!([["session_progress_cards", {"session_key": a.key, "markdown": "erased row ".repeat(2000)}]]),
    );
    home.agent_db().execute("DELETE FROM session_progress_cards");

    let in_rows = home.find(&a.secret);
    assert_eq!(in_rows.field("matches", "session"), [a.key]);
    assert!(in_rows.field("matches", "table").contains(&"transcript_events".into()));
    assert_eq!(home.find(folded).field("matches", "session"), [b.key]);
    let in_bytes = home.find("erased row");
    assert_eq!(in_bytes.paths("matches"), [AGENT_DB]);
    assert_eq!(in_bytes.field("matches", "table"), NONE);
}

#[test]
fn a_place_that_cannot_be_read_is_reported() {
    let home = OpenClaw::new();
    let a = home.chat("a");
    let mut frame = zstd_frame(a.transcript_text());
    frame[20..40].fill(0xff);
    let archive = home.write(&a.file(&format!(".jsonl.deleted.{STAMP}.zst")), frame);
    home.write(INDEX, &home.read(INDEX)[..20]);
    let reply = home.call(json!({"op": "find", "text": a.secret}));
    assert!(reply.paths("matches").contains(&a.transcript()), "{:#}", reply.json);
    assert!(reply.paths("unreadable").contains(&archive));
}

#[test]
fn a_schema_that_we_cannot_edit_is_still_searched_or_reported() {
    let home = OpenClaw::sqlite();
    let a = home.node("a");
    home.agent_db().execute("PRAGMA user_version = 24");
    let reply = home.call(json!({"op": "find", "text": a.secret}));
    assert!([reply.paths("matches"), reply.paths("unreadable")].concat().contains(&AGENT_DB.into()));
}

#[test]
fn a_label_in_the_index_names_its_conversation() {
    let home = OpenClaw::new();
    home.chat("b");
    let a = home.chat_with("a", json!({"label": "door code 4711"}));
    assert_eq!(home.find("code 4711").field("matches", "session"), [a.key]);
}
