//! Each host's home where it lies by default, for a user whose name has a space and is not ASCII.

use crate::support::*;

const USER: &str = "Users/Zoë 李";

#[test]
fn a_request_without_a_root_deletes_from_it() {
    for home in Rich::each() {
        let [a, b] = ["a", "b"].map(|name| home.fixture.chat(name));
        let folder = match home.host {
            "claude-code" => ".claude".into(),
            "gemini-cli" => ".gemini".into(),
            "opencode" => {
                home.rename("state", &format!("{USER}/.local/state/opencode"));
                ".local/share/opencode".into()
            }
            host => format!(".{host}"),
        };
        home.rename("root", &format!("{USER}/{folder}"));
        let user = [(if cfg!(windows) { "USERPROFILE" } else { "HOME" }, &*home.abs(USER))];
        let request = json!({"host": home.host, "tempDir": home.temp_dir(), "sessions": [a]});
        // On Windows only a Unix shell sets HOME, and OpenClaw then prefers it.
        let variables = [&[("HOME", "")], &user[..]].concat();

        home.call_in_child(&request.to_string(), &variables).assert_ok();

        home.assert_nowhere(&secret(&a));
        assert_ne!(home.snapshot().holding(&secret(&b)), NONE);
    }
}
