//! The files from before 1.2, alone and beside the database.

use super::*;

#[test]
fn a_home_with_no_database_is_listed_and_cleaned() {
    let home = Opencode::without_database();
    let [a, child, b] = ["a", "child", "b"].map(Opencode::id);
    home.in_files(&b, json!({}));
    home.write("root/storage/project/app.json", "{}");
    let only_b = home.snapshot();
    home.in_files(&a, json!({"share": {"url": "https://share.example/1"}}));
    home.in_files(&child, json!({"parentID": a}));
    home.diff(&a);
    home.write(&format!("root/storage/todo/{a}.json"), secret(&a));
    home.write_json(
        &format!("root/storage/session_share/{a}.json"),
        &json!({"secret": "s", "url": "https://share.example/2"}),
    );
    home.append(Opencode::HISTORY, Opencode::history_line(&secret(&a)));
    let output = home.output_file(&a);
    home.file_message(
        &a,
        home.tick(),
        json!({"type": "tool", "state": {"metadata": {"outputPath": home.abs(&output)}}}),
    );
    let [message, _] = home.file_message(&a, home.tick(), json!({"type": "text", "text": secret(&a)}));
    home.remove(&message);
    let list = home.list(json!({}));
    assert_eq!(
        [&list.session(&a)["title"], &list.session(&child)["parent"]],
        [&json!(secret(&a)), &json!(a)]
    );

    let reply = home.delete(&a);

    assert_eq!(reply.assert_ok().descendants(), [child]);
    assert_eq!(reply.paths("kept"), ["https://share.example/1", "https://share.example/2"]);
    only_b.assert_restored();
}

#[test]
fn a_tree_is_followed_through_both_stores_and_a_sweep_takes_neither() {
    let home = Opencode::new();
    let empty = home.snapshot();
    let both = home.chat("both");
    home.in_files(&both, json!({}));
    let in_files = Opencode::id("files");
    home.in_files(&in_files, json!({"parentID": both}));
    let in_rows = home.subagent("rows", &in_files);
    home.sweep(true);
    assert_eq!(listed(&home), sorted(&[&both, &in_files, &in_rows]));

    assert_eq!(home.delete(&both).assert_ok().descendants(), sorted(&[in_files, in_rows]));

    empty.assert_restored();
}

#[test]
fn what_the_hosts_delete_leaves_in_the_files_is_a_whole_chat() {
    let home = Opencode::new();
    let a = home.headless("a", json!({}));
    home.in_files(&a, json!({}));
    home.host_delete(&a);
    assert_eq!(home.list(json!({})).session(&a)["kind"], "chat");
    home.delete(&a).assert_ok();
    home.assert_nowhere(&secret(&a));
}

#[test]
fn a_fork_in_the_files_is_known_by_its_first_message() {
    let home = Opencode::without_database();
    let [a, fork] = ["a", "f"].map(Opencode::id);
    let first = home.read_json(&home.in_files(&a, json!({}))[1])["time"]["created"].as_u64().unwrap();
    home.in_files(&fork, json!({}));
    let [_, copy] = home.file_message(&fork, first, json!({"type": "text", "text": secret(&a)}));
    assert_eq!(home.delete(&a).assert_ok().assert_kept(&copy, &["fork"])["session"], fork);
    assert_eq!(home.snapshot().holding(&secret(&a)), [copy]);
}

#[test]
fn a_sub_agent_whose_file_is_cut_short_goes_by_its_parents_task() {
    let home = Opencode::without_database();
    let [a, child] = ["a", "child"].map(Opencode::id);
    home.in_files(&a, json!({}));
    home.file_message(&a, home.tick(), json!({"tool": "task", "state": {"metadata": {"sessionId": child}}}));
    home.write(&home.in_files(&child, json!({}))[0], "{\"id\": \"se");
    assert_eq!(home.delete(&a).assert_ok().descendants(), [child.as_str()]);
    home.assert_nowhere(&secret(&child));
}

#[test]
fn the_oldest_layout_is_listed_and_cleaned() {
    let home = Opencode::without_database();
    let add = |name| {
        let (id, top) = (Opencode::id(name), "root/project/app/storage/session");
        home.write_json(
            &format!("{top}/info/{id}.json"),
            &json!({"title": secret(&id), "time": {"created": 1}}),
        );
        home.write(&format!("{top}/message/{id}/msg_1.json"), secret(&id));
        home.write(&format!("{top}/part/{id}/msg_1/prt_1.json"), secret(&id));
        id
    };
    let b = add("b");
    let only_b = home.snapshot();
    let a = add("a");
    assert_eq!(listed(&home), sorted(&[&a, &b]));
    home.delete(&a).assert_ok();
    only_b.assert_restored();
}

#[test]
fn the_search_knows_the_words_of_a_chat_in_the_files() {
    let home = Opencode::without_database();
    let a = Opencode::id("a");
    home.in_files(&a, json!({}));
    let cache = home.write("root/plugin-x/cache", secret(&a));
    assert_eq!(home.delete(&a).assert_ok().found(), [cache]);
}

#[test]
fn a_fork_is_listed_whichever_file_is_damaged_and_never_takes_its_sources_sub_agent() {
    for damage in 0..3 {
        let home = Opencode::without_database();
        let [a, child, fork] = ["a", "child", "f"].map(Opencode::id);
        let [_, first, _] = home.in_files(&a, json!({}));
        let (began, later) = (home.read_json(&first)["time"]["created"].as_u64().unwrap(), home.tick());
        let [info, message, _] = home.in_files(&fork, json!({}));
        home.file_message(&fork, began, json!({"type": "text", "text": secret(&a)}));
        for id in [&a, &fork] {
            home.file_message(
                id,
                later,
                json!({"tool": "task", "state": {"metadata": {"sessionId": child}}}),
            );
        }
        home.write(&home.in_files(&child, json!({}))[0], "");
        home.write(&[first, info, format!("{}/.DS_Store", message.rsplit_once('/').unwrap().0)][damage], "");

        assert!(home.call(json!({"sessions": [a], "dryRun": true})).field("kept", "session").contains(&fork));
        assert_eq!(home.delete(&fork).assert_ok().descendants(), NONE);
    }
}
