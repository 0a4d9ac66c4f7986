//! Each file that a thread leaves, and those that stay.

use super::*;

/// Fills every place that is a file or a line.
fn furnish(home: &Codex, id: &str) {
    let text = secret(id);
    for path in [
        format!("root/shell_snapshots/{id}.1767225600000000000.sh"),
        format!("root/generated_images/{id}/1.png"),
        format!("root/tui-thread-reference-capabilities/{id}"),
        format!("{}.bak", Codex::rollout(id)),
    ] {
        home.write(&path, &text);
    }
    home.write(&Codex::lock(id), "");
    ["first", "second"].iter().for_each(|name| home.name(id, &format!("{name} {text}")));
    ["memories", "memories_v2"].iter().for_each(|folder| _ = home.summary(folder, id));
    _ = (home.attachment(id), home.pasted_image(id), home.hook_output(id));
}

#[test]
fn every_file_and_line_goes_and_settings_and_credentials_stay() {
    let home = Codex::new();
    furnish(&home, &home.chat("b"));
    for path in ["auth.json", "skills/mine/SKILL.md", "packages/bin/codex", "tmp/arg0/x", ".tmp/plugins/x"] {
        home.write(&format!("root/{path}"), "mine");
    }
    home.write("root/config.toml", "model = \"m\"\n");
    let only_b = home.snapshot();
    let a = home.chat("a");
    furnish(&home, &a);

    assert_eq!(home.delete(&a).assert_ok().erased(), [true]);

    assert_eq!(only_b.differences(&home.snapshot()), NONE);
    [&a, &secret(&a)].iter().for_each(|text| home.assert_nowhere(text));
}

#[test]
fn an_archived_or_compressed_rollout_is_listed_and_goes() {
    for (folder, ending) in
        [("archived_sessions", ""), ("archived_sessions", ".zst"), ("sessions/2026/01/01", ".zst")]
    {
        let (home, _, only_b) = with_bystander();
        let a = home.chat("a");
        let child = home.thread("child", json!({"subagent": "review"}), json!({"parent_thread_id": a}));
        for rollout in [&a, &child].map(|id| Codex::rollout(id)) {
            let (name, bytes) = (rollout.rsplit('/').next().unwrap(), home.read(&rollout));
            home.remove(&rollout);
            home.write(
                &format!("root/{folder}/{name}{ending}"),
                if ending.is_empty() { bytes } else { zstd_frame(bytes) },
            );
        }
        assert_eq!(home.list(json!({})).session(&a)["kind"], "chat");
        assert_eq!(home.delete(&a).assert_ok().descendants(), [child]);
        only_b.assert_restored();
    }
}

#[test]
fn an_attachment_stays_until_the_last_thread_that_names_it_goes() {
    let home = Codex::new();
    let (a, b) = (home.chat("a"), home.chat("b"));
    let files = [home.attachment(&a), home.pasted_image(&a)];
    files.iter().for_each(|file| home.log(&b, Codex::prompt(&format!("See {}", home.abs(file)))));

    let reply = home.delete(&a);

    for file in &files {
        assert_eq!(reply.assert_ok().assert_kept(file, &["shared"])["session"], b);
        assert!(home.exists(file));
    }
    home.delete(&b).assert_ok();
    home.assert_nowhere(&secret(&a));
}

#[test]
fn a_goal_ties_an_attachment_to_its_thread() {
    let home = Codex::new();
    let goals = home.create_database(Codex::GOALS, CODEX_GOALS_SCHEMA);
    let [(a, own), (_, others)] = ["a", "b"].map(|name| {
        let id = home.chat(name);
        let file = home.write(&format!("root/attachments/{}/goal-objective.md", uuid(name)), secret(&id));
        let objective = format!("Read the goal in {}", home.abs(&file));
        goals
            .insert(json!([["thread_goals", {"thread_id": id, "objective": objective, "status": "active"}]]));
        (id, file)
    });
    assert_eq!(home.list(json!({"kinds": ["remains"]})).field("sessions", "session"), NONE);
    home.delete(&a).assert_ok();
    assert_eq!([home.exists(&own), home.exists(&others)], [false, true]);
}

#[test]
fn a_file_that_only_a_tool_listed_or_that_is_the_users_own_stays() {
    let (home, ..) = with_bystander();
    let a = home.chat("a");
    let [listed, own] =
        ["tmp/codex-clipboard-Ab12Cd.png", "tmp/holiday.png"].map(|it| home.write(it, "an image"));
    home.log(&a, Codex::tool_output(&home.abs(&listed)) + &Codex::prompt(&home.abs(&own)));
    home.delete(&a).assert_ok().assert_kept(&listed, &["unproven"]);
    assert!(home.exists(&listed) && home.exists(&own));
}

#[test]
fn merged_memories_logs_and_the_desktop_apps_sidebar_are_listed_and_unchanged() {
    let (home, b, _) = with_bystander();
    let a = home.chat("a");
    let mut places = Vec::new();
    for (path, why, content) in [
        ("memories/raw_memories.md", "note", format!("## Thread `{a}`\n")),
        ("memories/phase2_workspace_diff.md", "note", format!("+thread_id: {a}\n")),
        ("memories/MEMORY.md", "note", "In the model's own words".into()),
        ("memories/memory_summary.md", "note", "In fewer words".into()),
        ("memories/.git/HEAD", "note", "ref: main".into()),
        ("log/codex-tui.log", "log", format!("thread_id={a}\n")),
        (".codex-global-state.json", "found", json!({"pinned": [a]}).to_string()),
    ] {
        places.push((home.write(&format!("root/{path}"), &content), why, content));
    }
    home.summary("memories", &a);
    let sidebar =
        home.create_database("root/sqlite/codex-dev.db", "CREATE TABLE local_thread_catalog (thread_id)");
    sidebar.insert(json!([["local_thread_catalog", {"thread_id": a}]]));

    let reply = home.delete(&a);

    for (path, why, content) in places {
        reply.assert_ok().assert_kept(&path, &[why]);
        assert_eq!(home.read_text(&path), content);
    }
    reply.assert_kept("root/sqlite/codex-dev.db", &["found"]);
    assert_eq!(sidebar.rows().len(), 1);
    assert_eq!(home.delete(&b).erased(), [true], "no memory was made of it");
}

#[test]
fn an_id_may_be_in_upper_case_but_not_cut_short() {
    let (home, _, only_b) = with_bystander();
    let a = home.chat("a");
    for text in [&a[..13], "../sessions", "attachment:.."] {
        home.assert_refuses(json!({"sessions": [text]}), "invalid-id");
    }
    assert_eq!(home.delete(&a.to_uppercase()).assert_ok().erased(), [true]);
    only_b.assert_restored();
}

#[test]
fn a_home_with_no_database_gains_no_file() {
    let home = Codex::without_databases();
    home.chat("b");
    let only_b = home.snapshot();
    let a = home.chat("a");
    let event = json!({"type": "user_message", "message": "The oldest kind of prompt, about Uppsala"});
    home.log(&a, Codex::record("event_msg", event));
    let cache = home.write("root/cache.txt", "The oldest kind of prompt, about Uppsala");

    assert_eq!(home.delete(&a).assert_ok().found(), [cache.as_str()]);

    home.remove(&cache);
    assert_eq!(only_b.differences(&home.snapshot()), NONE);
}
