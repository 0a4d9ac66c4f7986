//! Reads a home, and works out which conversation each id belongs to.

pub(super) mod doomed;
mod evidence;
pub(super) mod home;
pub(super) mod id_claims;
mod ledger;
pub(super) mod pointers;
mod read;
mod read_copies;
mod read_databases;
mod read_dirs;
mod read_entries;
mod workspaces;
