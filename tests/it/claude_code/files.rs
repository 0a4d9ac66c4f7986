//! Each file that a session leaves, and those that stay.

use super::*;

/// Fills every place.
fn furnish(home: &ClaudeCode, id: &str) {
    for path in [
        "<project>/<id>.orphaned-1767225600.jsonl",
        "<project>/<id>.jsonl.superseded-1",
        "<project>/<id>/tool-results/b1.txt",
        "<project>/<id>/custom-title.json",
        "<project>/<id>/subagents/model-calls/calls.jsonl.record",
        "projects/-work-other/<id>/tool-results/b2.txt",
        "file-history/<id>/0a1b@v1",
        "tasks/<id>/1.json",
        "todos/<id>-agent-<id>.json",
        "session-env/<id>/hook-0.sh",
        "debug/<id>.txt",
        "image-cache/<id>/1.png",
        "uploads/<id>/photo.jpg",
        "dev-mods/<id>/mod.ts",
        "telemetry/1p_failed_events.<id>.0b7c1a52-6f0e-4d3a-9c55-1f2e3d4c5b6a.json",
        "usage-data/facets/<id>.json",
        "feedback-bundles/<id>.zip",
        "feedback/drafts/<id>.json",
    ] {
        let path = format!("root/{}", path.replace("<id>", id));
        home.write(&path.replace("root/<project>", ClaudeCode::PROJECT), secret(id));
    }
    for name in ["tasks/b1.output", "images/1.png", "scratchpad/notes.md"] {
        home.write(&format!("{}/{name}", home.temp(id)), secret(id));
    }
    let slug = format!("about-{}-quiet-otter", &sha256(id)[..6]);
    _ = (
        home.job(id),
        home.paste(id, &secret(id)),
        home.plan(id, &slug),
        home.plan(&home.subagent(id, id), &slug),
    );
}

#[test]
fn every_file_and_line_goes_and_settings_and_credentials_stay() {
    let (home, a) = (ClaudeCode::new(), uuid("a"));
    furnish(&home, &home.chat("b"));
    for path in [
        "settings.json",
        ".credentials.json",
        "stats-cache.json",
        "shell-snapshots/1.sh",
        "sessions/7.ab.key",
    ] {
        home.write(&format!("root/{path}"), "mine");
    }
    for path in [
        ".claude.json",
        "backups/.claude.json.backup.1",
        "plugins/store/x.json",
        "statsig/statsig.failed_logs.1",
    ] {
        home.write_json(&format!("root/{path}"), &json!({"lastSessionId": a}));
    }
    let only_b = home.snapshot();
    furnish(&home, &home.chat("a"));

    assert_eq!(home.delete(&a).assert_ok().erased(), [true]);

    assert_eq!(only_b.differences(&home.snapshot()), NONE);
}

#[test]
fn a_transcript_in_two_projects_goes_from_both() {
    let (home, _, only_b) = with_bystander();
    let a = home.chat("a");
    home.write(&format!("root/projects/-work-moved/{a}.jsonl"), home.read(&home.transcript(&a)));
    assert_eq!(home.list(json!({})).items("sessions").len(), 2);
    home.delete(&a).assert_ok();
    only_b.assert_restored();
}

#[test]
fn a_paste_or_a_plan_stays_until_the_last_session_that_uses_it_goes() {
    let home = ClaudeCode::new();
    let (a, b) = (home.chat("a"), home.chat("b"));
    let [files, _] = [&b, &a].map(|id| [home.paste(id, &secret(&a)), home.plan(id, "quiet-otter")]);

    let reply = home.delete(&a);

    for file in &files {
        assert_eq!(reply.assert_ok().assert_kept(file, &["shared"])["session"], b);
        assert!(home.exists(file));
    }
    assert_eq!(home.delete(&b).assert_ok().erased(), [true]);
    home.assert_nowhere(&secret(&a));
}

#[test]
fn a_plan_that_it_only_spoke_of_or_whose_name_starts_alike_stays() {
    let (home, ..) = with_bystander();
    let a = home.chat("a");
    home.plan(&a, "quiet-otter");
    let others =
        ["quiet-otter-2", "quiet", "loud-heron"].map(|it| home.write(&format!("root/plans/{it}.md"), "x"));
    home.log(
        &a,
        ClaudeCode::prompt(&a, r#"Compare {"slug":"loud-heron"} in plans/loud-heron.md"#, json!({})),
    );
    home.delete(&a).assert_ok();
    assert!(others.iter().all(|file| home.exists(file)));
    home.assert_nowhere(&secret(&a));
}

#[test]
fn a_job_goes_only_if_its_state_names_the_session() {
    let (home, ..) = with_bystander();
    let [a, c] = ["a", "c"].map(|name| home.chat(name));
    let twin = home.chat_with_id(&format!("{}{}", &a[..8], &uuid("twin")[8..]));
    let (twins, unnamed) = (home.job(&twin), home.write(&home.job(&c), "{"));
    let jobs = Snapshot::of(&home.path("root/jobs"));

    assert_eq!(home.delete(&a).assert_ok().erased(), [true]);
    home.delete(&c).assert_ok().assert_kept(&unnamed, &["unproven"]);

    jobs.assert_unchanged();
    assert!(home.exists(&twins) && home.exists(&format!("root/daemon/gateway-routed/{}", &a[..8])));
}

#[test]
fn notes_reports_and_the_daemons_log_that_name_it_are_listed_and_unchanged() {
    let (home, b, _) = with_bystander();
    let a = home.chat("a");
    let places = [
        (format!("{PROJECT}/memory/trip.md"), "note", format!("---\noriginSessionId: {a}\n---\n")),
        (format!("{PROJECT}/memory/MEMORY.md"), "note", "- [Trip](trip.md)".into()),
        ("root/daemon.log".into(), "log", format!("started {a}")),
        ("root/usage-data/report.html".into(), "found", format!("<p>{a}</p>")),
    ];
    places.iter().for_each(|(path, _, content)| _ = home.write(path, content));

    let reply = home.delete(&a);

    for (path, why, content) in places {
        reply.assert_ok().assert_kept(&path, &[why]);
        assert_eq!(home.read_text(&path), content);
    }
    assert_eq!(home.delete(&b).erased(), [true]);
}

#[test]
fn an_id_keeps_its_letter_case_and_is_given_whole() {
    let (home, _, only_b) = with_bystander();
    let a = home.chat_with_id(&uuid("a").to_uppercase());
    furnish(&home, &a);
    home.assert_refuses(json!({"sessions": [a.to_lowercase()]}), "unknown");
    for text in [&a[..13], "../projects", "plan:../settings"] {
        home.assert_refuses(json!({"sessions": [text]}), "invalid-id");
    }
    assert_eq!(home.delete(&a).assert_ok().erased(), [true]);
    only_b.assert_restored();
}

#[cfg(unix)]
#[test]
fn the_link_to_the_latest_log_goes_only_with_that_log() {
    let home = ClaudeCode::new();
    let [a, b] = ["a", "b"].map(|name| home.chat(name));
    let [_, log] = [&a, &b].map(|id| home.write(&format!("root/debug/{id}.txt"), "log"));
    let latest = home.symlink("root/debug/latest", &log);
    for (id, stays) in [(&a, true), (&b, false)] {
        assert_eq!((home.delete(id).assert_ok().erased(), home.exists(&latest)), (vec![true], stays));
    }
}

#[cfg(unix)]
#[test]
fn no_link_is_followed_and_what_one_hides_is_listed() {
    let (home, b, _) = with_bystander();
    let a = home.chat("a");
    home.write("mine/notes.md", "the user's");
    home.symlink(&format!("{}/tasks/x.output", home.temp(&a)), &home.transcript(&b));
    home.symlink(&format!("{}/scratchpad", home.temp(&a)), "mine");
    home.symlink(&format!("root/file-history/{a}"), "mine");
    home.symlink(HISTORY, &home.rename(HISTORY, "mine/history.jsonl"));
    let mine = Snapshot::of(&home.path("mine"));

    let reply = home.delete(&a);

    ["mine", HISTORY].iter().for_each(|path| _ = reply.assert_ok().assert_kept(path, &["outside"]));
    assert!(!home.exists(&home.temp(&a)) && home.exists(&home.transcript(&b)));
    mine.assert_unchanged();
}

#[cfg(unix)]
#[test]
fn a_linked_project_hides_its_sessions_until_extra_roots_names_it() {
    let (home, b, _) = with_bystander();
    let a = home.chat("a");
    home.plan(&b, "quiet-otter");
    home.symlink(PROJECT, &home.rename(PROJECT, "disk/app"));
    assert_eq!(home.list(json!({})).field("sessions", "session"), NONE, "they must not pass for remains");
    home.assert_refuses(json!({"sessions": [a]}), "out-of-scope");
    home.delete("plan:quiet-otter");

    home.call(json!({"sessions": [a], "extraRoots": [home.path("disk")]})).assert_ok();

    home.assert_nowhere(&secret(&a));
    assert!(home.exists(&home.transcript(&b)) && home.exists("root/plans/quiet-otter.md"));
}
