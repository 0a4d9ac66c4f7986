//! Ids, which have no grammar.

use super::*;

#[test]
fn any_id_that_a_log_carries_can_be_deleted() {
    let (home, _, only_b) = with_bystander();
    for id in ["odd id/~1.x", "对话🦀", ".", "..", "../b", "a\\b", "*", "b.json", "b.jsonl", "~0062", " "]
    {
        let session = home.chat(id);
        home.delete(id).assert_ok();
        assert!(!home.exists(&session.dir), "{id}");
        only_b.assert_restored();
    }
}

#[test]
fn an_empty_id_or_a_path_that_nothing_carries_is_invalid() {
    let (home, b, _) = with_bystander();
    for id in ["", ".", "..", "b/", "../--work-app--/b", "..\\b", "../../workspace", &home.abs(&b.dir)] {
        home.assert_refuses(json!({"sessions": [id]}), "invalid-id");
    }
}

#[test]
fn an_id_matches_whole_and_in_its_case() {
    let home = Dsh::new();
    home.chat("session-10");
    for id in ["session-1", "session-100", "SESSION-10", "session-*", "--work-app--", "session.lock"] {
        home.assert_refuses(json!({"sessions": [id]}), "unknown");
    }
}

#[test]
fn an_id_that_only_a_record_carries_can_be_deleted() {
    let (home, _, only_b) = with_bystander();
    for id in ["a", "odd/id"] {
        home.remove(&home.chat(id).dir);
        home.delete(id).assert_ok();
        only_b.assert_restored();
    }
}
