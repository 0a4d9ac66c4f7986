//! Ctrl-C while the disk is being changed.
//!
//! The library survives a kill, but only the same request or a sweep finishes its job, and a rerun of `prune`
//! cannot name a conversation that is no longer listed. So the first Ctrl-C lets the running library call end.

use std::io::{self, Write};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use crate::failure::{Cause, Exit, Failure};

static CHANGING_DISK: AtomicBool = AtomicBool::new(false);
static PRESSED: AtomicBool = AtomicBool::new(false);

/// Runs `change` to its end, unless Ctrl-C came before it or comes twice.
pub fn shielded<T>(change: impl FnOnce() -> T) -> Result<T, Failure> {
    static HANDLER: Once = Once::new();
    // Without a handler Ctrl-C is a kill, which is still safe.
    HANDLER.call_once(|| _ = ctrlc::set_handler(on_ctrl_c));
    if PRESSED.load(SeqCst) {
        return Err(Failure::new(Cause::Interrupted, "Interrupted. Run the same command again to finish."));
    }
    CHANGING_DISK.store(true, SeqCst);
    let changed = change();
    CHANGING_DISK.store(false, SeqCst);
    Ok(changed)
}

fn on_ctrl_c() {
    if PRESSED.swap(true, SeqCst) || !CHANGING_DISK.load(SeqCst) {
        std::process::exit(Exit::Interrupted.code().into());
    }
    _ = writeln!(io::stderr(), "\nStopping after this step. Press Ctrl-C again to stop now.");
}
