//! Places that we know, which an `ok` must never pass over.

use super::attachments::{UPLOADS, attach_file, attach_image};
use super::temp::add_both;
use super::*;

const PATCH: &str = "root/cordis.patch.yml";
const SEARCH: &str = "root/search/sessions.db";
const RECORD: &str = "root/.session-delete/intent.json";

fn row(id: &str, key: &str, value: &str) -> String {
    format!("- id: {id}\n  config:\n    {key}: {value}\n")
}

fn quoted_path(home: &Dsh, relative: &str) -> String {
    format!("'{}'", home.abs(relative))
}

/// Installs a bundle with this patch into `folder`, and lists it in the web profile.
fn install_bundle(home: &Dsh, folder: &str, patch: &str) {
    home.write("root/profiles/web/cordis.yml", "[]");
    let bundles = ["@deepseek-ai/dsh-base", "mover"];
    home.write_json("root/profiles/web/package.json", &json!({"dsh": {"profile": {"bundles": bundles}}}));
    home.write_json(&format!("{folder}/package.json"), &json!({"dsh": {"bundle": {"patch": "./move.yml"}}}));
    home.write(&format!("{folder}/move.yml"), patch);
}

/// A home with `a` and `b`, each with an image, a file, a spill and search rows, and every store under `to`.
/// Gives the patch that says so, in which `spell` writes each path.
fn moved_home(to: &str, spell: impl Fn(&Dsh, &str) -> String) -> (Dsh, [Session; 2], String) {
    let home = Dsh::new();
    let database = home.create_database(SEARCH, SEARCH_SCHEMA);
    let sessions = ["a", "b"].map(|id| {
        let session = home.chat(id);
        search::index(&database, &session);
        attach_image(&home, &session, &session.secret);
        attach_file(&home, &session, &format!("{} in a file", session.secret));
        home.write(&format!("{to}/spills/session-{}/0a1b-bash.txt", &sha256(id)[..12]), &session.secret);
        session
    });
    for name in ["sessions", "storages", "search"] {
        home.rename(&format!("root/{name}"), &format!("{to}/{name}"));
    }
    for name in ["attachments", "cache"] {
        home.rename(&format!("root/{name}"), &format!("{to}/blobs/{name}"));
    }
    let rows = [
        ("session-persistence-jsonl", "root", "sessions"),
        ("storage-json", "root", "storages"),
        ("attachment-local", "dshHome", "blobs"),
        ("spill-local", "root", "spills"),
        ("session-query-sqlite", "path", "search/sessions.db"),
    ];
    let patch = rows.map(|(id, key, name)| row(id, key, &spell(&home, name))).concat();
    (home, sessions, patch)
}

#[track_caller]
fn assert_cleans_all(home: &Dsh, [a, b]: &[Session; 2], extra_roots: &[String]) {
    let call = |fields| home.call(merged(fields, json!({"extraRoots": extra_roots})));
    let of_b = sorted(&home.snapshot().holding(&b.secret));
    let found = call(json!({"op": "find", "text": a.secret}));
    assert_eq!(found.paths("matches"), sorted(&home.snapshot().holding(&a.secret)));
    assert_eq!(found.paths("unreadable"), NONE);
    assert_eq!(call(json!({"op": "list"})).session("a")["title"], a.title());

    let reply = call(json!({"sessions": ["a"], "unsharedAttachments": true}));

    assert_eq!(reply.assert_ok().paths("kept"), NONE);
    assert!(!reply.warns("store-moved"));
    home.assert_nowhere(&a.secret);
    call(json!({"op": "sweep", "orphans": true})).assert_ok();
    assert_eq!(sorted(&home.snapshot().holding(&b.secret)), of_b);
}

fn moved_within_the_root() -> (Dsh, [Session; 2], String) {
    moved_home("root/data/v1", |_, name| format!("!!js dshHomePath('data', \"v1/{name}\")"))
}

#[test]
fn stores_that_a_patch_moves_within_the_root_are_cleaned() {
    let writers: [fn(&Dsh, &str); 4] = [
        |home, patch| drop(home.write(PATCH, patch)),
        |home, patch| drop(home.write(PATCH, format!("\u{feff}{}", patch.replace('\n', "\r\n")))),
        |home, patch| drop(home.write("root/profiles/web/cordis.patch.yml", patch)),
        |home, patch| install_bundle(home, "root/profiles/web/node_modules/mover", patch),
    ];
    for write in writers {
        let (home, sessions, patch) = moved_within_the_root();
        write(&home, &patch);
        assert_cleans_all(&home, &sessions, &[]);
    }
}

#[cfg(unix)]
#[test]
fn a_bundle_that_is_installed_as_a_link_is_read() {
    let (home, sessions, patch) = moved_within_the_root();
    install_bundle(&home, "checkout", &patch);
    home.symlink("root/profiles/web/node_modules/mover", "checkout");
    assert_cleans_all(&home, &sessions, &[]);
}

#[test]
fn stores_that_a_patch_moves_elsewhere_are_listed_until_their_folder_is_named() {
    let (home, sessions, patch) =
        moved_home("disk #2/dsh", |home, name| quoted_path(home, &format!("disk #2/dsh/{name}")));
    home.write(PATCH, patch);
    let disk = Snapshot::of(&home.path("disk #2"));
    let c = Session::named("c");
    home.write(&c.log(), c.compressed_log());

    let reply = home.delete("c");

    assert!(reply.assert_ok().warns("store-moved"));
    for name in ["sessions", "storages", "blobs", "spills", "search/sessions.db"] {
        reply.assert_kept(&format!("disk #2/dsh/{name}"), &["outside"]);
    }
    disk.assert_unchanged();
    assert_cleans_all(&home, &sessions, &[home.abs("disk #2")]);
}

#[test]
fn every_way_to_write_a_row_is_understood() {
    for patch in [
        "[{id: storage-json, config: {root: !!js \"dshHomePath('kept')\"}}]",
        "- config:\n    root: !!js >-\n      dshHomePath('kept')\n  id: storage-json\n",
        "- insert:\n  - id: mine\n    name: '@deepseek-ai/dsh-storage-json'\n- id: mine\n  config:\n    root: !!js dshHomePath('kept')\n",
        "- id: other\n  config: &shared\n    root: !!js dshHomePath('kept')\n- id: storage-json\n  config: *shared\n",
    ] {
        let home = Dsh::new();
        let a = home.chat("a");
        home.rename("root/storages", "root/kept");
        home.write(PATCH, patch);
        assert_eq!(home.delete("a").assert_ok().paths("kept"), NONE, "{patch}");
        home.assert_nowhere(&a.secret);
    }
}

#[test]
fn a_script_that_we_cannot_run_is_listed_until_its_folder_is_named() {
    for patch in
        [row("storage-json", "root", "!!js process.env.STORES"), row("storage-json", "root", "stores")]
    {
        let home = Dsh::new();
        let a = home.chat("a");
        home.rename("root/storages", "stores");
        home.write(PATCH, patch);
        let reply = home.delete("a");
        reply.assert_ok().assert_kept(PATCH, &["outside"]);
        assert!(reply.warns("store-moved"));

        let named = home.call(json!({"sessions": ["a"], "extraRoots": [home.abs("stores")]}));
        assert_eq!(named.assert_ok().paths("kept"), NONE);
        home.assert_nowhere(&a.secret);
    }
}

#[test]
fn a_patch_that_cannot_be_parsed_or_found_is_said_and_may_hide_logs() {
    let manifest = "root/profiles/web/package.json";
    for (file, content) in [
        (PATCH, "- id: storage-json\n  config: {root: [\n"),
        (PATCH, &"- ".repeat(100_000)),
        (manifest, "{\"dsh\":"),
        (manifest, r#"{"dsh": {"profile": {"bundles": ["not-installed"]}}}"#),
    ] {
        let home = Dsh::new();
        let image = attach_image(&home, &home.chat("a"), "an image");
        home.set_mtime(&image, THEN);
        home.write(file, content);
        for request in [json!({"op": "list"}), json!({"op": "find", "text": "absent"})] {
            assert_eq!(home.call(request).paths("unreadable"), [file]);
        }
        let reply = home.call(json!({"sessions": ["a"], "unsharedAttachments": true}));
        reply.assert_ok().assert_kept(file, &["unreadable"]);
        home.assert_refuses(json!({"op": "sweep", "orphans": true}), "unreadable-store");
        assert!(home.exists(&image));
    }
}

/// As a delete of `a` leaves it that is killed once its search rows are committed.
fn killed_before_compacting(path: &str) -> (Dsh, Session) {
    let (home, b, _) = with_bystander();
    let (a, database) = (home.chat("a"), home.create_database(path, SEARCH_SCHEMA));
    search::index(&database, &a);
    search::index(&database, &b);
    database.execute(
        "DELETE FROM persisted_docs WHERE session_id = 'a'; DELETE FROM persisted_sessions WHERE id = 'a'",
    );
    home.remove(&a.checkpoint());
    home.write(RECORD, r#"{"version":1,"jobs":[{"session":"a","members":[{"key":"a","ids":["a"]}]}]}"#);
    assert!(home.snapshot().holding(tail(&a.secret)).contains(&path));
    (home, a)
}

#[test]
fn a_sweep_that_drops_an_intent_does_not_drop_its_compaction() {
    let (home, a) = killed_before_compacting(SEARCH);
    home.sweep(false);
    assert!(home.exists(&a.log()));
    home.delete("a").assert_ok();
    home.assert_nowhere(&a.secret);
    assert!(!home.exists(RECORD));
}

#[test]
fn nor_does_a_sweep_that_cannot_reach_the_database() {
    let (home, a) = killed_before_compacting("vault/search.db");
    home.write(PATCH, row("session-query-sqlite", "path", &quoted_path(&home, "vault/search.db")));
    home.sweep(false).assert_kept("vault/search.db", &["outside"]);
    home.call(json!({"sessions": ["a"], "extraRoots": [home.abs("vault")]})).assert_ok();
    home.assert_nowhere(&a.secret);
    assert!(!home.exists(RECORD));
}

#[test]
fn a_search_database_that_is_cut_short_is_listed() {
    for missing in [1, 4096] {
        let (home, ..) = with_bystander();
        search::index(&home.create_database(SEARCH, SEARCH_SCHEMA), &home.chat("a"));
        let mut bytes = home.read(SEARCH);
        bytes.truncate(bytes.len() - missing);
        home.write(SEARCH, &bytes);

        assert_eq!(home.call(json!({"op": "find", "text": "absent"})).paths("unreadable"), [SEARCH]);
        home.delete("a").assert_ok().assert_kept(SEARCH, &["unreadable"]);
        home.sweep(true).assert_kept(SEARCH, &["unreadable"]);
        assert_eq!(home.read(SEARCH), bytes);
    }
}

#[test]
fn so_is_one_that_only_its_patch_still_identifies() {
    let home = Dsh::new();
    home.write(PATCH, row("session-query-sqlite", "path", "!!js dshHomePath('search/sessions.db')"));
    home.write(SEARCH, home.chat("a").secret);
    home.delete("a").assert_ok().assert_kept(SEARCH, &["unreadable"]);
}

#[test]
fn the_parent_of_a_sub_agent_with_a_damaged_header_is_listed() {
    let (home, b, _) = with_bystander();
    let child = home.subagent("child", &b);
    let fork = home.fork("fork", &b);
    home.chat("unrelated");
    home.write(&child.log(), "not zstd");
    let reply = home.delete("child");
    assert_eq!(reply.assert_ok().assert_kept(&b.log(), &["parent"])["session"], "b");
    reply.assert_kept(&fork.log(), &["fork"]);
    assert_eq!(reply.field("kept", "session"), ["b", "fork"]);
}

#[test]
fn output_that_an_emptied_log_shared_with_its_fork_is_listed() {
    let (home, b, _) = with_bystander();
    let [_, of_b] = add_both(&home, &b);
    let a = home.chat("a");
    let [_, output] = add_both(&home, &a);
    home.fork("fork", &a);
    home.write(&a.log(), "");
    let reply = home.delete("a");
    assert_eq!(reply.assert_ok().assert_kept(&output, &["shared"])["session"], "fork");
    assert!(home.exists(&output) && !reply.paths("kept").contains(&of_b));
}

#[test]
fn a_deleted_forks_sources_are_its_origin() {
    let (home, ..) = with_bystander();
    let source = home.chat("source");
    let first = home.fork("first", &source);
    home.fork("second", &first);
    home.fork("third", &first);

    let reply = home.delete("second");
    for origin in [&source, &first] {
        assert_eq!(reply.assert_ok().assert_kept(&origin.log(), &["origin"])["session"], origin.id);
    }

    home.delete("first").assert_ok();
    let cut_off = home.delete("third");
    cut_off.assert_ok().assert_kept(&source.log(), &["origin"]);
    assert_eq!(cut_off.field("kept", "session"), ["source"]);
}

#[test]
fn a_store_that_only_has_copies_is_listed_and_refuses_nothing() {
    let stores = ["session_projcache", "message_feedback", "schedule"]
        .map(|name| format!("root/storages/{name}.json"));
    for store in stores.iter().map(String::as_str).chain([UPLOADS]) {
        let (home, ..) = with_bystander();
        home.write(store, "{\"tables\": {\"sessions\": {\"a\": ");
        let only_b = home.snapshot();
        home.delete(&home.chat("a").id).assert_ok().assert_kept(store, &["unreadable"]);
        home.sweep(true).assert_kept(store, &["unreadable"]);
        only_b.assert_restored();
    }
}

#[test]
fn a_damaged_log_that_may_be_its_fork_is_listed() {
    let (home, ..) = with_bystander();
    let fork = home.fork("fork", &home.chat("a"));
    home.write(&fork.log(), [&[0; 4], &home.read(&fork.log())[4..]].concat());
    assert_eq!(home.delete("a").assert_ok().paths("kept"), [fork.log()]);
}

#[cfg(unix)]
#[test]
fn a_folder_of_its_files_that_is_a_link_is_listed() {
    for linked in ["root/attachments", "root/storages/session_projcache", "tmp/dsh-subprocess-Ab12Cd"] {
        let home = Dsh::new();
        let a = home.chat("a");
        attach_image(&home, &a, "an image");
        add_both(&home, &a);
        home.symlink(linked, &home.rename(linked, "elsewhere"));
        home.symlink("tmp/dsh-subprocess-Others", "elsewhere");
        let elsewhere = Snapshot::of(&home.path("elsewhere"));
        let reply = home.delete("a");
        reply.assert_ok().assert_kept(linked, &["outside"]);
        assert!(!reply.to_string().contains("Others"));
        elsewhere.assert_unchanged();
    }
}

#[test]
fn a_sweep_takes_the_copies_that_a_killed_delete_left_under_either_name() {
    let (home, ..) = with_bystander();
    home.write(&format!("{WORKSPACE}.{}-0.session-delete.tmp", std::process::id()), "being written");
    let before = home.snapshot();
    for store in [WORKSPACE, "root/storages/schedule.json", UPLOADS] {
        for mark in ["", ".2000000000-3"] {
            home.write(&format!("{store}{mark}.session-delete.tmp"), "a copy");
        }
    }
    assert_eq!(home.sweep(false).paths("removed").len(), 6);
    before.assert_restored();
}

#[test]
fn a_rerun_takes_the_sub_agents_out_of_a_store_that_was_repaired_and_removes_an_emptied_folder() {
    let (home, ..) = with_bystander();
    let child = home.subagent("child", &home.chat("a"));
    let store = home.write("root/storages/message_feedback.json", "{");
    home.delete("a").assert_ok().assert_kept(&store, &["unreadable"]);
    home.write_json(&store, &json!({"tables": {"sessions": {"child": {"note": child.secret}}}}));
    home.mkdir(&child.dir);
    home.delete("a").assert_ok();
    home.assert_nowhere(&child.secret);
    assert!(!home.exists(RECORD) && !home.exists(&child.dir));
}
