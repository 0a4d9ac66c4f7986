//! The stated limits, each from both sides. `tests/faults` tries them again under a cap on memory.

use crate::support::*;

const REQUEST_BYTES: usize = 16 << 20;
const BATCH: usize = 100_000;
const NAME_BYTES: usize = 16 << 10;
const DEPTH: usize = 128;

#[track_caller]
fn assert_past_limit(home: &Home, fields: Value, reason: &str, limit: usize) {
    let reply = home.assert_refuses(fields, reason);
    assert!(
        reply.message().contains(&limit.to_string()) && reply.message().len() < 1000,
        "{}",
        reply.message()
    );
}

#[test]
fn the_size_of_a_request() {
    let home = Dsh::new();
    let a = home.chat("a");
    let request = home.request(json!({"sessions": ["a"]})).to_string();
    let padded = |size: usize| {
        Reply::new(&session_delete::call(request.clone() + &" ".repeat(size - request.len())), &home.dir)
    };
    assert!(padded(REQUEST_BYTES + 1).assert_reason("invalid-request").message().contains("16777216"));
    assert!(home.exists(&a.log()));
    padded(REQUEST_BYTES).assert_ok();
}

#[test]
fn the_size_of_a_batch() {
    let home = Dsh::new();
    home.chat("a");
    assert_past_limit(&home, json!({"sessions": vec!["a"; BATCH + 1]}), "invalid-request", BATCH);
}

#[test]
fn the_length_of_a_name_and_of_the_text_to_find() {
    let home = OpenClaw::new();
    let key = |length: usize| format!("agent:main:{}", "k".repeat(length - "agent:main:".len()));
    let a = home.chat(&key(NAME_BYTES));
    assert_past_limit(
        &home,
        json!({"sessions": [a.key, key(NAME_BYTES + 1)]}),
        "invalid-request",
        NAME_BYTES,
    );
    assert_past_limit(
        &home,
        json!({"op": "find", "text": key(NAME_BYTES + 1)}),
        "invalid-request",
        NAME_BYTES,
    );
    assert_eq!(home.find(&a.key).paths("matches"), [INDEX]);
    home.delete(&a.key).assert_ok();
    home.assert_nowhere(&a.secret);
}

#[test]
fn the_nesting_of_a_request() {
    let home = Dsh::new();
    let request =
        home.request(json!({"sessions": "here"})).to_string().replace("\"here\"", &"[".repeat(1 << 20));
    Reply::new(&session_delete::call(request), &home.dir).assert_reason("invalid-request");
}

#[test]
fn the_nesting_of_a_config() {
    let home = OpenClaw::new();
    let a = home.chat("a");
    let nested = |depth: usize| format!("{}1{}", "{a:".repeat(depth), "}".repeat(depth));
    for depth in [DEPTH + 1, 100_000] {
        home.write("root/openclaw.json", nested(depth));
        assert_past_limit(&home, json!({"sessions": [a.key]}), "unreadable-store", DEPTH);
    }
    home.write("root/openclaw.json", nested(DEPTH));
    home.delete(&a.key).assert_ok();
}

#[test]
fn a_store_may_nest_to_any_depth() {
    let nested = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    let home = OpenClaw::new();
    let (a, _) = (home.chat("a"), home.chat_with("b", json!({"deep": "here"})));
    home.write(INDEX, home.read_text(INDEX).replace("\"here\"", &nested));
    home.delete(&a.key).assert_ok();
    assert!(home.read_text(INDEX).contains(&nested));

    let home = Dsh::new();
    let a = home.chat("a");
    home.write(&a.checkpoint(), format!(r#"{{"record": {{"rows": {{"subagentCatalog": {nested}}}}}}}"#));
    home.delete("a").assert_ok();
    assert!(!home.exists(&a.checkpoint()));
}

#[cfg(unix)]
#[test]
fn the_nesting_of_folders() {
    let home = Dsh::new();
    for (id, depth) in [("fits", DEPTH), ("too-deep", DEPTH + 1)] {
        home.write(&format!("{}/{}file", home.chat(id).dir, "d/".repeat(depth)), "text");
    }
    home.delete("fits").assert_ok();
    assert!(home.delete("too-deep").assert_reason("partial").message().contains("128"));
    home.list(json!({})).session("too-deep");
}

/// Only here is a file of that size sure to take no room.
#[cfg(unix)]
#[test]
fn the_size_of_an_index_and_of_a_config() {
    for (file, limit) in [(INDEX, 2_u64 << 30), ("root/openclaw.json", 32 << 20)] {
        let home = OpenClaw::new();
        let a = home.chat("a");
        std::fs::File::options().write(true).open(home.path(file)).unwrap().set_len(limit + 1).unwrap();
        let reply = home.delete(&a.key);
        assert!(reply.assert_reason("unreadable-store").message().contains(&limit.to_string()));
        assert!(home.exists(&a.transcript()));
    }
}
