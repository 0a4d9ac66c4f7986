//! Windows has many names for one folder, and a request or a host's own records may use any of them.

use crate::support::*;

pub fn spellings(folder: &str) -> [String; 6] {
    [
        folder.replace('\\', "/"),
        format!(r"{folder}\"),
        folder.to_uppercase(),
        format!(r"{folder}\..\.\{}", folder.rsplit('\\').next().unwrap()),
        format!(r"\\?\{folder}"),
        format!("//?/{}/", folder.replace('\\', "/")),
    ]
}

#[test]
fn a_family_goes_though_the_request_spells_its_folders_unlike_the_host() {
    for home in Rich::each() {
        let (a, b) = (home.family("a"), home.fixture.chat("b"));
        let other =
            |path: &std::path::Path| format!("//?/{}/", path.display()).replace('\\', "/").to_uppercase();
        let folders = json!({
            "root": other(&home.root()), "tempDir": other(&home.temp_dir()),
            "extraRoots": Vec::from_iter(home.extra_roots.iter().map(|it| other(it))),
        });
        let before = home.snapshot();
        home.restore(&before);
        home.call(home.delete_request(&[&a])).assert_ok();
        let usual = home.snapshot();
        home.restore(&before);

        home.call(merged(home.delete_request(&[&a]), folders)).assert_ok();

        assert_eq!(usual.differences(&home.snapshot()), NONE);
        assert!(usual.holding(&a.secrets[0]).len() < before.holding(&a.secrets[0]).len());
        assert_ne!(usual.holding(&secret(&b)), NONE);
    }
}

#[test]
fn a_project_is_known_however_the_host_spelled_it() {
    let (codex, claude) = (Codex::without_databases(), ClaudeCode::new());
    let (opencode, gemini) = (Opencode::new(), GeminiCli::new());
    let ids = [codex.chat("a"), claude.chat("a"), opencode.chat("a"), gemini.chat("a")];
    let logs = [(Codex::rollout(&ids[0]), Codex::CWD), (claude.transcript(&ids[1]), ClaudeCode::CWD)];
    let texts = [codex.read_text(&logs[0].0), claude.read_text(&logs[1].0)];
    let homes: [&Home; 4] = [&codex, &claude, &opencode, &gemini];
    homes.iter().for_each(|home| home.mkdir("app"));
    for at in 0..spellings("").len() {
        let project = |home: &Home| spellings(&home.abs("app"))[at].clone();
        for ((home, (log, usual)), text) in homes.iter().zip(&logs).zip(&texts) {
            home.write(log, text.replace(&json!(usual).to_string(), &json!(project(home)).to_string()));
        }
        opencode.db().execute(&format!("UPDATE session SET directory = '{}'", project(&opencode)));
        gemini.in_project(".project_root", project(&gemini));

        for (home, id) in homes.iter().zip(&ids) {
            let listed =
                |folder| home.list(json!({"project": home.path(folder)})).field("sessions", "session");
            assert_eq!((listed("app"), listed("tmp")), (vec![id.clone()], vec![]), "{}", project(home));
        }
    }
}

#[test]
fn a_codex_row_with_a_verbatim_path_is_this_homes_own() {
    let home = Codex::new();
    let (a, b) = (home.chat("a"), home.chat("b"));
    for id in [&a, &b] {
        home.update(id, &format!(r"rollout_path = '\\?\{}'", home.abs(&Codex::rollout(id))));
    }
    assert_eq!(home.delete(&a).assert_ok().erased(), [true]);
    home.assert_nowhere(&secret(&a));
    assert_eq!(home.list(json!({})).field("sessions", "session"), [b]);
}

#[test]
fn a_gemini_cli_in_mid_turn_is_seen_though_its_project_is_saved_in_lower_case() {
    let home = GeminiCli::new();
    let a = home.chat("a");
    home.in_project(".project_root", home.abs("app").to_lowercase());
    let _running = home.begin_turn(&a);
    home.assert_refuses(json!({"sessions": [a]}), "active");
}
