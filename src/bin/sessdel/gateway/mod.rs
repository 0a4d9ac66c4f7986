//! `--gateway`: the `viaHost` exchange. The library names the calls, we make them, and the library finishes.

mod connection;
mod listener;

use session_delete::{DeleteReply, DeleteRequest, HostCall, ViaHost};

use self::connection::Connection;
use crate::failure::{Cause, Failure};
use crate::homes::HostRoot;
use crate::ui::{Ui, count};

pub struct Gateway(Connection);

/// Whether this home's host is one that takes calls.
pub fn is_for(home: &HostRoot) -> bool {
    session_delete::endpoint(&home.location).is_some()
}

impl Gateway {
    /// `None` for a host that has none.
    pub fn connect(home: &HostRoot) -> Result<Option<Self>, Failure> {
        let Some(endpoint) = session_delete::endpoint(&home.location) else { return Ok(None) };
        match endpoint.and_then(Connection::open) {
            Ok(connection) => Ok(Some(Self(connection))),
            Err(cause) => {
                let message = format!(
                    "Not deleted: cannot connect to the gateway of {}: {}. To delete without it, leave out --gateway.",
                    home.root,
                    cause.trim_end_matches('.')
                );
                Err(Failure::new(Cause::NoGateway, message))
            }
        }
    }

    /// Whatever the gateway does or fails to do, the library's second pass reads the disk and finishes the job.
    pub fn delete(mut self, ui: &Ui, request: &DeleteRequest) -> DeleteReply {
        let step = |step| {
            let mut request = request.clone();
            request.via_host = Some(step);
            session_delete::delete(&request)
        };
        let mut reply = step(ViaHost::Available);
        if !reply.calls.is_empty() {
            self.make(ui, &reply.calls);
            reply = step(ViaHost::Done);
        }
        let failures = Vec::from_iter(reply.after_calls.iter().filter_map(|call| self.0.call(call).err()));
        if let Some(cause) = failures.first() {
            ui.warn(&format!("One of the last calls to the gateway failed: {cause}. Restart the gateway."));
        }
        reply
    }

    fn make(&mut self, ui: &Ui, calls: &[HostCall]) {
        // A conversation is dropped if any of its calls worked: a main chat is reset, and its delete is refused.
        let mut missed = Vec::new();
        for of_one in calls.chunk_by(|a, b| a.params.get("key") == b.params.get("key")) {
            let answers = of_one.iter().map(|call| self.0.call(call));
            missed.extend(answers.reduce(Result::or).and_then(Result::err));
        }
        if let Some(cause) = missed.first() {
            let missed = count(missed.len(), "conversation");
            ui.warn(&format!("The gateway did not drop {missed}: {cause}. The delete goes on without it."));
        }
    }
}
