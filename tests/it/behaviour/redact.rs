//! A redaction takes the text, and leaves every conversation.

use fastrand::Rng;

use super::*;

/// What a redaction may leave of a fixture's text.
const NEVER_EDITED: [&str; 4] = ["snapshot", "outside", "structure", "encoded"];

#[test]
fn a_text_goes_from_every_kind_of_place_and_the_list_stays_as_it_was() {
    for home in Rich::each() {
        let (family, bystander) = (home.family("a"), home.family("b"));
        home.restore(&home.snapshot());
        let (before, order) = (home.snapshot(), home.order());

        let replies = Vec::from_iter(family.secrets.iter().map(|secret| home.redact(secret)));

        let after = home.snapshot();
        for (secret, reply) in family.secrets.iter().zip(&replies) {
            assert_eq!(after.unreported(std::slice::from_ref(secret), reply), NONE);
            assert!(
                reply.field("kept", "why").iter().all(|why| NEVER_EDITED.contains(&&**why)),
                "{:#}",
                reply.json
            );
            assert_eq!(home.redact(secret).items("edited"), [&Value::Null; 0], "a rerun edits");
        }
        assert!(replies[0].field("edited", "session").contains(&family.session));
        assert_eq!(home.order(), order);
        assert_eq!(after.holding_any(&bystander.secrets), before.holding_any(&bystander.secrets));
        assert!(!home.exists("root/.session-delete"));
        // What a delete finds by a hash or a name, it still finds.
        let reply = home.call(home.delete_request(&[&family]));
        let starred = home.snapshot();
        assert_eq!(
            starred.unreported(&[format!("secret0000{}", stars(&family.secrets[0]))], reply.assert_ok()),
            NONE
        );
    }
}

#[test]
fn files_without_the_text_are_not_written() {
    for home in Rich::each() {
        let (_, chat) = (home.family("b"), home.fixture.chat("a"));
        home.fixture.say(&chat, &format!("use {KEY} now"), THEN);
        let before = home.snapshot();
        home.restore(&before);

        let reply = home.redact(KEY);

        let (after, edited) = (home.snapshot(), reply.paths("edited"));
        assert_eq!((after.holding(KEY), reply.paths("kept")), (vec![], vec![]));
        assert_eq!(sorted(&before.holding(KEY)), edited);
        assert_only_covered(&before, &after, KEY);
        for (path, _) in before.files().filter(|(path, _)| !edited.iter().any(|it| path.starts_with(it))) {
            let time = home.path(path).metadata().unwrap().modified().unwrap();
            assert_eq!(
                time.duration_since(std::time::UNIX_EPOCH).unwrap().as_millis(),
                THEN.into(),
                "{path}"
            );
        }
    }
}

#[test]
fn any_text_goes_from_any_home_and_nothing_else_differs() {
    const PIECES: [&str; 16] = [
        "\"",
        "\\",
        "\n",
        "\r\n",
        "\t",
        " ",
        "/",
        "'",
        "<&>",
        "é",
        "密码",
        "пароль",
        "😀",
        "\\n",
        "k7",
        "{\"a\":",
    ];
    for (seed, generation) in seeds(1).flat_map(|seed| Generation::ALL.map(|generation| (seed, generation))) {
        let (home, mut dice) =
            (Rich::seeded(generation, seed), Rng::with_seed(seed << 8 | generation as u64));
        let mut pieces =
            Vec::from_iter((0..dice.usize(4..12)).map(|_| PIECES[dice.usize(..PIECES.len())].to_owned()));
        let word = format!("q{:08x}", dice.u32(..));
        pieces.insert(dice.usize(..=pieces.len()), word.clone());
        let text = pieces.concat();
        println!("seed {seed}, {generation:?}, {text:?}");
        let sessions = [home.family("a").session, home.fixture.chat("b")];
        for (session, message) in sessions.iter().zip([text.clone(), format!("x{text}, {text}x")]) {
            home.fixture.say(session, &message, THEN);
        }
        let before = home.snapshot();
        home.restore(&before);
        let order = home.order();

        let reply = home.redact(&text);

        let after = home.snapshot();
        assert_eq!((after.holding(&word), reply.paths("kept")), (vec![], vec![]));
        assert_only_covered(&before, &after, &text);
        assert_eq!(home.order(), order);
    }
}

#[test]
fn an_open_conversation_is_listed_and_the_others_are_edited() {
    for home in Rich::each() {
        let [open, closed] = ["open", "closed"].map(|name| home.fixture.chat(name));
        home.fixture.say(&closed, KEY, THEN);
        home.restore(&home.snapshot());
        home.fixture.say(&open, KEY, THEN);
        let turn = home.fixture.begin_turn(&open);

        let reply = home.call(json!({"op": "redact", "text": KEY}));

        let active = reply.assert_ok().items("kept").into_iter().filter(|kept| kept["why"] == "active");
        assert!(
            active.clone().count() > 0 && active.clone().all(|kept| kept["session"] == open),
            "{:#}",
            reply.json
        );
        let holders = home.call(json!({"op": "find", "text": KEY})).field("matches", "session");
        assert_eq!((holders, reply.field("edited", "session")), (vec![open.clone()], vec![closed]));
        drop(turn);
        assert_eq!(
            home.call(json!({"op": "redact", "text": KEY, "liveSessions": [open]})).field("kept", "why"),
            ["active"]
        );
        assert_eq!((home.redact(KEY).paths("kept"), home.snapshot().holding(KEY)), (vec![], vec![]));
    }
}

#[test]
fn what_a_delete_by_the_host_left_goes_too() {
    for home in Rich::each() {
        let leftovers = home.leftovers("a");
        let reply = home.call(json!({"op": "redact", "texts": leftovers.secrets}));
        assert_eq!(home.snapshot().unreported(&leftovers.secrets, reply.assert_ok()), NONE);
        assert!(
            reply.field("kept", "why").iter().all(|why| NEVER_EDITED.contains(&&**why)),
            "{:#}",
            reply.json
        );
    }
}

#[test]
fn a_place_that_we_do_not_know_is_listed_and_left() {
    for home in Rich::each() {
        home.fixture.say(&home.fixture.chat("a"), KEY, THEN);
        let file = home.write("root/a-plugin/state.json", json!({"text": KEY}).to_string());
        let database = home
            .create_database("root/a-plugin/cache.db", "CREATE TABLE notes (text); CREATE TABLE auth (text)");
        database.insert(json!([["notes", {"text": KEY}], ["auth", {"text": KEY}]]));

        let reply = home.redact(KEY);

        assert_eq!(reply.found(), ["root/a-plugin/cache.db#notes", &file]);
        assert_eq!(reply.assert_kept("root/a-plugin/cache.db", &["config"])["table"], "auth");
        assert_eq!(home.snapshot().holding(KEY), ["root/a-plugin/cache.db", &file]);
    }
}

#[test]
fn a_conversations_id_is_listed_and_every_conversation_is_still_there() {
    for home in Rich::each() {
        let family = home.family("a");
        let (id, order) = (home.fixture.id(&family.session), home.order());
        if id.len() >= 8 {
            assert!(home.redact(&id).field("kept", "why").contains(&"structure".into()));
            assert_eq!(home.order(), order);
            let shown = home.call(json!({"op": "show", "session": family.session}));
            assert!(shown.assert_ok().json.to_string().contains(&family.secrets[0]));
        }
    }
}

#[test]
fn a_pattern_and_the_shapes_of_keys_stand_for_their_values() {
    for home in Rich::each() {
        let (chat, other) = (home.fixture.chat("a"), format!("ghp_{}", "a1B".repeat(12)));
        home.fixture.say(&chat, &format!("see\n{KEY} and {other}, door code 4711 and \"code 0815\""), THEN);
        let before = home.snapshot();

        home.call(json!({"op": "redact", "secrets": true})).assert_ok();
        let keyless = home.snapshot();
        home.call(json!({"op": "redact", "pattern": r"code \d+"})).assert_ok();

        assert!([KEY, &other].iter().all(|key| keyless.holding(key).is_empty()));
        assert_eq!(keyless.holding("door code 4711"), before.holding("door code 4711"));
        assert_eq!(
            home.snapshot().holding(r#"door ********* and \"*********\""#),
            before.holding(r#"\"code 0815\""#)
        );
    }
}
