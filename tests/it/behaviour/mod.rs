//! What every host must do, given only its fixture in `support/rich`. No test here names a host.
//!
//! One more case belongs to this suite: a kill, and a failure, at every step. It needs Linux, root and strace, so
//! it is in `tests/faults`, which runs it on these same fixtures.

mod coverage;
mod delete;
mod finding;
mod planted;
mod reading;
mod redact;
mod redact_guards;
mod refusals;
mod search;
mod search_limits;
mod showing;
mod sweep;
mod wrong_root;

use crate::support::*;

/// Sends a request that must succeed, after a dry run that must change nothing and give the same reply.
#[track_caller]
fn call_as_foretold(home: &Home, fields: Value) -> Reply {
    let before = home.snapshot();
    let planned = home.call(merged(fields.clone(), json!({"dryRun": true})));
    before.assert_unchanged();
    let reply = home.call(fields);
    assert_eq!(planned.json, reply.assert_ok().as_dry_run());
    reply
}

/// A delete and its dry run are both refused, and change nothing.
#[track_caller]
fn assert_delete_refuses(home: &Home, fields: Value, reason: &str) -> Reply {
    home.assert_refuses(merged(fields.clone(), json!({"dryRun": true})), reason);
    home.assert_refuses(fields, reason)
}

/// The sessions that `list` gives, sorted.
fn listed(home: &Home) -> Vec<String> {
    home.list(json!({})).field("sessions", "session")
}
