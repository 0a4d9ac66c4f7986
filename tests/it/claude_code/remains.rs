//! What Claude Code's own clean-ups leave.

use super::*;

fn remains(home: &Home) -> Vec<String> {
    home.list(json!({"kinds": ["remains"]})).field("sessions", "session")
}

#[test]
fn history_lines_alone_are_a_conversation_that_takes_its_paste_along() {
    let (home, _, only_b) = with_bystander();
    let a = home.chat("a");
    home.paste(&a, "a long paste");
    home.remove(&home.transcript(&a));
    let listed = home.list(json!({"kinds": ["remains"]}));
    let item = listed.session(&a);
    assert_eq!(
        json!([item["title"], item["updatedAt"], item["project"]]),
        json!([secret(&a), THEN, ClaudeCode::CWD])
    );
    assert_eq!(listed.items("sessions").len(), 1);
    assert_eq!(home.delete(&a).assert_ok().erased(), [true]);
    only_b.assert_restored();
}

#[test]
fn what_a_purge_leaves_is_listed_and_goes_by_name_but_not_by_a_sweep() {
    let (home, b, _) = with_bystander();
    _ = (home.paste(&b, "in use"), home.plan(&b, "loud-heron"));
    let (only_b, history) = (home.snapshot(), home.read(HISTORY));
    let a = home.chat("a");
    _ = (home.paste(&a, "stray"), home.plan(&a, "quiet-otter"), home.job(&a));
    home.remove(&home.transcript(&a));
    home.write(HISTORY, history);
    let before = home.snapshot();
    home.sweep(true);
    before.assert_unchanged();
    let names = sorted(&[a, format!("paste:{}", &sha256("stray")[..16]), "plan:quiet-otter".into()]);
    assert_eq!(remains(&home), names);

    home.call(json!({"sessions": names})).assert_ok();

    only_b.assert_restored();
}

#[test]
fn a_paste_or_a_plan_in_use_does_not_go_by_its_own_name() {
    let (home, b, _) = with_bystander();
    _ = (home.paste(&b, "in use"), home.plan(&b, "loud-heron"));
    // Its slug is now far from the end.
    home.log(&b, ClaudeCode::prompt(&b, &"lorem ipsum ".repeat(20_000), json!({})));
    assert_eq!(remains(&home), NONE);
    let before = home.snapshot();
    let reply =
        home.call(json!({"sessions": ["plan:loud-heron", format!("paste:{}", &sha256("in use")[..16])]}));
    assert_eq!(reply.erased(), [false, false]);
    before.assert_unchanged();
}

#[test]
fn a_temp_folder_may_be_another_homes_and_is_no_remains() {
    let (home, ..) = with_bystander();
    let output = home.write(&format!("{}/tasks/b1.output", home.temp(&uuid("elsewhere"))), "text");
    home.mkdir(&format!("root/session-env/{}", uuid("never used")));
    home.sweep(true);
    assert_eq!((remains(&home), home.exists(&output)), (vec![], true));
}
