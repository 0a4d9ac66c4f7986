//! What `find` takes, where it reads, and what it says that it does not.

use super::*;

/// For each host: its settings, its instructions, and the instructions in a project.
fn loaded_files(host: &str) -> &'static [&'static str] {
    match host {
        "openclaw" => &[
            "root/openclaw.json.bak",
            "root/.env",
            "root/credentials/a.json",
            "root/agents/main/agent/auth-profiles.json",
            "root/workspace/TOOLS.md",
            "root/workspace/USER.md",
            "root/workspace/AGENTS.md",
            "root/skills/a/SKILL.md",
        ],
        "dsh" => &["root/.credentials.yaml", "root/AGENTS.md", "root/profiles/web/notes.md"],
        "codex" => &["root/auth.json", "root/config.toml.bak", "root/AGENTS.md", "root/skills/a/SKILL.md"],
        "claude-code" => &[
            "root/.credentials.json",
            "root/backups/.claude.json.backup.1",
            "root/CLAUDE.md",
            "root/skills/a/SKILL.md",
        ],
        "opencode" => &["root/auth.json"],
        _ => {
            &["root/oauth_creds.json", "root/settings.json.orig", "root/GEMINI.md", "root/skills/a/SKILL.md"]
        }
    }
}

#[test]
fn settings_and_instructions_are_found_and_a_redaction_only_lists_them() {
    for home in Rich::each() {
        home.fixture.chat("a");
        let files = sorted(&Vec::from_iter(
            loaded_files(home.host).iter().map(|it| home.write(it, json!({"text": KEY}).to_string())),
        ));
        let before = home.snapshot();

        assert_eq!(home.find(KEY).paths("matches"), files);
        let reply = home.redact(KEY);

        assert_eq!((reply.paths("kept"), reply.field("kept", "why")), (files, vec!["config".into()]));
        before.assert_unchanged();
    }
}

#[test]
fn a_projects_instructions_are_read_and_the_rest_of_it_is_not() {
    let home = Codex::new();
    let id = home.chat("a");
    let project = home.list(json!({})).session(&id)["project"].to_string();
    let rollout =
        home.read_text(&Codex::rollout(&id)).replace(&project, &json!(home.abs("shop")).to_string());
    home.write(&Codex::rollout(&id), rollout);
    let instructions = home.write("shop/AGENTS.md", KEY);
    home.write("shop/.env", KEY);
    assert_eq!(home.list(json!({})).session(&id)["project"], home.abs("shop"));

    assert_eq!(home.find(KEY).paths("matches"), [&*instructions]);
    home.redact(KEY).assert_kept(&instructions, &["config"]);
    assert_eq!(home.read_text(&instructions), KEY);
}

#[test]
fn it_names_the_folders_that_it_skips() {
    let home = OpenClaw::new();
    home.chat("a");
    for file in ["root/workspace/work/a.txt", "root/extensions/a/b.txt", "root/a/node_modules/b.txt"] {
        home.write(file, KEY);
    }
    let reply = home.find(KEY);
    let skipped = ["root/a/node_modules", "root/extensions", "root/workspace"].map(|it| home.abs(it));
    assert_eq!((reply.paths("matches"), &reply["skipped"]), (vec![], &json!(skipped)));
}

#[test]
fn it_takes_several_texts_a_pattern_any_case_and_the_shapes_of_keys() {
    for home in Rich::each() {
        let chats = ["a", "b", "c"].map(|name| home.fixture.chat(name));
        for (chat, text) in
            chats.iter().zip([format!("see\n{KEY}"), "Die Tür: \"ÄRGER\" 4711".into(), "other".into()])
        {
            home.fixture.say(chat, &text, THEN);
        }
        let holders =
            |fields| home.call(merged(json!({"op": "find"}), fields)).assert_ok().field("matches", "session");

        assert_eq!(holders(json!({"texts": [KEY, "Tür"]})), sorted(&chats[..2]));
        assert_eq!(holders(json!({"secrets": true})), chats[..1]);
        assert_eq!(holders(json!({"pattern": r#"^Die Tür: "\w+" \d{4}$"#})), chats[1..2]);
        assert_eq!(holders(json!({"text": "TÜR: \"ärger\"", "ignoreCase": true})), chats[1..2]);
        assert_eq!(holders(json!({"text": "TÜR: \"ärger\""})), NONE);
    }
}
