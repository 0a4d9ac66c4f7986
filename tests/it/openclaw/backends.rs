//! The copies that Codex and Claude Code keep of the conversations whose turns they ran.

use super::{generations, with_bystander};
use crate::support::*;

const INSIDE: &str = "root/agents/main/agent/codex-home";
const USERS_CODEX: &str = "user/.codex";
const USERS_CLAUDE: &str = "user/.claude";

fn on_codex(home: &OpenClaw, name: &str, root: &str) -> (Chat, String) {
    let chat = home.node(name);
    let id = codex_thread(home, root, &format!("thread of {name}"), &chat.secret);
    bind_thread(home, Some(&chat), root, &id);
    (chat, id)
}

/// An event of a turn that this thread ran.
fn turn(home: &OpenClaw, chat: &Chat, thread: &str) {
    let event =
        json!({"type": "message", "message": {"idempotencyKey": format!("codex-app-server:{thread}:1")}});
    let row =
        json!({"session_id": chat.id, "seq": home.next_seq(chat), "event_json": event, "created_at": THEN});
    home.agent_db().insert(json!([["transcript_events", row]]));
}

fn claude_session(home: &OpenClaw, seed: &str, text: &str, at: &str) -> (String, String) {
    let id = uuid(seed);
    let record = json!({"type": "user", "message": {"role": "user", "content": text}, "uuid": uuid(text),
        "timestamp": at, "sessionId": id});
    home.mkdir(&format!("{USERS_CLAUDE}/session-env"));
    let file = home.write(&format!("{USERS_CLAUDE}/projects/-workspace/{id}.jsonl"), format!("{record}\n"));
    (id, file)
}

fn hold(home: &OpenClaw, root: &str, thread: &str) -> LockedFile {
    home.lock_file(&home.write(&format!("{root}/thread-writer-locks/{thread}.lock"), ""))
}

#[test]
fn the_copy_inside_the_root_goes_with_its_rows_and_the_dry_run_says_so() {
    let home = OpenClaw::sqlite();
    let (b, _) = on_codex(&home, "b", INSIDE);
    let only_b = home.snapshot();
    let (a, thread) = on_codex(&home, "a", INSIDE);
    let before = home.snapshot();

    let planned = home.call(json!({"sessions": [a.key], "dryRun": true}));
    before.assert_unchanged();
    let reply = home.delete(&a.key);

    assert_eq!(reply.assert_ok().erased(), [true], "{:#}", reply.json);
    for list in ["removed", "edited", "kept"] {
        assert_eq!(planned.paths(list), reply.paths(list), "{list}");
    }
    assert!(reply.paths("removed").contains(&rollout_in(INSIDE, &thread)));
    home.assert_nowhere(&a.secret);
    assert_eq!(home.snapshot().holding(&thread), NONE);
    only_b.assert_restored();
    assert!(home.snapshot().holding(tail(&b.secret)).len() >= 3);
}

#[test]
fn a_copy_in_the_users_own_home_goes_only_if_its_root_is_named() {
    for is_named in [false, true] {
        let home = OpenClaw::sqlite();
        let (a, thread) = on_codex(&home, "a", USERS_CODEX);
        let own = codex_thread(&home, USERS_CODEX, "own", "begun by the user");
        let roots = if is_named { json!({"codex": home.abs(USERS_CODEX)}) } else { json!({}) };

        let reply = home.call(json!({"sessions": [a.key], "backendRoots": roots}));

        assert_eq!(reply.assert_ok().erased(), [is_named], "{:#}", reply.json);
        assert_eq!(home.exists(&rollout_in(USERS_CODEX, &thread)), !is_named);
        assert_eq!(reply.field("kept", "session"), Vec::from_iter((!is_named).then_some(thread)));
        assert!(home.exists(&rollout_in(USERS_CODEX, &own)) && !home.exists("root/.session-delete"));
    }
}

#[test]
fn a_claude_code_copy_goes_in_every_generation() {
    for (home, add) in generations() {
        let secret = Chat::named("a").secret;
        let (id, _) = claude_session(&home, "a's", &secret, "2001-01-01T00:00:00Z");
        let (_, other) = claude_session(&home, "own", "begun by the user", "2001-01-01T00:00:00Z");
        let a = add(&home, "a", json!({"cliSessionIds": {"claude-cli": id}}));

        let reply =
            home.call(json!({"sessions": [a.key], "backendRoots": {"claude-code": home.abs(USERS_CLAUDE)}}));

        assert_eq!(reply.assert_ok().erased(), [true]);
        home.assert_nowhere(&secret);
        assert!(home.exists(&other));
    }
}

#[test]
fn a_copy_that_was_used_since_or_a_wrong_root_refuses_the_whole_delete() {
    let (home, b, _) = with_bystander(OpenClaw::new());
    let (id, _) = claude_session(&home, "a's", "the user went on with it", "2099-01-01T00:00:00Z");
    let a = home.chat_with("a", json!({"cliSessionIds": {"claude-cli": id}}));
    let named = |root: &str| json!({"sessions": [a.key], "backendRoots": {"claude-code": home.abs(root)}});

    for dry_run in [true, false] {
        home.assert_refuses(
            merged(named(USERS_CLAUDE), json!({"ifIdleSince": THEN, "dryRun": dry_run})),
            "changed",
        );
        home.assert_refuses(merged(named("root"), json!({"dryRun": dry_run})), "wrong-host");
        home.assert_refuses(merged(named("missing"), json!({"dryRun": dry_run})), "unreadable-store");
    }
    home.assert_refuses(
        json!({"sessions": [a.key], "backendRoots": {"claude": home.abs("user")}}),
        "invalid-request",
    );
    home.assert_refuses(
        json!({"sessions": [a.key], "backendRoots": {"codex": "relative"}}),
        "invalid-request",
    );
    let both =
        home.call(merged(named(USERS_CLAUDE), json!({"sessions": [a.key, b.key], "ifIdleSince": THEN})));
    assert_eq!(both.outcomes(), ["changed", "ok"]);
    assert!(home.exists(&a.transcript()) && !home.exists(&b.transcript()));
}

#[test]
fn a_copy_that_a_survivor_links_to_is_shared_until_that_goes_too() {
    let home = OpenClaw::sqlite();
    let (a, thread) = on_codex(&home, "a", INSIDE);
    let b = home.node("b");
    bind_thread(&home, Some(&b), INSIDE, &thread);

    let reply = home.delete(&a.key);

    assert_eq!(reply.assert_ok().assert_kept(INSIDE, &["shared"])["session"], b.key);
    assert!(home.exists(&rollout_in(INSIDE, &thread)));
    assert_eq!(home.state_db().query("SELECT entry_key FROM plugin_state_entries").len(), 3);
    home.delete(&b.key).assert_ok();
    home.assert_nowhere(&a.secret);
}

#[test]
fn a_claude_code_copy_that_another_entry_names_is_shared() {
    let home = OpenClaw::new();
    let (id, file) = claude_session(&home, "both", "said to both", "2001-01-01T00:00:00Z");
    let [a, b] = ["a", "b"].map(|name| home.chat_with(name, json!({"claudeCliSessionId": id})));

    let reply =
        home.call(json!({"sessions": [a.key], "backendRoots": {"claude-code": home.abs(USERS_CLAUDE)}}));

    assert_eq!(reply.assert_ok().field("kept", "why"), ["shared"]);
    assert_eq!(reply.field("kept", "session"), [b.key]);
    assert!(home.exists(&file));
}

#[test]
fn an_earlier_thread_is_known_by_its_turns_and_stays_while_a_fork_has_them() {
    let home = OpenClaw::sqlite();
    let (a, _) = on_codex(&home, "a", INSIDE);
    let earlier = codex_thread(&home, INSIDE, "before the reset", "said before the reset");
    bind_thread(&home, None, INSIDE, &earlier);
    let fork = home.fork_node("fork", &a);
    [&a, &fork].into_iter().for_each(|chat| turn(&home, chat, &earlier));

    assert_eq!(home.delete(&fork.key).assert_ok().assert_kept(INSIDE, &["shared"])["session"], a.key);
    assert!(home.exists(&rollout_in(INSIDE, &earlier)));

    assert_eq!(home.delete(&a.key).assert_ok().erased(), [true]);
    assert_eq!(home.snapshot().holding(&earlier), NONE);
}

#[test]
fn an_open_copy_refuses_nothing_and_a_later_delete_or_sweep_takes_it() {
    for later in [json!({"op": "sweep"}), json!({"sessions": [Chat::named("a").key]})] {
        let home = OpenClaw::sqlite();
        let (a, thread) = on_codex(&home, "a", INSIDE);
        let held = hold(&home, INSIDE, &thread);

        let reply = home.delete(&a.key);

        assert_eq!(reply.assert_ok().assert_kept(INSIDE, &["backend"])["session"], thread);
        assert_eq!((reply.erased(), reply.found()), (vec![false], Vec::new()));
        assert_eq!(home.agent_db().query("SELECT session_key FROM session_nodes"), NONE);
        home.call(later.clone()).assert_ok().assert_kept(INSIDE, &["backend"]);
        assert!(home.exists(&rollout_in(INSIDE, &thread)));

        drop(held);
        assert_eq!(home.call(later).assert_ok().paths("kept"), NONE);
        home.assert_nowhere(&a.secret);
        assert!(!home.exists("root/.session-delete"));
    }
}

#[test]
fn an_open_copy_in_a_named_root_is_remembered_until_that_is_named_again() {
    let home = OpenClaw::sqlite();
    let (a, thread) = on_codex(&home, "a", USERS_CODEX);
    let (held, named) =
        (hold(&home, USERS_CODEX, &thread), json!({"backendRoots": {"codex": home.abs(USERS_CODEX)}}));
    home.call(merged(named.clone(), json!({"sessions": [a.key]})))
        .assert_ok()
        .assert_kept(USERS_CODEX, &["backend"]);
    drop(held);

    home.call(json!({"op": "sweep"})).assert_ok().assert_kept(USERS_CODEX, &["backend"]);
    assert!(home.exists(&rollout_in(USERS_CODEX, &thread)));

    home.call(merged(named, json!({"op": "sweep"}))).assert_ok();
    home.assert_nowhere(&a.secret);
    assert!(!home.exists("root/.session-delete"));
}

#[test]
fn the_gateway_is_called_first_and_the_saved_link_leads_to_the_copy() {
    let home = OpenClaw::sqlite();
    let (a, thread) = on_codex(&home, "a", INSIDE);
    let (gateway, held) = (home.run_sqlite_gateway(), hold(&home, INSIDE, &thread));

    home.call(json!({"sessions": [a.key], "viaHost": "available"})).assert_reason("call-host");
    assert!(home.exists(&rollout_in(INSIDE, &thread)));
    home.host_delete_node(&a);
    home.state_db().execute("DELETE FROM plugin_state_entries");
    drop(held);
    let reply = home.call(json!({"sessions": [a.key], "viaHost": "done"}));

    assert_eq!(reply.assert_ok().paths("kept"), NONE);
    drop(gateway);
    home.assert_nowhere(&a.secret);
}

#[test]
fn rows_that_a_killed_delete_left_in_the_copy_go_with_the_rerun() {
    let (home, ..) = with_bystander(OpenClaw::new());
    let a = home.chat("a");
    let thread = codex_thread(&home, INSIDE, "a's", &a.secret);
    home.write_json(&a.file(".jsonl.codex-app-server.json"), &json!({"threadId": thread}));
    home.remove(&rollout_in(INSIDE, &thread));

    home.delete(&a.key).assert_ok();

    home.assert_nowhere(&a.secret);
}

#[test]
fn the_link_stays_until_the_copy_is_gone() {
    let home = OpenClaw::sqlite();
    let (a, thread) = on_codex(&home, "a", INSIDE);
    let state = home.database(&format!("{INSIDE}/state_5.sqlite"));
    state.execute("CREATE TRIGGER stuck BEFORE DELETE ON threads BEGIN SELECT raise(ABORT, 'stuck'); END");

    let reply = home.delete(&a.key);

    assert!(reply.assert_reason("partial").paths("failed").contains(&format!("{INSIDE}/state_5.sqlite")));
    assert_eq!(reply.paths("removed"), [rollout_in(INSIDE, &thread)]);
    assert_eq!(home.list(json!({})).field("sessions", "session"), [&*a.key]);
    state.execute("DROP TRIGGER stuck");
    home.delete(&a.key).assert_ok();
    home.assert_nowhere(&a.secret);
}

#[test]
fn a_sweep_leaves_a_copy_that_the_user_went_on_with_however_often_the_intent_was_saved() {
    let home = OpenClaw::sqlite();
    let (a, thread) = on_codex(&home, "a", USERS_CODEX);
    let (held, named) =
        (hold(&home, USERS_CODEX, &thread), json!({"backendRoots": {"codex": home.abs(USERS_CODEX)}}));
    home.call(merged(named.clone(), json!({"sessions": [a.key]}))).assert_ok();
    let used = home.read_json("root/.session-delete/intent.json")["jobs"][0]["beganAt"].as_u64().unwrap() + 1;
    home.database(&format!("{USERS_CODEX}/state_5.sqlite"))
        .execute(&format!("UPDATE threads SET updated_at_ms = {used}"));
    let sweep = merged(named, json!({"op": "sweep"}));
    home.call(sweep.clone()).assert_ok();
    drop(held);

    home.call(sweep).assert_ok().assert_kept(USERS_CODEX, &["backend"]);

    assert!(home.exists(&rollout_in(USERS_CODEX, &thread)) && !home.exists("root/.session-delete"));
}

#[test]
fn a_copy_that_the_named_root_lacks_is_still_listed() {
    let home = OpenClaw::new();
    claude_session(&home, "own", "begun by the user", "2001-01-01T00:00:00Z");
    let a = home.chat_with("a", json!({"claudeCliSessionId": uuid("in another root")}));

    let reply =
        home.call(json!({"sessions": [a.key], "backendRoots": {"claude-code": home.abs(USERS_CLAUDE)}}));

    assert_eq!(reply.assert_ok().assert_kept(&a.index(), &["backend"])["session"], uuid("in another root"));
}

#[test]
fn a_thread_that_is_inside_and_in_a_named_root_goes_from_both() {
    let home = OpenClaw::sqlite();
    let (a, _) = on_codex(&home, "a", INSIDE);
    codex_thread(&home, USERS_CODEX, "thread of a", &a.secret);

    let reply = home.call(json!({"sessions": [a.key], "backendRoots": {"codex": home.abs(USERS_CODEX)}}));

    assert_eq!(reply.assert_ok().erased(), [true]);
    home.assert_nowhere(&a.secret);
}

#[test]
fn turns_that_claude_code_ran_are_reported_when_their_link_is_gone() {
    let home = OpenClaw::new();
    home.write_json("root/openclaw.json", &json!({"agents": {"defaults": {"model": "claude-cli/opus"}}}));
    let [a, b] = ["a", "b"].map(|name| home.chat(name));
    let reply = json!({"type": "message", "message": {"role": "assistant", "provider": "claude-cli"}});
    home.append(&a.transcript(), format!("{reply}\n"));

    let reply = home.call(json!({"sessions": [a.key, b.key]}));

    assert_eq!(reply.assert_ok().erased(), [false, true]);
    assert_eq!(reply.field("kept", "host"), ["claude-code"]);
}
