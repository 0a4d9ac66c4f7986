//! A small opencode home: the main tables of its database, and its state folder.

use std::io;
use std::path::Path;

use serde_json::json;

use super::files::{SECRET, days_ago, json_lines, write, write_database};

pub const LOCKER: &str = "ses_4d1c22a9bffeQm7RkT2xVb9Lw1";
const HELPER: &str = "ses_4d1c21f05ffeZc3NhY8pDs4Gu2";
const BYSTANDER: &str = "ses_52b7e0c31ffeHa6JtE1nXf5Ko3";
const SCHEMA: &str = "
    CREATE TABLE project (id);
    CREATE TABLE session (id, parent_id, project_id, slug, directory, title, time_created, time_updated);
    CREATE TABLE message (id, session_id, time_created, data);
    CREATE TABLE part (message_id, session_id, data);
    CREATE TABLE event (aggregate_id, data);";

pub fn build(root: &Path) -> io::Result<()> {
    let secret = format!("Open the parcel locker with {SECRET}.");
    let conversations = [
        (BYSTANDER, "Add a search box", "/code/shop", 30, "Let customers search by colour."),
        (LOCKER, "Script the locker", "/code/locker", 4, secret.as_str()),
        (HELPER, "Try the script", "/code/locker", 3, &secret),
    ];
    let (mut statements, mut history) = (format!("BEGIN; {SCHEMA}"), Vec::new());
    for (id, title, project, age, said) in conversations {
        let (time, part) = (days_ago(age), json!({"type": "text", "text": said}));
        let parent = if id == HELPER { format!("'{LOCKER}'") } else { "NULL".into() };
        statements += &format!(
            r#"INSERT INTO session VALUES ('{id}', {parent}, 'global', 'calm-otter', '{project}', '{title}', {time}, {time});
               INSERT INTO message VALUES ('msg_{time}', '{id}', {time}, '{{"role":"user"}}');
               INSERT INTO part VALUES ('msg_{time}', '{id}', '{part}');
               INSERT INTO event VALUES ('{id}', '{part}');"#
        );
        history.extend((id != HELPER).then(|| json!({"input": said, "parts": [], "mode": "normal"})));
        if id == LOCKER {
            write(&root.join(format!("plans/{time}-calm-otter.md")), format!("1. Send {SECRET}.\n"), time)?;
        }
    }
    write_database(&root.join("opencode.db"), &(statements + "COMMIT"))?;
    let local = root.ancestors().nth(2).unwrap_or(root);
    write(&local.join("state/opencode/prompt-history.jsonl"), json_lines(&history), days_ago(4))
}
