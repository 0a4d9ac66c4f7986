use crate::wire::*;

fn not_built() -> Status {
    Refusal::new(Reason::Internal, "This operation is not built yet.").into()
}

pub fn delete(_: &DeleteRequest) -> DeleteReply {
    DeleteReply { status: not_built(), ..Default::default() }
}

pub fn list(_: &ListRequest) -> ListReply {
    ListReply { status: not_built(), ..Default::default() }
}

pub fn sweep(_: &SweepRequest) -> SweepReply {
    SweepReply { status: not_built(), ..Default::default() }
}

pub fn find(_: &FindRequest) -> FindReply {
    FindReply { status: not_built(), ..Default::default() }
}

pub fn info(_: &InfoRequest) -> InfoReply {
    InfoReply { version: env!("CARGO_PKG_VERSION").into(), ..Default::default() }
}

/// Runs a JSON request and returns the JSON reply.
pub fn call(request: impl AsRef<[u8]>) -> String {
    match parse(request.as_ref()) {
        Request::Delete(request) => {
            answer(request, delete, |status| DeleteReply { status, ..Default::default() })
        }
        Request::List(request) => answer(request, list, |status| ListReply { status, ..Default::default() }),
        Request::Sweep(request) => {
            answer(request, sweep, |status| SweepReply { status, ..Default::default() })
        }
        Request::Find(request) => answer(request, find, |status| FindReply { status, ..Default::default() }),
        Request::Info(request) => answer(request, info, |status| InfoReply { status, ..Default::default() }),
    }
}

/// [`call`], for a process that may have a host's database open through its own copy of SQLite.
pub fn call_beside_other_sqlite(request: impl AsRef<[u8]>) -> String {
    call(request)
}

fn answer<Q, R: serde::Serialize>(
    request: Result<Q, Refusal>,
    run: fn(&Q) -> R,
    refuse: fn(Status) -> R,
) -> String {
    let reply = request.map_or_else(|refusal| refuse(refusal.into()), |request| run(&request));
    serde_json::to_string(&reply).expect("replies hold only strings, numbers and lists")
}
