//! The JSON that crosses the ABI, as Rust types. `include/session_delete.schema.json` is generated from them.

mod codes;
mod endpoint;
mod parse;
mod reading;
mod redact;
mod reply;
mod request;
#[cfg(test)]
mod schema;

pub use codes::*;
pub use endpoint::Endpoint;
pub(crate) use parse::{Request, invalid, parse};
pub use reading::*;
pub use redact::*;
pub use reply::*;
pub use request::*;
