//! The integration tests, as one binary. Each works in a throwaway home and judges the disk.

mod abi;
#[cfg(feature = "cli")]
mod cli;
mod contract;
mod dsh;
mod letter_case;
#[cfg(feature = "cli")]
mod locate;
mod openclaw;
mod reference;
#[cfg(feature = "cli")]
mod requests;
mod support;
#[cfg(windows)]
mod windows;
