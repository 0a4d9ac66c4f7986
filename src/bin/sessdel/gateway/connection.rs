//! The gateway's WebSocket protocol: a challenge, a greeting, then one call at a time.

use std::io::ErrorKind;
use std::net::TcpStream;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use session_delete::{Endpoint, HostCall};
use tungstenite::{Error, Message, WebSocket};

use super::listener;

/// For each answer. A gateway that has just started loads code on its first calls.
const PATIENCE: Duration = Duration::from_secs(60);
const CLOSED: &str = "the connection closed";
const SILENT: &str = "it did not answer in time";

/// Each error is a clause, without the secret.
pub struct Connection {
    /// Or why it was given up. One silence ends it, or a long prune would wait once for each conversation.
    socket: Result<WebSocket<TcpStream>, &'static str>,
    secret: Option<String>,
    calls: u64,
}

impl Connection {
    pub fn open(endpoint: Endpoint) -> Result<Self, String> {
        let Endpoint { pid, port, hello, objection, secret, .. } = endpoint;
        let stream = listener::connect(pid, port)?;
        (stream.set_read_timeout(Some(PATIENCE)).and(stream.set_write_timeout(Some(PATIENCE))))
            .map_err(|error| error.to_string())?;
        // This follows no redirect and uses no proxy.
        let (socket, _) = tungstenite::client(format!("ws://127.0.0.1:{port}"), stream)
            .map_err(|_| format!("port {port} did not open a WebSocket"))?;
        let mut connection = Self { socket: Ok(socket), secret, calls: 0 };
        connection.wait_for(|frame| frame["event"] == "connect.challenge")?;
        let welcome = connection.call(&hello)?;
        objection(&welcome).map_or(Ok(connection), Err)
    }

    pub fn call(&mut self, call: &HostCall) -> Result<Value, String> {
        self.calls += 1;
        let id = self.calls.to_string();
        let request = json!({"type": "req", "id": id, "method": call.method, "params": call.params});
        self.with_socket(|socket| socket.send(Message::text(request.to_string())))?;
        let mut answer = self.wait_for(|frame| frame["type"] == "res" && frame["id"] == id)?;
        if answer["ok"] == true {
            return Ok(answer["payload"].take());
        }
        let message = answer["error"]["message"].as_str().unwrap_or_default();
        let message = self.secret.as_ref().map_or(message.into(), |secret| message.replace(secret, "***"));
        Err(format!("it answered \"{message}\""))
    }

    /// Passes over the events that it sends to every client.
    fn wait_for(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Result<Value, &'static str> {
        let started = Instant::now();
        loop {
            let message = self.with_socket(|socket| {
                let left = PATIENCE.checked_sub(started.elapsed()).filter(|left| !left.is_zero());
                socket
                    .get_ref()
                    .set_read_timeout(Some(left.ok_or(Error::Io(ErrorKind::TimedOut.into()))?))?;
                match socket.read() {
                    // Ctrl-C lets the batch in hand finish.
                    Err(Error::Io(error)) if error.kind() == ErrorKind::Interrupted => Ok(None),
                    read => read.map(Some),
                }
            })?;
            let frame = message.and_then(|message| serde_json::from_slice(&message.into_data()).ok());
            if let Some(frame) = frame.filter(&is_wanted) {
                return Ok(frame);
            }
        }
    }

    fn with_socket<T>(
        &mut self,
        work: impl FnOnce(&mut WebSocket<TcpStream>) -> Result<T, Error>,
    ) -> Result<T, &'static str> {
        work(self.socket.as_mut().map_err(|cause| *cause)?).map_err(|error| {
            let is_silent =
                matches!(error, Error::Io(it) if matches!(it.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut));
            let cause = if is_silent { SILENT } else { CLOSED };
            self.socket = Err(cause);
            cause
        })
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        _ = self.with_socket(|socket| socket.close(None));
    }
}
