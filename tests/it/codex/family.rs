//! Sub-agents, and forks that need their source.

use super::*;

#[test]
fn a_fork_that_reads_its_history_from_its_source_makes_that_needed() {
    let (home, _, only_b) = with_bystander();
    let a = home.chat("a");
    let fork = home.paginated_fork("f", &a, &a);
    for dry_run in [true, false] {
        let reply = home.assert_refuses(json!({"sessions": [a], "dryRun": dry_run}), "needed");
        assert!(reply.message().contains(&fork), "{}", reply.message());
    }
    home.delete(&fork).assert_ok().assert_kept(&Codex::rollout(&a), &["origin"]);
    home.delete(&a).assert_ok();
    only_b.assert_restored();
}

#[test]
fn a_chain_of_forks_goes_only_whole_in_any_order() {
    let (home, _, only_b) = with_bystander();
    let a = home.chat("a");
    let second = home.paginated_fork("second", &a, &a);
    let third = home.paginated_fork("third", &second, &second);
    assert_eq!(home.assert_refuses(json!({"sessions": [a, second]}), "needed").outcomes(), ["needed"; 2]);
    assert_eq!(home.call(json!({"sessions": [second, a, third]})).assert_ok().erased(), [true; 3]);
    only_b.assert_restored();
}

#[test]
fn a_fork_that_is_refused_still_needs_its_source_and_the_rest_of_the_batch_goes() {
    let home = Codex::new();
    let a = home.chat("a");
    let fork = home.paginated_fork("f", &a, &a);
    let _turn = home.lock_file(&Codex::lock(&fork));
    let both = home.snapshot();
    let reply = home.call(json!({"sessions": [a, fork, home.chat("c")]}));
    assert_eq!(reply.outcomes(), ["needed", "active", "ok"]);
    both.assert_restored();
}

#[test]
fn a_fork_of_a_sub_agent_or_of_a_later_rollout_needs_the_thread() {
    let home = Codex::new();
    let (a, reverted) = (home.chat("a"), home.chat("reverted"));
    let child = home.subagent("child", &a);
    home.paginated_fork("of child", &child, &child);
    home.paginated_fork("of rollout", &reverted, &home.revert(&reverted));
    assert_eq!(home.assert_refuses(json!({"sessions": [a, reverted]}), "needed").outcomes(), ["needed"; 2]);
}

#[test]
fn a_sub_agent_that_reads_its_parents_history_needs_it_without_cascade() {
    let (home, _, only_b) = with_bystander();
    let a = home.chat("a");
    let links = json!({"parent_thread_id": a, "forked_from_id": a, "history_base": {"thread_id": a}});
    home.thread("child", json!({"subagent": {"thread_spawn": {}}}), links);
    home.assert_refuses(json!({"sessions": [a], "cascade": false}), "needed");
    assert_eq!(home.delete(&a).assert_ok().erased(), [true]);
    only_b.assert_restored();
}

#[test]
fn the_remains_of_a_source_that_is_gone_are_not_needed() {
    let home = Codex::new();
    let a = home.chat("a");
    let fork = home.paginated_fork("f", &a, &a);
    home.host_delete(&a);
    home.delete(&a).assert_ok();
    home.assert_nowhere(&secret(&a));
    assert!(home.exists(&Codex::rollout(&fork)));
}

#[test]
fn a_fork_keeps_the_name_that_it_inherited() {
    let home = Codex::new();
    let a = home.chat("a");
    let fork = home.legacy_fork("f", &a);
    home.update(&fork, &format!("title = '{}'", secret(&a)));
    [&a, &fork].iter().for_each(|id| home.name(id, "Lisbon"));

    let reply = home.delete(&a);

    for path in [Codex::STATE, &Codex::rollout(&fork)] {
        assert_eq!(reply.assert_ok().assert_kept(path, &["fork"])["session"], fork);
    }
    assert_eq!(home.read_json(Codex::NAMES)["id"], fork);
}

#[test]
fn a_stale_edge_does_not_take_a_thread_whose_rollout_says_otherwise() {
    let (home, b, only_b) = with_bystander();
    let a = home.chat("a");
    let edge = json!({"parent_thread_id": a, "child_thread_id": b});
    home.database(Codex::STATE).insert(json!([["thread_spawn_edges", edge]]));
    assert_eq!(home.delete(&a).assert_ok().descendants(), NONE);
    only_b.assert_restored();
}

#[test]
fn a_sub_agent_whose_rollout_is_gone_or_garbled_is_found_by_its_edge() {
    let (home, _, only_b) = with_bystander();
    let a = home.chat("a");
    let [gone, garbled] = ["gone", "garbled"].map(|name| home.subagent(name, &a));
    home.remove(&Codex::rollout(&gone));
    home.write(&Codex::rollout(&garbled), "\0\0\0");
    assert_eq!(home.delete(&a).assert_ok().descendants(), [gone, garbled]);
    only_b.assert_restored();
}

#[test]
fn deleting_a_sub_agent_lists_its_parent() {
    let (home, b, only_b) = with_bystander();
    let reply = home.delete(&home.subagent("child", &b));
    assert_eq!(reply.assert_ok().assert_kept(&Codex::rollout(&b), &["parent"])["session"], b);
    only_b.assert_restored();
}

#[test]
fn a_review_that_names_no_parent_is_listed_if_its_time_and_folder_fit() {
    let home = Codex::without_databases();
    let [a, earlier] = ["a", "earlier"].map(|name| home.chat(name));
    let [here, _] = [Codex::CWD, "/work/other"].map(|folder| {
        let id = home.new_id(folder);
        let header = Codex::header(&id, json!({"subagent": "review"}), json!({}));
        home.write(
            &Codex::rollout(&id),
            header
                .replace(&json!(Codex::CWD).to_string(), &json!(folder).to_string())
                .replace(&rfc3339(THEN), &rfc3339(THEN + 5)),
        )
    });
    home.set_mtime(&Codex::rollout(&a), THEN + DAY);
    assert_eq!(home.delete(&earlier).assert_ok().erased(), [true]);
    let reply = home.delete(&a);
    reply.assert_ok().assert_kept(&here, &["unproven"]);
    assert!(reply.paths("kept").len() == 1 && home.exists(&here));
}
