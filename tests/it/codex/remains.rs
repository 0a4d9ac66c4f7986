//! What Codex's own delete leaves, and what a sweep does about it.

use super::*;

fn remains(home: &Home) -> Vec<String> {
    home.list(json!({"kinds": ["remains"]})).field("sessions", "session")
}

#[test]
fn a_sweep_clears_free_pages_once_and_leaves_the_history_to_a_delete() {
    let (home, _, only_b) = with_bystander();
    let a = home.chat("a");
    home.host_delete(&a);
    assert_eq!(home.snapshot().holding(&secret(&a)), [Codex::HISTORY, Codex::STATE]);

    assert_eq!(home.sweep(true).paths("edited"), [Codex::STATE]);

    assert_eq!(home.snapshot().holding(&secret(&a)), [Codex::HISTORY]);
    assert_eq!(home.sweep(true).paths("edited"), NONE);
    let listed = home.list(json!({}));
    let item = listed.session(&a);
    assert_eq!(json!([item["kind"], item["title"], item["updatedAt"]]), json!(["remains", secret(&a), THEN]));
    assert_eq!(home.delete(&a).assert_ok().erased(), [true]);
    only_b.assert_restored();
}

#[test]
fn a_sweep_leaves_a_large_database_that_it_has_compacted() {
    let (home, b, _) = with_bystander();
    let logs = home.create_database(Codex::LOGS, CODEX_LOGS_SCHEMA);
    let row = |n: usize| json!(["logs", {"thread_id": b, "feedback_log_body": "x".repeat(n * 37 % 5000)}]);
    logs.insert((0..400).map(row).collect());
    logs.execute("DELETE FROM logs WHERE id % 7 = 0");
    assert!(home.sweep(false).paths("edited").contains(&Codex::LOGS.into()));
    assert_eq!(home.sweep(false).paths("edited"), NONE);
}

#[test]
fn deleting_remains_clears_the_free_pages_too() {
    let (home, ..) = with_bystander();
    let a = home.chat("a");
    home.host_delete(&a);
    home.delete(&a).assert_ok();
    home.assert_nowhere(&secret(&a));
}

#[test]
fn rows_with_no_rollout_are_remains_that_no_sweep_takes() {
    let (home, _, only_b) = with_bystander();
    let a = home.thread("a", "exec".into(), json!({}));
    home.remove(&Codex::rollout(&a));
    home.sweep(true);
    assert_eq!(home.list(json!({"kinds": ["remains"]})).session(&a)["project"], Codex::CWD);
    home.delete(&a).assert_ok();
    only_b.assert_restored();
}

#[test]
fn an_attachment_that_nothing_names_is_remains_under_its_own_name() {
    let (home, b, _) = with_bystander();
    let (a, in_use) = (home.thread("a", "exec".into(), json!({})), home.attachment(&b));
    let (stray, name) = (home.attachment(&a), format!("attachment:{}", uuid(&a)));
    home.host_delete(&a);
    home.sweep(true);
    assert_eq!(remains(&home), [name.as_str()]);

    home.call(json!({"sessions": [name, format!("attachment:{}", uuid(&b))]}));

    assert_eq!([home.exists(&stray), home.exists(&in_use)], [false, true]);
    assert_eq!(remains(&home), NONE);
}

#[test]
fn deleting_remains_lists_an_attachment_that_may_have_been_its_own() {
    let (home, ..) = with_bystander();
    let a = home.chat("a");
    let stray = home.attachment(&a);
    home.host_delete(&a);
    home.delete(&a).assert_ok().assert_kept(&stray, &["unproven"]);
    assert!(home.exists(&stray));
}

#[test]
fn hook_output_may_be_another_homes_and_is_no_remains() {
    let (home, ..) = with_bystander();
    let output = home.hook_output(&home.new_id("elsewhere"));
    home.sweep(true);
    assert_eq!((remains(&home), home.exists(&output)), (vec![], true));
}

#[test]
fn the_row_of_a_rollout_that_lies_elsewhere_is_no_remains_and_its_delete_says_so() {
    let (home, ..) = with_bystander();
    let a = home.chat("a");
    let rollout = home.rename(&Codex::rollout(&a), &Codex::rollout(&a).replace("root", "other"));
    home.update(&a, &format!("rollout_path = '{}'", home.abs(&rollout)));
    assert_eq!(remains(&home), NONE);
    home.delete(&a).assert_ok().assert_kept(&rollout, &["outside"]);
    assert_eq!(home.snapshot().holding(&secret(&a)), [rollout]);
}

#[test]
fn a_thread_that_only_the_logs_know_is_not_listed_but_is_searched_and_can_be_deleted() {
    let (home, ..) = with_bystander();
    let (a, titler) = (home.chat("a"), home.new_id("titler"));
    let row = json!({"thread_id": titler, "feedback_log_body": secret(&a)});
    home.create_database(Codex::LOGS, CODEX_LOGS_SCHEMA).insert(json!([["logs", row]]));
    assert_eq!(remains(&home), NONE);
    assert_eq!(home.delete(&a).assert_ok().found(), [format!("{}#logs", Codex::LOGS)]);
    home.delete(&titler).assert_ok();
    home.assert_nowhere(&secret(&a));
}
