//! Trajectories, and the pointers that name them.

use super::*;

#[test]
fn an_outside_trajectory_goes_when_its_name_or_first_line_gives_the_id() {
    let a = Chat::named("a");
    let by_name = format!("traces/{}.jsonl", a.id);
    for (path, content) in [
        (by_name.as_str(), a.trajectory_text()),
        (&by_name, "torn".into()),
        ("traces/run.jsonl", a.trajectory_text()),
    ] {
        let (home, b, _) = with_bystander(OpenClaw::new());
        home.write(&format!("traces/{}.jsonl", b.id), b.trajectory_text());
        let only_b = home.snapshot();
        home.add(&a, json!({}));
        home.pointer(&a, &home.abs(&home.write(path, content)));
        assert!(home.delete(&a.key).assert_ok().paths("removed").contains(&path.into()));
        only_b.assert_restored();
    }
}

#[test]
fn a_target_that_is_not_provably_its_own_is_kept() {
    let (a, b) = (Chat::named("a"), Chat::named("b"));
    for (path, content) in [
        ("data/orders.jsonl".into(), "{\"order\": 1}\n".into()),
        (format!("traces/{}.jsonl", a.id), b.trajectory_text()),
        (format!("traces/{}.jsonl", b.id), a.trajectory_text()),
        (format!("root/agents/work/sessions/{}.jsonl", uuid("unclaimed")), a.trajectory_text()),
        (b.transcript(), b.transcript_text()),
    ] {
        let (home, ..) = with_bystander(OpenClaw::new());
        home.write(&path, content);
        let before = home.snapshot();
        home.add(&a, json!({}));
        home.pointer(&a, &home.abs(&path));
        home.delete(&a.key).assert_ok().assert_kept(&path, &["unproven", "outside", "shared"]);
        before.assert_restored();
    }
}

#[test]
fn a_malformed_pointer_is_removed_and_not_followed() {
    let home = OpenClaw::new();
    home.chat("b");
    let a = Chat::named("a");
    let target = home.abs(&home.write(&format!("traces/{}.jsonl", a.id), a.trajectory_text()));
    let not_jsonl = home.abs(&home.write(&format!("traces/{}.txt", a.id), a.trajectory_text()));
    let before = home.snapshot();
    let pointer = |schema: &str, file: Value| json!({"traceSchema": schema, "runtimeFile": file}).to_string();
    for content in [
        String::new(),
        "{\"traceSchema\":".into(),
        pointer("something-else", json!(target)),
        pointer("openclaw-trajectory-pointer", json!(not_jsonl)),
        pointer("openclaw-trajectory-pointer", json!(format!("../../../../traces/{}.jsonl", a.id))),
        pointer("openclaw-trajectory-pointer", json!(7)),
    ] {
        home.add(&a, json!({}));
        home.write(&a.file(".trajectory-path.json"), content);
        home.delete(&a.key).assert_ok();
        before.assert_restored();
    }
}

#[test]
fn a_target_that_is_already_gone_is_fine() {
    let (home, _, only_b) = with_bystander(OpenClaw::new());
    let a = home.chat("a");
    home.pointer(&a, &home.abs(&format!("nowhere/{}.jsonl", a.id)));
    assert_eq!(home.delete(&a.key).assert_ok().paths("kept"), NONE);
    only_b.assert_restored();
}

#[cfg(unix)]
#[test]
fn a_target_that_is_a_link_is_not_followed() {
    let (home, ..) = with_bystander(OpenClaw::new());
    let a = home.chat("a");
    let real = home.write("data/precious.jsonl", a.trajectory_text());
    home.pointer(&a, &home.abs(&home.symlink(&format!("traces/{}.jsonl", a.id), &real)));
    home.delete(&a.key).assert_ok();
    assert_eq!(home.read_text(&real), a.trajectory_text());
}

#[test]
fn a_crash_leftover_goes_by_its_content() {
    let (home, b, _) = with_bystander(OpenClaw::new());
    home.write(&format!("{SESSIONS}/.openclaw-trajectory-1.tmp"), b.trajectory_text());
    let only_b = home.snapshot();
    let a = home.chat("a");
    home.write(&format!("{SESSIONS}/.openclaw-trajectory-2.tmp"), a.trajectory_text());
    home.delete(&a.key).assert_ok();
    only_b.assert_restored();
}

#[test]
fn the_target_of_a_shared_pointer_is_kept() {
    let (home, b, _) = with_bystander(OpenClaw::new());
    let target = home.write(&format!("traces/{}.jsonl", b.id), b.trajectory_text());
    home.pointer(&b, &home.abs(&target));
    let a = home.chat_with("a", json!({"sessionFile": home.abs(&b.transcript())}));
    home.delete(&a.key).assert_ok().assert_kept(&target, &["shared"]);
}

#[test]
fn list_counts_the_outside_trajectory_that_a_delete_takes_and_no_other() {
    let home = OpenClaw::new();
    let (a, b) = (home.chat("a"), home.chat("b"));
    let own = home.write(&format!("traces/{}.jsonl", a.id), a.trajectory_text());
    let pointer = home.pointer(&a, &home.abs(&own));
    home.pointer(&b, &home.abs(&home.write("data/orders.jsonl", "{\"order\": 1}\n")));
    let size: usize = [a.transcript(), own, pointer].iter().map(|file| home.read(file).len()).sum();

    let listed = home.list(json!({}));

    assert_eq!(listed.session(&a.key)["bytes"], size);
    for chat in [a, b] {
        assert_eq!(listed.session(&chat.key)["bytes"], home.delete(&chat.key).assert_ok()["bytes"]);
    }
}
