//! Kills, failing calls, full disks and huge files. They need Linux, root and strace, so `.ci/faults` runs them
//! and a plain `cargo test` does nothing here.
//!
//!     cargo test --test faults -- --run [word in the names of the cases] [--every-call]

#[cfg(target_os = "linux")]
#[path = "../isolation/environment.rs"]
mod environment;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
#[path = "../it/support/mod.rs"]
mod support;

fn main() {
    #[cfg(target_os = "linux")]
    linux::main();
}
