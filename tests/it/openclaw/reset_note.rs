//! The note that the `session-memory` hook writes when the exchange resets a main session.

use std::time::{Duration, SystemTime};

use super::*;

const NOTE: &str = "root/workspace/memory/2026-01-31-0905.md";
const HOUR: Duration = Duration::from_secs(3600);

fn with_hooks(internal: Value) -> OpenClaw {
    let home = OpenClaw::new();
    home.write_json("root/openclaw.json", &json!({"hooks": {"internal": internal}}));
    home.mkdir("root/workspace/memory");
    home.run_gateway();
    home
}

fn with_hook() -> OpenClaw {
    with_hooks(json!({"enabled": true, "entries": {"session-memory": {"enabled": true}}}))
}

fn note(chat: &Chat, local_time: SystemTime, source: &str) -> String {
    let time = humantime::format_rfc3339_seconds(local_time).to_string().replace(['T', 'Z'], " ");
    let Chat { key, id, secret, .. } = chat;
    format!(
        "# Session: {time}UTC\n\n- **Session Key**: {key}\n- **Session ID**: {id}\n- **Source**: {source}\n\n\
         ## Conversation Summary\n\nuser: {secret}\n"
    )
}

fn exchange(home: &OpenClaw, main: &Chat, step: &str) -> Reply {
    home.call(json!({"sessions": [main.key], "viaHost": step}))
}

/// The first pass, and the gateway's reset.
fn reset(home: &OpenClaw, main: &Chat) {
    assert_eq!(exchange(home, main, "available").items("calls")[0]["method"], "sessions.reset");
    home.rename(&main.transcript(), &main.file(&format!(".jsonl.reset.{STAMP}")));
    let now = u64::try_from(SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis()).unwrap();
    home.add(&main.with_id(&uuid("after the reset")), json!({"updatedAt": now}));
}

#[test]
fn it_goes_in_any_time_zone_also_if_it_comes_late() {
    let zones: [fn(SystemTime) -> SystemTime; 3] = [|it| it, |it| it + HOUR * 23 / 4, |it| it - HOUR * 12];
    for zone in zones {
        let (home, _, only_b) = with_bystander(with_hook());
        let main = home.chat("main");
        reset(&home, &main);
        let (path, text) = (home.path(NOTE), note(&main, zone(SystemTime::now()), "gateway:sessions.reset"));
        let hook = std::thread::spawn(move || {
            std::thread::sleep(Duration::from_millis(300));
            std::fs::write(path.with_extension("tmp"), text).unwrap();
            std::fs::rename(path.with_extension("tmp"), path).unwrap();
        });
        let reply = exchange(&home, &main, "done");
        hook.join().unwrap();
        assert_eq!(reply.assert_ok().paths("kept"), NONE);
        only_b.assert_restored();
    }
}

#[test]
fn a_row_that_only_a_later_plan_deletes_is_not_listed_as_found() {
    let home = with_hook();
    let state = home.create_database(STATE_DB, STATE_1_SCHEMA);
    let main = home.chat("main");
    reset(&home, &main);
    // It stands for a row that the hook writes between the first plan and its search.
    state.insert(json!([["plugin_state_entries", {
        "plugin_id": "core:memory-artifact-provenance", "value_json": {"text": main.secret},
    }]]));
    let (path, text) = (home.path(NOTE), note(&main, SystemTime::now(), "gateway:sessions.reset"));
    let row = json!({"relativePath": "memory/2026-01-31-0905.md", "sessionKey": main.key}).to_string();
    let connection = state.open();
    let hook = std::thread::spawn(move || {
        std::thread::sleep(Duration::from_millis(700));
        connection.execute("UPDATE plugin_state_entries SET value_json = ?1", [row]).unwrap();
        drop(connection);
        std::fs::write(path.with_extension("tmp"), text).unwrap();
        std::fs::rename(path.with_extension("tmp"), path).unwrap();
    });
    let reply = exchange(&home, &main, "done");
    hook.join().unwrap();
    assert_eq!(reply.assert_ok().paths("kept"), NONE);
    assert_eq!(state.query("SELECT 1 FROM plugin_state_entries"), NONE);
}

#[test]
fn no_other_note_goes_although_it_was_written_meanwhile() {
    let (home, b, _) = with_bystander(with_hook());
    let main = home.chat("main");
    reset(&home, &main);
    let (now, ours) = (SystemTime::now(), "gateway:sessions.reset");
    let others = [
        note(&main, now - HOUR * 24, ours),
        note(&main, now - HOUR / 12, ours),
        note(&main, now, "telegram"),
        note(&b, now, ours),
    ];
    let others =
        Vec::from_iter((1..).zip(others).map(|(n, text)| home.write(&format!("{NOTE}-{n}.md"), text)));
    home.write(NOTE, note(&main, now, ours));
    let reply = exchange(&home, &main, "done");
    assert_eq!(reply.assert_ok().paths("kept"), others[..3]);
    assert!(others.iter().all(|note| home.exists(note)) && !home.exists(NOTE));
}

#[test]
fn if_it_never_comes_its_folder_is_listed() {
    let home = with_hook();
    let main = home.chat("main");
    reset(&home, &main);
    exchange(&home, &main, "done").assert_ok().assert_kept("root/workspace/memory", &["note"]);
    home.assert_nowhere(&main.secret);
}

#[test]
fn none_is_expected_while_the_hook_is_off() {
    let entry = |enabled: bool| json!({"session-memory": {"enabled": enabled}});
    for hooks in [
        Value::Null,
        json!({"enabled": false, "entries": entry(true)}),
        json!({"enabled": true, "entries": entry(false)}),
        json!({"entries": {"command-logger": {"enabled": true}}}),
    ] {
        let (home, _, only_b) = with_bystander(with_hooks(hooks));
        let main = home.chat("main");
        reset(&home, &main);
        assert_eq!(exchange(&home, &main, "done").assert_ok().paths("kept"), NONE);
        only_b.assert_restored();
    }
}

#[test]
fn there_is_no_reset_if_its_note_could_not_be_taken_back() {
    let named_by_model = with_hooks(json!({"entries": {"session-memory": {"llmSlug": true}}}));
    let outside = with_hook();
    outside.mkdir("elsewhere");
    outside.edit_json("root/openclaw.json", |config| {
        config["agents"] = json!({"defaults": {"workspace": outside.abs("elsewhere")}});
    });
    for home in [named_by_model, outside] {
        let main = home.chat("main");
        assert!(exchange(&home, &main, "available").assert_ok().warns("host-running"));
        home.assert_nowhere(&main.secret);
    }
}

#[test]
fn an_older_note_that_was_edited_long_after_the_reset_stays() {
    let home = with_hook();
    let main = home.chat("main");
    reset(&home, &main);
    let began = SystemTime::now() - HOUR / 3;
    let began_ms = began.duration_since(SystemTime::UNIX_EPOCH).unwrap().as_millis();
    home.set_mtime("root/.session-delete/intent.json", began_ms.try_into().unwrap());
    home.write(NOTE, note(&main, began - HOUR / 12, "gateway:sessions.reset") + "My own addition\n");
    exchange(&home, &main, "done").assert_ok().assert_kept(NOTE, &["note"]);
    assert!(home.exists(NOTE));
}
