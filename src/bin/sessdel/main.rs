//! `sessdel`: the command line over the library's public API.

use std::io::{self, Read, Write};
use std::process::ExitCode;

use clap::Parser;
use session_delete::{Reason, Status};

/// Permanently deletes AI-agent conversations from disk.
#[derive(Parser)]
#[command(name = "sessdel", version)]
enum Command {
    /// Run one JSON request from stdin, and print the library's reply
    Call,
}

fn main() -> io::Result<ExitCode> {
    let Command::Call = Command::parse();
    let mut request = Vec::new();
    io::stdin().read_to_end(&mut request)?;
    let reply = session_delete::call(request);
    writeln!(io::stdout(), "{reply}")?;
    Ok(ExitCode::from(match serde_json::from_str::<Status>(&reply)?.reason {
        None => 0,
        Some(Reason::InvalidRequest) => 2,
        Some(Reason::Partial | Reason::Internal) => 3,
        Some(_) => 1,
    }))
}
