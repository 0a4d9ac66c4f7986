//! What the demo's homes are made with. It writes only inside a folder that it has just created.
#![allow(clippy::disallowed_methods)]

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use serde_json::Value;

/// Said in the conversation that is deleted, and in its sub-agent.
pub const SECRET: &str = "door code 4711";

pub fn days_ago(days: u64) -> u64 {
    crate::time::ago(Duration::from_hours(24 * days))
}

/// Such as `2026-01-05T04:00:00.000Z`.
pub fn timestamp(time: u64) -> String {
    humantime::format_rfc3339_millis(UNIX_EPOCH + Duration::from_millis(time)).to_string()
}

/// Fails if it exists.
pub fn create_new_folder(folder: &Path) -> io::Result<()> {
    fs::create_dir(folder)
}

pub fn write(path: &Path, bytes: impl AsRef<[u8]>, modified: u64) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut file = fs::File::create_new(path)?;
    file.write_all(bytes.as_ref())?;
    file.set_modified(UNIX_EPOCH + Duration::from_millis(modified))
}

/// A new database, made by these statements.
pub fn write_database(path: &Path, statements: &str) -> io::Result<()> {
    write(path, "", days_ago(0))?;
    rusqlite::Connection::open(path).and_then(|it| it.execute_batch(statements)).map_err(io::Error::other)
}

pub fn json_lines(lines: &[Value]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

/// Every file beneath `root`, by its path from there.
pub fn read_all(root: &Path) -> io::Result<BTreeMap<String, Vec<u8>>> {
    let (mut files, mut folders) = (BTreeMap::new(), vec![root.to_path_buf()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            if path.is_dir() {
                folders.push(path);
            } else {
                files
                    .insert(path.strip_prefix(root).unwrap_or(&path).display().to_string(), fs::read(&path)?);
            }
        }
    }
    Ok(files)
}
