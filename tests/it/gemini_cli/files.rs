//! What lies beside the logs.

use super::*;

#[test]
fn each_place_that_bears_the_id_goes_and_the_users_own_files_stay() {
    let home = GeminiCli::new();
    let fill = |id: &str| {
        for path in
            ["@/plans/p.md", "logs/session-@.jsonl", "degraded-blobs/session-@/1", "context_trace/@/1"]
        {
            home.in_project(&path.replace('@', id), secret(id));
        }
        home.checkpoint(id);
        home.output(id, id);
        home.image(id);
    };
    fill(&home.chat("b"));
    ["GEMINI.md", "settings.json", "projects.json"]
        .iter()
        .for_each(|it| _ = home.write(&format!("root/{it}"), "{}"));
    for id in [uuid("a"), "my-run".into()] {
        let others = home.snapshot();
        fill(&home.headless(&id));
        assert_eq!(home.delete(&id).assert_ok().erased(), [true]);
        others.assert_unchanged();
    }
}

#[test]
fn an_id_that_names_a_shared_folder_takes_only_its_own_from_it() {
    let home = GeminiCli::new();
    let b = home.chat("b");
    home.subagent("child", &home.headless("tasks"));
    home.checkpoint(&b);
    home.output(&b, &b);
    home.in_project("memory/MEMORY.md", "notes");
    home.in_project("next-release/shared", "everyone's");
    home.mkdir("root/tmp/app/logs");
    let others = home.snapshot();
    for id in ["chats", "logs", "memory", "checkpoints", "tool-outputs", "next-release"] {
        home.assert_refuses(json!({"sessions": [id]}), "unknown");
        home.headless(id);
        home.in_project(&format!("{id}/tracker/1.json"), secret(id));
        home.delete(id).assert_ok();
        others.assert_unchanged();
    }
}

#[test]
fn an_output_that_a_fork_names_goes_with_the_fork_and_so_does_its_folder() {
    let home = GeminiCli::new();
    let a = home.chat("a");
    let named = home.output(&a, &a);
    let fork = home.fork("f", &a);
    let later = home.output(&a, &a);

    assert_eq!(home.delete(&a).assert_ok().assert_kept(&named, &["shared"])["session"], fork);

    assert_eq!([home.exists(&named), home.exists(&later)], [true, false]);
    assert_eq!(listed(&home), [fork.as_str()]);
    home.delete(&fork).assert_ok();
    assert!(!home.exists(named.rsplit_once('/').unwrap().0));
}

#[test]
fn a_sub_agents_output_goes_from_its_parents_folder() {
    let home = GeminiCli::new();
    let a = home.chat("a");
    let child = home.subagent("child", &a);
    let (parents, own) = (home.output(&a, &a), [home.output(&child, &a), home.output(&child, &child)]);
    home.delete(&child).assert_ok();
    assert!(home.exists(&parents) && !own.iter().any(|file| home.exists(file)));
}

#[test]
fn a_background_commands_output_stays_if_it_is_older_or_another_log_has_the_pid() {
    let home = GeminiCli::new();
    let [a, b] = ["a", "b"].map(|name| home.chat(name));
    let [own, older, shared] = [41, 42, 43].map(|pid| home.background(&a, pid));
    home.set_mtime(&older, THEN - 2 * DAY);
    home.background(&b, 43);
    let longer = home.background(&b, 411);

    home.delete(&a).assert_ok().assert_kept(&shared, &["shared"]);

    assert_eq!([own, older, shared, longer].map(|file| home.exists(&file)), [false, true, true, true]);
}

#[test]
fn an_image_that_another_log_names_stays() {
    let home = GeminiCli::new();
    let [a, b] = ["a", "b"].map(|name| home.chat(name));
    let image = home.image(&a);
    home.turn(&b, &format!("And @{}", home.abs(&image)));
    home.delete(&a).assert_ok().assert_kept(&image, &["shared"]);
    assert!(home.exists(&image));
}

#[test]
fn the_projects_commits_are_listed_after_an_edit_and_memory_if_it_was_drawn_on() {
    let home = GeminiCli::new();
    let [reader, writer, approved, recalled] = ["a", "b", "c", "d"].map(|name| home.headless(&uuid(name)));
    home.tool(&reader, json!({"name": "read_file"}), "");
    home.tool(&writer, json!({"name": "write_file"}), "");
    home.checkpoint(&approved);
    let commits = home.write("root/history/app/.git/HEAD", "ref: refs/heads/main");
    let note = home.in_project("memory/MEMORY.md", "in the model's own words");
    home.in_project("memory/.extraction-state.json", json!({"sessionIds": [recalled]}).to_string());

    assert_eq!(home.delete(&reader).assert_ok().erased(), [true]);
    [writer, approved]
        .iter()
        .for_each(|id| _ = home.delete(id).assert_ok().assert_kept(&commits, &["snapshot"]));
    home.delete(&recalled).assert_ok().assert_kept(&note, &["note"]);
    assert!(home.exists(&commits) && home.exists(&note));
}

#[test]
fn files_that_no_log_names_are_remains_and_can_be_deleted() {
    let home = GeminiCli::new();
    let [a, b] = ["a", "b"].map(|name| home.headless(&uuid(name)));
    for (id, pid) in [(&a, 41), (&b, 42)] {
        home.image(id);
        home.background(id, pid);
        home.output(id, id);
    }
    home.remove(&home.log(&a));
    home.mkdir(&format!("{}/{}/tracker", GeminiCli::PROJECT, uuid("never used")));
    let remains = home.list(json!({"kinds": ["remains"]})).field("sessions", "session");
    assert_eq!(remains.len(), 3, "{remains:?}");

    home.call(json!({"sessions": remains})).assert_ok();

    home.assert_nowhere(&secret(&a));
    assert_eq!(home.snapshot().holding(&secret(&b)).len(), 4);
}
