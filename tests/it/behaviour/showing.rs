//! `show`, `export` and `usage`, none of which writes.

use super::*;

#[track_caller]
fn look(home: &Home, fields: Value) -> Reply {
    let before = home.snapshot();
    let reply = home.call(fields);
    assert_eq!(reply.assert_ok().paths("unreadable"), NONE);
    before.assert_unchanged();
    reply
}

fn prompts(reply: &Reply) -> Vec<&str> {
    let users = reply.items("messages").into_iter().filter(|it| it["role"] == "user");
    users.map(|it| it["text"].as_str().unwrap()).collect()
}

#[test]
fn show_gives_each_prompt_whole_and_in_order_and_last_gives_the_end() {
    let long = "[x] <b>a line</b>\n\n<<<<<<< 世界\n".repeat(5_000) + "the end";
    for home in Rich::each() {
        let (a, _) = (home.fixture.chat("a"), home.fixture.chat("b"));
        home.fixture.say(&a, &long, THEN + 1_000);
        home.fixture.say(&a, "the last", THEN + 2_000);

        let all = look(&home, json!({"op": "show", "session": a}));
        let end = look(&home, json!({"op": "show", "session": a, "last": 2}));

        assert!(prompts(&all) == [&secret(&a), &long, "the last"]);
        assert!(end.items("messages") == all.items("messages")[all.items("messages").len() - 2..]);
    }
}

#[test]
fn a_conversation_that_is_gone_is_unknown() {
    for home in Rich::each() {
        let (a, _) = (home.fixture.chat("a"), home.fixture.chat("b"));
        home.delete(&a).assert_ok();
        for op in ["show", "export"] {
            home.assert_refuses(json!({"op": op, "session": a}), "unknown");
        }
    }
}

#[test]
fn an_export_has_the_whole_family_with_its_attachments_and_nothing_of_another() {
    for home in Rich::each() {
        let (a, b) = (home.family("a"), home.family("b"));
        let planned = home.call(merged(home.delete_request(&[&a]), json!({"dryRun": true})));

        let [markdown, json] = ["markdown", "json"]
            .map(|format| look(&home, json!({"op": "export", "session": a.session, "format": format})));

        for text in [&markdown, &json].map(|reply| reply["text"].as_str().unwrap()) {
            assert!(
                text.contains(&a.secrets[0])
                    && a.descendants.iter().all(|it| text.replace('\\', "").contains(it))
            );
            assert!(b.secrets.iter().all(|secret| !text.contains(secret)));
        }
        let document: Value = serde_json::from_str(json["text"].as_str().unwrap()).unwrap();
        let subagents =
            document["subagents"].as_array().unwrap().iter().map(|it| it["session"].as_str().unwrap());
        assert_eq!((&document["version"], sorted(&Vec::from_iter(subagents))), (&json!(1), a.descendants));
        let (files, going) =
            (json.paths("attachments"), [planned.paths("removed"), planned.paths("kept")].concat());
        assert_ne!(files, NONE);
        assert!(
            files.iter().all(|file| going.iter().any(|it| file.starts_with(it))),
            "{files:?} of {going:?}"
        );
        assert_eq!(json.field("attachments", "name").len(), files.len());
    }
}

#[test]
fn the_parts_of_usage_add_up_to_the_files_and_say_what_is_listed() {
    for home in Rich::each() {
        home.fixture.chat("a");
        home.leftovers("old");
        home.write("root/notes/mine.txt", "x".repeat(70_000));
        home.write("tmp/someone-elses.txt", "not the host's");
        let disk = home.snapshot();
        let size = |start: &str| {
            disk.files().filter(|it| it.0.starts_with(start)).map(|it| it.1.len() as u64).sum::<u64>()
        };

        let reply = look(&home, json!({"op": "usage"}));

        let sum =
            |field: &str| reply.items("parts").iter().map(|it| it[field].as_u64().unwrap()).sum::<u64>();
        assert_eq!([reply["bytes"].as_u64().unwrap(), sum("bytes")], [size("") - size("tmp/someone"); 2]);
        let other = reply.items("parts").into_iter().find(|it| it["what"] == "other").unwrap();
        assert_eq!(other["largest"][0], json!({"path": home.abs("root/notes"), "bytes": 70_000}));
        assert!(sum("listed") > 0 && other["listed"] == 0);
    }
}
