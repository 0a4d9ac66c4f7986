//! The search, among the words that OpenClaw adds to a user's own and the folders that it loads.

use super::*;

const WORDS: &str = "Marguerite's biopsy is on the ninth";

#[test]
fn a_first_message_is_known_without_its_envelope_and_the_envelope_is_no_sample() {
    let envelope = "Sender (untrusted metadata):\n```json\n{\"label\": \"control-ui on Wilhelmina's laptop\"}\n```\n\n\
        [Fri 2026-05-01 09:05 UTC] ";
    let prompt = "Read HEARTBEAT.md if it exists and follow its checklist strictly";
    for home in Rich::each().filter(|home| home.host == "openclaw") {
        let a = home.fixture.chat("a");
        home.fixture.say(&a, &format!("{envelope}{WORDS}"), THEN);
        home.fixture.say(&a, prompt, THEN);
        let bare = home.write("root/plugin-x/typed.txt", WORDS);
        home.write("root/plugin-x/other.txt", format!("{envelope}Something else\n{prompt}"));
        assert_eq!(home.delete(&a).assert_ok().found(), [bare]);
    }
}

#[test]
fn of_the_workspace_only_what_the_host_loads_is_searched() {
    for home in Rich::each().filter(|home| home.host == "openclaw") {
        let a = home.fixture.chat("a");
        home.fixture.say(&a, WORDS, THEN);
        let loaded = ["TOOLS.md", "USER.md"].map(|name| home.write(&format!("root/workspace/{name}"), WORDS));
        home.write("root/workspace/project/readme.txt", WORDS);
        assert_eq!(home.delete(&a).assert_ok().found(), loaded);
    }
}
