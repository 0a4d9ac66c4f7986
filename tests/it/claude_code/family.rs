//! Sub-agents and forks.

use super::*;

#[test]
fn an_unlinked_fork_and_its_source_each_list_the_other() {
    for deletes_source in [true, false] {
        let (home, ..) = with_bystander();
        let a = home.chat("a");
        let fork = home.fork("f", &a, false);
        let (doomed, other) = if deletes_source { (a, fork) } else { (fork, a) };
        let (transcript, before) = (home.transcript(&other), home.read(&home.transcript(&other)));
        let reply = home.delete(&doomed);
        assert_eq!(reply.assert_ok().assert_kept(&transcript, &["fork"])["session"], other);
        assert_eq!((reply.paths("kept"), home.read(&transcript)), (vec![transcript], before));
    }
}

#[test]
fn a_fork_is_found_although_its_first_prompt_is_huge() {
    let home = ClaudeCode::new();
    let [a, fork] = ["a", "f"].map(uuid);
    let long = "lorem ipsum ".repeat(20_000);
    for id in [&a, &fork] {
        let first = ClaudeCode::prompt(id, &long, json!({"uuid": "first"}));
        home.write(
            &home.transcript(id),
            first + &ClaudeCode::prompt(id, "next", json!({"parentUuid": "first"})),
        );
    }
    home.delete(&a).assert_ok().assert_kept(&home.transcript(&fork), &["fork"]);
}

#[test]
fn a_branchs_hard_link_to_a_snapshot_keeps_its_bytes() {
    let home = ClaudeCode::new();
    let a = home.chat("a");
    let [own, linked] = [&a, &home.fork("f", &a, true)].map(|id| format!("root/file-history/{id}"));
    home.mkdir(&linked);
    let (own, linked) = (home.write(&format!("{own}/1@v1"), "before the edit"), format!("{linked}/1@v1"));
    std::fs::hard_link(home.path(&own), home.path(&linked)).unwrap();
    home.delete(&a).assert_ok().assert_kept(&linked, &["fork"]);
    assert_eq!((home.exists(&own), home.read_text(&linked)), (false, "before the edit".into()));
}

#[test]
fn the_session_after_a_clear_is_no_fork() {
    let (home, b, _) = with_bystander();
    home.log(&b, ClaudeCode::prompt(&b, "after /clear", json!({"session_id": uuid("a")})));
    let only_b = home.snapshot();
    assert_eq!(home.delete(&home.chat("a")).assert_ok().erased(), [true]);
    only_b.assert_restored();
}

#[test]
fn a_sub_agent_goes_alone_with_its_plan_and_its_output() {
    let (home, b, _) = with_bystander();
    home.plan(&b, "quiet-otter");
    home.subagent("sibling", &b);
    home.write(&format!("{}/tasks/b1.output", home.temp(&b)), "its parent's");
    let before = home.snapshot();
    let child = home.subagent("child", &b);
    home.plan(&child, "quiet-otter");
    home.write(&format!("{}/tasks/{child}.output", home.temp(&b)), secret(&child));

    home.delete(&child).assert_ok().assert_kept(&home.transcript(&b), &["parent"]);

    assert_eq!(before.differences(&home.snapshot()), NONE);
}

#[test]
fn the_folder_goes_with_the_last_sub_agent_of_a_session_that_is_gone() {
    let (home, _, only_b) = with_bystander();
    let a = home.chat("a");
    let [first, second] = ["first", "second"].map(|name| home.subagent(name, &a));
    home.call(json!({"sessions": [a], "cascade": false})).assert_ok();
    home.delete(&first).assert_ok();
    assert!(home.exists(&home.transcript(&second)));
    home.delete(&second).assert_ok();
    assert_eq!(only_b.differences(&home.snapshot()), NONE);
}

#[test]
fn of_two_sub_agents_with_one_id_each_goes_with_its_own_session() {
    // A name that is no session's makes a delete look into every folder.
    for others in [&[][..], &["plan:none"]] {
        for [doomed, bystander] in [["x", "y"], ["y", "x"]] {
            let home = ClaudeCode::new();
            let add = |name: &str| {
                let (id, slug) = (home.chat(name), format!("otter-{name}"));
                _ = (home.plan(&id, &slug), home.plan(&home.subagent("same", &id), &slug));
                id
            };
            add(bystander);
            let before = home.snapshot();
            let a = add(doomed);
            assert_eq!(home.list(json!({})).field("sessions", "kind"), ["chat", "subagent"]);
            assert_eq!(home.call(json!({"sessions": ([&[&*a], others].concat())})).outcomes()[0], "ok");
            assert_eq!(before.differences(&home.snapshot()), NONE, "{doomed} and {others:?}");
        }
    }
}

#[test]
fn a_session_whose_sub_agent_has_anothers_id_is_no_remains() {
    let home = ClaudeCode::new();
    for project in ["-a", "-b"] {
        let id = home.chat(project);
        let child = home.subagent("same", &id);
        home.rename(&home.transcript(&child), &format!("root/projects/{project}/agent-{child}.jsonl"));
        home.remove(&format!("{PROJECT}/{id}"));
        home.rename(&home.transcript(&id), &format!("root/projects/-z/{id}.jsonl"));
    }
    assert_eq!(home.list(json!({})).field("sessions", "kind"), ["chat", "subagent"]);
}
