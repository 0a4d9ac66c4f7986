//! What `show` and `export` make of the layouts that the contract suite cannot hold, and what `countTokens` counts.

use crate::support::*;

fn said(home: &Home, session: &str) -> Vec<String> {
    let reply = home.call(json!({"op": "show", "session": session}));
    assert_eq!(reply.assert_ok().paths("unreadable"), NONE);
    reply.items("messages").iter().map(|it| it["text"].as_str().unwrap().into()).collect()
}

fn tokens(home: &Home, session: &str) -> Value {
    home.call(json!({"sessions": [session], "dryRun": true, "countTokens": true})).assert_ok()["tokens"]
        .clone()
}

#[test]
fn openclaws_rows_give_earlier_windows_first_and_compressed_events_whole() {
    let claw = OpenClaw::sqlite();
    let a = claw.node("a");
    claw.window(&Chat { secret: "before the reset".into(), ..a.with_id("zz-earlier") });
    claw.compressed_event(&a, "long");

    assert_eq!(said(&claw, &a.key), ["before the reset", &a.secret, &"long ".repeat(100)]);
}

#[test]
fn a_log_with_a_bom_and_crlf_reads_the_same() {
    let claw = OpenClaw::new();
    let a = claw.chat("a");
    claw.write(&a.transcript(), format!("\u{feff}{}\r\n\r\n{}\r\n", message("one"), message("two")));

    assert_eq!(said(&claw, &a.key), ["one", "two"]);
}

#[test]
fn a_damaged_log_is_read_on_reported_and_attached_to_its_export() {
    let claw = OpenClaw::new();
    let a = claw.chat("a");
    claw.append(&a.transcript(), format!("\0\0 damage\n{}\n", message("after it")));

    let [shown, exported] = ["show", "export"].map(|op| claw.call(json!({"op": op, "session": a.key})));

    assert_eq!(shown.assert_ok()["messages"][1]["text"], "after it");
    assert_eq!(
        [shown.paths("unreadable"), exported.paths("attachments")],
        [[a.transcript()], [a.transcript()]]
    );
}

#[test]
fn an_image_inside_a_message_is_inside_the_export() {
    let claude = ClaudeCode::new();
    let a = claude.chat("a");
    let image = json!({"type": "image", "source": {"media_type": "image/png", "data": "aGVsbG8="}});
    claude.log(&a, jsonl(&[json!({"type": "user", "message": {"role": "user", "content": [image]}})]));

    let text =
        |format| claude.call(json!({"op": "export", "session": a, "format": format}))["text"].to_string();

    assert_eq!(said(&claude, &a)[1], "[image]");
    assert!(
        text("markdown").contains("]: data:image/png;base64,aGVsbG8=") && text("json").contains("aGVsbG8=")
    );
}

#[test]
fn an_output_that_claude_code_kept_apart_is_attached() {
    let claude = ClaudeCode::new();
    let a = claude.chat("a");
    let output = claude.write(&format!("{}/{a}/tool-results/b1.txt", ClaudeCode::PROJECT), "all of it");
    claude.write(&format!("{}/{a}/custom-title.json", ClaudeCode::PROJECT), "{}");
    let result = json!({"type": "tool_result", "content": format!("Saved to: {}", claude.abs(&output))});
    claude.log(&a, jsonl(&[json!({"type": "user", "message": {"role": "user", "content": [result]}})]));

    assert_eq!(claude.call(json!({"op": "export", "session": a})).paths("attachments"), [output]);
}

#[test]
fn a_reverted_codex_thread_has_both_rollouts_once() {
    let codex = Codex::new();
    let a = codex.chat("a");
    codex.log(&a, Codex::prompt("undone"));
    codex.revert(&a);

    assert_eq!(said(&codex, &a), [&secret(&a), "undone", &secret(&a)]);
}

#[test]
fn remains_give_their_prompts_whole() {
    let (codex, claude, long) = (Codex::new(), ClaudeCode::new(), "long ".repeat(500));
    codex.append(Codex::HISTORY, Codex::history_line(&uuid("a"), &long, THEN));
    claude.chat("b");
    claude.append(ClaudeCode::HISTORY, "{\"display\":\"cut short\n");
    claude.append(ClaudeCode::HISTORY, ClaudeCode::history_line(&uuid("a"), &long, json!({})));
    let gemini = GeminiCli::new();
    gemini.entry(&uuid("a"), &long, THEN);

    for home in [&*codex, &*claude, &*gemini] {
        assert_eq!(said(home, &uuid("a")), [&*long], "{}", home.host);
    }
}

#[test]
fn each_hosts_tokens_are_counted_once_for_a_reply() {
    let claude = ClaudeCode::new();
    let a = claude.chat("a");
    let usage = json!({"input_tokens": 100, "output_tokens": 10, "cache_read_input_tokens": 5});
    let reply = |id| json!({"type": "assistant", "message": {"id": id, "role": "assistant", "usage": usage}});
    claude.log(&a, jsonl(&[reply("m1"), reply("m1")]));
    claude.log(&claude.subagent("child", &a), jsonl(&[reply("m2")]));
    claude.log(&claude.chat("b"), jsonl(&[reply("m3")]));
    assert_eq!(tokens(&claude, &a), 230);

    let codex = Codex::new();
    let a = codex.chat("a");
    let info = |total| json!({"total_token_usage": {"total_tokens": total}, "last_token_usage": {"total_tokens": 110}});
    let count = |total| Codex::record("event_msg", json!({"type": "token_count", "info": info(total)}));
    codex.log(&a, count(110) + &count(110) + &count(220));
    assert_eq!([tokens(&codex, &codex.chat("b")), tokens(&codex, &a)], [0, 220]);

    let gemini = GeminiCli::new();
    let a = gemini.chat("a");
    let reply = merged(GeminiCli::message("gemini", THEN, "Hi".into()), json!({"tokens": {"total": 110}}));
    gemini.add(&a, &[reply.clone(), reply]);
    assert_eq!(tokens(&gemini, &a), 110);

    let opencode = Opencode::new();
    let (a, spent) = (opencode.chat("a"), json!({"input": 100, "output": 10, "cache": {"read": 5}}));
    opencode.message(
        &a,
        json!({"role": "assistant", "tokens": spent}),
        json!({"type": "step-finish", "tokens": spent}),
    );
    assert_eq!(tokens(&opencode, &a), 115);

    let dsh = Dsh::new();
    let a = dsh.chat("a");
    dsh.log_events(&a, &[event("assistant/message", json!({"usage": {"totalTokens": 15}}))]);
    assert_eq!(tokens(&dsh, &a.id), 15);
    dsh.assert_refuses(json!({"sessions": [a.id], "countTokens": true}), "invalid-request");
}
