//! `logs.json`, whose ids can be wrong, and `shell_history`, which has none.

use super::*;

/// One process: `first`, then `/clear`, then `second`.
fn cleared(home: &GeminiCli) -> [String; 2] {
    let first = home.chat("first");
    home.entry(&first, "/clear", home.tick());
    let second = home.headless(&uuid("second"));
    home.type_in(&second, "the second one's prompt", &first);
    home.shell(&second, "make second", &first);
    [first, second]
}

#[test]
fn entries_under_another_id_go_with_the_log_that_has_their_text() {
    let home = GeminiCli::new();
    let [first, second] = cleared(&home);
    assert_eq!(home.delete(&second).assert_ok().erased(), [true]);
    assert_eq!(prompts(&home), [&*secret(&first), "/clear"]);
    assert_eq!(home.read_text(GeminiCli::SHELL), "");
}

#[test]
fn the_next_conversations_entries_stay_and_are_no_remains() {
    let home = GeminiCli::new();
    let [first, second] = cleared(&home);
    assert_eq!(home.delete(&first).assert_ok().erased(), [true]);
    assert_eq!(prompts(&home), ["the second one's prompt", "make second"]);
    assert_eq!(home.read_text(GeminiCli::SHELL), "make second\n");
    assert_eq!(listed(&home), [second]);
    home.assert_refuses(json!({"sessions": [first]}), "unknown");
}

#[test]
fn of_two_logs_with_the_same_text_the_nearest_in_time_has_the_entry() {
    let home = GeminiCli::new();
    let [a, b] = ["a", "b"].map(|name| home.headless(&uuid(name)));
    let time = home.tick();
    for (id, at) in [(&a, time), (&b, time + 3000)] {
        home.entry(&a, "again", at);
        home.add(id, &[GeminiCli::message("user", at + 40, "again".into())]);
    }
    let entries = home.read_json(GeminiCli::PROMPTS);
    home.delete(&b).assert_ok();
    assert_eq!(home.read_json(GeminiCli::PROMPTS), json!([entries[0]]));
}

#[test]
fn a_forks_copy_of_a_prompt_does_not_own_its_entry() {
    let home = GeminiCli::new();
    let a = home.chat("a");
    let fork = home.fork("f", &a);
    home.remove(&home.log(&a));
    home.delete(&fork).assert_ok();
    assert_eq!(prompts(&home), [secret(&a)]);
}

#[test]
fn messages_that_a_set_replaced_count_too() {
    let home = GeminiCli::new();
    let [a, b] = ["a", "b"].map(|name| home.headless(&uuid(name)));
    let time = home.tick();
    home.entry(&b, "in a list", time);
    home.add(
        &a,
        &[json!({"$set": {"messages": [GeminiCli::message("user", time + 9, "in a list".into())]}})],
    );
    home.delete(&a).assert_ok();
    assert_eq!(prompts(&home), NONE);
}

#[test]
fn a_command_that_another_ran_too_goes_with_the_last_of_them() {
    let home = GeminiCli::new();
    let [a, b] = ["a", "b"].map(|name| home.chat(name));
    home.append(GeminiCli::SHELL, "nobody's\n");
    [&a, &b].iter().for_each(|id| home.shell(id, "git status", id));
    assert_eq!(home.delete(&a).assert_ok().erased(), [true]);
    assert_eq!(home.read_text(GeminiCli::SHELL), "nobody's\ngit status\n");
    home.delete(&b).assert_ok();
    assert_eq!(home.read_text(GeminiCli::SHELL), "nobody's\n");
}

#[test]
fn its_entries_go_from_a_history_that_the_host_set_aside_as_damaged() {
    let home = GeminiCli::new();
    let [a, b] = ["a", "b"].map(|name| home.chat(name));
    home.type_in(&a, &format!("{} once more", secret(&a)), &a);
    let sound = home.read_text(GeminiCli::PROMPTS);
    let aside = home
        .in_project("logs.json.malformed_json.1767225600000.bak", &sound[..sound.rfind(" more").unwrap()]);
    assert_eq!(home.delete(&a).assert_ok().erased(), [true]);
    home.assert_nowhere(&secret(&a));
    assert!(home.read_text(&aside).contains(&secret(&b)));
}

#[test]
fn an_entry_under_another_id_that_no_log_matches_is_found_by_its_words() {
    let home = GeminiCli::new();
    let [first, second] = cleared(&home);
    let time = home.turn(&second, "Marguerite's biopsy is on the ninth");
    home.entry(&first, "/ask Marguerite's biopsy is on the ninth", time - 50);
    assert_eq!(home.delete(&second).assert_ok().found(), [GeminiCli::PROMPTS]);
}

#[cfg(unix)]
#[test]
fn an_entry_that_an_unread_log_may_have_stays_and_is_listed() {
    let home = GeminiCli::new();
    let [first, second] = cleared(&home);
    home.symlink(&home.log(&second), &home.rename(&home.log(&second), "elsewhere.jsonl"));
    home.delete(&first).assert_ok().assert_kept(GeminiCli::PROMPTS, &["unproven"]);
    assert_eq!(prompts(&home), ["the second one's prompt", "make second"]);
}
