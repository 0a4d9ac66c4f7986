//! The prompt history and the pins.

use super::*;

#[test]
fn its_prompts_commands_and_pastes_go_and_drafts_stay() {
    let home = Opencode::new();
    home.chat("b");
    let a = home.headless("a", json!({}));
    home.reply(&a, json!({"type": "text", "text": "what the model said"}));
    home.append(Opencode::HISTORY, Opencode::history_line("what the model said") + "not JSON\n");
    // The same words, but not typed in shell mode.
    home.append(Opencode::HISTORY, Opencode::history_line("make all"));
    let others = home.read_text(Opencode::HISTORY);
    let stash = home.write("state/prompt-stash.jsonl", Opencode::history_line("a draft"));
    home.type_in(&a, "first line\n\"second\" 行");
    home.reply(&a, json!({"type": "tool", "tool": "bash", "state": {"input": {"command": "make all"}}}));
    home.prompt(&a, "Compare 1\n2\n3 with 4\n5\n6");
    let pastes = json!([{"type": "text", "text": "1\n2\n3"}, {"type": "text", "text": "4\n5\n6"}]);
    home.append(
        Opencode::HISTORY,
        jsonl(&[
            json!({"input": "make all", "parts": [], "mode": "shell"}),
            json!({"input": "Compare [Pasted ~3 lines] with [Pasted ~3 lines] ", "parts": pastes}),
        ]),
    );

    home.delete(&a).assert_ok();

    assert_eq!(home.read_text(Opencode::HISTORY), others);
    assert_eq!(home.read_text(&stash), Opencode::history_line("a draft"));
}

#[test]
fn a_line_that_a_survivor_typed_too_goes_with_the_last_of_them() {
    let home = Opencode::new();
    let [a, b] = ["a", "b"].map(|name| home.headless(name, json!({})));
    let old = Opencode::id("old");
    home.in_files(&old, json!({}));
    home.file_message(&old, home.tick(), json!({"type": "text", "text": "Ask \"Marguerite\" again"}));
    [&a, &b].iter().for_each(|id| home.type_in(id, "Ask \"Marguerite\" again"));
    let both = home.read(Opencode::HISTORY);

    for id in [&a, &b] {
        assert_eq!(home.delete(id).assert_ok().found(), [Opencode::HISTORY]);
        assert_eq!(home.read(Opencode::HISTORY), both);
    }
    home.delete(&old).assert_ok();
    assert_eq!(home.read_text(Opencode::HISTORY), "");
}

#[test]
fn its_pin_goes_and_pins_that_do_not_parse_are_listed() {
    let home = Opencode::new();
    let [a, b] = ["a", "b"].map(|name| home.chat(name));
    [&a, &b].iter().for_each(|id| home.pin(id));
    home.delete(&a).assert_ok();
    assert_eq!(home.read_json(Opencode::PINS), json!({"pinned": [b]}));

    home.write(Opencode::PINS, "{\"pinned\": [");
    home.delete(&b).assert_ok().assert_kept(Opencode::PINS, &["unreadable"]);
}
