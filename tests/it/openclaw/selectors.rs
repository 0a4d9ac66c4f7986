//! `list` by channel and peer, and `keepLast`.

use super::*;

fn keys(home: &OpenClaw, filter: Value) -> Vec<String> {
    sorted(&home.list(filter).field("sessions", "session"))
}

fn sent_to(channel: &str, to: &str) -> Value {
    json!({"deliveryContext": {"channel": channel, "to": to}})
}

#[test]
fn each_form_of_key_gives_its_channel_and_peer() {
    for (home, add) in generations() {
        let cases = [
            ("telegram:direct:42", json!({}), json!(["telegram", "42"])),
            ("telegram:second:direct:43:thread:43:7", json!({}), json!(["telegram", "43"])),
            ("telegram:group:-100:topic:7", sent_to("webchat", "x"), json!(["telegram", "-100"])),
            ("slack:channel:c1:thread:1.2", json!({}), json!(["slack", "c1"])),
            ("matrix:channel:!AbC:example.org", json!({}), json!(["matrix", "!AbC:example.org"])),
            ("direct:+4915", json!({"lastChannel": "WhatsApp"}), json!(["whatsapp", "+4915"])),
            ("dm:ana", json!({"delivery": {"context": {"channel": "signal"}}}), json!(["signal", "ana"])),
            ("main", sent_to("telegram", "telegram:42"), json!(["telegram", null])),
            ("cron:direct:run:1", sent_to("telegram", "42"), json!(["telegram", null])),
            ("notes", json!({}), json!([null, null])),
        ];
        for (name, fields, address) in cases {
            let chat = add(&home, name, fields);
            let reply = home.list(json!({}));
            let item = reply.session(&chat.key);
            assert_eq!(json!([item["channel"], item["peer"]]), address, "{name}");
            assert_eq!(item["ids"], json!([chat.id]), "{name}");
        }
    }
}

#[test]
fn a_peer_is_its_whole_id_in_the_letter_case_that_its_channel_minds() {
    let home = OpenClaw::new();
    let [direct, thread, _, discord, slack, _, room] = [
        "telegram:direct:42",
        "telegram:direct:42:thread:42:9",
        "telegram:direct:420",
        "discord:direct:42",
        "slack:direct:u7ab",
        "matrix:channel:!abc:example.org",
        "matrix:channel:!AbC:example.org",
    ]
    .map(|name| home.chat(name).key);

    assert_eq!(keys(&home, json!({"channel": "Telegram", "peer": "42"})), sorted(&[&direct, &thread]));
    assert_eq!(keys(&home, json!({"peer": "42"})), sorted(&[direct, thread, discord]));
    assert_eq!(keys(&home, json!({"peer": "U7AB"})), [slack]);
    assert_eq!(keys(&home, json!({"peer": "!AbC:example.org"})), [room]);
    for filter in [json!({"peer": "4"}), json!({"peer": "9"}), json!({"channel": "tele"})] {
        assert_eq!(keys(&home, filter), NONE);
    }
}

#[test]
fn a_chat_that_only_last_sent_to_the_peer_is_named_and_not_selected() {
    let home = OpenClaw::new();
    let main = home.chat_with("main", sent_to("discord", "user:7"));
    let notes = home.chat_with("notes", sent_to("telegram", "telegram:42"));
    home.chat_with("other", sent_to("telegram", "telegram:420"));
    home.chat_with("cron:job", sent_to("telegram", "42"));

    let reply = home.list(json!({"channel": "telegram", "peer": "42"}));

    assert_eq!((&reply["sessions"], &reply["shared"]), (&json!([]), &json!([main.key, notes.key])));
}

#[test]
fn keep_last_counts_the_matches_of_any_age_for_each_agent() {
    let home = OpenClaw::new();
    let add = |name, days: u64| home.chat_with(name, json!({"updatedAt": THEN + days * DAY})).key;
    let [_, _, third, _] = [add("a", 9), add("b", 2), add("c", 1), add("cron:job", 20)];
    let [_, _, oldest] = [add("agent:work:a", 2), add("agent:work:b", 1), add("agent:work:c", 0)];

    let filter = json!({"kinds": ["chat"], "idleSince": THEN + 5 * DAY, "keepLast": 2});

    assert_eq!(keys(&home, filter), [third, oldest]);
}

#[test]
fn keep_last_spares_a_parent_that_would_take_a_spared_one_along() {
    let home = OpenClaw::new();
    home.chat_with("newest", json!({"updatedAt": THEN + DAY}));
    let (parent, other) = (home.chat("parent"), home.chat("other"));
    home.subagent("agent:work:subagent:s", &parent);

    assert_eq!(keys(&home, json!({"keepLast": 1})), [other.key]);
}

#[test]
fn keep_last_spares_the_sub_agents_of_what_it_spares() {
    let home = OpenClaw::new();
    let (newest, old) = (home.chat_with("newest", json!({"updatedAt": THEN + DAY})), home.chat("old"));
    home.subagent("subagent:spared", &newest);
    let going = home.subagent("subagent:going", &old);

    let mut selected = keys(&home, json!({"keepLast": 1}));

    selected.sort();
    assert_eq!(selected, [old.key, going.key]);
}

#[test]
fn a_peers_chat_for_all_channels_is_named_when_its_last_channel_is_another() {
    let home = OpenClaw::new();
    let chat = home.chat_with("direct:42", sent_to("discord", "user:42"));

    let reply = home.list(json!({"channel": "telegram", "peer": "42"}));

    assert_eq!((&reply["sessions"], &reply["shared"]), (&json!([]), &json!([chat.key])));
}
