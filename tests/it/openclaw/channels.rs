//! What channels keep by chat, with no key and no id.

use super::*;

const CACHE: &str = "telegram.message-cache";

fn with_state() -> [(OpenClaw, Add); 2] {
    [(OpenClaw::with_state_db(), OpenClaw::chat_with), (OpenClaw::sqlite(), OpenClaw::node_with)]
}

/// An entry's fields, in the form of its home's generation.
fn route(home: &OpenClaw, account: &str, to: &str) -> Value {
    let context = json!({"channel": to.split(':').next(), "accountId": account, "to": to});
    if home.exists(AGENT_DB) {
        json!({"delivery": {"context": context}})
    } else {
        json!({"deliveryContext": context})
    }
}

fn node(text: &str, topic: Option<&str>) -> Value {
    json!({"sourceMessage": {"message_id": 5, "date": 1, "text": text}, "threadId": topic})
}

/// `chat` is `<account>:<chat>`.
fn cache(home: &OpenClaw, namespace: &str, chat: &str, value: Value) {
    let key = format!("{}:{chat}:{}", &sha256("scope")[..24], &sha256(value.to_string())[..6]);
    home.state_db().insert(json!([["plugin_state_entries", {
        "plugin_id": "a channel", "namespace": namespace, "entry_key": key, "value_json": value,
    }]]));
}

#[test]
fn a_telegram_chat_goes_from_the_cache_and_no_other_chat_or_account_does() {
    for (home, add) in with_state() {
        let b = add(&home, "telegram:direct:420", route(&home, "default", "telegram:420"));
        cache(&home, CACHE, "default:420", node(&b.secret, None));
        cache(&home, CACHE, "second:42", node("to another bot", None));
        let before = home.snapshot();
        for name in ["main", "telegram:direct:42"] {
            let a = add(&home, name, route(&home, "default", "telegram:42"));
            cache(&home, CACHE, "default:42", node(&a.secret, None));
            cache(&home, CACHE, "default:42", node(&a.secret, Some("9")));
            home.delete(&a.key).assert_ok();
            before.assert_restored();
            home.assert_nowhere(&a.secret);
        }
    }
}

#[test]
fn a_topic_takes_only_its_own_messages_also_after_the_hosts_delete() {
    let (home, retained) = (OpenClaw::sqlite(), format!("@retained.{CACHE}"));
    let b = home.node_with("telegram:group:-100:topic:8", route(&home, "default", "telegram:-100:topic:8"));
    for topic in [Some("8"), Some("70"), None] {
        cache(&home, &retained, "default:-100", node(&b.secret, topic));
    }
    let only_b = home.snapshot();
    let a = home.node("telegram:group:-100:topic:7");
    cache(&home, &retained, "default:-100", node(&a.secret, Some("7")));
    home.host_delete_node(&a);
    home.delete(&a.key).assert_ok();
    only_b.assert_restored();
    home.assert_nowhere(&a.secret);
}

#[test]
fn a_chat_that_a_survivor_talks_to_goes_with_the_last_one_and_a_job_does_not_count() {
    for (home, add) in with_state() {
        let [a, b, job, _] = ["telegram:direct:42", "main", "cron:daily", "subagent:s"]
            .map(|name| add(&home, name, route(&home, "default", "telegram:42")));
        cache(&home, CACHE, "default:42", node(&a.secret, None));
        home.delete(&job.key).assert_ok();
        assert_eq!(home.delete(&a.key).assert_ok().assert_kept(STATE_DB, &["shared"])["session"], b.key);
        assert_eq!(home.state_db().query("SELECT count(*) FROM plugin_state_entries"), ["1"]);
        home.delete(&b.key).assert_ok();
        home.assert_nowhere(&a.secret);
    }
}

#[test]
fn messages_that_no_route_proves_are_listed() {
    for (name, chats) in
        [("main", &["default:42"][..]), ("telegram:group:-100", &["default:-100", "second:-100"])]
    {
        let home = OpenClaw::with_state_db();
        home.chat("b");
        chats.iter().for_each(|chat| cache(&home, CACHE, chat, node("whose?", None)));
        let before = home.snapshot();
        home.delete(&home.chat(name).key).assert_ok().assert_kept(STATE_DB, &["unproven"]);
        before.assert_restored();
    }
}

#[test]
fn a_message_that_the_host_failed_to_take_in_is_listed() {
    let (home, ..) = sqlite_with_bystander();
    home.state_db().insert(json!([["channel_ingress_events", {
        "channel_id": "telegram", "account_id": "default", "lane_key": "telegram:42", "status": "failed",
        "payload_json": {"text": "hello"},
    }]]));
    let before = home.snapshot();
    let reply = home.delete(&home.node("telegram:direct:42").key);
    assert_eq!(reply.assert_ok().assert_kept(STATE_DB, &["unproven"])["table"], "channel_ingress_events");
    before.assert_restored();
}

#[test]
fn the_cache_file_of_earlier_releases_loses_it_in_both_forms() {
    let record =
        |chat: &str, text: &str| json!({"key": format!("default:{chat}:5"), "node": node(text, None)});
    let forms: [fn(&[Value]) -> String; 2] = [jsonl, |records| json!(records).to_string()];
    for (form, ending) in forms.into_iter().zip(["", ".migrated"]) {
        let (home, b, _) = with_bystander(OpenClaw::new());
        let file =
            home.write(&format!("{INDEX}.telegram-messages.json{ending}"), form(&[record("7", &b.secret)]));
        let only_b = home.snapshot();
        let a = home.chat_with("main", json!({"lastChannel": "telegram", "lastTo": "telegram:42"}));
        home.write(&file, form(&[record("7", &b.secret), record("42", &a.secret)]));
        home.delete(&a.key).assert_ok();
        only_b.assert_restored();
    }
}

#[test]
fn imessages_copies_of_replies_go() {
    let (home, b, _) = with_bystander(OpenClaw::with_state_db());
    let echo = |scope: &str, text: &str| {
        cache(&home, "imessage.sent-echoes", "", json!({"scope": scope, "text": text}))
    };
    echo("default:imessage:+15550002", &b.secret);
    let only_b = home.snapshot();
    let (direct, group) = (
        home.chat_with("main", route(&home, "default", "imessage:+15550001")),
        home.chat("imessage:group:3"),
    );
    echo("default:imessage:+15550001", &direct.secret);
    echo("default:chat_id:3", &group.secret);
    home.call(json!({"sessions": [direct.key, group.key]})).assert_ok();
    only_b.assert_restored();
}

#[test]
fn beside_a_gateway_it_says_to_restart() {
    let home = OpenClaw::with_state_db();
    let a = home.chat("telegram:direct:42");
    cache(&home, CACHE, "default:42", node(&a.secret, None));
    home.run_gateway();
    let reply = home.delete(&a.key);
    assert!(reply.assert_ok().field("warnings", "message").concat().contains("Restart it"));
    home.assert_nowhere(&a.secret);
}

#[test]
fn the_exchange_ends_by_beginning_a_conversation_that_hides_what_the_gateway_remembers() {
    let home = OpenClaw::with_state_db();
    let [a, plain] = ["telegram:direct:42", "plain"].map(|name| home.chat(name));
    cache(&home, CACHE, "default:42", node(&a.secret, None));
    cache(&home, CACHE, "default:42", node(&a.secret, Some("9")));
    home.run_gateway();
    let ask = |step: &str, dry: bool| {
        home.call(json!({"sessions": [a.key, plain.key], "viaHost": step, "dryRun": dry}))
    };
    assert!(ask("available", true).assert_ok().items("afterCalls").is_empty());
    assert!(ask("available", false).assert_reason("call-host").items("afterCalls").is_empty());
    home.host_delete(&a);
    let second = || std::time::UNIX_EPOCH.elapsed().unwrap().as_secs();
    let (last_message, reply) = (second(), ask("done", false));
    assert!(second() > last_message, "the gateway would count that message in the new conversation");
    let [call, wait] = reply.assert_ok().items("afterCalls")[..] else { panic!("{}", *reply) };
    assert_eq!([&call["method"], &call["params"]["sessionKey"]], ["chat.send", &a.key]);
    assert_eq!(wait["params"]["runId"], call["params"]["idempotencyKey"]);
    home.assert_nowhere(&a.secret);
}

#[test]
fn a_retained_group_is_not_in_the_gateways_memory() {
    let home = OpenClaw::sqlite();
    let a = home.node("telegram:group:-100");
    cache(&home, &format!("@retained.{CACHE}"), "default:-100", node(&a.secret, None));
    let _gateway = home.run_sqlite_gateway();
    assert!(
        home.call(json!({"sessions": [a.key], "viaHost": "done"})).assert_ok().items("afterCalls").is_empty()
    );
    home.assert_nowhere(&a.secret);
}

fn add_peer(home: &OpenClaw, peer: &str, users: &[&Chat]) {
    home.agent_db().insert(json!([["conversations", {
        "conversation_id": peer, "channel": "telegram", "account_id": "default", "kind": "direct", "peer_id": peer,
        "delivery_target": format!("telegram:{peer}"),
    }]]));
    for user in users {
        home.agent_db()
            .insert(json!([["session_conversations", {"session_id": user.id, "conversation_id": peer, "role": "participant"}]]));
    }
}

#[test]
fn every_chat_that_it_talked_to_goes_and_a_peers_row_with_its_last_user() {
    let home = OpenClaw::sqlite();
    let (a, b, c) = (home.node("main"), home.node("b"), home.node("telegram:direct:4"));
    add_peer(&home, "1", &[&a]);
    add_peer(&home, "2", &[&a, &b]);
    add_peer(&home, "3", &[&a]);
    add_peer(&home, "4", &[&c]);
    add_peer(&home, "5", &[]);
    home.agent_db()
        .insert(json!([["conversation_deliveries", {"conversation_id": "3", "source_session_key": b.key}]]));
    cache(&home, CACHE, "default:1", node(&a.secret, None));
    home.host_delete_node(&c);
    let peers = || home.agent_db().query("SELECT peer_id FROM conversations");

    home.call(json!({"sessions": [a.key, c.key]})).assert_ok().assert_kept(AGENT_DB, &["shared"]);
    home.assert_nowhere(&a.secret);
    assert_eq!(peers(), ["2", "3", "5"]);
    home.delete(&b.key).assert_ok();
    assert_eq!(peers(), ["5"]);
}

#[test]
fn imessages_file_of_earlier_releases_loses_it_and_so_does_its_copy() {
    for ending in ["", ".migrated"] {
        let (home, b, _) = with_bystander(OpenClaw::new());
        let echo = |to: &str, text: &str| jsonl(&[json!({"scope": format!("default:{to}"), "text": text})]);
        let file =
            home.write(&format!("root/imessage/sent-echoes.jsonl{ending}"), echo("chat_id:4", &b.secret));
        let only_b = home.snapshot();
        let a = home.chat("imessage:group:3");
        home.append(&file, echo("chat_id:3", &a.secret));
        home.delete(&a.key).assert_ok();
        only_b.assert_restored();
    }
}

#[test]
fn what_teams_learnt_from_its_feedback_goes() {
    let home = OpenClaw::with_state_db();
    let add = |name: &str| {
        let chat = home.chat(name);
        home.state_db().insert(json!([["plugin_state_entries", {
            "plugin_id": "msteams", "namespace": "feedback-learnings", "entry_key": sha256(&chat.key),
            "value_json": {"sessionKey": chat.key, "learnings": [chat.secret]},
        }]]));
        chat
    };
    add("msteams:direct:b");
    let only_b = home.snapshot();
    assert_eq!(home.delete(&add("msteams:direct:a").key).assert_ok().paths("kept"), NONE);
    only_b.assert_restored();
}
