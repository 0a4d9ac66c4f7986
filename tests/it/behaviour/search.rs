//! What a delete's search finds, what it lets be, and when a conversation counts as erased.

use super::*;

const WORDS: &str = "Marguerite's biopsy is on the ninth, at the clinic in Uppsala";
const CACHE: &str = "root/plugin-x/cache.json";

/// A conversation in which the user has said this.
fn saying(home: &Rich, name: &str, text: &str) -> String {
    let session = home.fixture.chat(name);
    home.fixture.say(&session, text, THEN);
    session
}

#[test]
fn it_is_erased_only_after_a_real_delete_with_a_search() {
    for home in Rich::each() {
        let [a, b, c] = ["a", "b", "c"].map(|name| home.fixture.chat(name));
        let other = home.write("root/plugin-x/settings.json", "{}");

        let checked = call_as_foretold(&home, json!({"sessions": [a]}));
        let unchecked = home.call(json!({"sessions": [b], "verify": "off"}));
        let mixed = home.call(json!({"sessions": [a, c], "verify": "all"}));

        assert_eq!(checked.erased(), [true]);
        assert!(checked["searched"]["files"].as_u64() > Some(0));
        assert!(checked["searched"]["bytes"].as_u64() >= Some(home.read(&other).len() as u64));
        assert_eq!(unchecked.assert_ok().erased(), [false]);
        assert_eq!(unchecked["searched"], json!({"files": 0, "bytes": 0}));
        assert_eq!((mixed.outcomes(), mixed.erased()), (vec!["unknown", "ok"], vec![false, true]));
        assert_eq!(home.snapshot().holding_any(&[a, b, c].map(|name| secret(&name))), NONE);
    }
}

#[test]
fn a_locked_database_hinders_the_search_only_if_it_has_something() {
    for (setup, is_erased) in [("PRAGMA user_version = 1", true), ("CREATE TABLE notes (text)", false)] {
        for home in Rich::each() {
            let a = home.fixture.chat("a");
            let lock = rusqlite::Connection::open(home.path("root/reindex-lock.sqlite")).unwrap();
            lock.execute_batch(&format!("{setup}; BEGIN EXCLUSIVE")).unwrap();

            assert_eq!(home.call(json!({"sessions": [a]})).assert_ok().erased(), [is_erased], "{setup}");
        }
    }
}

#[test]
fn no_place_that_a_rule_clears_is_found_and_what_is_erased_is_nowhere() {
    for home in Rich::each() {
        home.family("a1");
        let a = home.family("a");
        let reply = home.call(home.delete_request(&[&a]));
        assert_eq!(reply.assert_ok().found(), NONE);
        assert!(reply.erased() == [false] || home.snapshot().holding_any(&a.secrets).is_empty());
    }
}

#[test]
fn a_batch_reads_the_home_once_and_lists_each_place_under_its_own_conversation() {
    for home in Rich::each() {
        let (a, b) = (saying(&home, "a", WORDS), saying(&home, "b", "Transfer 4,200 to the Lisbon account"));
        let child = home.fixture.subagent("child", &b);
        home.fixture.say(&child, "Look up the notary Okonkwo in Porto", THEN);
        let clean = home.fixture.chat("c");
        home.write(CACHE, WORDS);
        home.write("root/plugin-x/tasks.txt", "Look up the notary Okonkwo in Porto");
        let large = home.write("root/plugin-x/large.txt", "lorem ipsum ".repeat(100_000));

        let reply = home.call(json!({"sessions": [a, b, clean, child]}));

        let found = |at: usize| Reply::new(&reply["results"][at].to_string(), &home.dir).found();
        assert_eq!([found(0), found(1)], [[CACHE], ["root/plugin-x/tasks.txt"]]);
        assert_eq!(reply.assert_ok().erased(), [false, false, true, false]);
        assert_eq!(reply["searched"]["bytes"].as_u64().unwrap() / home.read(&large).len() as u64, 1);
    }
}

#[test]
fn a_preview_that_cuts_the_message_short_is_found() {
    for home in Rich::each() {
        let a = saying(&home, "a", WORDS);
        home.write(CACHE, json!({"title": format!("{}…", &WORDS[..40])}).to_string());
        assert_eq!(home.delete(&a).assert_ok().found(), [CACHE]);
    }
}

#[test]
fn a_greeting_or_a_sentence_that_many_share_raises_no_alarm() {
    const SHARED: &str = "Summarise my unread mail and list the overdue invoices";
    for home in Rich::each() {
        let [a, ..] = ["a", "b", "c", "d"].map(|name| saying(&home, name, SHARED));
        let greetings = ["hello", "Thanks, that sounds great!", "你好"];
        greetings.iter().for_each(|text| home.fixture.say(&a, text, THEN));
        home.write(CACHE, json!([SHARED, greetings]).to_string());
        let reply = home.delete(&a);
        assert_eq!((reply.assert_ok().found(), reply.erased()), (vec![], vec![true]));
    }
}

#[test]
fn an_id_counts_only_whole_and_an_ordinary_word_is_none() {
    for home in Rich::each() {
        let [a, word] = ["9c2d47b3", "notes"].map(|name| home.fixture.chat(name));
        home.write(CACHE, format!("{a}0 x{} my notes", home.fixture.id(&a)));
        home.write("root/plugin-x/notes", "");
        assert_eq!(home.call(json!({"sessions": [a, word]})).assert_ok().erased(), [true, true]);
    }
}

#[test]
fn a_survivors_quote_is_found_only_when_all_is_searched() {
    for home in Rich::each() {
        let (a, b) = (saying(&home, "a", WORDS), saying(&home, "b", &format!("You said: {WORDS}")));
        assert_eq!(home.call(json!({"sessions": [a], "dryRun": true})).assert_ok().found(), NONE);

        let reply = home.call(json!({"sessions": [a], "verify": "all"}));

        let quotes = home.find(WORDS).paths("matches");
        assert_ne!(quotes, NONE);
        quotes.iter().for_each(|path| _ = reply.assert_kept(path, &["found"]));
        // A file of everyone's prompts is no one session's.
        assert_eq!(reply.field("kept", "session"), [b]);
        assert_eq!(reply.assert_ok().erased(), [false]);
    }
}

#[test]
fn a_table_that_a_plugin_added_to_the_hosts_database_is_found_and_keeps_its_row() {
    for home in Rich::each() {
        let a = home.family("a");
        let Some([path, _]) = home.fixture.edited_table() else { continue };
        home.fixture.say(&a.session, WORDS, THEN);
        let database = home.database(path);
        database.execute("CREATE TABLE plugin_x (body)");
        database.insert(json!([["plugin_x", {"body": WORDS}]]));

        let reply = home.call(home.delete_request(&[&a]));

        assert_eq!(reply.assert_ok().found(), [format!("{path}#plugin_x")]);
        assert_eq!(database.query("SELECT body FROM plugin_x"), [WORDS]);
    }
}

#[test]
fn words_in_the_free_pages_of_an_unknown_database_are_found() {
    for home in Rich::each() {
        let a = saying(&home, "a", WORDS);
        let database = home.create_database("root/plugin-x/state", "CREATE TABLE seen (body)");
        database.insert(json!([["seen", {"body": format!("1234 {WORDS}")}]]));
        database.execute("PRAGMA secure_delete = OFF; DELETE FROM seen WHERE body IS NOT NULL");
        assert_eq!(home.delete(&a).assert_ok().found(), ["root/plugin-x/state"]);
    }
}

#[test]
fn a_longer_word_in_a_database_is_not_taken_for_a_short_message() {
    for home in Rich::each() {
        let a = saying(&home, "a", "Locker 4711");
        saying(&home, "b", "Locker 47112");
        let database = home.create_database("root/plugin-x/state", "CREATE TABLE seen (body)");
        database.insert(json!([["seen", {"body": "Locker 47112"}]]));
        assert_eq!(home.delete(&a).assert_ok().erased(), [true]);
    }
}

#[test]
fn installed_code_is_not_searched() {
    for home in Rich::each() {
        let a = saying(&home, "a", WORDS);
        home.write("root/plugin-x/node_modules/lorem/index.js", WORDS);
        assert_eq!(home.delete(&a).assert_ok().erased(), [true]);
    }
}

#[test]
fn a_rerun_still_lists_what_was_found_and_no_word_is_stored_or_told() {
    for home in Rich::each() {
        let a = home.family("a");
        home.fixture.say(&a.session, WORDS, THEN);
        home.write(CACHE, WORDS);
        home.write("root/plugin-x/torn.gz", &planted::gzip(WORDS.repeat(50).as_bytes())[..40]);
        let request = home.delete_request(&[&a]);
        let Some(stopped) = home.obstructed(|| home.call(request.clone())) else { continue };
        stopped.assert_reason("partial");
        let record = home.read_text("root/.session-delete/intent.json");

        let rerun = home.call(request);

        assert!(rerun.assert_ok().found().contains(&CACHE.into()));
        assert_eq!((stopped.erased(), rerun.erased()), (vec![false], vec![false]));
        for told in [record, stopped.to_string(), rerun.to_string()] {
            let mut words = a.secrets.iter().map(|it| tail(it)).chain(["Marguerite", "biopsy", "Uppsala"]);
            assert!(!words.any(|word| told.contains(word)), "{told}");
        }
    }
}
