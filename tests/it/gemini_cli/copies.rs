//! Saved tags, bug reports and error reports, which have no id.

use super::*;

#[test]
fn a_copy_goes_if_the_log_has_all_that_was_typed_in_it() {
    let home = GeminiCli::new();
    let [a, b] = ["a", "b"].map(|name| home.headless(&uuid(name)));
    [&a, &b].iter().for_each(|id| _ = home.turn(id, "a long greeting that both of them have in common"));
    let (text, shell) = (secret(&a), "I ran the following shell command:\n```sh\nls\n```");
    let typed = [&*text, "a long greeting that both of them have in common", shell];
    let own = [
        home.log(&a),
        home.tag("my%20tag", &typed),
        home.error_report("1", &typed),
        home.in_project("bug-report-history-1.json", GeminiCli::history(&typed).to_string()),
    ];
    home.tag("of-b", &[&secret(&b)]);
    home.tag("empty", &[]);
    let mixed = home.tag("mixed", &[&text, "typed elsewhere"]);
    let before = home.snapshot();

    home.delete(&a).assert_ok().assert_kept(&mixed, &["found"]);

    before.assert_changes(&own, &[]);
}

#[test]
fn a_copy_that_a_fork_holds_too_goes_with_the_fork() {
    let home = GeminiCli::new();
    let a = home.chat("a");
    let copies = [home.tag("t", &[&secret(&a)]), home.error_report("1", &[&secret(&a)])];
    let fork = home.fork("f", &a);
    let reply = home.delete(&a);
    copies.iter().for_each(|copy| assert_eq!(reply.assert_kept(copy, &["shared"])["session"], fork));
    assert!(copies.iter().all(|copy| home.exists(copy)));
    home.delete(&fork).assert_ok();
    home.assert_nowhere(&secret(&a));
}

#[test]
fn a_tag_that_it_resumed_or_that_outlived_its_log_stays() {
    let home = GeminiCli::new();
    let [resumer, expired] = ["a", "b"].map(|name| home.chat(name));
    let tags = [&resumer, &expired].map(|id| home.tag(&id[..8], &[&secret(id)]));
    home.set_mtime(&tags[0], THEN - 9 * DAY);
    home.remove(&home.log(&expired));
    assert_eq!(home.call(json!({"sessions": [resumer, expired]})).assert_ok().found(), sorted(&tags));
    assert!(tags.iter().all(|tag| home.exists(tag)));
}

#[test]
fn a_tag_with_the_same_prompt_and_another_answer_stays() {
    let home = GeminiCli::new();
    let a = home.chat("a");
    let tag = home.tag("precious", &[&secret(&a)]);
    home.write(&tag, home.read_text(&tag).replace("Noted", "A wholly different answer"));
    home.delete(&a).assert_ok().assert_kept(&tag, &["found"]);
    assert!(home.exists(&tag));
}
