//! The operations: each checks its request, asks the host, and hands any change to the engine.

mod backends;
mod checks;
mod finding;
pub(crate) mod reading;
mod redaction;

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use backends::Backends;
use checks::{check_delete, check_list, check_paths, check_sweep, host_named, locate};
pub use finding::{Look, find, look, name_hider};
pub use redaction::redact;

use crate::engine::{self, Report};
use crate::hosts::{self, Host};
use crate::inventory::Asked;
use crate::ops::verify::Search;
use crate::path::{Place, Roots};
use crate::plan::{Context, Plan};
use crate::wire::*;
use crate::{ops, sys};

/// Runs a JSON request and returns the JSON reply.
pub fn call(request: impl AsRef<[u8]>) -> String {
    fn answer<Q, R: Reply>(request: Result<Q, Refusal>, run: fn(&Q) -> R) -> String {
        let reply = request.map_or_else(R::refused, |request| run(&request));
        serde_json::to_string(&reply).expect("replies hold only strings, numbers and lists")
    }
    let request = request.as_ref();
    catch_unwind(|| match parse(request) {
        Request::Delete(request) => answer(request, delete),
        Request::List(request) => answer(request, list),
        Request::Show(request) => answer(request, reading::show),
        Request::Export(request) => answer(request, reading::export),
        Request::Usage(request) => answer(request, reading::usage),
        Request::Sweep(request) => answer(request, sweep),
        Request::Find(request) => answer(request, find),
        Request::Redact(request) => answer(request, redact),
        Request::Info(request) => answer(request, info),
    })
    .unwrap_or_else(|_| answer(Err(bug()), delete))
}

/// [`call`], for a process that may have a host's database open through its own copy of SQLite.
///
/// It changes how the SQLite linked into this crate takes locks, for good. A Rust program that links the same
/// SQLite needs [`call`] instead.
pub fn call_beside_other_sqlite(request: impl AsRef<[u8]>) -> String {
    sys::sqlite::isolate_locks();
    call(request)
}

/// Deletes conversations by name.
pub fn delete(request: &DeleteRequest) -> DeleteReply {
    let reply = |status, Report { results, warnings, calls, after_calls }| {
        let bytes = results.iter().map(|result| result.changes.bytes).sum();
        DeleteReply {
            status,
            dry_run: request.dry_run,
            bytes,
            warnings,
            results,
            calls,
            after_calls: if request.dry_run { Vec::new() } else { after_calls },
            ..DeleteReply::default()
        }
    };
    let all_refused = |status: &Status| {
        let sessions = request.sessions.iter().filter(|_| status.reason != Some(Reason::InvalidRequest));
        let refused = |session: &String| SessionResult {
            session: session.clone(),
            status: status.clone(),
            ..SessionResult::default()
        };
        Report { results: sessions.map(refused).collect(), ..Report::default() }
    };
    let done = guarded(|| {
        check_delete(request)?;
        let (host, roots) = locate(&request.location)?;
        if request.sessions.is_empty() {
            return Ok(reply(Status::default(), Report::default()));
        }
        let (search, backends) =
            (RefCell::new(Search::new(&roots, request.verify)), Backends::of_delete(request));
        let planner = |context: &Context| {
            let home = host.read(&roots, Asked::Delete(request), context);
            loop {
                let mut plan = ops::delete::plan(
                    &*home,
                    request,
                    context,
                    &backends.refused(),
                    &mut search.borrow_mut(),
                )?;
                if backends.review(&mut plan, context) {
                    spare_original(&mut plan, host, &request.location, &roots);
                    return Ok(plan);
                }
            }
        };
        // What the search found may have gone with a copy.
        let first = || backends.run().then(|| search.replace(Search::new(&roots, request.verify))).is_some();
        let report = change(&roots, request.dry_run, &planner, &first);
        let report = backends.conclude(report, all_refused, &roots.root, request.dry_run)?;
        let mut reply = reply(worst(&report.results), report);
        search.into_inner().after(&mut reply);
        reply.tokens = request.count_tokens.then(|| reading::tokens(host, &roots, request, &reply.results));
        Ok(reply)
    });
    done.unwrap_or_else(|refusal| {
        let status = Status::from(refusal);
        reply(status.clone(), all_refused(&status))
    })
}

/// Lists conversations, newest first.
pub fn list(request: &ListRequest) -> ListReply {
    guarded(|| {
        check_list(request)?;
        let (host, roots) = locate(&request.location)?;
        Ok(ops::list::list(&*host.read(&roots, Asked::List, &Context::default()), request))
    })
    .unwrap_or_else(Reply::refused)
}

/// Removes what is provably left from deleted conversations.
pub fn sweep(request: &SweepRequest) -> SweepReply {
    let reply = guarded(|| {
        check_sweep(request)?;
        let ((host, roots), backends) = (locate(&request.location)?, Backends::of_sweep(request));
        let planner = |context: &Context| {
            let mut plan = ops::sweep::plan(
                &*host.read(&roots, Asked::Sweep(request), context),
                request.orphans,
                context,
            )?;
            backends.review(&mut plan, context);
            spare_original(&mut plan, host, &request.location, &roots);
            Ok(plan)
        };
        let refused = |status: &Status| Report {
            results: vec![SessionResult { status: status.clone(), ..SessionResult::default() }],
            ..Report::default()
        };
        let report = change(&roots, request.dry_run, &planner, &|| backends.run());
        let mut report = backends.conclude(report, refused, &roots.root, request.dry_run)?;
        for result in &mut report.results {
            // Finding nothing to sweep is no failure.
            if result.status.reason == Some(Reason::Unknown) {
                result.status = Status::default();
            }
        }
        let status = worst(&report.results);
        let changes = Changes::merged(report.results.into_iter().map(|result| result.changes));
        Ok(SweepReply { status, dry_run: false, warnings: report.warnings, changes })
    });
    SweepReply { dry_run: request.dry_run, ..reply.unwrap_or_else(Reply::refused) }
}

/// The library's version, and the hosts' homes on this machine.
pub fn info(request: &InfoRequest) -> InfoReply {
    let reply = guarded(|| {
        check_paths(&request.root, &request.temp_dir, &request.extra_roots)?;
        let only = request.host.as_deref().map(host_named).transpose()?;
        let takes_all = request.all_hosts || request.root.is_some();
        let is_wanted = |host: &dyn Host| {
            only.map_or(takes_all || host.is_found_unasked(), |it| it.name() == host.name())
        };
        let wanted = hosts::ALL.iter().filter(|host| is_wanted(**host));
        let hosts =
            wanted.flat_map(|&host| homes_of(host, request.root.as_deref(), only.is_some())).collect();
        Ok(InfoReply { hosts, ..InfoReply::default() })
    });
    let known_hosts = hosts::names();
    InfoReply {
        version: env!("CARGO_PKG_VERSION").into(),
        known_hosts,
        ..reply.unwrap_or_else(Reply::refused)
    }
}

/// The way to this home's running host, or a clause that says why there is none. `None` if it takes no calls.
#[doc(hidden)]
pub fn endpoint(location: &Location) -> Option<Result<Endpoint, String>> {
    let found = guarded(|| locate(location).map(|(host, roots)| host.endpoint(&roots)));
    found.unwrap_or_else(|refusal| Some(Err(refusal.message)))
}

/// A `root` counts as a host's home if it looks like one, or if the request names that host.
fn homes_of(host: &dyn Host, root: Option<&Path>, is_named: bool) -> Vec<FoundHome> {
    let candidates = match root {
        Some(root) if is_named || host.recognises(&Place::read_only(root)).unwrap_or(false) => {
            vec![(root.to_owned(), None)]
        }
        Some(_) => Vec::new(),
        None => {
            host.default_root().map(|root| (root, None)).into_iter().chain(host.profile_roots()).collect()
        }
    };
    candidates
        .into_iter()
        .filter(|(root, _)| root.is_dir())
        .map(|(root, profile)| FoundHome {
            host: host.name().into(),
            root: root.display().to_string(),
            profile,
        })
        .collect()
}

fn change(
    roots: &Roots,
    dry_run: bool,
    planner: engine::Planner,
    first: engine::Forerunner,
) -> Result<Report, Refusal> {
    if dry_run { engine::preview(roots, planner) } else { engine::run(roots, planner, first) }
}

/// Another root with the environment's temp folder may be a copy of the host's own home.
fn original_of(host: &dyn Host, location: &Location, roots: &Roots) -> Option<std::path::PathBuf> {
    host.default_root().filter(|root| !roots.is_default_root && location.temp_dir.is_none() && root.is_dir())
}

fn spare_original(plan: &mut Plan, host: &dyn Host, location: &Location, roots: &Roots) {
    if let Some(original) =
        original_of(host, location, roots).filter(|_| ops::original::has_temp_steps(plan, roots))
    {
        let (original, nobody) = (Roots::grant(&original, &[], &[]), Context::default());
        ops::original::spare_temp_files(plan, roots, host.read(&original, Asked::Find, &nobody).inventory());
    }
}

/// `partial` before any refusal, and otherwise the first.
fn worst(results: &[SessionResult]) -> Status {
    let failures = results.iter().map(|result| &result.status).filter(|status| !status.ok);
    failures.min_by_key(|status| status.reason != Some(Reason::Partial)).cloned().unwrap_or_default()
}

fn guarded<T>(work: impl FnOnce() -> Result<T, Refusal>) -> Result<T, Refusal> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(bug()))
}

/// A panic's own message may quote a conversation, so it is left out.
fn bug() -> Refusal {
    let message =
        "session-delete hit a bug, and the outcome is unknown. Repeat the request, and please report it.";
    Refusal::new(Reason::Internal, message)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_internal_and_is_not_quoted() {
        let refusal = guarded::<()>(|| panic!("a user's text")).unwrap_err();
        assert_eq!(refusal.reason, Reason::Internal);
        assert!(!refusal.message.contains("a user's text"));
    }
}
