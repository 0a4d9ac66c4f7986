//! The host's formats: names, keys, entries, schemas and locks. Nothing here knows whose a thing is.

mod address;
mod config;
mod config_file;
mod dialect;
mod endpoint;
mod entry;
pub(super) mod event;
mod first_line;
mod gateway;
mod index;
pub(super) mod key;
pub(super) mod names;
pub(super) mod route;
pub(super) mod runs;
pub(super) mod schema;
mod scope;
mod sessions_dir;
mod variables;

pub(super) use address::address;
pub(super) use config::{Config, is_database, user_home};
pub(super) use dialect::{Dialect, GLOBAL};
pub(super) use endpoint::endpoint;
pub(super) use entry::{Entry, Names, TIMES};
pub(super) use first_line::FirstLine;
pub(super) use gateway::{Gateway, LOCKS, is_live_lock, temp_folders};
pub(super) use key::Key;
pub(super) use names::{CODEX_LINK, CopyKind, FileRole};
pub(super) use scope::{Reach, StoredPath};
pub(super) use sessions_dir::{DirId, File, INDEX, Index, IndexCopy, SessionsDir, USAGE_CACHE};
