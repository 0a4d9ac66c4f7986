//! Homes whose patch files, or whose links, put a store somewhere else.

use super::*;

const PATCH: &str = "root/cordis.patch.yml";
const MOVED_LOGS: &str = "- id: session-persistence-jsonl\n  config:\n    root: !!js logs()\n";

#[test]
fn an_extra_root_without_logs_does_not_account_for_moved_ones() {
    let (home, ..) = with_bystander();
    home.write(PATCH, MOVED_LOGS.replace("  config:", "  # on the big disk - for now\n  config:"));
    home.rename("root/sessions", "logs");
    home.write("other/notes.txt", "the user's");
    for extra_roots in [vec![], vec![home.abs("other")], vec![home.abs("unplugged")]] {
        home.assert_refuses(
            json!({"op": "sweep", "orphans": true, "extraRoots": extra_roots}),
            "out-of-scope",
        );
    }
}

#[test]
fn list_and_find_say_that_they_missed_the_moved_logs() {
    let (home, b, _) = with_bystander();
    home.write(PATCH, MOVED_LOGS);
    home.rename("root/sessions", "logs");
    for request in [json!({"op": "list"}), json!({"op": "find", "text": b.secret})] {
        assert_eq!(home.call(request.clone()).paths("unreadable"), [PATCH]);
        let named = merged(request, json!({"extraRoots": [home.abs("logs")]}));
        assert_eq!(home.call(named).paths("unreadable"), NONE);
    }
}

#[test]
fn the_moved_logs_of_another_profile_may_use_any_attachment() {
    let home = Dsh::new();
    home.write("root/profiles/work/cordis.patch.yml", MOVED_LOGS);
    let image = attachments::attach_image(&home, &home.chat("a"), "an image");
    let reply = home.call(json!({"sessions": ["a"], "unsharedAttachments": true}));
    assert!(home.exists(&image));
    assert!(reply.assert_ok().warns("store-moved"));
}

#[test]
fn a_patch_that_moves_nothing_is_no_obstacle() {
    for patch in [
        "# - id: session-persistence-jsonl\n#   config:\n#     root: /elsewhere\n[]\n",
        "- id: session-persistence-jsonl\r\n  config:\r\n    root: !!js dshHomePath(\"sessions\") # usual\r\n",
        "- id: session-query-sqlite\n  config:\n    path: ':memory:'\n",
        "- id: session-query-sqlite\n  config:\n    path: !!js dshHomePath('search/not-made-yet.db')\n",
    ] {
        let (home, ..) = with_bystander();
        home.write(PATCH, patch);
        home.sweep(true);
        assert!(!home.delete(&home.chat("a").id).assert_ok().warns("store-moved"), "{patch}");
    }
}

#[test]
fn a_store_that_was_moved_out_of_sight_is_reported() {
    for patch in [
        "- id: session-query-sqlite\n  config:\n    path: /data/search.db\n",
        "- id: storage-json\n  config: {root: /data/storages}\n",
        "- id: spill-local\n  config:\n    root: /data/spills\n",
    ] {
        let home = Dsh::new();
        home.write(PATCH, patch);
        let a = home.chat("a");
        assert_eq!(home.call(json!({"op": "find", "text": a.secret})).paths("unreadable"), [PATCH]);
        assert!(home.delete("a").assert_ok().warns("store-moved"), "{patch}");
    }
}

#[cfg(unix)]
#[test]
fn a_search_database_behind_a_link_is_reported() {
    let home = Dsh::new();
    home.write(PATCH, "- id: session-query-sqlite\n  config:\n    path: !!js dshHomePath('search/s.db')\n");
    home.create_database("vault/s.db", SEARCH_SCHEMA);
    home.symlink("root/search", "vault");
    assert!(home.delete(&home.chat("a").id).assert_ok().warns("store-moved"));
    let named = home.call(json!({"sessions": [home.chat("a").id], "extraRoots": [home.abs("vault")]}));
    assert!(!named.assert_ok().warns("store-moved"));
}

#[test]
fn an_extra_root_may_repeat_a_folder_of_the_home() {
    let (home, _, only_b) = with_bystander();
    home.chat("a");
    home.call(json!({"sessions": ["a"], "extraRoots": [home.abs("root/sessions")]})).assert_ok();
    only_b.assert_restored();
}

#[test]
fn naming_the_usual_folder_accounts_for_a_patch_that_spells_it_otherwise() {
    let (home, ..) = with_bystander();
    home.write(PATCH, MOVED_LOGS);
    home.call(json!({"op": "sweep", "extraRoots": [home.abs("root/sessions")]})).assert_ok();
}

#[cfg(unix)]
#[test]
fn logs_behind_a_link_go_once_their_real_folder_is_named() {
    let (home, ..) = with_bystander();
    let a = home.chat("a");
    home.symlink("root/sessions", &home.rename("root/sessions", "logs"));
    assert!(home.assert_refuses(json!({"sessions": ["a"]}), "out-of-scope").message().contains("extraRoots"));
    home.call(json!({"sessions": ["a"], "extraRoots": [home.abs("logs")]})).assert_ok();
    home.assert_nowhere(&a.secret);
    assert!(home.exists("logs/--work-app--/b/session.v4.jsonl.zstd"));
}
