//! The memory index, in its three layouts.

use super::*;

const EARLY_TABLES: [&str; 3] = ["files", "chunks", "embedding_cache"];

/// The file generations have no triggers: the search table is the remover's job.
fn create_index(
    home: &OpenClaw,
    path: &str,
    schema: &str,
    [sources, chunks, cache]: [&str; 3],
) -> impl Fn(&str, &str) {
    let database = home.create_database(path, schema);
    move |path, text| {
        let chunk = json!({"id": sha256(path), "path": path, "source": "sessions", "text": text});
        database.insert(json!([
            [sources, {"path": path, "source": "sessions"}],
            [chunks, merged(chunk.clone(), json!({"hash": sha256(path)}))],
            [format!("{chunks}_fts"), chunk],
            [cache, {"hash": sha256(path)}],
        ]));
    }
}

#[track_caller]
fn assert_only_its_chunks_go(home: &OpenClaw, prefix: &str, index: impl Fn(&str, &str)) {
    let add = |name: &str, id: &str| {
        let chat = Chat::named(name).with_id(id);
        home.add(&chat, json!({}));
        // The last two were indexed, and their files are gone.
        for suffix in [".jsonl".into(), format!(".jsonl.reset.{STAMP}"), ".trajectory.jsonl".into()] {
            index(&format!("{prefix}{id}{suffix}"), &chat.secret);
        }
        chat
    };
    add("b", "a_12");
    add("c", "ax1");
    let bystanders = home.snapshot();
    let a = add("a", "a_1");
    home.delete(&a.key).assert_ok();
    bystanders.assert_restored();
    home.assert_nowhere(&a.secret);
}

#[test]
fn in_2026_4() {
    let home = OpenClaw::new();
    let index = create_index(&home, "root/memory/main.sqlite", MEMORY_SCHEMA, EARLY_TABLES);
    assert_only_its_chunks_go(&home, "sessions/", index);
}

#[test]
fn in_2026_7_beside_the_credentials() {
    let home = OpenClaw::with_state_db();
    let index = create_index(
        &home,
        AGENT_DB,
        AGENT_1_SCHEMA,
        ["memory_index_sources", "memory_index_chunks", "memory_embedding_cache"],
    );
    home.agent_db()
        .insert(json!([["auth_profile_store", {"store_key": "primary", "store_json": "a credential"}]]));
    assert_only_its_chunks_go(&home, "sessions/main/", index);
}

#[test]
fn in_2026_9_an_embedding_goes_only_when_no_chunk_uses_it() {
    let (home, b, only_b) = sqlite_with_bystander();
    let a = home.node("a");
    home.index_memory(&a.memory_path(), &a.secret);
    home.index_memory(&format!("{}.reset.{STAMP}", a.memory_path()), &b.secret);
    home.delete(&a.key).assert_ok();
    only_b.assert_restored();
    home.assert_nowhere(&a.secret);
}

#[test]
fn a_vector_is_erased_without_the_extension_that_stores_it() {
    let (home, b, _) = sqlite_with_bystander();
    let a = home.node("a");
    home.index_memory(&a.memory_path(), &a.secret);
    let database = home.agent_db();
    // sqlite-vec's own tables, with one block of eight slots. `b` has slot 0 and `a` has slot 1.
    let slots = |first: u64, second: u64| [first, second, 0, 0, 0, 0, 0, 0].map(u64::to_le_bytes).concat();
    database.insert(json!([
        ["memory_index_chunks_vec_chunks", {
            "chunk_id": 1, "size": 8, "validity": blob([0b11]), "rowids": blob(slots(1, 2)),
        }],
        ["memory_index_chunks_vec_vector_chunks00", {"rowid": 1, "vectors": blob(slots(!1, !2))}],
        ["memory_index_chunks_vec_rowids", {"id": sha256(b.memory_path()), "chunk_id": 1, "chunk_offset": 0}],
        ["memory_index_chunks_vec_rowids", {"id": sha256(a.memory_path()), "chunk_id": 1, "chunk_offset": 1}],
    ]));

    home.delete(&a.key).assert_ok();

    let read = |columns: &str, table: &str| {
        database.query(&format!("SELECT {columns} FROM memory_index_chunks_vec_{table}"))
    };
    assert_eq!(read("validity, rowids", "chunks"), [format!("01|{}", hex::encode(slots(1, 0)))]);
    assert_eq!(read("vectors", "vector_chunks00"), [hex::encode(slots(!1, 0))]);
    assert_eq!(read("id", "rowids"), [sha256(b.memory_path())]);
    home.assert_nowhere(&a.secret);
}

#[test]
fn every_place_that_holds_a_forks_copy_is_kept() {
    let home = OpenClaw::new();
    let index = create_index(&home, "root/memory/main.sqlite", MEMORY_SCHEMA, EARLY_TABLES);
    let a = home.chat("a");
    let fork = home.fork("dashboard:f", &a);
    home.append(&home.trajectory(&fork)[0], jsonl(&[json!({"data": {"history": a.secret}})]));
    home.write(&fork.file(&format!(".jsonl.bak.{STAMP}")), home.read(&fork.transcript()));
    index(&format!("sessions/{}.jsonl", fork.id), &a.secret);

    let deleted = home.delete(&a.key);

    assert_eq!(deleted.assert_ok().paths("kept"), home.find(&a.secret).paths("matches"));
    assert_eq!(deleted.field("kept", "session"), [fork.key]);
}

#[test]
fn an_agent_with_two_stores_loses_the_chunks_of_a_file_in_either() {
    let home = OpenClaw::new();
    home.write_json(
        "root/openclaw.json",
        &json!({"session": {"store": home.abs("root/chats/sessions.json")}}),
    );
    let index = create_index(&home, "root/memory/main.sqlite", MEMORY_SCHEMA, EARLY_TABLES);
    for dir in [SESSIONS, "root/chats"] {
        // After a reset, 2026.4 goes on in a file that is named for the earlier id.
        let add = |name: String| {
            let chat = Chat { dir: dir.into(), ..Chat::named(&name) };
            home.add(&chat, json!({"sessionId": uuid(&format!("{name} after a reset"))}));
            index(&format!("sessions/{}.jsonl", chat.id), &chat.secret);
            chat
        };
        add(format!("b{}", dir.len()));
        let only_b = home.snapshot();
        home.delete(&add(format!("a{}", dir.len())).key).assert_ok();
        only_b.assert_restored();
    }
}

#[test]
fn an_index_that_agents_share_loses_only_what_goes() {
    let (home, shared) = (OpenClaw::new(), "root/search/all.sqlite");
    let defaults = json!({"memorySearch": {"store": {"path": home.abs(shared)}}});
    home.write_json("root/openclaw.json", &json!({"agents": {"defaults": defaults}}));
    let index = create_index(&home, shared, MEMORY_SCHEMA, EARLY_TABLES);
    let add = |name: &str| {
        let chat = home.chat(name);
        index(&format!("sessions/{}.jsonl", chat.id), &chat.secret);
        chat
    };
    let (b, _) = (add("b"), add("agent:second:b"));
    let bystanders = home.snapshot();
    for name in ["a", "agent:second:a"] {
        home.delete(&add(name).key).assert_ok();
        home.sweep(true);
        bystanders.assert_restored();
    }
    // Both agents have a file of this name, so the rows may be either's.
    let twin = Chat::named("agent:second:twin").with_id(&b.id);
    home.add(&twin, json!({}));
    assert_eq!(home.delete(&twin.key).assert_ok().assert_kept(shared, &["shared"])["session"], b.key);
    bystanders.assert_restored();
}
