//! What holds for any home and any input. `SESSION_DELETE_SEEDS=500` tries more than the usual few.

use fastrand::Rng;

use crate::support::*;

#[test]
fn a_batch_does_what_its_dry_run_says_and_what_single_deletes_do() {
    for (seed, generation) in seeds(1).flat_map(|seed| Generation::ALL.map(|generation| (seed, generation))) {
        println!("seed {seed}, {generation:?}");
        let home = Rich::seeded(generation, seed);
        // Its name starts like the others'.
        home.family("a");
        let survivors = home.snapshot();
        let families = ["a1", "a12"].map(|name| home.family(name));
        let mut doomed = families.each_ref();
        Rng::with_seed(seed).shuffle(&mut doomed);
        let (before, request) = (home.snapshot(), home.delete_request(&doomed));
        home.restore(&before);

        let planned = home.call(merged(request.clone(), json!({"dryRun": true})));
        before.assert_unchanged();
        let reply = home.call(request);
        let after = home.snapshot();

        assert_eq!(planned.json, reply.assert_ok().as_dry_run());
        let (diff, removed) = (before.diff(&after), reply.paths("removed"));
        let is_named =
            |path: &String| removed.iter().any(|named| std::path::Path::new(path).starts_with(named));
        assert!(
            diff.removed.iter().all(is_named) && !removed.iter().any(|path| home.exists(path)),
            "{diff:?}"
        );
        assert_eq!((diff.edited, diff.added), (reply.paths("edited"), Vec::new()));
        assert_eq!(survivors.lost(&before, &after), NONE);
        doomed.iter().for_each(|family| assert_eq!(after.unreported(&family.secrets, &reply), NONE));

        home.restore(&before);
        for family in doomed.iter().rev() {
            home.call(home.delete_request(&[family])).assert_ok();
        }
        assert_eq!(after.differences(&home.snapshot()), NONE);
    }
}

const AWKWARD: [&str; 30] = [
    "",
    ".",
    "..",
    "/",
    "\\",
    ":",
    "\"",
    "{",
    "}",
    "[",
    "]",
    ",",
    "\0",
    "\n",
    " ",
    "é",
    "İ",
    "对",
    "😀",
    "~",
    "~D83D",
    "%",
    "a",
    "agent:main:",
    ":run:",
    "-topic-",
    ".jsonl",
    ".deleted.",
    ".checkpoint.",
    "C:\\",
];

fn awkward_text(rng: &mut Rng) -> String {
    (0..rng.usize(..5)).map(|_| rng.choice(AWKWARD).unwrap()).collect()
}

fn any_value(rng: &mut Rng, depth: u8) -> Value {
    match rng.u8(..if depth == 0 { 4 } else { 6 }) {
        0 => rng.choice([json!(null), json!(true), json!(-1), json!(1e300), json!(u64::MAX)]).unwrap(),
        1..4 => awkward_text(rng).into(),
        4 => (0..rng.usize(..3)).map(|_| any_value(rng, depth - 1)).collect(),
        _ => (0..rng.usize(..3)).map(|_| (awkward_text(rng), any_value(rng, depth - 1))).collect(),
    }
}

#[test]
fn a_spliced_index_is_the_parsed_one_less_the_members() {
    let home = OpenClaw::new();
    for seed in seeds(40) {
        let rng = &mut Rng::with_seed(seed);
        let space = |rng: &mut Rng| rng.choice(["", " ", "\n  ", "\r\n\t"]).unwrap();
        let (is_list, count) = (rng.bool(), rng.usize(1..6));
        let (mut members, mut doomed) = (Vec::new(), Vec::new());
        for n in 0..count {
            let key = format!("agent:main:k{n}");
            let entry = json!({"key": key, "id": uuid(&key), "more": any_value(rng, 3), "text": "\"agent:main:k0\": {"});
            let entry = if rng.bool() { format!("{entry:#}") } else { entry.to_string() };
            let name = if rng.bool() { key.replace('k', "\\u006b") } else { key.clone() };
            members.push(if is_list {
                entry
            } else {
                format!("\"{name}\"{}:{}{entry}", space(rng), space(rng))
            });
            doomed.extend((rng.bool() || (n + 1 == count && doomed.is_empty())).then_some(n));
        }
        let mut document = |members: &[String]| {
            let spaced: Vec<_> = members.iter().map(|text| [space(rng), text, space(rng)].concat()).collect();
            let (open, close) = if is_list { ("{\"sessions\": [", "], \"n\": 1}") } else { ("{", "}") };
            [open, &spaced.join(","), close, space(rng)].concat()
        };
        let survivors: Vec<_> =
            (0..count).filter(|n| !doomed.contains(n)).map(|n| members[n].clone()).collect();
        home.write(INDEX, document(&members));

        let keys: Vec<_> = doomed.iter().map(|n| format!("agent:main:k{n}")).collect();
        home.call(json!({"sessions": keys})).assert_ok();

        let expected: Value = serde_json::from_str(&document(&survivors)).unwrap();
        assert_eq!(home.read_json(INDEX), expected, "seed {seed}");
        assert!(survivors.iter().all(|text| home.read_text(INDEX).contains(text)), "seed {seed}");
    }
}

#[track_caller]
fn assert_no_operation_panics(home: &Home, sessions: &[String], seed: u64) {
    for request in [
        json!({"op": "list"}),
        json!({"op": "find", "text": "a"}),
        json!({"op": "sweep", "orphans": true, "dryRun": true}),
        json!({"sessions": sessions, "ifIdleSince": u64::MAX, "unsharedAttachments": home.host == "dsh"}),
    ] {
        assert_ne!(home.call(request.clone())["reason"], "internal", "seed {seed}: {request}");
    }
}

#[test]
fn no_request_causes_a_panic_or_touches_a_session_that_it_does_not_name() {
    const FIELDS: [&str; 12] = [
        "sessions",
        "dryRun",
        "cascade",
        "ifIdleSince",
        "viaHost",
        "liveSessions",
        "callerEdits",
        "text",
        "kinds",
        "agent",
        "idleSince",
        "op",
    ];
    for home in Rich::each() {
        home.fixture.chat("bystander");
        let before = home.snapshot();
        for seed in seeds(100) {
            let rng = &mut Rng::with_seed(seed);
            let names = [awkward_text(rng), format!("agent:main:{}", awkward_text(rng))];
            let mut request = rng
                .choice([
                    json!({"sessions": names}),
                    json!({"op": "list"}),
                    json!({"op": "find", "text": names[0]}),
                ])
                .unwrap();
            if rng.bool() {
                request[rng.choice(FIELDS).unwrap()] = any_value(rng, 2);
            }
            // `root` and `tempDir` are never varied, and a request that is cut short is not JSON.
            let text = home.request(request).to_string();
            let end = if rng.u8(..8) == 0 { rng.usize(..text.len()) } else { text.len() };
            let reply = Reply::new(&session_delete::call(&text.as_bytes()[..end]), &home.dir);
            assert_ne!(reply["reason"], "internal", "{text}");
        }
        before.assert_unchanged();
    }
}

/// `base`, with one or two of `fields` set to anything.
fn spoiled(rng: &mut Rng, mut base: Value, fields: &[&str]) -> Value {
    for _ in 0..rng.usize(1..3) {
        base[*rng.choice(fields).unwrap()] = any_value(rng, 2);
    }
    base
}

/// A name that every system allows.
fn awkward_name(rng: &mut Rng) -> String {
    awkward_text(rng).replace(['/', '\\', ':', '"', '\0', '\n'], "_")
}

#[test]
fn no_entry_file_name_or_first_line_of_openclaw_causes_a_panic() {
    for seed in seeds(20) {
        let (home, rng) = (OpenClaw::new(), &mut Rng::with_seed(seed));
        let mut keys = Vec::new();
        for _ in 0..4 {
            let chat = Chat::named(&awkward_text(rng)).with_id(&format!("x{}", awkward_name(rng)));
            let fields = [
                "sessionId",
                "sessionFile",
                "spawnedBy",
                "parentSessionKey",
                "updatedAt",
                "usageFamilySessionIds",
            ];
            home.set_entry(&chat, spoiled(rng, home.entry(&chat), &fields));
            let line =
                json!({"type": "session", "id": chat.id, "sessionId": chat.id, "sessionKey": chat.key});
            for suffix in
                [".jsonl", ".trajectory.jsonl", ".jsonl.deleted.1", &format!("{}x", awkward_name(rng))]
            {
                let line = spoiled(rng, line.clone(), &["id", "sessionId", "sessionKey", "ts", "data"]);
                home.write(&chat.file(suffix), jsonl(&[line]));
            }
            home.pointer(
                &chat,
                &format!("{}/{}.jsonl", home.abs("traces"), awkward_text(rng).replace("..", "")),
            );
            home.write(&format!("root/media/inbound/{}x", awkward_name(rng).repeat(4)), "an upload");
            keys.push(chat.key);
        }
        assert_no_operation_panics(&home, &keys, seed);
    }
}

#[test]
fn no_id_file_name_or_log_header_of_dsh_causes_a_panic() {
    for seed in seeds(20) {
        let (home, rng) = (Dsh::new(), &mut Rng::with_seed(seed));
        let mut ids = Vec::new();
        for _ in 0..4 {
            let mut session = Session::named(&format!("{}x", awkward_text(rng)));
            let header = merged(session.header, json!({"origin": "subagent", "parentSession": ids.last()}));
            session.header =
                spoiled(rng, header, &["id", "parentSession", "createdAt", "isSeeded", "type", "cwd"]);
            home.add(&session);
            let mut log = home.read(&session.log());
            let at = rng.usize(..log.len());
            match rng.u8(..4) {
                0 => log.truncate(at),
                1 => log[at] = rng.u8(..),
                _ => {}
            }
            home.write(&session.log(), log);
            home.write(&format!("{PROJECT}/{}x/session.jsonl", awkward_name(rng)), session.plain_log());
            home.write(&format!("{CHECKPOINTS}/{}.json", awkward_name(rng)), any_value(rng, 3).to_string());
            ids.push(session.id);
        }
        assert_no_operation_panics(&home, &ids, seed);
    }
}
