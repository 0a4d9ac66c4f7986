//! The way to a running host, for `sessdel`. It holds a secret, so it is in no reply and has no `Debug`.

use super::HostCall;

#[doc(hidden)]
#[non_exhaustive]
pub struct Endpoint {
    /// The process that holds this home's lock. Send nothing unless it is the one that listens on the port.
    pub pid: u32,
    /// On 127.0.0.1.
    pub port: u16,
    /// The first call, which has the secret.
    pub hello: HostCall,
    /// Why the answer to `hello` rules out any further call, if it does.
    pub objection: Objection,
    pub secret: Option<String>,
}

type Objection = Box<dyn Fn(&serde_json::Value) -> Option<String>>;
