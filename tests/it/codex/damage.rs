//! Files that were cut, garbled or saved by another program.

use super::*;

#[test]
fn a_cut_or_garbled_rollout_is_listed_and_goes() {
    type Damage = fn(Vec<u8>) -> Vec<u8>;
    let damages: [Damage; 5] = [
        |_| Vec::new(),
        |bytes| bytes[..40].into(),
        |bytes| bytes[..bytes.len() - 9].into(),
        |bytes| [&[0xff; 64], &bytes[64..]].concat(),
        |bytes| zstd_frame(bytes)[..30].into(),
    ];
    for damage in damages {
        let (home, _, only_b) = with_bystander();
        let a = home.chat("a");
        home.write(&Codex::rollout(&a), damage(home.read(&Codex::rollout(&a))));
        assert_eq!(home.list(json!({})).session(&a)["title"], secret(&a));
        home.delete(&a).assert_ok();
        only_b.assert_restored();
    }
}

#[test]
fn a_garbled_rollout_that_has_its_id_may_be_its_fork_and_is_listed() {
    let home = Codex::new();
    let (a, b) = (home.chat("a"), home.chat("b"));
    let rollout = Codex::rollout(&home.legacy_fork("f", &a));
    let garbled = [&[0; 64], &home.read(&rollout)[64..]].concat();
    home.write(&rollout, &garbled);
    assert_eq!(home.delete(&b).assert_ok().erased(), [true]);
    home.delete(&a).assert_ok().assert_kept(&rollout, &["unproven"]);
    assert_eq!(home.read(&rollout), garbled);
}

#[test]
fn a_bom_and_crlf_hide_no_link_or_line_and_stay() {
    let home = Codex::new();
    let (a, b) = (home.chat("a"), home.chat("b"));
    let child = home.thread("child", json!({"subagent": "review"}), json!({"parent_thread_id": a}));
    let (summary, needed) = (home.summary("memories", &a), home.paginated_fork("f", &b, &b));
    let resaved = |text: String| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    home.write("root/config.toml", "model = \"m\"\n");
    for file in
        [Codex::HISTORY, &Codex::rollout(&child), &Codex::rollout(&needed), &summary, "root/config.toml"]
    {
        home.write(file, resaved(home.read_text(file)));
    }

    home.assert_refuses(json!({"sessions": [b]}), "needed");
    let reply = home.delete(&a);

    assert_eq!((reply.assert_ok().erased(), reply.descendants()), (vec![true], vec![child]));
    assert_eq!(home.read_text(Codex::HISTORY), resaved(Codex::history_line(&b, &secret(&b), THEN)));
    home.assert_nowhere(&secret(&a));
}

#[test]
fn a_cut_line_of_the_history_goes_unless_anothers_runs_into_it() {
    let home = Codex::new();
    let [a, b, c] = ["a", "b", "c"].map(|name| home.thread(name, "exec".into(), json!({})));
    let [of_a, of_b, of_c] = [&a, &b, &c].map(|id| Codex::history_line(id, &secret(id), THEN));
    let kept = format!("not JSON\n\n{}{of_b}", &of_c[..of_c.len() - 3]);
    home.write(Codex::HISTORY, format!("{kept}{}", &of_a[..of_a.len() - 3]));

    assert_eq!(home.delete(&a).assert_ok().erased(), [true]);
    assert_eq!(home.delete(&c).assert_ok().found(), [Codex::HISTORY]);

    assert_eq!(home.read_text(Codex::HISTORY), kept);
}

#[test]
fn another_database_or_a_config_that_cannot_be_read_is_listed_and_refuses_nothing() {
    for path in [Codex::ITEMS, "root/config.toml"] {
        let (home, ..) = with_bystander();
        let (a, garbled) = (home.chat("a"), "api_key = sk-private, unquoted\n".repeat(40));
        home.write(path, &garbled);
        let reply = home.delete(&a);
        reply.assert_ok().assert_kept(path, &["unreadable"]);
        assert!(!reply.to_string().contains("sk-private"));
        assert_eq!(home.read_text(path), garbled);
        home.assert_nowhere(&secret(&a));
    }
}
