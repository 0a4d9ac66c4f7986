//! The integration tests, as one binary. Each works in a throwaway home and judges the disk.

mod abi;
mod behaviour;
mod beside_host;
mod claude_code;
#[cfg(feature = "cli")]
mod cli;
mod codex;
#[cfg(feature = "cli")]
mod coding_homes;
#[cfg(feature = "cli")]
mod compaction;
mod contract;
#[cfg(feature = "cli")]
mod default_homes;
mod dsh;
mod gemini_cli;
mod intent;
#[cfg(all(feature = "cli", target_os = "linux", target_arch = "x86_64"))]
mod interleaving;
#[allow(unsafe_code)]
#[path = "../isolation/mod.rs"]
mod isolation;
mod letter_case;
mod limits;
#[cfg(feature = "cli")]
mod locate;
#[cfg(unix)]
mod odd_disks;
mod openclaw;
mod opencode;
mod properties;
mod races;
mod redaction;
mod reference;
mod released_callers;
mod released_intents;
#[cfg(feature = "cli")]
mod replays;
mod requests;
mod support;
#[cfg(windows)]
mod windows;
#[cfg(windows)]
mod windows_paths;

// For the modules that other suites share.
use isolation::environment;
use session_delete::call;
