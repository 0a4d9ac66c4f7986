//! `sweep`.

use super::*;

#[test]
fn clears_the_checkpoints_of_a_log_that_is_gone() {
    let (home, b, _) = with_bystander();
    let backup = |session: &Session| {
        home.write(&format!("{}.bak.202601010000", session.checkpoint()), &session.secret)
    };
    backup(&b);
    let live = home.snapshot();
    let a = home.chat("a");
    backup(&a);
    home.remove(&a.dir);
    home.sweep(false);
    home.assert_nowhere(&a.secret);
    assert_eq!(live.changes().removed, NONE);
    assert!(home.workspace_ids().contains(&b.id));
}

#[test]
fn changes_nothing_of_a_session_that_has_a_log_even_with_orphans() {
    let (home, b, _) = with_bystander();
    home.subagent("child", &b);
    home.write(&home.chat("damaged").log(), "not zstd");
    home.chat("odd id/对话");
    home.chat_with("fork-of-a-deleted-chat", json!({"parentSession": "gone", "isSeeded": true}));
    home.chat("in-no-workspace");
    home.edit_json(WORKSPACE, |store| {
        drop(store["tables"]["workspaces"]["w1"]["sessionIds"].as_array_mut().unwrap().pop())
    });
    home.write(&format!("tmp/dsh-spill-Ab12Cd/session-{}/result.txt", &sha256("b")[..12]), &b.secret);
    let before = home.snapshot();
    home.sweep(true);
    before.assert_unchanged();
}

#[test]
fn a_sub_agent_whose_parent_is_missing_is_not_proven_deleted() {
    let home = Dsh::new();
    home.chat_with("child", json!({"parentSession": "gone", "origin": "subagent"}));
    let before = home.snapshot();
    home.sweep(false);
    before.assert_unchanged();
}

#[test]
fn a_temp_file_may_be_another_homes_and_an_upload_may_be_about_to_be_sent() {
    let (home, ..) = with_bystander();
    home.write(&format!("tmp/dsh-spill-Ab12Cd/session-{}/result.txt", &sha256("elsewhere")[..12]), "text");
    let hash = sha256("never sent");
    home.write(&format!("root/attachments/v1/file-objects/{}/{hash}", &hash[..2]), "never sent");
    let before = home.snapshot();
    home.sweep(false);
    before.assert_unchanged();
}

#[test]
fn an_unreadable_workspace_store_is_refused() {
    let home = Dsh::new();
    home.remove(&home.chat("a").dir);
    home.write(WORKSPACE, "{\"unit\":");
    home.assert_refuses(json!({"op": "sweep"}), "unreadable-store");
}

#[test]
fn a_log_that_a_patch_moved_is_not_taken_for_gone() {
    let (home, b, _) = with_bystander();
    home.write(
        "root/cordis.patch.yml",
        "- id: session-persistence-jsonl\n  config:\n    root: !!js logs()\n",
    );
    home.rename("root/sessions", "logs");
    home.assert_refuses(json!({"op": "sweep", "orphans": true}), "out-of-scope");
    home.assert_refuses(json!({"sessions": [b.id]}), "out-of-scope");

    home.call(json!({"sessions": [b.id], "extraRoots": [home.abs("logs")]})).assert_ok();
    home.assert_nowhere(&b.secret);
}

#[test]
fn a_home_without_any_project_folder_makes_no_orphans_unless_the_user_says_so() {
    let (home, b, _) = with_bystander();
    let image = attachments::attach_image(&home, &b, "an image");
    home.set_mtime(&image, THEN);
    home.rename("root/sessions", "unplugged");
    home.assert_refuses(json!({"op": "sweep", "orphans": true}), "unreadable-store");
    home.call(json!({"op": "sweep", "orphans": true, "extraRoots": [home.abs("root/sessions")]})).assert_ok();
    assert_eq!(home.workspace_ids(), NONE);
}
