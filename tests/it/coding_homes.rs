//! Finding the homes of Codex and Claude Code, in a child process whose user has a throwaway home.

use crate::support::*;

/// A home with a conversation and a temp file of it, its default folder, and the variable that moves that.
struct Used {
    home: Box<dyn Fixture>,
    session: String,
    temp_file: String,
    folder: &'static str,
    variable: &'static str,
}

fn each() -> [Used; 2] {
    let (codex, claude) = (Codex::new(), ClaudeCode::new());
    let (thread, session) = (codex.chat("a"), claude.chat("a"));
    let outputs = [
        codex.hook_output(&thread),
        claude.write(&format!("{}/tasks/b1.output", claude.temp(&session)), "x"),
    ];
    let [of_codex, of_claude] = outputs;
    [
        Used {
            home: Box::new(codex),
            session: thread,
            temp_file: of_codex,
            folder: ".codex",
            variable: "CODEX_HOME",
        },
        Used {
            home: Box::new(claude),
            session,
            temp_file: of_claude,
            folder: ".claude",
            variable: "CLAUDE_CONFIG_DIR",
        },
    ]
}

fn copy_root(home: &Home, to: &str) {
    for (path, bytes) in Snapshot::of(&home.root()).files() {
        home.write(&format!("{to}/{path}"), bytes);
    }
}

#[test]
fn the_variable_moves_the_root_unless_it_is_blank() {
    for is_set in [false, true] {
        for Used { home, session, temp_file, folder, variable } in each() {
            let home = home.home();
            copy_root(home, folder);
            let (value, used, spared) =
                if is_set { (home.abs("root"), "root", folder) } else { (" ".into(), folder, "root") };
            let spared = Snapshot::of(&home.path(spared));
            let request = json!({"host": home.host, "sessions": [session]}).to_string();

            assert_eq!(home.call_in_child(&request, &[(variable, &value)]).assert_ok().erased(), [true]);

            assert_eq!(Snapshot::of(&home.path(used)).holding(&secret(&session)), NONE);
            assert!(!home.exists(&temp_file));
            spared.assert_unchanged();
        }
    }
}

#[test]
fn a_delete_in_a_copy_spares_the_original_and_their_temp_files() {
    for Used { home, session, temp_file, folder, .. } in each() {
        let home = home.home();
        copy_root(home, folder);
        let original = Snapshot::of(&home.path(folder));
        let request = json!({"host": home.host, "root": home.root(), "sessions": [session]});

        home.call_in_child(&request.to_string(), &[]).assert_ok().assert_kept(&temp_file, &["shared"]);

        assert_eq!(Snapshot::of(&home.root()).holding(&secret(&session)), NONE);
        assert!(home.exists(&temp_file));
        original.assert_unchanged();
    }
}

#[test]
fn info_gives_their_homes_only_when_asked() {
    for Used { home, folder, .. } in each() {
        let home = home.home();
        copy_root(home, folder);
        let roots = |fields| {
            let request = merged(json!({"op": "info"}), fields).to_string();
            home.call_in_child(&request, &[]).assert_ok().field("hosts", "root")
        };
        assert_eq!(roots(json!({})), NONE);
        assert_eq!(roots(json!({"allHosts": true})), [home.abs(folder)]);
        assert_eq!(roots(json!({"host": home.host})), [home.abs(folder)]);
    }
}

#[test]
fn a_projects_own_settings_folder_or_the_folder_above_a_home_is_no_home() {
    for Used { home, session, .. } in each() {
        let home = home.home();
        ["settings.json", "config.toml", "plans/mine.md"]
            .iter()
            .for_each(|it| _ = home.write(&format!("app/{it}"), ""));
        for root in [home.path("app"), home.dir.clone()] {
            home.assert_refuses(json!({"root": root, "sessions": [session, "plan:mine"]}), "wrong-host");
        }
    }
}

#[test]
fn claude_codes_own_variable_moves_its_temp_folder() {
    let [_, Used { home, session, temp_file, .. }] = each();
    let home = home.home();
    let moved = home.rename(&temp_file, &temp_file.replacen("tmp", "scratch", 1));
    let request = json!({"host": home.host, "root": home.root(), "sessions": [session]});
    home.call_in_child(&request.to_string(), &[("CLAUDE_CODE_TMPDIR", &home.abs("scratch"))]).assert_ok();
    assert!(!home.exists(&moved));
}
