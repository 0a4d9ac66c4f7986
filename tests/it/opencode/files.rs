//! Tool output, plans, logs and snapshots.

use super::*;

#[test]
fn an_output_goes_by_a_field_even_from_a_moved_home_and_never_by_text() {
    let home = Opencode::new();
    let [a, b] = ["a", "b"].map(|name| home.headless(name, json!({})));
    let (others, nobodys) = (home.output(&b), home.output_file("ses_nobody"));
    let own = [home.output_file(&a), home.output_file("ses_api")];
    let moved = |file: &str| format!(r"C:\old\tool-output\{}", file.rsplit('/').next().unwrap());
    let text = format!("{} {}", home.abs(&others), home.abs(&nobodys));
    home.reply(
        &a,
        json!({"type": "tool", "state": {"output": text, "metadata": {"outputPath": moved(&own[0])}}}),
    );
    let data = json!({"content": [{"type": "tool", "state": {"outputPaths": [moved(&own[1])]}}]});
    home.db().insert(
        json!([["session_message", {"id": "m", "session_id": a, "type": "assistant", "data": data}]]),
    );
    let before = home.snapshot();

    home.delete(&a).assert_ok();

    before.assert_changes(&own, &[Opencode::DATABASE]);
}

#[test]
fn an_output_that_a_fork_names_goes_with_the_last_of_the_two() {
    let home = Opencode::new();
    let a = home.chat("a");
    let output = home.output(&a);
    let fork = home.fork("f", &a);
    assert_eq!(home.delete(&a).assert_ok().assert_kept(&output, &["shared"])["session"], fork);
    assert!(home.exists(&output));
    home.delete(&fork).assert_ok();
    assert!(!home.exists(&output));
}

#[test]
fn a_plan_in_the_root_goes_and_one_in_the_users_tree_is_listed() {
    let home = Opencode::new();
    let [a, b] =
        ["a", "b"].map(|name| home.headless(name, json!({"directory": home.abs("app/src"), "slug": "same"})));
    let [own, _] = [&a, &b].map(|id| home.write(&format!("root/plans/{}", home.plan_name(id)), secret(id)));
    let users = home.write(&format!("app/.opencode/plans/{}", home.plan_name(&a)), secret(&a));
    let before = home.snapshot();

    home.delete(&a).assert_ok().assert_kept(&users, &["worktree"]);

    before.assert_changes(&[own], &[Opencode::DATABASE]);
}

#[test]
fn what_the_hosts_delete_left_is_listed_as_remains_and_can_be_deleted() {
    let home = Opencode::new();
    let [a, b] = ["a", "b"].map(|name| home.headless(name, json!({})));
    for id in [&a, &b] {
        home.output(id);
        home.diff(id);
        home.write(&format!("root/plans/{}", home.plan_name(id)), secret(id));
    }
    home.host_delete(&a);
    let remains = home.list(json!({"kinds": ["remains"]})).field("sessions", "session");
    assert_eq!(remains.len(), 3, "{remains:?}");

    home.call(json!({"sessions": remains})).assert_ok();

    home.assert_nowhere(&secret(&a));
    assert_eq!(home.snapshot().holding(&secret(&b)).len(), 4);
}

#[test]
fn the_log_is_listed_if_it_has_the_id_and_checkouts_and_keys_are_left() {
    let home = Opencode::new();
    let [a, b] = ["a", "b"].map(|name| home.headless(name, json!({})));
    let log = home.write("root/log/opencode.log", format!("INFO session.id={a} created"));
    for file in ["worktree/app/x/notes.txt", "repos/x/notes.txt", "auth.json", "mcp-auth.json"] {
        home.write(&format!("root/{file}"), secret(&b));
    }
    let before = home.snapshot();
    assert_eq!(home.delete(&b).assert_ok().erased(), [true]);
    home.delete(&a).assert_ok().assert_kept(&log, &["log"]);
    before.assert_changes(NONE, &[Opencode::DATABASE]);
}

#[test]
fn the_snapshot_stores_are_listed_only_if_files_changed_and_are_never_pruned() {
    let home = Opencode::new();
    let [reader, writer, old] = ["a", "b", "c"].map(|name| home.headless(name, json!({})));
    let stores = ["root/snapshot/app".into(), format!("root/snapshot/app/{}", "5e".repeat(20))];
    for store in stores.iter().map(String::as_str).chain(["root/snapshot/other"]) {
        home.write(&format!("{store}/HEAD"), "ref: refs/heads/main");
        home.write(&format!("{store}/objects/ab/cd"), "packed");
    }
    for (id, hash) in [(&reader, "aa"), (&reader, "aa"), (&writer, "aa"), (&writer, "bb"), (&old, "aa")] {
        home.reply(id, json!({"type": "step-finish", "snapshot": hash}));
    }
    home.reply(&old, json!({"type": "tool", "tool": "write"}));
    let before = home.snapshot();

    assert_eq!(home.delete(&reader).assert_ok().erased(), [true]);
    assert_eq!(home.delete(&old).paths("kept"), stores);
    let reply = home.delete(&writer);

    assert_eq!((reply.paths("kept"), reply.field("kept", "why")), (stores.into(), vec!["snapshot".into()]));
    before.assert_changes(NONE, &[Opencode::DATABASE]);
}

#[test]
fn an_output_that_the_host_began_and_then_wrote_again_goes_too() {
    let home = Opencode::new();
    let a = home.headless("a", json!({}));
    let output = home.output(&a);
    let [begun, earlier] =
        ["1", "2"].map(|it| home.write(&format!("root/tool-output/tool_{it}"), &secret(&a)[..12]));
    home.set_mtime(&earlier, THEN - DAY);
    home.output_file("ses_other");
    let before = home.snapshot();
    home.delete(&a).assert_ok();
    before.assert_changes(&[begun, output], &[Opencode::DATABASE]);
}
