//! Moves a test program into a throwaway home before its first test, however it was started.

pub mod environment;

use std::process::Command;
use std::{env, fs};

use serde_json::{Value, json};

ctor::declarative::ctor! {
    #[ctor(unsafe)]
    fn before_main() {
        // SAFETY: no thread starts before `main`.
        unsafe { environment::enter_throwaway_home() }
    }
}

#[test]
fn no_default_leads_to_a_home() {
    environment::assert_isolated();
    let reply = super::call(json!({"op": "info", "tempDir": env::temp_dir()}).to_string());
    assert_eq!(serde_json::from_str::<Value>(&reply).unwrap()["hosts"], json!([]));
}

#[test]
fn nor_does_one_when_the_user_has_hosts() {
    let user = tempfile::tempdir().unwrap();
    for folder in ["tmp", ".openclaw/agents/main/sessions", ".openclaw-work/agents/main/sessions"] {
        fs::create_dir_all(user.path().join(folder)).unwrap();
    }
    let mut tests = Command::new(env::current_exe().unwrap());
    tests.args(["--exact", "isolation::no_default_leads_to_a_home"]);
    tests.envs(environment::of_user_and_hosts(user.path())).env("OPENCLAW_TRAJECTORY_DIR", user.path());

    let output = tests.output().unwrap();

    assert!(String::from_utf8_lossy(&output.stdout).contains(" 1 passed"), "{output:?}");
}
