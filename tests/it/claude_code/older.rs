//! The layouts of earlier releases.

use super::*;

/// A sub-agent of 2.0, which lies beside its parent.
fn flat_subagent(home: &ClaudeCode, name: &str, parent: &str) -> String {
    let id = sha256(name)[..8].to_owned();
    home.write(&format!("{PROJECT}/agent-{id}.jsonl"), ClaudeCode::prompt(parent, &secret(&id), json!({})));
    id
}

#[test]
fn a_sub_agent_beside_its_parent_goes_with_it_even_if_that_never_got_a_prompt() {
    let (home, b, _) = with_bystander();
    flat_subagent(&home, "of b", &b);
    let only_b = home.snapshot();
    for parent in [home.chat("a"), uuid("unused")] {
        let child = flat_subagent(&home, &parent, &parent);
        assert_eq!(home.list(json!({})).session(&child)["parent"], parent);
        assert_eq!(home.delete(&parent).assert_ok().descendants(), [child]);
    }
    only_b.assert_restored();
}

#[test]
fn a_title_at_the_head_of_other_transcripts_is_listed_and_is_not_theirs() {
    let (home, b, _) = with_bystander();
    let (a, only_titles) = (home.chat("a"), uuid("only titles"));
    let summary = |leaf: String| json!({"type": "summary", "summary": "Trip to Lisbon", "leafUuid": leaf});
    let leaves = (0..100).map(|n| uuid(&n.to_string())).chain([ClaudeCode::record_id(&a, &secret(&a))]);
    let titles = jsonl(&Vec::from_iter(leaves.map(summary)));
    let holders = [
        home.write(&home.transcript(&b), titles.clone() + &home.read_text(&home.transcript(&b))),
        home.write(&home.transcript(&only_titles), titles),
    ];
    assert_eq!(home.list(json!({})).field("sessions", "title"), sorted(&[secret(&a), secret(&b)]));
    let before = holders.each_ref().map(|path| home.read(path));

    let reply = home.delete(&a);

    holders.iter().for_each(|path| _ = reply.assert_ok().assert_kept(path, &["shared"]));
    assert_eq!(holders.each_ref().map(|path| home.read(path)), before);
    assert_eq!(home.delete(&only_titles).assert_ok().paths("removed"), holders[1..]);
}

#[test]
fn prompts_with_no_id_in_the_history_and_beside_the_root_are_listed() {
    let (home, ..) = with_bystander();
    let a = home.chat("a");
    let prompt = json!({"display": secret(&a), "pastedContents": {}});
    home.write(HISTORY, format!("{prompt}\n"));
    for file in [".claude.json", ".claude.json.backup"] {
        home.write_json(file, &json!({"projects": {"/work/app": {"history": [prompt]}}}));
    }
    let root = home.rename("root", ".claude");
    let before = home.snapshot();

    let reply = home.call(json!({"sessions": [a], "root": home.path(&root)}));

    assert_eq!(reply.assert_ok().found(), [".claude.json", ".claude.json.backup", ".claude/history.jsonl"]);
    before.assert_changes(&[home.transcript(&a).replace("root", ".claude")], &[]);
}

#[test]
fn its_entry_leaves_the_projects_index() {
    let (home, b, _) = with_bystander();
    let (a, index) = (home.chat("a"), format!("{PROJECT}/sessions-index.json"));
    let entry = |id: &String| json!({"sessionId": id, "firstPrompt": secret(id)});
    home.write_json(&index, &json!({"version": 1, "entries": [entry(&a), entry(&b)]}));
    assert_eq!(home.delete(&a).assert_ok().erased(), [true]);
    assert_eq!(home.read_json(&index), json!({"version": 1, "entries": [entry(&b)]}));
}

#[test]
fn a_tool_result_goes_under_both_its_names() {
    let (home, _, only_b) = with_bystander();
    let a = home.chat("a");
    let result = home.write(&format!("{PROJECT}/{a}/tool-results/b1.txt"), secret(&a));
    home.mkdir(&format!("{}/tasks", home.temp(&a)));
    std::fs::hard_link(home.path(&result), home.path(&format!("{}/tasks/b1.output", home.temp(&a)))).unwrap();
    assert_eq!(home.delete(&a).assert_ok().erased(), [true]);
    only_b.assert_restored();
}

#[test]
fn a_line_with_no_id_is_listed_by_its_time_and_project_whatever_its_words() {
    for (project, time, is_listed) in [
        (ClaudeCode::CWD, THEN - 50, true),
        (ClaudeCode::CWD, THEN + DAY, false),
        ("/work/other", THEN, false),
    ] {
        let (home, b, _) = with_bystander();
        let line = jsonl(&[json!({"display": "[Pasted text #1] ok", "timestamp": time, "project": project})]);
        home.write(HISTORY, &line);
        let kept = home.delete(&b).assert_ok().paths("kept");
        assert_eq!(kept, Vec::from_iter(is_listed.then_some(HISTORY)));
        assert_eq!(home.read_text(HISTORY), line);
    }
}
