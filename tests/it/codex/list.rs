//! Titles, times and projects.

use super::*;

#[test]
fn the_title_is_the_name_or_else_the_first_prompt() {
    let home = Codex::new();
    let [plain, named, in_file] = ["plain", "named", "in file"].map(|name| home.chat(name));
    home.update(&named, "name = 'In the row'");
    [(&named, "Stale"), (&in_file, "Earlier"), (&in_file, "Last")]
        .iter()
        .for_each(|(id, it)| home.name(id, it));
    let reply = home.list(json!({}));
    for (id, title) in [(&plain, &*secret(&plain)), (&named, "In the row"), (&in_file, "Last")] {
        assert_eq!(reply.session(id)["title"], title);
    }
}

#[test]
fn without_a_row_the_rollout_gives_the_title_and_the_time() {
    let home = Codex::without_databases();
    let a = home.new_id("a");
    let content = json!([{"type": "input_text", "text": "# AGENTS.md instructions"}]);
    let own = Codex::record("response_item", json!({"type": "message", "role": "user", "content": content}));
    let lines = Codex::header(&a, "cli".into(), json!({})) + &own + &Codex::prompt("What the user typed");
    home.set_mtime(&home.write(&Codex::rollout(&a), lines), THEN + DAY);
    let reply = home.list(json!({}));
    assert_eq!(reply.session(&a)["title"], "What the user typed");
    assert_eq!(reply.session(&a)["updatedAt"], THEN + DAY);
}

#[test]
fn project_selects_by_the_folder_in_which_a_thread_began() {
    let home = Codex::new();
    let [here, _] = ["app", "app2"].map(|folder| {
        home.mkdir(folder);
        let id = home.chat(folder);
        let moved = home
            .read_text(&Codex::rollout(&id))
            .replace(&json!(Codex::CWD).to_string(), &json!(home.abs(folder)).to_string());
        home.write(&Codex::rollout(&id), moved);
        id
    });
    let reply = home.list(json!({"project": home.path("app")}));
    assert_eq!(reply.field("sessions", "session"), [here]);
    assert_eq!(reply.field("sessions", "project"), [home.abs("app")]);
    home.assert_refuses(json!({"op": "list", "project": "app"}), "invalid-request");
}

#[test]
fn an_agent_of_a_team_is_titled_by_its_tasks_name() {
    let home = Codex::without_databases();
    let (parent, child) = (home.chat("parent"), home.new_id("child"));
    let spawn = json!({"parent_thread_id": parent, "agent_path": "/root/fix_tests"});
    home.write(
        &Codex::rollout(&child),
        Codex::header(&child, json!({"subagent": {"thread_spawn": spawn}}), json!({})),
    );
    assert_eq!(home.list(json!({})).session(&child)["title"], "fix_tests");
}
