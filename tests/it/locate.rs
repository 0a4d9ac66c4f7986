//! Finding the home without `root`, in a child process whose user has a throwaway home.

use crate::support::*;

/// Puts the same conversation in each of `candidates`, and checks that a delete takes it from `expected` alone.
#[track_caller]
fn assert_finds(host: &str, candidates: &[&str], env: &[(&str, &str)], expected: &str) {
    let home = Home::new("none");
    let (chat, session) = (Chat::named("a"), Session::named("a"));
    let (name, file) =
        if host == "dsh" { (&session.id, session.log()) } else { (&chat.key, chat.transcript()) };
    for root in candidates {
        let place = |path: &str| path.replacen("root", root, 1);
        if host == "dsh" {
            home.write(&place(&file), session.compressed_log());
        } else {
            home.write(&place(&file), chat.transcript_text());
            home.write_json(&place(INDEX), &json!({&chat.key: {"sessionId": chat.id}}));
        }
    }
    let values: Vec<_> =
        env.iter().map(|(_, value)| value.replace("$HOME", home.dir.to_str().unwrap())).collect();
    let env: Vec<_> = env.iter().zip(&values).map(|((name, _), value)| (*name, value.as_str())).collect();

    let before = home.snapshot();
    let request = json!({"host": host, "tempDir": home.temp_dir(), "sessions": [name]});
    home.call_in_child(&request.to_string(), &env).assert_ok();
    let changes = before.changes();
    assert_eq!(changes.removed, [file.replacen("root", expected, 1)]);
    assert!(changes.edited.iter().all(|path| path.starts_with(&format!("{expected}/"))), "{changes:?}");
}

#[test]
fn openclaw_prefers_its_new_folder_to_the_old_one() {
    assert_finds("openclaw", &[".openclaw", ".clawdbot"], &[], ".openclaw");
    assert_finds("openclaw", &[".clawdbot"], &[], ".clawdbot");
}

#[test]
fn openclaw_follows_its_variables() {
    let candidates = [".openclaw", "state", "other/.openclaw", ".openclaw-work"];
    assert_finds("openclaw", &candidates, &[("OPENCLAW_STATE_DIR", "$HOME/state")], "state");
    assert_finds("openclaw", &candidates, &[("OPENCLAW_STATE_DIR", "~/state")], "state");
    assert_finds("openclaw", &candidates, &[("OPENCLAW_STATE_DIR", "")], ".openclaw");
    assert_finds("openclaw", &candidates, &[("OPENCLAW_HOME", "$HOME/other")], "other/.openclaw");
    let both = [("OPENCLAW_HOME", "$HOME/other"), ("OPENCLAW_STATE_DIR", "$HOME/state")];
    assert_finds("openclaw", &candidates, &both, "state");
    assert_finds("openclaw", &candidates, &[("OPENCLAW_PROFILE", "work")], ".openclaw");
}

#[test]
fn dsh_follows_its_variable_unless_it_is_blank() {
    let candidates = [".dsh", "elsewhere"];
    assert_finds("dsh", &candidates, &[], ".dsh");
    assert_finds("dsh", &candidates, &[("DSH_HOME", "  ")], ".dsh");
    for value in ["$HOME/elsewhere", "~/elsewhere", "elsewhere"] {
        assert_finds("dsh", &candidates, &[("DSH_HOME", value)], "elsewhere");
    }
}

#[test]
fn dsh_finds_its_temp_directory() {
    let home = Dsh::new();
    home.chat("a");
    let spill = home.write(&format!("tmp/dsh-spill-x/session-{}/result.txt", &sha256("a")[..12]), "text");
    home.call_in_child(&json!({"host": "dsh", "root": home.root(), "sessions": ["a"]}).to_string(), &[])
        .assert_ok();
    assert!(!home.exists(&spill));
}

#[test]
fn the_config_path_variable_can_move_the_store() {
    let home = OpenClaw::new();
    let chat = Chat { dir: "root/moved".into(), ..Chat::named("a") };
    home.add(&chat, json!({}));
    home.write_json("other.json", &json!({"session": {"store": "~/root/moved/sessions.json"}}));
    let request = json!({"host": "openclaw", "tempDir": home.temp_dir(), "sessions": [chat.key]});
    let (root, config) = (home.abs("root"), home.abs("other.json"));
    let env = [("OPENCLAW_STATE_DIR", root.as_str()), ("OPENCLAW_CONFIG_PATH", &config)];
    home.call_in_child(&request.to_string(), &env).assert_ok();
    home.assert_nowhere(&chat.secret);
}

#[test]
fn a_user_without_the_host_gets_a_refusal_and_no_new_folder() {
    let home = Home::new("none");
    let before = home.snapshot();
    for host in known_hosts() {
        let request = json!({"host": host, "tempDir": home.temp_dir(), "sessions": ["agent:main:a"]});
        home.call_in_child(&request.to_string(), &[]).assert_reason("unreadable-store");
    }
    before.assert_unchanged();
}

#[test]
fn info_gives_the_version_and_the_homes_that_exist() {
    let home = Home::new("none");
    let info = |fields| {
        let request = merged(json!({"op": "info", "tempDir": home.temp_dir()}), fields);
        home.call_in_child(&request.to_string(), &[])
    };
    let empty = info(json!({}));
    assert_eq!(empty.assert_ok()["version"], env!("CARGO_PKG_VERSION"));
    assert_eq!(empty["hosts"], json!([]));

    home.write(".openclaw/agents/main/sessions/sessions.json", "{}");
    home.write(".openclaw-work/agents/main/sessions/sessions.json", "{}");
    home.write(".openclaw-work/openclaw.json", "{}");
    home.mkdir(".dsh/sessions");
    let before = home.snapshot();
    let all = info(json!({}));
    assert_eq!(
        all.field("hosts", "root"),
        [".dsh", ".openclaw", ".openclaw-work"].map(|root| home.abs(root))
    );
    assert_eq!(all.field("hosts", "profile"), ["work"]);
    assert_eq!(info(json!({"host": "dsh"})).field("hosts", "root"), [home.abs(".dsh")]);
    before.assert_unchanged();
}

#[test]
fn info_names_every_host_that_a_request_may_name() {
    let home = Home::new("none");
    let info = |host: &str| {
        let request = json!({"op": "info", "host": host, "root": home.root(), "tempDir": home.temp_dir()});
        home.call_in_child(&request.to_string(), &[])
    };
    let refused = info("no-such-host");
    assert_eq!(refused["ok"], false);
    let known = refused["knownHosts"].as_array().unwrap();
    assert!(known.contains(&json!("openclaw")) && known.contains(&json!("dsh")), "{known:?}");
    for host in known {
        assert_eq!(info(host.as_str().unwrap()).assert_ok()["knownHosts"], refused["knownHosts"]);
    }
}

#[test]
fn info_says_whose_home_a_root_is() {
    let (openclaw, dsh) = (OpenClaw::new(), Dsh::new());
    openclaw.chat("a");
    dsh.chat("a");
    for home in [&*openclaw, &*dsh] {
        let request = json!({"op": "info", "root": home.root(), "tempDir": home.temp_dir()});
        assert_eq!(home.call_in_child(&request.to_string(), &[]).field("hosts", "host"), [home.host]);
    }
}
