//! Files that were cut, garbled or saved by another program.

use super::*;

#[test]
fn a_cut_or_garbled_transcript_is_listed_and_goes_with_its_sub_agent() {
    type Damage = fn(Vec<u8>) -> Vec<u8>;
    let damages: [Damage; 4] = [
        |_| Vec::new(),
        |bytes| bytes[..40].into(),
        |bytes| bytes[..bytes.len() - 9].into(),
        |bytes| [&[0xff; 128], &bytes[128..]].concat(),
    ];
    for damage in damages {
        let (home, _, only_b) = with_bystander();
        let a = home.chat("a");
        for file in [&a, &home.subagent("child", &a)].map(|id| home.transcript(id)) {
            home.write(&file, damage(home.read(&file)));
        }
        assert_eq!(home.list(json!({})).session(&a)["kind"], "chat");
        home.delete(&a).assert_ok();
        assert_eq!(only_b.differences(&home.snapshot()), NONE);
    }
}

#[test]
fn a_bom_and_crlf_hide_no_link_or_line_and_stay() {
    let home = ClaudeCode::new();
    let (a, b) = (home.chat("a"), home.chat("b"));
    let fork = home.transcript(&home.fork("f", &a, false));
    _ = (home.paste(&a, &secret(&a)), home.plan(&a, "quiet-otter"));
    let resaved = |text: String| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for file in [HISTORY, &home.transcript(&a), &fork, &home.job(&a)] {
        home.write(file, resaved(home.read_text(file)));
    }

    assert_eq!(home.delete(&a).assert_ok().paths("kept"), [fork.as_str()]);

    assert_eq!(home.read_text(HISTORY), resaved(ClaudeCode::history_line(&b, &secret(&b), json!({}))));
    assert_eq!(home.snapshot().holding(&secret(&a)), [fork]);
}

#[test]
fn a_line_of_the_history_that_was_cut_before_its_id_stays_and_is_listed() {
    let (home, b, _) = with_bystander();
    let before = home.read_text(HISTORY);
    let a = home.chat("a");
    let [own, others] = [&a, &b].map(|id| ClaudeCode::history_line(id, &secret(id), json!({})));
    let torn = format!("{}{others}", &own[..50]);
    home.append(HISTORY, &torn);
    assert_eq!(home.delete(&a).assert_ok().found(), [HISTORY]);
    assert_eq!(home.read_text(HISTORY), before + &torn);
}

#[test]
fn a_paste_that_a_survivors_damaged_line_names_stays() {
    let (home, b, _) = with_bystander();
    let a = home.chat("a");
    let [file, _] = [&a, &b].map(|id| home.paste(id, "what both pasted"));
    let history = home.read_text(HISTORY);
    home.write(HISTORY, &history[..history.rfind("\"sessionId\"").unwrap()]);
    home.delete(&a).assert_ok().assert_kept(&file, &["shared"]);
    assert!(home.exists(&file));
}

#[test]
fn an_index_that_does_not_parse_is_listed_and_unchanged() {
    let (home, ..) = with_bystander();
    let (a, index) = (home.chat("a"), home.write(&format!("{PROJECT}/sessions-index.json"), "{\"entr"));
    home.delete(&a).assert_ok().assert_kept(&index, &["unreadable"]);
    assert_eq!(home.read_text(&index), "{\"entr");
}
