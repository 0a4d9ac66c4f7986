//! The memory index, in its three layouts.

use super::*;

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
    let index =
        create_index(&home, "root/memory/main.sqlite", MEMORY_SCHEMA, ["files", "chunks", "embedding_cache"]);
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
    let index =
        create_index(&home, "root/memory/main.sqlite", MEMORY_SCHEMA, ["files", "chunks", "embedding_cache"]);
    let a = home.chat("a");
    let fork = home.fork("dashboard:f", &a);
    home.append(&home.trajectory(&fork)[0], jsonl(&[json!({"data": {"history": a.secret}})]));
    home.write(&fork.file(&format!(".jsonl.bak.{STAMP}")), home.read(&fork.transcript()));
    index(&format!("sessions/{}.jsonl", fork.id), &a.secret);

    let deleted = home.delete(&a.key);

    assert_eq!(deleted.assert_ok().paths("kept"), home.find(&a.secret).paths("matches"));
    assert_eq!(deleted.field("kept", "session"), [fork.key]);
}
