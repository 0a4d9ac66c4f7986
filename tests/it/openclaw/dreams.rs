//! What the nightly dreaming job of 2026.9.6 copies.

use super::*;

const CORPUS: &str = "memory/.dreams/session-corpus/2026-01-01.txt";
const CANDIDATES: &str = "memory/dreaming/light/2026-01-01.md";

fn corpus_line(chat: &Chat) -> String {
    format!("[main/sessions/main/{}#L2] User: {}\n", chat.id, chat.secret)
}

fn candidate(chat: &Chat, line: usize) -> String {
    format!("- Candidate: User: {}\n  - evidence: {CORPUS}:{line}-{line}\n  - status: staged\n", chat.secret)
}

fn add_rows(home: &OpenClaw, chat: &Chat, line: usize) {
    let claim = format!("memory:claim:{}", &sha256(&chat.secret)[..12]);
    let cursor = format!("main:sessions/main/{}", chat.id);
    let recall =
        json!({"key": claim, "path": CORPUS, "startLine": line, "endLine": line, "snippet": chat.secret});
    for (namespace, key, value) in [
        ("short-term-recall", &claim, recall),
        ("short-term-phase-signals", &claim, json!({"key": claim, "lightHits": 1})),
        ("dreaming-session-ingestion-files", &cursor, json!({"lineCount": 2})),
        ("dreaming-session-ingestion-seen", &format!("{cursor}:0"), json!({"scope": cursor})),
    ] {
        home.state_db().insert(json!([["plugin_state_entries", {
            "plugin_id": "memory-core", "namespace": namespace, "entry_key": sha256(key),
            "value_json": {"version": 1, "key": key, "value": value},
        }]]));
    }
    home.agent_db().insert(json!([["memory_entry_origins", {
        "entry_key": claim, "agent_id": "main", "session_id": chat.id, "session_key": chat.key,
    }]]));
}

/// `a` has line 1 of the corpus and `b` has lines 2 to 10, so that a citation of line 1 starts like another.
fn dream(home: &OpenClaw, workspace: &str, a: &Chat, b: &Chat) -> [String; 2] {
    let candidates = format!("# Light Sleep\n\n{}{}", candidate(a, 1), candidate(b, 10));
    home.index_memory(CANDIDATES, &candidates);
    [(CORPUS, corpus_line(a) + &corpus_line(b).repeat(9)), (CANDIDATES, candidates)]
        .map(|(file, text)| home.write(&format!("{workspace}/{file}"), text))
}

#[test]
fn its_lines_are_blanked_and_its_blocks_and_claims_go() {
    let (home, b, _) = sqlite_with_bystander();
    add_rows(&home, &b, 10);
    let (state_rows, origins) = (home.state_db().rows(), "SELECT * FROM memory_entry_origins");
    let origins_of_b = home.agent_db().query(origins);
    let a = home.node("a");
    add_rows(&home, &a, 1);
    let [corpus, candidates] = dream(&home, "root/workspace", &a, &b);

    home.delete(&a.key).assert_ok();

    assert_eq!(home.read_text(&corpus), format!("\n{}", corpus_line(&b).repeat(9)));
    assert_eq!(home.read_text(&candidates), format!("# Light Sleep\n\n{}", candidate(&b, 10)));
    assert_eq!(home.state_db().rows(), state_rows);
    assert_eq!(home.agent_db().query(origins), origins_of_b);
    home.assert_nowhere(&a.secret);
}

#[test]
fn what_was_dreamed_from_a_forks_copy_is_kept() {
    let home = OpenClaw::sqlite();
    let (a, b) = (home.node("a"), home.node("b"));
    let copy = Chat { secret: a.secret.clone(), ..home.fork_node("dashboard:f", &a) };
    add_rows(&home, &copy, 1);
    dream(&home, "root/workspace", &copy, &b);

    let deleted = home.delete(&a.key);

    let left = home.find(&a.secret).paths("matches");
    assert_eq!(left.len(), 4);
    assert_eq!(deleted.assert_ok().paths("kept"), left);
    assert_eq!(deleted.field("kept", "session"), [copy.key]);
}

#[test]
fn the_diary_is_reported_and_stays() {
    let (home, b, _) = sqlite_with_bystander();
    let a = home.node("a");
    dream(&home, "root/workspace", &a, &b);
    let prose = format!("# Dream Diary\n\nSomeone spoke of {}.\n", a.secret);
    let diary = home.write("root/workspace/DREAMS.md", &prose);
    home.delete(&a.key).assert_ok().assert_kept(&diary, &["note", "unproven"]);
    assert_eq!(home.read_text(&diary), prose);
}

#[test]
fn a_workspace_outside_is_kept_unless_it_is_in_extra_roots() {
    for allowed in [false, true] {
        let (home, b, _) = sqlite_with_bystander();
        home.write_json(
            "root/openclaw.json",
            &json!({"agents": {"defaults": {"workspace": home.abs("desk")}}}),
        );
        let a = home.node("a");
        let [corpus, _] = dream(&home, "desk", &a, &b);
        let desk = Snapshot::of(&home.path("desk"));
        let extra_roots: &[_] = if allowed { &[home.path("desk")] } else { &[] };
        let reply = home.call(json!({"sessions": [a.key], "extraRoots": extra_roots}));
        reply.assert_ok();
        if allowed {
            home.assert_nowhere(&a.secret);
        } else {
            reply.assert_kept(&corpus, &["outside"]);
            desk.assert_unchanged();
        }
    }
}
