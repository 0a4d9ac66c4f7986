//! Sub-agents, forks and cron runs.

use super::*;

#[test]
fn sub_agents_go_at_any_depth_and_in_any_agent() {
    for (home, add) in generations() {
        if home.exists(AGENT_DB) {
            home.create_agent_db("work");
        }
        let b = add(&home, "b", json!({}));
        add(&home, "agent:work:subagent:of-b", json!({"spawnedBy": b.key}));
        let only_b = home.snapshot();
        let a = add(&home, "a", json!({}));
        let child = add(&home, "agent:work:subagent:child", json!({"spawnedBy": "agent:main:A"}));
        let grandchild = add(&home, "subagent:grandchild", json!({"spawnedBy": child.key}));
        assert_eq!(home.delete(&a.key).assert_ok().descendants(), [grandchild.key, child.key]);
        only_b.assert_restored();
    }
}

#[test]
fn without_cascade_a_sub_agent_stays() {
    for (home, add) in generations() {
        add(&home, "subagent:s", json!({"spawnedBy": "agent:main:a"}));
        let only_child = home.snapshot();
        let a = add(&home, "a", json!({}));
        assert_eq!(home.call(json!({"sessions": [a.key], "cascade": false})).assert_ok().descendants(), NONE);
        only_child.assert_restored();
    }
}

#[test]
fn a_cycle_of_parents_ends() {
    let (home, _, only_b) = with_bystander(OpenClaw::new());
    let a = home.chat_with("subagent:a", json!({"spawnedBy": "agent:main:subagent:c"}));
    let c = home.subagent("subagent:c", &a);
    home.chat_with("self", json!({"spawnedBy": "agent:main:self"}));
    assert_eq!(home.call(json!({"op": "list"})).items("sessions").len(), 4);
    assert_eq!(home.call(json!({"sessions": [a.key, "agent:main:self"]})).assert_ok().descendants(), [c.key]);
    only_b.assert_restored();
}

#[test]
fn a_fork_stays_with_its_own_sub_agents_and_is_reported() {
    let home = OpenClaw::new();
    let a = home.chat("a");
    let fork = home.fork("dashboard:f", &a);
    let child_of_fork = home.subagent("subagent:s", &fork);
    let before = home.snapshot();
    let reply = home.delete(&a.key);
    assert_eq!(reply.assert_ok().assert_kept(&fork.transcript(), &["fork"])["session"], fork.key);
    before.assert_changes(&[a.transcript()], &[INDEX]);
    assert_eq!(home.keys(INDEX), [fork.key, child_of_fork.key]);
}

#[test]
fn a_fork_in_the_same_batch_is_not_reported() {
    let (home, _, only_b) = with_bystander(OpenClaw::new());
    let a = home.chat("a");
    let fork = home.fork("dashboard:f", &a);
    assert_eq!(home.call(json!({"sessions": [a.key, fork.key]})).assert_ok().paths("kept"), NONE);
    only_b.assert_restored();
}

#[test]
fn deleting_a_sub_agent_reports_the_copy_in_its_parent() {
    let (home, b, _) = with_bystander(OpenClaw::new());
    home.append(&b.transcript(), jsonl(&[message(&Chat::named("subagent:s").secret)]));
    let only_b = home.snapshot();
    let reply = home.delete(&home.subagent("subagent:s", &b).key);
    assert_eq!(reply.assert_ok().assert_kept(&b.transcript(), &["parent"])["session"], b.key);
    only_b.assert_restored();
}

#[test]
fn a_refused_descendant_refuses_its_whole_tree() {
    let home = OpenClaw::new();
    let a = home.chat("a");
    home.subagent("subagent:idle", &a);
    let stray = home.subagent("subagent:stray", &a);
    home.assert_refuses(json!({"sessions": [a.key], "liveSessions": [stray.key]}), "active");
    let outside = home.abs(&home.write("data/x.jsonl", "text"));
    home.add(&stray, json!({"spawnedBy": a.key, "sessionFile": outside}));
    home.assert_refuses(json!({"sessions": [a.key]}), "out-of-scope");
}

/// A run of the job `job`, as its own key.
fn run(job: &str, n: u8) -> Chat {
    let id = uuid(&format!("{job} run {n}"));
    Chat::named(&format!("cron:{job}:run:{id}")).with_id(&id)
}

/// 2026.4 has an entry for each run. 2026.7 has none: only a run's trajectory gives its key.
fn add_run(home: &OpenClaw, run: &Chat, with_entry: bool) {
    if with_entry {
        home.add(run, json!({}));
    } else {
        home.write(&run.transcript(), run.transcript_text());
        home.trajectory(run);
    }
}

/// A job whose entry shares the transcript of its newest run, number 2.
fn add_job(home: &OpenClaw, job: &str, run_entries: bool) -> Chat {
    let (own, newest) = (Chat::named(&format!("cron:{job}")), run(job, 2));
    add_run(home, &newest, run_entries);
    home.set_entry(&own, home.entry(&own.with_id(&newest.id)));
    own
}

#[test]
fn a_cron_key_takes_its_runs_and_no_other_jobs() {
    for run_entries in [true, false] {
        let home = OpenClaw::new();
        add_job(&home, "job2", run_entries);
        let other_job = home.snapshot();
        let job = add_job(&home, "job", run_entries);
        add_run(&home, &run("job", 1), run_entries);
        home.delete(&job.key).assert_ok();
        other_job.assert_restored();
    }
}

#[test]
fn an_old_run_is_listed_and_goes_alone() {
    for run_entries in [true, false] {
        let home = OpenClaw::new();
        let job = add_job(&home, "job", run_entries);
        let before = home.snapshot();
        let old = run("job", 1);
        add_run(&home, &old, run_entries);

        let listing = home.call(json!({"op": "list", "kinds": ["cron-run"], "idleSince": THEN + DAY}));
        assert!(listing.field("sessions", "session").contains(&old.key), "{:#}", listing.json);
        assert_eq!(listing.field("sessions", "parent"), [job.key]);
        home.call(json!({"sessions": [old.key], "ifIdleSince": THEN + DAY})).assert_ok();
        before.assert_restored();
    }
}

#[test]
fn the_newest_run_leaves_the_transcript_that_its_job_uses() {
    let home = OpenClaw::new();
    let (job, newest) = (add_job(&home, "job", true), run("job", 2));
    let before = home.snapshot();
    home.delete(&newest.key).assert_ok().assert_kept(&newest.transcript(), &["shared"]);
    before.assert_changes(NONE, &[INDEX]);
    assert_eq!(home.keys(INDEX), [job.key]);
}

#[test]
fn a_jobs_record_without_an_id_is_no_run() {
    let home = OpenClaw::with_state_db();
    let job = home.chat("cron:job");
    home.state_db().insert(json!([["audit_events", {"session_key": job.key, "occurred_at": THEN}]]));
    assert_eq!(home.delete(&job.key).assert_ok().descendants(), NONE);
}

#[test]
fn the_copy_in_a_parent_that_has_no_entry_is_reported() {
    let home = OpenClaw::new();
    let (deleted, old_run) = (home.chat("a"), run("job", 1));
    home.trajectory(&deleted);
    add_job(&home, "job", false);
    add_run(&home, &old_run, false);
    for (parent, copy) in [(&deleted, home.host_delete(&deleted)), (&old_run, old_run.transcript())] {
        home.delete(&home.subagent("subagent:s", parent).key).assert_ok().assert_kept(&copy, &["parent"]);
    }

    let home = OpenClaw::sqlite();
    let parent = home.node("a");
    let child = home.subagent_node("subagent:s", &parent);
    home.host_delete_node(&parent);
    home.delete(&child.key).assert_ok().assert_kept(AGENT_DB, &["parent"]);
}

#[test]
fn the_copy_in_a_parents_replay_rows_is_reported() {
    let (home, b, _) = with_bystander(OpenClaw::with_state_db());
    let child = home.subagent("subagent:s", &b);
    home.state_db().insert(json!([
        ["acp_replay_sessions", {"session_id": b.id, "session_key": b.key}],
        ["acp_replay_events", {"session_id": b.id, "session_key": b.key, "update_json": {"task": child.secret}}],
    ]));
    home.delete(&child.key).assert_ok().assert_kept(STATE_DB, &["parent"]);
}

#[test]
fn a_thread_that_only_its_header_ties_to_its_source_is_reported() {
    let home = OpenClaw::new();
    let a = home.chat("discord:channel:1");
    let thread = home.fork("discord:channel:2", &a);
    home.set_entry(&thread, merged(home.entry(&thread), json!({"forkedFromParent": true})));
    home.delete(&a.key).assert_ok().assert_kept(&thread.transcript(), &["fork"]);
}

#[test]
fn a_sub_agents_result_in_a_fork_of_its_parent_is_reported() {
    let home = OpenClaw::new();
    let parent = home.chat("parent");
    let (child, fork) = (home.subagent("subagent:s", &parent), home.fork("dashboard:f", &parent));
    home.append(&fork.transcript(), jsonl(&[message(&child.secret)]));
    assert_eq!(
        home.delete(&child.key).assert_ok().assert_kept(&fork.transcript(), &["fork"])["session"],
        fork.key
    );

    let home = OpenClaw::sqlite();
    let parent = home.node("parent");
    let (child, fork) = (home.subagent_node("subagent:s", &parent), home.fork_node("dashboard:f", &parent));
    home.compressed_event(&fork, &child.secret);
    assert_eq!(home.delete(&child.key).assert_ok().assert_kept(AGENT_DB, &["fork"])["session"], fork.key);
}
