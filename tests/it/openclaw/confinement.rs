//! Paths that lead out of the sessions folder: strays, links and moved homes.

use super::*;

#[test]
fn an_entry_that_names_a_file_elsewhere_is_out_of_scope() {
    let home = OpenClaw::new();
    let other_agents = home.chat("agent:work:b").transcript();
    let outside = home.write("data/x.jsonl", "the user's");
    let sibling = home.write("root/agents/main/sessions-old/x.jsonl", "the user's");
    for file in [
        home.abs(&outside),
        home.abs(&other_agents),
        home.abs(&sibling),
        format!("{}/../../../../{outside}", home.abs(SESSIONS)),
        format!("../../../../{outside}"),
        "C:\\data\\x.jsonl".into(),
        "C:/data/x.jsonl".into(),
        "/data/x.jsonl".into(),
    ] {
        let a = home.chat_with("a", json!({"sessionFile": file}));
        home.assert_refuses(json!({"sessions": [a.key]}), "out-of-scope");
    }
}

#[test]
fn an_id_that_is_a_path_leads_nowhere() {
    let home = OpenClaw::new();
    let outside = home.write("data/x.jsonl", "the user's");
    let a = Chat::named("a");
    for id in ["../../../../data/x".into(), home.abs("data/x")] {
        for entry in [json!({"sessionId": id}), json!({"sessionId": a.id, "usageFamilySessionIds": [id]})] {
            home.set_entry(&a, entry);
            let reply = home.delete(&a.key);
            assert!(matches!(reply.outcomes()[..], ["ok" | "out-of-scope"]), "{:#}", reply.json);
            assert_eq!(home.read_text(&outside), "the user's");
        }
    }
}

#[test]
fn a_home_from_another_machine_means_its_local_files() {
    let (home, _, only_b) = with_bystander(OpenClaw::new());
    for old_folder in [
        "/home/node/.openclaw/agents/main/sessions/",
        "C:\\Users\\李\\.openclaw\\agents\\main\\sessions\\",
        "C:/Users/me/.openclaw/agents/main/sessions/",
    ] {
        let a = home.chat_with("a", json!({"sessionFile": format!("{old_folder}named.jsonl")}));
        home.rename(&a.transcript(), &format!("{SESSIONS}/named.jsonl"));
        home.trajectory(&a);
        home.pointer(&a, &format!("{old_folder}{}.trajectory.jsonl", a.id));
        home.delete(&a.key).assert_ok();
        only_b.assert_restored();
    }
}

fn copy_of(original: &OpenClaw) -> OpenClaw {
    let copy = OpenClaw::new();
    for (path, bytes) in original.snapshot().files().filter(|(path, _)| path.starts_with("root/")) {
        copy.write(path, bytes);
    }
    copy
}

#[test]
fn deleting_from_a_copy_leaves_the_original() {
    let (original, ..) = with_bystander(OpenClaw::with_state_db());
    let a = original.chat("a");
    original.trajectory(&a);
    let upload =
        original.abs(&original.write(&format!("root/media/inbound/{}.png", uuid("upload")), &a.secret));
    original
        .append(&a.transcript(), jsonl(&[json!({"type": "message", "message": {"MediaPaths": [upload]}})]));
    let child = original.subagent("subagent:s", &a);
    let folder = format!("root/workspace/.openclaw/attachments/{}", uuid("brief"));
    original.write(&format!("{folder}/brief.txt"), &a.secret);
    original.state_db().insert(json!([["subagent_runs", {
        "run_id": "r", "child_session_key": child.key, "requester_session_key": a.key,
        "payload_json": {"attachmentsDir": original.abs(&folder)},
    }]]));
    let config = json!({"agents": {"defaults": {"workspace": original.abs("root/workspace")}}});
    original.write_json("root/openclaw.json", &config);

    let (untouched, copy) = (original.snapshot(), copy_of(&original));
    copy.delete(&a.key).assert_ok();
    untouched.assert_unchanged();
    copy.assert_nowhere(&a.secret);
    assert_eq!(copy.keys(INDEX), ["agent:main:b"]);
}

#[test]
fn a_copy_leaves_the_outside_trajectory_that_the_original_uses() {
    let original = OpenClaw::new();
    let a = original.chat("a");
    let trajectory = original.abs(&original.write(&format!("traces/{}.jsonl", a.id), a.trajectory_text()));
    original.pointer(&a, &trajectory);
    let (untouched, copy) = (original.snapshot(), copy_of(&original));
    copy.delete(&a.key).assert_ok().assert_kept(&trajectory.replace('\\', "/"), &["outside", "shared"]);
    untouched.assert_unchanged();
    copy.assert_nowhere(&a.secret);
}

#[test]
fn a_copy_of_a_sqlite_home_leaves_the_originals_databases() {
    let (original, ..) = sqlite_with_bystander();
    let a = original.node("a");
    original.state_db().execute(&format!("UPDATE agent_databases SET path = '{}'", original.abs(AGENT_DB)));
    let (untouched, copy) = (original.snapshot(), copy_of(&original));
    copy.delete(&a.key).assert_ok();
    untouched.assert_unchanged();
    copy.assert_nowhere(&a.secret);
}

#[cfg(unix)]
mod links {
    use super::*;

    #[test]
    fn the_root_itself_may_be_one() {
        let (home, _, only_b) = with_bystander(OpenClaw::new());
        let a = home.chat("a");
        let outside = home.write(&format!("traces/{}.jsonl", a.id), a.trajectory_text());
        home.pointer(&a, &home.abs(&outside));
        home.symlink("link", "root");
        home.call(json!({"sessions": [a.key], "root": home.path("link")})).assert_ok();
        only_b.assert_restored();
    }

    #[test]
    fn a_transcript_that_leads_outside_is_out_of_scope() {
        let home = OpenClaw::new();
        let a = home.chat("a");
        home.symlink(&a.transcript(), &home.rename(&a.transcript(), "data/x.jsonl"));
        home.assert_refuses(json!({"sessions": [a.key]}), "out-of-scope");

        home.symlink(&format!("{SESSIONS}/sub"), "data");
        let c = home.chat_with("c", json!({"sessionFile": "sub/x.jsonl"}));
        home.assert_refuses(json!({"sessions": [c.key]}), "out-of-scope");
    }

    #[test]
    fn a_store_behind_one_is_refused_and_never_unknown() {
        for linked in [INDEX, SESSIONS, "root/agents/main", "root/agents"] {
            let home = OpenClaw::new();
            let a = home.chat("a");
            home.symlink(linked, &home.rename(linked, "elsewhere"));
            let before = home.snapshot();
            let reply = home.delete(&a.key);
            assert!(
                matches!(reply.outcomes()[..], ["out-of-scope" | "unreadable-store"]),
                "{linked}: {:#}",
                reply.json
            );
            before.assert_unchanged();
        }
    }

    #[test]
    fn an_archive_that_is_one_never_takes_its_target() {
        let (home, b, only_b) = with_bystander(OpenClaw::new());
        let a = home.chat("a");
        home.symlink(&a.file(&format!(".jsonl.reset.{STAMP}")), &b.transcript());
        home.delete(&a.key).assert_ok();
        only_b.assert_restored();
    }
}

#[test]
fn a_copy_that_no_entry_betrays_leaves_the_originals_trajectories() {
    for is_trimmed in [false, true] {
        let original = OpenClaw::new();
        let a = Chat { dir: "root/sessions".into(), ..Chat::named("a") };
        original.add(&a, json!({}));
        let [trajectory, _] = original.trajectory(&a);
        if !is_trimmed {
            let data = json!({"sessionFile": original.abs(&a.transcript())});
            original
                .write(&trajectory, jsonl(&[json!({"sessionId": a.id, "sessionKey": a.key, "data": data})]));
        }
        original.host_delete(&a);
        let (untouched, copy) = (original.snapshot(), copy_of(&original));
        copy.sweep(false);
        untouched.assert_unchanged();
        copy.assert_nowhere(&a.secret);
    }
}
