//! A gateway on loopback, in this process.

use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use tungstenite::Message;

use super::*;

pub const TOKEN: &str = "token-that-stays-unprinted";

/// A payload, an error's message, or `None` to hang up.
pub type Answer = Option<Result<Value, String>>;

pub struct MockGateway {
    pub port: u16,
    /// Each request, and `null` for each connection.
    heard: Arc<Mutex<Vec<Value>>>,
}

impl MockGateway {
    pub fn start(answer: impl Fn(&Value) -> Answer + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let gateway = Self { port: listener.local_addr().unwrap().port(), heard: Arc::default() };
        let heard = gateway.heard.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming() {
                heard.lock().unwrap().push(Value::Null);
                serve(stream.unwrap(), &heard, &answer);
            }
        });
        gateway
    }

    /// The gateway of `claw`, which does to its files what the host does.
    pub fn of(claw: &Arc<OpenClaw>) -> Self {
        let home = Arc::downgrade(claw);
        let gateway = Self::start(move |request| {
            let claw = home.upgrade()?;
            if request["method"] != "connect" {
                claw.host_delete(&Chat::named(request["params"]["key"].as_str()?));
            }
            Some(Ok(json!({"snapshot": {"stateDir": claw.root()}, "auth": {"scopes": ["operator.admin"]}})))
        });
        gateway.registers_in(claw);
        gateway
    }

    /// Writes the lock and the token of a home whose gateway this is. Gives the lock.
    pub fn registers_in(&self, claw: &OpenClaw) -> String {
        claw.write_json(
            "root/openclaw.json",
            &json!({"gateway": {"auth": {"mode": "token", "token": TOKEN}}}),
        );
        let lock = claw.run_gateway();
        claw.edit_json(&lock, |lock| lock["port"] = self.port.into());
        lock
    }

    pub fn was_reached(&self) -> bool {
        !self.heard.lock().unwrap().is_empty()
    }

    /// The `params` of each call of a method.
    pub fn calls(&self, method: &str) -> Vec<Value> {
        let heard = self.heard.lock().unwrap();
        heard.iter().filter(|it| it["method"] == method).map(|it| it["params"].clone()).collect()
    }
}

fn serve(stream: TcpStream, heard: &Mutex<Vec<Value>>, answer: impl Fn(&Value) -> Answer) -> Option<()> {
    let mut socket = tungstenite::accept(stream).ok()?;
    let event = |name: &str| Message::text(json!({"type": "event", "event": name}).to_string());
    socket.send(event("connect.challenge")).ok()?;
    loop {
        let request: Value = serde_json::from_slice(&socket.read().ok()?.into_data()).ok()?;
        heard.lock().unwrap().push(request.clone());
        let outcome = match answer(&request)? {
            Ok(payload) => json!({"ok": true, "payload": payload}),
            Err(message) => json!({"ok": false, "error": {"message": message}}),
        };
        socket.send(event("tick")).ok()?;
        socket
            .send(Message::text(merged(json!({"type": "res", "id": request["id"]}), outcome).to_string()))
            .ok()?;
    }
}
