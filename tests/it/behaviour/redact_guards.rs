//! A redaction is hard to misuse, and never says the text.

use super::*;

#[test]
fn what_would_take_too_much_is_refused_and_nothing_changes() {
    let home = Rich::full(Generation::OpenClawFiles);
    let chat = home.fixture.chat("a");
    home.fixture.say(&chat, &String::from_iter((0..101).map(|it| format!("pin 1 ticket-{it:04} "))), THEN);
    for (fields, cause) in [
        (json!({}), "`text` is empty"),
        (json!({"text": "ticket-"}), "fewer than 8"),
        (json!({"text": "密码密码密码密"}), "fewer than 8"),
        (json!({"text": "          "}), "blank"),
        (json!({"texts": ["ticket-0001", "pin 1"]}), "fewer than 8"),
        (json!({"text": "ticket-0001", "pattern": "ticket-0002"}), "only one"),
        (json!({"pattern": ".{8,}"}), "everyday"),
        (json!({"pattern": r"\w{8,}"}), "everyday"),
        (json!({"pattern": r"ticket-0001|pin \d"}), "fewer than 8"),
        (json!({"pattern": r"ticket-\d+"}), "more than 100"),
        (json!({"text": "x".repeat(17_000)}), "longer than"),
        (json!({"texts": vec!["ticket-0001"; 1001]}), "more than 1000"),
        (json!({"text": "ticket-0001", "ignoreCase": true}), "unknown field"),
    ] {
        let reply = home.assert_refuses(merged(json!({"op": "redact"}), fields), "invalid-request");
        assert!(reply.message().contains(cause), "{}", reply.message());
    }
}

#[test]
fn no_refusal_quotes_the_text() {
    let home = Rich::full(Generation::OpenClawFiles);
    for op in ["find", "redact"] {
        for fields in [
            json!({"texts": KEY}),
            json!({"secrets": KEY}),
            json!({"pattern": format!("{KEY}(")}),
            json!({"text": 4111111111111111_u64}),
        ] {
            let reply = home.assert_refuses(merged(json!({"op": op}), fields), "invalid-request");
            assert!(
                !reply.message().contains(&KEY[8..]) && !reply.message().contains("4111"),
                "{}",
                reply.message()
            );
        }
    }
}

#[test]
fn a_name_that_has_the_text_is_listed_without_it() {
    let (home, phone) = (OpenClaw::new(), "+15550001234");
    let chat = home.chat_with(
        &format!("direct:{phone}"),
        json!({"lastTo": phone, "origin": {"peer": phone}, "label": phone}),
    );
    home.append(&chat.transcript(), jsonl(&[message(&format!("Call {phone}"))]));
    let upload = home.write("root/media/inbound/Card-1555-000-1234.txt", phone);

    let reply = home.redact(phone);

    assert_eq!(reply.field("edited", "session"), ["agent:main:direct:************"]);
    assert_eq!(reply.paths("kept"), [INDEX, "root/media/inbound/Card-*************.txt"]);
    let entry = &home.read_json(INDEX)[&chat.key];
    assert_eq!([&entry["lastTo"], &entry["origin"]["peer"], &entry["label"]], [phone, phone, &stars(phone)]);
    assert_eq!((home.snapshot().holding(phone), home.read_text(&upload)), (vec![INDEX], stars(phone)));
}

#[test]
fn a_store_that_cannot_be_read_refuses_or_is_listed() {
    for home in Rich::each() {
        home.fixture.say(&home.fixture.chat("a"), KEY, THEN);
        if let Some(store) = home.fixture.essential_store().filter(|_| home.host != "dsh") {
            home.write(store, "{ damaged".repeat(512));
            let reply = home.call(json!({"op": "redact", "text": KEY}));
            if reply["reason"] != "unreadable-store" {
                reply.assert_kept(store, &["unreadable"]);
            }
        }
    }
}

#[cfg(unix)]
#[test]
fn no_link_leads_an_edit_outside() {
    let home = OpenClaw::new();
    let chat = home.chat("a");
    home.append(&chat.transcript(), jsonl(&[message(KEY)]));
    let outside = home.write("elsewhere/note.md", KEY);
    let links = [
        home.symlink("root/workspace/memory/note.md", &outside),
        home.symlink("root/media/inbound", "elsewhere"),
    ];
    std::fs::hard_link(home.path(&chat.transcript()), home.path("elsewhere/backup")).unwrap();

    let reply = home.redact(KEY);

    assert_eq!((reply.paths("kept"), reply.field("kept", "why")), (sorted(&links), vec!["outside".into()]));
    assert_eq!(home.snapshot().holding(KEY), ["elsewhere/backup", &outside]);
}
