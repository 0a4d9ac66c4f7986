//! Whose a log is, in every layout, and what `list` makes of it.

use super::*;

/// As 0.36.0 and earlier write it.
fn document(id: &str, time: u64, text: &str) -> String {
    let messages = json!([("user", text), ("gemini", "Noted")].map(|(kind, it)| GeminiCli::message(
        kind,
        time,
        it.into()
    )));
    let (start, messages) = (rfc3339(time), format!("{messages:#}").replace('\n', "\n  "));
    format!(
        "{{\n  \"sessionId\": \"{id}\",\n  \"projectHash\": \"5e\",\n  \"startTime\": \"{start}\",\n  \
         \"lastUpdated\": \"{}\",\n  \"messages\": {messages}\n}}",
        rfc3339(THEN)
    )
}

#[test]
fn every_log_of_the_id_goes_in_every_project_with_its_damaged_copies() {
    let home = GeminiCli::new();
    let b = home.chat("b");
    let only_b = home.snapshot();
    let a = home.chat("a");
    let (log, short) = (home.log(&a), &a[..8]);
    home.write(&format!("{log}.tmp-41"), home.read(&log));
    home.write(&format!("{log}.unreadable-1767225600000"), secret(&a));
    home.write(log.trim_end_matches('l'), document(&a, THEN, &secret(&a)));
    home.in_project(&format!("chats/session-2026-01-02T00-00-1-{short}.jsonl"), home.header(&a));
    home.write(&log.replace("/app/", "/app-1/"), home.read(&log));
    assert_eq!(listed(&home), sorted(&[&a, &b]));

    assert_eq!(home.delete(&a).assert_ok().erased(), [true]);

    only_b.assert_restored();
}

#[test]
fn ids_that_begin_alike_are_told_apart_and_a_number_is_no_position() {
    let home = GeminiCli::new();
    home.headless("nightly-build-b");
    let only_b = home.snapshot();
    let a = home.headless("nightly-build-a");
    for unknown in ["nightly-", "nightly-build", "1", "1f000000-0000-4000-8000-000000000000"] {
        home.assert_refuses(json!({"sessions": [unknown]}), "unknown");
    }
    home.assert_refuses(json!({"sessions": ["../chats"]}), "invalid-id");
    home.delete(&a).assert_ok();
    only_b.assert_restored();
}

#[test]
fn a_log_with_no_header_goes_by_the_start_of_a_uuid() {
    let home = GeminiCli::new();
    let a = home.headless(&uuid("a"));
    home.write(&home.log(&a), jsonl(&[GeminiCli::message("user", THEN, secret(&a).into())]));
    assert_eq!(home.list(json!({"kinds": ["remains"]})).items("sessions").len(), 1);
    home.sweep(true);
    home.delete(&a).assert_ok();
    home.assert_nowhere(&secret(&a));
}

#[test]
fn a_log_with_no_header_that_could_be_a_twins_is_listed_and_has_a_name_of_its_own() {
    let home = GeminiCli::new();
    let [a, b] = ["nightly-a", "nightly-b"].map(|id| home.headless(id));
    home.write(&home.log(&b), secret(&b));
    home.assert_refuses(json!({"sessions": ["nightly-c"]}), "unknown");

    home.delete(&a).assert_ok().assert_kept(&home.log(&b), &["unproven"]);

    home.call(json!({"sessions": listed(&home)})).assert_ok();
    home.assert_nowhere(&secret(&b));
}

#[test]
fn a_log_that_is_cut_short_is_deleted() {
    let home = GeminiCli::new();
    let a = home.chat("a");
    let log = home.read(&home.log(&a));
    home.write(&home.log(&a), [&log[..log.len() - 30], b"\xff\x00"].concat());
    home.delete(&a).assert_ok();
    home.assert_nowhere(&secret(&a));
}

#[test]
fn a_folder_that_an_upgrade_copied_is_cleaned_twice() {
    let home = GeminiCli::new();
    let hashed = format!("root/tmp/{}", sha256(home.abs("app")));
    let [a, b] = ["a", "b"].map(uuid);
    for id in [&a, &b] {
        let time = home.tick();
        home.in_project(
            &format!("chats/session-2026-01-01T00-00-{}.json", &id[..8]),
            document(id, time, &secret(id)),
        );
        home.entry(id, &secret(id), time - 20);
        // That release has a `!` command only in the histories.
        home.entry(id, &format!("echo {}", secret(id)), time + 500);
        home.append(GeminiCli::SHELL, format!("echo {}\n", secret(id)));
        home.in_project(
            &format!("checkpoint-{}.json", &id[..8]),
            GeminiCli::history(&[&secret(id)]).to_string(),
        );
    }
    for (path, bytes) in home.snapshot().files().filter(|(path, _)| !path.ends_with(".project_root")) {
        home.write(&path.replace(GeminiCli::PROJECT, &hashed), bytes);
    }
    let cache = home.write("root/plugin-x/cache", secret(&a));
    assert_eq!(home.list(json!({})).session(&a)["title"], secret(&a));

    assert_eq!(home.delete(&a).assert_ok().found(), [cache.as_str()]);

    assert_eq!(home.snapshot().holding(&secret(&a)), [cache]);
    assert_eq!(home.snapshot().holding(&secret(&b)).len(), 8);
}

#[test]
fn list_gives_the_last_summary_or_the_first_prompt_and_the_last_recorded_time() {
    let home = GeminiCli::new();
    let [a, failed] = ["a", "failed"].map(uuid);
    for id in [&a, &failed] {
        home.begin(id, &format!("session-2026-01-01T00-00-{}", &id[..8]));
        ["/help", "? keys", "<hook_context>x", "The real prompt"]
            .iter()
            .for_each(|text| _ = home.turn(id, text));
    }
    home.add(&failed, &[json!({"$rewindTo": "x"})]);
    home.turn(&a, &"long ".repeat(20_000));
    let sets = [
        json!({"summary": "First"}),
        json!({"lastUpdated": rfc3339(THEN + DAY)}),
        json!({"summary": "Second"}),
    ];
    home.add(&a, &sets.map(|fields| json!({"$set": fields})));
    home.tool(&a, json!({"args": {"summary": "A tool's", "lastUpdated": rfc3339(THEN + 2 * DAY)}}), "");

    let reply = home.list(json!({"project": home.path("app")}));

    let facts = |id| ["title", "updatedAt"].map(|field| reply.session(id)[field].clone());
    assert_eq!(facts(&a), [json!("Second"), json!(THEN + DAY)]);
    assert_eq!(facts(&failed), [json!("The real prompt"), json!(THEN)]);
}

#[test]
fn a_nested_sub_agent_goes_with_its_own_parent_and_the_folder_with_the_last() {
    let home = GeminiCli::new();
    let a = home.chat("a");
    let [child, sibling] = ["child", "sibling"].map(|name| home.subagent(name, &a));
    let nested = home.subagent("nested", &child);
    assert_eq!(home.delete(&child).assert_ok().descendants(), [nested]);
    assert_eq!(listed(&home), sorted(&[&a, &sibling]));
    home.delete(&a).assert_ok();
    assert!(!home.exists(&format!("{}/chats/{a}", GeminiCli::PROJECT)));
}

#[test]
fn a_fork_of_an_exported_file_is_known_by_its_messages() {
    let home = GeminiCli::new();
    let [a, _] = ["a", "unrelated"].map(|name| home.chat(name));
    let fork = home.import("f", &a, "app/exported.json");
    let holders = |id: &str| home.call(json!({"sessions": [id], "dryRun": true})).field("kept", "session");
    assert_eq!([holders(&a), holders(&fork)], [[fork], [a]]);
}

#[cfg(feature = "cli")]
#[test]
fn the_variable_names_the_folder_above_the_root_and_the_sandbox_has_a_second() {
    let home = GeminiCli::new();
    home.mkdir("moved/.gemini");
    home.mkdir("moved/.cache/.gemini");
    let request = json!({"op": "info", "host": "gemini-cli"}).to_string();
    let reply = home.call_in_child(&request, &[("GEMINI_CLI_HOME", &home.abs("moved"))]);
    assert_eq!(
        reply.field("hosts", "root"),
        ["moved/.cache/.gemini", "moved/.gemini"].map(|it| home.abs(it))
    );
}

#[test]
fn a_projects_own_gemini_folder_is_no_home() {
    let home = Home::new("gemini-cli");
    home.write("root/settings.json", "{}");
    home.assert_refuses(json!({"op": "list"}), "wrong-host");
}

#[test]
fn a_chosen_id_in_two_projects_is_two_conversations() {
    let home = GeminiCli::new();
    let other = |path: &str| path.replace("/app/", "/other/");
    let fill = |text: &str| {
        home.type_in(&home.headless("nightly"), text, "nightly");
        home.subagent(text, "nightly");
        home.output("nightly", "nightly");
        home.in_project("nightly/tracker/1.json", text);
    };
    fill("in the other project");
    for (path, bytes) in home.snapshot().files().filter(|(path, _)| path.starts_with(GeminiCli::PROJECT)) {
        home.write(
            &other(path),
            String::from_utf8_lossy(bytes).replace(&sha256(home.abs("app")), "0123456789"),
        );
    }
    home.remove(GeminiCli::PROJECT);
    home.write(GeminiCli::PROMPTS, "[]");
    let only_other = home.snapshot();
    fill("in this project");
    let names = [format!("nightly@{}", &sha256(home.abs("app"))[..8]), "nightly@01234567".into()];
    assert_eq!(home.list(json!({"kinds": ["chat"]})).field("sessions", "session"), sorted(&names));
    assert!(
        home.assert_refuses(json!({"sessions": ["nightly"]}), "invalid-id").message().contains(&names[0])
    );

    home.delete(&names[0]).assert_ok();

    only_other.assert_restored();
    home.delete(&names[1]).assert_ok();
    assert_eq!(listed(&home), NONE);
}

#[test]
fn a_log_with_no_header_is_not_taken_for_one_of_its_name_in_another_project() {
    let home = GeminiCli::new();
    let a = home.headless("nightly-a");
    let others = home.write(&home.log(&a).replace("/app/", "/other/"), "another's turns");
    home.delete(&a).assert_ok();
    assert!(home.exists(&others));
}

#[test]
fn a_sub_agent_is_titled_by_its_task_and_not_by_its_result() {
    let home = GeminiCli::new();
    let child = home.subagent("child", &home.chat("a"));
    home.add(&child, &[json!({"$set": {"summary": "{\"response\": \"Done.\"}"}})]);
    let log = home.read_text(&home.log(&child));
    home.write(&home.log(&child), log.replacen("\"main\"", "\"subagent\"", 1));
    assert_eq!(home.list(json!({})).session(&child)["title"], secret(&child));
}
