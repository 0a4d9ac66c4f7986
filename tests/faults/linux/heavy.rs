//! Inputs far larger than memory allows, each under a cap on memory and on processor time.

use std::fs::File;
use std::io::{Seek, SeekFrom, Write};

use super::{Case, Tally, child};
use crate::support::*;

const CAPS: [&str; 3] = ["prlimit", "--data=268435456", "--cpu=120"];
/// A refusal has to be quick.
const REFUSAL_CAPS: [&str; 3] = ["prlimit", "--data=268435456", "--cpu=10"];
/// Four million names are read before they are counted.
const REQUEST_CAPS: [&str; 3] = ["prlimit", "--data=402653184", "--cpu=20"];
const TRANSCRIPT_BYTES: u64 = 12 << 30;

pub fn cases() -> Vec<Case> {
    let cases: [(&str, fn()); 9] = [
        ("12 GB transcript of OpenClaw", huge_transcript),
        ("12 GB log of DSH", huge_log),
        ("zstd bombs", zstd_bombs),
        ("stores too large to read", huge_stores),
        ("index of ten times the usual size", large_index),
        ("database larger than memory", huge_database),
        ("requests past the limits", huge_requests),
        ("largest batch", largest_batch),
        ("chain of sub-agents", long_chain),
    ];
    let case = |(name, trial): (&'static str, fn())| -> Case {
        let run = move || {
            let mut tally = Tally::new("huge inputs, under a cap on memory");
            tally.run(name, trial);
            vec![tally]
        };
        (format!("heavy: {name}"), Box::new(run))
    };
    cases.map(case).into()
}

/// Adds a hole, which takes no room and reads as one line of zeros, and `end` after it.
fn grow(home: &Home, file: &str, bytes: u64, end: &str) {
    let mut file = File::options().write(true).open(home.path(file)).unwrap();
    file.seek(SeekFrom::Start(bytes)).unwrap();
    file.write_all(end.as_bytes()).unwrap();
}

fn huge_transcript() {
    let home = OpenClaw::new();
    home.chat("b");
    let only_b = home.snapshot();
    let (a, upload) = (home.chat("a"), format!("inbound/{}.png", uuid("upload")));
    home.write(&format!("root/media/{upload}"), &a.secret);
    home.write(&a.transcript(), "");
    // The upload goes only if the whole line is read.
    grow(&home, &a.transcript(), TRANSCRIPT_BYTES, &format!(" media://{upload} "));

    child::call(&home, &CAPS, json!({"op": "list"})).session(&a.key);
    let found = child::call(&home, &CAPS, json!({"op": "find", "text": upload}));
    assert!(found.paths("matches").contains(&a.transcript()));
    let reply = child::call(&home, &CAPS, json!({"sessions": [a.key]}));
    assert!(reply.assert_ok()["bytes"].as_u64().unwrap() > TRANSCRIPT_BYTES && !home.exists(&a.transcript()));
    only_b.assert_restored();
}

fn huge_log() {
    let home = Dsh::new();
    home.chat("b");
    let only_b = home.snapshot();
    let a = home.chat("a");
    home.remove(&a.log());
    let log = home.write(&format!("{}/session.v4.jsonl", a.dir), a.plain_log());
    let output =
        home.write("tmp/dsh-subprocess-Ab12Cd/dsh-subprocess-53-1-0a1b2c3d4e5f-stdout.log", &a.secret);
    grow(&home, &log, TRANSCRIPT_BYTES, &format!(" {} ", home.abs(&output)));

    child::call(&home, &CAPS, json!({"op": "list"})).session(&a.id);
    child::call(&home, &CAPS, json!({"sessions": [a.id]})).assert_ok();
    assert!(!home.exists(&log));
    only_b.assert_restored();
}

/// About 1 MB, which decompresses to 32 GB.
fn bomb() -> Vec<u8> {
    zstd_frame(vec![b'x'; 16 << 20]).repeat(2048)
}

fn zstd_bombs() {
    let assert_copes = |home: &Home, session: &str, bomb: &str| {
        child::call(home, &CAPS, json!({"op": "list"})).session(session);
        let found = child::call(home, &CAPS, json!({"op": "find", "text": "absent"}));
        assert_eq!(found.paths("unreadable"), [bomb]);
        child::call(home, &CAPS, json!({"sessions": [session]})).assert_ok();
        assert!(!home.exists(bomb));
    };
    let home = Dsh::new();
    let a = home.chat("a");
    home.append(&a.log(), bomb());
    assert_copes(&home, &a.id, &a.log());

    let home = OpenClaw::new();
    let a = home.chat("a");
    home.write(&format!("root/media/inbound/{}.png", uuid("upload")), "makes the delete read its archives");
    assert_copes(&home, &a.key, &home.write(&a.file(&format!(".jsonl.reset.{STAMP}.zst")), bomb()));
}

fn huge_stores() {
    // The smaller is within the limit, and only too large for the cap.
    for (bytes, cause) in [(3 << 30, "limit of 2147483648 bytes"), (1 << 30, ".json")] {
        for (generation, store) in [(Generation::OpenClawEarly, INDEX), (Generation::Dsh, WORKSPACE)] {
            let home = Rich::full(generation);
            let a = home.family("a");
            grow(&home, store, bytes, " ");
            let reply = child::call(&home, &REFUSAL_CAPS, home.delete_request(&[&a]));
            assert!(reply.assert_reason("unreadable-store").message().contains(cause), "{}", reply.message());
        }
    }
}

fn large_index() {
    let home = OpenClaw::new();
    let a = home.chat("a");
    let entry =
        |n| (format!("agent:main:{n}"), json!({"sessionId": format!("id-{n}"), "notes": "n".repeat(42_000)}));
    let others: Value = (0..2700).map(entry).collect();
    home.write_json(INDEX, &merged(others.clone(), home.read_json(INDEX)));

    child::call(&home, &["prlimit", "--data=67108864", "--cpu=60"], json!({"sessions": [a.key]})).assert_ok();

    assert!(home.read_json(INDEX) == others && !home.exists(&a.transcript()));
}

fn huge_database() {
    let home = OpenClaw::sqlite();
    let (a, b) = (home.node("a"), home.node("b"));
    home.agent_db().execute(
        "CREATE TABLE ballast AS WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 300)
         SELECT zeroblob(1 << 20) FROM n",
    );

    let reply =
        child::call(&home, &["prlimit", "--data=67108864", "--cpu=120"], json!({"sessions": [a.key]}));

    assert_eq!(reply.assert_ok().paths("kept"), NONE);
    assert_eq!(home.agent_db().query("SELECT session_key FROM session_nodes"), [b.key]);
    assert_eq!(memchr::memmem::find(&home.read(AGENT_DB), a.secret.as_bytes()), None);
}

fn huge_requests() {
    let home = Dsh::new();
    home.chat("a");
    let before = home.snapshot();
    for sessions in [
        format!("[\"{}\"]", "a".repeat(17 << 20)),
        format!("[{}\"a\"]", "\"a\",".repeat(4_000_000)),
        format!("[{}0]", "0,".repeat(8_000_000)),
        format!("[{}0]", "{\"\":0},".repeat(2_000_000)),
        "[".repeat(15 << 20),
    ] {
        let request = home.request(json!({"sessions": "here"})).to_string().replace("\"here\"", &sessions);
        child::reply(&home, &child::run(&home, &REQUEST_CAPS, &request)).assert_reason("invalid-request");
    }
    before.assert_unchanged();
}

fn largest_batch() {
    let (openclaw, dsh) = (OpenClaw::new(), Dsh::new());
    for (home, session) in [(&*openclaw, openclaw.chat("a").key), (&*dsh, dsh.chat("a").id)] {
        let sessions: Vec<_> =
            (1..100_000).map(|n| format!("{session}{n}")).chain([session.clone()]).collect();
        let reply = child::call(home, &CAPS, json!({"sessions": sessions}));
        assert_eq!(reply.outcomes().split_last(), Some((&"ok", &["unknown"; 99_999][..])));
        home.assert_nowhere(&secret(&session));
    }
}

fn long_chain() {
    const LENGTH: usize = 20_000;
    let home = OpenClaw::new();
    let key = |n: usize| format!("agent:main:subagent:{}", n % LENGTH);
    let entry = |n| (key(n), json!({"sessionId": format!("id-{n}"), "spawnedBy": key(n + 1)}));
    home.write_json(INDEX, &(0..LENGTH).map(entry).collect());
    let listed = child::call(&home, &CAPS, json!({"op": "list"}));
    assert_eq!(listed.items("sessions").len(), LENGTH);
    child::call(&home, &CAPS, json!({"sessions": [key(0)]})).assert_ok();
    assert_eq!(home.keys(INDEX), NONE);
}
