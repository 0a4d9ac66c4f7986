pub mod call;
pub mod completions;
pub mod delete;
pub mod demo;
pub mod export;
pub mod find;
pub mod list;
pub mod prune;
pub mod redact;
pub mod show;
pub mod sweep;
pub mod usage;

use std::io::{self, Read};

use crate::failure::Failure;

/// Stops an endless pipe. It is above the library's limit, so the library refuses what is too long.
const MOST_STDIN_BYTES: u64 = 64 << 20;

pub fn read_stdin() -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    match io::stdin().take(MOST_STDIN_BYTES).read_to_end(&mut bytes) {
        Ok(_) => Ok(bytes),
        Err(error) => Err(Failure::usage(format!("Could not read stdin: {error}."))),
    }
}
