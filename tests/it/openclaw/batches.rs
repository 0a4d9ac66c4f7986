//! The reply, batches, dry runs and `ifIdleSince`.

use super::*;

#[test]
fn the_reply_tells_what_happened_and_quotes_no_text() {
    let (home, ..) = with_bystander(OpenClaw::new());
    let a = home.chat("a");
    let [trajectory, pointer] = home.trajectory(&a);
    let files = [a.transcript(), trajectory, pointer];
    let size: usize = files.iter().map(|file| home.read(file).len()).sum();
    let before = home.snapshot();

    let reply = home.delete(&a.key);

    before.assert_changes(&files, &[INDEX]);
    assert_eq!(reply.assert_ok().paths("removed"), sorted(&files));
    assert_eq!(reply.paths("edited"), [INDEX]);
    assert_eq!((&reply["bytes"], &reply["results"][0]["bytes"]), (&json!(size), &json!(size)));
    assert_eq!((reply.paths("kept").len(), reply.items("warnings").len()), (0, 0));
    assert!(!reply.to_string().contains(&a.secret));
    home.assert_refuses(json!({"sessions": [a.key]}), "unknown");
}

#[test]
fn a_dry_run_changes_nothing_and_gives_the_same_reply() {
    for (home, add) in generations() {
        let a = add(&home, "a", json!({}));
        add(&home, "subagent:s", json!({"spawnedBy": a.key}));
        add(&home, "b", json!({"parentSessionKey": a.key}));
        let request = json!({"sessions": [a.key, "agent:main:missing", "junk"]});
        let before = home.snapshot();
        let planned = home.call(merged(request.clone(), json!({"dryRun": true})));
        before.assert_unchanged();
        let done = home.call(request);
        assert_eq!(done.outcomes(), ["ok", "unknown", "invalid-id"]);
        assert!(done["bytes"].as_u64().unwrap() > 0);
        assert_eq!(planned.json, merged(done.json, json!({"dryRun": true})));
    }
}

#[test]
fn results_follow_the_request_and_the_top_repeats_the_first_refusal() {
    let (home, b, _) = with_bystander(OpenClaw::new());
    home.write("root/agents/work/sessions/sessions.json", "{}");
    let only_b = home.snapshot();
    let (a, c) = (home.chat("a"), home.chat("agent:work:c"));
    let sessions = [&c.key, "junk", &b.key, "agent:main:missing", &a.key];
    let reply = home.call(json!({"sessions": sessions, "liveSessions": [b.key]}));
    reply.assert_reason("invalid-id");
    assert_eq!(reply.outcomes(), ["ok", "invalid-id", "active", "unknown", "ok"]);
    assert!(reply.items("results").iter().map(|result| &result["session"]).eq(sessions));
    only_b.assert_restored();
}

#[test]
fn a_session_that_another_covers_is_ok_and_counts_once() {
    for order in [[0, 1, 0], [1, 0, 1]] {
        let (home, _, only_b) = with_bystander(OpenClaw::new());
        let a = home.chat("a");
        let tree = [home.subagent("subagent:s", &a), a];
        let size: usize = tree.iter().map(|chat| chat.transcript_text().len()).sum();
        let reply = home.call(json!({"sessions": order.map(|at| &tree[at].key)}));
        assert_eq!(reply.assert_ok().outcomes(), ["ok"; 3]);
        assert_eq!(reply["bytes"], size);
        only_b.assert_restored();
    }
}

/// Deletes 16 keys at once, each from its own thread.
fn assert_no_delete_undoes_another(delete: impl Fn(&OpenClaw, &str) -> Reply + Sync) {
    for (home, add) in generations() {
        add(&home, "b", json!({}));
        let only_b = home.snapshot();
        let chats: Vec<_> = (0..16).map(|n| add(&home, &format!("a{n}"), json!({}))).collect();
        let start = std::sync::Barrier::new(chats.len());
        std::thread::scope(|scope| {
            for chat in &chats {
                scope.spawn(|| {
                    start.wait();
                    // On a slow machine the last in the queue may give up, with nothing changed.
                    let mut tries = std::iter::repeat_with(|| delete(&home, &chat.key)).take(chats.len());
                    tries
                        .find(|reply| reply["reason"] != "busy")
                        .expect("it never gets its turn")
                        .assert_ok();
                });
            }
        });
        only_b.assert_restored();
    }
}

#[test]
fn sixteen_threads_each_delete_another_key() {
    assert_no_delete_undoes_another(|home, key| home.delete(key));
}

#[cfg(feature = "cli")]
#[test]
fn sixteen_processes_each_delete_another_key() {
    assert_no_delete_undoes_another(|home, key| {
        home.call_in_child(&home.request(json!({"sessions": [key]})).to_string(), &[])
    });
}

#[test]
fn a_doubled_key_does_not_forget_a_job_that_failed() {
    let home = OpenClaw::new();
    let a = home.chat("a");
    let intent =
        json!({"version": 1, "jobs": [{"session": a.key, "members": [{"key": a.key, "ids": ["old"]}]}]});
    let record = home.write_json("root/.session-delete/intent.json", &intent);
    home.write(&format!("{}/in-the-way", a.with_id("old").transcript()), "");

    home.call(json!({"sessions": [a.key, a.key]})).assert_reason("partial");

    assert_eq!(home.read_json(&record), intent);
}
