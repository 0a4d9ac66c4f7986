//! One of OpenClaw's logs names the conversation, and cannot be read.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::{Case, Tally, trace, unprivileged};
use crate::support::*;

const LOGS: [&str; 2] = ["root/logs/commands.log", "tmp/openclaw/openclaw-2026-01-01.log"];

pub fn cases() -> Vec<Case> {
    vec![("unreadable log".into(), Box::new(|| LOGS.map(unreadable).into()))]
}

fn unreadable(log: &str) -> Tally {
    let home = OpenClaw::new();
    let (a, b) = (home.chat("a"), home.chat("b"));
    let line = jsonl(&[json!({"action": "new", "sessionKey": a.key})]);
    home.write(log, &line);
    let (before, fields) = (home.snapshot(), json!({"sessions": [a.key]}));
    let assert_listed = |reply: Reply| {
        assert_eq!(reply.path_of(reply.assert_ok().assert_kept(log, &["unreadable"])), log);
        home.assert_nowhere(&a.secret);
        assert_eq!(home.keys(INDEX), [b.key.as_str()]);
        assert_eq!([home.read_text(log), home.read_text(&b.transcript())], [&*line, &b.transcript_text()]);
    };

    let mut tally = Tally::new("a log cannot be read");
    tally.run(format_args!("EACCES on {log}"), || {
        home.restore(&before);
        unprivileged::give_away(&home);
        fs::set_permissions(home.path(log), PermissionsExt::from_mode(0o0)).unwrap();
        assert_listed(unprivileged::call(&home, &fields));
    });
    home.restore(&before);
    let calls = trace::record(&home, &fields);
    for name in ["open", "read"] {
        tally.run(format_args!("EIO at the {name} of {log}"), || {
            let call =
                calls.iter().find(|call| call.name.starts_with(name) && call.path.as_deref() == Some(log));
            let call = call.expect("it never looked at the log");
            home.restore(&before);
            let fault = (call.name.clone(), format!("error=EIO:when={}", call.nth));
            assert_listed(trace::disturb(&home, &fields, &[fault]).unwrap());
            // The disk may answer next time, so the same request looks again.
            home.call(fields.clone()).assert_ok().assert_kept(log, &["log"]);
            assert!(!home.exists("root/.session-delete"), "the intent outlives the rerun");
        });
    }
    tally
}
